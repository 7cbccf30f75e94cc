/* Finds a few expressions, one of which is always the output. Which one, on which inputs, is for cases.c. */
#include "analysis/discover/discover_private.h"
#include "analysis/infer/expression.h"

enum {
  MOST_EXAMPLES = 64,
  FIRST_EXAMPLES = 32,
  MOST_COST = 8,
  MOST_CASES = 5,
  MOST_CONSTANT_CASES = 13,
  FEW_VALUES = 4,
  PATTERN_COST = 6,
  PART_WEIGHT = 3, /* what explains only some examples is more likely to do so by chance */

  MOST_PART_COST = 7,
  MOST_OFFSET_COST = 3
};
enum { FEW_CASES = 3, QUICK_UNITS = 6000, SEARCH_UNITS = 90000 };

typedef struct {
  uint64_t examples; /* the set of those that it explains */
  unsigned cost;
  const char *value; /* for one from the grammar */
  bool is_operand;   /* that text needs no parentheses after a cast */
  Case lowered;      /* once it has been chosen */
} Option;

typedef struct {
  const Study *study;
  const Quantity *output;
  const Grammar *grammar;
  const GArray *patterns;
  Budget *budget;
  bool wants_one; /* no division into cases */
  const GPtrArray *examples;
  uint64_t wanted[MOST_EXAMPLES];
  GArray *options;
  GHashTable *explained; /* the sets of examples that have an option */
  GArray *cases;
} ValueSearch;

static uint64_t all_examples(const ValueSearch *search) { return word_mask(search->examples->len); }
static int size_of(uint64_t set) { return __builtin_popcountll(set); }

static uint64_t explained_by(const ValueSearch *search, Phrase guarantee) {
  uint64_t set = 0;
  for (size_t i = 0; guarantee.text && i < search->examples->len; i++)
    set |= (uint64_t)model_satisfies(search->examples->pdata[i], guarantee.term) << i;
  return set;
}

static Case equation(const Study *study, const Quantity *output, const char *value) {
  return (Case){study_guarantee(study, "%s == %s", output->text, value), value};
}

static Case constant_case(const Study *study, const Quantity *output, uint64_t word) {
  return equation(study, output, quantity_value_text(output, quantity_rank(output, word), study->arena));
}

static void add_case(const ValueSearch *search, Case known, unsigned cost) {
  const Option option = {.examples = explained_by(search, known.guarantee), .cost = cost, .lowered = known};
  if (option.examples) g_array_append_val(search->options, option);
}

/* The grammar ignores overflow, which the text must then spell out as a cast. */
static void lower(const ValueSearch *search, Option *option) {
  if (option->lowered.guarantee.text) return;
  const Type *type = search->output->type;
  const char *operand =
      option->is_operand ? option->value : arena_printf(search->study->arena, "(%s)", option->value);
  option->lowered = equation(search->study, search->output, option->value);
  if (option->examples & ~explained_by(search, option->lowered.guarantee))
    option->lowered = equation(search->study, search->output,
                               arena_printf(search->study->arena, "(%s)%s", type->spelling, operand));
  option->examples = explained_by(search, option->lowered.guarantee);
}

static const char *plus(const ValueSearch *search, const char *text, uint64_t offset) {
  const unsigned width = search->output->width;
  return offset ? arena_printf(search->study->arena, "%s %c %" G_GUINT64_FORMAT, text,
                               word_signed(offset, width) < 0 ? '-' : '+', word_magnitude(offset, width))
                : text;
}

/* Adding a constant is free, since the examples say which one it is. */
static const char *with_offset(const ValueSearch *search, const Candidate *candidate) {
  const uint64_t mask = word_mask(search->output->width),
                 offset = (search->wanted[0] - candidate->values[0]) & mask;
  for (size_t i = 1; i < search->examples->len; i++)
    if (((search->wanted[i] - candidate->values[i]) & mask) != offset) return NULL;
  return plus(search, expression_text(candidate, BINDS_AS_SUM, search->study->arena), offset);
}

/* The candidate plus a constant, where two examples agree on the constant. */
static void list_offsets(const ValueSearch *search, const Candidate *candidate) {
  for (size_t i = 0; i < search->examples->len; i++) {
    const uint64_t offset = (search->wanted[i] - candidate->values[i]) & word_mask(search->output->width);
    Option option = {.cost = PART_WEIGHT * candidate->cost};
    bool is_new = offset, varies = false;
    for (size_t j = 0; j < search->examples->len && is_new; j++) {
      if (((search->wanted[j] - candidate->values[j]) & word_mask(search->output->width)) != offset) continue;
      is_new = j >= i;
      varies |= search->wanted[j] != search->wanted[i];
      option.examples |= UINT64_C(1) << j;
    }
    if (!is_new || !varies || size_of(option.examples) < (int)candidate->cost) continue;
    option.value = plus(search, expression_text(candidate, BINDS_AS_SUM, search->study->arena), offset);
    g_array_append_val(search->options, option);
  }
}

static bool consider(void *context, const Candidate *candidate) {
  ValueSearch *search = context;
  if (candidate->production->head.index) return false;
  Option option = {
      .examples = all_examples(search), .cost = candidate->cost, .value = with_offset(search, candidate)};
  option.is_operand = option.value && g_str_equal(option.value, expression_text(candidate, BINDS_TIGHTLY,
                                                                                search->study->arena));
  if (option.value) lower(search, &option);
  if (option.value && option.examples == all_examples(search)) {
    g_array_set_size(search->options, 0);
    g_array_append_val(search->options, option);
    return true;
  }
  if (search->wants_one || candidate->cost > MOST_PART_COST) return false;
  if (candidate->cost <= MOST_OFFSET_COST) list_offsets(search, candidate);
  option = (Option){.cost = PART_WEIGHT * candidate->cost - 1};
  for (size_t i = 0; i < search->examples->len; i++)
    option.examples |=
        (uint64_t) !((candidate->values[i] ^ search->wanted[i]) & word_mask(search->output->width)) << i;
  if (size_of(option.examples) < (int)candidate->cost ||
      !g_hash_table_add(search->explained, GSIZE_TO_POINTER(option.examples)))
    return false;
  option.value = expression_text(candidate, BINDS_AS_SUM, search->study->arena);
  option.is_operand =
      g_str_equal(option.value, expression_text(candidate, BINDS_TIGHTLY, search->study->arena));
  g_array_append_val(search->options, option);
  return false;
}

static bool list_patterns(const ValueSearch *search) {
  for (size_t i = 0; i < search->patterns->len; i++)
    add_case(search, g_array_index(search->patterns, Case, i), PATTERN_COST);
  for (size_t i = 0; i < search->options->len; i++)
    if (g_array_index(search->options, Option, i).examples == all_examples(search)) return true;
  return false;
}

static void list_options(ValueSearch *search, uint64_t units) {
  g_array_set_size(search->options, 0);
  g_hash_table_remove_all(search->explained);
  for (size_t i = 0; i < search->examples->len && !search->wants_one; i++)
    add_case(search, constant_case(search->study, search->output, search->wanted[i]), 1);
  Budget half = budget_share(search->budget, 0.5),
         share = budget_capped(&half, list_patterns(search) ? QUICK_UNITS : units);
  grammar_enumerate(&(Enumeration){search->grammar, search->examples, MOST_COST, &share, consider, search});
}

/* Thrift prefers cheap forms, and otherwise it is few forms that count. */
static Option *best_option(const ValueSearch *search, uint64_t open, bool is_thrifty) {
  for (;;) {
    Option *best = NULL;
    double best_worth = 0;
    for (Option *option = (Option *)search->options->data;
         option < (Option *)search->options->data + search->options->len; option++) {
      const double gain = size_of(option->examples & open),
                   worth = gain * (option->examples == all_examples(search) ? MOST_EXAMPLES : 1) *
                           (is_thrifty ? 1 : gain * gain) / (option->cost + 1);
      if (worth <= best_worth) continue;
      best = option;
      best_worth = worth;
    }
    if (!best || best->lowered.guarantee.text) return best;
    lower(search, best);
  }
}

static bool choose_cases(const ValueSearch *search, bool is_thrifty) {
  const Option *chosen[MOST_EXAMPLES];
  size_t count = 0;
  for (uint64_t open = all_examples(search); open; open &= ~chosen[count++]->examples)
    if (!(chosen[count] = best_option(search, open, is_thrifty))) return false;
  g_array_set_size(search->cases, 0);
  for (size_t i = 0; i < count; i++) {
    uint64_t others = 0;
    for (size_t j = 0; j < count; j++) others |= j != i && chosen[j] ? chosen[j]->examples : 0;
    if (others == all_examples(search))
      chosen[i] = NULL;
    else
      g_array_append_val(search->cases, chosen[i]->lowered);
  }
  return search->cases->len <= (search->wants_one ? 1 : MOST_CASES);
}

static Term any_case(const Study *study, const GArray *cases) {
  Term holds = term_not(study->terms, study->summary->returns);
  for (size_t i = 0; i < cases->len; i++)
    holds = term_or(study->terms, holds, g_array_index(cases, Case, i).guarantee.term);
  return holds;
}

static Answer guess_cases(void *context, const GPtrArray *examples, Term *claim) {
  ValueSearch *search = context;
  if (examples->len > MOST_EXAMPLES) return ANSWER_NO;
  search->examples = examples;
  for (size_t i = 0; i < examples->len; i++)
    search->wanted[i] = model_word(examples->pdata[i], search->output->term);
  list_options(search, QUICK_UNITS);
  const bool is_found = choose_cases(search, true);
  if (search->wants_one && !is_found) return ANSWER_NO;
  if (!is_found || search->cases->len > FEW_CASES) {
    list_options(search, SEARCH_UNITS);
    if (!choose_cases(search, true) && !choose_cases(search, false)) return ANSWER_NO;
  }
  *claim = any_case(search->study, search->cases);
  return ANSWER_YES;
}

/* Those with a new value of the output come first. */
static void choose_examples(const Study *study, const Quantity *output, GPtrArray *examples) {
  g_autoptr(GPtrArray) samples = study_samples_where(study, study->summary->returns);
  g_autoptr(GArray) seen = g_array_new(false, false, sizeof(int64_t));
  for (size_t i = samples->len; i-- && seen->len < FIRST_EXAMPLES / 2;) {
    constants_add(seen, (int64_t)model_word(samples->pdata[i], output->term));
    if (seen->len > examples->len)
      g_ptr_array_add(examples, model_copy(g_ptr_array_remove_index(samples, (guint)i)));
  }
  for (size_t i = 0; i < samples->len && examples->len < FIRST_EXAMPLES; i++)
    g_ptr_array_add(examples, model_copy(samples->pdata[i]));
}

static int by_value(const void *first, const void *second) {
  const uint64_t *a = first, *b = second;
  return (*a > *b) - (*a < *b);
}

/* Empty if the output has too many values. Each that the solver finds becomes a sample. */
static GArray *constant_cases(const Study *study, const Quantity *output, Budget *budget) {
  GArray *cases = study_array(study, sizeof(Case));
  g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(uint64_t));
  Term is_new = study->summary->returns;
  const Model *model;
  for (Answer answer; (answer = study_may_hold(study, is_new, budget, &model)) != ANSWER_NO;) {
    if (answer == ANSWER_UNKNOWN || ranks->len == MOST_CONSTANT_CASES) return cases;
    const uint64_t word = model_word(model, output->term);
    if (word && quantity_is_pointer(output)) return cases;
    g_array_append_vals(ranks, &(uint64_t){quantity_rank(output, word)}, 1);
    if (!study_plainest(study, is_new)) g_ptr_array_add(study->samples, model_copy(model));
    is_new = term_and(study->terms, is_new,
                      term_not(study->terms, term_with(study->terms, OP_EQ, output->term, word)));
  }
  g_array_sort(ranks, by_value);
  for (size_t i = 0; i < ranks->len; i++) {
    const Case constant =
        constant_case(study, output, quantity_word(output, g_array_index(ranks, uint64_t, i)));
    if (!constant.guarantee.text) return g_array_set_size(cases, 0);
    g_array_append_val(cases, constant);
  }
  return cases;
}

GArray *values_find(const Study *study, const Quantity *output, Budget *budget) {
  Budget share = budget_share(budget, 0.25);
  GArray *constants = constant_cases(study, output, &share);
  const Synthesis synthesis = study_synthesis(study, study->summary->returns, budget);
  choose_examples(study, output, synthesis.examples);
  if (constants->len == 1 || !quantity_is_integer(output) || !synthesis.examples->len) return constants;
  const bool has_few_values = constants->len && constants->len <= FEW_VALUES;
  g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
  ValueSearch search = {.study = study,
                        .output = output,
                        .grammar = expression_grammar(study, EXPRESSIONS_OF_VALUES, output->term,
                                                      patterns_constants(study, output)),
                        .patterns = patterns_for(study, output),
                        .budget = budget,

                        .wants_one = has_few_values,
                        .options = study_array(study, sizeof(Option)),
                        .explained = explained,
                        .cases = study_array(study, sizeof(Case))};
  const bool is_found = synthesize(&synthesis, guess_cases, &search) == ANSWER_YES;
  return is_found && (!constants->len || search.cases->len <= constants->len / 2) ? search.cases : constants;
}
