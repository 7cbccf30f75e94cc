/* The state of one block's translation, and what the translation of each processor supplies. */
#pragma once
#include "binary/lift/lift.h"
#include "binary/lift/node_private.h"
#include <valgrind/libvex.h>

typedef struct Lifter Lifter;

/* The meaning of a function that VEX's code would call. Its pointer to the registers arrives as NULL, and it
 * returns NULL if it has no result. */
typedef Node HelperFunction(Lifter *lifter, const Node *arguments);

typedef struct {
  const char *name;
  HelperFunction *lift;
} Helper;

typedef enum {
  SLOT_DATA,
  SLOT_CONTEXT,   /* reading it specialises the block */
  SLOT_TRANSIENT, /* VEX's own, and dead between instructions */
} SlotUse;

/* How floating-point instructions behave in the present context. */
typedef struct {
  Rounding rounding;
  bool flushes_to_zero, default_nan;
} FloatMode;

typedef struct {
  VexArch vex;
  unsigned capabilities;
  Slot pc;
  Slot flags;   /* the kind of the pending flags, followed by their three operands */
  Slot monitor; /* ARM's and AArch64's, for exclusive accesses */
  const uint8_t *slot_uses;
  unsigned longest_instruction;

  /* 0, or the alignment of the stack pointer without which accesses through it can fault. No instruction is
   * followed that breaks it, so those accesses need no check. */
  unsigned stack_alignment;

  /* Lifts the instruction if VEX would not, or not well, and then sets its length. */
  bool (*lift_instruction)(Lifter *lifter);

  /* How many of the pending flags' operands this kind reads. */
  unsigned (*flag_operands)(uint64_t kind);
  FloatMode (*float_mode)(Lifter *lifter);
  const Helper *helpers; /* ends with a NULL name */
} Guest;

extern const Guest guest_x86_64, guest_aarch64, guest_arm;

/* What VEX's translation of the present instruction leaves out. */
typedef struct {
  unsigned quotient_width;
  unsigned loaded_width; /* 0, or how many bits the processor reads where VEX reads 64 */
  bool stores_status;    /* x87's, in which VEX leaves the exception flags clear */
  bool is_x87, is_simd, has_wide_operands;
  unsigned alignment, aligned_size; /* 0, or the alignment that accesses of at least that size need */
  bool is_return;                   /* which VEX takes for a plain jump */
  bool swaps_operands, rounds_away, prefers_number;
  bool is_fused, negates_product, negates_addend; /* VEX's own negations are wrong */
  bool alternates_signs; /* it adds in some lanes and subtracts in others, leaving the signs of NaNs */

  bool is_split_fused; /* VEX multiplies, and then adds or subtracts */
  Vector factors[2];
} Quirks;

struct Lifter {
  const LiftRequest *request;
  const Guest *guest;
  unsigned word_width;

  uint64_t address;
  const uint8_t *bytes;
  unsigned length;
  Quirks quirks;

  Node registers[REGISTER_SLOTS]; /* NULL if untouched */
  Node stored[REGISTER_SLOTS];    /* what each slot holds since the last exit; NULL for its first value */
  Node guard;                     /* NULL, or the condition on which effects now happen */
  Node unguarded[REGISTER_SLOTS];
  Node aligned_stack; /* NULL, or the last stack pointer that is known to be aligned */
  bool may_jump, has_ended;
  bool has_stored;     /* in the present instruction */
  bool reserves_stack; /* the stack pointer may have been lowered, with no store to show it */

  Block block;
  bool context_is_used[BLOCK_CONTEXT];
  Builder builder;
};

static inline Node constant(Lifter *lifter, unsigned width, uint64_t value) {
  return node_constant(&lifter->builder, width, value);
}

static inline Node constant_word(Lifter *lifter, uint64_t value) {
  return constant(lifter, lifter->word_width, value);
}

static inline _Noreturn void unsupported(Lifter *lifter) { builder_give_up(&lifter->builder); }

static inline uint64_t known_value(Node node) {
  if (!is_constant(node)) builder_give_up(node->builder);
  return node->value;
}

static inline uint32_t bit_field(uint32_t bits, unsigned low, unsigned width) {
  return bits >> low & (uint32_t)word_mask(width);
}

/* state.c. Offsets are in bytes, into VEX's guest state. */
Node lifter_get(Lifter *lifter, Slot slot);
void lifter_set(Lifter *lifter, Slot slot, Node value);
Vector lifter_read(Lifter *lifter, unsigned offset, unsigned width);
void lifter_write(Lifter *lifter, unsigned offset, Vector value);

Vector lifter_load(Lifter *lifter, Node address, unsigned width);
void lifter_store(Lifter *lifter, Node address, Vector value);
Node lifter_arbitrary(Lifter *lifter, unsigned width);
HelperFunction lifter_read_clock;
void lifter_fault(Lifter *lifter, Node condition, Fault fault);
void lifter_require_alignment(Lifter *lifter, Node condition, Node address, unsigned alignment);
void lifter_keep_stack_aligned(Lifter *lifter);
void lifter_exit(Lifter *lifter, Node condition, Node target, Jump jump);

/* Between these, which do not nest, registers and memory change only if the condition holds. */
void lifter_begin_guard(Lifter *lifter, Node condition);
void lifter_end_guard(Lifter *lifter);

/* Pending flags, as VEX keeps them: the kind of the operation that set them, and its operands. */
typedef struct {
  uint64_t kind;
  Node first, second, old;
} PendingFlags;

typedef Node FlagQuery(const PendingFlags *flags, unsigned which);

void lifter_get_flags(Lifter *lifter, Node thunk[4]);

/* Asks about each kind that thunk[0] may be, with the three operands that follow it. */
Node lifter_query_flags(Lifter *lifter, const Node *thunk, FlagQuery *query, unsigned which);

/* arithmetic.c: whether a + b + carry, or a - b - carry, leaves the unsigned or the signed range. */
Node sum_carries(Node a, Node b, Node carry);
Node sum_overflows(Node a, Node b, Node carry);
Node difference_borrows(Node a, Node b, Node carry);
Node difference_overflows(Node a, Node b, Node carry);

static const uint32_t CRC32 = 0xedb88320, CRC32C = 0x82f63b78;

/* One step of a CRC whose polynomial is given with its bits reversed. */
Node crc_update(Node crc, Node data, uint32_t polynomial);

/* vex.c: lifts the present instruction through VEX, and sets its length. */
void lift_with_vex(Lifter *lifter);

/* Operations of VEX's, with their operands. These are false for an operation of another family. */
bool lift_integer(Lifter *lifter, IROp operation, const Vector *operands, unsigned width, Vector *result);
bool lift_lanes(IROp operation, const Vector *operands, unsigned width, Vector *result);
bool lift_shuffle(IROp operation, const Vector *operands, unsigned width, Vector *result);
bool lift_float(Lifter *lifter, IROp operation, const Vector *operands, unsigned width, Vector *result);
bool lift_x87_transcendental(IROp operation, const Vector *operands, Vector *result);
bool lift_x87_remainder(Lifter *lifter, IROp operation, const Vector *operands, Vector *result);

/* emit.c: the live nodes as steps. */
const Block *lifter_emit(Lifter *lifter, Arena *arena);
