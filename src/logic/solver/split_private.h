/* Picks a term with few values, such as a length or an alignment, that the rest of a query hangs on. With its
 * value fixed, the rewriter often does away with most of the query. */
#pragma once
#include "logic/solver/outline_private.h"

typedef struct {
  Term term; /* NO_TERM if there is none */
  Range values;
} Split;

enum { MOST_CASES = 80 };

Split choose_split(const Outline *outline);

/* In a small query about lengths, a condition that a disjunction leaves open and that much else hangs on,
 * such as whether a buffer is empty or a loop was entered; or NO_TERM. Once it is settled, ranges are known
 * that keep sums from wrapping. */
Term choose_alternative(const Outline *outline);

/* A divisor of at most 64 bits that is no constant, or NO_TERM. It often has few values, such as the powers
 * of two, and *constraints is then what says so: those conjuncts that are about nothing else. */
Term choose_divisor(const Outline *outline, Term *constraints);
