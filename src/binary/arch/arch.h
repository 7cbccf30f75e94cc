/* All that differs between processors and their calling conventions. */
#pragma once
#include "base/arena.h"
#include "binary/lift/block.h"

typedef enum { PROCESSOR_X86_64, PROCESSOR_AARCH64, PROCESSOR_ARM } Processor;

typedef enum {
  REGISTER_SCRATCH, /* arbitrary at a call */
  REGISTER_SAVED,   /* arbitrary at a call, and the callee must restore it */
  REGISTER_CONTROL, /* as the program left it, and the callee must restore it: rounding, direction, thread
                       pointer */
} RegisterRole;

/* One slot; a wider register has several rows. The stack pointer has none, nor has the state that blocks take
 * as context, unless the callee must restore it. */
typedef struct {
  const char *name;
  Slot slot;
  RegisterRole role;
} Register;

/* One integer, pointer or float within a value. */
typedef struct {
  uint32_t offset, size;
  bool is_float;
  bool is_extended; /* a long double that is wider than a double */
} Scalar;

/* What a calling convention needs to know of a C type. Void has size 0. */
typedef struct {
  uint64_t size;
  unsigned alignment;
  bool states_alignment; /* by an attribute, so its members alone may need less */
  bool is_foreign;       /* passed by rules that we lack */
  bool is_aggregate, is_signed, is_complex;
  const Scalar *scalars; /* those of a union overlap; an aggregate above 64 bytes lists none */
  size_t scalar_count;
} Shape;

/* Bytes of a value, at most one word, at the low end of a register slot or on the stack. */
typedef struct {
  uint32_t offset, size; /* within the value */
  Slot slot;             /* NO_SLOT for the stack */
  uint32_t stack_offset; /* from the stack pointer at the callee's first instruction */
  uint32_t
      extended_size; /* the caller extends it to this many bytes, by its sign; anything above is arbitrary */
} Piece;

typedef struct {
  const Piece *pieces;
  size_t piece_count;
  bool by_address;    /* the pieces hold the address of a copy, or of the buffer for a result */
  unsigned x87_count; /* a result of so many long doubles is on the x87 stack, and has no pieces */
} Passing;

typedef struct {
  const Passing *arguments;
  Passing result;
  uint32_t stack_size; /* above the callee's first stack pointer: any return address, and the arguments */
} CallLayout;

typedef struct Arch {
  const char *name;
  Processor processor;
  unsigned word_size; /* bytes in a pointer and in a register slot */
  bool hard_float, microcontroller;
  bool strict_alignment; /* every unaligned access faults */

  Slot stack_pointer, thread_pointer;
  Slot link; /* NO_SLOT where a call pushes its return address */
  unsigned stack_alignment, red_zone;
  const Register *registers;
  size_t register_count;

  Slot syscall_number, syscall_arguments[6], syscall_result;

  /* Sets all slots as a new process finds them. */
  void (*reset)(uint64_t registers[REGISTER_SLOTS]);

  /* Puts the flags in the form in which the REGISTER_SCRATCH slots decide all of them. */
  void (*loosen_flags)(uint64_t registers[REGISTER_SLOTS]);

  /* False for what the engine cannot pass, such as a __float128 on x86-64. */
  bool (*lay_out_call)(const struct Arch *arch, const Shape *result, const Shape *arguments, size_t count,
                       bool is_variadic, Arena *arena, CallLayout *layout);
} Arch;

extern const Arch arch_x86_64, arch_aarch64, arch_arm_hard, arch_arm_soft, arch_cortex_m_hard,
    arch_cortex_m_soft, arch_cortex_m0;
