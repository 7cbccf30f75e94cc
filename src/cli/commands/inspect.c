#include "analysis/inspect/inspect.h"
#include "cli/subject_options.h"
#include "report/text_inspect.h"

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  const SubjectOptions options = invocation_subject_options(invocation, arena);
  g_autoptr(Subject) subject =
      subject_open(invocation->operands[0], invocation->operands[1], terms, solver, &options, error);
  if (subject) json_array_append_new(invocation->results, inspect_subject(subject));
  return subject;
}

const Command command_inspect = {.name = "inspect",
                                 .operands = "BINARY [HEADER]",
                                 .summary = "List what a binary needs before it can be checked",
                                 .example = "proviso inspect libsensor.a sensor.h",
                                 .least_operands = 1,
                                 .most_operands = 2,
                                 .options = (const Option *const[]){&option_sysroot, &option_link,
                                                                    &option_setup, &option_device,
                                                                    &option_include, &option_define, NULL},
                                 .run = run,
                                 .write = text_inspect};
