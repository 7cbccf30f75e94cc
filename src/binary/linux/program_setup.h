/* A C file whose `void setup(void)` runs in a whole program, just before `main`. */
#pragma once
#include "binary/linux/program.h"

#define SETUP_PATH "/proviso/setup.so"

/* The file as a shared library for the program, which must be dynamic. */
GBytes *setup_compile(const char *path, const char *program, const char *sysroot, GError **error);

/* program_start, with the library preloaded unless it is NULL. */
Program *setup_start(GBytes *library, const char *const *command, const char *const *environment,
                     Terms *terms, const KernelOptions *options, GError **error);

/* Calls `setup` in a program that was started so and has reached `main`. */
bool setup_run(Program *program, GBytes *library, GError **error);
