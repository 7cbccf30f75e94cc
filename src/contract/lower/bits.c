/* A value as the bits of a C type, where that loses nothing. */
#include "contract/lower/private.h"

static bool is_laid_out_alike(const Type *a, const Type *b) {
  if (a->kind != b->kind || a->size != b->size || a->count != b->count || a->is_signed != b->is_signed)
    return false;
  for (size_t i = 0; type_is_record(a) && i < a->count; i++) {
    const Field *x = &a->fields[i], *y = &b->fields[i];
    if (!g_str_equal(x->name, y->name) || x->bit_offset != y->bit_offset || x->bit_width != y->bit_width ||
        !is_laid_out_alike(x->type, y->type))
      return false;
  }
  return a->kind != TYPE_ARRAY || is_laid_out_alike(a->target, b->target);
}

static bool holds_integer(Lowering *lowering, const Type *type, const Value *value) {
  const Integer *integer = as_integer(lowering, value);
  if (value->type && value->type->kind == TYPE_BOOL) return true;
  return integer_wrap(lowering, integer, type->kind == TYPE_BOOL ? 1 : type_width(type), type->is_signed) ==
         integer;
}

static Term unchanged_bits(Lowering *lowering, const Value *value, const Type *type) {
  const bool is_integer = value->kind == VALUE_INTEGER || value->kind == VALUE_TRUTH;
  if (type_is_integral(type) && is_integer && holds_integer(lowering, type, value))
    return integer_bits(lowering, as_integer(lowering, value), type_width(type));
  if (type->kind == TYPE_FLOAT && type_float(type->size) && (is_integer || value->kind == VALUE_REAL)) {
    const Real *real = as_real(lowering, value);
    if (real->constant || (!is_integer && real_is_held_by(real, type_width(type))))
      return real_round(lowering, real, type_width(type), ROUND_NEAREST_EVEN)->low;
  }
  const bool is_record =
      value->kind == VALUE_LVALUE && !value->range && value->lvalue.bits.id && value->type->size;
  return is_record && is_laid_out_alike(value->type, type) ? lvalue_bits(lowering, value) : NO_TERM;
}

void lower_to_bits(Lowering *lowering, const Node *node, TypedValue *typed) {
  lowering->node = node;
  const Value *value = value_load(lowering, lower_expression(lowering, node));
  if (!term_is_false(lowering->terms, lowering->undefined))
    lower_fail(lowering, "this has no value in the case of %s", lowering->doubt_cause);
  if (!typed->type) typed->type = value->type;
  if (!typed->type) lower_fail(lowering, "this has no C type; give it one with a cast");
  if (!(typed->bits = unchanged_bits(lowering, value, typed->type)).id)
    lower_fail(lowering, "passing %s as %s would silently change it; write a cast if that is meant",
               value_describe(lowering, value), typed->type->spelling);
}
