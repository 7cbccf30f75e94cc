/* Shows that a loop which induction replaces comes to an end. */
#include "binary/paths/induction_private.h"

static bool cannot_hold(const Iteration *iteration, Term condition) {
  return solver_may_hold(iteration->after->world->solver, iteration->after->path, condition, NULL) ==
         ANSWER_NO;
}

/* Whether the measure falls in every iteration, and does not start at the count's largest value. */
static bool falls(const Induction *induction, const Iteration *iteration, Term measure) {
  Terms *terms = induction->terms;
  const unsigned width = term_width(terms, measure), count_width = term_width(terms, induction->count);
  if (width > count_width) return false;
  const Term first = induction_values(induction, measure, NULL),
             next = induction_values(induction, measure, iteration->after);
  const Term has_full_range =
      width < count_width ? term_truth(terms, false) : term_with(terms, OP_EQ, first, UINT64_MAX);
  return cannot_hold(iteration, term_or(terms, term_binary(terms, OP_ULE, measure, next), has_full_range));
}

static bool value_moves_one_way(const Induction *induction, const Iteration *iteration, Term goes_on) {
  Terms *terms = induction->terms;
  for (size_t i = 0; i < induction->varying->len; i++) {
    const Varying *varying = &g_array_index(induction->varying, Varying, i);
    if (varying->guess == GUESS_FREE && varying->home <= IN_MEMORY &&
        term_depends_on(terms, goes_on, varying->unknown) &&
        (falls(induction, iteration, varying->unknown) ||
         falls(induction, iteration, term_not(terms, varying->unknown))))
      return true;
  }
  return false;
}

/* For two values that an invariant keeps in order, such as the ends of a search's interval. */
static bool gap_closes(const Induction *induction, const Iteration *iteration) {
  Terms *terms = induction->terms;
  for (size_t i = 0; i < induction->lemmas->len; i++) {
    const Term holds = g_array_index(induction->lemmas, Lemma, i).holds;
    const bool is_negated = term_operation(terms, holds) == OP_NOT;
    const Term order = is_negated ? term_operand(terms, holds, 0) : holds;
    if (term_operation(terms, order) != OP_ULT && term_operation(terms, order) != OP_SLT) continue;
    const Term low = term_operand(terms, order, is_negated), high = term_operand(terms, order, !is_negated);
    if (induction_is_unknown(induction, low) && induction_is_unknown(induction, high) &&
        falls(induction, iteration, term_sub(terms, high, low)))
      return true;
  }
  return false;
}

bool induction_ends(const Induction *induction, const Iteration *iteration) {
  if (induction->search->is_probe) return true;
  const World *world = induction->start->world;
  const Term goes_on = path_since(world->solver, iteration->after->path, iteration->path);
  if (cannot_hold(iteration, term_with(world->terms, OP_EQ, induction->count, UINT64_MAX - 1)) ||
      value_moves_one_way(induction, iteration, goes_on) || gap_closes(induction, iteration))
    return true;
  if (!induction_polls(induction, iteration, goes_on)) return false;
  g_autofree char *place = process_describe(world->process, induction->start->machine->pc);
  g_autofree char *sentence =
      g_strdup_printf("the loop at %s, which polls a device, ends%s", place,
                      term_width(world->terms, induction->count) < 64 ? " in under 2^32 rounds" : "");
  search_note_assumption(induction->search, sentence);
  return true;
}
