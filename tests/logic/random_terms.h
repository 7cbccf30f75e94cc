/* Random terms, each built twice: through the rewriter, and exactly as drawn. */
#pragma once
#include "logic/solver/solver.h"
#include "logic/term/node.h"
#include <z3.h>

typedef struct {
  Term rewritten, plain;
} Twin;

typedef struct {
  Terms *terms;
  GRand *random;
  const unsigned *widths; /* ends in 0 */
  unsigned contents;      /* which of HAS_READ, HAS_TABLE, HAS_BINDER and HAS_FLOAT may occur */
  GArray *variables, *pool;
  unsigned variables_per_width;
  Array array;
} Generator;

Generator generator_start(unsigned seed, const unsigned *widths, unsigned variables_per_width,
                          unsigned contents);
void generator_clear(Generator *generator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Generator, generator_clear)

unsigned random_below(Generator *generator, unsigned limit);
unsigned random_width(Generator *generator);
Term random_constant(Generator *generator, unsigned width);

/* The bits of a float, often special, tiny, huge or near a whole number. */
uint64_t random_float_word(Generator *generator, unsigned width);
Twin random_term(Generator *generator, unsigned width, unsigned depth);
Twin random_comparison(Generator *generator, unsigned depth);

/* Gives every variable a value, often an extreme one. */
Model *random_model(Generator *generator);

/* Deals the bits out among the variables. */
void set_variables(const Generator *generator, Model *model, uint64_t bits);

bool facts_allow(const Terms *terms, const Facts *facts, Term constant);

/* Whether Z3 alone, within a small limit, finds the formula satisfiable. */
Answer z3_verdict(Z3_context z3, Terms *terms, Term formula);

/* How many times longer than usual to test: PROVISO_FUZZ, or 1. */
unsigned fuzz_scale(void);
