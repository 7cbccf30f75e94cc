/* One function under one precondition: what it does, the words in which to say so, and inputs to try.
 * Candidates are ACSL text from the start, so what is tested is exactly what is shown. */
#pragma once
#include "analysis/check/checker.h"
#include "analysis/check/summary.h"
#include "analysis/infer/quantity.h"
#include "logic/synthesis/synthesis.h"

/* ACSL, with its meaning over the call's inputs. The text is NULL if there is no such phrase. */
typedef struct {
  const char *text;
  Term term;
} Phrase;

enum { SAMPLE_COUNT = 256 };

#define NO_PHRASE ((Phrase){NULL, NO_TERM})

typedef struct {
  Subject subject; /* a view of the caller's, with the smaller bounds that suit guessing */
  Terms *terms;
  Solver *solver;
  Arena *arena; /* holds every text */
  const Contract *contract;
  Call *call;
  Summary *summary;
  const Path *path;   /* the precondition */
  GArray *inputs;     /* Quantity */
  GArray *constants;  /* int64_t, from the contract and the code */
  GPtrArray *samples; /* Model, on the path */
} Study;

/* `clauses`, such as "requires x > 0;", are added to those in the subject's file. NULL, with an error, if
 * they are malformed or the call cannot be made. `options` may be NULL. */
Study *study_new(Subject *subject, const Function *function, const char *clauses, const CallOptions *options,
                 Budget *budget, GError **error);
Study *study_without_samples(Subject *subject, const Function *function, const char *clauses,
                             const CallOptions *options, Budget *budget, GError **error);

/* With no summary either, and inputs that have no `after`: enough for trials. */
Study *study_of_inputs(Subject *subject, const Function *function, const char *clauses,
                       const CallOptions *options, GError **error);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

static inline const Quantity *study_input(const Study *study, size_t position) {
  return &g_array_index(study->inputs, Quantity, position);
}

/* Its text is NULL unless the function returns a number. */
Quantity study_result(const Study *study);

/* A predicate as a precondition, and as a postcondition. */
Phrase study_condition(const Study *study, const char *format, ...) G_GNUC_PRINTF(2, 3);
Phrase study_guarantee(const Study *study, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Its inputs and constants, on the precondition. */
Sampling study_sampling(const Study *study);

/* Bytes of the caller's memory before the call, as a `source`. */
Term study_read(const Study *study, Term address, uint64_t size);

/* Adds samples on which the formula holds. */
void study_sample(const Study *study, Term formula, size_t count, Budget *budget);

/* The samples on which it holds. The caller frees the array. */
GPtrArray *study_samples_where(const Study *study, Term formula);

size_t study_count(const Study *study, Term formula);

/* The one among those with the smallest numbers, or NULL. */
const Model *study_plainest(const Study *study, Term formula);

/* "scale(3, 4)", or with names where there are more inputs than parameters. */
const char *study_describe(const Study *study, const Model *model);

/* Can it hold under the precondition? `model` is as for solver_may_hold. */
Answer study_may_hold(const Study *study, Term formula, Budget *budget, const Model **model);

static inline bool study_proves(const Study *study, Term formula, Budget *budget) {
  return study_may_hold(study, term_not(study->terms, formula), budget, NULL) == ANSWER_NO;
}

/* A search where the formula holds. Its examples live as long as the study. */
Synthesis study_synthesis(const Study *study, Term formula, Budget *budget);

/* Whether the term can change with the input. */
bool study_mentions(const Study *study, Term term, const Quantity *input);

/* An array that lives as long as the study. */
GArray *study_array(const Study *study, size_t element_size);

const Contract *contract_with_clauses(Subject *subject, const Function *function, const char *clauses,
                                      GError **error);

/* The plain checker's result for the function with more clauses; NULL if nothing satisfies them. */
json_t *check_with_clauses(Subject *subject, const Function *function, const char *clauses,
                           CheckRequest request, Budget *budget);
json_t *check_with_contract(Subject *subject, const Function *function, const Contract *contract,
                            CheckRequest request, Budget *budget);

static inline bool result_confirms(const json_t *result) {
  return result && result_verdict(result) <= VERDICT_BOUNDED;
}
