/* Replaces a loop by one iteration from a state that stands for all of them. */
#include "binary/paths/induction_private.h"

enum { MOST_PROBES = 8, MOST_ATTEMPTS = 8 };

void iteration_discard(const Induction *induction, Iteration *iteration) {
  Exploration *found = induction->search->found;
  g_array_set_size(found->fates, iteration->first_fate);
  g_array_set_size(found->touches, iteration->first_touch);
  g_ptr_array_set_free_func(iteration->left, (GDestroyNotify)state_free);
  g_ptr_array_unref(iteration->left);
  g_array_unref(iteration->stores);
  state_free(iteration->after);
}

/* Returns the states that come round. */
static GPtrArray *follow(const Induction *induction, State *state, bool is_probe, Iteration *iteration) {
  const Search *outer = induction->search;
  const State *start = induction->start;
  *iteration = (Iteration){.path = state->path,
                           .writes = state->writes,
                           .left = g_ptr_array_new(),
                           .stores = g_array_new(false, false, sizeof(Extent)),
                           .first_fate = outer->found->fates->len,
                           .first_touch = outer->found->touches->len};
  GPtrArray *came_round = g_ptr_array_new();
  Search search = {.world = outer->world,
                   .options = outer->options,
                   .found = outer->found,
                   .loops = outer->loops,
                   .loop_position = start->marks->len - 2,
                   .outer_marks = state_mark(start, 0),
                   .loop = *(state_site(start) - 1),
                   .came_round = came_round,
                   .left = iteration->left,
                   .stores = iteration->stores,
                   .is_probe = is_probe || outer->is_probe};
  search_from(&search, state);
  states_merge(&search, came_round);
  return came_round;
}

bool iteration_run(const Induction *induction, State *state, bool is_probe, Iteration *iteration) {
  g_autoptr(GPtrArray) came_round = follow(induction, state, is_probe, iteration);
  g_ptr_array_set_free_func(came_round, (GDestroyNotify)state_free);
  if (came_round->len == 1) iteration->after = g_ptr_array_steal_index(came_round, 0);
  return !came_round->len && (!iteration->after || states_are_alike(induction->start, iteration->after)) &&
         !budget_exhausted(&induction->search->loops);
}

void iteration_run_last(const Induction *induction, State *state, Iteration *iteration) {
  g_autoptr(GPtrArray) came_round = follow(induction, state, false, iteration);
  for (size_t i = 0; i < came_round->len; i++)
    search_end(induction->search, came_round->pdata[i], FATE_CUT, "scans further than we can follow");
  GArray *stores = induction->search->stores;
  if (stores) g_array_append_vals(stores, iteration->stores->data, iteration->stores->len);
}

/* The count stops short of its largest value, which the proof that the loop ends makes good. */
static State *generalise(const Induction *induction) {
  State *state = state_fork(induction->start);
  varying_generalise(induction, state);
  state_assume(state,
               term_not(induction->terms, term_with(induction->terms, OP_EQ, induction->count, UINT64_MAX)));
  for (size_t i = 0; i < induction->lemmas->len; i++)
    state_assume(state, g_array_index(induction->lemmas, Lemma, i).holds);
  sweeps_generalise(induction, state, induction->count);
  return state;
}

/* Settles the guesses on iterations whose accesses are not checked. Nothing rests on these. */
static bool probe(Induction *induction) {
  for (unsigned round = 0; round < MOST_PROBES; round++) {
    Iteration iteration;
    const bool usable = iteration_run(induction, generalise(induction), true, &iteration) && iteration.after;
    const bool settled = usable && varying_revise(induction, &iteration);
    if (settled) {
      lemmas_guess(induction, &iteration);
      lemmas_sift(induction, &iteration);
      sweeps_guess(induction, &iteration);
      if (iteration.after->writes != iteration.writes) varying_forget_loads(induction);
    }
    iteration_discard(induction, &iteration);
    if (settled || !usable || induction->varying->len > MOST_VARYING) return settled;
  }
  return false;
}

/* ANSWER_NO if the guesses had to be weakened, so that it is worth another attempt. */
static Answer verify(Induction *induction, const Iteration *iteration) {
  if (!iteration->after) return ANSWER_YES;
  const bool lemmas_held = lemmas_revise(induction, iteration);
  const bool values_held = varying_revise(induction, iteration);
  if (!values_held) lemmas_forget_replaced(induction);
  if (induction->varying->len > MOST_VARYING) return ANSWER_UNKNOWN;
  const Answer memory_held = lemmas_held && values_held ? sweeps_revise(induction, iteration) : ANSWER_NO;
  return memory_held != ANSWER_YES              ? memory_held
         : induction_ends(induction, iteration) ? ANSWER_YES
                                                : ANSWER_UNKNOWN;
}

static bool prove(Induction *induction) {
  Search *search = induction->search;
  Answer answer = ANSWER_NO;
  for (unsigned attempt = 0; attempt < MOST_ATTEMPTS && answer == ANSWER_NO; attempt++) {
    Iteration iteration;
    answer = iteration_run(induction, generalise(induction), false, &iteration)
                 ? verify(induction, &iteration)
                 : ANSWER_UNKNOWN;
    if (answer == ANSWER_YES) {
      if (search->stores) g_array_append_vals(search->stores, iteration.stores->data, iteration.stores->len);
      while (iteration.left->len) search_enqueue(search, g_ptr_array_steal_index(iteration.left, 0));
      iteration.first_fate = search->found->fates->len;
      iteration.first_touch = search->found->touches->len;
    }
    iteration_discard(induction, &iteration);
  }
  return answer == ANSWER_YES;
}

static bool summarise(Search *search, State *state) {
  Terms *terms = state->world->terms;
  g_autoptr(GArray) varying = g_array_new(false, false, sizeof(Varying));
  g_autoptr(GArray) lemmas = g_array_new(false, false, sizeof(Lemma));
  g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(Write));
  Induction induction = {.search = search,
                         .start = state,
                         .terms = terms,
                         .count = term_variable(terms, state->world->width, "iterations"),
                         .first_array = array_new(terms, state->world->width, "unused"),
                         .varying = varying,
                         .lemmas = lemmas,
                         .ranges = ranges};
  if (!probe(&induction) || !prove(&induction)) return false;
  search->found->generalised = true;
  state_free(state);
  return true;
}

bool induction_summarise(Search *search, State *state) {
  if (summarise(search, state)) return true;
  (state_site(state) - 1)->resists_induction = true;
  return false;
}

bool induction_summarise_whole(Search *search, State *state) {
  if (!search->options.induction || state->marks->len < 2) return false;
  Mark *loop = state_site(state) - 1;
  if (!loop->is_loop || loop->node != state_site(state)->node || loop->iteration || loop->was_surveyed)
    return false;
  loop->was_surveyed = true;
  const Induction survey = {.search = search, .start = state};
  Iteration first;
  const bool is_worthwhile = iteration_run(&survey, state_fork(state), true, &first) && first.after &&
                             (state_site(first.after) - 1)->unwindings &&
                             first.after->writes != state->writes;
  iteration_discard(&survey, &first);
  return is_worthwhile && summarise(search, state);
}
