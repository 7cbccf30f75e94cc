#pragma once
#include "analysis/interface/component.h"

/* arguments.c: the caller's side of the memory. */

/* Maps the object and reserves the buffers, before the snapshot is used. */
bool arguments_lay_out(Component *component, const Type *object, GError **error);
bool arguments_plan(Component *component, Method *method, GError **error);

/* Maps fresh buffers into the state, and fills in one term for each parameter. */
void arguments_supply(Component *component, Method *method, unsigned position, State *state, Term *arguments);

/* Whether a faulting address may be the fault of the buffers that we supply, and not of the component. */
bool arguments_may_cause(const Component *component, const Method *method, const Fate *fate);

/* imports.c */
uint64_t imports_add_callback(Component *component, const Type *function);
