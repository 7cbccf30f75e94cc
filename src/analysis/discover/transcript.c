/* An output as the formula that the code computes, for when no simpler one was found. */
#include "analysis/discover/discover_private.h"
#include "contract/print.h"

enum { LONGEST_TRANSCRIPT = 200, MOST_CHOICES = 16 };

typedef struct {
  const Study *study;
  Term premise;
  Budget *budget;
  Substitution *settled;
  unsigned choices_left;
} Pruning;

static bool settle_choice(void *context, Term term) {
  Pruning *pruning = context;
  Terms *terms = pruning->study->terms;
  if (term_operation(terms, term) != OP_ITE || !pruning->choices_left) return true;
  pruning->choices_left--;
  const Term condition = term_operand(terms, term, 0);
  for (int value = 0; value <= 1; value++)
    if (study_proves(
            pruning->study,
            term_implies(terms, pruning->premise, term_with(terms, OP_EQ, condition, (uint64_t)value)),
            pruning->budget))
      substitution_add(pruning->settled, condition, term_truth(terms, value));
  return true;
}

static Phrase proved_equation(const Study *study, const Quantity *output, Phrase premise, const char *value,
                              Budget *budget) {
  const Phrase guarantee =
      study_guarantee(study, "%s%s%s == %s", premise.text ? premise.text : "", premise.text ? " ==> " : "",
                      output->text, text_operand(study->arena, value, "?&|^<>="));
  return guarantee.text &&
                 study_proves(study, term_implies(study->terms, study->summary->returns, guarantee.term),
                              budget)
             ? guarantee
             : NO_PHRASE;
}

/* The code's own formula, without the branches that the premise rules out, if that is short. */
static Phrase transcript(const Study *study, const Quantity *output, Phrase premise, Budget *budget) {
  const Term considered =
      premise.text ? term_and(study->terms, premise.term, study->summary->returns) : study->summary->returns;
  Budget share = budget_share(budget, 0.3);
  g_autoptr(Substitution) settled = substitution_new(study->terms, NULL, NULL);
  term_visit(study->terms, output->term, settle_choice,
             &(Pruning){study, considered, &share, settled, MOST_CHOICES});
  g_autofree char *value = print_expression(study->terms, study->contract,
                                            substitution_apply(settled, output->term), output->type);
  /* Frama-C takes no equivalence inside a term. */
  if (!value || strlen(value) > LONGEST_TRANSCRIPT || strstr(value, "<==>")) return NO_PHRASE;
  /* The printer guards each division against zero, which the precondition has usually ruled out. */
  g_autoptr(GRegex) guard = g_regex_new("\\w+ != 0 \\? ([^?:]*[/%][^?:]*) : -?\\w+", 0, 0, NULL);
  g_autofree char *unguarded = g_regex_replace(guard, value, -1, 0, "\\1", 0, NULL);
  const char *const wordings[] = {unguarded, value, arena_printf(study->arena, "\\old(%s)", value)};
  Phrase guarantee = NO_PHRASE;
  for (size_t i = g_str_equal(unguarded, value); i < G_N_ELEMENTS(wordings) && !guarantee.text; i++)
    guarantee = proved_equation(study, output, premise, wordings[i], budget);
  return guarantee;
}

/* ACSL computes with real numbers, which says nothing of infinities and NaNs. */
static Phrase all_finite(const Study *study, const Quantity *output) {
  Phrase all = NO_PHRASE;
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    if (quantity_is_float(input) && study_mentions(study, output->term, input))
      all = condition_and(study, all,
                          study_guarantee(study, "\\is_finite(%s)", quantity_old_text(input, study->arena)));
  }
  const Phrase is_finite =
      quantity_is_float(output) ? study_guarantee(study, "\\is_finite(%s)", output->text) : NO_PHRASE;
  return condition_and(study, all, is_finite);
}

/* Where the loader put things this time is no part of a contract. */
static bool mentions_placement(const Study *study, Term term) {
  g_autoptr(GArray) constants = g_array_new(false, false, sizeof(int64_t));
  constants_collect(study->terms, term, constants);
  const World *world = study->call->world;
  for (size_t i = 0; i < constants->len; i++) {
    const uint64_t address = (uint64_t)g_array_index(constants, int64_t, i) & word_mask(world->width);
    if (address >= PAGE_BYTES && extents_find(world->reserved, address)) return true;
  }
  return false;
}

bool transcript_add(const Study *study, const Quantity *output, Draft *draft, Budget *budget) {
  if (quantity_is_pointer(output) && mentions_placement(study, output->term)) return false;
  const Phrase premise = all_finite(study, output);
  Budget share = budget_share(budget, 0.5);
  const Phrase always = transcript(study, output, NO_PHRASE, &share),
               guarantee = always.text || !premise.text ? always : transcript(study, output, premise, budget);
  if (guarantee.text) g_ptr_array_add(draft->ensures, arena_string(draft->arena, guarantee.text));
  return always.text;
}
