#include "logic/solver/path_private.h"
#include "logic/solver/simplify_private.h"

enum { UNROLLED_VALUE = 64, UNROLLED_NESTED_VALUE = 12 };

/* A conjunct, as the statement that `subject` equals something older or constant. */
typedef struct {
  Term subject, value;
} Equation;

/* The line as a multiple of a power of two, plus the low bits that are known. */
static Term realigned(Terms *terms, const Line *line) {
  const unsigned width = line->node->width;
  const unsigned known = (unsigned)word_apply(OP_CTZ, 64, ~(line->facts.zeros | line->facts.ones), 0);
  if (!known || known >= width) return line->term;
  const Term aligned = term_concat(terms, term_extract(terms, line->term, known, width - known),
                                   term_constant(terms, known, 0));
  return term_with(terms, OP_ADD, aligned, line->facts.ones & word_mask(known));
}

/* The line as an extension of its low bits, if its facts leave a good part of it unused. */
static Term narrowed(Terms *terms, const Line *line) {
  const unsigned width = line->node->width;
  const Range range = line->facts.as_signed;
  if (facts_are_exact(&line->facts)) return term_integer(terms, width, range.least);
  const bool is_signed = range.least < 0;
  const unsigned needed = integer_bits(MAX(range.most, ~range.least)) + is_signed;
  if (!range_is_bounded(range) || needed > width / 2) return realigned(terms, line);
  return term_resize(terms, term_extract(terms, line->term, 0, needed), width, is_signed);
}

/* A binder whose value is known to be small, as a choice among the indices. It is equal to the binder
 * wherever it is no more than `most`. */
static Term unrolled(Terms *terms, Term binder, uint64_t most) {
  const Term count = term_operand(terms, binder, 1);
  const unsigned width = term_width(terms, binder), narrow = integer_bits(most + 1);
  Term value = term_constant(terms, narrow, most + 1);
  for (uint64_t i = most + 1; i--;) {
    const Term index = term_constant(terms, width, i);
    const Term ends = term_or(terms, term_equal(terms, count, index), binder_body_at(terms, binder, index));
    value = term_ite(terms, ends, term_constant(terms, narrow, i), value);
  }
  return value;
}

/* As where one scan begins at the end of another. Unrolling those multiplies their lengths. */
static bool binders_nest(const Outline *outline) {
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++)
    if (line->node->operation == OP_FIRST &&
        node_of(outline->terms, line->node->operands[2])->contents & HAS_BINDER)
      return true;
  return false;
}

/* Returns the conjunction that says which binders are small.  */
static Term unroll_binders(const Outline *outline, Substitution *substitution) {
  Terms *terms = outline->terms;
  Term premises = term_truth(terms, true);
  const Integer longest = binders_nest(outline) ? UNROLLED_NESTED_VALUE : UNROLLED_VALUE;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const Integer most = line->facts.as_unsigned.most;
    if (line->node->operation != OP_FIRST || most > longest) continue;
    const Term value = unrolled(terms, line->term, (uint64_t)most);
    premises = term_and(terms, premises, term_with(terms, OP_ULE, value, (uint64_t)most));
    substitution_add(substitution, line->term, term_resize(terms, value, line->node->width, false));
  }
  return premises;
}

/* The formula, with the conditions of choices that it settles as further conjuncts. */
static Term with_settled_conditions(const Outline *outline) {
  Terms *terms = outline->terms;
  Term all = outline->lines[outline->formula].term;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const Line *condition = &outline->lines[line->operands[0]];
    if (line->node->operation != OP_ITE || !facts_are_exact(&condition->facts)) continue;
    const Term settled = condition->facts.ones ? condition->term : term_not(terms, condition->term);
    all = node_keep(terms, node_shape(OP_AND, 1, all, settled, NO_TERM, 0));
  }
  return all;
}

static bool is_input(const Outline *outline, const Line *line) {
  if (line->node->operation == OP_EXTRACT) line = &outline->lines[line->operands[0]];
  return line->node->operation == OP_VARIABLE && line->node->width > 1;
}

/* Returns the conjunction that says which inputs are narrow, and lists the conjuncts with those narrowed. */
static Term narrow_inputs(const Outline *outline, GArray *conjuncts) {
  Terms *terms = outline->terms;
  Term premises = term_truth(terms, true);
  g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
  g_autofree bool *is_narrowed = g_new0(bool, outline->count);
  for (uint32_t i = 0; i < outline->count; i++) {
    const Line *line = &outline->lines[i];
    if (!is_input(outline, line) || (!line->is_leaf && is_narrowed[line->operands[0]])) continue;
    const Term narrow = narrowed(terms, line);
    if (term_same(narrow, line->term)) continue;
    is_narrowed[i] = true;
    substitution_add(substitution, line->term, narrow);
    premises = term_and(terms, premises, term_equal(terms, line->term, narrow));
  }

  g_autoptr(Substitution) unrolling = substitution_new(terms, NULL, NULL);
  const Term are_small = unroll_binders(outline, unrolling);
  const Term formula =
      term_and(terms, are_small, substitution_apply(unrolling, with_settled_conditions(outline)));
  list_conjuncts(terms, substitution_apply(substitution, formula), conjuncts);
  return premises;
}

static Equation equation_of(Terms *terms, Term conjunct) {
  const Node *node = node_of(terms, conjunct);
  if (node->operation == OP_NOT) return (Equation){node->operands[0], term_truth(terms, false)};
  if (node->operation != OP_EQ) return (Equation){conjunct, term_truth(terms, true)};
  const Term a = node->operands[0], b = node->operands[1];
  if (term_operation(terms, b) == OP_CONSTANT) return (Equation){a, b};
  return a.id > b.id ? (Equation){a, b} : (Equation){b, a};
}

static int compare_subjects(const void *a, const void *b) {
  return (int)((const Equation *)a)->subject.id - (int)((const Equation *)b)->subject.id;
}

/* The term with its operands replaced, but not itself. */
static Term apply_within(Terms *terms, Substitution *substitution, Term term) {
  const Node *node = node_of(terms, term);
  Term operands[3] = {0};
  for (unsigned i = 0; i < node->arity; i++)
    operands[i] = substitution_apply(substitution, node->operands[i]);
  return memcmp(operands, node->operands, sizeof operands) ? node_rebuild(terms, node, operands) : term;
}

/* Equations are taken oldest subject first, and each is rewritten only by those before it. So the new ones
 * imply the old ones, one after another. */
Term simplify(const Outline *outline) {
  Terms *terms = outline->terms;
  g_autoptr(GArray) conjuncts = g_array_new(false, false, sizeof(Term));
  Term all = narrow_inputs(outline, conjuncts);
  g_autofree Equation *equations = g_new(Equation, conjuncts->len + 1);
  for (size_t i = 0; i < conjuncts->len; i++)
    equations[i] = equation_of(terms, g_array_index(conjuncts, Term, i));
  qsort(equations, conjuncts->len, sizeof *equations, compare_subjects);

  g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
  for (const Equation *equation = equations; equation < equations + conjuncts->len; equation++) {
    const bool is_repeated = equation > equations && term_same(equation->subject, equation[-1].subject);
    const Term subject = is_repeated ? substitution_apply(substitution, equation->subject)
                                     : apply_within(terms, substitution, equation->subject);
    const Term value = substitution_apply(substitution, equation->value);
    all = term_and(terms, all, term_equal(terms, subject, value));
    if (!is_repeated && term_operation(terms, equation->subject) != OP_CONSTANT)
      substitution_add(substitution, equation->subject,
                       term_operation(terms, subject) == OP_CONSTANT ? subject : value);
  }
  return all;
}
