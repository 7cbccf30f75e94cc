#include "automata/lts/effort.h"
#include <glib.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

enum { STEPS_PER_UNIT = 16, STEPS_BETWEEN_CHECKS = 1 << 15 };

/* The number in a column of a file of the kernel's, or 0. */
static size_t kernel_figure(const char *path, unsigned column) {
  g_autofree char *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, NULL)) return 0;
  char *at = text;
  while (column--) g_ascii_strtoull(at, &at, 10);
  return g_ascii_strtoull(at, NULL, 10);
}

static size_t resident_bytes(void) {
  enum { RESIDENT = 1, FILE_BACKED };
  const size_t file_backed = kernel_figure("/proc/self/statm", FILE_BACKED);
  return (MAX(kernel_figure("/proc/self/statm", RESIDENT), file_backed) - file_backed) *
         sysconf(_SC_PAGESIZE);
}

size_t effort_default_memory(void) {
  size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const size_t container = kernel_figure("/sys/fs/cgroup/memory.max", 0);
  if (container) memory = MIN(memory, container);
  /* Growing arrays reserve up to twice the address space that they fill. */
  struct rlimit addresses;
  if (!getrlimit(RLIMIT_AS, &addresses)) memory = MIN(memory, addresses.rlim_cur / 2);
  return memory / 2;
}

Effort effort_start(Budget *budget, size_t memory) {
  return (Effort){.budget = budget, .memory = memory ? memory : effort_default_memory()};
}

Effort effort_trial(Effort *whole, uint64_t allowance) {
  return (Effort){.allowance = allowance, .whole = whole};
}

bool effort_may_allocate(Effort *effort, size_t bytes) {
  if (effort->stop) return false;
  if (effort->whole && !effort_may_allocate(effort->whole, bytes)) effort->stop = effort->whole->stop;
  if (effort->memory && resident_bytes() + bytes > effort->memory) {
    malloc_trim(0);
    if (resident_bytes() + bytes > effort->memory) effort->stop = STOP_MEMORY;
  }
  return !effort->stop;
}

bool effort_spend(Effort *effort, uint64_t steps) {
  if (effort->stop) return false;
  effort->steps += steps;
  if (effort->whole) {
    if (!effort_spend(effort->whole, steps)) effort->stop = effort->whole->stop;
  } else if (effort->steps - effort->steps_paid >= STEPS_BETWEEN_CHECKS) {
    if (effort->budget) budget_spend(effort->budget, (effort->steps - effort->steps_paid) / STEPS_PER_UNIT);
    effort->steps_paid = effort->steps;
    if (effort->budget && budget_exhausted(effort->budget)) effort->stop = STOP_BUDGET;
    effort_may_allocate(effort, 0);
  }
  if (!effort->stop && effort->allowance && effort->steps > effort->allowance) effort->stop = STOP_ALLOWANCE;
  return !effort->stop;
}

void effort_note_states(Effort *effort, uint64_t states) {
  for (; effort; effort = effort->whole) effort->largest = MAX(effort->largest, states);
}

const char *effort_reason(const Effort *effort) {
  return effort->stop == STOP_MEMORY ? "the memory limit was reached" : "the time or budget ran out";
}
