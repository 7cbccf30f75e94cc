/* What ARM, Thumb and AArch64 share. */
#pragma once
#include "binary/lift/ieee_private.h"

/* An instruction matches if its bits under the mask are these. */
typedef struct {
  uint32_t mask, bits;
} Pattern;

static inline bool matches(Pattern pattern, uint32_t instruction) {
  return (instruction & pattern.mask) == pattern.bits;
}

static inline bool matches_any(const Pattern *patterns, size_t count, uint32_t instruction) {
  return count && (matches(*patterns, instruction) || matches_any(patterns + 1, count - 1, instruction));
}
#define MATCHES_ANY(patterns, instruction) matches_any(patterns, G_N_ELEMENTS(patterns), instruction)

typedef void InstructionFunction(Lifter *lifter, uint32_t instruction);

/* A table of these ends with a NULL function. */
typedef struct {
  Pattern pattern;
  InstructionFunction *lift;
} Encoding;

static inline const Encoding *find_encoding(const Encoding *table, uint32_t instruction) {
  while (table->lift && !matches(table->pattern, instruction)) table++;
  return table->lift ? table : NULL;
}

static inline uint32_t halfword_at(const uint8_t *bytes) { return bytes[0] | bytes[1] << 8; }
static inline uint32_t word_at(const uint8_t *bytes) {
  return halfword_at(bytes) | halfword_at(bytes + 2) << 16;
}

/* common.c */
InstructionFunction arm_do_nothing, arm_illegal, arm_breakpoint, arm_unsupported, arm_clear_monitor;

/* From the controls in FPSCR or FPCR. */
FloatMode arm_float_mode(Lifter *lifter, uint64_t controls);

/* The cumulative exception and saturation flags of FPSCR or FPSR, which are not tracked. */
Node arm_sticky_flags(Lifter *lifter);

/* flags.c. N, Z, C and V are in the top bits of 32. */
enum { CONDITION_ALWAYS = 14 };
Node arm_condition(Lifter *lifter, unsigned condition);
void arm_set_flags(Lifter *lifter, Node nzcv);
HelperFunction arm_condition_helper, arm_all_flags, arm_carry_flag, arm_overflow_flag;
unsigned arm_flag_operands(uint64_t kind);
unsigned aarch64_flag_operands(uint64_t kind);

/* vfp.c: the same in ARM and Thumb code, whatever the condition. */
extern const Encoding vfp_encodings[];

/* system.c: status and special registers. */
InstructionFunction arm_read_status, arm_read_special, arm_write_special, arm_change_masks;
