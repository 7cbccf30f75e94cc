/* Whether one function can replace another: on every input on which the reference meets its precondition and
 * returns, the other must return the same result, with the same effects. */
#pragma once
#include "analysis/check/subject.h"
#include "base/result.h"

/* Both sides have one Contract, and their subjects one Terms and Solver. */
typedef struct {
  Subject *subject;
  Function function;
  const char *title; /* what messages call it */
} Side;

typedef struct {
  Side reference, other;
  bool is_quick;   /* only the verdict is wanted */
  Model **witness; /* unless NULL, receives the inputs of a difference, which the caller frees */
} Comparison;

/* The result that docs/compare.md describes. The only error is a precondition that nothing satisfies. */
json_t *equivalence_check(const Comparison *comparison, Budget *budget, GError **error);

/* The functions of one binary that may run before the one that is compared. */
typedef struct {
  const char *const *names; /* NULL-terminated, or NULL */
  json_t *footprints;       /* made on first use; the caller frees it */
} Writers;

/* Weakens a proof that rests on the first value of a global which the function or one of those writes, unless
 * it holds for every value. */
void equivalence_qualify(const Comparison *comparison, json_t *result, Writers *old, Writers *new,
                         Budget *budget);
