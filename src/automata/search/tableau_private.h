/* What must hold from the next position on, for formulas to hold at this one. */
#pragma once
#include "automata/search/formula.h"

/* An obligation is twice a formula. One more than that marks an `until` whose promise was put off. */
static inline uint32_t obligation_of(Formula formula) { return 2 * formula; }
static inline bool obligation_is_mark(uint32_t obligation) { return obligation % 2; }

typedef struct {
  const Formulas *formulas;
  Interner *terms;   /* sorted sets of obligations; the empty one is first */
  const bool *truth; /* of each fluent at this position */
  Effort *effort;
} Tableau;

enum { TERM_TRUE };

/* Sets `alternatives` to the terms of which one must hold next for `term` to hold now. */
void tableau_expand(const Tableau *tableau, uint32_t term, Numbers *alternatives);
