/* Memory as a contract sees it. */
#include "base/containers.h"
#include "binary/paths/paths_private.h"

enum { PEEK_RADIUS = 512, FEW_ADDRESSES = 32 };

/* A variable that no library provides, a freed block, or the frame of a call that has returned. */
static Term holds_anything(const State *state, Area area, uint64_t address) {
  HeapBlock block;
  if (area.is_block && heap_block_at(state, address, &block)) return block.is_freed;
  return term_truth(state->world->terms,
                    area.kind == AREA_STACK
                        ? state->entry && !state->marks->len && address < state->entry->stack_pointer
                        : process_missing_import(state->world->process, address) != NULL);
}

static Term peek_window(const State *state, Term address, uint64_t anchor, uint64_t radius, Term elsewhere) {
  const Area area = area_at(state, anchor);
  if (area.kind != AREA_STACK && area.kind != AREA_HEAP && area.kind != AREA_IMAGE) return elsewhere;
  Terms *terms = state->world->terms;
  const Term is_kept = term_not(terms, holds_anything(state, area, anchor));
  if (term_is_false(terms, is_kept)) return elsewhere;
  const Window window = window_around(state->world, address, 1, anchor, radius, area.extent);
  const Extent read = {window.first, window.last + 1},
               *noted = extents_find(state->world->peeked, read.start);
  if (area.kind == AREA_IMAGE && area.permissions & MAY_WRITE && !(noted && noted->end >= read.end))
    g_array_prepend_val(state->world->peeked, read);
  return term_ite(terms, term_and(terms, is_kept, window_holds(state->world, window, address)),
                  window_read(state, window, address, 1), elsewhere);
}

static Term is_private(const State *state, Term address) {
  const World *world = state->world;
  Term owned = areas_hold(state, address);
  for (size_t i = 0; i < world->shared->len; i++)
    owned = term_and(world->terms, owned,
                     term_not(world->terms, world_within_extent(world, address, world_address(world, 1),
                                                                g_array_index(world->shared, Extent, i))));
  return owned;
}

Term state_peek(const State *state, Term address) {
  const World *world = state->world;
  Terms *terms = world->terms;
  Term byte = log_read(state, state->writes, address, 1, NO_REGION);
  uint64_t few[FEW_ADDRESSES];
  size_t count = 1;
  if (term_is_constant(terms, address, few)) return peek_window(state, address, few[0], 0, byte);

  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  const bool known = address_anchors(state, address, anchors);
  bool all_shared = true;
  for (size_t i = 0; i < anchors->len; i++)
    all_shared &= area_at(state, g_array_index(anchors, uint64_t, i)).kind == AREA_SHARED;
  if (known && all_shared) return byte;

  if (solver_values(world->solver, state->path, address, few, FEW_ADDRESSES, &count) == ANSWER_YES) {
    for (size_t i = 0; i < count; i++) byte = peek_window(state, address, few[i], 0, byte);
    return byte;
  }
  /* Of the program's memory that no window covers, nothing may be concluded. */
  byte = term_ite(terms, is_private(state, address),
                  term_read(terms, array_new(terms, world->width, "unseen"), address), byte);
  for (size_t i = 0; i < anchors->len; i++)
    byte = peek_window(state, address, g_array_index(anchors, uint64_t, i), PEEK_RADIUS, byte);
  return byte;
}

Term state_peek_value(const State *state, Term address, size_t size) {
  Terms *terms = state->world->terms;
  Term value = state_peek(state, address);
  for (size_t i = 1; i < size; i++)
    value = term_concat(terms, state_peek(state, term_with(terms, OP_ADD, address, i)), value);
  return value;
}

static Term lies_in_block(const State *state, Term base, Term size) {
  const World *world = state->world;
  Terms *terms = world->terms;
  Term inside = term_truth(terms, false);
  g_autoptr(GArray) blocks = state_heap_blocks(state, base);
  FOR_EACH (const HeapBlock, block, blocks)
    inside =
        term_or(terms, inside,
                term_and(terms, term_not(terms, block->is_freed),
                         world_within(world, base, size, world_address(world, block->address), block->size)));
  return inside;
}

Term state_allows(const State *state, Term base, Term size, unsigned permission) {
  const World *world = state->world;
  Terms *terms = world->terms;
  Term allowed = term_with(terms, OP_EQ, size, 0);
  if (permission != MAY_EXECUTE)
    allowed = term_or(terms, allowed, world_regions_hold(world, base, size, permission == MAY_WRITE));
  for (size_t i = 0; i < world->devices->len && permission != MAY_EXECUTE; i++)
    allowed = term_or(terms, allowed,
                      world_within_extent(world, base, size, g_array_index(world->devices, Extent, i)));
  const Machine *machine = state->machine;
  const Extent frames = {machine->words[machine->arch->stack_pointer] - machine->arch->red_zone,
                         state->marks->len ? state->entry->stack_pointer : 0};
  if (permission != MAY_EXECUTE && frames.start >= world->stack.start && frames.start < frames.end)
    allowed = term_or(terms, allowed, world_within_extent(world, base, size, frames));
  uint64_t address;
  Symbol symbol;
  if (permission != MAY_EXECUTE && term_is_constant(terms, base, &address) &&
      process_symbol_at(world->process, address, &symbol) && !symbol.is_function &&
      memory_allows(machine->memory, symbol.address, symbol.size, permission))
    return term_or(
        terms, allowed,
        world_within_extent(world, base, size, (Extent){symbol.address, symbol.address + symbol.size}));
  size_t count;
  const Mapping *mappings = memory_mappings(state->machine->memory, &count);
  for (size_t i = 0; i < count; i++) {
    Extent run = {mappings[i].start, mappings[i].end};
    if (!(mappings[i].permissions & permission) || run.start == world->stack.start) continue;
    while (i + 1 < count && mappings[i + 1].start == run.end && mappings[i + 1].permissions & permission)
      run.end = mappings[++i].end;
    Term inside = world_within_extent(world, base, size, run);
    if (run.start == world->heap.start || world_in_setup_heap(world, run.start))
      inside = term_and(terms, inside, lies_in_block(state, base, size));
    allowed = term_or(terms, allowed, inside);
  }
  return allowed;
}
