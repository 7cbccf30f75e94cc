/* What becomes of a command's results: the reports that were asked for, and the exit status. */
#pragma once
#include "cli/command.h"

enum { STATUS_BY_VERDICTS = -1, STATUS_HOLDS, STATUS_VIOLATED, STATUS_BAD_INPUT, STATUS_UNKNOWN };

/* Before the work: reads the baseline, checks the names of the outputs, and makes the folders that they go
 * in. */
bool output_prepare(Invocation *invocation, GError **error);

/* Writes the reports, and settles invocation->status. */
bool output_results(Invocation *invocation, GError **error);
