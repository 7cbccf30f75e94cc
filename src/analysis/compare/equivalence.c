#include "analysis/check/footprints.h"
#include "analysis/check/witness.h"
#include "analysis/compare/compare_private.h"

enum { MOST_FINDINGS = 2, SHALLOW_BOUND = 8 };
static const double EXPLORE_SHARE = 0.3, DETAIL_SHARE = 0.1, REGION_SHARE = 0.25;

static void account_for_rest(const Check *check, const Behaviour *behaviour, const Side *side,
                             Term unexplored) {
  const Model *model;
  if (!behaviour->summary->shortfall ||
      solver_may_hold(behaviour->call->world->solver, check->pair.domain, unexplored, &model) == ANSWER_NO)
    return;
  g_autofree char *reason =
      g_strdup_printf("not compared where, in %s, %s", side->title, behaviour->summary->shortfall);
  result_weaken(check->result, behaviour->summary->is_stuck ? VERDICT_UNKNOWN : VERDICT_BOUNDED, reason);
}

static void check_coverage(const Check *check) {
  const Pair *pair = &check->pair;
  const Comparison *comparison = check->comparison;
  Solver *solver = check->reference->world->solver;
  Terms *terms = check->reference->world->terms;
  account_for_rest(check, pair->reference, &comparison->reference, pair->reference->summary->unexplored);
  account_for_rest(check, pair->other, &comparison->other,
                   term_and(terms, pair->reference->returns,
                            substitution_apply(pair->carry, pair->other->summary->unexplored)));
  const Model *model;
  const Term compared =
      term_and(terms, pair->reference->returns, substitution_apply(pair->carry, pair->other->returns));
  if (result_verdict(check->result) < VERDICT_UNKNOWN &&
      solver_may_hold(solver, pair->domain, compared, &model) != ANSWER_YES)
    result_weaken(check->result, VERDICT_UNKNOWN,
                  "no input was found on which both return; the header may lack a precondition");
  if (solver_may_hold(solver, pair->domain, pair->reference->faults, NULL) == ANSWER_NO) return;
  result_append(
      check->result, "assumptions",
      result_text("the inputs on which it faults in %s do not matter", comparison->reference.title));
}

/* A proof does not rest on the first value of a global that was arbitrary. */
static void describe_globals(const Check *check, const Behaviour *behaviour) {
  const GArray *loosened = behaviour->call->options.loosened;
  GArray *peeked = behaviour->call->world->peeked;
  Exploration found = *behaviour->found;
  found.touches = arena_array(check->pair.arena, sizeof(Touch));
  FOR_EACH (const Touch, touch, behaviour->found->touches)
    if (touch->is_write || !extents_cover(loosened, touch->extent))
      g_array_append_vals(found.touches, touch, 1);
  for (size_t i = peeked->len; i--;)
    if (extents_cover(loosened, g_array_index(peeked, Extent, i))) g_array_remove_index(peeked, i);
  globals_describe(check->result, behaviour->call, &found);
}

static void describe_side(const Check *check, const Behaviour *behaviour, const char *member) {
  const GPtrArray *lists[] = {behaviour->call->assumptions, behaviour->found->assumptions};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    for (size_t j = 0; j < lists[i]->len; j++)
      result_append(check->result, "assumptions", result_text("%s", (const char *)lists[i]->pdata[j]));
  describe_globals(check, behaviour);
  json_t *side =
      json_pack("{s:o, s:I, s:b, s:O}", "binary", result_text("%s", behaviour->call->subject->path), "stack",
                (json_int_t)behaviour->found->stack_depth, "complete", !behaviour->summary->shortfall,
                "globals", json_object_get(check->result, "globals"));
  json_object_del(check->result, "globals");
  json_object_set_new(check->result, member, side);
}

static void compare_observations(const Check *check) {
  const Pair *pair = &check->pair;
  Terms *terms = check->reference->world->terms;
  const Observations seen = pair_observe(pair);
  const size_t most_findings = check->comparison->is_quick ? 1 : MOST_FINDINGS;
  Term differs = term_truth(terms, false);
  for (const Observed *observed = (const Observed *)seen.items->data;
       observed < (const Observed *)seen.items->data + seen.items->len; observed++) {
    if (json_array_size(json_object_get(check->result, "findings")) < most_findings)
      difference_decide(check, observed);
    differs = term_or(terms, differs, observed->differs);
  }
  if (result_verdict(check->result) != VERDICT_VIOLATED) {
    check_coverage(check);
    if (seen.blind_spot) result_weaken(check->result, VERDICT_BOUNDED, seen.blind_spot);
    if (seen.skips_padding)
      result_append(check->result, "assumptions",
                    json_string("nothing depends on the padding in the caller's structs"));
  } else if (!check->comparison->is_quick && !pair->reference->summary->shortfall &&
             !pair->other->summary->shortfall) {
    Budget budget = budget_share(check->budget, REGION_SHARE);
    region_describe(check->result, pair, differs, &budget);
  }
}

static const Behaviour *explore(const Check *check, Call *call, double share) {
  Budget budget = budget_share(check->budget, share);
  return check->general ? behaviour_within(call, *check->general, &budget) : behaviour_explore(call, &budget);
}

/* Only the stack's depth is left to find. */
static void describe_identical(const Check *check) {
  Budget budget = budget_share(check->budget, DETAIL_SHARE);
  const Behaviour *behaviour = behaviour_within(
      check->reference, (Bounds){.unwind = SHALLOW_BOUND, .max_bytes = SHALLOW_BOUND}, &budget);
  describe_side(check, behaviour, "reference");
  describe_side(check, behaviour, "other");
  json_object_set_new(json_object_get(check->result, "other"), "binary",
                      result_text("%s", check->other->subject->path));
  json_object_set_new(check->result, "method", json_string("identical code"));
}

static bool points_to_volatile(const Contract *contract) {
  bool points = false;
  for (const Parameter *parameter = contract->parameters;
       parameter < contract->parameters + contract->parameter_count; parameter++)
    points |= parameter->type->kind == TYPE_POINTER && type_holds_volatile(parameter->type->target);
  return points;
}

static void compare_calls(Check *check) {
  Pair *pair = &check->pair;
  pair->reference = explore(check, check->reference, EXPLORE_SHARE);
  if (check->general && pair->reference->summary->shortfall) {
    result_set_verdict(check->result, VERDICT_UNKNOWN);
    return;
  }
  pair->other = explore(check, check->other, 2 * EXPLORE_SHARE);
  /* One iteration stands for all, so their order is lost. */
  if (check->general && (behaviour_touches(pair->reference, TOUCH_DEVICE, false) ||
                         behaviour_touches(pair->other, TOUCH_DEVICE, false)))
    result_set_verdict(check->result, VERDICT_UNKNOWN);
  pair_join(check);
  compare_observations(check);
  describe_side(check, pair->reference, "reference");
  describe_side(check, pair->other, "other");
  if (pair_relies_on_trust(pair))
    result_append(check->result, "assumptions",
                  json_string("each pointer is null, or valid for whatever either function accesses"));
  if (points_to_volatile(check->reference->function.contract))
    result_append(
        check->result, "assumptions",
        json_string("of the volatile memory behind a parameter, only the bytes that are left matter"));
}

static json_t *run_check(const Comparison *comparison, const GPtrArray *names, const Bounds *general,
                         Budget *budget, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  const Function *function = &comparison->reference.function;
  Solver *solver = comparison->reference.subject->solver;
  Budget *const outer = solver_set_budget(solver, budget);
  Check check = {.comparison = comparison,
                 .loosened = names,
                 .general = general,
                 .budget = budget,
                 .result = result_new(function->name, VERDICT_PROVED),
                 .pair.arena = arena};
  check.reference = pair_open_call(&check, &comparison->reference);
  check.other = pair_open_call(&check, &comparison->other);
  const char *obstacle = check.reference->obstacle ? check.reference->obstacle : check.other->obstacle;
  if (obstacle)
    result_weaken(check.result, VERDICT_UNKNOWN, obstacle);
  else if (!call_admits_inputs(check.reference, error))
    g_clear_pointer(&check.result, json_decref);
  else if (!general && calls_are_identical(check.reference, check.other))
    describe_identical(&check);
  else
    compare_calls(&check);
  solver_set_budget(solver, outer);
  return check.result;
}

static bool is_cut_short(const json_t *result) {
  return result_verdict(result) == VERDICT_BOUNDED &&
         !(json_is_true(json_object_get(json_object_get(result, "reference"), "complete")) &&
           json_is_true(json_object_get(json_object_get(result, "other"), "complete")));
}

/* Code that was skipped has no stack, so the depths stay those that were measured. */
static void adopt_proof(json_t *result, json_t *proof, const Bounds *general) {
  static const char *const sides[] = {"reference", "other"};
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
    json_object_set(json_object_get(result, sides[i]), "globals",
                    json_object_get(json_object_get(proof, sides[i]), "globals"));
  json_object_del(result, "reason");
  json_object_del(result, "assumptions");
  json_object_update_new(result,
                         json_pack("{s:s, s:O*}", "method", general->induction ? "induction" : "summaries",
                                   "assumptions", json_object_get(proof, "assumptions")));
  result_set_verdict(result, VERDICT_PROVED);
}

json_t *equivalence_loosened(const Comparison *comparison, const GPtrArray *names, Budget *budget,
                             GError **error) {
  static const Bounds generals[] = {{.unwind = SHALLOW_BOUND, .induction = true}, {.summaries = true}};
  json_t *result = run_check(comparison, names, NULL, budget, error);
  const size_t count = G_N_ELEMENTS(generals) - comparison->reference.subject->options.no_summaries;
  for (size_t i = 0; i < count && result && is_cut_short(result); i++) {
    Budget share = budget_share(budget, 0.5);
    json_auto_t *proof = run_check(comparison, names, &generals[i], &share, NULL);
    if (proof && result_verdict(proof) == VERDICT_PROVED) adopt_proof(result, proof, &generals[i]);
  }
  return result;
}

json_t *equivalence_check(const Comparison *comparison, Budget *budget, GError **error) {
  return equivalence_loosened(comparison, NULL, budget, error);
}
