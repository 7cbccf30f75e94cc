/* What a component remembers between calls: how its memory differs from the snapshot. */
#pragma once
#include "binary/paths/state.h"

enum { CELL_BYTES = 4 };

/* Aligned memory. The word before a live heap block counts as memory too, and holds the block's size. */
typedef struct {
  uint64_t address;
  Term value;
} Cell;

/* Equal stores are the same object, which lives as long as its table. */
typedef struct {
  uint32_t number;
  const Allocation *blocks; /* ascending, without their sizes */
  size_t block_count;
  const Cell *cells; /* ascending */
  size_t cell_count;
} Store;

typedef struct Stores Stores;

/* `snapshot` must outlive the table. What `transient` holds is forgotten after each call, as the stack is. */
Stores *stores_new(const State *snapshot, Extent transient, Arena *arena);
const Store *stores_initial(Stores *stores);

/* Spoils the state. NULL if it has changed more memory than we follow. */
const Store *store_capture(Stores *stores, State *state);
State *store_restore(const Stores *stores, const Store *store);

/* The same blocks with other cells, which this sorts. */
const Store *store_with_cells(Stores *stores, const Store *store, GArray *cells);
GArray *store_copy_cells(const Store *store);

/* NULL if it is as the snapshot has it. */
const Cell *store_find(const Store *store, uint64_t address);

/* NO_TERM for heap memory that no live block owns. */
Term store_value(const Stores *stores, const Store *store, uint64_t address);

/* Whether the cell is part of a constant word that points into the program's memory. */
bool store_holds_pointer(const Stores *stores, const Store *store, uint64_t address);

/* Whether the cell is a constant part of a heap block's size. */
bool store_holds_size(const Stores *stores, const Store *store, const Cell *cell);

/* Drops the heap blocks that no constant word leads to, and moves the others together, so that allocating and
 * freeing in turn comes back to the same store. */
const Store *store_compact(Stores *stores, const Store *store);
