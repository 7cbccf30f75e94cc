/* Runs trials in the engine, and on a processor or an emulator. */
#pragma once
#include "binary/machine/executor.h"
#include "fixtures/trial.h"

typedef struct {
  const Arch *arch;
  bool is_thumb;
  const char *compiler, *emulator, *model; /* the emulator is NULL for this machine */
  const char *libraries;                   /* a folder with a C library, for samples of real code */

  Slot first_general, first_vector, flags, float_controls;
  unsigned general_count;
  uint32_t trap;
  const char *read_flags; /* code that copies them to the first register */
  size_t read_flags_size;
  uint64_t flag_mask;
} Target;

extern const Target target_x86_64, target_aarch64, target_arm, target_thumb;

typedef enum {
  TRIAL_COMPARABLE,
  TRIAL_FAULTS, /* just past the data page, or for alignment; only the place of the fault can be compared */
  TRIAL_UNSUPPORTED,
  TRIAL_UNSUITABLE, /* it leaves the two pages, or has no single right outcome */
} Suitability;

/* With `on_terms`, every register is a variable, and the outcome is what the resulting terms evaluate to.
 * No block is longer than `limit` bytes. */
Suitability trial_in_engine(const Target *target, Executor *executor, Trial *trial, bool on_terms,
                            size_t limit);

void trials_on_processor(const Target *target, Trial *trials, size_t count);

/* NULL, or the first difference. Only the flags in the mask count. */
char *trial_difference(const Target *target, const Trial *ours, const Trial *theirs, uint64_t flag_mask);

/* The instructions, each followed by a semicolon. */
char *trial_text(const Target *target, const Trial *trial);
