#include "automata/search/tableau_private.h"

/* One expansion, which remembers the alternatives of each formula that it meets. */
typedef struct {
  const Tableau *tableau;
  Numbers *alternatives;
  bool *known;
} Expansion;

/* Keeps only the alternatives that ask for no more than another does. */
static void add_alternative(const Tableau *tableau, Numbers *alternatives, uint32_t term) {
  if (!effort_spend(tableau->effort, 1 + alternatives->count)) return;
  const Numbers added = interner_get(tableau->terms, term);
  for (size_t i = 0; i < alternatives->count; i++)
    if (numbers_within(interner_get(tableau->terms, alternatives->items[i]), added)) return;
  size_t kept = 0;
  for (size_t i = 0; i < alternatives->count; i++)
    if (!numbers_within(added, interner_get(tableau->terms, alternatives->items[i])))
      alternatives->items[kept++] = alternatives->items[i];
  alternatives->count = kept;
  numbers_add(alternatives, term);
}

static void add_conjunctions(const Tableau *tableau, Numbers *alternatives, const Numbers *left,
                             const Numbers *right) {
  g_auto(Numbers) both = {0};
  for (size_t i = 0; i < left->count * right->count && !tableau->effort->stop; i++) {
    const Numbers first = interner_get(tableau->terms, left->items[i / right->count]);
    const Numbers second = interner_get(tableau->terms, right->items[i % right->count]);
    numbers_assign(&both, &first);
    numbers_add_all(&both, second.items, second.count);
    numbers_make_set(&both);
    add_alternative(tableau, alternatives, interner_add(tableau->terms, both.items, both.count));
  }
}

/* Adds each of `now`, together with the obligations. */
static void add_deferred(const Tableau *tableau, Numbers *alternatives, const Numbers *now,
                         const uint32_t *obligations, size_t count) {
  uint32_t term = interner_add(tableau->terms, obligations, count);
  add_conjunctions(tableau, alternatives, now, &(Numbers){.items = &term, .count = 1});
}

static const Numbers *expand(Expansion *expansion, Formula formula) {
  const Tableau *tableau = expansion->tableau;
  Numbers *result = &expansion->alternatives[formula];
  if (expansion->known[formula]) return result;
  expansion->known[formula] = true;
  const FormulaShape shape = formula_shape(tableau->formulas, formula);
  const bool is_binary = shape.kind >= FORMULA_AND && shape.kind < FORMULA_NEXT;
  const Numbers *left = is_binary ? expand(expansion, shape.left) : NULL;
  const Numbers *right = is_binary ? expand(expansion, shape.right) : NULL;
  const uint32_t again[] = {obligation_of(formula), obligation_of(formula) + 1};
  switch (shape.kind) {
  case FORMULA_FALSITY: break;
  case FORMULA_TRUTH: numbers_add(result, TERM_TRUE); break;
  case FORMULA_FLUENT:
  case FORMULA_NOT_FLUENT:
    if (tableau->truth[shape.left] == (shape.kind == FORMULA_FLUENT)) numbers_add(result, TERM_TRUE);
    break;
  case FORMULA_AND: add_conjunctions(tableau, result, left, right); break;
  case FORMULA_OR:
    numbers_assign(result, right);
    add_deferred(tableau, result, left, NULL, 0);
    break;
  case FORMULA_UNTIL:
    numbers_assign(result, right);
    add_deferred(tableau, result, left, again, 2);
    break;
  case FORMULA_RELEASE:
    add_conjunctions(tableau, result, left, right);
    add_deferred(tableau, result, right, again, 1);
    break;
  default: numbers_add(result, interner_add(tableau->terms, &(uint32_t){obligation_of(shape.left)}, 1));
  }
  return result;
}

void tableau_expand(const Tableau *tableau, uint32_t term, Numbers *alternatives) {
  const uint32_t count = formulas_count(tableau->formulas);
  g_autofree Numbers *all = g_new0(Numbers, count);
  g_autofree bool *known = g_new0(bool, count);
  Expansion expansion = {tableau, all, known};
  g_auto(Numbers) so_far = {0};
  alternatives->count = 0;
  numbers_add(alternatives, TERM_TRUE);
  for (size_t i = 0; i < interner_get(tableau->terms, term).count; i++) {
    const Numbers *next = expand(&expansion, interner_get(tableau->terms, term).items[i] / 2);
    numbers_assign(&so_far, alternatives);
    alternatives->count = 0;
    add_conjunctions(tableau, alternatives, &so_far, next);
  }
  effort_spend(tableau->effort, count);
  for (uint32_t i = 0; i < count; i++) numbers_clear(&all[i]);
}
