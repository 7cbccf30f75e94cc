#pragma once
#include "analysis/interface/component.h"

/* A condition on the method's free arguments, as ACSL: as ranges or flags where it speaks of one integer. */
char *guard_text(const Component *component, const Method *method, Term guard);
