/* The time and memory that work on automata may take. A function that is given an Effort gives up, with NULL
 * or an unknown outcome, once that has stopped. */
#pragma once
#include "base/budget.h"
#include <stddef.h>

typedef enum { STOP_NONE, STOP_BUDGET, STOP_MEMORY, STOP_ALLOWANCE } EffortStop;

/* A zeroed effort has no limits. Work counts in steps, each about as dear as following one transition. */
typedef struct Effort {
  Budget *budget;       /* or NULL */
  size_t memory;        /* in bytes, for the whole process; 0 for no limit */
  uint64_t allowance;   /* in steps; 0 for no limit */
  struct Effort *whole; /* pays for this one's steps, and holds the budget and memory limit in its place */

  uint64_t steps, steps_paid;
  uint64_t largest; /* the most states that any one search held */
  EffortStop stop;
} Effort;

/* A memory limit of 0 stands for effort_default_memory(). */
Effort effort_start(Budget *budget, size_t memory);

/* A trial that may take `allowance` steps of `whole`. Using them up does not stop `whole`. */
Effort effort_trial(Effort *whole, uint64_t allowance);

/* These return false once the effort has stopped. */
bool effort_spend(Effort *effort, uint64_t steps);
bool effort_may_allocate(Effort *effort, size_t bytes);

void effort_note_states(Effort *effort, uint64_t states);

/* Such as "the memory limit was reached". */
const char *effort_reason(const Effort *effort);

/* Half of the memory that this process can have. */
size_t effort_default_memory(void);
