/* The usual scan, which stays within the caller's buffers, at the cost of few questions to the solver.
 *
 * The step is shown for any path and with its reads unchecked, so its questions do not speak of earlier
 * scans. Then one question shows that the loop ends and that all those reads are valid.
 *
 * The end is sought as a position in the buffer, and not as a count. A chain of scans then gives positions to
 * compare, where counts would have to be added up. */
#include "binary/paths/scans_private.h"
#include "binary/paths/string_terms.h"

/* A scan as a walk over positions in a buffer. */
typedef struct {
  const Induction *induction;
  const Iteration *step;
  Term leaves; /* the iteration with the induction's count */
  Term origin; /* the position of the first iteration */
  Term last;   /* NO_TERM, or that of the buffer's last byte */
} Course;

/* A contract's lengths are clamped to what an address can hold, which those of real buffers never need. */
static Term unclamped(const State *state, Term size) {
  Terms *terms = state->world->terms;
  const bool is_idle = term_operation(terms, size) == OP_ITE &&
                       solver_may_hold(state->world->solver, state->entry->path,
                                       term_not(terms, term_operand(terms, size, 0)), NULL) == ANSWER_NO;
  return is_idle ? unclamped(state, term_operand(terms, size, 1)) : size;
}

/* The first read that moves forward byte by byte names the buffer. Without one, positions are counts. */
static Course find_course(const Induction *induction, const Iteration *step) {
  const World *world = induction->start->world;
  Terms *terms = induction->terms;
  const GArray *touches = induction->search->found->touches;
  Course course = {induction, step, term_not(terms, scan_goes_round(step)), world_address(world, 0), NO_TERM};
  for (size_t i = step->first_touch; i < touches->len && !course.last.id; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    const int guess = touch->kind == TOUCH_CALLER ? regions_guess(world, touch->address) : NO_REGION;
    if (guess == NO_REGION) continue;
    const Region *region = &g_array_index(world->regions, Region, guess);
    const Term origin = term_sub(terms, term_sub(terms, touch->address, region->base), induction->count);
    if (term_depends_on(terms, origin, induction->count)) continue;
    course.origin = origin;
    course.last = term_with(terms, OP_SUB, unclamped(induction->start, region->size), 1);
  }
  return course;
}

static Term at_position(const Course *course, Term term, Term position) {
  return induction_at(course->induction, term, term_sub(course->induction->terms, position, course->origin));
}

/* Where it leaves, or else `limit`. */
static Term end_below(const Course *course, Term limit) {
  Terms *terms = course->induction->terms;
  const Term position = term_variable(terms, term_width(terms, limit), "position");
  return term_first(terms, position, limit,
                    term_and(terms, term_binary(terms, OP_ULE, course->origin, position),
                             at_position(course, course->leaves, position)));
}

/* Satisfiable if an iteration up to the one at `end` reads what is not valid. */
static Term strays(const Course *course, Term end) {
  const World *world = course->induction->start->world;
  Terms *terms = world->terms;
  const GArray *touches = course->induction->search->found->touches;
  Term any = term_truth(terms, false);
  for (size_t i = course->step->first_touch; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    if (touch->kind != TOUCH_CALLER) continue;
    const Term is_valid = world_regions_hold(world, touch->address, touch->size, false);
    any = term_or(terms, any,
                  term_and(terms, path_since(world->solver, touch->path, course->step->path),
                           term_not(terms, is_valid)));
  }
  const Term position = term_variable(terms, world->width, "position");
  const Term is_reached = term_and(terms, term_binary(terms, OP_ULE, course->origin, position),
                                   term_binary(terms, OP_ULE, position, end));
  return term_and(terms, is_reached, at_position(course, any, position));
}

/* Whether the buffer's last byte would stop it, as a terminator does. That needs no quantifier. */
static bool stops_by_last_byte(const Course *course, const State *state) {
  const World *world = state->world;
  Terms *terms = world->terms;
  if (!course->last.id) return false;
  const Term stops = term_and(terms, at_position(course, course->leaves, course->last),
                              term_with(terms, OP_ULT, course->last, longest_scan(world->width)));
  const Term fails = term_or(terms, term_not(terms, stops), strays(course, course->last));
  const Search *search = course->induction->search;
  return (solver_may_hold(world->solver, state->entry->path, fails, NULL) == ANSWER_NO ||
          !search_may_hold(search, state, fails)) &&
         !search_may_hold(search, state, term_binary(terms, OP_ULT, course->last, course->origin));
}

/* The position of the last iteration; NO_TERM unless there always is one, and all reads up to it are valid.
 */
static Term find_end(const Course *course, const State *state) {
  Terms *terms = state->world->terms;
  if (stops_by_last_byte(course, state)) return end_below(course, course->last);
  const Term reach = world_address(state->world, scan_reach(state)), end = end_below(course, reach);
  const Term fails = term_or(terms, term_equal(terms, end, reach), strays(course, end));
  return scan_rules_out(course->induction->search, state, fails) ? end : NO_TERM;
}

/* The path of the state, and then what `path` holds. */
static const Path *continued(const State *state, const Path *path, const Path *since) {
  return path_and(state->world->solver, state->path, path_since(state->world->solver, path, since));
}

static void continue_touches(GArray *touches, const Iteration *iteration, const State *state) {
  for (size_t i = iteration->first_touch; i < touches->len; i++) {
    Touch *touch = &g_array_index(touches, Touch, i);
    touch->path = continued(state, touch->path, iteration->path);
  }
}

/* The ways out of the last iteration cover all inputs, so a single one has no condition. */
static void leave(const Induction *induction, const State *state, Term leaves) {
  Search *search = induction->search;
  State *closed = scan_generalise(induction);
  state_assume(closed, leaves);
  Iteration last;
  iteration_run_last(induction, closed, &last);
  GArray *fates = search->found->fates;
  for (size_t i = last.first_fate; i < fates->len; i++) {
    Fate *fate = &g_array_index(fates, Fate, i);
    fate->path = continued(state, fate->path, last.path);
  }
  continue_touches(search->found->touches, &last, state);
  states_merge(search, last.left);
  const bool is_only_way = last.left->len == 1 && last.first_fate == fates->len;
  while (last.left->len) {
    State *left = g_ptr_array_steal_index(last.left, 0);
    const Term taken = path_since(state->world->solver, left->path, last.path);
    left->world = state->world;
    left->path = state->path;
    if (is_only_way || search_may_hold(search, state, taken)) {
      if (!is_only_way) state_assume(left, taken);
      search_enqueue(search, left);
    } else {
      state_free(left);
    }
  }
  last.first_fate = fates->len;
  last.first_touch = search->found->touches->len;
  iteration_discard(induction, &last);
}

bool scan_within_buffers(Search *search, const State *state) {
  Terms *terms = state->world->terms;
  World trusting = *state->world;
  trusting.trusts_pointers = true;
  g_autoptr(State) start = state_fork(state);
  start->world = &trusting;
  start->path = NULL;
  g_autoptr(GArray) varying = g_array_new(false, false, sizeof(Varying));
  Induction induction = scan_induction(search, start, varying);
  Iteration step;
  if (!scan_settle(&induction, term_truth(terms, true), false, &step)) return false;
  const Course course = find_course(&induction, &step);
  const Term end = search->found->fates->len == step.first_fate ? find_end(&course, state) : NO_TERM;
  const Term count = end.id ? term_sub(terms, end, course.origin) : NO_TERM;
  const bool is_summarised = count.id && scan_close_values(&induction, step.after, count, false);
  if (is_summarised) {
    continue_touches(search->found->touches, &step, state);
    Induction placed = induction;
    placed.start = state;
    scan_keep_touches(&placed, &step, count);
  }
  iteration_discard(&induction, &step);
  if (is_summarised) leave(&induction, state, induction_at(&induction, course.leaves, count));
  return is_summarised;
}
