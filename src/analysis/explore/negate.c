/* From the decisions of one run to inputs that decide otherwise. */
#include "analysis/explore/tracer.h"
#include <inttypes.h>
#include <string.h>

enum { TARGET_LIMIT = 64 };

/* Decisions that share a variable are in one group, which is named for one of them. */
typedef struct {
  Tracer *tracer;
  const Negation *negation;
  guint *groups;
  GHashTable *owners; /* from the ids of terms to the first decision that holds them, plus one */
  guint position;
} Slicer;

static guint group_of(const Slicer *slicer, guint position) {
  guint *groups = slicer->groups;
  while (groups[position] != position) position = groups[position] = groups[groups[position]];
  return position;
}

static bool join_owner(void *context, Term term) {
  const Slicer *slicer = context;
  if (term_operation(slicer->tracer->terms, term) == OP_CONSTANT) return false;
  const guint owner = GPOINTER_TO_UINT(g_hash_table_lookup(slicer->owners, GUINT_TO_POINTER(term.id)));
  if (owner)
    slicer->groups[group_of(slicer, owner - 1)] = group_of(slicer, slicer->position);
  else
    g_hash_table_insert(slicer->owners, GUINT_TO_POINTER(term.id), GUINT_TO_POINTER(slicer->position + 1));
  return !owner;
}

static const Path *related_path(const Slicer *slicer) {
  const Tracer *tracer = slicer->tracer;
  const Path *path = NULL;
  for (guint i = 0; i < slicer->position; i++) {
    const Term held = g_array_index(tracer->decisions, Decision, i).held;
    if (group_of(slicer, i) == group_of(slicer, slicer->position))
      path = path_and(tracer->solver, path, held);
  }
  return path;
}

/* Keeps the text's length where zeros in front can, since other fields may follow at fixed places. */
static char *numeral_text(const Numeral *numeral, uint64_t value) {
  if (numeral->kind == NUMERAL_ADDRESS)
    return g_strdup_printf("%u.%u.%u.%u", (uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                           (uint8_t)(value >> 24));
  if (numeral->kind == NUMERAL_REAL) {
    double real;
    memcpy(&real, &value, sizeof real);
    return g_strdup_printf("%.17g", real);
  }
  const bool negative = numeral->is_signed && (int64_t)value < 0;
  const int digits = numeral->prefix ? 1 : MAX((int)numeral->text.length - negative, 1);
  const char *sign = negative ? "-" : "", *prefix = numeral->prefix ? numeral->prefix : "";
  if (negative) value = -value;
  if (numeral->base == 16) return g_strdup_printf("%s%s%0*" PRIx64, sign, prefix, digits, value);
  if (numeral->base == 8) return g_strdup_printf("%s%s%0*" PRIo64, sign, prefix, digits, value);
  return g_strdup_printf("%s%s%0*" PRIu64, sign, prefix, digits, value);
}

static void write_numeral(Sample *sample, const Numeral *numeral, uint64_t value) {
  const size_t kept = numeral->kind == NUMERAL_LENGTH ? MIN(value, numeral->text.length) : 0;
  g_autofree char *text = numeral->kind == NUMERAL_LENGTH ? g_strnfill(MIN(value - kept, INPUT_LIMIT), 'a')
                                                          : numeral_text(numeral, value);
  sample_splice(sample, (Span){numeral->text.start + kept, numeral->text.length - kept}, text, strlen(text));
}

typedef struct {
  const Tracer *tracer;
  const Model *model;
  Sample *sample;
  GPtrArray *numerals;
} Adoption;

static bool adopt_variable(void *context, Term term) {
  const Adoption *adoption = context;
  const Tracer *tracer = adoption->tracer;
  if (term_operation(tracer->terms, term) != OP_VARIABLE) return true;
  size_t offset;
  if (tracer_offset(tracer, term, &offset)) {
    adoption->sample->bytes->data[offset] = (uint8_t)model_word(adoption->model, term);
    return false;
  }
  for (guint i = 0; i < tracer->numerals->len; i++) {
    Numeral *numeral = &g_array_index(tracer->numerals, Numeral, i);
    if (term_same(numeral->variable, term) && model_word(adoption->model, term) != numeral->value)
      g_ptr_array_add(adoption->numerals, numeral);
  }
  return false;
}

static int compare_last_first(const void *left, const void *right) {
  const size_t a = (*(const Numeral *const *)left)->text.start,
               b = (*(const Numeral *const *)right)->text.start;
  return (a < b) - (a > b);
}

/* The traced sample, with the model's values for the variables of `query` alone. */
static Sample *adopt(const Tracer *tracer, const Model *model, Term query) {
  g_autoptr(GPtrArray) numerals = g_ptr_array_new();
  Adoption adoption = {tracer, model, sample_copy(tracer->sample), numerals};
  term_visit(tracer->terms, query, adopt_variable, &adoption);
  g_ptr_array_sort(numerals, compare_last_first);
  for (guint i = 0; i < numerals->len; i++) {
    const Numeral *numeral = numerals->pdata[i];
    write_numeral(adoption.sample, numeral, model_word(model, numeral->variable));
  }
  sample_tidy(adoption.sample);
  return adoption.sample;
}

/* NULL if there is none, or none is found in time. *chosen receives the value of the decision's choice. */
static Sample *solve(const Slicer *slicer, const Path *path, Term goal, Term choice, uint64_t *chosen) {
  const Tracer *tracer = slicer->tracer;
  Budget budget = budget_capped(slicer->negation->budget, slicer->negation->query_units);
  Budget *before = solver_set_budget(tracer->solver, &budget);
  const Model *model;
  const Answer answer = solver_may_hold(tracer->solver, path, goal, &model);
  solver_set_budget(tracer->solver, before);
  if (answer != ANSWER_YES) return NULL;
  if (choice.id) *chosen = model_word(model, choice);
  return adopt(tracer, model, term_and(tracer->terms, path_since(tracer->solver, path, NULL), goal));
}

/* Returns whether to go on. */
static bool reach_goal(const Slicer *slicer, const Decision *decision) {
  Terms *terms = slicer->tracer->terms;
  const Negation *negation = slicer->negation;
  const Path *path = related_path(slicer);
  Term goal = decision->goal;
  for (unsigned count = 0; count < TARGET_LIMIT; count++) {
    uint64_t chosen = 0;
    Sample *sample = solve(slicer, path, goal, decision->choice, &chosen);
    /* The path holds values that were pinned, and more than the goal needs, so the goal alone is worth a try.
     */
    if (!sample && !count && path) sample = solve(slicer, NULL, goal, decision->choice, &chosen);
    if (!sample) return true;
    if (!negation->found(negation->context, sample)) return false;
    if (!decision->choice.id) return true;
    goal = term_and(terms, goal, term_not(terms, term_with(terms, OP_EQ, decision->choice, chosen)));
  }
  return true;
}

void tracer_negate(Tracer *tracer, const Negation *negation) {
  g_autofree guint *groups = g_new(guint, tracer->decisions->len);
  g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
  Slicer slicer = {tracer, negation, groups, owners, 0};
  for (; slicer.position < tracer->decisions->len && !budget_exhausted(negation->budget); slicer.position++) {
    const Decision *decision = &g_array_index(tracer->decisions, Decision, slicer.position);
    groups[slicer.position] = slicer.position;
    term_visit(tracer->terms, decision->held, join_owner, &slicer);
    const bool is_possible = decision->goal.id && !term_is_false(tracer->terms, decision->goal);
    if (is_possible && negation->wanted(negation->context, decision) && !reach_goal(&slicer, decision))
      return;
  }
}
