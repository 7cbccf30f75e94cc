/* Seeded random automata, and a plain semantics to judge the engine by. */
#pragma once
#include "automata/search/network.h"

enum { ACTIONS = 7 };

/* A table in which the actions "a" to "g" are the labels from 1. */
Labels *example_labels(void);

/* It has some of the actions, and may have silent steps, END states and edges to ERROR. */
Lts *random_process(GRand *random, unsigned most_states);

/* Two to five processes and up to two properties, prepared as the FSP compiler prepares a target. */
Network *random_network(GRand *random, Labels *labels);

/* The product by its definition. A state of it is END if all parts have ended. */
Lts *naive_product(const Network *network);

/* The states, as a sorted set that may hold STATE_ERROR, to which a trace leads if no step is silent. */
void states_after(const Lts *lts, const Trace *trace, Numbers *states);

bool is_deadlock(const Lts *lts, LtsState state);
