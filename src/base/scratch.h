/* Folders for the files that helper programs exchange. However a run ends, it leaves none behind. */
#pragma once
#include "base/error.h"

typedef struct Scratch Scratch;

Scratch *scratch_new(GError **error);

/* Removes the folder and all in it. */
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* The path of `name` in the folder. It lives as long as the folder. */
const char *scratch_path(Scratch *scratch, const char *name);

/* The folder that holds all of this run's scratch folders. It need not exist yet. A process that forks calls
 * this first, so that it and its children share one. */
const char *scratch_root(void);

bool scratch_holds(const char *path);

/* Between fork and exec: the root is not removed before the program and its own children have ended. */
void scratch_hold_across_exec(void);
