/* A model of Linux without threads. The program may read the host's files. Whatever it
 * writes, creates or removes changes only this model, and its sockets lead only to what is given here. */
#pragma once
#include "binary/image/image.h"
#include "binary/machine/executor.h"

typedef struct Kernel Kernel;

typedef struct {
  const char *sysroot; /* or NULL. A path is sought there first, and then on the host */

  /* The program has the host's standard streams, clock and randomness, its waits take real time, and it may
   * start other programs. Such a kernel cannot be forked. Otherwise its input is empty, its output is
   * dropped, and every run is the same. */
  bool live;

  /* A program that is not live goes on as the child when it forks. Otherwise that is unsupported. */
  bool follows_child;
} KernelOptions;

Kernel *kernel_new(const KernelOptions *options);
Kernel *kernel_fork(const Kernel *kernel);
void kernel_free(Kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)

/* No mapping is placed within this distance after the stack. It holds a set-up's heap, and the stack and heap
 * of a symbolic call. */
enum { KERNEL_STACK_BYTES = 8 << 20, KERNEL_ROOM_AFTER_STACK = 100 << 20 };

/* Maps a program and its loader into an empty machine, as execve does. The lists are NULL-terminated. */
bool kernel_execute(Kernel *kernel, Machine *machine, const Image *program, const char *const *arguments,
                    const char *const *environment, GError **error);

/* The command that runs a file which starts with #!, given the script's own; NULL for any other file. */
GStrv script_command(GBytes *file, const char *path, const char *const *command);

/* Where the program's own code starts, after its loader's. */
uint64_t kernel_entry(const Kernel *kernel);

/* What AT_HWCAP says of the processor. */
uint64_t kernel_capabilities(const Arch *arch);

typedef enum {
  OUTCOME_RUNNING, /* it has used up its instructions */
  OUTCOME_STOPPED, /* at a hook, by the observer or by a term, as `stop` says */
  OUTCOME_WAITING, /* for input; running it again repeats the system call */
  OUTCOME_EXITED,
  OUTCOME_KILLED,
  OUTCOME_UNSUPPORTED, /* we lack an instruction or a system call, as `stop` says */
} OutcomeKind;

typedef struct {
  OutcomeKind kind;
  Stop stop;
  int status;        /* the exit status, or the signal that killed it */
  uint64_t syscall;  /* the number of the last one */
  bool may_time_out; /* the wait has an end, which kernel_time_out brings about */
} Outcome;

/* Runs for about `instructions`, serving system calls and delivering signals. Arguments of system calls are
 * taken at their words. `observer` may be NULL. */
Outcome kernel_run(Kernel *kernel, Executor *executor, Machine *machine, const Observer *observer,
                   uint64_t instructions);
void kernel_time_out(Kernel *kernel);

/* The same where no more input will come: waits that have an end reach it, unless that is all the program
 * does. */
Outcome kernel_finish(Kernel *kernel, Executor *executor, Machine *machine, const Observer *observer,
                      uint64_t instructions);

/* Whether it was killed by a signal that means a fault or an abort, and not, say, by its own alarm. */
bool outcome_is_crash(const Outcome *outcome);

/* "reads unmapped memory", "aborts", "makes the unsupported system call clone" */
char *outcome_describe(const Outcome *outcome, const Machine *machine);

/* The end of what a program that is not live wrote to standard error. */
const char *kernel_complaints(const Kernel *kernel);

/* Bytes for the program to read. */
typedef struct {
  GBytes *bytes;
  const Term *terms; /* NULL, or one for each byte; they must outlive the kernel and its forks */
} Content;

/* Copies `size` bytes, which the content must have, into mapped memory. */
void content_store(Content content, uint64_t offset, Memory *memory, uint64_t address, uint64_t size);

/* Makes a file in the model, and any folders above it. */
void kernel_add_file(Kernel *kernel, const char *path, Content content);
void kernel_set_input(Kernel *kernel, Content content);

/* What the first peer sends: one that connects, is connected to, or sends a datagram. */
void kernel_set_network(Kernel *kernel, Content content);

/* How the program reached that peer. */
typedef struct {
  bool is_used, is_client, is_datagram, is_ipv6;
  bool is_awaited; /* it has listened for one, whether or not there is any */
  uint16_t port;
} NetworkUse;
NetworkUse kernel_network_use(const Kernel *kernel);

/* Lets a connection to an X display be this socket of the host, which stays the caller's. */
void kernel_set_display(Kernel *kernel, int socket);
bool kernel_uses_display(const Kernel *kernel);

/* Whether the program has read to the end of any Content. */
bool kernel_input_ran_out(const Kernel *kernel);

/* A regular file as the program would see it, or NULL. */
GBytes *kernel_read_file(Kernel *kernel, const char *path);

/* "write", or NULL for a number that we do not know. */
const char *linux_syscall_name(const Arch *arch, uint64_t number);

/* Each path that a program in the engine has looked up on the host, whether it was there or not. The caller
 * frees the list alone. */
GList *kernel_host_paths(void);
