/* The loops of one file, on their way to a summary and a patch. */
#pragma once
#include "analysis/loops/loops_private.h"

typedef struct {
  const Loop *loop;
  json_t *result;
  Behaviour *behaviour;
  LoopSummary summary;
  Term any_address;     /* a variable; with one for both signs of char, the solver is seldom asked twice */
  bool is_open;         /* it goes on to the next phase */
  const char *withheld; /* NULL, or why its summary stays out of the patch */
} Case;

typedef struct {
  Arena *arena;
  const LoopsOptions *options;
  Terms *terms;
  Solver *solver;
  Scratch *scratch;
  const char *home; /* where the command ran */
  GPtrArray *companions;
  Case *cases;
  size_t count;
  size_t *current; /* in memory that a worker shares: the case that it is examining, or else `count` */
} Survey;

static inline Extract case_extract(const Case *item) {
  return (Extract){item->loop, item->summary.count ? &item->summary : NULL};
}

/* proving.c */
void case_give_up(Case *item, Verdict verdict, const char *reason);

/* Summarises the open cases, and checks the summaries as compiled C. */
void cases_prove(const Survey *survey, const Unit *unit);

/* patching.c: appends the diff, and says in each result whether it is patched. It returns to the home folder.
 */
bool cases_patch(const Survey *survey, const Source *source, const Unit *unit, GString *diff, GError **error);
