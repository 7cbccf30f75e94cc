/* First the cheapest adaptors with likely constants, tried on examples; then the whole grammar, through the
 * solver. */
#include "analysis/adapt/adapt_private.h"

enum {
  SAMPLES = 100,
  FIRST_EXAMPLES = 8,
  MOST_MINED_CONSTANTS = 12,
  MOST_COST = 12,
  MOST_TRIALS = 100000,
  MOST_SHALLOW_COST = 6,
  MOST_SHALLOW_TRIALS = 20000,
  MOST_REJECTIONS = 4,
  SELECTOR_WIDTH = 12,
  NESTING_UNITS = 2000000,
};

typedef struct {
  const AdaptorSearch *search;
  Problem *problem;
  Synthesis synthesis;
  Term claim;       /* over the holes; it forgives what the function at hand left unexplored */
  GArray *prepared; /* for each example, the serial number of the inputs whose products it holds */
  unsigned serial, trials_left, rejections;
  const GArray *pool;
  size_t hardest; /* the example that refuted most recently */
  Answer answer;  /* ANSWER_NO while the search goes on */
} Enumerator;

static void mine_constants(Terms *terms, Term term, GArray *constants) {
  if (term.id) constants_collect(terms, term, constants);
  g_array_set_size(constants, MIN(constants->len, MOST_MINED_CONSTANTS));
}

/* The usual ones, those in either function, and the differences between these. */
static GArray *likely_constants(const Problem *problem) {
  static const int64_t usual[] = {0,  1,  -1, 2,   4,   8,     10,        16,
                                  24, 31, 32, -32, 255, 65535, INT32_MAX, INT32_MIN};
  GArray *pool = arena_array(problem->arena, sizeof(int64_t)),
         *wanted = arena_array(problem->arena, sizeof(int64_t)),
         *at_hand = arena_array(problem->arena, sizeof(int64_t));
  FOR_EACH (const Hole, hole, problem->holes) mine_constants(problem->terms, hole->expected, wanted);
  if (!problem->wanted->behaviour) mine_constants(problem->terms, problem->agrees, wanted);
  FOR_EACH (const Source, product, problem->products)
    mine_constants(problem->terms, product->definition, at_hand);
  g_array_append_vals(pool, usual, G_N_ELEMENTS(usual));
  FOR_EACH (const int64_t, constant, wanted) constants_add(pool, *constant);
  for (size_t i = 0; i < MIN(wanted->len, at_hand->len); i++) {
    const uint64_t difference =
        (uint64_t)g_array_index(wanted, int64_t, i) - (uint64_t)g_array_index(at_hand, int64_t, i);
    constants_add(pool, (int64_t)difference);
    constants_add(pool, (int64_t)-difference);
  }
  return pool;
}

static bool mine_floats(void *context, Term term) {
  const Problem *problem = context;
  const Operation operation = term_operation(problem->terms, term);
  for (unsigned i = 0; operation >= OP_FADD && operation <= OP_FDIV && i < 2; i++) {
    const Term operand = term_operand(problem->terms, term, i);
    if (term_is_constant(problem->terms, operand, NULL) && problem->floats->len < MOST_MINED_CONSTANTS)
      g_array_append_val(problem->floats, operand);
  }
  return true;
}

static GPtrArray *draw_samples(const Problem *problem, const GArray *pool) {
  g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(SampledInput));
  FOR_EACH (const Source, source, problem->inputs)
    if (source->type->kind != TYPE_POINTER)
      g_array_append_vals(inputs, (&(SampledInput){source->term, source->type->kind == TYPE_FLOAT}), 1);
  return samples_draw(&(Sampling){problem->terms, problem->solver, problem->path,
                                  (const SampledInput *)inputs->data, inputs->len, pool, SAMPLES});
}

/* An output that takes few values may well be one of them. */
static GArray *with_expected_values(const Problem *problem, const Hole *hole, const GArray *pool,
                                    const GPtrArray *samples) {
  GArray *constants = arena_array(problem->arena, sizeof(int64_t));
  for (size_t i = 0; hole->expected.id && i < samples->len && constants->len < FIRST_EXAMPLES; i++)
    constants_add(constants,
                  word_signed(model_word(samples->pdata[i], hole->expected), type_width(hole->leaf->type)));
  FOR_EACH (const int64_t, constant, pool) constants_add(constants, *constant);
  return constants;
}

/* The example, with values for the input holes, the products, and the output holes before `end`. */
static const Model *example_at(Enumerator *enumerator, size_t position, size_t first_output, size_t end) {
  const Problem *problem = enumerator->problem;
  Model *example = enumerator->synthesis.examples->pdata[position];
  if (enumerator->prepared->len <= position) g_array_set_size(enumerator->prepared, position + 1);
  if (g_array_index(enumerator->prepared, unsigned, position) != enumerator->serial) {
    g_array_index(enumerator->prepared, unsigned, position) = enumerator->serial;
    for (size_t i = 0; i < problem->input_holes; i++)
      model_set(example, hole_at(problem, i)->variable,
                model_word(example, hole_at(problem, i)->chosen.term));
    FOR_EACH (const Source, product, problem->products)
      model_set(example, product->term, model_word(example, product->definition));
  }
  for (size_t i = first_output; i < end; i++)
    model_set(example, hole_at(problem, i)->variable, model_word(example, hole_at(problem, i)->chosen.term));
  return example;
}

static bool output_fits(const Problem *problem, const Hole *hole, const Model *example) {
  return model_word(example, hole->chosen.term) == model_word(example, hole->expected) ||
         hole->leaf->type->kind == TYPE_FLOAT || model_satisfies(example, problem->unexplored);
}

/* Whether one output has its expected value on every example; or with NULL, whether the whole claim holds
 * there. */
static bool fits_examples(Enumerator *enumerator, const Hole *output) {
  const Problem *problem = enumerator->problem;
  const size_t count = enumerator->synthesis.examples->len;
  size_t explored = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t position = (enumerator->hardest + i) % count;
    const Model *example =
        example_at(enumerator, position, problem->input_holes, output ? 0 : problem->holes->len);
    if (!(output ? output_fits(problem, output, example) : model_satisfies(example, enumerator->claim))) {
      enumerator->hardest = position;
      return false;
    }
    explored += output || !model_satisfies(example, problem->unexplored);
  }
  return 2 * explored > count;
}

static Answer offer(Enumerator *enumerator) {
  Model *counterexample = NULL;
  const Answer answer =
      enumerator->search->confirm(enumerator->search->context, enumerator->problem, &counterexample);
  if (counterexample && model_satisfies(counterexample, path_since(enumerator->problem->solver,
                                                                   enumerator->problem->path, NULL)))
    g_ptr_array_add(enumerator->synthesis.examples, counterexample);
  else if (counterexample)
    model_free(counterexample);
  return answer == ANSWER_NO && ++enumerator->rejections == MOST_REJECTIONS ? ANSWER_UNKNOWN : answer;
}

static Answer test_chosen(Enumerator *enumerator) {
  if (!fits_examples(enumerator, NULL)) return ANSWER_NO;
  Budget share = budget_share(enumerator->search->budget, 0.3);
  Synthesis synthesis = enumerator->synthesis;
  synthesis.budget = &share;
  return synthesis_test(&synthesis, problem_fill_chosen(enumerator->problem, enumerator->claim));
}

static bool goes_on(const Enumerator *enumerator) {
  return enumerator->answer == ANSWER_NO && enumerator->trials_left;
}

static void count_trial(Enumerator *enumerator) {
  enum { CHECK_EVERY = 256 };
  if (--enumerator->trials_left % CHECK_EVERY) return;
  budget_spend(enumerator->search->budget, CHECK_EVERY);
  if (budget_exhausted(enumerator->search->budget)) enumerator->answer = ANSWER_UNKNOWN;
}

/* Tries every way to fill the holes from `index` on, at exactly this cost. */
static void enumerate_from(Enumerator *enumerator, size_t index, unsigned cost) {
  const Problem *problem = enumerator->problem;
  if (index == problem->input_holes) enumerator->serial++;
  if (index == problem->holes->len) {
    if (!cost && test_chosen(enumerator) != ANSWER_NO) enumerator->answer = offer(enumerator);
    return;
  }
  Hole *hole = hole_at(problem, index);
  const bool is_last = index + 1 == problem->holes->len;
  FOR_EACH (const Choice, choice, hole->choices) {
    if (choice->cost > cost || !goes_on(enumerator)) break;
    if (is_last && choice->cost < cost) continue;
    hole->chosen = *choice;
    count_trial(enumerator);
    if (!hole->expected.id || fits_examples(enumerator, hole))
      enumerate_from(enumerator, index + 1, cost - choice->cost);
  }
}

/* The solver's answer may be needlessly odd, so each hole gets the cheapest choice that keeps it right. */
static void simplify_chosen(Enumerator *enumerator) {
  FOR_EACH (Hole, hole, enumerator->problem->holes) {
    const Choice found = hole->chosen;
    FOR_EACH (const Choice, choice, hole->choices) {
      if (choice->cost >= found.cost) break;
      hole->chosen = *choice;
      enumerator->serial++;
      if (test_chosen(enumerator) == ANSWER_YES) break;
      hole->chosen = found;
    }
  }
}

/* The value that the selector picks or, if one is expected, whether it is that: an equation for each choice
 * is easier to solve. */
static Term selected(Terms *terms, const GArray *choices, Term selector, const Hole *hole) {
  Term whole = NO_TERM;
  for (size_t i = 0; i < choices->len; i++) {
    Term term = g_array_index(choices, Choice, i).term;
    if (hole->expected.id)
      term = term_not(terms, values_differ(terms, hole->leaf->type, term, hole->expected));
    whole = i ? term_ite(terms, term_with(terms, OP_EQ, selector, i), term, whole) : term;
  }
  return whole;
}

typedef struct {
  unsigned most_cost, constant_width;
} Stage;

/* Each hole has three unknowns: which choice it takes, and two constants. */
static Answer solve(Enumerator *enumerator, Stage stage) {
  const Problem *problem = enumerator->problem;
  Terms *terms = problem->terms;
  const size_t count = problem->holes->len;
  Term *unknowns = ARENA_NEW(problem->arena, Term, 3 * count),
       *values = ARENA_NEW(problem->arena, Term, count);
  Term right = term_and(terms, problem->admits, problem->agrees);
  GArray **choices = ARENA_NEW(problem->arena, GArray *, count);
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < 3; j++)
      unknowns[3 * i + j] = term_variable(terms, j ? stage.constant_width : SELECTOR_WIDTH, "unknown");
    const Term constants[] = {term_resize(terms, unknowns[3 * i + 1], 64, true),
                              term_resize(terms, unknowns[3 * i + 2], 64, true)};
    choices[i] = choices_generic(problem, hole_at(problem, i), constants, stage.most_cost);
    if (choices[i]->len >> SELECTOR_WIDTH) return ANSWER_UNKNOWN;
    const Hole *hole = hole_at(problem, i);
    const Term selection = selected(terms, choices[i], unknowns[3 * i], hole);
    values[i] = hole->expected.id ? hole->expected : selection;
    if (hole->expected.id) right = term_and(terms, right, selection);
  }
  uint64_t *found = ARENA_NEW(problem->arena, uint64_t, 3 * count);
  const Term claim = problem_fill(problem, right, values);
  /* Each example is a copy of the function for the solver to carry, so it gets only those that it needs. */
  g_autoptr(GPtrArray) examples = samples_new();
  Synthesis synthesis = enumerator->synthesis;
  g_ptr_array_add(examples, model_copy(synthesis.examples->pdata[enumerator->hardest]));
  synthesis.examples = examples;
  const Answer answer = synthesize_constants(&synthesis, unknowns, 3 * count, claim, found);
  if (answer != ANSWER_YES) return answer;
  for (size_t i = 0; i < count; i++) {
    const Choice choice =
        g_array_index(choices[i], Choice, found[3 * i] < choices[i]->len ? found[3 * i] : 0);
    const uint64_t constants[] = {word_signed(found[3 * i + 1], stage.constant_width),
                                  word_signed(found[3 * i + 2], stage.constant_width)};
    hole_at(problem, i)->chosen = choice_settle(problem, hole_at(problem, i), choice, constants);
  }
  simplify_chosen(enumerator);
  return offer(enumerator) == ANSWER_YES ? ANSWER_YES : ANSWER_UNKNOWN;
}

/* Each hole in turn, with the others as they are chosen. */
static void nest_any(Enumerator *enumerator, const Hole *except, Budget *budget) {
  Synthesis synthesis = enumerator->synthesis;
  synthesis.budget = budget;
  FOR_EACH (Hole, hole, enumerator->problem->holes) {
    const Choice before = hole->chosen;
    if (hole == except || enumerator->answer != ANSWER_NO || budget_exhausted(budget) ||
        !hole_nest(enumerator->problem, hole, enumerator->pool, &synthesis))
      continue;
    enumerator->answer = offer(enumerator);
    if (enumerator->answer != ANSWER_YES) hole->chosen = before;
  }
}

/* The other holes have their cheapest choices, or one of them has another that is nearly as plain. */
static void nest(Enumerator *enumerator) {
  Budget share = budget_share(enumerator->search->budget, 0.3), budget = budget_capped(&share, NESTING_UNITS);
  FOR_EACH (Hole, hole, enumerator->problem->holes) hole->chosen = g_array_index(hole->choices, Choice, 0);
  nest_any(enumerator, NULL, &budget);
  FOR_EACH (Hole, hole, enumerator->problem->holes)
    for (size_t i = 1; i < hole->choices->len && g_array_index(hole->choices, Choice, i).cost <= 1 &&
                       enumerator->answer == ANSWER_NO;
         i++) {
      hole->chosen = g_array_index(hole->choices, Choice, i);
      nest_any(enumerator, hole, &budget);
      if (enumerator->answer == ANSWER_NO) hole->chosen = g_array_index(hole->choices, Choice, 0);
    }
}

static Answer search_all(Enumerator *enumerator) {
  static const Stage stages[] = {{1, 64}, {2, 12}, {UINT_MAX, 64}};
  const bool is_shallow = enumerator->search->is_shallow;
  for (unsigned cost = 0; cost <= (is_shallow ? MOST_SHALLOW_COST : MOST_COST) && goes_on(enumerator); cost++)
    enumerate_from(enumerator, 0, cost);
  if (enumerator->answer == ANSWER_NO && is_shallow) return ANSWER_UNKNOWN;
  for (size_t i = 0; i < G_N_ELEMENTS(stages) && enumerator->answer == ANSWER_NO; i++) {
    /* The last stage can take the whole budget. */
    if (i + 1 == G_N_ELEMENTS(stages)) nest(enumerator);
    if (enumerator->answer == ANSWER_NO) enumerator->answer = solve(enumerator, stages[i]);
  }
  return enumerator->answer;
}

Answer adaptor_search(const AdaptorSearch *search) {
  Problem *problem = search->problem;
  const GArray *pool = likely_constants(problem);
  problem->floats = arena_array(problem->arena, sizeof(Term));
  term_visit(problem->terms, problem->agrees, mine_floats, problem);
  g_autoptr(GPtrArray) samples = draw_samples(problem, pool);
  g_autoptr(GPtrArray) examples = samples_new();
  if (!samples->len) return ANSWER_UNKNOWN;
  for (size_t i = 0; i < MIN(samples->len, FIRST_EXAMPLES); i++)
    g_ptr_array_add(examples, model_copy(samples->pdata[samples->len - 1 - i]));
  FOR_EACH (Hole, hole, problem->holes)
    hole->choices = choices_enumerate(problem, hole, with_expected_values(problem, hole, pool, samples));
  return search_all(&(Enumerator){
      .search = search,
      .problem = problem,
      .pool = pool,
      .synthesis = {problem->terms, problem->solver, problem->path, samples, examples, search->budget},
      .claim = term_and(problem->terms, problem->admits,
                        term_or(problem->terms, problem->unexplored, problem->agrees)),
      .prepared = arena_array(problem->arena, sizeof(unsigned)),
      .trials_left = search->is_shallow ? MOST_SHALLOW_TRIALS : MOST_TRIALS,
      .answer = ANSWER_NO});
}
