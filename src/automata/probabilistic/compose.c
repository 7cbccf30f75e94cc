#include "automata/probabilistic/plts.h"
#include "base/arena.h"
#include "base/progress.h"

typedef struct {
  const Plts *const *parts;
  size_t count;
  Effort *effort;
  Plts *product;
  Interner *states; /* each as the list of its parts' states */
  Numbers *takers;  /* for each label, the parts that have it */
  Numbers source, target, origin;

  /* For each part of the step that is being put together, its edge and a place in that edge's distribution.
   */
  const Edge **edges;
  Distribution *distributions;
  size_t *places;
} Composition;

static LtsState target_state(Composition *composition) {
  const LtsState state = interner_add(composition->states, composition->target.items, composition->count);
  if (state < composition->product->states) return state;
  composition->origin.count = 0;
  for (size_t i = 0; i < composition->count; i++)
    numbers_add_all(&composition->origin, plts_origin(composition->parts[i], composition->target.items[i]),
                    composition->parts[i]->width);
  return plts_add_state(composition->product, composition->origin.items);
}

/* The product of the takers' distributions. The other parts stay where they are. */
static uint32_t add_joint_distribution(Composition *composition, const Numbers *takers) {
  numbers_assign(&composition->target, &composition->source);
  for (size_t carry = 0;
       carry < takers->count && effort_spend(composition->effort, 4 + composition->count / 4);) {
    Fraction probability = FRACTION_ONE;
    for (size_t i = 0; i < takers->count; i++) {
      const Chance *chance = &composition->distributions[i].chances[composition->places[i]];
      composition->target.items[takers->items[i]] = chance->state;
      probability = fraction_product(composition->product->fractions, probability, chance->probability);
    }
    plts_add_chance(composition->product, target_state(composition), probability);
    for (carry = 0;
         carry < takers->count && ++composition->places[carry] == composition->distributions[carry].count;
         carry++)
      composition->places[carry] = 0;
  }
  return plts_end_distribution(composition->product);
}

/* Moves a taker on to its next edge with the label. If there is none, it goes back to its first, and says
 * false. */
static bool next_edge(Composition *composition, const Numbers *takers, size_t taker, Label label) {
  const Lts *steps = composition->parts[takers->items[taker]]->steps;
  const LtsState state = composition->source.items[takers->items[taker]];
  const Edge **edge = &composition->edges[taker];
  if (*edge && ++*edge < steps->edges + steps->first[state + 1] && (*edge)->label == label) return true;
  *edge = lts_find_edge(steps, state, label);
  return false;
}

static void add_steps(Composition *composition, LtsState source, Label label) {
  const Numbers *takers = &composition->takers[label];
  for (size_t i = 0; i < takers->count; i++) {
    composition->edges[i] = NULL;
    next_edge(composition, takers, i, label);
    if (!composition->edges[i]) return;
  }
  for (size_t carry = 0; carry < takers->count && !composition->effort->stop;) {
    for (size_t i = 0; i < takers->count; i++)
      composition->distributions[i] =
          plts_distribution(composition->parts[takers->items[i]], composition->edges[i]->target);
    plts_add_step(composition->product, source, label, add_joint_distribution(composition, takers));
    carry = 0;
    while (carry < takers->count && !next_edge(composition, takers, carry, label)) carry++;
  }
}

static void expand(Composition *composition, LtsState source) {
  const Numbers parts = interner_get(composition->states, source);
  numbers_assign(&composition->source, &parts);
  for (size_t part = 0; part < composition->count; part++) {
    Label previous = LABEL_NONE;
    FOR_EACH_EDGE (edge, composition->parts[part]->steps, composition->source.items[part]) {
      if (edge->label != previous && composition->takers[edge->label].items[0] == part)
        add_steps(composition, source, edge->label);
      previous = edge->label;
    }
  }
}

static uint32_t add_initial(Composition *composition) {
  g_auto(Numbers) everyone = {0};
  for (size_t part = 0; part < composition->count; part++) {
    numbers_add(&everyone, part);
    numbers_add(&composition->source, 0);
    composition->distributions[part] =
        plts_distribution(composition->parts[part], composition->parts[part]->initial);
  }
  return add_joint_distribution(composition, &everyone);
}

Plts *plts_compose(const Plts *const *parts, size_t count, Effort *effort) {
  enum { STATES_BETWEEN_REPORTS = 1 << 10 };
  g_autoptr(Alphabet) alphabet = alphabet_new();
  unsigned width = 0;
  for (size_t i = 0; i < count; i++) {
    alphabet_add_all(alphabet, parts[i]->steps->alphabet);
    width += parts[i]->width;
  }
  g_autoptr(Plts) product = plts_new(parts[0]->fractions, width);
  g_autoptr(Interner) states = interner_new();
  g_autoptr(Arena) arena = arena_new();
  Composition composition = {parts,
                             count,
                             effort,
                             product,
                             states,
                             ARENA_NEW(arena, Numbers, alphabet->words * 64),
                             .edges = ARENA_NEW(arena, const Edge *, count),
                             .distributions = ARENA_NEW(arena, Distribution, count),
                             .places = ARENA_NEW(arena, size_t, count)};
  for (size_t i = 0; i < count; i++)
    FOR_EACH_LABEL (label, parts[i]->steps->alphabet) numbers_add(&composition.takers[label], i);
  const uint32_t initial = add_initial(&composition);
  for (LtsState state = 0; state < product->states && effort_spend(effort, count); state++) {
    expand(&composition, state);
    if (!state || state % STATES_BETWEEN_REPORTS) continue;
    progress_show("composing: %u states seen", product->states);
    /* The steps are copied once when the product is finished. */
    effort_may_allocate(effort,
                        MAX(interner_next_growth(states) + interner_next_growth(product->distributions),
                            product->builder.edges.count / 3 * sizeof(Edge)));
  }
  effort_note_states(effort, product->states);
  FOR_EACH_LABEL (label, alphabet) numbers_clear(&composition.takers[label]);
  numbers_clear(&composition.source);
  numbers_clear(&composition.target);
  numbers_clear(&composition.origin);
  return effort->stop ? NULL : plts_finish(g_steal_pointer(&product), initial, alphabet);
}
