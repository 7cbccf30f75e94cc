/* Guesses a whole summary from the examples, for the counterexample-guided loop to test. */
#include "analysis/loops/summary/plan_private.h"
#include "logic/synthesis/synthesis.h"

enum { EXAMPLES = 96, LONGEST_RUN = 2, MOST_SCANS = 2, HORIZON_MARGIN = 48 };

/* A bit for each variable that has yet to get its value. */
typedef uint32_t Targets;

typedef struct {
  Planner planner;
  Plan best;
  Term previous_claim;
} Guessing;

static bool try_exit(const Planner *planner, Plan *plan, size_t exit, const Expression *condition) {
  Terms *terms = planner->terms;
  const Term leaves = term_and(terms, term_with(terms, OP_EQ, plan->exit, 0), condition->term);
  if (!planner_agrees(planner, leaves, term_with(terms, OP_EQ, planner->behaviour->exit, exit + 1)))
    return false;
  plan->exit = term_ite(terms, leaves, term_constant(terms, EXIT_WIDTH, exit + 1), plan->exit);
  plan_add(plan, (Statement){.condition = condition->text, .exit = exit});
  plan_use_condition(plan, condition);
  plan->summary.length++;
  return true;
}

static bool plan_exit(const Planner *planner, Plan *plan, size_t exit, const GArray *conditions) {
  const Term latest = plan->latest_test;
  LoopSummary *summary = &plan->summary;
  if (latest.id &&
      try_exit(planner, plan, exit,
               &(Expression){.term = latest, .text = summary->statements[summary->count - 1].condition}))
    return summary->statements[summary->count - 1].joins_previous = true;
  for (size_t i = 0; i < conditions->len; i++)
    if (try_exit(planner, plan, exit, &g_array_index(conditions, Expression, i))) return true;
  return false;
}

static bool plan_exits(const Planner *planner, Plan *plan) {
  if (!planner->behaviour->exit_count) return true;
  g_autoptr(GArray) conditions = plan_conditions(planner, plan, true);
  g_array_prepend_vals(conditions, &(Expression){.term = term_truth(planner->terms, true)}, 1);
  for (size_t exit = 0; exit < planner->behaviour->exit_count; exit++)
    if (!plan_exit(planner, plan, exit, conditions)) return false;
  return true;
}

/* An assignment that could come first may destroy what a scan needs, so those wait for the scans. */
static Targets assign_all(const Planner *planner, Plan *plan, Targets targets) {
  for (Targets before = 0; before != targets;) {
    before = targets;
    for (size_t i = 0; i < planner_count(planner); i++)
      if (targets >> i & 1 && plan_assign(planner, plan, i)) targets &= ~((Targets)1 << i);
    for (size_t i = 0; i < planner_count(planner) && before == targets && plan->summary.vocabulary; i++)
      if (targets >> i & 1 && plan_choose(planner, plan, i)) targets &= ~((Targets)1 << i);
  }
  return targets;
}

static void complete(Guessing *guessing, const Plan *plan, Targets targets, unsigned scans_left) {
  const Planner *planner = &guessing->planner;
  Plan next = *plan;
  if (!assign_all(planner, &next, targets) && plan_exits(planner, &next) && next.summary.vocabulary) {
    if (next.cost < guessing->best.cost) guessing->best = next;
    if (scans_left < MOST_SCANS) return;
  }
  for (size_t i = 0; scans_left && i < planner_count(planner); i++) {
    next = *plan;
    if (targets >> i & 1 && plan->cost + words[WORD_SET_TO_END].cost < guessing->best.cost &&
        plan_scan(planner, &next, i))
      complete(guessing, &next, targets & ~((Targets)1 << i), scans_left - 1);
  }
}

/* Several outputs may share one scan through its length. */
static void plan_targets(Guessing *guessing, const Plan *start, Targets targets) {
  const Planner *planner = &guessing->planner;
  const size_t spare = planner->behaviour->count;
  complete(guessing, start, targets, MOST_SCANS);
  /* A flag may need a search of its own, before the cursor moves. */
  for (size_t i = 0; i < spare && targets & (targets - 1) && guessing->best.cost == UINT_MAX; i++) {
    Plan flagged = *start;
    if (targets >> i & 1 && plan_assign(planner, &flagged, i) && flagged.summary.vocabulary)
      complete(guessing, &flagged, targets & ~((Targets)1 << i), MOST_SCANS - 1);
  }
  Plan measured = *start;
  measured.cost++;
  if (targets & (targets - 1) && planner->wanted[spare].id && plan_scan(planner, &measured, spare))
    complete(guessing, &measured, targets, MOST_SCANS - 1);
}

/* An exit or a flag may need a cursor or a counter that is otherwise dead. */
static void plan_under_guard(Guessing *guessing, const Plan *start) {
  Planner *planner = &guessing->planner;
  Targets live = 0, cursors = 0, counters = 0;
  planner->is_lenient = false;
  for (size_t i = 0; i < planner->behaviour->count; i++) {
    const Variable *variable = &planner->variables[i];
    live |= (Targets)variable->is_live << i;
    cursors |= (Targets)(variable->is_cursor && variable->is_written) << i;
    counters |= (Targets)variable->is_counter << i;
    planner->is_lenient |= variable->is_live && variable->dead_at;
  }
  if (planner->is_lenient) plan_targets(guessing, start, live);
  planner->is_lenient = false;
  plan_targets(guessing, start, live);
  if (guessing->best.cost == UINT_MAX && cursors & ~live) plan_targets(guessing, start, live | cursors);
  if (guessing->best.cost == UINT_MAX && counters & ~(live | cursors))
    plan_targets(guessing, start, live | cursors | counters);
}

/* Where the guard holds the plan must do what the loop does, and elsewhere the loop must do nothing. */
static Term claim_of(const Planner *planner, const Plan *plan, Term guard) {
  const Behaviour *behaviour = planner->behaviour;
  Terms *terms = planner->terms;
  Term values[MOST_VARIABLES];
  for (size_t i = 0; i < behaviour->count; i++)
    values[i] = term_ite(terms, guard, plan->values[i], behaviour->before[i]);
  return behaviour_matches(behaviour, term_ite(terms, guard, plan->exit, term_constant(terms, EXIT_WIDTH, 0)),
                           values);
}

/* Keeps the examples that pass the guard. False if the loop does something on another, or none fails it. */
static bool apply_guard(Planner *planner, const Plan *start, const GPtrArray *examples, Expression guard) {
  const Term does_nothing = claim_of(planner, start, guard.term);
  g_ptr_array_set_size(planner->examples, 0);
  for (size_t i = 0; i < examples->len; i++) {
    if (model_satisfies(examples->pdata[i], guard.term))
      g_ptr_array_add(planner->examples, examples->pdata[i]);
    else if (!model_satisfies(examples->pdata[i], does_nothing))
      return false;
  }
  return !guard.text || planner->examples->len < examples->len;
}

/* False if the loop goes on too long on a new example to be worked out. */
static bool set_horizons(const Planner *planner, const GPtrArray *examples) {
  for (size_t i = 0; i < examples->len; i++) {
    Model *example = examples->pdata[i];
    if (model_word(example, planner->strings.horizon)) continue;
    model_set(example, planner->strings.horizon,
              2 * example_reach(planner->behaviour, example) + HORIZON_MARGIN);
    for (size_t j = 0; j < planner_count(planner); j++)
      if (planner->wanted[j].id && !model_evaluate(example, planner->wanted[j]).id) return false;
  }
  return true;
}

static Answer guess(void *context, const GPtrArray *examples, Term *claim) {
  Guessing *guessing = context;
  Planner *planner = &guessing->planner;
  Terms *terms = planner->terms;
  Plan start = {.exit = term_constant(terms, EXIT_WIDTH, 0)};
  for (size_t i = 0; i < planner->behaviour->count; i++) start.values[i] = planner->behaviour->before[i];
  if (!set_horizons(planner, examples)) return ANSWER_UNKNOWN;
  g_autoptr(GArray) guards = plan_conditions(planner, &start, false);
  g_array_prepend_vals(guards, &(Expression){.term = term_truth(terms, true)}, 1);
  guessing->best.cost = UINT_MAX;
  Term guard = NO_TERM;
  /* A call of the C library under a guard is worth more than a scan that it lacks. */
  for (size_t i = 0; i < (size_t)2 * guards->len && !guard.id; i++) {
    const Expression candidate = g_array_index(guards, Expression, i % guards->len);
    planner->keeps_to_libc = i < guards->len;
    start.summary.guard = candidate.text;
    start.cost = candidate.text ? words[WORD_NOT_NULL].cost : 0;
    if (apply_guard(planner, &start, examples, candidate)) plan_under_guard(guessing, &start);
    if (guessing->best.cost < UINT_MAX) guard = candidate.term;
  }
  if (budget_exhausted(planner->request->budget)) return ANSWER_UNKNOWN;
  if (!guard.id) return ANSWER_NO;
  *claim = term_replace(terms, claim_of(planner, &guessing->best, guard), planner->strings.horizon,
                        term_constant(terms, planner->behaviour->width, 0));
  const bool repeats = term_same(*claim, guessing->previous_claim);
  guessing->previous_claim = *claim;
  return repeats ? ANSWER_UNKNOWN : ANSWER_YES;
}

static void list_variables(Planner *planner) {
  const Behaviour *behaviour = planner->behaviour;
  const size_t spare = behaviour->count;
  planner->variables[spare] =
      (Variable){.name = planner->request->spare_length, .type = "size_t", .width = behaviour->width};
  for (size_t i = 0; i < spare; i++) {
    const Variable *variable = &behaviour->variables[i];
    planner->variables[i] = *variable;
    planner->wanted[i] = behaviour->after[i];
    if (variable->is_cursor && variable->is_written && variable->is_pointer)
      planner->wanted[spare] = term_sub(planner->terms, behaviour->after[i], behaviour->before[i]);
  }
}

static Answer summarise_domain(const Behaviour *behaviour, const SummaryRequest *request,
                               LoopSummary *summary) {
  g_autoptr(GPtrArray) passing = g_ptr_array_new();
  Guessing guessing = {.planner = {.behaviour = behaviour,
                                   .request = request,
                                   .arena = behaviour->arena,
                                   .terms = behaviour->terms,
                                   .strings = behaviour_strings(behaviour),
                                   .alphabet = alphabet_of(behaviour, request->gap),
                                   .examples = passing}};
  guessing.planner.strings.horizon = term_variable(behaviour->terms, behaviour->width, "horizon");
  list_variables(&guessing.planner);
  g_autoptr(GPtrArray) examples = examples_draw(behaviour, &guessing.planner.alphabet, EXAMPLES, LONGEST_RUN);
  /* With no input in the domain, any summary would be proved. */
  if (!examples->len) return ANSWER_UNKNOWN;
  const Synthesis synthesis = {.terms = behaviour->terms,
                               .solver = behaviour->solver,
                               .path = path_and(behaviour->solver, NULL, behaviour->domain),
                               .examples = examples,
                               .budget = request->budget};
  const Answer answer = synthesize(&synthesis, guess, &guessing);
  *summary = guessing.best.summary;
  return answer;
}

/* Few examples meet the conditions ahead of a loop, and few summaries need them. */
Answer summarise(const Behaviour *behaviour, const SummaryRequest *request, LoopSummary *summary) {
  const Answer answer = summarise_domain(behaviour, request, summary);
  if (!behaviour->context.id || term_is_true(behaviour->terms, behaviour->context) ||
      (answer == ANSWER_YES && !summary->lacks_libc_call))
    return answer;
  Behaviour narrower = *behaviour;
  narrower.domain = term_and(behaviour->terms, behaviour->domain, behaviour->context);
  LoopSummary other;
  if (summarise_domain(&narrower, request, &other) != ANSWER_YES) return answer;
  *summary = other;
  return ANSWER_YES;
}
