#include "analysis/infer/expression.h"
#include "analysis/infer/infer_private.h"
#include "analysis/infer/ranges.h"
#include "contract/print.h"
#include <string.h>

enum {
  CLASS_SAMPLES = 48,
  FIRST_EXAMPLES = 12,
  GAUGES = 48,
  BUILT_IN_COST = 7,
  BAND_COST = 5,
  MOST_BANDS = 16,
  WIDEST_BAND = 1 << 16,
  GRAMMAR_COST = 24,
  BUILT_IN_UNITS = 100000,
  GRAMMAR_UNITS = 5000000
};

Term goal_claim(Terms *terms, const Goal *goal, Term condition) {
  if (term_same(goal->wanted, goal->allowed)) return term_equal(terms, condition, goal->wanted);
  return term_ite(terms, condition, goal->allowed, term_not(terms, goal->wanted));
}

const char *text_operand(Arena *arena, const char *text, const char *looser) {
  int depth = 0;
  for (const char *at = text; *at; at++) {
    at += *at == '\'' && at[1] && at[2] == '\'' ? 2 : 0;
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    const bool is_arrow = *at == '>' && at > text && at[-1] == '-';
    if (!depth && !is_arrow &&
        (strchr(looser, *at) || g_str_has_prefix(at, "||") || g_str_has_prefix(at, "==>") ||
         g_str_has_prefix(at, "^^")))
      return arena_printf(arena, "(%s)", text);
  }
  return text;
}

Phrase condition_and(const Study *study, Phrase a, Phrase b) {
  if (!a.text || g_str_equal(a.text, "\\true")) return b.text ? b : a;
  if (!b.text || g_str_equal(b.text, "\\true")) return a;
  return (Phrase){arena_printf(study->arena, "%s && %s", condition_operand(study->arena, a.text),
                               condition_operand(study->arena, b.text)),
                  term_and(study->terms, a.term, b.term)};
}

/* A search of a grammar for an exact condition, or for the one that admits most of the good examples. */
typedef struct {
  const Study *study;
  const Goal *goal;
  const Grammar *grammar;
  const Synthesis *synthesis;
  bool is_exact;
  GByteArray *is_good; /* for each example */
  size_t most_admitted;
  unsigned bands_tried; /* wide ones would creep outward, an example at a time */
  Phrase guess;
} GrammarSearch;

static Term claim_of(const GrammarSearch *search, Term condition) {
  Terms *terms = search->study->terms;
  return search->is_exact ? goal_claim(terms, search->goal, condition)
                          : term_implies(terms, condition, search->goal->allowed);
}

static Phrase phrase_of(const GrammarSearch *search, const Candidate *candidate) {
  const Study *study = search->study;
  if (!search->goal->grammar)
    return study_condition(study, "%s", expression_text(candidate, BINDS_LOOSELY, study->arena));
  g_autofree char *text =
      print_predicate(study->terms, study->contract, candidate_term(study->terms, candidate));
  return text ? study_condition(study, "%s", text) : NO_PHRASE;
}

/* "lo <= VALUE <= hi", if no bad example's value lies among the good ones'. The bounds need not be in the
 * grammar. */
static Phrase band_of(const GrammarSearch *search, const Candidate *value) {
  int64_t least = INT64_MAX, most = INT64_MIN;
  for (size_t i = 0; i < search->is_good->len; i++) {
    if (!search->is_good->data[i]) continue;
    least = MIN(least, (int64_t)value->values[i]);
    most = MAX(most, (int64_t)value->values[i]);
  }
  bool has_below = false, has_above = false;
  for (size_t i = 0; i < search->is_good->len; i++) {
    const int64_t each = (int64_t)value->values[i];
    if (!search->is_good->data[i] && each >= least && each <= most) return NO_PHRASE;
    has_below |= each < least;
    has_above |= each > most;
  }
  const Study *study = search->study;
  const char *text = expression_text(value, BINDS_AS_SUM, study->arena);
  if (least < -WIDEST_BAND || most > WIDEST_BAND) return NO_PHRASE;
  if (least >= most)
    return least == most ? study_condition(study, "%s == %" G_GINT64_FORMAT, text, least) : NO_PHRASE;
  if (has_below && has_above)
    return study_condition(study, "%" G_GINT64_FORMAT " <= %s <= %" G_GINT64_FORMAT, least, text, most);
  return study_condition(study, "%s %s %" G_GINT64_FORMAT, text,
                         has_above ? "<=" : ">=", has_above ? most : least);
}

static bool consider_band(GrammarSearch *search, const Candidate *value) {
  if (search->goal->grammar || !search->is_exact || value->cost > BAND_COST || !value->production->arity ||
      search->bands_tried == MOST_BANDS)
    return false;
  const Phrase band = band_of(search, value);
  for (size_t i = 0; band.text && i < search->is_good->len; i++)
    if (model_word(search->synthesis->examples->pdata[i], band.term) != search->is_good->data[i])
      return false;
  if (!band.text) return false;
  search->guess = band;
  search->most_admitted = 1;
  search->bands_tried++;
  return true;
}

static bool consider(void *context, const Candidate *candidate) {
  GrammarSearch *search = context;
  if (candidate->production->head.index) return consider_band(search, candidate);
  size_t admitted = 0;
  for (size_t i = search->is_good->len; i--;) {
    if (candidate->values[i] != search->is_good->data[i] && (search->is_exact || candidate->values[i]))
      return false;
    admitted += candidate->values[i];
  }
  const Phrase phrase = admitted > search->most_admitted ? phrase_of(search, candidate) : NO_PHRASE;
  for (size_t i = 0; phrase.text && i < search->is_good->len; i++)
    if (model_word(search->synthesis->examples->pdata[i], phrase.term) != candidate->values[i]) return false;
  if (!phrase.text) return false;
  search->guess = phrase;
  search->most_admitted = admitted;
  return search->is_exact;
}

static Answer guess_from_grammar(void *context, const GPtrArray *examples, Term *claim) {
  GrammarSearch *search = context;
  for (size_t i = search->is_good->len; i < examples->len; i++)
    g_byte_array_append(search->is_good,
                        &(uint8_t){model_satisfies(examples->pdata[i], search->goal->wanted)}, 1);
  search->most_admitted = 0;
  Budget round = budget_share(search->synthesis->budget, search->is_exact ? 1 : 0.25);
  Budget capped =
      budget_capped(&round, search->goal->grammar && search->is_exact ? GRAMMAR_UNITS : BUILT_IN_UNITS);
  grammar_enumerate(&(Enumeration){search->grammar, examples,
                                   search->goal->grammar ? GRAMMAR_COST : BUILT_IN_COST, &capped, consider,
                                   search});
  if (!search->most_admitted) return ANSWER_NO;
  *claim = claim_of(search, search->guess.term);
  return ANSWER_YES;
}

static void add_examples(const Synthesis *synthesis, const Study *study, Term formula, size_t count) {
  g_autoptr(GPtrArray) samples = study_samples_where(study, formula);
  for (size_t i = 0; i < MIN(samples->len, count); i++)
    g_ptr_array_add(synthesis->examples, model_copy(samples->pdata[i]));
}

static Phrase search_grammar(const Study *study, const Goal *goal, bool is_exact, Budget *budget) {
  const Synthesis synthesis = study_synthesis(study, term_truth(study->terms, true), budget);
  add_examples(&synthesis, study, goal->wanted, is_exact ? FIRST_EXAMPLES : GAUGES);
  add_examples(&synthesis, study, term_not(study->terms, goal->allowed), FIRST_EXAMPLES);
  g_autoptr(GByteArray) is_good = g_byte_array_new();
  GrammarSearch search = {.study = study,
                          .goal = goal,
                          .synthesis = &synthesis,
                          .is_exact = is_exact,
                          .is_good = is_good,
                          .grammar = goal->grammar ? goal->grammar
                                                   : expression_grammar(study, EXPRESSIONS_OF_TRUTH,
                                                                        goal->allowed, study->constants)};
  return synthesize(&synthesis, guess_from_grammar, &search) == ANSWER_YES ? search.guess : NO_PHRASE;
}

static void sample_class(const Study *study, Term formula, Budget *budget) {
  Budget share = budget_share(budget, 0.25);
  if (study_count(study, formula) < CLASS_SAMPLES) study_sample(study, formula, CLASS_SAMPLES, &share);
}

static Phrase ranges_of_sole_input(const Study *study, const Goal *goal, Budget *budget) {
  const Quantity *sole = NULL;
  for (size_t i = 0; i < study->inputs->len; i++) {
    if (quantity_is_pointer(study_input(study, i)) ||
        !study_mentions(study, goal->allowed, study_input(study, i)))
      continue;
    if (sole) return NO_PHRASE;
    sole = study_input(study, i);
  }
  const Phrase ranges = sole ? ranges_between(study, sole, goal->wanted, goal->allowed, budget) : NO_PHRASE;
  return ranges.text && study_proves(study, goal_claim(study->terms, goal, ranges.term), budget) ? ranges
                                                                                                 : NO_PHRASE;
}

Phrase condition_exact(const Study *study, Goal goal, Budget *budget) {
  Budget share = budget_share(budget, 0.3);
  if (study_proves(study, goal.allowed, &share)) return study_condition(study, "\\true");
  share = budget_share(budget, 0.3);
  Phrase found = ranges_of_sole_input(study, &goal, &share);
  if (found.text) return found;
  sample_class(study, goal.wanted, budget);
  sample_class(study, term_not(study->terms, goal.allowed), budget);
  share = budget_share(budget, 0.6);
  found = cover_exactly(study, &goal, atoms_for(study, &goal), &share);
  return found.text ? found : search_grammar(study, &goal, true, budget);
}

static size_t admitted_by(const Study *study, const Goal *goal, Phrase condition) {
  return condition.text ? study_count(study, term_and(study->terms, goal->wanted, condition.term)) : 0;
}

Phrase condition_sufficient(const Study *study, Goal goal, Budget *budget) {
  sample_class(study, goal.wanted, budget);
  Budget share = budget_share(budget, 0.75);
  Phrase best = cover_partly(study, &goal, atoms_for(study, &goal), &share);
  share = budget_share(budget, goal.grammar ? 0.3 : 1);
  const Phrase ranges = ranges_widest(study, goal.allowed, &share);
  if (admitted_by(study, &goal, ranges) >= admitted_by(study, &goal, best)) best = ranges;
  const Phrase custom = goal.grammar ? search_grammar(study, &goal, false, budget) : NO_PHRASE;
  if (custom.text && admitted_by(study, &goal, custom) >= admitted_by(study, &goal, best)) best = custom;
  return admitted_by(study, &goal, best) ? best : NO_PHRASE;
}
