/* Steps an interface along calls, and reads them from a trace. */
#include "analysis/conform/history_private.h"
#include "base/file.h"
#include "contract/syntax.h"
#include "logic/solver/solver.h"
#include <string.h>

enum { CALLS_SHOWN = 12, MOST_ARGUMENTS = 64 };

bool history_start(History *history, const Referee *referee, const char *name, GError **error) {
  const Protocol *protocol = referee->protocol;
  g_autofree char *short_name = g_path_get_basename(name);
  *history = (History){referee, g_ptr_array_new(),
                       g_array_set_size(g_array_new(false, true, sizeof(uint64_t)), protocol->actions->len),
                       protocol->assumption.lts->initial, .result = result_new(short_name, VERDICT_PROVED)};
  FOR_EACH_ACTION (action, protocol) {
    if (referee->header && action->kind == ACTION_CALL &&
        !contract_file_lower(referee->header, action->name, NULL))
      return action_refuse(protocol, action, referee->header, error);
    const Contract *guard =
        action->guard && referee->header ? action_guard(protocol, action, referee->header, error) : NULL;
    if (action->guard && referee->header && !guard) return false;
    g_ptr_array_add(history->guards, (Contract *)guard);
  }
  return true;
}

void history_clear(History *history) {
  g_clear_pointer(&history->guards, g_ptr_array_unref);
  g_clear_pointer(&history->recalled, g_array_unref);
  g_queue_clear_full(&history->recent, g_free);
  json_decref(history->result);
}

static Answer meets(const History *history, const Contract *guard, const Sighting *sighting) {
  Terms *terms = history->referee->terms;
  if (!guard) return ANSWER_UNKNOWN;
  Term holds = guard->requires->holds,
       doubt = guard->requires->doubt.id ? guard->requires->doubt : term_truth(terms, false);
  for (size_t i = 0; i < MIN(guard->parameter_count, sighting->count); i++) {
    const Parameter *parameter = &guard->parameters[i];
    if (!type_is_integral(parameter->type) && parameter->type->kind != TYPE_POINTER) break;
    const Term value = term_constant(terms, type_width(parameter->type), sighting->arguments[i]);
    holds = term_replace(terms, holds, parameter->value, value);
    doubt = term_replace(terms, doubt, parameter->value, value);
  }
  if (!term_is_false(terms, doubt)) return ANSWER_UNKNOWN;
  return term_is_true(terms, holds) ? ANSWER_YES : term_is_false(terms, holds) ? ANSWER_NO : ANSWER_UNKNOWN;
}

static Answer meets_action(const History *history, size_t position, const Sighting *sighting) {
  const Action *action = &g_array_index(history->referee->protocol->actions, Action, position);
  const Recall *recall = &action->recall;
  if (recall->earlier && recall->parameter >= sighting->count) return ANSWER_UNKNOWN;
  if (recall->earlier) {
    const uint64_t difference =
        sighting->arguments[recall->parameter] ^ g_array_index(history->recalled, uint64_t, position);
    if (!(difference & word_mask(type_width(recall_type(recall)))) != recall->is_equal) return ANSWER_NO;
  }
  return action->guard ? meets(history, history->guards->pdata[position], sighting) : ANSWER_YES;
}

/* False if an argument that is recalled is not known. */
static bool remember_arguments(History *history, const Sighting *sighting) {
  const GArray *actions = history->referee->protocol->actions;
  for (size_t i = 0; i < actions->len; i++) {
    const Recall *recall = &g_array_index(actions, Action, i).recall;
    if (!recall_is_of(recall, sighting->name) || recall->source == RECALL_RESULT) continue;
    if (recall->source >= sighting->count) return false;
    g_array_index(history->recalled, uint64_t, i) = sighting->arguments[recall->source];
  }
  return true;
}

void history_add_result(History *history, const char *function, uint64_t result) {
  const GArray *actions = history->referee->protocol->actions;
  for (size_t i = 0; i < actions->len; i++)
    if (action_recalls_result(&g_array_index(actions, Action, i), function))
      g_array_index(history->recalled, uint64_t, i) = result;
}

static Ruling refuse(History *history, const Sighting *sighting) {
  const Protocol *protocol = history->referee->protocol;
  g_autofree char *offers = rule_offers(&protocol->assumption, history->state, protocol->labels);
  g_autofree char *message =
      g_strdup_printf("call %" G_GUINT64_FORMAT ", %s%s%s, is illegal: %s allows %s there", history->calls,
                      sighting->text, sighting->where ? " from " : "", sighting->where ? sighting->where : "",
                      protocol->assumption.name, offers);
  json_t *finding = result_add_finding(history->result, sighting->place, message);
  json_t *calls = json_array();
  for (const GList *call = history->recent.head; call; call = call->next)
    json_array_append_new(calls, json_pack("{s:o}", "call", result_text("%s", (char *)call->data)));
  json_object_set_new(finding, "calls", calls);
  result_set_verdict(history->result, VERDICT_VIOLATED);
  return SIGHTING_REFUSED;
}

Ruling history_add(History *history, const Sighting *sighting) {
  const Protocol *protocol = history->referee->protocol;
  LtsState next = STATE_NONE;
  bool is_known = false;
  for (size_t i = 0; i < protocol->actions->len && next == STATE_NONE; i++) {
    const Action *action = &g_array_index(protocol->actions, Action, i);
    const bool is_label = g_str_equal(sighting->name, labels_name(protocol->labels, action->label));
    const bool is_call = action->kind == ACTION_CALL && g_str_equal(sighting->name, action->name);
    if (!is_label && !is_call) continue;
    is_known = true;
    const Answer answer = is_call ? meets_action(history, i, sighting) : ANSWER_YES;
    if (answer == ANSWER_UNKNOWN) return SIGHTING_LACKS_ARGUMENTS;
    if (answer == ANSWER_YES) next = rule_step(&protocol->assumption, history->state, action->label);
  }
  if (!is_known) return SIGHTING_FOREIGN;
  if (!remember_arguments(history, sighting)) return SIGHTING_LACKS_ARGUMENTS;
  history->calls++;
  g_queue_push_tail(&history->recent, g_strdup(sighting->text));
  if (history->recent.length > CALLS_SHOWN) g_free(g_queue_pop_head(&history->recent));
  if (next == STATE_NONE) return refuse(history, sighting);
  history->state = next;
  return SIGHTING_ALLOWED;
}

json_t *history_finish(History *history) {
  json_object_set_new(history->result, "calls", json_integer((json_int_t)history->calls));
  return g_steal_pointer(&history->result);
}

/* Reads integers up to the first argument that is none. */
static size_t read_arguments(const char *text, uint64_t *arguments) {
  size_t count = 0;
  for (char *end; count < MOST_ARGUMENTS; text = end + 1) {
    arguments[count] = g_ascii_strtoull(text, &end, 0);
    if (end == text) break;
    end += strspn(end, " \t");
    if (*end != ',') return count + (*end == ')');
    count++;
  }
  return count;
}

static bool add_result(History *history, const char *name, const char *line, Place place, GError **error) {
  const char *close = strrchr(line, ')'), *sign = close ? strchr(close, '=') : NULL;
  char *end = NULL;
  if (sign) history_add_result(history, name, g_ascii_strtoull(sign + 1, &end, 0));
  return (sign && end != sign + 1) ||
         error_at(error, place, "the interface depends on the result of %s, so write it as %s(...) = INTEGER",
                  name, name);
}

/* NAME, NAME(ARGUMENTS) or a label. */
static bool add_call(History *history, const char *line, Place place, GError **error) {
  const size_t length = strcspn(line, "([");
  const bool has_arguments = line[length] == '(';
  g_autofree char *name = g_strchomp(has_arguments ? g_strndup(line, length) : g_strdup(line));
  uint64_t arguments[MOST_ARGUMENTS];
  const Sighting sighting = {
      name, arguments, has_arguments ? read_arguments(line + length + 1, arguments) : 0, line, NULL, place};
  const Ruling ruling = history_add(history, &sighting);
  ContractFile *header = history->referee->header;
  if (ruling == SIGHTING_LACKS_ARGUMENTS)
    return error_at(error, place, "the interface depends on the arguments of %s, so %s", name,
                    header ? "write them as integers for which its guards are defined"
                           : "name the header that declares it");
  if (ruling == SIGHTING_ALLOWED && protocol_recalls_result(history->referee->protocol, name))
    return add_result(history, name, line, place, error);
  return ruling != SIGHTING_FOREIGN || (header && contract_file_clauses(header, name)) ||
         error_at(error, place, "%s names no function of the interface", name);
}

json_t *history_check_trace(const Referee *referee, const char *path, GError **error) {
  g_autofree char *text = file_read_text(path, error);
  g_auto(History) history = {0};
  if (!text || !history_start(&history, referee, path, error)) return NULL;
  g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
  for (unsigned i = 0; lines[i] && result_verdict(history.result) != VERDICT_VIOLATED; i++) {
    const char *line = g_strstrip(lines[i]);
    g_auto(GStrv) calls = g_strsplit_set(*line == '#' ? "" : line, strpbrk(line, "([") ? "\n" : " \t", -1);
    for (char **call = calls; *call && result_verdict(history.result) != VERDICT_VIOLATED; call++)
      if (**call && !add_call(&history, *call, (Place){path, i + 1, 1}, error)) return NULL;
  }
  return history_finish(&history);
}
