/* Gives two calls the same inputs. */
#include "analysis/check/footprints.h"
#include "analysis/compare/compare_private.h"
#include <string.h>

enum { REPLAYED_DRAWS = 4096 };

/* The other binary has its globals elsewhere. Those that the contract names are the reference's inputs too.
 */
static Term carry_read(void *context, Array array, Term address) {
  const Check *check = context;
  const World *from = check->other->world, *to = check->reference->world;
  const Contract *contract = check->reference->function.contract;
  Terms *terms = to->terms;
  if (array.id == from->fresh.id) return term_read(terms, to->fresh, address);
  if (array.id != from->memory.id || !from->shared->len) return NO_TERM;
  Term byte = term_read(terms, to->memory, address);
  for (const Extent *extent = (const Extent *)from->shared->data;
       extent < (const Extent *)from->shared->data + from->shared->len; extent++) {
    Term there = term_read(terms, check->private_memory, address);
    for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
         global++)
      if (term_same(call_before(check->other, global->address), world_address(from, extent->start)))
        there = term_read(terms, to->memory,
                          term_add(terms, term_with(terms, OP_SUB, address, extent->start),
                                   call_before(check->reference, global->address)));
    byte = term_ite(terms, world_within_extent(from, address, world_address(from, 1), *extent), there, byte);
  }
  return byte;
}

static void carry_bytes(const Check *check, const Model *model, Model *carried, Array array, Extent extent) {
  const World *world = check->other->world;
  for (uint64_t at = extent.start; at < extent.end; at++)
    model_set_byte(
        carried, array, at,
        model_word(model, substitution_apply(check->pair.carry,
                                             term_read(world->terms, array, world_address(world, at)))));
}

Model *pair_carry_model(const Check *check, const Model *model) {
  const World *world = check->other->world;
  Model *carried = model_copy(model);
  if (behaviour_touches(check->pair.other, TOUCH_DEVICE, false) ||
      behaviour_touches(check->pair.other, TOUCH_CALL, false))
    carry_bytes(check, model, carried, world->fresh, (Extent){0, REPLAYED_DRAWS});
  for (size_t i = 0; i < world->shared->len; i++)
    carry_bytes(check, model, carried, world->memory, g_array_index(world->shared, Extent, i));
  return carried;
}

/* The caller may have left anything in it. */
static bool has_errno(const Check *check, const Side *side, Symbol *symbol) {
  const Comparison *comparison = check->comparison;
  const Side *counterpart = side == &comparison->reference ? &comparison->other : &comparison->reference;
  return process_symbol(counterpart->subject->process, "errno", symbol) &&
         process_symbol(side->subject->process, "errno", symbol);
}

Call *pair_open_call(const Check *check, const Side *side) {
  Arena *arena = check->pair.arena;
  CallOptions options = behaviour_options(side->function.contract, arena);
  GArray *extents = arena_array(arena, sizeof(Extent));
  Symbol symbol;
  if (has_errno(check, side, &symbol))
    extents_add(extents, (Extent){symbol.address, symbol.address + symbol.size});
  for (size_t i = 0; check->loosened && i < check->loosened->len; i++)
    if (process_symbol(side->subject->process, check->loosened->pdata[i], &symbol))
      g_array_append_vals(extents, (&(Extent){symbol.address, symbol.address + symbol.size}), 1);
  options.loosened = extents;
  return arena_adopt(arena, call_new(side->subject, &side->function, &options), (GDestroyNotify)call_free);
}

static Term is_callers(const Pair *pair, Term address) {
  return term_and(pair->reference->call->world->terms, behaviour_is_callers(pair->reference, address),
                  behaviour_is_callers(pair->other, address));
}

bool pair_relies_on_trust(const Pair *pair) {
  return pair->reference->call->world->trusts_pointers &&
         (behaviour_touches(pair->reference, TOUCH_CALLER, false) ||
          behaviour_touches(pair->other, TOUCH_CALLER, false));
}

static Term value_before(const Call *call, Extent extent) {
  return call_read_before(call, world_address(call->world, extent.start), extent.end - extent.start);
}

static const uint8_t *bytes_as_loaded(const Call *call, Extent extent) {
  uint8_t *bytes = ARENA_NEW(call->arena, uint8_t, extent.end - extent.start);
  memory_read(process_machine(call->subject->process)->memory, extent.start, bytes,
              extent.end - extent.start);
  return bytes;
}

/* Earlier calls have made each byte of a global the same in both, or have not yet written it. */
static Term may_be_left(const Check *check, Extent ours, Extent theirs) {
  Terms *terms = check->reference->world->terms;
  const Term old = value_before(check->reference, ours),
             new = substitution_apply(check->pair.carry, value_before(check->other, theirs));
  const uint8_t *first_old = bytes_as_loaded(check->reference, ours),
                *first_new = bytes_as_loaded(check->other, theirs);
  Symbol symbol;
  if (!memcmp(first_old, first_new, ours.end - ours.start) ||
      (has_errno(check, &check->comparison->reference, &symbol) && symbol.address == ours.start))
    return term_equal(terms, old, new);
  Term all = term_truth(terms, true);
  for (unsigned i = 0; i < ours.end - ours.start; i++) {
    const Term a = term_extract(terms, old, 8 * i, 8), b = term_extract(terms, new, 8 * i, 8),
               is_unwritten = term_and(terms, term_with(terms, OP_EQ, a, first_old[i]),
                                       term_with(terms, OP_EQ, b, first_new[i]));
    all = term_and(terms, all, term_or(terms, term_equal(terms, a, b), is_unwritten));
  }
  return all;
}

/* The inputs that both calls admit. A caller's pointers lead into neither binary. */
static const Path *common_domain(const Check *check) {
  const Pair *pair = &check->pair;
  const World *world = check->reference->world;
  Terms *terms = world->terms;
  Term all = substitution_apply(pair->carry, path_since(world->solver, check->other->start->path, NULL));
  all = term_and(terms, all, is_callers(pair, pair->probe));
  const GArray *pointers = behaviour_pointers(check->reference);
  for (size_t i = 0; i < pointers->len; i++) {
    const Term pointer = g_array_index(pointers, Term, i);
    const Term is_own =
        term_or(terms, world_reserves(world, pointer), world_reserves(check->other->world, pointer));
    const Term is_admitted = pair_relies_on_trust(pair) ? is_callers(pair, pointer) : term_not(terms, is_own);
    all = term_and(terms, all, term_or(terms, term_with(terms, OP_EQ, pointer, 0), is_admitted));
  }
  const GArray *ours = check->reference->options.loosened, *theirs = check->other->options.loosened;
  for (size_t i = 0; i < ours->len; i++)
    all = term_and(terms, all,
                   may_be_left(check, g_array_index(ours, Extent, i), g_array_index(theirs, Extent, i)));
  return path_and(world->solver, check->reference->start->path, all);
}

void pair_join(Check *check) {
  Pair *pair = &check->pair;
  Terms *terms = check->reference->world->terms;
  const unsigned width = check->reference->world->width;
  check->private_memory = array_new(terms, width, "other");
  pair->carry =
      arena_adopt(pair->arena, substitution_new(terms, carry_read, check), (GDestroyNotify)substitution_free);
  pair->probe = term_variable(terms, width, "address");
  pair->position = term_variable(terms, 32, "position");
  pair->domain = common_domain(check);
}
