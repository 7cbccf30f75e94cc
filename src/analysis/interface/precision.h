/* What the abstraction keeps of a store: the values of some cells, and the truth of predicates over the rest.
 *
 * A cell is ignored until a false alarm depends on it. Its values are then tracked, up to a limit. Past the
 * limit predicates describe it, and if they pile up the limit is raised. */
#pragma once
#include "analysis/interface/component.h"

typedef struct Precision Precision;

Precision *precision_new(Component *component);
void precision_free(Precision *precision);

/* One case of a store. */
typedef struct {
  Term condition;     /* where it applies, without `cube` */
  const Store *exact; /* with constants in the tracked cells */
  const Store *store; /* with its own variable in each of the others */
  Term cube;          /* what the predicates say of those variables */
  Term reaches_cube;  /* the same of `exact` */
} Case;

/* Appends the Cases of a store, where the condition holds on the path. False if they are too many. */
bool precision_split(Precision *precision, const Store *store, const Path *path, Term condition,
                     GArray *cases);

/* What a term over the cells' variables says of a store. */
Term precision_apply(const Precision *precision, const Store *store, Term term);

/* Whether a cell has passed its limit since this was last asked. The graph must then start afresh. */
bool precision_take_overflow(Precision *precision);

/* These look at the cells on which the Terms depend, and return whether the precision changed. */
bool precision_track_ignored(Precision *precision, const GArray *conditions);
bool precision_add_predicates(Precision *precision, const GArray *conditions);
bool precision_raise_limits(Precision *precision, const GArray *conditions);

/* Whether any cell was ignored. */
bool precision_track_all(Precision *precision);

/* Appends the condition's atoms, as far as they speak of cells, with each input taken to be what a guard
 * recalls for it, or else zero. */
void precision_atoms(Precision *precision, Term condition, GArray *atoms);

/* Whether a heap block has been moved or dropped. That is wrong if the component hides its pointers. */
bool precision_moves_blocks(const Precision *precision);

/* Leaves the heap as it is from now on. */
void precision_pin_blocks(Precision *precision);

size_t precision_predicate_count(const Precision *precision);
