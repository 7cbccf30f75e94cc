/* Unions, ranges and membership. */
#include "contract/lower/private.h"

enum { ELEMENT_LIMIT = 1024 };

Value *set_new(Lowering *lowering, const GPtrArray *members) {
  GPtrArray *flat = arena_list(lowering->scratch);
  for (size_t i = 0; i < members->len; i++)
    g_ptr_array_extend(flat, (GPtrArray *)set_parts(lowering, members->pdata[i]), NULL, NULL);
  if (flat->len > ELEMENT_LIMIT * ELEMENT_LIMIT) lower_lack(lowering, "a set this large");
  return value_new(lowering, (Value){VALUE_SET, .members = flat});
}

const GPtrArray *set_parts(Lowering *lowering, const Value *set) {
  if (set->kind == VALUE_SET) return set->members;
  GPtrArray *single = arena_list(lowering->scratch);
  g_ptr_array_add(single, (Value *)set);
  return single;
}

static const Value *element_at(Lowering *lowering, const Value *part, const Integer *index) {
  const Value *offset = integer_value(lowering, index);
  if (part->kind == VALUE_RANGE) return offset;
  Value *first = value_new(lowering, *part);
  first->range = NULL;
  if (part->kind == VALUE_POINTER) return pointer_add(lowering, first, offset);
  first->type = &(Type){.kind = TYPE_ARRAY, .target = part->type};
  return value_index(lowering, first, offset);
}

const GPtrArray *set_elements(Lowering *lowering, const Value *set) {
  const GPtrArray *parts = set_parts(lowering, set);
  GPtrArray *elements = arena_list(lowering->scratch);
  for (size_t i = 0; i < parts->len; i++) {
    const Value *part = parts->pdata[i];
    if (!part->range) {
      g_ptr_array_add(elements, (Value *)part);
      continue;
    }
    const Integer *count = range_count(lowering, *part->range);
    if (!integer_is_constant(count) || mpz_cmp_ui(count->most, ELEMENT_LIMIT) > 0)
      lower_lack(lowering, "reaching into each element of a range that is variable or longer than %d",
                 ELEMENT_LIMIT);
    for (long j = 0; j < mpz_get_si(count->most); j++)
      g_ptr_array_add(elements,
                      (Value *)element_at(lowering, part, integer_plus(lowering, part->range->low, j)));
  }
  return elements;
}

static Truth range_contains(Lowering *lowering, const Range *range, const Integer *integer) {
  Term inside = term_truth(lowering->terms, true);
  if (range->low) inside = integer_compare(lowering, RELATION_AT_MOST, range->low, integer);
  if (range->end)
    inside = term_and(
        lowering->terms, inside,
        integer_compare(lowering, RELATION_AT_MOST, integer, integer_plus(lowering, range->end, -1)));
  return truth_of(inside);
}

/* An open range of pointers ends where its block does. */
static Truth pointers_contain(Lowering *lowering, const Value *part, Term address) {
  const Integer *offset = integer_of_bits(lowering, term_sub(lowering->terms, address, part->pointer), true),
                *stride = stride_of(lowering, part->type->target);
  Term belongs = integer_compare(lowering, RELATION_EQUAL, integer_apply(lowering, OP_SREM, offset, stride),
                                 integer_small(lowering, 0));
  if (!part->range->low || !part->range->end)
    belongs = term_and(
        lowering->terms, belongs,
        term_equal(lowering->terms, block_start(lowering, part->pointer), block_start(lowering, address)));
  return truth_and(lowering, truth_of(belongs),
                   range_contains(lowering, part->range, integer_apply(lowering, OP_SDIV, offset, stride)));
}

typedef struct {
  const Value *part, *other;
} Pair;

static Truth element_differs(Lowering *lowering, const Integer *index, const void *context) {
  const Pair *pair = context;
  return truth_not(lowering, value_compare(lowering, RELATION_EQUAL, element_at(lowering, pair->part, index),
                                           pair->other));
}

static Truth part_contains(Lowering *lowering, const Value *part, const Value *element) {
  if (!part->range) return value_compare(lowering, RELATION_EQUAL, element, part);
  if (part->kind == VALUE_RANGE) return range_contains(lowering, part->range, as_integer(lowering, element));
  if (part->kind == VALUE_POINTER)
    return pointers_contain(lowering, part, as_pointer(lowering, element)->pointer);
  return truth_not(lowering, for_all(lowering, *part->range, element_differs, &(Pair){part, element}));
}

static Truth set_contains(Lowering *lowering, const Value *set, const Value *element) {
  const GPtrArray *parts = set_parts(lowering, set);
  Truth any = truth_constant(lowering, false);
  for (size_t i = 0; i < parts->len; i++)
    any = truth_or(lowering, any, part_contains(lowering, parts->pdata[i], element));
  return any;
}

static Truth element_is_contained(Lowering *lowering, const Integer *index, const void *context) {
  const Pair *pair = context;
  return set_contains(lowering, pair->other, element_at(lowering, pair->part, index));
}

Truth set_includes(Lowering *lowering, const Value *set, const Value *subset) {
  const GPtrArray *parts = set_parts(lowering, subset);
  Truth all = truth_constant(lowering, true);
  for (size_t i = 0; i < parts->len; i++) {
    const Value *part = parts->pdata[i];
    all = truth_and(lowering, all,
                    part->range ? for_all(lowering, *part->range, element_is_contained, &(Pair){part, set})
                                : set_contains(lowering, set, part));
  }
  return all;
}
