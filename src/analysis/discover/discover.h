/* Contracts for functions that have none. docs/discover.md describes the results. */
#pragma once
#include "analysis/check/checker.h"
#include "analysis/discover/prototypes.h"

/* Each is NULL, or an ACSL expression. */
typedef struct {
  const char *given;         /* a precondition to assume, besides any in the subject's file */
  const char *such_that;     /* a guarantee, whose operating range is wanted */
  const char *error_against; /* a formula, from which the result's distance is wanted */
} DiscoverRequest;

/* NULL-terminated, and living as long as the subject: the functions that its file declares without a
 * contract, that its binary has, and for which the request's expressions make sense. NULL, with an error, if
 * there is none. */
const char *const *discover_candidates(Subject *subject, const DiscoverRequest *request, GError **error);

/* The result's `acsl` holds the clauses that the checker confirmed, ready for contract_file_lower_with.
 * The errors are an expression that makes no sense for the function, and a `given` that nothing satisfies. */
json_t *discover_function(Subject *subject, const Function *function, const DiscoverRequest *request,
                          Budget *budget, GError **error);

/* A C header with the contracts among the results. It has the preamble only if they need it. */
char *discovered_header(const json_t *results, const char *binary_name, Preamble preamble);
