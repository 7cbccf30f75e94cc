/* AArch64, with its standard procedure call convention. */
#include "binary/arch/aarch64.h"
#include "binary/arch/calls_private.h"
#include <string.h>

// clang-format off
#define X(n, role) {"x" #n, AARCH64_SLOT(X##n), REGISTER_##role}
#define V(n, role) {"d" #n, AARCH64_SLOT(Q##n), REGISTER_##role}, {"v" #n ".d[1]", AARCH64_SLOT(Q##n) + 1, REGISTER_SCRATCH}
#define FOUR(kind, role, a, b, c, d) kind(a, role), kind(b, role), kind(c, role), kind(d, role)

static const Register registers[] = {
    FOUR(X, SCRATCH, 0, 1, 2, 3), FOUR(X, SCRATCH, 4, 5, 6, 7), FOUR(X, SCRATCH, 8, 9, 10, 11),
    FOUR(X, SCRATCH, 12, 13, 14, 15), X(16, SCRATCH), X(17, SCRATCH), X(18, SCRATCH), X(19, SAVED),
    FOUR(X, SAVED, 20, 21, 22, 23), FOUR(X, SAVED, 24, 25, 26, 27), X(28, SAVED), X(29, SAVED), X(30, SCRATCH),
    FOUR(V, SCRATCH, 0, 1, 2, 3), FOUR(V, SCRATCH, 4, 5, 6, 7), FOUR(V, SAVED, 8, 9, 10, 11),
    FOUR(V, SAVED, 12, 13, 14, 15), FOUR(V, SCRATCH, 16, 17, 18, 19), FOUR(V, SCRATCH, 20, 21, 22, 23),
    FOUR(V, SCRATCH, 24, 25, 26, 27), FOUR(V, SCRATCH, 28, 29, 30, 31),
    {"nzcv", AARCH64_SLOT(CC_DEP1), REGISTER_SCRATCH},
    {"the exclusive monitor", AARCH64_MONITOR, REGISTER_SCRATCH},
    {"fpcr", AARCH64_SLOT(FPCR), REGISTER_CONTROL},
    {"tpidr_el0", AARCH64_SLOT(TPIDR_EL0), REGISTER_CONTROL},
};
// clang-format on

enum { ARGUMENT_REGISTERS = 8 };

static void reset(uint64_t slots[REGISTER_SLOTS]) { memset(slots, 0, REGISTER_SLOTS * sizeof *slots); }
static void loosen_flags(uint64_t slots[REGISTER_SLOTS]) { slots[AARCH64_SLOT(CC_OP)] = 0; }

static Passing pass_on_stack(Allocator *allocator, const Shape *shape) {
  Passing passing = {0};
  Piece *pieces = split_value(allocator, shape, 8, &passing);
  if (shape->alignment >= 16) skip_for_alignment(allocator, shape, &allocator->stack, 16);
  push_pieces(allocator, pieces, passing.piece_count, 8);
  return passing;
}

static Passing pass_floats(Allocator *allocator, const Shape *shape, unsigned count) {
  if (allocator->floats + count > ARGUMENT_REGISTERS) {
    allocator->floats = ARGUMENT_REGISTERS;
    return pass_on_stack(allocator, shape);
  }
  Passing passing = {0};
  const unsigned size = shape->size / count;
  Piece *pieces = split_value(allocator, shape, MIN(size, 8), &passing);
  for (size_t i = 0; i < passing.piece_count; i++)
    pieces[i].slot =
        AARCH64_SLOT(Q0) + 2 * (allocator->floats + pieces[i].offset / size) + pieces[i].offset % size / 8;
  allocator->floats += count;
  return passing;
}

static Passing pass(Allocator *allocator, const Shape *shape) {
  const unsigned floats = shape_uniform_floats(shape);
  if (floats) return pass_floats(allocator, shape, floats);
  Passing passing = {0};
  if (shape->size > 16) {
    const Shape pointer = pointer_shape(allocator->arch);
    passing = pass(allocator, &pointer);
    passing.by_address = true;
    return passing;
  }
  if (shape->alignment == 16) skip_for_alignment(allocator, shape, &allocator->integers, 2);
  Piece *pieces = split_value(allocator, shape, 8, &passing);
  if (allocator->integers + passing.piece_count > ARGUMENT_REGISTERS) {
    allocator->integers = ARGUMENT_REGISTERS;
    return pass_on_stack(allocator, shape);
  }
  for (size_t i = 0; i < passing.piece_count; i++) pieces[i].slot = AARCH64_SLOT(X0) + allocator->integers++;
  return passing;
}

static bool lay_out_call(const Arch *arch, const Shape *result, const Shape *arguments, size_t count,
                         G_GNUC_UNUSED bool is_variadic, Arena *arena, CallLayout *layout) {
  static const Piece result_address = {.size = 8, .slot = AARCH64_SLOT(X8), .extended_size = 8};
  if (!shapes_are_passable(result, arguments, count, 16)) return false;
  Allocator allocator = {.arch = arch, .arena = arena};
  layout->result = pass(&(Allocator){.arch = arch, .arena = arena}, result);
  if (layout->result.by_address) layout->result.pieces = &result_address;
  Passing *passings = ARENA_NEW(arena, Passing, count);
  for (size_t i = 0; i < count; i++) passings[i] = pass(&allocator, &arguments[i]);
  layout->arguments = passings;
  layout->stack_size = allocator.stack;
  return !allocator.is_in_doubt;
}

const Arch arch_aarch64 = {
    .name = "AArch64",
    .processor = PROCESSOR_AARCH64,
    .word_size = 8,
    .hard_float = true,
    .stack_pointer = AARCH64_SLOT(XSP),
    .thread_pointer = AARCH64_SLOT(TPIDR_EL0),
    .link = AARCH64_SLOT(X30),
    .stack_alignment = 16,
    .registers = registers,
    .register_count = G_N_ELEMENTS(registers),
    .syscall_number = AARCH64_SLOT(X8),
    .syscall_arguments = {AARCH64_SLOT(X0), AARCH64_SLOT(X1), AARCH64_SLOT(X2), AARCH64_SLOT(X3),
                          AARCH64_SLOT(X4), AARCH64_SLOT(X5)},
    .syscall_result = AARCH64_SLOT(X0),
    .reset = reset,
    .loosen_flags = loosen_flags,
    .lay_out_call = lay_out_call,
};
