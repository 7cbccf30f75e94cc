#include "analysis/interface/guards.h"
#include "analysis/interface/terms.h"

enum { MOST_LABELS_PER_METHOD = 40, MOST_CANDIDATES = 200, FEW_VALUES = 16 };
enum { NO_SCORE = -1, BEST_SCORE = 2 };

typedef struct {
  Component *component;
  const Alphabet *alphabet;
  const Trace *word;
  const Reach *reach;
  const Path *guards; /* of all the word's moves */

  const ComponentMove *move; /* the best split so far */
  Term condition;
  Recall recall; /* in place of the condition, if it recalls anything */
  int score;
} Choice;

/* Renames the method's parameters from one position to another. */
static Term move_inputs(Component *component, Method *method, Term term, unsigned from, unsigned to) {
  g_autoptr(Substitution) substitution = substitution_new(component->terms, NULL, NULL);
  for (size_t i = 0; i < method->parameter_count; i++)
    substitution_add(substitution, method_inputs(component, method, from)[i],
                     method_inputs(component, method, to)[i]);
  return substitution_apply(substitution, term);
}

static bool may_hold(const Choice *choice, Term a, Term b) {
  return solver_may_hold(choice->component->solver, choice->guards, term_and(choice->component->terms, a, b),
                         NULL) != ANSWER_NO;
}

static size_t count_labels(const Choice *choice, const Method *method) {
  size_t count = 0;
  FOR_EACH_LABEL (label, choice->alphabet)
    count += component_move(choice->component, label)->method == method;
  return count;
}

/* A condition scores for each of its sides on which the word is all legal or all illegal. NO_SCORE if one
 * side is empty. */
static int score_of(const Choice *choice, Term condition) {
  Terms *terms = choice->component->terms;
  const Term sides[] = {condition, term_not(terms, condition)};
  int score = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
    const bool fails = may_hold(choice, sides[i], choice->reach->illegal),
               passes = may_hold(choice, sides[i], term_not(terms, choice->reach->illegal));
    if (!fails && !passes) return NO_SCORE;
    score += fails != passes;
  }
  return score;
}

static void consider(Choice *choice, unsigned position, Term condition) {
  Component *component = choice->component;
  const ComponentMove *move = component_move(component, choice->word->items[position - 1]);
  const Term guard = move_inputs(component, move->method, condition, position, 0);
  if (!method_can_guard(component, move->method, guard) ||
      count_labels(choice, move->method) >= MOST_LABELS_PER_METHOD ||
      (move->recall.earlier &&
       term_depends_on(component->terms, guard,
                       move->method->contract->parameters[move->recall.parameter].value)))
    return;
  const int score = score_of(choice, condition);
  if (score <= choice->score) return;
  choice->move = move;
  choice->condition = guard;
  choice->score = score;
}

/* Where only a relation between calls decides, an argument with few values is split into them. */
static void consider_values(Choice *choice, unsigned position) {
  Component *component = choice->component;
  Method *method = component_move(component, choice->word->items[position - 1])->method;
  for (size_t i = 0; i < method->parameter_count; i++) {
    const Term input = method_inputs(component, method, position)[i];
    uint64_t values[FEW_VALUES];
    size_t count;
    if (type_is_integral(method->contract->parameters[i].type) && term_width(component->terms, input) <= 64 &&
        term_depends_on(component->terms, choice->reach->illegal, input) &&
        solver_values(component->solver, choice->guards, input, values, FEW_VALUES, &count) == ANSWER_YES &&
        count > 1)
      consider(choice, position, term_with(component->terms, OP_EQ, input, values[0]));
  }
}

/* A label whose argument is fixed must still have calls for all values of the others. */
static bool can_be_fixed(const Component *component, const Method *method, size_t parameter) {
  const Parameter *parameters = method->contract->parameters;
  bool is_tied = false;
  for (size_t i = 0; i < method->parameter_count; i++)
    is_tied |= i != parameter && term_depends_on(component->terms, method->domain, parameters[i].value);
  return method->sources[parameter].kind == SOURCE_FREE &&
         !(is_tied && term_depends_on(component->terms, method->domain, parameters[parameter].value));
}

static void consider_recall(Choice *choice, Recall recall, Term value) {
  Component *component = choice->component;
  const unsigned last = choice->reach->length;
  const ComponentMove *move = component_move(component, choice->word->items[last - 1]);
  for (recall.parameter = 0; value.id && recall.parameter < move->method->parameter_count;
       recall.parameter++) {
    const Term input = method_inputs(component, move->method, last)[recall.parameter];
    if (!recall_fits(&recall, move->method->contract) ||
        !can_be_fixed(component, move->method, recall.parameter) ||
        !term_depends_on(component->terms, choice->reach->illegal, input))
      continue;
    const int score = score_of(choice, term_equal(component->terms, input, value));
    if (score <= MAX(choice->score, 0)) continue;
    choice->move = move;
    choice->recall = recall;
    choice->score = score;
  }
}

/* Compares the last call's arguments with those, and the result, of the latest call of each function before
 * it. */
static void consider_recalls(Choice *choice) {
  Component *component = choice->component;
  const Label *word = choice->word->items;
  if (component_move(component, word[choice->reach->length - 1])->recall.earlier) return;
  for (size_t i = 0; i < component->methods->len; i++) {
    Method *method = component->methods->pdata[i];
    unsigned position = choice->reach->length - 1;
    while (position && component_move(component, word[position - 1])->method != method) position--;
    if (!position) continue;
    consider_recall(choice, (Recall){.earlier = method->contract, .source = RECALL_RESULT},
                    choice->reach->results[i]);
    for (size_t j = 0; j < method->parameter_count; j++)
      consider_recall(choice, (Recall){.earlier = method->contract, .source = j},
                      method_inputs(component, method, position)[j]);
  }
}

static void apply(const Choice *choice, Alphabet *alphabet) {
  Component *component = choice->component;
  Terms *terms = component->terms;
  const ComponentMove *move = choice->move;
  const bool recalls = choice->recall.earlier;
  g_autoptr(Alphabet) replaced = alphabet_new();
  FOR_EACH_LABEL (label, alphabet)
    if (recalls ? component_move(component, label)->method == move->method : label == move->label)
      alphabet_add(replaced, label);
  alphabet_remove_all(alphabet, replaced);
  for (int holds = 0; holds < 2; holds++) {
    const Label label = labels_add_internal(component->labels, move->method->name);
    Recall recall = recalls ? choice->recall : move->recall;
    recall.is_equal |= recalls && holds;
    component_add_move(component, label, move->method,
                       recalls ? term_truth(terms, true)
                               : term_and(terms, move->guard,
                                          holds ? choice->condition : term_not(terms, choice->condition)),
                       recall);
    alphabet_add(alphabet, label);
  }
}

bool guards_split(Component *component, Alphabet *alphabet, const Trace *word, const Reach *reach) {
  Terms *terms = component->terms;
  Choice choice = {component, alphabet, word, reach, .score = NO_SCORE};
  if (component->recalls->len) choice.guards = path_and(component->solver, NULL, reach->reached);
  for (unsigned position = 1; position <= reach->length; position++) {
    const ComponentMove *move = component_move(component, word->items[position - 1]);
    choice.guards = path_and(component->solver, choice.guards,
                             move_inputs(component, move->method,
                                         term_and(terms, move->guard, move->method->domain), 0, position));
  }
  /* A function that needs a label for value after value may be taking the handles that another returns. */
  if (count_labels(&choice, component_move(component, word->items[reach->length - 1])->method) >
      FEW_VALUES + 1)
    consider_recalls(&choice);
  if (choice.score < BEST_SCORE)
    choice = (Choice){component, alphabet, word, reach, choice.guards, .score = NO_SCORE};
  g_autoptr(GArray) conditions = term_conditions(terms, reach->illegal);
  for (size_t i = 0; i < MIN(conditions->len, MOST_CANDIDATES) && choice.score < BEST_SCORE; i++)
    for (unsigned position = 1; position <= reach->length; position++)
      consider(&choice, position, g_array_index(conditions, Term, i));
  for (unsigned position = 1; position <= reach->length && !choice.move; position++)
    consider_values(&choice, position);
  if (!choice.move) consider_recalls(&choice);
  if (!choice.move || budget_exhausted(component->budget) || !component_keep(component, &choice.recall))
    return false;
  apply(&choice, alphabet);
  return true;
}
