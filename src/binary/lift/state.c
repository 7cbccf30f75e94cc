/* Registers, memory and exits. Registers stay in nodes until an exit stores them. */
#include "binary/lift/lifter_private.h"
#include <string.h>

static unsigned context_index(Lifter *lifter, Slot slot) {
  Block *block = &lifter->block;
  for (unsigned i = 0; i < block->context_count; i++)
    if (block->context_slots[i] == slot) return i;
  if (block->context_count == BLOCK_CONTEXT) unsupported(lifter);
  block->context_slots[block->context_count] = slot;
  block->context_values[block->context_count] = lifter->request->registers[slot];
  return block->context_count++;
}

static Node entry_value(Lifter *lifter, Slot slot) {
  switch (lifter->guest->slot_uses[slot]) {
  case SLOT_CONTEXT:
    lifter->context_is_used[context_index(lifter, slot)] = true;
    return constant_word(lifter, lifter->request->registers[slot]);
  case SLOT_TRANSIENT: return constant_word(lifter, 0);
  default:
    return builder_share(&lifter->builder,
                         (NodeData){.code = NODE_REGISTER, .width = lifter->word_width, .value = slot});
  }
}

Node lifter_get(Lifter *lifter, Slot slot) {
  if (slot >= REGISTER_SLOTS) unsupported(lifter);
  if (!lifter->registers[slot]) {
    lifter->registers[slot] = entry_value(lifter, slot);
    if (!lifter->stored[slot]) lifter->stored[slot] = lifter->registers[slot];
  }
  return lifter->registers[slot];
}

void lifter_set(Lifter *lifter, Slot slot, Node value) {
  if (slot >= REGISTER_SLOTS) unsupported(lifter);
  lifter->registers[slot] = zero_extend(value, lifter->word_width);
}

Vector lifter_read(Lifter *lifter, unsigned offset, unsigned width) {
  const unsigned word = lifter->word_width, slot = offset * 8 / word;
  if (width <= word) return vector_of(node_extract(lifter_get(lifter, slot), offset * 8 % word, width));
  Node words[8];
  for (unsigned i = 0; i < width / word; i++) words[i] = lifter_get(lifter, slot + i);
  return vector_join(words, width / word);
}

void lifter_write(Lifter *lifter, unsigned offset, Vector value) {
  const unsigned word = lifter->word_width, slot = offset * 8 / word;
  if (value.width >= word) {
    for (unsigned i = 0; i < value.width / word; i++)
      lifter_set(lifter, slot + i, vector_lane(&value, word, i));
    return;
  }
  const unsigned low = offset * 8 % word, high = low + value.width;
  const Node old = lifter_get(lifter, slot);
  Node merged = value.parts[0];
  if (low) merged = node_concat(merged, low_bits(old, low));
  if (high < word) merged = node_concat(node_extract(old, high, word - high), merged);
  lifter_set(lifter, slot, merged);
}

static Node present_guard(Lifter *lifter) { return lifter->guard ? lifter->guard : constant(lifter, 1, 1); }

void lifter_require_alignment(Lifter *lifter, Node condition, Node address, unsigned alignment) {
  lifter_fault(lifter, bit_and(condition, nonzero(masked(address, alignment - 1))), FAULT_ALIGNMENT);
}

/* The accesses that a quirk speaks of are all aligned alike, so the first stands for them. */
static void check_alignment(Lifter *lifter, Node address, unsigned width) {
  Quirks *quirks = &lifter->quirks;
  if (lifter->request->arch->strict_alignment)
    lifter_require_alignment(lifter, constant(lifter, 1, 1), address, MIN(width / 8, 4));
  if (!quirks->alignment || width < 8 * quirks->aligned_size) return;
  lifter_require_alignment(lifter, constant(lifter, 1, 1), address, quirks->alignment);
  quirks->alignment = 0;
}

Vector lifter_load(Lifter *lifter, Node address, unsigned width) {
  check_alignment(lifter, address, width);
  const Node guard = present_guard(lifter);
  Vector value = {.width = width};
  for (unsigned i = 0; i < vector_parts(width); i++) {
    const NodeData load = {.code = STEP_LOAD,
                           .width = MIN(width, 64),
                           .detail = width / 8,
                           .a = plus(address, 8 * i),
                           .c = guard};
    value.parts[i] =
        is_value(guard, 0) ? constant(lifter, load.width, 0) : builder_effect(&lifter->builder, load);
  }
  return value;
}

void lifter_store(Lifter *lifter, Node address, Vector value) {
  const Node guard = present_guard(lifter);
  if (is_value(guard, 0)) return;
  lifter->has_stored = true;
  check_alignment(lifter, address, value.width);
  for (unsigned i = 0; i < vector_parts(value.width); i++)
    builder_effect(&lifter->builder, (NodeData){.code = STEP_STORE,
                                                .width = value.parts[i]->width,
                                                .a = plus(address, 8 * i),
                                                .b = value.parts[i],
                                                .c = guard});
}

Node lifter_arbitrary(Lifter *lifter, unsigned width) {
  return builder_effect(&lifter->builder, (NodeData){.code = STEP_ARBITRARY, .width = width});
}

Node lifter_read_clock(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  return builder_effect(&lifter->builder, (NodeData){.code = STEP_ARBITRARY, .width = 64, .detail = true});
}

void lifter_fault(Lifter *lifter, Node condition, Fault fault) {
  condition = bit_and(condition, present_guard(lifter));
  if (is_value(condition, 0)) return;
  builder_effect(&lifter->builder, (NodeData){.code = STEP_FAULT, .detail = fault, .a = condition});
  lifter->may_jump |= is_constant(condition);
}

static Node stack_base(Node pointer, unsigned alignment) {
  const bool keeps_alignment =
      pointer->code == OP_ADD && is_constant(pointer->b) && !(pointer->b->value % alignment);
  return keeps_alignment ? pointer->a : pointer;
}

void lifter_keep_stack_aligned(Lifter *lifter) {
  const Slot slot = lifter->request->arch->stack_pointer;
  const unsigned alignment = lifter->guest->stack_alignment;
  const Node pointer = lifter->registers[slot];
  if (!alignment || !pointer || pointer == lifter->aligned_stack) return;
  const Node base = stack_base(pointer, alignment);
  const bool is_aligned = (base->code == NODE_REGISTER && base->value == slot) ||
                          (lifter->aligned_stack && base == stack_base(lifter->aligned_stack, alignment));
  if (!is_aligned) lifter_fault(lifter, nonzero(masked(pointer, alignment - 1)), FAULT_UNSUPPORTED);
  lifter->aligned_stack = pointer;
}

static bool is_dead(const Lifter *lifter, Slot slot) {
  const Guest *guest = lifter->guest;
  if (guest->slot_uses[slot] == SLOT_TRANSIENT) return true;
  const Node kind = lifter->registers[guest->flags];
  return slot > guest->flags && slot <= guest->flags + 3 && kind && is_constant(kind) &&
         slot > guest->flags + guest->flag_operands(kind->value);
}

void lifter_exit(Lifter *lifter, Node condition, Node target, Jump jump) {
  if (lifter->guard) unsupported(lifter);
  lifter->may_jump = true;
  if (lifter->has_ended || is_value(condition, 0)) return;
  lifter_keep_stack_aligned(lifter);
  for (unsigned slot = 0; slot < REGISTER_SLOTS; slot++) {
    const Node value = lifter->registers[slot];
    if (!value || value == lifter->stored[slot] || is_dead(lifter, slot)) continue;
    builder_effect(&lifter->builder, (NodeData){.code = NODE_PUT, .a = value, .value = slot});
    lifter->stored[slot] = value;
  }
  builder_effect(
      &lifter->builder,
      (NodeData){
          .code = STEP_EXIT, .width = lifter->word_width, .detail = jump, .a = condition, .b = target});
  lifter->has_ended = is_constant(condition);
}

void lifter_begin_guard(Lifter *lifter, Node condition) {
  if (lifter->guard) unsupported(lifter);
  lifter->guard = condition;
  memcpy(lifter->unguarded, lifter->registers, sizeof lifter->registers);
}

void lifter_end_guard(Lifter *lifter) {
  for (unsigned slot = 0; slot < REGISTER_SLOTS; slot++) {
    const Node guarded = lifter->registers[slot];
    if (guarded == lifter->unguarded[slot] || lifter->guest->slot_uses[slot] == SLOT_TRANSIENT) continue;
    lifter->registers[slot] = lifter->unguarded[slot];
    lifter->registers[slot] = choose(lifter->guard, guarded, lifter_get(lifter, slot));
  }
  lifter->guard = NULL;
}

void lifter_get_flags(Lifter *lifter, Node thunk[4]) {
  for (unsigned i = 0; i < 4; i++) thunk[i] = lifter_get(lifter, lifter->guest->flags + i);
}

static Node given(Node value, Node condition, bool holds) {
  if (value->code != OP_ITE || value->a != condition) return value;
  return holds ? value->b : value->c;
}

Node lifter_query_flags(Lifter *lifter, const Node *thunk, FlagQuery *query, unsigned which) {
  const Node kind = thunk[0];
  if (kind->code == OP_ITE) {
    Node answers[2];
    for (unsigned holds = 0; holds < 2; holds++) {
      Node side[4];
      for (unsigned i = 0; i < 4; i++) side[i] = given(thunk[i], kind->a, holds);
      answers[holds] = lifter_query_flags(lifter, side, query, which);
    }
    return choose(kind->a, answers[1], answers[0]);
  }
  PendingFlags flags = {.first = thunk[1], .second = thunk[2], .old = thunk[3]};
  if (kind->code != NODE_REGISTER) {
    flags.kind = known_value(kind);
    return query(&flags, which);
  }
  flags.kind = lifter->block.context_values[context_index(lifter, kind->value)];
  const Node answer = query(&flags, which);
  /* Two questions with one answer must not share a node, or they could cancel and take the context with them.
   */
  return builder_share(&lifter->builder, (NodeData){.code = NODE_ASSUMING,
                                                    .width = answer->width,
                                                    .detail = which,
                                                    .a = answer,
                                                    .value = (uintptr_t)query});
}
