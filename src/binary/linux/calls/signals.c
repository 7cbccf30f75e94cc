/* Signals that a program sends to itself, or brings about. A handler runs on the program's stack, but what it
 * interrupted is kept here, so it sees a context of zeros and cannot change it. */
#include "binary/linux/calls/calls_private.h"
#include <string.h>

enum { HANDLER_DEFAULT, HANDLER_IGNORE, NESTING_LIMIT = 64, INFO_BYTES = 128, CONTEXT_BYTES = 1024 };

/* Handlers return to this address, where nothing is ever mapped. */
enum { HANDLER_RETURN = 0xff0 };

typedef struct {
  Machine machine;
  uint64_t blocked, frame;
  Outcome fault; /* what ends the program if the handler of a fault returns */
} Interruption;

static uint64_t bit(int signal) { return UINT64_C(1) << (signal - 1); }
static uint64_t blockable(uint64_t set) { return set & ~(bit(SIGKILL) | bit(SIGSTOP)); }

void signals_init(Signals *signals) {
  *signals = (Signals){.interrupted = g_array_new(false, false, sizeof(Interruption))};
}

static bool is_ignored(const Signals *signals, int signal) {
  const uint64_t harmless = bit(SIGCHLD) | bit(SIGCONT) | bit(SIGURG) | bit(SIGWINCH) | bit(SIGSTOP) |
                            bit(SIGTSTP) | bit(SIGTTIN) | bit(SIGTTOU);
  const uint64_t handler = signals->actions[signal].handler;
  return handler == HANDLER_IGNORE || (handler == HANDLER_DEFAULT && harmless & bit(signal));
}

void signals_forget_handlers(Signals *signals) {
  for (int signal = 1; signal <= SIGNAL_COUNT; signal++)
    if (signals->actions[signal].handler != HANDLER_IGNORE) signals->actions[signal] = (SignalAction){0};
  signals->stack_size = 0;
  g_array_set_size(signals->interrupted, 0);
}

void signal_raise(Kernel *kernel, int signal) {
  Signals *signals = &kernel->signals;
  if (signals->blocked & bit(signal) || !is_ignored(signals, signal)) signals->pending |= bit(signal);
}

static void kill_program(Outcome *outcome, int signal) {
  outcome->kind = OUTCOME_KILLED;
  outcome->status = signal;
}

static void start_handler(Signals *signals, Machine *machine, int signal, Outcome *outcome) {
  const Arch *arch = machine->arch;
  SignalAction *action = &signals->actions[signal];
  uint64_t top = machine->words[arch->stack_pointer] - arch->red_zone;
  if (action->flags & SA_ONSTACK && signals->stack_size && top - signals->stack >= signals->stack_size)
    top = signals->stack + signals->stack_size;
  const uint64_t frame = (top - INFO_BYTES - CONTEXT_BYTES) & -UINT64_C(16);
  if (!memory_allows(machine->memory, frame - INFO_BYTES, top - frame + INFO_BYTES, MAY_WRITE)) {
    kill_program(outcome, SIGSEGV);
    return;
  }
  Interruption interruption = {*machine, signals->is_suspended ? signals->blocked_before : signals->blocked,
                               frame, *outcome};
  signals->is_suspended = false;
  const bool is_fault = outcome->stop.kind == STOP_FAULT && outcome->kind == OUTCOME_KILLED;
  /* Handlers that were left by longjmp never return. */
  if (signals->interrupted->len == NESTING_LIMIT) g_array_remove_index(signals->interrupted, 0);
  g_array_append_val(signals->interrupted, interruption);
  const int32_t info[(INFO_BYTES + CONTEXT_BYTES) / 4] = {signal, 0, is_fault ? SEGV_MAPERR : SI_USER};
  memory_write(machine->memory, frame, info, sizeof info);
  memory_store(machine->memory, frame + 8 + arch->word_size, arch->word_size,
               value_word(is_fault ? outcome->stop.address : FIRST_PROCESS));
  machine_set(machine, arch->stack_pointer, value_word(frame));
  const Value arguments[] = {value_word((uint64_t)signal), value_word(frame), value_word(frame + INFO_BYTES)};
  machine_call(machine, action->handler, arguments, G_N_ELEMENTS(arguments), HANDLER_RETURN);
  signals->blocked |= blockable(action->mask | (action->flags & SA_NODEFER ? 0 : bit(signal)));
  if (action->flags & SA_RESETHAND) action->handler = HANDLER_DEFAULT;
  outcome->kind = OUTCOME_RUNNING;
}

static bool end_handler(Signals *signals, Machine *machine, Outcome *outcome) {
  const uint64_t stack_pointer = machine->words[machine->arch->stack_pointer];
  for (guint i = signals->interrupted->len; i--;) {
    const Interruption *interruption = &g_array_index(signals->interrupted, Interruption, i);
    if (interruption->frame - stack_pointer > CONTEXT_BYTES) continue;
    machine->pc = interruption->machine.pc;
    memcpy(machine->words, interruption->machine.words, sizeof machine->words);
    memcpy(machine->symbols, interruption->machine.symbols, sizeof machine->symbols);
    signals->blocked = interruption->blocked;
    *outcome = interruption->fault;
    g_array_set_size(signals->interrupted, i);
    return true;
  }
  return false;
}

void signals_deliver(Kernel *kernel, Machine *machine, Outcome *outcome) {
  Signals *signals = &kernel->signals;
  if (signals->alarm && kernel_clock(kernel, machine) >= signals->alarm) {
    signals->alarm = signals->alarm_interval ? kernel_clock(kernel, machine) + signals->alarm_interval : 0;
    signal_raise(kernel, SIGALRM);
  }
  while (signals->pending & ~signals->blocked && outcome->kind == OUTCOME_RUNNING) {
    const int signal = __builtin_ctzll(signals->pending & ~signals->blocked) + 1;
    signals->pending &= ~bit(signal);
    if (is_ignored(signals, signal)) continue;
    if (signals->actions[signal].handler == HANDLER_DEFAULT)
      kill_program(outcome, signal);
    else
      start_handler(signals, machine, signal, outcome);
  }
  if (signals->is_suspended) signals->blocked = signals->blocked_before;
  signals->is_suspended = false;
}

static int signal_of(const Arch *arch, Fault fault) {
  switch (fault) {
  case FAULT_ALIGNMENT: return arch->processor == PROCESSOR_X86_64 ? SIGSEGV : SIGBUS;
  case FAULT_DIVISION: return SIGFPE;
  case FAULT_ILLEGAL: return SIGILL;
  case FAULT_BREAKPOINT: return SIGTRAP;
  default: return SIGSEGV;
  }
}

void signals_handle_fault(Kernel *kernel, Machine *machine, Outcome *outcome) {
  Signals *signals = &kernel->signals;
  if (outcome->stop.fault == FAULT_UNSUPPORTED) {
    outcome->kind = OUTCOME_UNSUPPORTED;
    return;
  }
  if (machine->pc == HANDLER_RETURN && end_handler(signals, machine, outcome)) return;
  const int signal = signal_of(machine->arch, outcome->stop.fault);
  kill_program(outcome, signal);
  if (signals->actions[signal].handler > HANDLER_IGNORE && !(signals->blocked & bit(signal)))
    start_handler(signals, machine, signal, outcome);
}

int64_t sys_rt_sigaction(Call *call) {
  const int signal = call_int(call, 0);
  const uint64_t wanted = call->arguments[1], old = call->arguments[2], word = call->word;
  if (signal < 1 || signal > SIGNAL_COUNT || (wanted && !blockable(bit(signal)))) return -EINVAL;
  SignalAction *action = &call->kernel->signals.actions[signal];
  const SignalAction before = *action;
  if (wanted)
    *action =
        (SignalAction){call_load(call, wanted, call->word), call_load(call, wanted + word, call->word),
                       call_load(call, wanted + 2 * word, call->word), call_load(call, wanted + 3 * word, 8)};
  if (!old) return 0;
  call_store(call, old, call->word, before.handler);
  call_store(call, old + word, call->word, before.flags);
  call_store(call, old + 2 * word, call->word, before.restorer);
  call_store(call, old + 3 * word, 8, before.mask);
  return 0;
}

int64_t sys_rt_sigprocmask(Call *call) {
  Signals *signals = &call->kernel->signals;
  const uint64_t before = signals->blocked;
  if (call->arguments[1]) {
    const uint64_t set = blockable(call_load(call, call->arguments[1], 8));
    switch (call_int(call, 0)) {
    case SIG_BLOCK: signals->blocked |= set; break;
    case SIG_UNBLOCK: signals->blocked &= ~set; break;
    case SIG_SETMASK: signals->blocked = set; break;
    default: return -EINVAL;
    }
  }
  if (call->arguments[2]) call_store(call, call->arguments[2], 8, before);
  return 0;
}

int64_t sys_rt_sigpending(Call *call) {
  call_store(call, call->arguments[0], 8, call->kernel->signals.pending);
  return 0;
}

int64_t sys_sigaltstack(Call *call) {
  Signals *signals = &call->kernel->signals;
  const uint64_t wanted = call->arguments[0], old = call->arguments[1], word = call->word;
  if (old) {
    call_store(call, old, call->word, signals->stack);
    call_store(call, old + word, 4, signals->stack_size ? 0 : SS_DISABLE);
    call_store(call, old + 2 * word, call->word, signals->stack_size);
  }
  if (!wanted) return 0;
  signals->stack = call_load(call, wanted, call->word);
  signals->stack_size =
      call_load(call, wanted + word, 4) & SS_DISABLE ? 0 : call_load(call, wanted + 2 * word, call->word);
  return 0;
}

static int64_t send_signal(const Call *call, int process, int signal) {
  if (signal < 0 || signal > SIGNAL_COUNT) return -EINVAL;
  Kernel *receiver = process > 0 ? family_find(call->kernel, process) : call->kernel;
  if (receiver && signal) signal_raise(receiver, signal);
  return receiver ? 0 : -ESRCH;
}

int64_t sys_kill(Call *call) { return send_signal(call, call_int(call, 0), call_int(call, 1)); }
int64_t sys_tgkill(Call *call) { return send_signal(call, call_int(call, 1), call_int(call, 2)); }
int64_t sys_pause(Call *call) { return call_wait(call, FOREVER); }

int64_t sys_rt_sigsuspend(Call *call) {
  Signals *signals = &call->kernel->signals;
  if (!signals->is_suspended) signals->blocked_before = signals->blocked;
  signals->is_suspended = true;
  signals->blocked = blockable(call_load(call, call->arguments[0], 8));
  return call_wait(call, FOREVER);
}

/* Returns the time that the earlier alarm had left. */
static int64_t set_alarm(const Call *call, int64_t delay, int64_t interval) {
  Signals *signals = &call->kernel->signals;
  const int64_t now = kernel_clock(call->kernel, call->machine),
                left = signals->alarm ? MAX(signals->alarm - now, 1) : 0;
  signals->alarm = delay && delay != FOREVER ? now + delay : 0;
  signals->alarm_interval = interval == FOREVER ? 0 : interval;
  return left;
}

int64_t sys_alarm(Call *call) {
  return (set_alarm(call, (uint32_t)call->arguments[0] * NANOSECONDS, 0) + NANOSECONDS - 1) / NANOSECONDS;
}

int64_t sys_setitimer(Call *call) {
  if (call_int(call, 0)) return call_unsupported(call);
  const uint64_t wanted = call->arguments[1], old = call->arguments[2], timeval = 2 * (uint64_t)call->word;
  const int64_t interval = call->kernel->signals.alarm_interval;
  const int64_t left =
      set_alarm(call, call_load_time(call, wanted + timeval, 1000), call_load_time(call, wanted, 1000));
  if (!old) return 0;
  call_store_time(call, old, 1000, interval);
  call_store_time(call, old + timeval, 1000, left);
  return 0;
}
