/* Protocols: an FSP model keeps its properties, and a binary behaves as the model says. */
#include "analysis/system/models_private.h"
#include "analysis/system/private.h"

enum { CALL_UNWIND = 32 };

typedef struct {
  Argument *argument;
  System *system;
  const Yaml *key, *node;
  const char *model;
} ProtocolEntry;

/* Takes the questions, of which the first sums up the others. */
static json_t *add_verdict(const ProtocolEntry *entry, const char *suffix, const char *claim,
                           json_t *questions) {
  const char *name = arena_printf(entry->argument->session->arena, "protocol %s%s", entry->key->text, suffix);
  json_t *result =
      add_obligation(entry->argument, OBLIGATION_PROTOCOL, entry->system, NULL, name, claim)->result;
  const json_t *overall = json_array_get(questions, 0);
  result_set_verdict(result, result_verdict(overall));
  json_object_update_new(
      result, json_pack("{s:o, s:O*}", "questions", questions, "reason", json_object_get(overall, "reason")));
  return result;
}

static bool argue_model(const ProtocolEntry *entry, GError **error) {
  Session *session = entry->argument->session;
  Budget budget = session_budget(session);
  json_t *questions =
      model_verify(entry->model, yaml_text(entry->node, "target"), session->options->jobs, &budget, error);
  if (!questions) return false;
  const char *claim = arena_printf(session->arena, "%s in %s keeps its properties",
                                   result_string(json_array_get(questions, 0), "name"), entry->model);
  result_append(add_verdict(entry, "", claim, questions), "assumptions",
                result_text("the components behave as %s describes them%s", entry->model,
                            yaml_get(entry->node, "component") ? ", where that was not checked" : ""));
  return true;
}

static void describe_conformance(const ProtocolEntry *entry, const Unit *unit, json_t *questions) {
  const char *assumption = yaml_text(entry->node, "assumption");
  json_t *result = add_verdict(
      entry, ".conformance",
      arena_printf(entry->argument->session->arena, "%s behaves as %s says", unit->binary, entry->model),
      questions);
  json_object_set_new(result, "binary", result_text("%s", unit->binary));
  for (size_t i = 0; i < json_array_size(questions); i++) {
    const json_t *own = json_object_get(json_array_get(questions, i), "assumptions");
    for (size_t j = 0; j < json_array_size(own); j++)
      result_append(result, "assumptions", json_incref(json_array_get(own, j)));
  }
  if (!yaml_get(entry->node, "other") && (assumption || !yaml_get(entry->node, "property")))
    result_append(
        result, "assumptions",
        result_text("%s is called only as %s allows", unit->binary, assumption ? assumption : entry->model));
}

static bool argue_conformance(const ProtocolEntry *entry, const Unit *unit, GError **error) {
  Session *session = entry->argument->session;
  const Yaml *node = entry->node;
  const Design design = {
      .model = entry->model,
      .assumption = yaml_text(node, "assumption"),
      .property = yaml_text(node, "property"),
      .other = yaml_get(node, "other") ? path_in(session->arena, yaml_get(node, "other")) : NULL,
      .object = yaml_text(node, "object"),
      .actions = read_list(session->arena, NULL, yaml_get(node, "actions"), as_written, error)};
  Unit shallow = *unit;
  shallow.options.unwind = MIN(unit->options.unwind, CALL_UNWIND);
  g_autoptr(Subject) subject = design.actions ? unit_open(session, &shallow, error) : NULL;
  Budget budget = session_budget(session);
  json_t *questions = subject ? model_conform(subject, &design, &budget, error) : NULL;
  if (questions) describe_conformance(entry, unit, questions);
  return questions;
}

static const Unit *unit_of(const System *system, const Yaml *name, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  FOR_EACH (const Component *, component, system->components) {
    const Unit *unit = (*component)->part ? (*component)->part->unit : NULL;
    if (!unit || !unit->binary || !unit->header) continue;
    if (g_str_equal((*component)->name, name->text)) return unit;
    g_ptr_array_add(names, (char *)(*component)->name);
  }
  g_autofree char *suggestion = error_suggestion(name->text, (const char *const *)names->pdata, names->len);
  yaml_error(error, name, "%s is no component with a `binary` and a `contract`%s", name->text, suggestion);
  return NULL;
}

static bool argue_protocol(Argument *argument, System *system, const Yaml *key, const Yaml *node,
                           GError **error) {
  if (!yaml_get(node, "model")) return yaml_error(error, key, "the protocol %s needs a `model`", key->text);
  const Yaml *component = yaml_get(node, "component");
  const Unit *unit = component ? unit_of(system, component, error) : NULL;
  if (component && !unit) return false;
  if (!component && yaml_size(node) > 1U + (yaml_get(node, "target") != NULL))
    return yaml_error(
        error, key, "without a `component`, the protocol %s takes only a `model` and a `target`", key->text);
  const ProtocolEntry entry = {argument, system, key, node,
                               path_in(argument->session->arena, yaml_get(node, "model"))};
  if (((unit && !yaml_get(node, "target")) || argue_model(&entry, error)) &&
      (!unit || argue_conformance(&entry, unit, error)))
    return true;
  g_prefix_error(error, "%s:%u:%u: in the protocol %s:\n", key->place.file, key->place.line,
                 key->place.column, key->text);
  return false;
}

bool argue_protocols(Argument *argument, System *system, GError **error) {
  const Yaml *protocols = yaml_get(system->node, "protocols");
  for (size_t i = 0; i < yaml_size(protocols); i++)
    if (!argue_protocol(argument, system, yaml_key(protocols, i), yaml_value(protocols, i), error))
      return false;
  return true;
}
