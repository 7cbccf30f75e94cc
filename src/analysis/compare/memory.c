/* The caller's memory after two calls. */
#include "analysis/compare/survey_private.h"

enum { LARGEST_PADDED = 512, OFFSET_WIDTH = 16 };

/* Whether the address lies in the padding of one of the objects that fill the span. */
static Term is_padding(const Call *call, Term address, const Type *type, Term base, Term size) {
  Terms *terms = call->world->terms;
  if (type->kind != TYPE_STRUCT || !type->size || type->size > LARGEST_PADDED)
    return term_truth(terms, false);
  bool is_used[LARGEST_PADDED] = {0};
  const GArray *leaves = leaves_of(type, call->arena);
  FOR_EACH (const Leaf, leaf, leaves)
    for (unsigned at = leaf->offset / 8; at * 8 < leaf->offset + leaf->width; at++) is_used[at] = true;
  const Term offset = term_sub(terms, address, base),
             within = term_with(terms, OP_UREM, term_extract(terms, offset, 0, OFFSET_WIDTH), type->size);
  Term any = term_truth(terms, false);
  for (unsigned at = 0; at < type->size; at++)
    if (!is_used[at]) any = term_or(terms, any, term_with(terms, OP_EQ, within, at));
  return term_and(terms, any,
                  term_and(terms, term_binary(terms, OP_ULT, offset, size),
                           term_with(terms, OP_ULE, offset, word_mask(OFFSET_WIDTH))));
}

/* A struct that ends in a flexible array has data where its padding would be. */
static bool is_closed(const Type *type) {
  return !type->count || !type_is_record(type) || type->fields[type->count - 1].type->size;
}

/* Then what is padding in one type may be data in the other. */
static bool has_second_type(const Call *call, const Validity *validity) {
  const Contract *contract = call->function.contract;
  for (const Validity *other = contract->validities; other < contract->validities + contract->validity_count;
       other++)
    if (other->is_granted && other->kind == VALID_WRITE && term_same(other->span.base, validity->span.base) &&
        !type_same(other->pointee, validity->pointee))
      return true;
  return false;
}

Term is_callers_padding(const Call *call, Term address) {
  Terms *terms = call->world->terms;
  const Contract *contract = call->function.contract;
  Term any = term_truth(terms, false);
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++)
    if (validity->is_granted && validity->kind == VALID_WRITE && is_closed(validity->pointee) &&
        !has_second_type(call, validity))
      any = term_or(
          terms, any,
          term_and(terms, call_before(call, validity->holds),
                   is_padding(call, address, validity->pointee, call_before(call, validity->span.base),
                              call_before(call, validity->span.size))));
  for (size_t i = 0; call->world->trusts_pointers && i < contract->parameter_count; i++) {
    const Type *type = contract->parameters[i].type;
    if (type->kind == TYPE_POINTER && !type->target->is_const && is_closed(type->target))
      any = term_or(terms, any,
                    is_padding(call, address, type->target, call->arguments[i],
                               world_address(call->world, type->target->size)));
  }
  return any;
}

typedef struct {
  Term address;
  const Type *type;
  const char *name;
} TextSlot;

/* The pointers to text in the objects that the parameters point to. */
static GArray *text_slots(const Survey *survey) {
  const Call *call = survey->pair->reference->call;
  Arena *arena = survey->pair->arena;
  GArray *slots = arena_array(arena, sizeof(TextSlot));
  for (size_t i = 0; i < call->function.contract->parameter_count; i++) {
    const Parameter *parameter = &call->function.contract->parameters[i];
    if (parameter->type->kind != TYPE_POINTER || parameter->type->target->size > LARGEST_PADDED) continue;
    const GArray *leaves = leaves_of(parameter->type->target, arena);
    FOR_EACH (const Leaf, leaf, leaves) {
      const Term address = term_with(survey->terms, OP_ADD, call->arguments[i], leaf->offset / 8);
      const TextSlot slot = {survey->pair->model ? model_evaluate(survey->pair->model, address) : address,
                             leaf->type, place_text(arena, parameter->name, true, leaf)};
      if (is_text(leaf->type)) g_array_append_val(slots, slot);
    }
  }
  return slots;
}

/* Compares the word as a pointer, and returns where the probe lies in it and its bytes therefore mean
 * nothing. */
static Term observe_pointer(Survey *survey, Term address, const TextSlot *slot) {
  const Pair *pair = survey->pair;
  const size_t size = pair->reference->call->world->width / 8;
  const Term a = behaviour_read(pair->reference, address, size),
             b = behaviour_read(pair->other, address, size);
  const Term are_own = both_own(survey, a, b),
             differs = pointers_differ(survey, slot ? slot->type : NULL, a, b);
  if (slot)
    survey_add(survey, (Observed){OBSERVED_TEXT, slot->name, a, carried(survey, b),
                                  term_and(survey->terms, are_own, differs)});
  return term_and(survey->terms, are_own,
                  term_with(survey->terms, OP_ULT, term_sub(survey->terms, pair->probe, address), size));
}

static Term observe_pointers(Survey *survey) {
  const Pair *pair = survey->pair;
  g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(Term));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  add_pointer_writes(pair->other, TOUCH_CALLER, addresses);
  FOR_EACH (Term, address, addresses) *address = carried(survey, *address);
  add_pointer_writes(pair->reference, TOUCH_CALLER, addresses);
  const GArray *slots = text_slots(survey);
  Term is_exempt = term_truth(survey->terms, false);
  FOR_EACH (const Term, address, addresses) {
    if (!g_hash_table_add(seen, GUINT_TO_POINTER(address->id))) continue;
    const TextSlot *match = NULL;
    FOR_EACH (const TextSlot, slot, slots)
      if (term_same(slot->address, *address)) match = slot;
    is_exempt = term_or(survey->terms, is_exempt, observe_pointer(survey, *address, match));
  }
  return is_exempt;
}

void observe_memory(Survey *survey) {
  const Pair *pair = survey->pair;
  Terms *terms = survey->terms;
  const Term a = behaviour_read(pair->reference, pair->probe, 1),
             b = carried(survey, behaviour_read(pair->other, pair->probe, 1));
  const Term padding = is_callers_padding(pair->reference->call, pair->probe),
             is_exempt = term_or(terms, padding, observe_pointers(survey));
  survey->seen.skips_padding = !term_is_false(terms, padding);
  survey_add(survey, (Observed){OBSERVED_MEMORY, NULL, a, b,
                                term_and(terms, unequal(terms, a, b), term_not(terms, is_exempt))});
}
