/* The parts of a term from which guards and predicates are made. */
#pragma once
#include "logic/term/term.h"

/* Its distinct variables and reads. */
GArray *term_leaves(const Terms *terms, Term term);

/* Its distinct subterms that are truth values and not constants, outermost first. */
GArray *term_conditions(const Terms *terms, Term term);

/* Whether a truth value is something else than a connective of others. */
bool term_is_atom(const Terms *terms, Term condition);
