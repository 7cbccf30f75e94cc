#include "binary/linux/kernel_private.h"
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

static void open_standard_streams(Kernel *kernel) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    Inode *node = files_new_node(&kernel->files, (stream ? S_IFIFO : S_IFREG) | 0600);
    int flags = stream ? O_WRONLY : O_RDONLY;
    if (kernel->live) {
      node->device = DEVICE_HOST;
      node->host_descriptor = stream;
      fstat(stream, &node->status);
      flags = fcntl(stream, F_GETFL);
    } else if (stream) {
      node->device = stream == STDERR_FILENO ? DEVICE_LOG : DEVICE_NULL;
    }
    descriptor_open(kernel, (OpenFile){.source = node->id, .sink = node->id, .flags = MAX(flags, 0)});
  }
}

Kernel *kernel_new(const KernelOptions *options) {
  Kernel *kernel = g_new0(Kernel, 1);
  kernel->live = options->live;
  kernel->follows_child = options->follows_child;
  kernel->id = FIRST_PROCESS;
  kernel->parent = FIRST_PROCESS - 1;
  kernel->descriptors = g_array_new(false, true, sizeof(Descriptor));
  kernel->umask = S_IWGRP | S_IWOTH;
  kernel->complaints = g_string_new(NULL);
  files_init(&kernel->files, options->sysroot);
  signals_init(&kernel->signals);
  open_standard_streams(kernel);
  return kernel;
}

Kernel *kernel_fork(const Kernel *kernel) {
  Kernel *copy = g_memdup2(kernel, sizeof *kernel);
  files_copy(&copy->files, &kernel->files);
  descriptors_copy(copy, kernel);
  copy->signals.interrupted = g_array_copy(kernel->signals.interrupted);
  copy->complaints = g_string_new(kernel->complaints->str);
  return copy;
}

void kernel_clear_process(Kernel *kernel) {
  for (guint i = 0; i < kernel->descriptors->len; i++) descriptor_close(kernel, (int)i);
  g_array_unref(kernel->descriptors);
  g_array_unref(kernel->signals.interrupted);
}

void kernel_free(Kernel *kernel) {
  if (!kernel) return;
  kernel_clear_process(kernel);
  family_free(kernel->family);
  g_string_free(kernel->complaints, true);
  files_clear(&kernel->files);
  g_free(kernel);
}

static void serve(Kernel *kernel, Machine *machine, Outcome *outcome) {
  enum { ARM_FIRST_TIME64_CALL = 403 };
  const Arch *arch = machine->arch;
  outcome->syscall = machine->words[arch->syscall_number];
  Call call = {.kernel = kernel,
               .machine = machine,
               .word = arch->word_size,
               .outcome = outcome,
               .time_word = outcome->syscall >= ARM_FIRST_TIME64_CALL ? 8 : arch->word_size};
  for (size_t i = 0; i < G_N_ELEMENTS(call.arguments); i++)
    call.arguments[i] = machine->words[arch->syscall_arguments[i]];
  Handler *handler = syscall_handler(arch, outcome->syscall);
  kernel->is_waiting = false;
  const int64_t result = handler ? handler(&call) : call_unsupported(&call);
  kernel->has_timed_out = false;
  kernel->is_waiting = outcome->kind == OUTCOME_WAITING;
  kernel->waiting_at = outcome->stop;
  if (outcome->kind == OUTCOME_RUNNING && !call.keeps_registers)
    machine_set(machine, arch->syscall_result, value_word((uint64_t)(call.faulted ? -EFAULT : result)));
}

Outcome kernel_run(Kernel *kernel, Executor *executor, Machine *machine, const Observer *observer,
                   uint64_t instructions) {
  /* An alarm is noticed between slices. */
  enum { SLICE = 1 << 22 };
  const uint64_t start = machine->instructions;
  Outcome outcome = {.kind = OUTCOME_RUNNING};
  while (outcome.kind == OUTCOME_RUNNING && machine->instructions - start < instructions) {
    const uint64_t left = instructions - (machine->instructions - start);
    outcome.stop =
        kernel->is_waiting ? kernel->waiting_at : executor_run(executor, machine, observer, MIN(left, SLICE));
    switch (outcome.stop.kind) {
    case STOP_JUMPED: break;
    case STOP_SYSCALL: serve(kernel, machine, &outcome); break;
    case STOP_FAULT: signals_handle_fault(kernel, machine, &outcome); break;
    default: outcome.kind = OUTCOME_STOPPED;
    }
    if (outcome.kind == OUTCOME_RUNNING) signals_deliver(kernel, machine, &outcome);
    family_schedule(kernel, machine, &outcome);
  }
  return outcome;
}

void kernel_time_out(Kernel *kernel) { kernel->has_timed_out = true; }

Outcome kernel_finish(Kernel *kernel, Executor *executor, Machine *machine, const Observer *observer,
                      uint64_t instructions) {
  enum { TIME_OUT_LIMIT = 32 };
  const uint64_t start = machine->instructions;
  for (unsigned time_outs = 0;; time_outs++) {
    const uint64_t left = instructions - MIN(instructions, machine->instructions - start);
    const Outcome outcome = kernel_run(kernel, executor, machine, observer, left);
    if (outcome.kind != OUTCOME_WAITING || !outcome.may_time_out || time_outs == TIME_OUT_LIMIT)
      return outcome;
    kernel_time_out(kernel);
  }
}

int64_t kernel_clock(const Kernel *kernel, const Machine *machine) {
  const int64_t start = 1700000000 * NANOSECONDS;
  return kernel->live ? g_get_real_time() * 1000
                      : start + kernel->time_waited + (int64_t)machine->instructions;
}

void kernel_random(Kernel *kernel, uint8_t *bytes, size_t size) {
  if (kernel->live && getrandom(bytes, size, 0) == (ssize_t)size) return;
  for (size_t i = 0; i < size; i++) {
    kernel->random_state =
        kernel->random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    bytes[i] = (uint8_t)(kernel->random_state >> 56);
  }
}

bool outcome_is_crash(const Outcome *outcome) {
  const int signal = outcome->kind == OUTCOME_KILLED ? outcome->status : 0;
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT ||
         signal == SIGTRAP;
}

static char *describe_fault(const Stop *stop, const Machine *machine) {
  const char *memory = memory_mapping(machine->memory, stop->address) ? "protected" : "unmapped";
  switch (stop->fault) {
  case FAULT_READ: return g_strdup_printf("reads %s memory", memory);
  case FAULT_WRITE: return g_strdup_printf("writes %s memory", memory);
  case FAULT_FETCH: return g_strdup("jumps to memory that is not code");
  case FAULT_ALIGNMENT: return g_strdup("makes a misaligned access");
  case FAULT_DIVISION: return g_strdup("divides by zero, or overflows a division");
  case FAULT_BREAKPOINT: return g_strdup("reaches a breakpoint");
  default: return g_strdup("executes an illegal instruction");
  }
}

static char *describe_unsupported(const Outcome *outcome, const Machine *machine) {
  if (outcome->stop.kind == STOP_FAULT) {
    g_autofree char *instruction = machine_disassemble(machine, outcome->stop.instruction, NULL);
    return g_strdup_printf("reaches the unsupported instruction `%s`", instruction);
  }
  const char *name = linux_syscall_name(machine->arch, outcome->syscall);
  return name ? g_strdup_printf("makes the unsupported system call %s", name)
              : g_strdup_printf("makes the unknown system call %" PRIu64, outcome->syscall);
}

char *outcome_describe(const Outcome *outcome, const Machine *machine) {
  switch (outcome->kind) {
  case OUTCOME_RUNNING: return g_strdup("is still running");
  case OUTCOME_STOPPED: return g_strdup("is stopped");
  case OUTCOME_WAITING: return g_strdup("waits for what will never come");
  case OUTCOME_EXITED: return g_strdup_printf("exits with status %d", outcome->status);
  case OUTCOME_UNSUPPORTED: return describe_unsupported(outcome, machine);
  case OUTCOME_KILLED: break;
  }
  if (outcome->stop.kind == STOP_FAULT) return describe_fault(&outcome->stop, machine);
  if (outcome->status == SIGABRT) return g_strdup("aborts");
  const char *name = sigabbrev_np(outcome->status);
  return name ? g_strdup_printf("is killed by SIG%s", name)
              : g_strdup_printf("is killed by signal %d", outcome->status);
}

const char *kernel_complaints(const Kernel *kernel) { return kernel->complaints->str; }

static Inode *as_input(Inode *node, Content content) {
  inode_set_content(node, content);
  node->is_input = true;
  return node;
}

void kernel_add_file(Kernel *kernel, const char *path, Content content) {
  as_input(files_create(&kernel->files, path, S_IFREG | 0644), content);
}

void kernel_set_input(Kernel *kernel, Content content) {
  const OpenFile *file = descriptor_file(kernel, STDIN_FILENO);
  if (file && file->source) as_input(files_node(&kernel->files, file->source), content);
}

void kernel_set_network(Kernel *kernel, Content content) {
  kernel->network = as_input(files_new_node(&kernel->files, S_IFSOCK | 0777), content)->id;
}

void kernel_set_display(Kernel *kernel, int socket) {
  Inode *node = files_new_node(&kernel->files, S_IFSOCK | 0777);
  node->device = DEVICE_HOST;
  node->host_descriptor = socket;
  kernel->display = node->id;
}

NetworkUse kernel_network_use(const Kernel *kernel) { return kernel->network_use; }
bool kernel_uses_display(const Kernel *kernel) { return kernel->uses_display; }
bool kernel_input_ran_out(const Kernel *kernel) { return kernel->input_ran_out; }

GBytes *kernel_read_file(Kernel *kernel, const char *path) {
  Location location;
  if (files_locate(&kernel->files, kernel->files.current, path, true, &location) || !location.node)
    return NULL;
  GBytes *bytes = S_ISREG(location.node->status.st_mode) ? inode_bytes(location.node) : NULL;
  return bytes ? g_bytes_ref(bytes) : NULL;
}
