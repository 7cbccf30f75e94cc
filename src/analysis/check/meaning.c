/* What the terms of a contract mean on a call. */
#include "analysis/check/check_private.h"

#define OPAQUE_BYTES 4096

void call_bind(Call *call, Term from, Term to) {
  g_array_append_vals(call->bindings, (&(Binding){from, to}), 1);
}

static Substitution *substitution_with_bindings(const Call *call, ReadReplacer *replace, void *context) {
  Substitution *substitution = substitution_new(call->subject->terms, replace, context);
  for (size_t i = 0; i < call->bindings->len; i++) {
    const Binding *binding = &g_array_index(call->bindings, Binding, i);
    substitution_add(substitution, binding->from, binding->to);
  }
  return substitution;
}

static Term read_before(void *context, Array array, Term address) {
  const Call *call = context;
  return array.id == call->function.contract->before.id ? state_peek(call->start, address) : NO_TERM;
}

void call_refresh_before(Call *call) {
  g_clear_pointer(&call->before, substitution_free);
  call->before = substitution_with_bindings(call, read_before, call);
}

Term call_before(const Call *call, Term term) { return substitution_apply(call->before, term); }

Term call_read_before(const Call *call, Term address, size_t size) {
  return state_peek_value(call->start, address, size);
}

typedef struct {
  const Call *call;
  const Fate *fate;
} Afterwards;

static Term read_either(void *context, Array array, Term address) {
  const Afterwards *afterwards = context;
  const Contract *contract = afterwards->call->function.contract;
  if (array.id == contract->after.id) return state_peek(afterwards->fate->state, address);
  return read_before((void *)afterwards->call, array, address);
}

static Substitution *substitution_after(const Afterwards *afterwards) {
  Substitution *substitution = substitution_with_bindings(afterwards->call, read_either, (void *)afterwards);
  const Term result = afterwards->call->function.contract->result;
  if (result.id) substitution_add(substitution, result, afterwards->fate->result);
  return substitution;
}

Term call_after(const Call *call, const Fate *fate, Term term) {
  const Contract *contract = call->function.contract;
  Terms *terms = call->subject->terms;
  const Afterwards afterwards = {call, fate};
  g_autoptr(Substitution) of_spans = substitution_after(&afterwards);
  g_autoptr(Substitution) substitution = substitution_after(&afterwards);
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++) {
    if (validity->is_granted || !term_depends_on(terms, term, validity->holds)) continue;
    const Term base = substitution_apply(of_spans, validity->span.base),
               size = substitution_apply(of_spans, validity->span.size);
    const Term is_known = validity_in(validity->is_after ? fate->state : call->start, validity, base, size);
    /* Memory that the precondition does not speak of may be valid, or not. */
    const Term is_unspoken = term_and(terms, validity->holds, world_can_place(call->world, base, size));
    substitution_add(substitution, validity->holds, term_or(terms, is_known, is_unspoken));
  }
  return substitution_apply(substitution, term);
}

Term span_size(const Call *call, const Span *span) {
  Terms *terms = call->subject->terms;
  const Term size = call_before(call, span->size);
  if (!span->is_opaque) return size;
  static const char sentence[] =
      "an opaque object is at most " G_STRINGIFY(OPAQUE_BYTES) " bytes long, and all of those are its own";
  uint64_t base, extent = OPAQUE_BYTES;
  Symbol symbol;
  if (term_is_constant(terms, call_before(call, span->base), &base) &&
      process_symbol_at(call->subject->process, base, &symbol))
    extent = symbol.address + symbol.size - base;
  else if (!g_ptr_array_find(call->assumptions, sentence, NULL))
    g_ptr_array_add(call->assumptions, (void *)sentence);
  return term_with(terms, OP_MUL, size, extent);
}

Term span_is_aligned(Terms *terms, Term base, Term size, unsigned alignment) {
  if (alignment <= 1) return term_truth(terms, true);
  return term_or(terms, term_with(terms, OP_EQ, size, 0),
                 term_with(terms, OP_EQ, term_extract(terms, base, 0, __builtin_ctz(alignment)), 0));
}

/* A null pointer is not valid even where flash starts at 0. */
static Term is_allowed(const State *state, Term base, Term size, unsigned permission) {
  Terms *terms = state->world->terms;
  const Term allowed = state_allows(state, base, size, permission);
  if (!memory_mapping(state->machine->memory, 0)) return allowed;
  return term_ite(terms, term_with(terms, OP_EQ, base, 0), term_with(terms, OP_EQ, size, 0), allowed);
}

Term validity_in(const State *state, const Validity *validity, Term base, Term size) {
  const World *world = state->world;
  if (validity->kind != VALID_FUNCTION)
    return term_and(world->terms, span_is_aligned(world->terms, base, size, validity->pointee->alignment),
                    is_allowed(state, base, size, validity->kind == VALID_WRITE ? MAY_WRITE : MAY_READ));
  Term valid = is_allowed(state, base, world_address(world, 1), MAY_EXECUTE);
  for (size_t i = 0; i < world->callbacks->len; i++) {
    const Callback *callback = &g_array_index(world->callbacks, Callback, i);
    valid = term_or(
        world->terms, valid,
        term_and(world->terms, callback->condition, term_equal(world->terms, base, callback->address)));
  }
  return valid;
}
