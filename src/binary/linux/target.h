/* The system for which a binary was built: where its C library is, and how to compile for it. */
#pragma once
#include "binary/image/image.h"

/* `given`, or for another processor than ours Debian's folder for cross-compiling, or NULL. */
const char *target_sysroot(const Arch *arch, const char *given);

typedef struct {
  const Image *image;
  const char *sysroot;               /* or NULL */
  const char *loader, *libc;         /* a path in the target and a soname; NULL for bare metal */
  const char *const *compiler_flags; /* NULL-terminated */
} Target;

Target target_of(Image *image, const char *sysroot, Arena *arena);

/* The host's path of one of the target's own libraries, or NULL. */
const char *target_library(const Target *target, const char *name, Arena *arena);
