/* Sequences of calls that cover the transitions of an assumption. */
#pragma once
#include "analysis/conform/scenario.h"

typedef struct {
  GPtrArray *scenarios;
  size_t covered; /* transitions */
} Suite;

/* Shortest first, until all are covered or the budget ends. It lives as long as the component. */
Suite suite_generate(Stage *stage);

/* A program that runs each scenario in a process of its own. */
char *suite_to_c(const Stage *stage, const Suite *suite, GError **error);
