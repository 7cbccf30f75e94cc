/* Verifies an architecture from its components' contracts and binaries. */
#pragma once
#include "analysis/check/subject.h"
#include <jansson.h>

typedef struct {
  SubjectOptions subject; /* a component's own keys take precedence */
  const char *cache;      /* a folder, or NULL for none */
  unsigned jobs;
  unsigned steps; /* how far a search follows feedback */
  double seconds; /* for each obligation; 0 for no limit */
  uint64_t units;
  bool recommends;
} SystemOptions;

/* Appends the results that docs/system.md describes: the system's, and then one for each obligation. */
bool system_verify(const char *path, const SystemOptions *options, json_t *results, GError **error);
