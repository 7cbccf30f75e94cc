/* 32-bit ARM, A and M profile, with the base and the VFP variant of its procedure call standard. */
#include "binary/arch/arm.h"
#include "binary/arch/calls_private.h"
#include <string.h>

// clang-format off
#define R(n, role) {"r" #n, ARM_SLOT(R##n), REGISTER_##role}
#define D(n, role) {"d" #n "[0]", ARM_SLOT(D##n), REGISTER_##role}, {"d" #n "[1]", ARM_SLOT(D##n) + 1, REGISTER_##role}
#define FOUR(kind, role, a, b, c, d) kind(a, role), kind(b, role), kind(c, role), kind(d, role)
#define SCRATCH(name, slot) {name, slot, REGISTER_SCRATCH}
#define COMMON_REGISTERS \
    FOUR(R, SCRATCH, 0, 1, 2, 3), FOUR(R, SAVED, 4, 5, 6, 7), FOUR(R, SAVED, 8, 9, 10, 11), R(12, SCRATCH), \
    SCRATCH("lr", ARM_SLOT(R14)), SCRATCH("apsr", ARM_SLOT(CC_DEP1)), SCRATCH("apsr.q", ARM_SLOT(QFLAG32)), \
    SCRATCH("apsr.ge0", ARM_SLOT(GEFLAG0)), SCRATCH("apsr.ge1", ARM_SLOT(GEFLAG1)), \
    SCRATCH("apsr.ge2", ARM_SLOT(GEFLAG2)), SCRATCH("apsr.ge3", ARM_SLOT(GEFLAG3)), \
    FOUR(D, SCRATCH, 0, 1, 2, 3), FOUR(D, SCRATCH, 4, 5, 6, 7), FOUR(D, SAVED, 8, 9, 10, 11), \
    FOUR(D, SAVED, 12, 13, 14, 15), SCRATCH("fpscr.nzcv", ARM_FLOAT_FLAGS), \
    SCRATCH("the exclusive monitor", ARM_MONITOR), {"fpscr", ARM_FLOAT_CONTROLS, REGISTER_CONTROL}

static const Register application_registers[] = {
    COMMON_REGISTERS,
    FOUR(D, SCRATCH, 16, 17, 18, 19), FOUR(D, SCRATCH, 20, 21, 22, 23), FOUR(D, SCRATCH, 24, 25, 26, 27),
    FOUR(D, SCRATCH, 28, 29, 30, 31), {"tpidruro", ARM_SLOT(TPIDRURO), REGISTER_CONTROL},
};

static const Register microcontroller_registers[] = {
    COMMON_REGISTERS,
    SCRATCH("primask", ARM_PRIMASK), SCRATCH("basepri", ARM_BASEPRI), SCRATCH("faultmask", ARM_FAULTMASK),
    SCRATCH("control", ARM_CONTROL), SCRATCH("ipsr", ARM_IPSR), SCRATCH("other sp", ARM_OTHER_STACK),
};
// clang-format on

enum { CORE_ARGUMENTS = 4, FLOAT_ARGUMENTS = 16 };

static void reset(uint64_t slots[REGISTER_SLOTS]) { memset(slots, 0, REGISTER_SLOTS * sizeof *slots); }
static void loosen_flags(uint64_t slots[REGISTER_SLOTS]) { slots[ARM_SLOT(CC_OP)] = 0; }

static void push(Allocator *allocator, const Shape *shape, Piece *pieces, size_t count) {
  if (count && shape->alignment >= 8) skip_for_alignment(allocator, shape, &allocator->stack, 8);
  push_pieces(allocator, pieces, count, 4);
}

/* The allocator's `floats` has a bit for each single register in use, since later floats fill the gaps. */
static Passing pass_floats(Allocator *allocator, const Shape *shape, unsigned count) {
  Passing passing = {0};
  const unsigned size = shape->size / count;
  Piece *pieces = split_value(allocator, shape, MIN(size, 4), &passing);
  const unsigned run = (1u << passing.piece_count) - 1;
  for (unsigned first = 0; first + passing.piece_count <= FLOAT_ARGUMENTS; first += size == 8 ? 2 : 1) {
    if (allocator->floats & run << first) continue;
    allocator->floats |= run << first;
    for (size_t i = 0; i < passing.piece_count; i++) pieces[i].slot = ARM_SLOT(D0) + first + i;
    return passing;
  }
  allocator->floats = (1u << FLOAT_ARGUMENTS) - 1;
  pieces = split_value(allocator, shape, 4, &passing);
  push(allocator, shape, pieces, passing.piece_count);
  return passing;
}

static Passing pass(Allocator *allocator, const Shape *shape, bool uses_vfp) {
  const unsigned floats = uses_vfp ? shape_uniform_floats(shape) : 0;
  if (floats) return pass_floats(allocator, shape, floats);
  Passing passing = {0};
  Piece *pieces = split_value(allocator, shape, 4, &passing);
  extend_small_integer(shape, pieces);
  if (shape->alignment >= 8) skip_for_alignment(allocator, shape, &allocator->integers, 2);

  /* A value is split between registers and the stack only if nothing is on the stack yet. */
  if (allocator->stack && allocator->integers + passing.piece_count > CORE_ARGUMENTS)
    allocator->integers = CORE_ARGUMENTS;
  size_t placed = 0;
  while (placed < passing.piece_count && allocator->integers < CORE_ARGUMENTS)
    pieces[placed++].slot = ARM_SLOT(R0) + allocator->integers++;
  push(allocator, shape, pieces + placed, passing.piece_count - placed);
  return passing;
}

static bool lay_out_call(const Arch *arch, const Shape *result, const Shape *arguments, size_t count,
                         bool is_variadic, Arena *arena, CallLayout *layout) {
  if (!shapes_are_passable(result, arguments, count, 8)) return false;
  const bool uses_vfp = arch->hard_float && !is_variadic;
  Allocator allocator = {.arch = arch, .arena = arena};
  if (result->is_aggregate && result->size > 4 && !(uses_vfp && shape_uniform_floats(result))) {
    const Shape pointer = pointer_shape(arch);
    layout->result = pass(&allocator, &pointer, false);
    layout->result.by_address = true;
  } else {
    layout->result = pass(&(Allocator){.arch = arch, .arena = arena}, result, uses_vfp);
  }
  Passing *passings = ARENA_NEW(arena, Passing, count);
  for (size_t i = 0; i < count; i++) passings[i] = pass(&allocator, &arguments[i], uses_vfp);
  layout->arguments = passings;
  layout->stack_size = allocator.stack;
  return !allocator.is_in_doubt;
}

#define ARM_ARCH(title, is_hard, is_microcontroller, is_strict, table)                                       \
  {                                                                                                          \
    .name = (title), .processor = PROCESSOR_ARM, .word_size = 4, .hard_float = (is_hard),                    \
    .microcontroller = (is_microcontroller), .strict_alignment = (is_strict),                                \
    .stack_pointer = ARM_SLOT(R13), .thread_pointer = ARM_SLOT(TPIDRURO), .link = ARM_SLOT(R14),             \
    .stack_alignment = 8, .registers = (table), .register_count = G_N_ELEMENTS(table),                       \
    .syscall_number = ARM_SLOT(R7), .syscall_arguments = {ARM_SLOT(R0), ARM_SLOT(R1), ARM_SLOT(R2),          \
                                                          ARM_SLOT(R3), ARM_SLOT(R4), ARM_SLOT(R5)},         \
    .syscall_result = ARM_SLOT(R0), .reset = reset, .loosen_flags = loosen_flags,                            \
    .lay_out_call = lay_out_call                                                                             \
  }

const Arch arch_arm_hard = ARM_ARCH("ARM, hard float", true, false, false, application_registers);
const Arch arch_arm_soft = ARM_ARCH("ARM, soft float", false, false, false, application_registers);
const Arch arch_cortex_m_hard =
    ARM_ARCH("Cortex-M, hard float", true, true, false, microcontroller_registers);
const Arch arch_cortex_m_soft =
    ARM_ARCH("Cortex-M, soft float", false, true, false, microcontroller_registers);
const Arch arch_cortex_m0 =
    ARM_ARCH("Cortex-M baseline, soft float", false, true, true, microcontroller_registers);
