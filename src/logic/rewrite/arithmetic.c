/* Rules for sums and products. */
#include "logic/rewrite/rules_private.h"
#include "logic/rewrite/sum.h"

static Term one_bit_arithmetic(Terms *terms, const Node *node) {
  if (node->width != 1) return NO_TERM;
  if (node->operation == OP_NEG) return node->operands[0];
  return term_binary(terms, node->operation == OP_MUL ? OP_AND : OP_XOR, node->operands[0],
                     node->operands[1]);
}

/* (a * 3) * b is (a * b) * 3. */
static Term factor_out_of_product(Terms *terms, const Node *node) {
  if (is_constant(terms, node->operands[1])) return NO_TERM;
  for (unsigned i = 0; i < 2; i++) {
    const Node *inner = match(terms, node->operands[i], ON(OP_MUL) | ON(OP_NEG));
    if (!inner || (inner->operation == OP_MUL && !is_constant(terms, inner->operands[1]))) continue;
    return with_operand(terms, inner, 0, with_operand(terms, node, i, inner->operands[0]));
  }
  return NO_TERM;
}

/* (x & -32) - x is -(x & 31), which is known to be small. */
static Term distance_to_alignment(Terms *terms, const Node *node) {
  Sum sum = {.width = node->width};
  if (!sum_add_shape(terms, &sum, node, 1)) return NO_TERM;
  for (const Multiple *multiple = sum.multiples; multiple < sum.multiples + sum.count; multiple++) {
    const Node *aligned = match(terms, multiple->term, ON(OP_AND));
    Integer mask;
    if (!aligned || !is_integer(terms, aligned->operands[1], true, &mask) || !is_power_of_two(-mask))
      continue;
    const Term x = aligned->operands[0];
    Sum shorter = sum;
    if (sum_add(terms, &shorter, multiple->term, -multiple->factor) &&
        sum_add(terms, &shorter, x, multiple->factor) && shorter.count + 1 < sum.count &&
        sum_add(terms, &shorter, with_integer(terms, OP_AND, x, ~mask), -multiple->factor))
      return sum_build(terms, &shorter);
  }
  return NO_TERM;
}

static Term normal_sum(Terms *terms, const Node *node) {
  Sum sum = {.width = node->width};
  return sum_add_shape(terms, &sum, node, 1) ? sum_build(terms, &sum) : NO_TERM;
}

/* A sum too long for its normal form still adds its constant last. */
static Term offset_of_long_sum(Terms *terms, const Node *node) {
  if (node->width > 64) return NO_TERM;
  uint64_t first, second;
  const Term a = term_split_offset(terms, node->operands[0], &first);
  const Term b = term_split_offset(terms, node->operands[1], &second);
  const uint64_t offset = word_apply(node->operation, node->width, first, second);
  if (node->operation == OP_SUB && term_same(a, b)) return term_constant(terms, node->width, offset);
  if (!b.id && !offset) return a;
  if (!first && (b.id ? !second : node->operation == OP_ADD)) return NO_TERM;
  const Term rest = !b.id  ? a
                    : a.id ? term_binary(terms, node->operation, a, b)
                           : term_unary(terms, OP_NEG, b);
  return term_with(terms, OP_ADD, rest, offset);
}

/* Bits above the lowest of a sum whose parts all end in zeros, as after a shift to the left. */
static Term slice_of_multiple(Terms *terms, const Node *node) {
  const Term whole = node->operands[0];
  Sum sum = {.width = term_width(terms, whole)};
  if (!node->detail || !match(terms, whole, ON_SUMS) || !sum_add(terms, &sum, whole, 1)) return NO_TERM;
  Integer all = 0;
  for (unsigned i = 0; i < sum.count; i++) all |= sum.multiples[i].factor;
  if (!all || all & 1) return NO_TERM;
  const unsigned shift = MIN(node->detail, integer_bits(all & -all) - 1);
  sum.constant >>= shift;
  for (unsigned i = 0; i < sum.count; i++) sum.multiples[i].factor >>= shift;
  return term_extract(terms, sum_build(terms, &sum), node->detail - shift, node->width);
}

const Rule arithmetic_rules[] = {{"one-bit arithmetic", ON_SUMS, one_bit_arithmetic},
                                 {"factor out of product", ON(OP_MUL), factor_out_of_product},
                                 {"distance to alignment", ON(OP_ADD) | ON(OP_SUB), distance_to_alignment},
                                 {"normal sum", ON_SUMS, normal_sum},
                                 {"offset of long sum", ON(OP_ADD) | ON(OP_SUB), offset_of_long_sum},
                                 {"slice of multiple", ON(OP_EXTRACT), slice_of_multiple},
                                 {0}};
