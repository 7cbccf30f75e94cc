#include "automata/assume/tracker.h"
#include "automata/search/table.h"

enum { UNEXPANDED };

struct Tracker {
  Arena *arena;
  System *system;
  const Alphabet *interface;
  Effort *effort;

  /* The part of the system that has been seen. A state's edges are their count, then pairs of label and
   * target. */
  StateTable table;
  Numbers edges, edges_at;
  Numbers closure_number; /* for each state, of the last closure that held it */
  uint32_t closures;
  Moves moves;
  Numbers targets;

  Interner *subsets, *steps;
  Numbers results; /* of the steps */
  LtsState start;
};

static void note_new_states(Tracker *tracker) {
  while (tracker->edges_at.count < tracker->table.count) {
    numbers_add(&tracker->edges_at, UNEXPANDED);
    numbers_add(&tracker->closure_number, 0);
  }
  effort_note_states(tracker->effort, tracker->table.count);
}

/* A view of the pairs, which lasts until the next call. */
static Numbers edges_of(Tracker *tracker, LtsState state) {
  if (tracker->edges_at.items[state] == UNEXPANDED) {
    tracker->moves.count = 0;
    tracker->system->expand(tracker->system, state_table_get(&tracker->table, state), &tracker->moves);
    if (tracker->edges.count > G_MAXINT32) tracker->effort->stop = STOP_MEMORY;
    if (!state_table_add_targets(&tracker->table, &tracker->moves, &tracker->targets, tracker->effort))
      return (Numbers){0};
    note_new_states(tracker);
    numbers_add(&tracker->edges, 2 * tracker->moves.count);
    tracker->edges_at.items[state] = tracker->edges.count;
    for (size_t i = 0; i < tracker->moves.count; i++)
      numbers_add_all(&tracker->edges,
                      (const uint32_t[]){tracker->moves.moves[i].label, tracker->targets.items[i]}, 2);
  }
  uint32_t *pairs = tracker->edges.items + tracker->edges_at.items[state];
  effort_spend(tracker->effort, 1 + pairs[-1] / 4);
  return (Numbers){.items = pairs, .count = pairs[-1]};
}

/* The subset that the states in `pending` reach without the interface. */
static LtsState close_subset(Tracker *tracker, Numbers *pending) {
  g_auto(Numbers) subset = {0};
  tracker->closures++;
  while (pending->count && !tracker->effort->stop) {
    const LtsState state = pending->items[--pending->count];
    if (state == STATE_ERROR) return STATE_ERROR;
    if (tracker->closure_number.items[state] == tracker->closures) continue;
    tracker->closure_number.items[state] = tracker->closures;
    numbers_add(&subset, state);
    const Numbers edges = edges_of(tracker, state);
    for (size_t i = 0; i < edges.count; i += 2)
      if (!alphabet_has(tracker->interface, edges.items[i])) numbers_add(pending, edges.items[i + 1]);
  }
  numbers_make_set(&subset);
  return tracker->effort->stop ? STATE_NONE : interner_add(tracker->subsets, subset.items, subset.count);
}

Tracker *tracker_new(const Network *network, const Alphabet *interface, Effort *effort) {
  Arena *arena = arena_new();
  System *system = network_system(arena, network);
  Tracker *tracker = ARENA_NEW(arena, Tracker, 1);
  *tracker = (Tracker){arena,
                       system,
                       interface,
                       effort,
                       state_table_new(system->words),
                       .moves.words = system->words,
                       .subsets = interner_new(),
                       .steps = interner_new()};
  g_auto(Numbers) pending = {0};
  numbers_add(&pending, system->initial ? state_table_add(&tracker->table, system->initial) : STATE_ERROR);
  note_new_states(tracker);
  tracker->start = close_subset(tracker, &pending);
  return tracker;
}

void tracker_free(Tracker *tracker) {
  state_table_clear(&tracker->table);
  numbers_clear(&tracker->edges);
  numbers_clear(&tracker->edges_at);
  numbers_clear(&tracker->closure_number);
  moves_clear(&tracker->moves);
  numbers_clear(&tracker->targets);
  interner_free(tracker->subsets);
  interner_free(tracker->steps);
  numbers_clear(&tracker->results);
  arena_free(tracker->arena);
}

LtsState tracker_start(const Tracker *tracker) { return tracker->start; }

LtsState tracker_step(Tracker *tracker, LtsState state, Label label) {
  if (state >= STATE_NONE || !alphabet_has(tracker->system->alphabet, label)) return state;
  const uint32_t step = interner_add_pair(tracker->steps, state, label);
  if (step < tracker->results.count) return tracker->results.items[step];
  g_auto(Numbers) pending = {0};
  const Numbers members = interner_get(tracker->subsets, state);
  for (size_t i = 0; i < members.count; i++) {
    const Numbers edges = edges_of(tracker, members.items[i]);
    for (size_t j = 0; j < edges.count; j += 2)
      if (edges.items[j] == label) numbers_add(&pending, edges.items[j + 1]);
  }
  numbers_add(&tracker->results, close_subset(tracker, &pending));
  return tracker->results.items[step];
}

Reply tracker_allows(Tracker *tracker, const Trace *word) {
  LtsState state = tracker->start;
  for (size_t i = 0; i < word->count; i++) state = tracker_step(tracker, state, word->items[i]);
  effort_spend(tracker->effort, word->count);
  return state == STATE_NONE ? REPLY_UNKNOWN : state == STATE_ERROR ? REPLY_NO : REPLY_YES;
}
