/* Rewrites a query in the light of its own conjuncts. */
#pragma once
#include "logic/solver/outline_private.h"

/* A formula with the same solutions as that of the outline, which has been propagated. */
Term simplify(const Outline *outline);
