/* Explores a call once, and decides each of its obligations. */
#include "analysis/check/harness/harness.h"
#include "analysis/check/round_private.h"

enum { MOST_FINDINGS = 4, GUESS_REPLAY_UNITS = 1000000, PROBE_UNITS = 400000 };
static const double SEARCH_SHARE = 0.7, REPLAY_SHARE = 0.5, SINGLE_SHARE = 0.3;

GArray *round_failures(const Checker *checker, const Exploration *found) {
  GArray *failures = obligations_failures(checker->call, found, checker->request->adapted);
  resources_add_failures(failures, checker->call, found, checker->request);
  return failures;
}

static bool same_kind(const Failure *a, const Failure *b) {
  if (a->kind != b->kind || a->clause != b->clause) return false;
  return a->kind != FAILURE_FAULT || a->fate->instruction == b->fate->instruction;
}

/* Replays the model, and reports what it then breaks: the expected failure if it can, or else any. */
static bool confirm(const Checker *checker, const Round *round, const Failure *expected, const Model *model,
                    GArray *reported) {
  json_t *result = round->result;
  const bool is_guess = round->found->generalised;
  const Contract *contract = checker->call->function.contract;
  for (size_t i = 0; i < contract->requires_count; i++)
    if (contract->requires[i].doubt.id &&
        model_word(model, call_before(checker->call, contract->requires[i].doubt)))
      return false;
  /* What induction suggests is often a long run that shows nothing. */
  Budget budget = is_guess ? budget_capped(checker->budget, GUESS_REPLAY_UNITS)
                           : budget_share(checker->budget, REPLAY_SHARE);
  g_autoptr(Exploration) replay = call_replay(checker->call, model, &budget);
  g_autoptr(GArray) failures = round_failures(checker, replay);
  const Failure *seen = NULL;
  for (size_t i = 0; i < failures->len && !(seen && same_kind(seen, expected)); i++) {
    const Failure *failure = &g_array_index(failures, Failure, i);
    if (model_word(model, failure->condition) && (!seen || same_kind(failure, expected))) seen = failure;
  }
  if (!seen) return false;
  const json_t *finding = !reported->len || same_kind(seen, expected)
                              ? finding_add(result, checker->call, model, replay, seen, expected)
                              : NULL;
  if (checker->request->reproducers && !reported->len)
    describe_program(checker, result, "reproducer", checker->request->reproducers, "",
                     harness_reproducer(checker->call, model, replay, seen, finding));
  if (checker->request->witness && !reported->len) *checker->request->witness = model_copy(model);
  g_array_append_val(reported, *expected);
  result_set_verdict(result, VERDICT_VIOLATED);
  json_object_del(result, "reason");
  return true;
}

static char *failure_name(const Checker *checker, const Failure *failure) {
  if (failure->clause)
    return g_strdup_printf("the `%s` clause at %s:%u is broken", failure->clause->kind,
                           failure->clause->place.file, failure->clause->place.line);
  return failure->kind != FAILURE_FAULT ? g_strdup("it exceeds a limit")
                                        : fate_describe(checker->call, failure->fate);
}

static void give_up(const Checker *checker, Round *round, const Failure *failure, const char *prefix,
                    const char *suffix) {
  g_autofree char *name = failure_name(checker, failure);
  g_autofree char *reason = g_strconcat(prefix, name, suffix, NULL);
  result_weaken(round->result, VERDICT_UNKNOWN, reason);
}

/* One path among several need not cost the verdict on the others. */
static void leave_over(Fate *fate) {
  fate->kind = FATE_CUT;
  fate->what = "returns on a path whose postcondition is too hard for the solver";
  fate->lacks_budget = true;
}

static void decide(const Checker *checker, Round *round, const Failure *failure, GArray *reported) {
  Solver *solver = checker->call->world->solver;
  const Model *model;
  Answer answer = solver_may_hold(solver, failure->path, failure->condition, NULL);
  if (answer == ANSWER_YES) answer = solver_may_hold(solver, failure->path, failure->condition, &model);
  if (answer == ANSWER_UNKNOWN && round->is_single && failure->kind == FAILURE_ENSURES) {
    round->lacks_budget = true;
    leave_over(
        &g_array_index(round->found->fates, Fate, failure->fate - (const Fate *)round->found->fates->data));
  } else if (answer == ANSWER_UNKNOWN) {
    round->lacks_budget = true;
    give_up(checker, round, failure, "the solver could not tell, within the budget, whether ", "");
  } else if (answer == ANSWER_YES) {
    g_autoptr(Model) first = model_copy(model);
    Budget budget = budget_share(checker->budget, DETAIL_SHARE);
    g_autoptr(Model) simple =
        checker->request->is_quick ? NULL : witness_simplify(checker->call, failure, first, &budget);
    if (!(simple && confirm(checker, round, failure, simple, reported)) &&
        !confirm(checker, round, failure, first, reported))
      give_up(checker, round, failure, "the solver found inputs on which ",
              ", but their replay did not confirm it");
  } else if (!term_is_false(checker->call->subject->terms, failure->doubt) &&
             solver_may_hold(solver, failure->path, failure->doubt, NULL) != ANSWER_NO) {
    g_autofree char *cause =
        failure->clause ? g_strconcat(", because of ", failure->clause->doubt_cause, NULL) : NULL;
    give_up(checker, round, failure, "on some inputs we cannot tell whether ", cause);
  }
}

static void decide_all(const Checker *checker, Round *round) {
  g_autoptr(GArray) failures = round_failures(checker, round->found);
  g_autoptr(GArray) reported = g_array_new(false, false, sizeof(Failure));
  for (size_t i = 0; i < failures->len && reported->len < (checker->request->is_quick ? 1 : MOST_FINDINGS);
       i++) {
    const Failure *failure = &g_array_index(failures, Failure, i);
    bool is_repeat = false;
    for (size_t j = 0; j < reported->len; j++)
      is_repeat |= same_kind(failure, &g_array_index(reported, Failure, j));
    if (is_repeat) continue;
    /* With one violation or one undecided clause in hand, others are only worth a little. */
    Budget share =
        budget_share(checker->budget, reported->len || round->lacks_budget ? DETAIL_SHARE / MOST_FINDINGS
                                      : round->is_single                   ? SINGLE_SHARE
                                                                           : 1);
    solver_set_budget(checker->call->world->solver, &share);
    decide(checker, round, failure, reported);
    solver_set_budget(checker->call->world->solver, checker->budget);
    if (round->found->generalised && result_verdict(round->result) != VERDICT_PROVED) break;
  }
}

/* Whether some input has the fate. */
static Answer is_real(const Checker *checker, const Fate *fate) {
  if (!fate->is_doubtful) return ANSWER_YES;
  Solver *solver = checker->call->world->solver;
  Budget share = budget_share(checker->budget, DETAIL_SHARE);
  const Model *model;
  solver_set_budget(solver, &share);
  const Answer answer =
      solver_may_hold(solver, fate->path, term_truth(checker->call->subject->terms, true), &model);
  solver_set_budget(solver, checker->budget);
  return answer;
}

static bool any_returns(const Checker *checker, const GArray *fates) {
  for (size_t i = 0; i < fates->len; i++)
    if (g_array_index(fates, Fate, i).kind == FATE_RETURNED &&
        is_real(checker, &g_array_index(fates, Fate, i)) == ANSWER_YES)
      return true;
  return false;
}

/* The first cut is often the bound on buffers, and alone it would suggest that all else was checked. */
static void name_another_cut(const Checker *checker, Round *round, const Fate *named) {
  const Fate *other = NULL, *fates = (const Fate *)round->found->fates->data;
  for (const Fate *fate = named + 1; fate < fates + round->found->fates->len; fate++)
    if (fate->kind == FATE_CUT && !g_str_equal(fate->what, named->what) &&
        (!other || (other->is_bound && !fate->is_bound)))
      other = fate;
  if (!other) return;
  g_autofree char *what = fate_describe(checker->call, other);
  json_object_set_new(round->result, "reason",
                      result_text("%s, nor where %s", result_string(round->result, "reason"), what));
}

static void account_for_rest(const Checker *checker, Round *round) {
  const Call *call = checker->call;
  for (size_t i = 0; i < round->found->fates->len; i++) {
    const Fate *fate = &g_array_index(round->found->fates, Fate, i);
    if (fate->kind != FATE_CUT && fate->kind != FATE_STUCK) continue;
    const bool matters =
        fate->kind == FATE_STUCK ? !round->is_stuck : result_verdict(round->result) == VERDICT_PROVED;
    const Answer happens = matters && !fate->lacks_budget ? is_real(checker, fate) : ANSWER_UNKNOWN;
    if (happens == ANSWER_NO) continue;
    round->is_stuck |= fate->kind == FATE_STUCK && happens == ANSWER_YES;
    round->lacks_budget |= fate->kind == FATE_STUCK && !round->is_stuck;
    g_autofree char *what = fate_describe(call, fate);
    g_autofree char *reason = g_strconcat(fate->kind == FATE_CUT ? "not checked where " : "", what, NULL);
    result_weaken(round->result, fate->kind == FATE_CUT ? VERDICT_BOUNDED : VERDICT_UNKNOWN, reason);
    if (matters && fate->kind == FATE_CUT) name_another_cut(checker, round, fate);
    round->is_deepenable |= fate->is_bound;
    round->lacks_budget |= fate->lacks_budget;
  }
  if (result_verdict(round->result) == VERDICT_BOUNDED && !any_returns(checker, round->found->fates)) {
    g_autofree char *reason =
        g_strconcat("no path was followed to its end: ", result_string(round->result, "reason"), NULL);
    result_weaken(round->result, VERDICT_UNKNOWN, reason);
  }
}

/* Code that has nothing to summarise can take any budget, since its buffers have no bound here. So the search
 * goes on past a small part of that only if it has made a summary. */
static Exploration *explore_warily(Call *call, Bounds bounds, Budget *budget, bool *has_stopped_early) {
  Budget probe = budget_capped(budget, PROBE_UNITS);
  g_autoptr(Exploration) found = call_explore(call, bounds, &probe);
  const bool is_short = probe.spent >= PROBE_UNITS / 2;
  *has_stopped_early = is_short && !found->summarised;
  if (!is_short || !found->summarised) return g_steal_pointer(&found);
  g_clear_pointer(&found, exploration_free);
  return call_explore(call, bounds, budget);
}

Round round_run(const Checker *checker, Bounds bounds) {
  Budget budget = budget_share(checker->budget, SEARCH_SHARE);
  Round round = {.result = result_new(checker->call->function.name, VERDICT_PROVED),
                 .is_single = bounds.singly};
  round.found = bounds.is_wary ? explore_warily(checker->call, bounds, &budget, &round.has_stopped_early)
                               : call_explore(checker->call, bounds, &budget);
  if (bounds.summaries && !exploration_is_complete(round.found)) {
    result_weaken(round.result, VERDICT_UNKNOWN, "not all of its loops have summaries");
    return round;
  }
  decide_all(checker, &round);
  account_for_rest(checker, &round);
  return round;
}
