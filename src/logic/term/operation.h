/* The operations that terms and lifted code share, and their one meaning on machine words. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* A truth value is a bit-vector of width 1. Division and shifts are total, as in SMT-LIB. */
typedef enum {
  OP_CONSTANT,
  OP_VARIABLE,

  /* Operands and result have one width. Zero has `width` leading and trailing zeros. */
  OP_NOT,
  OP_NEG,
  OP_CLZ,
  OP_CTZ,
  OP_POPCOUNT,
  OP_ADD,
  OP_SUB,
  OP_MUL,
  OP_UDIV,
  OP_SDIV,
  OP_UREM,
  OP_SREM,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_SHL,
  OP_LSHR,
  OP_ASHR,

  OP_EQ,
  OP_ULT,
  OP_ULE,
  OP_SLT,
  OP_SLE,

  OP_ITE,
  OP_EXTRACT,
  OP_CONCAT,
  OP_ZEXT,
  OP_SEXT,

  /* On IEEE bit patterns. A result that is not a number is the positive quiet NaN without a payload.
   * A conversion to an integer saturates, and gives 0 for a NaN. */
  OP_FADD,
  OP_FSUB,
  OP_FMUL,
  OP_FDIV,
  OP_FSQRT,
  OP_FMA,
  OP_FROUND,
  OP_FEQ,
  OP_FLT,
  OP_FLE,
  OP_FCONVERT,
  OP_FROM_SIGNED,
  OP_FROM_UNSIGNED,
  OP_TO_SIGNED,
  OP_TO_UNSIGNED,

  OP_READ,
  OP_TABLE,
  OP_FIRST,
  OP_COUNT
} Operation;

typedef enum { ROUND_NEAREST_EVEN, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_NEAREST_AWAY } Rounding;

/* A word holds a value of width 1 to 64, with zeros above it. */
static inline uint64_t word_mask(unsigned width) { return UINT64_MAX >> (64 - width); }
static inline uint64_t align_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}
static inline int64_t word_signed(uint64_t word, unsigned width) {
  return (int64_t)(word << (64 - width)) >> (64 - width);
}

static inline uint64_t word_magnitude(uint64_t word, unsigned width) {
  return word_signed(word, width) < 0 ? -word & word_mask(width) : word;
}

/* OP_NOT to OP_SLE, on operands of `width`. */
__attribute__((always_inline)) static inline uint64_t word_apply(Operation operation, unsigned width,
                                                                 uint64_t a, uint64_t b) {
  const uint64_t mask = word_mask(width);
  switch (operation) {
  case OP_NOT: return ~a & mask;
  case OP_NEG: return -a & mask;
  case OP_CLZ: return a ? (unsigned)__builtin_clzll(a) - (64 - width) : width;
  case OP_CTZ: return a ? (unsigned)__builtin_ctzll(a) : width;
  case OP_POPCOUNT: return (uint64_t)__builtin_popcountll(a);
  case OP_ADD: return (a + b) & mask;
  case OP_SUB: return (a - b) & mask;
  case OP_MUL: return a * b & mask;
  case OP_UDIV: return b ? a / b : mask;
  case OP_UREM: return b ? a % b : a;
  case OP_SDIV: {
    const uint64_t quotient = b ? word_magnitude(a, width) / word_magnitude(b, width) : mask;
    return word_signed(a ^ b, width) < 0 ? -quotient & mask : quotient;
  }
  case OP_SREM: {
    if (!b) return a;
    const uint64_t remainder = word_magnitude(a, width) % word_magnitude(b, width);
    return word_signed(a, width) < 0 ? -remainder & mask : remainder;
  }
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHL: return b < width ? a << b & mask : 0;
  case OP_LSHR: return b < width ? a >> b : 0;
  case OP_ASHR: return (uint64_t)(word_signed(a, width) >> (b < width ? b : width - 1)) & mask;
  case OP_EQ: return a == b;
  case OP_ULT: return a < b;
  case OP_ULE: return a <= b;
  case OP_SLT: return word_signed(a, width) < word_signed(b, width);
  case OP_SLE: return word_signed(a, width) <= word_signed(b, width);
  default: __builtin_unreachable();
  }
}

/* OP_FADD to OP_TO_UNSIGNED, from operands of width `from` to a result of `width`. OP_FMA is a * b + c.
 * A float's width names its format: 16, 32 or 64. */
uint64_t word_apply_float(Operation operation, Rounding rounding, unsigned from, unsigned width, uint64_t a,
                          uint64_t b, uint64_t c);
