#include "cli/subject_options.h"
#include "base/containers.h"

const Option option_sysroot = {.name = "sysroot",
                               .kind = OPTION_TEXT,
                               .argument = "DIR",
                               .help = "where the target's libraries and headers are"};
const Option option_link = {.name = "link",
                            .kind = OPTION_TEXT,
                            .argument = "FILE",
                            .help = "also load this archive, object or library"};
const Option option_setup = {.name = "setup",
                             .kind = OPTION_TEXT,
                             .argument = "FILE.c",
                             .help = "run this file's setup() before each function, or before main"};
const Option option_device = {.name = "device",
                              .kind = OPTION_TEXT,
                              .argument = "ADDRESS:SIZE",
                              .help = "each read of these addresses gives a fresh value"};
const Option option_replace = {.name = "replace",
                               .kind = OPTION_TEXT,
                               .argument = "FUNCTION",
                               .help = "use this callee's contract in place of its code"};
const Option option_include = {.name = "include-dir",
                               .letter = 'I',
                               .kind = OPTION_TEXT,
                               .argument = "DIR",
                               .help = "look for headers here"};
const Option option_define = {.name = "define",
                              .letter = 'D',
                              .kind = OPTION_TEXT,
                              .argument = "NAME[=VALUE]",
                              .help = "define a macro"};
const Option option_unwind = {.name = "unwind",
                              .kind = OPTION_INTEGER,
                              .argument = "N",
                              .initial = G_STRINGIFY(DEFAULT_UNWIND),
                              .least = 1,
                              .most = 1e7,
                              .help = "follow a loop whose end depends on the inputs this often"};
const Option option_max_bytes = {.name = "max-bytes",
                                 .kind = OPTION_INTEGER,
                                 .argument = "N",
                                 .initial = G_STRINGIFY(DEFAULT_MAX_BYTES),
                                 .least = 1,
                                 .most = 1e9,
                                 .help = "where no proof covers every length, try buffers up to this size"};

const Option option_no_summaries = {
    .name = "no-summaries", .help = "follow scanning loops and string functions character by character"};

const char *const *invocation_compiler_flags(const Invocation *invocation, Arena *arena) {
  GPtrArray *flags = arena_list(arena);
  const Option *const options[] = {&option_include, &option_define};
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    for (const char *const *value = option_list(invocation, options[i]); *value; value++)
      g_ptr_array_add(flags, arena_printf(arena, "-%c%s", options[i]->letter, *value));
  return (const char *const *)flags->pdata;
}

SubjectOptions invocation_subject_options(const Invocation *invocation, Arena *arena) {
  return (SubjectOptions){.sysroot = option_text(invocation, &option_sysroot),
                          .setup = option_text(invocation, &option_setup),
                          .links = option_list(invocation, &option_link),
                          .flags = invocation_compiler_flags(invocation, arena),
                          .devices = option_list(invocation, &option_device),
                          .replaced = option_list(invocation, &option_replace),
                          .are_bounds_fixed = option_given(invocation, &option_unwind) ||
                                              option_given(invocation, &option_max_bytes),
                          .no_summaries = option_given(invocation, &option_no_summaries),
                          .certify = option_given(invocation, &option_certificate),
                          .list_code = option_given(invocation, &option_html),
                          .unwind = (unsigned)option_integer(invocation, &option_unwind),
                          .max_bytes = (uint64_t)option_integer(invocation, &option_max_bytes)};
}
