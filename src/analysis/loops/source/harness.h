/* Loops compiled as functions of their own, into a library that the engine or the processor can run. */
#pragma once
#include "analysis/loops/source/loop.h"
#include "analysis/loops/summary/summary.h"
#include "base/tool.h"

/* The functions take nothing. They read and write these words of the array HARNESS_VALUES. */
enum {
  HARNESS_INPUTS = 0,
  HARNESS_BEFORE = MOST_VARIABLES,
  HARNESS_AFTER = 2 * MOST_VARIABLES,
  HARNESS_EXIT = 3 * MOST_VARIABLES,
  HARNESS_FACTS_HOLD,
  HARNESS_WORDS
};
#define HARNESS_VALUES "proviso_values"

typedef struct {
  const Loop *loop;
  const LoopSummary *summary; /* NULL, or what gets a second function */
} Extract;

typedef struct {
  Scratch *scratch;
  const char *const *flags;    /* after the source's own; NULL-terminated */
  const GPtrArray *companions; /* objects that define imported tables */
} Build;

/* The library's path. The extracts are of one source, in order. */
const char *harness_build(const Build *build, const Extract *extracts, size_t count, GError **error);

/* Compiles another file, for Build.companions. */
const char *harness_compile_companion(Scratch *scratch, const char *directory, const char *path,
                                      const char *const *flags, GError **error);

/* Fills in what the compiled function does. NULL, or why that is not known. */
const char *harness_observe(Process *process, const Loop *loop, bool is_summary, Behaviour *behaviour,
                            Budget *budget);

/* copy.c */
GString *harness_text(const Extract *extracts, size_t count);
char *harness_function(const Loop *loop, bool is_summary);

/* The functions of <string.h> that a summary may call, up to a NULL. */
const char *const *summary_functions(void);
