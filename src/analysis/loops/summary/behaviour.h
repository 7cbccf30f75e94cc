/* All that a loop does, as terms over its inputs, for strings of every length. */
#pragma once
#include "analysis/loops/variable.h"
#include "binary/paths/search.h"
#include "binary/paths/string_terms.h"

enum { EXIT_WIDTH = 8 };

typedef struct {
  Arena *arena;
  Terms *terms;
  Solver *solver;
  Array memory;
  unsigned width; /* of an address */
  const Variable *variables;
  size_t count, exit_count;
  Term inputs[MOST_VARIABLES]; /* solver variables; `before` is what the code ahead of the loop makes of them
                                */

  Term before[MOST_VARIABLES], after[MOST_VARIABLES]; /* `after` only for what is observed */
  Term exit;              /* 0 if it ends or breaks, or else which exit it takes, from 1 */
  Term domain;            /* the inputs on which a summary must agree */
  Term context;           /* NO_TERM, or the conditions under which the code reaches the loop */
  const GArray *touches;  /* Touch: what it reads */
  GPtrArray *scans;       /* the binders in those terms, as GUINT_TO_POINTER(id) */
  GPtrArray *assumptions; /* sentences: what the domain leaves out */
} Behaviour;

/* With fresh inputs, and nothing known yet. */
Behaviour *behaviour_new(Arena *arena, Terms *terms, Solver *solver, unsigned width,
                         const Variable *variables, size_t count);

/* A world in which the behaviour's pointers are valid. It lives as long as the arena. */
World *behaviour_world(const Behaviour *behaviour, Process *process);

/* Follows the call that `start` has entered, and returns its one fate. NULL, with a reason, unless it always
 * returns and has no effect. */
const Fate *behaviour_follow(Behaviour *behaviour, State *start, Budget *budget, const Exploration **found,
                             const char **reason);

/* Once the terms are filled in: lists the scans, and narrows the domain to what C allows. */
void behaviour_complete(Behaviour *behaviour, const Exploration *found);

/* Whether the term rests on a value that the loop builds up, such as a hash, for which there is no closed
 * form. */
bool behaviour_carries(const Behaviour *behaviour, Term term);

/* A variable of the term that is no input, such as the count of a general iteration; NO_TERM if it has none.
 */
Term behaviour_other_variable(const Behaviour *behaviour, Term term);

/* Where the variable's value after the loop matters. */
Term behaviour_cares(const Behaviour *behaviour, size_t variable);

/* That these values are those which the loop leaves, wherever they matter. */
Term behaviour_matches(const Behaviour *behaviour, Term exit, const Term *values);

Strings behaviour_strings(const Behaviour *behaviour);

static inline Term behaviour_scan(const Behaviour *behaviour, size_t position) {
  return (Term){GPOINTER_TO_UINT(behaviour->scans->pdata[position])};
}

/* The scan's test, on an index at which every byte that it reads is this one. */
Term scan_test_on(Terms *terms, Term scan, uint8_t byte);

/* reads.c: that the summary reads the byte, and the loop does not show it to be valid. */
Term behaviour_overreads(const Behaviour *loop, const Behaviour *summary, Term address);

/* classes.c: an equal term. NO_TERM stays as it is. */
Term simplify_classes(Terms *terms, Term term);
