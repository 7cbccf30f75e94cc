/* Each encoding of terms on its own, since in the chain the cheap links answer first. With the variables held
 * to the values of a model, an encoding must allow the value that the model gives. */
#include "logic/solver/blast_private.h"
#include "logic/solver/integers_private.h"
#include "logic/solver/simplify_private.h"
#include "logic/solver/z3_private.h"
#include "logic/term/float.h"
#include "random_terms.h"
#include "support/unit.h"

static Term plain(Terms *terms, Operation operation, Term a, Term b) {
  return node_keep(terms, node_shape(operation, 1, a, b, NO_TERM, 0));
}

static Term has_its_value(Terms *terms, const Model *model, Term term) {
  return plain(terms, OP_EQ, term, model_evaluate(model, term));
}

static Term pinned(Terms *terms, const Model *model, const Term *variables, size_t count) {
  Term all = term_truth(terms, true);
  for (size_t i = 0; i < count; i++)
    all = plain(terms, OP_AND, all, has_its_value(terms, model, variables[i]));
  return all;
}

static Term all_pinned(const Generator *generator, const Model *model) {
  return pinned(generator->terms, model, &g_array_index(generator->variables, Term, 0),
                generator->variables->len);
}

/* `result` is required to equal the term. */
static void check_circuit(Terms *terms, Blaster *blaster, Term term, Term result, Term pins,
                          const Model *model) {
  g_autoptr(Model) values = model_new(terms);
  assert_int_equal(blaster_solve(blaster, pins, &(Budget){0}, values), ANSWER_YES);
  if (!term_same(model_evaluate(values, result), model_evaluate(model, term)))
    fail_msg("%s is %s, not %s, where %s", term_to_smt(terms, term, false),
             term_to_smt(terms, model_evaluate(model, term), false),
             term_to_smt(terms, model_evaluate(values, result), false), term_to_smt(terms, pins, true));
}

static Term require_result(Terms *terms, Blaster *blaster, Term term) {
  const Term result = term_variable(terms, term_width(terms, term), "result");
  blaster_require(blaster, plain(terms, OP_EQ, term, result));
  return result;
}

TEST(circuits_compute_their_terms) {
  for (unsigned seed = 0; seed < 400 * fuzz_scale(); seed++) {
    g_auto(Generator) generator = generator_start(
        seed, seed % 8 ? (const unsigned[]){1, 3, 8, 16, 0} : (const unsigned[]){32, 64, 67, 0}, 2,
        seed % 2 ? HAS_FLOAT : 0);
    const Twin twin = random_term(&generator, random_width(&generator), 3);
    const Term term = seed % 3 ? twin.rewritten : twin.plain;
    g_autoptr(Blaster) blaster = blaster_new(generator.terms);
    const Term result = require_result(generator.terms, blaster, term);
    for (unsigned trial = 0; trial < 8; trial++) {
      g_autoptr(Model) model = random_model(&generator);
      check_circuit(generator.terms, blaster, term, result, all_pinned(&generator, model), model);
    }
  }
}

static void check_float_circuit(Generator *generator, Operation operation, Rounding rounding, unsigned from,
                                unsigned width) {
  Terms *terms = generator->terms;
  Term operands[3] = {0};
  for (unsigned i = 0; i < float_arity(operation); i++) operands[i] = term_variable(terms, from, "x");
  const Term term = term_float(terms, operation, rounding, width, operands[0], operands[1], operands[2]);
  g_autoptr(Blaster) blaster = blaster_new(terms);
  g_autoptr(Model) model = model_new(terms);
  const Term result = require_result(terms, blaster, term);
  for (unsigned trial = 0; trial < (from > 16 ? 10 : 100) * fuzz_scale(); trial++) {
    for (unsigned i = 0; i < float_arity(operation); i++)
      model_set(model, operands[i], random_float_word(generator, from));
    check_circuit(terms, blaster, term, result, pinned(terms, model, operands, float_arity(operation)),
                  model);
  }
}

TEST(float_circuits_compute_their_operations) {
  g_auto(Generator) generator = generator_start(1, (const unsigned[]){0}, 0, 0);
  for (Operation operation = OP_FADD; operation <= OP_TO_UNSIGNED; operation++)
    for (Rounding rounding = 0; rounding <= ROUND_NEAREST_AWAY; rounding++)
      for (unsigned from = 16; from <= 32; from *= 2) {
        const bool compares = operation >= OP_FEQ && operation <= OP_FLE;
        if (operation != OP_FCONVERT)
          check_float_circuit(&generator, operation, rounding, from, compares ? 1 : from);
        if (operation >= OP_FCONVERT) check_float_circuit(&generator, operation, rounding, from, 48 - from);
      }
}

/* Comparisons that hold in the model, of a few float operations on its variables. */
static Term true_of_floats(Generator *generator, Model *model) {
  Terms *terms = generator->terms;
  Term pool[8], all = term_truth(terms, true);
  for (unsigned i = 0; i < G_N_ELEMENTS(pool); i++) {
    const Operation operation = OP_FADD + random_below(generator, OP_FROUND - OP_FADD + 3);
    const Rounding rounding = random_below(generator, 5);
    Term x[3] = {0};
    for (unsigned j = 0; i >= 2 && j < (operation > OP_FROUND ? 1 : float_arity(operation)); j++)
      x[j] = pool[random_below(generator, i)];
    if (i < 2) {
      model_set(model, pool[i] = term_variable(terms, 16, "x"), random_float_word(generator, 16));
    } else if (operation > OP_FROUND) {
      const Operation there[] = {OP_FCONVERT, OP_TO_SIGNED, OP_TO_UNSIGNED},
                      back[] = {OP_FCONVERT, OP_FROM_SIGNED, OP_FROM_UNSIGNED};
      const unsigned kind = random_below(generator, 3);
      pool[i] = term_float(terms, back[kind], rounding, 16,
                           term_float(terms, there[kind], rounding, kind ? 12 : 32, x[0], NO_TERM, NO_TERM),
                           NO_TERM, NO_TERM);
    } else {
      pool[i] = term_float(terms, operation, rounding, 16, x[0], x[1], x[2]);
    }
    for (unsigned j = 0; j < 3; j++) {
      const Term near = term_constant(terms, 16, model_word(model, pool[i]) + random_below(generator, 3) - 1);
      const Term other =
          random_below(generator, 2) ? near : term_constant(terms, 16, random_float_word(generator, 16));
      const Term atom = term_float(terms, OP_FEQ + random_below(generator, 3), 0, 1, j % 2 ? other : pool[i],
                                   j % 2 ? pool[i] : other, NO_TERM);
      all = plain(terms, OP_AND, all, has_its_value(terms, model, atom));
    }
    const Term magnitude = term_extract(terms, pool[i], 0, 15),
               bound = term_constant(terms, 15, random_float_word(generator, 16));
    const Term tests[] = {term_binary(terms, OP_ULT, magnitude, bound),
                          plain(terms, OP_ULT, bound, magnitude), term_equal(terms, magnitude, bound),
                          term_with(terms, OP_EQ, term_extract(terms, pool[i], 10, 5), 31)};
    all = plain(terms, OP_AND, all,
                has_its_value(terms, model, tests[random_below(generator, G_N_ELEMENTS(tests))]));
    const Term changed[] = {pool[i], term_with(terms, OP_XOR, pool[i], 0x8000),
                            term_with(terms, OP_AND, pool[i], 0x7fff),
                            term_ite(terms, tests[0], pool[i], pool[0])};
    pool[i] = changed[random_below(generator, G_N_ELEMENTS(changed))];
  }
  return all;
}

static void assert_propagation_allows(Outline *outline, const Model *model) {
  if (!outline_propagate(outline))
    fail_msg("refuted %s", term_to_smt(outline->terms, outline->lines[outline->formula].term, true));
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++)
    if (!facts_allow(outline->terms, &line->facts, model_evaluate(model, line->term)))
      fail_msg("wrong facts for %s", term_to_smt(outline->terms, line->term, false));
}

/* Returns whether Z3 found a solution. */
static bool assert_numbers_allow(Z3Session *z3, const Outline *outline) {
  g_autofree char *script = outline_to_integers(outline);
  g_autoptr(Model) values = model_new(outline->terms);
  Budget budget = budget_start(0, 200000);
  const Answer answer = z3_decide(z3, script, false, &budget, values);
  if (answer == ANSWER_NO)
    fail_msg("%s refutes %s", script,
             term_to_smt(outline->terms, outline->lines[outline->formula].term, true));
  return answer == ANSWER_YES;
}

TEST(intervals_and_reals_allow_every_float_solution) {
  Z3Session z3 = {0};
  unsigned allowed = 0;
  for (unsigned seed = 0; seed < 2000 * fuzz_scale(); seed++) {
    g_auto(Generator) generator = generator_start(seed, (const unsigned[]){0}, 0, 0);
    g_autoptr(Model) model = model_new(generator.terms);
    const Term formula = true_of_floats(&generator, model);
    g_auto(Outline) outline = outline_new(generator.terms, formula, formula);
    assert_propagation_allows(&outline, model);
    if (seed % 100 == 0) allowed += assert_numbers_allow(&z3, &outline);
  }
  z3_session_clear(&z3);
  assert_true(allowed > 5 * fuzz_scale());
}

TEST(integers_allow_every_solution) {
  Z3Session z3 = {0};
  unsigned allowed = 0;
  for (unsigned seed = 0; seed < 300 * fuzz_scale(); seed++) {
    g_auto(Generator) generator = generator_start(
        seed, seed % 4 ? (const unsigned[]){1, 3, 8, 0} : (const unsigned[]){32, 64, 128, 0}, 1, HAS_TABLE);
    Terms *terms = generator.terms;
    g_autoptr(Model) model = random_model(&generator);
    Term formula = all_pinned(&generator, model);
    for (unsigned i = 0; i < 3; i++) {
      const Twin twin = random_term(&generator, random_width(&generator), 3);
      formula =
          plain(terms, OP_AND, formula, has_its_value(terms, model, seed % 3 ? twin.rewritten : twin.plain));
    }
    g_auto(Outline) outline = outline_new(terms, formula, formula);
    if (seed % 5 == 0) assert_true(outline_propagate(&outline));
    allowed += assert_numbers_allow(&z3, &outline);
  }
  z3_session_clear(&z3);
  assert_true(allowed > 285 * fuzz_scale());
}

TEST(propagation_keeps_every_solution) {
  const unsigned *const widths[] = {(const unsigned[]){1, 3, 4, 0}, (const unsigned[]){8, 32, 64, 0},
                                    (const unsigned[]){64, 65, 120, 128, 0}};
  for (unsigned seed = 0; seed < 3000 * fuzz_scale(); seed++) {
    g_auto(Generator) generator = generator_start(seed, widths[seed % 3], 1, HAS_TABLE | HAS_READ);
    Terms *terms = generator.terms;
    g_autoptr(Model) model = random_model(&generator);
    Term formula = term_truth(terms, true);
    for (unsigned i = 0; i < 8; i++) {
      const Term atom = random_comparison(&generator, 1 + i % 3).rewritten;
      formula = plain(terms, OP_AND, formula, model_satisfies(model, atom) ? atom : term_not(terms, atom));
    }
    g_auto(Outline) outline = outline_new(terms, formula, formula);
    assert_propagation_allows(&outline, model);
  }
}

TEST(simplifying_keeps_the_solutions) {
  for (unsigned seed = 0; seed < 600 * fuzz_scale(); seed++) {
    g_auto(Generator) generator =
        generator_start(seed, (const unsigned[]){1, 4, 0}, 2, seed % 8 ? HAS_READ : HAS_BINDER);
    Terms *terms = generator.terms;
    g_autoptr(Model) model = random_model(&generator);
    Term formula = term_truth(terms, true);
    for (unsigned i = 0; i < 2 + seed % 5; i++) {
      const Term atom = random_comparison(&generator, 1 + i % 2).rewritten;
      formula = plain(terms, OP_AND, formula,
                      model_satisfies(model, atom) || i == 5 ? atom : term_not(terms, atom));
    }
    g_auto(Outline) outline = outline_new(terms, formula, formula);
    const Term simpler = outline_propagate(&outline) ? simplify(&outline) : term_truth(terms, false);
    for (uint64_t bits = 0; bits < 1 << 10; bits++) {
      set_variables(&generator, model, bits);
      if (model_satisfies(model, formula) != model_satisfies(model, simpler))
        fail_msg("seed %u: %s became %s", seed, term_to_smt(terms, formula, true),
                 term_to_smt(terms, simpler, true));
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(intervals_and_reals_allow_every_float_solution),
                                     cmocka_unit_test(simplifying_keeps_the_solutions),
                                     cmocka_unit_test(circuits_compute_their_terms),
                                     cmocka_unit_test(float_circuits_compute_their_operations),
                                     cmocka_unit_test(integers_allow_every_solution),
                                     cmocka_unit_test(propagation_keeps_every_solution)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
