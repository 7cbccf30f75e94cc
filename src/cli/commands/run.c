#include "binary/linux/program_setup.h"
#include "cli/output.h"
#include "cli/subject_options.h"
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* Our caller is to see what it would see of the program. */
static void die_by(int signal_number) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Terms) terms = terms_new();
  const KernelOptions options = {.sysroot = option_text(invocation, &option_sysroot), .live = true};
  const char *source = option_text(invocation, &option_setup);
  g_autoptr(GBytes) setup =
      source ? setup_compile(source, invocation->operands[0], options.sysroot, error) : NULL;
  if (source && !setup) return false;
  g_autoptr(Program) program =
      setup_start(setup, invocation->operands, (const char *const *)environ, terms, &options, error);
  if (!program || (setup && (!program_run_to_main(program, error) || !setup_run(program, setup, error))))
    return false;
  /* The model raises it in the program instead. */
  signal(SIGPIPE, SIG_IGN);
  const Outcome outcome = kernel_run(program->kernel, program->executor, program->machine, NULL, UINT64_MAX);
  invocation->status = outcome.kind == OUTCOME_EXITED ? outcome.status : STATUS_UNKNOWN;
  const bool killed = outcome.kind == OUTCOME_KILLED;
  if (outcome.kind != OUTCOME_EXITED && !(killed && outcome.status == SIGPIPE)) {
    g_autofree char *description = program_describe(program, &outcome);
    text_line(&(Text){.stream = stderr}, 0, "proviso: %s %s", invocation->operands[0], description);
  }
  if (killed) die_by(outcome.status);
  return true;
}

const Command command_run = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "Run a program inside the engine; what it writes to files stays in memory",
    .example = "proviso run -- sha256sum README.md",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){&option_sysroot, &option_setup, NULL},
    .run = run,
};
