/* Stand-ins for the allocator. No address is used twice, and a gap follows each block. */
#include "base/containers.h"
#include "binary/linux/allocator.h"
#include "binary/paths/paths_private.h"

enum {
  WIDE_GAP = 1 << 16,
  WIDE_GAPS = 256,
  FIXED_PLACES = 32,
  LARGEST_UNKNOWN_COPY = 4096,
  LARGEST_UNKNOWN_SIZE = 1 << 16,
  LARGEST_ALIGNMENT = 1 << 22
};

static void note_peak(State *state) {
  Terms *terms = state->world->terms;
  Term live = world_address(state->world, 0);
  FOR_EACH (const Allocation, block, state->allocations)
    if (!block->is_freed) live = term_add(terms, live, block->size);
  state->heap_peak =
      term_ite(terms, term_binary(terms, OP_ULT, state->heap_peak, live), live, state->heap_peak);
}

/* The first blocks lie where they would for any unknown size. A replay, which knows the sizes, then finds the
 * same arbitrary bytes in them. */
static uint64_t first_free(const State *state) {
  const size_t count = state->allocations->len;
  if (!count) return state->world->heap.start + WIDE_GAP;
  const Allocation *last = &g_array_index(state->allocations, Allocation, count - 1);
  return last->address + MAX(last->reserved, count < FIXED_PLACES ? LARGEST_UNKNOWN_SIZE : 0) +
         (count < WIDE_GAPS ? WIDE_GAP : HEAP_GAP);
}

/* NULL if the state has ended. Blocks are no more aligned than they must be: to two words, or as asked. */
static const Allocation *allocate(Search *search, State *state, Term size, uint64_t alignment) {
  const World *world = state->world;
  Terms *terms = world->terms;
  search_note_assumption(search, "allocation succeeds");
  alignment = MAX(alignment, 2 * world->width / 8);
  const uint64_t address = ((first_free(state) + 2 * alignment - 1) & -(2 * alignment)) + alignment;
  const uint64_t room = world->heap.end - MIN(world->heap.end, address + HEAP_GAP);
  uint64_t reserved;
  if (!term_is_constant(terms, size, &reserved))
    reserved = MIN(solver_estimate(world->solver, state->path, size).most, LARGEST_UNKNOWN_SIZE);
  const Term fits =
      term_and(terms, term_truth(terms, room), term_with(terms, OP_ULE, size, MIN(reserved, room)));
  if (!search_end_if(search, state, term_not(terms, fits), FATE_CUT, "allocates more memory than we follow"))
    return NULL;
  const Allocation block = {.address = address, .reserved = MIN(reserved, room), .size = size};
  g_array_append_val(state->allocations, block);
  note_peak(state);
  return &g_array_index(state->allocations, Allocation, state->allocations->len - 1);
}

/* A compiler that saw the binary's own allocator knows which registers that leaves alone. */
static StandInEnd finish(Search *search, State *state, Term result) {
  const Process *process = state->world->process;
  uint64_t own_address;
  if (process_image_at(process, state->machine->pc, &own_address) == process_image(process)) {
    search_note_assumption(search,
                           "the binary's own allocator keeps to the standard, and has no other effect");
    machine_return(state->machine, value_of(state->world->terms, result));
  } else {
    scratch_return(search, state, result);
  }
  return STAND_IN_RETURNED;
}

static StandInEnd give(Search *search, State *state, const Allocation *block) {
  return block ? finish(search, state, world_address(state->world, block->address)) : STAND_IN_ENDED;
}

/* A stand-in's context is the number of arguments that come before the usual ones. */
static Term argument(const void *context, const State *state, size_t position) {
  return state_word_argument(state, GPOINTER_TO_SIZE(context) + position);
}

static StandInEnd run_malloc(void *context, Search *search, State *state) {
  return give(search, state, allocate(search, state, argument(context, state, 0), 1));
}

static StandInEnd run_calloc(void *context, Search *search, State *state) {
  Terms *terms = state->world->terms;
  const unsigned width = state->world->width;
  const Term product =
      term_binary(terms, OP_MUL, term_resize(terms, argument(context, state, 0), 2 * width, false),
                  term_resize(terms, argument(context, state, 1), 2 * width, false));
  const Term fits = term_with(terms, OP_EQ, term_extract(terms, product, width, width), 0);
  const Allocation *block = allocate(
      search, state,
      term_ite(terms, fits, term_extract(terms, product, 0, width), world_address(state->world, UINT64_MAX)),
      1);
  g_autofree void *zeros = block ? g_malloc0(block->reserved) : NULL;
  if (zeros) memory_write(state->machine->memory, block->address, zeros, block->reserved);
  return give(search, state, block);
}

/* The real allocator says what becomes of one that is no power of two, or less than `least`. */
static StandInEnd find_alignment(Search *search, State *state, Term given, uint64_t least,
                                 uint64_t *alignment) {
  if (!search_pin(search, state, given, "allocates with too many different alignments", alignment))
    return STAND_IN_ENDED;
  return *alignment & (*alignment - 1) || *alignment < least || *alignment > LARGEST_ALIGNMENT
             ? STAND_IN_DECLINED
             : STAND_IN_RETURNED;
}

static StandInEnd run_aligned_alloc(void *context, Search *search, State *state) {
  uint64_t alignment;
  const StandInEnd end = find_alignment(search, state, argument(context, state, 0), 1, &alignment);
  if (end != STAND_IN_RETURNED) return end;
  return give(search, state, allocate(search, state, argument(context, state, 1), alignment));
}

static StandInEnd run_posix_memalign(void *context, Search *search, State *state) {
  const World *world = state->world;
  uint64_t alignment;
  const StandInEnd end =
      find_alignment(search, state, argument(context, state, 1), world->width / 8, &alignment);
  if (end != STAND_IN_RETURNED) return end;
  const Allocation *block = allocate(search, state, argument(context, state, 2), alignment);
  if (!block || !search_store(search, state, term_truth(world->terms, true), argument(context, state, 0),
                              world_address(world, block->address)))
    return STAND_IN_ENDED;
  return finish(search, state, world_address(world, 0));
}

/* Finds the block that the first argument names, unless that is null. Blocks from before the set-up are the
 * real allocator's. */
static StandInEnd find_block(const void *context, Search *search, State *state, HeapBlock *block) {
  Terms *terms = state->world->terms;
  const Term always = term_truth(terms, true);
  uint64_t address;
  if (!search_pin(search, state, argument(context, state, 0), "frees a pointer that it did not allocate",
                  &address))
    return STAND_IN_ENDED;
  if (!address) return STAND_IN_RETURNED;
  const bool is_owned = heap_block_at(state, address, block);
  if (!is_owned && area_at(state, address).kind == AREA_IMAGE &&
      !memory_mapping(state->machine->memory, address)->file)
    return STAND_IN_DECLINED;
  const bool is_stray = !is_owned || block->address != address;
  return search_end_if(search, state, is_stray ? always : block->is_freed, FATE_FAULTED,
                       is_stray ? "frees a pointer that was not allocated" : "frees a block twice")
             ? STAND_IN_RETURNED
             : STAND_IN_ENDED;
}

static StandInEnd run_free(void *context, Search *search, State *state) {
  HeapBlock block = {0};
  const StandInEnd end = find_block(context, search, state, &block);
  if (end != STAND_IN_RETURNED) return end;
  if (block.address) heap_release(search, state, &block);
  return finish(search, state, search_settle(search, state_draw(state, state->world->width / 8)));
}

/* The new block's other bytes stay arbitrary. */
static void copy_block(State *state, const HeapBlock *from, const Allocation *to) {
  const World *world = state->world;
  Terms *terms = world->terms;
  Memory *memory = state->machine->memory;
  const uint64_t certain = solver_estimate(world->solver, state->path, from->size).least;
  for (uint64_t at = 0, part; at < MIN(MIN(from->reserved, to->reserved), certain + LARGEST_UNKNOWN_COPY);
       at += part) {
    part = at + sizeof(uint64_t) <= MIN(certain, to->reserved) ? sizeof(uint64_t) : 1;
    Value old, fresh;
    memory_load(memory, from->address + at, part, &old);
    memory_load(memory, to->address + at, part, &fresh);
    const Term is_kept = at < certain ? term_truth(terms, true)
                                      : term_binary(terms, OP_ULT, world_address(world, at), from->size);
    memory_store(memory, to->address + at, part,
                 value_of(terms, term_ite(terms, is_kept, value_term(terms, old, part * 8),
                                          value_term(terms, fresh, part * 8))));
  }
}

/* The bytes of a set-up's block are globals, which another function may have written. */
static void note_global_read(Search *search, const State *state, const HeapBlock *block) {
  const World *world = state->world;
  if (!block->reserved) return;
  search_touch(search, state, term_truth(world->terms, true),
               (Touch){.kind = TOUCH_GLOBAL,
                       .address = world_address(world, block->address),
                       .size = block->size,
                       .extent = {block->address, block->address + block->reserved},
                       .region = NO_REGION});
}

static StandInEnd run_realloc(void *context, Search *search, State *state) {
  HeapBlock old = {0};
  const StandInEnd end = find_block(context, search, state, &old);
  if (end != STAND_IN_RETURNED) return end;
  const bool found = old.address;
  const Term size = argument(context, state, 1), to_nothing = term_with(state->world->terms, OP_EQ, size, 0);
  if (found && !search_end_if(search, state, to_nothing, FATE_STUCK,
                              "reallocates to size 0, on which C libraries differ"))
    return STAND_IN_ENDED;
  const uint64_t followed =
      found ? solver_estimate(state->world->solver, state->path, old.size).least + LARGEST_UNKNOWN_COPY : 0;
  if (found && !search_end_if(
                   search, state,
                   term_binary(state->world->terms, OP_ULT, world_address(state->world, followed), old.size),
                   FATE_CUT, "reallocates a larger block than we follow"))
    return STAND_IN_ENDED;
  if (found) {
    search_note_assumption(search, "realloc moves its block");
    if (world_in_setup_heap(state->world, old.address)) note_global_read(search, state, &old);
    heap_release(search, state, &old);
  }
  const Allocation *block = allocate(search, state, size, 1);
  if (block && found) copy_block(state, &old, block);
  return give(search, state, block);
}

static StandInEnd run_usable_size(G_GNUC_UNUSED void *context, Search *search, State *state) {
  search_end_if(search, state, term_truth(state->world->terms, true), FATE_STUCK,
                "asks the allocator for a block's real size");
  return STAND_IN_ENDED;
}

void heap_stand_in(World *world) {
  static StandInEnd (*const runs[])(void *, Search *,
                                    State *) = {[ALLOCATOR_MALLOC] = run_malloc,
                                                [ALLOCATOR_CALLOC] = run_calloc,
                                                [ALLOCATOR_REALLOC] = run_realloc,
                                                [ALLOCATOR_FREE] = run_free,
                                                [ALLOCATOR_ALIGNED_ALLOC] = run_aligned_alloc,
                                                [ALLOCATOR_POSIX_MEMALIGN] = run_posix_memalign,
                                                [ALLOCATOR_USABLE_SIZE] = run_usable_size};
  g_autoptr(GArray) entries = allocator_entries(world->process);
  FOR_EACH (const AllocatorEntry, entry, entries)
    world_stand_in(world, entry->address, (StandIn){runs[entry->service], GSIZE_TO_POINTER(entry->skipped)});
}
