/* Finds string loops, summarises them with the C library's scanning functions, and proves each summary. */
#pragma once
#include "analysis/loops/summary/words.h"
#include "base/result.h"
#include "base/store.h"

/* A C file, and how its project compiles it. */
typedef struct {
  const char *name;      /* relative to the current folder, where it lies within */
  const char *directory; /* NULL, or where the compiler runs */
  const char *path;      /* from there */
  const char *const *flags;
} Unit;

/* project.c. The units of `database`, a compile_commands.json or its folder, or of those among them that
 * `files` names; or with no database, the files themselves. Lists are NULL-terminated. */
GArray *loops_units(Arena *arena, const char *database, const char *const *files, const char *const *flags,
                    GError **error);

typedef struct {
  const GArray *project; /* Unit: where to look for the tables that a file does not define */
  Vocabulary vocabulary;
  double seconds; /* for each loop; this or the next may be 0 */
  uint64_t work;
  unsigned jobs;
  bool in_c_locale, measures;
  Store store;
} LoopsOptions;

/* The funnel, and then a result for each loop and for each file that cannot be read, as docs/loops.md
 * describes. Unless `patch` is NULL, it receives the diff. The only error is that no file could be read. */
json_t *loops_survey(const GArray *units, const LoopsOptions *options, GString *patch, GError **error);

/* tune.c: adds to the funnel the smallest vocabulary found that summarises the most loops. */
void loops_tune(const GArray *units, const LoopsOptions *options, json_t *results);

/* object.c: one result, for a function whose first argument is a string. */
json_t *loops_summarise_function(const char *binary, const char *selector, const LoadOptions *load,
                                 const LoopsOptions *options, GError **error);
