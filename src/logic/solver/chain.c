#include "logic/solver/chain_private.h"
#include "logic/solver/integers_private.h"
#include "logic/solver/refine_private.h"
#include "logic/solver/simplify_private.h"
#include "logic/solver/split_private.h"
#include "logic/solver/trial_private.h"
#include "logic/solver/z3_private.h"

enum { RECENT_MODELS = 4, REMEMBERED_MODELS = 20000, TRIAL_STEPS = 1024 };

/* Values are enumerated if that takes no more units than this. */
enum { VALUES_TRIAL = 20000 };
enum { NESTED_SPLITS = 2, NESTED_ALTERNATIVES = 5, MOST_CREDIT = 4, FLOAT_CIRCUIT_UNITS = 100000 };

enum { FEW_LINES = 300 };

/* A tape takes half a kilobyte a line. */
enum { TAPE_LINES = 50000 };

struct Chain {
  Terms *terms;
  IdMap answers;     /* by formula: the address of a model, or 0 if it has none */
  GPtrArray *models; /* owns those */
  Model *recent[RECENT_MODELS], *blank;
  Z3Session z3;
  unsigned integer_credit;       /* grows as integers decide queries, and shrinks as they fail */
  unsigned splits, alternatives; /* that the present query is a case of */
};

typedef struct {
  Chain *chain;
  Term asked, formula; /* the second may be simplified, and has the same solutions */
  const Model *start;
  Budget *budget;
  Outline outline;
  Tape tape;
  Refinement search, arithmetic;
  Model *model; /* set with ANSWER_YES */
} Query;

Chain *chain_new(Terms *terms) {
  Chain *chain = g_new0(Chain, 1);
  chain->terms = terms;
  chain->blank = model_new(terms);
  chain->models = g_ptr_array_new_with_free_func((GDestroyNotify)model_free);
  return chain;
}

void chain_free(Chain *chain) {
  id_map_clear(&chain->answers);
  g_ptr_array_unref(chain->models);
  for (size_t i = 0; i < RECENT_MODELS; i++) model_free(chain->recent[i]);
  model_free(chain->blank);
  z3_session_clear(&chain->z3);
  g_free(chain);
}

void chain_trim(Chain *chain) {
  if (chain->models->len < REMEMBERED_MODELS) return;
  id_map_clear(&chain->answers);
  g_ptr_array_set_size(chain->models, 0);
}

static void query_clear(Query *query) {
  tape_clear(&query->tape);
  outline_clear(&query->outline);
  refinement_clear(&query->search);
  refinement_clear(&query->arithmetic);
  model_free(query->model);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

static bool has(const Query *query, unsigned contents) {
  return node_of(query->chain->terms, query->formula)->contents & contents;
}

/* Takes over the candidate, which may be NULL. */
static Answer try_model(Query *query, Model *candidate) {
  if (candidate && model_satisfies(candidate, query->asked)) {
    query->model = candidate;
    return ANSWER_YES;
  }
  model_free(candidate);
  return ANSWER_UNKNOWN;
}

static const Model *remembered_model(const Chain *chain, Term formula) {
  return (const Model *)(uintptr_t)id_map_get(&chain->answers, formula.id);
}

/* A query is most often an earlier one with a conjunct added. */
static Answer by_earlier_answers(Query *query, G_GNUC_UNUSED uint64_t units) {
  Chain *chain = query->chain;
  const Node *node = node_of(chain->terms, query->formula);
  for (unsigned i = 0; node->operation == OP_AND && i < 2; i++)
    if (id_map_find(&chain->answers, node->operands[i].id) && !remembered_model(chain, node->operands[i]))
      return ANSWER_NO;
  const Model *earlier = node->operation == OP_AND ? remembered_model(chain, node->operands[0]) : NULL;
  if (earlier && model_satisfies_within(earlier, query->asked, TRIAL_STEPS)) {
    query->model = model_copy(earlier);
    return ANSWER_YES;
  }
  for (size_t i = 0; i < RECENT_MODELS && chain->recent[i]; i++)
    if (model_satisfies_within(chain->recent[i], query->formula, TRIAL_STEPS)) {
      query->model = model_copy(chain->recent[i]);
      return ANSWER_YES;
    }
  if (earlier && query->start == chain->blank) query->start = earlier;
  return ANSWER_UNKNOWN;
}

static Answer by_propagation(Query *query, G_GNUC_UNUSED uint64_t units) {
  if (!query->outline.lines)
    query->outline = outline_new(query->chain->terms, query->formula, query->formula);
  budget_spend(query->budget, query->outline.count / 2);
  if (!outline_propagate(&query->outline)) return ANSWER_NO;
  if (query->outline.count <= TAPE_LINES) query->tape = tape_new(&query->outline);
  return ANSWER_UNKNOWN;
}

static Answer by_simplifying(Query *query, G_GNUC_UNUSED uint64_t units) {
  query->formula = simplify(&query->outline);
  budget_spend(query->budget, query->outline.count);
  tape_clear(&query->tape);
  outline_clear(&query->outline);
  return by_propagation(query, 0);
}

typedef struct {
  Query *query;
  unsigned failures; /* solutions of the outline that are none of the formula */
} Enumeration;

static bool try_lane(void *context, const Tape *tape, unsigned lane) {
  enum { FAILURE_LIMIT = 4 };
  Enumeration *enumeration = context;
  return try_model(enumeration->query, tape_model(tape, lane, enumeration->query->start)) != ANSWER_YES &&
         ++enumeration->failures < FAILURE_LIMIT;
}

static bool can_enumerate(const Query *query, uint64_t units) {
  return query->tape.words &&
         enumeration_cost(&query->tape) <= 1000.0 * (double)MIN(units, budget_units_left(query->budget));
}

static Answer by_enumeration(Query *query, uint64_t units) {
  if (!can_enumerate(query, units)) return ANSWER_UNKNOWN;
  Enumeration enumeration = {query, 0};
  if (enumerate(&query->tape, query->budget, try_lane, &enumeration) && !enumeration.failures)
    return ANSWER_NO;
  return query->model ? ANSWER_YES : ANSWER_UNKNOWN;
}

static Answer by_guessing(Query *query, uint64_t units) {
  if (!query->tape.words || has(query, HAS_BINDER)) return ANSWER_UNKNOWN;
  const unsigned runs = (unsigned)(1 + units * 1000 / (query->tape.cost + 10000));
  return try_model(query, guess(&query->tape, query->start, runs, query->budget));
}

static Refinement *search_of(Query *query) {
  if (!query->search.blaster) {
    query->search = refinement_start(query->chain->terms, query->start, NULL);
    refinement_require(&query->search, query->formula);
  }
  return &query->search;
}

static Budget at_most(Budget *budget, uint64_t units) {
  Budget share = budget_share(budget, 1);
  share.limit = MIN(units, budget_units_left(budget) + !budget_units_left(budget));
  return share;
}

/* About what it costs to build the circuits of its floating-point arithmetic. */
static uint64_t float_circuit_units(const Outline *outline) {
  enum { UNITS_PER_BIT = 400 };
  uint64_t units = 0;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++)
    if (line->node->operation >= OP_FADD && line->node->operation <= OP_FMA)
      units += (uint64_t)line->node->width * UNITS_PER_BIT;
  return units;
}

/* Neither building them nor Z3's reading of the same floats can be interrupted. */
static bool can_build_circuit(const Query *query) {
  const uint64_t units = float_circuit_units(&query->outline);
  return units <= budget_units_left(query->budget) &&
         (double)units <= budget_seconds_left(query->budget) * 1e6;
}

static Answer refine(Query *query, Refinement *search, uint64_t units) {
  Budget share = at_most(query->budget, units);
  Model *model = NULL;
  const Answer answer = refinement_solve(search, &share, &model);
  return answer == ANSWER_YES ? try_model(query, model) : answer;
}

/* Float circuits are slow just to build, so they get no short turn. */
static Answer by_circuit(Query *query, uint64_t units) {
  return (units < FLOAT_CIRCUIT_UNITS && float_circuit_units(&query->outline)) || !can_build_circuit(query)
             ? ANSWER_UNKNOWN
             : refine(query, search_of(query), units);
}

static Answer by_integers(Query *query, uint64_t units) {
  if (!outline_is_arithmetic(&query->outline) || !can_build_circuit(query)) return ANSWER_UNKNOWN;
  if (!query->arithmetic.terms) {
    query->arithmetic = refinement_start(query->chain->terms, query->start, &query->chain->z3);
    refinement_require(&query->arithmetic, query->formula);
  }
  const Answer answer = refine(query, &query->arithmetic, units);
  unsigned *credit = &query->chain->integer_credit;
  *credit = answer == ANSWER_UNKNOWN ? *credit / 2 : MIN(*credit + 1, MOST_CREDIT);
  return answer;
}

/* An analysis asks many questions of one kind, so what decided the last ones gets an early turn. */
static Answer by_integers_again(Query *query, uint64_t units) {
  return query->chain->integer_credit ? by_integers(query, units) : ANSWER_UNKNOWN;
}

/* Circuits are slow to see that an order is transitive, which is most of what lengths need. */
static Answer by_lengths(Query *query, uint64_t units) {
  return query->outline.count <= FEW_LINES && outline_only_adds(&query->outline) ? by_integers(query, units)
                                                                                 : ANSWER_UNKNOWN;
}

/* Returns the term to split on, or NO_TERM, and lists its values as constants. */
static Term list_cases(Query *query, Budget *budget, GArray *cases) {
  Terms *terms = query->chain->terms;
  Term constraints;
  const Term divisor = choose_divisor(&query->outline, &constraints);
  g_autoptr(GArray) values = g_array_new(false, false, sizeof(uint64_t));
  Budget share = at_most(budget, VALUES_TRIAL);
  if (divisor.id &&
      chain_values(query->chain, constraints, divisor, MOST_CASES, &share, values) == ANSWER_YES) {
    for (size_t i = 0; i < values->len; i++) {
      const Term value = term_constant(terms, term_width(terms, divisor), g_array_index(values, uint64_t, i));
      g_array_append_val(cases, value);
    }
    return divisor;
  }
  const Split split = choose_split(&query->outline);
  for (Integer i = split.values.least; split.term.id && i <= split.values.most; i++) {
    const Term value = term_integer(terms, term_width(terms, split.term), i);
    g_array_append_val(cases, value);
  }
  return split.term;
}

/* Cases that were decided are remembered, so a later turn goes on from there. */
static Answer decide_cases(Query *query, Term subject, const Term *cases, size_t count, Budget *budget) {
  Chain *chain = query->chain;
  Answer answer = ANSWER_NO;
  const Model *model = NULL;
  for (size_t i = 0; i < count && answer == ANSWER_NO; i++) {
    const Term is_case = term_equal(chain->terms, subject, cases[i]);
    answer =
        chain_decide(chain, term_and(chain->terms, query->formula, is_case), query->start, budget, &model);
  }
  return answer == ANSWER_YES ? try_model(query, model_copy(model)) : answer;
}

static Answer by_cases(Query *query, uint64_t units) {
  Chain *chain = query->chain;
  Budget share = at_most(query->budget, units);
  g_autoptr(GArray) cases = g_array_new(false, false, sizeof(Term));
  const Term subject = chain->splits < NESTED_SPLITS ? list_cases(query, &share, cases) : NO_TERM;
  if (!subject.id) return ANSWER_UNKNOWN;
  chain->splits++;
  const Answer answer = decide_cases(query, subject, (const Term *)cases->data, cases->len, &share);
  chain->splits--;
  return answer;
}

static Answer by_alternatives(Query *query, uint64_t units) {
  Chain *chain = query->chain;
  const Term condition =
      chain->alternatives < NESTED_ALTERNATIVES ? choose_alternative(&query->outline) : NO_TERM;
  if (!condition.id) return ANSWER_UNKNOWN;
  Budget share = at_most(query->budget, units);
  const Term cases[] = {term_truth(chain->terms, true), term_truth(chain->terms, false)};
  chain->alternatives++;
  const Answer answer = decide_cases(query, condition, cases, G_N_ELEMENTS(cases), &share);
  chain->alternatives--;
  return answer;
}

static const struct {
  Answer (*decide)(Query *query, uint64_t units);
  uint64_t units; /* of the budget, that it may spend before the next has its turn */
} links[] = {
    {by_earlier_answers, 0},    {by_propagation, 0},     {by_enumeration, 300},  {by_guessing, 100},
    {by_simplifying, 0},        {by_enumeration, 1000},  {by_circuit, 5000},     {by_alternatives, 2000000},
    {by_integers_again, 50000}, {by_enumeration, 30000}, {by_guessing, 3000},    {by_circuit, 20000},
    {by_integers, 100000},      {by_lengths, 400000},    {by_cases, 1000000},    {by_guessing, 30000},
    {by_enumeration, 500000},   {by_circuit, 500000},    {by_integers, 1000000}, {by_enumeration, 10000000},
    {by_circuit, 3000000},      {by_integers, 10000000}, {by_cases, 30000000},   {by_circuit, UINT64_MAX}};

static Answer run_chain(Query *query) {
  Answer answer = ANSWER_UNKNOWN;
  for (size_t i = 0; i < G_N_ELEMENTS(links) && answer == ANSWER_UNKNOWN && !budget_exhausted(query->budget);
       i++) {
    answer = links[i].decide(query, links[i].units);
  }
  return answer;
}

/* A copy leaves behind the values of subterms, which only the recent models keep. */
static void remember_model(Chain *chain, Term formula, Model *model) {
  Model *copy = model_copy(model);
  g_ptr_array_add(chain->models, copy);
  id_map_put(&chain->answers, formula.id, (uintptr_t)copy);
  model_free(chain->recent[RECENT_MODELS - 1]);
  memmove(chain->recent + 1, chain->recent, (RECENT_MODELS - 1) * sizeof *chain->recent);
  chain->recent[0] = model;
}

Answer chain_decide(Chain *chain, Term formula, const Model *start, Budget *budget, const Model **model) {
  if (!id_map_find(&chain->answers, formula.id)) {
    g_auto(Query) query = {.chain = chain,
                           .asked = formula,
                           .formula = formula,
                           .start = start ? start : chain->blank,
                           .budget = budget};
    const Answer answer = run_chain(&query);
    if (answer == ANSWER_UNKNOWN) return answer;
    if (answer == ANSWER_YES)
      remember_model(chain, formula, g_steal_pointer(&query.model));
    else
      id_map_put(&chain->answers, formula.id, 0);
  }
  *model = remembered_model(chain, formula);
  return *model ? ANSWER_YES : ANSWER_NO;
}

typedef struct {
  Query *query;
  GArray *values;
  GHashTable *seen;
  size_t capacity;
} Collection;

/* Stops at a value that cannot be confirmed, as well as past the capacity. */
static bool collect_lane(void *context, const Tape *tape, unsigned lane) {
  Collection *collection = context;
  const Outline *outline = tape->outline;
  const uint64_t value = tape_lanes(tape, outline->subject)[lane];
  if (!g_hash_table_add(collection->seen, GSIZE_TO_POINTER(value))) return true;
  const Line *subject = &outline->lines[outline->subject];
  if (has(collection->query, HAS_READ | HAS_BINDER) || subject->node->contents & (HAS_READ | HAS_BINDER)) {
    g_autoptr(Model) model = tape_model(tape, lane, collection->query->start);
    if (!model_satisfies(model, collection->query->formula) || model_word(model, subject->term) != value)
      return false;
  }
  g_array_append_val(collection->values, value);
  return collection->values->len <= collection->capacity;
}

static Answer values_by_search(Query *query, Term subject, size_t capacity, GArray *values) {
  Terms *terms = query->chain->terms;
  const Term value = term_variable(terms, term_width(terms, subject), "value");
  query->formula = term_and(terms, query->formula, term_equal(terms, value, subject));
  for (size_t excluded = 0; values->len <= capacity;) {
    for (; excluded < values->len; excluded++)
      refinement_require(
          search_of(query),
          term_not(terms, term_with(terms, OP_EQ, value, g_array_index(values, uint64_t, excluded))));
    g_autoptr(Model) model = NULL;
    const Answer more = refinement_solve(search_of(query), query->budget, &model);
    if (more != ANSWER_YES) return more == ANSWER_NO ? ANSWER_YES : ANSWER_UNKNOWN;
    const uint64_t found = model_word(model, value);
    g_array_append_val(values, found);
  }
  return ANSWER_NO;
}

Answer chain_values(Chain *chain, Term formula, Term subject, size_t capacity, Budget *budget,
                    GArray *values) {

  g_auto(Query)
      query = {.chain = chain, .asked = formula, .formula = formula, .start = chain->blank, .budget = budget};
  query.outline = outline_new(chain->terms, formula, subject);
  if (by_propagation(&query, 0) == ANSWER_NO) return ANSWER_YES;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  if (can_enumerate(&query, VALUES_TRIAL) &&
      enumerate(&query.tape, budget, collect_lane, &(Collection){&query, values, seen, capacity}))
    return ANSWER_YES;
  return can_build_circuit(&query) ? values_by_search(&query, subject, capacity, values) : ANSWER_UNKNOWN;
}
