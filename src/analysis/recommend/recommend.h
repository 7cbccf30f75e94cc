/* What would make a violated contract hold: a precondition, an adaptor of the result, or a weaker
 * postcondition. */
#pragma once
#include "analysis/check/checker.h"
#include "analysis/recommend/sygus.h"

typedef struct {
  CheckRequest check;   /* as the violated check had it */
  const char *clauses;  /* NULL, or the ACSL that was added to the file's to make the function's contract */
  const Sygus *grammar; /* NULL for the built-in one */
} RecommendRequest;

/* Adds the members that docs/recommend.md describes to a violated result. `request` may be NULL. */
void recommend(Subject *subject, const Function *function, const RecommendRequest *request, json_t *result,
               Budget *budget);

/* A unified diff that adds each result's best precondition without an adaptor to its contract file. */
char *recommendations_patch(const json_t *results, GError **error);
