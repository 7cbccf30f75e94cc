#include "automata/search/formula.h"

struct Formulas {
  Interner *shapes; /* of the even formulas */
  GArray *fluents;
};

static Formula make(Formulas *formulas, FormulaKind kind, Formula left, Formula right) {
  return 2 * interner_add(formulas->shapes, (const uint32_t[]){kind, left, right}, 3);
}

static void clear_fluent(void *object) {
  Fluent *fluent = object;
  alphabet_free(fluent->starts);
  alphabet_free(fluent->ends);
  g_free(fluent->name);
}

Formulas *formulas_new(void) {
  Formulas *formulas = g_new(Formulas, 1);
  *formulas = (Formulas){interner_new(), g_array_new(false, false, sizeof(Fluent))};
  g_array_set_clear_func(formulas->fluents, clear_fluent);
  make(formulas, FORMULA_TRUTH, 0, 0);
  return formulas;
}

void formulas_free(Formulas *formulas) {
  interner_free(formulas->shapes);
  g_array_unref(formulas->fluents);
  g_free(formulas);
}

uint32_t formulas_count(const Formulas *formulas) { return 2 * interner_count(formulas->shapes); }

uint32_t formulas_fluent_count(const Formulas *formulas) { return formulas->fluents->len; }

const Fluent *formulas_fluent(const Formulas *formulas, uint32_t number) {
  return &g_array_index(formulas->fluents, Fluent, number);
}

FormulaShape formula_shape(const Formulas *formulas, Formula formula) {
  const uint32_t *shape = interner_get(formulas->shapes, formula / 2).items, negated = formula % 2;
  const uint32_t operands_negated = shape[0] >= FORMULA_AND ? negated : 0;
  return (FormulaShape){shape[0] + negated, shape[1] ^ operands_negated, shape[2] ^ operands_negated};
}

Formula formula_fluent(Formulas *formulas, Fluent fluent) {
  g_array_append_val(formulas->fluents, fluent);
  return make(formulas, FORMULA_FLUENT, formulas->fluents->len - 1, 0);
}

Formula formula_and(Formulas *formulas, Formula left, Formula right) {
  if (left == FORMULA_FALSE || right == FORMULA_FALSE || left == formula_not(right)) return FORMULA_FALSE;
  if (left == FORMULA_TRUE || left == right) return right;
  return right == FORMULA_TRUE ? left : make(formulas, FORMULA_AND, MIN(left, right), MAX(left, right));
}

Formula formula_or(Formulas *formulas, Formula left, Formula right) {
  return formula_not(formula_and(formulas, formula_not(left), formula_not(right)));
}

Formula formula_until(Formulas *formulas, Formula left, Formula right) {
  const bool is_trivial = right <= FORMULA_FALSE || left == FORMULA_FALSE || left == right;
  return is_trivial ? right : make(formulas, FORMULA_UNTIL, left, right);
}

Formula formula_next(Formulas *formulas, Formula formula) {
  return formula <= FORMULA_FALSE ? formula : make(formulas, FORMULA_NEXT, formula, 0);
}

Formula formula_always(Formulas *formulas, Formula formula) {
  return formula_not(formula_until(formulas, FORMULA_TRUE, formula_not(formula)));
}

bool formulas_use_next(const Formulas *formulas) {
  for (Formula formula = 0; formula < formulas_count(formulas); formula += 2)
    if (formula_shape(formulas, formula).kind == FORMULA_NEXT) return true;
  return false;
}

Alphabet *formulas_alphabet(const Formulas *formulas) {
  Alphabet *alphabet = alphabet_new();
  for (uint32_t i = 0; i < formulas->fluents->len; i++) {
    alphabet_add_all(alphabet, formulas_fluent(formulas, i)->starts);
    if (formulas_fluent(formulas, i)->ends) alphabet_add_all(alphabet, formulas_fluent(formulas, i)->ends);
  }
  return alphabet;
}
