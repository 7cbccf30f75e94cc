/* Signature refinement, after Blom and Orzan. A state's signature is the set of (label, block) that it can
 * reach after silent steps within its own block. A round looks only at states whose signature may have
 * changed. */
#include "automata/lts/partition_private.h"
#include "automata/lts/transform.h"

typedef struct {
  uint32_t signature, size;
  uint32_t leaving, largest_group; /* during a round */
} Block;

/* The states of one block that have taken on one new signature. */
typedef struct {
  LtsState block, destination;
  uint32_t signature, size;
} Group;

typedef struct {
  const Lts *lts, *backward;
  Interner *signatures;
  GArray *blocks;
  LtsState *block;
  uint32_t *signature;
  bool *is_stale;
  Numbers stale, scratch;
} Partition;

static Block *block_at(const Partition *partition, LtsState number) {
  return &g_array_index(partition->blocks, Block, number);
}

static size_t update_signature(Partition *partition, LtsState state) {
  Numbers *pairs = &partition->scratch;
  pairs->count = 0;
  FOR_EACH_EDGE (edge, partition->lts, state) {
    const LtsState target = edge->target == STATE_ERROR ? STATE_ERROR : partition->block[edge->target];
    if (edge->label == LABEL_TAU && target == partition->block[state]) {
      const Numbers inherited = interner_get(partition->signatures, partition->signature[edge->target]);
      numbers_add_all(pairs, inherited.items, inherited.count);
    } else {
      numbers_add(pairs, edge->label);
      numbers_add(pairs, target);
    }
  }
  const size_t steps = 1 + pairs->count / 4;
  numbers_make_pair_set(pairs);
  partition->signature[state] = interner_add(partition->signatures, pairs->items, pairs->count);
  return steps;
}

static void make_stale(Partition *partition, LtsState state) {
  if (partition->is_stale[state]) return;
  partition->is_stale[state] = true;
  numbers_add(&partition->stale, state);
}

static void find_stale(Partition *partition, const Numbers *moved) {
  partition->stale.count = 0;
  for (size_t i = 0; i < moved->count; i++) {
    make_stale(partition, moved->items[i]);
    FOR_EACH_EDGE (edge, partition->backward, moved->items[i]) make_stale(partition, edge->target);
  }
  for (size_t i = 0; i < partition->stale.count; i++) {
    const LtsState state = partition->stale.items[i];
    FOR_EACH_EDGE (edge, partition->backward, state) {
      if (edge->label != LABEL_TAU) break;
      if (partition->block[edge->target] == partition->block[state]) make_stale(partition, edge->target);
    }
  }
  for (size_t i = 0; i < partition->stale.count; i++) partition->is_stale[partition->stale.items[i]] = false;
  numbers_make_set(&partition->stale);
}

/* Gives each group a new block, except that a block which all would leave stays with its largest group. */
static void place_groups(Partition *partition, Group *groups, size_t count) {
  for (size_t i = 0; i < count; i++) {
    Block *block = block_at(partition, groups[i].block);
    block->leaving += groups[i].size;
    block->largest_group = MAX(block->largest_group, groups[i].size);
  }
  for (Group *group = groups; group < groups + count; group++) {
    Block *block = block_at(partition, group->block);
    const bool stays = block->leaving == block->size && group->size == block->largest_group;
    group->destination = stays ? group->block : partition->blocks->len;
    block->leaving -= group->size;
    if (stays) {
      block->signature = group->signature;
    } else {
      block->size -= group->size;
      const Block fresh = {.signature = group->signature, .size = group->size};
      g_array_append_val(partition->blocks, fresh);
    }
  }
  for (size_t i = 0; i < count; i++) block_at(partition, groups[i].block)->largest_group = 0;
}

static void split_blocks(Partition *partition, Numbers *moved) {
  g_autoptr(Interner) keys = interner_new();
  g_autofree Group *groups = g_new0(Group, partition->stale.count);
  g_auto(Numbers) changed = {0}; /* state and group in turn */
  for (size_t i = 0; i < partition->stale.count; i++) {
    const LtsState state = partition->stale.items[i], block = partition->block[state];
    if (partition->signature[state] == block_at(partition, block)->signature) continue;
    const uint32_t group = interner_add_pair(keys, block, partition->signature[state]);
    groups[group] = (Group){block, block, partition->signature[state], groups[group].size + 1};
    numbers_add_all(&changed, (const uint32_t[]){state, group}, 2);
  }
  place_groups(partition, groups, interner_count(keys));
  moved->count = 0;
  for (size_t i = 0; i < changed.count; i += 2) {
    const Group *group = &groups[changed.items[i + 1]];
    if (group->destination == group->block) continue;
    partition->block[changed.items[i]] = group->destination;
    numbers_add(moved, changed.items[i]);
  }
}

LtsState *coarsest_partition(const Lts *lts, Effort *effort) {
  g_autoptr(Lts) backward = lts_reverse(lts);
  g_autoptr(Interner) signatures = interner_new();
  g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Block));
  g_autofree LtsState *block = g_new0(LtsState, lts->states);
  g_autofree uint32_t *signature = g_new0(uint32_t, lts->states);
  g_autofree bool *is_stale = g_new0(bool, lts->states);
  Partition partition = {lts, backward, signatures, blocks, block, signature, is_stale, {0}, {0}};
  const Block everything = {.signature = UINT32_MAX, .size = lts->states};
  g_array_append_val(blocks, everything);
  for (LtsState state = 0; state < lts->states; state++) numbers_add(&partition.stale, state);
  g_auto(Numbers) moved = {0};
  effort_spend(effort, 2 * (uint64_t)lts_edge_count(lts));
  while (partition.stale.count && !effort->stop) {
    for (size_t i = 0; i < partition.stale.count && !effort->stop; i++)
      effort_spend(effort, update_signature(&partition, partition.stale.items[i]));
    split_blocks(&partition, &moved);
    find_stale(&partition, &moved);
  }
  numbers_clear(&partition.stale);
  numbers_clear(&partition.scratch);
  return effort->stop ? NULL : g_steal_pointer(&block);
}
