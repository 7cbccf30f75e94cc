#pragma once
#include "analysis/loops/loops.h"
#include "analysis/loops/source/harness.h"

/* file.c. For a worker, since it changes the current folder. The answer has `results`, and `patch` in base
 * 64; or else `error`. */
json_t *survey_file(const Unit *unit, const LoopsOptions *options);

/* outcome.c: gives the result its verdict, with the summary or the reason that there is none. */
void outcome_record(json_t *result, const Behaviour *behaviour, Answer answer, const LoopSummary *summary,
                    const char *const *exits);
void outcome_give_up(json_t *result, Verdict verdict, const char *reason);

/* project.c: a unit that seems to define the table, or NULL. */
const Unit *project_find_table(const GArray *units, const char *name);

/* measure.c: times the loop and its replacement natively, in the library that the harness built. */
json_t *measure_natively(const char *library, const Extract *extract, const Behaviour *behaviour,
                         const char **failure);
