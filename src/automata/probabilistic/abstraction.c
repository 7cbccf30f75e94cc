/* The assumption of each part is a quotient of the next part with its own assumption. */
#include "automata/lts/components.h"
#include "automata/probabilistic/conformance.h"
#include "base/progress.h"

/* The abstraction of one part with its assumption. */
typedef struct {
  Plts *concrete;
  LtsState *block;
  Numbers parents; /* for each block, the one that it was split from */
} Level;

typedef struct {
  Conformance *conformance;
  Level *levels; /* by part; the first is unused */
} Refinement;

static void publish(Refinement *refinement, size_t part) {
  const Level *level = &refinement->levels[part];
  Plts **assumption = &refinement->conformance->assumptions[part - 1];
  plts_free(*assumption);
  *assumption = plts_quotient(level->concrete, level->block, level->parents.count);
  effort_spend(refinement->conformance->effort, 8 * (uint64_t)lts_edge_count(level->concrete->steps));
}

/* Each state goes to the block of the one that it refines. */
static LtsState *inherit_blocks(const Level *level, const Level *below, const Plts *concrete) {
  LtsState *block = g_new0(LtsState, concrete->states);
  if (!level->concrete) return block;
  g_autoptr(Interner) former = interner_new();
  for (LtsState state = 0; state < level->concrete->states; state++)
    interner_add(former, plts_origin(level->concrete, state), 2);
  for (LtsState state = 0; state < concrete->states; state++)
    for (LtsState assumed = plts_origin(concrete, state)[1];; assumed = below->parents.items[assumed]) {
      const LtsState ancestor = interner_add_pair(former, plts_origin(concrete, state)[0], assumed);
      if (ancestor < level->concrete->states) block[state] = level->block[ancestor];
      if (ancestor < level->concrete->states || !assumed) break;
    }
  return block;
}

/* Rebuilds the abstractions from this part's back to the second's. */
static bool rebuild(Refinement *refinement, size_t part) {
  const Conformance *conformance = refinement->conformance;
  for (; part; part--) {
    Level *level = &refinement->levels[part];
    const Plts *const pair[] = {conformance->parts[part], conformance->assumptions[part]};
    Plts *concrete = plts_compose(pair, pair[1] ? 2 : 1, conformance->effort);
    if (!concrete) return false;
    LtsState *block = inherit_blocks(level, level + 1, concrete);
    plts_free(level->concrete);
    g_free(level->block);
    level->concrete = concrete;
    level->block = block;
    publish(refinement, part);
  }
  return true;
}

/* The replay of a tree of the abstraction on the concrete states, from its leaves up. */
typedef struct {
  Level *level;
  const Plts *tree;
  const Lts *free_steps; /* or NULL */
  Effort *effort;
  Numbers *members;      /* for each block, its states */
  Numbers *simulating;   /* for each node that is done, the sorted states of its block that simulate it */
  const Chance **branch; /* for each block, its chance in the tree's distribution at hand, or NULL */
  Plts *scratch;
} Replay;

static LtsState block_of_node(const Replay *replay, LtsState node) {
  return *plts_origin(replay->tree, node);
}

static bool holds(const Numbers *sorted, LtsState state) {
  size_t low = 0, high = sorted->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (sorted->items[middle] < state)
      low = middle + 1;
    else
      high = middle;
  }
  return low < sorted->count && sorted->items[low] == state;
}

/* Does a concrete distribution give each block what the tree's does, through states that simulate the child
 * there? */
static bool fits(Replay *replay, uint32_t concrete, uint32_t abstract) {
  const Level *level = replay->level;
  const Distribution own = plts_distribution(level->concrete, concrete),
                     children = plts_distribution(replay->tree, abstract);
  effort_spend(replay->effort, 4 * (own.count + children.count));
  FOR_EACH_CHANCE(child, children) {
    replay->branch[block_of_node(replay, child->state)] = child;
    plts_add_chance(replay->scratch, block_of_node(replay, child->state), child->probability);
  }
  const uint32_t wanted = plts_end_distribution(replay->scratch);
  if (plts_add_image(replay->scratch, level->concrete, concrete, level->block) != wanted) return false;
  FOR_EACH_CHANCE(chance, own) {
    if (!holds(&replay->simulating[replay->branch[level->block[chance->state]]->state], chance->state))
      return false;
  }
  return true;
}

/* Moves states that are all in one block to a new one, unless they are the whole of it. */
static void split_off(Level *level, const Numbers *states) {
  g_autofree bool *is_listed = g_new0(bool, level->concrete->states);
  const LtsState old = level->block[states->items[0]];
  for (size_t i = 0; i < states->count; i++) is_listed[states->items[i]] = true;
  bool is_proper = false;
  for (LtsState state = 0; state < level->concrete->states; state++)
    is_proper |= level->block[state] == old && !is_listed[state];
  for (size_t i = 0; is_proper && i < states->count; i++)
    if (level->block[states->items[i]] == old) level->block[states->items[i]] = level->parents.count;
  if (is_proper) numbers_add(&level->parents, old);
}

static void split_by_children(Replay *replay, uint32_t distribution) {
  const Distribution children = plts_distribution(replay->tree, distribution);
  FOR_EACH_CHANCE(child, children) split_off(replay->level, &replay->simulating[child->state]);
}

/* Marks the states of a block that can take a step of the tree, at once or after free steps within the block.
 */
static void find_able(Replay *replay, LtsState block, const Edge *step, bool *is_able) {
  g_auto(Numbers) pending = {0};
  const Numbers *members = &replay->members[block];
  for (size_t i = 0; i < members->count; i++) {
    const LtsState state = members->items[i];
    is_able[state] = false;
    FOR_EACH_EDGE (edge, replay->level->concrete->steps, state) {
      is_able[state] =
          is_able[state] || (edge->label == step->label && fits(replay, edge->target, step->target));
    }
    if (is_able[state]) numbers_add(&pending, state);
  }
  while (replay->free_steps && pending.count) {
    const LtsState state = pending.items[--pending.count];
    FOR_EACH_EDGE (edge, replay->free_steps, state) {
      if (!is_able[edge->target]) numbers_add(&pending, edge->target);
      is_able[edge->target] = true;
    }
  }
  effort_spend(replay->effort, 2 * members->count);
}

/* Finds the states that simulate a node whose children are done. If there are none, it splits blocks and says
 * false. */
static bool replay_node(Replay *replay, LtsState node) {
  Numbers *states = &replay->simulating[node];
  g_auto(Numbers) kept = {0};
  g_autofree bool *is_able = g_new(bool, replay->level->concrete->states);
  numbers_assign(states, &replay->members[block_of_node(replay, node)]);
  FOR_EACH_EDGE (step, replay->tree->steps, node) {
    find_able(replay, block_of_node(replay, node), step, is_able);
    kept.count = 0;
    for (size_t i = 0; i < states->count; i++)
      if (is_able[states->items[i]]) numbers_add(&kept, states->items[i]);
    if (!kept.count) {
      split_by_children(replay, step->target);
      split_off(replay->level, states);
      return false;
    }
    numbers_assign(states, &kept);
  }
  return true;
}

/* Backward, the steps within a block whose labels are not observed. */
static Lts *find_free_steps(const Level *level, const Alphabet *observed) {
  LtsBuilder builder = {.states = level->concrete->states};
  for (LtsState state = 0; state < level->concrete->states; state++)
    FOR_EACH_EDGE (edge, level->concrete->steps, state) {
      if (alphabet_has(observed, edge->label)) continue;
      const Distribution targets = plts_distribution(level->concrete, edge->target);
      FOR_EACH_CHANCE(target, targets) {
        if (level->block[target->state] == level->block[state])
          lts_add_edge(&builder, target->state, LABEL_TAU, state);
      }
    }
  return lts_build(&builder, 0, NULL);
}

/* The nodes of a tree, each after all of its children. */
static void order_from_leaves(const Plts *tree, Numbers *order) {
  LtsBuilder builder = {.states = tree->states};
  for (LtsState node = 0; node < tree->states; node++)
    FOR_EACH_EDGE (step, tree->steps, node) {
      const Distribution children = plts_distribution(tree, step->target);
      FOR_EACH_CHANCE(child, children) lts_add_edge(&builder, node, LABEL_TAU, child->state);
    }
  g_autoptr(Lts) shape = lts_build(&builder, 0, NULL);
  g_autofree LtsState *rank = g_new(LtsState, tree->states);
  numbers_reserve(order, tree->states);
  order->count = lts_components(shape, FOLLOW_ALL_EDGES, rank);
  for (LtsState node = 0; node < tree->states; node++) order->items[rank[node]] = node;
}

/* Can the concrete system do what a tree of its abstraction does? If not, the level's partition is refined.
 */
static bool is_feasible(Level *level, const Plts *tree, const Lts *free_steps, Effort *effort) {
  const size_t blocks = level->parents.count;
  g_autofree Numbers *sets = g_new0(Numbers, blocks + tree->states);
  g_autofree const Chance **branch = g_new0(const Chance *, blocks);
  g_autoptr(Plts) scratch = plts_new(tree->fractions, 0);
  Replay replay = {level, tree, free_steps, effort, sets, sets + blocks, branch, scratch};
  for (LtsState state = 0; state < level->concrete->states; state++)
    numbers_add(&replay.members[level->block[state]], state);
  g_auto(Numbers) order = {0};
  order_from_leaves(tree, &order);
  bool feasible = true;
  for (size_t i = 0; i < order.count && feasible; i++)
    feasible = !effort->stop && replay_node(&replay, order.items[i]);
  if (feasible && !fits(&replay, level->concrete->initial, tree->initial)) {
    split_by_children(&replay, tree->initial);
    feasible = false;
  }
  for (size_t i = 0; i < blocks + tree->states; i++) numbers_clear(&sets[i]);
  return feasible;
}

/* Refines a part's abstraction, which does something in the tree that the concrete system cannot. Blaming
 * first what no unobserved step could mend keeps the states together that only such steps tell apart. */
static bool refine(Refinement *refinement, size_t part, const Plts *tree, const Alphabet *earlier) {
  const Conformance *conformance = refinement->conformance;
  Effort *effort = conformance->effort;
  Level *level = &refinement->levels[part];
  g_autoptr(Alphabet) observed = alphabet_copy(conformance->specification->steps->alphabet);
  alphabet_add_all(observed, earlier);
  g_autoptr(Lts) free_steps = find_free_steps(level, observed);
  g_autoptr(Plts) assumed = plts_project(tree, part, 1, level->concrete->steps->alphabet, effort);
  if (!assumed ||
      (is_feasible(level, assumed, free_steps, effort) && is_feasible(level, assumed, NULL, effort)))
    return false;
  publish(refinement, part);
  return rebuild(refinement, part - 1);
}

/* Extends a counterexample a part at a time, with what the earlier parts do in it held fixed. Where that
 * fails, an abstraction is refined and the tree is dropped. */
static CheckOutcome confirm(Refinement *refinement) {
  Conformance *conformance = refinement->conformance;
  g_autoptr(Alphabet) earlier = alphabet_new();
  for (size_t part = 1; part < conformance->count; part++) {
    g_autoptr(Plts) tree = g_steal_pointer(&conformance->tree);
    alphabet_add_all(earlier, conformance->parts[part - 1]->steps->alphabet);
    g_autoptr(Plts) fixed = plts_project(tree, 0, part, earlier, conformance->effort);
    if (!fixed) return OUTCOME_UNKNOWN;
    const Plts *const pair[] = {fixed, refinement->levels[part].concrete};
    const CheckOutcome outcome =
        plts_check_product(pair, 2, conformance->specification, conformance->effort, &conformance->tree);
    if (outcome == OUTCOME_UNKNOWN) return outcome;
    if (outcome == OUTCOME_HOLDS)
      return refine(refinement, part, tree, earlier) ? OUTCOME_VIOLATED : OUTCOME_UNKNOWN;
  }
  return OUTCOME_VIOLATED;
}

CheckOutcome conformance_by_abstraction(Conformance *conformance) {
  g_autofree Level *levels = g_new0(Level, conformance->count + 1);
  for (size_t part = 0; part < conformance->count; part++) numbers_add(&levels[part].parents, 0);
  Refinement refinement = {conformance, levels};
  CheckOutcome outcome = rebuild(&refinement, conformance->count - 1) ? OUTCOME_VIOLATED : OUTCOME_UNKNOWN;
  while (outcome == OUTCOME_VIOLATED && !conformance->tree) {
    progress_show("refining: %" G_GUINT64_FORMAT " abstractions tried", conformance->conjectures++);
    const Plts *const pair[] = {conformance->parts[0], conformance->assumptions[0]};
    outcome = plts_check_product(pair, pair[1] ? 2 : 1, conformance->specification, conformance->effort,
                                 &conformance->tree);
    if (outcome == OUTCOME_VIOLATED) outcome = confirm(&refinement);
  }
  for (size_t part = 0; part < conformance->count; part++) {
    plts_free(levels[part].concrete);
    g_free(levels[part].block);
    numbers_clear(&levels[part].parents);
  }
  return outcome;
}
