#include "automata/search/search.h"
#include "base/progress.h"

/* States are expanded until their moves number this many, and those are then stored together. */
enum { BATCH_MOVES = 256, STATES_BETWEEN_REPORTS = 1 << 16 };

struct LtsSearch {
  System *system;
  Keep keep;
  StateTable table;
  Numbers parents;
  LtsState next; /* to expand */
  uint64_t transitions;
  LtsState before_error, deadlock; /* the first of each, or STATE_NONE */
  LtsBuilder graph;

  Moves moves;
  Numbers ends,
      targets; /* of the batch: where each state's moves end, and the number of each move's target */
};

LtsSearch *lts_search_new(System *system, Keep keep) {
  LtsSearch *search = g_new(LtsSearch, 1);
  *search = (LtsSearch){.system = system,
                        .keep = keep,
                        .table = state_table_new(system->words),
                        .before_error = STATE_NONE,
                        .deadlock = STATE_NONE,
                        .moves.words = system->words,
                        .graph.can_end = system->has_ended};
  if (system->initial) numbers_add(&search->parents, state_table_add(&search->table, system->initial));
  return search;
}

void lts_search_free(LtsSearch *search) {
  state_table_clear(&search->table);
  numbers_clear(&search->parents);
  lts_builder_clear(&search->graph);
  moves_clear(&search->moves);
  numbers_clear(&search->ends);
  numbers_clear(&search->targets);
  g_free(search);
}

SearchTally lts_search_tally(const LtsSearch *search) {
  return (SearchTally){search->transitions, search->table.count, search->deadlock,
                       !search->system->initial || search->before_error != STATE_NONE,
                       search->next == search->table.count};
}

static bool is_finished(const LtsSearch *search, Until until) {
  return search->next == search->table.count ||
         (until == UNTIL_ERROR && search->before_error != STATE_NONE) ||
         (until == UNTIL_DEADLOCK && search->deadlock != STATE_NONE);
}

static void expand_batch(LtsSearch *search) {
  search->moves.count = search->ends.count = 0;
  for (LtsState state = search->next; state < search->table.count && search->moves.count < BATCH_MOVES;
       state++) {
    search->system->expand(search->system, state_table_get(&search->table, state), &search->moves);
    numbers_add(&search->ends, search->moves.count);
  }
}

static bool has_ended(const LtsSearch *search, LtsState state) {
  const System *system = search->system;
  return system->has_ended && system->has_ended(system, state_table_get(&search->table, state));
}

/* Takes note of the batch's moves from `start` to `end`, which are those of `state`. */
static void record(LtsSearch *search, LtsState state, size_t start, size_t end) {
  if (start == end && search->deadlock == STATE_NONE && !has_ended(search, state)) search->deadlock = state;
  for (size_t i = start; i < end; i++) {
    const LtsState target = search->targets.items[i];
    if (target == search->parents.count) numbers_add(&search->parents, state);
    if (target == STATE_ERROR && search->before_error == STATE_NONE) search->before_error = state;
  }
  if (search->keep != KEEP_GRAPH) return;
  if (has_ended(search, state)) lts_add_end(&search->graph, state);
  for (size_t i = start; i < end; i++)
    lts_add_edge(&search->graph, state, search->moves.moves[i].label, search->targets.items[i]);
}

bool lts_search_run(LtsSearch *search, Until until, Effort *effort) {
  const unsigned move_cost = 1 + search->system->words / 4;
  while (!is_finished(search, until) && !effort->stop) {
    expand_batch(search);
    if (!state_table_add_targets(&search->table, &search->moves, &search->targets, effort)) break;
    for (size_t i = 0; i < search->ends.count; i++)
      record(search, search->next++, i ? search->ends.items[i - 1] : 0, search->ends.items[i]);
    search->transitions += search->moves.count;
    effort_spend(effort, search->moves.count * move_cost + search->ends.count * search->system->cost);
    if (search->next >= STATES_BETWEEN_REPORTS && search->next % STATES_BETWEEN_REPORTS < search->ends.count)
      progress_show("searching: %u states seen, %u waiting", search->table.count,
                    search->table.count - search->next);
    if (search->graph.edges.count / 3 > G_MAXINT32) effort->stop = STOP_MEMORY;
  }
  effort_note_states(effort, search->table.count);
  /* The graph is copied once when it is taken. */
  const size_t graph_bytes = search->graph.edges.count / 3 * sizeof(Edge);
  return is_finished(search, until) && (graph_bytes < 1 << 20 || effort_may_allocate(effort, graph_bytes));
}

const StateTable *lts_search_states(const LtsSearch *search) { return &search->table; }

static Label label_between(LtsSearch *search, LtsState source, LtsState target) {
  Moves *moves = &search->moves;
  moves->count = 0;
  search->system->expand(search->system, state_table_get(&search->table, source), moves);
  size_t i = 0;
  while ((moves->moves[i].fails ? STATE_ERROR : state_table_find(&search->table, moves_target(moves, i))) !=
         target)
    i++;
  return moves->moves[i].label;
}

void lts_search_trace_to(LtsSearch *search, LtsState state, Trace *trace) {
  trace->count = 0;
  for (; state; state = search->parents.items[state])
    numbers_add(trace, label_between(search, search->parents.items[state], state));
  numbers_reverse(trace);
}

void lts_search_trace_to_error(LtsSearch *search, Trace *trace) {
  trace->count = 0;
  if (!search->system->initial) return;
  lts_search_trace_to(search, search->before_error, trace);
  numbers_add(trace, label_between(search, search->before_error, STATE_ERROR));
}

Lts *lts_search_take_graph(LtsSearch *search) {
  return lts_build(&search->graph, search->system->initial ? 0 : STATE_ERROR, search->system->alphabet);
}

CheckOutcome network_find_error(const Network *network, Effort *effort, Trace *trace) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(LtsSearch) search = lts_search_new(network_system(arena, network), KEEP_STATES);
  for (size_t i = 0; i < network->count; i++) effort_spend(effort, lts_edge_count(network->parts[i].lts));
  if (!lts_search_run(search, UNTIL_ERROR, effort)) return OUTCOME_UNKNOWN;
  if (!lts_search_tally(search).error) return OUTCOME_HOLDS;
  lts_search_trace_to_error(search, trace);
  return OUTCOME_VIOLATED;
}
