/* ACSL as C statements, which use the helpers of runtime.h. */
#pragma once
#include "base/arena.h"
#include "contract/syntax.h"

/* The code of one wrapper, as it grows. */
typedef struct {
  Arena *arena;
  ContractFile *header;
  const Contract *contract;
  GString *before; /* runs before the call, and saves what \old needs */
  unsigned names;  /* given to temporaries so far */
  bool uses_errno, uses_reals;
} Wrapper;

typedef struct {
  const char *obstacle; /* NULL, or why the predicate cannot be checked; then nothing was written */
  const char *gap;      /* NULL, or what of it the code takes on trust */
} Translation;

typedef struct {
  const Node *predicate;
  const Type *prototype; /* which names the parameters */
  const char *premise;   /* NULL, or C, known before the call, without which the predicate says nothing */
  bool is_after;
  bool expected; /* `then` runs if the predicate has this value; never if that is undefined */
  const char *then;
} Test;

Translation translate_test(Wrapper *wrapper, const Test *test, GString *code);

/* The behaviour's `assigns`, among the function's ClauseSyntax: `test->then` runs if other memory has
 * changed. */
Translation translate_assigns(Wrapper *wrapper, const Test *test, const GPtrArray *clauses,
                              const char *behavior, GString *after);
