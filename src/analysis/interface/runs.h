/* Sequences of moves, followed exactly: with symbolic arguments and no abstraction. */
#pragma once
#include "analysis/interface/component.h"

typedef struct {
  const Store *store;
  const Path *path;
} Run;

/* Where a sequence leads. */
typedef struct {
  unsigned length;
  GArray *runs; /* Run; none if the last move can be illegal */

  Term illegal;      /* where the last move is illegal, over the inputs of all positions */
  Ending fault;      /* one way in which it is */
  Term reached;      /* where it is made at all, if guards recall anything */
  bool returns;      /* on some inputs, it is legal */
  Term *results;     /* of the latest call of each method, or NO_TERM */
  bool is_shortened; /* some of its paths were not followed to their end */
} Reach;

static inline bool reach_is_illegal(const Reach *reach) { return reach->fault.kind == ENDING_ILLEGAL; }

/* Remembers the sequence that it followed last, since the next one mostly begins alike. */
typedef struct Follower Follower;

Follower *follower_new(Component *component);
void follower_free(Follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_free)

/* Follows the word to its end or to its first illegal move. The answer lasts until the next question, and is
 * NULL if the budget ended. */
const Reach *follower_follow(Follower *follower, const Trace *word);

/* How far an automaton is known to be right. */
typedef struct {
  enum { SURVEY_COMPLETE, SURVEY_BOUNDED, SURVEY_REFUTED } kind;
  unsigned depth; /* it is right about all sequences of at most this length */
} Survey;

/* Compares an automaton with the component on all sequences, shortest first, until `depth` or the budget's
 * end. With `permissive`, what it refuses must be illegal. Fills `counterexample` if it is refuted. */
Survey runs_survey(Component *component, const Lts *automaton, bool permissive, unsigned depth,
                   Trace *counterexample);
