/* A sequence of moves with concrete inputs, run again on those alone. */
#pragma once
#include "analysis/conform/stage.h"

typedef struct {
  const ComponentMove *move;
  const char *const *arguments; /* NULL-terminated, as C; see tests_source.c for the names that they use */
  const Label *actions;         /* that happened, in order */
  size_t action_count, asked_count; /* the latter are the move's own, and come first */
} Act;

typedef struct {
  Act *acts;
  size_t count;
  Ending ending; /* of the last */
} Scenario;

/* For some inputs that meet the condition. NULL if the solver finds none. It lives as long as the component.
 */
const Scenario *scenario_play(Stage *stage, const Trace *word, Term condition);

/* "send(5)" */
char *act_to_c(const Act *act);

/* [{call, actions}] */
json_t *scenario_to_json(const Stage *stage, const Scenario *scenario);
