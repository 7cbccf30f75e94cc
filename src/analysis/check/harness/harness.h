/* C programs that repeat a replayed call outside the engine. They need no header of the user's. */
#pragma once
#include "analysis/check/obligations.h"
#include "base/result.h"

/* Shows the failure, by a crash or by exit status 1. `finding` is its description. */
char *harness_reproducer(const Call *call, const Model *model, const Exploration *replay,
                         const Failure *failure, const json_t *finding);

/* Tests that reach the branches which `found` reached. */
char *harness_tests(const Call *call, const Exploration *found, Budget *budget);

/* Writes FOLDER/PREFIXname.c, and returns its path. */
char *harness_write(const char *folder, const char *prefix, const Call *call, const char *program,
                    GError **error);
