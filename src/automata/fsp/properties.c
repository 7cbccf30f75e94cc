/* Progress properties, fluents and assertions. */
#include "automata/fsp/compiler_private.h"
#include "automata/search/safety.h"
#include "base/containers.h"
#include <string.h>

static Alphabet *lasting_alphabet(FspModel *model, const Node *label, const Scope *scope) {
  return label ? arena_adopt(model->arena, fsp_expand_alphabet(model, label, scope),
                             (GDestroyNotify)alphabet_free)
               : NULL;
}

GArray *fsp_progress(FspModel *model, GError **error) {
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(ProgressProperty));
  for (const Definition *definition = model->definitions; definition; definition = definition->next) {
    if (definition->kind != DEFINITION_PROGRESS) continue;
    g_autoptr(GArray) instances = fsp_expand(model, definition->indices, NULL);
    FOR_EACH_EXPANSION(instance, instances) {
      const ProgressProperty progress = {
          fsp_label_join(model, definition->name, instance->text), definition->place,
          lasting_alphabet(model, definition->body, instance->scope),
          lasting_alphabet(model, definition->condition, instance->scope), false};
      g_array_append_val(all, progress);
    }
  }
  return fsp_succeeded(model, error) ? g_steal_pointer(&all) : NULL;
}

/* The translation of one assertion. */
typedef struct {
  FspModel *model;
  GHashTable *named;   /* from the name of an assertion or fluent to its Definition */
  GHashTable *fluents; /* from a fluent's name with its indices to its Instance */
  GHashTable
      *known; /* from the name of a fluent or set of actions, or an assertion's title, to its formula */
  Formulas *formulas;
} Translation;

typedef struct {
  const Definition *definition;
  const Scope *scope;
} Instance;

static Formula translate(Translation *translation, const Node *node, const Scope *scope);

static bool recall(const Translation *translation, const char *key, Formula *formula) {
  void *value;
  if (!g_hash_table_lookup_extended(translation->known, key, NULL, &value)) return false;
  *formula = GPOINTER_TO_UINT(value);
  return true;
}

static Formula remember(Translation *translation, const char *key, Formula formula) {
  g_hash_table_insert(translation->known, g_strdup(key), GUINT_TO_POINTER(formula));
  return formula;
}

static Formula translate_actions(Translation *translation, const Node *label, const Scope *scope) {
  g_autoptr(Alphabet) actions = fsp_expand_alphabet(translation->model, label, scope);
  g_autoptr(GString) key = g_string_new("{");
  FOR_EACH_LABEL (action, actions) g_string_append_printf(key, "%u ", action);
  Formula formula;
  if (recall(translation, key->str, &formula)) return formula;
  return remember(translation, key->str,
                  formula_fluent(translation->formulas, (Fluent){.starts = g_steal_pointer(&actions)}));
}

static Formula translate_fluent(Translation *translation, const Node *use, const char *name) {
  FspModel *model = translation->model;
  Formula formula;
  if (recall(translation, name, &formula)) return formula;
  const Instance *instance = g_hash_table_lookup(translation->fluents, name);
  if (!instance) {
    fsp_fail(model, use->place, "the fluent %s is not defined", name);
    return FORMULA_FALSE;
  }
  const Definition *definition = instance->definition;
  const Fluent fluent = {fsp_expand_alphabet(model, definition->body, instance->scope),
                         fsp_expand_alphabet(model, definition->ending, instance->scope),
                         definition->condition &&
                             fsp_evaluate_integer(model, definition->condition, instance->scope),
                         g_strdup(name)};
  if (alphabet_meets(fluent.starts, fluent.ends))
    fsp_fail(model, definition->place, "an action both starts and ends the fluent %s", name);
  return remember(translation, name, formula_fluent(translation->formulas, fluent));
}

/* Joins the formulas as a balanced tree, so that a long list is not a deep one. */
static Formula join(Translation *translation, const Formula *formulas, size_t count, bool all) {
  if (count < 2) return count ? *formulas : all ? FORMULA_TRUE : FORMULA_FALSE;
  const Formula left = join(translation, formulas, count / 2, all);
  const Formula right = join(translation, formulas + count / 2, count - count / 2, all);
  return (all ? formula_and : formula_or)(translation->formulas, left, right);
}

static Formula translate_assertion(Translation *translation, const Definition *definition, const Node *call,
                                   const Scope *scope) {
  const char *title;
  const Scope *parameters = fsp_bind_arguments(translation->model, definition, call, scope, &title);
  Formula formula;
  if (recall(translation, title, &formula)) return formula;
  return remember(translation, title, translate(translation, definition->body, parameters));
}

/* A fluent with a range of indices holds if one of its instances does. */
static Formula translate_name(Translation *translation, const Node *node, const Scope *scope) {
  FspModel *model = translation->model;
  const Definition *definition = g_hash_table_lookup(translation->named, node->text);
  const bool has_indices = node->kind == NODE_LOCAL && node->left;
  if (definition && definition->kind == DEFINITION_ASSERTION && !has_indices)
    return translate_assertion(translation, definition, node, scope);
  if (definition && node->kind == NODE_LOCAL) {
    g_autoptr(GArray) indices = fsp_expand(model, node->left, scope);
    g_auto(Numbers) instances = {0};
    FOR_EACH_EXPANSION(index, indices) {
      numbers_add(&instances,
                  translate_fluent(translation, node, fsp_label_join(model, node->text, index->text)));
    }
    return join(translation, instances.items, instances.count, false);
  }
  const Declared *declared = g_hash_table_lookup(model->declared, node->text);
  if (declared && declared->kind == DEFINITION_SET && node->kind == NODE_LOCAL) {
    Node *label = ARENA_NEW(model->arena, Node, 2);
    label[0] = (Node){.kind = NODE_LABEL, .place = node->place, .left = &label[1]};
    label[1] = (Node){.kind = NODE_NAME,
                      .place = node->place,
                      .text = node->text,
                      .next = has_indices ? node->left->left : NULL};
    return translate_actions(translation, label, scope);
  }
  if (!g_ascii_strcasecmp(node->text, "true")) return FORMULA_TRUE;
  if (g_ascii_strcasecmp(node->text, "false") != 0)
    fsp_fail_undefined(model, node, "fluent or assertion", translation->named);
  return FORMULA_FALSE;
}

static Formula translate_quantifier(Translation *translation, const Node *node, const Scope *scope) {
  g_autoptr(GArray) indices = fsp_expand(translation->model, node->condition, scope);
  g_auto(Numbers) instances = {0};
  FOR_EACH_EXPANSION(index, indices)
  numbers_add(&instances, translate(translation, node->left, index->scope));
  return join(translation, instances.items, instances.count, node->kind == NODE_FORALL);
}

static Formula apply_unary(Formulas *formulas, const char *symbol, Formula operand) {
  if (g_str_equal(symbol, "!")) return formula_not(operand);
  if (g_str_equal(symbol, "X")) return formula_next(formulas, operand);
  return g_str_equal(symbol, "[]") ? formula_always(formulas, operand)
                                   : formula_until(formulas, FORMULA_TRUE, operand);
}

static Formula apply_binary(Formulas *formulas, const char *symbol, Formula left, Formula right) {
  if (g_str_equal(symbol, "&&")) return formula_and(formulas, left, right);
  if (g_str_equal(symbol, "||")) return formula_or(formulas, left, right);
  if (g_str_equal(symbol, "->")) return formula_or(formulas, formula_not(left), right);
  if (g_str_equal(symbol, "U")) return formula_until(formulas, left, right);
  const Formula neither = formula_and(formulas, formula_not(left), formula_not(right));
  if (g_str_equal(symbol, "W")) return formula_not(formula_until(formulas, formula_not(right), neither));
  return formula_or(formulas, formula_and(formulas, left, right), neither);
}

static Formula translate(Translation *translation, const Node *node, const Scope *scope) {
  if (!fsp_descend(translation->model, node)) return FORMULA_FALSE;
  Formula formula;
  switch (node->kind) {
  case NODE_UNARY:
    formula = apply_unary(translation->formulas, node->text, translate(translation, node->left, scope));
    break;
  case NODE_BINARY:
    formula = translate(translation, node->left, scope);
    formula =
        apply_binary(translation->formulas, node->text, formula, translate(translation, node->right, scope));
    break;
  case NODE_FORALL:
  case NODE_EXISTS: formula = translate_quantifier(translation, node, scope); break;
  case NODE_RIGID:
    formula = fsp_evaluate_integer(translation->model, node->left, scope) ? FORMULA_TRUE : FORMULA_FALSE;
    break;
  case NODE_LOCAL:
  case NODE_CALL: formula = translate_name(translation, node, scope); break;
  default: formula = translate_actions(translation, node, scope);
  }
  translation->model->depth--;
  return formula;
}

static void declare(Translation *translation, const Definition *definition) {
  FspModel *model = translation->model;
  const Definition *earlier = g_hash_table_lookup(translation->named, definition->name);
  if (earlier && (earlier->kind == DEFINITION_ASSERTION || definition->kind == DEFINITION_ASSERTION))
    fsp_fail(model, definition->place, "%s is defined twice", definition->name);
  g_hash_table_insert(translation->named, (void *)definition->name, (void *)definition);
  if (definition->kind != DEFINITION_FLUENT) return;
  g_autoptr(GArray) indices = fsp_expand(model, definition->indices, NULL);
  FOR_EACH_EXPANSION(index, indices) {
    const char *name = fsp_label_join(model, definition->name, index->text);
    Instance *instance = arena_copy(model->arena, &(Instance){definition, index->scope}, sizeof(Instance));
    if (!g_hash_table_insert(translation->fluents, (void *)name, instance))
      fsp_fail(model, definition->place, "%s is defined twice", name);
  }
}

static Translation translation_new(FspModel *model, Arena *arena) {
  Translation translation = {.model = model, .named = arena_table(arena), .fluents = arena_table(arena)};
  for (const Definition *definition = model->definitions; definition; definition = definition->next)
    if (definition->kind == DEFINITION_FLUENT || definition->kind == DEFINITION_ASSERTION)
      declare(&translation, definition);
  return translation;
}

/* Its formulas live as long as the model. */
static Assertion assertion_of(Translation translation, const Definition *definition,
                              const Scope *parameters) {
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  translation.known = known;
  translation.formulas = arena_adopt(translation.model->arena, formulas_new(), (GDestroyNotify)formulas_free);
  return (Assertion){definition->name, definition->place, translation.formulas,
                     translate(&translation, definition->body, parameters)};
}

GArray *fsp_assertions(FspModel *model, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  const Translation translation = translation_new(model, arena);
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(Assertion));
  for (const Definition *definition = model->definitions; definition; definition = definition->next) {
    if (definition->kind != DEFINITION_ASSERTION || definition->is_process) continue;
    const char *title;
    const Assertion assertion = assertion_of(
        translation, definition,
        fsp_bind_arguments(model, definition, &(Node){.place = definition->place}, NULL, &title));
    g_array_append_val(all, assertion);
  }
  return fsp_succeeded(model, error) ? g_steal_pointer(&all) : NULL;
}

Lts *fsp_compile_formula(FspModel *model, const Definition *definition, const Scope *parameters) {
  g_autoptr(Arena) arena = arena_new();
  const Assertion assertion = assertion_of(translation_new(model, arena), definition, parameters);
  bool is_safety = true;
  g_autoptr(Lts) lts =
      model->error ? NULL : assertion_to_process(&assertion, model->labels, model->effort, &is_safety);
  if (!is_safety)
    fsp_fail(model, definition->place,
             "%s is not a safety property, so no process stands for it; write `assert`", definition->name);
  if (lts && lts->initial == STATE_ERROR)
    fsp_fail(model, definition->place, "%s holds of no run", definition->name);
  return fsp_spend(model, 1) ? g_steal_pointer(&lts) : NULL;
}
