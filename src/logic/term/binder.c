/* Binders that differ only in their bound variable are one term. Each is looked up with a placeholder for
 * that variable; binders within it get other placeholders, and none is ever part of a term that is handed
 * out. */
#include "logic/term/node.h"

static Term placeholder(Terms *terms, unsigned width) {
  const uint32_t key = terms->binder_depth << 16 | width;
  if (!id_map_find(&terms->placeholders, key))
    id_map_put(&terms->placeholders, key, term_variable(terms, width, "bound").id);
  return (Term){(uint32_t)id_map_get(&terms->placeholders, key)};
}

Term term_first(Terms *terms, Term bound, Term count, Term body) {
  const unsigned width = term_width(terms, bound);
  if (term_width(terms, count) != width || term_width(terms, body) != 1) g_error("a binder of mixed widths");
  if (term_is_false(terms, count)) return count;
  if (!term_depends_on(terms, body, bound))
    return term_ite(terms, body, term_constant(terms, width, 0), count);

  const Term anonymous = placeholder(terms, width);
  terms->binder_depth++;
  const Term pattern = term_replace(terms, body, bound, anonymous);
  terms->binder_depth--;
  const Term key = node_keep(terms, node_shape(OP_FIRST, width, anonymous, count, pattern, 0));
  if (!id_map_find(&terms->binders, key.id))
    id_map_put(&terms->binders, key.id,
               node_keep(terms, node_shape(OP_FIRST, width, bound, count, body, 0)).id);
  return (Term){(uint32_t)id_map_get(&terms->binders, key.id)};
}

Term binder_body_at(Terms *terms, Term binder, Term index) {
  return term_replace(terms, term_operand(terms, binder, 2), term_operand(terms, binder, 0), index);
}
