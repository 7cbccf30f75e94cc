#pragma once
#include "analysis/check/call.h"
#include <jansson.h>

/* The instructions around the culprit, or the start of the called function if that is 0: a list of {place,
 * text}, one of which has `culprit`. */
json_t *listing_describe(const Call *call, uint64_t culprit);
