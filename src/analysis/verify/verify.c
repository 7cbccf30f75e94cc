#include "analysis/verify/verify_private.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"

static bool any(const char *const *list) { return list && *list; }

/* An indexed property is asked for by its own name too. */
static bool is_wanted(const VerifyOptions *options, QuestionKind kind, const char *name, bool *matched) {
  bool wanted = options->kinds >> kind & 1 || (!options->kinds && !any(options->names));
  for (size_t i = 0; name && any(options->names) && options->names[i]; i++)
    if (g_str_has_prefix(name, options->names[i]) && strchr(".", name[strlen(options->names[i])]))
      wanted = matched[i] = true;
  return wanted;
}

static void add_inquiry(Verification *verification, const char *kind, const char *name, Question question) {
  verification->inquiries[verification->count++] =
      (Inquiry){name ? arena_printf(verification->arena, "%s %s", kind, name) : kind, question, NULL};
}

static void add_progress(Verification *verification, ProgressProperty progress) {
  const Alphabet **sets[] = {&progress.actions, &progress.condition};
  for (size_t i = 0; i < G_N_ELEMENTS(sets) && *sets[i]; i++)
    *sets[i] = arena_adopt(verification->arena, alphabet_intersection(*sets[i], verification->visible),
                           (GDestroyNotify)alphabet_free);
  add_inquiry(verification, "progress", progress.name,
              (Question){.kind = QUESTION_PROGRESS, .progress = progress});
}

static bool list_inquiries(Verification *verification, FspModel *model, GError **error) {
  const VerifyOptions *options = verification->options;
  g_autoptr(GArray) progress = fsp_progress(model, error);
  g_autoptr(GArray) assertions = progress ? fsp_assertions(model, error) : NULL;
  if (!assertions) return false;
  verification->inquiries =
      ARENA_NEW(verification->arena, Inquiry, QUESTION_KINDS + progress->len + assertions->len);
  const size_t names = any(options->names) ? g_strv_length((char **)options->names) : 0;
  bool *matched = ARENA_NEW(verification->arena, bool, names);
  if (is_wanted(options, QUESTION_SAFETY, NULL, NULL))
    add_inquiry(verification, "safety", NULL, (Question){.kind = QUESTION_SAFETY});
  if (is_wanted(options, QUESTION_DEADLOCK, NULL, NULL))
    add_inquiry(verification, "deadlock", NULL, (Question){.kind = QUESTION_DEADLOCK});
  if (!progress->len && options->kinds >> QUESTION_PROGRESS & 1)
    add_progress(verification, (ProgressProperty){.actions = verification->visible, .each = true});
  for (guint i = 0; i < progress->len; i++) {
    const ProgressProperty property = g_array_index(progress, ProgressProperty, i);
    if (is_wanted(options, QUESTION_PROGRESS, property.name, matched)) add_progress(verification, property);
  }
  for (guint i = 0; i < assertions->len; i++) {
    const Question question = {QUESTION_ASSERTION, .assertion = g_array_index(assertions, Assertion, i),
                               .fair_choice = !options->unfair};
    if (is_wanted(options, QUESTION_ASSERTION, question.assertion.name, matched))
      add_inquiry(verification, "assert", question.assertion.name, question);
  }
  for (size_t i = 0; i < names; i++)
    if (!matched[i])
      return error_set(error, "the model has no progress property or assertion %s", options->names[i]);
  return verification->count || error_set(error, "the model has no assertions");
}

/* Warns of actions that a property names, but that the target cannot take. */
static void warn_of_strangers(const Verification *verification, const Inquiry *inquiry) {
  const Question *question = &inquiry->question;
  if (question->kind == QUESTION_PROGRESS && !alphabet_size(question->progress.actions))
    result_append(inquiry->result, "warnings", json_string("the target shows none of its actions"));
  if (question->kind == QUESTION_PROGRESS && question->progress.condition &&
      !alphabet_size(question->progress.condition))
    result_append(inquiry->result, "warnings", json_string("the target shows no action of its condition"));
  if (question->kind != QUESTION_ASSERTION) return;
  g_autoptr(Alphabet) strangers = formulas_alphabet(question->assertion.formulas);
  alphabet_remove_all(strangers, verification->system->alphabet);
  if (alphabet_size(strangers))
    result_append(inquiry->result, "warnings",
                  result_text("the target lacks %zu of the actions that it names, such as %s",
                              alphabet_size(strangers),
                              labels_name(verification->labels, alphabet_next(strangers, 0))));
}

static bool may_reach_error(const Verification *verification) {
  if (known_safety(verification) == OUTCOME_HOLDS) return false;
  for (size_t i = 0; i < verification->network->count; i++)
    if (lts_has_error(verification->network->parts[i].lts)) return true;
  return false;
}

/* Progress looks past the steps to ERROR, though a run that takes one stops. */
static void note_ignored_errors(const Verification *verification, const Inquiry *inquiry) {
  if (inquiry->question.kind == QUESTION_PROGRESS && result_verdict(inquiry->result) == VERDICT_PROVED &&
      may_reach_error(verification))
    result_append(inquiry->result, "assumptions", json_string("no step to ERROR is taken"));
}

static void count_states(Verification *verification, json_t *overall) {
  Explorer *explorer = verification_explorer(verification);
  const bool is_complete = explorer_exhaust(explorer, &verification->effort);
  const SearchTally tally = explorer_tally(explorer);
  json_object_set_new(overall, "states", json_integer(tally.states));
  json_object_set_new(overall, "transitions", json_integer((json_int_t)tally.transitions));
  if (is_complete || tally.error) json_object_set_new(overall, "error_reachable", json_boolean(tally.error));
  if (is_complete || tally.deadlock != STATE_NONE)
    json_object_set_new(overall, "deadlock_reachable", json_boolean(tally.deadlock != STATE_NONE));
  if (is_complete) return;
  result_set_verdict(overall, VERDICT_UNKNOWN);
  json_object_set_new(overall, "reason",
                      result_text("%s after %u states", effort_reason(&verification->effort), tally.states));
}

static Lts *load_assumption(Verification *verification, FspModel *model, GError **error) {
  const char *source = verification->options->assumption;
  const bool is_file = g_str_has_suffix(source, ".aut") || g_str_has_suffix(source, ".lts") ||
                       g_str_has_suffix(source, ".fsp");
  g_autoptr(FspModel) file = is_file ? fsp_read(source, verification->labels, NULL, error) : NULL;
  if (is_file && !file) return NULL;
  g_autoptr(Lts) lts = fsp_process(file ? file : model, file ? fsp_default_target(file) : source,
                                   &verification->effort, error);
  if (!lts) return NULL;
  lts_replace(&lts, lts_minimise(lts, EQUIVALENCE_TRACE, &verification->effort));
  if (!lts)
    error_set(error, "%s while the assumption was determinised", effort_reason(&verification->effort));
  return lts ? lts_without_error(lts) : NULL;
}

/* With an assumption, M1 is the first component unless the user says otherwise. */
static bool choose_first_side(Verification *verification, GError **error) {
  const Network *network = verification->network;
  if (any(verification->options->components)) {
    verification->in_first = arena_adopt(
        verification->arena, network_select(network, verification->options->components, error), g_free);
    return verification->in_first != NULL;
  }
  if (!verification->options->assumption) return true;
  bool *in_first = ARENA_NEW(verification->arena, bool, network->count + 1);
  size_t first = 0;
  while (first < network->count && lts_is_property(network->parts[first].lts)) first++;
  in_first[first] = true;
  verification->in_first = in_first;
  return true;
}

static void sum_up(json_t *overall, const json_t *result) {
  const Verdict verdict = result_verdict(result);
  result_set_verdict(overall, verdict_weakest(result_verdict(overall), verdict));
  if (verdict == VERDICT_UNKNOWN && !json_object_get(overall, "reason"))
    json_object_set(overall, "reason", json_object_get(result, "reason"));
  if (verdict == VERDICT_VIOLATED)
    result_append(overall, "violated", json_incref(json_object_get(result, "name")));
  const json_t *assumptions = json_object_get(result, "assumptions");
  for (size_t i = 0; i < json_array_size(assumptions); i++)
    result_append(overall, "assumptions", json_incref(json_array_get(assumptions, i)));
}

static bool answer(Verification *verification, FspModel *model, json_t *results, GError **error) {
  const VerifyOptions *options = verification->options;
  json_t *overall = json_array_get(results, 0);
  verification->visible =
      arena_adopt(verification->arena, network_visible(verification->network, verification->labels),
                  (GDestroyNotify)alphabet_free);
  verification->system = network_system(verification->arena, verification->network);
  if (!list_inquiries(verification, model, error) || !choose_first_side(verification, error)) return false;
  g_autoptr(Lts) assumption = options->assumption ? load_assumption(verification, model, error) : NULL;
  if (options->assumption && !assumption) return false;
  json_t *components = json_array();
  for (const Part *part = verification->network->parts;
       part < verification->network->parts + verification->network->count; part++)
    json_array_append_new(components, json_pack("{s:o, s:I}", "name", result_text("%s", part->name), "states",
                                                (json_int_t)part->lts->states));
  json_object_set_new(overall, "components", components);
  if (options->exhaustive) count_states(verification, overall);
  for (Inquiry *inquiry = verification->inquiries; inquiry < verification->inquiries + verification->count;
       inquiry++) {
    json_auto_t *premises = assumption && inquiry->question.kind == QUESTION_SAFETY
                                ? decide_by_assumption(verification, inquiry, assumption)
                                : NULL;
    if (!inquiry->result) decide_inquiry(verification, inquiry);
    warn_of_strangers(verification, inquiry);
    note_ignored_errors(verification, inquiry);
    sum_up(overall, inquiry->result);
    json_array_append_new(results, inquiry->result);
    json_array_extend(results, premises);
  }
  if (result_verdict(overall) != VERDICT_UNKNOWN) json_object_del(overall, "reason");
  return true;
}

json_t *verify_model(FspModel *model, const VerifyOptions *options, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  Verification verification = {arena, options, fsp_labels(model),
                               .effort = effort_start(options->budget, options->memory)};
  const char *target = options->target ? options->target : fsp_default_target(model);
  json_t *overall = result_new(target, VERDICT_PROVED);
  json_auto_t *results = json_pack("[o]", overall);
  g_autoptr(GError) failure = NULL;
  g_autoptr(Network) network = fsp_network(model, target, &verification.effort, &failure);
  verification.network = network;
  const bool answered = network && answer(&verification, model, results, &failure);
  g_clear_pointer(&verification.explorer, explorer_free);
  if (!answered && !verification.effort.stop) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
  }
  if (!answered) {
    result_set_verdict(overall, VERDICT_UNKNOWN);
    json_object_set_new(overall, "reason", result_text("%s", failure->message));
  }
  fsp_report_warnings(model, overall);
  return json_incref(results);
}
