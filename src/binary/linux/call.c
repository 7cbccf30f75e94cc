/* What every handler needs: the program's memory, and ways not to return. */
#include "binary/linux/kernel_private.h"
#include <string.h>

int64_t call_offset(const Call *call, unsigned position) {
  if (call->word == 8) return (int64_t)call->arguments[position];
  position += position % 2;
  return (int64_t)(call->arguments[position] | call->arguments[position + 1] << 32);
}

bool call_read(Call *call, uint64_t address, void *bytes, size_t size) {
  const Memory *memory = call->machine->memory;
  if (!size || (memory_allows(memory, address, size, MAY_READ) && memory_read(memory, address, bytes, size)))
    return true;
  memset(bytes, 0, size);
  call->faulted = true;
  return false;
}

bool call_write(Call *call, uint64_t address, const void *bytes, size_t size) {
  Memory *memory = call->machine->memory;
  if (!size ||
      (memory_allows(memory, address, size, MAY_WRITE) && memory_write(memory, address, bytes, size)))
    return true;
  call->faulted = true;
  return false;
}

uint64_t call_load(Call *call, uint64_t address, unsigned size) {
  uint64_t value = 0;
  call_read(call, address, &value, size);
  return value;
}

void call_store(Call *call, uint64_t address, unsigned size, uint64_t value) {
  call_write(call, address, &value, size);
}

char *call_string(Call *call, uint64_t address) {
  GString *text = g_string_new(NULL);
  for (char character; (character = (char)call_load(call, address + text->len, 1));)
    g_string_append_c(text, character);
  return g_string_free(text, call->faulted);
}

int64_t call_load_time(Call *call, uint64_t address, int64_t unit) {
  if (!address) return FOREVER;
  const uint64_t seconds = call_load(call, address, call->time_word);
  const uint64_t fraction = call_load(call, address + call->time_word, 4);
  return seconds > UINT32_MAX ? FOREVER : (int64_t)seconds * NANOSECONDS + (int64_t)fraction * unit;
}

void call_store_time(Call *call, uint64_t address, int64_t unit, int64_t time) {
  call_store(call, address, call->time_word, (uint64_t)(time / NANOSECONDS));
  call_store(call, address + call->time_word, call->time_word, (uint64_t)(time % NANOSECONDS / unit));
}

int64_t call_unsupported(const Call *call) {
  call->outcome->kind = OUTCOME_UNSUPPORTED;
  return -ENOSYS;
}

int64_t call_wait(const Call *call, int64_t duration) {
  Kernel *kernel = call->kernel;
  if (!duration) return 0;
  if (kernel->signals.pending & ~kernel->signals.blocked) return -EINTR;
  const int64_t to_alarm =
      kernel->signals.alarm ? MAX(kernel->signals.alarm - kernel_clock(kernel, call->machine), 0) : FOREVER;
  const int64_t time = MIN(duration, to_alarm);
  if (time == FOREVER || !(kernel->has_timed_out || (kernel->live && !family_has_others(kernel)))) {
    call->outcome->kind = OUTCOME_WAITING;
    call->outcome->may_time_out = time != FOREVER;
    return -EINTR;
  }
  if (kernel->live)
    g_usleep((gulong)(time / 1000 + 1));
  else
    kernel->time_waited += time;
  return to_alarm <= duration ? -EINTR : 0;
}

int64_t call_poll_in_vain(const Call *call) {
  enum { POLL_LIMIT = 16 };
  Kernel *kernel = call->kernel;
  if (kernel->live || ++kernel->vain_polls < POLL_LIMIT) return 0;
  if (kernel->has_timed_out) kernel->vain_polls = 0;
  return call_wait(call, 1);
}

int64_t call_block(Call *call) {
  const Signals *signals = &call->kernel->signals;
  const int64_t result = call_wait(call, FOREVER);
  const uint64_t deliverable = signals->pending & ~signals->blocked;
  const int signal = deliverable ? __builtin_ctzll(deliverable) + 1 : SIGALRM;
  if (call->outcome->kind == OUTCOME_RUNNING && signals->actions[signal].flags & SA_RESTART) {
    call->machine->pc = call->outcome->stop.instruction;
    call->keeps_registers = true;
  }
  return result;
}
