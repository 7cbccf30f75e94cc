/* Ranges of memory: \valid, \separated, \base_addr and what `assigns` lists. */
#include "contract/lower/private.h"

/* A size beyond the address space is cut down to it, and *fits is false there. */
static Span span_of_elements(Lowering *lowering, const Value *pointer, const Integer *count, Term *fits) {
  const Type *target = pointer->type->target;
  const bool is_opaque = !target->size && target->kind != TYPE_VOID;
  const Integer *size =
      is_opaque ? count : integer_apply(lowering, OP_MUL, count, stride_of(lowering, target));
  const Integer *largest = integer_limit(lowering, lowering->pointer_width, false, true);
  *fits = integer_compare(lowering, RELATION_AT_MOST, size, largest);
  const Span span = {.base = pointer->pointer,
                     .size = integer_bits(lowering, integer_extreme(lowering, size, largest, false),
                                          lowering->pointer_width),
                     .is_opaque = is_opaque};
  return span;
}

/* The first of the pointers, whose range must be closed, and their number. */
static const Value *first_pointer(Lowering *lowering, const Value *pointers, const Integer **count) {
  *count = pointers->range ? range_count(lowering, *pointers->range) : integer_small(lowering, 1);
  if (!pointers->range) return pointers;
  Value *base = value_new(lowering, *pointers);
  base->range = NULL;
  const Integer *low = pointers->range->low;
  return integer_is_constant(low) && !mpz_sgn(low->least)
             ? base
             : pointer_add(lowering, base, integer_value(lowering, low));
}

static Span span_of(Lowering *lowering, const Value *pointers) {
  const Integer *count;
  const Value *first = first_pointer(lowering, pointers, &count);
  Term fits;
  return span_of_elements(lowering, first, count, &fits);
}

/* Each is a pointer, with or without a range. */
static const GPtrArray *pointer_parts(Lowering *lowering, const Value *pointers) {
  const GPtrArray *parts = set_parts(lowering, pointers);
  GPtrArray *loaded = arena_list(lowering->scratch);
  for (size_t i = 0; i < parts->len; i++) {
    const Value *part = parts->pdata[i];
    const GPtrArray *each =
        part->kind == VALUE_LVALUE ? set_elements(lowering, part) : set_parts(lowering, part);
    for (size_t j = 0; j < each->len; j++)
      g_ptr_array_add(loaded, part->kind == VALUE_POINTER ? each->pdata[j]
                                                          : (Value *)as_pointer(lowering, each->pdata[j]));
  }
  return loaded;
}

static const Contract *callback_contract(Lowering *lowering, const Type *pointer) {
  Function *callback =
      pointer->callback ? g_hash_table_lookup(lowering->declarations->callbacks, pointer->callback) : NULL;
  if (!callback || !callback->clauses->len) return NULL;
  if (callback->is_being_lowered)
    lower_lack(lowering, "the contract of %s, which refers to itself", callback->name);
  callback->is_being_lowered = true;
  const Contract *contract =
      lower_contract(lowering->declarations, function_prototype(lowering->declarations, callback),
                     callback->clauses, lowering->error);
  callback->is_being_lowered = false;
  if (!contract) longjmp(lowering->failure, 1);
  if (contract->unsupported)
    lower_lack(lowering, "%s, in the contract of the callback", contract->unsupported);
  return contract;
}

static bool is_raw(const Type *type) { return type->kind == TYPE_VOID || type->kind == TYPE_INTEGER; }

/* A valid pointer is also aligned for its type, and a _Bool behind it is 0 or 1. */
static bool asks_the_same(const Type *a, const Type *b) {
  return MAX(a->alignment, 1) == MAX(b->alignment, 1) && ((is_raw(a) && is_raw(b)) || type_same(a, b));
}

static bool is_same_validity(const Validity *a, const Validity *b) {
  return a->kind == b->kind && term_same(a->span.base, b->span.base) &&
         term_same(a->span.size, b->span.size) && a->is_granted == b->is_granted &&
         a->is_after == b->is_after && asks_the_same(a->pointee, b->pointee);
}

static Term record_validity(Lowering *lowering, Validity validity, const Value *pointer) {
  if (depends_on_bound(lowering, validity.span.base) || depends_on_bound(lowering, validity.span.size))
    lower_lack(lowering, "validity that depends on a quantifier with a variable range");
  validity.pointee = pointer->type->target;
  validity.is_granted = !in_ensures(lowering);
  validity.is_after = lowering->scope.is_after;
  for (size_t i = 0; i < lowering->validities->len; i++)
    if (is_same_validity(&validity, &g_array_index(lowering->validities, Validity, i)))
      return g_array_index(lowering->validities, Validity, i).holds;
  const Node *source = pointer->source ? pointer->source : lowering->node->operands[0];
  validity.text = acsl_written(lowering->declarations->arena, source->first, source->end);
  validity.holds = term_variable(
      lowering->terms, 1, arena_printf(lowering->declarations->arena, "valid.%u", lowering->validities->len));
  g_array_append_val(lowering->validities, validity);
  return validity.holds;
}

Truth valid_elements(Lowering *lowering, ValidityKind kind, const Value *pointer, const Integer *count,
                     bool is_string) {
  Term fits;
  Validity validity = {
      .kind = kind, .span = span_of_elements(lowering, pointer, count, &fits), .is_string = is_string};
  if (kind == VALID_FUNCTION) {
    if (pointer->type->target->kind != TYPE_FUNCTION)
      lower_fail(lowering, "expected a pointer to a function, not %s", pointer->type->spelling);
    validity.span.is_opaque = false;
    validity.callee = callback_contract(lowering, pointer->type);
  }
  return truth_of(term_and(lowering->terms, record_validity(lowering, validity, pointer), fits));
}

const Value *lower_valid(Lowering *lowering, ValidityKind kind, const Value *pointers) {
  const GPtrArray *parts = pointer_parts(lowering, pointers);
  Truth all = truth_constant(lowering, true);
  for (size_t i = 0; i < parts->len; i++) {
    const Integer *count;
    const Value *first = first_pointer(lowering, parts->pdata[i], &count);
    all = truth_and(lowering, all, valid_elements(lowering, kind, first, count, false));
  }
  return truth_value(lowering, all);
}

static Term span_holds(const Lowering *lowering, Span span, Term address, Operation comparison) {
  return term_binary(lowering->terms, comparison, term_sub(lowering->terms, address, span.base), span.size);
}

/* Two spans meet if one that is not empty starts within the other. */
static Term starts_within(const Lowering *lowering, Span inner, Span outer) {
  const Term is_empty = term_with(lowering->terms, OP_EQ, inner.size, 0);
  return term_and(lowering->terms, term_not(lowering->terms, is_empty),
                  span_holds(lowering, outer, inner.base, OP_ULT));
}

Truth are_separated(Lowering *lowering, const Value *a, const Value *b) {
  const GPtrArray *lefts = pointer_parts(lowering, a), *rights = pointer_parts(lowering, b);
  Term meet = term_truth(lowering->terms, false);
  for (size_t i = 0; i < lefts->len; i++) {
    for (size_t j = 0; j < rights->len; j++) {
      const Span left = span_of(lowering, lefts->pdata[i]), right = span_of(lowering, rights->pdata[j]);
      meet = term_or(lowering->terms, meet,
                     term_or(lowering->terms, starts_within(lowering, left, right),
                             starts_within(lowering, right, left)));
    }
  }
  return truth_of(term_not(lowering->terms, meet));
}

static Span global_span(const Lowering *lowering, size_t position) {
  const Global *global = &g_array_index(lowering->globals, Global, position);
  return (Span){.base = global->address, .size = address_constant(lowering, global->type->size)};
}

/* The Spans that each lie within one block: the granted ones, empty where they do not hold, and the globals.
 */
static const GArray *known_objects(Lowering *lowering) {
  GArray *objects = arena_array(lowering->scratch, sizeof(Span));
  for (size_t i = 0; i < lowering->validities->len; i++) {
    const Validity *validity = &g_array_index(lowering->validities, Validity, i);
    const Span span = {.base = validity->span.base,
                       .size = term_ite(lowering->terms, validity->holds, validity->span.size,
                                        address_constant(lowering, 0))};
    if (validity->is_granted && validity->kind != VALID_FUNCTION) g_array_append_val(objects, span);
  }
  for (size_t i = 0; i < lowering->globals->len; i++) {
    const Span span = global_span(lowering, i);
    g_array_append_val(objects, span);
  }
  return objects;
}

static Term share_object(const Lowering *lowering, const GArray *objects, Term a, Term b) {
  Term shared = term_equal(lowering->terms, a, b);
  for (size_t i = 0; i < objects->len; i++) {
    const Span span = g_array_index(objects, Span, i);
    shared = term_or(lowering->terms, shared,
                     term_and(lowering->terms, span_holds(lowering, span, a, OP_ULE),
                              span_holds(lowering, span, b, OP_ULE)));
  }
  return shared;
}

/* The base of a known object that the address lies in, or else just past; otherwise the address itself. */
static Term latest_start(const Lowering *lowering, const GArray *objects, Term address) {
  static const Operation REACHES[] = {OP_ULE, OP_ULT};
  Term latest = address;
  for (size_t i = 0; i < G_N_ELEMENTS(REACHES); i++) {
    for (size_t j = 0; j < objects->len; j++) {
      const Span object = g_array_index(objects, Span, j);
      latest =
          term_ite(lowering->terms, span_holds(lowering, object, address, REACHES[i]), object.base, latest);
    }
  }
  return latest;
}

/* A global is a block. Any other may start anywhere from 1 up to what is known of it, so a clause holds only
 * if it does for every such start. */
static Term any_start(Lowering *lowering, const GArray *objects, Term address) {
  Terms *terms = lowering->terms;
  const Term choice =
      term_variable(terms, lowering->pointer_width,
                    arena_printf(lowering->declarations->arena, "block.%u", lowering->choices->len));
  g_array_append_val(lowering->choices, choice);
  const Term latest = latest_start(lowering, objects, address);
  Term start = term_ite(terms, term_binary(terms, OP_ULT, term_with(terms, OP_SUB, choice, 1), latest),
                        choice, latest);
  for (size_t i = 0; i < lowering->globals->len; i++) {
    const Span global = global_span(lowering, i);
    start = term_ite(terms, span_holds(lowering, global, latest, OP_ULT), global.base, start);
  }
  return start;
}

/* Addresses in one known object, or just past it, share a block. */
Term block_start(Lowering *lowering, Term address) {
  Terms *terms = lowering->terms;
  if (depends_on_bound(lowering, address)) lower_lack(lowering, "\\base_addr of a quantified pointer");
  const Term *earlier = (const Term *)lowering->blocks->data;
  for (size_t i = 0; i < lowering->blocks->len; i += 2)
    if (term_same(earlier[i], address)) return earlier[i + 1];
  const GArray *objects = known_objects(lowering);
  Term start = any_start(lowering, objects, address);
  for (size_t i = lowering->blocks->len; i; i -= 2)
    start = term_ite(terms, share_object(lowering, objects, earlier[i - 2], address), earlier[i - 1], start);
  g_array_append_vals(lowering->blocks, ((Term[]){address, start}), 2);
  return start;
}

/* An open range reaches to the edge of whichever known object the pointer is in. */
static void add_open_spans(Lowering *lowering, const Value *pointers, GArray *spans) {
  Terms *terms = lowering->terms;
  const Range *range = pointers->range;
  if (range->end) lower_lack(lowering, "a range of pointers that is open below");
  Value *base = value_new(lowering, *pointers);
  base->range = NULL;
  const Term from =
      range->low ? pointer_add(lowering, base, integer_value(lowering, range->low))->pointer : base->pointer;
  const GArray *objects = known_objects(lowering);
  for (size_t i = 0; i < objects->len; i++) {
    const Span object = g_array_index(objects, Span, i);
    const Term start = range->low ? from : object.base,
               size = term_sub(terms, object.size, term_sub(terms, start, object.base));
    const Span span = {.base = start,
                       .size = term_ite(terms, span_holds(lowering, object, from, OP_ULT), size,
                                        address_constant(lowering, 0))};
    g_array_append_val(spans, span);
  }
}

/* A store to a bit-field may rewrite those beside it, but no other member. */
static Span bit_field_span(Lowering *lowering, const Value *field) {
  note_once(lowering->not_checked, "the neighbours of an assigned bit-field");
  const Lvalue *lvalue = &field->lvalue;
  return (Span){.base = term_with(lowering->terms, OP_SUB, lvalue->address, lvalue->run_before),
                .size = address_constant(lowering, lvalue->run_before + lvalue->run_after)};
}

bool add_assigned_spans(Lowering *lowering, const Value *lvalues, GArray *spans) {
  bool is_open = false;
  const GPtrArray *parts = set_parts(lowering, lvalues);
  for (size_t i = 0; i < parts->len; i++) {
    const Value *part = parts->pdata[i];
    if (part->kind != VALUE_LVALUE)
      lower_fail(lowering, "expected a place in memory, not %s", value_describe(lowering, part));
    if (part->lvalue.bits.id) continue;
    if (lowering->base->result.id &&
        term_depends_on(lowering->terms, part->lvalue.address, lowering->base->result))
      lower_lack(lowering, "assigning through \\result");
    if (part->range && (!part->range->low || !part->range->end)) {
      add_open_spans(lowering, value_address(lowering, part), spans);
      is_open = true;
      continue;
    }
    Span span = part->lvalue.bit_width ? bit_field_span(lowering, part)
                                       : span_of(lowering, value_address(lowering, part));
    span.padding = part->lvalue.padding;
    g_array_append_val(spans, span);
  }
  return is_open;
}
