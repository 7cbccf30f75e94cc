/* Types annotations, and lowers them to terms. */
#pragma once
#include "contract/acsl/parse.h"

/* The contract `base` with more clauses, which are ClauseSyntax. NULL, with an error, if one is ill-typed. */
const Contract *lower_contract(Declarations *declarations, const Contract *base, const GPtrArray *clauses,
                               GError **error);

typedef struct {
  const Type *type; /* NULL asks for the expression's own */
  Term bits;
} TypedValue;

/* Lowers the clause's one expression to a value. The contract that it returns only says what that mentions.
 */
const Contract *lower_value(Declarations *declarations, const Contract *base, const ClauseSyntax *clause,
                            TypedValue *value, GError **error);
