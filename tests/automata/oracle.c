#include "automata/oracle.h"
#include "automata/lts/transform.h"

Labels *example_labels(void) {
  Labels *labels = labels_new();
  for (int i = 0; i < ACTIONS; i++) labels_intern(labels, (const char[]){(char)('a' + i), 0});
  return labels;
}

static bool one_in(GRand *random, int odds) { return !g_rand_int_range(random, 0, odds); }

static Label random_action(GRand *random) { return g_rand_int_range(random, 1, ACTIONS + 1); }

Lts *random_process(GRand *random, unsigned most_states) {
  const int states = g_rand_int_range(random, 1, (int)most_states + 1);
  const Label choices[] = {random_action(random), random_action(random), random_action(random),
                           one_in(random, 2) ? LABEL_TAU : random_action(random)};
  const bool can_fail = one_in(random, 5);
  LtsBuilder builder = {0};
  for (int state = 0; state < states; state++) {
    const int edges = one_in(random, 12) ? 0 : g_rand_int_range(random, 1, 4);
    if (!edges && one_in(random, 2)) lts_add_end(&builder, state);
    for (int i = 0; i < edges; i++) {
      const LtsState target = i ? g_rand_int_range(random, 0, states) : (state + 1) % states;
      lts_add_edge(&builder, state, choices[g_rand_int_range(random, 0, 4)],
                   can_fail && one_in(random, 6) ? STATE_ERROR : target);
    }
  }
  g_autoptr(Lts) lts = lts_build(&builder, 0, NULL);
  return lts_reachable(lts);
}

static Lts *random_property(GRand *random) {
  const int states = g_rand_int_range(random, 1, 5);
  const Label first = random_action(random), second = first % ACTIONS + 1;
  LtsBuilder builder = {0};
  for (int state = 0; state < states; state++) {
    lts_add_edge(&builder, state, first, (state + 1) % states);
    if (state + 1 < states) lts_add_edge(&builder, state, second, g_rand_int_range(random, 0, states));
  }
  lts_add_edge(&builder, states - 1, second, STATE_ERROR);
  return lts_build(&builder, 0, NULL);
}

Network *random_network(GRand *random, Labels *labels) {
  Network *network = network_new();
  const int processes = g_rand_int_range(random, 2, 6), properties = g_rand_int_range(random, 0, 3);
  for (int i = 0; i < processes + properties; i++) {
    g_autoptr(Lts) lts = i < processes ? random_process(random, 5) : random_property(random);
    network_add(network, (const char[]){(char)('P' + i), 0}, lts);
  }
  network_settle_ends(network, labels);
  network_name_silent_steps(network, labels);
  return network;
}

typedef struct {
  const Network *network;
  Interner *tuples;
  LtsBuilder builder;
  LtsState source;
} Naive;

/* Adds each way in which the parts from `part` on take the label. */
static void add_moves(Naive *naive, Label label, LtsState *tuple, size_t part, bool fails) {
  if (part == naive->network->count) {
    lts_add_edge(&naive->builder, naive->source, label,
                 fails ? STATE_ERROR : interner_add(naive->tuples, tuple, part));
    return;
  }
  const Lts *lts = naive->network->parts[part].lts;
  const LtsState state = tuple[part];
  if (!alphabet_has(lts->alphabet, label)) add_moves(naive, label, tuple, part + 1, fails);
  FOR_EACH_EDGE (edge, lts, state) {
    tuple[part] = edge->target;
    if (edge->label == label) add_moves(naive, label, tuple, part + 1, fails || edge->target == STATE_ERROR);
  }
  tuple[part] = state;
}

Lts *naive_product(const Network *network) {
  g_autoptr(Interner) tuples = interner_new();
  g_autoptr(Alphabet) alphabet = network_alphabet(network);
  g_auto(Numbers) tuple = {0};
  for (size_t i = 0; i < network->count; i++) numbers_add(&tuple, network->parts[i].lts->initial);
  interner_add(tuples, tuple.items, tuple.count);
  Naive naive = {network, tuples, .source = 0};
  for (; naive.source < interner_count(tuples); naive.source++) {
    const Numbers stored = interner_get(tuples, naive.source);
    numbers_assign(&tuple, &stored);
    bool has_ended = true;
    for (size_t i = 0; i < network->count; i++)
      has_ended &= lts_has_ended(network->parts[i].lts, tuple.items[i]);
    if (has_ended) lts_add_end(&naive.builder, naive.source);
    FOR_EACH_LABEL (label, alphabet) add_moves(&naive, label, tuple.items, 0, false);
  }
  return lts_build(&naive.builder, 0, alphabet);
}

void states_after(const Lts *lts, const Trace *trace, Numbers *states) {
  states->count = 0;
  numbers_add(states, lts->initial);
  for (size_t step = 0; step < trace->count; step++) {
    g_auto(Numbers) next = {0};
    for (size_t i = 0; i < states->count && states->items[i] != STATE_ERROR; i++)
      FOR_EACH_EDGE (edge, lts, states->items[i]) {
        if (edge->label == trace->items[step]) numbers_add(&next, edge->target);
      }
    numbers_make_set(&next);
    numbers_assign(states, &next);
  }
}

bool is_deadlock(const Lts *lts, LtsState state) {
  return state != STATE_ERROR && lts->first[state] == lts->first[state + 1] && !lts_has_ended(lts, state);
}
