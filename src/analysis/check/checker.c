/* Chooses the rounds of a check: small bounds, then no bound, then larger ones. */
#include "analysis/check/round_private.h"

enum { LAST_RESORT_BOUND = 2, INDUCTION_UNWIND = 8 };
static const double INDUCTION_SHARE = 0.6, FIRST_SHARE = 0.75, PLACED_SHARE = 0.6, SHALLOW_SHARE = 0.5;

static void round_clear(Round *round) {
  exploration_free(round->found);
  json_decref(round->result);
}

static bool is_final(const Round *round) {
  return result_verdict(round->result) == VERDICT_PROVED || result_verdict(round->result) == VERDICT_VIOLATED;
}

static void prefer(Round *best, Round other, bool is_better) {
  round_clear(is_better ? best : &other);
  if (is_better) *best = other;
}

static Round run_on_share(const Checker *checker, double fraction, Bounds bounds) {
  Solver *solver = checker->call->subject->solver;
  Budget share = budget_share(checker->budget, fraction);
  solver_set_budget(solver, &share);
  const Round round = round_run(&(Checker){checker->call, checker->request, &share}, bounds);
  solver_set_budget(solver, checker->budget);
  return round;
}

/* They pay on a buffer that may be long, and they leave the count of instructions unknown. */
static bool wants_summaries(const Checker *checker) {
  const World *world = checker->call->world;
  bool has_long_buffer = false;
  for (size_t i = 0; i < world->regions->len; i++)
    has_long_buffer |=
        term_interval(world->terms, g_array_index(world->regions, Region, i).size).most > INDUCTION_UNWIND;
  return has_long_buffer && !checker->call->subject->options.no_summaries &&
         !checker->call->options.is_measured;
}

static bool is_unknown(const Round *round) { return result_verdict(round->result) == VERDICT_UNKNOWN; }

/* After a round that outlasted its budget: buffers at one address, which spares the solver their alignment
 * and overlap; all short runs; or else some of any length. */
static Round run_last_resorts(const Checker *checker, Round best, Bounds bounds) {
  const bool is_deepenable = best.is_deepenable;
  if (checker->call->world->regions->len && !best.is_stuck) {
    bounds.placed = true;
    const Round placed = run_on_share(checker, PLACED_SHARE, bounds);
    prefer(&best, placed, !is_unknown(&placed) || placed.is_stuck);
  }
  if (is_deepenable && !is_final(&best)) {
    const Round shallow = run_on_share(checker, SHALLOW_SHARE,
                                       (Bounds){.unwind = LAST_RESORT_BOUND, .max_bytes = LAST_RESORT_BOUND});
    prefer(&best, shallow, is_final(&shallow) || (is_unknown(&best) && !is_unknown(&shallow)));
  }
  if (is_unknown(&best) && !best.is_stuck) {
    const Round single = round_run(checker, single_paths(checker->call));
    prefer(&best, single, !is_unknown(&single) || single.is_stuck);
  }
  return best;
}

/* For a call whose merged paths are known to be too hard. */
static Round run_singly(const Checker *checker) {
  Bounds bounds = single_paths(checker->call);
  Round best = round_run(checker, bounds);
  if (!is_unknown(&best) || best.is_stuck || !checker->call->world->regions->len) return best;
  bounds.placed = true;
  const Round placed = round_run(checker, bounds);
  prefer(&best, placed, !is_unknown(&placed));
  return best;
}

static Round run_rounds(const Checker *checker) {
  const Subject *subject = checker->call->subject;
  if (checker->call->options.is_hard) return run_singly(checker);
  bool owes_summaries = false;
  if (wants_summaries(checker)) {
    Round summarised = run_on_share(checker, INDUCTION_SHARE, (Bounds){.summaries = true, .is_wary = true});
    if (is_final(&summarised)) return summarised;
    owes_summaries = summarised.has_stopped_early;
    round_clear(&summarised);
  }
  Deepening deepening = deepening_start(checker->call, checker->budget);
  Round best = run_on_share(checker, FIRST_SHARE, deepening.bounds);
  if (best.lacks_budget && is_unknown(&best)) return run_last_resorts(checker, best, deepening.bounds);
  if (is_final(&best) || !best.is_deepenable) return best;
  bool goes_on = deepening_next(&deepening);

  if (owes_summaries) {
    const Round summarised = run_on_share(checker, INDUCTION_SHARE, (Bounds){.summaries = true});
    prefer(&best, summarised, is_final(&summarised));
    if (is_final(&best)) return best;
  }
  const Round general =
      run_on_share(checker, INDUCTION_SHARE,
                   (Bounds){.unwind = MIN(INDUCTION_UNWIND, subject->options.unwind), .induction = true});
  prefer(&best, general, is_final(&general));

  deepening_restart_clock(&deepening);
  for (; goes_on && !is_final(&best) && best.is_deepenable; goes_on &= deepening_next(&deepening)) {
    const Round deeper = round_run(checker, deepening.bounds);
    goes_on = !deeper.lacks_budget;
    prefer(&best, deeper, goes_on || is_final(&deeper) || result_verdict(best.result) == VERDICT_UNKNOWN);
  }
  return best;
}

/* `complete` and `disjoint` are about the contract alone. */
static void check_claims(const Checker *checker, json_t *result) {
  const Call *call = checker->call;
  const Contract *contract = call->function.contract;
  Terms *terms = call->subject->terms;
  Solver *solver = call->world->solver;
  for (const Clause *claim = contract->claims; claim < contract->claims + contract->claim_count; claim++) {
    const Term fails = term_not(terms, call_before(call, claim->holds)),
               doubt = claim->doubt.id ? call_before(call, claim->doubt) : term_truth(terms, false);
    const Model *model;
    const Answer answer =
        solver_may_hold(solver, call->start->path, term_and(terms, fails, term_not(terms, doubt)), &model);
    if (answer == ANSWER_UNKNOWN ||
        (answer == ANSWER_NO && solver_may_hold(solver, call->start->path, doubt, NULL) != ANSWER_NO))
      result_weaken(result, VERDICT_UNKNOWN,
                    "we could not tell whether the behaviours are complete and disjoint");
    if (answer != ANSWER_YES) continue;
    g_autoptr(Model) inputs = model_copy(model);
    const Failure failure = {.kind = FAILURE_CLAIM, .clause = claim};
    finding_add(result, call, inputs, NULL, &failure, &failure);
    result_set_verdict(result, VERDICT_VIOLATED);
    json_object_del(result, "reason");
  }
}

static json_t *check_call(const Checker *checker, GError **error) {
  const Call *call = checker->call;
  const Model *model;
  const Answer admits = call->obstacle ? ANSWER_UNKNOWN
                                       : solver_may_hold(call->world->solver, call->start->path,
                                                         term_truth(call->subject->terms, true), &model);
  if (admits == ANSWER_NO) {
    const Contract *contract = call->function.contract;
    error_at(error, contract->requires_count ? contract->requires[0].place : contract->place,
             "nothing satisfies the precondition of %s", call->function.name);
    return NULL;
  }
  if (admits == ANSWER_UNKNOWN) {
    json_t *result = result_new(call->function.name, VERDICT_PROVED);
    result_weaken(result, VERDICT_UNKNOWN,
                  call->obstacle
                      ? call->obstacle
                      : "the solver found no input that meets the precondition, within the budget");
    return result;
  }
  const Round round = run_rounds(checker);
  check_claims(checker, round.result);
  describe_round(checker, &round);
  exploration_free(round.found);
  return round.result;
}

json_t *check_function(Subject *subject, const Function *function, const CheckRequest *request,
                       Budget *budget, GError **error) {
  static const CheckRequest plain = {0};
  if (!request) request = &plain;
  Budget *const outer = solver_set_budget(subject->solver, budget);
  CallOptions options = request->call;
  options.is_measured |= request->max_stack || request->max_instructions;
  g_autoptr(Call) call = call_new(subject, function, &options);
  json_t *result = check_call(&(Checker){call, request, budget}, error);
  if (result) describe_contract(result, call);
  solver_set_budget(subject->solver, outer);
  return result;
}
