/* SMT-LIB terms, read into ours. */
#pragma once
#include "contract/contract.h"

/* One term over the variables. One of sort Bool has width 1. `origin` names the text in errors.
 * A variable is a bit-vector of its value's width, or a float or Bool if it has a `type` that says so.
 * NO_TERM, with an error, if the text is malformed or goes beyond bit-vectors and floats. */
Term smt_read_term(Terms *terms, const char *text, const Parameter *variables, size_t count,
                   const char *origin, GError **error);
