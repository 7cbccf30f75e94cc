/* N, Z, C and V, from the operation that last set them. */
#include "binary/lift/arm/arm_private.h"

/* In VEX's order for ARM. On AArch64 those from SET_BY_ADD to SET_BY_LOGIC come in two widths. */
typedef enum {
  SET_BY_COPY,
  SET_BY_ADD,
  SET_BY_SUB,
  SET_BY_ADC,
  SET_BY_SBC,
  SET_BY_LOGIC,
  SET_BY_MUL,
  SET_BY_MULL
} Family;

enum { FLAG_OVERFLOW = 28, FLAG_CARRY, FLAG_ZERO, FLAG_NEGATIVE };

/* As in instructions, without the bit that negates. */
typedef enum { IF_EQUAL, IF_CARRY, IF_NEGATIVE, IF_OVERFLOW, IF_HIGHER, IF_NOT_LESS, IF_GREATER } Condition;

typedef struct {
  Node negative, zero, carry, overflow;
  Node left, right; /* NULL unless they were compared */
} Flags;

unsigned arm_flag_operands(uint64_t kind) { return kind == SET_BY_COPY ? 1 : kind <= SET_BY_SUB ? 2 : 3; }

unsigned aarch64_flag_operands(uint64_t kind) {
  const Family family = (Family)((kind + 1) / 2);
  return family == SET_BY_LOGIC ? 1 : arm_flag_operands(family);
}

static Flags copied_flags(Node nzcv) {
  return (Flags){.negative = bit_at(nzcv, FLAG_NEGATIVE),
                 .zero = bit_at(nzcv, FLAG_ZERO),
                 .carry = bit_at(nzcv, FLAG_CARRY),
                 .overflow = bit_at(nzcv, FLAG_OVERFLOW)};
}

static Flags result_flags(Node result, Node carry, Node overflow) {
  return (Flags){.negative = less(result, like(result, 0), true),
                 .zero = equals(result, 0),
                 .carry = carry,
                 .overflow = overflow};
}

static Flags sum_flags(Node a, Node b, Node carry) {
  return result_flags(add(add(a, b), zero_extend(carry, a->width)), sum_carries(a, b, carry),
                      sum_overflows(a, b, carry));
}

static Flags difference_flags(Node a, Node b, Node borrow) {
  Flags flags = result_flags(subtract(subtract(a, b), zero_extend(borrow, a->width)),
                             bit_not(difference_borrows(a, b, borrow)), difference_overflows(a, b, borrow));
  if (!is_value(borrow, 0)) return flags;
  flags.zero = equal(a, b);
  flags.left = a;
  flags.right = b;
  return flags;
}

static Flags flags_of(const PendingFlags *pending) {
  const bool is_aarch64 = pending->first->width == 64;
  const unsigned width = is_aarch64 && pending->kind % 2 == 0 ? 64 : 32;
  const Node a = low_bits(pending->first, width), b = low_bits(pending->second, width);
  const Node old = bit_at(pending->old, 0), no = like(old, 0);
  switch (is_aarch64 ? (pending->kind + 1) / 2 : pending->kind) {
  case SET_BY_COPY: return copied_flags(a);
  case SET_BY_ADD: return sum_flags(a, b, no);
  case SET_BY_SUB: return difference_flags(a, b, no);
  case SET_BY_ADC: return sum_flags(a, b, old);
  case SET_BY_SBC: return difference_flags(a, b, bit_not(old));
  case SET_BY_LOGIC: return is_aarch64 ? result_flags(a, no, no) : result_flags(a, bit_at(b, 0), old);
  case SET_BY_MUL: return result_flags(a, bit_at(pending->old, 1), old);
  default: return result_flags(node_concat(low_bits(b, 32), low_bits(a, 32)), bit_at(pending->old, 1), old);
  }
}

static Node holds(const Flags *flags, Condition condition) {
  switch (condition) {
  case IF_EQUAL: return flags->zero;
  case IF_CARRY: return flags->carry;
  case IF_NEGATIVE: return flags->negative;
  case IF_OVERFLOW: return flags->overflow;
  case IF_HIGHER:
    return flags->left ? below(flags->right, flags->left) : bit_and(flags->carry, bit_not(flags->zero));
  case IF_NOT_LESS:
    return bit_not(flags->left ? less(flags->left, flags->right, true)
                               : bit_xor(flags->negative, flags->overflow));
  default:
    return flags->left ? less(flags->right, flags->left, true)
                       : bit_and(holds(flags, IF_NOT_LESS), bit_not(flags->zero));
  }
}

static Node condition_of(Flags flags, unsigned code) {
  const Node answer = holds(&flags, (Condition)(code / 2));
  return code & 1 ? bit_not(answer) : answer;
}

static Node query_condition(const PendingFlags *pending, unsigned code) {
  return condition_of(flags_of(pending), code);
}

Node arm_condition(Lifter *lifter, unsigned condition) {
  if (condition >= CONDITION_ALWAYS) return constant(lifter, 1, 1);
  Node thunk[4];
  lifter_get_flags(lifter, thunk);
  return lifter_query_flags(lifter, thunk, query_condition, condition);
}

void arm_set_flags(Lifter *lifter, Node nzcv) {
  lifter_set(lifter, lifter->guest->flags, constant_word(lifter, SET_BY_COPY));
  lifter_set(lifter, lifter->guest->flags + 1, nzcv);
}

/* The first argument is the kind of the pending flags, with the condition above its four bits. */
Node arm_condition_helper(Lifter *lifter, const Node *arguments) {
  const Node both = arguments[0];
  if (!is_constant(both) && both == lifter_get(lifter, lifter->guest->flags)) return arm_condition(lifter, 0);
  return arm_condition(lifter, known_value(both->code == OP_OR ? both->b : both) >> 4);
}

Node arm_carry_flag(Lifter *lifter, const Node *arguments) {
  return lifter_query_flags(lifter, arguments, query_condition, 2 * IF_CARRY);
}

Node arm_overflow_flag(Lifter *lifter, const Node *arguments) {
  return lifter_query_flags(lifter, arguments, query_condition, 2 * IF_OVERFLOW);
}

Node arm_all_flags(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  static const Condition from_lowest[] = {IF_OVERFLOW, IF_CARRY, IF_EQUAL, IF_NEGATIVE};
  Node all = constant(lifter, FLAG_OVERFLOW, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(from_lowest); i++)
    all = node_concat(arm_condition(lifter, 2 * from_lowest[i]), all);
  return all;
}
