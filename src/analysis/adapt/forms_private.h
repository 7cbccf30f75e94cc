/* The shapes of expression that can fill a hole. */
#pragma once
#include "analysis/adapt/adapt_private.h"

typedef enum {
  FORM_COPY,     /* a, converted as C does */
  FORM_CONSTANT, /* K */
  FORM_CAST,     /* a, by way of an integer type of `size` bytes */
  FORM_UNARY,    /* -a, ~a */
  FORM_BINARY,   /* a + b */
  FORM_WITH,     /* a + K */
  FORM_FROM,     /* K - a */
  FORM_COMPARE,  /* a < 0, a == K */
  FORM_SELECT,   /* a < 0 ? K : L */
  FORM_REPLACE,  /* a < 0 ? K : a */
  FORM_SIGN,     /* -1, 0 or 1 */
} FormKind;

typedef enum { NO_CONSTANT, ANY_CONSTANT, TWO_CONSTANTS, SCALE, SHIFT, FLOAT_CONSTANT } ConstantUse;
typedef enum { ON_INTEGERS = 1, ON_FLOATS = 2, ON_NUMBERS = 3, ON_POINTERS = 4, ON_ALL = 7 } Domain;

struct Form {
  FormKind kind;
  unsigned cost;
  unsigned domains;
  const char *symbol;
  Operation operation; /* for integers; in a comparison OP_EQ or OP_ULT, whatever the sign */
  ConstantUse constants;
  bool swaps, negates; /* a comparison's operands, and its answer */
  unsigned size;
  bool is_signed;
};

/* Integer arithmetic is done in this many bits. */
unsigned arithmetic_width(const Hole *hole, const Choice *choice);
