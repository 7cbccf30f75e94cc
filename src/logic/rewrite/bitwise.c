/* Rules for not, and, or, exclusive or and the shifts. */
#include "logic/rewrite/rules_private.h"

static Term double_negation(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON(OP_NOT));
  return inner ? inner->operands[0] : NO_TERM;
}

static Term bitwise_identity(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  if (is_zero(terms, b)) return node->operation == OP_AND ? b : a;
  if (!is_all_ones(terms, b)) return NO_TERM;
  return node->operation == OP_AND ? a : node->operation == OP_OR ? b : term_not(terms, a);
}

static Term bitwise_with_itself(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  if (term_same(a, b)) return node->operation == OP_XOR ? zero_like(terms, a) : a;
  if (!are_complements(terms, a, b)) return NO_TERM;
  return term_integer(terms, node->width, node->operation == OP_AND ? 0 : -1);
}

/* One operand changes no bit of the other. */
static Term redundant_mask(Terms *terms, const Node *node) {
  if (node->width > 64) return NO_TERM;
  for (unsigned i = 0; i < 2; i++) {
    const Facts *kept = &node_operand(terms, node, i)->facts, *mask = &node_operand(terms, node, !i)->facts;
    const uint64_t unchanged =
        node->operation == OP_AND ? kept->zeros | mask->ones : kept->ones | mask->zeros;
    if (unchanged == word_mask(node->width)) return node->operands[i];
  }
  return NO_TERM;
}

/* The mask changes only bits that are known, as when an address of known alignment is rounded. */
static Term mask_of_known_bits(Terms *terms, const Node *node) {
  const Facts *a = &node_operand(terms, node, 0)->facts;
  uint64_t mask;
  if (node->width > 64 || !term_is_constant(terms, node->operands[1], &mask)) return NO_TERM;
  const uint64_t affected = (node->operation == OP_AND ? ~mask : mask) & word_mask(node->width);
  if (affected & ~(a->zeros | a->ones) || affected >> node->width / 2) return NO_TERM;
  return term_with(terms, OP_ADD, node->operands[0],
                   word_apply(node->operation, node->width, a->ones, mask) - a->ones);
}

static Term combine_masks(Terms *terms, const Node *node) {
  const Node *inner = match(terms, node->operands[0], ON(node->operation));
  if (!inner || !is_constant(terms, node->operands[1]) || !is_constant(terms, inner->operands[1]))
    return NO_TERM;
  return term_binary(terms, node->operation, inner->operands[0],
                     with_operand(terms, node, 0, inner->operands[1]));
}

/* a & (a | b), a & (~a | b), a & (a & b), a ^ (a ^ b) and their kin. */
static Term absorption(Terms *terms, const Node *node) {
  const Operation operation = node->operation;
  for (unsigned i = 0; i < 4; i++) {
    const Term a = node->operands[i / 2], other = node->operands[!(i / 2)];
    const Node *inner = match(terms, other, operation == OP_XOR ? ON(OP_XOR) : ON(OP_AND) | ON(OP_OR));
    if (!inner) continue;
    const Term shared = inner->operands[i % 2], rest = inner->operands[!(i % 2)];
    if (term_same(a, shared)) return operation == OP_XOR ? rest : inner->operation == operation ? other : a;
    if (operation != OP_XOR && are_complements(terms, a, shared))
      return term_binary(terms, operation, a, inner->operation == operation ? shared : rest);
  }
  return NO_TERM;
}

/* (a & b) | (a & ~b), as when two paths meet again. */
static Term resolution(Terms *terms, const Node *node) {
  const uint64_t dual = node->operation == OP_OR ? ON(OP_AND) : ON(OP_OR);
  const Node *a = match(terms, node->operands[0], dual), *b = match(terms, node->operands[1], dual);
  for (unsigned i = 0; a && b && i < 4; i++)
    if (term_same(a->operands[i / 2], b->operands[i % 2]) &&
        are_complements(terms, a->operands[!(i / 2)], b->operands[!(i % 2)]))
      return a->operands[i / 2];
  return NO_TERM;
}

static Term xor_of_negation(Terms *terms, const Node *node) {
  for (unsigned i = 0; i < 2; i++) {
    const Node *inner = match(terms, node->operands[i], ON(OP_NOT));
    if (inner) return term_not(terms, with_operand(terms, node, i, inner->operands[0]));
  }
  return NO_TERM;
}

static Term bitwise_of_extensions(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[1];
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Node *extension = match(terms, a, is_signed ? ON(OP_SEXT) : ON(OP_ZEXT));
    if (!extension) continue;
    unsigned width = core_width(terms, a, is_signed);
    if (node->operation != OP_AND || is_signed) width = MAX(width, core_width(terms, b, is_signed));
    if (width >= node->width) continue;
    const Term narrow =
        term_binary(terms, node->operation, low_bits(terms, a, width), low_bits(terms, b, width));
    return term_resize(terms, narrow, node->width, is_signed);
  }
  return NO_TERM;
}

static Term low_mask(Terms *terms, const Node *node) {
  Integer mask;
  if (!is_integer(terms, node->operands[1], false, &mask) || !is_power_of_two(mask + 1)) return NO_TERM;
  return term_resize(terms, low_bits(terms, node->operands[0], integer_bits(mask)), node->width, false);
}

/* One operand fills the low bits and the other the rest, as when bytes are assembled into a word. */
static Term disjoint_halves(Terms *terms, const Node *node) {
  for (unsigned i = 0; i < 2; i++) {
    const Term high = node->operands[i], low = node->operands[!i];
    const unsigned split = facts_trailing_zeros(&node_of(terms, high)->facts);
    if (split && split < node->width && range_fits(range_of(terms, low, false), split, false))
      return term_concat(terms, bits_from(terms, high, split), low_bits(terms, low, split));
  }
  return NO_TERM;
}

/* Vectors are worked on lane by lane. */
static Term bitwise_of_concatenations(Terms *terms, const Node *node) {
  const Term a = node->operands[0], b = node->operands[node->arity - 1];
  const Node *pair = match(terms, a, ON(OP_CONCAT)), *other = match(terms, b, ON(OP_CONCAT));
  if (!pair) return NO_TERM;
  const unsigned split = node_operand(terms, pair, 1)->width;
  if (node->width <= 64 && (!other || node_operand(terms, other, 1)->width != split)) return NO_TERM;
  if (node->operation == OP_NOT)
    return term_concat(terms, term_not(terms, pair->operands[0]), term_not(terms, pair->operands[1]));
  return term_concat(terms,
                     term_binary(terms, node->operation, pair->operands[0], bits_from(terms, b, split)),
                     term_binary(terms, node->operation, pair->operands[1], low_bits(terms, b, split)));
}

static Term constant_shift(Terms *terms, const Node *node) {
  const Term a = node->operands[0];
  const Range by = range_of(terms, node->operands[1], false);
  if (by.least < node->width && by.least != by.most) return NO_TERM;
  const bool is_signed = node->operation == OP_ASHR;
  if (by.least >= node->width && !is_signed) return zero_like(terms, a);
  const unsigned bits = (unsigned)MIN(by.least, node->width - 1);
  if (!bits) return a;
  if (node->operation != OP_SHL) return term_resize(terms, bits_from(terms, a, bits), node->width, is_signed);
  if (bits < RANGE_BITS) return with_integer(terms, OP_MUL, a, integer_power(bits));
  return term_concat(terms, low_bits(terms, a, node->width - bits), term_constant(terms, bits, 0));
}

const Rule bitwise_rules[] = {
    {"double negation", ON(OP_NOT), double_negation},
    {"bitwise identity", ON_BITWISE, bitwise_identity},
    {"bitwise with itself", ON_BITWISE, bitwise_with_itself},
    {"redundant mask", ON(OP_AND) | ON(OP_OR), redundant_mask},
    {"mask of known bits", ON(OP_AND) | ON(OP_OR), mask_of_known_bits},
    {"combine masks", ON_BITWISE, combine_masks},
    {"absorption", ON_BITWISE, absorption},
    {"resolution", ON(OP_AND) | ON(OP_OR), resolution},
    {"xor of negation", ON(OP_XOR), xor_of_negation},
    {"low mask", ON(OP_AND), low_mask},
    {"bitwise of extensions", ON_BITWISE, bitwise_of_extensions},
    {"disjoint halves", ON(OP_OR) | ON(OP_XOR), disjoint_halves},
    {"bitwise of concatenations", ON_BITWISE | ON(OP_NOT), bitwise_of_concatenations},
    {"constant shift", ON(OP_SHL) | ON(OP_LSHR) | ON(OP_ASHR), constant_shift},
    {0}};
