/* Rules for extraction, concatenation and extension. */
#include "logic/rewrite/rules_private.h"

/* The same bits of another term. */
static Term slice_like(Terms *terms, const Node *extract, Term term) {
  return term_extract(terms, term, extract->detail, extract->width);
}

static Term slice_of_slice(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON(OP_EXTRACT));
  return inner ? term_extract(terms, inner->operands[0], inner->detail + node->detail, node->width) : NO_TERM;
}

static Term slice_of_concatenation(Terms *terms, const Node *node) {
  const Node *pair = match(terms, node->operands[0], ON(OP_CONCAT));
  if (!pair) return NO_TERM;
  const Term high = pair->operands[0], low = pair->operands[1];
  const unsigned split = term_width(terms, low), end = node->detail + node->width;
  if (end <= split) return slice_like(terms, node, low);
  if (node->detail >= split) return term_extract(terms, high, node->detail - split, node->width);
  return term_concat(terms, low_bits(terms, high, end - split), bits_from(terms, low, node->detail));
}

static Term slice_of_extension(Terms *terms, const Node *node) {
  const Node *extension = match(terms, node->operands[0], ON_EXTENSIONS);
  if (!extension) return NO_TERM;
  const Term core = extension->operands[0];
  const unsigned width = term_width(terms, core);
  const bool is_signed = extension->operation == OP_SEXT;
  if (node->detail + node->width <= width) return slice_like(terms, node, core);
  if (node->detail >= width && !is_signed) return term_constant(terms, node->width, 0);
  return term_resize(terms, bits_from(terms, core, MIN(node->detail, width - 1)), node->width, is_signed);
}

static bool slices_well(const Terms *terms, Term term) {
  return match(terms, term, ON(OP_CONSTANT) | ON(OP_CONCAT) | ON_EXTENSIONS);
}

static Term slice_of_bitwise(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON_BITWISE | ON(OP_NOT));
  if (!inner) return NO_TERM;
  const Term a = inner->operands[0], b = inner->operands[1];
  if (inner->operation == OP_NOT) return term_not(terms, slice_like(terms, node, a));
  if (node->detail && inner->width <= 64 && !slices_well(terms, a) && !slices_well(terms, b)) return NO_TERM;
  return term_binary(terms, inner->operation, slice_like(terms, node, a), slice_like(terms, node, b));
}

static Term slice_of_choice(Terms *terms, const Node *node) {
  const Node *choice = match(terms, node->operands[0], ON(OP_ITE));
  if (!choice || !(slices_well(terms, choice->operands[1]) || slices_well(terms, choice->operands[2])))
    return NO_TERM;
  return term_ite(terms, choice->operands[0], slice_like(terms, node, choice->operands[1]),
                  slice_like(terms, node, choice->operands[2]));
}

static Term low_bits_of_arithmetic(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON_SUMS);
  if (!inner || node->detail) return NO_TERM;
  const Term a = slice_like(terms, node, inner->operands[0]);
  if (inner->operation == OP_NEG) return term_unary(terms, OP_NEG, a);
  return term_binary(terms, inner->operation, a, slice_like(terms, node, inner->operands[1]));
}

static Term low_bits_of_shift(Terms *terms, const Node *node) {
  const Node *shift = match(terms, node->operands[0], ON(OP_SHL) | ON(OP_LSHR) | ON(OP_ASHR));
  if (!shift || node->detail || !range_fits(range_of(terms, shift->operands[1], false), node->width, false))
    return NO_TERM;
  const bool is_signed = shift->operation == OP_ASHR;
  if (shift->operation != OP_SHL &&
      !range_fits(range_of(terms, shift->operands[0], is_signed), node->width, is_signed))
    return NO_TERM;
  return term_binary(terms, shift->operation, slice_like(terms, node, shift->operands[0]),
                     slice_like(terms, node, shift->operands[1]));
}

static Term leading_zeros(Terms *terms, const Node *node) {
  if (is_zero(terms, node->operands[0])) return term_resize(terms, node->operands[1], node->width, false);
  const Node *extension = match(terms, node->operands[0], ON(OP_ZEXT));
  if (!extension) return NO_TERM;
  return term_resize(terms, term_concat(terms, extension->operands[0], node->operands[1]), node->width,
                     false);
}

/* Whether `low` is the bits of the extract's operand just below those that it takes. */
static bool continues_below(Terms *terms, const Node *extract, Term low) {
  const unsigned width = term_width(terms, low);
  return extract->detail >= width &&
         term_same(low, term_extract(terms, extract->operands[0], extract->detail - width, width));
}

static Term adjacent_slices(Terms *terms, const Node *node) {
  const Node *high = match(terms, node->operands[0], ON(OP_EXTRACT));
  if (!high) return NO_TERM;
  if (continues_below(terms, high, node->operands[1]))
    return term_extract(terms, high->operands[0], high->detail + high->width - node->width, node->width);
  const Node *pair = match(terms, node->operands[1], ON(OP_CONCAT));
  if (!pair || !continues_below(terms, high, pair->operands[0])) return NO_TERM;
  return term_concat(terms, term_concat(terms, node->operands[0], pair->operands[0]), pair->operands[1]);
}

/* Concatenations nest to the right, so that one sequence of pieces is one term. */
static Term nested_concatenation(Terms *terms, const Node *node) {
  const Node *pair = match(terms, node->operands[0], ON(OP_CONCAT));
  if (!pair) return NO_TERM;
  return term_concat(terms, pair->operands[0], term_concat(terms, pair->operands[1], node->operands[1]));
}

static Term leading_signs(Terms *terms, const Node *node) {
  const Node *extension = match(terms, node->operands[0], ON(OP_SEXT));
  const Term low = node->operands[1];
  if (!extension) return NO_TERM;
  const Term core = extension->operands[0];
  if (term_width(terms, core) == 1 && term_same(core, sign_bit(terms, low)))
    return term_resize(terms, low, node->width, true);
  const Node *extract = match(terms, core, ON(OP_EXTRACT));
  if (!extract || !continues_below(terms, extract, low)) return NO_TERM;
  return term_resize(terms, term_concat(terms, core, low), node->width, true);
}

static Term concatenated_negations(Terms *terms, const Node *node) {
  const Node *high = match(terms, node->operands[0], ON(OP_NOT));
  const Node *extract = high ? match(terms, high->operands[0], ON(OP_EXTRACT)) : NULL;
  if (!extract) return NO_TERM;
  const Term low = term_not(terms, node->operands[1]);
  return continues_below(terms, extract, low) ? term_not(terms, term_concat(terms, high->operands[0], low))
                                              : NO_TERM;
}

/* As when a float is negated. */
static Term flipped_top_bit(Terms *terms, const Node *node) {
  const Node *negation = match(terms, node->operands[0], ON(OP_NOT));
  const Node *top = negation ? match(terms, negation->operands[0], ON(OP_EXTRACT)) : NULL;
  if (!top || top->width != 1 || !continues_below(terms, top, node->operands[1])) return NO_TERM;
  const Term flip = term_concat(terms, term_truth(terms, true), zero_like(terms, node->operands[1]));
  return term_binary(terms, OP_XOR, term_concat(terms, negation->operands[0], node->operands[1]), flip);
}

static Term nested_extension(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON(node->operation) | ON(OP_ZEXT));
  return inner ? term_resize(terms, inner->operands[0], node->width, inner->operation == OP_SEXT) : NO_TERM;
}

static Term sign_known_clear(Terms *terms, const Node *node) {
  if (range_of(terms, node->operands[0], true).least < 0) return NO_TERM;
  return term_resize(terms, node->operands[0], node->width, false);
}

/* The truncation lost nothing. */
static Term extension_of_truncation(Terms *terms, const Node *node) {
  const Node *extract = match(terms, node->operands[0], ON(OP_EXTRACT));
  const bool is_signed = node->operation == OP_SEXT;
  if (!extract || extract->detail || node_operand(terms, extract, 0)->width > node->width ||
      !range_fits(range_of(terms, extract->operands[0], is_signed), extract->width, is_signed))
    return NO_TERM;
  return term_resize(terms, extract->operands[0], node->width, is_signed);
}

const Rule slice_rules[] = {{"slice of slice", ON(OP_EXTRACT), slice_of_slice},
                            {"slice of concatenation", ON(OP_EXTRACT), slice_of_concatenation},
                            {"slice of extension", ON(OP_EXTRACT), slice_of_extension},
                            {"slice of bitwise", ON(OP_EXTRACT), slice_of_bitwise},
                            {"slice of choice", ON(OP_EXTRACT), slice_of_choice},
                            {"low bits of arithmetic", ON(OP_EXTRACT), low_bits_of_arithmetic},
                            {"low bits of shift", ON(OP_EXTRACT), low_bits_of_shift},
                            {"leading signs", ON(OP_CONCAT), leading_signs},
                            {"leading zeros", ON(OP_CONCAT), leading_zeros},
                            {"adjacent slices", ON(OP_CONCAT), adjacent_slices},
                            {"concatenated negations", ON(OP_CONCAT), concatenated_negations},
                            {"flipped top bit", ON(OP_CONCAT), flipped_top_bit},
                            {"nested concatenation", ON(OP_CONCAT), nested_concatenation},
                            {"nested extension", ON_EXTENSIONS, nested_extension},
                            {"sign known clear", ON(OP_SEXT), sign_known_clear},
                            {"extension of truncation", ON_EXTENSIONS, extension_of_truncation},
                            {0}};
