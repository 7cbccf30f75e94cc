/* x86-64: the table of VEX's helpers, and the smaller ones among them. */
#include "binary/lift/lanes_private.h"
#include "binary/lift/x86/x86_private.h"

/* Flushing, unmasked exceptions and x87's lesser precisions are not modelled. */
static FloatMode float_mode(Lifter *lifter) {
  const uint64_t control =
      known_value(lifter_get(lifter, lifter->quirks.is_x87 ? X86_SLOT(FPROUND) : X86_SLOT(SSEROUND)));
  if (control >> X86_CONTROL_SHIFT) unsupported(lifter);
  return (FloatMode){.rounding = (Rounding)control};
}

#define HELPER(name) static Node name(G_GNUC_UNUSED Lifter *lifter, G_GNUC_UNUSED const Node *arguments)

HELPER(read_clock_and_core) {
  const Node clock = lifter_read_clock(lifter, NULL);
  lifter_set(lifter, X86_SLOT(RAX), low_bits(clock, 32));
  lifter_set(lifter, X86_SLOT(RDX), shift_right(clock, 32));
  lifter_set(lifter, X86_SLOT(RCX), lifter_arbitrary(lifter, 32));
  return NULL;
}

HELPER(crc_byte) { return crc_update(arguments[0], low_bits(arguments[1], 8), CRC32C); }
HELPER(crc_word) { return crc_update(arguments[0], low_bits(arguments[1], 16), CRC32C); }
HELPER(crc_long) { return crc_update(arguments[0], low_bits(arguments[1], 32), CRC32C); }
HELPER(crc_quad) { return crc_update(arguments[0], arguments[1], CRC32C); }

/* pext gathers the bits that the mask selects, and pdep scatters to them. */
static Node move_bits(Node source, Node mask, bool gathers) {
  Node result = like(source, 0), rank = like(source, 0);
  for (unsigned i = 0; i < 64; i++) {
    const Node selected = zero_extend(bit_at(mask, i), 64), position = like(source, i);
    const Node bit = bit_and(node_binary(OP_LSHR, source, gathers ? position : rank), selected);
    result = bit_or(result, node_binary(OP_SHL, bit, gathers ? rank : position));
    rank = add(rank, selected);
  }
  return result;
}

HELPER(gather_bits) { return move_bits(arguments[0], arguments[1], true); }
HELPER(scatter_bits) { return move_bits(arguments[0], arguments[1], false); }

/* The third argument asks for the upper half. */
HELPER(carryless_product) {
  const Node a = arguments[0], b = arguments[1];
  if (!known_value(arguments[2])) return lane_polynomial(a, b);
  Node sum = like(a, 0);
  for (unsigned i = 1; i < 64; i++)
    sum = bit_xor(sum, choose(bit_at(b, i), shift_right(a, 64 - i), like(a, 0)));
  return sum;
}

HELPER(sums_of_products) {
  Node sums[2] = {constant(lifter, 32, 0), constant(lifter, 32, 0)};
  for (unsigned i = 0; i < 4; i++)
    sums[i / 2] = add(sums[i / 2], multiply(sign_extend(node_extract(arguments[0], 16 * i, 16), 32),
                                            sign_extend(node_extract(arguments[1], 16 * i, 16), 32)));
  return node_concat(sums[1], sums[0]);
}

HELPER(sum_of_distances) { return lane_sum_of_distances(arguments[0], arguments[1], 16); }

HELPER(least_word) {
  const Vector words = vector_pair(arguments[1], arguments[0]);
  Node least = vector_lane(&words, 16, 0), index = like(least, 0);
  for (unsigned i = 1; i < 8; i++) {
    const Node word = vector_lane(&words, 16, i);
    index = choose(below(word, least), like(word, i), index);
    least = choose(below(word, least), word, least);
  }
  return node_concat(index, least);
}

static const Helper helpers[] = {
    {"amd64g_calculate_condition", x86_condition},
    {"amd64g_calculate_rflags_c", x86_carry_flag},
    {"amd64g_calculate_rflags_all", x86_all_flags},
    {"amd64g_calculate_RCL", x86_rotate_carry_left},
    {"amd64g_calculate_RCR", x86_rotate_carry_right},
    {"amd64g_calculate_pext", gather_bits},
    {"amd64g_calculate_pdep", scatter_bits},
    {"amd64g_calculate_pclmul", carryless_product},
    {"amd64g_calculate_mmx_pmaddwd", sums_of_products},
    {"amd64g_calculate_mmx_psadbw", sum_of_distances},
    {"amd64g_calculate_sse_phminposuw", least_word},
    {"amd64g_calc_crc32b", crc_byte},
    {"amd64g_calc_crc32w", crc_word},
    {"amd64g_calc_crc32l", crc_long},
    {"amd64g_calc_crc32q", crc_quad},
    {"amd64g_dirtyhelper_PCMPxSTRx", x86_compare_strings},
    {"amd64g_dirtyhelper_CPUID_avx2", x86_cpuid},
    {"amd64g_dirtyhelper_RDTSC", lifter_read_clock},
    {"amd64g_dirtyhelper_RDTSCP", read_clock_and_core},
    {"amd64g_check_ldmxcsr", x86_check_mxcsr},
    {"amd64g_create_mxcsr", x86_create_mxcsr},
    {"amd64g_dirtyhelper_XSAVE_COMPONENT_1_EXCLUDING_XMMREGS", x86_save_mxcsr},
    {"amd64g_dirtyhelper_XRSTOR_COMPONENT_1_EXCLUDING_XMMREGS", x86_restore_mxcsr},
    {"amd64g_dirtyhelper_XSAVE_COMPONENT_0", x87_save},
    {"amd64g_dirtyhelper_XRSTOR_COMPONENT_0", x87_restore},
    {"amd64g_check_fldcw", x87_check_control},
    {"amd64g_create_fpucw", x87_create_control},
    {"x86amd64g_calculate_FXTRACT", x87_extract},
    {"amd64g_calculate_FXAM", x87_examine},
    {"amd64g_dirtyhelper_FINIT", x87_initialise},
    {"amd64g_dirtyhelper_FSTENV", x87_save_environment},
    {"amd64g_dirtyhelper_FLDENV", x87_restore_environment},
    {"amd64g_dirtyhelper_loadF80le", x87_load_extended},
    {"amd64g_dirtyhelper_storeF80le", x87_store_extended},
    {NULL, NULL},
};

static const uint8_t slot_uses[REGISTER_SLOTS] = {
    [X86_SLOT(DFLAG)] = SLOT_CONTEXT,
    [X86_SLOT(SSEROUND)] = SLOT_CONTEXT,
    [X86_SLOT(FTOP)] = SLOT_CONTEXT,
    [X86_SLOT(FPROUND)] = SLOT_CONTEXT,
    [X86_SLOT(RIP)] = SLOT_TRANSIENT,
    [X86_SLOT(EMNOTE)] = SLOT_TRANSIENT,
    [X86_SLOT(CMSTART)] = SLOT_TRANSIENT,
    [X86_SLOT(CMLEN)] = SLOT_TRANSIENT,
    [X86_SLOT(YMM16)] = SLOT_TRANSIENT,
    [X86_SLOT(YMM16) + 1] = SLOT_TRANSIENT,
    [X86_SLOT(YMM16) + 2] = SLOT_TRANSIENT,
    [X86_SLOT(YMM16) + 3] = SLOT_TRANSIENT,
    [X86_SLOT(IP_AT_SYSCALL)] = SLOT_TRANSIENT,
};

const Guest guest_x86_64 = {
    .vex = VexArchAMD64,
    .capabilities = VEX_HWCAPS_AMD64_SSE3 | VEX_HWCAPS_AMD64_SSSE3 | VEX_HWCAPS_AMD64_CX16 |
                    VEX_HWCAPS_AMD64_LZCNT | VEX_HWCAPS_AMD64_AVX | VEX_HWCAPS_AMD64_RDTSCP |
                    VEX_HWCAPS_AMD64_BMI | VEX_HWCAPS_AMD64_AVX2 | VEX_HWCAPS_AMD64_F16C,
    .pc = X86_SLOT(RIP),
    .flags = X86_SLOT(CC_OP),
    .slot_uses = slot_uses,
    .longest_instruction = 15,
    .lift_instruction = x86_lift_instruction,
    .flag_operands = x86_flag_operands,
    .float_mode = float_mode,
    .helpers = helpers,
};
