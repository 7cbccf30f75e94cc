/* Float arithmetic, against Z3's. */
#include "logic/term/float.h"
#include "random_terms.h"
#include "support/unit.h"

static Term random_operand(Generator *generator, Operation operation, unsigned width) {
  if (operation == OP_FROM_SIGNED || operation == OP_FROM_UNSIGNED) return random_constant(generator, width);
  if (width <= 64) return term_constant(generator->terms, width, random_float_word(generator, width));
  const Term narrow = random_operand(generator, operation, 64);
  return term_float(generator->terms, OP_FCONVERT, ROUND_NEAREST_EVEN, width, narrow, NO_TERM, NO_TERM);
}

static void check_operation(Generator *generator, Z3_context z3, Operation operation) {
  Terms *terms = generator->terms;
  const unsigned from = random_width(generator);
  const bool compares = operation >= OP_FEQ && operation <= OP_FLE;
  const unsigned width = compares ? 1 : operation >= OP_FCONVERT ? random_width(generator) : from;
  const Rounding rounding = random_below(generator, 2) ? ROUND_NEAREST_EVEN : random_below(generator, 5);
  Term operands[3] = {0};
  for (unsigned i = 0; i < float_arity(operation); i++)
    operands[i] = random_operand(generator, operation, from);
  const Term folded = term_float(terms, operation, rounding, width, operands[0], operands[1], operands[2]);
  const Term plain =
      node_keep(terms, node_shape(operation, width, operands[0], operands[1], operands[2], rounding));
  const Term agrees = node_keep(terms, node_shape(OP_EQ, 1, plain, folded, NO_TERM, 0));
  if (z3_verdict(z3, terms, agrees) != ANSWER_YES) fail_msg("Z3 denies %s", term_to_smt(terms, agrees, true));
}

TEST(every_operation_agrees_with_z3) {
  g_auto(Generator) generator = generator_start(1, (const unsigned[]){16, 32, 64, 128, 0}, 0, 0);
  Z3_context z3 = Z3_mk_context(NULL);
  for (Operation operation = OP_FADD; operation <= OP_TO_UNSIGNED; operation++)
    for (unsigned i = 0; i < 150 * fuzz_scale(); i++) check_operation(&generator, z3, operation);
  Z3_del_context(z3);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_agrees_with_z3)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
