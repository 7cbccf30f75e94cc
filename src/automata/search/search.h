/* Breadth-first search, so every trace is a shortest one. */
#pragma once
#include "automata/search/network.h"
#include "automata/search/table.h"

typedef enum { OUTCOME_HOLDS, OUTCOME_VIOLATED, OUTCOME_UNKNOWN } CheckOutcome;

typedef enum { KEEP_STATES, KEEP_GRAPH } Keep;
typedef enum { UNTIL_COMPLETE, UNTIL_ERROR, UNTIL_DEADLOCK } Until;

typedef struct {
  uint64_t transitions;
  uint32_t states;
  LtsState deadlock; /* the first that was found, or STATE_NONE */
  bool error, complete;
} SearchTally;

typedef struct LtsSearch LtsSearch;

/* The system must outlive the search. */
LtsSearch *lts_search_new(System *system, Keep keep);
void lts_search_free(LtsSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LtsSearch, lts_search_free)

/* Runs until all states are seen or `until` is met. Returns false if the effort stops first; the search can
 * then go on with another. */
bool lts_search_run(LtsSearch *search, Until until, Effort *effort);

SearchTally lts_search_tally(const LtsSearch *search);
const StateTable *lts_search_states(const LtsSearch *search);

/* These replace the contents of `trace`. What they lead to must have been found. */
void lts_search_trace_to(LtsSearch *search, LtsState state, Trace *trace);
void lts_search_trace_to_error(LtsSearch *search, Trace *trace);

/* The graph of a finished search that kept it. */
Lts *lts_search_take_graph(LtsSearch *search);

/* Can the network reach ERROR? If so, `trace` leads there. */
CheckOutcome network_find_error(const Network *network, Effort *effort, Trace *trace);
