/* The built-in grammar: integer expressions over the inputs, and comparisons of them, with their ACSL.
 * It computes in 64 bits, so a candidate's text must be lowered and tested before it is believed. */
#pragma once
#include "analysis/infer/study.h"

typedef enum { EXPRESSIONS_OF_VALUES, EXPRESSIONS_OF_TRUTH } ExpressionKind;

/* Over the integer inputs that `subject` mentions. Values are named as a postcondition names them, and truths
 * as a precondition does. `constants` is of int64_t. It lives as long as the study. */
const Grammar *expression_grammar(const Study *study, ExpressionKind kind, Term subject,
                                  const GArray *constants);

typedef enum { BINDS_LOOSELY, BINDS_AS_BITS, BINDS_AS_SUM, BINDS_AS_PRODUCT, BINDS_TIGHTLY } Precedence;

/* In parentheses, unless it binds at least as tightly as `context` asks. */
const char *expression_text(const Candidate *candidate, Precedence context, Arena *arena);
