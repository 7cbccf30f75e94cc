/* Takes a loop that only scans memory straight to its last iteration.
 *
 * Induction over one step shows that the state after k iterations is a function of k, so the loop ends at the
 * least k at which that state does not come round. Unlike an invariant this loses nothing. */
#include "binary/paths/scans_private.h"
#include "binary/paths/string_terms.h"

enum { MOST_ROUNDS = 10, LONGEST_NARROWED = 1 << 16, SLACK = 2, QUESTION_UNITS = 1000000 };

static Term limit_of(const World *world) { return world_address(world, longest_scan(world->width)); }

State *scan_generalise(const Induction *induction) {
  State *state = state_fork(induction->start);
  state->comes_round = false;
  varying_generalise(induction, state);
  return state;
}

static bool run_general(const Induction *induction, Term given, bool is_probe, Iteration *iteration) {
  State *state = scan_generalise(induction);
  state_assume(state, given);
  state_assume(state, term_binary(induction->terms, OP_ULT, induction->count, limit_of(state->world)));
  return iteration_run(induction, state, is_probe, iteration) && iteration->after;
}

static bool only_reads(const Induction *induction, const Iteration *iteration) {
  const GArray *touches = induction->search->found->touches;
  bool reads_callers = false;
  for (size_t i = iteration->first_touch; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    if (touch->is_write || touch->kind == TOUCH_DEVICE || induction_is_local(induction, touch->address))
      return false;
    /* A scan within a scan, from a place that moves, has no closed form that we could find. */
    if (!term_is_constant(induction->terms, touch->size, NULL) &&
        term_depends_on(induction->terms, touch->address, induction->count))
      return false;
    reads_callers |= touch->kind == TOUCH_CALLER;
  }
  return reads_callers && iteration->after->writes == iteration->writes;
}

Term scan_goes_round(const Iteration *iteration) {
  return path_since(iteration->after->world->solver, iteration->after->path, iteration->path);
}

bool scan_settle(Induction *induction, Term given, bool is_probe, Iteration *iteration) {
  for (unsigned round = 0; round < MOST_ROUNDS; round++) {
    const bool usable = run_general(induction, given, is_probe, iteration) &&
                        only_reads(induction, iteration) &&
                        !induction_is_local(induction, scan_goes_round(iteration)) &&
                        iteration->after->path != iteration->path;
    if (usable && varying_revise(induction, iteration) && induction->varying->len <= MOST_SCAN_VARYING)
      return true;
    iteration_discard(induction, iteration);
    if (!usable || induction->varying->len > MOST_SCAN_VARYING) break;
  }
  return false;
}

bool scan_rules_out(const Search *search, const State *state, Term condition) {
  Solver *solver = state->world->solver;
  Budget share = budget_capped(search->options.budget, QUESTION_UNITS);
  Budget *const outer = solver_set_budget(solver, &share);
  const bool may_hold = search_may_hold(search, state, condition);
  solver_set_budget(solver, outer);
  return !may_hold;
}

uint64_t scan_reach(const State *state) {
  const World *world = state->world;
  uint64_t most = 0;
  for (size_t i = 0; i < world->regions->len; i++) {
    const Term size = g_array_index(world->regions, Region, i).size;
    most = MAX(most, solver_estimate(world->solver, state->entry->path, size).most);
  }
  return most && most <= LONGEST_NARROWED ? most + SLACK : longest_scan(world->width);
}

/* A count that cannot exceed the size of the buffers is given that bound, which spares the solver its high
 * bits. */
static Term narrowed(const Induction *induction, Term count) {
  const State *start = induction->start;
  Terms *terms = induction->terms;
  const Term reach = world_address(start->world, scan_reach(start));
  if (term_same(reach, limit_of(start->world)) || term_operation(terms, count) != OP_FIRST) return count;
  const Term bounded = term_first(terms, term_operand(terms, count, 0), reach, term_operand(terms, count, 2));
  return scan_rules_out(induction->search, start, term_equal(terms, bounded, reach)) ? bounded : count;
}

static Term first_to_leave(const Induction *induction, Term leaves) {
  const World *world = induction->start->world;
  const Term index = term_variable(induction->terms, world->width, "index");
  return narrowed(induction, term_first(induction->terms, index, limit_of(world),
                                        induction_at(induction, leaves, index)));
}

/* Finds the condition on which an iteration does not come round, and the checked step that shows it.
 * Where no access can fault before the loop ends, as is usual, that condition need not speak of valid memory.
 */
static bool find_end(Induction *induction, Term *leaves, Iteration *step) {
  Terms *terms = induction->terms;
  const Term always = term_truth(terms, true);
  if (!scan_settle(induction, always, true, step)) return false;
  *leaves = term_not(terms, scan_goes_round(step));
  iteration_discard(induction, step);
  const Term is_reached = term_binary(terms, OP_ULE, induction->count, first_to_leave(induction, *leaves));
  if (!induction->start->world->trusts_pointers && scan_settle(induction, is_reached, false, step)) {
    const Term differs = term_equal(terms, *leaves, scan_goes_round(step));
    if (induction->search->found->fates->len == step->first_fate &&
        solver_may_hold(induction->start->world->solver, step->path, differs, NULL) == ANSWER_NO)
      return true;
    iteration_discard(induction, step);
  }
  if (!scan_settle(induction, always, false, step)) return false;
  *leaves = term_not(terms, scan_goes_round(step));
  return true;
}

/* The general iteration's reads stand for those of all that come round. The first iteration's are also stated
 * plainly. */
void scan_keep_touches(const Induction *induction, Iteration *iteration, Term count) {
  const World *world = induction->start->world;
  const Path *start = induction->start->path;
  const Term zero = world_address(world, 0);
  GArray *touches = induction->search->found->touches;
  for (size_t i = iteration->first_touch, end = touches->len; i < end; i++) {
    Touch *touch = &g_array_index(touches, Touch, i), first = *touch;
    first.path = path_and(world->solver, start,
                          induction_at(induction, path_since(world->solver, touch->path, start), zero));
    first.address = induction_at(induction, touch->address, zero);
    first.size = induction_at(induction, touch->size, zero);
    if (touch->value.id) first.value = induction_at(induction, touch->value, zero);
    touch->path =
        path_and(world->solver, touch->path, term_binary(induction->terms, OP_ULT, induction->count, count));
    g_array_append_val(touches, first);
  }
  iteration->first_touch = touches->len;
}

/* What was shown of the reads that the iteration always makes. It saves proving it again for the next scan.
 */
static Term reads_were_valid(const Induction *induction, const Iteration *iteration) {
  const World *world = induction->start->world;
  const GArray *touches = induction->search->found->touches;
  Term valid = term_truth(induction->terms, true);
  for (size_t i = iteration->first_touch; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    if (touch->kind != TOUCH_CALLER || touch->region == NO_REGION || touch->path != iteration->path) continue;
    const Region *region = &g_array_index(world->regions, Region, touch->region);
    valid = term_and(induction->terms, valid,
                     world_within(world, touch->address, touch->size, region->base, region->size));
  }
  return valid;
}

/* Takes the state, which is that of the last iteration. */
static void run_last(const Induction *induction, State *state, Term count, Term leaves) {
  Search *search = induction->search;
  const Term ends = term_binary(induction->terms, OP_ULT, count, limit_of(state->world));
  if (state->world->trusts_pointers) {
    state_assume(state, ends);
  } else if (!search_end_if(search, state, term_not(induction->terms, ends), FATE_CUT,
                            "scans without an end that we can show")) {
    state_free(state);
    return;
  }
  state_assume(state, leaves);
  Iteration last;
  iteration_run_last(induction, state, &last);
  const Term lemma = reads_were_valid(induction, &last);
  while (last.left->len) {
    State *left = g_ptr_array_steal_index(last.left, 0);
    state_assume(left, lemma);
    search_enqueue(search, left);
  }
  last.first_fate = search->found->fates->len;
  last.first_touch = search->found->touches->len;
  iteration_discard(induction, &last);
}

/* A loop is tried as it is entered, and once more in case its first iteration is unlike the rest. */
static bool is_due(const Search *search, const State *state) {
  const World *world = state->world;
  /* An iteration whose reads are checked afterwards has a world of its own, and must not assume that a loop
   * ends. */
  if (!search->options.summaries || search->options.model || world != search->world ||
      (!world->trusts_pointers && !world->regions->len) || state->marks->len < 2)
    return false;
  const Mark *loop = state_site(state) - 1;
  const bool is_inner_run = search->came_round && search->loop_position == state->marks->len - 2;
  return loop->is_loop && loop->node == state_site(state)->node && !is_inner_run &&
         (!loop->iteration || (loop->iteration == 1 && loop->unwindings));
}

Induction scan_induction(Search *search, const State *state, GArray *varying) {
  const World *world = state->world;
  const Term count = term_variable(world->terms, world->width, "iterations");
  return (Induction){.search = search,
                     .start = state,
                     .terms = world->terms,
                     .count = count,
                     .first_array = array_new(world->terms, world->width, "unused"),
                     .varying = varying};
}

/* For a scan that may fault, or whose reads are trusted. */
static bool scan_anywhere(Search *search, const State *state) {
  g_autoptr(GArray) varying = g_array_new(false, false, sizeof(Varying));
  Induction induction = scan_induction(search, state, varying);
  Iteration step;
  Term leaves;
  if (!find_end(&induction, &leaves, &step)) return false;
  const Term count = first_to_leave(&induction, leaves);
  /* Whoever trusts pointers wants a loop's meaning, and can tell whether that rests on an open value. */
  const bool is_last_try = state->world->trusts_pointers && (state_site(state) - 1)->iteration;
  const bool is_closed = scan_close_values(&induction, step.after, count, is_last_try);
  if (is_closed) scan_keep_touches(&induction, &step, count);
  iteration_discard(&induction, &step);
  if (!is_closed) return false;
  run_last(&induction, scan_generalise(&induction), count, induction_at(&induction, leaves, count));
  return true;
}

bool scan_summarise(Search *search, State *state) {
  if (!is_due(search, state)) return false;
  if ((state->world->trusts_pointers || !scan_within_buffers(search, state)) && !scan_anywhere(search, state))
    return false;
  search->found->summarised = true;
  state_free(state);
  return true;
}
