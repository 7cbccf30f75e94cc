/* The plain checker: one function against one contract. */
#pragma once
#include "analysis/check/call.h"
#include "base/result.h"

typedef struct {
  CallOptions call;
  Term adapted; /* NO_TERM, or what the contract sees in place of the result, as a term over its variables */

  uint64_t max_stack, max_instructions; /* obligations; 0 for none */

  /* NULL, or the folders for a C program that shows a violation, and for C tests of the branches that were
   * reached. */
  const char *reproducers, *tests;

  /* Only the verdict is wanted: stop at the first violation, and leave witnesses as the solver gives them. */
  bool is_quick;

  /* Unless NULL, receives the inputs of the first witness, which the caller frees. */
  Model **witness;
} CheckRequest;

/* The result that docs/check.md describes. `request` may be NULL. The only error is a precondition that
 * nothing satisfies. A proof takes the globals in `globals.read` as the loader left them; see
 * check_hidden_state. */
json_t *check_function(Subject *subject, const Function *function, const CheckRequest *request,
                       Budget *budget, GError **error);

bool check_rests_on_globals(const json_t *result);

/* Weakens a proof that depends on a global which the function, or another with a contract in its file,
 * writes. `others` is NULL, or an object from names to the results of these or of further writers. The
 * result's `globals` gain what later calls use. */
void check_hidden_state(Subject *subject, const Function *function, const CheckRequest *request,
                        json_t *result, json_t *others, Budget *budget);
