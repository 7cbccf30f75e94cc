#pragma once
#include "contract/declarations_private.h"
#include <z3.h>

/* A top-level `assert`, or the declaration of a constant. */
typedef struct {
  Place place;
  const char *text; /* the asserted term, or the declared name */
  Z3_ast ast;
} Statement;

typedef struct {
  Z3_context z3;
  GArray *assertions, *constants; /* of Statement */
} Script;

/* Lives as long as the arena. NULL, with an error, if it is malformed. */
Script *script_parse(Arena *arena, const char *path, const char *text, GError **error);

typedef struct {
  Term term;           /* NO_TERM if something is lacking */
  const char *lacking; /* the operator or sort that we have no term for */
  bool mentions_last;  /* the last of the script's constants occurs in it */
} Converted;

/* `values` has a term for each of the script's constants. */
Converted script_convert(Arena *arena, Terms *terms, const Script *script, const Term *values, Z3_ast ast);
