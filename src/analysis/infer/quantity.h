/* The scalars that a clause can name: parameters, members, globals, and what valid pointers point to. */
#pragma once
#include "base/arena.h"
#include "contract/type.h"
#include "logic/term/term.h"

typedef struct {
  const char *text; /* such as "x" or "p->count" */
  const Type *type;
  unsigned width; /* a bit-field's is less than its type's */
  Term term;      /* its value, over the call's inputs */
  Term source;    /* for an input, what sample_assign sets; otherwise NO_TERM */
  Term after;     /* for one in memory, its value on return; otherwise NO_TERM */
} Quantity;

/* "s.count", or "p->count" for "*p". */
const char *member_text(Arena *arena, const char *whole, const char *member);

/* Appends the scalars in an object of any type, which `whole` describes but for its width. */
void quantities_add(GArray *quantities, Terms *terms, Arena *arena, Quantity whole);

static inline bool quantity_is_integer(const Quantity *quantity) { return type_is_integral(quantity->type); }
static inline bool quantity_is_float(const Quantity *quantity) { return quantity->type->kind == TYPE_FLOAT; }
static inline bool quantity_is_pointer(const Quantity *quantity) {
  return quantity->type->kind == TYPE_POINTER;
}

/* How a postcondition names its value before the call. */
const char *quantity_old_text(const Quantity *quantity, Arena *arena);

/* Its value in 64 bits. */
Term quantity_widened(Terms *terms, const Quantity *quantity);

/* A rank orders the values of any scalar type as unsigned words. */
uint64_t quantity_rank(const Quantity *quantity, uint64_t word);
uint64_t quantity_word(const Quantity *quantity, uint64_t rank);

/* The ranks of all its values, or of the finite ones for a float. */
Interval quantity_limits(const Quantity *quantity);

/* False if the quantity is not an integer that can have this value. */
bool quantity_rank_of(const Quantity *quantity, int64_t value, uint64_t *rank);

Term quantity_within(Terms *terms, const Quantity *quantity, Interval ranks);

/* The value of a rank, in ACSL. */
const char *quantity_value_text(const Quantity *quantity, uint64_t rank, Arena *arena);

/* "'a' <= c <= 'z'", "x >= 0" or "x == 7"; NULL for all the values of an integer. */
const char *quantity_range_text(const Quantity *quantity, Interval ranks, Arena *arena);

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
  return a && b ? mpn_gcd_1(&a, 1, b) : a | b;
}
