/* Checks that a probabilistic specification strongly simulates a product of parts. */
#pragma once
#include "base/budget.h"
#include "base/result.h"

typedef enum { REFINES_AUTO, REFINES_MONOLITHIC, REFINES_AGAR, REFINES_LEARN } RefinesMethod;

typedef struct {
  const char *specification;
  const char *const *parts; /* NULL-terminated paths; at least one */
  RefinesMethod method;
  size_t memory; /* in bytes; 0 for half of what there is */
  Budget *budget;
} RefinesOptions;

/* The result, whose members docs/refines.md lists, or NULL for bad input. */
json_t *refines_check(const RefinesOptions *options, GError **error);
