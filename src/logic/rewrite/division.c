/* Rules for quotients and remainders. */
#include "logic/rewrite/rules_private.h"
#include "logic/rewrite/sum.h"

#define ON_SIGNED (ON(OP_SDIV) | ON(OP_SREM))
#define ON_UNSIGNED (ON(OP_UDIV) | ON(OP_UREM))

static bool is_quotient(const Node *node) { return node->operation == OP_UDIV || node->operation == OP_SDIV; }

static Term division_of_naturals(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  if (range_of(terms, a, true).least < 0 || range_of(terms, b, true).least < 0) return NO_TERM;
  return term_binary(terms, is_quotient(node) ? OP_UDIV : OP_UREM, a, b);
}

static Term division_by_power_of_two(Terms *terms, const Node *node) {
  Integer divisor;
  if (!is_integer(terms, node->operands[1], false, &divisor) || !is_power_of_two(divisor)) return NO_TERM;
  return is_quotient(node) ? with_integer(terms, OP_LSHR, node->operands[0], integer_bits(divisor) - 1)
                           : with_integer(terms, OP_AND, node->operands[0], divisor - 1);
}

static Term division_by_negative(Terms *terms, const Node *node) {
  Integer divisor;
  if (!is_integer(terms, node->operands[1], true, &divisor)) return NO_TERM;
  if (divisor == 1) return is_quotient(node) ? node->operands[0] : zero_like(terms, node->operands[0]);
  if (divisor >= 0 || !range_fits((Range){0, -divisor}, node->width, true)) return NO_TERM;
  const Term result = with_integer(terms, node->operation, node->operands[0], -divisor);
  return is_quotient(node) ? term_unary(terms, OP_NEG, result) : result;
}

static Term small_remainder(Terms *terms, const Node *node) {
  const bool is_less =
      range_of(terms, node->operands[0], false).most < range_of(terms, node->operands[1], false).least;
  return is_less ? node->operands[0] : NO_TERM;
}

/* The extended narrow quotient is wrong in one case: unsigned by zero, or the least signed number by -1. */
static Term divide_narrowly(Terms *terms, const Node *node, unsigned width, bool is_signed) {
  const Term a = low_bits(terms, node->operands[0], width), b = low_bits(terms, node->operands[1], width);
  const Term result = term_resize(terms, term_binary(terms, node->operation, a, b), node->width, is_signed);
  if (!is_quotient(node)) return result;
  if (!is_signed)
    return term_ite(terms, with_integer(terms, OP_EQ, b, 0), term_integer(terms, node->width, -1), result);
  const Integer limit = integer_power(width - 1);
  const Term overflows =
      term_and(terms, with_integer(terms, OP_EQ, a, -limit), with_integer(terms, OP_EQ, b, -1));
  return term_ite(terms, overflows, term_integer(terms, node->width, limit), result);
}

static Term narrow_division(Terms *terms, const Node *node) {
  const bool is_signed = ON(node->operation) & ON_SIGNED;
  const Range both = range_join(range_of(terms, node->operands[0], is_signed),
                                range_of(terms, node->operands[1], is_signed));
  for (unsigned width = 8; width <= 64 && width < node->width; width *= 2)
    if (range_fits(both, width, is_signed)) return divide_narrowly(terms, node, width, is_signed);
  return NO_TERM;
}

/* (x / 2) / 7 is x / 14. */
static Term repeated_division(Terms *terms, const Node *node) {
  const Node *extension = match(terms, node->operands[0], ON(OP_ZEXT));
  const Node *inner = node_operand(terms, extension ? extension : node, 0);
  const bool is_narrowed = inner->operation == OP_EXTRACT && !inner->detail &&
                           match(terms, inner->operands[0], ON(OP_UDIV)) &&
                           range_fits(range_of(terms, inner->operands[0], false), inner->width, false);
  if (is_narrowed) inner = node_operand(terms, inner, 0);
  if (inner->operation != OP_UDIV && inner->operation != OP_EXTRACT) return NO_TERM;
  const Term x = inner->operands[0];
  const unsigned width = term_width(terms, x);
  Integer first, second;
  if (width > 64 || !is_integer(terms, node->operands[1], false, &second)) return NO_TERM;
  if (inner->operation == OP_EXTRACT) {
    if (inner->detail + inner->width < width) return NO_TERM;
    first = integer_power(inner->detail);
  } else if (!is_integer(terms, inner->operands[1], false, &first)) {
    return NO_TERM;
  }
  const Range both = range_multiply((Range){first, first}, (Range){second, second});
  if (!both.least || !range_fits(both, width, false)) return NO_TERM;
  return term_resize(terms, with_integer(terms, OP_UDIV, x, both.least), node->width, false);
}

const Node *resized_division(const Terms *terms, Term term) {
  const Node *node = node_of(terms, term), *inner = node_operand(terms, node, 0);
  if (is_quotient(node)) return node;
  const Operation extension = inner->operation == OP_SDIV ? OP_SEXT : OP_ZEXT;
  const bool resizes = node->operation == extension || (node->operation == OP_EXTRACT && !node->detail);
  return resizes && is_quotient(inner) ? inner : NULL;
}

/* ARM's division gives 0 for a divisor of 0, which makes no difference to quotient * divisor. */
static Term product_with_guarded_quotient(Terms *terms, const Node *node) {
  for (unsigned i = 0; i < 2; i++) {
    const Node *choice = match(terms, node->operands[i], ON(OP_ITE));
    if (choice && match(terms, choice->operands[2], ON(OP_UDIV) | ON(OP_SDIV)) &&
        term_same(choice->operands[0], with_integer(terms, OP_EQ, node->operands[!i], 0)))
      return with_operand(terms, node, i, choice->operands[2]);
  }
  return NO_TERM;
}

/* The quotient q of x and y, if the multiple is *times * q * y. */
static const Node *undone_division(const Terms *terms, const Multiple *multiple, Integer *times) {
  const Node *product = match(terms, multiple->term, ON(OP_MUL));
  *times = multiple->factor;
  for (unsigned i = 0; product && i < 2; i++) {
    const Node *quotient = node_operand(terms, product, i);
    if (is_quotient(quotient) && term_same(quotient->operands[1], product->operands[!i])) return quotient;
  }
  const Node *quotient = resized_division(terms, multiple->term);
  Integer divisor;
  if (!quotient || !is_integer(terms, quotient->operands[1], quotient->operation == OP_SDIV, &divisor) ||
      divisor < 2 || multiple->factor % divisor)
    return NULL;
  *times /= divisor;
  return quotient;
}

/* x - x / y * y is x % y. */
static Term remainder_by_subtraction(Terms *terms, const Node *node) {
  Sum sum = {.width = node->width};
  if (!sum_add_shape(terms, &sum, node, 1)) return NO_TERM;
  for (const Multiple *multiple = sum.multiples; multiple < sum.multiples + sum.count; multiple++) {
    Integer times;
    const Node *quotient = undone_division(terms, multiple, &times);
    if (!quotient) continue;
    const bool is_signed = quotient->operation == OP_SDIV;
    const Term x = quotient->operands[0];
    const Term remainder = term_binary(terms, is_signed ? OP_SREM : OP_UREM, x, quotient->operands[1]);
    Sum shorter = sum;
    if (sum_add(terms, &shorter, multiple->term, -multiple->factor) &&
        sum_add(terms, &shorter, term_resize(terms, x, sum.width, is_signed), times) &&
        sum_add(terms, &shorter, term_resize(terms, remainder, sum.width, is_signed), -times) &&
        shorter.count < sum.count)
      return sum_build(terms, &shorter);
  }
  return NO_TERM;
}

const Rule division_rules[] = {
    {"division of naturals", ON_SIGNED, division_of_naturals},
    {"division by power of two", ON_UNSIGNED, division_by_power_of_two},
    {"division by negative", ON_SIGNED, division_by_negative},
    {"small remainder", ON(OP_UREM), small_remainder},
    {"narrow division", ON_SIGNED | ON_UNSIGNED, narrow_division},
    {"multiplication by inverse", ON(OP_ULT), multiplication_by_inverse},
    {"repeated division", ON(OP_UDIV), repeated_division},
    {"product with guarded quotient", ON(OP_MUL), product_with_guarded_quotient},
    {"remainder by subtraction", ON(OP_ADD) | ON(OP_SUB), remainder_by_subtraction},
    {"multiplication by reciprocal", ON(OP_EXTRACT) | ON_EXTENSIONS, multiplication_by_reciprocal},
    {0}};
