/* Under fair choice, a run ends up in a set of states that it cannot leave, and takes each edge there for
 * ever. */
#pragma once
#include "automata/search/question.h"

typedef struct TerminalSets TerminalSets;

/* Takes the graph. Its edges to ERROR do not count. */
TerminalSets *terminal_sets_new(Lts *graph);
void terminal_sets_free(TerminalSets *sets);

/* The first state of a set that violates the property, or STATE_NONE. Describes that set in the witness. */
LtsState terminal_sets_find_starving(const TerminalSets *sets, const ProgressProperty *progress,
                                     Witness *witness);
