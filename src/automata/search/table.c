#include "automata/search/table.h"
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_SLOTS = 64, HUGE_PAGE = 2 << 20, LOOKAHEAD = 16 };

static size_t capacity(size_t slots) { return slots / 4 * 3; }

/* Large indexes ask for huge pages, without which each probe would miss the TLB. */
static uint32_t *new_slots(size_t count) {
  const size_t bytes = count * sizeof(uint32_t);
  if (bytes < HUGE_PAGE) return g_malloc0(bytes);
  uint32_t *slots = g_aligned_alloc(1, bytes, HUGE_PAGE);
  madvise(slots, bytes, MADV_HUGEPAGE);
  return memset(slots, 0, bytes);
}

/* The advice covers the block's first and last pages too, so that it stays one mapping and can grow in place.
 */
static void advise_huge_pages(uint64_t *vectors, size_t bytes) {
  const size_t lead = (uintptr_t)vectors % (size_t)getpagesize();
  if (bytes >= HUGE_PAGE) madvise((char *)vectors - lead, lead + bytes, MADV_HUGEPAGE);
}

static void free_slots(StateTable *table) {
  (((size_t)table->mask + 1) * sizeof(uint32_t) < HUGE_PAGE ? g_free : g_aligned_free)(table->slots);
}

StateTable state_table_new(unsigned words) {
  return (StateTable){words, 0, FIRST_SLOTS - 1, g_new(uint64_t, capacity(FIRST_SLOTS) * words),
                      new_slots(FIRST_SLOTS)};
}

void state_table_clear(StateTable *table) {
  g_free(table->vectors);
  free_slots(table);
  *table = (StateTable){0};
}

static inline uint64_t hash_of(const uint64_t *vector, unsigned words) {
  uint64_t hash = 0;
  for (unsigned i = 0; i < words; i++) {
    hash = (hash ^ vector[i]) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  hash *= 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

static inline uint32_t tag_of(const StateTable *table, uint64_t hash) { return hash >> 32 & ~table->mask; }

/* The slot that holds the vector, or the empty one where it belongs. */
static inline uint32_t *probe(const StateTable *table, const uint64_t *vector, uint64_t hash) {
  const uint32_t tag = tag_of(table, hash);
  for (uint32_t at = hash & table->mask;; at = (at + 1) & table->mask) {
    const uint32_t slot = table->slots[at];
    if (!slot) return &table->slots[at];
    if ((slot & ~table->mask) != tag) continue;
    const uint64_t *known = state_table_get(table, (slot & table->mask) - 1);
    unsigned same = 0;
    while (same < table->words && known[same] == vector[same]) same++;
    if (same == table->words) return &table->slots[at];
  }
}

static inline LtsState add_hashed(StateTable *table, const uint64_t *vector, uint64_t hash) {
  uint32_t *slot = probe(table, vector, hash);
  if (!*slot) {
    state_copy(table->vectors + (size_t)table->count * table->words, vector, table->words);
    *slot = tag_of(table, hash) | ++table->count;
  }
  return (*slot & table->mask) - 1;
}

static void rebuild_index(StateTable *table) {
  for (LtsState state = 0; state < table->count; state++) {
    if (state + LOOKAHEAD < table->count)
      __builtin_prefetch(
          &table->slots[hash_of(state_table_get(table, state + LOOKAHEAD), table->words) & table->mask]);
    const uint64_t hash = hash_of(state_table_get(table, state), table->words);
    uint32_t at = hash & table->mask;
    while (table->slots[at]) at = (at + 1) & table->mask;
    table->slots[at] = tag_of(table, hash) | (state + 1);
  }
}

bool state_table_reserve(StateTable *table, size_t more, Effort *effort) {
  const size_t old = (size_t)table->mask + 1;
  size_t slots = old;
  while (capacity(slots) < table->count + more) slots *= 2;
  if (slots == old) return true;
  const size_t growth = (slots - old) * sizeof(uint32_t);
  if (growth >= HUGE_PAGE && !effort_may_allocate(effort, growth)) return false;
  uint64_t *vectors =
      slots - 1 <= UINT32_MAX ? g_try_renew(uint64_t, table->vectors, capacity(slots) * table->words) : NULL;
  if (!vectors) {
    effort->stop = STOP_MEMORY;
    return false;
  }
  advise_huge_pages(vectors, capacity(slots) * table->words * sizeof *vectors);
  free_slots(table);
  *table = (StateTable){table->words, table->count, slots - 1, vectors, new_slots(slots)};
  rebuild_index(table);
  return true;
}

LtsState state_table_find(const StateTable *table, const uint64_t *vector) {
  const uint32_t slot = *probe(table, vector, hash_of(vector, table->words));
  return slot ? (slot & table->mask) - 1 : STATE_NONE;
}

LtsState state_table_add(StateTable *table, const uint64_t *vector) {
  return add_hashed(table, vector, hash_of(vector, table->words));
}

static void add_batch(StateTable *table, const Moves *moves, size_t start, size_t count, uint64_t *hashes,
                      LtsState *states) {
  for (size_t i = 0; i < count; i++) {
    hashes[i] = hash_of(moves_target(moves, start + i), table->words);
    __builtin_prefetch(&table->slots[hashes[i] & table->mask]);
  }
  for (size_t i = 0; i < count; i++) {
    const uint32_t slot = table->slots[hashes[i] & table->mask];
    __builtin_prefetch(state_table_get(table, slot & table->mask) - (slot ? table->words : 0));
  }
  for (size_t i = 0; i < count; i++)
    states[i] = moves->moves[start + i].fails ? STATE_ERROR
                                              : add_hashed(table, moves_target(moves, start + i), hashes[i]);
}

bool state_table_add_targets(StateTable *table, const Moves *moves, Numbers *states, Effort *effort) {
  enum { BATCH = 128 };
  if (moves->overflowed) effort->stop = STOP_MEMORY;
  if (moves->overflowed || !state_table_reserve(table, moves->count, effort)) return false;
  states->count = 0;
  numbers_reserve(states, moves->count);
  states->count = moves->count;
  uint64_t hashes[BATCH];
  for (size_t start = 0; start < moves->count; start += BATCH)
    add_batch(table, moves, start, MIN(BATCH, moves->count - start), hashes, states->items + start);
  return true;
}
