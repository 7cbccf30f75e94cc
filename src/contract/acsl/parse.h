/* From tokens to trees. */
#pragma once
#include "contract/declarations_private.h"
#include "contract/syntax.h"

/* Adds an annotation's definitions to the declarations, and its ClauseSyntax to `clauses`. `prototype` is the
 * type of the function that it precedes; if that is NULL, a clause is an error. */
bool acsl_parse(Declarations *declarations, const Token *tokens, const Type *prototype, GPtrArray *clauses,
                GError **error);

bool acsl_opens_clause(const char *word);
/* These take all of the tokens. */
const Node *acsl_parse_expression(Declarations *declarations, const Token *tokens, const Type *prototype,
                                  GError **error);
bool acsl_parse_type(Declarations *declarations, const Token *tokens, LogicType *type, GError **error);
