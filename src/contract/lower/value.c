/* Conversions and comparisons of values. */
#include "contract/lower/private.h"

enum { VALUE_LIMIT = 500000 };

Value *value_new(Lowering *lowering, Value value) {
  if (++lowering->values > VALUE_LIMIT)
    lower_lack(lowering, "a contract that expands to more than %d values", VALUE_LIMIT);
  return arena_copy(lowering->scratch, &value, sizeof value);
}

const char *value_describe(Lowering *lowering, const Value *value) {
  if (is_set(value)) return "a set";
  if (value->type) return arena_printf(lowering->scratch, "a value of type %s", value->type->spelling);
  return value->kind == VALUE_TRUTH ? "a predicate" : has_real_type(value) ? "a real number" : "an integer";
}

static _Noreturn void mismatch(Lowering *lowering, const char *wanted, const Value *value) {
  if (is_set(value)) lower_lack(lowering, "a set in place of %s", wanted);
  lower_fail(lowering, "expected %s, not %s", wanted, value_describe(lowering, value));
}

static const Value *zero(Lowering *lowering) { return integer_value(lowering, integer_small(lowering, 0)); }

Truth as_truth(Lowering *lowering, const Value *value) {
  value = value_load(lowering, value);
  if (value->kind == VALUE_TRUTH) return value->truth;
  if (is_set(value) || value->kind == VALUE_LVALUE) mismatch(lowering, "a predicate", value);
  return truth_not(lowering, value_compare(lowering, RELATION_EQUAL, value, zero(lowering)));
}

static const Integer *truncate_real(Lowering *lowering, const Real *real, const Type *type) {
  const unsigned width = type_width(type);
  const Real *below = real_of_integer(
      lowering, integer_plus(lowering, integer_limit(lowering, width, type->is_signed, false), -1));
  const Real *above = real_of_integer(
      lowering, integer_plus(lowering, integer_limit(lowering, width, type->is_signed, true), 1));
  const Truth fits = truth_and(lowering, real_compare(lowering, RELATION_LESS, below, real),
                               real_compare(lowering, RELATION_LESS, real, above));
  const Term whole = real->is_exact ? real->low : real_to_whole(lowering, real, ROUND_TO_ZERO)->low;
  undefined_where(lowering, term_not(lowering->terms, fits.sure),
                  "a cast of a real number that its type cannot hold");
  return integer_of_bits(lowering,
                         term_float(lowering->terms, type->is_signed ? OP_TO_SIGNED : OP_TO_UNSIGNED,
                                    ROUND_TO_ZERO, width, whole, NO_TERM, NO_TERM),
                         type->is_signed);
}

const Integer *as_integer(Lowering *lowering, const Value *value) {
  value = value_load(lowering, value);
  if (value->kind == VALUE_TRUTH)
    return integer_of_bits(lowering, truth_decide(lowering, value->truth), false);
  if (value->is_whole) return truncate_real(lowering, value->real, type_integer(sizeof(int64_t), true));
  if (value->kind != VALUE_INTEGER) mismatch(lowering, "an integer", value);
  if (value->is_sign) lower_lack(lowering, "arithmetic on the result of comparing strings");
  return value->integer;
}

const Real *as_real(Lowering *lowering, const Value *value) {
  value = value_load(lowering, value);
  if (value->kind == VALUE_REAL) return value->real;
  if (value->kind != VALUE_INTEGER && value->kind != VALUE_TRUTH) mismatch(lowering, "a number", value);
  return real_of_integer(lowering, as_integer(lowering, value));
}

const Value *as_pointer(Lowering *lowering, const Value *value) {
  value = value_load(lowering, value);
  if (value->kind == VALUE_INTEGER && integer_is_constant(value->integer) && !mpz_sgn(value->integer->least))
    return pointer_value(lowering, pointer_to(lowering->declarations, type_void()),
                         address_constant(lowering, 0));
  if (value->kind != VALUE_POINTER || value->range) mismatch(lowering, "a pointer", value);
  return value;
}

void require_known_type(Lowering *lowering, LogicType type) {
  if (type.sort == SORT_UNDECLARED && !g_hash_table_contains(lowering->declarations->opaque_names, type.name))
    lower_fail(lowering, "the type %s is not declared", type.name);
  if (type.sort == SORT_UNDECLARED || type.sort == SORT_OTHER) lower_lack(lowering, "the type %s", type.name);
}

static Value *cast_to_integer(Lowering *lowering, const Value *value, const Type *type) {
  if (value->kind == VALUE_REAL) return integer_value(lowering, truncate_real(lowering, value->real, type));
  const Integer *integer = value->kind == VALUE_POINTER
                               ? integer_of_bits(lowering, as_pointer(lowering, value)->pointer, false)
                               : as_integer(lowering, value);
  return integer_value(lowering, integer_wrap(lowering, integer, type_width(type), type->is_signed));
}

static Value *cast_to_pointer(Lowering *lowering, const Value *value, const Type *type) {
  if (value->kind == VALUE_POINTER && value->range &&
      mpz_cmp(stride_of(lowering, type->target)->least, stride_of(lowering, value->type->target)->least))
    lower_lack(lowering, "a cast of a range of pointers to elements of another size");
  if (value->kind == VALUE_POINTER) return value_new(lowering, *value);
  return pointer_value(lowering, type,
                       integer_bits(lowering, as_integer(lowering, value), lowering->pointer_width));
}

static Value *cast_to_c(Lowering *lowering, const Value *value, const Type *type) {
  switch (type->kind) {
  case TYPE_BOOL:
    return integer_value(lowering, as_integer(lowering, truth_value(lowering, as_truth(lowering, value))));
  case TYPE_INTEGER: return cast_to_integer(lowering, value, type);
  case TYPE_POINTER: return cast_to_pointer(lowering, value, type);
  case TYPE_FLOAT:
    if (!type_float(type->size)) lower_lack(lowering, "the type %s", type->spelling);
    return real_value(lowering,
                      real_round(lowering, as_real(lowering, value), type_width(type), ROUND_NEAREST_EVEN));
  default: lower_lack(lowering, "a cast to %s", type->spelling);
  }
}

const Value *value_cast(Lowering *lowering, const Value *value, LogicType type) {
  if (type.sort != SORT_C) return value_convert(lowering, value, type);
  Value *cast = cast_to_c(lowering, value_load(lowering, value), type.type);
  cast->type = type.type;
  return cast;
}

const Value *value_convert(Lowering *lowering, const Value *value, LogicType type) {
  require_known_type(lowering, type);
  const TypeKind kind = type.sort == SORT_C ? type.type->kind : TYPE_VOID;
  if (kind == TYPE_ARRAY && value->kind == VALUE_LVALUE && value->type->kind == TYPE_ARRAY) return value;
  value = value_load(lowering, value);
  if (type.sort == SORT_BOOLEAN) return truth_value(lowering, as_truth(lowering, value));
  if (type.sort == SORT_REAL || kind == TYPE_FLOAT) return real_value(lowering, as_real(lowering, value));
  if (type.sort == SORT_INTEGER && value->is_whole) return value;
  if (type.sort == SORT_INTEGER || type_is_integral(type.type))
    return value->is_sign ? value : integer_value(lowering, as_integer(lowering, value));
  if (kind == TYPE_POINTER) return value_cast(lowering, as_pointer(lowering, value), type);
  if (kind == TYPE_ARRAY) return as_pointer(lowering, value);
  if (value->kind != VALUE_LVALUE || value->range || value->type->fields != type.type->fields)
    mismatch(lowering, type.type->spelling, value);
  return value;
}

static bool either_is(const Value *a, const Value *b, ValueKind kind) {
  return a->kind == kind || b->kind == kind;
}

const Value *value_choose(Lowering *lowering, Term condition, const Value *a, const Value *b) {
  a = value_load(lowering, a);
  b = value_load(lowering, b);
  if (is_set(a) || is_set(b) || either_is(a, b, VALUE_LVALUE))
    lower_lack(lowering, "a choice between sets or structs");
  if (either_is(a, b, VALUE_REAL))
    return whole_value(lowering, real_choose(lowering, condition, as_real(lowering, a), as_real(lowering, b)),
                       !has_real_type(a) && !has_real_type(b));
  if (!either_is(a, b, VALUE_POINTER))
    return integer_value(
        lowering, integer_choose(lowering, condition, as_integer(lowering, a), as_integer(lowering, b)));
  a = as_pointer(lowering, a);
  return pointer_choose(lowering, condition, a, as_pointer(lowering, b));
}

static const Integer *sign_of(Lowering *lowering, const Value *value) {
  if (value->is_sign) return value->integer;
  const Integer *above_minus_one =
      integer_extreme(lowering, as_integer(lowering, value), integer_small(lowering, -1), true);
  return integer_extreme(lowering, above_minus_one, integer_small(lowering, 1), false);
}

static bool is_aggregate(const Value *value) {
  return value->kind == VALUE_LVALUE && !value->range &&
         (value->type->kind == TYPE_ARRAY || type_is_record(value->type));
}

/* Member by member, so padding does not count. */
static Truth aggregates_equal(Lowering *lowering, const Value *a, const Value *b) {
  const Type *type = a->type;
  if (type->fields != b->type->fields || type->count != b->type->count)
    lower_fail(lowering, "cannot compare %s with %s", type->spelling, b->type->spelling);
  if (!type->size) lower_lack(lowering, "comparing values of the incomplete type %s", type->spelling);
  Truth all = truth_constant(lowering, true);
  for (size_t i = 0; i < type->count; i++) {
    const Field *field = type->kind == TYPE_ARRAY
                             ? &(Field){"[]", type->target, i * type_width(type->target), 0}
                             : &type->fields[i];
    if (!field->type->size || (!*field->name && field->bit_width)) continue;
    all = truth_and(lowering, all,
                    value_compare(lowering, RELATION_EQUAL, value_field(lowering, a, field),
                                  value_field(lowering, b, field)));
  }
  return all;
}

Truth value_compare(Lowering *lowering, Relation relation, const Value *a, const Value *b) {
  if (relation == RELATION_EQUAL && is_aggregate(a) && is_aggregate(b))
    return aggregates_equal(lowering, a, b);
  a = value_load(lowering, a);
  b = value_load(lowering, b);
  if (is_set(a) || is_set(b)) lower_lack(lowering, "a comparison of sets");
  if (relation == RELATION_EQUAL && a->kind == VALUE_TRUTH && b->kind == VALUE_TRUTH)
    return truth_iff(lowering, a->truth, b->truth);
  if (either_is(a, b, VALUE_REAL))
    return real_compare(lowering, relation, as_real(lowering, a), as_real(lowering, b));
  if (either_is(a, b, VALUE_POINTER))
    return truth_of(pointer_compare(lowering, relation, as_pointer(lowering, a), as_pointer(lowering, b)));
  if (a->is_sign || b->is_sign)
    return truth_of(integer_compare(lowering, relation, sign_of(lowering, a), sign_of(lowering, b)));
  return truth_of(integer_compare(lowering, relation, as_integer(lowering, a), as_integer(lowering, b)));
}
