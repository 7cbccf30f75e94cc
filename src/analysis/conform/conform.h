/* Checks code against the assumption and property of a design. */
#pragma once
#include "analysis/check/subject.h"
#include "analysis/conform/protocol.h"
#include "base/result.h"

typedef struct {
  const char *other;         /* NULL, or the binary that is to keep the assumption */
  const char *object;        /* or NULL */
  const char *const *errors; /* NULL-terminated */
  const char *tests;         /* NULL, or the C file to write */
  unsigned depth;
} ConformRequest;

/* Appends the results that docs/conform.md describes. For a pair, the first sums up the others. */
bool conform_check(Subject *subject, const Protocol *protocol, const ConformRequest *request, Budget *budget,
                   json_t *results, GError **error);
