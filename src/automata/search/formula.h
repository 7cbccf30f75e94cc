/* Formulas of fluent LTL, in negation normal form. Equal formulas have equal handles. */
#pragma once
#include "automata/lts/lts.h"

/* It becomes true with an action of `starts`, and false with one of `ends`. */
typedef struct {
  Alphabet *starts;
  Alphabet *ends; /* NULL for every other action */
  bool initially;
  char *name; /* NULL for a set of actions */
} Fluent;

static inline bool fluent_after(const Fluent *fluent, bool before, Label label) {
  return alphabet_has(fluent->starts, label) ||
         (before && fluent->ends && !alphabet_has(fluent->ends, label));
}

/* A formula and its negation differ in the lowest bit. */
typedef uint32_t Formula;
enum { FORMULA_TRUE, FORMULA_FALSE };

/* Each kind at an even place is followed by its dual. */
typedef enum {
  FORMULA_TRUTH,
  FORMULA_FALSITY,
  FORMULA_FLUENT,
  FORMULA_NOT_FLUENT,
  FORMULA_AND,
  FORMULA_OR,
  FORMULA_UNTIL,
  FORMULA_RELEASE,
  FORMULA_NEXT,
  FORMULA_DUAL_NEXT /* the same thing, since every run is infinite */
} FormulaKind;

typedef struct {
  FormulaKind kind;
  Formula left, right; /* for a fluent, `left` is its number */
} FormulaShape;

typedef struct Formulas Formulas;

Formulas *formulas_new(void);
void formulas_free(Formulas *formulas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formulas, formulas_free)

uint32_t formulas_count(const Formulas *formulas);
uint32_t formulas_fluent_count(const Formulas *formulas);
const Fluent *formulas_fluent(const Formulas *formulas, uint32_t number);
FormulaShape formula_shape(const Formulas *formulas, Formula formula);

/* Takes the fluent's alphabets and name. */
Formula formula_fluent(Formulas *formulas, Fluent fluent);

static inline Formula formula_not(Formula formula) { return formula ^ 1; }
Formula formula_and(Formulas *formulas, Formula left, Formula right);
Formula formula_or(Formulas *formulas, Formula left, Formula right);
Formula formula_until(Formulas *formulas, Formula left, Formula right);
Formula formula_next(Formulas *formulas, Formula formula);
Formula formula_always(Formulas *formulas, Formula formula);

bool formulas_use_next(const Formulas *formulas);

/* The actions that the fluents name. */
Alphabet *formulas_alphabet(const Formulas *formulas);
