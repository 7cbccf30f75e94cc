/* A node of the projection is a set of the tree's nodes, which agree on the parts that are kept. It holds all
 * that they reach by steps of the other parts. */
#include "automata/probabilistic/plts.h"

typedef struct {
  const Plts *tree;
  unsigned start;
  const Alphabet *alphabet;
  Effort *effort;
  Plts *projection;
  Interner *sets;
  bool *in_set;
} Projection;

static void include(Projection *projection, Numbers *set, LtsState node) {
  if (projection->in_set[node]) return;
  projection->in_set[node] = true;
  numbers_add(set, node);
}

static LtsState close_set(Projection *projection, Numbers *set) {
  const Plts *tree = projection->tree;
  for (size_t i = 0; i < set->count; i++) {
    const LtsState node = set->items[i];
    FOR_EACH_EDGE (edge, tree->steps, node) {
      if (alphabet_has(projection->alphabet, edge->label)) continue;
      const Distribution children = plts_distribution(tree, edge->target);
      FOR_EACH_CHANCE(child, children) include(projection, set, child->state);
    }
  }
  for (size_t i = 0; i < set->count; i++) projection->in_set[set->items[i]] = false;
  effort_spend(projection->effort, 4 * set->count);
  numbers_make_set(set);
  const LtsState node = interner_add(projection->sets, set->items, set->count);
  if (node == projection->projection->states)
    plts_add_state(projection->projection, plts_origin(tree, set->items[0]) + projection->start);
  return node;
}

static uint32_t add_marginal(Projection *projection, uint32_t distribution) {
  const Distribution joint = plts_distribution(projection->tree, distribution);
  g_autoptr(Interner) origins = interner_new();
  g_auto(Numbers) groups = {0},
                  set = {0}; /* `groups` holds pairs: the number of an origin, and a place in `joint` */
  for (size_t i = 0; i < joint.count; i++) {
    const LtsState *origin = plts_origin(projection->tree, joint.chances[i].state) + projection->start;
    numbers_add_all(&groups,
                    (const uint32_t[]){interner_add(origins, origin, projection->projection->width), i}, 2);
  }
  numbers_make_pair_set(&groups);
  for (size_t start = 0, end = 0; start < groups.count; start = end) {
    for (set.count = 0; end < groups.count && groups.items[end] == groups.items[start]; end += 2)
      include(projection, &set, joint.chances[groups.items[end + 1]].state);
    const LtsState node = close_set(projection, &set);
    for (size_t i = start; i < end; i += 2)
      plts_add_chance(projection->projection, node, joint.chances[groups.items[i + 1]].probability);
  }
  return plts_end_distribution(projection->projection);
}

Plts *plts_project(const Plts *tree, unsigned start, unsigned width, const Alphabet *alphabet,
                   Effort *effort) {
  g_autoptr(Plts) result = plts_new(tree->fractions, width);
  g_autoptr(Interner) sets = interner_new();
  g_autofree bool *in_set = g_new0(bool, tree->states);
  Projection projection = {tree, start, alphabet, effort, result, sets, in_set};
  const uint32_t initial = add_marginal(&projection, tree->initial);
  for (LtsState node = 0; node < result->states && !effort->stop; node++)
    for (size_t i = 0; i < interner_get(sets, node).count; i++) {
      const LtsState member = interner_get(sets, node).items[i];
      FOR_EACH_EDGE (edge, tree->steps, member) {
        if (alphabet_has(alphabet, edge->label))
          plts_add_step(result, node, edge->label, add_marginal(&projection, edge->target));
      }
    }
  return effort->stop ? NULL : plts_finish(g_steal_pointer(&result), initial, alphabet);
}
