"""Handles that a set-up allocates are checked as any heap block is."""
import unittest

from driver import TARGETS, Case

HEADER = r"""typedef struct queue queue;
    queue *queue_open(void);
    /*@ requires i < 8; ensures \result == 1; */ int put(queue *q, unsigned i);
    /*@ requires i <= 8; */ int put_past(queue *q, unsigned i);
    /*@ requires i <= 8; */ int get_past(queue *q, unsigned i);
    /*@ requires -1 <= i < 8; */ int get_before(queue *q, int i);
    /*@ ensures \true; */ void shut(queue *q);
    /*@ assigns \nothing; */ void shut_quietly(queue *q);
    /*@ ensures \true; */ void shut_twice(queue *q, int again);
    /*@ ensures \true; */ int shut_and_get(queue *q, int first);
    /*@ ensures \true; */ int stale(queue *q);
    /*@ ensures \result == 7; */ int grow(queue *q);
    /*@ ensures \valid(\result + (0 .. 7)); */ char *slots(queue *q);
    /*@ ensures \valid(\result + (0 .. 8)); */ char *slots_past(queue *q);
    /*@ ensures \valid(\result); */ char *slots_freed(queue *q);
    /*@ requires \valid_function(fill); ensures \result == 7; */ int refill(queue *q, void (*fill)(void *));"""
SOURCE = """#include "queue.h"
    void *malloc(__SIZE_TYPE__), *calloc(__SIZE_TYPE__, __SIZE_TYPE__), *realloc(void *, __SIZE_TYPE__), free(void *);
    struct queue { char *slots, *old, *spare; };
    queue *queue_open(void) {
      queue *q = calloc(1, sizeof *q);
      q->old = malloc(4), q->old[3] = 7;
      q->spare = realloc(q->old, 8);
      q->slots = malloc(8);
      return q;
    }
    int put(queue *q, unsigned i) { q->slots[i] = 1; return 1; }
    int put_past(queue *q, unsigned i) { q->slots[i] = 1; return 1; }
    int get_past(queue *q, unsigned i) { return q->slots[i]; }
    int get_before(queue *q, int i) { return q->slots[i]; }
    void shut(queue *q) { free(q->slots), free(q); }
    void shut_quietly(queue *q) { free(q); }
    void shut_twice(queue *q, int again) { free(q); if (again == 5) free(q); }
    int shut_and_get(queue *q, int first) { if (first == 5) free(q->slots); return q->slots[0]; }
    int stale(queue *q) { return q->old[0]; }
    int grow(queue *q) { char *wider = realloc(q->spare, 100); wider[99] = 0; return wider[3]; }
    char *slots(queue *q) { return q->slots; }
    char *slots_past(queue *q) { return q->slots; }
    char *slots_freed(queue *q) { free(q->slots); return q->slots; }
    int refill(queue *q, void (*fill)(void *)) { q->slots[3] = 7; fill(q->slots); return q->slots[3]; }"""
SETUP = '#include "queue.h"\nqueue *opened; void setup(void) { opened = queue_open(); }'
FAULTS = {"put_past": "writes outside a heap block", "get_past": "reads outside a heap block",
          "get_before": "reads outside a heap block", "shut_twice": "frees a block twice",
          "shut_and_get": "reads freed memory", "stale": "reads freed memory",
          "shut_quietly": "the allocation of setup_block_1", "slots_past": "breaks the contract",
          "slots_freed": "breaks the contract", "refill": "the contract"}


class SetupHeap(Case):
    def setUp(self):
        super().setUp()
        self.write("queue.h", HEADER)
        self.write("setup.c", SETUP)

    def assertChecked(self, *arguments):
        found = self.results("check", "--no-recommend", "--setup", "setup.c", *arguments, "queue.h")
        self.assertVerdicts(found, put="proved", shut="proved", grow="proved", slots="proved",
                            **dict.fromkeys(FAULTS, "violated"))
        for name, fault in FAULTS.items():
            self.assertIn(fault, found[name]["findings"][0]["message"])

    def test_on_linux(self):
        for name, (compiler, options, _) in (TARGETS | {"musl": ("musl-gcc", [], [])}).items():
            with self.subTest(name):
                self.assertChecked(*options, self.library(SOURCE, "-O1", "-fno-builtin", compiler=compiler))

    def test_on_cortex_m_with_or_without_an_allocator(self):
        member = self.compile("queue.o", "-O1", "-fno-builtin", "-c", self.write("queue.c", SOURCE),
                              compiler="clang --target=thumbv7em-none-eabi")
        self.assertChecked(member)
        self.assertChecked("--link", "/usr/lib/arm-none-eabi/newlib/thumb/v7e-m/nofp/libc.a", member)

    def test_loops_and_library_calls_are_held_to_a_block(self):
        calls = {"fill": "for (unsigned i = 0; i < n; i++) ((volatile char *)block)[i] = 0;",
                 "set": "memset(block, 0, n);", "copy": "memcpy(p, block, n);"}
        heads = {f"{name}{most}": (most, body) for name, body in calls.items() for most in (24, 25)}
        self.write("calls.h", "".join(
            rf"/*@ requires n <= {most} && \valid(p + (0 .. 30)); */ void {name}(char *p, unsigned n);"
            for name, (most, _) in heads.items()))
        self.write("calls.c", "#include <stdlib.h>\nextern char *block; void setup(void) { block = malloc(24); }")
        binary = self.library("#include <string.h>\nchar *block;" + "".join(
            f"void {name}(char *p, unsigned n) {{ {body} }}" for name, (_, body) in heads.items()), "-fno-builtin")
        self.assertVerdicts(self.results("check", "--no-recommend", "--setup", "calls.c", binary, "calls.h"),
                            **{name: "proved" if most == 24 else "violated" for name, (most, _) in heads.items()})

    def test_a_protected_page_of_a_block_stays_so(self):
        self.write("pages.h", r"""/*@ requires 4090 <= i < 4100; */ void poke(unsigned i);
            /*@ ensures \valid(\result) && \valid_read(\result + (0 .. 8191)); */ char *first(void);
            /*@ ensures \valid(\result); */ char *second(void);""")
        self.write("pages.c", "#include <stdlib.h>\n#include <sys/mman.h>\nextern char *block;"
                   "void setup(void) { block = aligned_alloc(4096, 8192); mprotect(block + 4096, 4096, PROT_READ); }")
        binary = self.library("char *block; void poke(unsigned i) { block[i] = 1; }"
                              "char *first(void) { return block; } char *second(void) { return block + 4096; }")
        found = self.results("check", "--no-recommend", "--setup", "pages.c", binary, "pages.h")
        self.assertIn("poke(4096) writes to read-only memory", found["poke"]["findings"][0]["message"])
        self.assertVerdicts(found, first="proved", second="violated")

    def check_block(self, source, contracts):
        self.write("block.c", "#include <stdlib.h>\nextern char *block; void setup(void) { block = calloc(1, 8); }")
        binary = self.library("#include <stdlib.h>\nchar *block;" + source, "-O1", "-fno-builtin")
        return self.results("check", "--no-recommend", "--setup", "block.c", binary, self.write("block.h", contracts))

    def test_a_clause_sees_a_block_on_the_paths_that_did_not_free_it(self):
        found = self.check_block("""void five(char *);
            #define BODY(value) { if (k) free(block); __asm__ volatile("" : "+r"(k)); \\
                                  if (k) return 0; five(block); *block = value; return block; }
            char *spoilt(int k) BODY(6)
            char *kept(int k) BODY(5)""", r"""/*@ assigns *p; ensures *p == 5; */ void five(char *p);
            /*@ ensures \result == 0 || *\result == 5; */ char *spoilt(int k);
            /*@ ensures \result == 0 || *\result == 5; */ char *kept(int k);""")
        self.assertVerdicts(found, spoilt="violated", kept="proved")

    def test_realloc_reads_what_another_function_may_have_written(self):
        found = self.check_block("int moved(void) { return ((char *)realloc(block, 64))[3]; } void put(char c) { block[3] = c; }",
                                 r"/*@ ensures \result == 0; */ int moved(void); /*@ ensures \true; */ void put(char c);")
        self.assertVerdicts(found, moved="bounded")
        self.assertIn("which put writes", found["moved"]["reason"])

    def test_a_block_beyond_the_limit_is_the_real_allocators(self):
        self.write("large.h", r"/*@ ensures \result == 3; */ int last(void);")
        self.write("large.c", "void *malloc(unsigned long), free(void *); extern char *large;"
                   "void setup(void) { free(malloc(40 << 20)); large = malloc(40 << 20); large[(40 << 20) - 1] = 3; }")
        binary = self.library("char *large; int last(void) { return large[(40 << 20) - 1]; }")
        self.assertVerdicts(self.results("check", "--setup", "large.c", binary, "large.h"), last="proved")

    def test_a_set_up_that_misuses_the_heap_is_refused(self):
        binary = self.library(SOURCE)
        for body, cause in (("free(p); free(p);", "a block that it has freed"),
                            ("free(p + 1);", "a pointer that was not allocated"),
                            ("p = realloc(p, 40 << 20);", "limit of 32 MiB"),
                            ("for (;;) free(p), p = malloc(1);", "never returns")):
            self.write("bad.c", f"#include <stdlib.h>\nchar *volatile p; void setup(void) {{ p = malloc(8); {body} }}")
            self.assertRefused(["check", "--setup", "bad.c", binary, "queue.h"], "bad.c", cause)

    def test_a_protocol_forbids_use_after_close(self):
        self.write("protocol.h", "typedef struct queue queue; int peek(queue *q); void shut_quietly(queue *q);")
        binary = self.library(SOURCE + "int peek(queue *q) { return q->slots != 0; }", "-fno-builtin")
        done = self.proviso("interface", "--setup", "setup.c", binary, "protocol.h")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        for line in ("2 states: proved", r"peek reads freed memory at \S+, in: shut_quietly; peek",
                     "frees a block twice", r"each queue \* is the set-up's opened"):
            self.assertRegex(done.stdout, line)


if __name__ == "__main__":
    unittest.main()
