#include "analysis/interface/store.h"
#include "automata/lts/numbers.h"
#include "base/containers.h"
#include <stdlib.h>

enum { MOST_CELLS = 1 << 17, BLOCK_GAP = 256, LEAST_POINTER = 1 << 16 };

struct Stores {
  const State *snapshot;
  const World *world;
  unsigned word_size;
  Extent transient;
  Arena *arena;
  Interner *keys;
  GPtrArray *all;
};

Stores *stores_new(const State *snapshot, Extent transient, Arena *arena) {
  Stores *stores = ARENA_NEW(arena, Stores, 1);
  *stores = (Stores){
      snapshot,         snapshot->world, snapshot->world->width / 8,
      transient,        arena,           arena_adopt(arena, interner_new(), (GDestroyNotify)interner_free),
      arena_list(arena)};
  return stores;
}

static void add_to_key(Numbers *key, uint64_t wide, uint32_t narrow) {
  numbers_add_all(key, (const uint32_t[]){(uint32_t)wide, wide >> 32, narrow}, 3);
}

static int compare_cells(const void *a, const void *b) {
  const uint64_t ours = ((const Cell *)a)->address, theirs = ((const Cell *)b)->address;
  return (ours > theirs) - (ours < theirs);
}

static const Store *intern(Stores *stores, const Allocation *blocks, size_t block_count, GArray *cells) {
  g_array_sort(cells, compare_cells);
  g_auto(Numbers) key = {0};
  numbers_add(&key, block_count);
  for (size_t i = 0; i < block_count; i++)
    add_to_key(&key, blocks[i].address, blocks[i].reserved * 2 + blocks[i].is_freed);
  for (size_t i = 0; i < cells->len; i++)
    add_to_key(&key, g_array_index(cells, Cell, i).address, g_array_index(cells, Cell, i).value.id);
  const uint32_t number = interner_add(stores->keys, key.items, key.count);
  if (number == stores->all->len) {
    const Store store = {
        number, block_count ? arena_copy(stores->arena, blocks, block_count * sizeof *blocks) : NULL,
        block_count, cells->len ? arena_copy(stores->arena, cells->data, cells->len * sizeof(Cell)) : NULL,
        cells->len};
    g_ptr_array_add(stores->all, arena_copy(stores->arena, &store, sizeof store));
  }
  return stores->all->pdata[number];
}

static GArray *cells_new(void) { return g_array_new(false, false, sizeof(Cell)); }

const Store *stores_initial(Stores *stores) {
  g_autoptr(GArray) none = cells_new();
  return intern(stores, NULL, 0, none);
}

const Store *store_with_cells(Stores *stores, const Store *store, GArray *cells) {
  return intern(stores, store->blocks, store->block_count, cells);
}

GArray *store_copy_cells(const Store *store) {
  return g_array_append_vals(cells_new(), store->cells, store->cell_count);
}

static Term load(const Machine *machine, uint64_t address, unsigned size) {
  Value value = {0};
  memory_load(machine->memory, address, size, &value);
  return value_term(machine->terms, value, size * 8);
}

/* The block whose bytes, or whose size, the address belongs to. A pointer may stand just past its block. */
static const Allocation *block_at(const Stores *stores, const Store *store, uint64_t address) {
  for (size_t low = 0, high = store->block_count; low < high;) {
    const size_t middle = (low + high) / 2;
    const Allocation *block = &store->blocks[middle];
    if (address < block->address - stores->word_size)
      high = middle;
    else if (address > block->address + block->reserved)
      low = middle + 1;
    else
      return block;
  }
  return NULL;
}

static bool is_dead(const Stores *stores, const Store *store, uint64_t address) {
  if (address < stores->world->heap.start || address >= stores->world->heap.end) return false;
  const Allocation *block = block_at(stores, store, address);
  return !block || block->is_freed;
}

typedef struct {
  const Stores *stores;
  const Machine *machine;
  Store layout;
  GArray *cells;
} Capture;

static void capture_run(void *context, uint64_t address, unsigned size) {
  Capture *capture = context;
  GArray *cells = capture->cells;
  for (uint64_t at = address & -(uint64_t)CELL_BYTES; at < address + size; at += CELL_BYTES) {
    if ((cells->len && g_array_index(cells, Cell, cells->len - 1).address == at) ||
        is_dead(capture->stores, &capture->layout, at))
      continue;
    const Cell cell = {at, load(capture->machine, at, CELL_BYTES)};
    g_array_append_val(cells, cell);
  }
}

const Store *store_capture(Stores *stores, State *state) {
  const Machine *machine = state->machine;
  memory_unmap(machine->memory, stores->world->stack.start, stores->world->stack.end);
  memory_unmap(machine->memory, stores->transient.start, stores->transient.end);
  g_autoptr(GArray) cells = cells_new();
  Capture capture = {
      stores,
      machine,
      {.blocks = (Allocation *)state->allocations->data, .block_count = state->allocations->len},
      cells};
  for (size_t i = 0; i < capture.layout.block_count; i++) {
    const Allocation *block = &capture.layout.blocks[i];
    memory_store(machine->memory, block->address - stores->word_size, stores->word_size,
                 value_of(machine->terms, block->size));
  }
  memory_differences(machine->memory, stores->snapshot->machine->memory, capture_run, &capture);
  return cells->len > MOST_CELLS ? NULL : store_with_cells(stores, &capture.layout, cells);
}

State *store_restore(const Stores *stores, const Store *store) {
  State *state = state_fork(stores->snapshot);
  const Machine *machine = state->machine;
  for (size_t i = 0; i < store->cell_count; i++)
    memory_store(machine->memory, store->cells[i].address, CELL_BYTES,
                 value_of(machine->terms, store->cells[i].value));
  for (size_t i = 0; i < store->block_count; i++) {
    Allocation block = store->blocks[i];
    block.size = block.is_freed ? world_address(stores->world, 0)
                                : load(machine, block.address - stores->word_size, stores->word_size);
    g_array_append_val(state->allocations, block);
  }
  return state;
}

const Cell *store_find(const Store *store, uint64_t address) {
  return store->cell_count ? bsearch(&(Cell){.address = address}, store->cells, store->cell_count,
                                     sizeof(Cell), compare_cells)
                           : NULL;
}

Term store_value(const Stores *stores, const Store *store, uint64_t address) {
  const Cell *cell = store_find(store, address);
  if (cell) return cell->value;
  return is_dead(stores, store, address) ? NO_TERM : load(stores->snapshot->machine, address, CELL_BYTES);
}

/* The aligned word around the address, or 0 if that is not constant. */
static uint64_t word_around(const Stores *stores, const Store *store, uint64_t address) {
  uint64_t word = 0, part;
  for (unsigned offset = 0; offset < stores->word_size; offset += CELL_BYTES) {
    const Term value = store_value(stores, store, address - address % stores->word_size + offset);
    if (!value.id || !term_is_constant(stores->world->terms, value, &part)) return 0;
    word |= part << offset * 8;
  }
  return word;
}

bool store_holds_pointer(const Stores *stores, const Store *store, uint64_t address) {
  const uint64_t word = word_around(stores, store, address);
  return word >= LEAST_POINTER && memory_mapping(stores->snapshot->machine->memory, word);
}

bool store_holds_size(const Stores *stores, const Store *store, const Cell *cell) {
  const Allocation *block = block_at(stores, store, cell->address);
  return block && cell->address < block->address && term_is_constant(stores->world->terms, cell->value, NULL);
}

/* For each block, whether pointers lead to it from outside the heap. */
static bool *find_reachable(const Stores *stores, const Store *store) {
  bool *reachable = g_new0(bool, store->block_count);
  for (bool grew = true; grew;) {
    grew = false;
    for (const Cell *cell = store->cells; cell < store->cells + store->cell_count; cell++) {
      const Allocation *owner = block_at(stores, store, cell->address);
      if (owner && !reachable[owner - store->blocks]) continue;
      const Allocation *target = block_at(stores, store, word_around(stores, store, cell->address));
      if (target && !reachable[target - store->blocks]) grew = reachable[target - store->blocks] = true;
    }
  }
  return reachable;
}

const Store *store_compact(Stores *stores, const Store *store) {
  g_autofree bool *reachable = find_reachable(stores, store);
  g_autofree uint64_t *shifts = g_new0(uint64_t, store->block_count);
  g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(Allocation));
  uint64_t end = stores->world->heap.start;
  for (size_t i = 0; i < store->block_count; i++) {
    if (!reachable[i]) continue;
    Allocation block = store->blocks[i];
    const uint64_t alignment = block.address & -block.address;
    block.address = ((end + BLOCK_GAP + 2 * alignment - 1) & -(2 * alignment)) + alignment;
    shifts[i] = block.address - store->blocks[i].address;
    end = block.address + block.reserved;
    g_array_append_val(blocks, block);
  }
  g_autoptr(GArray) cells = cells_new();
  for (size_t i = 0; i < store->cell_count; i++) {
    Cell cell = store->cells[i];
    const uint64_t word = word_around(stores, store, cell.address);
    const Allocation *owner = block_at(stores, store, cell.address), *target = block_at(stores, store, word);
    if (owner && !reachable[owner - store->blocks]) continue;
    if (target)
      cell.value =
          term_constant(stores->world->terms, CELL_BYTES * 8,
                        (word + shifts[target - store->blocks]) >> cell.address % stores->word_size * 8);
    if (owner) cell.address += shifts[owner - store->blocks];
    g_array_append_val(cells, cell);
  }
  return intern(stores, (Allocation *)blocks->data, blocks->len, cells);
}
