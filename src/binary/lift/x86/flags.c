/* The status flags, from the operation that last set them. */
#include "binary/lift/x86/x86_private.h"

/* In VEX's order. Each up to SET_BY_SMUL comes in four widths, and the later ones in two. */
typedef enum {
  SET_BY_COPY,
  SET_BY_ADD,
  SET_BY_SUB,
  SET_BY_ADC,
  SET_BY_SBB,
  SET_BY_LOGIC,
  SET_BY_INC,
  SET_BY_DEC,
  SET_BY_SHL,
  SET_BY_SHR,
  SET_BY_ROL,
  SET_BY_ROR,
  SET_BY_UMUL,
  SET_BY_SMUL,
  SET_BY_ANDN,
  SET_BY_BLSI,
  SET_BY_BLSMSK,
  SET_BY_BLSR,
  SET_BY_ADCX,
  SET_BY_ADOX,
} Family;

enum { FIRST_BMI_KIND = 4 * SET_BY_SMUL + 1 };

/* As in the opcodes, without the bit that negates. */
typedef enum {
  IF_OVERFLOW,
  IF_BELOW,
  IF_ZERO,
  IF_NOT_ABOVE,
  IF_SIGN,
  IF_PARITY,
  IF_LESS,
  IF_NOT_GREATER
} Condition;

typedef struct {
  Family family;
  Node a, b, carry, result;
  Node old; /* RFLAGS, where some flags are kept */
} Setter;

static Family family_of(uint64_t kind) {
  return (Family)(kind < FIRST_BMI_KIND ? (kind + 3) / 4 : SET_BY_ANDN + (kind - FIRST_BMI_KIND) / 2);
}

unsigned x86_flag_operands(uint64_t kind) {
  switch (family_of(kind)) {
  case SET_BY_COPY:
  case SET_BY_LOGIC:
  case SET_BY_ANDN: return 1;
  case SET_BY_ADD:
  case SET_BY_SUB:
  case SET_BY_SHL:
  case SET_BY_SHR:
  case SET_BY_UMUL:
  case SET_BY_SMUL: return 2;
  default: return 3;
  }
}

static Setter setter_of(const PendingFlags *flags) {
  const Family family = family_of(flags->kind);
  if (family > SET_BY_ADOX) builder_give_up(flags->first->builder);
  const unsigned width =
      family >= SET_BY_ANDN ? 32 << (flags->kind - FIRST_BMI_KIND) % 2 : 8 << (flags->kind + 3) % 4;
  Node a = low_bits(flags->first, width), b = low_bits(flags->second, width), result = a;
  Node carry = node_constant(a->builder, 1, 0);
  if (family == SET_BY_ADC || family == SET_BY_SBB || family >= SET_BY_ADCX) {
    carry = bit_at(flags->old, family == SET_BY_ADOX ? FLAG_OVERFLOW : FLAG_CARRY);
    b = bit_xor(b, zero_extend(carry, width));
  }
  if (family == SET_BY_ADD || family == SET_BY_ADC) result = add(add(a, b), zero_extend(carry, width));
  if (family == SET_BY_SUB || family == SET_BY_SBB)
    result = subtract(subtract(a, b), zero_extend(carry, width));
  if (family == SET_BY_UMUL || family == SET_BY_SMUL) result = multiply(a, b);
  return (Setter){family, a, b, carry, result, family == SET_BY_COPY ? flags->first : flags->old};
}

static bool keeps(Family family, unsigned flag) {
  switch (family) {
  case SET_BY_COPY: return true;
  case SET_BY_INC:
  case SET_BY_DEC: return flag == FLAG_CARRY;
  case SET_BY_ROL:
  case SET_BY_ROR: return flag != FLAG_CARRY && flag != FLAG_OVERFLOW;
  case SET_BY_ADCX: return flag != FLAG_CARRY;
  case SET_BY_ADOX: return flag != FLAG_OVERFLOW;
  default: return false;
  }
}

static Node cleared(const Setter *setter) { return like(setter->carry, 0); }

/* After a shift, b is the operand shifted by one place less. */
static Node carry_flag(const Setter *setter) {
  const Node a = setter->a, b = setter->b;
  switch (setter->family) {
  case SET_BY_ADD:
  case SET_BY_ADC:
  case SET_BY_ADCX:
  case SET_BY_ADOX: return sum_carries(a, b, setter->carry);
  case SET_BY_SUB:
  case SET_BY_SBB: return difference_borrows(a, b, setter->carry);
  case SET_BY_SHL: return top_bit(b);
  case SET_BY_SHR: return bit_at(b, 0);
  case SET_BY_ROL: return bit_at(a, 0);
  case SET_BY_ROR: return top_bit(a);
  case SET_BY_UMUL: return nonzero(node_multiply_high(a, b, false));
  case SET_BY_SMUL: return bit_not(equal(node_multiply_high(a, b, true), sign_fill(setter->result)));
  case SET_BY_BLSI: return nonzero(b);
  case SET_BY_BLSMSK:
  case SET_BY_BLSR: return equals(b, 0);
  default: return cleared(setter);
  }
}

static Node overflow_flag(const Setter *setter) {
  const Node a = setter->a, b = setter->b;
  switch (setter->family) {
  case SET_BY_ADD:
  case SET_BY_ADC: return sum_overflows(a, b, setter->carry);
  case SET_BY_SUB:
  case SET_BY_SBB: return difference_overflows(a, b, setter->carry);
  case SET_BY_INC: return equals(a, sign_mask(a->width));
  case SET_BY_DEC: return equals(a, sign_mask(a->width) - 1);
  case SET_BY_SHL:
  case SET_BY_SHR: return top_bit(bit_xor(a, b));
  case SET_BY_ROL: return bit_xor(top_bit(a), bit_at(a, 0));
  case SET_BY_ROR: return bit_xor(top_bit(a), bit_at(a, a->width - 2));
  case SET_BY_UMUL:
  case SET_BY_SMUL:
  case SET_BY_ADOX: return carry_flag(setter);
  default: return cleared(setter);
  }
}

static Node adjust_flag(const Setter *setter) {
  if (setter->family <= SET_BY_SBB) return bit_at(bit_xor(setter->result, bit_xor(setter->a, setter->b)), 4);
  if (setter->family != SET_BY_INC && setter->family != SET_BY_DEC) return cleared(setter);
  return equals(low_bits(setter->a, 4), setter->family == SET_BY_INC ? 0 : 15);
}

static Node flag_of(const Setter *setter, unsigned flag) {
  if (keeps(setter->family, flag)) return bit_at(setter->old, flag);
  switch (flag) {
  case FLAG_CARRY: return carry_flag(setter);
  case FLAG_PARITY: return bit_not(bit_at(node_unary(OP_POPCOUNT, low_bits(setter->result, 8)), 0));
  case FLAG_ADJUST: return adjust_flag(setter);
  case FLAG_ZERO:
    return setter->family == SET_BY_SUB ? equal(setter->a, setter->b) : equals(setter->result, 0);
  case FLAG_SIGN: return less(setter->result, like(setter->result, 0), true);
  default: return overflow_flag(setter);
  }
}

static Node query_flag(const PendingFlags *flags, unsigned flag) {
  const Setter setter = setter_of(flags);
  return flag_of(&setter, flag);
}

static Node condition_of(const Setter *setter, Condition condition) {
  const bool compares = setter->family == SET_BY_SUB;
  switch (condition) {
  case IF_OVERFLOW: return flag_of(setter, FLAG_OVERFLOW);
  case IF_BELOW: return flag_of(setter, FLAG_CARRY);
  case IF_ZERO: return flag_of(setter, FLAG_ZERO);
  case IF_SIGN: return flag_of(setter, FLAG_SIGN);
  case IF_PARITY: return flag_of(setter, FLAG_PARITY);
  case IF_NOT_ABOVE:
    if (compares) return node_binary(OP_ULE, setter->a, setter->b);
    return bit_or(flag_of(setter, FLAG_CARRY), flag_of(setter, FLAG_ZERO));
  case IF_LESS:
    if (compares) return less(setter->a, setter->b, true);
    return bit_xor(flag_of(setter, FLAG_SIGN), flag_of(setter, FLAG_OVERFLOW));
  default:
    if (compares) return node_binary(OP_SLE, setter->a, setter->b);
    if (setter->family == SET_BY_LOGIC) return node_binary(OP_SLE, setter->a, like(setter->a, 0));
    return bit_or(condition_of(setter, IF_LESS), flag_of(setter, FLAG_ZERO));
  }
}

static Node query_condition(const PendingFlags *flags, unsigned code) {
  const Setter setter = setter_of(flags);
  const Node holds = condition_of(&setter, (Condition)(code / 2));
  return code & 1 ? bit_not(holds) : holds;
}

Node x86_condition(Lifter *lifter, const Node *arguments) {
  return lifter_query_flags(lifter, arguments + 1, query_condition, known_value(arguments[0]));
}

Node x86_carry_flag(Lifter *lifter, const Node *arguments) {
  return lifter_query_flags(lifter, arguments, query_flag, FLAG_CARRY);
}

Node x86_all_flags(Lifter *lifter, const Node *arguments) {
  static const uint8_t others[] = {FLAG_PARITY, FLAG_ADJUST, FLAG_ZERO, FLAG_SIGN, FLAG_OVERFLOW};
  Node all = x86_carry_flag(lifter, arguments);
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    all = node_concat(lifter_query_flags(lifter, arguments, query_flag, others[i]),
                      zero_extend(all, others[i]));
  return all;
}

/* The arguments are the operand, the count, RFLAGS and the size in bytes, which is negated to ask for the new
 * flags in place of the result. */
static Node rotate_through_carry(const Node *arguments, bool goes_left) {
  const int64_t size = (int64_t)known_value(arguments[3]);
  const unsigned width = 8 * ABS(size);
  const Node a = low_bits(arguments[0], width), flags = arguments[2];
  Node count = masked(low_bits(arguments[1], width), width == 64 ? 63 : 31);
  if (width < 32) count = node_binary(OP_UREM, count, like(a, width + 1));
  const Node left = goes_left ? count : subtract(like(a, width + 1), count);
  const Node back = subtract(like(a, width), left), idle = equals(count, 0);
  const Node moved = bit_or(node_binary(OP_SHL, a, left), node_binary(OP_LSHR, a, plus(back, 1)));
  const Node result =
      bit_or(moved, node_binary(OP_SHL, zero_extend(bit_at(flags, FLAG_CARRY), width), plus(left, -1)));
  if (size > 0) return choose(idle, a, result);

  const Node carry = bit_at(node_binary(OP_LSHR, a, back), 0);
  const Node overflow = bit_xor(top_bit(result), goes_left ? carry : bit_at(result, width - 2));
  const Node changed = node_concat(overflow, node_concat(node_extract(flags, 1, FLAG_OVERFLOW - 1), carry));
  return choose(idle, flags, zero_extend(changed, 64));
}

Node x86_rotate_carry_left(G_GNUC_UNUSED Lifter *lifter, const Node *arguments) {
  return rotate_through_carry(arguments, true);
}
Node x86_rotate_carry_right(G_GNUC_UNUSED Lifter *lifter, const Node *arguments) {
  return rotate_through_carry(arguments, false);
}
