/* A function of a binary, called on every input that its contract admits.
 * The inputs are the contract's own parameter variables and its `before` array. */
#pragma once
#include "analysis/check/subject.h"
#include "binary/paths/search.h"

typedef struct {
  Term given;             /* NO_TERM, or a further precondition in the contract's terms */
  const Term *arguments;  /* NULL, or what is passed for each parameter in place of its variable */
  const GArray *loosened; /* NULL, or Extents of the program's memory that start with arbitrary bytes */
  bool is_measured;       /* every instruction counts, so no library function is skipped */
  bool is_hard; /* merged paths are known to outlast the budget, so they are followed singly at once */
  bool trusts_pointers; /* as in World */
} CallOptions;

typedef struct {
  Subject *subject;
  Function function;
  CallOptions options;
  Arena *arena;

  /* NULL, or why the call cannot be made. Then nothing below is valid. */
  const char *obstacle;

  World *world;
  State *start; /* has entered the function; its path is the precondition, which may be unsatisfiable */
  const Term *arguments; /* for each parameter */

  /* Extent: globals that the contract does not name, but that its pointers may reach. Those that are read
   * start as the loader left them, and those that are only written start with any bytes. */
  GArray *aliased, *overwritten;

  GPtrArray *assumptions;
  Substitution *before;
  GArray *bindings;
} Call;

/* `options` may be NULL. */
Call *call_new(Subject *subject, const Function *function, const CallOptions *options);
void call_free(Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

/* What a term of the contract means at the start of the call. */
Term call_before(const Call *call, Term term);

/* The bytes at an address at the start of the call, as one value. */
Term call_read_before(const Call *call, Term address, size_t size);

/* What it means on a fate that returned. */
Term call_after(const Call *call, const Fate *fate, Term term);

typedef struct {
  unsigned unwind;
  uint64_t max_bytes; /* longer buffers, unless their length is fixed, are a cut fate; 0 for no bound */
  bool induction, summaries, singly;
  bool is_wary; /* with summaries: give up soon if none is made */
  bool placed;  /* each buffer lies at one address, and its others are a cut fate */
} Bounds;

/* For the last resort. */
Bounds single_paths(const Call *call);

/* This may give the call a new world and start. Explorations must be freed before their call. */
Exploration *call_explore(Call *call, Bounds bounds, Budget *budget);

/* Runs the call on the model's inputs alone. */
Exploration *call_replay(const Call *call, const Model *model, Budget *budget);

/* As a valid span must be, unless it is empty. */
Term span_is_aligned(Terms *terms, Term base, Term size, unsigned alignment);
