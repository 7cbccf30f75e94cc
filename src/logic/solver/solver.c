/* Cuts each question down to the constraints that bear on it, for the chain to decide. */
#include "logic/solver/chain_private.h"
#include "logic/solver/outline_private.h"
#include "logic/solver/path_private.h"
#include "logic/solver/slice_private.h"

struct Solver {
  Terms *terms;
  Arena *arena;
  Slicer slicer;
  Chain *chain;
  Budget *budget, unlimited;
  uint64_t patience;
  Model *preferred, *answer;
  GArray *journal;
};

Solver *solver_new(Terms *terms) {
  Solver *solver = g_new(Solver, 1);
  Arena *arena = arena_new();
  *solver =
      (Solver){.terms = terms, .arena = arena, .slicer = {terms, arena, {0}}, .chain = chain_new(terms)};
  return solver;
}

void solver_free(Solver *solver) {
  if (!solver) return;
  chain_free(solver->chain);
  id_map_clear(&solver->slicer.unknowns);
  model_free(solver->preferred);
  model_free(solver->answer);
  arena_free(solver->arena);
  g_free(solver);
}

Budget *solver_set_budget(Solver *solver, Budget *budget) {
  Budget *previous = solver->budget;
  solver->budget = budget;
  return previous;
}

uint64_t solver_set_patience(Solver *solver, uint64_t units) {
  const uint64_t previous = solver->patience;
  solver->patience = units;
  return previous;
}

void solver_set_journal(Solver *solver, GArray *journal) { solver->journal = journal; }

void solver_prefer(Solver *solver, const Model *model) {
  model_free(solver->preferred);
  solver->preferred = model ? model_copy(model) : NULL;
}

const Path *path_and(Solver *solver, const Path *path, Term constraint) {
  return path_extend(solver->terms, solver->arena, path, constraint);
}

Term path_since(Solver *solver, const Path *path, const Path *prefix) {
  g_autoptr(GArray) constraints = path_constraints(path, prefix);
  Term all = term_truth(solver->terms, true);
  for (size_t i = 0; i < constraints->len; i++)
    all = term_and(solver->terms, all, g_array_index(constraints, Term, i));
  return all;
}

/* No one question may take all that is left. */
static Budget allowance(Solver *solver) {
  Budget share = budget_share(solver->budget ? solver->budget : &solver->unlimited, 0.5);
  if (solver->patience) share.limit = MIN(solver->patience, budget_units_left(&share));
  return share;
}

/* It is not rewritten, so that a longer conjunction has the shorter one as its first operand. */
static Term conjoin(Terms *terms, Term older, Term newer) {
  return older.id ? node_keep(terms, node_shape(OP_AND, 1, older, newer, NO_TERM, 0)) : newer;
}

/* The conjunction of those of the first `count` constraints that are in the group of the last constraint. */
static Term last_slice(Terms *terms, const Slices *slices, size_t count) {
  const uint32_t group = slices_group(slices, slices->constraints->len - 1);
  Term all = NO_TERM;
  for (size_t i = 0; i < count; i++)
    if (slices_group(slices, i) == group)
      all = conjoin(terms, all, g_array_index(slices->constraints, Term, i));
  return all.id ? all : term_truth(terms, true);
}

static Answer decide(Solver *solver, Term formula, Budget *budget, const Model **model) {
  if (solver->preferred && model_satisfies(solver->preferred, formula)) {
    *model = solver->preferred;
    return ANSWER_YES;
  }
  return chain_decide(solver->chain, formula, solver->preferred, budget, model);
}

static Answer find_whole_model(Solver *solver, const Slices *slices, Budget *budget) {
  const GArray *constraints = slices->constraints;
  g_autofree Term *formulas = g_new0(Term, constraints->len);
  g_autofree const Model **models = g_new0(const Model *, constraints->len);
  for (size_t i = 0; i < constraints->len; i++) {
    Term *formula = &formulas[slices_group(slices, i)];
    *formula = conjoin(solver->terms, *formula, g_array_index(constraints, Term, i));
  }
  for (size_t i = 0; i < constraints->len; i++) {
    const Answer answer = formulas[i].id ? decide(solver, formulas[i], budget, &models[i]) : ANSWER_YES;
    if (answer != ANSWER_YES) return answer;
  }
  Model *whole = solver->preferred ? model_copy(solver->preferred) : model_new(solver->terms);
  slices_combine(slices, models, whole);
  model_free(solver->answer);
  solver->answer = whole;
  for (size_t i = 0; i < constraints->len; i++)
    if (!model_satisfies(whole, g_array_index(constraints, Term, i))) return ANSWER_UNKNOWN;
  return ANSWER_YES;
}

/* Whether one of the constraints is false, or one from `first_new` on negates another. */
static bool plainly_contradict(Terms *terms, const GArray *constraints, size_t first_new) {
  const Term *all = &g_array_index(constraints, Term, 0), falsehood = term_truth(terms, false);
  for (size_t i = first_new; i < constraints->len; i++) {
    const Term negation = term_not(terms, all[i]);
    for (size_t j = 0; j <= i; j++)
      if (term_same(all[j], negation) || term_same(all[j], falsehood)) return true;
  }
  return false;
}

static Answer ask(Solver *solver, const Path *path, Term goal, const Model **model) {
  g_autoptr(GArray) constraints = path_constraints(path, NULL);
  const size_t first_new = constraints->len;
  list_conjuncts(solver->terms, goal, constraints);
  if (constraints->len == first_new) g_array_append_val(constraints, goal);
  if (plainly_contradict(solver->terms, constraints, first_new)) return ANSWER_NO;
  Budget budget = allowance(solver);
  if (solver->budget && budget_exhausted(solver->budget)) return ANSWER_UNKNOWN;
  budget_spend(&budget, 2 + constraints->len / 8);
  chain_trim(solver->chain);

  g_auto(Slices) slices = slices_find(&solver->slicer, constraints, first_new);
  const Model *part;
  Answer answer = decide(solver, last_slice(solver->terms, &slices, constraints->len), &budget, &part);
  if (answer != ANSWER_YES || !model) return answer;
  answer = find_whole_model(solver, &slices, &budget);
  *model = answer == ANSWER_YES ? solver->answer : NULL;
  return answer;
}

Answer solver_may_hold(Solver *solver, const Path *path, Term goal, const Model **model) {
  const Answer answer = ask(solver, path, goal, model);
  if (answer == ANSWER_NO && solver->journal)
    g_array_append_vals(solver->journal,
                        (Term[]){term_and(solver->terms, path_since(solver, path, NULL), goal)}, 1);
  return answer;
}

/* The conjunction of the path's constraints that bear on the term. */
static Term constraints_on(Solver *solver, const Path *path, Term term) {
  g_autoptr(GArray) constraints = path_constraints(path, NULL);
  g_array_append_val(constraints, term);
  g_auto(Slices) slices = slices_find(&solver->slicer, constraints, constraints->len - 1);
  return last_slice(solver->terms, &slices, constraints->len - 1);
}

Interval solver_estimate(Solver *solver, const Path *path, Term term) {
  if (!path || term_is_constant(solver->terms, term, NULL)) return term_interval(solver->terms, term);
  g_auto(Outline) outline = outline_new(solver->terms, constraints_on(solver, path, term), term);
  outline_propagate(&outline);
  budget_spend(solver->budget, outline.count / 2);
  const Range range = outline.lines[outline.subject].facts.as_unsigned;
  return (Interval){(uint64_t)range.least, (uint64_t)range.most};
}

static int compare_words(const void *first, const void *second) {
  const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
  return a < b ? -1 : a > b;
}

Answer solver_values(Solver *solver, const Path *path, Term term, uint64_t *values, size_t capacity,
                     size_t *count) {
  Budget budget = allowance(solver);
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint64_t));
  const Answer answer =
      chain_values(solver->chain, constraints_on(solver, path, term), term, capacity, &budget, found);
  if (answer != ANSWER_YES) return answer;
  g_array_sort(found, compare_words);
  for (*count = 0; *count < found->len; ++*count) values[*count] = g_array_index(found, uint64_t, *count);
  return ANSWER_YES;
}
