#pragma once
#include "analysis/infer/precondition.h"
#include "analysis/recommend/recommend.h"

typedef struct {
  Subject *subject;
  const Function *function;
  const RecommendRequest *request;
  const char *clauses; /* all that the study added to the file's */
  const Study *study;
  const Grammar *grammar; /* NULL, or the user's */
} Adviser;

typedef struct {
  const char *code; /* a C function; NULL if there is no adaptor */
  Term result;      /* what it returns, over the contract's result */
} Adaptor;

/* adaptor.c: one that mends most of the wrong results among the samples, and spoils none of the right ones.
 */
Adaptor adaptor_find(const Study *study, Budget *budget);

/* Whether the contract allows at most one result for each input. */
bool contract_fixes_result(const Study *study, Budget *budget);

/* weaker.c: NULL, or the confirmed `weaker_postcondition`. `precondition` is one that makes the contract
 * hold. */
json_t *weaker_postcondition(const Adviser *adviser, Phrase precondition, Budget *budget);
