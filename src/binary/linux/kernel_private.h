/* The kernel's state, and what the handlers of system calls share. Errors, signals and most flags have the
 * same numbers on all three processors, so the host's names serve. */
#pragma once
#include "binary/linux/files_private.h"
#include <errno.h>
#include <signal.h>

enum { FIRST_PROCESS = 4242, DESCRIPTOR_LIMIT = 1024, SIGNAL_COUNT = 64 };
#define NANOSECONDS INT64_C(1000000000)
#define FOREVER INT64_MAX

typedef struct {
  int family, type; /* both 0 for what is no socket */
  bool is_listening, is_client;
  uint16_t port; /* in network order; a client's is its peer's */
} Socket;

/* What an epoll descriptor waits for. */
typedef struct {
  int descriptor;
  uint32_t events;
  uint64_t data;
} Interest;

/* An open file, which duplicated descriptors share. A socket without a peer has no nodes. */
typedef struct {
  unsigned references;
  InodeId source, sink; /* read from and written to; they differ only for sockets */
  uint64_t offset;
  int flags;
  GBytes *listing;   /* of a folder, as getdents64 gives it */
  GArray *interests; /* of an epoll descriptor */
  Socket socket;
} OpenFile;

typedef struct {
  OpenFile *file; /* NULL if closed */
  bool close_on_exec;
} Descriptor;

typedef struct {
  uint64_t handler, flags, restorer, mask;
} SignalAction;

typedef struct {
  SignalAction actions[SIGNAL_COUNT + 1];
  uint64_t blocked, pending;
  bool is_suspended;
  uint64_t blocked_before; /* sigsuspend */
  uint64_t stack, stack_size;
  int64_t alarm, alarm_interval; /* on the kernel's clock; 0 for none */
  GArray *interrupted;           /* what each running handler returns to */
} Signals;

typedef struct {
  uint64_t entry;
  uint64_t break_start, break_end, break_limit; /* mappings are placed from the limit upward */
  uint64_t stack_end;
} AddressSpace;

typedef struct Family Family;

struct Kernel {
  bool live, follows_child;
  int id, parent;
  Family *family; /* the other processes of a live kernel; NULL until there are some */
  Files files;
  GArray *descriptors;
  Signals signals;
  AddressSpace space;
  mode_t umask;
  int64_t time_waited; /* the clock of a kernel that is not live counts this, and instructions */
  uint64_t random_state;
  unsigned vain_polls; /* since input last came */
  GString *complaints;
  InodeId network, display; /* each is for one socket only */
  NetworkUse network_use;
  bool uses_display, input_ran_out;

  /* The system call that has to be repeated. */
  bool is_waiting, has_timed_out;
  Stop waiting_at;
};

typedef struct {
  Kernel *kernel;
  Machine *machine;
  uint64_t arguments[6];
  unsigned word, time_word; /* bytes in a long, and in each member of a timespec */
  bool faulted;             /* a pointer was bad, so the result is EFAULT */
  bool keeps_registers;     /* the call has no result */
  Outcome *outcome;         /* a handler may set it to something other than OUTCOME_RUNNING */
} Call;

/* Returns the result, or a negated errno. */
typedef int64_t Handler(Call *call);
Handler *syscall_handler(const Arch *arch, uint64_t number);

static inline int call_int(const Call *call, unsigned position) { return (int)call->arguments[position]; }
static inline int64_t call_long(const Call *call, unsigned position) {
  return word_signed(call->arguments[position], call->word * 8);
}

/* A 64-bit argument, which on ARM takes an aligned pair of registers. */
int64_t call_offset(const Call *call, unsigned position);

/* The program's memory. A bad address sets `faulted`, and reads as zeros or NULL. */
bool call_read(Call *call, uint64_t address, void *bytes, size_t size);
bool call_write(Call *call, uint64_t address, const void *bytes, size_t size);
uint64_t call_load(Call *call, uint64_t address, unsigned size);
void call_store(Call *call, uint64_t address, unsigned size, uint64_t value);
char *call_string(Call *call, uint64_t address);

/* A timespec, or with a `unit` of 1000 a timeval, in nanoseconds. A NULL one is FOREVER. */
int64_t call_load_time(Call *call, uint64_t address, int64_t unit);
void call_store_time(Call *call, uint64_t address, int64_t unit, int64_t time);

/* For a form of a call that we do not model. */
int64_t call_unsupported(const Call *call);

/* For a call that can do nothing until input comes or `duration` passes. Returns 0 if the time has passed,
 * and otherwise what the handler must return. */
int64_t call_wait(const Call *call, int64_t duration);

/* For a call that finds no input and must not wait. A program that does little else is made to wait after
 * all. */
int64_t call_poll_in_vain(const Call *call);

/* A wait without an end, for a call that SA_RESTART repeats. */
int64_t call_block(Call *call);

/* Frees what belongs to the process, and not to the system. */
void kernel_clear_process(Kernel *kernel);

int64_t kernel_clock(const Kernel *kernel, const Machine *machine);
void kernel_random(Kernel *kernel, uint8_t *bytes, size_t size);

/* Returns the lowest free descriptor, or -EMFILE. O_CLOEXEC may be among the file's flags. */
int descriptor_open(Kernel *kernel, OpenFile file);
void descriptor_close(Kernel *kernel, int descriptor);
void descriptors_copy(Kernel *copy, const Kernel *kernel);

/* Gives the kernel a table of its own, of the same open files. */
void descriptors_share(Kernel *kernel);

/* NULL if it is not open. */
OpenFile *descriptor_file(const Kernel *kernel, int descriptor);

/* Reads or writes at the file's offset, and moves it. MSG_PEEK and MSG_DONTWAIT may be among the flags. */
typedef int64_t Transfer(Call *call, OpenFile *file, uint64_t address, uint64_t size, int flags);
Transfer transfer_in, transfer_out;

/* The same over `count` iovecs. */
int64_t transfer_vector(Call *call, Transfer *transfer, OpenFile *file, uint64_t vector, uint64_t count,
                        int flags);

/* Which of POLLIN, POLLOUT and POLLHUP hold now. */
int file_readiness(Kernel *kernel, const OpenFile *file);

/* The node, which must exist, at a path that is relative to a descriptor, under the AT_ flags. */
int call_find(Call *call, int folder, uint64_t path, int flags, Inode **node);

static inline uint64_t space_ceiling(const Machine *machine) {
  return machine->arch->word_size == 8 ? UINT64_C(0x7ffffffff000) : 0xbf000000;
}

/* As /proc/self/maps has it. */
char *space_describe(const Machine *machine);

void signals_init(Signals *signals);
void signals_forget_handlers(Signals *signals);
void signal_raise(Kernel *kernel, int signal);

/* These start a handler, or end the program by setting the outcome. */
void signals_deliver(Kernel *kernel, Machine *machine, Outcome *outcome);
void signals_handle_fault(Kernel *kernel, Machine *machine, Outcome *outcome);

void family_free(Family *family);
bool family_has_others(const Kernel *kernel);
Kernel *family_find(Kernel *kernel, int id);

/* Lets another process have a turn, if there is one, and then sets the outcome to OUTCOME_RUNNING. */
void family_schedule(Kernel *kernel, Machine *machine, Outcome *outcome);
