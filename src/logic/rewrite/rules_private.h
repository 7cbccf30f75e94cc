/* The families of rules, each ending in an empty row, and the words in which they are written. */
#pragma once
#include "logic/rewrite/rewrite.h"

extern const Rule bitwise_rules[], choice_rules[], slice_rules[], order_rules[], division_rules[],
    arithmetic_rules[];

#define ON_BITWISE (ON(OP_AND) | ON(OP_OR) | ON(OP_XOR))
#define ON_EXTENSIONS (ON(OP_ZEXT) | ON(OP_SEXT))
#define ON_SUMS (ON(OP_ADD) | ON(OP_SUB) | ON(OP_NEG) | ON(OP_MUL))

/* The term's node if it has one of the operations, or else NULL. */
static inline const Node *match(const Terms *terms, Term term, uint64_t operations) {
  const Node *node = node_of(terms, term);
  return operations & ON(node->operation) ? node : NULL;
}

static inline bool is_constant(const Terms *terms, Term term) { return match(terms, term, ON(OP_CONSTANT)); }

static inline Range range_of(const Terms *terms, Term term, bool is_signed) {
  return facts_range(&node_of(terms, term)->facts, is_signed);
}

/* Whether it is a constant that an Integer can hold. */
static inline bool is_integer(const Terms *terms, Term term, bool is_signed, Integer *value) {
  const Range range = range_of(terms, term, is_signed);
  *value = range.least;
  return range.least == range.most;
}

static inline bool is_zero(const Terms *terms, Term term) { return !range_of(terms, term, false).most; }

static inline bool is_all_ones(const Terms *terms, Term term) {
  Integer value;
  return is_integer(terms, term, true, &value) && value == -1;
}

static inline bool is_power_of_two(Integer value) { return value > 0 && !(value & (value - 1)); }

static inline bool are_complements(const Terms *terms, Term a, Term b) {
  const Node *later = match(terms, a.id > b.id ? a : b, ON(OP_NOT));
  return later && later->operands[0].id == MIN(a.id, b.id);
}

static inline Term zero_like(Terms *terms, Term term) {
  return term_constant(terms, term_width(terms, term), 0);
}
static inline Term low_bits(Terms *terms, Term term, unsigned width) {
  return term_extract(terms, term, 0, width);
}

static inline Term bits_from(Terms *terms, Term term, unsigned lowest_bit) {
  return term_extract(terms, term, lowest_bit, term_width(terms, term) - lowest_bit);
}

static inline Term sign_bit(Terms *terms, Term term) {
  return bits_from(terms, term, term_width(terms, term) - 1);
}

static inline Term with_integer(Terms *terms, Operation operation, Term term, Integer value) {
  return term_binary(terms, operation, term, term_integer(terms, term_width(terms, term), value));
}

/* The node with one operand changed. */
static inline Term with_operand(Terms *terms, const Node *node, unsigned position, Term operand) {
  Term operands[] = {node->operands[0], node->operands[1], node->operands[2]};
  operands[position] = operand;
  return node_rebuild(terms, node, operands);
}

/* How many of its bits a term or constant needs, if it is an extension of that kind from fewer. */
static inline unsigned core_width(const Terms *terms, Term term, bool is_signed) {
  const Node *node = node_of(terms, term);
  Integer value;
  if (is_integer(terms, term, is_signed, &value))
    return MAX(1, integer_bits(value < 0 ? ~value : value) + is_signed);
  if (node->operation == OP_ZEXT) return node_operand(terms, node, 0)->width + is_signed;
  return node->operation == OP_SEXT && is_signed ? node_operand(terms, node, 0)->width : node->width;
}

/* The quotient that the term is, or truncates, or extends without changing its value; or else NULL. */
const Node *resized_division(const Terms *terms, Term term);

Term multiplication_by_inverse(Terms *terms, const Node *node);
Term multiplication_by_reciprocal(Terms *terms, const Node *node);
