/* Compares results with those of an earlier run, so that a build fails only on what has got worse. */
#pragma once
#include "report/text.h"

/* The results in a file that `command --json` wrote, by name. */
json_t *baseline_read(const char *path, const char *command, GError **error);

/* Returns {file, regressions: [{name, cause}], accepted: [{name, message, reason}], vanished: [name]}. Each
 * finding that the baseline has gets its reason as `accepted`, and each result that has got worse gets
 * `regressions`. */
json_t *baseline_compare(const json_t *baseline, const char *path, json_t *results);

/* What stays the same about a finding when lines, addresses and witnesses change. */
char *finding_identity(const json_t *finding);

void text_baseline(const Text *text, const json_t *comparison);
