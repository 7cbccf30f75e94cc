/* The globals that functions can read and write, in any call and not only the first.
 * A footprint is an object with `globals`, as a result of the checker is. */
#pragma once
#include "analysis/check/subject.h"
#include <jansson.h>

enum { LARGEST_LOOSENED = 1 << 20 }; /* in bytes, of a global that is given arbitrary values */

/* An object from names to footprints: those in `known`, which may be NULL, and those of the functions that
 * are named and that the binary has. */
json_t *footprints_survey(Subject *subject, const char *const *names, json_t *known);

/* `member` is "read", "written" or "complete". */
const json_t *globals_in(const json_t *footprint, const char *member);
Extent global_extent(const json_t *global);
bool footprint_writes(const json_t *footprint, Extent extent);

/* Adds what the other reads and writes. */
void footprint_merge(json_t *result, const json_t *other);

/* Whether one of them holds all of it. */
bool extents_cover(const GArray *extents, Extent extent);

/* Returns whether it is new. */
bool extents_add(GArray *extents, Extent extent);
