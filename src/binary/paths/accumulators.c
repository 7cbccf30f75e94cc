/* Candidates for an invariant that ties a running value to all the elements passed so far: an extreme, its
 * place, or a union of bits. */
#include "binary/paths/induction_private.h"

enum { MOST_ELEMENTS = 2 };

typedef struct {
  Induction *induction;
  const Varying *varying;
  unsigned elements;
} Accumulation;

static bool is_element(const Induction *induction, Term term) {
  return !induction_is_local(induction, term) && induction_sources(induction, term).memory;
}

static bool is_running(const Accumulation *accumulation, Term term) {
  const Terms *terms = accumulation->induction->terms;
  return term_depends_on(terms, term, accumulation->varying->unknown) &&
         !term_depends_on(terms, term, accumulation->induction->count);
}

static void propose_extreme(Induction *induction, Operation less, Term running, Term element) {
  Terms *terms = induction->terms;
  const Term bounds[] = {term_not(terms, term_binary(terms, less, running, element)),
                         term_not(terms, term_binary(terms, less, element, running))};
  for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
    lemmas_propose(induction, induction_always(induction, bounds[i]), NO_TERM);
  const Term initial = induction_values(induction, running, NULL);
  lemmas_propose(induction, term_not(terms, term_binary(terms, less, running, initial)), NO_TERM);
  lemmas_propose(induction, term_not(terms, term_binary(terms, less, initial, running)), NO_TERM);
  if (induction_sources(induction, running).memory) return;
  const Term is_none = induction_always(induction, term_not(terms, term_equal(terms, running, element)));
  lemmas_propose(induction, term_implies(terms, is_none, term_equal(terms, running, initial)), NO_TERM);
}

static void propose_union(Induction *induction, Term running, Term element) {
  Terms *terms = induction->terms;
  const Term all_clear =
      term_and(terms, term_with(terms, OP_EQ, induction_values(induction, running, NULL), 0),
               induction_always(induction, term_with(terms, OP_EQ, element, 0)));
  lemmas_propose(induction, term_equal(terms, term_with(terms, OP_EQ, running, 0), all_clear), NO_TERM);
}

static bool propose_from_step(void *context, Term term) {
  Accumulation *accumulation = context;
  Induction *induction = accumulation->induction;
  Terms *terms = induction->terms;
  const Operation operation = term_operation(terms, term);
  if (!term_depends_on(terms, term, accumulation->varying->unknown)) return false;
  if (operation != OP_ULT && operation != OP_SLT && (operation != OP_OR || term_width(terms, term) == 1))
    return true;
  for (unsigned side = 0; side < 2; side++) {
    const Term running = term_operand(terms, term, side), element = term_operand(terms, term, !side);
    if (!is_running(accumulation, running) || !is_element(induction, element) ||
        accumulation->elements++ >= MOST_ELEMENTS)
      continue;
    if (operation == OP_OR)
      propose_union(induction, running, element);
    else
      propose_extreme(induction, operation, running, element);
  }
  return true;
}

void accumulators_guess(Induction *induction, const Varying *varying, Term next) {
  term_visit(induction->terms, next, propose_from_step, &(Accumulation){induction, varying, 0});
}
