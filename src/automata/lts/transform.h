/* Automata made from other automata. Each function returns a new reference. */
#pragma once
#include "automata/lts/lts.h"

/* The reachable part, numbered breadth first from 0. The alphabet stays. */
Lts *lts_reachable(const Lts *lts);

/* Adds to `images` the labels that replace `label`, which may be tau itself. */
typedef void Renaming(const void *context, Label label, Numbers *images);
Lts *lts_rename(const Lts *lts, Renaming *renaming, const void *context);

/* Turns each label outside `visible` into tau. */
Lts *lts_expose(const Lts *lts, const Alphabet *visible);

/* Sends each label of the alphabet that a state refuses to `target`, which is STATE_ERROR for a property, or
 * lts->states for a new state that allows everything. */
Lts *lts_complete(const Lts *lts, LtsState target);

/* Drops the edges to ERROR. */
Lts *lts_without_error(const Lts *lts);

/* Replaces ERROR by a new state, whose only edge is a loop with this label. */
Lts *lts_error_as_loop(const Lts *lts, Label label);

/* Merges the states that have the same number in `block`. Silent steps within a block are dropped. */
Lts *lts_quotient(const Lts *lts, const LtsState *block);

/* The same edges backward, without those to ERROR. */
Lts *lts_reverse(const Lts *lts);

/* Redirects to ERROR whatever can reach it by silent steps alone. */
Lts *lts_propagate_error(const Lts *lts);

/* The subset construction. A trace that can lead to ERROR does so in the result. */
Lts *lts_determinise(const Lts *original, Effort *effort);
