/* Evaluates an outline on many inputs at once. */
#pragma once
#include "logic/solver/outline_private.h"
#include "logic/term/model.h"

enum { LANES = 64 };

typedef struct {
  const Outline *outline;
  uint64_t *words;
  size_t *offsets; /* by line, into `words` */
  GArray
      *inputs;   /* of uint32_t: the leaves; or for a variable of which one slice is all that is used, that */
  GArray *steps; /* of uint32_t: the lines to be computed */
  uint64_t cost; /* of one run, in about nanoseconds */
} Tape;

Tape tape_new(const Outline *outline);
void tape_clear(Tape *tape);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tape, tape_clear)

static inline const Line *tape_input(const Tape *tape, size_t input) {
  return &tape->outline->lines[g_array_index(tape->inputs, uint32_t, input)];
}

/* The values of a line of at most 64 bits. */
static inline uint64_t *tape_lanes(const Tape *tape, uint32_t line) {
  return tape->words + tape->offsets[line];
}

/* The value is taken modulo 2^width. */
void tape_set(const Tape *tape, size_t input, unsigned lane, Integer value);
void tape_run(const Tape *tape);

/* As outline_model, with the inputs of a lane. */
Model *tape_model(const Tape *tape, unsigned lane, const Model *base);
