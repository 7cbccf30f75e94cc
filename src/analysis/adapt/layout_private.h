/* A problem, while it is being made. */
#pragma once
#include "analysis/adapt/adapt_private.h"

/* Temporaries lie at fixed addresses while we search, well away from the caller's objects. */
enum { LARGEST_OBJECT = 256, TEMPORARIES = 0x20000000, CLEARANCE = 0x1000000 };

typedef struct {
  Problem *problem;
  const Contract *wanted, *at_hand;
  Substitution *into; /* from the inputs of the function at hand to the holes */
} Layout;

/* Gives the problem its sources, objects and holes. Returns the wrapper's result. */
Term lay_out(const Layout *layout);

/* The byte at an address, where the objects of one kind lie over other memory. */
Term overlaid(const Problem *problem, ObjectKind kind, Term address, Term byte);

/* A term of the function at hand, over the holes. `read_for_at_hand` is the part of that for memory. */
Term adapted(const Layout *layout, Term term);
ReadReplacer read_for_at_hand;
