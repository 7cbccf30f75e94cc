#pragma once
#include "logic/term/term.h"

/* A machine word, or a term. Beside a term, `word` is its value on the inputs of a concolic run, and
 * means nothing elsewhere. The term is never a constant. */
typedef struct {
  uint64_t word;
  Term term;
} Value;

static inline Value value_word(uint64_t word) { return (Value){.word = word}; }
static inline bool value_is_symbolic(Value value) { return value.term.id; }

static inline Value value_of(const Terms *terms, Term term) {
  uint64_t word;
  return term_is_constant(terms, term, &word) ? value_word(word) : (Value){.term = term};
}

static inline Term value_term(Terms *terms, Value value, unsigned width) {
  return value.term.id ? value.term : term_constant(terms, width, value.word);
}
