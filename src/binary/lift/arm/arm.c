/* ARM and Thumb: the instructions that VEX lacks or gets wrong, and the table of its helpers.
 * A Thumb instruction of 32 bits has its first halfword on top. */
#include "binary/arch/arm.h"
#include "binary/lift/arm/arm_private.h"

static const Encoding microcontroller_encodings[] = {
    {{0xfffff000, 0xf3ef8000}, arm_read_special},
    {{0xfff0f300, 0xf3808000}, arm_write_special},
    {{0xffffffec, 0x0000b660}, arm_change_masks},
    {{0xffffff00, 0x0000df00}, arm_unsupported}, /* svc, which enters a handler */
    {{0, 0}, NULL},
};

static const Encoding application_encodings[] = {
    {{0xfffff0ff, 0xf3ef8000}, arm_read_status},
    {{0, 0}, NULL},
};

/* subw, which VEX takes from the stack pointer only to itself. */
static void subtract_from_stack_pointer(Lifter *lifter, uint32_t instruction) {
  const unsigned target = bit_field(instruction, 8, 4);
  const uint64_t amount =
      bit_field(instruction, 26, 1) << 11 | bit_field(instruction, 12, 3) << 8 | bit_field(instruction, 0, 8);
  if (target == 15) unsupported(lifter);
  lifter_set(lifter, ARM_SLOT(R0) + target, plus(lifter_get(lifter, ARM_SLOT(R13)), -amount));
}

static const Encoding thumb_encodings[] = {
    {{0xfbff8000, 0xf2ad0000}, subtract_from_stack_pointer},
    {{0xffffff0f, 0x0000bf00}, arm_do_nothing}, /* nop, yield, wfe, wfi, sev */
    {{0xffffff00, 0xf3af8000}, arm_do_nothing},
    {{0xfffffff0, 0xf3bf8f20}, arm_clear_monitor},
    {{0xffffff80, 0xf3bf8f00}, arm_do_nothing}, /* barriers */
    {{0xffffff00, 0x0000be00}, arm_breakpoint},
    {{0xffffff00, 0x0000de00}, arm_illegal},
    {{0xfff0f000, 0xf7f0a000}, arm_illegal},
    {{0, 0}, NULL},
};

static const Encoding arm_encodings[] = {
    {{0x0fff0fff, 0x010f0000}, arm_read_status},
    {{0x0fffff00, 0x0320f000}, arm_do_nothing},
    {{0xfffffff0, 0xf57ff010}, arm_clear_monitor},
    {{0xffffff80, 0xf57ff000}, arm_do_nothing},
    {{0xfff000f0, 0xe1200070}, arm_breakpoint},
    {{0xfff000f0, 0xe7f000f0}, arm_illegal},
    {{0, 0}, NULL},
};

/* Loads and stores of several words, or of floating-point registers, which fault unless they are aligned. */
static const Pattern aligned_in_thumb[] = {
    {0xfe400000, 0xe8000000}, {0xff400000, 0xe9400000}, {0xff600000, 0xe8600000}, {0xfe000e00, 0xec000a00}};
static const Pattern aligned_in_arm[] = {{0x0e000000, 0x08000000}, {0x0e000e00, 0x0c000a00}};
static const Pattern short_multiple = {0xfffff000, 0x0000c000}, doubleword_in_arm = {0x0e1000d0, 0x000000d0};
static const Pattern register_pair_transfer = {0x0fe00e00, 0x0c400a00};

/* lda and stl, of any size. */
static const Pattern ordered_in_thumb = {0xffe00fc0, 0xe8c00f80}, ordered_in_arm = {0x0f800ff0, 0x01800c90};

/* ldr pc, [sp], #N and mov pc, lr. */
static const Pattern returns_in_thumb[] = {{0xffffff00, 0xf85dfb00}, {0xffffffff, 0x000046f7}};
static const Pattern return_in_arm = {0x0fffffff, 0x01a0f00e};

/* NEON, as ARM code has it. VEX shifts a lone doubleword by a register only to the left. */
static const Pattern simd_arithmetic = {0xfe000000, 0xf2000000}, simd_access = {0xff100000, 0xf4000000};
static const Pattern doubleword_shift = {0xfeb00e40, 0xf2300400};

static void require_alignment(Lifter *lifter, unsigned condition, unsigned base, unsigned alignment) {
  if (base == 15 || (base == 13 && alignment <= 4)) return;
  lifter_require_alignment(lifter, arm_condition(lifter, condition), lifter_get(lifter, ARM_SLOT(R0) + base),
                           alignment);
}

/* What a vldN or vstN promises of its address. */
static unsigned stated_alignment(uint32_t instruction) {
  const unsigned field = bit_field(instruction, 4, 2), count = bit_field(instruction, 8, 2) + 1;
  if (!bit_field(instruction, 23, 1)) return field ? 4 << field : 1;
  const bool to_all_lanes = bit_field(instruction, 10, 2) == 3;
  const unsigned size = bit_field(instruction, to_all_lanes ? 6 : 10, 2);
  if (count == 4 && size == 2 && !to_all_lanes) return field ? 4 << field : 1;
  if (!(field & 1)) return 1;
  return count == 4 && size >= 2 ? 2u << size : count << size;
}

static void prepare_simd(Lifter *lifter, unsigned condition, uint32_t instruction) {
  if (matches(doubleword_shift, instruction)) unsupported(lifter);
  lifter->quirks.is_simd = matches(simd_arithmetic, instruction);
  if (matches(simd_access, instruction))
    require_alignment(lifter, condition, bit_field(instruction, 16, 4), stated_alignment(instruction));
}

static void lift_conditionally(Lifter *lifter, const Encoding *encoding, uint32_t instruction,
                               unsigned condition) {
  const bool is_conditional = condition < CONDITION_ALWAYS && encoding->lift != arm_breakpoint;
  if (is_conditional) lifter_begin_guard(lifter, arm_condition(lifter, condition));
  encoding->lift(lifter, instruction);
  if (is_conditional) lifter_end_guard(lifter);
}

/* VEX keeps a byte for each instruction of an IT block, next first. Its upper half is the condition, such
 * that 0 means always. */
static uint64_t it_state(Lifter *lifter) { return known_value(lifter_get(lifter, ARM_SLOT(ITSTATE))); }

static void prepare_thumb(Lifter *lifter, unsigned condition, uint32_t instruction) {
  const uint32_t operands = instruction & 0xffffff;
  lifter->quirks.is_return = MATCHES_ANY(returns_in_thumb, instruction);
  if (matches(short_multiple, instruction))
    require_alignment(lifter, condition, bit_field(instruction, 8, 3), 4);
  if (MATCHES_ANY(aligned_in_thumb, instruction) && !matches(register_pair_transfer, instruction))
    require_alignment(lifter, condition, bit_field(instruction, 16, 4), 4);
  if (matches(ordered_in_thumb, instruction))
    require_alignment(lifter, condition, bit_field(instruction, 16, 4), 1 << bit_field(instruction, 4, 2));
  if (instruction >> 24 == 0xf9) prepare_simd(lifter, condition, 0xf4000000 | operands);
  if ((instruction >> 24 & 0xef) == 0xef) prepare_simd(lifter, condition, 0xf2000000 | operands);
}

static bool lift_thumb(Lifter *lifter) {
  const uint32_t first = halfword_at(lifter->bytes);
  lifter->length = first >= 0xe800 ? 4 : 2;
  const uint32_t instruction = lifter->length == 4 ? first << 16 | halfword_at(lifter->bytes + 2) : first;
  const unsigned condition = bit_field(it_state(lifter), 4, 4) ^ CONDITION_ALWAYS;

  const Encoding *encoding = find_encoding(thumb_encodings, instruction);
  if (!encoding && instruction >> 28 >= CONDITION_ALWAYS)
    encoding = find_encoding(vfp_encodings, instruction);
  if (!encoding)
    encoding = find_encoding(lifter->request->arch->microcontroller ? microcontroller_encodings
                                                                    : application_encodings,
                             instruction);
  if (!encoding) {
    prepare_thumb(lifter, condition, instruction);
    return false;
  }
  lifter_set(lifter, ARM_SLOT(ITSTATE), constant_word(lifter, it_state(lifter) >> 8));
  lift_conditionally(lifter, encoding, instruction, condition);
  return true;
}

static void prepare_arm(Lifter *lifter, unsigned condition, uint32_t instruction) {
  static const uint8_t ordered_sizes[] = {4, 8, 1, 2};
  lifter->quirks.is_return = condition <= CONDITION_ALWAYS && matches(return_in_arm, instruction);
  if (condition > CONDITION_ALWAYS)
    prepare_simd(lifter, condition, instruction);
  else if (MATCHES_ANY(aligned_in_arm, instruction) && !matches(register_pair_transfer, instruction))
    require_alignment(lifter, condition, bit_field(instruction, 16, 4), 4);
  else if (matches(ordered_in_arm, instruction))
    require_alignment(lifter, condition, bit_field(instruction, 16, 4),
                      ordered_sizes[bit_field(instruction, 21, 2)]);
  else if (matches(doubleword_in_arm, instruction))
    lifter->quirks.alignment = 4;
}

static bool lift_arm(Lifter *lifter) {
  const uint32_t instruction = word_at(lifter->bytes);
  lifter->length = 4;
  if (lifter->request->arch->microcontroller || lifter->address % 4) {
    arm_illegal(lifter, instruction);
    return true;
  }
  const Encoding *encoding = find_encoding(arm_encodings, instruction);
  if (!encoding) encoding = find_encoding(vfp_encodings, instruction);
  if (encoding)
    lift_conditionally(lifter, encoding, instruction, instruction >> 28);
  else
    prepare_arm(lifter, instruction >> 28, instruction);
  return encoding;
}

static bool lift_instruction(Lifter *lifter) {
  return lifter->address & 1 ? lift_thumb(lifter) : lift_arm(lifter);
}

static FloatMode float_mode(Lifter *lifter) {
  if (lifter->quirks.is_simd)
    return (FloatMode){ROUND_NEAREST_EVEN, .flushes_to_zero = true, .default_nan = true};
  return arm_float_mode(lifter, known_value(lifter_get(lifter, ARM_FLOAT_CONTROLS)));
}

/* Its result goes only to FPSCR's saturation flag, which is not tracked. */
static Node saturation_flag(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  return constant_word(lifter, 0);
}

static const Helper helpers[] = {
    {"armg_calculate_condition", arm_condition_helper}, {"armg_calculate_flag_c", arm_carry_flag},
    {"armg_calculate_flag_v", arm_overflow_flag},       {"armg_calculate_flags_nzcv", arm_all_flags},
    {"armg_calculate_flag_qc", saturation_flag},        {NULL, NULL},
};

static const uint8_t slot_uses[REGISTER_SLOTS] = {
    [ARM_SLOT(ITSTATE)] = SLOT_CONTEXT,         [ARM_FLOAT_CONTROLS] = SLOT_CONTEXT,
    [ARM_SLOT(R15T)] = SLOT_TRANSIENT,          [ARM_SLOT(FPSCR)] = SLOT_TRANSIENT,
    [ARM_SLOT(CMSTART)] = SLOT_TRANSIENT,       [ARM_SLOT(CMLEN)] = SLOT_TRANSIENT,
    [ARM_SLOT(IP_AT_SYSCALL)] = SLOT_TRANSIENT,
};

const Guest guest_arm = {
    .vex = VexArchARM,
    .capabilities = 8 /* the architecture's version */ | VEX_HWCAPS_ARM_VFP3 | VEX_HWCAPS_ARM_NEON,
    .pc = ARM_SLOT(R15T),
    .flags = ARM_SLOT(CC_OP),
    .monitor = ARM_MONITOR,
    .slot_uses = slot_uses,
    .longest_instruction = 4,
    .stack_alignment = 4,
    .lift_instruction = lift_instruction,
    .flag_operands = arm_flag_operands,
    .float_mode = float_mode,
    .helpers = helpers,
};
