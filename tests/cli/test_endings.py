"""A run that cannot write, or is killed, leaves nothing half done, and no run overwrites its own inputs."""
import ctypes
import json
import os
import resource
import select
import signal
import subprocess
import time
import unittest
from pathlib import Path

from driver import PROVISO, ROOT, Case

MODEL = ROOT / "examples/models/order.lts"
PR_SET_CHILD_SUBREAPER = 36


class Component(Case):
    def setUp(self):
        super().setUp()
        self.library("int share(int total, int parts) { return total / parts; }")
        self.write("types.h", "typedef int amount;\n")
        self.write("c.h", '#include "types.h"\n/*@ requires total >= 0; */ amount share(amount total, amount parts);\n')

    def files(self):
        return {path.name: path.read_bytes() for path in self.work.iterdir() if path.is_file()}


class Outputs(Component):
    def test_no_output_replaces_an_input(self):
        self.write("m.lts", MODEL.read_text())
        self.write("skip.c", '#include "types.h"\nchar *skip(char *s) { while (*s == 32) s++; return s; }\n')
        self.write("setup.c", "void setup(void) {}\n")
        self.write("old.json", self.proviso("verify", "m.lts", "--json").stdout)
        (self.work / "link.h").symlink_to("c.h")
        os.link(self.work / "c.h", self.work / "same.h")
        before = self.files()
        check = ["check", "component.so", "c.h", "--budget", 1000000]
        for *arguments, victim in ([*check, "--html", "c.h"], [*check, "--sarif", "./component.so"],
                                   [*check, "--junit", "link.h"], [*check, "--patch", "same.h"],
                                   [*check, "--patch", "types.h"], [*check, "--setup", "setup.c", "--html", "setup.c"],
                                   ["discover", "component.so", "share", "--header", "c.h", "--budget", 100000, "-o", "types.h"],
                                   ["adapt", "component.so:share", "component.so:share", "--header", "c.h", "-o", "c.h"],
                                   ["monitor", "c.h", "-o", "types.h"], ["loops", "skip.c", "--patch", "types.h"],
                                   ["assume", "m.lts", "--component", "INPUT", "-o", "m.lts"],
                                   ["verify", "m.lts", "--baseline", "old.json", "--sarif", "old.json"]):
            with self.subTest(arguments=arguments):
                self.assertRefused([*arguments, victim], victim, "an input of this run")
                self.assertEqual(self.files(), before)

    def test_two_outputs_need_two_names(self):
        self.assertRefused(["verify", MODEL, "--html", "out", "--junit", "./out"], "both --html and --junit")

    def test_a_link_or_a_pipe_is_written_through(self):
        self.write("real.xml", "old").chmod(0o600)
        (self.work / "link.xml").symlink_to("real.xml")
        done = self.proviso("verify", MODEL, "--junit", "link.xml", "--sarif", "/dev/fd/2")
        self.assertTrue((self.work / "link.xml").is_symlink())
        self.assertIn("<testsuites>", (self.work / "real.xml").read_text())
        self.assertEqual((self.work / "real.xml").stat().st_mode & 0o777, 0o600)
        self.assertEqual(json.loads(done.stderr)["version"], "2.1.0")

    def test_a_full_disk_keeps_the_old_file(self):
        self.write("report.html", "old")
        before = self.files()
        done = self.proviso("verify", MODEL, "--html", "report.html",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
        self.assertEqual((done.returncode, done.stderr), (2, "report.html: cannot be written: File too large\n"))
        self.assertIn("proved", done.stdout)
        self.assertEqual(self.files(), before)

    def test_a_workers_file_that_is_lost_is_a_failure(self):
        done = self.proviso("check", "component.so", "c.h", "--no-recommend", "--reproducer", "found",
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((done.returncode, done.stderr), (2, "found/share.c: cannot be written: File too large\n"))
        self.assertEqual(list((self.work / "found").iterdir()), [])

    def test_lost_standard_output_is_a_failure(self):
        for arguments in (["--help"], ["--version"], ["check", "--help"], ["verify", MODEL], ["verify", MODEL, "--json"]):
            with self.subTest(arguments=arguments), open("/dev/full", "w") as full:
                done = subprocess.run([PROVISO, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
                self.assertEqual(done.returncode, 2)
                self.assertIn("No space left", done.stderr)

    def test_reports_are_written_though_the_pipe_closes(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([PROVISO, "verify", MODEL, "--junit", "r.xml"], stdout=writer, cwd=self.work)
        os.close(writer)
        self.assertEqual(done.returncode, -signal.SIGPIPE)
        self.assertIn("</testsuites>", (self.work / "r.xml").read_text())


def children():
    return [int(word) for word in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()]


class Signals(Component):
    """This process adopts whatever a run leaves, and so can wait for all of it."""

    def setUp(self):
        super().setUp()
        self.assertEqual(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), 0)
        self.temporary = self.work / "tmp"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}

    def hang_in(self, helper):
        """Puts first on the PATH a helper that makes a temporary file and then never ends."""
        (self.work / "bin").mkdir()
        self.write(f"bin/{helper}", f"#!/bin/sh\nmktemp\ntouch {self.work}/started\nexec sleep 1000\n").chmod(0o755)
        self.environment["PATH"] = f"{self.work}/bin:{os.environ['PATH']}"

    def assertNothingIsLeft(self):
        while children():
            child = children()[0]
            handle = os.pidfd_open(child)
            has_ended = select.select([handle], [], [], 60)[0]
            os.close(handle)
            if not has_ended:
                os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            self.assertTrue(has_ended, "a process outlived the run")
        self.assertEqual(list(self.temporary.iterdir()), [])

    def interrupt(self, arguments, marker, number, whole_group=False):
        """Signals the run as soon as a file matches `marker`, and returns its exit status."""
        for path in self.work.glob(marker):
            path.unlink()
        run = subprocess.Popen([PROVISO, *arguments], cwd=self.work, env=self.environment, start_new_session=True,
                               stdout=subprocess.DEVNULL, preexec_fn=lambda: [
                                   signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)])
        while not any(self.work.glob(marker)):
            self.assertIsNone(run.poll())
            time.sleep(0.01)
        (os.killpg if whole_group else os.kill)(run.pid, number)
        status = run.wait()
        self.assertNothingIsLeft()
        return status

    def assertEndsCleanly(self, *arguments):
        for number, whole_group in ((signal.SIGINT, True), (signal.SIGTERM, False), (signal.SIGHUP, False),
                                    (signal.SIGKILL, False), (signal.SIGKILL, True)):
            with self.subTest(signal=number, whole_group=whole_group):
                self.assertEqual(self.interrupt([*arguments, "--html", "r.html"], "started", number, whole_group), -number)
                self.assertEqual(list(self.work.glob("r.html*")), [])

    def test_while_a_helper_runs(self):
        self.hang_in("clang")
        self.write("setup.c", "void setup(void) {}\n")
        self.assertEndsCleanly("check", "component.so", "c.h", "--setup", "setup.c")

    def test_while_a_workers_helper_runs(self):
        self.hang_in("clang")
        self.write("skip.c", "char *skip(char *s) { while (*s == 32) s++; return s; }\n")
        self.assertEndsCleanly("loops", "skip.c")

    def test_the_x_server_ends_too(self):
        self.compile("panel", ROOT / "tests/analysis/explore/fixtures/panel.c", "-lX11")
        arguments = ["explore", "--gui", "-o", "found", "--timeout", "200", "--", "./panel"]
        self.assertEqual(self.interrupt(arguments, "found/queue/*", signal.SIGKILL), -signal.SIGKILL)

    def test_a_run_that_ends_by_itself_has_tidied_up_already(self):
        self.write("setup.c", "void setup(void) {}\n")
        done = self.proviso("check", "component.so", "c.h", "--setup", "setup.c", "--no-recommend", env=self.environment)
        self.assertEqual((done.returncode, children(), list(self.temporary.iterdir())), (1, [], []))


class Helpers(Component):
    def test_a_missing_one_is_named_with_its_package(self):
        self.write("setup.c", "void setup(void) {}\n")
        self.compile("part.o", "-c", "component.c")
        self.compile("empty", self.write("empty.c", "int main(void) { return 0; }"))
        for arguments, package in ((["check", "component.so", "c.h", "--setup", "setup.c"], "clang"),
                                   (["check", "part.o", "c.h"], "lld"),
                                   (["check", "component.so", "c.h", "--patch", "p.diff", "--budget", 1000000], "diffutils"),
                                   (["assume", MODEL, "--component", "INPUT", "-o", "a.svg"], "graphviz"),
                                   (["explore", "--gui", "-o", "found", "--", "./empty"], "xvfb")):
            with self.subTest(package=package):
                done = self.proviso(*arguments, env={"PATH": str(self.work)})
                self.assertEqual(done.returncode, 2)
                self.assertIn(f"the Debian package {package}", done.stderr)

    def test_so_is_a_missing_c_library(self):
        self.library("int share(int total, int parts) { return 0; }", compiler="aarch64-linux-gnu-gcc")
        self.assertRefused(["check", "component.so", "c.h", "--sysroot", "."], "component.so: its loader", "libc6-dev-arm64-cross")


if __name__ == "__main__":
    unittest.main()
