/* Concrete inputs on which to try a candidate before the solver is asked. */
#pragma once
#include "logic/solver/solver.h"

/* A variable, a read, or slices and concatenations of those; at most 64 bits wide. */
typedef struct {
  Term term;
  bool is_float;
} SampledInput;

typedef struct {
  Terms *terms;
  Solver *solver;
  const Path *path;           /* every sample satisfies it */
  const SampledInput *inputs; /* a pointer comes before what it points to */
  size_t input_count;
  const GArray *constants; /* NULL, or int64_t: values to try often, with their neighbours */
  size_t count;
} Sampling;

/* An empty array that owns its Models. */
GPtrArray *samples_new(void);

/* Small, extreme and random values, the same on every run. Empty if the solver finds nothing on the path. */
GPtrArray *samples_draw(const Sampling *sampling);

/* One such value, for the input at this position. Those before it have theirs in the model. */
uint64_t sample_draw(const Sampling *sampling, GRand *random, const Model *model, size_t position);

/* Makes the input, a term as in SampledInput, have the value. */
void sample_assign(Terms *terms, Model *model, Term input, uint64_t value);

/* What is left of the term when everything but the variables `unknowns` has its value in the sample. */
Term sample_residue(Terms *terms, const Model *sample, Term term, const Term *unknowns, size_t count);

/* Adds to `constants`, an array of int64_t, those in the term that it lacks, read as signed. */
void constants_collect(Terms *terms, Term term, GArray *constants);
void constants_add(GArray *constants, int64_t value);
