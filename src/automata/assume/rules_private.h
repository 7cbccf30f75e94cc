#pragma once
#include "automata/assume/reasoning.h"

/* A group of parts that a rule treats as one component. None of them can reach ERROR. */
typedef struct {
  Network *network;
  const char *name;
  Alphabet *alphabet;
  Alphabet *later;  /* the alphabet of the sides after it */
  Alphabet *gained; /* the labels that refinement has added to its assumptions, for any property */
  Lts *assumption;  /* the last that was made about its environment, or NULL */
} Side;

/* That at least two sides together keep a property, which is deterministic and complete. */
typedef struct {
  Reasoning *reasoning;
  Side *sides;
  size_t count;
  const Part *property;
} Goal;

CheckOutcome prove_asymmetric(const Goal *goal, Trace *counterexample);
CheckOutcome prove_symmetric(const Goal *goal, Trace *counterexample);
CheckOutcome prove_by_abstraction(const Goal *goal, Trace *counterexample);

/* Can the network reach ERROR beside one more process? */
CheckOutcome find_error_with(const Network *network, const Lts *lts, Effort *effort, Trace *trace);

/* Can it, where the labels of `alphabet` come only as they do in `word`? */
CheckOutcome find_error_along(const Network *network, const Trace *word, const Alphabet *alphabet,
                              Effort *effort, Trace *trace);

/* Checks <A> M <P> for a conjecture A and a network of M and P, as a teacher's review. */
Reply review_first_premise(const Goal *goal, size_t side, const Network *guarded, const Lts *conjecture,
                           Trace *counterexample);

/* Interleaves `other` into `failing`, if that has the labels of `shared` as the start of `other` has them. */
bool trace_weave(Trace *failing, const Trace *other, const Alphabet *shared);

/* For two traces that weave on the labels of `observed`, but not on all of `shared`: adds to `observed` the
 * labels at which they last differ. */
void widen_alphabet(const Goal *goal, size_t side, const Trace *failing, const Trace *other,
                    const Alphabet *shared, Alphabet *observed);

void add_learner_counts(Reasoning *reasoning, const Learner *learner);

/* Adds a step to the explanation, if one is wanted. The automaton and the trace may be NULL. */
void explain_step(const Goal *goal, size_t side, const Lts *automaton, const Trace *trace, const char *format,
                  ...) G_GNUC_PRINTF(5, 6);
