/* The program's own memory, by area, and reads of it at symbolic addresses. */
#include "binary/paths/paths_private.h"

static void stop_at(Extent *extent, uint64_t address, const GArray *others) {
  for (size_t i = 0; i < others->len; i++) {
    const Extent *other = &g_array_index(others, Extent, i);
    if (other->end <= address) extent->start = MAX(extent->start, other->end);
    if (other->start > address) extent->end = MIN(extent->end, other->start);
  }
}

Area area_at(const State *state, uint64_t address) {
  const World *world = state->world;
  const Extent *special;
  if ((special = extents_find(world->devices, address)))
    return (Area){AREA_DEVICE, *special, MAY_READ | MAY_WRITE, false};
  if ((special = extents_find(world->shared, address)))
    return (Area){AREA_SHARED, *special, MAY_READ | MAY_WRITE, false};
  const Mapping *mapping = memory_mapping(state->machine->memory, address);
  if (!mapping) return (Area){.kind = AREA_NONE};
  if (mapping->start == world->stack.start)
    return (Area){AREA_STACK, world->stack, mapping->permissions, false};
  if (mapping->start == world->heap.start)
    return (Area){AREA_HEAP, heap_extent(state, address), mapping->permissions, true};
  const bool is_block = world_in_setup_heap(world, address);
  const Extent around = is_block ? heap_extent(state, address) : (Extent){0, UINT64_MAX};
  Area area = {AREA_IMAGE,
               {MAX(around.start, mapping->start), MIN(around.end, mapping->end)},
               mapping->permissions,
               is_block};
  stop_at(&area.extent, address, world->devices);
  stop_at(&area.extent, address, world->shared);
  return area;
}

static Term or_within(const World *world, Term so_far, Term address, Extent extent) {
  return term_or(world->terms, so_far, world_within_extent(world, address, world_address(world, 1), extent));
}

Term areas_hold(const State *state, Term address) {
  const World *world = state->world;
  Term held = term_truth(world->terms, false);
  size_t count;
  const Mapping *mappings = memory_mappings(state->machine->memory, &count);
  for (size_t i = 0; i < count; i++) {
    Extent run = {mappings[i].start, mappings[i].end};
    while (i + 1 < count && mappings[i + 1].start == run.end) run.end = mappings[++i].end;
    held = or_within(world, held, address, run);
  }
  for (size_t i = 0; i < world->devices->len; i++)
    held = or_within(world, held, address, g_array_index(world->devices, Extent, i));
  return held;
}

typedef struct {
  const State *state;
  GArray *anchors;
  GHashTable *seen;
} Anchoring;

static bool is_callers_value(const Anchoring *anchoring, Term term) {
  const World *world = anchoring->state->world;
  const Terms *terms = world->terms;
  while (term_operation(terms, term) == OP_CONCAT) {
    const bool high_is_a_byte = term_width(terms, term_operand(terms, term, 0)) == 8;
    term = term_operand(terms, term, high_is_a_byte ? 0 : 1);
    if (term_operation(terms, term) == OP_CONSTANT) return false;
  }
  return term_operation(terms, term) == OP_VARIABLE ||
         (term_operation(terms, term) == OP_READ && term_array(terms, term).id == world->memory.id);
}

static bool is_summand(const Terms *terms, Term sum, Term term) {
  return term_same(sum, term) ||
         (term_operation(terms, sum) == OP_ADD && (is_summand(terms, term_operand(terms, sum, 0), term) ||
                                                   is_summand(terms, term_operand(terms, sum, 1), term)));
}

static bool begins_region(const World *world, Term term) {
  for (size_t i = 0; i < world->regions->len; i++)
    if (is_summand(world->terms, g_array_index(world->regions, Region, i).base, term)) return true;
  return false;
}

/* Whether the term may be one of the program's own pointers that was looked up, put together from bytes or
 * masked. Where no regions tell the caller's pointers from its indices, only its range can show that. */
static bool may_hide_pointer(const World *world, Term term) {
  const Operation operation = term_operation(world->terms, term);
  if (operation != OP_TABLE && operation != OP_CONCAT && operation != OP_AND && operation != OP_OR)
    return false;
  const Interval range = term_interval(world->terms, term);
  /* A table may hold null pointers too. */
  const bool is_high = (operation == OP_TABLE ? range.most : range.least) >= PAGE_BYTES;
  for (size_t i = 0; i < world->reserved->len; i++) {
    const Extent own = g_array_index(world->reserved, Extent, i);
    if (own.start <= range.most && range.least < own.end &&
        (!world->trusts_pointers || (is_high && range.most < own.end)))
      return true;
  }
  return false;
}

/* In the order in which the parts of a sum decide its origin. */
typedef enum {
  ORIGIN_NONE,
  ORIGIN_CALLERS_VALUE, /* a pointer, unless it is an index from a hidden one */
  ORIGIN_HIDDEN,
  ORIGIN_POINTER, /* an anchor, or the base of a region */
} Origin;

static bool is_known(Origin origin) { return origin == ORIGIN_CALLERS_VALUE || origin == ORIGIN_POINTER; }

static Origin origin_of_choice(Origin one, Origin other) {
  return is_known(one) && is_known(other)                 ? MIN(one, other)
         : one == ORIGIN_HIDDEN || other == ORIGIN_HIDDEN ? ORIGIN_HIDDEN
                                                          : ORIGIN_NONE;
}

static Origin origin_of_constant(const Anchoring *anchoring, uint64_t address) {
  enum { MOST_ANCHORS = 16 };
  if (address < PAGE_BYTES || area_at(anchoring->state, address).kind == AREA_NONE) return ORIGIN_NONE;
  if (anchoring->anchors->len >= MOST_ANCHORS) return ORIGIN_HIDDEN;
  g_array_append_val(anchoring->anchors, address);
  return ORIGIN_POINTER;
}

static Origin find_anchors(Anchoring *anchoring, Term term, unsigned depth) {
  enum { DEEPEST = 600 };
  const World *world = anchoring->state->world;
  const Terms *terms = world->terms;
  void *earlier;
  if (g_hash_table_lookup_extended(anchoring->seen, GUINT_TO_POINTER(term.id), NULL, &earlier))
    return GPOINTER_TO_UINT(earlier);
  const Operation operation = term_operation(terms, term);
  Origin origin = ORIGIN_NONE;
  uint64_t address;
  if (term_is_constant(terms, term, &address)) {
    origin = origin_of_constant(anchoring, address);
  } else if (depth < DEEPEST && (operation == OP_ADD || operation == OP_SUB || operation == OP_ITE)) {
    if (operation == OP_ITE) origin = ORIGIN_POINTER;
    for (unsigned i = operation == OP_ITE; i < term_arity(terms, term); i++) {
      const Term operand = term_operand(terms, term, i);
      const bool is_null = term_is_constant(terms, operand, &address) && !address;
      const Origin part = is_null ? ORIGIN_POINTER : find_anchors(anchoring, operand, depth + 1);
      origin = operation == OP_ITE ? origin_of_choice(origin, part) : MAX(origin, part);
    }
  } else if (is_callers_value(anchoring, term)) {
    origin = begins_region(world, term) ? ORIGIN_POINTER : ORIGIN_CALLERS_VALUE;
  } else if (may_hide_pointer(world, term)) {
    origin = ORIGIN_HIDDEN;
  }
  g_hash_table_insert(anchoring->seen, GUINT_TO_POINTER(term.id), GUINT_TO_POINTER(origin));
  return origin;
}

bool address_anchors(const State *state, Term address, GArray *anchors) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  return is_known(find_anchors(&(Anchoring){state, anchors, seen}, address, 0));
}

Window window_around(const World *world, Term address, unsigned size, uint64_t centre, uint64_t radius,
                     Extent extent) {
  const uint64_t ones = term_known_ones(world->terms, address),
                 unknown = ~(ones | term_known_zeros(world->terms, address));
  const uint64_t stride = (uint64_t)1 << __builtin_ctzll(unknown | PAGE_BYTES);
  const Interval possible = term_interval(world->terms, address);
  const uint64_t low = MAX(MAX(extent.start, possible.least), centre - MIN(centre, radius * stride));
  const uint64_t high = MIN(MIN(extent.end - size, possible.most), centre + radius * stride);
  const uint64_t first = low + ((ones - low) & (stride - 1));
  if (extent.end - extent.start < size || first > high) return (Window){centre, centre, 1};
  return (Window){first, first + (high - first) / stride * stride, stride};
}

Term window_holds(const World *world, Window window, Term address) {
  return term_with(world->terms, OP_ULE, term_with(world->terms, OP_SUB, address, window.first),
                   window.last - window.first);
}

static Term choose(const State *state, Window window, Term index, unsigned size, uint64_t from,
                   unsigned bits) {
  Terms *terms = state->world->terms;
  if (!bits) {
    Value value = {0};
    memory_load(state->machine->memory, window.first + from * window.stride, size, &value);
    return value_term(terms, value, size * 8);
  }
  const uint64_t upper = from + ((uint64_t)1 << (bits - 1));
  const Term lower = choose(state, window, index, size, from, bits - 1);
  if (window.first + upper * window.stride > window.last) return lower;
  return term_ite(terms, term_extract(terms, index, bits - 1, 1),
                  choose(state, window, index, size, upper, bits - 1), lower);
}

Term window_read(const State *state, Window window, Term address, unsigned size) {
  Terms *terms = state->world->terms;
  const Memory *memory = state->machine->memory;
  const uint64_t count = (window.last - window.first) / window.stride + 1,
                 bytes = window.last - window.first + size;
  if (count == 1) return choose(state, window, NO_TERM, size, 0, 0);
  const unsigned bits = g_bit_storage(count - 1);
  const Term index = term_extract(terms, term_with(terms, OP_SUB, address, window.first),
                                  __builtin_ctzll(window.stride), bits);
  if (!memory_is_concrete(memory, window.first, bytes)) return choose(state, window, index, size, 0, bits);
  g_autofree uint64_t *entries = g_new0(uint64_t, count);
  for (uint64_t i = 0; i < count; i++)
    memory_read(memory, window.first + i * window.stride, &entries[i], size);
  return term_table(terms, entries, count, size * 8, index);
}

bool state_is_callers_address(const State *state, Term address) {
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  return address_anchors(state, address, anchors) && !anchors->len;
}
