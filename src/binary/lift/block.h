/* Lifted code: straight-line steps over slots that each hold at most 64 bits.
 * Vectors, flags and VEX's helpers are spelt out in these steps, so executing code needs to know nothing of
 * them. */
#pragma once
#include "logic/term/operation.h"
#include <stddef.h>

/* First come the registers, each of the architecture's word size, then a block's constants, then its
 * temporaries. */
typedef uint16_t Slot;
enum { REGISTER_SLOTS = 128, BLOCK_SLOTS = 1 << 14, NO_SLOT = UINT16_MAX };

/* A step's code is an Operation or one of these. Of the Operations:
 *   OP_NOT to OP_SLE, and floats, take operands a, b and c of width `from`, and round as `detail` says
 *   OP_ITE      a ? b : c
 *   OP_EXTRACT  `width` bits of a, from bit `detail`
 *   OP_CONCAT   a above b, which has width `detail`; `from` is a's width
 *   OP_ZEXT and OP_SEXT take a, of width `from` */
typedef enum {
  STEP_MOVE = OP_COUNT, /* target = a */
  STEP_MUL_HIGH,        /* the upper half of the product of 64-bit a and b; signed if `detail` */
  STEP_DIV_WIDE,        /* the low 64 bits of the 128-bit a:b divided by c; signed if `detail` */
  STEP_ARBITRARY,       /* a value that the processor makes up, such as a cycle count if `detail` */
  STEP_LOAD,  /* 8, 16, 32 or 64 bits at a, if c; otherwise 0. `detail` is the size of the whole access */
  STEP_STORE, /* b, of `width`, to address a, if c */
  STEP_FAULT, /* the Fault `detail`, if a */
  STEP_EXIT,  /* a Jump of kind `detail` to b, if a. The registers are up to date here */
} StepCode;

typedef enum { JUMP_PLAIN, JUMP_CALL, JUMP_RETURN, JUMP_SYSCALL } Jump;

typedef enum {
  FAULT_NONE,
  FAULT_READ,
  FAULT_WRITE,
  FAULT_FETCH,
  FAULT_ALIGNMENT,
  FAULT_DIVISION,
  FAULT_ILLEGAL,     /* an instruction that is meant to fault: ud2, udf, hlt */
  FAULT_BREAKPOINT,  /* int3, brk, bkpt */
  FAULT_UNSUPPORTED, /* ours and not the program's: we cannot lift this instruction, or not in this state */
} Fault;

/* Slots that a step does not use are 0. An unconditional one has the constant 1 as its condition. */
typedef struct {
  uint8_t code, width, from, detail;
  Slot target, a, b, c;
  uint16_t offset; /* of its instruction, from the block's address */
} Step;

enum { BLOCK_CONTEXT = 4 };

/* Ends with the first instruction that can jump, and its last step is an exit that is always taken.
 * A Thumb address has its lowest bit set. */
typedef struct {
  uint64_t address;
  uint16_t size, instruction_count;
  uint16_t step_count, constant_count, slot_count;
  const Step *steps;
  const uint64_t *constants;

  /* The block is right only while these registers have these values: the kind of the pending flags, the
   * rounding mode, the top of the x87 stack, Thumb's IT state. */
  uint8_t context_count;
  Slot context_slots[BLOCK_CONTEXT];
  uint64_t context_values[BLOCK_CONTEXT];

  bool approximates_x87; /* it computes in 64 bits what the processor computes in 80 */
} Block;
