/* Each label is led by the part that offers it least often. Expanding a state goes through the edges that
 * each part leads, and asks the label's other parts whether they follow. */
#include "automata/search/product.h"

/* A part with at most this many pairs of state and label gets tables, and any other is searched. */
enum { TABLE_LIMIT = 1 << 20 };

/* Parts that each have a choice on one label multiply their choices. They may fill this many words. */
enum { BRANCHING_LIMIT = 1 << 23 };

/* A table entry is the only target, STATE_ERROR, STATE_NONE, or this. */
#define STATE_SEVERAL (STATE_NONE - 1)

/* Where a part's state lies in the vector. */
typedef struct {
  uint16_t word, shift;
  uint32_t mask;
} Field;

typedef struct {
  Field field;
  const LtsState *table; /* by state, or NULL */
  const Lts *lts;
} Follower;

typedef struct {
  Label label;
  LtsState target;
  const Follower *followers, *followers_end;
} Lead;

typedef struct {
  Field field;
  const uint32_t *first; /* by state, into `leads` */
  const Lead *leads;
} Leader;

struct Product {
  System system;
  const Network *network;
  Field *fields;
  Leader *leaders;
  size_t leader_count;
};

/* What is known of one label while the product is set up. */
typedef struct {
  size_t leader, parts;
  double offered; /* by the leader: edges for each state */
  Follower *followers, *followers_end;
} Rendezvous;

static inline LtsState field_get(Field field, const uint64_t *state) {
  return state[field.word] >> field.shift & field.mask;
}

static inline void field_set(Field field, uint64_t *state, LtsState value) {
  state[field.word] = (state[field.word] & ~((uint64_t)field.mask << field.shift)) |
                      (uint64_t)(value & field.mask) << field.shift;
}

static LtsState look_up(const Lts *lts, LtsState state, Label label) {
  const Edge *edge = lts_find_edge(lts, state, label);
  if (!edge) return STATE_NONE;
  return edge + 1 < lts->edges + lts->first[state + 1] && edge[1].label == label ? STATE_SEVERAL
                                                                                 : edge->target;
}

static inline LtsState follower_target(const Follower *follower, const uint64_t *state, Label label) {
  const LtsState local = field_get(follower->field, state);
  return follower->table ? follower->table[local] : look_up(follower->lts, local, label);
}

/* Replaces each move from `start` on by one for each of the follower's edges. */
static void branch(const Follower *follower, LtsState local, Label label, Moves *moves, size_t start) {
  const Edge *first = lts_find_edge(follower->lts, local, label);
  const Edge *end = follower->lts->edges + follower->lts->first[local + 1];
  for (size_t i = start, count = moves->count; i < count && !moves->overflowed; i++) {
    moves->overflowed = (moves->count - start) * moves->words > BRANCHING_LIMIT;
    for (const Edge *edge = first + 1; edge < end && edge->label == label; edge++) {
      uint64_t *target = moves_add(moves, label, moves->moves[i].fails || edge->target == STATE_ERROR);
      state_copy(target, moves_target(moves, i), moves->words);
      field_set(follower->field, target, edge->target);
    }
    field_set(follower->field, moves_target(moves, i), first->target);
  }
}

static inline void follow(const Lead *lead, Field field, const uint64_t *state, Moves *moves) {
  const size_t start = moves->count;
  uint64_t *target = moves_add(moves, lead->label, lead->target == STATE_ERROR);
  state_copy(target, state, moves->words);
  field_set(field, target, lead->target);
  bool branches = false;
  for (const Follower *follower = lead->followers; follower < lead->followers_end; follower++) {
    const LtsState next = follower_target(follower, state, lead->label);
    if (next == STATE_NONE) {
      moves->count = start;
      return;
    }
    field_set(follower->field, target, next);
    moves->moves[start].fails |= next == STATE_ERROR;
    branches |= next == STATE_SEVERAL;
  }
  for (const Follower *follower = lead->followers; branches && follower < lead->followers_end; follower++)
    if (follower_target(follower, state, lead->label) == STATE_SEVERAL)
      branch(follower, field_get(follower->field, state), lead->label, moves, start);
}

static void expand(System *system, const uint64_t *state, Moves *moves) {
  const Product *product = (const Product *)system;
  for (const Leader *leader = product->leaders, *end = leader + product->leader_count; leader < end;
       leader++) {
    const LtsState local = field_get(leader->field, state);
    for (uint32_t i = leader->first[local], last = leader->first[local + 1]; i < last; i++)
      follow(&leader->leads[i], leader->field, state, moves);
  }
}

static bool has_ended(const System *system, const uint64_t *state) {
  const Product *product = (const Product *)system;
  for (size_t i = 0; i < product->network->count; i++)
    if (!product->network->parts[i].lts->ended[field_get(product->fields[i], state)]) return false;
  return true;
}

static void lay_out(Product *product, Arena *arena) {
  const Network *network = product->network;
  unsigned word = 0, shift = 0;
  for (size_t i = 0; i < network->count; i++) {
    const uint32_t states = network->parts[i].lts->states;
    const unsigned bits = states > 1 ? g_bit_storage(states - 1) : 0;
    if (shift + bits > 64) word++, shift = 0;
    product->fields[i] = (Field){word, bits ? shift : 0, (UINT64_C(1) << bits) - 1};
    shift += bits;
  }
  product->system.words = word + 1;
  uint64_t *initial = ARENA_NEW(arena, uint64_t, word + 1);
  product->system.initial = initial;
  product->system.has_ended = network->count ? has_ended : NULL;
  for (size_t i = 0; i < network->count; i++) {
    const Lts *lts = network->parts[i].lts;
    field_set(product->fields[i], initial, lts->initial);
    if (lts->initial == STATE_ERROR) product->system.initial = NULL;
    if (!lts->ended) product->system.has_ended = NULL;
  }
}

static void choose_leaders(const Network *network, Rendezvous *rendezvous, size_t labels) {
  g_autofree uint32_t *edges = g_new0(uint32_t, labels);
  for (size_t part = 0; part < network->count; part++) {
    const Lts *lts = network->parts[part].lts;
    for (uint32_t i = 0; i < lts_edge_count(lts); i++) edges[lts->edges[i].label]++;
    FOR_EACH_LABEL (label, lts->alphabet) {
      Rendezvous *meeting = &rendezvous[label];
      const double offered = (double)edges[label] / MAX(1, lts->states);
      if (!meeting->parts++ || offered < meeting->offered) meeting->leader = part, meeting->offered = offered;
      edges[label] = 0;
    }
  }
}

static void add_followers(const Product *product, Arena *arena, size_t part, Rendezvous *rendezvous) {
  const Lts *lts = product->network->parts[part].lts;
  const bool tabulate = lts->states * alphabet_size(lts->alphabet) <= TABLE_LIMIT;
  FOR_EACH_LABEL (label, lts->alphabet) {
    Rendezvous *meeting = &rendezvous[label];
    if (meeting->leader == part) continue;
    if (!meeting->followers)
      meeting->followers = meeting->followers_end = ARENA_NEW(arena, Follower, meeting->parts);
    LtsState *table = tabulate ? ARENA_NEW(arena, LtsState, lts->states) : NULL;
    for (LtsState state = 0; table && state < lts->states; state++) table[state] = look_up(lts, state, label);
    *meeting->followers_end++ = (Follower){product->fields[part], table, lts};
  }
}

static void add_leader(Product *product, Arena *arena, size_t part, const Rendezvous *rendezvous) {
  const Lts *lts = product->network->parts[part].lts;
  uint32_t *first = ARENA_NEW(arena, uint32_t, lts->states + 1), count = 0;
  Lead *leads = ARENA_NEW(arena, Lead, lts_edge_count(lts));
  for (LtsState state = 0; state < lts->states; state++) {
    FOR_EACH_EDGE (edge, lts, state) {
      const Rendezvous *meeting = &rendezvous[edge->label];
      if (edge->label == LABEL_TAU || meeting->leader == part)
        leads[count++] = (Lead){edge->label, edge->target, meeting->followers, meeting->followers_end};
    }
    first[state + 1] = count;
  }
  if (count) product->leaders[product->leader_count++] = (Leader){product->fields[part], first, leads};
}

Product *product_new(Arena *arena, const Network *network) {
  Product *product = ARENA_NEW(arena, Product, 1);
  product->network = network;
  product->fields = ARENA_NEW(arena, Field, network->count);
  product->leaders = ARENA_NEW(arena, Leader, network->count);
  product->system.alphabet = arena_adopt(arena, network_alphabet(network), (GDestroyNotify)alphabet_free);
  product->system.expand = expand;
  lay_out(product, arena);
  const size_t labels = product->system.alphabet->words * 64 + 1;
  g_autofree Rendezvous *rendezvous = g_new0(Rendezvous, labels);
  choose_leaders(network, rendezvous, labels);
  for (size_t part = 0; part < network->count; part++) add_followers(product, arena, part, rendezvous);
  for (size_t part = 0; part < network->count; part++) add_leader(product, arena, part, rendezvous);
  product->system.cost = 1 + product->leader_count / 4;
  return product;
}

System *product_system(Product *product) { return &product->system; }

void product_part_states(const Product *product, const uint64_t *state, Numbers *parts) {
  parts->count = 0;
  for (size_t i = 0; i < product->network->count; i++)
    numbers_add(parts, field_get(product->fields[i], state));
}
