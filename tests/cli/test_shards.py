"""Shards, resuming and merging, directly and on a private one-node Slurm that listens on loopback only."""
import getpass
import os
import socket
import subprocess
import time
import unittest

from driver import PROVISO, ROOT, Case

SOURCE = """int gain = 1;
void set_gain(int value) { gain = value; }
int get_gain(void) { return gain; }
int twice(int x) { return 2u * x; }
int low(int x) { return x & 7; }
int same(int x) { return x; }
"""
HEADER = """/*@ ensures \\true; */ void set_gain(int value);
/*@ ensures \\result == 1; */ int get_gain(void);
/*@ ensures \\result % 2 == 0; */ int twice(int x);
/*@ ensures \\result < 7; */ int low(int x);
/*@ ensures \\result == x; */ int same(int x);
"""
LOOP = "char *skip{0}(char *s) {{ while (*s == '{0}') s++; return s; }}\n"
CHECK = ["check", "component.so", "component.h", "--no-recommend", "--budget", "3000000"]
SLURM = """ClusterName=proviso
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={work}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation={work}/state
SlurmdSpoolDir={work}/spool
SlurmctldPidFile={work}/slurmctld.pid
SlurmdPidFile={work}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Shards(Case):
    def setUp(self):
        super().setUp()
        self.library(SOURCE)
        self.write("component.h", HEADER)

    def assertMergesToOneRun(self, words, folder="out"):
        merged, whole = self.proviso("merge", folder), self.proviso(*words)
        self.assertIn(whole.returncode, (0, 1, 3), whole.stderr)
        self.assertEqual((merged.returncode, merged.stdout), (whole.returncode, whole.stdout), merged.stderr)

    def test_merged_shards_give_the_report_of_one_run(self):
        self.library(SOURCE.replace("x & 7", "x & 3"), name="newer")
        files = [self.write(f"loop{i}.c", LOOP.format(i)).name for i in range(2)]
        budget = CHECK[-2:]
        for words in (CHECK, ["compare", "component.so", "newer.so", "--header", "component.h", *budget],
                      ["discover", "component.so", "low", "same", "--header", "component.h", *budget], ["loops", *files, *budget]):
            with self.subTest(words[0]):
                for shard in 2, 3, 1:
                    self.assertRefused(["merge", words[0]], words[0])
                    self.assertIn(self.proviso(*words, "--results", words[0], "--shard", f"{shard}/3").returncode, (0, 1, 3))
                self.assertMergesToOneRun(words, words[0])

    def test_a_shard_alone_proves_nothing_that_the_whole_run_does_not(self):
        for words in CHECK, ["compare", "component.so", self.library(SOURCE.replace("return gain", "return 1"), name="newer"), "--header", "component.h"]:
            with self.subTest(words[0]):
                results = self.results(*words, "--results", words[0], "--shard", "2/5")
                self.assertEqual({name: result["verdict"] for name, result in results.items()}, {"get_gain": "bounded"})

    def test_a_run_resumes_with_what_is_missing_or_damaged(self):
        self.proviso(*CHECK, "--results", "out")
        kept = (self.work / "out" / "2.json").stat().st_ino
        (self.work / "out" / "3.json").unlink()
        self.write("out/4.json", '{"name": "sa')
        self.assertRefused(["merge", "out"], "result 4 of 5 is missing")
        self.proviso(*CHECK, "--results", "out")
        self.assertEqual((self.work / "out" / "2.json").stat().st_ino, kept)
        self.assertMergesToOneRun(CHECK)

    def test_stale_folders_and_bad_shards_are_refused(self):
        self.proviso(*CHECK, "--results", "out")
        self.assertRefused([*CHECK, "--results", "out", "--unwind", "3"], "another command")
        self.write("component.h", HEADER.replace("< 7", "< 8"))
        self.assertRefused(["merge", "out"], "other input files")
        self.assertRefused([*CHECK, "--shard", "1/2"], "--results")
        for shard in "0/2", "3/2", "2", "a/b":
            self.assertRefused([*CHECK, "--results", "other", "--shard", shard], "K/N")

    def start(self, *words, **options):
        daemon = subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
        self.addCleanup(daemon.wait, 60)
        self.addCleanup(daemon.terminate)

    def wait_until(self, is_ready, what):
        deadline = time.monotonic() + 90
        while not is_ready():
            self.assertLess(time.monotonic(), deadline, f"{what} did not start")
            time.sleep(0.5)

    def test_a_slurm_job_array(self):
        work, host = self.work, socket.gethostname().split(".")[0]
        if not socket.gethostbyname(host).startswith("127."):
            self.skipTest("Slurm would listen on this host's own address, which is not loopback")
        work.chmod(0o755)
        self.write("munge.key", os.urandom(64)).chmod(0o600)
        configuration = self.write("slurm.conf", SLURM.format(work=work, host=host, user=getpass.getuser(), ports=(free_port(), free_port())))
        # Nothing here uses cgroups, but slurmd stops if it cannot tell their version, or cannot reach systemd for version 2.
        self.write("cgroup.conf", "CgroupPlugin=cgroup/v1\n")
        environment = {**os.environ, "SLURM_CONF": str(configuration), "PROVISO": str(PROVISO)}
        self.start("/usr/sbin/munged", "--foreground", "--force", f"--key-file={work}/munge.key", f"--socket={work}/munge.socket",
                   f"--pid-file={work}/munge.pid", f"--seed-file={work}/munge.seed")
        self.wait_until((work / "munge.socket").exists, "munged")
        for daemon in "slurmctld", "slurmd":
            self.start(f"/usr/sbin/{daemon}", "-D", env=environment, cwd=work)
        self.wait_until(lambda: self.command("sinfo", "-h", "-o", "%t", env=environment).stdout.strip() == "idle", "Slurm")
        done = self.command("sbatch", "--array=1-2", "--wait", ROOT / "examples/slurm/shards.sbatch", "out", *CHECK, env=environment)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(len(list(work.glob("proviso-*.log"))), 2)
        self.assertMergesToOneRun(CHECK)


unittest.main()
