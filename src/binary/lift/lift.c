/* Gathers instructions into a block. */
#include "binary/lift/lifter_private.h"
#include <string.h>

enum { MAX_INSTRUCTIONS = 64, LONGEST_INSTRUCTION = 32 };

static const Guest *const guests[] = {
    [PROCESSOR_X86_64] = &guest_x86_64, [PROCESSOR_AARCH64] = &guest_aarch64, [PROCESSOR_ARM] = &guest_arm};

static void start_block(Lifter *lifter, const LiftRequest *request) {
  memset(lifter, 0, offsetof(Lifter, builder));
  builder_reset(&lifter->builder);
  lifter->request = request;
  lifter->guest = guests[request->arch->processor];
  lifter->word_width = request->arch->word_size * 8;
  lifter->block.address = request->address;
}

static bool has_room(const Lifter *lifter, size_t limit) {
  const Block *block = &lifter->block;
  return !lifter->may_jump && block->size < MIN(limit, lifter->request->size) &&
         block->size <= LIFT_WINDOW - LONGEST_INSTRUCTION && block->instruction_count < MAX_INSTRUCTIONS &&
         lifter->builder.count < MAX_NODES / 2;
}

static Node without_offset(Node sum, int64_t *offset) {
  const bool has_offset = sum->code == OP_ADD && is_constant(sum->b);
  *offset = has_offset ? word_signed(sum->b->value, sum->width) : 0;
  return has_offset ? sum->a : sum;
}

/* The stack's depth shows in stores and between blocks, so no block gives back stack that it only reserved.
 */
static void keep_depth_visible(Lifter *lifter, Node before) {
  const Node after = lifter_get(lifter, lifter->request->arch->stack_pointer);
  if (after == before) return;
  int64_t from, to;
  const bool is_step = without_offset(before, &from) == without_offset(after, &to);
  if (lifter->reserves_stack && (!is_step || to > from)) unsupported(lifter);
  lifter->reserves_stack |= !is_step || (to < from && !lifter->has_stored);
}

static void lift_instruction(Lifter *lifter) {
  Block *block = &lifter->block;
  lifter->builder.offset = block->size;
  lifter->address = block->address + block->size;
  lifter->bytes = lifter->request->bytes + block->size;
  lifter->length = 0;
  lifter->quirks = (Quirks){0};
  lifter->has_stored = false;
  const Node stack_pointer = lifter_get(lifter, lifter->request->arch->stack_pointer);
  if (!lifter->guest->lift_instruction(lifter)) lift_with_vex(lifter);
  keep_depth_visible(lifter, stack_pointer);
  lifter_keep_stack_aligned(lifter);
  if (block->size + lifter->length > lifter->request->size) unsupported(lifter);
  block->size += lifter->length;
  block->instruction_count++;
}

static const Block *finish_block(Lifter *lifter, Arena *arena) {
  const Block *block = &lifter->block;
  lifter_exit(lifter, constant(lifter, 1, 1), constant_word(lifter, block->address + block->size),
              JUMP_PLAIN);
  return lifter_emit(lifter, arena);
}

/* NULL if an instruction is beyond us. The block's size then tells where that starts. */
static const Block *try_block(Lifter *lifter, const LiftRequest *request, size_t limit, Arena *arena) {
  start_block(lifter, request);
  if (setjmp(lifter->builder.give_up)) return NULL;
  do lift_instruction(lifter);
  while (has_room(lifter, limit));
  return finish_block(lifter, arena);
}

/* It keeps the context of the failed attempt, since the instruction may lift in another. */
static const Block *faulting_block(Lifter *lifter, Arena *arena) {
  const LiftRequest *request = lifter->request;
  const size_t length = MAX(lifter->length, 1);
  Block block = lifter->block;
  block.size = MIN(length, request->size);
  block.instruction_count = 1;
  block.step_count = block.constant_count = 0;
  start_block(lifter, request);
  lifter->block = block;
  memset(lifter->context_is_used, true, sizeof lifter->context_is_used);
  lifter_fault(lifter, constant(lifter, 1, 1), length > request->size ? FAULT_FETCH : FAULT_UNSUPPORTED);
  return finish_block(lifter, arena);
}

const Block *lift_block(const LiftRequest *request, Arena *arena) {
  Lifter lifter;
  for (size_t limit = request->limit;; limit = lifter.builder.offset) {
    const Block *block = try_block(&lifter, request, limit, arena);
    if (block) return block;
    if (!lifter.builder.offset) return faulting_block(&lifter, arena);
  }
}
