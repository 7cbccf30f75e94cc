#include "automata/fsp/compiler_private.h"
#include "automata/lts/aut.h"
#include "base/containers.h"
#include "base/file.h"
#include "base/result.h"
#include <string.h>

/* For all sets and formulas together: enough for several sets of the largest size. */
enum { DECLARATION_STEPS = 50000000 };

static const char default_target[] = "DEFAULT";

static FspModel *model_new(const char *path, const char *source, Labels *labels) {
  Arena *arena = arena_new();
  FspModel *model = ARENA_NEW(arena, FspModel, 1);
  *model = (FspModel){.arena = arena,
                      .scratch = arena,
                      .labels = labels,
                      .path = arena_string(arena, path),
                      .source = arena_string(arena, source)};
  model->declaring.allowance = DECLARATION_STEPS;
  model->effort = &model->declaring;
  model->declared = arena_table(arena);
  model->processes = arena_table(arena);
  model->compiled =
      arena_adopt(arena, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)lts_unref),
                  (GDestroyNotify)g_hash_table_unref);
  model->written = arena_pointer_table(arena);
  model->warned = arena_pointer_table(arena);
  model->warnings = arena_list(arena);
  return model;
}

void fsp_free(FspModel *model) {
  g_clear_error(&model->error);
  arena_free(model->arena);
}

Labels *fsp_labels(const FspModel *model) { return model->labels; }

void fsp_report_warnings(const FspModel *model, json_t *result) {
  enum { MOST_WARNINGS = 100 };
  for (guint i = 0; i < MIN(model->warnings->len, MOST_WARNINGS); i++)
    result_append(result, "warnings", result_text("%s", (char *)model->warnings->pdata[i]));
}

Place fsp_label_place(const FspModel *model, Label label) {
  const Node *origin = g_hash_table_lookup(model->written, GUINT_TO_POINTER(label));
  return origin ? origin->place : (Place){.file = model->path};
}

static bool is_process(const Definition *definition) {
  return definition->kind == DEFINITION_PROCESS || definition->kind == DEFINITION_COMPOSITE ||
         definition->kind == DEFINITION_IMPORT || definition->is_process;
}

static void enter(FspModel *model, GHashTable *table, const Definition *definition, const void *value) {
  if (!g_hash_table_insert(table, (void *)definition->name, (void *)value))
    fsp_fail(model, definition->place, "%s is defined twice", definition->name);
}

static void declare(FspModel *model, const Definition *definition) {
  Declared *declared = ARENA_NEW(model->arena, Declared, 1);
  declared->kind = definition->kind;
  if (definition->kind == DEFINITION_CONSTANT)
    declared->value = fsp_evaluate(model, definition->body, NULL);
  else if (definition->kind == DEFINITION_RANGE)
    fsp_evaluate_range(model, definition->body, NULL, &declared->low, &declared->high);
  else
    declared->members =
        arena_adopt(model->arena, fsp_expand(model, definition->body, NULL), (GDestroyNotify)g_array_unref);
  enter(model, model->declared, definition, declared);
}

static void override_constant(FspModel *model, const char *setting) {
  g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
  const Place place = {.file = model->path};
  if (g_strv_length(sides) != 2 || fsp_value_of_label(sides[1]).label) {
    fsp_fail(model, place, "expected a constant's value as NAME=INTEGER, not '%s'", setting);
    return;
  }
  Definition *definition = model->definitions;
  while (definition && !(definition->kind == DEFINITION_CONSTANT && g_str_equal(definition->name, sides[0])))
    definition = definition->next;
  if (definition)
    *definition->body = (Node){.kind = NODE_NUMBER, .number = fsp_value_of_label(sides[1]).number};
  else
    fsp_fail(model, place, "there is no constant %s to set", sides[0]);
}

static FspModel *finish(FspModel *model, const char *const *constants, GError **error) {
  for (; constants && *constants; constants++) override_constant(model, *constants);
  for (const Definition *definition = model->definitions; definition && !model->error;
       definition = definition->next)
    if (is_process(definition))
      enter(model, model->processes, definition, definition);
    else if (definition->kind <= DEFINITION_SET)
      declare(model, definition);
  if (fsp_succeeded(model, error)) return model;
  fsp_free(model);
  return NULL;
}

static FspModel *read_text(const char *path, const char *source, Labels *labels, const char *const *constants,
                           GError **error) {
  FspModel *model = model_new(path, source, labels);
  const Token *tokens = fsp_tokenise(model->arena, model->path, model->source, &model->error);
  if (tokens) model->definitions = fsp_parse_definitions(model->arena, tokens, &model->error);
  return finish(model, constants, error);
}

static void add_only_process(FspModel *model, const Lts *lts) {
  model->definitions = arena_copy(
      model->arena, &(Definition){.kind = DEFINITION_IMPORT, .name = "AUT", .place.file = model->path},
      sizeof(Definition));
  enter(model, model->processes, model->definitions, model->definitions);
  g_hash_table_insert(model->compiled, (void *)model->definitions->name, lts_ref(lts));
}

FspModel *fsp_read(const char *path, Labels *labels, const char *const *constants, GError **error) {
  if (!g_str_has_suffix(path, ".aut")) {
    g_autofree char *source = file_read_text(path, error);
    return source ? read_text(path, source, labels, constants, error) : NULL;
  }
  g_autoptr(Lts) lts = lts_read_aut(path, labels, error);
  FspModel *model = lts ? finish(model_new(path, "", labels), constants, error) : NULL;
  if (model) add_only_process(model, lts);
  return model;
}

const char *fsp_default_target(const FspModel *model) {
  const char *target = default_target;
  for (const Definition *definition = model->definitions; definition; definition = definition->next)
    if (definition->kind == DEFINITION_COMPOSITE) target = definition->name;
  return target;
}

static Node *all_processes(FspModel *model) {
  Node *parallel = arena_copy(model->arena, &(Node){.kind = NODE_PARALLEL}, sizeof(Node)),
       **last = &parallel->left;
  for (const Definition *definition = model->definitions; definition; definition = definition->next) {
    if (!is_process(definition) || definition->kind == DEFINITION_COMPOSITE) continue;
    *last = arena_copy(model->arena,
                       &(Node){.kind = NODE_CALL, .place = definition->place, .text = definition->name},
                       sizeof(Node));
    last = &(*last)->next;
  }
  if (!parallel->left) fsp_fail(model, (Place){.file = model->path}, "there is no process");
  return parallel;
}

/* Parses text that is not in the file, such as an option's. Messages name the file and quote that text. */
static Node *parse_request(FspModel *model, const char *text,
                           Node *parse(Arena *, const Token *, GError **)) {
  const char *origin = arena_printf(model->arena, "%s: in '%s'", model->path, text);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  const Token *tokens = fsp_tokenise(model->arena, origin, valid, &model->error);
  return tokens ? parse(model->arena, tokens, &model->error) : NULL;
}

Network *fsp_network(FspModel *model, const char *target, Effort *effort, GError **error) {
  const bool is_default =
      g_str_equal(target, default_target) && !g_hash_table_contains(model->processes, target);
  const Node *body =
      is_default ? all_processes(model) : parse_request(model, target, fsp_parse_lone_composite);
  model->effort = effort;
  Network *network = model->error ? NULL : fsp_compile_target(model, body);
  model->effort = &model->declaring;
  fsp_succeeded(model, error);
  return network;
}

Lts *fsp_process(FspModel *model, const char *target, Effort *effort, GError **error) {
  g_autoptr(Network) network = fsp_network(model, target, effort, error);
  if (!network) return NULL;
  Lts *lts = network_flatten(network, model->labels, effort);
  if (!lts) error_set(error, "%s: %s while %s was composed", model->path, effort_reason(effort), target);
  return lts;
}

Alphabet *fsp_set(FspModel *model, const char *text, GError **error) {
  g_autoptr(Alphabet) alphabet =
      fsp_expand_alphabet(model, parse_request(model, text, fsp_parse_lone_set), NULL);
  return fsp_succeeded(model, error) ? g_steal_pointer(&alphabet) : NULL;
}
