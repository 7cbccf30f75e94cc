/* Proof obligations as SMT-LIB files, for another solver to confirm. An analysis gives them as `certificate`,
 * a list of {name, smt} anywhere in a result, where each script must be unsatisfiable. */
#pragma once
#include "base/result.h"

/* Writes each script to a file in the folder, and puts its path in the result as `script`. Sets *count. */
bool certificates_write(json_t *results, const char *folder, size_t *count, GError **error);
