#include "logic/rewrite/sum.h"
#include "logic/rewrite/rules_private.h"

typedef struct {
  Terms *terms;
  Sum *sum;
  int steps_left;
} Gathering;

/* *total += a * b, unless that is too large to keep. */
static bool accumulate(Integer *total, Integer a, Integer b, unsigned width) {
  if (width <= RANGE_BITS) {
    *total = integer_wrap((Integer)((Natural)*total + (Natural)a * (Natural)b), width, true);
    return true;
  }
  Integer product;
  return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*total, product, total) &&
         range_is_bounded((Range){*total, *total});
}

/* A term sorts with its extensions, so that sums of different widths add in the same order. */
static uint64_t rank(const Terms *terms, Term term) {
  const Node *extension = match(terms, term, ON_EXTENSIONS);
  return (uint64_t)(extension ? extension->operands[0] : term).id << 32 | term.id;
}

static bool add_multiple(const Terms *terms, Sum *sum, Term term, Integer factor) {
  unsigned i = 0;
  while (i < sum->count && rank(terms, sum->multiples[i].term) < rank(terms, term)) i++;
  Multiple *slot = &sum->multiples[i];
  if (i == sum->count || !term_same(slot->term, term)) {
    if (sum->count == SUM_CAPACITY) return false;
    memmove(slot + 1, slot, (sum->count++ - i) * sizeof *slot);
    *slot = (Multiple){term, 0};
  }
  if (!accumulate(&slot->factor, factor, 1, sum->width)) return false;
  if (!slot->factor) memmove(slot, slot + 1, (--sum->count - i) * sizeof *slot);
  return true;
}

static bool gather(Gathering *gathering, Term term, Integer factor);

static bool gather_shape(Gathering *gathering, const Node *shape, Integer factor) {
  const Term a = shape->operands[0], b = shape->operands[1];
  Integer scale, product = 0;
  switch (shape->operation) {
  case OP_NEG: return gather(gathering, a, -factor);
  case OP_ADD: return gather(gathering, b, factor) && gather(gathering, a, factor);
  case OP_SUB: return gather(gathering, b, -factor) && gather(gathering, a, factor);
  default:
    return is_integer(gathering->terms, b, true, &scale) &&
           accumulate(&product, factor, scale, shape->width) && gather(gathering, a, product);
  }
}

static bool gather(Gathering *gathering, Term term, Integer factor) {
  Terms *terms = gathering->terms;
  Sum *sum = gathering->sum;
  Integer value;
  if (--gathering->steps_left < 0) return false;
  if (is_integer(terms, term, true, &value)) return accumulate(&sum->constant, factor, value, sum->width);
  const Node *node = node_of(terms, term);
  if (node->operation == OP_NOT && sum->width > 1)
    return accumulate(&sum->constant, factor, -1, sum->width) &&
           gather(gathering, node->operands[0], -factor);
  if (node->operation == OP_SEXT && node_operand(terms, node, 0)->width == 1)
    return gather(gathering, term_resize(terms, node->operands[0], sum->width, false), -factor);
  if (match(terms, term, ON_SUMS) &&
      (node->operation != OP_MUL || is_integer(terms, node->operands[1], true, &value)))
    return gather_shape(gathering, node, factor);
  return add_multiple(terms, sum, term, factor);
}

bool sum_add(Terms *terms, Sum *sum, Term term, Integer factor) {
  return gather(&(Gathering){terms, sum, 5 * SUM_CAPACITY}, term, factor);
}

bool sum_add_shape(Terms *terms, Sum *sum, const Node *shape, Integer factor) {
  return gather_shape(&(Gathering){terms, sum, 8 * SUM_CAPACITY}, shape, factor);
}

static Term combine(Terms *terms, Operation operation, Term a, Term b) {
  return node_keep(terms, node_shape(operation, term_width(terms, a), a, b, NO_TERM, 0));
}

static Term scaled(Terms *terms, Term term, Integer factor) {
  return factor == 1 ? term
                     : combine(terms, OP_MUL, term, term_integer(terms, term_width(terms, term), factor));
}

Term sum_build(Terms *terms, const Sum *sum) {
  Term total = NO_TERM;
  for (unsigned subtract = 0; subtract < 2; subtract++)
    for (const Multiple *multiple = sum->multiples; multiple < sum->multiples + sum->count; multiple++) {
      if ((multiple->factor < 0) != subtract) continue;
      if (!total.id) {
        total = multiple->factor == -1 ? combine(terms, OP_NEG, multiple->term, NO_TERM)
                                       : scaled(terms, multiple->term, multiple->factor);
        continue;
      }
      total = combine(terms, subtract ? OP_SUB : OP_ADD, total,
                      scaled(terms, multiple->term, integer_magnitude(multiple->factor)));
    }
  const Term constant = term_integer(terms, sum->width, sum->constant);
  if (!total.id) return constant;
  if (sum->constant) total = combine(terms, OP_ADD, total, constant);
  const Facts *facts = &node_of(terms, total)->facts;
  return facts_are_exact(facts) ? term_integer(terms, sum->width, facts->as_signed.least) : total;
}
