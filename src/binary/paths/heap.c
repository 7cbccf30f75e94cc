/* A checked allocator. No address is used twice, and a gap follows each block. */
#include "binary/paths/paths_private.h"

enum {
  GAP = 256,
  WIDE_GAP = 1 << 16,
  WIDE_GAPS = 256,
  FIXED_PLACES = 32,
  VECTOR_ALIGNMENT = 64,
  LARGEST_UNKNOWN_COPY = 4096,
  LARGEST_UNKNOWN_SIZE = 1 << 16,
  LARGEST_ALIGNMENT = 1 << 22,
  VECTOR_BYTES = 16
};

static Allocation *allocation_at(const State *state, size_t position) {
  return &g_array_index(state->allocations, Allocation, position);
}

/* Each block owns the addresses from half a gap before it up to the next block's. */
static size_t position_of(const State *state, uint64_t address) {
  size_t low = 0, high = state->allocations->len;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    *(allocation_at(state, middle)->address - GAP / 2 <= address ? &low : &high) = middle;
  }
  return low;
}

static const Allocation *heap_allocation(const State *state, uint64_t address) {
  const bool in_heap = address >= state->world->heap.start && address < state->world->heap.end;
  return in_heap && state->allocations->len ? allocation_at(state, position_of(state, address)) : NULL;
}

bool heap_is_freed(const State *state, uint64_t address) {
  const Allocation *block = heap_allocation(state, address);
  return block && block->is_freed;
}

Extent heap_extent(const State *state, uint64_t address) {
  Extent extent = state->world->heap;
  const size_t position = position_of(state, address);
  if (position) extent.start = allocation_at(state, position)->address - GAP / 2;
  if (position + 1 < state->allocations->len)
    extent.end = allocation_at(state, position + 1)->address - GAP / 2;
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
static Term may_read_ahead(const Search *search, const Transfer *transfer, const Allocation *block) {
  const World *world = search->world;
  Terms *terms = world->terms;
  const Term base = world_address(world, block->address), end = term_add(terms, base, block->size);
  if (!transfer->is_write && reads_as_vector(search, transfer)) {
    const Term page = term_with(terms, OP_AND, transfer->address, -(uint64_t)PAGE_BYTES);
    const Term near_end =
        term_binary(terms, OP_ULT, transfer->address, term_with(terms, OP_ADD, end, GAP / 2));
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
  const Allocation *block = heap_allocation(state, near);
  if (!block || block->is_freed)
    return search_end_access_if(search, state, transfer->guard, FATE_FAULTED,
                                !block               ? "uses unallocated memory"
                                : transfer->is_write ? "writes to freed memory"
                                                     : "reads freed memory",
                                transfer->address);
  const Term inside = world_within(world, transfer->address, world_address(world, transfer->size),
                                   world_address(world, block->address), block->size);
  const Term outside = term_and(terms, transfer->guard, term_not(terms, inside));
  if (term_is_false(terms, outside)) return true;
  const Term excused = may_read_ahead(search, transfer, block);
  /* Only a block of symbolic size has bytes beyond it that calloc or realloc may have set. */
  if (!term_is_false(terms, excused) && !term_is_constant(terms, block->size, NULL)) {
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
  const Allocation *block = heap_allocation(state, near);
  Term value = NO_TERM;
  for (unsigned i = 0; i < transfer->size; i++) {
    const Term at = term_with(terms, OP_ADD, transfer->address, i);
    const Term inside =
        world_within(world, at, world_address(world, 1), world_address(world, block->address), block->size);
    const Term byte = term_ite(terms, inside, term_extract(terms, transfer->value, i * 8, 8),
                               term_read(terms, world->heap_contents, at));
    value = i ? term_concat(terms, byte, value) : byte;
  }
  return value;
}

static void note_peak(State *state) {
  Terms *terms = state->world->terms;
  Term live = world_address(state->world, 0);
  for (size_t i = 0; i < state->allocations->len; i++)
    if (!allocation_at(state, i)->is_freed) live = term_add(terms, live, allocation_at(state, i)->size);
  state->heap_peak =
      term_ite(terms, term_binary(terms, OP_ULT, state->heap_peak, live), live, state->heap_peak);
}

/* The first blocks lie where they would for any unknown size. A replay, which knows the sizes, then finds the
 * same arbitrary bytes in them. */
static uint64_t first_free(const State *state) {
  const size_t count = state->allocations->len;
  if (!count) return state->world->heap.start + WIDE_GAP;
  const Allocation *last = allocation_at(state, count - 1);
  return last->address + MAX(last->reserved, count < FIXED_PLACES ? LARGEST_UNKNOWN_SIZE : 0) +
         (count < WIDE_GAPS ? WIDE_GAP : GAP);
}

/* NULL if the state has ended. Blocks are no more aligned than they must be: to two words, or as asked. */
static const Allocation *allocate(Search *search, State *state, Term size, uint64_t alignment) {
  const World *world = state->world;
  Terms *terms = world->terms;
  search_note_assumption(search, "allocation succeeds");
  alignment = MAX(alignment, 2 * world->width / 8);
  const uint64_t address = ((first_free(state) + 2 * alignment - 1) & -(2 * alignment)) + alignment;
  const uint64_t room = world->heap.end - MIN(world->heap.end, address + GAP);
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
  return allocation_at(state, state->allocations->len - 1);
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

/* Finds the block that the first argument names, NULL for a null pointer. Blocks from before the call are the
 * real allocator's. */
static StandInEnd find_block(const void *context, Search *search, State *state, Allocation **block) {
  Terms *terms = state->world->terms;
  const Term always = term_truth(terms, true);
  uint64_t address;
  if (!search_pin(search, state, argument(context, state, 0), "frees a pointer that it did not allocate",
                  &address))
    return STAND_IN_ENDED;
  *block = (Allocation *)heap_allocation(state, address);
  if (address && !*block && area_at(state, address).kind == AREA_IMAGE &&
      !memory_mapping(state->machine->memory, address)->file)
    return STAND_IN_DECLINED;
  const char *fault = !address                                  ? NULL
                      : !*block || (*block)->address != address ? "frees a pointer that was not allocated"
                      : (*block)->is_freed                      ? "frees a block twice"
                                                                : NULL;
  return fault && !search_end_if(search, state, always, FATE_FAULTED, fault) ? STAND_IN_ENDED
                                                                             : STAND_IN_RETURNED;
}

static StandInEnd run_free(void *context, Search *search, State *state) {
  Allocation *block = NULL;
  const StandInEnd end = find_block(context, search, state, &block);
  if (end != STAND_IN_RETURNED) return end;
  if (block) block->is_freed = true;
  return finish(search, state, search_settle(search, state_draw(state, state->world->width / 8)));
}

/* The new block's other bytes stay arbitrary. */
static void copy_block(State *state, const Allocation *from, const Allocation *to) {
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

static StandInEnd run_realloc(void *context, Search *search, State *state) {
  Allocation *found = NULL;
  const StandInEnd end = find_block(context, search, state, &found);
  if (end != STAND_IN_RETURNED) return end;
  const Allocation old = found ? *found : (Allocation){0};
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
    found->is_freed = true;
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

bool heap_check_span(Search *search, State *state, Term base, Term size) {
  const World *world = state->world;
  Terms *terms = world->terms;
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  address_anchors(state, base, anchors);
  Term overruns = term_truth(terms, false);
  for (size_t i = 0; i < anchors->len; i++) {
    const uint64_t anchor = g_array_index(anchors, uint64_t, i);
    const Allocation *block = heap_allocation(state, anchor);
    if (!block) continue;
    const Term is_near =
                   world_within_extent(world, base, world_address(world, 1), heap_extent(state, anchor)),
               fits = world_within(world, base, size, world_address(world, block->address), block->size);
    overruns = term_or(terms, overruns, term_and(terms, is_near, term_not(terms, fits)));
  }
  return search_end_access_if(search, state,
                              term_and(terms, overruns, term_not(terms, term_with(terms, OP_EQ, size, 0))),
                              FATE_FAULTED, "reads outside a heap block", base);
}

void heap_stand_in(World *world) {
  static const struct {
    const char *name;
    StandInEnd (*run)(void *, Search *, State *);
  } functions[] = {{"malloc", run_malloc},
                   {"calloc", run_calloc},
                   {"realloc", run_realloc},
                   {"free", run_free},
                   {"aligned_alloc", run_aligned_alloc},
                   {"memalign", run_aligned_alloc},
                   {"posix_memalign", run_posix_memalign},
                   {"malloc_usable_size", run_usable_size}};
  Symbol symbol;
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
    if (process_standard_symbol(world->process, functions[i].name, &symbol))
      world_stand_in(world, symbol.address, (StandIn){functions[i].run, NULL});
    /* newlib's own code calls these forms, which take its per-thread state first. */
    g_autofree char *reentrant = g_strdup_printf("_%s_r", functions[i].name);
    if (process_symbol(world->process, reentrant, &symbol))
      world_stand_in(world, symbol.address, (StandIn){functions[i].run, GSIZE_TO_POINTER(1)});
  }
}
