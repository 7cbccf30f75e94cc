#include "logic/solver/z3_private.h"
#include "logic/term/apply.h"
#include <z3.h>

/* What a call costs before Z3 counts any steps, in units of a budget. */
enum { START_UNITS = 1000, BYTES_PER_UNIT = 2 };

/* Z3's steps slow down with a problem's size, and roughly with its square unless it is linear. */
static double units_per_step(size_t script_length, bool is_linear) {
  const double size = (double)script_length / 10000;
  return 0.2 + (is_linear ? 0.4 * size : 1.3 * size * size);
}

void z3_session_clear(Z3Session *session) { g_clear_pointer(&session->context, Z3_del_context); }

static Z3_context context_of(Z3Session *session) {
  if (!session->context) {
    session->context = Z3_mk_context_rc(NULL);
    Z3_set_error_handler(session->context, NULL);
  }
  return session->context;
}

static void set_limits(Z3_context context, Z3_solver solver, const Budget *budget, double step_units) {
  Z3_params limits = Z3_mk_params(context);
  Z3_params_inc_ref(context, limits);
  if (budget->limit)
    Z3_params_set_uint(context, limits, Z3_mk_string_symbol(context, "rlimit"),
                       (unsigned)MIN((double)budget_units_left(budget) / step_units, INT_MAX) + 1);
  if (budget->deadline)
    Z3_params_set_uint(context, limits, Z3_mk_string_symbol(context, "timeout"),
                       (unsigned)MIN(budget_seconds_left(budget) * 1000, INT_MAX) + 1);
  Z3_params_set_bool(context, limits, Z3_mk_string_symbol(context, "ctrl_c"), false);
  /* The newer solver for arithmetic can overrun every limit on a product of unknowns. */
  Z3_params_set_uint(context, limits, Z3_mk_string_symbol(context, "arith.solver"), 2);
  Z3_solver_set_params(context, solver, limits);
  Z3_params_dec_ref(context, limits);
}

static unsigned steps_taken(Z3_context context, Z3_solver solver) {
  Z3_stats statistics = Z3_solver_get_statistics(context, solver);
  Z3_stats_inc_ref(context, statistics);
  unsigned steps = 0;
  for (unsigned i = 0; i < Z3_stats_size(context, statistics); i++)
    if (g_str_equal(Z3_stats_get_key(context, statistics, i), "rlimit count") &&
        Z3_stats_is_uint(context, statistics, i))
      steps = Z3_stats_get_uint_value(context, statistics, i);
  Z3_stats_dec_ref(context, statistics);
  return steps;
}

static void read_model(Z3_context context, Z3_solver solver, Model *values) {
  Z3_model model = Z3_solver_get_model(context, solver);
  Z3_model_inc_ref(context, model);
  g_auto(Number) value;
  mpz_init(value.value);
  for (unsigned i = 0; i < Z3_model_get_num_consts(context, model); i++) {
    Z3_func_decl constant = Z3_model_get_const_decl(context, model, i);
    const char *name = Z3_get_symbol_string(context, Z3_get_decl_name(context, constant));
    const Term term = {*name == 'v' ? (uint32_t)strtoul(name + 1, NULL, 10) : 0};
    if (!term.id) continue;
    mpz_set_str(value.value,
                Z3_get_numeral_string(context, Z3_model_get_const_interp(context, model, constant)), 10);
    model_set_number(values, term, value.value);
  }
  Z3_model_dec_ref(context, model);
}

Answer z3_decide(Z3Session *session, const char *script, bool is_linear, Budget *budget, Model *values) {
  const size_t length = strlen(script);
  const double step_units = units_per_step(length, is_linear);
  /* It takes a step for every few bytes just to read the script. */
  if (budget_exhausted(budget) || step_units * (double)length / 2 > (double)budget_units_left(budget))
    return ANSWER_UNKNOWN;
  Z3_context context = context_of(session);
  Z3_solver solver = Z3_mk_simple_solver(context);
  Z3_solver_inc_ref(context, solver);
  set_limits(context, solver, budget, step_units);
  Z3_solver_from_string(context, solver, script);
  const bool understood = Z3_get_error_code(context) == Z3_OK;
  const unsigned before = steps_taken(context, solver);
  const Z3_lbool status = understood ? Z3_solver_check(context, solver) : Z3_L_UNDEF;
  budget_spend(budget, START_UNITS + length / BYTES_PER_UNIT +
                           (uint64_t)((steps_taken(context, solver) - before) * step_units));
  if (status == Z3_L_TRUE) read_model(context, solver, values);
  Z3_solver_dec_ref(context, solver);
  return status == Z3_L_TRUE ? ANSWER_YES : status == Z3_L_FALSE ? ANSWER_NO : ANSWER_UNKNOWN;
}
