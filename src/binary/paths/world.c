#include "binary/linux/setup_heap.h"
#include "binary/paths/paths_private.h"

enum {
  GUARD_BYTES = 1 << 20,
  STACK_BYTES = 8 << 20,
  HEAP_BYTES = 48 << 20,
  WIDEST_GAP = 128 << 20, /* mappings closer than this reserve what lies between them */
};

static void reserve(World *world, Extent extent) {
  Extent *last =
      world->reserved->len ? &g_array_index(world->reserved, Extent, world->reserved->len - 1) : NULL;
  if (last && extent.start - last->end <= WIDEST_GAP)
    last->end = extent.end;
  else
    g_array_append_val(world->reserved, extent);
}

/* Our stack and heap follow the process's own stack, and the set-up's heap. */
static void lay_out(World *world) {
  const Machine *machine = process_machine(world->process);
  const uint64_t stack_pointer = machine->words[machine->arch->stack_pointer];
  const SetupHeap *setup_heap = process_setup_heap(world->process);
  world->setup_heap = (Extent){setup_heap->start, setup_heap->end};
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  for (size_t i = 0; i < count; i++) {
    reserve(world, (Extent){mappings[i].start, mappings[i].end});
    const bool room_follows = i + 1 == count || mappings[i + 1].start - mappings[i].end >=
                                                    3 * GUARD_BYTES + STACK_BYTES + HEAP_BYTES;
    if (world->stack.end || mappings[i].end < stack_pointer || !room_follows) continue;
    world->stack = (Extent){mappings[i].end + GUARD_BYTES, mappings[i].end + GUARD_BYTES + STACK_BYTES};
    world->heap = (Extent){world->stack.end + GUARD_BYTES, world->stack.end + GUARD_BYTES + HEAP_BYTES};
    reserve(world, (Extent){mappings[i].end, world->heap.end + GUARD_BYTES});
  }
}

static GArray *array_in(Arena *arena, unsigned element_size) {
  return arena_adopt(arena, g_array_new(false, false, element_size), (GDestroyNotify)g_array_unref);
}

static GHashTable *table_in(Arena *arena, GDestroyNotify free_value) {
  return arena_adopt(arena, g_hash_table_new_full(NULL, NULL, NULL, free_value),
                     (GDestroyNotify)g_hash_table_unref);
}

World *world_new(Process *process, Solver *solver, Array memory) {
  const Machine *machine = process_machine(process);
  const unsigned width = machine_width(machine);
  Arena *arena = arena_new();
  World *world = ARENA_NEW(arena, World, 1);
  *world = (World){.process = process,
                   .terms = machine->terms,
                   .solver = solver,
                   .arena = arena,
                   .width = width,
                   .memory = memory,
                   .fresh = array_new(machine->terms, width, "fresh"),
                   .heap_contents = array_new(machine->terms, width, "heap"),
                   .reserved = array_in(arena, sizeof(Extent)),
                   .regions = array_in(arena, sizeof(Region)),
                   .shared = array_in(arena, sizeof(Extent)),
                   .declared = array_in(arena, sizeof(Extent)),
                   .peeked = array_in(arena, sizeof(Extent)),
                   .devices = array_in(arena, sizeof(Extent)),
                   .breached = array_in(arena, sizeof(Extent)),
                   .callbacks = array_in(arena, sizeof(Callback)),
                   .stand_ins = table_in(arena, g_free),
                   .flows = table_in(arena, (GDestroyNotify)flow_free),
                   .separations = table_in(arena, NULL)};
  lay_out(world);
  heap_stand_in(world);
  environment_stand_in(world);
  strings_stand_in(world);
  copies_stand_in(world);
  soft_float_stand_in(world);
  divisions_stand_in(world);
  return world;
}

void world_free(World *world) {
  if (world) arena_free(world->arena);
}

void world_stand_in(World *world, uint64_t function, StandIn stand_in) {
  g_hash_table_insert(world->stand_ins,
                      GSIZE_TO_POINTER(machine_code_address(process_machine(world->process), function)),
                      g_memdup2(&stand_in, sizeof stand_in));
}

bool world_is_in_libc(const World *world, uint64_t address) {
  const Mapping *code = memory_mapping(process_machine(world->process)->memory, address);
  return code && code->name && g_regex_match_simple("(^|/)(libc[.-]|ld-musl)[^/]*$", code->name, 0, 0);
}

bool world_imports_from_libc(const World *world, const GArray *imports, const char *name, uint64_t *address) {
  size_t i = 0;
  while (i < imports->len && !g_str_equal(g_array_index(imports, Symbol, i).name, name)) i++;
  Symbol symbol;
  if (i == imports->len || !process_standard_symbol(world->process, name, &symbol)) return false;
  *address = symbol.address;
  return world_is_in_libc(world, symbol.address);
}

bool world_has_stand_in(const World *world, uint64_t function) {
  return g_hash_table_contains(
      world->stand_ins, GSIZE_TO_POINTER(machine_code_address(process_machine(world->process), function)));
}

int extents_order(const void *a, const void *b) {
  const Extent *x = a, *y = b;
  return (x->start > y->start) - (x->start < y->start);
}

const Extent *extents_find(const GArray *extents, uint64_t address) {
  for (size_t i = 0; i < extents->len; i++) {
    const Extent *extent = &g_array_index(extents, Extent, i);
    if (extent->start <= address && address < extent->end) return extent;
  }
  return NULL;
}

Term world_within(const World *world, Term address, Term size, Term base, Term base_size) {
  Terms *terms = world->terms;
  const Term offset = term_sub(terms, address, base);
  uint64_t fixed_offset, fixed_size;
  if (term_is_constant(terms, size, &fixed_size) && fixed_size) {
    if (fixed_size == 1) return term_binary(terms, OP_ULT, offset, base_size);
    if (term_is_constant(terms, offset, &fixed_offset) &&
        fixed_offset <= word_mask(world->width) - fixed_size)
      return term_binary(terms, OP_ULE, world_address(world, fixed_offset + fixed_size), base_size);
  }
  return term_and(terms, term_binary(terms, OP_ULE, size, base_size),
                  term_binary(terms, OP_ULE, offset, term_sub(terms, base_size, size)));
}

Term world_within_extent(const World *world, Term address, Term size, Extent extent) {
  return world_within(world, address, size, world_address(world, extent.start),
                      world_address(world, extent.end - extent.start));
}

static Term clear_of(const World *world, Term base, Term end, const GArray *extents) {
  Terms *terms = world->terms;
  Term clear = term_truth(terms, true);
  for (size_t i = 0; i < extents->len; i++) {
    const Extent *extent = &g_array_index(extents, Extent, i);
    const Term above = term_binary(terms, OP_ULT, world_address(world, extent->end - 1), base);
    clear = term_and(terms, clear, term_or(terms, term_with(terms, OP_ULE, end, extent->start), above));
  }
  return clear;
}

Term world_can_place(const World *world, Term base, Term size) {
  Terms *terms = world->terms;
  const uint64_t top = world->width == 64 ? (uint64_t)1 << 48 : word_mask(world->width) + 1 - PAGE_BYTES;
  const Term end = term_add(terms, base, size);
  Term placed = term_binary(terms, OP_ULE, world_address(world, PAGE_BYTES), base);
  placed = term_and(terms, placed, term_with(terms, OP_ULE, size, MIN(top, word_mask(world->width - 1))));
  placed = term_and(terms, placed, term_with(terms, OP_ULE, base, top));
  placed = term_and(terms, placed, term_with(terms, OP_ULE, end, top));
  if (world->width < 64) placed = term_and(terms, placed, term_binary(terms, OP_ULE, base, end));
  placed = term_and(terms, placed,
                    term_and(terms, clear_of(world, base, end, world->reserved),
                             clear_of(world, base, end, world->devices)));
  for (size_t i = 0; i < world->shared->len; i++)
    placed = term_or(terms, placed,
                     world_within_extent(world, base, size, g_array_index(world->shared, Extent, i)));
  for (size_t i = 0; i < world->declared->len; i++)
    placed = term_or(terms, placed,
                     world_within_extent(world, base, size, g_array_index(world->declared, Extent, i)));
  return placed;
}

Term world_reserves(const World *world, Term address) {
  Term reserved = term_truth(world->terms, false);
  for (size_t i = 0; i < world->reserved->len; i++)
    reserved = term_or(world->terms, reserved,
                       world_within_extent(world, address, world_address(world, 1),
                                           g_array_index(world->reserved, Extent, i)));
  return reserved;
}
