/* ARM code that cannot count on a divide instruction calls libgcc, whose shifts and subtractions no solver
 * proves equal to a quotient. The routines are linked into each binary, and lose their names when it is
 * stripped, so they are known by their code too. */
#include "binary/paths/paths_private.h"

enum { LONGEST_ROUTINE = 1024 };

typedef struct {
  bool is_signed, is_long;
  enum { REMAINDER_DROPPED, REMAINDER_RETURNED, REMAINDER_STORED } remainder;
} Division;

/* Those of ARM's run-time ABI. */
static const struct {
  const char *name;
  Division division;
} named[] = {{"__aeabi_uidiv", {false, false, REMAINDER_DROPPED}},
             {"__aeabi_idiv", {true, false, REMAINDER_DROPPED}},
             {"__aeabi_uidivmod", {false, false, REMAINDER_RETURNED}},
             {"__aeabi_idivmod", {true, false, REMAINDER_RETURNED}},
             {"__aeabi_uldivmod", {false, true, REMAINDER_RETURNED}},
             {"__aeabi_ldivmod", {true, true, REMAINDER_RETURNED}}};

/* All of __udivmoddi4; or from the start of __udivsi3, or from after __divsi3's test for zero, to the end of
 * the last `bx lr`. */
typedef struct {
  uint32_t first_word, size;
  bool is_thumb;
  Division division;
  const char *sha256;
} Routine;

/* GCC 12's, for ARMv7 and ARMv5T. */
static const Routine routines[] = {
    {0xbf081e4a,
     594,
     true,
     {.is_signed = false},
     "39261719d9e2e625354eb5608a9f0ba4aecc41376c14033a60a3236a84882044"},
    {0x0c01ea80,
     636,
     true,
     {.is_signed = true},
     "d51158264ad872f45e028d86912f5ed489ea47acc8d4ba8bd8dd2a89fb7951e4"},
    {0x43f0e92d,
     262,
     true,
     {false, true, REMAINDER_STORED},
     "6d45a7a38cf3e0396b97b2d20e268807ae980ac4dab41a9f5f7ee0694822f32f"},
    {0xe2512001,
     480,
     false,
     {.is_signed = false},
     "22708574edac30f313e3e72b6d8c56bda244d208d194d5e7cf0f3df6bbc5f004"},
    {0xe020c001,
     520,
     false,
     {.is_signed = true},
     "9c9f1e37ca17458f05b10882179552e03ca597dac2245e999e07cbc2db01c32f"},
    {0xe1500002,
     288,
     false,
     {false, true, REMAINDER_STORED},
     "0f48a4b416bf54b58dfd821a50201ce22ee0499fef7f35944c1d19a66ab2ca8c"},
};

static const Routine *recognise(const Machine *machine) {
  const uint64_t start = machine_code_address(machine, machine->pc);
  uint32_t first_word = 0;
  memory_read(machine->memory, start, &first_word, sizeof first_word);
  for (const Routine *routine = routines; routine < routines + G_N_ELEMENTS(routines); routine++) {
    uint8_t code[LONGEST_ROUTINE];
    if (routine->first_word != first_word || routine->is_thumb != (start != machine->pc) ||
        !memory_read(machine->memory, start, code, routine->size))
      continue;
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, code, routine->size);
    if (g_str_equal(hash, routine->sha256)) return routine;
  }
  return NULL;
}

static Term operand(const State *state, const Division *division, size_t position) {
  return !division->is_long ? state_word_argument(state, position)
                            : term_concat(state->world->terms, state_word_argument(state, 2 * position + 1),
                                          state_word_argument(state, 2 * position));
}

/* Puts the value in the argument registers from `first` on, and returns the next one. */
static size_t give(Machine *machine, size_t first, Term value) {
  for (unsigned bit = 0; bit < term_width(machine->terms, value); bit += 32)
    machine_set(machine, machine->arch->syscall_arguments[first++],
                value_of(machine->terms, term_extract(machine->terms, value, bit, 32)));
  return first;
}

static bool store_remainder(Search *search, State *state, Term remainder) {
  Terms *terms = state->world->terms;
  const Term place = state_peek_value(
      state, world_address(state->world, state->machine->words[state->machine->arch->stack_pointer]), 4);
  return search_store(search, state, term_not(terms, term_with(terms, OP_EQ, place, 0)), place, remainder);
}

static StandInEnd divide(void *context, Search *search, State *state) {
  const Division *division = context;
  Machine *machine = state->machine;
  Terms *terms = machine->terms;
  const Term dividend = operand(state, division, 0), divisor = operand(state, division, 1);
  if (!search->options.models_library ||
      (term_is_constant(terms, dividend, NULL) && term_is_constant(terms, divisor, NULL)))
    return STAND_IN_DECLINED;
  const Term by_zero = term_with(terms, OP_EQ, divisor, 0);
  if (machine->arch->microcontroller && search_may_hold(search, state, by_zero)) return STAND_IN_DECLINED;
  if (!search_end_if(search, state, by_zero, FATE_FAULTED, "divides by zero")) return STAND_IN_ENDED;
  const Term quotient = term_binary(terms, division->is_signed ? OP_SDIV : OP_UDIV, dividend, divisor),
             remainder = term_binary(terms, division->is_signed ? OP_SREM : OP_UREM, dividend, divisor);
  if (division->remainder == REMAINDER_STORED && !store_remainder(search, state, remainder))
    return STAND_IN_ENDED;
  search_note_assumption(search, "libgcc's division routine gives the quotient");
  search->found->skipped_code = true;
  scratch_return(search, state, world_address(state->world, 0));
  const size_t next = give(machine, 0, quotient);
  if (division->remainder == REMAINDER_RETURNED) give(machine, next, remainder);
  return STAND_IN_RETURNED;
}

StandInEnd division_stand_in(G_GNUC_UNUSED void *context, Search *search, State *state) {
  const Machine *machine = state->machine;
  const Routine *routine =
      search->options.models_library && machine->arch->processor == PROCESSOR_ARM ? recognise(machine) : NULL;
  return routine ? divide((void *)&routine->division, search, state) : STAND_IN_DECLINED;
}

void divisions_stand_in(World *world) {
  if (process_machine(world->process)->arch->processor != PROCESSOR_ARM) return;
  Symbol symbol;
  for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
    if (process_symbol(world->process, named[i].name, &symbol) &&
        !process_missing_import(world->process, symbol.address))
      world_stand_in(world, symbol.address, (StandIn){divide, (void *)&named[i].division});
}
