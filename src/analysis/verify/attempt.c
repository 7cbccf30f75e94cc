/* Runs one method on one inquiry, and words what comes of it. */
#include "analysis/verify/verify_private.h"
#include "automata/lts/write.h"
#include <inttypes.h>

static const char *const method_names[VERIFY_METHODS] = {"auto", "monolithic", "minimise", "asym",
                                                         "sym",  "circ",       "agar"};

void attempt_clear(Attempt *attempt) {
  g_clear_pointer(&attempt->reduction, reduction_free);
  g_clear_pointer(&attempt->failure, json_decref);
}

Explorer *verification_explorer(Verification *verification) {
  if (!verification->explorer)
    verification->explorer = explorer_new(verification->system, verification->labels);
  return verification->explorer;
}

static void set_count(json_t *result, const char *member, uint64_t count) {
  json_object_set_new(result, member, json_integer((json_int_t)count));
}

static CheckOutcome search_whole(Attempt *attempt, Effort *effort, Witness *witness, json_t *result) {
  Explorer *explorer = verification_explorer(attempt->verification);
  const CheckOutcome outcome = explorer_decide(explorer, &attempt->inquiry->question, effort, witness);
  set_count(result, "states", explorer_tally(explorer).states);
  set_count(result, "transitions", explorer_tally(explorer).transitions);
  return outcome;
}

CheckOutcome known_safety(const Verification *verification) {
  const Inquiry *first = verification->inquiries;
  const Verdict verdict =
      first->question.kind == QUESTION_SAFETY ? result_verdict(first->result) : VERDICT_UNKNOWN;
  return verdict == VERDICT_PROVED     ? OUTCOME_HOLDS
         : verdict == VERDICT_VIOLATED ? OUTCOME_VIOLATED
                                       : OUTCOME_UNKNOWN;
}

static Reduction *reduction_of(Attempt *attempt) {
  const Verification *verification = attempt->verification;
  if (!attempt->reduction)
    attempt->reduction = reduction_new(verification->network, &attempt->inquiry->question,
                                       known_safety(verification), verification->labels);
  return attempt->reduction;
}

/* The automatic method reasons about minimised parts. */
static CheckOutcome reason(Attempt *attempt, Effort *effort, Witness *witness, json_t *result) {
  static const ProofRule rules[VERIFY_METHODS] = {[VERIFY_ASYM] = RULE_ASYM,
                                                  [VERIFY_SYM] = RULE_SYM,
                                                  [VERIFY_CIRC] = RULE_CIRC,
                                                  [VERIFY_AGAR] = RULE_AGAR};
  const Verification *verification = attempt->verification;
  const VerifyOptions *options = verification->options;
  const bool minimises = options->method == VERIFY_AUTO && !verification->in_first;
  const Network *network =
      minimises ? reduction_minimise_parts(reduction_of(attempt), effort) : verification->network;
  if (!network) return OUTCOME_UNKNOWN;
  json_auto_t *assumptions = json_array(), *steps = options->explain ? json_array() : NULL;
  Reasoning reasoning = {rules[attempt->method],
                         !options->full_alphabet,
                         verification->in_first,
                         verification->labels,
                         effort,
                         .assumptions = assumptions,
                         .steps = steps};
  const CheckOutcome outcome = reasoning_prove(&reasoning, network, &witness->trace);
  if (outcome == OUTCOME_HOLDS) json_object_set(result, "learned_assumptions", assumptions);
  if (steps) json_object_set(result, "explanation", steps);
  learner_counts_report(reasoning.counts, result);
  set_count(result, "alphabet_refinements", reasoning.refinements);
  if (outcome == OUTCOME_VIOLATED && minimises &&
      !reduction_expand_trace(attempt->reduction, &witness->trace, effort))
    return OUTCOME_UNKNOWN;
  return outcome;
}

static CheckOutcome apply_method(Attempt *attempt, Effort *effort, Witness *witness, json_t *result) {
  if (attempt->method == VERIFY_MONOLITHIC) return search_whole(attempt, effort, witness, result);
  const CheckOutcome outcome = attempt->method == VERIFY_MINIMISE
                                   ? reduction_decide(reduction_of(attempt), effort, witness)
                                   : reason(attempt, effort, witness, result);
  /* The other methods ignore priorities, which only take behaviour away. */
  return outcome == OUTCOME_VIOLATED && attempt->verification->network->low ? OUTCOME_UNKNOWN : outcome;
}

static void give_up(Attempt *attempt, const Effort *effort, json_t *result) {
  Verification *verification = attempt->verification;
  attempt_clear(attempt);
  attempt->failure = json_incref(result);
  attempt->is_inconclusive = !effort->stop;
  json_object_set_new(
      result, "reason",
      effort->stop ? result_text("%s after %" PRIu64 " states", effort_reason(effort), attempt->largest)
                   : result_text("the method %s cannot decide this", method_names[attempt->method]));
  if (effort->stop != STOP_MEMORY) return;
  if (attempt->method == VERIFY_MONOLITHIC) g_clear_pointer(&verification->explorer, explorer_free);
  verification->effort.stop = STOP_NONE;
}

json_t *attempt_run(Attempt *attempt, uint64_t allowance) {
  Effort effort = effort_trial(&attempt->verification->effort, allowance);
  json_auto_t *result = result_new(attempt->inquiry->name, VERDICT_UNKNOWN);
  json_object_set_new(result, "method", json_string(method_names[attempt->method]));
  g_auto(Witness) witness = {0};
  effort_spend(&effort, 0);
  const CheckOutcome outcome = apply_method(attempt, &effort, &witness, result);
  attempt->largest = MAX(attempt->largest, effort.largest);
  set_count(result, "largest_state_space", attempt->largest);
  if (outcome == OUTCOME_HOLDS && witness.needs_fairness)
    result_append(result, "assumptions", json_string("choice is fair, without which it may not hold"));
  if (outcome == OUTCOME_HOLDS ||
      (outcome == OUTCOME_VIOLATED &&
       add_violation(attempt->verification, &attempt->inquiry->question, &witness, result))) {
    result_set_verdict(result, outcome == OUTCOME_HOLDS ? VERDICT_PROVED : VERDICT_VIOLATED);
    return json_incref(result);
  }
  if (effort.stop != STOP_ALLOWANCE) give_up(attempt, &effort, result);
  return NULL;
}

static json_t *premise_result(const Verification *verification, int number, CheckOutcome outcome,
                              const Trace *trace) {
  static const char *const failures[] = {"the component can reach ERROR under the assumption",
                                         "the environment breaks the assumption, or reaches ERROR"};
  static const Verdict verdicts[] = {[OUTCOME_HOLDS] = VERDICT_PROVED,
                                     [OUTCOME_VIOLATED] = VERDICT_VIOLATED,
                                     [OUTCOME_UNKNOWN] = VERDICT_UNKNOWN};
  json_t *result = result_new(number ? "premise 2" : "premise 1", verdicts[outcome]);
  if (outcome == OUTCOME_UNKNOWN)
    json_object_set_new(result, "reason", json_string(effort_reason(&verification->effort)));
  if (outcome != OUTCOME_VIOLATED) return result;
  result_add_finding(result, (Place){0}, failures[number]);
  json_object_set_new(result, "counterexample",
                      json_pack("{s:o}", "trace", steps_to_json(verification, trace)));
  return result;
}

json_t *decide_by_assumption(Verification *verification, Inquiry *inquiry, const Lts *assumption) {
  Effort effort = effort_trial(&verification->effort, 0);
  Reasoning reasoning = {
      .in_first = verification->in_first, .labels = verification->labels, .effort = &effort};
  CheckOutcome outcomes[2];
  Trace traces[2] = {0};
  reasoning_check_premises(&reasoning, verification->network, assumption, outcomes, traces);
  const bool holds = outcomes[0] == OUTCOME_HOLDS && outcomes[1] == OUTCOME_HOLDS;
  inquiry->result = result_new(inquiry->name, holds ? VERDICT_PROVED : VERDICT_UNKNOWN);
  json_object_set_new(inquiry->result, "method", json_string("assumption"));
  json_object_set_new(inquiry->result, "automaton", lts_to_json(assumption, verification->labels));
  set_count(inquiry->result, "largest_state_space", effort.largest);
  if (!holds)
    json_object_set_new(
        inquiry->result, "reason",
        json_string("a premise is not proved, so this assumption shows nothing of the system"));
  json_t *premises = json_array();
  for (int i = 0; i < 2; i++) {
    json_array_append_new(premises, premise_result(verification, i, outcomes[i], &traces[i]));
    numbers_clear(&traces[i]);
  }
  return premises;
}
