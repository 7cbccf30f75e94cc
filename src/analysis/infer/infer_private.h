#pragma once
#include "analysis/infer/condition.h"

/* One of the fixed forms. */
typedef struct {
  Phrase phrase;
  size_t opposite; /* the position of its negation */
  unsigned cost;
  const char *lesser, *order,
      *greater; /* NULL, or its reading as "lesser < greater", so that comparisons can chain */
} Atom;

/* atoms.c: an array of Atom, which lives as long as the study. */
const GArray *atoms_for(const Study *study, const Goal *goal);

/* cover.c: combinations of atoms. */
Phrase cover_exactly(const Study *study, const Goal *goal, const GArray *atoms, Budget *budget);
Phrase cover_partly(const Study *study, const Goal *goal, const GArray *atoms, Budget *budget);

/* condition.c: that the condition meets the goal. */
Term goal_claim(Terms *terms, const Goal *goal, Term condition);
