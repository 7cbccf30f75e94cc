/* A local search. Each lane changes a few inputs of the best assignment so far, which is the one that
 * satisfies the most conjuncts. */
#include "logic/solver/trial_private.h"

typedef struct {
  const Tape *tape;
  uint64_t random;
  GArray *constants; /* of Integer */
  GArray *conjuncts; /* of uint32_t, lines */
  Integer *best;     /* by input */
} Search;

static uint64_t draw(Search *search) {
  uint64_t mixed = search->random += UINT64_C(0x9e3779b97f4a7c15);
  mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return mixed ^ mixed >> 32;
}

static uint64_t draw_below(Search *search, uint64_t limit) {
  return (uint64_t)((Natural)draw(search) * limit >> 64);
}

static Integer draw_float(Search *search, unsigned width) {
  const uint64_t numerator = (uint64_t)((int64_t)draw(search) >> (40 + draw_below(search, 24)));
  const uint64_t whole =
      word_apply_float(OP_FROM_SIGNED, ROUND_NEAREST_EVEN, 32, width, (uint32_t)numerator, 0, 0);
  const uint64_t divisor =
      word_apply_float(OP_FROM_SIGNED, ROUND_NEAREST_EVEN, 32, width, draw_below(search, 11), 0, 0);
  return word_apply_float(OP_FDIV, ROUND_NEAREST_EVEN, width, width, whole, divisor, 0);
}

static Integer draw_value(Search *search, size_t input) {
  const Line *line = tape_input(search->tape, input);
  const Outline *outline = search->tape->outline;
  const unsigned width = MIN(line->node->width, 64);
  const Range range = facts_range(&line->facts, draw(search) & 1);
  const Integer nudge = (Integer)draw_below(search, 3) - 1;
  const bool may_be_float =
      outline->lines[outline->formula].node->contents & HAS_FLOAT && (width == 32 || width == 64);
  switch (draw_below(search, may_be_float ? 12 : 9)) {
  case 0: return range.least + (Integer)draw_below(search, 2);
  case 1: return range.most - (Integer)draw_below(search, 2);
  case 2:
    return g_array_index(search->constants, Integer, draw_below(search, search->constants->len)) + nudge;
  case 3: return search->best[draw_below(search, search->tape->inputs->len)] + nudge;
  case 4: return search->best[input] ^ integer_power((unsigned)draw_below(search, width));
  case 5: return search->best[input] + ((int64_t)draw(search) >> (63 - draw_below(search, width)));
  case 6: return (int64_t)draw(search) >> (63 - draw_below(search, width));
  case 7: return integer_power((unsigned)draw_below(search, width)) + nudge;
  case 8: return range.least + (Integer)draw_below(search, (uint64_t)(range.most - range.least));
  default: return draw_float(search, width);
  }
}

/* A wide input is often two numbers, such as the parts of a complex one. */
static Integer draw_halves(Search *search, size_t input) {
  const Integer drawn = draw_value(search, input);
  if (tape_input(search->tape, input)->node->width <= 64 || draw(search) & 1) return drawn;
  const unsigned shift = draw(search) & 64;
  return (Integer)(((Natural)search->best[input] & ~((Natural)UINT64_MAX << shift)) | (Natural)(uint64_t)drawn
                                                                                          << shift);
}

/* A nearby value that is likelier to agree with the input's facts. */
static Integer conform(const Line *line, Integer value) {
  const unsigned width = MIN(line->node->width, RANGE_BITS);
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Range range = facts_range(&line->facts, is_signed);
    if (range_is_bounded(range) && !range_has(range, integer_wrap(value, width, is_signed)))
      value = range.least + (Integer)((uint64_t)value % (Natural)(range.most - range.least + 1));
  }
  return integer_wrap((value | line->facts.ones) & ~(Integer)line->facts.zeros, width, true);
}

static void survey(Search *search) {
  const Outline *outline = search->tape->outline;
  g_autofree bool *is_required = g_new0(bool, outline->count);
  is_required[outline->formula] = true;
  g_array_set_size(search->constants, 1);
  for (uint32_t i = outline->count; i--;) {
    const Line *line = &outline->lines[i];
    if (line->node->operation == OP_CONSTANT) {
      const Integer both[] = {line->facts.as_signed.least, -line->facts.as_signed.least};
      g_array_append_vals(search->constants, both, 2);
    } else if (is_required[i] && line->node->operation == OP_AND) {
      is_required[line->operands[0]] = is_required[line->operands[1]] = true;
    } else if (is_required[i]) {
      g_array_append_val(search->conjuncts, i);
    }
  }
}

/* Lane 0 keeps the best assignment as it is. `values` is by lane and then by input. */
static void fill_lanes(Search *search, Integer *values) {
  const size_t count = search->tape->inputs->len;
  for (unsigned lane = 0; lane < LANES; lane++, values += count) {
    memcpy(values, search->best, count * sizeof *values);
    const size_t changes = lane % 8 == 7 ? count : lane ? 1 + lane % 2 : 0;
    for (size_t i = 0; i < changes; i++) {
      const size_t input = changes == count ? i : draw_below(search, count);
      values[input] = conform(tape_input(search->tape, input), draw_halves(search, input));
    }
    for (size_t i = 0; i < count; i++) tape_set(search->tape, i, lane, values[i]);
  }
}

static unsigned best_lane(const Search *search) {
  uint64_t scores[LANES] = {0};
  for (size_t i = 0; i < search->conjuncts->len; i++) {
    const uint64_t *truths = tape_lanes(search->tape, g_array_index(search->conjuncts, uint32_t, i));
    for (unsigned lane = 0; lane < LANES; lane++) scores[lane] += truths[lane];
  }
  unsigned best = 0;
  for (unsigned lane = 1; lane < LANES && scores[best] < search->conjuncts->len; lane++)
    if (scores[lane] >= scores[best]) best = lane;
  return best;
}

Model *guess(const Tape *tape, const Model *start, unsigned runs, Budget *budget) {
  const size_t count = tape->inputs->len;
  const Outline *outline = tape->outline;
  if (!count) return NULL;
  g_autoptr(GArray) constants = g_array_new(false, true, sizeof(Integer));
  g_autoptr(GArray) conjuncts = g_array_new(false, false, sizeof(uint32_t));
  g_autofree Integer *best = g_new(Integer, count), *values = g_new(Integer, count * LANES);
  Search search = {tape, runs, constants, conjuncts, best};
  survey(&search);
  for (size_t i = 0; i < count; i++) {
    const Line *line = tape_input(tape, i);
    best[i] = conform(line, line->node->contents & HAS_BINDER ? 0 : model_word(start, line->term));
  }
  for (unsigned run = 0; run < runs && !budget_exhausted(budget); run++) {
    fill_lanes(&search, values);
    tape_run(tape);
    budget_spend(budget, 4 + tape->cost / 1000);
    const unsigned lane = best_lane(&search);
    if (tape_lanes(tape, outline->formula)[lane]) return tape_model(tape, lane, start);
    memcpy(best, values + lane * count, count * sizeof *best);
  }
  return NULL;
}
