/* Tests of one character, however they are computed, as ranges of bytes. The solver then meets no table of
 * <ctype.h> at each index that it tries. */
#include "analysis/loops/summary/behaviour.h"

enum { MOST_PASSES = 4 };

typedef struct {
  Terms *terms;
  Term read; /* NO_TERM, or the one that was met */
  bool has_other, has_table;
} Leaves;

static bool note_leaf(void *context, Term term) {
  Leaves *leaves = context;
  const Operation operation = term_operation(leaves->terms, term);
  leaves->has_table |= operation == OP_TABLE;
  leaves->has_other |=
      operation == OP_VARIABLE || operation == OP_FIRST || (operation == OP_READ && leaves->read.id);
  if (operation == OP_READ) leaves->read = term;
  return operation != OP_READ && !leaves->has_other;
}

typedef struct {
  Terms *terms;
  Substitution *classes;
} Pass;

static bool find_class(void *context, Term term) {
  const Pass *pass = context;
  Terms *terms = pass->terms;
  if (term_width(terms, term) != 1) return true;
  Leaves leaves = {.terms = terms};
  term_visit(terms, term, note_leaf, &leaves);
  if (!leaves.read.id || leaves.has_other || !leaves.has_table) return true;
  ByteSet set = {0};
  for (unsigned byte = 0; byte <= UCHAR_MAX; byte++) {
    const Term value = term_replace(terms, term, leaves.read, term_constant(terms, 8, byte));
    if (!term_is_constant(terms, value, NULL)) return true;
    set.has[byte] = term_is_true(terms, value);
  }
  const bool is_negated = set.has[0];
  for (unsigned byte = 0; byte <= UCHAR_MAX; byte++) set.has[byte] ^= is_negated;
  const Term holds = byte_set_holds(terms, &set, leaves.read);
  substitution_add(pass->classes, term, is_negated ? term_not(terms, holds) : holds);
  return false;
}

/* The address of a character may hold an earlier scan, whose tests are left for the next pass. */
Term simplify_classes(Terms *terms, Term term) {
  for (unsigned i = 0; term.id && i < MOST_PASSES; i++) {
    g_autoptr(Substitution) classes = substitution_new(terms, NULL, NULL);
    term_visit(terms, term, find_class, &(Pass){terms, classes});
    const Term simpler = substitution_apply(classes, term);
    if (term_same(simpler, term)) break;
    term = simpler;
  }
  return term;
}
