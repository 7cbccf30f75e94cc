#include "analysis/conform/scenario.h"

static const char *spell_value(const Component *component, const Type *type, const Model *model, Term input) {
  Arena *arena = component->arena;
  if (type_is_integral(type) && type->size <= sizeof(uint64_t)) {
    const uint64_t word = model_word(model, input);
    const int64_t number = word_signed(word, type_width(type));
    if (!type->is_signed)
      return arena_printf(arena, "%" G_GUINT64_FORMAT "%s", word, word > INT32_MAX ? "u" : "");
    return number == INT64_MIN ? "-9223372036854775807 - 1"
                               : arena_printf(arena, "%" G_GINT64_FORMAT, number);
  }
  g_autoptr(GString) bytes = g_string_new(NULL);
  for (unsigned i = 0; i < type->size; i++)
    g_string_append_printf(bytes, "%s%u", i ? ", " : "",
                           (unsigned)model_word(model, term_extract(component->terms, input, i * 8, 8)));
  g_autofree char *member = type_declare(type, "value");
  return arena_printf(arena, "(union { unsigned char bytes[%u]; %s; }){{%s}}.value", (unsigned)type->size,
                      member, bytes->str);
}

static const char *const *spell_arguments(Component *component, Method *method, unsigned position,
                                          const Model *model) {
  const char **arguments = ARENA_NEW(component->arena, const char *, method->parameter_count + 1);
  for (size_t i = 0, buffers = 0; i < method->parameter_count; i++) {
    const Parameter *parameter = &method->contract->parameters[i];
    switch (method->sources[i].kind) {
    case SOURCE_FREE:
      arguments[i] =
          spell_value(component, parameter->type, model, method_inputs(component, method, position)[i]);
      break;
    case SOURCE_BUFFER: arguments[i] = arena_printf(component->arena, "buffer(%zu)", buffers++); break;
    case SOURCE_CALLBACK:
      arguments[i] = arena_printf(component->arena, "(%s)callback", parameter->type->spelling);
      break;
    case SOURCE_OBJECT: arguments[i] = "object"; break;
    case SOURCE_HANDLE: arguments[i] = "&object"; break;
    case SOURCE_ADDRESS: arguments[i] = arena_printf(component->arena, "(void *)&%s", parameter->name); break;
    case SOURCE_VARIABLE: arguments[i] = parameter->name; break;
    }
  }
  return arguments;
}

static Act act_of(const Stage *stage, const ComponentMove *move, unsigned position, const Model *model) {
  Component *component = stage->component;
  Label *actions = ARENA_NEW(component->arena, Label, stage->events->len);
  size_t asked = 0;
  for (size_t i = 0; i < stage->events->len; i++) {
    actions[i] = g_array_index(stage->events, Event, i).label;
    asked += g_array_index(stage->events, Event, i).is_asked;
  }
  return (Act){move, move->method ? spell_arguments(component, move->method, position, model) : NULL, actions,
               stage->events->len, asked};
}

const Scenario *scenario_play(Stage *stage, const Trace *word, Term condition) {
  Component *component = stage->component;
  const Model *found;
  if (solver_may_hold(component->solver, NULL, condition, &found) != ANSWER_YES) return NULL;
  g_autoptr(Model) model = model_copy(found);
  Scenario *scenario = ARENA_NEW(component->arena, Scenario, 1);
  *scenario = (Scenario){
      ARENA_NEW(component->arena, Act, word->count), 0, {.store = stores_initial(component->stores)}};
  while (scenario->count < word->count && scenario->ending.store) {
    const ComponentMove *move = component_move(component, word->items[scenario->count]);
    const unsigned position = scenario->count + 1;
    g_autoptr(GArray) endings = component_call(
        component, move, &(Occasion){scenario->ending.store, NULL, position, UINT_MAX, .model = model});
    if (endings->len != 1) return NULL;
    scenario->ending = g_array_index(endings, Ending, 0);
    scenario->acts[scenario->count++] = act_of(stage, move, position, model);
  }
  return scenario;
}

char *act_to_c(const Act *act) {
  g_autofree char *arguments = g_strjoinv(", ", (char **)act->arguments);
  return g_strdup_printf("%s%s(%s)", act->move->method->makes_object ? "object = " : "",
                         act->move->method->name, arguments);
}

json_t *scenario_to_json(const Stage *stage, const Scenario *scenario) {
  const Labels *labels = stage->protocol->labels;
  json_t *calls = json_array();
  for (const Act *act = scenario->acts; act < scenario->acts + scenario->count; act++) {
    g_autofree char *call =
        act->move->method ? act_to_c(act)
                          : g_strdup_printf("%s, by the environment", labels_name(labels, act->move->label));
    json_t *actions = json_array();
    for (size_t i = act->asked_count; i < act->action_count; i++)
      json_array_append_new(actions, result_text("%s", labels_name(labels, act->actions[i])));
    json_array_append_new(calls,
                          json_pack("{s:o, s:o}", "call", result_text("%s", call), "actions", actions));
  }
  return calls;
}
