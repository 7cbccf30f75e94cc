/* Helper programs, such as clang and dot. None outlives the process that runs it. */
#pragma once
#include "base/scratch.h"

/* Runs a NULL-terminated command, without a shell. If it fails, the error holds what it said; if it is
 * missing, the error names the Debian `package`. `output`, unless NULL, receives its standard output. */
bool tool_run(const char *const *command, const char *package, char **output, GError **error);

/* Likewise, for a program whose exit statuses up to `highest_status` are answers and not failures. */
bool tool_ask(const char *const *command, const char *package, int highest_status, char **output,
              GError **error);
