/* A first look at a delivery: what stands between it and a verdict, and which option deals with each thing.
 */
#pragma once
#include "analysis/check/subject.h"
#include "base/result.h"

/* The result that docs/inspect.md describes. The subject may have no contracts. */
json_t *inspect_subject(Subject *subject);
