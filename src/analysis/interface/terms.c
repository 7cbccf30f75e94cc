#include "analysis/interface/terms.h"

typedef struct {
  const Terms *terms;
  bool (*wanted)(const Terms *terms, Term term);
  GArray *found;
} Gathering;

static bool gather_one(void *context, Term term) {
  const Gathering *gathering = context;
  if (gathering->wanted(gathering->terms, term)) g_array_append_val(gathering->found, term);
  return true;
}

static GArray *gather(const Terms *terms, Term term, bool (*wanted)(const Terms *, Term)) {
  Gathering gathering = {terms, wanted, g_array_new(false, false, sizeof(Term))};
  term_visit(terms, term, gather_one, &gathering);
  return gathering.found;
}

static bool is_leaf(const Terms *terms, Term term) {
  return term_operation(terms, term) == OP_VARIABLE || term_operation(terms, term) == OP_READ;
}
static bool is_condition(const Terms *terms, Term term) {
  return term_width(terms, term) == 1 && term_operation(terms, term) != OP_CONSTANT;
}

GArray *term_leaves(const Terms *terms, Term term) { return gather(terms, term, is_leaf); }
GArray *term_conditions(const Terms *terms, Term term) { return gather(terms, term, is_condition); }

bool term_is_atom(const Terms *terms, Term condition) {
  return !term_arity(terms, condition) || term_width(terms, term_operand(terms, condition, 0)) > 1;
}
