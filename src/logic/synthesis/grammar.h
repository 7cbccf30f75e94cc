/* The terms that a search may build. */
#pragma once
#include "logic/term/term.h"

enum { MOST_OPERANDS = 4 };

typedef struct Grammar Grammar;

typedef struct {
  uint32_t index;
} Nonterminal;

typedef struct {
  Nonterminal head;
  Term body;
  unsigned cost;
  const void *label; /* the caller's, such as how to print it */
  size_t arity;
  Term holes[MOST_OPERANDS]; /* in the order in which they were made */
  Nonterminal operands[MOST_OPERANDS];
} Production;

Grammar *grammar_new(Terms *terms);
void grammar_free(Grammar *grammar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grammar, grammar_free)

/* The first is the start. The width is at most 64. */
Nonterminal grammar_nonterminal(Grammar *grammar, unsigned width);

/* A new variable, which stands for any term of the nonterminal. It may serve in many productions. */
Term grammar_hole(Grammar *grammar, Nonterminal nonterminal);

/* `body` is any term over the inputs and holes, and `cost` is at least 1. False, and nothing is added, if it
 * has more than MOST_OPERANDS holes, or one under a read, a binder or a term of more than 64 bits. */
bool grammar_add(Grammar *grammar, Nonterminal head, Term body, unsigned cost, const void *label);

Terms *grammar_terms(const Grammar *grammar);
size_t grammar_nonterminal_count(const Grammar *grammar);

/* In the order in which they were added. */
const Production *grammar_productions(const Grammar *grammar, size_t *count);

/* Whether one of the production's holes occurs in the term. */
bool production_reaches(const Terms *terms, const Production *production, Term term);
