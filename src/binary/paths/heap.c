/* Checks accesses against the blocks of the call's heap and of the set-up's. */
#include "base/containers.h"
#include "binary/linux/setup_heap.h"
#include "binary/paths/paths_private.h"

enum { VECTOR_ALIGNMENT = 64, VECTOR_BYTES = 16 };

static Allocation *allocation_at(const State *state, size_t position) {
  return &g_array_index(state->allocations, Allocation, position);
}

/* Each block owns the addresses from half a gap before it up to the next block's. */
static size_t position_of(const State *state, uint64_t address) {
  size_t low = 0, high = state->allocations->len;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    *(allocation_at(state, middle)->address - HEAP_GAP / 2 <= address ? &low : &high) = middle;
  }
  return low;
}

static HeapBlock of_allocation(const State *state, const Allocation *block) {
  return (HeapBlock){block->address, block->reserved, block->size,
                     term_truth(state->world->terms, block->is_freed)};
}

static HeapBlock of_setup(const State *state, const SetupBlock *block) {
  Terms *terms = state->world->terms;
  Value flag;
  memory_load(state->machine->memory, setup_block_flag(block), 1, &flag);
  return (HeapBlock){block->address, block->size, world_address(state->world, block->size),
                     term_extract(terms, value_term(terms, flag, 8), 0, 1)};
}

static const SetupBlock *setup_block_at(const State *state, uint64_t address) {
  return setup_heap_block(process_setup_heap(state->world->process), address);
}

bool heap_block_at(const State *state, uint64_t address, HeapBlock *block) {
  const SetupBlock *early = setup_block_at(state, address);
  const Extent heap = state->world->heap;
  if (!early && (address < heap.start || address >= heap.end || !state->allocations->len)) return false;
  *block = early ? of_setup(state, early)
                 : of_allocation(state, allocation_at(state, position_of(state, address)));
  return true;
}

GArray *state_heap_blocks(const State *state, Term address) {
  Terms *terms = state->world->terms;
  GArray *blocks = g_array_new(false, false, sizeof(HeapBlock));
  FOR_EACH (const Allocation, allocation, state->allocations)
    if (!allocation->is_freed)
      g_array_append_vals(blocks, (HeapBlock[]){of_allocation(state, allocation)}, 1);
  const GArray *setup_blocks = process_setup_heap(state->world->process)->blocks;
  if (!setup_blocks->len || state_is_callers_address(state, address)) return blocks;
  const Interval reach = term_interval(terms, address);
  FOR_EACH (const SetupBlock, early, setup_blocks) {
    if (early->address > reach.most || early->address + early->size < reach.least) continue;
    const HeapBlock block = of_setup(state, early);
    if (!term_is_true(terms, block.is_freed)) g_array_append_val(blocks, block);
  }
  return blocks;
}

/* To free one of the set-up's blocks is to write a global, since it outlasts the call. */
void heap_release(Search *search, State *state, const HeapBlock *block) {
  const SetupBlock *early = setup_block_at(state, block->address);
  if (!early) {
    allocation_at(state, position_of(state, block->address))->is_freed = true;
    return;
  }
  const World *world = state->world;
  const uint64_t flag = setup_block_flag(early);
  state->changes++;
  search_note_store(search, flag, 1);
  memory_store(state->machine->memory, flag, 1, value_word(1));
  search_touch(search, state, term_truth(world->terms, true),
               (Touch){.kind = TOUCH_GLOBAL,
                       .is_write = true,
                       .address = world_address(world, flag),
                       .size = world_address(world, 1),
                       .extent = {flag, flag + 1},
                       .region = NO_REGION,
                       .value = term_constant(world->terms, 8, 1)});
}

Extent heap_extent(const State *state, uint64_t address) {
  const SetupHeap *setup = process_setup_heap(state->world->process);
  const SetupBlock *early = setup_heap_block(setup, address);
  if (early) {
    const size_t position = (size_t)(early - (const SetupBlock *)setup->blocks->data);
    return (Extent){position ? early->address - SETUP_BLOCK_MARGIN : setup->start,
                    position + 1 < setup->blocks->len ? early[1].address - SETUP_BLOCK_MARGIN : setup->end};
  }
  Extent extent = state->world->heap;
  const size_t position = position_of(state, address);
  if (position) extent.start = allocation_at(state, position)->address - HEAP_GAP / 2;
  if (position + 1 < state->allocations->len)
    extent.end = allocation_at(state, position + 1)->address - HEAP_GAP / 2;
  return extent;
}

/* The variants among which the C library chooses have no symbols. */
static bool is_in_string_function(const Search *search) {
  Symbol symbol;
  if (!process_symbol_at(search->world->process, search->instruction, &symbol))
    return world_is_in_libc(search->world, search->instruction);
  return g_regex_match_simple("^_*(st[rp]n?(len|cmp|cpy|cat)|(str|mem|rawmem)r?chr(nul)?|r?index)(_|$)",
                              symbol.name, 0, 0);
}

/* On ARM and AArch64, these use a pair of words as a vector. */
static bool reads_as_vector(const Search *search, const Transfer *transfer) {
  return transfer->whole_size >= VECTOR_BYTES ||
         (process_machine(search->world->process)->arch->processor != PROCESSOR_X86_64 &&
          transfer->size * 8 >= search->world->width && is_in_string_function(search));
}

/* String functions read ahead, in aligned words or in vectors that they keep within a page. */
static Term may_read_ahead(const Search *search, const Transfer *transfer, const HeapBlock *block) {
  const World *world = search->world;
  Terms *terms = world->terms;
  const Term base = world_address(world, block->address), end = term_add(terms, base, block->size);
  if (!transfer->is_write && reads_as_vector(search, transfer)) {
    const Term page = term_with(terms, OP_AND, transfer->address, -(uint64_t)PAGE_BYTES);
    const Term near_end =
        term_binary(terms, OP_ULT, transfer->address, term_with(terms, OP_ADD, end, HEAP_GAP / 2));
    const Term near_start = term_binary(
        terms, OP_ULE, world_address(world, block->address & -(uint64_t)VECTOR_ALIGNMENT), transfer->address);
    return term_and(terms, term_and(terms, near_start, near_end), term_binary(terms, OP_ULT, page, end));
  }
  if (transfer->is_write || transfer->size * 8 != world->width) return term_truth(terms, false);
  const Term aligned =
      term_with(terms, OP_EQ, term_with(terms, OP_AND, transfer->address, transfer->size - 1), 0);
  return term_and(terms, aligned,
                  world_within(world, transfer->address, world_address(world, 1), base, block->size));
}

bool heap_check(Search *search, State *state, const Transfer *transfer, uint64_t near, bool *reads_ahead) {
  const World *world = state->world;
  Terms *terms = world->terms;
  HeapBlock block;
  if (!heap_block_at(state, near, &block))
    return search_end_access_if(search, state, transfer->guard, FATE_FAULTED, "uses unallocated memory",
                                transfer->address);
  if (!search_end_access_if(search, state, term_and(terms, transfer->guard, block.is_freed), FATE_FAULTED,
                            transfer->is_write ? "writes to freed memory" : "reads freed memory",
                            transfer->address))
    return false;
  const Term inside = world_within(world, transfer->address, world_address(world, transfer->size),
                                   world_address(world, block.address), block.size);
  const Term outside = term_and(terms, transfer->guard, term_not(terms, inside));
  if (term_is_false(terms, outside)) return true;
  const Term excused = may_read_ahead(search, transfer, &block);
  /* The bytes beyond a block are arbitrary already, unless it is the set-up's, or its size is symbolic and
   * calloc or realloc may have set them. */
  if (!term_is_false(terms, excused) &&
      (!term_is_constant(terms, block.size, NULL) || world_in_setup_heap(world, near))) {
    if (!search_may_hold(search, state, outside)) return true;
    *reads_ahead = true;
  }
  return search_end_access_if(
      search, state, term_and(terms, outside, term_not(terms, excused)), FATE_FAULTED,
      transfer->is_write ? "writes outside a heap block" : "reads outside a heap block", transfer->address);
}

Term heap_read_ahead(const State *state, const Transfer *transfer, uint64_t near) {
  const World *world = state->world;
  Terms *terms = world->terms;
  HeapBlock block = {0};
  heap_block_at(state, near, &block);
  Term value = NO_TERM;
  for (unsigned i = 0; i < transfer->size; i++) {
    const Term at = term_with(terms, OP_ADD, transfer->address, i);
    const Term inside =
        world_within(world, at, world_address(world, 1), world_address(world, block.address), block.size);
    const Term byte = term_ite(terms, inside, term_extract(terms, transfer->value, i * 8, 8),
                               term_read(terms, world->heap_contents, at));
    value = i ? term_concat(terms, byte, value) : byte;
  }
  return value;
}

bool heap_check_span(Search *search, State *state, Term base, Term size) {
  const World *world = state->world;
  Terms *terms = world->terms;
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  address_anchors(state, base, anchors);
  Term overruns = term_truth(terms, false);
  for (size_t i = 0; i < anchors->len; i++) {
    const uint64_t anchor = g_array_index(anchors, uint64_t, i);
    HeapBlock block;
    if (!heap_block_at(state, anchor, &block)) continue;
    const Term is_near =
                   world_within_extent(world, base, world_address(world, 1), heap_extent(state, anchor)),
               fits = world_within(world, base, size, world_address(world, block.address), block.size);
    overruns = term_or(terms, overruns, term_and(terms, is_near, term_not(terms, fits)));
  }
  return search_end_access_if(search, state,
                              term_and(terms, overruns, term_not(terms, term_with(terms, OP_EQ, size, 0))),
                              FATE_FAULTED, "reads outside a heap block", base);
}
