"""`proviso loops`, judged by running the code natively before and after its patch."""
import json
import os
import random
import re
import shutil
import unittest
from pathlib import Path

from driver import PROVISO, TARGETS, Case
from random_loops import random_loops

FIXTURES = Path(__file__).resolve().parent / "fixtures"
WARNINGS = ["-Wall", "-Wextra", "-Werror"]


class Loops(Case):
    def survey(self, *arguments, budget=20_000_000):
        results = list(self.results("loops", "--budget", budget, *arguments).values())
        return results[0], results[1:]

    def patched(self, source, *options, name="subject.c"):
        """The bytes of the file once its patch is applied."""
        path = self.write(name, source)
        original = path.read_bytes()
        self.survey(name, "--patch", "loops.diff", *options)
        self.assertEqual(path.read_bytes(), original)
        if (self.work / "loops.diff").stat().st_size:
            done = self.command("patch", "--binary", "-p1", "-i", "loops.diff")
            self.assertEqual(done.returncode, 0, done.stdout)
        return path.read_bytes()


class Kinds(Loops):
    def assertBehavesAsBefore(self, name, functions, builds=(["-fsigned-char"], ["-funsigned-char"]), warnings=WARNINGS):
        """Applies loops.diff, and runs the functions of both versions of the file."""
        source, original = self.work / name, Path(shutil.copy(self.work / name, self.work / "original.c"))
        self.assertEqual(self.command("patch", "-p1", "-i", "loops.diff").returncode, 0)
        compare = self.compile("compare", FIXTURES / "compare.c", "-O1")
        for flags in builds:
            before, after = (self.compile(f"{path.stem}.so", path, "-shared", "-fPIC", *flags, *warnings) for path in (original, source))
            self.assertEqual(self.command(compare, before, after, *functions).stdout, "compared\n")

    def fixture(self, name, pattern):
        """Its loops, and the names that the pattern finds."""
        source = Path(shutil.copy(FIXTURES / name, self.work))
        return self.survey(name, "--patch", "loops.diff", "--c-locale")[1], re.findall(pattern, source.read_text(), re.M)

    def test_each_kind_of_loop_ends_as_its_name_says_and_behaves_as_before(self):
        loops, names = self.fixture("kinds.c", r"^char \*((?:patch|locale)_\w+)")
        for loop in loops:
            kind = re.match(r"(?:locale|report|trap)?", loop["function"])[0] or "patch"
            with self.subTest(loop["function"]):
                self.assertEqual(loop["verdict"], "none" if kind == "trap" else "proved", loop.get("reason"))
                self.assertEqual(loop.get("patched", False), kind in ("patch", "locale"))
                self.assertEqual("the locale is C" in loop.get("assumptions", []), kind == "locale")
        self.assertBehavesAsBefore("kinds.c", names)

    def test_the_styles_of_real_projects_are_all_summarised(self):
        loops, names = self.fixture("styles.c", r"^long (\w+)\(")
        for loop in loops:
            with self.subTest(loop["function"]):
                self.assertEqual(loop["verdict"], "proved", loop.get("reason"))
                self.assertEqual(loop["patched"], not loop["function"].startswith("report_"), loop.get("not_patched_because"))
        self.assertBehavesAsBefore("styles.c", names)

    def test_hazards_are_left_alone_or_patched_rightly_for_every_build(self):
        loops, names = self.fixture("hazards.c", r"^long (\w+)\(")
        for loop in loops:
            with self.subTest(loop["function"]):
                self.assertEqual(loop.get("patched", False), not loop["function"].startswith("keep_"), loop)
        narrow = next(loop for loop in loops if loop["function"] == "byte_index")
        self.assertIn("the loop ends, although i has only 8 bits", narrow["assumptions"])
        self.assertBehavesAsBefore("hazards.c", names, builds=(["-O2"], ["-DOTHER_BUILD", "-funsigned-char", "-trigraphs"]),
                                   warnings=["-Werror=unused-variable", "-Werror=unused-function", "-Werror=implicit", "-Werror=discarded-qualifiers"])

    def test_each_counter_and_place_that_a_summary_relies_on_is_named(self):
        _, (counts, place) = self.survey(self.write("relies.c", """
            struct options { int stop; };
            int f(char *s, int n, int k) { while (n != 0x7fffffff && *s == ' ') s++, n++, k++; return n ^ k; }
            char *g(char *s, struct options *o) { while (*s && *s != (char)o->stop) s++; return s; }""").name)
        self.assertEqual([sentence.split(":")[0] for sentence in counts["assumptions"]], ["n cannot overflow", "k cannot overflow"])
        self.assertEqual(place["assumptions"], ["o->stop is valid"])

    def test_random_loops_behave_as_before(self):
        source, names = random_loops(random.Random(int(os.environ.get("PROVISO_SEED", 1))), 40)
        overall, _ = self.survey(self.write("random.c", source).name, "--patch", "loops.diff", "--c-locale", budget=1_000_000)
        self.assertGreater(overall["patched"], len(names) / 3)
        self.assertBehavesAsBefore("random.c", names, warnings=["-w"])


class Funnel(Loops):
    def test_each_filter_rejects_its_loop_and_says_why(self):
        overall, loops = self.survey(self.write("funnel.c", """
            #include <stdio.h>
            #define ONCE(x) do { x; } while (0)
            void f(char *a, char *b, int n) {
              for (; n; n--) while (*a == ' ') a++;
              while (*a) puts(a++);
              while (*b) *b++ = 0;
              while (*a == *b) ONCE((a++, b++));
              puts(a);
            }""").name)
        self.assertEqual(list(overall["funnel"].values()), [5, 4, 3, 2, 1])
        self.assertEqual([loop.get("reason") for loop in loops],
                         ["it holds another loop", None, "it calls puts, which takes or returns a pointer",
                          "it writes through a pointer", "it reads through more than one pointer"])

    def test_each_of_the_paper_s_further_criteria_excludes_its_loop_whether_or_not_it_has_a_summary(self):
        overall, loops = self.survey(self.write("scope.c", """
            #include <stdio.h>
            char *f(char *p, char *end, int n, int m) {
              while (*p) if (*p++ == ',') goto out;
              while (*p) putchar(*p++);
              while (*p) if (*p++ == ';') return p;
              while (*p == ' ') p++, n++;
              while (p[m] == ' ') m++;
              while (p < end && *p == ' ') p++;
              while (*p == ' ') p++;
              while (*p) p += 1 + (*p == '%');
            out:
              return p + n + m;
            }""").name)
        self.assertEqual(list(overall["scope"].values()), [8, 7, 6, 5, 4, 3, 2])
        self.assertEqual([loop.get("out_of_scope_because") for loop in loops],
                         ["it has a goto", "it calls putchar", "it has a return", "its results are p and n",
                          "its result, m, is no pointer", "its arguments are p and end", None, None])
        self.assertEqual((overall["summarised_past_filters"], overall["summarised_in_scope"]), (6, 1))

    def test_loops_within_a_larger_macro_are_summarised_each_and_left_alone(self):
        _, loops = self.survey(self.write("macro.c", """
            #define FIELD(p) do { while (*p == ' ') p++; for (; *p != ':'; p++) if (!*p) return 0; } while (0)
            char *f(char *p) { FIELD(p); return p; }""").name)
        self.assertEqual([(loop["summary"].split("\n")[0], loop["patched"]) for loop in loops],
                         [('p += strspn(p, " ");', False), ('p += strcspn(p, ":");', False)])

    def test_a_project_goes_on_past_a_bad_file_and_finds_tables_in_its_other_files(self):
        (self.work / "my src/include").mkdir(parents=True)
        self.write("my src/include/kinds.h", "extern const char kinds[256];\n")
        self.write("my src/kinds.c", "const char kinds[256] = {['x'] = 1, ['y'] = 2};\n")
        self.write("my src/broken.c", "int f(void) { return missing; }\n")
        scan = self.write("my src/scan.c", '#include "kinds.h"\nchar *f(char *p) {\n  while (kinds[*p & 255] & MASK) p++;\n  return p;\n}\n')
        self.write("compile_commands.json", json.dumps(
            [{"directory": "my src", "file": name, "command": f"cc -Iinclude -D MASK=2 -c {name} -o out.o"} for name in ("broken.c", "scan.c", "kinds.c")]))
        overall, (broken, loop) = self.survey("-p", "compile_commands.json", "--patch", "loops.diff")
        self.assertRegex(broken["reason"], r"broken.c:1:22: error: .*missing")
        self.assertEqual((overall["verdict"], overall["unread_files"], loop["summary"]), ("proved", 1, 'p += strspn(p, "y");'))
        self.assertEqual(self.command("patch", "-p1", "-i", "loops.diff").returncode, 0)
        self.assertIn("strspn", scan.read_text())

    def test_bad_input_is_refused(self):
        self.write("broken.c", "int f( {\n")
        self.write("database.json", '[{"file": 1}]')
        self.assertRefused(["loops", "broken.c"], "broken.c:1:")
        self.write("deep.c", "int f(char *s) { while (*s == 1" + " + 1" * 5000 + ") s++; return *s; }")
        self.assertRefused(["loops", "deep.c"], "deep.c", "nests more than")
        self.assertRefused(["loops", "absent.c"], "absent.c")
        self.assertRefused(["loops", "-p", "database.json"], "entry 1")
        self.assertRefused(["loops", "broken.c", "--vocabulary", "strspan"], "did you mean strspn")
        self.assertRefused(["loops", "broken.c", "--patch", "broken.c"], "would overwrite it")


class Overruns(Loops):
    def test_a_loop_that_ends_its_worker_costs_only_its_own_result(self):
        hard = "char *hard(char *p) { while (*p && slow(*p)) p++; return p; }"
        self.write("two.c", "static int slow(unsigned long x) { for (long i = 0; i < 1L << 40; i++) x = x * x + 1; return x & 1; }"
                            f"{hard} char *easy(char *p) {{ while (*p == ' ') p++; return p; }}")
        done = self.command("bash", "-c", f"ulimit -t 2; exec {PROVISO} loops --json --timeout 100 two.c")
        verdicts = {loop["function"]: (loop["verdict"], loop.get("reason", "")) for loop in json.loads(done.stdout)["results"][1:]}
        self.assertEqual(verdicts["easy"][0], "proved")
        self.assertEqual(verdicts["hard"][0], "unknown")
        self.assertIn("the worker died", verdicts["hard"][1])


class Patches(Loops):
    def test_gnu_style_comments_and_the_header_are_minded(self):
        self.assertEqual(self.patched("""\
#include <stdio.h>
#include "stddef.h"

/* Is it blank?  */
static int
blank (int c)
{
  return c == ' ';
}

const char *
skip (const char *p, int really)
{
  char c, last = 0;
  if (really)
    {
      putchar (last);
    }
  /* Before.  */
  if (really)
    do
      c = *++p;  /* Within.  */
    while (blank (c));
  return p;  /* After.  */
}
""").decode(), """\
#include <stdio.h>
#include <string.h>
#include "stddef.h"

const char *
skip (const char *p, int really)
{
  char last = 0;
  if (really)
    {
      putchar (last);
    }
  /* Before.  */
  if (really)
    {
      /* Within.  */
      p++;
      p += strspn (p, " ");
    }
  return p;  /* After.  */
}
""")

    def test_the_bytes_of_a_file_saved_on_windows_are_kept(self):
        def saved(text):
            return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1")
        self.assertEqual(self.patched(saved("/* café */\n\nchar *f(char *p) {\n\twhile (p && *p == 'x')\n\t\tp++;\n\treturn p;\n}\n"), name="a file.c"),
                         saved('/* café */\n\n#include <string.h>\n\nchar *f(char *p) {\n\tif (p)\n\t\tp += strspn(p, "x");\n\treturn p;\n}\n'))

    def test_what_must_stay_stays(self):
        source = b"""#include <ctype.h>
            char *spaces(char *p) { while (isspace(*p)) p++; return p; }
            unsigned long rpl_strlen(char *s) { char *p = s; while (*p) p++; return p - s; }
            char *padding(char *p) { while (*p == 0 || *p == ' ') p++; return p; }
            char *stale(char *s, char *t) { char *end = s + 3; s = t; while (s < end && *s == ' ') s++; return s; }
            """
        self.assertEqual(self.patched(source), source)

    def test_a_loop_within_the_exit_of_a_patched_one_waits_for_the_next_run(self):
        source = b"""char *f(char *p) {
              for (; *p; p++)
                if (*p == '=') {
                  while (*++p == ' ');
                  break;
                }
              return p;
            }"""
        _, loops = self.survey(self.write("nested.c", source).name)
        self.assertEqual([loop["patched"] for loop in loops], [True, False])
        self.assertNotRegex(self.patched(self.patched(source)), b"for|while")

    def test_a_variable_that_a_later_round_reads_is_kept_up(self):
        after = self.patched("""int use(int);
            void f(char *p) {
              int c = 0;
              while (use(c)) while ((c = *p++) == ' ');
            }""")
        self.assertIn(b"c = p[-1];", after)


class Options(Loops):
    SOURCE = """char *f(char *p) { while (*p && *p != ':') p++; return p; }
                char *g(char *p) { while (*p == ' ') p++; return p + 1; }"""

    def test_a_smaller_vocabulary_gives_another_summary_or_none(self):
        _, (first, second) = self.survey(self.write("two.c", self.SOURCE).name, "--vocabulary", "strchr,is-null,set-to-end")
        self.assertEqual(first["words"], ["strchr", "set-to-end", "is-null", "return"])
        self.assertEqual(second["verdict"], "none")

    def test_tuning_keeps_the_words_that_are_needed(self):
        overall, _ = self.survey(self.write("two.c", self.SOURCE).name, "--tune")
        self.assertEqual(overall["tuned"], {"vocabulary": "strspn,strcspn,return", "summarised": 2})

    def test_measuring_times_both_on_longer_and_longer_strings(self):
        _, loops = self.survey(self.write("two.c", self.SOURCE).name, "--measure")
        timings = loops[0]["native"]
        self.assertLess(timings[0]["characters"], timings[-1]["characters"])
        self.assertTrue(all(timing["loop_nanoseconds"] > 0 and timing["summary_nanoseconds"] > 0 for timing in timings))
        self.assertRegex(self.proviso("loops", "--help").stdout, r"RUNS\s+YOUR\s+CODE")


class ObjectCode(Loops):
    SOURCE = """char *blanks(char *p) { while (*p == ' ' || *p == '\\t') p++; return p; }
                int word(char *s, char c) { int i = 0; while (s[i] && s[i] != c) i++; return i; }
                char *last(char *s) { char *r = 0; for (; *s; s++) if (*s == '.') r = s; return r; }
                char *fortieth(char *s) { long i = 0; while (s[i] == 'a' || (i == 40 && s[i])) i++; return s + i; }
                char *erase(char *p) { while (*p) *p++ = 0; return p; }"""

    def test_a_set_up_fills_the_table_of_a_function(self):
        library = self.library("""static char is_gap[256]; void init(void) { is_gap['+'] = is_gap['-'] = 1; }
            const char *skip(const char *s) { while (is_gap[(unsigned char)*s]) s++; return s; }""")
        setup = self.write("setup.c", "void init(void); void setup(void) { init(); }")
        result = self.result("loops", f"{library}:skip", "--budget", 20_000_000, "--setup", setup)
        self.assertEqual(result["verdict"], "proved")
        self.assertIn('strspn(s, "+-")', result["summary"])
        self.assertIn("as the set-up left it", result["assumptions"][0])
        self.assertRefused(["loops", "--setup", setup, setup], "--setup needs BINARY:FUNCTION")

    def test_functions_are_summarised_on_each_processor(self):
        for target, level in ("x86-64", "-O0"), ("x86-64", "-O2"), ("aarch64", "-O2"), ("thumb", "-O2"):
            compiler, options, _ = TARGETS[target]
            library = self.library(self.SOURCE, level, compiler=compiler)
            for function, summary in {"blanks": 'result = s + strspn(s, " \\t");', "word": "result = strcspn(s, (const char[]){c, '\\0'});",
                                      "last": "result = strrchr(s, '.');", "fortieth": None, "erase": None}.items():
                with self.subTest(target=target, level=level, function=function):
                    result = self.result("loops", f"{library}:{function}", "--budget", 20_000_000, *options)
                    self.assertEqual((result["verdict"], result.get("summary")), ("proved" if summary else "none", summary), result.get("reason"))


if __name__ == "__main__":
    unittest.main()
