/* A process that is a quotient of a network's product, so that it can do whatever the network can. The
 * network's last part may itself be an abstraction, and be refined in turn. */
#pragma once
#include "automata/search/network.h"

/* A block that was split in two. */
typedef struct {
  LtsState old, fresh;
} Split;
#define NO_SPLIT ((Split){STATE_NONE, STATE_NONE})

/* A zeroed abstraction has all states in one block. */
typedef struct {
  Lts *concrete;
  LtsState *block; /* of each of its states */
  uint32_t splits;
  Interner *states; /* each as the list of its parts' states */
} Abstraction;

void abstraction_clear(Abstraction *abstraction);

/* Composes the network. States keep the blocks that they had before its last part underwent `split`. */
bool abstraction_compose(Abstraction *abstraction, const Network *network, Split split, Effort *effort);

/* Puts the states that are marked, all of one block, in a new one. */
Split abstraction_split(Abstraction *abstraction, const bool *marked);
