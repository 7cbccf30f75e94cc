/* The states that a search has seen, numbered in the order of their arrival. */
#pragma once
#include "automata/search/system.h"

/* The vectors lie in a row. The open-addressed index holds a state's number plus one in the bits that its own
 * size needs, and more of the hash in the rest. */
typedef struct {
  unsigned words;
  uint32_t count, mask;
  uint64_t *vectors;
  uint32_t *slots;
} StateTable;

StateTable state_table_new(unsigned words);
void state_table_clear(StateTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StateTable, state_table_clear)

/* Makes room for `more` states. It moves the vectors. */
bool state_table_reserve(StateTable *table, size_t more, Effort *effort);

static inline const uint64_t *state_table_get(const StateTable *table, LtsState state) {
  return table->vectors + (size_t)state * table->words;
}

/* The number of a vector, or STATE_NONE. */
LtsState state_table_find(const StateTable *table, const uint64_t *vector);

/* The number of a vector, which is the old count if it is new. There must be room. */
LtsState state_table_add(StateTable *table, const uint64_t *vector);

/* The same for the targets of many moves, whose waits for memory then overlap. */
bool state_table_add_targets(StateTable *table, const Moves *moves, Numbers *states, Effort *effort);
