/* Finds a wrapper that makes one function replace another, or shows that the grammar holds none. */
#pragma once
#include "analysis/check/subject.h"
#include "base/result.h"

typedef struct {
  const char *wanted_file, *wanted;   /* a binary, or a header whose contract is what is wanted */
  const char *binary, *at_hand;       /* with a NULL `at_hand`, every function of the binary is a candidate */
  const char *wanted_header, *header; /* the first is unused for a contract */
  const char *given;                  /* NULL, or an ACSL predicate over the wanted function's parameters */
  SubjectOptions options;
  unsigned jobs;
} AdaptRequest;

/* The result that docs/adapt.md describes, or NULL for bad input. */
json_t *adapt_function(const AdaptRequest *request, Budget *budget, GError **error);
