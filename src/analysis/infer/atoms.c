/* The fixed forms, in the style of Daikon: bounds, excluded values, relations, multiples, powers of two,
 * overflow, null, alignment and separation. */
#include "analysis/infer/infer_private.h"
#include "analysis/infer/ranges.h"
#include <string.h>

enum {
  PROBES = 8,
  MULTIPLES_TRIED = 128,
  MOST_RELATED = 6,
  MOST_IN_SUMS = 4,
  MOST_CODE_CONSTANTS = 12,
  LARGEST_MODULUS = 4096
};

/* The more particular a form is, the more examples it must explain. */
enum { COST_PLAIN = 4, COST_LIMIT = 5, COST_SHAPE = 6, COST_CONSTANT = 7, COST_COMPOUND = 8 };

typedef struct {
  const Study *study;
  const Goal *goal;
  Arena *arena;
  GArray *atoms;
  GPtrArray *numbers, *pointers; /* Quantity: those that the goal mentions */
  GPtrArray *wanted_samples;
} Catalogue;

static void add_pair(const Catalogue *catalogue, Atom atom, const char *text, Atom negation,
                     const char *negated) {
  atom.phrase = study_condition(catalogue->study, "%s", text);
  Terms *terms = catalogue->study->terms;
  if (!atom.phrase.text || term_is_constant(terms, atom.phrase.term, NULL)) return;
  negation.phrase = (Phrase){negated, term_not(terms, atom.phrase.term)};
  negation.opposite = catalogue->atoms->len;
  atom.opposite = negation.opposite + 1;
  g_array_append_vals(catalogue->atoms, ((Atom[]){atom, negation}), 2);
}

static void add_predicate(const Catalogue *catalogue, unsigned cost, const char *text) {
  add_pair(catalogue, (Atom){.cost = cost}, text, (Atom){.cost = cost + 1},
           arena_printf(catalogue->arena, "!%s", text));
}

static void add_equation(const Catalogue *catalogue, unsigned cost, const char *a, const char *b) {
  add_pair(catalogue, (Atom){.cost = cost}, arena_printf(catalogue->arena, "%s == %s", a, b),
           (Atom){.cost = cost}, arena_printf(catalogue->arena, "%s != %s", a, b));
}

static void add_at_most(const Catalogue *catalogue, unsigned cost, const char *a, const char *b) {
  add_pair(catalogue, (Atom){.cost = cost, .lesser = a, .order = "<=", .greater = b},
           arena_printf(catalogue->arena, "%s <= %s", a, b),
           (Atom){.cost = cost, .lesser = b, .order = "<", .greater = a},
           arena_printf(catalogue->arena, "%s > %s", a, b));
}

static void add_at_least(const Catalogue *catalogue, unsigned cost, const char *a, const char *b) {
  add_pair(catalogue, (Atom){.cost = cost, .lesser = b, .order = "<=", .greater = a},
           arena_printf(catalogue->arena, "%s >= %s", a, b),
           (Atom){.cost = cost, .lesser = a, .order = "<", .greater = b},
           arena_printf(catalogue->arena, "%s < %s", a, b));
}

static void add_comparisons(const Catalogue *catalogue, unsigned cost, const char *a, const char *b) {
  add_equation(catalogue, cost, a, b);
  add_at_most(catalogue, cost, a, b);
  add_at_least(catalogue, cost, a, b);
}

/* Ends of the allowed stretch around a sample that another sample shares, and so are constants of the
 * function. */
static void add_edges(const Catalogue *catalogue, const Quantity *input, bool is_upper) {
  const Study *study = catalogue->study;
  const GPtrArray *samples = catalogue->wanted_samples;
  const Interval limits = quantity_limits(input);
  uint64_t edges[PROBES];
  size_t count = 0;
  for (size_t i = 0; i < MIN(PROBES, samples->len); i++) {
    const Model *sample = samples->pdata[i * samples->len / MIN(PROBES, samples->len)];
    const uint64_t start = quantity_rank(input, model_word(sample, input->term));
    const Sweep sweep = {input, term_not(study->terms, catalogue->goal->allowed), start,
                         is_upper ? limits.most : limits.least};
    if (start < limits.least || start > limits.most || !sweep_guess(study, sweep, sample, &edges[count]))
      continue;
    size_t repeats = 0;
    for (size_t j = 0; j < count; j++) repeats += edges[j] == edges[count];
    const char *bound =
        quantity_value_text(input, is_upper ? edges[count] - 1 : edges[count] + 1, catalogue->arena);
    if (repeats == 1) (is_upper ? add_at_most : add_at_least)(catalogue, COST_SHAPE, input->text, bound);
    count++;
  }
}

static void add_remainder(const Catalogue *catalogue, const Quantity *input, uint64_t divisor,
                          uint64_t remainder) {
  const char *text = arena_printf(catalogue->arena, "%s%s %% %" G_GUINT64_FORMAT,
                                  quantity_is_pointer(input) ? "(unsigned long)" : "", input->text, divisor);
  if (divisor > 1 && divisor <= LARGEST_MODULUS)
    add_equation(catalogue, COST_LIMIT, text,
                 arena_printf(catalogue->arena, "%" G_GUINT64_FORMAT, remainder % divisor));
}

/* The greatest common divisor of the distances between the input's wanted values. */
static void add_multiples(const Catalogue *catalogue, const Quantity *input) {
  const GPtrArray *samples = catalogue->wanted_samples;
  const Term value = quantity_widened(catalogue->study->terms, input);
  uint64_t divisor = 0, first = samples->len ? model_word(samples->pdata[0], value) : 0;
  for (size_t i = 1; i < samples->len; i++)
    divisor =
        greatest_common_divisor(divisor, word_magnitude(model_word(samples->pdata[i], value) - first, 64));
  add_remainder(catalogue, input, divisor, word_magnitude(first, 64));
}

/* Exceptions to exceptions, as in leap years: among the multiples of one period, those that differ give the
 * next. */
static void add_periods(const Catalogue *catalogue, const Quantity *input) {
  const Study *study = catalogue->study;
  if (!catalogue->wanted_samples->len) return;
  g_autoptr(Model) trial = model_copy(catalogue->wanted_samples->pdata[0]);
  for (uint64_t period = 1, next; period <= LARGEST_MODULUS; period = next) {
    bool is_usual = false;
    next = 0;
    for (uint64_t multiple = 1; multiple <= MULTIPLES_TRIED && next != period; multiple++) {
      sample_assign(study->terms, trial, input->source, multiple * period);
      const bool holds = model_satisfies(trial, catalogue->goal->allowed);
      if (multiple == 1) is_usual = holds;
      if (holds != is_usual) next = greatest_common_divisor(next, multiple * period);
    }
    if (next <= period) return;
    add_remainder(catalogue, input, next, 0);
  }
}

static void add_code_constants(const Catalogue *catalogue, const Quantity *input) {
  const GArray *constants = catalogue->study->constants;
  for (size_t i = 0; i < MIN(constants->len, MOST_CODE_CONSTANTS); i++) {
    const int64_t constant = g_array_index(constants, int64_t, i);
    uint64_t rank;
    if (!quantity_rank_of(input, constant, &rank) &&
        !quantity_rank_of(input, (int64_t)((uint64_t)constant & word_mask(input->width)), &rank))
      continue;
    add_comparisons(catalogue, COST_CONSTANT, input->text,
                    quantity_value_text(input, rank, catalogue->arena));
    if (constant > 2 && constant <= LARGEST_MODULUS)
      add_equation(catalogue, COST_COMPOUND,
                   arena_printf(catalogue->arena, "%s %% %" G_GINT64_FORMAT, input->text, constant), "0");
  }
}

static void add_for_number(const Catalogue *catalogue, const Quantity *input) {
  Arena *arena = catalogue->arena;
  const char *x = input->text;
  add_comparisons(catalogue, COST_PLAIN, x, quantity_is_float(input) ? "0.0" : "0");
  add_edges(catalogue, input, false);
  add_edges(catalogue, input, true);
  if (quantity_is_float(input)) {
    add_predicate(catalogue, COST_PLAIN, arena_printf(arena, "\\is_finite(%s)", x));
    add_predicate(catalogue, COST_PLAIN, arena_printf(arena, "\\is_NaN(%s)", x));
    return;
  }
  add_equation(catalogue, COST_LIMIT, x, "1");
  add_equation(catalogue, COST_LIMIT, x, "-1");
  add_equation(catalogue, COST_LIMIT, x, quantity_value_text(input, quantity_limits(input).least, arena));
  add_equation(catalogue, COST_LIMIT, x, quantity_value_text(input, quantity_limits(input).most, arena));
  add_multiples(catalogue, input);
  add_periods(catalogue, input);
  add_equation(catalogue, COST_SHAPE, arena_printf(arena, "%s %% 2", x), "0");
  add_equation(catalogue, COST_SHAPE, arena_printf(arena, "(%s & (%s - 1))", x, x), "0");
  add_at_most(catalogue, COST_CONSTANT, x, input->width > 32 ? "63" : "31");
  add_code_constants(catalogue, input);
}

/* That the expression fits the type of `model`, an operand or the result. */
static void add_no_overflow(const Catalogue *catalogue, const char *expression, const Quantity *model) {
  const Interval limits = quantity_limits(model);
  add_at_least(catalogue, COST_COMPOUND, expression,
               quantity_value_text(model, limits.least, catalogue->arena));
  add_at_most(catalogue, COST_COMPOUND, expression,
              quantity_value_text(model, limits.most, catalogue->arena));
}

static void add_arithmetic(const Catalogue *catalogue, const Quantity *a, const Quantity *b) {
  Arena *arena = catalogue->arena;
  const Type *result = catalogue->study->contract->type->target;
  const char *sum = arena_printf(arena, "%s + %s", a->text, b->text);
  const char *const expressions[] = {sum, arena_printf(arena, "%s - %s", a->text, b->text),
                                     arena_printf(arena, "%s - %s", b->text, a->text),
                                     arena_printf(arena, "%s * %s", a->text, b->text)};
  for (size_t i = 0; i < G_N_ELEMENTS(expressions); i++) {
    add_no_overflow(catalogue, expressions[i], a);
    if (result->kind == TYPE_INTEGER && result->size <= sizeof(uint64_t))
      add_no_overflow(catalogue, expressions[i],
                      &(Quantity){.text = "", .type = result, .width = type_width(result)});
  }
  add_at_least(catalogue, COST_COMPOUND, sum, "0");
  for (size_t i = 0; i < MIN(catalogue->study->constants->len, MOST_CODE_CONSTANTS); i++)
    add_at_most(
        catalogue, COST_COMPOUND + 1, sum,
        arena_printf(arena, "%" G_GINT64_FORMAT, g_array_index(catalogue->study->constants, int64_t, i)));
  for (size_t i = 0; i < MIN(catalogue->numbers->len, MOST_IN_SUMS); i++) {
    const Quantity *c = catalogue->numbers->pdata[i];
    if (c != a && c != b) add_at_most(catalogue, COST_COMPOUND, sum, c->text);
  }
  add_equation(catalogue, COST_COMPOUND, arena_printf(arena, "%s %% %s", a->text, b->text), "0");
  add_equation(catalogue, COST_COMPOUND, arena_printf(arena, "(%s & %s)", a->text, b->text), "0");
}

static void add_relations(const Catalogue *catalogue) {
  for (size_t second = 0; second < MIN(catalogue->numbers->len, MOST_RELATED); second++)
    for (size_t first = 0; first < second; first++) {
      const Quantity *a = catalogue->numbers->pdata[first], *b = catalogue->numbers->pdata[second];
      add_comparisons(catalogue, COST_PLAIN, a->text, b->text);
      if (second < MOST_IN_SUMS && quantity_is_integer(a) && quantity_is_integer(b))
        add_arithmetic(catalogue, a, b);
    }
}

/* What the precondition says is valid, in its own words. */
static GPtrArray *valid_locations(const Catalogue *catalogue) {
  g_autoptr(GRegex) validity = g_regex_new(
      "(\\\\valid|\\\\valid_read|valid_string|valid_read_string) ?(\\(((?:[^()]|(?2))*)\\))", 0, 0, NULL);
  GPtrArray *locations = g_ptr_array_new();
  const Contract *contract = catalogue->study->contract;
  for (size_t i = 0; i < contract->requires_count; i++) {
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(validity, contract->requires[i].text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
      g_autofree char *predicate = g_match_info_fetch(match, 1);
      const char *location = arena_adopt(catalogue->arena, g_match_info_fetch(match, 3), g_free);
      g_ptr_array_add(locations, *predicate == '\\' ? (char *)location
                                                    : arena_printf(catalogue->arena, "%s + (0 .. strlen(%s))",
                                                                   location, location));
    }
  }
  return locations;
}

static void add_for_pointers(const Catalogue *catalogue) {
  g_autoptr(GPtrArray) locations = valid_locations(catalogue);
  for (size_t second = 0; second < MIN(locations->len, MOST_RELATED); second++)
    for (size_t first = 0; first < second; first++)
      add_predicate(catalogue, COST_PLAIN - 1,
                    arena_printf(catalogue->arena, "\\separated(%s, %s)", (char *)locations->pdata[first],
                                 (char *)locations->pdata[second]));
  for (size_t second = 0; second < MIN(catalogue->pointers->len, MOST_RELATED); second++) {
    const Quantity *pointer = catalogue->pointers->pdata[second];
    add_equation(catalogue, COST_PLAIN, pointer->text, "\\null");
    add_multiples(catalogue, pointer);
    for (size_t first = 0; first < second; first++)
      add_equation(catalogue, COST_LIMIT, ((const Quantity *)catalogue->pointers->pdata[first])->text,
                   pointer->text);
  }
}

const GArray *atoms_for(const Study *study, const Goal *goal) {
  g_autoptr(GPtrArray) numbers = g_ptr_array_new();
  g_autoptr(GPtrArray) pointers = g_ptr_array_new();
  g_autoptr(GPtrArray) wanted_samples = study_samples_where(study, goal->wanted);
  const Catalogue catalogue = {study,   goal,     study->arena,  study_array(study, sizeof(Atom)),
                               numbers, pointers, wanted_samples};
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    if (study_mentions(study, goal->allowed, input) || study_mentions(study, goal->wanted, input))
      g_ptr_array_add(quantity_is_pointer(input) ? pointers : numbers, (Quantity *)input);
  }
  for (size_t i = 0; i < numbers->len; i++) add_for_number(&catalogue, numbers->pdata[i]);
  add_relations(&catalogue);
  if (pointers->len) add_for_pointers(&catalogue);
  return catalogue.atoms;
}
