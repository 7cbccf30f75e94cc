/* Gives reads, binders and large tables their meaning. A solver takes the formula with those as
 * variables, and is told a lemma wherever its solution breaks that meaning, until a solution evaluates to
 * true. */
#pragma once
#include "logic/solver/blast_private.h"
#include "logic/solver/z3_private.h"

typedef struct {
  Terms *terms;
  Blaster *blaster; /* or else */
  Z3Session *integers;
  const Model *start;
  GArray *deferred; /* of Term: conjuncts that are left out until a solution breaks them */
  unsigned deferred_rounds;
  Term formula, stated;                         /* what is asked, and that with its lemmas */
  GArray *variables, *reads, *tables, *binders; /* of Term: the opaque terms met so far */
  IdMap generations;                            /* for each subterm met, how many instantiations led to it */
  IdMap lemmas;
  size_t binders_defined;
  uint64_t reach; /* solutions are first sought with no binder's value above this */
} Refinement;

/* It solves circuits, or with `integers` the arithmetic of those. */
Refinement refinement_start(Terms *terms, const Model *start, Z3Session *integers);
void refinement_clear(Refinement *refinement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refinement, refinement_clear)
void refinement_require(Refinement *refinement, Term formula);

/* On ANSWER_YES the caller owns *model. After ANSWER_UNKNOWN it can be called again, to go on. */
Answer refinement_solve(Refinement *refinement, Budget *budget, Model **model);

/* Adds a formula that is always true. Returns whether it is news. */
bool refinement_add_lemma(Refinement *refinement, Term lemma, unsigned generation);

/* Says of each new binder that its body holds at its value, unless that is the count. */
void define_binders(Refinement *refinement);

/* Gives the bytes that a binder reads below its value the contents that `values` gives those at the last such
 * index. A long uniform stretch then needs no lemma for each index. */
void fill_below_binders(Refinement *refinement, const Model *values, Model *model);

/* These say that a binder's body is false at some indices, which under `values` are below its value: indices
 * that the formula's own terms suggest, and constants. They return whether any of that is news. */
bool instantiate_by_matching(Refinement *refinement, const Model *values);
bool instantiate_at_constants(Refinement *refinement, const Model *values);
