/* Compiles composites to flat networks. A composite within another is composed ahead only where its meaning
 * needs that; what it hides otherwise gets internal labels, so its parts stay apart. */
#include "automata/fsp/compiler_private.h"
#include "automata/lts/aut.h"
#include "automata/lts/transform.h"

enum { PART_LIMIT = 100000 };

/* Parts with the bounds of the named composites among them, since LTSA relabels each of those as one process.
 */
typedef struct {
  Network *network;
  Numbers ends; /* of each unit: a process, or the parts of a named composite */
} Units;

static void units_clear(Units *units) {
  network_free(units->network);
  numbers_clear(&units->ends);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Units, units_clear)

static void add_body(FspModel *model, const Node *body, const Scope *scope, Units *units);

static void add_unit(Units *units, const Network *parts) {
  network_add_all(units->network, parts);
  numbers_add(&units->ends, units->network->count);
}

static void check_part_count(FspModel *model, const Node *node, const Units *units) {
  if (units->network->count > PART_LIMIT)
    fsp_fail(model, node->place, "there are more than %d parts", PART_LIMIT);
}

static const Definition *find_definition(FspModel *model, const Node *call) {
  const Definition *definition = g_hash_table_lookup(model->processes, call->text);
  if (!definition) fsp_fail_undefined(model, call, "process", model->processes);
  return definition;
}

/* The parts of a composite, with its priorities and hiding, but before its keywords. */
static Network *open_composite(FspModel *model, const Definition *definition, const Scope *parameters) {
  g_auto(Units) units = {.network = network_new()};
  add_body(model, definition->body, parameters, &units);
  Network *network = g_steal_pointer(&units.network);
  if (definition->priority) network_name_silent_steps(network, model->labels);
  g_autoptr(Alphabet) alphabet = network_alphabet(network);
  if (definition->priority)
    network->low =
        fsp_select_labels(model, definition->priority, parameters, alphabet, definition->priority_is_low);
  if (definition->hiding)
    network->hidden =
        fsp_select_labels(model, definition->hiding, parameters, alphabet, !definition->hiding_is_interface);
  return network;
}

static Lts *flatten(FspModel *model, Network *network) {
  if (model->error) return NULL;
  network_settle_ends(network, model->labels);
  Lts *lts = network_flatten(network, model->labels, model->effort);
  fsp_spend(model, 1);
  return lts;
}

static Lts *import(FspModel *model, const Definition *definition) {
  g_autofree char *folder = g_path_get_dirname(model->path);
  const char *name = definition->body->text;
  g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
  g_autoptr(GError) error = NULL;
  Lts *lts = lts_read_aut(path, model->labels, &error);
  if (!lts) fsp_fail(model, definition->body->place, "%s", error->message);
  return lts;
}

static Lts *compile_definition(FspModel *model, const Definition *definition, const Scope *parameters) {
  if (definition->kind == DEFINITION_IMPORT) return import(model, definition);
  if (definition->kind == DEFINITION_ASSERTION)
    return fsp_apply_keywords(model, definition, fsp_compile_formula(model, definition, parameters));
  if (definition->kind == DEFINITION_PROCESS) return fsp_compile_primitive(model, definition, parameters);
  g_autoptr(Network) network = open_composite(model, definition, parameters);
  return fsp_apply_keywords(model, definition, flatten(model, network));
}

Lts *fsp_compile_call(FspModel *model, const Node *call, const Scope *scope) {
  const Definition *definition = find_definition(model, call);
  if (!definition) return NULL;
  const char *title;
  const Scope *parameters = fsp_bind_arguments(model, definition, call, scope, &title);
  if (model->error) return NULL;
  if (g_hash_table_contains(model->compiled, title))
    return lts_ref(g_hash_table_lookup(model->compiled, title));
  if (!fsp_descend(model, call)) return NULL;
  g_autoptr(Arena) scratch = arena_new();
  Arena *outer = model->scratch;
  model->scratch = scratch;
  Lts *lts = compile_definition(model, definition, parameters);
  model->scratch = outer;
  model->depth--;
  if (lts) g_hash_table_insert(model->compiled, arena_string(model->arena, title), lts_ref(lts));
  return lts;
}

static bool has_keyword(const Definition *definition) {
  return definition->is_property || definition->is_minimal || definition->is_deterministic;
}

static void rename_part(Part *part, const char *prefix, const char *separator) {
  g_autofree char *name = part->name;
  part->name = g_strconcat(prefix, separator, name, NULL);
}

static bool some_part_can_end(const Network *network) {
  for (size_t i = 0; i < network->count; i++)
    if (network->parts[i].lts->ended) return true;
  return false;
}

/* Replaces the parts by their composition. */
static void collapse(FspModel *model, Network **network, const char *name) {
  g_autoptr(Network) parts = *network;
  g_autoptr(Lts) whole = flatten(model, parts);
  *network = network_new();
  if (whole) network_add(*network, name, whole);
}

/* The parts that a call stands for. Only the outermost composite keeps its priorities and hiding apart. */
static Network *open_call(FspModel *model, const Node *call, const Scope *scope, bool is_outermost) {
  const Definition *definition = find_definition(model, call);
  const char *title = "";
  const Scope *parameters = definition ? fsp_bind_arguments(model, definition, call, scope, &title) : NULL;
  if (model->error || !definition) return network_new();
  if (definition->kind != DEFINITION_COMPOSITE || has_keyword(definition) ||
      (definition->priority && !is_outermost)) {
    g_autoptr(Lts) lts = fsp_compile_call(model, call, scope);
    Network *network = network_new();
    if (lts) network_add(network, title, lts);
    return network;
  }
  if (!fsp_descend(model, call)) return network_new();
  Network *network = open_composite(model, definition, parameters);
  model->depth--;
  if (is_outermost) return network;
  /* Whether the composite can end depends on its own parts alone. */
  if ((definition->hiding || definition->is_composed) && some_part_can_end(network))
    collapse(model, &network, title);
  if (network->hidden) network_internalise(network, network->hidden, model->labels);
  return network;
}

static Network *unit_at(const Units *units, size_t number) {
  Network *unit = network_new();
  for (size_t i = number ? units->ends.items[number - 1] : 0; i < units->ends.items[number]; i++)
    network_add(unit, units->network->parts[i].name, units->network->parts[i].lts);
  return unit;
}

/* The names of the first and last parts. */
static const char *span_name(FspModel *model, const Network *network) {
  return arena_printf(model->scratch, "(%s || %s%s)", network->parts[0].name,
                      network->count > 2 ? "... || " : "", network->parts[network->count - 1].name);
}

/* Compiles the body afresh, so that no two copies share an internal label. */
static void add_prefixed(FspModel *model, const Node *node, const Scope *scope, const Expansion *prefixes,
                         size_t count, Units *units) {
  g_auto(Units) inner = {.network = network_new()};
  add_body(model, node->right, scope, &inner);
  for (size_t number = 0; number < inner.ends.count && !model->error; number++) {
    g_autoptr(Network) unit = unit_at(&inner, number);
    g_autoptr(Alphabet) alphabet = network_alphabet(unit);
    if (unit->count > 1 && fsp_prefixes_merge(model, prefixes, count, alphabet))
      collapse(model, &unit, span_name(model, unit));
    for (Part *part = unit->parts; part < unit->parts + unit->count; part++) {
      lts_replace(&part->lts, fsp_prefix_labels(model, part->lts, prefixes, count));
      if (node->kind == NODE_LABELLED) rename_part(part, prefixes->text, ":");
    }
    add_unit(units, unit);
  }
  check_part_count(model, node, units);
}

static void add_relabelled(FspModel *model, const Node *node, const Scope *scope, Units *units) {
  g_auto(Units) inner = {.network = network_new()};
  add_body(model, node->right, scope, &inner);
  g_autoptr(GHashTable) relabelling = relabelling_new(model, node->left, scope);
  for (size_t number = 0; number < inner.ends.count && !model->error; number++) {
    g_autoptr(Network) unit = unit_at(&inner, number);
    g_autoptr(Alphabet) alphabet = network_alphabet(unit);
    /* Labels that become one must not make the parts of a named composite meet, nor tau part them. */
    if (unit->count > 1 && relabelling_merges(model, relabelling, alphabet))
      collapse(model, &unit, span_name(model, unit));
    for (Part *part = unit->parts; part < unit->parts + unit->count; part++)
      lts_replace(&part->lts, fsp_relabel(model, part->lts, relabelling));
    add_unit(units, unit);
  }
}

static void add_replicated(FspModel *model, const Node *node, const Scope *scope, Units *units) {
  g_autoptr(GArray) items =
      fsp_expand(model, node->kind == NODE_FORALL ? node->condition : node->left, scope);
  if (node->kind == NODE_SHARED) {
    add_prefixed(model, node, scope, (const Expansion *)items->data, items->len, units);
    return;
  }
  FOR_EACH_EXPANSION(item, items) {
    if (node->kind == NODE_FORALL)
      add_body(model, node->left, item->scope, units);
    else
      add_prefixed(model, node, item->scope, item, 1, units);
  }
}

static void add_body(FspModel *model, const Node *body, const Scope *scope, Units *units) {
  if (body) check_part_count(model, body, units);
  if (!body || !fsp_descend(model, body)) return;
  g_autoptr(Network) called = NULL;
  switch (body->kind) {
  case NODE_CONDITIONAL:
    add_body(model, fsp_evaluate_integer(model, body->condition, scope) ? body->left : body->right, scope,
             units);
    break;
  case NODE_PARALLEL:
    for (const Node *member = body->left; member; member = member->next)
      add_body(model, member, scope, units);
    break;
  case NODE_RELABELLED: add_relabelled(model, body, scope, units); break;
  case NODE_CALL:
    called = open_call(model, body, scope, false);
    add_unit(units, called);
    break;
  default: add_replicated(model, body, scope, units);
  }
  model->depth--;
}

/* Numbers the parts that would have the same name. */
static void make_names_unique(Network *network) {
  g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (Part *part = network->parts; part < network->parts + network->count; part++) {
    const unsigned use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, part->name)) + 1;
    char *name = part->name;
    part->name = use == 1 ? g_strdup(name) : g_strdup_printf("%s#%u", name, use);
    g_hash_table_insert(uses, name, GUINT_TO_POINTER(use));
  }
}

Network *fsp_compile_target(FspModel *model, const Node *body) {
  g_auto(Units)
      units = {.network = body->kind == NODE_CALL ? open_call(model, body, NULL, true) : network_new()};
  if (body->kind != NODE_CALL) add_body(model, body, NULL, &units);
  if (model->error) return NULL;
  network_settle_ends(units.network, model->labels);
  network_name_silent_steps(units.network, model->labels);
  make_names_unique(units.network);
  return g_steal_pointer(&units.network);
}
