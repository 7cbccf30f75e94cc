#include "binary/linux/program.h"
#include "base/file.h"
#include "binary/linux/target.h"
#include <inttypes.h>
#include <string.h>

/* Above the start of the largest programs, and a few seconds' work. */
enum { INSTRUCTION_LIMIT = 200000000 };
enum { INTERCEPTION_COST = 100 }; /* in instructions */

Program *program_new(const Arch *arch, Terms *terms, const KernelOptions *options) {
  KernelOptions rooted = *options;
  rooted.sysroot = target_sysroot(arch, options->sysroot);
  return g_memdup2(
      &(Program){kernel_new(&rooted), machine_new(arch, terms), executor_new(arch), modules_new(), {0}},
      sizeof(Program));
}

void program_free(Program *program) {
  if (!program) return;
  g_ptr_array_unref(program->modules);
  executor_free(program->executor);
  machine_free(program->machine);
  kernel_free(program->kernel);
  g_free(program);
}

Program *program_start(const char *const *command, const char *const *environment, Terms *terms,
                       const KernelOptions *options, GError **error) {
  g_autofree char *found = strchr(command[0], '/') ? NULL : g_find_program_in_path(command[0]);
  const char *path = found ? found : command[0];
  g_autoptr(GBytes) bytes = file_map(path, error);
  if (!bytes) return NULL;
  g_auto(GStrv) interpreted = script_command(bytes, path, command);
  g_autoptr(Image) image =
      interpreted ? image_open(interpreted[0], error) : image_from_bytes(path, bytes, error);
  if (!image) return NULL;
  g_autoptr(Program) program = program_new(image->arch, terms, options);
  if (!kernel_execute(program->kernel, program->machine, image,
                      interpreted ? (const char *const *)interpreted : command, environment, error))
    return NULL;
  return g_steal_pointer(&program);
}

char *program_describe(Program *program, const Outcome *outcome) {
  modules_scan(program->modules, program->kernel, program->machine);
  g_autofree char *what = outcome_describe(outcome, program->machine);
  if (outcome->kind == OUTCOME_EXITED) return g_steal_pointer(&what);
  g_autofree char *where = modules_describe(program->modules, program->machine, outcome->stop.instruction);
  const Stop *stop = &outcome->stop;
  if (stop->kind != STOP_FAULT || stop->fault > FAULT_FETCH) return g_strdup_printf("%s at %s", what, where);
  return g_strdup_printf("%s (0x%" PRIx64 ") at %s", what, stop->address, where);
}

static bool is_at_hook(const Outcome *outcome) {
  return outcome->kind == OUTCOME_STOPPED && outcome->stop.kind == STOP_HOOK;
}

/* Runs past the interceptor's hooks. False if it fails. */
static bool run_intercepted(const Program *program, uint64_t address, Outcome *outcome, GError **error) {
  Machine *machine = program->machine;
  const Interceptor *interceptor = &program->interceptor;
  for (const uint64_t end = machine->instructions + INSTRUCTION_LIMIT;;) {
    *outcome = kernel_finish(program->kernel, program->executor, machine, NULL,
                             end - MIN(end, machine->instructions));
    const uint64_t hook = machine->pc;
    if (!is_at_hook(outcome) || hook == address || !interceptor->serve) return true;
    const Interception interception = interceptor->serve(interceptor->context, error);
    if (interception == INTERCEPTION_FAILED) return false;
    if (interception == INTERCEPTION_RETURNED) {
      machine->instructions += INTERCEPTION_COST;
    } else if (executor_step(program->executor, machine, NULL, 1).kind != STOP_JUMPED) {
      /* The kernel is to meet the same fault. */
      executor_unhook(program->executor, hook);
      machine->pc = hook;
    }
  }
}

bool program_run_to(Program *program, uint64_t address, GError **error) {
  Outcome outcome;
  executor_hook(program->executor, address);
  const bool has_run = run_intercepted(program, address, &outcome, error);
  executor_unhook(program->executor, address);
  if (!has_run || is_at_hook(&outcome)) return has_run;
  g_autofree char *description = program_describe(program, &outcome);
  g_autofree char *complaints = g_strstrip(g_strdup(kernel_complaints(program->kernel)));
  if (outcome.kind == OUTCOME_RUNNING)
    return error_set(error, "never returns: after %d instructions it %s", INSTRUCTION_LIMIT, description);
  return error_set(error, "%s%s%s", description, *complaints ? ": " : "", complaints);
}

/* Start-up code hands `main` to the C library as a first argument, within a few blocks. 0 if it does not. */
static uint64_t find_main(const Program *program) {
  enum { BLOCK_LIMIT = 8 };
  const Module *module = modules_at(program->modules, program->machine->pc);
  const ImageSymbol *symbol = module ? image_find(module->image, "main", NULL) : NULL;
  if (symbol) return module->bias + symbol->value;
  g_autoptr(Machine) scout = machine_fork(program->machine);
  for (unsigned i = 0;
       i < BLOCK_LIMIT && executor_step(program->executor, scout, NULL, SIZE_MAX).kind == STOP_JUMPED; i++) {
    const uint64_t argument = machine_argument(scout, 0).word;
    if (modules_at(program->modules, argument) == module &&
        memory_allows(scout->memory, argument, 1, MAY_EXECUTE))
      return argument;
  }
  return 0;
}

bool program_run_to_main(Program *program, GError **error) {
  if (!program_run_to(program, kernel_entry(program->kernel), error)) return false;
  modules_scan(program->modules, program->kernel, program->machine);
  const uint64_t start = find_main(program);
  return !start || program_run_to(program, start, error);
}

/* In the range that the M profile keeps for external devices, and above what Linux maps on ARM. */
uint64_t program_return_address(const Arch *arch) { return UINT64_C(0xdffffff0) | arch->microcontroller; }

bool program_call(Program *program, uint64_t function, const Value *arguments, size_t count, GError **error) {
  const uint64_t end = program_return_address(program->machine->arch);
  machine_call(program->machine, function, arguments, count, end);
  return program_run_to(program, end, error);
}

bool program_ask(const Program *program, uint64_t function, const Value *arguments, size_t count,
                 uint64_t *answer) {
  g_autoptr(Machine) machine = machine_fork(program->machine);
  Program fork = *program;
  fork.machine = machine;
  const bool returned = program_call(&fork, function, arguments, count, NULL);
  *answer = machine_result(machine).word;
  return returned;
}

bool program_resolve(const Program *program, uint64_t *address) {
  const Value arguments[] = {value_word(kernel_capabilities(program->machine->arch)), value_word(0)};
  return program_ask(program, *address, arguments, G_N_ELEMENTS(arguments), address);
}
