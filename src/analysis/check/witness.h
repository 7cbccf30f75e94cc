/* Evidence for results: witnesses, and the words for what a call did. */
#pragma once
#include "analysis/check/obligations.h"
#include "base/result.h"

/* The plainest inputs on which the failure happens. The caller frees them. */
Model *witness_simplify(const Call *call, const Failure *failure, const Model *model, Budget *budget);

/* The inputs and effects of a replay, as C values. */
json_t *witness_describe(const Call *call, const Model *model, const Exploration *replay);

json_t *witness_value(const Call *call, const Model *model, const Type *type, Term value);

/* "it WHAT at PLACE" */
char *fate_describe(const Call *call, const Fate *fate);

/* Adds `globals`, and the assumption about those that were read. */
void globals_describe(json_t *result, const Call *call, const Exploration *found);
