/* The automata engine, kept apart because it too has systems, components and parts. */
#pragma once
#include "analysis/check/subject.h"
#include "base/result.h"

/* The results of `verify` for a target of an FSP file, which may be NULL for its default. */
json_t *model_verify(const char *path, const char *target, unsigned jobs, Budget *budget, GError **error);

/* As the options of `conform`. */
typedef struct {
  const char *model, *assumption, *property, *other, *object;
  const char *const *actions;
} Design;

/* The results of `conform`. */
json_t *model_conform(Subject *subject, const Design *design, Budget *budget, GError **error);
