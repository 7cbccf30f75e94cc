/* A Büchi automaton for the runs that violate an assertion, built as far as it is used. */
#pragma once
#include "automata/search/question.h"

typedef struct Monitor Monitor;

enum { MONITOR_START };

Monitor *monitor_new(const Question *question, const Labels *labels);
void monitor_free(Monitor *monitor);

/* The states after a label, as a view that lasts until the next call. STATE_ERROR among them means that the
 * assertion is violated whatever follows. */
Numbers monitor_step(Monitor *monitor, LtsState state, Label label);

bool monitor_accepts(const Monitor *monitor, LtsState state);

/* Building pays with this effort. If that stops in the midst of a step, the monitor is spoilt for good. */
void monitor_set_effort(Monitor *monitor, Effort *effort);
bool monitor_is_spoilt(const Monitor *monitor);
