/* The part of a monitor that follows an interface. */
#include "analysis/conform/rule_source.h"
#include "analysis/interface/object.h"
#include "analysis/monitor/monitor_private.h"
#include "analysis/monitor/runtime.h"

/* C for the object that a call concerns, which a function that makes one knows only afterwards. */
static const char *find_object(const Monitor *monitor, const Contract *contract, bool *is_new) {
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const Parameter *parameter = &contract->parameters[i];
    if (object_is_behind(parameter->type, monitor->object)) return parameter->name;
    *is_new =
        parameter->type->kind == TYPE_POINTER && object_is_behind(parameter->type->target, monitor->object);
    if (*is_new) return arena_printf(monitor->arena, "(%s ? *%s : 0)", parameter->name, parameter->name);
  }
  *is_new = object_is_behind(contract->type->target, monitor->object);
  return *is_new ? "proviso_result" : "0";
}

const Action *protocol_find_action(const Protocol *protocol, const char *function) {
  if (protocol)
    FOR_EACH_ACTION (action, protocol)
      if (g_str_equal(action->name, function)) return action;
  return NULL;
}

static bool add_guard(const Monitor *monitor, Wrapper *wrapper, const Action *action, const char *choice,
                      GError **error) {
  const Protocol *protocol = monitor->request->protocol;
  if (!action_guard(protocol, action, wrapper->header, error)) return false;
  const GPtrArray *clauses =
      contract_file_parse(wrapper->header, action->name,
                          arena_printf(monitor->arena, "requires %s;", action->guard), "guard", error);
  if (!clauses) return false;
  const ClauseSyntax *clause = clauses->pdata[0];
  const char *obstacle =
      translate_test(wrapper,
                     &(Test){clause->items->pdata[0], clause->prototype, .expected = true, .then = choice},
                     wrapper->before)
          .obstacle;
  return !obstacle || error_at(error, action->place, "the guard of the action %s cannot be checked: %s",
                               labels_name(protocol->labels, action->label), obstacle);
}

static const char *recall_test(const Monitor *monitor, const Contract *contract, const Action *action,
                               size_t position) {
  const Recall *recall = &action->recall;
  if (!recall->earlier || !g_str_equal(action->name, contract->function)) return "";
  return arena_printf(monitor->arena, "if ((uint64_t)%s %s proviso_recalled[%zu]) ",
                      contract->parameters[recall->parameter].name, recall->is_equal ? "==" : "!=", position);
}

static void add_memos(const Monitor *monitor, const Wrapper *wrapper, GString *after) {
  const GArray *actions = monitor->request->protocol->actions;
  for (size_t i = 0; i < actions->len; i++) {
    const Recall *recall = &g_array_index(actions, Action, i).recall;
    if (recall_is_of(recall, wrapper->contract->function))
      g_string_append_printf(after, "  if (!proviso_depth) proviso_recalled[%zu] = (uint64_t)%s;\n", i,
                             recall->source == RECALL_RESULT
                                 ? "proviso_result"
                                 : wrapper->contract->parameters[recall->source].name);
  }
}

bool monitor_add_step(const Monitor *monitor, Wrapper *wrapper, GString *after, GError **error) {
  const Protocol *protocol = monitor->request->protocol;
  const char *function = wrapper->contract->function;
  size_t count = 0;
  FOR_EACH_ACTION (action, protocol) count += g_str_equal(action->name, function);
  g_string_append_printf(wrapper->before, "  int proviso_actions[%zu] = {0}, proviso_count = 0;\n", count);
  for (size_t i = 0; i < protocol->actions->len; i++) {
    const Action *action = &g_array_index(protocol->actions, Action, i);
    const char *choice = arena_printf(monitor->arena, "%sproviso_actions[proviso_count++] = %zu;",
                                      recall_test(monitor, wrapper->contract, action, i), i);
    if (!g_str_equal(action->name, function)) continue;
    if (!action->guard)
      g_string_append_printf(wrapper->before, "  %s\n", choice);
    else if (!add_guard(monitor, wrapper, action, choice, error))
      return false;
  }
  bool is_new = false;
  const char *object = find_object(monitor, wrapper->contract, &is_new);
  const char *step = arena_printf(
      monitor->arena,
      "  if (!proviso_depth) proviso_step(\"%s\", proviso_actions, proviso_count, (uintptr_t)%s, %d);\n",
      function, object, is_new);
  g_string_append_printf(wrapper->before, "%s  proviso_depth++;\n", is_new ? "" : step);
  g_string_prepend(g_string_prepend(after, is_new ? step : ""), "  proviso_depth--;\n");
  add_memos(monitor, wrapper, after);
  return true;
}

void monitor_add_automaton(const Monitor *monitor, GString *source) {
  const Protocol *protocol = monitor->request->protocol;
  const Rule *rule = &protocol->assumption;
  g_string_append_printf(source, "\nstatic const char proviso_model[] = %s;\n",
                         source_string(monitor->arena, rule->name));
  source_add_table(source, protocol, rule, "proviso_table");
  g_string_append_printf(source, "__attribute__((unused)) static uint64_t proviso_recalled[%u];\n",
                         protocol->actions->len);
  g_string_append(source, "static const char *const proviso_offers[] = {\n");
  for (LtsState state = 0; state < rule->lts->states; state++) {
    g_autofree char *offers = rule_offers(rule, state, protocol->labels);
    g_string_append_printf(
        source, "  %s,\n",
        source_string(monitor->arena, arena_printf(monitor->arena, "(it allows %s here)", offers)));
  }
  g_string_append(g_string_append(source, "};\n"), RUNTIME_INTERFACE);
}
