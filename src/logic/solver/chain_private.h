/* Decides one formula by the first of a series of methods that can, from the cheapest up. */
#pragma once
#include "logic/solver/solver.h"

typedef struct Chain Chain;

Chain *chain_new(Terms *terms);
void chain_free(Chain *chain);

/* On ANSWER_YES, *model was evaluated against the formula, and lives until chain_trim. `start` suggests
 * values. */
Answer chain_decide(Chain *chain, Term formula, const Model *start, Budget *budget, const Model **model);

/* Forgets earlier answers if they have become too many. */
void chain_trim(Chain *chain);

/* Adds to a GArray of uint64_t the values of `subject` where the formula holds. ANSWER_NO if they are more
 * than `capacity`. */
Answer chain_values(Chain *chain, Term formula, Term subject, size_t capacity, Budget *budget,
                    GArray *values);
