/* Paths one at a time, for a call whose merged states ask too much of the solver. Each path's formulas are
 * small, and whatever was finished when the budget ends stays checked. */
#include "binary/paths/paths_private.h"

enum { MOST_PATHS = 48, FIRST_FORKS = 4, TURNS_PER_DOUBLING = 5, PATIENCE = 40000 };

/* The furthest on, so that a path leaves its loops as soon as it can. */
static guint next_on_path(const GPtrArray *waiting, guint first_new) {
  guint best = first_new;
  for (guint i = first_new + 1; i < waiting->len; i++)
    if (position_compare(waiting->pdata[i], waiting->pdata[best]) > 0) best = i;
  return best;
}

/* The one that parted earliest, which is least like those that were followed. */
static guint start_of_path(const GPtrArray *waiting) {
  guint best = 0;
  for (guint i = 1; i < waiting->len; i++)
    if (((const State *)waiting->pdata[i])->forks < ((const State *)waiting->pdata[best])->forks) best = i;
  return best;
}

/* With an input of the path in hand, one side of each branch is never in doubt. */
static void keep_example(const State *state) {
  Solver *solver = state->world->solver;
  const Model *example;
  if (solver_may_hold(solver, state->path, term_truth(state->world->terms, true), &example) == ANSWER_YES)
    solver_prefer(solver, example);
}

void singly_enqueue(Search *search, State *state) {
  if (state->is_doubtful)
    search_end(search, state, FATE_CUT, UNDECIDED)->lacks_budget = true;
  else
    g_ptr_array_add(search->waiting, state);
}

/* Follows one path until it ends, or has forked so often. */
static void take_turn(Search *search, unsigned most_forks) {
  GPtrArray *waiting = search->waiting;
  const Path *exemplified = NULL;
  guint next = start_of_path(waiting);
  const unsigned last_fork = ((const State *)waiting->pdata[next])->forks + most_forks;
  while (next < waiting->len && ((const State *)waiting->pdata[next])->forks <= last_fork) {
    State *state = g_ptr_array_steal_index(waiting, next);
    const guint first_new = waiting->len;
    if (state->path != exemplified) keep_example(state);
    exemplified = state->path;
    search_run(search, state);
    next = next_on_path(waiting, first_new);
  }
}

/* The first turns are short, so that no long path takes the budget before the early returns are found. */
void singly_search(Search *search, State *start) {
  g_autoptr(GPtrArray) waiting = search->waiting = g_ptr_array_new();
  const uint64_t patience = solver_set_patience(search->world->solver, PATIENCE);
  singly_enqueue(search, start);
  for (unsigned turn = 0; turn < MOST_PATHS && waiting->len; turn++)
    take_turn(search, FIRST_FORKS << turn / TURNS_PER_DOUBLING);
  for (guint i = 0; i < waiting->len; i++) {
    State *state = waiting->pdata[i];
    search->instruction = state->machine->pc;
    if (state->marks->len)
      search_end(search, state, FATE_CUT, "has more paths than we follow one by one");
    else
      search_run(search, state);
  }
  solver_prefer(search->world->solver, NULL);
  solver_set_patience(search->world->solver, patience);
}
