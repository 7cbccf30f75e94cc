/* Unified diffs, which `patch -p1` applies where the command ran. */
#pragma once
#include "base/error.h"

/* Appends the diff that turns the file into `changed`; nothing if they are equal. */
bool diff_append(GString *diff, const char *path, const GString *changed, GError **error);
