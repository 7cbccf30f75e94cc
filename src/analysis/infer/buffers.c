/* Validity changes what a call can do, so it is no formula over one summary. This runs the function, blames
 * each fault on a pointer, and grants that pointer the next larger shape of buffer, until no fault is left to
 * blame. */
#include "analysis/infer/needs_private.h"

enum { MOST_ROUNDS = 200, UNITS_PER_RUN = 500000, TRIAL_UNWIND = 4 };
static const double TRIALS_SHARE = 0.2, RUN_SHARE = 0.6, TIGHTENING_SHARE = 0.5;

struct BufferSearch {
  Subject shallow; /* a buffer that is too small shows at once */
  const Function *function;
  CallOptions options;
  Arena *arena;
  GPtrArray *needs;

  /* Of the present call of buffers_extend. */
  const char *clauses;
  Budget *budget;
};

BufferSearch *buffers_start(const Subject *subject, const Function *function, const CallOptions *options,
                            Arena *arena) {
  BufferSearch *search = ARENA_NEW(arena, BufferSearch, 1);
  *search =
      (BufferSearch){.shallow = *subject, .function = function, .arena = arena, .needs = texts_new(arena)};
  if (options) search->options = *options;
  search->shallow.options.unwind = MIN(subject->options.unwind, TRIAL_UNWIND);
  return search;
}

static void grant(BufferSearch *search, const Study *study, const Culprit *culprit) {
  Need *need = need_for(search->needs, culprit->pointer.text);
  if (!need) {
    need = need_add(search->needs, study, &culprit->pointer, search->arena);
    if (need->is_opaque && culprit->offset && !need->is_function) need_enlarge(need, culprit->offset);
  } else if (need->is_written || !culprit->is_write) {
    need_enlarge(need, culprit->offset);
  }
  need->is_written |= culprit->is_write && !need->is_function;
}

static bool act_on(BufferSearch *search, const Study *study, Culprit culprit, bool grants) {
  if (culprit.pointer.text && grants) grant(search, study, &culprit);
  return culprit.pointer.text;
}

static Answer by_search(BufferSearch *search, const char *clauses, bool grants) {
  Budget share = budget_share(search->budget, search->options.is_hard ? 1 : RUN_SHARE),
         slice = budget_capped(&share, UNITS_PER_RUN);
  g_autoptr(Study) study =
      study_without_samples(&search->shallow, search->function, clauses, &search->options, &slice, NULL);
  if (!study) return ANSWER_UNKNOWN;
  const bool outlasts = study->summary->lacks_budget && !search->options.is_hard;
  search->options.is_hard |= outlasts;
  if (act_on(search, study, blame_by_search(search->needs, study), grants)) return ANSWER_YES;
  if (outlasts) return by_search(search, clauses, grants);
  return budget_exhausted(search->budget) ? ANSWER_UNKNOWN : ANSWER_NO;
}

/* Whether some pointer is at fault, where `scope` is required too. If `grants`, it then gets more. */
static Answer find_fault(BufferSearch *search, const char *scope, bool grants) {
  Arena *arena = search->arena;
  const char *clauses =
      arena_printf(arena, "%s%s%s", search->clauses,
                   clauses_text("requires", needs_describe(search->needs, arena).requires, arena), scope);
  g_autoptr(Study) study =
      study_of_inputs(&search->shallow, search->function, clauses, &search->options, NULL);
  if (!study) return ANSWER_UNKNOWN;
  Budget share = budget_share(search->budget, TRIALS_SHARE);
  return act_on(search, study, blame_by_trials(search->needs, study, &share), grants)
             ? ANSWER_YES
             : by_search(search, clauses, grants);
}

static void tighten(BufferSearch *search, Need *need) {
  for (uint64_t step = need->fixed_count / 4; step && need_has_fixed_size(need) && !need->is_opaque;
       step /= 2) {
    need->fixed_count -= step;
    if (find_fault(search, "", false) != ANSWER_NO) need->fixed_count += step;
  }
  if (need->may_be_null || need_holds_pointer(search->needs, need)) return;
  need->may_be_null = true;
  need->may_be_null =
      find_fault(search, arena_printf(search->arena, "requires %s == \\null;", need->pointer.text), false) ==
      ANSWER_NO;
}

Buffers buffers_extend(BufferSearch *search, const char *clauses, Budget *budget) {
  search->clauses = clauses;
  search->budget = budget;
  Budget *outer = solver_set_budget(search->shallow.solver, budget);
  for (size_t i = 0; i < search->needs->len; i++) ((Need *)search->needs->pdata[i])->may_be_null = false;
  for (unsigned round = 0;
       round < MOST_ROUNDS && !budget_exhausted(budget) && find_fault(search, "", true) == ANSWER_YES;)
    round++;
  /* A few paths cannot show that less would do. */
  Budget share = budget_share(budget, TIGHTENING_SHARE);
  search->budget = &share;
  for (size_t i = 0; i < search->needs->len && !search->options.is_hard && !budget_exhausted(&share); i++)
    if (!((Need *)search->needs->pdata[i])->is_hopeless) tighten(search, search->needs->pdata[i]);
  solver_set_budget(search->shallow.solver, outer);
  return needs_describe(search->needs, search->arena);
}

bool buffers_are_hard(const BufferSearch *search) { return search->options.is_hard; }
