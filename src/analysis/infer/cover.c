/* Combines atoms into a condition that separates good examples from bad ones. That is a covering problem:
 * each bad example must be ruled out by one of a few factors, each an atom or the disjunction of two. */
#include "analysis/infer/infer_private.h"
#include "analysis/infer/ranges.h"
#include "logic/term/range.h"

enum {
  MOST_EXAMPLES = 128,
  MOST_FACTORS = 5,
  MOST_COST = 48,
  MOST_STEPS = 40000,
  STEPS_PER_UNIT = 50,
  GAIN_PER_EXAMPLE = 4
};

typedef Natural ExampleSet;

typedef struct {
  size_t atoms[2];      /* equal for a single one */
  ExampleSet good, bad; /* the examples that it lets through */
  unsigned cost;
} Factor;

typedef struct {
  Factor factors[MOST_FACTORS];
  size_t count;
  int score;
} Cover;

typedef struct {
  const Study *study;
  const Goal *goal;
  const GArray *atoms;
  Budget *budget;
  bool is_exact;
  ExampleSet *on_good, *on_bad; /* for each atom */
  size_t good_count, bad_count, examples_seen;
  GArray *factors;
  Cover best;
  unsigned steps;
  Phrase guess;
} Learner;

static int size_of(ExampleSet set) {
  return __builtin_popcountll((uint64_t)set) + __builtin_popcountll((uint64_t)(set >> 64));
}
static ExampleSet all_of(size_t count) { return count ? ~(ExampleSet)0 >> (MOST_EXAMPLES - count) : 0; }
static const Atom *atom_at(const Learner *learner, size_t position) {
  return &g_array_index(learner->atoms, Atom, position);
}

static bool add_example(Learner *learner, const Model *example) {
  const bool is_good = model_satisfies(example, learner->goal->wanted);
  size_t *count = is_good ? &learner->good_count : &learner->bad_count;
  if (*count == MOST_EXAMPLES) return false;
  for (size_t i = 0; i < learner->atoms->len; i++)
    (is_good ? learner->on_good : learner->on_bad)[i] |=
        (ExampleSet)model_satisfies(example, atom_at(learner, i)->phrase.term) << *count;
  ++*count;
  budget_spend(learner->budget, learner->atoms->len / 4);
  return true;
}

static int by_strength(const void *first, const void *second) {
  const Factor *a = first, *b = second;
  if (size_of(a->bad) != size_of(b->bad)) return size_of(a->bad) - size_of(b->bad);
  if (a->bad != b->bad) return a->bad < b->bad ? -1 : 1;
  return size_of(a->good) != size_of(b->good) ? size_of(b->good) - size_of(a->good)
                                              : (int)a->cost - (int)b->cost;
}

/* The dual view learns the negation of the goal, and so gives a disjunction of conjunctions. */
static void list_factors(Learner *learner, bool is_dual) {
  const ExampleSet *on_good = is_dual ? learner->on_bad : learner->on_good,
                   *on_bad = is_dual ? learner->on_good : learner->on_bad;
  const ExampleSet good = all_of(is_dual ? learner->bad_count : learner->good_count),
                   bad = all_of(is_dual ? learner->good_count : learner->bad_count);
  g_autoptr(GArray) all = g_array_new(false, false, sizeof(Factor));
  for (size_t i = 0; i < learner->atoms->len; i++)
    for (size_t j = i; j < (learner->is_exact && on_good[i] != good ? learner->atoms->len : i + 1); j++) {
      const Factor factor = {{i, j},
                             on_good[i] | on_good[j],
                             on_bad[i] | on_bad[j],
                             atom_at(learner, i)->cost + (i == j ? 0 : atom_at(learner, j)->cost + 1)};
      if (factor.bad != bad &&
          (learner->is_exact ? factor.good == good && (i == j || on_good[j] != good) : factor.good != 0))
        g_array_append_val(all, factor);
    }
  budget_spend(learner->budget, all->len + learner->atoms->len);
  g_array_sort(all, by_strength);
  g_array_set_size(learner->factors, 0);
  for (const Factor *factor = (const Factor *)all->data, *kept = NULL;
       factor < (const Factor *)all->data + all->len; factor++)
    if (!kept || kept->bad != factor->bad || factor->good & ~kept->good)
      g_array_append_vals(learner->factors, kept = factor, 1);
}

/* Branches on the factors that rule out the first bad example left. */
static void search(Learner *learner, Cover *cover, ExampleSet good, ExampleSet bad, unsigned cost,
                   size_t room) {
  cover->score = (learner->is_exact ? 0 : GAIN_PER_EXAMPLE * size_of(good)) - (int)cost;
  if (cover->score <= learner->best.score || cost > MOST_COST || (!learner->is_exact && !good)) return;
  if (!bad) learner->best = *cover;
  for (size_t i = 0; bad && room && i < learner->factors->len && learner->steps < MOST_STEPS; i++) {
    const Factor *factor = &g_array_index(learner->factors, Factor, i);
    learner->steps++;
    if (factor->bad & (room == 1 ? bad : bad & -bad)) continue;
    cover->factors[cover->count++] = *factor;
    search(learner, cover, good & factor->good, bad & factor->bad, cost + factor->cost, room - 1);
    cover->count--;
  }
}

static bool find_better(Learner *learner, bool is_dual) {
  const int before = learner->best.score;
  list_factors(learner, is_dual);
  for (size_t room = 1; room <= MOST_FACTORS; room++) {
    learner->steps = 0;
    search(learner, &(Cover){.count = 0}, all_of(learner->good_count),
           all_of(is_dual ? learner->good_count : learner->bad_count), 0, room);
    budget_spend(learner->budget, learner->steps / STEPS_PER_UNIT);
  }
  return learner->best.score > before;
}

static bool chains(const Atom *a, const Atom *b) {
  return a != b && a->greater && b->lesser && g_str_equal(a->greater, b->lesser) &&
         !g_ascii_isdigit(*a->greater);
}

/* Joins the atoms by &&, as "lo <= x <= hi" where two of them chain. */
static void append_conjunction(GString *text, const Atom **atoms, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!atoms[i]) continue;
    const Atom *lower = NULL, *upper = NULL;
    for (size_t j = i + 1; j < count && !lower; j++) {
      if (!atoms[j] || !(chains(atoms[i], atoms[j]) || chains(atoms[j], atoms[i]))) continue;
      lower = chains(atoms[i], atoms[j]) ? atoms[i] : atoms[j];
      upper = lower == atoms[i] ? atoms[j] : atoms[i];
      atoms[j] = NULL;
    }
    if (i) g_string_append(text, " && ");
    if (lower)
      g_string_append_printf(text, "%s %s %s %s %s", lower->lesser, lower->order, lower->greater,
                             upper->order, upper->greater);
    else
      g_string_append(text, atoms[i]->phrase.text);
  }
}

static void write_disjunction(const Learner *learner, GString *text) {
  for (const Factor *factor = learner->best.factors; factor < learner->best.factors + learner->best.count;
       factor++) {
    const Atom *atoms[] = {atom_at(learner, atom_at(learner, factor->atoms[0])->opposite),
                           atom_at(learner, atom_at(learner, factor->atoms[1])->opposite)};
    const bool is_pair = atoms[0] != atoms[1], is_nested = is_pair && learner->best.count > 1 &&
                                                           !chains(atoms[0], atoms[1]) &&
                                                           !chains(atoms[1], atoms[0]);
    g_string_append_printf(text, "%s%s", text->len ? " || " : "", is_nested ? "(" : "");
    append_conjunction(text, atoms, is_pair ? 2 : 1);
    g_string_append(text, is_nested ? ")" : "");
  }
}

static int by_position(const void *first, const void *second) {
  return (int)((const Factor *)first)->atoms[0] - (int)((const Factor *)second)->atoms[0];
}

static void write_conjunction(const Learner *learner, GString *text) {
  const Factor *factors = learner->best.factors, *end = factors + learner->best.count;
  const Atom *singles[MOST_FACTORS];
  size_t count = 0;
  for (const Factor *factor = factors; factor < end; factor++)
    if (factor->atoms[0] == factor->atoms[1]) singles[count++] = atom_at(learner, factor->atoms[0]);
  append_conjunction(text, singles, count);
  for (const Factor *factor = factors; factor < end; factor++)
    if (factor->atoms[0] != factor->atoms[1])
      g_string_append_printf(text, learner->best.count > 1 ? "%s(%s || %s)" : "%s%s || %s",
                             text->len ? " && " : "", atom_at(learner, factor->atoms[0])->phrase.text,
                             atom_at(learner, factor->atoms[1])->phrase.text);
}

static Answer guess_cover(void *context, const GPtrArray *examples, Term *claim) {
  Learner *learner = context;
  Terms *terms = learner->study->terms;
  /* A guess that added no example was refuted by an old one: the text does not mean what its atoms do. */
  if (learner->guess.text && learner->examples_seen == examples->len) return ANSWER_NO;
  for (; learner->examples_seen < examples->len; learner->examples_seen++)
    if (!add_example(learner, examples->pdata[learner->examples_seen])) return ANSWER_NO;
  learner->best = (Cover){.score = INT_MIN};
  const bool has_conjunction = find_better(learner, false),
             is_dual = learner->is_exact && find_better(learner, true);
  if (!has_conjunction && !is_dual) return ANSWER_NO;
  qsort(learner->best.factors, learner->best.count, sizeof(Factor), by_position);
  g_autoptr(GString) text = g_string_new(NULL);
  (is_dual ? write_disjunction : write_conjunction)(learner, text);
  learner->guess = study_condition(learner->study, "%s",
                                   text->len ? text->str
                                   : is_dual ? "\\false"
                                             : "\\true");
  if (!learner->guess.text) return ANSWER_NO;
  *claim = learner->is_exact ? goal_claim(terms, learner->goal, learner->guess.term)
                             : term_implies(terms, learner->guess.term, learner->goal->allowed);
  return ANSWER_YES;
}

/* The input that the atom compares with a number, or NULL. */
static const Quantity *bounded_input(const Study *study, const Atom *atom, bool is_upper) {
  const char *name = is_upper ? atom->lesser : atom->greater,
             *bound = is_upper ? atom->greater : atom->lesser;
  for (size_t i = 0; name && strchr("-'0123456789", *bound) && i < study->inputs->len; i++)
    if (quantity_is_integer(study_input(study, i)) && g_str_equal(study_input(study, i)->text, name))
      return study_input(study, i);
  return NULL;
}

/* Moves a constant bound, which only had to fit the examples, as far as the other atoms allow. */
static void loosen(const Learner *learner, Atom *atoms, size_t position, bool is_upper) {
  const Study *study = learner->study;
  const Quantity *input = bounded_input(study, &atoms[position], is_upper);
  const Model *inside = input ? study_plainest(study, learner->guess.term) : NULL;
  if (!inside) return;
  Term forbidden = term_not(study->terms, learner->goal->allowed);
  for (size_t i = 0; i < learner->best.count; i++)
    if (i != position) forbidden = term_and(study->terms, forbidden, atoms[i].phrase.term);
  const Interval limits = quantity_limits(input);
  const Sweep sweep = {input, forbidden, quantity_rank(input, model_word(inside, input->term)),
                       is_upper ? limits.most : limits.least};
  Budget share = budget_share(learner->budget, 0.25);
  uint64_t first;
  if (sweep_first(study, sweep, &share, &first) != ANSWER_YES) return;
  const char *bound = quantity_value_text(input, is_upper ? first - 1 : first + 1, study->arena);
  const Phrase looser = study_condition(study, "%s %s %s", input->text, is_upper ? "<=" : ">=", bound);
  if (looser.text && !term_same(looser.term, atoms[position].phrase.term))
    atoms[position] = (Atom){.phrase = looser,
                             .lesser = is_upper ? input->text : bound,
                             .order = "<=",
                             .greater = is_upper ? bound : input->text};
}

static Phrase loosened(const Learner *learner) {
  Atom atoms[MOST_FACTORS];
  const Atom *conjuncts[MOST_FACTORS];
  for (size_t i = 0; i < learner->best.count; i++) {
    atoms[i] = *atom_at(learner, learner->best.factors[i].atoms[0]);
    conjuncts[i] = &atoms[i];
  }
  for (size_t i = 0; i < 2 * learner->best.count; i++) loosen(learner, atoms, i / 2, i % 2);
  g_autoptr(GString) text = g_string_new(NULL);
  append_conjunction(text, conjuncts, learner->best.count);
  return text->len ? study_condition(learner->study, "%s", text->str) : learner->guess;
}

static Phrase learn(const Study *study, const Goal *goal, const GArray *atoms, bool is_exact,
                    Budget *budget) {
  g_autoptr(GArray) factors = g_array_new(false, false, sizeof(Factor));
  g_autofree ExampleSet *sets = g_new0(ExampleSet, 2 * atoms->len + 1);
  Learner learner = {.study = study,
                     .goal = goal,
                     .atoms = atoms,
                     .budget = budget,
                     .is_exact = is_exact,
                     .on_good = sets,
                     .on_bad = sets + atoms->len,
                     .factors = factors};
  g_autoptr(GPtrArray) good = study_samples_where(study, goal->wanted);
  for (size_t i = 0; i < MIN(good->len, is_exact ? MOST_EXAMPLES / 4 : MOST_EXAMPLES); i++)
    add_example(&learner, good->pdata[i]);
  const Synthesis synthesis = study_synthesis(study, term_truth(study->terms, true), budget);
  if (synthesize(&synthesis, guess_cover, &learner) != ANSWER_YES) return NO_PHRASE;
  return is_exact ? learner.guess : loosened(&learner);
}

Phrase cover_exactly(const Study *study, const Goal *goal, const GArray *atoms, Budget *budget) {
  return learn(study, goal, atoms, true, budget);
}
Phrase cover_partly(const Study *study, const Goal *goal, const GArray *atoms, Budget *budget) {
  return learn(study, goal, atoms, false, budget);
}
