/* Compares two versions of a library, function by function, each in a worker of its own. */
#pragma once
#include "analysis/compare/equivalence.h"
#include "base/store.h"

typedef struct {
  Subject *old, *new;
  const char *const
      *selectors;    /* NULL-terminated; with none, all that the header declares and the old one has */
  const char *given; /* NULL, or an ACSL predicate, for the functions that have its names */
  unsigned jobs;
  double seconds; /* for each function; 0 for no limit */
  uint64_t units;
  Store store;
} Versions;

/* Appends a result for each function, in order. */
bool compare_versions(const Versions *versions, json_t *results, GError **error);

/* The function's contract, with `given`, unless that is NULL, as one more precondition. */
const Contract *contract_given(ContractFile *file, const char *function, const char *given, GError **error);

/* Whether one contract can describe functions of both. */
bool subjects_share_target(const Subject *a, const Subject *b, GError **error);
