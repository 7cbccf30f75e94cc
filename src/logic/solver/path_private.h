#pragma once
#include "logic/solver/solver.h"
#include "logic/term/node.h"

/* Each link holds one conjunct. */
struct Path {
  const Path *parent;
  Term constraint;
  size_t length;
};

/* Appends to a GArray of Term the parts of which the formula is the conjunction, other than truth. */
void list_conjuncts(Terms *terms, Term formula, GArray *conjuncts);

const Path *path_extend(Terms *terms, Arena *arena, const Path *path, Term constraint);

/* A new GArray of the constraints that `path` adds to `prefix`, oldest first. */
GArray *path_constraints(const Path *path, const Path *prefix);
