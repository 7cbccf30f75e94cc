/* The record of how parts were composed and minimised, from which a trace of the result can be expanded. */
#pragma once
#include "automata/lts/minimise.h"
#include "automata/search/network.h"

typedef struct Cluster Cluster;
struct Cluster {
  Network *inputs;      /* one original part, or the results of the children */
  Cluster *children[2]; /* NULL for an original part */
  Lts *result;
};

/* Composes the inputs, hides all but `visible`, and minimises. */
Lts *minimise_composition(const Network *inputs, const Alphabet *visible, Equivalence equivalence,
                          Effort *effort);

typedef struct {
  Equivalence equivalence;

  Effort *effort;
} Expansion;

/* Turns a trace of the clusters' results into one of the original parts. With `ends`, it must lead to states
 * like those, one for each cluster; without, it leads to ERROR if it can. */
bool clusters_expand_trace(const Expansion *expansion, Cluster *const *clusters, size_t count,
                           const LtsState *ends, Trace *trace);
