#pragma once
#include "analysis/verify/verify.h"
#include "automata/assume/reasoning.h"
#include "automata/reduce/reduction.h"
#include "base/result.h"

typedef struct {
  const char *name;
  Question question;
  json_t *result; /* NULL until it is decided or given up */
} Inquiry;

typedef struct {
  Arena *arena;
  const VerifyOptions *options;
  Labels *labels;
  Effort effort;
  const Network *network;
  const Alphabet *visible;
  const bool *in_first; /* or NULL */
  Inquiry *inquiries;
  size_t count;
  System *system;
  Explorer *explorer; /* made when it is needed */
} Verification;

/* One method at work on one inquiry. */
typedef struct {
  Verification *verification;
  Inquiry *inquiry;
  VerifyMethod method;
  Reduction *reduction; /* or NULL */
  uint64_t largest;
  json_t *failure;      /* an unknown result, once the method has nothing more to offer */
  bool is_inconclusive; /* and not for lack of time or memory */
} Attempt;

void attempt_clear(Attempt *attempt);

/* Works for up to `allowance` steps, or without limit for 0. Returns the result if that decides the inquiry.
 */
json_t *attempt_run(Attempt *attempt, uint64_t allowance);

Explorer *verification_explorer(Verification *verification);

/* What the safety inquiry has found, if there is one. */
CheckOutcome known_safety(const Verification *verification);

/* Gives the inquiry its result, by the method that the options ask for. Others may get theirs on the way. */
void decide_inquiry(Verification *verification, Inquiry *inquiry);

/* Gives the safety inquiry its result from the user's assumption, and returns the results of the two
 * premises. */
json_t *decide_by_assumption(Verification *verification, Inquiry *inquiry, const Lts *assumption);

/* Adds a violation's finding and counterexample. False, with nothing added, if the witness does not replay.
 */
bool add_violation(const Verification *verification, const Question *question, Witness *witness,
                   json_t *result);

/* A trace as an array of {action, components}. */
json_t *steps_to_json(const Verification *verification, const Trace *trace);
