/* Which globals are devices, and what a precondition says of a register: that holds of every value read from
 * it. */
#include "analysis/check/check_private.h"
#include "base/containers.h"

typedef struct {
  const Call *call;
  GArray *conjuncts; /* Term: the parts of the precondition that mention devices */
} Promises;

typedef struct {
  const World *world;
  uint64_t address;
  Term value; /* or NO_TERM */
  bool mentions_read, mentions_others;
} Reading;

static Term replace_device_byte(void *context, Array array, Term address) {
  Reading *reading = context;
  Terms *terms = reading->world->terms;
  uint64_t at;
  if (array.id != reading->world->memory.id || !term_is_constant(terms, address, &at) ||
      !extents_find(reading->world->devices, at))
    return NO_TERM;
  const bool is_read = reading->value.id && at - reading->address < term_width(terms, reading->value) / 8;
  *(is_read ? &reading->mentions_read : &reading->mentions_others) = true;
  return is_read ? term_extract(terms, reading->value, (at - reading->address) * 8, 8) : NO_TERM;
}

static Term apply(Reading *reading, Term conjunct) {
  g_autoptr(Substitution) substitution =
      substitution_new(reading->world->terms, replace_device_byte, reading);
  return substitution_apply(substitution, conjunct);
}

static Term promise(void *context, uint64_t address, Term value) {
  const Promises *promises = context;
  const World *world = promises->call->world;
  Term all = term_truth(world->terms, true);
  for (size_t i = 0; i < promises->conjuncts->len; i++) {
    Reading reading = {world, address, value, false, false};
    const Term conjunct = apply(&reading, g_array_index(promises->conjuncts, Term, i));
    if (reading.mentions_read && !reading.mentions_others) all = term_and(world->terms, all, conjunct);
  }
  return all;
}

/* The ranges of --device come first, and the header's volatile globals after them. */
static bool is_variable(const Call *call, uint64_t address) {
  const char *const *given = call->subject->options.devices;
  const GArray *devices = call->world->devices;
  return extents_find(devices, address) - (const Extent *)devices->data >=
         (given ? g_strv_length((char **)given) : 0);
}

/* A register need not give back what was written to it, but a variable does. */
static Term breach(void *context, uint64_t address, Term value) {
  const Promises *promises = context;
  const World *world = promises->call->world;
  Term any = term_truth(world->terms, false);
  for (size_t i = 0; is_variable(promises->call, address) && i < promises->conjuncts->len; i++) {
    Reading reading = {world, address, value, false, false};
    const Term conjunct = apply(&reading, g_array_index(promises->conjuncts, Term, i));
    if (reading.mentions_read && reading.mentions_others) return term_truth(world->terms, true);
    if (reading.mentions_read) any = term_or(world->terms, any, term_not(world->terms, conjunct));
  }
  return any;
}

static void collect(Promises *promises, Term term) {
  const World *world = promises->call->world;
  if (term_operation(world->terms, term) == OP_AND) {
    for (unsigned i = 0; i < term_arity(world->terms, term); i++)
      collect(promises, term_operand(world->terms, term, i));
    return;
  }
  Reading reading = {.world = world};
  apply(&reading, term);
  if (reading.mentions_others) g_array_append_val(promises->conjuncts, term);
}

void devices_install(Call *call) {
  const Contract *contract = call->function.contract;
  if (!call->world->devices->len) return;
  Promises *promises = ARENA_NEW(call->arena, Promises, 1);
  *promises = (Promises){call, arena_array(call->arena, sizeof(Term))};
  for (size_t i = 0; i < contract->requires_count; i++)
    collect(promises, call_before(call, contract->requires[i].holds));
  if (!promises->conjuncts->len) return;
  call->world->device_promise = promise;
  call->world->device_breach = breach;
  call->world->device_context = promises;
}

static bool is_volatile(const Type *type) {
  return type->is_volatile || (type->kind == TYPE_ARRAY && is_volatile(type->target));
}

/* Adds the volatile parts that lie at fixed places, unless `devices` is NULL. Returns whether it has others.
 */
static bool add_volatile_parts(GArray *devices, const Type *type, Extent extent) {
  if (is_volatile(type)) {
    if (devices && !extents_find(devices, extent.start)) g_array_append_val(devices, extent);
    return false;
  }
  if (type->kind != TYPE_STRUCT) return type_holds_volatile(type);
  bool has_others = false;
  for (const Field *field = type->fields; field < type->fields + type->count; field++) {
    const uint64_t start = extent.start + field->bit_offset / 8;
    has_others |= field->bit_width
                      ? field->type->is_volatile
                      : add_volatile_parts(devices, field->type, (Extent){start, start + field->type->size});
  }
  return has_others;
}

static bool find_volatile(const Subject *subject, const Global *global, Extent *extent) {
  Symbol symbol;
  if (!type_holds_volatile(global->type) || !process_symbol(subject->process, global->name, &symbol))
    return false;
  *extent = (Extent){symbol.address, symbol.address + MAX(global->type->size, symbol.size)};
  return true;
}

void devices_add_volatile(Subject *subject) {
  size_t count;
  const Global *globals = contract_file_globals(subject->contracts, &count);
  Extent extent;
  for (const Global *global = globals; global < globals + count; global++)
    if (find_volatile(subject, global, &extent)) add_volatile_parts(subject->devices, global->type, extent);
}

void devices_describe(json_t *result, const Subject *subject, const Exploration *found) {
  size_t count;
  const Global *globals = contract_file_globals(subject->contracts, &count);
  Extent extent;
  for (const Global *global = globals; global < globals + count; global++)
    if (find_volatile(subject, global, &extent) && add_volatile_parts(NULL, global->type, extent) &&
        exploration_touches(found, extent, false))
      result_append(result, "assumptions",
                    result_text("nothing else changes the volatile memory in %s", global->name));
}
