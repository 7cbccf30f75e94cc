/* Searches the product of a system and an assertion's monitor: first for a trace that violates the assertion
 * whatever follows, and then for an accepting cycle. */
#include "automata/lts/components.h"
#include "automata/lts/path.h"
#include "automata/search/ltl_private.h"
#include "automata/search/monitor_private.h"

/* A state is the system's, and one more word: twice the monitor's state, plus one if the system is in ERROR.
 */
struct LtlCheck {
  System product;
  System *system;
  const Labels *labels;
  const Question *question;
  Monitor *monitor;
  LtsSearch *search;
  uint64_t *initial;
  Moves moves; /* of the system */
  Lts *graph;
  LtsState *component;
};

/* The system's moves, where a run that cannot go on takes silent steps for ever. */
static const Moves *system_moves(LtlCheck *check, const uint64_t *state) {
  Moves *moves = &check->moves;
  const bool has_failed = state[moves->words] % 2;
  moves->count = 0;
  if (!has_failed) check->system->expand(check->system, state, moves);
  if (!moves->count) state_copy(moves_add(moves, LABEL_TAU, has_failed), state, moves->words);
  for (size_t i = 0; i < moves->count; i++)
    if (moves->moves[i].fails) memset(moves_target(moves, i), 0, moves->words * sizeof(uint64_t));
  return moves;
}

static void join(uint64_t *target, const Moves *moves, size_t move, uint32_t observer) {
  state_copy(target, moves_target(moves, move), moves->words);
  target[moves->words] = 2 * (uint64_t)observer + moves->moves[move].fails;
}

static void expand(System *product, const uint64_t *state, Moves *joint) {
  LtlCheck *check = (LtlCheck *)product;
  const Moves *moves = system_moves(check, state);
  joint->overflowed |= moves->overflowed;
  for (size_t i = 0; i < moves->count && !joint->overflowed; i++) {
    const Label label = moves->moves[i].label;
    const Numbers next = monitor_step(check->monitor, state[moves->words] / 2, label);
    for (size_t j = 0; j < next.count; j++)
      join(moves_add(joint, label, next.items[j] == STATE_ERROR), moves, i, next.items[j]);
  }
}

static void start(LtlCheck *check) {
  check->monitor = monitor_new(check->question, check->labels);
  check->search = lts_search_new(&check->product, KEEP_GRAPH);
}

LtlCheck *ltl_check_new(System *system, const Labels *labels, const Question *question) {
  uint64_t *initial = g_new0(uint64_t, system->words + 1);
  if (system->initial) state_copy(initial, system->initial, system->words);
  initial[system->words] = 2 * MONITOR_START + !system->initial;
  LtlCheck *check = g_new(LtlCheck, 1);
  *check = (LtlCheck){{system->words + 1, initial, system->alphabet, 2 * system->cost, expand, NULL},
                      system,
                      labels,
                      question,
                      .initial = initial,
                      .moves.words = system->words};
  start(check);
  return check;
}

void ltl_check_free(LtlCheck *check) {
  monitor_free(check->monitor);
  lts_search_free(check->search);
  g_free(check->initial);
  moves_clear(&check->moves);
  lts_unref(check->graph);
  g_free(check->component);
  g_free(check);
}

SearchTally ltl_check_tally(const LtlCheck *check) { return lts_search_tally(check->search); }

static LtsState monitor_state(const LtlCheck *check, LtsState state) {
  return state_table_get(lts_search_states(check->search), state)[check->system->words] / 2;
}

static bool is_on_cycle(const LtlCheck *check, LtsState state) {
  FOR_EACH_EDGE (edge, check->graph, state) {
    if (check->component[edge->target] == check->component[state]) return true;
  }
  return false;
}

/* Sets `after` to the monitor's states that follow `before` over one move of the system, within a component.
 */
static void follow_within(LtlCheck *check, LtsState component, Numbers before, size_t move, uint64_t *vector,
                          Numbers *after) {
  after->count = 0;
  for (size_t i = 0; i < before.count; i++) {
    const Numbers next = monitor_step(check->monitor, before.items[i], check->moves.moves[move].label);
    for (size_t j = 0; j < next.count; j++) {
      join(vector, &check->moves, move, next.items[j]);
      if (check->component[state_table_find(lts_search_states(check->search), vector)] == component)
        numbers_add(after, next.items[j]);
    }
  }
  numbers_make_set(after);
}

/* A fair run takes every finite path that it can, sooner or later. So one stays in a component just if the
 * monitor can follow all of the system's paths there, which a subset construction tells. `members` are its
 * states. */
static bool holds_fair_run(LtlCheck *check, const Numbers *members, Effort *effort) {
  const unsigned words = check->system->words;
  const StateTable *product = lts_search_states(check->search);
  g_autofree uint64_t *vector =
      g_memdup2(state_table_get(product, members->items[0]), (words + 1) * sizeof *vector);
  g_auto(Numbers) subset = {0};
  for (size_t i = 0; i < members->count; i++)
    if (!memcmp(state_table_get(product, members->items[i]), vector, words * sizeof *vector))
      numbers_add(&subset, monitor_state(check, members->items[i]));
  g_autoptr(Interner) subsets = interner_new();
  g_auto(StateTable) seen = state_table_new(words + 1);
  vector[words] = 2 * (uint64_t)interner_add(subsets, subset.items, subset.count) + vector[words] % 2;
  state_table_add(&seen, vector);
  for (LtsState next = 0; next < seen.count; next++) {
    const uint32_t before = state_table_get(&seen, next)[words] / 2;
    const Moves *moves = system_moves(check, state_table_get(&seen, next));
    if (!effort_spend(effort, 4 * moves->count) || !state_table_reserve(&seen, moves->count, effort))
      return false;
    for (size_t i = 0; i < moves->count; i++) {
      follow_within(check, check->component[members->items[0]], interner_get(subsets, before), i, vector,
                    &subset);
      if (!subset.count) return false;
      join(vector, moves, i, interner_add(subsets, subset.items, subset.count));
      state_table_add(&seen, vector);
    }
  }
  return true;
}

/* The first accepting state on a cycle that counts, or STATE_NONE. */
static LtsState find_accepting(LtlCheck *check, Effort *effort, Witness *witness) {
  const uint32_t states = check->graph->states;
  g_autofree LtsState *first = g_new(LtsState, states), *next = g_new(LtsState, states);
  for (LtsState component = 0; component < states; component++) first[component] = STATE_NONE;
  for (LtsState state = states; state--;) {
    next[state] = first[check->component[state]];
    first[check->component[state]] = state;
  }
  g_auto(Numbers) members = {0};
  for (LtsState state = 0; state < states && !effort->stop; state++) {
    LtsState *untried = &first[check->component[state]];
    if (*untried == STATE_NONE || !monitor_accepts(check->monitor, monitor_state(check, state)) ||
        !is_on_cycle(check, state))
      continue;
    for (members.count = 0; *untried != STATE_NONE; *untried = next[*untried])
      numbers_add(&members, *untried);
    if (!check->question->fair_choice || holds_fair_run(check, &members, effort)) return state;
    witness->needs_fairness = true;
  }
  return STATE_NONE;
}

static void drop_tau(Trace *trace) {
  size_t kept = 0;
  for (size_t i = 0; i < trace->count; i++)
    if (trace->items[i] != LABEL_TAU) trace->items[kept++] = trace->items[i];
  trace->count = kept;
}

static CheckOutcome find_lasso(LtlCheck *check, Effort *effort, Witness *witness) {
  if (!check->graph) {
    check->graph = lts_search_take_graph(check->search);
    check->component = g_new(LtsState, check->graph->states);
    lts_components(check->graph, FOLLOW_ALL_EDGES, check->component);
  }
  const LtsState accepting = find_accepting(check, effort, witness);
  if (accepting == STATE_NONE) return effort->stop ? OUTCOME_UNKNOWN : OUTCOME_HOLDS;
  *witness = (Witness){.is_lasso = true};
  lts_search_trace_to(check->search, accepting, &witness->trace);
  lts_find_cycle(check->graph, check->component, accepting, &witness->cycle);
  drop_tau(&witness->trace);
  drop_tau(&witness->cycle);
  return OUTCOME_VIOLATED;
}

CheckOutcome ltl_check_run(LtlCheck *check, Effort *effort, Witness *witness) {
  if (monitor_is_spoilt(check->monitor)) {
    monitor_free(check->monitor);
    lts_search_free(check->search);
    start(check);
  }
  monitor_set_effort(check->monitor, effort);
  if (!lts_search_run(check->search, UNTIL_ERROR, effort) || monitor_is_spoilt(check->monitor))
    return OUTCOME_UNKNOWN;
  if (!lts_search_tally(check->search).error) return find_lasso(check, effort, witness);
  lts_search_trace_to_error(check->search, &witness->trace);
  return OUTCOME_VIOLATED;
}
