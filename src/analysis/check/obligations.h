/* The ways in which an exploration can break its contract. */
#pragma once
#include "analysis/check/call.h"

typedef enum {
  FAILURE_ENSURES,
  FAILURE_ASSIGNS,
  FAILURE_FAULT,
  FAILURE_STACK,
  FAILURE_INSTRUCTIONS,
  FAILURE_CLAIM
} FailureKind;

/* It happens on the inputs that satisfy both the path and the condition, which may be none. */
typedef struct {
  FailureKind kind;
  const Path *path;
  Term condition;
  Term doubt;           /* where the clause is neither surely kept nor surely broken */
  const Clause *clause; /* or NULL */
  const Fate *fate;     /* NULL for FAILURE_ASSIGNS */
  const Touch *touch;   /* FAILURE_ASSIGNS */
} Failure;

/* A GArray of Failure, which points into the exploration. `adapted` is NO_TERM, or the value that the
 * contract sees in place of the result, as a term over the contract's variables. */
GArray *obligations_failures(const Call *call, const Exploration *found, Term adapted);
