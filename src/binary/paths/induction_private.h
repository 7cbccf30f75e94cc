/* Induction over a loop. Its state after k more iterations is guessed as a function of k, with fresh
 * variables for what has no closed form, under an invariant. One iteration from that state must then give the
 * guess at k + 1. */
#pragma once
#include "binary/paths/paths_private.h"

enum { MOST_VARYING = 1200 };

typedef enum { IN_REGISTER, IN_MEMORY, IN_DRAWN, IN_INSTRUCTIONS } Home;

/* In the order in which they are tried. */
typedef enum {
  GUESS_AFFINE,  /* initial + k * stride */
  GUESS_DERIVED, /* what the previous iteration computed from k alone */
  GUESS_FREE,
} Guess;

/* Something that the loop changes. */
typedef struct {
  Home home;
  uint64_t where; /* a slot or an address */
  unsigned width;
  Guess guess;
  unsigned live_width; /* the bits above are zero */
  unsigned derivations;
  uint64_t stride;
  Term initial, general;
  Term unknown; /* GUESS_FREE: the variable in `general` */
} Varying;

enum { LADDER = 5 };

typedef struct {
  Term holds;
  Term weaker[LADDER]; /* what to try in turn if it fails, up to the first NO_TERM */
  Term step; /* NO_TERM, or what an iteration must show for `holds` to carry over; then it is true at first */
} Lemma;

typedef enum {
  WRITES_ANYTHING, /* to whole buffers */
  WRITES_STRETCH,  /* anything, to stretches that grow with k */
  WRITES_FILL,     /* what follows from k, to those */
} WriteGuess;

typedef struct {
  Search *search;
  const State *start;
  Terms *terms;
  Term count;        /* k */
  Array first_array; /* this and later arrays, and variables later than `count`, belong to one iteration */
  GArray *varying;   /* Varying */
  GArray *lemmas;    /* Lemma */
  WriteGuess write_guess;
  GArray *ranges; /* Write: what the iterations so far did to the caller's memory */
} Induction;

/* One iteration. */
typedef struct {
  const Path *path; /* on which it began */
  const Write *writes;
  State *after; /* NULL if nothing comes round */
  GPtrArray *left;
  GArray *stores; /* Extent: those to the program's own memory, which show how wide its variables are */
  size_t first_fate, first_touch;
} Iteration;

/* induction.c. Takes the state. False if those that come round cannot be one state with the same heap and
 * frame. */
bool iteration_run(const Induction *induction, State *state, bool is_probe, Iteration *iteration);

/* For a state that should not come round. It still may where the general iteration was cut short and this one
 * is not, and those paths are cut. */
void iteration_run_last(const Induction *induction, State *state, Iteration *iteration);

void iteration_discard(const Induction *induction, Iteration *iteration);

/* varying.c */
Term induction_at(const Induction *induction, Term term, Term count);
bool induction_is_local(const Induction *induction, Term term);

/* Whether it is the variable of a free value. */
bool induction_is_unknown(const Induction *induction, Term term);

/* How much the term grows in the first iteration, on some inputs: its stride, if it has one. */
int64_t induction_growth(const Induction *induction, Term term);

Term varying_value(const Varying *varying, const State *state);
void varying_generalise(const Induction *induction, State *state);

/* Adds what else the iteration changed, and weakens the guesses that it refutes. Returns whether they all
 * held. */
bool varying_revise(Induction *induction, const Iteration *iteration);

/* For a loop that writes to the caller's memory: what it last loaded is seldom needed, and costly to prove.
 */
void varying_forget_loads(Induction *induction);

/* sweeps.c: the same for the caller's memory. */
void sweeps_generalise(const Induction *induction, State *state, Term count);
void sweeps_guess(Induction *induction, const Iteration *iteration);
Answer sweeps_revise(Induction *induction, const Iteration *iteration);

/* lemmas.c */

/* The term with the values after an iteration, or with NULL the first ones. */
Term induction_values(const Induction *induction, Term term, const State *after);

/* That the condition, a term over k, held for every earlier count. */
Term induction_always(const Induction *induction, Term condition);

/* What a term reads anew in each iteration. */
typedef struct {
  bool memory, device;
} Sources;
Sources induction_sources(const Induction *induction, Term term);

void lemmas_propose(Induction *induction, Term holds, Term step);
void lemmas_guess(Induction *induction, const Iteration *iteration);

/* Drops those that an iteration does not keep, given all of them. Returns whether it kept them all. */
bool lemmas_revise(Induction *induction, const Iteration *iteration);

/* Drops only those that are easy to refute, until none is. */
void lemmas_sift(Induction *induction, const Iteration *iteration);

/* Drops those about unknowns that no longer stand for anything. */
void lemmas_forget_replaced(Induction *induction);

/* accumulators.c: lemmas for a free value, given what the iteration makes of it. */
void accumulators_guess(Induction *induction, const Varying *varying, Term next);

/* polling.c: whether it is up to a device when the loop ends. An iteration comes round where `goes_on` holds.
 */
bool induction_polls(const Induction *induction, const Iteration *iteration, Term goes_on);

/* ending.c: whether the count cannot reach its largest value, or some measure falls. A loop that polls a
 * device is assumed to end, and the search lists that. */
bool induction_ends(const Induction *induction, const Iteration *iteration);
