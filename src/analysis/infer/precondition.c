#include "analysis/infer/precondition.h"
#include "analysis/infer/ranges.h"
#include "base/containers.h"

enum { FEW_SAMPLES = 24 };
static const double EXACT_SHARE = 0.4;
static const char BY_ACCIDENT[] = "the extent of the table that it reads is unknown, so part of this range "
                                  "may hold only because of the bytes beside it";

GPtrArray *texts_new(Arena *arena) { return arena_list(arena); }

const char *clauses_text(const char *keyword, const GPtrArray *predicates, Arena *arena) {
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < predicates->len; i++)
    g_string_append_printf(text, "%s %s; ", keyword, (const char *)predicates->pdata[i]);
  return arena_adopt(arena, g_string_free(text, false), g_free);
}

Goal goal_of(const Study *study, Term wanted, Term allowed) {
  const Summary *summary = study->summary;
  return (Goal){wanted, summary->is_stuck ? allowed : term_or(study->terms, allowed, summary->unexplored),
                NULL};
}

static size_t find_for_table(const Study *study, Goal goal, Budget *budget, Precondition *found,
                             size_t room) {
  Terms *terms = study->terms;
  Budget share = budget_share(budget, 0.5);
  bool is_guess;
  const Phrase natural = ranges_natural(study, goal.allowed, &share, &is_guess);
  if (!natural.text) return 0;
  const bool suffices = study_proves(study, term_implies(terms, natural.term, goal.allowed), &share);
  if (!suffices) study_sample(study, term_and(terms, natural.term, goal.wanted), FEW_SAMPLES, &share);
  found[0] = (Precondition){
      .phrase =
          suffices ? natural : ranges_widest(study, term_and(terms, natural.term, goal.allowed), &share),
      .guesses_extent = is_guess};
  const size_t count = found[0].phrase.text != NULL;
  if (count == room || !is_guess) return count;
  found[count] = (Precondition){ranges_widest(study, goal.allowed, budget), BY_ACCIDENT, true};
  return count +
         (found[count].phrase.text && (!count || !g_str_equal(found[0].phrase.text, found[1].phrase.text)));
}

size_t preconditions_find(const Study *study, Goal goal, Budget *budget, Precondition *found, size_t room) {
  Budget share = budget_share(budget, EXACT_SHARE);
  if (study_may_hold(study, goal.wanted, &share, NULL) != ANSWER_YES) return 0;
  const size_t count = find_for_table(study, goal, budget, found, room);
  if (count) return count;
  found[0] = (Precondition){.phrase = condition_exact(study, goal, &share)};
  if (!found[0].phrase.text) found[0].phrase = condition_sufficient(study, goal, budget);
  return found[0].phrase.text != NULL;
}

/* Moves each input in turn as near to zero as the formula lets it. */
static const char *describe_shrunk(const Study *study, Term formula, const Model *example) {
  g_autoptr(Model) shrunk = model_copy(example);
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    const Sweep sweep = {input, formula, quantity_rank(input, 0),
                         quantity_rank(input, model_word(shrunk, input->term))};
    uint64_t rank;
    if (quantity_is_integer(input) && sweep_guess(study, sweep, shrunk, &rank))
      sample_assign(study->terms, shrunk, input->source, quantity_word(input, rank));
  }
  return study_describe(study, shrunk);
}

/* Where the call may be right although no goal wants it: it was not followed, or need not end. */
static Term may_be_right(const Study *study) {
  Terms *terms = study->terms;
  const Clause *terminates = study->contract->terminates;
  Term any = study->summary->unexplored;
  FOR_EACH (const Fate, fate, study->summary->found->fates)
    if (terminates && fate->never_returns)
      any = term_or(terms, any,
                    term_and(terms, path_since(study->solver, fate->path, study->path),
                             term_not(terms, call_before(study->call, terminates->holds))));
  return any;
}

void precondition_rate(const Study *study, Goal goal, Phrase precondition, Budget *budget, json_t *object) {
  Terms *terms = study->terms;
  const Term refused = term_not(terms, precondition.term), excluded = term_and(terms, goal.wanted, refused);
  const Answer excludes = study_may_hold(study, excluded, budget, NULL);
  if (excludes == ANSWER_YES && !study_plainest(study, excluded))
    study_sample(study, excluded, FEW_SAMPLES, budget);
  const Model *example = excludes == ANSWER_YES ? study_plainest(study, excluded) : NULL;
  const bool is_weakest =
      excludes == ANSWER_NO &&
      study_may_hold(study, term_and(terms, may_be_right(study), refused), budget, NULL) == ANSWER_NO;
  json_object_set_new(object, "weakest", example || is_weakest ? json_boolean(is_weakest) : json_null());
  if (example)
    json_object_set_new(object, "excludes", result_text("%s", describe_shrunk(study, excluded, example)));
}
