/* Makes a witness easy to read, and likely to fail in the same way outside the engine. */
#include "analysis/check/check_private.h"

typedef struct {
  const World *world;
  const Path *path; /* the failure, and the preferences granted so far */
  Model *model;
} Preferences;

static bool can_have(Preferences *preferences, Term wish) {
  if (model_word(preferences->model, wish)) return true;
  const Model *model;
  if (solver_may_hold(preferences->world->solver, preferences->path, wish, &model) != ANSWER_YES)
    return false;
  model_free(preferences->model);
  preferences->model = model_copy(model);
  return true;
}

static bool prefer(Preferences *preferences, Term wish) {
  const bool granted = can_have(preferences, wish);
  if (granted) preferences->path = path_and(preferences->world->solver, preferences->path, wish);
  return granted;
}

/* Makes it as small as it can be if that is below the limit. */
static bool minimise(Preferences *preferences, Term value, uint64_t limit) {
  Terms *terms = preferences->world->terms;
  limit = MIN(limit, word_mask(term_width(terms, value)));
  if (prefer(preferences, term_with(terms, OP_EQ, value, 0))) return true;
  if (!prefer(preferences, term_with(terms, OP_ULE, value, limit))) return false;
  for (uint64_t least = 1, most; least < (most = model_word(preferences->model, value));) {
    const uint64_t middle = least + (most - least) / 2;
    if (!prefer(preferences, term_with(terms, OP_ULE, value, middle))) least = middle + 1;
  }
  return prefer(preferences, term_with(terms, OP_EQ, value, model_word(preferences->model, value)));
}

static void simplify_integer(Preferences *preferences, Term value, bool is_signed) {
  Terms *terms = preferences->world->terms;
  const unsigned width = term_width(terms, value);
  const uint64_t byte = UINT8_MAX, largest = word_mask(width - is_signed);
  if (minimise(preferences, value, MIN(byte, largest)) ||
      (is_signed && minimise(preferences, term_unary(terms, OP_NEG, value), MIN(byte, largest))))
    return;
  if (minimise(preferences, value, MIN(UINT16_MAX, largest))) return;
  const uint64_t round[] = {(uint64_t)1 << (width - 2), largest, largest + 1};
  for (size_t i = 0; i < G_N_ELEMENTS(round); i++)
    if (prefer(preferences, term_with(terms, OP_EQ, value, round[i]))) return;
}

static void simplify_float(Preferences *preferences, Term value) {
  Terms *terms = preferences->world->terms;
  const unsigned width = term_width(terms, value);
  for (uint64_t whole = 0; whole <= 2; whole++)
    if (prefer(preferences,
               term_with(terms, OP_EQ, value,
                         word_apply_float(OP_FROM_UNSIGNED, ROUND_NEAREST_EVEN, 64, width, whole, 0, 0))))
      return;
}

static void simplify_value(Preferences *preferences, Term value, const Type *type) {
  Terms *terms = preferences->world->terms;
  if (type->kind == TYPE_STRUCT)
    for (const Field *field = type->fields; field < type->fields + type->count; field++)
      if (!field->bit_width && field->type->size)
        simplify_value(preferences, term_extract(terms, value, field->bit_offset, field->type->size * 8),
                       field->type);
  if (type->size > sizeof(uint64_t)) return;
  if (type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL)
    simplify_integer(preferences, value, type->is_signed);
  if (type->kind == TYPE_FLOAT) simplify_float(preferences, value);
  if (type->kind == TYPE_POINTER) prefer(preferences, term_with(terms, OP_EQ, value, 0));
}

/* In a real process, other mappings lie around the library's. */
static void move_far_from_mappings(Preferences *preferences, Term address) {
  const World *world = preferences->world;
  Terms *terms = world->terms;
  const uint64_t distance = (uint64_t)1 << (world->width == 64 ? 30 : 27);
  Term far = term_truth(terms, true);
  for (size_t i = 0; i < world->reserved->len; i++) {
    const Extent extent = g_array_index(world->reserved, Extent, i);
    far = term_and(terms, far,
                   term_not(terms, world_within_extent(world, address, world_address(world, 1),
                                                       (Extent){extent.start - MIN(extent.start, distance),
                                                                extent.end + distance})));
  }
  if (!prefer(preferences, term_with(terms, OP_ULT, address, PAGE_BYTES))) prefer(preferences, far);
}

/* Each buffer gets a page of its own at a round address, and starts that page or ends it, unless the failure
 * needs otherwise. */
static void simplify_region(Preferences *preferences, const Region *region, size_t position) {
  enum { FIRST_ADDRESS = 0x30000000, SPACING = 0x100000, LONGEST = 1 << 16 };
  Terms *terms = preferences->world->terms;
  if (!model_word(preferences->model, region->active)) {
    prefer(preferences, term_not(terms, region->active));
    return;
  }
  minimise(preferences, region->size, LONGEST);
  const uint64_t address = FIRST_ADDRESS + position * SPACING;
  if (prefer(preferences, term_with(terms, OP_EQ, region->base, address)) ||
      prefer(preferences, term_with(terms, OP_EQ, term_add(terms, region->base, region->size), address)))
    return;
  const Term from_first = term_with(terms, OP_SUB, region->base, FIRST_ADDRESS - PAGE_BYTES);
  if (!prefer(preferences,
              term_with(terms, OP_ULT, term_with(terms, OP_SUB, region->base, address), PAGE_BYTES)))
    prefer(preferences, term_with(terms, OP_ULT, from_first, (position + 1) * SPACING));
}

static void simplify_memory(Preferences *preferences, const Call *call) {
  enum { MOST_BYTES = 32 };
  const World *world = call->world;
  Terms *terms = world->terms;
  const Contract *contract = call->function.contract;
  g_autoptr(GArray) buffers = witness_buffers(call, preferences->model);
  for (size_t i = 0; i < buffers->len; i++) {
    const Buffer *buffer = &g_array_index(buffers, Buffer, i);
    const bool is_string = buffer->validity->is_string;
    const Term base = call_before(call, buffer->validity->span.base);
    for (uint64_t at = 0; at + is_string < MIN(buffer->size, MOST_BYTES); at++)
      prefer(preferences, term_with(terms, OP_EQ, state_peek(call->start, term_with(terms, OP_ADD, base, at)),
                                    is_string ? 'a' : 0));
  }
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++)
    if (global->type->size && global->type->size <= MOST_BYTES)
      simplify_value(preferences,
                     call_read_before(call, call_before(call, global->address), global->type->size),
                     global->type);
}

Model *witness_simplify(const Call *call, const Failure *failure, const Model *model, Budget *budget) {
  const World *world = call->world;
  const Contract *contract = call->function.contract;
  Budget *const outer = solver_set_budget(world->solver, budget);
  Preferences preferences = {world, path_and(world->solver, failure->path, failure->condition),
                             model_copy(model)};
  if (failure->kind == FAILURE_FAULT && failure->fate->address.id && !world->regions->len)
    move_far_from_mappings(&preferences, failure->fate->address);
  /* A write that changes nothing would not show. */
  if (failure->touch && failure->touch->value.id && failure->touch->kind == TOUCH_CALLER)
    prefer(&preferences,
           term_not(world->terms,
                    term_equal(world->terms, term_extract(world->terms, failure->touch->value, 0, 8),
                               state_peek(call->start, failure->touch->address))));
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (contract->parameters[i].type->kind != TYPE_POINTER)
      simplify_value(&preferences, call->arguments[i], contract->parameters[i].type);
  for (size_t i = 0; i < world->regions->len; i++)
    simplify_region(&preferences, &g_array_index(world->regions, Region, i), i);
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (contract->parameters[i].type->kind == TYPE_POINTER)
      simplify_value(&preferences, call->arguments[i], contract->parameters[i].type);
  simplify_memory(&preferences, call);
  solver_set_budget(world->solver, outer);
  return preferences.model;
}
