/* Minimisation, the writers and L*, against their definitions. */
#include "automata/fsp/model.h"
#include "automata/learn/lstar.h"
#include "automata/lts/aut.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"
#include "automata/lts/write.h"
#include "automata/oracle.h"
#include "base/tool.h"
#include "support/unit.h"

enum { PROCESSES = 600, MOST_STATES = 10 };

/* Here ERROR is the state after the last. */
typedef bool Relation[MOST_STATES + 1][MOST_STATES + 1];

static void find_steps(const Lts *lts, Label label, Relation steps) {
  memset(steps, false, sizeof(Relation));
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) steps[state][MIN(edge->target, lts->states)] |= edge->label == label;
}

static void find_silent_paths(const Lts *lts, Relation paths) {
  find_steps(lts, LABEL_TAU, paths);
  for (LtsState middle = 0; middle <= lts->states; middle++) {
    paths[middle][middle] = true;
    for (LtsState from = 0; from <= lts->states; from++)
      for (LtsState to = 0; to <= lts->states; to++)
        paths[from][to] |= paths[from][middle] && paths[middle][to];
  }
}

/* Can `other` answer every step of `own`, and end silently if that has ended? */
static bool answers(const Lts *lts, Relation related, LtsState own, LtsState other, bool is_weak) {
  Relation silent, steps;
  find_silent_paths(lts, silent);
  bool ends = !lts_has_ended(lts, own);
  for (LtsState state = 0; state < lts->states; state++)
    ends |= silent[other][state] && lts_has_ended(lts, state) && related[own][state];
  FOR_EACH_EDGE (edge, lts, own) {
    const LtsState target = MIN(edge->target, lts->states);
    find_steps(lts, edge->label, steps);
    bool is_answered = edge->label == LABEL_TAU && related[target][other];
    for (LtsState before = 0; before <= lts->states; before++)
      for (LtsState after = 0; after <= lts->states; after++)
        for (LtsState end = 0; end <= lts->states && silent[other][before] && steps[before][after]; end++)
          is_answered |=
              related[target][end] && (is_weak ? silent[after][end] : after == end && related[own][before]);
    if (!is_answered) return false;
  }
  return ends;
}

static uint32_t count_classes(const Lts *lts, bool is_weak) {
  Relation related;
  for (LtsState a = 0; a <= lts->states; a++)
    for (LtsState b = 0; b <= lts->states; b++) related[a][b] = (a == lts->states) == (b == lts->states);
  for (bool changed = true; changed;) {
    changed = false;
    for (LtsState a = 0; a < lts->states; a++)
      for (LtsState b = 0; b < lts->states; b++)
        if (related[a][b] && !answers(lts, related, a, b, is_weak))
          related[a][b] = related[b][a] = false, changed = true;
  }
  uint32_t classes = 0;
  for (LtsState state = 0; state < lts->states; state++) classes += !memchr(related[state], true, state);
  return classes;
}

TEST(minimal_automata_have_one_state_for_each_class) {
  g_autoptr(Alphabet) visible = alphabet_new();
  for (Label label = 1; label <= 3; label++) alphabet_add(visible, label);
  for (unsigned seed = 0; seed < PROCESSES; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Lts) lts = random_process(random, MOST_STATES);
    lts_replace(&lts, lts_expose(lts, visible));
    g_autoptr(Lts) branching = lts_minimise(lts, EQUIVALENCE_BRANCHING, &(Effort){0});
    g_autoptr(Lts) weak = lts_minimise(lts, EQUIVALENCE_WEAK, &(Effort){0});
    assert_int_equal(branching->states, count_classes(lts, false));
    assert_int_equal(weak->states, count_classes(lts, true));
  }
}

TEST(a_long_chain_is_minimised_in_linear_work) {
  enum { LENGTH = 50000 };
  LtsBuilder builder = {0};
  for (LtsState state = 0; state < LENGTH; state++) lts_add_edge(&builder, state, 1, state + 1);
  g_autoptr(Lts) chain = lts_build(&builder, 0, NULL);
  g_autoptr(Lts) minimal = lts_minimise(chain, EQUIVALENCE_BRANCHING, &(Effort){.allowance = 20 * LENGTH});
  assert_true(minimal && lts_identical(minimal, chain));
}

static void assert_same_behaviour(const Lts *a, const Lts *b) {
  g_autofree bool *same = lts_equivalent_states(a, b, b->initial, EQUIVALENCE_DIVERGENCE, &(Effort){0});
  assert_true(same[a->initial] && alphabet_within(a->alphabet, b->alphabet) &&
              alphabet_within(b->alphabet, a->alphabet));
}

TEST(what_is_written_reads_back) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  const char *fsp = scratch_path(scratch, "p.lts"), *aut = scratch_path(scratch, "p.aut");
  const char *const names[ACTIONS] = {"a.1.b", "-3.x", "when", "Push(x, \"y\" > 0)", "i", "a.007", "_exit\\"};
  for (unsigned seed = 0; seed < PROCESSES / 4; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Labels) labels = labels_new();
    for (int i = 0; i < ACTIONS; i++) labels_intern(labels, names[i]);
    g_autoptr(Lts) lts = random_process(random, MOST_STATES);
    assert_true(lts_write(lts, labels, "Q1", fsp, NULL) && lts_write(lts, labels, "P", aut, NULL));
    g_autoptr(FspModel) model = fsp_read(fsp, labels, NULL, NULL);
    g_autoptr(Lts) from_fsp = fsp_process(model, "Q1", &(Effort){0}, NULL),
                   from_aut = lts_read_aut(aut, labels, NULL);
    assert_same_behaviour(from_fsp, lts);
    if (!lts->ended) assert_same_behaviour(from_aut, lts);
  }
}

/* A teacher of the words in which a counter stays from 0 to `bound`. Label 1 counts up, and label 2 down. */
typedef struct {
  int bound;
  Interner *asked;
} Counter;

static Reply counter_member(void *context, const Trace *word) {
  const Counter *counter = context;
  const uint32_t before = interner_count(counter->asked);
  assert_int_equal(interner_add(counter->asked, word->items, word->count), before);
  int value = 0;
  for (size_t i = 0; i < word->count && value >= 0 && value <= counter->bound; i++)
    value += (word->items[i] == 1) - (word->items[i] == 2);
  return value >= 0 && value <= counter->bound ? REPLY_YES : REPLY_NO;
}

static Reply counter_review(void *context, const Lts *conjecture, Trace *counterexample) {
  const int bound = ((const Counter *)context)->bound;
  if ((int)conjecture->states == bound + 1) return REPLY_YES;
  for (int i = 0; i <= bound; i++) numbers_add(counterexample, 1);
  return REPLY_NO;
}

TEST(the_learner_asks_nothing_twice) {
  g_autoptr(Interner) asked = interner_new();
  g_autoptr(Alphabet) alphabet = alphabet_new();
  Effort effort = {0};
  alphabet_add(alphabet, 1);
  alphabet_add(alphabet, 2);
  g_autoptr(Learner) learner =
      learner_new(&(Teacher){&(Counter){9, asked}, counter_member, counter_review}, alphabet, &effort);
  g_autoptr(Lts) both_ways = learner_run(learner);
  assert_int_equal(lts_edge_count(both_ways), 18);
  assert_int_equal(learner_counts(learner).queries, interner_count(asked));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(minimal_automata_have_one_state_for_each_class),
                                     cmocka_unit_test(a_long_chain_is_minimised_in_linear_work),
                                     cmocka_unit_test(what_is_written_reads_back),
                                     cmocka_unit_test(the_learner_asks_nothing_twice)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
