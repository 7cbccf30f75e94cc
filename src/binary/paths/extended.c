/* x86-64's long double at the boundary of a call. Our x87 registers hold doubles. */
#include "binary/arch/x86_64.h"
#include "binary/paths/paths_private.h"

enum { REGISTERS = 8, BIAS = 16383, SPECIAL = 0x7fff, SURPLUS_BITS = 11, PADDING_BITS = 48 };

static Term is_a_double(Terms *terms, Term value) {
  const Term significand = term_extract(terms, value, 0, 64), exponent = term_extract(terms, value, 64, 15);
  const Term is_zero =
      term_and(terms, term_with(terms, OP_EQ, significand, 0), term_with(terms, OP_EQ, exponent, 0));
  const Term in_range = term_with(terms, OP_ULE, term_with(terms, OP_SUB, exponent, BIAS + DBL_MIN_EXP - 1),
                                  DBL_MAX_EXP - DBL_MIN_EXP);
  const Term is_short =
      term_and(terms, term_extract(terms, significand, 63, 1),
               term_with(terms, OP_EQ, term_extract(terms, significand, 0, SURPLUS_BITS), 0));
  return term_or(
      terms, is_zero,
      term_and(terms, is_short, term_or(terms, in_range, term_with(terms, OP_EQ, exponent, SPECIAL))));
}

Term extended_are_doubles(const World *world, const Signature *signature, const Term *arguments) {
  Terms *terms = world->terms;
  Term all = term_truth(terms, true);
  if (process_machine(world->process)->arch->processor != PROCESSOR_X86_64) return all;
  for (size_t i = 0; i < signature->count; i++) {
    const Shape *shape = &signature->parameters[i];
    for (const Scalar *scalar = shape->scalars; scalar < shape->scalars + shape->scalar_count; scalar++)
      if (scalar->is_extended)
        all = term_and(terms, all,
                       is_a_double(terms, term_extract(terms, arguments[i], scalar->offset * 8, 80)));
  }
  return all;
}

/* IEEE's 128-bit format has the same exponent, but converting to it loses a NaN's sign and payload. */
static Term widen(Terms *terms, Term value) {
  const Term quad = term_float(terms, OP_FCONVERT, ROUND_NEAREST_EVEN, 128, value, NO_TERM, NO_TERM);
  const Term leading = term_not(terms, term_with(terms, OP_EQ, term_extract(terms, value, 0, 63), 0));
  const Term is_subnormal = term_with(terms, OP_EQ, term_extract(terms, value, 52, 11), 0);
  const Term fraction = term_ite(terms, is_subnormal, term_extract(terms, quad, 112 - 52, 52),
                                 term_extract(terms, value, 0, 52));
  const Term head = term_concat(terms, term_extract(terms, value, 63, 1), term_extract(terms, quad, 112, 15));
  return term_concat(terms, term_resize(terms, term_concat(terms, head, leading), 17 + PADDING_BITS, false),
                     term_concat(terms, fraction, term_constant(terms, SURPLUS_BITS, 0)));
}

Term extended_pop(Machine *machine, unsigned count) {
  Terms *terms = machine->terms;
  const uint64_t top = (REGISTERS - count) % REGISTERS;
  Term whole = NO_TERM, tags = value_term(terms, machine_get(machine, X86_SLOT(FPTAG)), 64);
  for (unsigned i = 0; i < count; i++) {
    const Term value = widen(terms, value_term(terms, machine_get(machine, X86_SLOT(FPREG) + top + i), 64));
    whole = i ? term_concat(terms, value, whole) : value;
    tags = term_with(terms, OP_XOR, tags, UINT64_C(1) << 8 * (top + i));
  }
  machine_set(machine, X86_SLOT(FPTAG), value_of(terms, tags));
  machine_set(machine, X86_SLOT(FTOP), value_word(0));
  return whole;
}
