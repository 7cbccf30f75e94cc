/* Quantifiers, as loops. */
#include "analysis/monitor/translate_private.h"
#include <string.h>

/* Whether the node mentions one of the quantifier's variables from `first` on. */
static bool mentions(const Node *node, const Node *quantifier, size_t first) {
  for (size_t i = first; node && node->kind == NODE_NAME && i < quantifier->binder_count; i++)
    if (g_str_equal(node->text, quantifier->binders[i].name)) return true;
  for (size_t i = 0; node && i < node->count; i++)
    if (mentions(node->operands[i], quantifier, first)) return true;
  return false;
}

static void gather_relations(const Node *premise, GPtrArray *relations) {
  if (node_is(premise, NODE_BINARY, "&&")) {
    for (size_t i = 0; i < premise->count; i++) gather_relations(premise->operands[i], relations);
  } else if (premise->kind == NODE_BINARY &&
             g_strv_contains((const char *const[]){"<", "<=", ">", ">=", NULL}, premise->text)) {
    g_ptr_array_add(relations, (Node *)premise);
  }
}

/* A bound on a variable that uses none from `first` on. It may be too wide, since the premise is tested
 * anyway. */
static const Node *find_bound(const GPtrArray *relations, const Node *quantifier, size_t first,
                              const char *name, bool is_upper, size_t steps) {
  for (size_t i = 0; i < relations->len && steps; i++) {
    const Node *relation = relations->pdata[i];
    const size_t side = (*relation->text == '<') != is_upper;
    const Node *other = relation->operands[!side];
    if (!node_is(relation->operands[side], NODE_NAME, name)) continue;
    const Node *bound = !mentions(other, quantifier, first) ? other
                        : other->kind == NODE_NAME
                            ? find_bound(relations, quantifier, first, other->text, is_upper, steps - 1)
                            : NULL;
    if (bound) return bound;
  }
  return NULL;
}

/* One quantifier over the variables of those that stand directly within each other. */
static const Node *flattened(Translator *translator, const Node *node) {
  const Node *inner = node->operands[0];
  if (!node_is(inner, NODE_BINDER, node->text)) return node;
  inner = flattened(translator, inner);
  for (size_t i = 0; i < node->binder_count; i++)
    for (size_t j = 0; j < inner->binder_count; j++)
      if (g_str_equal(node->binders[i].name, inner->binders[j].name)) return node;
  Arena *arena = translator->wrapper->arena;
  Node *whole = arena_copy(arena, inner, sizeof *inner);
  Binder *binders = ARENA_NEW(arena, Binder, node->binder_count + inner->binder_count);
  memcpy(binders, node->binders, node->binder_count * sizeof *binders);
  memcpy(binders + node->binder_count, inner->binders, inner->binder_count * sizeof *binders);
  whole->binders = binders;
  whole->binder_count += node->binder_count;
  return whole;
}

static void add_loops(Translator *translator, const Node *node, const GPtrArray *relations, size_t position,
                      const char *decided) {
  enum { LONGEST_CHAIN = 4 };
  const Scope *outer = translator->scope;
  if (position == node->binder_count) {
    const char *truth = truth_code(translator, translate(translator, node->operands[0]));
    translator_line(translator, "%s = %s%s;", decided, g_str_equal(node->text, "\\forall") ? "!" : "", truth);
    return;
  }
  const Binder *binder = &node->binders[position];
  const Node *lower = find_bound(relations, node, position, binder->name, false, LONGEST_CHAIN),
             *upper = find_bound(relations, node, position, binder->name, true, LONGEST_CHAIN);
  const bool is_typed = binder->type.sort == SORT_C && type_is_integral(binder->type.type),
             is_natural = is_typed && !binder->type.type->is_signed;
  if ((!lower && !is_natural) || !upper || (binder->type.sort != SORT_INTEGER && !is_typed)) {
    translator_refuse(translator, "%s is not an integer between two bounds", binder->name);
    return;
  }
  const char *variable = translator_name(translator, "each");
  const char *from = lower ? integer_code(translator, translate(translator, lower)) : "0",
             *to = integer_code(translator, translate(translator, upper));
  translator_line(translator, "for (proviso_int %s = %s; %s <= %s && !%s && !proviso_lost; %s++) {", variable,
                  from, variable, to, decided, variable);
  translator->indent++;
  if (is_typed)
    translator_line(translator, "if ((proviso_int)(%s)%s != %s) continue;", binder->type.type->spelling,
                    variable, variable);
  const Scope scope = {
      .outer = outer, .name = binder->name, .variable = variable, .is_old = translator->is_old};
  translator->scope = &scope;
  add_loops(translator, node, relations, position + 1, decided);
  translator->scope = outer;
  translator->indent--;
  translator_line(translator, "}");
}

Expression translate_quantifier(Translator *translator, const Node *node) {
  if (g_str_equal(node->text, "\\lambda")) return translator_refuse(translator, "it holds a \\lambda");
  node = flattened(translator, node);
  const bool is_universal = g_str_equal(node->text, "\\forall");
  g_autoptr(GPtrArray) relations = g_ptr_array_new();
  const Node *body = node->operands[0];
  if (!is_universal) gather_relations(body, relations);
  for (; is_universal && node_is(body, NODE_BINARY, "==>"); body = body->operands[1])
    gather_relations(body->operands[0], relations);
  const char *decided = translator_name(translator, "found");
  translator_line(translator, "int %s = 0;", decided);
  add_loops(translator, node, relations, 0, decided);
  return translator_make(translator, SORT_BOOLEAN, NULL, is_universal ? "(!%s)" : "%s", decided);
}
