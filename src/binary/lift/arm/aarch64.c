/* AArch64: the instructions that VEX lacks, gets wrong or spells out at length, and the table of its helpers.
 */
#include "binary/arch/aarch64.h"
#include "binary/lift/arm/arm_private.h"
#include "binary/lift/lanes_private.h"

enum { ZERO_REGISTER = 31 };

static Node get_general(Lifter *lifter, unsigned number, unsigned width) {
  if (number == ZERO_REGISTER) return constant(lifter, width, 0);
  return low_bits(lifter_get(lifter, AARCH64_SLOT(X0) + number), width);
}

static void set_destination(Lifter *lifter, uint32_t instruction, Node value) {
  const unsigned number = bit_field(instruction, 0, 5);
  if (number != ZERO_REGISTER) lifter_set(lifter, AARCH64_SLOT(X0) + number, value);
}

static unsigned general_width(uint32_t instruction) { return instruction >> 31 ? 64 : 32; }

static Node get_source(Lifter *lifter, uint32_t instruction) {
  return get_general(lifter, bit_field(instruction, 5, 5), general_width(instruction));
}

/* sbfm and ubfm, which stand behind the shifts by a constant and the extensions. */
static void move_bit_field(Lifter *lifter, uint32_t instruction) {
  const unsigned width = general_width(instruction), rotation = bit_field(instruction, 16, 6),
                 top = bit_field(instruction, 10, 6);
  const bool is_signed = !bit_field(instruction, 30, 1);
  if (bit_field(instruction, 22, 1) != (width == 64) || rotation >= width || top >= width)
    unsupported(lifter);
  const Node source = get_source(lifter, instruction);
  Node result;
  if (top == width - 1)
    result = node_binary(is_signed ? OP_ASHR : OP_LSHR, source, like(source, rotation));
  else if (top >= rotation)
    result = node_resize(node_extract(source, rotation, top - rotation + 1), width, is_signed);
  else
    result =
        shift_left(top + 1 == rotation ? source : node_resize(low_bits(source, top + 1), width, is_signed),
                   width - rotation);
  set_destination(lifter, instruction, result);
}

static void reverse_bits(Lifter *lifter, uint32_t instruction) {
  set_destination(lifter, instruction, lane_reverse(get_source(lifter, instruction), 1));
}

static void reverse_bytes(Lifter *lifter, uint32_t instruction) {
  set_destination(lifter, instruction, lane_reverse(get_source(lifter, instruction), 8));
}

static void count_leading_zeros(Lifter *lifter, uint32_t instruction) {
  set_destination(lifter, instruction, node_unary(OP_CLZ, get_source(lifter, instruction)));
}

static void checksum(Lifter *lifter, uint32_t instruction) {
  const unsigned width = 8 << bit_field(instruction, 10, 2);
  if ((width == 64) != (general_width(instruction) == 64)) unsupported(lifter);
  set_destination(lifter, instruction,
                  crc_update(get_source(lifter, instruction),
                             get_general(lifter, bit_field(instruction, 16, 5), width),
                             bit_field(instruction, 12, 1) ? CRC32C : CRC32));
}

static void read_float_status(Lifter *lifter, uint32_t instruction) {
  set_destination(lifter, instruction, arm_sticky_flags(lifter));
}

/* The bits that would enable traps stay clear, as on most processors. */
static void write_float_controls(Lifter *lifter, uint32_t instruction) {
  lifter_set(lifter, AARCH64_SLOT(FPCR),
             masked(get_general(lifter, bit_field(instruction, 0, 5), 64), 0x07c00000));
}

static Node get_float(Lifter *lifter, uint32_t instruction, unsigned field) {
  const Slot slot = AARCH64_SLOT(Q0) + 2 * bit_field(instruction, field, 5);
  return low_bits(lifter_get(lifter, slot), 32 << bit_field(instruction, 22, 1));
}

/* fmadd, fmsub, fnmadd and fnmsub. */
static void fused_multiply_add(Lifter *lifter, uint32_t instruction) {
  const bool negates_addend = bit_field(instruction, 21, 1),
             negates_factor = negates_addend != bit_field(instruction, 15, 1);
  const Node factor = get_float(lifter, instruction, 5), addend = get_float(lifter, instruction, 10);
  const Node result = float_fused(float_unit(lifter), negates_factor ? float_negate(factor) : factor,
                                  get_float(lifter, instruction, 16),
                                  negates_addend ? float_negate(addend) : addend, false, false);
  lifter_write(lifter, AARCH64_OFFSET(Q0) + 16 * bit_field(instruction, 0, 5),
               vector_pair(constant(lifter, 64, 0), zero_extend(result, 64)));
}

static const Encoding encodings[] = {
    {{0x3f800000, 0x13000000}, move_bit_field},
    {{0x7ffffc00, 0x5ac00000}, reverse_bits},
    {{0xfffffc00, 0x5ac00800}, reverse_bytes},
    {{0xfffffc00, 0xdac00c00}, reverse_bytes},
    {{0x7ffffc00, 0x5ac01000}, count_leading_zeros},
    {{0x7fe0e000, 0x1ac04000}, checksum},
    {{0xff800000, 0x1f000000}, fused_multiply_add},
    {{0xffffffe0, 0xd53b4420}, read_float_status},
    {{0xffffffe0, 0xd51b4400}, write_float_controls},
    {{0xfffff01f, 0xd503201f}, arm_do_nothing}, /* hints, branch targets and pointer authentication */
    {{0xfffff0ff, 0xd503305f}, arm_clear_monitor},
    {{0xffff0000, 0x00000000}, arm_illegal},
    {{0xffe0001f, 0xd4200000}, arm_breakpoint},
    {{0xffa0fc00, 0x5e20dc00}, arm_unsupported}, /* scalar fmulx */
    {{0xbfa0fc00, 0x0e20dc00}, arm_unsupported}, /* fmulx, which VEX takes for fmul */
    {{0xaf80f400, 0x2f809000}, arm_unsupported}, /* fmulx by element */
    {{0xaffffc00, 0x2e616800}, arm_unsupported}, /* fcvtxn, which rounds to odd */
    {{0, 0}, NULL},
};

/* frinta, fcvtas and fcvtau; fmaxnm, fminnm and their kin; faddp, fmaxp and theirs; fmla and fmls. */
static const Pattern rounding_away[] = {
    {0xff3ffc00, 0x1e264000}, {0xbfbffc00, 0x2e218800}, {0x7f3efc00, 0x1e240000}, {0x8fbffc00, 0x0e21c800}};
static const Pattern preferring_numbers[] = {
    {0xff20ec00, 0x1e206800}, {0x9f20fc00, 0x0e20c400}, {0x8f3ffc00, 0x0e30c800}};
static const Pattern pairwise[] = {
    {0xff20fc00, 0x6e20c400}, {0xff20fc00, 0x6e20f400}, {0xffa0fc00, 0x6e20d400}};
static const Pattern fused[] = {{0xbf20fc00, 0x0e20cc00}, {0xaf80b400, 0x0f801000}};

static bool lift_instruction(Lifter *lifter) {
  const uint32_t instruction = word_at(lifter->bytes);
  lifter->length = 4;
  lifter->quirks.rounds_away = MATCHES_ANY(rounding_away, instruction);
  lifter->quirks.prefers_number = MATCHES_ANY(preferring_numbers, instruction);
  lifter->quirks.swaps_operands = MATCHES_ANY(pairwise, instruction);
  lifter->quirks.is_split_fused = MATCHES_ANY(fused, instruction);
  if (lifter->address % 4) {
    lifter_fault(lifter, constant(lifter, 1, 1), FAULT_ALIGNMENT);
    return true;
  }
  const Encoding *encoding = find_encoding(encodings, instruction);
  if (encoding) encoding->lift(lifter, instruction);
  return encoding;
}

static FloatMode float_mode(Lifter *lifter) {
  return arm_float_mode(lifter, known_value(lifter_get(lifter, AARCH64_SLOT(FPCR))));
}

static const Helper helpers[] = {
    {"arm64g_calculate_condition", arm_condition_helper},
    {"arm64g_calculate_flag_c", arm_carry_flag},
    {"arm64g_calculate_flags_nzcv", arm_all_flags},
    {"arm64g_dirtyhelper_MRS_CNTVCT_EL0", lifter_read_clock},
    {"arm64g_dirtyhelper_MRS_CNTFRQ_EL0", lifter_read_clock},
    {NULL, NULL},
};

static const uint8_t slot_uses[REGISTER_SLOTS] = {
    [AARCH64_SLOT(FPCR)] = SLOT_CONTEXT,
    [AARCH64_SLOT(PC)] = SLOT_TRANSIENT,
    [AARCH64_SLOT(QCFLAG)] = SLOT_TRANSIENT,
    [AARCH64_SLOT(QCFLAG) + 1] = SLOT_TRANSIENT,
    [AARCH64_SLOT(CMSTART)] = SLOT_TRANSIENT,
    [AARCH64_SLOT(CMLEN)] = SLOT_TRANSIENT,
    [AARCH64_SLOT(IP_AT_SYSCALL)] = SLOT_TRANSIENT,
};

const Guest guest_aarch64 = {
    .vex = VexArchARM64,
    .capabilities = VEX_HWCAPS_ARM64_ATOMICS | VEX_HWCAPS_ARM64_RDM,
    .pc = AARCH64_SLOT(PC),
    .flags = AARCH64_SLOT(CC_OP),
    .monitor = AARCH64_MONITOR,
    .slot_uses = slot_uses,
    .longest_instruction = 4,
    .stack_alignment = 16,
    .lift_instruction = lift_instruction,
    .flag_operands = aarch64_flag_operands,
    .float_mode = float_mode,
    .helpers = helpers,
};
