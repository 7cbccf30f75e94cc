/* The options of every command that reads binaries, or C. */
#pragma once
#include "analysis/check/subject.h"
#include "cli/command.h"

extern const Option option_sysroot, option_link, option_setup, option_device, option_replace, option_include,
    option_define, option_unwind, option_max_bytes, option_no_summaries;

#define SUBJECT_OPTIONS                                                                                      \
  &option_sysroot, &option_link, &option_setup, &option_device, &option_replace, &option_include,            \
      &option_define, &option_unwind, &option_max_bytes, &option_no_summaries

/* -I and -D, each as one word; NULL-terminated. */
const char *const *invocation_compiler_flags(const Invocation *invocation, Arena *arena);

SubjectOptions invocation_subject_options(const Invocation *invocation, Arena *arena);
