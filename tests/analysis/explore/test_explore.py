"""proviso explore and replay. A crash counts when the command that comes with it crashes the real program."""
import json
import signal
import socket
import subprocess
import time
import unittest
from pathlib import Path

from driver import PROVISO, TARGETS, Case

FIXTURES = Path(__file__).parent / "fixtures"
ABORTED = (-signal.SIGABRT, 128 + signal.SIGABRT)


class Exploring(Case):
    def build(self, name, *flags, compiler="gcc"):
        return self.compile(name, "-w", FIXTURES / f"{name}.c", *flags, compiler=compiler)

    def explore(self, *arguments, output="out", budget=20_000_000):
        return self.result("explore", "--budget", budget, "-o", output, *arguments)

    def crash(self, output, *arguments):
        found = self.explore("--stop-on-crash", *arguments, output=output)
        self.assertEqual(found["verdict"], "violated")
        return found["crashes"][0]

    def assertAborts(self, crash):
        self.assertIn(self.command("bash", "-c", crash["command"]).returncode, ABORTED, crash["command"])


class Inputs(Exploring):
    def test_each_kind_of_input_is_solved_for(self):
        self.build("locks", "-O2", "-s")
        locks = {"two_numbers": "@arg @arg", "strict_hexadecimal": "@arg", "real_number": "@arg", "own_parser": "@arg",
                 "long_option": "@arg @arg", "checksum": "@@", "long_file": "@@", "chunks": "", "scanned": "",
                 "settings": "", "by_character": "", "opcodes": "", "exact_length": "", "letters": "@arg @arg",
                 "wide_numbers": "@arg @arg", "address": "@arg", "file_size": "@@"}
        for lock, marks in locks.items():
            with self.subTest(lock):
                self.assertAborts(self.crash(lock, "--", "./locks", lock, *marks.split()))
        self.assertAborts(self.crash("variable", "--env", "MODE", "--env", "OTHER=it's", "--", "./locks", "variable"))

    def test_other_processors_and_musl(self):
        for name, (compiler, options, _) in {**TARGETS, "x86-64": ("musl-gcc", [], [])}.items():
            with self.subTest(name):
                self.build("locks", "-O2", "-s", compiler=compiler)
                self.assertAborts(self.crash(name, *options, "--", "./locks", "scanned"))

    def test_a_stripped_static_program_has_models_too(self):
        for name in ("x86-64", "aarch64", "thumb"):
            compiler, options, _ = TARGETS[name]
            source = self.write("static.c", "#include <stdlib.h>\n#include <string.h>\nint main(int count, char **words) {"
                                ' if (!strcasecmp(words[1], "Threshold") && strtoll(words[2], NULL, 10) == -987654321012345) abort(); }')
            self.compile("static", "-O2", "-static", "-s", source, compiler=compiler)
            found = self.explore("--stop-on-crash", *options, "--", "./static", "@arg", "@arg", output=name, budget=1_000_000)
            self.assertAborts(found["crashes"][0])

    def test_a_set_up_runs_before_main(self):
        source = self.write("main.c", '#include <stdlib.h>\nint main(int count, char **words) { if (getenv("ARMED") && atoi(words[1]) == 4711) abort(); return 3; }')
        self.compile("main", source)
        setup = self.write("set up.c", '#include <stdlib.h>\nvoid setup(void) { setenv("ARMED", "", 1); }')
        crash = self.crash("out", "--setup", setup, "--", "./main", "@arg")
        self.assertAborts(crash)
        self.assertEqual(self.result("replay", crash["path"])["verdict"], "violated")
        self.assertEqual([self.proviso("run", *options, "--", "./main", "4711").returncode for options in ([], ["--setup", setup])], [3, -signal.SIGABRT])
        self.assertRefused(["run", "--setup", self.write("none.c", "int x;"), "--", "./main"], "none.c", "no function")
        self.assertRefused(["explore", "-o", "other", "--setup", setup, "--", self.compile("static", "-static", source)], "static executable")

    def test_parsers_and_copies_agree_with_the_c_library(self):
        self.build("parsers", "-O1", "-fno-builtin")
        for name in "atol strtol strtol-octal strtoul strtod sscanf fscanf getline fgets strcpy snprintf realloc".split():
            with self.subTest(name):
                self.assertAborts(self.crash(name, "--stdin", "--", "./parsers", name, "@arg"))

    def test_a_word_that_fills_its_width_can_shrink(self):
        self.build("parsers", "-O1", "-fno-builtin")
        self.assertAborts(self.crash("out", "-i", self.write("seed", "abcdefg123"), "--", "./parsers", "sscanf-word", "@arg"))

    def test_network(self):
        self.build("locks", "-O2")
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
            peers = {lock: self.crash(lock, "--net", "--", "./locks", lock, port)
                     for lock in ("forking_server", "datagram_server", "client")}
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
            server.setblocking(True)
            with subprocess.Popen(["./locks", "client", str(port)], cwd=self.work) as client, server.accept()[0] as peer:
                peer.sendall((self.work / peers["client"]["input"]).read_bytes())
                self.assertEqual(client.wait(60), -signal.SIGABRT)
        self.assertEqual([(crash["network"]["role"], crash["network"]["protocol"], crash["network"]["port"]) for crash in peers.values()],
                         [("server", "tcp", port), ("server", "udp", port), ("client", "tcp", port)])

    def test_gui(self):
        self.build("panel", "-O0", "-lX11")
        crash = self.crash("out", "--gui", "--", "./panel", "@arg")
        self.assertEqual((self.work / crash["args"]).read_bytes(), b"armed\0")
        verbs = [line.split()[0] for line in (self.work / crash["actions"]).read_text().splitlines()]
        self.assertEqual((verbs.count("mousedown"), verbs.count("key"), verbs.count("click")), (1, 1, 0))
        self.assertTrue((self.work / crash["screenshot"]).read_bytes().startswith(b"\x89PNG"))
        self.assertEqual(self.result("replay", crash["path"])["verdict"], "violated")
        self.assertAborts(crash)

    def test_a_gui_that_polls_is_idle_too(self):
        for index, pause in enumerate(["usleep(1000)", "0"]):
            self.build("panel", "-O0", f"-DBETWEEN_POLLS={pause}", "-lX11")
            self.assertEqual(self.crash(index, "--gui", "--", "./panel", "armed")["cause"], "aborts")


class Findings(Exploring):
    def test_causes_are_told_apart_minimised_and_replayed(self):
        self.build("faults", "-O0", "-g", "-fstack-protector-all")
        found = self.explore("--hang-instructions", 5_000_000, "--", "./faults", budget=6_000_000)
        inputs = {(self.work / finding["input"]).read_bytes(): finding for finding in found["crashes"] + found["hangs"]}
        self.assertEqual({(chr(data[0]), finding["cause"]) for data, finding in inputs.items() if data[:1] not in b"ij"}, {
            ("b", "has written past the end of a heap block"), ("c", "reads past the end of a heap block"),
            ("d", "reads a freed heap block"), ("e", "frees a heap block twice"),
            ("f", "divides by zero, or overflows a division"), ("g", "reads unmapped memory"),
            ("h", "overflows its stack"), ("k", "hangs")})
        self.assertLessEqual({b"i", b"j"}, {data[:1] for data in inputs})
        self.assertEqual(len(found["hangs"]), 1)
        division = inputs[b"fM"]
        source = (FIXTURES / "faults.c").read_text().splitlines()
        self.assertIn("100 /", source[division["line"] - 1])
        self.assertEqual(self.result("replay", division["path"])["crashes"][0]["message"], division["message"])
        self.assertEqual(self.result("replay", found["hangs"][0]["path"])["hangs"][0]["cause"], "hangs")
        lacking = " ".join(entry["message"] for entry in found["unsupported"])
        self.assertRegex(lacking, "system call swapon")
        self.assertRegex(lacking, "unsupported instruction")
        lines = (self.work / found["lcov"]).read_text()
        self.assertIn(f"SF:{FIXTURES.resolve() / 'faults.c'}\n", lines)
        self.assertIn(f"DA:{division['line']},1\n", lines)

    def test_exploring_rm_is_harmless(self):
        victim = self.write("victim", "kept")
        self.write("seed", "victim")
        found = self.explore("-i", "seed", "--", "rm", "-rf", "@arg", budget=300_000)
        self.assertEqual((found["verdict"], victim.read_text()), ("bounded", "kept"))
        self.assertIn(b"victim\0", [path.read_bytes() for path in (self.work / "out/queue").iterdir()])


class Habits(Exploring):
    def setUp(self):
        super().setUp()
        self.build("locks", "-O2", "-s")

    def queue(self, output):
        return {path.name for path in (self.work / output / "queue").iterdir() if "." not in path.name}

    def test_a_seed_repeats_the_runs(self):
        runs = [self.explore("--seed", seed, "--", "./locks", "settings", output=output, budget=200_000)["runs"]
                for seed, output in [(5, "a"), (5, "b"), (6, "c")]]
        self.assertEqual((runs[0], self.queue("a")), (runs[1], self.queue("b")))
        self.assertNotEqual(self.queue("a"), self.queue("c"))

    def test_mutation_alone_opens_no_lock(self):
        found = self.explore("--no-solver", "--", "./locks", "checksum", "@@", budget=300_000)
        self.assertEqual((found["verdict"], found["traced_runs"]), ("bounded", 0))

    def test_cover_adds_a_library(self):
        blocks = [self.explore(*cover, "--", "./locks", "scanned", output=len(cover), budget=20_000)["blocks"]
                  for cover in ([], ["--cover", "libc"])]
        self.assertGreater(blocks[1], 2 * blocks[0])

    def test_nothing_is_lost_to_a_signal_and_the_command_resumes(self):
        for number in signal.SIGINT, signal.SIGKILL:
            arguments = ["--jobs", "2", "--", "./locks", "two_numbers", "@arg", "@arg"]
            with subprocess.Popen([PROVISO, "explore", "--json", "-o", number.name, *arguments], cwd=self.work,
                                  stdout=subprocess.PIPE) as running:
                while running.poll() is None and not list(self.work.glob(f"{number.name}/crashes/crash-" + "?" * 12)):
                    time.sleep(0.05)
                running.send_signal(number)
                report = running.stdout.read()
            if number == signal.SIGINT:
                self.assertEqual((running.returncode, json.loads(report)["results"][0]["verdict"]), (1, "violated"))
            before = self.queue(number.name)
            resumed = self.explore("--no-solver", *arguments, output=number.name, budget=20_000)
            self.assertEqual(len(resumed["crashes"]), 1)
            self.assertLessEqual(before, self.queue(number.name))

    def test_bad_input(self):
        self.explore("--", "./locks", "chunks", budget=1000)
        self.write("huge", bytes((1 << 20) + 1))
        for arguments, fragment in [("-- ./locks", "-o DIR"), ("-o new -- ./absent", "absent"), ("-o new -- ./huge", "not an ELF"),
                                    ("-o out -- ./locks scanned", "another command"), ("-o new --net -- ./locks @@", "only one"),
                                    ("-o new -i absent -- ./locks", "absent"), ("-o new -i huge -- ./locks", "limit"),
                                    ("-o new --cover libz -- ./locks", "libc.so.6"), ("-o huge -- ./locks", "huge")]:
            self.assertRefused(["explore", *arguments.split()], fragment)
        self.assertFalse((self.work / "new").exists())
        self.assertRefused(["replay", "huge"], "output folder")
        self.assertRefused(["replay", "out/crashes/absent"], "absent")
        self.write("out/subject.json", "{")
        self.assertRefused(["replay", "out/crashes/absent"], "subject.json:1")


if __name__ == "__main__":
    unittest.main()
