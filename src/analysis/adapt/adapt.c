#include "analysis/adapt/adapt_private.h"
#include "analysis/compare/compare.h"
#include <string.h>

static const double EXPLORE_SHARE = 0.2, CONFIRM_SHARE = 0.6;

/* The search with one function at hand. */
typedef struct {
  Budget *budget;
  json_t *result; /* of the last wrapper that was checked */
  Wrapper wrapper;
} Attempt;

json_t *verdict_because(const Adaptation *adaptation, Verdict verdict, json_t *reason) {
  json_t *result = result_new(adaptation->wanted.function.name, verdict);
  json_object_set_new(result, "reason", reason);
  return result;
}

static Subject *open_subject(const Adaptation *adaptation, const char *binary, const char *header,
                             Terms *terms, Solver *solver, GError **error) {
  Subject *subject = subject_open(binary, header, terms, solver, &adaptation->request->options, error);
  return subject ? arena_adopt(adaptation->arena, subject, (GDestroyNotify)subject_free) : NULL;
}

static Call *open_call(Subject *subject, const Function *function, Arena *arena) {
  const CallOptions options = behaviour_options(function->contract, arena);
  return arena_adopt(arena, call_new(subject, function, &options), (GDestroyNotify)call_free);
}

/* A wanted contract is read for the target of the binary at hand. */
static bool open_wanted_contract(Adaptation *adaptation, GError **error) {
  const AdaptRequest *request = adaptation->request;
  Wanted *wanted = &adaptation->wanted;
  Subject *subject = wanted->subject = adaptation->at_hand;
  ContractFile *own = subject->contracts;
  if (!subject_read_contracts(subject, request->wanted_file, error)) return false;
  wanted->contracts = subject->contracts;
  wanted->function =
      (Function){.name = request->wanted,
                 .contract = contract_given(subject->contracts, request->wanted, request->given, error)};
  subject->contracts = own;
  const Contract *contract = wanted->function.contract;
  return contract &&
         (contract->unsupported || contract->ensures_count ||
          error_at(error, contract->place, "%s has no `ensures` clause, so nothing says what is wanted",
                   request->wanted));
}

static bool open_wanted_function(Adaptation *adaptation, GError **error) {
  const AdaptRequest *request = adaptation->request;
  Wanted *wanted = &adaptation->wanted;
  Subject *at_hand = adaptation->at_hand;

  const bool is_shared = g_str_equal(request->wanted_file, request->binary) &&
                         g_str_equal(request->wanted_header, request->header);
  wanted->subject = is_shared ? at_hand
                              : open_subject(adaptation, request->wanted_file, request->wanted_header,
                                             at_hand->terms, at_hand->solver, error);
  if (!wanted->subject || !subjects_share_target(wanted->subject, at_hand, error) ||
      !subject_function(wanted->subject, request->wanted, &wanted->function, error))
    return false;
  wanted->contracts = wanted->subject->contracts;
  wanted->function.contract =
      contract_given(wanted->subject->contracts, wanted->function.contract->function, request->given, error);
  return wanted->function.contract;
}

static bool open_wanted(Adaptation *adaptation, GError **error) {
  Wanted *wanted = &adaptation->wanted;
  const bool is_contract = g_str_has_suffix(adaptation->request->wanted_file, ".h");
  if (!(is_contract ? open_wanted_contract : open_wanted_function)(adaptation, error)) return false;
  const Contract *contract = wanted->function.contract;
  if (contract->type->is_variadic)
    return error_at(error, contract->place, "a wrapper cannot pass on the variable arguments of %s",
                    contract->function);
  wanted->call = open_call(wanted->subject, &wanted->function, adaptation->arena);
  if (wanted->call->obstacle) return true;
  if (!call_admits_inputs(wanted->call, error)) return false;
  Budget share = budget_share(adaptation->budget, EXPLORE_SHARE);
  if (!is_contract) wanted->behaviour = behaviour_explore(wanted->call, &share);
  return true;
}

/* The final check sees only machine code, and so not the precondition of the function at hand. */
static void check_admission(const Problem *problem, json_t *result) {
  const Term refused = term_not(problem->terms, problem_fill_chosen(problem, problem->admits));
  if (result_verdict(result) > VERDICT_BOUNDED ||
      solver_may_hold(problem->solver, problem->domain, refused, NULL) == ANSWER_NO)
    return;
  const bool holds_within_bounds =
      solver_may_hold(problem->solver, problem->path, refused, NULL) == ANSWER_NO;
  result_weaken(
      result, holds_within_bounds ? VERDICT_BOUNDED : VERDICT_UNKNOWN,
      arena_printf(problem->arena, "a likely wrapper was not shown to meet the precondition of %s%s",
                   problem->at_hand->call->function.name, holds_within_bounds ? " beyond the bounds" : ""));
}

static Answer confirm(void *context, const Problem *problem, Model **counterexample) {
  Attempt *attempt = context;
  Budget share = budget_share(attempt->budget, CONFIRM_SHARE);
  attempt->wrapper = wrapper_write(problem);
  json_decref(attempt->result);
  attempt->result = wrapper_confirm(problem, &attempt->wrapper, &share, counterexample);
  check_admission(problem, attempt->result);
  const Verdict verdict = result_verdict(attempt->result);
  return verdict <= VERDICT_BOUNDED ? ANSWER_YES : verdict == VERDICT_VIOLATED ? ANSWER_NO : ANSWER_UNKNOWN;
}

static json_t *describe_failure(const Adaptation *adaptation, const Problem *problem, const Attempt *attempt,
                                Answer answer) {
  const char *name = problem->at_hand->call->function.name, *shortfall = problem->at_hand->summary->shortfall;
  const Behaviour *wanted = adaptation->wanted.behaviour;
  if (answer == ANSWER_NO && !shortfall && !problem->blind_spot)
    return verdict_because(
        adaptation, VERDICT_NONE,
        result_text(
            "the grammar, of one simple operation for each argument and result, holds no wrapper%s",
            problem->copied
                ? arena_printf(
                      problem->arena,
                      "; one would copy *%s, so a `requires` may have to make that valid and separate",
                      problem->copied)
                : ""));
  const char *finding =
      result_string(json_array_get(json_object_get(attempt->result, "findings"), 0), "message");
  json_t *reason =
      finding           ? result_text("the best wrapper found is wrong: %s", finding)
      : attempt->result ? json_incref(json_object_get(attempt->result, "reason"))
      : shortfall ? result_text("no wrapper was found, but %s was not explored where %s", name, shortfall)
      : answer == ANSWER_NO ? result_text("no wrapper was found, but %s", problem->blind_spot)
      : wanted && term_is_false(problem->terms, wanted->returns)
          ? result_text("no path of %s was followed to a return", adaptation->wanted.function.name)
          : json_string("no wrapper was found within the budget");
  return verdict_because(adaptation, VERDICT_UNKNOWN, reason);
}

static json_t *describe_success(const Problem *problem, const Attempt *attempt) {
  json_t *result = result_new(problem->wanted->function.name, result_verdict(attempt->result));
  json_object_update_new(result, json_pack("{s:O*, s:O*, s:o, s:o}", "reason",
                                           json_object_get(attempt->result, "reason"), "assumptions",
                                           json_object_get(attempt->result, "assumptions"), "adaptor",
                                           result_text("%s", attempt->wrapper.function), "source",
                                           result_text("%s", attempt->wrapper.file)));
  contract_derive(result, problem, attempt->budget);
  return result;
}

/* The globals that the wanted contract names are inputs of the function at hand too. */
Call *open_at_hand(const Adaptation *adaptation, Function function, Arena *arena) {
  const Contract *wanted = adaptation->wanted.function.contract;
  g_autoptr(GString) mentions = g_string_new("");
  for (size_t i = 0; i < wanted->global_count; i++)
    g_string_append_printf(mentions, "requires &%s != \\null;", wanted->globals[i].name);
  const Contract *widened =
      mentions->len ? contract_file_lower_with(adaptation->at_hand->contracts, function.contract->function,
                                               mentions->str, "globals", NULL)
                    : NULL;
  if (widened) function.contract = widened;
  return open_call(adaptation->at_hand, &function, arena);
}

json_t *adapt_from(const Adaptation *adaptation, const Function *function, Budget *budget) {
  g_autoptr(Arena) arena = arena_new();
  Call *call = open_at_hand(adaptation, *function, arena);
  if (call->obstacle)
    return verdict_because(adaptation, VERDICT_UNKNOWN,
                           result_text("%s: %s", function->name, call->obstacle));
  Budget share = budget_share(budget, EXPLORE_SHARE);
  Problem *problem = problem_new(&adaptation->wanted, behaviour_explore(call, &share));
  Attempt attempt = {.budget = budget};
  const Answer answer = adaptor_search(&(AdaptorSearch){problem, budget, false, confirm, &attempt});
  json_t *result = answer == ANSWER_YES ? describe_success(problem, &attempt)
                                        : describe_failure(adaptation, problem, &attempt, answer);
  json_decref(attempt.result);
  return result;
}

static json_t *adapt_in(Adaptation *adaptation, Terms *terms, Solver *solver, GError **error) {
  const AdaptRequest *request = adaptation->request;
  Function function;
  adaptation->at_hand = open_subject(adaptation, request->binary, request->header, terms, solver, error);
  if (!adaptation->at_hand ||
      (request->at_hand && !subject_function(adaptation->at_hand, request->at_hand, &function, error)) ||
      !open_wanted(adaptation, error))
    return NULL;
  const char *obstacle = adaptation->wanted.call->obstacle;
  if (obstacle) return verdict_because(adaptation, VERDICT_UNKNOWN, result_text("%s", obstacle));
  return request->at_hand ? adapt_from(adaptation, &function, adaptation->budget)
                          : adapt_from_any(adaptation, error);
}

json_t *adapt_function(const AdaptRequest *request, Budget *budget, GError **error) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  g_autoptr(Arena) arena = arena_new();
  solver_set_budget(solver, budget);
  json_t *result =
      adapt_in(&(Adaptation){.request = request, .arena = arena, .budget = budget}, terms, solver, error);
  if (result && request->at_hand) json_object_set_new(result, "at_hand", result_text("%s", request->at_hand));
  return result;
}
