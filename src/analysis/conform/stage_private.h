#pragma once
#include "analysis/conform/stage.h"

typedef struct {
  const Action *action;
  Extent extent;
} Watch;

typedef struct {
  const Action *action;
  const Contract *guard; /* or NULL */
} Trigger;

/* Where a call with these arguments is the trigger's action. */
Term trigger_holds(const Component *component, const Trigger *trigger, const State *state,
                   const Term *arguments);

/* The component's code performs the action where the guard holds. False if that leaves the state no future.
 */
bool stage_emit(const Stage *stage, Search *search, State *state, Term guard, Label label);
