/* Preconditions under which a call achieves something. */
#pragma once
#include "analysis/infer/condition.h"

enum { MOST_PRECONDITIONS = 2 };

typedef struct {
  Phrase phrase;
  const char *warning; /* or NULL */
  bool guesses_extent; /* of a table that an input indexes */
} Precondition;

/* A goal whose formulas are known only where the call was followed to its end. */
Goal goal_of(const Study *study, Term wanted, Term allowed);

/* Finds at most `room`, best first, each of which some input satisfies. Returns how many. */
size_t preconditions_find(const Study *study, Goal goal, Budget *budget, Precondition *found, size_t room);

/* Adds `weakest` to the JSON object: true, false with the good input that it `excludes`, or null if we cannot
 * tell. */
void precondition_rate(const Study *study, Goal goal, Phrase precondition, Budget *budget, json_t *object);

/* What the function needs of its pointers so as not to fault. */
typedef struct {
  GPtrArray *requires; /* predicates */
  GPtrArray *written;  /* the locations among them that it writes, other than single objects */
} Buffers;

/* It and its answers live in the arena. `options` may be NULL. */
typedef struct BufferSearch BufferSearch;
BufferSearch *buffers_start(const Subject *subject, const Function *function, const CallOptions *options,
                            Arena *arena);

/* All that it has found so far, beyond the contract and `clauses`: a guess until it is checked. */
Buffers buffers_extend(BufferSearch *search, const char *clauses, Budget *budget);

/* Whether it had to follow paths singly. */
bool buffers_are_hard(const BufferSearch *search);

/* "KEYWORD A; KEYWORD B; " */
const char *clauses_text(const char *keyword, const GPtrArray *predicates, Arena *arena);

/* An empty array of pointers that lives in the arena. */
GPtrArray *texts_new(Arena *arena);
