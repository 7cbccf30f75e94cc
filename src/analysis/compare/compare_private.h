#pragma once
#include "analysis/compare/behaviour.h"
#include "analysis/compare/equivalence.h"
#include "base/containers.h"

/* Two behaviours, and what carries the second's terms over to the first's inputs. */
typedef struct {
  const Behaviour *reference, *other;
  Substitution *carry;
  const Path *domain; /* the inputs that both admit */
  Term probe,
      position; /* stand for any address of the caller's, and any place in the order of device accesses */
  const Model *model; /* NULL, or the inputs on which both were replayed */
  Arena *arena;
} Pair;

typedef enum {
  OBSERVED_FAULT,
  OBSERVED_RESULT,
  OBSERVED_MEMORY,
  OBSERVED_TEXT, /* a pointer to a constant string, in the caller's memory */
  OBSERVED_GLOBAL,
  OBSERVED_DEVICES
} ObservedKind;

/* One thing that a caller can see, in both functions, over the reference's inputs. */
typedef struct {
  ObservedKind kind;
  const char *name; /* of a global, or of the place of a text */
  Term reference, other;
  Term differs; /* where the reference returns */
} Observed;

typedef struct {
  GArray *items;          /* Observed */
  const char *blind_spot; /* NULL, or what could differ unseen */
  bool skips_padding;
} Observations;

/* One comparison, while it is being made. */
typedef struct {
  const Comparison *comparison;
  const GPtrArray
      *loosened;         /* NULL, or the names of globals that start with the same arbitrary bytes in both */
  const Bounds *general; /* NULL, or how to cover loops of any length, with more than they can do */
  Budget *budget;
  json_t *result;
  Call *reference, *other;
  Array private_memory;
  Pair pair;
} Check;

/* pair.c */
Call *pair_open_call(const Check *check, const Side *side);

/* Fills in the rest of a pair that has its behaviours. */
void pair_join(Check *check);
bool pair_relies_on_trust(const Pair *pair);

/* The same inputs, as the other call sees them. */
Model *pair_carry_model(const Check *check, const Model *model);

/* replay.c: weakens the check's result unless the observation is the same in both. */
void difference_decide(const Check *check, const Observed *observed);

/* observe.c. The pair's arena owns the result. */
Observations pair_observe(const Pair *pair);

/* An access to a device is one value: whether it writes, 7 bits of size, 64 of address and 64 of data. */
enum { DEVICE_ACCESS_WIDTH = 136 };

/* Appends the string, with its terminator, if all of it is in read-only memory. */
bool read_constant_string(const Machine *machine, uint64_t address, GString *text);

enum { LARGEST_GLOBAL = 4096 };

/* globals.c: the variable that holds an address, errno included, and the other binary's of that name and
 * size. */
bool global_match(const Subject *own, const Subject *foreign, uint64_t address, Symbol *ours, Symbol *theirs);

/* NULL unless the header declares it with that size. */
const Type *global_type(const Call *call, const char *name, size_t size);

/* identical.c */
bool calls_are_identical(const Call *reference, const Call *other);

/* difference.c: adds a finding, from a pair of replays. */
void difference_describe(json_t *result, const Comparison *comparison, const Pair *replays,
                         const Observed *observed, const Model *model);

/* region.c: adds `differs`, which says in ACSL where that holds. */
void region_describe(json_t *result, const Pair *pair, Term differs, Budget *budget);

/* equivalence.c: as equivalence_check, with the globals of these names holding the same arbitrary bytes in
 * both. */
json_t *equivalence_loosened(const Comparison *comparison, const GPtrArray *names, Budget *budget,
                             GError **error);
