/* What can be asked of a system, and the evidence for a violation. */
#pragma once
#include "automata/search/formula.h"
#include "automata/search/search.h"
#include "base/error.h"

/* Under fair choice, one of `actions` occurs infinitely often, provided that one of `condition` does. */
typedef struct {
  const char *name;
  Place place;
  const Alphabet *actions;
  const Alphabet *condition; /* or NULL */
  bool each;                 /* every one of `actions` must, and not just one */
} ProgressProperty;

/* The formula's positions are the actions of a run, without internal ones. A run that has no more of those
 * goes on with positions at which nothing happens. */
typedef struct {
  const char *name;
  Place place;
  const Formulas *formulas;
  Formula formula;
} Assertion;

typedef enum {
  QUESTION_SAFETY,
  QUESTION_DEADLOCK,
  QUESTION_PROGRESS,
  QUESTION_ASSERTION,
  QUESTION_KINDS
} QuestionKind;

typedef struct {
  QuestionKind kind;
  ProgressProperty progress;
  Assertion assertion;
  bool fair_choice; /* an assertion need not hold of runs that shun a choice which they meet for ever */
  bool has_gaps;    /* actions that the assertion does not name may have been left out of the system */
} Question;

/* A zeroed witness is empty. */
typedef struct {
  Trace trace;
  bool is_lasso;       /* the violation lies in what comes after the trace */
  Trace cycle;         /* what then repeats; empty if the run stops */
  Alphabet *terminal;  /* for progress, the actions that can still occur; or NULL */
  uint64_t *state;     /* for deadlock and progress, where the trace ends; or NULL */
  bool needs_fairness; /* an assertion holds, but only under fair choice */
} Witness;

void witness_clear(Witness *witness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Witness, witness_clear)

/* Answers questions by searching a whole system. What it has explored serves the next question too. */
typedef struct Explorer Explorer;

/* The system and labels must outlive it. */
Explorer *explorer_new(System *system, const Labels *labels);
void explorer_free(Explorer *explorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explorer, explorer_free)

/* After an unknown outcome, asking again goes on from where the effort stopped. */
CheckOutcome explorer_decide(Explorer *explorer, const Question *question, Effort *effort, Witness *witness);

/* Would deciding it explore nothing more? */
bool explorer_knows(const Explorer *explorer, const Question *question);

/* Explores every state, past any violation. */
bool explorer_exhaust(Explorer *explorer, Effort *effort);

/* Of the search that the last call used. */
SearchTally explorer_tally(const Explorer *explorer);
