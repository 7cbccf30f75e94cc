/* Facts about the result of each operation, from facts about its operands. */
#include "logic/term/float_facts.h"

static uint64_t shift_up(uint64_t word, Integer bits) { return bits < 64 ? word << bits : 0; }
static uint64_t shift_down(uint64_t word, Integer bits) { return bits < 64 ? word >> bits : 0; }

static Facts inverted(const Facts *a, unsigned width) {
  Facts result = facts_unknown(width);
  result.zeros = a->ones;
  result.ones = a->zeros;
  facts_confine(&result, width, range_add(range_negate(a->as_unsigned), (Range){-1, -1}));
  facts_confine(&result, width, range_add(range_negate(a->as_signed), (Range){-1, -1}));
  return result;
}

/* A carry is known where the least and the greatest sums agree on it. */
static void infer_sum(Facts *result, unsigned width, const Facts *a, const Facts *b, unsigned carry) {
  const uint64_t least = a->ones + b->ones + carry, most = ~a->zeros + ~b->zeros + carry;
  const uint64_t carries = ~((least ^ a->ones ^ b->ones) ^ (most ^ a->zeros ^ b->zeros));
  const uint64_t known = (a->zeros | a->ones) & (b->zeros | b->ones) & carries;
  result->ones = least & known;
  result->zeros = ~least & known;
  const Range extra = {carry, carry};
  facts_confine(result, width, range_add(range_add(a->as_unsigned, b->as_unsigned), extra));
  facts_confine(result, width, range_add(range_add(a->as_signed, b->as_signed), extra));
}

static void infer_difference(Facts *result, unsigned width, const Facts *a, const Facts *b) {
  const Facts complement = inverted(b, width);
  infer_sum(result, width, a, &complement, 1);
}

static void infer_product(Facts *result, unsigned width, const Facts *a, const Facts *b) {
  const unsigned a_zeros = facts_trailing_zeros(a), b_zeros = facts_trailing_zeros(b);
  const unsigned a_known = (unsigned)word_apply(OP_CTZ, 64, ~(a->zeros | a->ones), 0);
  const unsigned b_known = (unsigned)word_apply(OP_CTZ, 64, ~(b->zeros | b->ones), 0);
  const uint64_t known = facts_mask(MIN(a_known + b_zeros, b_known + a_zeros));
  result->ones = a->ones * b->ones & known;
  result->zeros = ~(a->ones * b->ones) & known;
  if (facts_are_exact(b) && b->as_unsigned.most == integer_power(b_zeros)) {
    result->ones |= shift_up(a->ones, b_zeros);
    result->zeros |= shift_up(a->zeros, b_zeros);
  }
  facts_confine(result, width, range_multiply(a->as_unsigned, b->as_unsigned));
  facts_confine(result, width, range_multiply(a->as_signed, b->as_signed));
}

static Range quotient_range(Range a, Range b) {
  if (!range_is_bounded(a) || !range_is_bounded(b)) return RANGE_ALL;
  if (range_has(b, 0)) return RANGE_ALL;
  const Integer p = a.least / b.least, q = a.least / b.most, r = a.most / b.least, s = a.most / b.most;
  return (Range){MIN(MIN(p, q), MIN(r, s)), MAX(MAX(p, q), MAX(r, s))};
}

static Range remainder_range(Range a, Range b) {
  const Range towards_zero = {MIN(a.least, 0), MAX(a.most, 0)};
  if (range_has(b, 0) || !range_is_bounded(b)) return towards_zero;
  const Integer limit = MAX(integer_magnitude(b.least), integer_magnitude(b.most)) - 1;
  return range_meet(towards_zero, (Range){-limit, limit});
}

/* The least range from -2^n to 2^n - 1 that holds both; bitwise operations stay within it. */
static Range enclosing_bits(Range a, Range b) {
  const Range both = range_join(a, b);
  const Integer limit = integer_power(integer_bits(MAX(both.most, ~both.least)));
  return (Range){both.least < 0 ? -limit : 0, limit - 1 + (both.most >= RANGE_INFINITY)};
}

static void infer_bitwise(Facts *result, const Node *shape, const Facts *a, const Facts *b) {
  facts_confine(result, shape->width, enclosing_bits(a->as_signed, b->as_signed));
  if (shape->operation == OP_AND) {
    result->zeros = a->zeros | b->zeros;
    result->ones = a->ones & b->ones;
    facts_confine(result, shape->width, (Range){0, MIN(a->as_unsigned.most, b->as_unsigned.most)});
  } else if (shape->operation == OP_OR) {
    result->zeros = a->zeros & b->zeros;
    result->ones = a->ones | b->ones;
    const Integer least = MAX(a->as_unsigned.least, b->as_unsigned.least);
    result->as_unsigned.least = MAX(result->as_unsigned.least, least);
  } else {
    result->zeros = (a->zeros & b->zeros) | (a->ones & b->ones);
    result->ones = (a->zeros & b->ones) | (a->ones & b->zeros);
    if (facts_trailing_zeros(b) == shape->width - 1) infer_sum(result, shape->width, a, b, 0);
  }
}

static void infer_shift(Facts *result, const Node *shape, const Facts *a, Range by) {
  const unsigned least = (unsigned)MIN(by.least, shape->width), most = (unsigned)MIN(by.most, shape->width);
  if (shape->operation == OP_SHL) {
    result->zeros = facts_mask(facts_trailing_zeros(a) + least);
    if (most >= RANGE_BITS) return;
    const Range factor = {integer_power(least), integer_power(most)};
    if (most < shape->width) facts_confine(result, shape->width, range_multiply(a->as_unsigned, factor));
  } else {
    const Range value = facts_range(a, shape->operation == OP_ASHR);
    facts_confine(result, shape->width, range_join(range_shift(value, least), range_shift(value, most)));
  }
}

static Range count_range(Operation operation, unsigned width, const Facts *a) {
  if (width > 64) return (Range){0, width};
  const Range value = a->as_unsigned;
  const uint64_t possible = ~a->zeros & word_mask(width);
  if (operation == OP_CLZ)
    return (Range){width - integer_bits(value.most), width - integer_bits(value.least)};
  if (operation == OP_POPCOUNT) return (Range){__builtin_popcountll(a->ones), __builtin_popcountll(possible)};
  const uint64_t most = word_apply(OP_CTZ, width, a->ones, 0);
  return (Range){word_apply(OP_CTZ, width, possible, 0),
                 value.least ? MIN(most, integer_bits(value.most) - 1) : most};
}

static Range truth_range(Operation operation, const Facts *a, const Facts *b) {
  const bool is_signed = operation == OP_SLT || operation == OP_SLE;
  const Range x = facts_range(a, is_signed), y = facts_range(b, is_signed);
  if (operation == OP_ULT || operation == OP_SLT) return (Range){x.most < y.least, x.least < y.most};
  if (operation != OP_EQ) return (Range){x.most <= y.least, x.least <= y.most};
  const bool differ = (a->ones & b->zeros) || (a->zeros & b->ones) || range_is_empty(range_meet(x, y)) ||
                      range_is_empty(range_meet(a->as_signed, b->as_signed));
  return (Range){!differ && facts_are_exact(a) && facts_are_exact(b), !differ};
}

static void infer_concat(Facts *result, unsigned width, const Facts *high, const Facts *low, unsigned split) {
  result->zeros = shift_up(high->zeros, split) | low->zeros;
  result->ones = shift_up(high->ones, split) | low->ones;
  if (split >= RANGE_BITS) return;
  const Range scale = {integer_power(split), integer_power(split)};
  facts_confine(result, width, range_add(range_multiply(high->as_unsigned, scale), low->as_unsigned));
  facts_confine(result, width, range_add(range_multiply(high->as_signed, scale), low->as_unsigned));
}

static void infer_entry(Facts *result, Table table, const Facts *index) {
  const Range range = index->as_unsigned;
  const bool overruns = range.most >= (Integer)table.count;
  uint64_t some = 0, all = overruns ? 0 : UINT64_MAX, least = all, most = 0;
  for (Integer i = range.least; i <= range.most && i < (Integer)table.count; i++) {
    if (((uint64_t)i & index->zeros) || (~(uint64_t)i & index->ones)) continue;
    const uint64_t entry = table.entries[i];
    some |= entry;
    all &= entry;
    least = MIN(least, entry);
    most = MAX(most, entry);
  }
  result->zeros = ~some;
  result->ones = all;
  result->as_unsigned = (Range){least, most};
}

static void infer_operation(const Terms *terms, const Node *shape, const Facts *const *operands,
                            Facts *result) {
  const Operation operation = shape->operation;
  const unsigned width = shape->width;
  const Facts *a = operands[0], *b = operands[1];
  const bool is_signed = operation == OP_SDIV || operation == OP_SREM || operation == OP_SEXT;
  switch (operation) {
  case OP_NOT: *result = inverted(a, width); break;
  case OP_NEG: {
    const Facts zero = facts_of_integer(width, 0);
    infer_difference(result, width, &zero, a);
    break;
  }
  case OP_CLZ:
  case OP_CTZ:
  case OP_POPCOUNT: facts_confine(result, width, count_range(operation, width, a)); break;
  case OP_ADD: infer_sum(result, width, a, b, 0); break;
  case OP_SUB: infer_difference(result, width, a, b); break;
  case OP_MUL: infer_product(result, width, a, b); break;
  case OP_UDIV:
  case OP_SDIV:
    facts_confine(result, width, quotient_range(facts_range(a, is_signed), facts_range(b, is_signed)));
    break;
  case OP_UREM:
  case OP_SREM:
    facts_confine(result, width, remainder_range(facts_range(a, is_signed), facts_range(b, is_signed)));
    break;
  case OP_AND:
  case OP_OR:
  case OP_XOR: infer_bitwise(result, shape, a, b); break;
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: infer_shift(result, shape, a, b->as_unsigned); break;
  case OP_EQ:
  case OP_ULT:
  case OP_ULE:
  case OP_SLT:
  case OP_SLE: result->as_unsigned = truth_range(operation, a, b); break;
  case OP_ITE: *result = a->ones ? *b : a->zeros ? *operands[2] : facts_join(b, operands[2]); break;
  case OP_EXTRACT:
    result->zeros = shift_down(a->zeros, shape->detail);
    result->ones = shift_down(a->ones, shape->detail);
    facts_confine(result, width, range_shift(a->as_unsigned, shape->detail));
    facts_confine(result, width, range_shift(a->as_signed, shape->detail));
    break;
  case OP_CONCAT: infer_concat(result, width, a, b, node_operand(terms, shape, 1)->width); break;
  case OP_ZEXT:
  case OP_SEXT:
    result->zeros = a->zeros;
    result->ones = a->ones;
    facts_confine(result, width, facts_range(a, is_signed));
    break;
  case OP_TABLE: infer_entry(result, node_table(terms, shape), a); break;
  case OP_FIRST: facts_confine(result, width, (Range){0, b->as_unsigned.most}); break;
  default:
    if (operation_is_float(operation)) *result = float_facts_infer(terms, shape, operands);
    break;
  }
}

Facts node_infer(const Terms *terms, const Node *shape, const Facts *const *operands) {
  Facts result = facts_unknown(shape->width);
  infer_operation(terms, shape, operands, &result);
  result.zeros &= facts_mask(shape->width);
  result.ones &= facts_mask(shape->width);
  facts_reconcile(&result, shape->width);
  return result;
}

Facts node_facts(const Terms *terms, const Node *shape) {
  const Facts *operands[3];
  for (unsigned i = 0; i < 3; i++) operands[i] = &node_operand(terms, shape, i)->facts;
  return node_infer(terms, shape, operands);
}
