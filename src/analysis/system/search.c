/* What does not follow from the contracts may still hold of the binaries. This finds out. */
#include "analysis/system/private.h"

enum { MOST_BLAMED = 8 };

typedef struct {
  Session *session;
  Obligation *obligation;
  Circuit *circuit;
  Budget *budget;
  const Path *assumed; /* of the inputs of every step so far */
  GArray *inputs;      /* and those inputs, as Parameter */
} Hunt;

static Term may_hold(Terms *terms, const Obligation *obligation) {
  Term all = term_truth(terms, true);
  for (size_t i = 0; i < obligation->condition_count; i++)
    all = term_and(terms, all, obligation->conditions[i].maybe);
  return all;
}

/* Makes each integer input as near to zero as it can be. */
static Model *plainest(const Hunt *hunt, const Path *path, const Model *first) {
  enum { MOST_SIMPLIFIED = 16 };
  Terms *terms = hunt->session->terms;
  Model *best = model_copy(first);
  for (size_t i = 0; i < MIN(hunt->inputs->len, MOST_SIMPLIFIED); i++) {
    const Parameter *input = port_at(hunt->inputs, i);
    if (!type_is_integral(input->type) || input->type->size > sizeof(uint64_t)) continue;
    const Term is_negative =
        input->type->is_signed ? term_with(terms, OP_SLT, input->value, 0) : term_truth(terms, false);
    const Term magnitude =
        term_ite(terms, is_negative, term_unary(terms, OP_NEG, input->value), input->value);
    const Term is_least =
        term_with(terms, OP_EQ, magnitude, extremes_on(hunt->session, path, magnitude, false).least);
    const Model *model;
    if (solver_may_hold(hunt->session->solver, path, is_least, &model) != ANSWER_YES) break;
    path = path_and(hunt->session->solver, path, is_least);
    model_free(best);
    best = model_copy(model);
  }
  return best;
}

static Term has_inputs_of(const Hunt *hunt, const Model *model) {
  Terms *terms = hunt->session->terms;
  Term same = term_truth(terms, true);
  FOR_EACH (const Parameter, input, hunt->inputs)
    same = term_and(terms, same, term_equal(terms, input->value, model_evaluate(model, input->value)));
  return same;
}

/* Where contracts stood in for binaries, the failure is real only if every result that they allow leads to
 * it. */
static bool is_inevitable(const Hunt *hunt, const Path *inputs, Signal goal) {
  return !circuit_trusts_contracts(hunt->circuit) ||
         solver_may_hold(hunt->session->solver, inputs,
                         term_and(hunt->session->terms, goal.works, goal.value), NULL) == ANSWER_NO;
}

static void report(const Hunt *hunt, unsigned last, const Model *model, json_t *steps) {
  Obligation *obligation = hunt->obligation;
  const Condition *broken = obligation->conditions;
  while (broken + 1 < obligation->conditions + obligation->condition_count &&
         model_satisfies(model, circuit_signal(hunt->circuit, last, broken->maybe).value))
    broken++;
  g_autofree char *when =
      last || hunt->obligation->system->has_delay ? g_strdup_printf(" at step %u", last) : g_strdup("");
  g_autofree char *message = obligation->component
                                 ? g_strdup_printf("%s requires %s, and does not get it%s",
                                                   obligation->component->name, broken->text, when)
                                 : g_strdup_printf("%s does not hold%s", broken->text, when);
  obligation->broken = broken;
  json_object_update_new(result_add_finding(obligation->result, broken->place, message),
                         json_pack("{s:s, s:{s:o}, s:O}", "kind",
                                   obligation->component ? "requires" : "guarantee", "clause", "text",
                                   result_text("%s", broken->text), "steps", steps));
  json_object_set_new(obligation->result, "witness", json_pack("{s:O}", "steps", steps));
  result_set_verdict(obligation->result, VERDICT_VIOLATED);
  json_object_del(obligation->result, "reason");
}

/* ANSWER_YES once the obligation has its verdict. */
static Answer search_step(Hunt *hunt, unsigned step) {
  Terms *terms = hunt->session->terms;
  Solver *solver = hunt->session->solver;
  const System *system = hunt->obligation->system;
  hunt->assumed = path_and(solver, hunt->assumed, circuit_signal(hunt->circuit, step, system->assumed).value);
  for (size_t i = 0; i < system->inputs->len; i++) {
    Parameter input = *port_at(system->inputs, i);
    input.value = circuit_signal(hunt->circuit, step, input.value).value;
    g_array_append_val(hunt->inputs, input);
  }
  const Signal goal = circuit_signal(hunt->circuit, step, may_hold(terms, hunt->obligation));
  const Term failure = term_and(terms, goal.works, term_not(terms, goal.value));
  const Model *first;
  const Answer answer = solver_may_hold(solver, hunt->assumed, failure, &first);
  if (answer != ANSWER_YES) return answer;
  g_autoptr(Model) model = plainest(hunt, path_and(solver, hunt->assumed, failure), first);
  const Path *inputs = path_and(solver, hunt->assumed, has_inputs_of(hunt, model));
  if (!is_inevitable(hunt, inputs, goal)) return ANSWER_NO;
  json_auto_t *steps = circuit_wires(hunt->circuit, step, path_and(solver, inputs, failure), &model);
  if (circuit_replay(hunt->circuit, model))
    report(hunt, step, model, steps);
  else
    obligation_doubt(hunt->obligation,
                     "the solver found inputs on which it fails, but their replay did not confirm it");
  return ANSWER_YES;
}

/* One component whose real behaviour would close the gap; otherwise all that are near. */
static void blame(const Hunt *hunt) {
  Session *session = hunt->session;
  const Obligation *obligation = hunt->obligation;
  g_autoptr(GPtrArray) cone = cone_of(session->terms, obligation->system, obligation->goal);
  const Path *path =
      with_promises(session->solver, path_and(session->solver, NULL, obligation->system->assumed), cone);
  json_t *weak = json_array();
  json_object_set_new(obligation->result, "too_weak", weak);
  for (size_t i = 0; i < cone->len && json_array_size(weak) < MOST_BLAMED; i++) {
    Component *component = cone->pdata[i];
    if (component->kind == COMPONENT_DELAY) continue;
    const Term relation = real_relation(session, component, hunt->budget);
    const bool suffices =
        relation.id && solver_may_hold(session->solver, path_and(session->solver, path, relation),
                                       term_not(session->terms, obligation->goal), NULL) == ANSWER_NO;
    if (suffices) json_array_clear(weak);
    json_array_append_new(weak, json_string(component->name));
    if (suffices) break;
  }
}

/* NULL, or why the contracts leave the goal open only where it has no meaning. */
static const char *doubt_in(const Hunt *hunt) {
  Session *session = hunt->session;
  const Obligation *obligation = hunt->obligation;
  const char *cause = NULL;
  for (size_t i = 0; i < obligation->condition_count && !cause; i++)
    cause = obligation->conditions[i].doubt_cause;
  if (!cause) return NULL;
  g_autoptr(GPtrArray) cone = cone_of(session->terms, obligation->system, obligation->goal);
  const Path *path =
      with_promises(session->solver, path_and(session->solver, NULL, obligation->system->assumed), cone);
  return solver_may_hold(session->solver, path,
                         term_not(session->terms, may_hold(session->terms, obligation)), NULL) == ANSWER_NO
             ? cause
             : NULL;
}

static void explain(const Hunt *hunt, Answer answer, unsigned steps) {
  Obligation *obligation = hunt->obligation;
  if (g_str_equal(result_string(obligation->result, "method"), "undecided")) {
    obligation_doubt(obligation,
                     "the solver could not tell, within the budget, whether it follows from the contracts");
    return;
  }
  const char *doubt = doubt_in(hunt);
  if (doubt) {
    obligation_doubt(obligation, "it is undecided in the case of %s, and holds otherwise", doubt);
    return;
  }
  blame(hunt);
  const json_t *weak = json_object_get(obligation->result, "too_weak");
  g_autoptr(GString) reason =
      g_string_new(json_array_size(weak) > 1 ? "the contracts of "
                   : json_array_size(weak)   ? "the contract of "
                                             : "it does not follow from the assumptions");
  for (size_t i = 0; i < json_array_size(weak); i++)
    g_string_append_printf(reason, "%s%s", i ? ", " : "", json_string_value(json_array_get(weak, i)));
  if (json_array_size(weak))
    g_string_append(reason,
                    json_array_size(weak) > 1 ? " are too weak to show it" : " is too weak to show it");
  if (obligation->system->has_delay)
    g_string_append(reason, ", or a guarantee about the delayed values is missing");
  if (answer == ANSWER_UNKNOWN)
    g_string_append(reason, "; the search for inputs that break it ran out of budget");
  else if (circuit_gap(hunt->circuit))
    g_string_append_printf(reason, "; no input was found that breaks it, but %s could not be run in full",
                           circuit_gap(hunt->circuit));
  else if (circuit_remembers(hunt->circuit))
    g_string_append_printf(reason, "; no inputs break it in the first %u steps", steps);
  else
    g_string_append(reason, "; no input breaks it in the binaries");
  obligation_doubt(obligation, "%s", reason->str);
}

bool rests_on_shared_state(Terms *terms, const Obligation *obligation) {
  g_autoptr(GPtrArray) cone =
      obligation->goal.id ? cone_of(terms, obligation->system, obligation->goal) : g_ptr_array_new();
  for (size_t i = 0; i < cone->len; i++)
    if (((const Component *)cone->pdata[i])->rests_on_state) return true;
  return false;
}

void search_failure(Session *session, Obligation *obligation) {
  if (obligation->component && obligation->component->open_demand) {
    if (obligation->is_open)
      obligation_doubt(obligation, "nothing in the architecture says what memory holds, as %s needs",
                       obligation->component->open_demand);
    return;
  }
  Budget budget = session_budget(session);
  solver_set_budget(session->solver, &budget);
  g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(Parameter));
  Hunt hunt = {session, obligation, circuit_new(session, obligation->system, &budget), &budget, NULL, inputs};
  const unsigned steps = session->options->steps;
  Answer answer = ANSWER_NO;
  for (unsigned step = 0; step < steps && answer == ANSWER_NO && (!step || circuit_remembers(hunt.circuit));
       step++)
    answer = budget_exhausted(&budget) ? ANSWER_UNKNOWN : search_step(&hunt, step);
  if (answer != ANSWER_YES && obligation->is_open) explain(&hunt, answer, steps);
  solver_set_budget(session->solver, NULL);
}
