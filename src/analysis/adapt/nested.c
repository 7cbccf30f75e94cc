/* Two operations for one hole, such as (a - 32) * 5. There are too many to try one by one, so they come from
 * the enumerator, which keeps one of those that agree on the examples. */
#include "analysis/adapt/forms_private.h"

enum { MOST_COST = 14, UNITS_PER_TRIAL = 2 };

typedef struct {
  Problem *problem;
  Hole *hole;
  Grammar *grammar;
  Budget *budget;
  Term claim; /* over the inputs and the hole's variable */
  const GPtrArray *examples;
  size_t hardest;
  Choice outer, inner;
} Nester;

static bool is_arithmetic(const Choice *choice) {
  return choice->form->kind >= FORM_CAST && choice->form->kind <= FORM_FROM;
}

/* The start is an operation on the second nonterminal, which is an operation on the hole's sources. */
static void fill_grammar(const Nester *nester, const GArray *pool) {
  const Problem *problem = nester->problem;
  const Hole *hole = nester->hole;
  const Type *type = hole->leaf->type;
  const Nonterminal outer = grammar_nonterminal(nester->grammar, type_width(type)),
                    inner = grammar_nonterminal(nester->grammar, type_width(type));
  FOR_EACH (const Choice, choice, hole->choices)
    if (is_arithmetic(choice))
      grammar_add(nester->grammar, inner, problem_fill_chosen(problem, choice->term), choice->cost, choice);
  const GArray *operations = choices_around(problem, hole, pool, grammar_hole(nester->grammar, inner));
  FOR_EACH (const Choice, choice, operations)
    if (is_arithmetic(choice)) grammar_add(nester->grammar, outer, choice->term, choice->cost, choice);
}

static bool fits(void *context, const Candidate *candidate) {
  Nester *nester = context;
  if (candidate->production->arity != 1) return false;
  budget_spend(nester->budget, UNITS_PER_TRIAL);
  for (size_t i = 0; i < nester->examples->len; i++) {
    const size_t position = (nester->hardest + i) % nester->examples->len;
    model_set(nester->examples->pdata[position], nester->hole->variable, candidate->values[position]);
    if (model_satisfies(nester->examples->pdata[position], nester->claim)) continue;
    nester->hardest = position;
    return false;
  }
  nester->outer = *(const Choice *)candidate->production->label;
  nester->inner = *(const Choice *)candidate->operands[0]->production->label;
  return true;
}

static Term whole_term(const Nester *nester) {
  return term_replace(nester->problem->terms, nester->outer.term, nester->outer.a->term, nester->inner.term);
}

static Answer guess(void *context, const GPtrArray *examples, Term *claim) {
  Nester *nester = context;
  nester->examples = examples;
  const EnumerationEnd end =
      grammar_enumerate(&(Enumeration){nester->grammar, examples, MOST_COST, nester->budget, fits, nester});
  if (end != ENUMERATION_ACCEPTED) return end == ENUMERATION_COMPLETE ? ANSWER_NO : ANSWER_UNKNOWN;
  *claim = term_replace(nester->problem->terms, nester->claim, nester->hole->variable,
                        problem_fill_chosen(nester->problem, whole_term(nester)));
  return ANSWER_YES;
}

/* The inner operation becomes the source of the outer. */
static Choice joined(const Nester *nester) {
  Problem *problem = nester->problem;
  Hole *hole = nester->hole;
  hole->chosen = nester->inner;
  const char *text = choice_text(problem, hole);
  const Source source = {arena_printf(problem->arena, "(%s)", text), "", hole->leaf->type, nester->inner.term,
                         nester->inner.a->definition};
  Choice choice = nester->outer;
  choice.term = whole_term(nester);
  choice.cost += nester->inner.cost;
  choice.a = arena_copy(problem->arena, &source, sizeof source);
  choice.b = choice.b ? choice.a : NULL;
  return choice;
}

bool hole_nest(Problem *problem, Hole *hole, const GArray *pool, const Synthesis *synthesis) {
  if (hole->leaf->type->kind != TYPE_INTEGER || hole->is_ignored) return false;
  g_autoptr(Grammar) grammar = grammar_new(problem->terms);
  const Choice before = hole->chosen;
  hole->chosen.term = hole->variable;
  Nester nester = {
      problem, hole, grammar, synthesis->budget,
      .claim = problem_fill_chosen(problem, term_and(problem->terms, problem->admits, problem->agrees))};
  fill_grammar(&nester, pool);
  const bool is_found = synthesize(synthesis, guess, &nester) == ANSWER_YES;
  hole->chosen = is_found ? joined(&nester) : before;
  return is_found;
}
