/* Tells which words over an interface keep a network from ERROR, by determinising it as far as it is asked.
 * Those words are the language of its weakest assumption. */
#pragma once
#include "automata/learn/lstar.h"
#include "automata/search/network.h"

typedef struct Tracker Tracker;

/* The arguments must outlive the tracker. */
Tracker *tracker_new(const Network *network, const Alphabet *interface, Effort *effort);
void tracker_free(Tracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracker, tracker_free)

/* Each gives a state of the deterministic automaton, STATE_ERROR, or STATE_NONE once the effort has stopped.
 */
LtsState tracker_start(const Tracker *tracker);
LtsState tracker_step(Tracker *tracker, LtsState state, Label label);

Reply tracker_allows(Tracker *tracker, const Trace *word);
