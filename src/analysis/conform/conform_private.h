#pragma once
#include "analysis/conform/conform.h"
#include "analysis/conform/stage.h"

typedef struct {
  const Protocol *protocol;
  const ConformRequest *request;
  Arena *arena;
  Budget *budget;
  Component *first, *other; /* the latter may be NULL */
} Conforming;

/* conform.c */

/* It lives as long as the arena. `subject` may be NULL, after an error. */
Component *conform_open(const Conforming *conforming, Subject *subject, GError **error);

/* Whether the action is one that the component's code performs, and its environment does not ask for. */
bool component_performs(const Component *component, const Action *action);

/* Whether it does either. `component` may be NULL. */
bool component_takes_part(const Component *component, const Action *action);

/* These spend that share of the budget, and append a result. */
bool conform_judge(const Conforming *conforming, Stage *stage, const char *name, double share,
                   json_t *results, GError **error);
bool conform_alone(const Conforming *conforming, Component *component, Rule assumption, Rule property,
                   double share, json_t *results, GError **error);

/* pair.c */
bool pair_open(Conforming *conforming, GError **error);
bool pair_check(const Conforming *conforming, json_t *results, GError **error);

/* Whether the action is a call by one of the two of the other. */
bool pair_crosses(const Conforming *conforming, const Action *action);
