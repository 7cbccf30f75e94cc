/* A grammar's terms, bottom up and cheapest first. Of those that agree on all examples, only the first is
 * kept. */
#pragma once
#include "base/budget.h"
#include "logic/synthesis/grammar.h"
#include "logic/term/model.h"

typedef struct Candidate Candidate;
struct Candidate {
  const Production *production;
  const Candidate *operands[MOST_OPERANDS];
  unsigned cost;          /* the sum over its productions */
  const uint64_t *values; /* one for each example */
};

typedef struct {
  const Grammar *grammar;
  const GPtrArray *examples; /* of Model; a few dozen at most, for speed */
  unsigned most_cost;
  Budget *budget;

  /* Sees the candidates of every nonterminal, which last until the enumeration ends. True ends the search. */
  bool (*accept)(void *context, const Candidate *candidate);
  void *context;
} Enumeration;

typedef enum {
  ENUMERATION_ACCEPTED,
  ENUMERATION_COMPLETE, /* nothing up to the greatest cost was accepted */
  ENUMERATION_CUT,      /* by the budget, or by the limit on memory */
} EnumerationEnd;

EnumerationEnd grammar_enumerate(const Enumeration *enumeration);

Term candidate_term(Terms *terms, const Candidate *candidate);
