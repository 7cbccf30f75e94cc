/* The work of setting two calls side by side. */
#pragma once
#include "analysis/compare/compare_private.h"
#include "analysis/compare/leaves.h"

typedef struct {
  const Pair *pair;
  Terms *terms;
  Term both_return;
  Observations seen;
} Survey;

/* A term of the other call, over the reference's inputs. */
static inline Term carried(const Survey *survey, Term term) {
  return substitution_apply(survey->pair->carry, term);
}
static inline Term unequal(Terms *terms, Term a, Term b) { return term_not(terms, term_equal(terms, a, b)); }

/* observe.c */
void survey_add(Survey *survey, Observed observed);
void note_blind_spot(Survey *survey, const char *what);

/* memory.c */
void observe_memory(Survey *survey);

/* globals.c */
void observe_globals(Survey *survey);

/* pointers.c. In each pair of terms the second is the other call's, and not yet carried. */
bool is_text(const Type *type);
Term both_own(const Survey *survey, Term a, Term b);

/* `type` is NULL if it is not known. */
Term pointers_differ(Survey *survey, const Type *type, Term a, Term b);
