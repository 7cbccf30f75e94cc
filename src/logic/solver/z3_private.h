/* Runs SMT-LIB scripts in Z3. */
#pragma once
#include "logic/solver/solver.h"

/* Z3's context, which is slow to create and so made when first used. A zeroed one is ready. */
typedef struct {
  struct _Z3_context *context;
} Z3Session;
void z3_session_clear(Z3Session *session);

/* On ANSWER_YES, each constant named `v` and the id of a term gives that term its value in `values`. */
Answer z3_decide(Z3Session *session, const char *script, bool is_linear, Budget *budget, Model *values);
