#pragma once
#include "analysis/interface/abstraction.h"
#include "analysis/interface/precision.h"

typedef struct {
  Case how;
  uint32_t target;
  Answer is_must; /* unknown until it is asked */
} Transition;

/* All that one move does from one abstract state. */
typedef struct {
  const ComponentMove *move;
  uint32_t source;
  Term fails, escapes;
  bool returns, is_too_wide, is_excused;
  bool is_confirmed;       /* an exact run has shown that it fails */
  Answer must_fail;        /* unknown until it is asked */
  Transition *transitions; /* none if it may fail or escape */
  size_t count;
} Fan;

struct Abstraction {
  Component *component;
  Precision *precision;
  unsigned unwind, refinements;
  uint64_t allowance; /* of the budget, for one call */
  bool was_exceeded;
  GHashTable *tolerated; /* Methods */

  /* The graph, which a refinement discards. State 0 is the initial one. */
  Arena *arena;
  Interner *state_keys, *fan_keys;
  GArray *states;
  GPtrArray *fans;

  /* The latest doubt: the Transitions that led to it, newest first, and the condition of its last move. */
  GPtrArray *trail;
  Fan *suspect;
  Term alarm;
  bool alarm_is_escape;
};

Fan *abstraction_fan(Abstraction *abstraction, uint32_t state, Label label);
bool abstraction_must_fail(const Abstraction *abstraction, Fan *fan);
bool abstraction_must_take(const Abstraction *abstraction, const Fan *fan, Transition *transition);
