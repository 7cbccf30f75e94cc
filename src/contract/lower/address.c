/* Addresses that arithmetic may have taken out of the address space. */
#include "contract/lower/private.h"

static void add_step(Lowering *lowering, Value *value, const Integer *index, const Integer *stride,
                     Term distance) {
  value->steps = arena_copy(lowering->scratch, &(Step){index, stride, distance, value->steps}, sizeof(Step));
}

void advance_address(Lowering *lowering, Value *value, const Type *element, const Integer *index) {
  const Integer *stride = stride_of(lowering, element);
  const Term size = integer_bits(lowering, stride, lowering->pointer_width);
  const Term distance =
      term_binary(lowering->terms, OP_MUL, integer_bits(lowering, index, lowering->pointer_width), size);
  Term *address = value->kind == VALUE_POINTER ? &value->pointer : &value->lvalue.address;
  *address = term_add(lowering->terms, *address, distance);
  add_step(lowering, value, index, stride, distance);
}

static const Integer *wrapped_address(Lowering *lowering, const Value *pointer) {
  return integer_of_bits(lowering, pointer->pointer, false);
}

static const Integer *exact_address(Lowering *lowering, const Value *pointer) {
  Term start = pointer->pointer;
  const Integer *moved = integer_small(lowering, 0);
  for (const Step *step = pointer->steps; step; step = step->earlier) {
    start = term_sub(lowering->terms, start, step->distance);
    moved =
        integer_apply(lowering, OP_ADD, moved, integer_apply(lowering, OP_MUL, step->index, step->stride));
  }
  return integer_apply(lowering, OP_ADD, integer_of_bits(lowering, start, false), moved);
}

const Value *pointer_choose(Lowering *lowering, Term condition, const Value *a, const Value *b) {
  Value *chosen = pointer_value(lowering, a->type->target->kind == TYPE_VOID ? b->type : a->type,
                                term_ite(lowering->terms, condition, a->pointer, b->pointer));
  if (!a->steps && !b->steps) return chosen;
  const Integer *exact =
      integer_choose(lowering, condition, exact_address(lowering, a), exact_address(lowering, b));
  /* One step from null. */
  add_step(lowering, chosen, exact, integer_small(lowering, 1), chosen->pointer);
  return chosen;
}

static Term is_outside(Lowering *lowering, const Integer *address) {
  const Integer *last = integer_limit(lowering, lowering->pointer_width, false, true);
  return term_or(lowering->terms,
                 integer_compare(lowering, RELATION_LESS, address, integer_small(lowering, 0)),
                 integer_compare(lowering, RELATION_LESS, last, address));
}

/* Where nothing wraps it is the comparison that compiled code makes, which the solver then recognises. */
Term pointer_compare(Lowering *lowering, Relation relation, const Value *a, const Value *b) {
  Terms *terms = lowering->terms;
  const Term plain =
      integer_compare(lowering, relation, wrapped_address(lowering, a), wrapped_address(lowering, b));
  if (relation == RELATION_EQUAL || (!a->steps && !b->steps)) return plain;
  const Integer *x = exact_address(lowering, a), *y = exact_address(lowering, b);
  return term_ite(terms, term_or(terms, is_outside(lowering, x), is_outside(lowering, y)),
                  integer_compare(lowering, relation, x, y), plain);
}
