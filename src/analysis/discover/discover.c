#include "analysis/compare/leaves.h"
#include "analysis/discover/discover_private.h"
#include "base/containers.h"

enum { FEW_SAMPLES = 32 };
static const double STUDY_SHARE = 0.6, DOUBT_SHARE = 0.1, BUFFERS_SHARE = 0.5, PRECONDITION_SHARE = 0.4,
                    DESCRIPTION_SHARE = 0.5, RATING_SHARE = 0.1;

typedef struct {
  Subject *subject;
  const Function *function;
  const DiscoverRequest *request;
  Budget *budget;
  json_t *result;
  Draft draft;
  const char *globals; /* clauses that make inputs of the declared globals that it uses */
  CallOptions options;
  Buffers buffers;
  Study *study; /* under the draft's preconditions */
} Discovery;

static bool give_up(const Discovery *discovery, Verdict verdict, const char *reason) {
  result_set_verdict(discovery->result, verdict);
  json_object_set_new(discovery->result, "reason", result_text("%s", reason));
  return false;
}

static const char *clauses_so_far(const Discovery *discovery) {
  Arena *arena = discovery->draft.arena;
  return arena_printf(arena, "%s%s", discovery->globals,
                      clauses_text("requires", discovery->draft.requires, arena));
}

static bool study_again(Discovery *discovery) {
  g_autoptr(GError) error = NULL;
  Budget share = budget_share(discovery->budget, STUDY_SHARE);
  study_free(discovery->study);
  discovery->study = study_without_samples(discovery->subject, discovery->function, clauses_so_far(discovery),
                                           &discovery->options, &share, &error);
  if (!discovery->study) return give_up(discovery, VERDICT_UNKNOWN, error->message);
  study_sample(discovery->study, term_truth(discovery->study->terms, true),
               discovery->options.is_hard ? FEW_SAMPLES : SAMPLE_COUNT, discovery->budget);
  return true;
}

/* Whether the search reached no return, or left a failure that the solver can neither confirm nor rule out.
 */
static bool is_too_hard(const Study *study, Budget *budget) {
  const Summary *summary = study->summary;
  if (summary->lacks_budget && !summary->surely_returns) return true;
  Budget share = budget_share(budget, DOUBT_SHARE);
  for (size_t i = 0; i < summary->found->fates->len; i++) {
    const Fate *fate = &g_array_index(summary->found->fates, Fate, i);
    if (fate->is_doubtful && (fate->kind == FATE_FAULTED || fate->kind == FATE_STUCK) &&
        (summary->lacks_budget || study_may_hold(study, path_since(study->solver, fate->path, study->path),
                                                 &share, NULL) == ANSWER_UNKNOWN))
      return true;
  }
  return false;
}

/* Once merged paths have proved too hard, all later searches follow paths singly. */
static bool restudy(Discovery *discovery) {
  if (!study_again(discovery)) return false;
  if (discovery->options.is_hard || !is_too_hard(discovery->study, discovery->budget)) return true;
  discovery->options.is_hard = true;
  return study_again(discovery);
}

static bool may_fault(const Discovery *discovery) {
  return !term_is_false(discovery->study->terms, discovery->study->summary->faults);
}

static bool has_pointer(const Study *study) {
  for (size_t i = 0; i < study->inputs->len; i++)
    if (quantity_is_pointer(study_input(study, i))) return true;
  return false;
}

static bool require_buffers(Discovery *discovery, BufferSearch *search) {
  const char *before = clauses_so_far(discovery);
  g_ptr_array_set_size(discovery->draft.requires, discovery->request->given != NULL);
  Budget share = budget_share(discovery->budget, BUFFERS_SHARE);
  discovery->buffers = buffers_extend(search, clauses_so_far(discovery), &share);
  g_ptr_array_extend(discovery->draft.requires, discovery->buffers.requires, NULL, NULL);
  discovery->options.is_hard |= buffers_are_hard(search);
  return (discovery->study->summary && g_str_equal(before, clauses_so_far(discovery))) || restudy(discovery);
}

/* Globals show only once the pointers are valid, and may be pointers themselves. */
static bool require_memory(Discovery *discovery) {
  Arena *arena = discovery->draft.arena;
  BufferSearch *search = buffers_start(discovery->subject, discovery->function, NULL, arena);
  if (!(has_pointer(discovery->study) ? require_buffers(discovery, search) : restudy(discovery)))
    return false;
  for (unsigned round = 0; round < 2; round++) {
    const char *globals = effects_name_globals(discovery->study, arena);
    if (strlen(globals) <= strlen(discovery->globals)) break;
    discovery->globals = globals;
    if (!restudy(discovery) ||
        (may_fault(discovery) && has_pointer(discovery->study) && !require_buffers(discovery, search)))
      return false;
  }
  return true;
}

/* What is found then holds in any state, unless some states make it fault. */
static bool forget_hidden_state(Discovery *discovery) {
  const GArray *hidden = effects_hidden_state(discovery->study, discovery->draft.arena);
  if (!hidden->len || discovery->options.is_hard) return true;
  g_autoptr(Study) other = g_steal_pointer(&discovery->study);
  discovery->options.loosened = hidden;
  if (!study_again(discovery)) return false;
  const Summary *before = other->summary, *after = discovery->study->summary;
  if ((!may_fault(discovery) || term_same(before->faults, after->faults)) &&
      (before->shortfall || !after->shortfall) && after->lacks_budget <= before->lacks_budget &&
      after->is_stuck <= before->is_stuck)
    return true;
  discovery->options.loosened = NULL;
  study_free(discovery->study);
  discovery->study = g_steal_pointer(&other);
  return true;
}

static const char *first_fault(const Study *study) {
  const GArray *fates = study->summary->found->fates;
  for (size_t i = 0; i < fates->len; i++)
    if (g_array_index(fates, Fate, i).kind == FATE_FAULTED ||
        g_array_index(fates, Fate, i).kind == FATE_STUCK)
      return arena_printf(study->arena, "%.*s", (int)strcspn(g_array_index(fates, Fate, i).what, ","),
                          g_array_index(fates, Fate, i).what);
  return "faults";
}

/* The guarantee was seen to hold nowhere, but only where it is decided, in the state and with the memory that
 * were studied. */
static bool explain_emptiness(const Discovery *discovery) {
  const Study *study = discovery->study;
  const Phrase fails = study_guarantee(study, "!(%s)", discovery->request->such_that);
  if (!fails.text || !study_proves(study, term_implies(study->terms, study->summary->returns, fails.term),
                                   discovery->budget))
    return give_up(discovery, VERDICT_UNKNOWN, "the guarantee fails or is undecided on each input");
  if (effects_rest_on_first_call(study))
    return give_up(discovery, VERDICT_UNKNOWN,
                   "the guarantee holds on no first call, but calls change the state");
  const char *reason = "the guarantee holds on no input";
  const GPtrArray *memory = discovery->buffers.requires;
  for (size_t i = 0; i < memory->len; i++)
    reason = arena_printf(study->arena, "%s %s %s", reason, i ? "&&" : "with",
                          condition_operand(study->arena, memory->pdata[i]));
  return give_up(discovery, VERDICT_NONE, reason);
}

static bool explain_lack_of_range(const Discovery *discovery, Goal goal) {
  const Study *study = discovery->study;
  const bool is_empty = study_may_hold(study, goal.wanted, discovery->budget, NULL) == ANSWER_NO;
  if (is_empty && study->summary->shortfall)
    return give_up(discovery, VERDICT_UNKNOWN, study->summary->shortfall);
  if (discovery->request->such_that && !term_is_false(study->terms, study->summary->returns))
    return is_empty
               ? explain_emptiness(discovery)
               : give_up(discovery, VERDICT_UNKNOWN, "no short precondition for the guarantee was found");
  return give_up(discovery, VERDICT_UNKNOWN,
                 arena_printf(study->arena, "it %s, and no precondition was found that prevents that",
                              first_fault(study)));
}

static bool require_values(Discovery *discovery) {
  const Study *study = discovery->study;
  const char *guarantee = discovery->request->such_that;
  const Term achieved = guarantee ? term_and(study->terms, study->summary->returns,
                                             study_guarantee(study, "%s", guarantee).term)
                                  : study->summary->returns;
  const Goal goal = goal_of(study, achieved, achieved);
  Budget share = budget_share(discovery->budget, PRECONDITION_SHARE);
  if (!guarantee && !may_fault(discovery) && !study->summary->is_stuck) return true;
  if (!term_is_false(study->terms, achieved) &&
      study_may_hold(study, term_not(study->terms, goal.allowed), &share, NULL) == ANSWER_NO)
    return true;
  Precondition found;
  share = budget_share(discovery->budget, PRECONDITION_SHARE);
  if (!preconditions_find(study, goal, &share, &found, 1)) return explain_lack_of_range(discovery, goal);
  share = budget_share(discovery->budget, RATING_SHARE);
  precondition_rate(study, goal, found.phrase, &share, discovery->result);
  /* What is required of memory may exclude good inputs too. */
  if (discovery->buffers.requires->len && json_is_true(json_object_get(discovery->result, "weakest")))
    json_object_set_new(discovery->result, "weakest", json_null());
  if (found.guesses_extent)
    result_append(
        discovery->result, "warnings",
        json_string(
            "no symbol gives the extent of the table that it reads, so the range of its index is a guess"));
  g_ptr_array_add(discovery->draft.requires, arena_string(discovery->draft.arena, found.phrase.text));
  return restudy(discovery);
}

/* Quantities leave out wide numbers, long arrays, and all of a union but its first member. */
static bool covers_result(const Study *study, const GArray *parts) {
  const GArray *leaves = leaves_of(study->contract->type->target, study->arena);
  FOR_EACH (const Leaf, leaf, leaves)
    if (leaf->type->kind == TYPE_UNION || leaf->type->kind == TYPE_ARRAY) return false;
  return parts->len == leaves->len;
}

static void describe_outputs(Discovery *discovery, Budget *budget) {
  const Study *study = discovery->study;
  Draft *draft = &discovery->draft;
  GArray *outputs = study_array(study, sizeof(Quantity));
  if (study->summary->result.id)
    quantities_add(outputs, study->terms, study->arena,
                   (Quantity){.text = "\\result",
                              .type = study->contract->type->target,
                              .term = study->summary->result});
  draft->is_exact = !study->summary->shortfall && covers_result(study, outputs);
  const GArray *changed = effects_find(study, &discovery->buffers, draft, budget);
  g_array_append_vals(outputs, changed->data, changed->len);
  const bool has_question = discovery->request->such_that || discovery->request->error_against;
  if (has_question || discovery->options.is_hard || term_is_false(study->terms, study->summary->returns) ||
      effects_rest_on_first_call(study)) {
    draft->is_exact = false;
    return;
  }
  for (size_t i = 0; i < outputs->len; i++) {
    const Quantity *output = &g_array_index(outputs, Quantity, i);
    Budget own = budget_share(budget, 1.0 / (double)(outputs->len - i)), exact = budget_share(&own, 0.7);
    if (cases_add(study, output, draft, &exact)) continue;
    draft->is_exact = false;
    exact = budget_share(&own, 0.7);
    if (!aliases_add(study, clauses_so_far(discovery), output, draft, &exact))
      facts_add(study, output, draft, &own);
  }
  facts_add_for_buffers(study, &discovery->buffers, draft, budget);
}

static void describe_behavior(Discovery *discovery) {
  const DiscoverRequest *request = discovery->request;
  Budget share = budget_share(discovery->budget, DESCRIPTION_SHARE);
  solver_set_budget(discovery->subject->solver, &share);
  describe_outputs(discovery, &share);
  if (request->such_that) g_ptr_array_add(discovery->draft.ensures, (char *)request->such_that);
  if (request->error_against)
    json_object_set_new(discovery->result, "error",
                        deviation_add(discovery->study, request->error_against, &discovery->draft, &share));
  solver_set_budget(discovery->subject->solver, discovery->budget);
  if (budget_exhausted(&share))
    result_append(discovery->result, "warnings",
                  json_string("the budget ended during the search; this is what was confirmed by then"));
}

static bool lacks_answer(const Discovery *discovery) {
  const DiscoverRequest *request = discovery->request;
  const json_t *error = json_object_get(discovery->result, "error");
  return discovery->draft.ensures->len < (request->such_that ? 1U : 0U) + (error ? 1U : 0U);
}

static void confirm(Discovery *discovery) {
  json_auto_t *checked = draft_confirm(&discovery->draft, discovery->study, discovery->subject,
                                       discovery->function, discovery->budget);
  const char *failure = result_string(json_array_get(json_object_get(checked, "findings"), 0), "message");
  if (!result_confirms(checked)) {
    const char *reason = failure ? arena_printf(discovery->draft.arena,
                                                "no precondition was found that prevents this: %s", failure)
                                 : result_string(checked, "reason");
    give_up(discovery, VERDICT_UNKNOWN,
            reason ? reason : "the precondition that was found could not be checked");
    return;
  }
  if (lacks_answer(discovery)) {
    json_object_set_new(json_object_get(discovery->result, "error"), "bound", json_null());
    give_up(discovery, VERDICT_UNKNOWN,
            discovery->request->error_against ? "no bound on the error was confirmed"
                                              : "the guarantee was not confirmed");
    return;
  }
  static const char *const members[] = {"verdict", "reason", "assumptions", "variant"};
  for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
    if (json_object_get(checked, members[i]))
      json_object_set(discovery->result, members[i], json_object_get(checked, members[i]));
  draft_describe(&discovery->draft, discovery->function->contract, discovery->result);
  if (*discovery->globals) json_object_set_new(discovery->result, "needs_header", json_true());
}

json_t *discover_function(Subject *subject, const Function *function, const DiscoverRequest *request,
                          Budget *budget, GError **error) {
  DiscoverRequest fitted = *request;
  if (!request_fit(subject, function, &fitted, error)) return NULL;
  g_autoptr(Arena) arena = arena_new();
  json_auto_t *result = result_new(function->name, VERDICT_UNKNOWN);
  json_object_set_new(result, "binary", result_text("%s", subject->name));
  Discovery discovery = {.subject = subject,
                         .function = function,
                         .request = &fitted,
                         .budget = budget,
                         .result = result,
                         .draft = draft_new(arena),
                         .globals = "",
                         .buffers = {texts_new(arena), texts_new(arena)}};
  if (fitted.given) g_ptr_array_add(discovery.draft.requires, (char *)fitted.given);
  Budget *outer = solver_set_budget(subject->solver, budget);
  g_autoptr(GError) obstacle = NULL;
  discovery.study = study_of_inputs(subject, function, clauses_so_far(&discovery), NULL, &obstacle);
  if (obstacle) give_up(&discovery, VERDICT_UNKNOWN, obstacle->message);
  const Model *model;
  const bool is_vacuous = !obstacle && solver_may_hold(subject->solver, discovery.study->path,
                                                       term_truth(subject->terms, true), &model) == ANSWER_NO;
  if (!obstacle && !is_vacuous && require_memory(&discovery) && forget_hidden_state(&discovery) &&
      require_values(&discovery)) {
    describe_behavior(&discovery);
    confirm(&discovery);
  }
  study_free(discovery.study);
  solver_set_budget(subject->solver, outer);
  if (is_vacuous) error_set(error, "nothing satisfies the precondition of %s", function->name);
  return is_vacuous ? NULL : json_incref(result);
}
