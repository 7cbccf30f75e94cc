/* Child processes. They take turns on the one machine, a system call or a slice at a time. */
#include "binary/linux/calls/calls_private.h"
#include <fcntl.h>
#include <sched.h>

#include <sys/wait.h>
#include <unistd.h>

enum { PROCESS_LIMIT = 256 };

/* A process that is not running. Its kernel shares the files of the one that is. */
typedef struct {
  Kernel kernel;
  Machine machine;
} Task;

typedef struct {
  int id, parent, status;
} Zombie;

struct Family {
  GQueue tasks;
  GArray *zombies;
  int last_id;
  unsigned idle_turns; /* since any process did something other than wait */
};

static void free_task(void *data) {
  Task *task = data;
  kernel_clear_process(&task->kernel);
  memory_free(task->machine.memory);
  g_free(task);
}

void family_free(Family *family) {
  if (!family) return;
  g_queue_clear_full(&family->tasks, free_task);
  g_array_unref(family->zombies);
  g_free(family);
}

bool family_has_others(const Kernel *kernel) { return kernel->family && kernel->family->tasks.length; }

Kernel *family_find(Kernel *kernel, int id) {
  for (const GList *link = kernel->family ? kernel->family->tasks.head : NULL; link; link = link->next)
    if (((Task *)link->data)->kernel.id == id) return &((Task *)link->data)->kernel;
  return kernel->id == id ? kernel : NULL;
}

/* Returns the one that was running. */
static Task *switch_to_next(Kernel *kernel, Machine *machine) {
  Task *task = g_queue_pop_head(&kernel->family->tasks);
  const Task running = {*kernel, *machine};
  *kernel = task->kernel;
  *machine = task->machine;
  machine->instructions = running.machine.instructions;
  *task = running;
  return task;
}

static void end_child(Kernel *kernel, Machine *machine, const Outcome *outcome) {
  const Zombie zombie = {kernel->id, kernel->parent,
                         outcome->kind == OUTCOME_EXITED ? W_EXITCODE(outcome->status, 0) : outcome->status};
  g_array_append_val(kernel->family->zombies, zombie);
  free_task(switch_to_next(kernel, machine));
  Kernel *parent = family_find(kernel, zombie.parent);
  if (parent) signal_raise(parent, SIGCHLD);
}

void family_schedule(Kernel *kernel, Machine *machine, Outcome *outcome) {
  if (!family_has_others(kernel) || outcome->kind == OUTCOME_UNSUPPORTED) return;
  Family *family = kernel->family;
  const bool has_ended = outcome->kind == OUTCOME_EXITED || outcome->kind == OUTCOME_KILLED;
  family->idle_turns = outcome->kind == OUTCOME_WAITING ? family->idle_turns + 1 : 0;
  /* When all have waited for a round, time passes for the first that can use it. After two, none can. */
  const unsigned round = family->tasks.length + 1;
  if (has_ended ? kernel->id == FIRST_PROCESS : family->idle_turns > 2 * round) return;
  if (has_ended)
    end_child(kernel, machine, outcome);
  else if (family->idle_turns > round && outcome->may_time_out)
    kernel_time_out(kernel);
  else
    g_queue_push_tail(&family->tasks, switch_to_next(kernel, machine));
  *outcome = (Outcome){.kind = OUTCOME_RUNNING};
}

static void suspend_parent(Call *call, int child) {
  Kernel *kernel = call->kernel;
  Task *parent = g_new(Task, 1);
  *parent = (Task){*kernel, *call->machine};
  parent->machine.memory = memory_fork(call->machine->memory);
  machine_set(&parent->machine, call->machine->arch->syscall_result, value_word((uint64_t)child));
  descriptors_share(kernel);
  kernel->signals.interrupted = g_array_copy(kernel->signals.interrupted);
  g_queue_push_tail(&kernel->family->tasks, parent);
}

/* A child of vfork gets a copy of the memory too. */
int64_t sys_clone(Call *call) {
  Kernel *kernel = call->kernel;
  Machine *machine = call->machine;
  const uint64_t flags = call->arguments[0], stack = call->arguments[1];
  const bool is_thread = flags & (CLONE_FILES | CLONE_THREAD) || (flags & CLONE_VM && !(flags & CLONE_VFORK));
  if (is_thread || !(kernel->live || kernel->follows_child)) return call_unsupported(call);
  if (kernel->live && !kernel->family)
    kernel->family =
        g_memdup2(&(Family){.zombies = g_array_new(false, false, sizeof(Zombie)), .last_id = kernel->id},
                  sizeof(Family));
  if (kernel->live && kernel->family->tasks.length >= PROCESS_LIMIT) return -EAGAIN;
  const int child = kernel->live ? ++kernel->family->last_id : kernel->id + 1;
  if (kernel->live) suspend_parent(call, child);
  kernel->parent = kernel->id;
  kernel->id = child;
  kernel->signals.pending = 0;
  kernel->signals.alarm = 0;
  if (stack) machine_set(machine, machine->arch->stack_pointer, value_word(stack));
  if (flags & CLONE_CHILD_SETTID)
    call_store(call, call->arguments[machine->arch->processor == PROCESSOR_X86_64 ? 3 : 4], sizeof child,
               (uint64_t)child);
  return 0;
}

static bool has_child(const Kernel *kernel, int wanted) {
  for (const GList *link = kernel->family->tasks.head; link; link = link->next) {
    const Kernel *other = &((const Task *)link->data)->kernel;
    if (other->parent == kernel->id && (wanted <= 0 || other->id == wanted)) return true;
  }
  return false;
}

int64_t sys_wait4(Call *call) {
  const Kernel *kernel = call->kernel;
  const int wanted = call_int(call, 0);
  if (!kernel->family) return -ECHILD;
  for (guint i = 0; i < kernel->family->zombies->len; i++) {
    const Zombie zombie = g_array_index(kernel->family->zombies, Zombie, i);
    if (zombie.parent != kernel->id || (wanted > 0 && zombie.id != wanted)) continue;
    g_array_remove_index(kernel->family->zombies, i);
    if (call->arguments[1])
      call_store(call, call->arguments[1], sizeof zombie.status, (uint64_t)zombie.status);
    return zombie.id;
  }
  return !has_child(kernel, wanted) ? -ECHILD : call_int(call, 2) & WNOHANG ? 0 : call_block(call);
}

static GStrv load_strings(Call *call, uint64_t list) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (uint64_t address; list && !call->faulted && (address = call_load(call, list, call->word));
       list += call->word) {
    g_autofree char *text = call_string(call, address);
    if (text) g_strv_builder_add(builder, text);
  }
  return g_strv_builder_end(builder);
}

static int64_t replace_image(Call *call, const Image *image, GStrv arguments, GStrv environment) {
  Kernel *kernel = call->kernel;
  if (!image || image->arch->processor != call->machine->arch->processor) return -ENOEXEC;
  g_autoptr(Machine) fresh = machine_new(image->arch, call->machine->terms);
  const AddressSpace before = kernel->space;
  if (!kernel_execute(kernel, fresh, image, (const char *const *)arguments, (const char *const *)environment,
                      NULL)) {
    kernel->space = before;
    return -ENOEXEC;
  }
  const Machine old = *call->machine;
  *call->machine = *fresh;
  *fresh = old;
  call->machine->instructions = old.instructions;
  call->keeps_registers = true;
  for (guint i = 0; i < kernel->descriptors->len; i++)
    if (g_array_index(kernel->descriptors, Descriptor, i).close_on_exec) descriptor_close(kernel, (int)i);
  signals_forget_handlers(&kernel->signals);
  return 0;
}

int64_t sys_execve(Call *call) {
  if (!call->kernel->live) return call_unsupported(call);
  Inode *node;
  const int failure = call_find(call, AT_FDCWD, call->arguments[0], 0, &node);
  if (failure) return failure;
  g_autofree char *path = call_string(call, call->arguments[0]);
  g_auto(GStrv) arguments = load_strings(call, call->arguments[1]),
                environment = load_strings(call, call->arguments[2]);
  if (call->faulted || !*arguments) return -EINVAL;
  g_autoptr(GBytes) bytes = inode_permits(node, X_OK) ? kernel_read_file(call->kernel, path) : NULL;
  if (!bytes) return -EACCES;
  g_auto(GStrv) interpreted = script_command(bytes, path, (const char *const *)arguments);
  g_autoptr(GBytes) program =
      interpreted ? kernel_read_file(call->kernel, interpreted[0]) : g_bytes_ref(bytes);
  if (!program) return -ENOENT;
  g_autoptr(Image) image = image_from_bytes(interpreted ? interpreted[0] : path, program, NULL);
  return replace_image(call, image, interpreted ? interpreted : arguments, environment);
}
