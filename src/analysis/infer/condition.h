/* Short conditions on the inputs, for a set of inputs that is given as a formula. */
#pragma once
#include "analysis/infer/study.h"

/* Under the precondition, a condition must hold wherever `wanted` does, and only where `allowed` does. */
typedef struct {
  Term wanted, allowed;
  const Grammar *grammar; /* NULL, or the user's, whose start has width 1, in place of the built-in one */
} Goal;

/* From the fixed forms, or else from the grammar. No phrase if none is found within the budget. */
Phrase condition_exact(const Study *study, Goal goal, Budget *budget);

/* One that holds only where `allowed` does, and on some of what is wanted: as much as we can find. */
Phrase condition_sufficient(const Study *study, Goal goal, Budget *budget);

/* "A && B", with parentheses where they are needed. Either may be no phrase. */
Phrase condition_and(const Study *study, Phrase a, Phrase b);

/* The text, in parentheses if outside any it has a connective looser than &&, or one of the characters
 * `looser`. */
const char *text_operand(Arena *arena, const char *text, const char *looser);

static inline const char *condition_operand(Arena *arena, const char *text) {
  return text_operand(arena, text, "?;");
}
