/* The options of the commands that follow sequences of calls. */
#pragma once
#include "cli/subject_options.h"

extern const Option option_object, option_error, option_depth;

#define PROTOCOL_OPTIONS                                                                                     \
  &option_sysroot, &option_link, &option_setup, &option_device, &option_include, &option_define,             \
      &option_call_unwind, &option_object, &option_error, &option_depth

/* --unwind, with a lower default, since each function is run many times. */
extern const Option option_call_unwind;

SubjectOptions invocation_protocol_options(const Invocation *invocation, Arena *arena);

extern const Option option_action;

/* Reads a header for this machine, where there is no binary to say otherwise. The arena owns it. */
ContractFile *invocation_read_header(const Invocation *invocation, const char *path, Terms *terms,
                                     Arena *arena, GError **error);
