#include "binary/lift/arm/arm_private.h"

void arm_do_nothing(G_GNUC_UNUSED Lifter *lifter, G_GNUC_UNUSED uint32_t instruction) {}
void arm_unsupported(Lifter *lifter, G_GNUC_UNUSED uint32_t instruction) { unsupported(lifter); }
void arm_illegal(Lifter *lifter, G_GNUC_UNUSED uint32_t instruction) {
  lifter_fault(lifter, constant(lifter, 1, 1), FAULT_ILLEGAL);
}
void arm_breakpoint(Lifter *lifter, G_GNUC_UNUSED uint32_t instruction) {
  lifter_fault(lifter, constant(lifter, 1, 1), FAULT_BREAKPOINT);
}

void arm_clear_monitor(Lifter *lifter, G_GNUC_UNUSED uint32_t instruction) {
  lifter_set(lifter, lifter->guest->monitor, constant_word(lifter, 0));
}

FloatMode arm_float_mode(Lifter *lifter, uint64_t controls) {
  enum { ROUNDING = 22, FLUSH_TO_ZERO = 1 << 24, DEFAULT_NAN = 1 << 25 };
  static const Rounding roundings[] = {ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO};
  if (controls & ~(uint64_t)(3 << ROUNDING | FLUSH_TO_ZERO | DEFAULT_NAN)) unsupported(lifter);
  return (FloatMode){roundings[bit_field(controls, ROUNDING, 2)], controls & FLUSH_TO_ZERO,
                     controls & DEFAULT_NAN};
}

Node arm_sticky_flags(Lifter *lifter) { return masked(lifter_arbitrary(lifter, 32), 0x0800009f); }
