/* The least and greatest value of an integer, and ACSL that says so. */
#pragma once
#include "base/arena.h"
#include "contract/type.h"
#include "logic/solver/solver.h"

/* As bit patterns, of at most 64 bits. An undecided query only widens them. */
Interval bounds_on(Terms *terms, Solver *solver, const Path *path, Term value, bool is_signed);

/* NULL if the type says as much. */
const char *bounds_text(Arena *arena, Terms *terms, const char *subject, const Type *type, Interval bounds);
const char *bound_text(Arena *arena, Terms *terms, const Type *type, uint64_t bits);
