#include "logic/term/node.h"

struct Substitution {
  Terms *terms;
  ReadReplacer *replace_read;
  void *context;
  IdMap pairs, results;
  uint64_t support; /* a term that has none of this support holds nothing to replace */
  bool replaces_constants;
};

Substitution *substitution_new(Terms *terms, ReadReplacer *replace_read, void *context) {
  Substitution *substitution = g_new(Substitution, 1);
  *substitution = (Substitution){.terms = terms, .replace_read = replace_read, .context = context};
  return substitution;
}

void substitution_free(Substitution *substitution) {
  if (!substitution) return;
  id_map_clear(&substitution->pairs);
  id_map_clear(&substitution->results);
  g_free(substitution);
}

void substitution_add(Substitution *substitution, Term from, Term to) {
  const Node *node = node_of(substitution->terms, from);
  if (node->width != term_width(substitution->terms, to)) g_error("a replacement of another width");
  id_map_put(&substitution->pairs, from.id, to.id);
  id_map_put(&substitution->results, from.id, to.id);
  substitution->support |= node->support;
  substitution->replaces_constants |= !node->support;
}

static Term result_of(const Substitution *substitution, Term term) {
  const uint64_t *result = id_map_find(&substitution->results, term.id);
  return result ? (Term){(uint32_t)*result} : term;
}

/* Within a binder of a variable that is being replaced, that variable stands for something else. */
static Term apply_shadowed(const Substitution *outer, Term binder, Term bound) {
  g_autoptr(Substitution) inner = substitution_new(outer->terms, outer->replace_read, outer->context);
  for (uint32_t i = 0; i < outer->pairs.capacity; i++) {
    const IdEntry pair = outer->pairs.entries[i];
    if (pair.id && pair.id != bound.id)
      substitution_add(inner, (Term){pair.id}, (Term){(uint32_t)pair.value});
  }
  return substitution_apply(inner, term_operand(outer->terms, binder, 2));
}

static bool enter(void *context, Term term) {
  const Substitution *substitution = context;
  const Node *node = node_of(substitution->terms, term);
  const bool may_change = node->support & substitution->support || substitution->replaces_constants ||
                          (substitution->replace_read && node->contents & HAS_READ);
  return may_change && node->arity && !id_map_find(&substitution->results, term.id);
}

static void leave(void *context, Term term) {
  Substitution *substitution = context;
  const Node *node = node_of(substitution->terms, term);
  Term operands[3] = {{0}}, result = NO_TERM;
  for (unsigned i = 0; i < node->arity; i++) operands[i] = result_of(substitution, node->operands[i]);
  if (node->operation == OP_FIRST && !term_same(operands[0], node->operands[0])) {
    operands[0] = node->operands[0];
    operands[2] = apply_shadowed(substitution, term, operands[0]);
  }
  if (node->operation == OP_READ && substitution->replace_read)
    result = substitution->replace_read(substitution->context, (Array){node->detail}, operands[0]);
  if (!result.id)
    result = memcmp(operands, node->operands, sizeof operands)
                 ? node_rebuild(substitution->terms, node, operands)
                 : term;
  id_map_put(&substitution->results, term.id, result.id);
}

Term substitution_apply(Substitution *substitution, Term term) {
  term_walk(substitution->terms, term, enter, leave, substitution);
  return result_of(substitution, term);
}

Term term_replace(Terms *terms, Term term, Term from, Term to) {
  g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
  substitution_add(substitution, from, to);
  return substitution_apply(substitution, term);
}
