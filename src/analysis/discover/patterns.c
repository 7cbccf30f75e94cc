/* Shapes that are read off a function's values, whatever tricks its code uses. */
#include "analysis/discover/discover_private.h"
#include "analysis/infer/expression.h"
#include "analysis/infer/ranges.h"

enum { MOST_INPUTS = 2, MOST_FIELDS = 8 };

typedef struct {
  const Study *study;
  const Quantity *output, *input;
  const Model *base; /* gives the other inputs their values */
} Probe;

static bool value_at(const Probe *probe, uint64_t word, int64_t *value) {
  const Study *study = probe->study;
  g_autoptr(Model) model = model_copy(probe->base);
  sample_assign(study->terms, model, probe->input->source, word);
  *value = (int64_t)model_word(model, quantity_widened(study->terms, probe->output));
  return word <= word_mask(probe->input->width) && model_satisfies(model, study->summary->returns);
}

/* The simplest fraction that is near enough to the slope, from its continued fraction. */
static void add_slope(const Probe *probe, uint64_t run, GArray *constants) {
  int64_t start, end;
  if (!value_at(probe, 0, &start) || !value_at(probe, run, &end)) return;
  const uint64_t rise = word_magnitude((uint64_t)end - (uint64_t)start, 64);
  uint64_t numerator[2] = {0, 1}, denominator[2] = {1, 0};
  for (uint64_t a = rise, b = run; b && rise <= UINT32_MAX;) {
    const uint64_t quotient = a / b, rest = a % b,
                   next[2] = {numerator[0] + quotient * numerator[1],
                              denominator[0] + quotient * denominator[1]};
    if (next[1] * next[1] > run) return;
    numerator[0] = numerator[1];
    denominator[0] = denominator[1];
    numerator[1] = next[0];
    denominator[1] = next[1];
    if (word_magnitude(next[0] * run - rise * next[1], 64) <= next[1]) break;
    a = b;
    b = rest;
  }
  constants_add(constants, (int64_t)numerator[1]);
  constants_add(constants, (int64_t)denominator[1]);
}

/* The first input, from `from` on, at which the output changes. */
static bool next_change(const Probe *probe, uint64_t from, uint64_t *found) {
  Terms *terms = probe->study->terms;
  int64_t value;
  if (!value_at(probe, from, &value)) return false;
  const Sweep sweep = {probe->input,
                       term_not(terms, term_with(terms, OP_EQ, probe->output->term, (uint64_t)value)),
                       quantity_rank(probe->input, from), quantity_limits(probe->input).most};
  if (!sweep_guess(probe->study, sweep, probe->base, found)) return false;
  *found = quantity_word(probe->input, *found);
  return true;
}

/* The width of a step is a divisor, and where the first one ends shows how it rounds. */
static void add_steps(const Probe *probe, GArray *constants) {
  uint64_t first, second;
  if (!next_change(probe, 0, &first) || !next_change(probe, first, &second)) return;
  constants_add(constants, (int64_t)(second - first));
  if (second > 2 * first) constants_add(constants, (int64_t)(second - 2 * first));
}

/* A remainder shows its modulus as the greatest common divisor of what it takes away. */
static void add_differences(const Probe *probe, GArray *constants) {
  const Study *study = probe->study;
  const Term difference = term_sub(study->terms, quantity_widened(study->terms, probe->input),
                                   quantity_widened(study->terms, probe->output));
  uint64_t divisor = 0;
  for (size_t i = 0; i < study->samples->len; i++)
    divisor = greatest_common_divisor(divisor,
                                      word_magnitude(model_word(study->samples->pdata[i], difference), 64));
  if (divisor > 1) constants_add(constants, (int64_t)divisor);
}

static bool next_probe(Probe *probe, size_t *position) {
  const Study *study = probe->study;
  while (probe->base && *position < study->inputs->len) {
    probe->input = study_input(study, (*position)++);
    if (quantity_is_integer(probe->input) && study_mentions(study, probe->output->term, probe->input))
      return true;
  }
  return false;
}

GArray *patterns_constants(const Study *study, const Quantity *output) {
  GArray *constants = study_array(study, sizeof(int64_t));
  Probe probe = {study, output, NULL, study_plainest(study, study->summary->returns)};
  for (size_t position = 0, count = 0; count < MOST_INPUTS && next_probe(&probe, &position); count++) {
    add_slope(&probe, UINT64_C(1) << 20, constants);
    add_slope(&probe, UINT64_C(1) << 11, constants);
    add_steps(&probe, constants);
    add_differences(&probe, constants);
  }
  constants_collect(study->terms, output->term, constants);
  return constants;
}

/* For each bit of the input, the one bit of the output that it becomes, or -1 for none. False for another
 * kind of function. */
static bool trace_bits(const Probe *probe, int *targets) {
  int64_t value;
  if (!value_at(probe, 0, &value) || value) return false;
  for (unsigned bit = 0; bit < probe->input->width; bit++) {
    if (!value_at(probe, UINT64_C(1) << bit, &value)) return false;
    const uint64_t word = (uint64_t)value & word_mask(probe->output->width);
    if (word & (word - 1)) return false;
    targets[bit] = word ? __builtin_ctzll(word) : -1;
  }
  return true;
}

/* "(x & 0xff) << 8 | (x >> 8) & 0xff", for a function that moves fields of bits about. */
static const char *moved_fields(const Probe *probe) {
  int targets[64];
  if (!trace_bits(probe, targets)) return NULL;
  Arena *arena = probe->study->arena;
  const char *text = NULL, *name = quantity_old_text(probe->input, arena);
  size_t count = 0;
  for (int start = 0, end = 1; start < (int)probe->input->width; start = end++) {
    if (targets[start] < 0) continue;
    while (end < (int)probe->input->width && targets[end] == targets[end - 1] + 1) end++;
    const char *field = start ? arena_printf(arena, "(%s >> %d)", name, start) : name;
    if (end < (int)probe->input->width || probe->input->type->is_signed)
      field =
          arena_printf(arena, "(%s & 0x%" G_GINT64_MODIFIER "x)", field, word_mask((unsigned)(end - start)));
    if (targets[start]) field = arena_printf(arena, "(%s << %d)", field, targets[start]);
    text = count++ ? arena_printf(arena, "%s | %s", text, field) : field;
  }
  return count > 1 && count <= MOST_FIELDS ? arena_printf(arena, "(%s)", text) : NULL;
}

static void add(GArray *patterns, Phrase guarantee, const char *value) {
  if (guarantee.text) g_array_append_vals(patterns, &(Case){guarantee, value}, 1);
}

/* The position of the lowest or highest set bit, counted from either end, and the square root. */
static void add_searches(const Probe *probe, GArray *patterns) {
  const Study *study = probe->study;
  const char *r = probe->output->text, *x = quantity_old_text(probe->input, study->arena);
  const unsigned width = probe->input->width;
  const Type *without_sign = type_integer(probe->input->type->size, false);
  const char *bits =
      probe->input->type->is_signed ? arena_printf(study->arena, "(%s)%s", without_sign->spelling, x) : x;
  add(patterns, study_guarantee(study, "1 <= %s <= %u && (%s & -%s) == 1 << (%s - 1)", r, width, x, x, r),
      NULL);
  add(patterns, study_guarantee(study, "0 <= %s <= %u && (%s & -%s) == 1 << %s", r, width - 1, x, x, r),
      NULL);
  add(patterns, study_guarantee(study, "0 <= %s <= %u && %s >> %s == 1", r, width - 1, bits, r), NULL);
  add(patterns, study_guarantee(study, "1 <= %s <= %u && %s >> (%s - 1) == 1", r, width, bits, r), NULL);
  add(patterns,
      study_guarantee(study, "0 <= %s <= %u && %s >> (%u - %s) == 1", r, width - 1, bits, width - 1, r),
      NULL);
  add(patterns, study_guarantee(study, "%s * %s <= %s < (%s + 1) * (%s + 1)", r, r, x, r, r), NULL);
}

/* The number of set bits, and its parity. */
static void add_counts(const Probe *probe, GArray *patterns) {
  const Study *study = probe->study;
  const char *r = probe->output->text, *x = quantity_old_text(probe->input, study->arena);
  const char *count = arena_printf(study->arena, "\\sum(0, %u, \\lambda integer k; (%s >> k) & 1)",
                                   probe->input->width - 1, x);
  add(patterns, study_guarantee(study, "%s == %s", r, count), count);
  add(patterns, study_guarantee(study, "%s == %s %% 2", r, count), count);
  add(patterns, study_guarantee(study, "%s == 1 - %s %% 2", r, count), count);
}

GArray *patterns_for(const Study *study, const Quantity *output) {
  GArray *patterns = study_array(study, sizeof(Case));
  Probe probe = {study, output, NULL, study_plainest(study, study->summary->returns)};
  size_t position = 0;
  if (!next_probe(&probe, &position)) return patterns;
  const char *fields = moved_fields(&probe);
  if (fields)
    add(patterns,
        study_guarantee(study, output->type->is_signed ? "%s == (%s)%s" : "%s == %.0s%s", output->text,
                        output->type->spelling, fields),
        fields);
  add_searches(&probe, patterns);
  if (!g_str_equal(probe.input->text, "k")) add_counts(&probe, patterns);
  return patterns;
}
