/* Angluin's L*, with Rivest and Schapire's analysis of counterexamples, for prefix-closed languages.
 *
 * A conjecture is a deterministic automaton that refuses the words outside it. One whose initial state is
 * ERROR holds no word at all. No word is asked about twice, nor after a prefix of it was refused. */
#pragma once
#include "automata/lts/lts.h"
#include <jansson.h>

typedef enum { REPLY_NO, REPLY_YES, REPLY_UNKNOWN } Reply;

typedef struct {
  void *context;

  /* Is the word in the language? */
  Reply (*member)(void *context, const Trace *word);

  /* Will this conjecture do? With REPLY_NO, fills the empty `counterexample` with a word that the conjecture
   * has on the wrong side. Only learner_run() asks this. */
  Reply (*review)(void *context, const Lts *conjecture, Trace *counterexample);
} Teacher;

typedef struct {
  uint64_t queries; /* that reached the teacher */
  uint64_t cached;  /* that the cache answered */
  uint64_t conjectures;
} LearnerCounts;

typedef struct Learner Learner;

/* Copies the teacher and the alphabet. The effort must outlive the learner. */
Learner *learner_new(const Teacher *teacher, const Alphabet *alphabet, Effort *effort);
void learner_free(Learner *learner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Learner, learner_free)

/* Conjectures and refines until the teacher is content. Returns NULL once a
 * reply is unknown or the effort stops. */
Lts *learner_run(Learner *learner);

/* Takes a counterexample that came later, before the learner runs again. It fails, too, on a word that the
 * last conjecture already has right. */
bool learner_refine(Learner *learner, const Trace *counterexample);

LearnerCounts learner_counts(const Learner *learner);

/* Sets a result's `membership_queries`, `cached_queries` and `conjectures`. */
void learner_counts_report(LearnerCounts counts, json_t *result);
