/* The floating-point helpers of ARM's run-time ABI, whose shifts and loops no solver sees through. They take
 * and give their values in core registers, under either calling convention. */
#include "binary/paths/paths_private.h"

typedef struct {
  const char *name;
  Operation operation;
  unsigned from, to; /* in bits; a comparison gives 1 */
  bool swaps;
} FloatHelper;

// clang-format off
#define HELPERS(letter, width) \
  {"__aeabi_" #letter "add", OP_FADD, width, width, false}, {"__aeabi_" #letter "sub", OP_FSUB, width, width, false}, \
  {"__aeabi_" #letter "mul", OP_FMUL, width, width, false}, {"__aeabi_" #letter "div", OP_FDIV, width, width, false}, \
  {"__aeabi_" #letter "cmpeq", OP_FEQ, width, 1, false}, \
  {"__aeabi_" #letter "cmplt", OP_FLT, width, 1, false}, {"__aeabi_" #letter "cmpgt", OP_FLT, width, 1, true}, \
  {"__aeabi_" #letter "cmple", OP_FLE, width, 1, false}, {"__aeabi_" #letter "cmpge", OP_FLE, width, 1, true}, \
  {"__aeabi_i2" #letter, OP_FROM_SIGNED, 32, width, false}, {"__aeabi_ui2" #letter, OP_FROM_UNSIGNED, 32, width, false}

static const FloatHelper helpers[] = {
    HELPERS(d, 64), HELPERS(f, 32),
    {"__aeabi_f2d", OP_FCONVERT, 32, 64, false}, {"__aeabi_d2f", OP_FCONVERT, 64, 32, false}};
// clang-format on

static Term operand(const State *state, unsigned width, size_t position) {
  return width == 32 ? state_word_argument(state, position)
                     : term_concat(state->world->terms, state_word_argument(state, 2 * position + 1),
                                   state_word_argument(state, 2 * position));
}

/* The ABI leaves open which NaN a helper gives. */
static Term with_any_nan(Terms *terms, Term value) {
  const unsigned width = term_width(terms, value), fraction = width == 64 ? 52 : 23;
  const uint64_t infinity = word_mask(width - 1) & ~word_mask(fraction);
  const Term bits = term_with(terms, OP_OR, term_variable(terms, width, "nan"), infinity);
  const Term is_infinite = term_with(terms, OP_EQ, term_extract(terms, bits, 0, fraction), 0);
  const Term is_number = term_with(terms, OP_ULE, term_extract(terms, value, 0, width - 1), infinity);
  return term_ite(terms, term_or(terms, is_number, is_infinite), value, bits);
}

static StandInEnd run_helper(void *context, Search *search, State *state) {
  const FloatHelper *helper = context;
  Machine *machine = state->machine;
  Terms *terms = machine->terms;
  const bool is_binary = helper->operation < OP_FCONVERT;
  const Term a = operand(state, helper->from, helper->swaps),
             b = is_binary ? operand(state, helper->from, !helper->swaps) : NO_TERM;
  if (!search->options.models_library ||
      (term_is_constant(terms, a, NULL) && (!is_binary || term_is_constant(terms, b, NULL))))
    return STAND_IN_DECLINED;
  Term result = term_float(terms, helper->operation, ROUND_NEAREST_EVEN, helper->to, a, b, NO_TERM);
  if (helper->to > 1 && helper->operation <= OP_FCONVERT) result = with_any_nan(terms, result);
  search_note_assumption(search, "the compiler's floating-point routines round as IEEE 754 says");
  search->found->skipped_code = true;
  scratch_return(search, state, term_resize(terms, result, 32, false));
  if (helper->to == 64)
    machine_set(machine, machine->arch->syscall_arguments[1],
                value_of(terms, term_extract(terms, result, 32, 32)));
  return STAND_IN_RETURNED;
}

void soft_float_stand_in(World *world) {
  if (process_machine(world->process)->arch->processor != PROCESSOR_ARM) return;
  Symbol symbol;
  for (const FloatHelper *helper = helpers; helper < helpers + G_N_ELEMENTS(helpers); helper++)
    if (process_symbol(world->process, helper->name, &symbol) &&
        !process_missing_import(world->process, symbol.address))
      world_stand_in(world, symbol.address, (StandIn){run_helper, (void *)helper});
}
