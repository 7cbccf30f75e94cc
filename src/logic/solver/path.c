#include "logic/solver/path_private.h"

size_t path_length(const Path *path) { return path ? path->length : 0; }

void list_conjuncts(Terms *terms, Term formula, GArray *conjuncts) {
  if (term_width(terms, formula) != 1) g_error("a formula of %u bits", term_width(terms, formula));
  g_auto(IdMap) seen = {0};
  g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Term));
  for (g_array_append_val(pending, formula); pending->len;) {
    const Term term = g_array_index(pending, Term, pending->len - 1);
    g_array_set_size(pending, pending->len - 1);
    if (!id_map_put(&seen, term.id, 0) || term_is_true(terms, term)) continue;
    const Node *node = node_of(terms, term),
               *negated = node->operation == OP_NOT ? node_operand(terms, node, 0) : NULL;
    if (node->operation != OP_AND && !(negated && negated->operation == OP_OR)) {
      g_array_append_val(conjuncts, term);
      continue;
    }
    for (unsigned i = 2; i--;) {
      const Term part = negated ? term_not(terms, negated->operands[i]) : node->operands[i];
      g_array_append_val(pending, part);
    }
  }
}

const Path *path_extend(Terms *terms, Arena *arena, const Path *path, Term constraint) {
  g_autoptr(GArray) conjuncts = g_array_new(false, false, sizeof(Term));
  list_conjuncts(terms, constraint, conjuncts);
  for (size_t i = 0; i < conjuncts->len; i++)
    path = arena_copy(arena, &(Path){path, g_array_index(conjuncts, Term, i), path_length(path) + 1},
                      sizeof *path);
  return path;
}

const Path *path_common(const Path *a, const Path *b) {
  while (a && b && a != b)
    if (a->length > b->length)
      a = a->parent;
    else
      b = b->parent;
  return b ? a : NULL;
}

GArray *path_constraints(const Path *path, const Path *prefix) {
  const size_t count = path_length(path) - path_length(prefix);
  GArray *constraints = g_array_set_size(g_array_sized_new(false, false, sizeof(Term), count + 4), count);
  for (size_t i = count; i--; path = path->parent) g_array_index(constraints, Term, i) = path->constraint;
  return constraints;
}
