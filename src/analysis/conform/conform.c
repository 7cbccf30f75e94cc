#include "analysis/conform/conform_private.h"
#include "analysis/conform/tests.h"
#include "analysis/interface/object.h"
#include "analysis/interface/prover.h"
#include "base/file.h"

static const double PROVING_SHARE = 0.8;

bool component_performs(const Component *component, const Action *action) {
  Extent extent;
  if (action->kind != ACTION_CALL) return stage_find_global(component, action->name, &extent);
  return component_imports(component, action->name) ||
         (component_defines(component, action->name) && !component_method(component, action->name));
}

bool component_takes_part(const Component *component, const Action *action) {
  return component && (component_performs(component, action) ||
                       (action->kind == ACTION_CALL && component_method(component, action->name)));
}

static bool check_names(const Conforming *conforming, GError **error) {
  ContractFile *header = conforming->first->subject->contracts;
  FOR_EACH_ACTION (action, conforming->protocol) {
    const bool is_declared = action->kind == ACTION_CALL && contract_file_lower(header, action->name, NULL);
    if (!is_declared && !component_takes_part(conforming->first, action) &&
        !component_takes_part(conforming->other, action))
      return action_refuse(conforming->protocol, action, header, error);
  }
  return true;
}

static bool concerns(const Stage *stage, const Action *action) {
  return alphabet_has(stage->assumption.lts->alphabet, action->label) ||
         alphabet_has(stage->property.lts->alphabet, action->label);
}

static void add_violation(Stage *stage, const Scenario *scenario, json_t *result) {
  Component *component = stage->component;
  const Place place = scenario->ending.instruction
                          ? process_source(component->subject->process, scenario->ending.instruction)
                          : (Place){0};
  json_t *finding = result_add_finding(
      result, place,
      component_describe(component, scenario->acts[scenario->count - 1].move, &scenario->ending));
  json_object_set_new(finding, "calls", scenario_to_json(stage, scenario));
  result_set_verdict(result, VERDICT_VIOLATED);
}

static void prove(Stage *stage, unsigned depth, json_t *result) {
  g_autoptr(Prover) prover = prover_new(stage->component, depth);
  g_autoptr(Lts) driver = stage_driver(stage);
  g_auto(Trace) word = {0};
  const Survey survey = prover_review(prover, driver, false, &word);
  if (survey.kind == SURVEY_REFUTED) {
    const Reach *reach = follower_follow(prover->follower, &word);
    const Scenario *scenario = reach ? scenario_play(stage, &word, reach->fault.condition) : NULL;
    result_set_verdict(result, VERDICT_UNKNOWN);
    if (scenario && scenario->ending.kind == ENDING_ILLEGAL)
      add_violation(stage, scenario, result);
    else
      json_object_set_new(result, "reason",
                          json_string("a violation was found, but its replay did not confirm it"));
  } else if (survey.kind == SURVEY_BOUNDED) {
    result_set_verdict(result, survey.depth ? VERDICT_BOUNDED : VERDICT_UNKNOWN);
    json_object_set_new(result, "reason", result_text("%s", prover->abandoned));
    json_object_set_new(result, "depth", json_integer(survey.depth));
  }
  json_object_set_new(result, "statistics", json_object());
  abstraction_describe(prover->abstraction, json_object_get(result, "statistics"));
}

static bool test(Stage *stage, const char *path, json_t *result, GError **error) {
  const Suite suite = suite_generate(stage);
  json_t *sequences = json_array();
  for (size_t i = 0; i < suite.scenarios->len; i++) {
    const Scenario *scenario = suite.scenarios->pdata[i];
    json_array_append_new(sequences, scenario_to_json(stage, scenario));
    if (scenario->ending.kind == ENDING_ILLEGAL && result_verdict(result) != VERDICT_VIOLATED)
      add_violation(stage, scenario, result);
  }
  json_object_set_new(result, "tests",
                      json_pack("{s:o, s:I, s:I}", "sequences", sequences, "covered",
                                (json_int_t)suite.covered, "transitions",
                                (json_int_t)lts_edge_count(stage->assumption.lts)));
  if (!path) return true;
  g_autofree char *source = suite_to_c(stage, &suite, error);
  result_append(result, "files", result_text("%s", path));
  return source && file_write(path, source, -1, error);
}

static json_t *claim(const Conforming *conforming, const char *name, const Stage *stage) {
  const char *assumption = stage->assumption.name,
             *kept = stage->property.name ? stage->property.name : assumption;
  g_autofree char *premise = stage->component == conforming->other ? g_strdup("")
                             : assumption ? g_strdup_printf("called as %s allows, ", assumption)
                                          : g_strdup("called in any order, ");
  json_t *result = result_new(name, VERDICT_PROVED);
  json_object_set_new(
      result, "claim",
      result_text("%sit makes no illegal step%s%s", premise, kept ? " and keeps " : "", kept ? kept : ""));
  return result;
}

bool conform_judge(const Conforming *conforming, Stage *stage, const char *name, double share,
                   json_t *results, GError **error) {
  Component *component = stage->component;
  const char *tests = component == conforming->first ? conforming->request->tests : NULL;
  json_t *result = claim(conforming, name, stage);
  json_array_append_new(results, result);
  stage_offer_rest(stage);
  Budget whole = budget_share(conforming->budget, share), proving = budget_share(&whole, PROVING_SHARE);
  component->budget = &proving;
  prove(stage, conforming->request->depth, result);
  component->budget = &whole;
  solver_set_budget(component->solver, &whole);
  const bool is_open = result_verdict(result) != VERDICT_VIOLATED &&
                       (result_verdict(result) != VERDICT_PROVED || component->shortfall);
  const bool is_done = (!tests && !is_open) || test(stage, tests, result, error);
  solver_set_budget(component->solver, NULL);
  component->budget = conforming->budget;
  component_conclude(component, result);
  return is_done;
}

bool conform_alone(const Conforming *conforming, Component *component, Rule assumption, Rule property,
                   double share, json_t *results, GError **error) {
  Stage *stage = stage_new(component, conforming->protocol, assumption, property);
  FOR_EACH_ACTION (action, conforming->protocol) {
    const bool is_own = component_performs(component, action);
    if (!concerns(stage, action) && (is_own || !component_takes_part(component, action))) continue;
    if (is_own ? !stage_watch(stage, action, (Callee){.is_confined = pair_crosses(conforming, action)}, error)
               : !stage_offer(stage, action, error))
      return false;
  }
  const bool is_namesake = component != conforming->first &&
                           g_str_equal(component->subject->name, conforming->first->subject->name);
  return conform_judge(conforming, stage,
                       is_namesake ? arena_printf(conforming->arena, "the other %s", component->subject->name)
                                   : component->subject->name,
                       share, results, error);
}

Component *conform_open(const Conforming *conforming, Subject *subject, GError **error) {
  const Type *object;
  if (!subject || !object_find(subject->contracts, conforming->request->object, NULL, &object, error))
    return NULL;
  Component *component =
      component_new(subject, conforming->protocol->labels, object, conforming->budget, error);
  return component ? arena_adopt(conforming->arena, component, (GDestroyNotify)component_free) : NULL;
}

bool conform_check(Subject *subject, const Protocol *protocol, const ConformRequest *request, Budget *budget,
                   json_t *results, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  Conforming conforming = {protocol, request, arena, budget, NULL, NULL};
  Component *first = conforming.first = conform_open(&conforming, subject, error);
  if (!first || !component_add_methods(first, NULL, error)) return false;
  if (!first->methods->len)
    return error_set(error, "%s: it declares no function that %s defines",
                     contract_file_paths(subject->contracts)[0], subject->name);
  for (const char *const *condition = request->errors; *condition; condition++)
    if (!component_add_error(first, *condition, error)) return false;
  if ((request->other && !pair_open(&conforming, error)) || !check_names(&conforming, error)) return false;
  return request->other
             ? pair_check(&conforming, results, error)
             : conform_alone(&conforming, first, protocol->assumption, protocol->property, 1, results, error);
}
