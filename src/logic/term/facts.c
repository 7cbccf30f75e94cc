#include "logic/term/facts.h"

Facts facts_unknown(unsigned width) {
  return (Facts){.as_unsigned = range_of_width(width, false), .as_signed = range_of_width(width, true)};
}

Facts facts_of_integer(unsigned width, Integer value) {
  const Range point = {value, value};
  return (Facts){~(uint64_t)value & facts_mask(width), (uint64_t)value & facts_mask(width),
                 range_wrap(point, width, false), range_wrap(point, width, true)};
}

Facts facts_join(const Facts *a, const Facts *b) {
  return (Facts){a->zeros & b->zeros, a->ones & b->ones, range_join(a->as_unsigned, b->as_unsigned),
                 range_join(a->as_signed, b->as_signed)};
}

Facts facts_meet(unsigned width, const Facts *a, const Facts *b) {
  Facts both = {a->zeros | b->zeros, a->ones | b->ones, range_meet(a->as_unsigned, b->as_unsigned),
                range_meet(a->as_signed, b->as_signed)};
  facts_reconcile(&both, width);
  return both;
}

/* The part of `known` that is congruent to part of `range`, which may wrap round once. */
static Range meet_wrapped(Range known, Range range, unsigned width, bool is_signed) {
  if (width > RANGE_BITS) return range_meet(known, range_wrap(range, width, is_signed));
  const Integer modulus = integer_power(width), least = integer_wrap(range.least, width, is_signed);
  const Integer most = least + (range.most - range.least);
  return range_join(range_meet(known, (Range){least, most}),
                    range_meet(known, (Range){least - modulus, most - modulus}));
}

void facts_confine(Facts *facts, unsigned width, Range range) {
  if (range_is_empty(range)) {
    facts->as_unsigned = facts->as_signed = (Range){1, 0};
  } else if (range_is_bounded(range)) {
    facts->as_unsigned = meet_wrapped(facts->as_unsigned, range, width, false);
    facts->as_signed = meet_wrapped(facts->as_signed, range, width, true);
  }
}

static void confine_by_bits(Facts *facts, unsigned width) {
  const uint64_t least = facts->ones, most = ~facts->zeros & word_mask(width);
  const uint64_t free_sign = (least ^ most) & UINT64_C(1) << (width - 1);
  facts->as_unsigned = range_meet(facts->as_unsigned, (Range){least, most});
  facts->as_signed = range_meet(facts->as_signed, (Range){word_signed(least | free_sign, width),
                                                          word_signed(most & ~free_sign, width)});
}

void facts_reconcile(Facts *facts, unsigned width) {
  if (width <= 64) confine_by_bits(facts, width);
  facts_confine(facts, width, facts->as_signed);
  facts_confine(facts, width, facts->as_unsigned);
  const Range range = facts->as_unsigned;
  if (!range_is_bounded(range) || range_is_empty(range)) return;
  const uint64_t shared = facts_mask(width) & ~facts_mask(integer_bits(range.least ^ range.most));
  facts->ones |= (uint64_t)range.least & shared;
  facts->zeros |= ~(uint64_t)range.least & shared;
}
