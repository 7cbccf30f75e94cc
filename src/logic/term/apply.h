/* The value of a node, given the values of its operands. */
#pragma once
#include "logic/term/node.h"

/* A number that g_auto clears. */
typedef struct {
  mpz_t value;
} Number;
static inline void number_clear(Number *number) { mpz_clear(number->value); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Number, number_clear)

/* Reads an unsigned number of `width` bits as two's complement. */
void number_make_signed(mpz_t value, unsigned width);

/* The number must have at most 127 bits. */
Integer number_integer(const mpz_t value);
void number_set_integer(mpz_t number, Integer value);

/* Whether the result and the operands are all at most 64 bits wide. */
static inline bool node_is_narrow(const Terms *terms, const Node *node) {
  return node->width <= 64 && node_operand(terms, node, 0)->width <= 64;
}

/* These are for operations other than constants, variables, reads and binders. */
uint64_t node_apply_words(const Terms *terms, const Node *node, uint64_t a, uint64_t b, uint64_t c);
void node_apply_numbers(const Terms *terms, const Node *node, mpz_t result, const mpz_srcptr *operands);
