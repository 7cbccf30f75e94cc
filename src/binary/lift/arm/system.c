/* The status register, and the special registers of the M profile as privileged code sees them. */
#include "binary/arch/arm.h"
#include "binary/lift/arm/arm_private.h"

/* As mrs and msr number them. Those below MSP are views of the status register. */
enum {
  WITH_EXCEPTION = 1,
  WITHOUT_FLAGS = 4,
  MSP = 8,
  PSP,
  PRIMASK = 16,
  BASEPRI,
  BASEPRI_MAX,
  FAULTMASK,
  CONTROL
};
enum { SATURATION_FLAG = 27, GE_FLAGS = 16, CONTROL_USES_PSP = 1 };

typedef struct {
  Slot slot;
  unsigned width;
} Special;

static Special special(Lifter *lifter, unsigned number) {
  switch (number) {
  case PRIMASK: return (Special){ARM_PRIMASK, 1};
  case BASEPRI:
  case BASEPRI_MAX: return (Special){ARM_BASEPRI, 8};
  case FAULTMASK: return (Special){ARM_FAULTMASK, 1};
  case CONTROL: return (Special){ARM_CONTROL, 3};
  default: unsupported(lifter);
  }
}

static Node uses_process_stack(Lifter *lifter) {
  return bit_at(lifter_get(lifter, ARM_CONTROL), CONTROL_USES_PSP);
}

static Node is_present_stack(Lifter *lifter, unsigned number) {
  return number == PSP ? uses_process_stack(lifter) : bit_not(uses_process_stack(lifter));
}

static Node flag_at(Lifter *lifter, Slot slot, unsigned position) {
  return shift_left(zero_extend(nonzero(lifter_get(lifter, slot)), 32), position);
}

static Node status(Lifter *lifter, unsigned number) {
  Node value = masked(lifter_get(lifter, ARM_IPSR), number & WITH_EXCEPTION ? 0x1ff : 0);
  if (number & WITHOUT_FLAGS) return value;
  for (unsigned i = 0; i < 4; i++)
    value = bit_or(value, flag_at(lifter, ARM_SLOT(GEFLAG0) + i, GE_FLAGS + i));
  return bit_or(bit_or(value, flag_at(lifter, ARM_SLOT(QFLAG32), SATURATION_FLAG)),
                arm_all_flags(lifter, NULL));
}

static Node special_value(Lifter *lifter, unsigned number) {
  if (number < MSP) return status(lifter, number);
  if (number <= PSP)
    return choose(is_present_stack(lifter, number), lifter_get(lifter, ARM_SLOT(R13)),
                  lifter_get(lifter, ARM_OTHER_STACK));
  const Special source = special(lifter, number);
  return low_bits(lifter_get(lifter, source.slot), source.width);
}

void arm_read_special(Lifter *lifter, uint32_t instruction) {
  const unsigned target = bit_field(instruction, 8, 4);
  if (target == 15) unsupported(lifter);
  lifter_set(lifter, ARM_SLOT(R0) + target, special_value(lifter, bit_field(instruction, 0, 8)));
}

/* mrs outside the M profile. What it shows of the mode and the masks of interrupts is not defined. */
void arm_read_status(Lifter *lifter, uint32_t instruction) {
  enum { MODE_AND_MASKS = 0x1df };
  const unsigned target = bit_field(instruction, lifter->address & 1 ? 8 : 12, 4);
  if (target == 15) unsupported(lifter);
  lifter_set(lifter, ARM_SLOT(R0) + target,
             bit_or(status(lifter, 0), masked(lifter_arbitrary(lifter, 32), MODE_AND_MASKS)));
}

static void write_status(Lifter *lifter, uint32_t instruction, Node value) {
  if (bit_field(instruction, 11, 1)) {
    arm_set_flags(lifter, value);
    lifter_set(lifter, ARM_SLOT(QFLAG32), bit_at(value, SATURATION_FLAG));
  }
  if (bit_field(instruction, 10, 1))
    for (unsigned i = 0; i < 4; i++) lifter_set(lifter, ARM_SLOT(GEFLAG0) + i, bit_at(value, GE_FLAGS + i));
}

static void write_special(Lifter *lifter, unsigned number, Node value) {
  const Special target = special(lifter, number);
  const Node old = special_value(lifter, number);
  value = low_bits(value, target.width);
  if (number == BASEPRI_MAX) value = choose(below(plus(value, -1), plus(old, -1)), value, old);
  if (number == CONTROL)
    lifter_fault(lifter, bit_xor(uses_process_stack(lifter), bit_at(value, CONTROL_USES_PSP)),
                 FAULT_UNSUPPORTED);
  lifter_set(lifter, target.slot, value);
}

/* Moving the present stack, or changing to the other, is not modelled. */
void arm_write_special(Lifter *lifter, uint32_t instruction) {
  const unsigned number = bit_field(instruction, 0, 8), source = bit_field(instruction, 16, 4);
  if (source == 15) unsupported(lifter);
  const Node value = lifter_get(lifter, ARM_SLOT(R0) + source);
  if (number > PSP) {
    write_special(lifter, number, value);
  } else if (number >= MSP) {
    lifter_fault(lifter, is_present_stack(lifter, number), FAULT_UNSUPPORTED);
    lifter_set(lifter, ARM_OTHER_STACK, masked(value, ~3u));
  } else if (!(number & WITHOUT_FLAGS)) {
    write_status(lifter, instruction, value);
  }
}

/* cpsid and cpsie. */
void arm_change_masks(Lifter *lifter, uint32_t instruction) {
  const Node masks = constant_word(lifter, bit_field(instruction, 4, 1));
  if (bit_field(instruction, 1, 1)) lifter_set(lifter, ARM_PRIMASK, masks);
  if (bit_field(instruction, 0, 1)) lifter_set(lifter, ARM_FAULTMASK, masks);
}
