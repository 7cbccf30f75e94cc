/* The clusters of a reduction, and the choice of the two that are composed next. */
#pragma once
#include "automata/reduce/tree_private.h"

typedef struct Forest Forest;

/* Labels in `kept` are never hidden. The arguments must outlive the forest. */
Forest *forest_new(const Network *network, const Alphabet *kept, Equivalence equivalence,
                   const Labels *labels);
void forest_free(Forest *forest);

/* Each of these can be tried again if the effort stops. */
bool forest_minimise_parts(Forest *forest, Effort *effort);

/* Composes one pair, or else raises the size that a pair may reach. There must be two clusters. */
bool forest_merge(Forest *forest, Effort *effort);

/* The clusters that are not inside another, and their results as a network. */
const GPtrArray *forest_roots(const Forest *forest);
Network *forest_network(const Forest *forest);
