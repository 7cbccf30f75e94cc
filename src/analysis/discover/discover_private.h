#pragma once
#include "analysis/discover/discover.h"
#include "analysis/infer/precondition.h"

typedef struct {
  const char *name, *assumes, *ensures;
} Behavior;

/* A contract as text. It all lives in one arena. */
typedef struct {
  Arena *arena;
  GPtrArray *requires, *ensures;
  GPtrArray *assigns; /* NULL for no such clause */
  GArray *behaviors;  /* complete and disjoint */
  bool is_exact;      /* it leaves the function no freedom */
} Draft;

/* request.c: puts the expressions in the function's own names. False, with an error, if one makes no sense
 * for it. */
bool request_fit(Subject *subject, const Function *function, DiscoverRequest *request, GError **error);

/* draft.c */
Draft draft_new(Arena *arena);
const char *draft_text(const Draft *draft);

void draft_describe(const Draft *draft, const Contract *prototype, json_t *result);

/* confirm.c: removes what trials refute or the plain checker does not confirm, and returns the last result;
 * NULL if the precondition is empty. The study is of the draft's precondition. */
json_t *draft_confirm(Draft *draft, const Study *study, Subject *subject, const Function *function,
                      Budget *budget);

/* effects.c: a precondition, always true, that makes inputs of the declared globals that the function uses.
 */
const char *effects_name_globals(const Study *study, Arena *arena);

/* Of Extent: the other variables that it reads, whose values after loading say nothing of later calls. */
GArray *effects_hidden_state(const Study *study, Arena *arena);

/* Whether it changes state that the study takes as the loader left it, so that later calls may differ. */
bool effects_rest_on_first_call(const Study *study);

/* Sets the draft's `assigns`, and returns the Quantities that it changes, each with its final value as its
 * term. */
GArray *effects_find(const Study *study, const Buffers *buffers, Draft *draft, Budget *budget);

/* values.c: a few postconditions, each of which fixes the output, and one of which always holds. */
typedef struct {
  Phrase guarantee;
  const char *value; /* NULL unless it is an equation: the other side */
} Case;

/* Of Case; empty if there are no such few. */
GArray *values_find(const Study *study, const Quantity *output, Budget *budget);

/* patterns.c: postconditions that the grammar would reach too late, and constants that the compiler has
 * hidden. */
GArray *patterns_for(const Study *study, const Quantity *output);
GArray *patterns_constants(const Study *study, const Quantity *output);

/* cases.c: adds exactly what the output is. False if that is not short. */
bool cases_add(const Study *study, const Quantity *output, Draft *draft, Budget *budget);

/* aliases.c: the same where the pointers are separated. `clauses` are those of the study. */
bool aliases_add(const Study *study, const char *clauses, const Quantity *output, Draft *draft,
                 Budget *budget);

/* transcript.c: adds the code's own formula, if it is short. False unless that says what the output always
 * is. */
bool transcript_add(const Study *study, const Quantity *output, Draft *draft, Budget *budget);

/* facts.c: add simple things that hold. */
void facts_add(const Study *study, const Quantity *output, Draft *draft, Budget *budget);
void facts_add_for_buffers(const Study *study, const Buffers *buffers, Draft *draft, Budget *budget);

/* deviation.c: adds a bound on the distance of the result from the formula, and returns the result's `error`,
 * or NULL. */
json_t *deviation_add(const Study *study, const char *formula, Draft *draft, Budget *budget);
