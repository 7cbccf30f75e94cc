/* x86-64, with the System V calling convention. */
#include "binary/arch/x86_64.h"
#include "binary/arch/calls_private.h"
#include <string.h>

// clang-format off
#define SCRATCH(name, field) {name, X86_SLOT(field), REGISTER_SCRATCH}
#define SAVED(name, field) {name, X86_SLOT(field), REGISTER_SAVED}
#define CONTROL(name, field) {name, X86_SLOT(field), REGISTER_CONTROL}
#define YMM_PART(n, part) {"ymm" #n "." #part, X86_SLOT(YMM##n) + (part), REGISTER_SCRATCH}
#define MM(n) {"mm" #n, X86_SLOT(FPREG) + (n), REGISTER_SCRATCH}
#define YMM(n) YMM_PART(n, 0), YMM_PART(n, 1), YMM_PART(n, 2), YMM_PART(n, 3)

static const Register registers[] = {
    SCRATCH("rax", RAX), SCRATCH("rcx", RCX), SCRATCH("rdx", RDX), SAVED("rbx", RBX), SAVED("rbp", RBP),
    SCRATCH("rsi", RSI), SCRATCH("rdi", RDI), SCRATCH("r8", R8), SCRATCH("r9", R9), SCRATCH("r10", R10),
    SCRATCH("r11", R11), SAVED("r12", R12), SAVED("r13", R13), SAVED("r14", R14), SAVED("r15", R15),
    SCRATCH("rflags", CC_DEP1), SCRATCH("x87 status", FC3210),
    MM(0), MM(1), MM(2), MM(3), MM(4), MM(5), MM(6), MM(7),
    YMM(0), YMM(1), YMM(2), YMM(3), YMM(4), YMM(5), YMM(6), YMM(7),
    YMM(8), YMM(9), YMM(10), YMM(11), YMM(12), YMM(13), YMM(14), YMM(15),
    CONTROL("direction flag", DFLAG), CONTROL("mxcsr", SSEROUND), CONTROL("x87 control word", FPROUND),
    CONTROL("x87 stack", FPTAG), CONTROL("fs", FS_CONST),
};
// clang-format on

static void reset(uint64_t slots[REGISTER_SLOTS]) {
  memset(slots, 0, REGISTER_SLOTS * sizeof *slots);
  slots[X86_SLOT(DFLAG)] = 1;
}

static void loosen_flags(uint64_t slots[REGISTER_SLOTS]) { slots[X86_SLOT(CC_OP)] = 0; }

typedef struct {
  const Slot *integers;
  unsigned integer_count, float_count;
} Bank;

static const Bank for_arguments = {
    (const Slot[]){X86_SLOT(RDI), X86_SLOT(RSI), X86_SLOT(RDX), X86_SLOT(RCX), X86_SLOT(R8), X86_SLOT(R9)}, 6,
    8};
static const Bank for_results = {(const Slot[]){X86_SLOT(RAX), X86_SLOT(RDX)}, 2, 2};

static bool belongs_in_memory(const Shape *shape) {
  for (size_t i = 0; i < shape->scalar_count; i++) {
    const Scalar *scalar = &shape->scalars[i];
    if (scalar->is_extended || (scalar->size && scalar->offset % scalar->size)) return true;
  }
  return shape->size > 16;
}

static bool returns_on_x87(const Shape *shape) {
  return shape->scalar_count && shape->scalars->is_extended && (shape->size == 16 || shape->is_complex);
}

typedef enum { CLASS_PADDING, CLASS_FLOAT, CLASS_INTEGER } Class;

static Class class_of(const Shape *shape, const Piece *piece) {
  Class class = CLASS_PADDING;
  for (size_t i = 0; i < shape->scalar_count; i++) {
    const Scalar *scalar = &shape->scalars[i];
    if (scalar->offset < piece->offset + piece->size && piece->offset < scalar->offset + scalar->size)
      class = MAX(class, scalar->is_float ? CLASS_FLOAT : CLASS_INTEGER);
  }
  return class;
}

static Passing pass(Allocator *allocator, const Bank *bank, const Shape *shape) {
  Passing passing = {0};
  Piece *pieces = split_value(allocator, shape, 8, &passing);
  extend_small_integer(shape, pieces);
  unsigned needed[3] = {0};
  for (size_t i = 0; i < passing.piece_count; i++) needed[class_of(shape, &pieces[i])]++;
  if (belongs_in_memory(shape) || allocator->integers + needed[CLASS_INTEGER] > bank->integer_count ||
      allocator->floats + needed[CLASS_FLOAT] > bank->float_count) {
    push_pieces(allocator, pieces, passing.piece_count, shape->alignment);
    return passing;
  }
  size_t kept = 0;
  for (size_t i = 0; i < passing.piece_count; i++) {
    const Class class = class_of(shape, &pieces[i]);
    if (class == CLASS_PADDING) continue;
    pieces[kept] = pieces[i];
    pieces[kept++].slot = class == CLASS_INTEGER ? bank->integers[allocator->integers++]
                                                 : X86_SLOT(YMM0) + 4 * allocator->floats++;
  }
  passing.piece_count = kept;
  return passing;
}

static bool lay_out_call(const Arch *arch, const Shape *result, const Shape *arguments, size_t count,
                         G_GNUC_UNUSED bool is_variadic, Arena *arena, CallLayout *layout) {
  if (!shapes_are_passable(result, arguments, count, 8)) return false;
  Allocator allocator = {.arch = arch, .arena = arena, .stack = 8};
  if (returns_on_x87(result)) {
    layout->result = (Passing){.x87_count = result->size / 16};
  } else if (belongs_in_memory(result)) {
    const Shape pointer = pointer_shape(arch);
    layout->result = pass(&allocator, &for_arguments, &pointer);
    layout->result.by_address = true;
  } else {
    layout->result = pass(&(Allocator){.arch = arch, .arena = arena}, &for_results, result);
  }
  Passing *passings = ARENA_NEW(arena, Passing, count);
  for (size_t i = 0; i < count; i++) passings[i] = pass(&allocator, &for_arguments, &arguments[i]);
  layout->arguments = passings;
  layout->stack_size = allocator.stack;
  return true;
}

const Arch arch_x86_64 = {
    .name = "x86-64",
    .processor = PROCESSOR_X86_64,
    .word_size = 8,
    .hard_float = true,
    .stack_pointer = X86_SLOT(RSP),
    .thread_pointer = X86_SLOT(FS_CONST),
    .link = NO_SLOT,
    .stack_alignment = 16,
    .red_zone = 128,
    .registers = registers,
    .register_count = G_N_ELEMENTS(registers),
    .syscall_number = X86_SLOT(RAX),
    .syscall_arguments = {X86_SLOT(RDI), X86_SLOT(RSI), X86_SLOT(RDX), X86_SLOT(R10), X86_SLOT(R8),
                          X86_SLOT(R9)},
    .syscall_result = X86_SLOT(RAX),
    .reset = reset,
    .loosen_flags = loosen_flags,
    .lay_out_call = lay_out_call,
};
