/* Steps on terms. */
#include "binary/machine/executor_private.h"

typedef struct {
  Terms *terms;
  const uint64_t *words;
  const Term *symbols;
} Slots;

static Term operand(const Slots *slots, Slot slot, unsigned width) {
  const Term term = slots->symbols[slot];
  return term.id ? term_resize(slots->terms, term, width, false)
                 : term_constant(slots->terms, width, slots->words[slot]);
}

static Term float_term(const Slots *slots, const Step *step) {
  const Operation operation = step->code;
  const bool has_second = operation != OP_FSQRT && operation != OP_FROUND && operation < OP_FCONVERT;
  return term_float(slots->terms, operation, step->detail, step->width, operand(slots, step->a, step->from),
                    has_second ? operand(slots, step->b, step->from) : NO_TERM,
                    operation == OP_FMA ? operand(slots, step->c, step->from) : NO_TERM);
}

static Term wide_term(const Slots *slots, const Step *step) {
  Terms *terms = slots->terms;
  const bool is_signed = step->detail;
  const Term a = operand(slots, step->a, 64), b = operand(slots, step->b, 64);
  if (step->code == STEP_MUL_HIGH)
    return term_extract(terms,
                        term_binary(terms, OP_MUL, term_resize(terms, a, 128, is_signed),
                                    term_resize(terms, b, 128, is_signed)),
                        64, 64);
  const Term divisor = term_resize(terms, operand(slots, step->c, 64), 128, is_signed);
  return term_extract(
      terms, term_binary(terms, is_signed ? OP_SDIV : OP_UDIV, term_concat(terms, a, b), divisor), 0, 64);
}

Term step_term(Terms *terms, const Step *step, const uint64_t *words, const Term *symbols) {
  const Slots *slots = &(Slots){terms, words, symbols};
  const unsigned code = step->code;
  if (code <= OP_POPCOUNT) return term_unary(terms, code, operand(slots, step->a, step->from));
  if (code <= OP_SLE)
    return term_binary(terms, code, operand(slots, step->a, step->from), operand(slots, step->b, step->from));
  switch (code) {
  case OP_ITE:
    return term_ite(terms, operand(slots, step->a, 1), operand(slots, step->b, step->width),
                    operand(slots, step->c, step->width));
  case OP_EXTRACT:
    return term_extract(terms, operand(slots, step->a, step->detail + step->width), step->detail,
                        step->width);
  case OP_CONCAT:
    return term_concat(terms, operand(slots, step->a, step->from), operand(slots, step->b, step->detail));
  case OP_ZEXT:
  case OP_SEXT: return term_resize(terms, operand(slots, step->a, step->from), step->width, code == OP_SEXT);
  case STEP_MOVE: return symbols[step->a];
  case STEP_MUL_HIGH:
  case STEP_DIV_WIDE: return wide_term(slots, step);
  default: return float_term(slots, step);
  }
}
