/* Candidates for a loop's invariant. The largest set of them that an iteration keeps is found by dropping the
 * others. */
#include "binary/paths/induction_private.h"

enum { MOST_LEMMAS = 120, MOST_COMPARISONS = 12, MOST_SCALARS = 12, MOST_FORMS = 3, CURSORY_UNITS = 20000 };

Term induction_values(const Induction *induction, Term term, const State *after) {
  Terms *terms = induction->terms;
  g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
  substitution_add(substitution, induction->count,
                   after ? term_with(terms, OP_ADD, induction->count, 1)
                         : world_address(induction->start->world, 0));
  for (size_t i = 0; i < induction->varying->len; i++) {
    const Varying *varying = &g_array_index(induction->varying, Varying, i);
    if (varying->guess == GUESS_FREE)
      substitution_add(substitution, varying->unknown,
                       term_extract(terms, after ? varying_value(varying, after) : varying->initial, 0,
                                    varying->live_width));
  }
  return substitution_apply(substitution, term);
}

/* False if nothing weaker is left. */
static bool step_down(Lemma *lemma) {
  lemma->holds = lemma->weaker[0];
  memmove(lemma->weaker, lemma->weaker + 1, sizeof lemma->weaker - sizeof *lemma->weaker);
  lemma->weaker[LADDER - 1] = NO_TERM;
  return lemma->holds.id;
}

/* Steps down to a form that holds before the first iteration, and returns whether there is one. */
static bool start_true(const Induction *induction, Lemma *lemma) {
  const State *start = induction->start;
  while (!lemma->step.id &&
         solver_may_hold(start->world->solver, start->path,
                         term_not(induction->terms, induction_values(induction, lemma->holds, NULL)),
                         NULL) != ANSWER_NO)
    if (!step_down(lemma)) return false;
  return !term_is_true(induction->terms, lemma->holds);
}

static void propose_lemma(Induction *induction, Lemma lemma) {
  if (induction->lemmas->len >= MOST_LEMMAS || !start_true(induction, &lemma)) return;
  for (size_t i = 0; i < induction->lemmas->len; i++)
    if (term_same(g_array_index(induction->lemmas, Lemma, i).holds, lemma.holds)) return;
  g_array_append_val(induction->lemmas, lemma);
}

void lemmas_propose(Induction *induction, Term holds, Term step) {
  propose_lemma(induction, (Lemma){.holds = holds, .step = step});
}

/* A distance that closes at a steady rate bounds the number of iterations, give or take one. */
static void propose_bounds(Induction *induction, Term distance) {
  Terms *terms = induction->terms;
  const int64_t growth = induction_growth(induction, distance);
  const unsigned width = induction->start->world->width;
  if (!growth || term_width(terms, distance) > width) return;
  const Term at_first = induction_at(induction, distance, world_address(induction->start->world, 0));
  const Term gap = growth > 0 ? term_unary(terms, OP_NEG, at_first) : at_first;
  const Term steps = term_resize(
      terms, term_with(terms, OP_UDIV, gap, growth > 0 ? (uint64_t)growth : -(uint64_t)growth), width, false);
  const Term count = induction->count;
  propose_lemma(induction,
                (Lemma){.holds = term_binary(terms, OP_ULT, count, steps),
                        .weaker = {term_binary(terms, OP_ULE, count, steps),
                                   term_binary(terms, OP_ULE, count, term_with(terms, OP_ADD, steps, 1))}});
}

static void propose_orders(Induction *induction, Term a, Term b) {
  static const Operation orders[] = {OP_ULE, OP_SLE};
  for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
    lemmas_propose(induction, term_binary(induction->terms, orders[i], a, b), NO_TERM);
    lemmas_propose(induction, term_binary(induction->terms, orders[i], b, a), NO_TERM);
  }
}

typedef struct {
  const Induction *induction;
  Sources sources;
} Inspection;

static bool inspect(void *context, Term term) {
  Inspection *inspection = context;
  const Induction *induction = inspection->induction;
  const Terms *terms = induction->terms;
  const Operation operation = term_operation(terms, term);
  if (operation == OP_READ && term_array(terms, term).id == induction->start->world->fresh.id)
    inspection->sources.device = true;
  else if (operation == OP_READ && term_depends_on(terms, term, induction->count))
    inspection->sources.memory = true;
  return term.id > induction->count.id;
}

Sources induction_sources(const Induction *induction, Term term) {
  Inspection inspection = {.induction = induction};
  term_visit(induction->terms, term, inspect, &inspection);
  return inspection.sources;
}

Term induction_always(const Induction *induction, Term condition) {
  Terms *terms = induction->terms;
  const Term earlier = term_variable(terms, induction->start->world->width, "iteration");
  return term_equal(terms,
                    term_first(terms, earlier, induction->count,
                               term_not(terms, induction_at(induction, condition, earlier))),
                    induction->count);
}

typedef struct {
  Induction *induction;
  const State *after;
  size_t comparisons;
} Conditions;

/* Adds `unknown` plus a constant, if that is what the side is once the unknown has its next value, or one of
 * the values between which that chooses. */
static void restate_with(Terms *terms, Term side, Term unknown, Term next, unsigned depth, GArray *forms) {
  uint64_t offset;
  if (term_is_constant(terms, term_sub(terms, side, next), &offset)) {
    const Term form = term_with(terms, OP_ADD, unknown, offset);
    g_array_append_val(forms, form);
  } else if (depth && term_operation(terms, next) == OP_ITE) {
    for (unsigned arm = 1; arm <= 2; arm++)
      restate_with(terms, side, unknown, term_operand(terms, next, arm), depth - 1, forms);
  }
}

/* What one side of a comparison at the end of an iteration is, in terms of the state of the next. */
static GArray *restate(const Conditions *conditions, Term side) {
  const Induction *induction = conditions->induction;
  Terms *terms = induction->terms;
  const unsigned width = term_width(terms, side);
  GArray *forms = g_array_new(false, false, sizeof(Term));
  if (!induction_is_local(induction, side)) {
    const Term form = induction_at(induction, side, term_with(terms, OP_SUB, induction->count, 1));
    return g_array_append_val(forms, form);
  }
  for (size_t i = 0; i < induction->varying->len && forms->len < MOST_FORMS; i++) {
    const Varying *varying = &g_array_index(induction->varying, Varying, i);
    if (varying->guess == GUESS_FREE && varying->home <= IN_MEMORY && width <= varying->live_width)
      restate_with(terms, side, term_extract(terms, varying->unknown, 0, width),
                   term_extract(terms, varying_value(varying, conditions->after), 0, width), 2, forms);
  }
  return forms;
}

/* A loop that tests at its foot enters each iteration with the outcome of that test. */
static void propose_entry(const Conditions *conditions, Operation comparison, Term a, Term b) {
  Induction *induction = conditions->induction;
  Terms *terms = induction->terms;
  g_autoptr(GArray) lefts = restate(conditions, a), rights = restate(conditions, b);
  for (size_t i = 0; i < lefts->len; i++) {
    for (size_t j = 0; j < rights->len; j++) {
      const Term restated =
          term_binary(terms, comparison, g_array_index(lefts, Term, i), g_array_index(rights, Term, j));
      lemmas_propose(induction, restated, NO_TERM);
      lemmas_propose(induction, term_not(terms, restated), NO_TERM);
    }
  }
}

static bool propose_from_comparison(void *context, Term term) {
  Conditions *conditions = context;
  Induction *induction = conditions->induction;
  Terms *terms = induction->terms;
  const Operation operation = term_operation(terms, term);
  if (term.id < induction->count.id || term_width(terms, term) != 1) return false;
  if (operation < OP_EQ || operation > OP_SLE) return true;
  const Sources sources = induction_sources(induction, term);
  if (sources.memory || sources.device || conditions->comparisons++ >= MOST_COMPARISONS) return false;
  const Term a = term_operand(terms, term, 0), b = term_operand(terms, term, 1);
  if (!induction_is_local(induction, term)) {
    propose_bounds(induction, term_sub(terms, a, b));
  } else if (term_width(terms, a) <= 64) {
    const Term zero = term_constant(terms, term_width(terms, a), 0);
    propose_entry(conditions, operation, a, b);
    if (operation == OP_EQ && !term_same(b, zero)) {
      propose_entry(conditions, OP_EQ, term_sub(terms, a, b), zero);
      propose_entry(conditions, OP_EQ, term_sub(terms, b, a), zero);
    }
    propose_orders(induction, a, b);
  }
  return false;
}

/* Every earlier iteration came round, so it met this condition. */
static void propose_history(Induction *induction, Term conjunct) {
  Terms *terms = induction->terms;
  if (term_operation(terms, conjunct) == OP_AND) {
    for (unsigned i = 0; i < term_arity(terms, conjunct); i++)
      propose_history(induction, term_operand(terms, conjunct, i));
    return;
  }
  const Sources sources = induction_sources(induction, conjunct);
  if (sources.device || induction_is_local(induction, conjunct)) return;
  const World *world = induction->start->world;
  const Term count = induction->count, none = term_with(terms, OP_EQ, count, 0);
  lemmas_propose(induction,
                 sources.memory
                     ? induction_always(induction, conjunct)
                     : term_or(terms, none, induction_at(induction, conjunct, world_address(world, 0))),
                 conjunct);
  lemmas_propose(induction,
                 term_or(terms, none, induction_at(induction, conjunct, term_with(terms, OP_SUB, count, 1))),
                 conjunct);
}

static void propose_from_touch(Induction *induction, const Touch *touch) {
  const World *world = induction->start->world;
  Terms *terms = induction->terms;
  const int64_t growth = touch->kind == TOUCH_CALLER ? induction_growth(induction, touch->address) : 0;
  for (size_t i = 0; growth && i < world->regions->len; i++) {
    const Region *region = &g_array_index(world->regions, Region, i);
    if (region_is_behind(world, region, touch->address))
      propose_bounds(induction,
                     term_sub(terms, touch->address,
                              growth > 0 ? term_add(terms, region->base, region->size) : region->base));
  }
}

/* Whether no other access of the iteration lies a fixed distance ahead of this one. */
static bool leads(const Induction *induction, const GArray *touches, size_t first, const Touch *touch) {
  if (touch->kind != TOUCH_CALLER) return false;
  Terms *terms = induction->terms;
  uint64_t ours, theirs;
  const Term base = term_split_offset(terms, touch->address, &ours);
  const int64_t growth = induction_growth(induction, touch->address);
  for (size_t i = first; i < touches->len; i++) {
    const Touch *other = &g_array_index(touches, Touch, i);
    if (other->kind != TOUCH_CALLER || !term_same(term_split_offset(terms, other->address, &theirs), base))
      continue;
    const int64_t lead = word_signed(theirs - ours, induction->start->world->width);
    if (growth > 0 ? lead > 0 : lead < 0) return false;
  }
  return true;
}

static void propose_for_scalar(Induction *induction, const Varying *varying, Term next) {
  Terms *terms = induction->terms;
  const unsigned width = varying->live_width;
  const Term value = varying->unknown, initial = term_extract(terms, varying->initial, 0, width),
             gain = term_sub(terms, value, initial);
  const unsigned wide = MAX(width, induction->start->world->width) + 16;
  const Term count = term_resize(terms, induction->count, wide, false);
  const Interval step = term_interval(terms, term_sub(terms, term_extract(terms, next, 0, width), value));
  lemmas_propose(induction,
                 term_binary(terms, OP_ULE, term_resize(terms, gain, wide, false),
                             term_with(terms, OP_MUL, count, step.most <= UINT16_MAX ? step.most : 1)),
                 NO_TERM);
  lemmas_propose(
      induction,
      term_binary(terms, OP_ULE, term_resize(terms, term_unary(terms, OP_NEG, gain), wide, false), count),
      NO_TERM);
  propose_orders(induction, value, initial);
  const uint64_t ceilings[] = {UINT8_MAX, UINT16_MAX, word_mask(width) >> 1};
  Lemma ladder = {.holds = term_with(terms, OP_ULE, value, 1)};
  for (size_t i = 0; i < G_N_ELEMENTS(ceilings); i++)
    ladder.weaker[i] = term_with(terms, OP_ULE, value, MIN(ceilings[i], word_mask(width)));
  propose_lemma(induction, ladder);
  lemmas_propose(induction,
                 term_with(terms, OP_ULE, value, MIN(term_interval(terms, next).most, word_mask(width))),
                 NO_TERM);
}

void lemmas_guess(Induction *induction, const Iteration *iteration) {
  const State *after = iteration->after;
  const Term continues = path_since(after->world->solver, after->path, iteration->path);
  term_visit(induction->terms, continues, propose_from_comparison, &(Conditions){induction, after, 0});
  const GArray *touches = induction->search->found->touches;
  for (size_t i = iteration->first_touch; i < touches->len; i++)
    if (leads(induction, touches, iteration->first_touch, &g_array_index(touches, Touch, i)))
      propose_from_touch(induction, &g_array_index(touches, Touch, i));
  propose_history(induction, continues);
  for (size_t i = 0, scalars = 0; i < induction->varying->len && scalars < MOST_SCALARS; i++) {
    const Varying *varying = &g_array_index(induction->varying, Varying, i);
    const Term next = varying_value(varying, after);
    if (varying->guess != GUESS_FREE || varying->home > IN_MEMORY ||
        !term_depends_on(induction->terms, next, varying->unknown))
      continue;
    propose_for_scalar(induction, varying, next);
    accumulators_guess(induction, varying, next);
    scalars++;
  }
}

static bool drop_failing(Induction *induction, const Iteration *iteration, bool is_cursory) {
  const State *after = iteration->after;
  Solver *solver = after->world->solver;
  const Path *path = after->path;
  for (size_t i = 0; is_cursory && i < induction->lemmas->len; i++)
    path = path_and(solver, path, g_array_index(induction->lemmas, Lemma, i).holds);
  bool all_kept = true;
  for (size_t i = induction->lemmas->len; i--;) {
    Lemma *lemma = &g_array_index(induction->lemmas, Lemma, i);
    const Term broken = term_not(
        induction->terms, lemma->step.id ? lemma->step : induction_values(induction, lemma->holds, after));
    Budget budget = budget_capped(induction->search->options.budget, is_cursory ? CURSORY_UNITS : UINT64_MAX);
    Budget *const outer = solver_set_budget(solver, &budget);
    const Answer answer = solver_may_hold(solver, path, broken, NULL);
    solver_set_budget(solver, outer);
    if (answer == ANSWER_NO || (answer == ANSWER_UNKNOWN && is_cursory)) continue;
    all_kept = false;
    if (!step_down(lemma) || !start_true(induction, lemma)) g_array_remove_index(induction->lemmas, i);
  }
  return all_kept;
}

bool lemmas_revise(Induction *induction, const Iteration *iteration) {
  return drop_failing(induction, iteration, false);
}

void lemmas_sift(Induction *induction, const Iteration *iteration) {
  while (!drop_failing(induction, iteration, true)) continue;
}

void lemmas_forget_replaced(Induction *induction) {
  for (size_t i = induction->lemmas->len; i--;) {
    const Lemma *lemma = &g_array_index(induction->lemmas, Lemma, i);
    if (!lemma->step.id && induction_is_local(induction, induction_values(induction, lemma->holds, NULL)))
      g_array_remove_index(induction->lemmas, i);
  }
}
