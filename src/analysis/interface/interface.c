#include "analysis/interface/interface.h"
#include "analysis/interface/guards.h"
#include "analysis/interface/object.h"
#include "analysis/interface/refusals.h"
#include "automata/learn/lstar.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"
#include "automata/lts/write.h"

/* The budget for making guards readable and explaining refusals, which is done even if that for learning has
 * ended. */
enum { NAMING_UNITS = 5000000 };

typedef struct {
  Component *component;
  const InterfaceRequest *request;
  Prover *prover;
  Alphabet *alphabet;
  bool was_split;
  LearnerCounts counts;

  /* The conjecture to report: the last if it was not refuted, else the first that reached the wanted depth.
   */
  Lts *best;
  Survey survey;
  const char *reason;
} Learning;

static bool split_label(void *context, const Trace *word, const Reach *reach) {
  Learning *learning = context;
  Component *component = learning->component;
  learning->was_split = guards_split(component, learning->alphabet, word, reach);
  if (!learning->was_split)
    result_append(
        component->notes, "warnings",
        result_text("%s is refused wherever it can fail, though none of our guards says when it does",
                    component_move(component, word->items[reach->length - 1])->method->name));
  return learning->was_split;
}

static Reply answer_member(void *context, const Trace *word) {
  const Answer answer = prover_is_legal(((Learning *)context)->prover, word);
  return answer == ANSWER_YES ? REPLY_YES : answer == ANSWER_NO ? REPLY_NO : REPLY_UNKNOWN;
}

static Reply answer_review(void *context, const Lts *conjecture, Trace *counterexample) {
  Learning *learning = context;
  const Survey survey = prover_review(learning->prover, conjecture, true, counterexample);
  if (learning->was_split) return REPLY_UNKNOWN;
  const bool stands = survey.kind == SURVEY_COMPLETE ||
                      (survey.kind == SURVEY_BOUNDED && !budget_exhausted(&learning->prover->proof));
  if (!learning->best || (survey.depth >= learning->survey.depth &&
                          (stands || learning->survey.depth < learning->request->depth))) {
    lts_replace(&learning->best, lts_ref(conjecture));
    learning->survey = survey;
  }
  if (survey.kind != SURVEY_REFUTED) return REPLY_YES;
  if (conjecture->states < learning->request->max_states) return REPLY_NO;
  learning->reason = arena_printf(
      learning->component->arena,
      "longer sequences need more than %u states, so the protocol may not be regular", conjecture->states);
  return REPLY_UNKNOWN;
}

/* A split changes the alphabet, so L* begins again. The abstraction stays, unless a guard recalls a new
 * value. */
static void learn(Learning *learning) {
  do {
    learning->was_split = false;
    const guint recalls = learning->component->recalls->len;
    g_clear_pointer(&learning->best, lts_unref);
    Effort effort = {.budget = learning->prover->whole, .memory = effort_default_memory()};
    g_autoptr(Learner) learner =
        learner_new(&(Teacher){learning, answer_member, answer_review}, learning->alphabet, &effort);
    Lts *learned = learner_run(learner);
    if (learned)
      lts_unref(learned);
    else if (effort.stop != STOP_NONE)
      learning->reason = effort_reason(&effort);
    learning->counts.queries += learner_counts(learner).queries;
    learning->counts.conjectures += learner_counts(learner).conjectures;
    if (learning->component->recalls->len > recalls) prover_restart(learning->prover);
  } while (learning->was_split);
}

static void look_up_name(const void *names, Label label, Numbers *images) {
  numbers_add(images, ((const Label *)names)[label]);
}

static bool describe_automaton(const Learning *learning, json_t *result, GError **error) {
  Component *component = learning->component;
  const InterfaceRequest *request = learning->request;
  json_t *described = json_array();
  json_object_set_new(result, "labels", described);
  g_autofree Label *names = guards_name(component, learning->best, described);
  g_autoptr(Lts) named = lts_rename(learning->best, look_up_name, names);
  json_object_set_new(result, "refusals",
                      refusals_explain(learning->prover->follower, component, learning->best, names));
  g_autoptr(Lts) minimal = lts_minimise(named, EQUIVALENCE_TRACE, &(Effort){0});
  g_autofree char *fsp = lts_to_fsp(minimal, component->labels, request->name);
  json_object_set_new(result, "automaton", lts_to_json(minimal, component->labels));
  json_object_set_new(result, "fsp", result_text("%s", fsp));
  for (const char *const *path = request->outputs; *path; path++) {
    if (!lts_write(minimal, component->labels, request->name, *path, error)) return false;
    result_append(result, "files", result_text("%s", *path));
  }
  return true;
}

static json_t *conclude(const Learning *learning) {
  const Component *component = learning->component;
  const bool is_proved = learning->best && learning->survey.kind == SURVEY_COMPLETE;
  json_t *result =
      result_new(component->subject->name, is_proved                                  ? VERDICT_PROVED
                                           : learning->best && learning->survey.depth ? VERDICT_BOUNDED
                                                                                      : VERDICT_UNKNOWN);
  const char *reason = learning->reason              ? learning->reason
                       : learning->prover->abandoned ? learning->prover->abandoned
                                                     : "the budget ended before a proof was found";
  if (!is_proved) json_object_set_new(result, "reason", result_text("%s", reason));
  if (learning->best && (!is_proved || component->shortfall))
    json_object_set_new(result, "depth",
                        json_integer(is_proved ? learning->request->depth : learning->survey.depth));
  json_t *statistics = json_pack("{s:I, s:I}", "queries", (json_int_t)learning->counts.queries, "conjectures",
                                 (json_int_t)learning->counts.conjectures);
  abstraction_describe(learning->prover->abstraction, statistics);
  component_conclude(component, result);
  json_object_set_new(result, "statistics", statistics);
  return result;
}

static bool prepare(Component *component, const InterfaceRequest *request, Alphabet *alphabet,
                    GError **error) {
  const Subject *subject = component->subject;
  if (!component_add_methods(component, request->functions, error)) return false;
  if (!component->methods->len)
    return error_set(error, "%s: it declares no function that %s defines",
                     contract_file_paths(subject->contracts)[0], subject->name);
  for (const char *const *name = contract_file_functions(subject->contracts, false);
       *name && !*request->functions; name++)
    if (!component_defines(component, *name) && !component_imports(component, *name))
      result_append(component->notes, "warnings",
                    result_text("%s is left out, since %s does not define it", *name, subject->name));
  for (const char *const *condition = request->errors; *condition; condition++)
    if (!component_add_error(component, *condition, error)) return false;
  for (size_t i = 0; i < component->methods->len; i++) {
    Method *method = component->methods->pdata[i];
    alphabet_add(alphabet, component_add_move(component, labels_add_internal(component->labels, method->name),
                                              method, term_truth(component->terms, true), (Recall){0})
                               ->label);
  }
  return true;
}

json_t *interface_learn(Subject *subject, const InterfaceRequest *request, Budget *budget, GError **error) {
  for (const char *const *path = request->outputs; *path; path++)
    if (!lts_check_format(*path, error)) return NULL;
  const Type *object;
  if (!object_find(subject->contracts, request->object, request->functions, &object, error)) return NULL;
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(Alphabet) alphabet = alphabet_new();
  g_autoptr(Component) component = component_new(subject, labels, object, budget, error);
  if (!component || !prepare(component, request, alphabet, error)) return NULL;
  g_autoptr(Prover) prover = prover_new(component, request->depth);
  Learning learning = {.component = component, .request = request, .prover = prover, .alphabet = alphabet};
  prover->divided = split_label;
  prover->context = &learning;
  learn(&learning);
  g_autoptr(Lts) best = learning.best;
  Budget naming = budget_start(0, NAMING_UNITS);
  solver_set_budget(subject->solver, &naming);
  json_t *result = conclude(&learning);
  component->budget = &naming;
  if (best && !describe_automaton(&learning, result, error)) g_clear_pointer(&result, json_decref);
  return result;
}
