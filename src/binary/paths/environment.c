/* The functions that end a process, and system calls. */
#include "binary/paths/paths_private.h"
#include <errno.h>
#include <linux/futex.h>

typedef struct {
  const char *name, *what;
} Ending;

static const Ending endings[] = {
    {"abort", "calls abort"},
    {"raise", "raises a signal"},
    {"exit", "calls exit"},
    {"_exit", "calls _exit"},
    {"__assert_fail", "fails an assertion"},
    {"__assert_func", "fails an assertion"},
    {"__aeabi_assert", "fails an assertion"},
    {"__stack_chk_fail", "smashes its stack"},
    {"__chk_fail", "overflows a fortified buffer"},
    {"__aeabi_idiv0", "divides by zero"},
    {"__aeabi_ldiv0", "divides by zero"},
};

static StandInEnd run_ending(void *context, Search *search, State *state) {
  const Ending *ending = context;
  search_end_if(search, state, term_truth(state->world->terms, true), FATE_FAULTED, ending->what);
  search_latest(search)->exits = g_str_equal(ending->name, "_exit");
  return STAND_IN_ENDED;
}

void environment_stand_in(World *world) {
  const bool is_hosted = !process_machine(world->process)->arch->microcontroller;
  Symbol symbol;
  for (const Ending *ending = endings; ending < endings + G_N_ELEMENTS(endings); ending++) {
    /* Without an operating system, libgcc's handler of a zero divisor returns. */
    if (!is_hosted && g_str_has_suffix(ending->name, "div0")) continue;
    if (process_standard_symbol(world->process, ending->name, &symbol))
      world_stand_in(world, symbol.address, (StandIn){run_ending, (void *)ending});
  }
}

enum { NO_BUFFER = -1, LAST_ERRNO = 4095 };

/* A call whose only effects on the process are its result and the buffer that it fills. */
typedef struct {
  const char *name;
  int buffer, length; /* the positions of these arguments */
  unsigned words;     /* the buffer's size, if it has no length */
  bool is_counted;    /* the result is an error, or at most the length; with no buffer to fill, it reads its
                         second argument */
} Syscall;

static const Syscall syscalls[] = {
    {"getpid", NO_BUFFER, 0, 0, false},
    {"getppid", NO_BUFFER, 0, 0, false},
    {"gettid", NO_BUFFER, 0, 0, false},
    {"getuid", NO_BUFFER, 0, 0, false},
    {"geteuid", NO_BUFFER, 0, 0, false},
    {"getgid", NO_BUFFER, 0, 0, false},
    {"getegid", NO_BUFFER, 0, 0, false},
    {"close", NO_BUFFER, 0, 0, false},
    {"lseek", NO_BUFFER, 0, 0, false},
    {"sched_yield", NO_BUFFER, 0, 0, false},
    {"write", NO_BUFFER, 2, 0, true},
    {"read", 1, 2, 0, true},
    {"getrandom", 0, 1, 0, true},
    {"clock_gettime", 1, 0, 2, false},
    {"time", 0, 0, 1, false},
};

static Term syscall_argument(const State *state, int position) {
  const Machine *machine = state->machine;
  return value_term(machine->terms, machine_get(machine, machine->arch->syscall_arguments[position]),
                    machine_width(machine));
}

static bool run_syscall(Search *search, State *state, const Syscall *call) {
  const World *world = state->world;
  Terms *terms = world->terms;
  Term result = search_settle(search, state_draw(state, world->width / 8));
  const Term failed = term_binary(terms, OP_ULE, world_address(world, -(uint64_t)LAST_ERRNO), result);
  Term filled = world_address(world, call->words * world->width / 8);
  if (call->is_counted) {
    const Term length = syscall_argument(state, call->length);
    filled = term_ite(terms, term_binary(terms, OP_ULE, result, length), result, length);
    result = term_ite(terms, failed, result, filled);
  }
  if (call->is_counted && call->buffer == NO_BUFFER && !world->trusts_pointers) {
    const Term readable =
        state_allows(state, syscall_argument(state, 1), syscall_argument(state, call->length), MAY_READ);
    if (!search_end_if(search, state, term_not(terms, readable), FATE_FAULTED,
                       "writes out bytes that are not valid"))
      return false;
  }
  if (call->is_counted && call->buffer == NO_BUFFER && world->watch &&
      !world->watch(world->watch_context, search, state, term_truth(terms, true), syscall_argument(state, 1),
                    syscall_argument(state, call->length), false))
    return false;
  if (call->buffer != NO_BUFFER) {
    const Term buffer = syscall_argument(state, call->buffer),
               unused = term_or(terms, failed, term_with(terms, OP_EQ, buffer, 0));
    if (!search_spoil(search, state, buffer, term_ite(terms, unused, world_address(world, 0), filled)))
      return false;
  }
  machine_set(state->machine, state->machine->arch->syscall_result, value_of(terms, result));
  return true;
}

/* There is no other thread to wake, or to be woken by. */
static StandInEnd run_futex(Search *search, State *state) {
  const World *world = state->world;
  Terms *terms = world->terms;
  uint64_t operation, result = 0;
  if (!term_is_constant(terms, syscall_argument(state, 1), &operation)) return STAND_IN_DECLINED;
  operation &= (uint32_t)FUTEX_CMD_MASK;
  if ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
      term_is_true(terms, term_with(terms, OP_EQ, syscall_argument(state, 3), 0))) {
    Term word;
    if (!search_load(search, state, term_truth(terms, true), syscall_argument(state, 0), sizeof(uint32_t),
                     &word))
      return STAND_IN_ENDED;
    if (!search_hang_if(search, state,
                        term_equal(terms, word, term_extract(terms, syscall_argument(state, 2), 0, 32)),
                        "waits for ever"))
      return STAND_IN_ENDED;
    result = -(uint64_t)EAGAIN;
  } else if (operation != FUTEX_WAKE && operation != FUTEX_WAKE_BITSET) {
    return STAND_IN_DECLINED;
  }
  machine_set(state->machine, state->machine->arch->syscall_result, value_word(result));
  return STAND_IN_RETURNED;
}

bool environment_syscall(Search *search, State *state) {
  const Machine *machine = state->machine;
  scratch_enter_kernel(search, state);
  const Value number = machine_get(machine, machine->arch->syscall_number);
  const char *name = number.term.id || machine->arch->microcontroller
                         ? NULL
                         : linux_syscall_name(machine->arch, number.word);
  for (const Syscall *call = syscalls; name && call < syscalls + G_N_ELEMENTS(syscalls); call++)
    if (g_str_equal(name, call->name)) return run_syscall(search, state, call);
  const StandInEnd end = g_strcmp0(name, "futex") ? STAND_IN_DECLINED : run_futex(search, state);
  if (end != STAND_IN_DECLINED) return end == STAND_IN_RETURNED;
  const bool exits = name && g_str_has_prefix(name, "exit");
  g_autofree char *what =
      name ? g_strdup_printf("makes the system call %s", name) : g_strdup("makes a system call");
  search_end_if(search, state, term_truth(machine->terms, true), exits ? FATE_FAULTED : FATE_STUCK, what);
  search_latest(search)->exits = exits;
  return false;
}
