#include "analysis/interface/guard_text.h"
#include "analysis/interface/terms.h"
#include "contract/print.h"

enum { MOST_RANGES = 4, MOST_CUBES = 6, MOST_ATOMS = 24 };

/* An integer parameter by its rank among the values of its type, which is unsigned whatever the type is. */
typedef struct {
  const Component *component;
  const Parameter *parameter;
  Term rank;
  uint64_t bias, top;
} Scale;

static Answer holds_between(const Scale *scale, Term condition, uint64_t least, uint64_t most) {
  Terms *terms = scale->component->terms;
  const Term within = term_with(terms, OP_ULE, term_with(terms, OP_SUB, scale->rank, least), most - least);
  return solver_may_hold(scale->component->solver, NULL, term_and(terms, condition, within), NULL);
}

/* Raises *rank to the least at which the condition holds, if there is one. */
static Answer find_next(const Scale *scale, Term condition, uint64_t *rank) {
  const Answer exists = holds_between(scale, condition, *rank, scale->top);
  for (uint64_t most = scale->top; exists == ANSWER_YES && *rank < most;) {
    const uint64_t middle = *rank + (most - *rank) / 2;
    const Answer below = holds_between(scale, condition, *rank, middle);
    if (below == ANSWER_UNKNOWN) return below;
    if (below == ANSWER_YES)
      most = middle;
    else
      *rank = middle + 1;
  }
  return exists;
}

/* The number of ranges in which the condition holds, or 0 if they are too many. */
static size_t find_ranges(const Scale *scale, Term condition, Interval *ranges) {
  uint64_t rank = 0;
  for (size_t count = 0;; count++) {
    const Answer starts = find_next(scale, condition, &rank);
    if (starts != ANSWER_YES || count == MOST_RANGES) return starts == ANSWER_NO ? count : 0;
    ranges[count].least = rank;
    const Answer ends = find_next(scale, term_not(scale->component->terms, condition), &rank);
    ranges[count].most = ends == ANSWER_YES ? rank - 1 : scale->top;
    if (ends != ANSWER_YES) return ends == ANSWER_NO ? count + 1 : 0;
  }
}

static void append_comparison(GString *text, const Scale *scale, const char *joint, const char *relation,
                              uint64_t rank) {
  g_string_append_printf(text, "%s%s %s %s%" G_GUINT64_FORMAT, text->len ? joint : "", scale->parameter->name,
                         relation, rank < scale->bias ? "-" : "",
                         rank < scale->bias ? scale->bias - rank : rank - scale->bias);
}

static char *describe_ranges(const Scale *scale, const Interval *ranges, size_t count) {
  GString *text = g_string_new(NULL);
  bool leaves_points = count > 1 && !ranges[0].least && ranges[count - 1].most == scale->top;
  for (size_t i = 1; i < count; i++) leaves_points &= ranges[i].least - ranges[i - 1].most == 2;
  for (size_t i = 1; leaves_points && i < count; i++)
    append_comparison(text, scale, " && ", "!=", ranges[i].least - 1);
  for (const Interval *range = ranges; !leaves_points && range < ranges + count; range++) {
    if (range->least == range->most || range->least)
      append_comparison(text, scale, " || ", range->least == range->most ? "==" : ">=", range->least);
    if (range->least != range->most && range->most != scale->top)
      append_comparison(text, scale, range->least ? " && " : " || ", "<=", range->most);
  }
  return g_string_free(text, false);
}

/* NULL unless the guard depends on just one parameter, and that is an integer. */
static const Parameter *only_integer(const Terms *terms, const Contract *contract, Term guard) {
  const Parameter *found = NULL;
  for (const Parameter *parameter = contract->parameters;
       parameter < contract->parameters + contract->parameter_count; parameter++) {
    if (!term_depends_on(terms, guard, parameter->value)) continue;
    if (found || !type_is_integral(parameter->type) || parameter->type->size > sizeof(uint64_t)) return NULL;
    found = parameter;
  }
  return found;
}

/* A conjunction of atoms: which of them it has, and their values. */
typedef struct {
  uint64_t mask, values;
} Cube;

static Term cube_term(Terms *terms, const GArray *atoms, Cube cube) {
  Term all = term_truth(terms, true);
  for (size_t i = 0; i < atoms->len; i++) {
    const Term atom = g_array_index(atoms, Term, i);
    if (cube.mask >> i & 1) all = term_and(terms, all, cube.values >> i & 1 ? atom : term_not(terms, atom));
  }
  return all;
}

/* Covers the guard, which the atoms decide, with prime implicants. Returns their number, or 0 if they are too
 * many. */
static size_t find_cubes(const Component *component, Term guard, const GArray *atoms, Cube *cubes) {
  Terms *terms = component->terms;
  Term uncovered = guard;
  const Model *model;
  for (size_t count = 0;; count++) {
    const Answer remains = solver_may_hold(component->solver, NULL, uncovered, &model);
    if (remains != ANSWER_YES || count == MOST_CUBES) return remains == ANSWER_NO ? count : 0;
    Cube cube = {word_mask(atoms->len), 0};
    for (size_t i = 0; i < atoms->len; i++)
      cube.values |= model_word(model, g_array_index(atoms, Term, i)) << i;
    for (size_t i = 0; i < atoms->len; i++) {
      const Cube wider = {cube.mask & ~((uint64_t)1 << i), cube.values & ~((uint64_t)1 << i)};
      if (solver_may_hold(component->solver, NULL,
                          term_and(terms, cube_term(terms, atoms, wider), term_not(terms, guard)),
                          NULL) == ANSWER_NO)
        cube = wider;
    }
    cubes[count] = cube;
    uncovered = term_and(terms, uncovered, term_not(terms, cube_term(terms, atoms, cube)));
  }
}

static char *as_ranges(const Component *component, const Parameter *parameter, Term guard) {
  const uint64_t top = parameter->type->kind == TYPE_BOOL ? 1 : word_mask(type_width(parameter->type));
  const uint64_t bias = parameter->type->is_signed ? top / 2 + 1 : 0;
  const Scale scale = {component, parameter, term_with(component->terms, OP_ADD, parameter->value, bias),
                       bias, top};
  Interval ranges[MOST_RANGES];
  const size_t count = find_ranges(&scale, guard, ranges);
  return count ? describe_ranges(&scale, ranges, count) : NULL;
}

static char *as_flags(const Component *component, const Parameter *parameter, Term guard) {
  g_autoptr(GArray) bits = g_array_new(false, false, sizeof(Term));
  for (unsigned i = 0; i < type_width(parameter->type); i++) {
    const Term bit = term_extract(component->terms, parameter->value, i, 1);
    g_array_append_val(bits, bit);
  }
  Cube cubes[MOST_CUBES];
  const size_t count = find_cubes(component, guard, bits, cubes);
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < count; i++)
    g_string_append_printf(text, "%s(%s & %#" G_GINT64_MODIFIER "x) == %#" G_GINT64_MODIFIER "x",
                           i ? " || " : "", parameter->name, cubes[i].mask, cubes[i].values);
  return g_string_free(text, !count);
}

/* Splitting piles up conditions that imply each other. This has none to spare, unless the guard has too many.
 */
static Term simplified(const Component *component, Term guard) {
  Terms *terms = component->terms;
  g_autoptr(GArray) atoms = term_conditions(terms, guard);
  for (size_t i = atoms->len; i--;)
    if (!term_is_atom(terms, g_array_index(atoms, Term, i))) g_array_remove_index(atoms, i);
  /* Processors compare floats one way only, and the other may say it alone. Later atoms are kept longer. */
  for (size_t i = atoms->len; i--;) {
    const Term atom = g_array_index(atoms, Term, i);
    if (term_operation(terms, atom) != OP_FLT) continue;
    const Term opposite =
        term_binary(terms, OP_FLT, term_operand(terms, atom, 1), term_operand(terms, atom, 0));
    g_array_append_val(atoms, opposite);
  }
  Cube cubes[MOST_CUBES];
  const size_t count =
      atoms->len && atoms->len <= MOST_ATOMS ? find_cubes(component, guard, atoms, cubes) : 0;
  Term any = term_truth(terms, false);
  for (size_t i = 0; i < count; i++) any = term_or(terms, any, cube_term(terms, atoms, cubes[i]));
  return count ? any : guard;
}

char *guard_text(const Component *component, const Method *method, Term guard) {
  Terms *terms = component->terms;
  guard = simplified(component, guard);
  const Parameter *parameter = only_integer(terms, method->contract, guard);
  char *text = parameter ? as_ranges(component, parameter, guard) : NULL;
  const Term admitted = term_and(terms, guard, method->domain);
  if (parameter && !text && only_integer(terms, method->contract, admitted))
    text = as_ranges(component, parameter, admitted);
  if (parameter && !text) text = as_flags(component, parameter, guard);
  if (!text) text = print_predicate(terms, method->contract, guard);
  return text ? text : term_to_smt(terms, guard, true);
}
