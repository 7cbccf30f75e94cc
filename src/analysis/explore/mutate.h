/* Cheap random changes to a sample. */
#pragma once
#include "analysis/explore/sample.h"

typedef struct {
  GRand *random;
  const GPtrArray *words; /* GBytes that the program has compared its input with */
  const Sample *donor;    /* another sample, to take bytes from */
} Mutator;

/* Makes a few changes to the bytes, of which there must be a part. */
void sample_mutate(Sample *sample, const Mutator *mutator);
