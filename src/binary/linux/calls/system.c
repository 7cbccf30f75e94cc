/* The process itself, and the clock and machine around it. */
#include "binary/linux/calls/calls_private.h"
#include <linux/futex.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int64_t sys_succeed(G_GNUC_UNUSED Call *call) { return 0; }
int64_t sys_absent(G_GNUC_UNUSED Call *call) { return -ENOSYS; }
int64_t sys_forbidden(G_GNUC_UNUSED Call *call) { return -EPERM; }
int64_t sys_not_offered(G_GNUC_UNUSED Call *call) { return -EOPNOTSUPP; }
int64_t sys_getpid(Call *call) { return call->kernel->id; }
int64_t sys_getppid(Call *call) { return call->kernel->parent; }
int64_t sys_getpgrp(G_GNUC_UNUSED Call *call) { return FIRST_PROCESS; }
int64_t sys_getuid(G_GNUC_UNUSED Call *call) { return getuid(); }
int64_t sys_getgid(G_GNUC_UNUSED Call *call) { return getgid(); }

/* Before the bias by which getpriority avoids negative results. */
int64_t sys_getpriority(G_GNUC_UNUSED Call *call) { return PRIO_MAX; }

static int64_t store_three(Call *call, uint32_t id) {
  for (unsigned i = 0; i < 3; i++) call_store(call, call->arguments[i], sizeof id, id);
  return 0;
}

int64_t sys_getresuid(Call *call) { return store_three(call, getuid()); }
int64_t sys_getresgid(Call *call) { return store_three(call, getgid()); }

int64_t sys_getgroups(Call *call) {
  const int room = CLAMP(call_int(call, 0), 0, NGROUPS_MAX);
  g_autofree gid_t *groups = g_new(gid_t, room);
  const int count = getgroups(room, groups);
  if (count < 0) return -errno;
  if (room) call_write(call, call->arguments[1], groups, (size_t)count * sizeof *groups);
  return count;
}

int64_t sys_exit(Call *call) {
  call->outcome->kind = OUTCOME_EXITED;
  call->outcome->status = call_int(call, 0) & 0xff;
  return 0;
}

int64_t sys_set_tls(Call *call) {
  machine_set(call->machine, call->machine->arch->thread_pointer, value_word(call->arguments[0]));
  return 0;
}

int64_t sys_arch_prctl(Call *call) {
  enum { SET_FS = 0x1002, GET_FS };
  const Slot slot = call->machine->arch->thread_pointer;
  switch (call_int(call, 0)) {
  case SET_FS: machine_set(call->machine, slot, value_word(call->arguments[1])); return 0;
  case GET_FS: call_store(call, call->arguments[1], call->word, call->machine->words[slot]); return 0;
  default: return -EINVAL;
  }
}

int64_t sys_uname(Call *call) {
  static const char *const machines[] = {
      [PROCESSOR_X86_64] = "x86_64", [PROCESSOR_AARCH64] = "aarch64", [PROCESSOR_ARM] = "armv7l"};
  struct utsname name = {.sysname = "Linux", .nodename = "localhost", .release = "6.1.0", .version = "#1"};
  if (call->kernel->live) uname(&name);
  g_strlcpy(name.machine, machines[call->machine->arch->processor], sizeof name.machine);
  call_write(call, call->arguments[0], &name, sizeof name);
  return 0;
}

static int64_t store_limits(Call *call, int resource, uint64_t address, unsigned size) {
  const uint64_t limit = resource == RLIMIT_STACK    ? KERNEL_STACK_BYTES
                         : resource == RLIMIT_NOFILE ? DESCRIPTOR_LIMIT
                                                     : RLIM_INFINITY;
  if (!address) return 0;
  call_store(call, address, size, limit);
  call_store(call, address + size, size, limit);
  return 0;
}

int64_t sys_getrlimit(Call *call) {
  return store_limits(call, call_int(call, 0), call->arguments[1], call->word);
}
int64_t sys_prlimit64(Call *call) { return store_limits(call, call_int(call, 1), call->arguments[3], 8); }

static void store_zeros(Call *call, uint64_t address, unsigned words) {
  for (unsigned i = 0; i < words; i++) call_store(call, address + (uint64_t)i * call->word, call->word, 0);
}

int64_t sys_sysinfo(Call *call) {
  enum { TOTAL = 4, FREE, PAGES = 1 << 19 };
  const uint64_t address = call->arguments[0], word = call->word, unit_at = word == 8 ? 104 : 52;
  store_zeros(call, address, word == 8 ? 14 : 16);
  call_store(call, address + TOTAL * word, call->word, PAGES);
  call_store(call, address + FREE * word, call->word, PAGES);
  call_store(call, address + unit_at, 4, PAGE_BYTES);
  return 0;
}

/* One processor, so that programs see no use for threads. */
int64_t sys_sched_getaffinity(Call *call) {
  if (call->arguments[1] < call->word) return -EINVAL;
  call_store(call, call->arguments[2], call->word, 1);
  return call->word;
}

int64_t sys_getrandom(Call *call) {
  uint8_t bytes[PAGE_BYTES];
  const size_t size = MIN(call->arguments[1], sizeof bytes);
  kernel_random(call->kernel, bytes, size);
  call_write(call, call->arguments[0], bytes, size);
  return (int64_t)size;
}

static int64_t now(const Call *call) { return kernel_clock(call->kernel, call->machine); }

/* An instruction takes a nanosecond of processor time. */
static int64_t processor_time(const Call *call) { return (int64_t)call->machine->instructions; }

int64_t sys_clock_gettime(Call *call) {
  const int clock = call_int(call, 0);
  const bool of_process = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  call_store_time(call, call->arguments[1], 1, of_process ? processor_time(call) : now(call));
  return 0;
}

int64_t sys_clock_getres(Call *call) {
  if (call->arguments[1]) call_store_time(call, call->arguments[1], 1, 1);
  return 0;
}

int64_t sys_gettimeofday(Call *call) {
  if (call->arguments[0]) call_store_time(call, call->arguments[0], 1000, now(call));
  return 0;
}

int64_t sys_time(Call *call) {
  const int64_t seconds = now(call) / NANOSECONDS;
  if (call->arguments[0]) call_store(call, call->arguments[0], call->word, (uint64_t)seconds);
  return seconds;
}

int64_t sys_times(Call *call) {
  const int64_t tick = NANOSECONDS / 100;
  if (call->arguments[0]) {
    store_zeros(call, call->arguments[0], 4);
    call_store(call, call->arguments[0], call->word, (uint64_t)(processor_time(call) / tick));
  }
  return now(call) / tick & INT32_MAX;
}

int64_t sys_getrusage(Call *call) {
  store_zeros(call, call->arguments[1], sizeof(struct rusage) / sizeof(long));
  call_store_time(call, call->arguments[1], 1000, processor_time(call));
  return 0;
}

int64_t sys_nanosleep(Call *call) { return call_wait(call, call_load_time(call, call->arguments[0], 1)); }

int64_t sys_clock_nanosleep(Call *call) {
  const int64_t time = call_load_time(call, call->arguments[2], 1);
  return call_wait(call, call_int(call, 1) & TIMER_ABSTIME ? MAX(time - now(call), 0) : time);
}

/* With one thread there is nobody to wake, or to be woken by. */
int64_t sys_futex(Call *call) {
  const int command = call_int(call, 1) & FUTEX_CMD_MASK;
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) return 0;
  if (call_load(call, call->arguments[0], 4) != (uint32_t)call->arguments[2]) return -EAGAIN;
  const int64_t time = call_load_time(call, call->arguments[3], 1);
  const int64_t result =
      call_wait(call, command == FUTEX_WAIT || time == FOREVER ? time : MAX(time - now(call), 0));
  return result ? result : -ETIMEDOUT;
}
