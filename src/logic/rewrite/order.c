/* Rules for equalities and orderings. */
#include "logic/rewrite/rules_private.h"
#include "logic/rewrite/sum.h"

#define ON_STRICT (ON(OP_ULT) | ON(OP_SLT))

static Term at_most(Terms *terms, const Node *node) {
  const Operation strict = node->operation == OP_ULE ? OP_ULT : OP_SLT;
  return term_not(terms, term_binary(terms, strict, node->operands[1], node->operands[0]));
}

static Term compared_with_itself(Terms *terms, const Node *node) {
  return term_same(node->operands[0], node->operands[1]) ? term_truth(terms, node->operation == OP_EQ)
                                                         : NO_TERM;
}

static Term compared_truths(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  if (term_width(terms, a) != 1) return NO_TERM;
  if (node->operation == OP_EQ) return term_not(terms, term_binary(terms, OP_XOR, a, b));
  return node->operation == OP_ULT ? term_and(terms, term_not(terms, a), b)
                                   : term_and(terms, a, term_not(terms, b));
}

static Term compare_low_bits(Terms *terms, const Node *node, unsigned width, bool is_signed) {
  const Operation operation = node->operation == OP_SLT && !is_signed ? OP_ULT : node->operation;
  return term_binary(terms, operation, low_bits(terms, node->operands[0], width),
                     low_bits(terms, node->operands[1], width));
}

static Term compared_extensions(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const unsigned width = MAX(core_width(terms, a, is_signed), core_width(terms, b, is_signed));
    if (width < term_width(terms, a)) return compare_low_bits(terms, node, width, is_signed);
  }
  return NO_TERM;
}

/* Contracts compute in whatever width rules out overflow, which is often more than the values need. */
static Term needlessly_wide_comparison(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  for (unsigned width = 32; width <= 64 && width < term_width(terms, a); width *= 2)
    for (unsigned is_signed = 0; is_signed < 2; is_signed++)
      if (term_width(terms, a) != 64 &&
          range_fits(range_join(range_of(terms, a, is_signed), range_of(terms, b, is_signed)), width,
                     is_signed))
        return compare_low_bits(terms, node, width, is_signed);
  return NO_TERM;
}

static Term signs_known_clear(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  if (range_of(terms, a, true).least < 0 || range_of(terms, b, true).least < 0) return NO_TERM;
  return term_binary(terms, OP_ULT, a, b);
}

static Term constant_on_the_right(Terms *terms, const Node *node) {
  Integer bound;
  const bool is_signed = node->operation == OP_SLT;
  if (!is_integer(terms, node->operands[0], is_signed, &bound) || bound + 1 == RANGE_INFINITY) return NO_TERM;
  return term_not(terms, with_integer(terms, node->operation, node->operands[1], bound + 1));
}

/* The bound cuts off one value. */
static Term order_as_equality(Terms *terms, const Node *node) {
  Integer bound;
  const bool is_signed = node->operation == OP_SLT;
  const Term a = node->operands[0];
  const Range range = range_of(terms, a, is_signed);
  if (!is_integer(terms, node->operands[1], is_signed, &bound)) return NO_TERM;
  if (range.least > -RANGE_INFINITY && bound == range.least + 1)
    return with_integer(terms, OP_EQ, a, range.least);
  return bound == range.most ? term_not(terms, term_equal(terms, a, node->operands[1])) : NO_TERM;
}

/* (p + i) - (p + j) is i - j, and whatever is left is split by sign between the two sides. */
static Term cancel_in_equality(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  if (!match(terms, a, ON_SUMS | ON(OP_NOT)) && !match(terms, b, ON_SUMS | ON(OP_NOT))) return NO_TERM;
  Sum difference = {.width = term_width(terms, a)};
  if (!sum_add(terms, &difference, a, 1) || !sum_add(terms, &difference, b, -1)) return NO_TERM;
  if (!difference.count) return term_truth(terms, !difference.constant);
  const int sign = difference.multiples[0].factor < 0 ? -1 : 1;
  Sum left = {.width = difference.width},
      right = {.width = difference.width, .constant = -sign * difference.constant};
  for (unsigned i = 0; i < difference.count; i++) {
    const Integer factor = sign * difference.multiples[i].factor;
    Sum *side = factor > 0 ? &left : &right;
    side->multiples[side->count++] = (Multiple){difference.multiples[i].term, integer_magnitude(factor)};
  }
  const Term x = sum_build(terms, &left), y = sum_build(terms, &right);
  if ((term_same(x, a) && term_same(y, b)) || (term_same(x, b) && term_same(y, a))) return NO_TERM;
  return term_equal(terms, x, y);
}

static Term equal_xor(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON(OP_XOR));
  const Term b = node->operands[1];
  if (!inner || !is_constant(terms, b) || !(is_zero(terms, b) || is_constant(terms, inner->operands[1])))
    return NO_TERM;
  return term_equal(terms, inner->operands[0], term_binary(terms, OP_XOR, inner->operands[1], b));
}

static Term equal_concatenation(Terms *terms, const Node *node) {
  const Node *pair = match(terms, node->operands[0], ON(OP_CONCAT));
  const Term b = node->operands[1];
  if (!pair || !match(terms, b, ON(OP_CONSTANT) | ON(OP_CONCAT))) return NO_TERM;
  const unsigned split = node_operand(terms, pair, 1)->width;
  return term_and(terms, term_equal(terms, pair->operands[0], bits_from(terms, b, split)),
                  term_equal(terms, pair->operands[1], low_bits(terms, b, split)));
}

/* All but one bit of the term are known, and agree with the constant. */
static Term equal_in_one_bit(Terms *terms, const Node *node) {
  const Node *a = node_operand(terms, node, 0), *b = node_operand(terms, node, 1);
  if (a->width > 64 || b->operation != OP_CONSTANT) return NO_TERM;
  const uint64_t unknown = ~(a->facts.zeros | a->facts.ones) & word_mask(a->width);
  if (!is_power_of_two(unknown)) return NO_TERM;
  const Term bit = term_extract(terms, node->operands[0], integer_bits(unknown) - 1, 1);
  return b->facts.ones & unknown ? bit : term_not(terms, bit);
}

static Term equal_minimum(Terms *terms, const Node *node) {
  const Node *choice = match(terms, node->operands[0], ON(OP_ITE));
  const Node *less = choice ? match(terms, choice->operands[0], ON(OP_ULT)) : NULL;
  if (!less || !is_zero(terms, node->operands[1]) || !term_same(less->operands[0], choice->operands[1]) ||
      !term_same(less->operands[1], choice->operands[2]))
    return NO_TERM;
  return term_or(terms, with_operand(terms, node, 0, less->operands[0]),
                 with_operand(terms, node, 0, less->operands[1]));
}

const Rule order_rules[] = {{"at most", ON(OP_ULE) | ON(OP_SLE), at_most},
                            {"compared with itself", ON(OP_EQ) | ON_STRICT, compared_with_itself},
                            {"compared truths", ON(OP_EQ) | ON_STRICT, compared_truths},
                            {"compared extensions", ON(OP_EQ) | ON_STRICT, compared_extensions},
                            {"needlessly wide comparison", ON(OP_EQ) | ON_STRICT, needlessly_wide_comparison},
                            {"signs known clear", ON(OP_SLT), signs_known_clear},
                            {"constant on the right", ON_STRICT, constant_on_the_right},
                            {"order as equality", ON_STRICT, order_as_equality},
                            {"cancel in equality", ON(OP_EQ), cancel_in_equality},
                            {"equal xor", ON(OP_EQ), equal_xor},
                            {"equal concatenation", ON(OP_EQ), equal_concatenation},
                            {"equal in one bit", ON(OP_EQ), equal_in_one_bit},
                            {"equal minimum", ON(OP_EQ), equal_minimum},
                            {0}};
