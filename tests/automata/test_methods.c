/* Every method agrees with the plain semantics on random systems, and every counterexample replays there. */
#include "automata/assume/reasoning.h"
#include "automata/assume/weakest.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"
#include "automata/oracle.h"
#include "automata/reduce/reduction.h"
#include "support/unit.h"

enum { SYSTEMS = 800 };

typedef struct {
  GRand *random;
  Labels *labels;
  const Network *network;
  const Lts *product;
} Sample;

/* The check says which of its two cases the sample was, and both must be common. */
static void for_each_sample(bool check(const Sample *sample)) {
  unsigned positive = 0;
  for (unsigned seed = 0; seed < SYSTEMS; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Labels) labels = example_labels();
    g_autoptr(Network) network = random_network(random, labels);
    g_autoptr(Lts) product = naive_product(network);
    positive += check(&(Sample){random, labels, network, product});
  }
  assert_in_range(positive, SYSTEMS / 20, SYSTEMS - SYSTEMS / 20);
}

static CheckOutcome violated_if(bool condition) { return condition ? OUTCOME_VIOLATED : OUTCOME_HOLDS; }

static void assert_leads_to_error(const Lts *product, const Trace *trace) {
  g_auto(Numbers) states = {0};
  for (size_t length = 0; length <= trace->count; length++) {
    states_after(product, &(Trace){.items = trace->items, .count = length}, &states);
    if (states.count && states.items[states.count - 1] == STATE_ERROR) return;
  }
  fail_msg("the counterexample does not replay");
}

static bool check_product(const Sample *sample) {
  g_autoptr(Lts) product = network_compose(sample->network, &(Effort){0});
  assert_int_equal(product->states, sample->product->states);
  assert_int_equal(lts_edge_count(product), lts_edge_count(sample->product));
  g_autofree bool *same =
      lts_equivalent_states(product, sample->product, 0, EQUIVALENCE_DIVERGENCE, &(Effort){0});
  assert_true(same[0]);
  return product->states > 5;
}

TEST(the_product_is_the_defined_one) { for_each_sample(check_product); }

static bool check_rules(const Sample *sample) {
  const bool fails = lts_has_error(sample->product);
  bool in_first[8];
  for (size_t i = 0; i < G_N_ELEMENTS(in_first); i++) in_first[i] = g_rand_boolean(sample->random);
  for (ProofRule rule = RULE_ASYM; rule <= RULE_AGAR; rule++)
    for (int variant = 0; variant < 4; variant++) {
      Reasoning reasoning = {rule, variant & 1, variant & 2 ? in_first : NULL, sample->labels,
                             .effort = &(Effort){0}};
      g_auto(Trace) trace = {0};
      assert_int_equal(reasoning_prove(&reasoning, sample->network, &trace), violated_if(fails));
      if (fails) assert_leads_to_error(sample->product, &trace);
    }
  return fails;
}

TEST(each_rule_decides_safety) { for_each_sample(check_rules); }

/* Decides after any number of pairs have been composed. */
static CheckOutcome decide_reduced(const Sample *sample, const Question *question, Witness *witness) {
  Effort effort = {0};
  g_autoptr(Reduction) reduction =
      reduction_new(sample->network, question, violated_if(lts_has_error(sample->product)), sample->labels);
  reduction_minimise_parts(reduction, &effort);
  for (int merges = g_rand_int_range(sample->random, 0, 7); merges--;) reduction_merge(reduction, &effort);
  return reduction_decide(reduction, &effort, witness);
}

static CheckOutcome decide_whole(const Sample *sample, const Question *question, Witness *witness) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Explorer) explorer = explorer_new(network_system(arena, sample->network), sample->labels);
  /* Small turns show that a search goes on correctly from where it stopped. */
  CheckOutcome outcome = OUTCOME_UNKNOWN;
  for (uint64_t turn = 1; outcome == OUTCOME_UNKNOWN; turn *= 2)
    outcome = explorer_decide(explorer, question, &(Effort){.allowance = turn}, witness);
  return outcome;
}

static CheckOutcome (*const deciders[])(const Sample *, const Question *, Witness *) = {decide_whole,
                                                                                        decide_reduced};

static bool check_safety(const Sample *sample) {
  const bool fails = lts_has_error(sample->product);
  for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
    g_auto(Witness) witness = {0};
    assert_int_equal(deciders[i](sample, &(Question){.kind = QUESTION_SAFETY}, &witness), violated_if(fails));
    if (fails) assert_leads_to_error(sample->product, &witness.trace);
  }
  return fails;
}

TEST(search_and_minimisation_decide_safety) { for_each_sample(check_safety); }

/* Asks a question that is violated just if a bad state is reachable. */
static bool check_reachability(const Sample *sample, const Question *question, const bool *is_bad) {
  bool reaches_bad = false;
  for (LtsState state = 0; state < sample->product->states; state++) reaches_bad |= is_bad[state];
  for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
    g_auto(Witness) witness = {0};
    assert_int_equal(deciders[i](sample, question, &witness), violated_if(reaches_bad));
    g_auto(Numbers) states = {0};
    states_after(sample->product, &witness.trace, &states);
    bool ends_badly = false;
    for (size_t j = 0; j < states.count; j++)
      ends_badly |= states.items[j] != STATE_ERROR && is_bad[states.items[j]];
    assert_int_equal(ends_badly, reaches_bad);
  }
  return reaches_bad;
}

static bool check_deadlock(const Sample *sample) {
  g_autofree bool *is_bad = g_new(bool, sample->product->states);
  for (LtsState state = 0; state < sample->product->states; state++)
    is_bad[state] = is_deadlock(sample->product, state);
  return check_reachability(sample, &(Question){.kind = QUESTION_DEADLOCK}, is_bad);
}

TEST(search_and_minimisation_decide_deadlock) { for_each_sample(check_deadlock); }

static bool check_progress(const Sample *sample) {
  const Lts *product = sample->product;
  g_autoptr(Alphabet) actions = alphabet_new();
  for (int i = 0; i < 4; i++) alphabet_add(actions, g_rand_int_range(sample->random, 1, ACTIONS + 1));
  g_autofree bool *starves = g_new(bool, product->states);
  memset(starves, true, product->states);
  for (bool changed = true; changed;) {
    changed = false;
    for (LtsState state = 0; state < product->states; state++)
      FOR_EACH_EDGE (edge, product, state) {
        if (starves[state] && edge->target != STATE_ERROR &&
            (alphabet_has(actions, edge->label) || !starves[edge->target]))
          starves[state] = false, changed = true;
      }
  }
  return check_reachability(sample, &(Question){QUESTION_PROGRESS, .progress.actions = actions}, starves);
}

TEST(search_and_minimisation_decide_progress) { for_each_sample(check_progress); }

static Formula random_formula(GRand *random, Formulas *formulas, int depth) {
  if (!depth) {
    const Label action = g_rand_int_range(random, 1, ACTIONS + 1);
    Fluent fluent = {alphabet_new(), g_rand_boolean(random) ? alphabet_new() : NULL, false, NULL};
    alphabet_add(fluent.starts, action);
    if (fluent.ends) alphabet_add(fluent.ends, action % ACTIONS + 1);
    return formula_fluent(formulas, fluent) ^ g_rand_boolean(random);
  }
  const Formula left = random_formula(random, formulas, g_rand_int_range(random, 0, depth));
  const Formula right = random_formula(random, formulas, depth - 1);
  const Formula choices[] = {formula_and(formulas, left, right), formula_until(formulas, left, right),
                             formula_always(formulas, right)};
  return choices[g_rand_int_range(random, 0, 3)] ^ g_rand_boolean(random);
}

static bool check_assertion(const Sample *sample) {
  g_autoptr(Formulas) formulas = formulas_new();
  const Question question = {
      QUESTION_ASSERTION,
      .assertion = {.formulas = formulas, .formula = random_formula(sample->random, formulas, 3)},
      .fair_choice = g_rand_boolean(sample->random)};
  g_auto(Witness) witness = {0};
  const bool is_proved = decide_reduced(sample, &question, &witness) == OUTCOME_HOLDS;
  if (is_proved) assert_int_equal(decide_whole(sample, &question, &witness), OUTCOME_HOLDS);
  return is_proved;
}

TEST(minimisation_proves_only_true_assertions) { for_each_sample(check_assertion); }

/* Any environment keeps the network from ERROR just if it keeps the assumption. */
static bool check_weakest(const Sample *sample) {
  Effort effort = {0};
  g_autoptr(Network) environment = network_new();
  g_autoptr(Lts) process = random_process(sample->random, 4);
  g_autoptr(Alphabet) interface = alphabet_intersection(process->alphabet, sample->product->alphabet);
  lts_replace(&process, lts_without_error(process));
  network_add(environment, "E", process);
  LearnerCounts counts;
  g_autoptr(Lts) direct = weakest_assumption_direct(sample->network, interface, &effort);
  g_autoptr(Lts) learned = weakest_assumption_learned(sample->network, interface, &effort, &counts);
  assert_true(lts_identical(direct, learned));
  assert_true(counts.conjectures <= direct->states + 1);
  g_autoptr(Lts) obligation = lts_complete(direct, STATE_ERROR);
  g_autoptr(Network) closed = network_with(sample->network, "E", process),
                     watched = network_with(environment, "A", obligation);
  g_auto(Trace) trace = {0};
  assert_int_equal(network_find_error(closed, &effort, &trace), network_find_error(watched, &effort, &trace));
  return direct->states > 1;
}

TEST(the_direct_and_learned_assumptions_are_equal_and_weakest) { for_each_sample(check_weakest); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_product_is_the_defined_one),
      cmocka_unit_test(each_rule_decides_safety),
      cmocka_unit_test(search_and_minimisation_decide_safety),
      cmocka_unit_test(search_and_minimisation_decide_deadlock),
      cmocka_unit_test(search_and_minimisation_decide_progress),
      cmocka_unit_test(minimisation_proves_only_true_assertions),
      cmocka_unit_test(the_direct_and_learned_assumptions_are_equal_and_weakest)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
