/* A greatest fixed point, computed on demand: a pair of states is taken to be related until it is refuted,
 * and the pairs that relied on it are then examined again. */
#include "automata/probabilistic/simulation.h"
#include "automata/probabilistic/transport_private.h"

/* Pair 0 stands for the two initial distributions. */
enum { ROOT };
enum { PAIRS_BETWEEN_CHECKS = 1 << 14 };
#define NEVER UINT32_MAX

typedef struct {
  uint32_t refuted;    /* when, or NEVER */
  uint32_t edge;       /* of the system, that nothing matched */
  uint32_t dependents; /* the head of a list in `links`, or NEVER */
  bool is_doubted;
} Pair;

typedef struct {
  const Plts *system, *specification;
  Effort *effort;
  Interner *keys;
  GArray *pairs;
  Numbers links; /* a pair and the next link in turn */
  Numbers doubted;
  uint32_t clock;
  GByteArray *related;
} Simulation;

static Pair *pair_at(const Simulation *simulation, uint32_t number) {
  return &g_array_index(simulation->pairs, Pair, number);
}

static uint32_t pair_of(Simulation *simulation, LtsState own, LtsState other) {
  const uint32_t number = interner_add_pair(simulation->keys, own, other);
  if (number < simulation->pairs->len) return number;
  g_array_append_vals(simulation->pairs, &(Pair){NEVER, 0, NEVER, false}, 1);
  if (number && !(number % PAIRS_BETWEEN_CHECKS))
    effort_may_allocate(simulation->effort, interner_next_growth(simulation->keys));
  return number;
}

/* Which pairs of the two distributions' states had not been refuted before `time`. They are noted as relied
 * on by `dependent`, unless that is NEVER. NULL if the effort stops. */
static const bool *relate(Simulation *simulation, Distribution from, Distribution to, uint32_t time,
                          uint32_t dependent) {
  if (from.count * to.count > G_MAXINT32) simulation->effort->stop = STOP_MEMORY;
  g_byte_array_set_size(simulation->related, 0);
  FOR_EACH_CHANCE(own, from) {
    if (!effort_spend(simulation->effort, 3 * to.count)) return NULL;
    FOR_EACH_CHANCE(other, to) {
      Pair *pair = pair_at(simulation, pair_of(simulation, own->state, other->state));
      g_byte_array_append(simulation->related, &(const guint8){pair->refuted >= time}, 1);
      if (dependent == NEVER || pair->refuted != NEVER) continue;
      numbers_add_all(&simulation->links, (const uint32_t[]){dependent, pair->dependents}, 2);
      pair->dependents = simulation->links.count / 2 - 1;
    }
  }
  return (const bool *)simulation->related->data;
}

static bool matches(Simulation *simulation, Distribution from, Distribution to, uint32_t dependent) {
  const bool *related = relate(simulation, from, to, NEVER, dependent);
  return related &&
         transport_exists(simulation->system->fractions, from, to, related, NULL, simulation->effort);
}

/* Sets *answer to the specification's nth way to take a label, if it has so many. `stay` is its state, for
 * certain. */
static bool find_answer(const Plts *specification, const Chance *stay, Label label, size_t n,
                        Distribution *answer) {
  const Lts *steps = specification->steps;
  *answer = (Distribution){stay, 1};
  if (!alphabet_has(steps->alphabet, label)) return !n;
  const Edge *first = lts_find_edge(steps, stay->state, label);
  if (!first || first + n >= steps->edges + steps->first[stay->state + 1] || first[n].label != label)
    return false;
  *answer = plts_distribution(specification, first[n].target);
  return true;
}

static Distribution initial_of(const Plts *plts) { return plts_distribution(plts, plts->initial); }

static bool is_matched(Simulation *simulation, const Edge *edge, LtsState other, uint32_t dependent) {
  const Chance stay = {other, FRACTION_ONE};
  Distribution answer;
  for (size_t n = 0; find_answer(simulation->specification, &stay, edge->label, n, &answer); n++)
    if (matches(simulation, plts_distribution(simulation->system, edge->target), answer, dependent))
      return true;
  return false;
}

static bool survives(Simulation *simulation, uint32_t number) {
  if (number == ROOT)
    return matches(simulation, initial_of(simulation->system), initial_of(simulation->specification), ROOT);
  const LtsState own = interner_get(simulation->keys, number).items[0],
                 other = interner_get(simulation->keys, number).items[1];
  FOR_EACH_EDGE (edge, simulation->system->steps, own) {
    if (is_matched(simulation, edge, other, number)) continue;
    pair_at(simulation, number)->edge = edge - simulation->system->steps->edges;
    return false;
  }
  return true;
}

static void examine(Simulation *simulation, uint32_t number) {
  pair_at(simulation, number)->is_doubted = false;
  if (survives(simulation, number)) return;
  pair_at(simulation, number)->refuted = simulation->clock++;
  for (uint32_t link = pair_at(simulation, number)->dependents; link != NEVER;
       link = simulation->links.items[2 * (size_t)link + 1]) {
    const uint32_t dependent = simulation->links.items[2 * (size_t)link];
    Pair *pair = pair_at(simulation, dependent);
    if (pair->refuted == NEVER && !pair->is_doubted) numbers_add(&simulation->doubted, dependent);
    pair->is_doubted = true;
  }
}

/* A node of the tree is a state of the system, followed by those of the specification that must fail to
 * simulate it. */
typedef struct {
  Simulation *simulation;
  Plts *tree;
  Interner *nodes;
  Numbers duties; /* pairs: a place in the distribution at hand, and a state of the specification */
} Unfolding;

/* Notes the pairs, refuted before `time`, that keep `from` from being moved onto `to`. */
static void add_duties(Unfolding *unfolding, Distribution from, Distribution to, uint32_t time) {
  Simulation *simulation = unfolding->simulation;
  const bool *related = relate(simulation, from, to, time, NEVER);
  if (!related) return;
  g_autofree bool *blocking = g_new0(bool, from.count *to.count);
  transport_exists(simulation->system->fractions, from, to, related, blocking, simulation->effort);
  for (size_t i = 0; i < from.count * to.count; i++)
    if (blocking[i])
      numbers_add_all(&unfolding->duties, (const uint32_t[]){i / to.count, to.chances[i % to.count].state},
                      2);
}

static uint32_t add_children(Unfolding *unfolding, Distribution from) {
  Numbers *duties = &unfolding->duties;
  numbers_make_pair_set(duties);
  g_auto(Numbers) key = {0};
  for (size_t place = 0, next = 0; place < from.count; place++, key.count = 0) {
    numbers_add(&key, from.chances[place].state);
    for (; next < duties->count && duties->items[next] == place; next += 2)
      numbers_add(&key, duties->items[next + 1]);
    const LtsState node = interner_add(unfolding->nodes, key.items, key.count);
    if (node == unfolding->tree->states)
      plts_add_state(unfolding->tree, plts_origin(unfolding->simulation->system, key.items[0]));
    plts_add_chance(unfolding->tree, node, from.chances[place].probability);
  }
  duties->count = 0;
  return plts_end_distribution(unfolding->tree);
}

static void unfold_node(Unfolding *unfolding, LtsState node) {
  Simulation *simulation = unfolding->simulation;
  const Numbers key = interner_get(unfolding->nodes, node);
  const LtsState own = key.items[0];
  g_auto(Numbers) reasons = {0}; /* pairs: an edge, and a state of the specification that cannot match it */
  for (size_t i = 1; i < key.count; i++)
    numbers_add_all(
        &reasons,
        (const uint32_t[]){pair_at(simulation, pair_of(simulation, own, key.items[i]))->edge, key.items[i]},
        2);
  numbers_make_pair_set(&reasons);
  for (size_t i = 0; i < reasons.count; i += 2) {
    const Edge *edge = &simulation->system->steps->edges[reasons.items[i]];
    const Distribution from = plts_distribution(simulation->system, edge->target);
    const Chance stay = {reasons.items[i + 1], FRACTION_ONE};
    Distribution answer;
    for (size_t n = 0; find_answer(simulation->specification, &stay, edge->label, n, &answer); n++)
      add_duties(unfolding, from, answer, pair_at(simulation, pair_of(simulation, own, stay.state))->refuted);
    if (i + 2 == reasons.count || reasons.items[i + 2] != reasons.items[i])
      plts_add_step(unfolding->tree, node, edge->label, add_children(unfolding, from));
  }
}

static Plts *unfold(Simulation *simulation) {
  const Plts *system = simulation->system;
  g_autoptr(Plts) tree = plts_new(system->fractions, system->width);
  g_autoptr(Interner) nodes = interner_new();
  Unfolding unfolding = {simulation, tree, nodes, {0}};
  add_duties(&unfolding, initial_of(system), initial_of(simulation->specification),
             pair_at(simulation, ROOT)->refuted);
  const uint32_t initial = add_children(&unfolding, initial_of(system));
  for (LtsState node = 0; node < tree->states && !simulation->effort->stop; node++)
    unfold_node(&unfolding, node);
  numbers_clear(&unfolding.duties);
  return simulation->effort->stop ? NULL
                                  : plts_finish(g_steal_pointer(&tree), initial, system->steps->alphabet);
}

CheckOutcome plts_check_simulation(const Plts *system, const Plts *specification, Effort *effort,
                                   Plts **tree) {
  g_autoptr(Interner) keys = interner_new();
  g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
  g_autoptr(GByteArray) related = g_byte_array_new();
  Simulation simulation = {system, specification, effort, keys, pairs, .related = related};
  pair_of(&simulation, STATE_NONE, STATE_NONE);
  for (uint32_t next = ROOT; (simulation.doubted.count || next < pairs->len) &&
                             pair_at(&simulation, ROOT)->refuted == NEVER && effort_spend(effort, 4);)
    examine(&simulation,
            simulation.doubted.count ? simulation.doubted.items[--simulation.doubted.count] : next++);
  const bool is_refuted = pair_at(&simulation, ROOT)->refuted != NEVER;
  if (is_refuted && tree && !effort->stop) *tree = unfold(&simulation);
  numbers_clear(&simulation.links);
  numbers_clear(&simulation.doubted);
  return effort->stop ? OUTCOME_UNKNOWN : is_refuted ? OUTCOME_VIOLATED : OUTCOME_HOLDS;
}

CheckOutcome plts_check_product(const Plts *const *parts, size_t count, const Plts *specification,
                                Effort *effort, Plts **tree) {
  g_autoptr(Plts) product = count > 1 ? plts_compose(parts, count, effort) : NULL;
  return effort->stop ? OUTCOME_UNKNOWN
                      : plts_check_simulation(product ? product : parts[0], specification, effort, tree);
}
