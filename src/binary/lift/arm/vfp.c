/* Scalar floating point on ARM, up to FPv5. VEX rounds it always to nearest, and splits the fused operations.
 */
#include "binary/arch/arm.h"
#include "binary/lift/arm/arm_private.h"

/* Where an instruction names a register: four bits, and a fifth that is the lowest of a single's number and
 * the highest of a double's. */
typedef struct {
  unsigned four, fifth;
} Field;

static const Field DESTINATION = {12, 22}, FIRST = {16, 7}, SECOND = {0, 5};

static bool has_bit(uint32_t instruction, unsigned position) { return bit_field(instruction, position, 1); }
static unsigned width_of(uint32_t instruction) { return has_bit(instruction, 8) ? 64 : 32; }

static unsigned offset_of(uint32_t instruction, Field field, unsigned width) {
  const unsigned four = bit_field(instruction, field.four, 4), fifth = has_bit(instruction, field.fifth);
  return ARM_OFFSET(D0) + 8 * four + (width == 64 ? 128 : 4) * fifth;
}

static Node get_sized(Lifter *lifter, uint32_t instruction, Field field, unsigned width) {
  return lifter_read(lifter, offset_of(instruction, field, width), width).parts[0];
}

static Node get(Lifter *lifter, uint32_t instruction, Field field) {
  return get_sized(lifter, instruction, field, width_of(instruction));
}

static void set(Lifter *lifter, uint32_t instruction, Node value) {
  lifter_write(lifter, offset_of(instruction, DESTINATION, value->width), vector_of(value));
}

static Node negated_if(bool negates, Node a) { return negates ? float_negate(a) : a; }

static FloatUnit unit_with(Lifter *lifter, Rounding rounding) {
  FloatUnit unit = float_unit(lifter);
  unit.mode.rounding = rounding;
  return unit;
}

static FloatUnit directed_unit(Lifter *lifter, uint32_t instruction) {
  static const Rounding roundings[] = {ROUND_NEAREST_AWAY, ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN};
  return unit_with(lifter, roundings[bit_field(instruction, 16, 2)]);
}

static Node binary(Lifter *lifter, uint32_t instruction, Operation operation) {
  return float_arithmetic(float_unit(lifter), operation, get(lifter, instruction, FIRST),
                          get(lifter, instruction, SECOND));
}

static Node product(Lifter *lifter, uint32_t instruction) {
  return negated_if(has_bit(instruction, 6), binary(lifter, instruction, OP_FMUL));
}

/* Both kinds of multiply-accumulate negate the addend if this bit is set. */
static Node addend(Lifter *lifter, uint32_t instruction) {
  return negated_if(has_bit(instruction, 20), get(lifter, instruction, DESTINATION));
}

/* Defines an instruction by the value that its destination gets. */
#define VFP(name)                                                                                            \
  static Node name##_value(Lifter *lifter, uint32_t instruction);                                            \
  static void name(Lifter *lifter, uint32_t instruction) {                                                   \
    set(lifter, instruction, name##_value(lifter, instruction));                                             \
  }                                                                                                          \
  static Node name##_value(Lifter *lifter, uint32_t instruction)

VFP(multiply_floats) { return product(lifter, instruction); }
VFP(add_floats) { return binary(lifter, instruction, has_bit(instruction, 6) ? OP_FSUB : OP_FADD); }
VFP(divide_floats) { return binary(lifter, instruction, OP_FDIV); }
VFP(square_root) {
  return float_arithmetic(float_unit(lifter), OP_FSQRT, get(lifter, instruction, SECOND), NULL);
}
VFP(accumulate) {
  return float_arithmetic(float_unit(lifter), OP_FADD, addend(lifter, instruction),
                          product(lifter, instruction));
}

VFP(accumulate_fused) {
  return float_fused(float_unit(lifter), negated_if(has_bit(instruction, 6), get(lifter, instruction, FIRST)),
                     get(lifter, instruction, SECOND), addend(lifter, instruction), false, false);
}

VFP(extreme) {
  return float_extreme(float_unit(lifter), get(lifter, instruction, FIRST), get(lifter, instruction, SECOND),
                       !has_bit(instruction, 6), true);
}

VFP(select_float) {
  static const uint8_t conditions[] = {0, 6, 10, 12}; /* eq, vs, ge, gt */
  return choose(arm_condition(lifter, conditions[bit_field(instruction, 20, 2)]),
                get(lifter, instruction, FIRST), get(lifter, instruction, SECOND));
}

VFP(round_float) {
  const FloatUnit unit = has_bit(instruction, 7) ? unit_with(lifter, ROUND_TO_ZERO) : float_unit(lifter);
  return float_arithmetic(unit, OP_FROUND, get(lifter, instruction, SECOND), NULL);
}

VFP(round_directed) {
  return float_arithmetic(directed_unit(lifter, instruction), OP_FROUND, get(lifter, instruction, SECOND),
                          NULL);
}
VFP(change_precision) {
  return float_convert(float_unit(lifter), get(lifter, instruction, SECOND), 96 - width_of(instruction));
}

VFP(from_half) {
  const Node half =
      node_extract(get_sized(lifter, instruction, SECOND, 32), 16 * has_bit(instruction, 7), 16);
  return float_convert(float_unit(lifter), half, width_of(instruction));
}

VFP(to_half) {
  const Node half = float_convert(float_unit(lifter), get(lifter, instruction, SECOND), 16);
  const Node old = get_sized(lifter, instruction, DESTINATION, 32);
  return has_bit(instruction, 7) ? node_concat(half, low_bits(old, 16))
                                 : node_concat(node_extract(old, 16, 16), half);
}

VFP(from_integer) {
  return float_from_integer(float_unit(lifter), get_sized(lifter, instruction, SECOND, 32),
                            width_of(instruction), has_bit(instruction, 7));
}

VFP(to_integer) {
  const FloatUnit unit = has_bit(instruction, 7) ? unit_with(lifter, ROUND_TO_ZERO) : float_unit(lifter);
  return float_to_integer(unit, get(lifter, instruction, SECOND), 32, has_bit(instruction, 16));
}

VFP(to_integer_directed) {
  return float_to_integer(directed_unit(lifter, instruction), get(lifter, instruction, SECOND), 32,
                          has_bit(instruction, 7));
}

/* To or from fixed point, in place. */
VFP(convert_fixed) {
  const unsigned width = width_of(instruction), size = has_bit(instruction, 7) ? 32 : 16;
  const int fraction = (int)size - (int)(bit_field(instruction, 0, 4) << 1 | has_bit(instruction, 5));
  const bool is_signed = !has_bit(instruction, 16), to_fixed = has_bit(instruction, 18);
  if (fraction < 0) unsupported(lifter);
  const FloatUnit unit = unit_with(lifter, to_fixed ? ROUND_TO_ZERO : ROUND_NEAREST_EVEN);
  const Node value = get(lifter, instruction, DESTINATION);
  const Node scale = float_power_of_two(&lifter->builder, width, to_fixed ? fraction : -fraction);
  if (!to_fixed)
    return float_arithmetic(unit, OP_FMUL, float_from_integer(unit, low_bits(value, size), width, is_signed),
                            scale);
  return node_resize(float_to_integer(unit, float_arithmetic(unit, OP_FMUL, value, scale), size, is_signed),
                     width, is_signed);
}

static void compare_floats(Lifter *lifter, uint32_t instruction) {
  const FloatUnit unit = float_unit(lifter);
  const Node a = get(lifter, instruction, DESTINATION),
             b = has_bit(instruction, 16) ? like(a, 0) : get(lifter, instruction, SECOND);
  const Node is_less = float_compare(unit, OP_FLT, a, b);
  const Node flags[] = {float_unordered(a, b), bit_not(is_less), float_compare(unit, OP_FEQ, a, b), is_less};
  lifter_set(lifter, ARM_FLOAT_FLAGS, node_concat(vector_join(flags, 4).parts[0], constant(lifter, 28, 0)));
}

static void read_status(Lifter *lifter, uint32_t instruction) {
  const unsigned number = bit_field(instruction, 12, 4);
  const Node flags = lifter_get(lifter, ARM_FLOAT_FLAGS);
  if (number == 15) {
    arm_set_flags(lifter, flags);
    return;
  }
  const Node rest = bit_or(lifter_get(lifter, ARM_FLOAT_CONTROLS), arm_sticky_flags(lifter));
  lifter_set(lifter, ARM_SLOT(R0) + number, bit_or(masked(flags, 0xf0000000), rest));
}

/* The bits that would enable traps stay clear, as on most processors. */
static void write_status(Lifter *lifter, uint32_t instruction) {
  const Node value = lifter_get(lifter, ARM_SLOT(R0) + bit_field(instruction, 12, 4));
  lifter_set(lifter, ARM_FLOAT_FLAGS, masked(value, 0xf0000000));
  lifter_set(lifter, ARM_FLOAT_CONTROLS,
             masked(value, lifter->request->arch->microcontroller ? 0x07c00000 : 0x07f70000));
}

const Encoding vfp_encodings[] = {
    {{0xff800e50, 0xfe000a00}, select_float},     {{0xffb00e10, 0xfe800a00}, extreme},
    {{0xffbc0ed0, 0xfeb80a40}, round_directed},   {{0xffbc0e50, 0xfebc0a40}, to_integer_directed},
    {{0xff000e00, 0xfe000a00}, arm_unsupported},  {{0x0fa00e10, 0x0e000a00}, accumulate},
    {{0x0fb00e10, 0x0e200a00}, multiply_floats},  {{0x0fb00e10, 0x0e300a00}, add_floats},
    {{0x0fb00e50, 0x0e800a00}, divide_floats},    {{0x0fb00e10, 0x0e900a00}, accumulate_fused},
    {{0x0fb00e10, 0x0ea00a00}, accumulate_fused}, {{0x0fbf0ed0, 0x0eb10ac0}, square_root},
    {{0x0fbf0e50, 0x0eb20a40}, from_half},        {{0x0fbf0e50, 0x0eb30a40}, to_half},
    {{0x0fbf0e50, 0x0eb40a40}, compare_floats},   {{0x0fbf0e7f, 0x0eb50a40}, compare_floats},
    {{0x0fbf0e50, 0x0eb60a40}, round_float},      {{0x0fbf0ed0, 0x0eb70a40}, round_float},
    {{0x0fbf0ed0, 0x0eb70ac0}, change_precision}, {{0x0fbf0e50, 0x0eb80a40}, from_integer},
    {{0x0fbe0e50, 0x0ebc0a40}, to_integer},       {{0x0fba0e50, 0x0eba0a40}, convert_fixed},
    {{0x0fff0fff, 0x0ef10a10}, read_status},      {{0x0fffffff, 0x0ee1fa10}, arm_unsupported},
    {{0x0fff0fff, 0x0ee10a10}, write_status},     {{0, 0}, NULL},
};
