/* Counterexamples as JSON. Each is replayed on the parts first. */
#include "analysis/verify/verify_private.h"
#include "automata/lts/write.h"
#include "automata/search/replay.h"

json_t *steps_to_json(const Verification *verification, const Trace *trace) {
  const Network *network = verification->network;
  json_t *steps = json_array();
  for (size_t i = 0; i < trace->count; i++) {
    const Label label = trace->items[i];
    json_t *takers = json_array();
    for (const Part *part = network->parts; part < network->parts + network->count; part++)
      if (alphabet_has(part->lts->alphabet, label))
        json_array_append_new(takers, result_text("%s", part->name));
    json_t *step =
        json_pack("{s:o, s:o}", "action", result_text("%s", labels_name(verification->labels, label)),
                  "components", takers);
    if (!alphabet_has(verification->visible, label)) json_object_set_new(step, "hidden", json_true());
    json_array_append_new(steps, step);
  }
  return steps;
}

/* Notes at each step which of the named fluents hold after it. */
static void add_fluents(const Formulas *formulas, const Trace *run, json_t *steps) {
  for (uint32_t number = 0; number < formulas_fluent_count(formulas); number++) {
    const Fluent *fluent = formulas_fluent(formulas, number);
    bool holds = fluent->initially;
    for (size_t i = 0; fluent->name && i < run->count; i++) {
      holds = fluent_after(fluent, holds, run->items[i]);
      if (holds) result_append(json_array_get(steps, i), "fluents", result_text("%s", fluent->name));
    }
  }
}

static char *describe_starvation(const Verification *verification, const ProgressProperty *progress,
                                 const Witness *witness) {
  enum { MOST_SHOWN = 8 };
  g_autoptr(Alphabet) starved = alphabet_copy(progress->actions);
  if (witness->terminal) alphabet_remove_all(starved, witness->terminal);
  if (!alphabet_size(starved)) return g_strdup("none of its actions can occur after this trace");
  GString *text = g_string_new("after this trace, none of {");
  size_t shown = 0;
  FOR_EACH_LABEL (label, starved) {
    g_string_append_printf(text, "%s%s", shown ? ", " : "",
                           shown < MOST_SHOWN ? labels_name(verification->labels, label) : "...");
    if (shown++ == MOST_SHOWN) break;
  }
  return g_string_free(g_string_append(text, "} can occur again"), false);
}

static void add_finding(const Verification *verification, const Question *question, const Witness *witness,
                        const Replay *replay, json_t *result) {
  g_autofree char *message = NULL;
  Place place = {0};
  if (question->kind == QUESTION_SAFETY) {
    const Part *culprit = &verification->network->parts[replay->culprit];
    json_object_set_new(result, "component", result_text("%s", culprit->name));
    message = g_strdup_printf(
        lts_is_property(culprit->lts) ? "the property %s is violated" : "%s reaches ERROR", culprit->name);
  } else if (question->kind == QUESTION_DEADLOCK) {
    message = g_strdup("no action is possible after this trace");
  } else if (question->kind == QUESTION_PROGRESS) {
    message = describe_starvation(verification, &question->progress, witness);
    place = question->progress.place;
  } else {
    message = g_strdup_printf("%s is false of %s", question->assertion.name,
                              witness->is_lasso ? "this run" : "every run that starts so");
    place = question->assertion.place;
  }
  result_add_finding(result, place, message);
}

bool add_violation(const Verification *verification, const Question *question, Witness *witness,
                   json_t *result) {
  g_auto(Trace) run = {0};
  numbers_assign(&run, &witness->trace);
  numbers_add_all(&run, witness->cycle.items, witness->cycle.count);
  const Replay replay = network_replay(verification->network, &run);
  if (question->kind == QUESTION_SAFETY ? replay.to_error == SIZE_MAX : replay.followed < run.count)
    return false;
  if (replay.must_fail && (question->kind == QUESTION_DEADLOCK || question->kind == QUESTION_PROGRESS))
    return false;
  /* Priorities may rule out an earlier error. */
  if (question->kind == QUESTION_SAFETY && !verification->network->low)
    witness->trace.count = run.count = replay.to_error;
  add_finding(verification, question, witness, &replay, result);
  json_auto_t *steps = steps_to_json(verification, &run);
  if (question->kind == QUESTION_ASSERTION) add_fluents(question->assertion.formulas, &run, steps);
  json_t *trace = json_array(), *cycle = witness->is_lasso ? json_array() : NULL;
  for (size_t i = 0; i < run.count; i++)
    json_array_append(i < witness->trace.count ? trace : cycle, json_array_get(steps, i));
  json_object_set_new(
      result, "counterexample",
      json_pack("{s:o, s:o*, s:o*}", "trace", trace, "cycle", cycle, "terminal_actions",
                witness->terminal ? alphabet_to_json(witness->terminal, verification->labels) : NULL));
  return true;
}
