#pragma once
#include "analysis/check/obligations.h"
#include <jansson.h>

/* Gives a result the `certificate` of report/certificate.h: for each clause, and for each other kind of
 * failure, the formula that says that it fails on some path; and one that says that the paths miss an input.
 */
void certificate_describe(json_t *result, const Call *call, const Exploration *found, const GArray *failures);
