/* Which accesses to the caller's memory are valid. */
#include "binary/paths/paths_private.h"

/* The finest unit in which a microcontroller's protection unit can forbid an access. */
enum { PROTECTION_GRANULE = 32 };

static const Region *region_at(const World *world, size_t position) {
  return &g_array_index(world->regions, Region, position);
}

static Term region_holds(const World *world, const Region *region, Term address, Term size) {
  return term_and(world->terms, region->active,
                  world_within(world, address, size, region->base, region->size));
}

bool region_is_behind(const World *world, const Region *region, Term address) {
  uint64_t offset;
  const Term root = term_split_offset(world->terms, region->base, &offset);
  return !root.id || term_operation(world->terms, root) != OP_VARIABLE ||
         term_depends_on(world->terms, address, root);
}

int regions_guess(const World *world, Term address) {
  for (size_t i = 0; i < world->regions->len; i++)
    if (region_is_behind(world, region_at(world, i), address)) return (int)i;
  return NO_REGION;
}

int regions_find(const Search *search, const State *state, Term guard, Term address, Term size,
                 bool is_write) {
  const World *world = state->world;
  Terms *terms = world->terms;
  for (int thorough = 0; thorough < 2; thorough++) {
    for (size_t i = 0; i < world->regions->len; i++) {
      const Region *region = region_at(world, i);
      if (is_write && !region->writable) continue;
      const Term outside =
          term_and(terms, guard, term_not(terms, region_holds(world, region, address, size)));
      if (thorough ? region_is_behind(world, region, address) && !search_may_hold(search, state, outside)
                   : term_is_false(terms, outside))
        return (int)i;
    }
  }
  return NO_REGION;
}

/* Whether the byte shares a page with a valid one. */
static Term on_valid_page(const World *world, Term address) {
  Terms *terms = world->terms;
  const uint64_t granule =
      process_machine(world->process)->arch->microcontroller ? PROTECTION_GRANULE : PAGE_BYTES;
  Term shares = term_truth(terms, false);
  for (size_t i = 0; i < world->regions->len; i++) {
    const Region *region = region_at(world, i);
    const Term last = term_with(terms, OP_SUB, term_add(terms, region->base, region->size), 1);
    const Term from_first =
        term_binary(terms, OP_ULE, term_with(terms, OP_AND, region->base, -granule), address);
    const Term to_last = term_binary(terms, OP_ULE, address, term_with(terms, OP_OR, last, granule - 1));
    const Term present =
        term_and(terms, region->active, term_not(terms, term_with(terms, OP_EQ, region->size, 0)));
    shares = term_or(terms, shares, term_and(terms, present, term_and(terms, from_first, to_last)));
  }
  return shares;
}

Term regions_permit(const World *world, Term address, Term size, bool is_write) {
  Terms *terms = world->terms;
  uint64_t bytes;
  if (!is_write && term_is_constant(terms, size, &bytes) && bytes && bytes <= PROTECTION_GRANULE)
    return term_and(terms, on_valid_page(world, address),
                    on_valid_page(world, term_with(terms, OP_ADD, address, bytes - 1)));
  return world_regions_hold(world, address, size, is_write);
}

static Term one_region_holds(const World *world, Term base, Term size, bool is_write) {
  Term held = term_truth(world->terms, false);
  for (size_t i = 0; i < world->regions->len; i++)
    if (!is_write || region_at(world, i)->writable)
      held = term_or(world->terms, held, region_holds(world, region_at(world, i), base, size));
  return held;
}

Term world_regions_hold(const World *world, Term base, Term size, bool is_write) {
  Terms *terms = world->terms;
  const Term whole = one_region_holds(world, base, size, is_write);
  uint64_t bytes;
  if (world->regions->len < 2 || term_is_true(terms, whole) || !term_is_constant(terms, size, &bytes) ||
      bytes < 2 || bytes > PROTECTION_GRANULE)
    return whole;
  /* A compiler merges the stores to neighbouring members. */
  Term each = term_truth(terms, true);
  for (uint64_t i = 0; i < bytes; i++)
    each = term_and(
        terms, each,
        one_region_holds(world, term_with(terms, OP_ADD, base, i), world_address(world, 1), is_write));
  return term_is_true(terms, each) ? each : term_or(terms, whole, each);
}

typedef struct {
  const Path *path;
  bool separate;
} Separation;

bool regions_are_separate(const State *state, int one, int other) {
  if (one == NO_REGION || other == NO_REGION || one == other) return false;
  const World *world = state->world;
  Terms *terms = world->terms;
  const Region *a = region_at(world, one), *b = region_at(world, other);
  const Term overlap = term_or(terms, term_binary(terms, OP_ULT, term_sub(terms, a->base, b->base), b->size),
                               term_binary(terms, OP_ULT, term_sub(terms, b->base, a->base), a->size));
  /* The answer is kept for the path on which the call began, which every state of the call extends. */
  const Path *start = state->entry->path;
  Separation *known = g_hash_table_lookup(world->separations, GUINT_TO_POINTER(overlap.id));
  if (!known || known->path != start) {
    const Term both_hold_bytes = term_not(
        terms, term_or(terms, term_with(terms, OP_EQ, a->size, 0), term_with(terms, OP_EQ, b->size, 0)));
    const bool separate =
        solver_may_hold(world->solver, start, term_and(terms, overlap, both_hold_bytes), NULL) == ANSWER_NO;
    known = arena_copy(world->arena, &(Separation){start, separate}, sizeof *known);
    g_hash_table_insert(world->separations, GUINT_TO_POINTER(overlap.id), known);
  }
  return known->separate;
}
