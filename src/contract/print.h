/* Terms as people read them. The caller frees each string. */
#pragma once
#include "contract/contract.h"

/* A term of width 1 as ACSL over the contract's parameters, result, globals and memory, which lowers to an
 * equivalent term. NULL if ACSL cannot say it, or only at great length. If the term mentions the result or
 * the memory after the call, the text is for an `ensures`, and has \old around the memory before. */
char *print_predicate(Terms *terms, const Contract *contract, Term term);

/* The same, but always for an `ensures`. */
char *print_postcondition(Terms *terms, const Contract *contract, Term term);

/* The same for a value of a scalar type, which has that type's width. */
char *print_expression(Terms *terms, const Contract *contract, Term term, const Type *type);

/* A constant of the type's width as a C initialiser: -3, 0.1f, NULL, {.x = 1, .y = {2, 3}}. */
char *print_value(Terms *terms, const Type *type, Term constant);
