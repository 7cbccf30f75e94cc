/* Exact probabilities. Each value is stored once, so equal fractions have equal handles. */
#pragma once
#include "automata/lts/numbers.h"
#include <gmp.h>

typedef uint32_t Fraction;
enum { FRACTION_ONE };

typedef struct Fractions Fractions;

Fractions *fractions_new(void);
void fractions_free(Fractions *fractions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fractions, fractions_free)

Fraction fraction_from(Fractions *fractions, mpq_srcptr value);
mpq_srcptr fraction_value(const Fractions *fractions, Fraction fraction);

/* Such as "1/3". */
const char *fraction_text(const Fractions *fractions, Fraction fraction);

Fraction fraction_sum(Fractions *fractions, Fraction a, Fraction b);
Fraction fraction_product(Fractions *fractions, Fraction a, Fraction b);
