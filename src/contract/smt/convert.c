/* Z3's expressions as terms. A float becomes its bit pattern, and a rounding mode a constant Rounding. */
#include "contract/floats.h"
#include "contract/smt/private.h"

enum { DEPTH_LIMIT = 5000, WIDTH_LIMIT = 4096, ROUNDING_WIDTH = 3 };

typedef struct {
  Arena *arena;
  Terms *terms;
  Z3_context z3;
  GHashTable *done; /* Z3_ast to the id of its term */
  Z3_ast last;
  unsigned depth;
  Converted converted;
} Converter;

typedef struct {
  Z3_app app;
  Z3_func_decl declaration;
  Z3_decl_kind kind;
  unsigned width, count;
  const Term *operands;
} Application;

/* An operator that is one of ours, applied from the left. */
typedef struct {
  Z3_decl_kind kind;
  Operation operation;
  bool swaps, negates;
} Direct;

static const Direct DIRECT[] = {
    {Z3_OP_AND, OP_AND, false, false},       {Z3_OP_OR, OP_OR, false, false},
    {Z3_OP_XOR, OP_XOR, false, false},       {Z3_OP_BAND, OP_AND, false, false},
    {Z3_OP_BOR, OP_OR, false, false},        {Z3_OP_BXOR, OP_XOR, false, false},
    {Z3_OP_BNAND, OP_AND, false, true},      {Z3_OP_BNOR, OP_OR, false, true},
    {Z3_OP_BXNOR, OP_XOR, false, true},      {Z3_OP_BADD, OP_ADD, false, false},
    {Z3_OP_BSUB, OP_SUB, false, false},      {Z3_OP_BMUL, OP_MUL, false, false},
    {Z3_OP_BUDIV, OP_UDIV, false, false},    {Z3_OP_BSDIV, OP_SDIV, false, false},
    {Z3_OP_BUREM, OP_UREM, false, false},    {Z3_OP_BSREM, OP_SREM, false, false},
    {Z3_OP_BSHL, OP_SHL, false, false},      {Z3_OP_BLSHR, OP_LSHR, false, false},
    {Z3_OP_BASHR, OP_ASHR, false, false},    {Z3_OP_BCOMP, OP_EQ, false, false},
    {Z3_OP_IFF, OP_EQ, false, false},        {Z3_OP_ULT, OP_ULT, false, false},
    {Z3_OP_ULEQ, OP_ULE, false, false},      {Z3_OP_UGT, OP_ULT, true, false},
    {Z3_OP_UGEQ, OP_ULE, true, false},       {Z3_OP_SLT, OP_SLT, false, false},
    {Z3_OP_SLEQ, OP_SLE, false, false},      {Z3_OP_SGT, OP_SLT, true, false},
    {Z3_OP_SGEQ, OP_SLE, true, false},       {Z3_OP_CONCAT, OP_CONCAT, false, false},
    {Z3_OP_FPA_FP, OP_CONCAT, false, false}, {Z3_OP_FPA_EQ, OP_FEQ, false, false},
    {Z3_OP_FPA_LT, OP_FLT, false, false},    {Z3_OP_FPA_LE, OP_FLE, false, false},
    {Z3_OP_FPA_GT, OP_FLT, true, false},     {Z3_OP_FPA_GE, OP_FLE, true, false}};

/* Those whose first operand is a rounding mode. */
static const struct {
  Z3_decl_kind kind;
  Operation operation;
} ROUNDED[] = {{Z3_OP_FPA_ADD, OP_FADD},
               {Z3_OP_FPA_SUB, OP_FSUB},
               {Z3_OP_FPA_MUL, OP_FMUL},
               {Z3_OP_FPA_DIV, OP_FDIV},
               {Z3_OP_FPA_SQRT, OP_FSQRT},
               {Z3_OP_FPA_FMA, OP_FMA},
               {Z3_OP_FPA_ROUND_TO_INTEGRAL, OP_FROUND},
               {Z3_OP_FPA_TO_FP, OP_FCONVERT},
               {Z3_OP_FPA_TO_FP_UNSIGNED, OP_FROM_UNSIGNED},
               {Z3_OP_FPA_TO_SBV, OP_TO_SIGNED},
               {Z3_OP_FPA_TO_UBV, OP_TO_UNSIGNED}};

static const Z3_decl_kind ROUNDINGS[] = {[ROUND_NEAREST_EVEN] = Z3_OP_FPA_RM_NEAREST_TIES_TO_EVEN,
                                         [ROUND_DOWN] = Z3_OP_FPA_RM_TOWARD_NEGATIVE,
                                         [ROUND_UP] = Z3_OP_FPA_RM_TOWARD_POSITIVE,
                                         [ROUND_TO_ZERO] = Z3_OP_FPA_RM_TOWARD_ZERO,
                                         [ROUND_NEAREST_AWAY] = Z3_OP_FPA_RM_NEAREST_TIES_TO_AWAY};

static Term lack(Converter *converter, const char *kind, const char *name) {
  converter->converted.lacking = arena_printf(converter->arena, "%s %s", kind, name);
  return NO_TERM;
}

/* 0 for a sort that we lack. */
static unsigned sort_width(Z3_context z3, Z3_sort sort) {
  switch (Z3_get_sort_kind(z3, sort)) {
  case Z3_BOOL_SORT: return 1;
  case Z3_ROUNDING_MODE_SORT: return ROUNDING_WIDTH;
  case Z3_BV_SORT: return Z3_get_bv_sort_size(z3, sort) <= WIDTH_LIMIT ? Z3_get_bv_sort_size(z3, sort) : 0;
  case Z3_FLOATING_POINT_SORT: {
    const unsigned precision = Z3_fpa_get_sbits(z3, sort), width = precision + Z3_fpa_get_ebits(z3, sort);
    return float_precision(width) == precision ? width : 0;
  }
  default: return 0;
  }
}

static Z3_sort_kind operand_sort(const Converter *converter, Z3_app app, unsigned position) {
  Z3_context z3 = converter->z3;
  return Z3_get_sort_kind(z3, Z3_get_sort(z3, Z3_get_app_arg(z3, app, position)));
}

static Term apply_direct(Terms *terms, const Direct *direct, const Application *application) {
  Term result = application->operands[0];
  for (unsigned i = 1; i < application->count; i++) {
    const Term a = direct->swaps ? application->operands[i] : result,
               b = direct->swaps ? result : application->operands[i];
    result = direct->operation == OP_CONCAT ? term_concat(terms, a, b)
             : direct->operation >= OP_FEQ  ? float_compare(terms, direct->operation, a, b)
                                            : term_binary(terms, direct->operation, a, b);
    if (direct->negates) result = term_not(terms, result);
  }
  return result;
}

static Term apply_rounded(const Converter *converter, Operation operation, const Application *application) {
  const Term *operands = application->operands;
  if (application->count == 1) return operands[0];
  if (operation == OP_FCONVERT && operand_sort(converter, application->app, 1) == Z3_BV_SORT)
    operation = OP_FROM_SIGNED;
  uint64_t rounding;
  if (operand_sort(converter, application->app, 0) != Z3_ROUNDING_MODE_SORT ||
      !term_is_constant(converter->terms, operands[0], &rounding))
    return NO_TERM;
  return term_float(converter->terms, operation, (Rounding)rounding, application->width, operands[1],
                    application->count > 2 ? operands[2] : NO_TERM,
                    application->count > 3 ? operands[3] : NO_TERM);
}

/* SMT-LIB has a single NaN. */
static Term are_equal(const Converter *converter, const Application *application, unsigned i, unsigned j) {
  Terms *terms = converter->terms;
  const Term a = application->operands[i], b = application->operands[j], same = term_equal(terms, a, b);
  if (operand_sort(converter, application->app, i) != Z3_FLOATING_POINT_SORT) return same;
  return term_or(terms, same, term_and(terms, float_is_nan(terms, a), float_is_nan(terms, b)));
}

static Term apply_equality(const Converter *converter, const Application *application) {
  Terms *terms = converter->terms;
  Term all = term_truth(terms, true);
  for (unsigned j = 1; j < application->count; j++) {
    if (application->kind == Z3_OP_EQ)
      all = term_and(terms, all, are_equal(converter, application, j - 1, j));
    for (unsigned i = 0; i < j && application->kind == Z3_OP_DISTINCT; i++)
      all = term_and(terms, all, term_not(terms, are_equal(converter, application, i, j)));
  }
  return all;
}

static Term rotate_left(Terms *terms, Term a, unsigned distance) {
  const unsigned width = term_width(terms, a);
  if (!(distance %= width)) return a;
  return term_concat(terms, term_extract(terms, a, 0, width - distance),
                     term_extract(terms, a, width - distance, distance));
}

static Term signed_modulus(Terms *terms, Term a, Term b) {
  const Term remainder = term_binary(terms, OP_SREM, a, b);
  const Term signs_agree =
      term_equal(terms, term_with(terms, OP_SLT, remainder, 0), term_with(terms, OP_SLT, b, 0));
  const Term stands = term_or(terms, signs_agree, term_with(terms, OP_EQ, remainder, 0));
  return term_ite(terms, stands, remainder, term_add(terms, remainder, b));
}

static unsigned index_of(const Converter *converter, const Application *application, unsigned position) {
  return (unsigned)Z3_get_decl_int_parameter(converter->z3, application->declaration, position);
}

static Term apply_to_bits(const Converter *converter, const Application *application) {
  Terms *terms = converter->terms;
  const Term *operands = application->operands;
  const unsigned width = application->width;
  switch (application->kind) {
  case Z3_OP_TRUE:
  case Z3_OP_FALSE: return term_truth(terms, application->kind == Z3_OP_TRUE);
  case Z3_OP_EQ:
  case Z3_OP_DISTINCT: return apply_equality(converter, application);
  case Z3_OP_ITE: return term_ite(terms, operands[0], operands[1], operands[2]);
  case Z3_OP_IMPLIES: return term_implies(terms, operands[0], operands[1]);
  case Z3_OP_NOT:
  case Z3_OP_BNOT: return term_not(terms, operands[0]);
  case Z3_OP_BNEG: return term_unary(terms, OP_NEG, operands[0]);
  case Z3_OP_BSMOD: return signed_modulus(terms, operands[0], operands[1]);
  case Z3_OP_ZERO_EXT:
  case Z3_OP_SIGN_EXT: return term_resize(terms, operands[0], width, application->kind == Z3_OP_SIGN_EXT);
  case Z3_OP_EXTRACT: return term_extract(terms, operands[0], index_of(converter, application, 1), width);
  case Z3_OP_ROTATE_LEFT: return rotate_left(terms, operands[0], index_of(converter, application, 0));
  case Z3_OP_ROTATE_RIGHT:
    return rotate_left(terms, operands[0], width - index_of(converter, application, 0) % width);
  case Z3_OP_REPEAT: {
    Term repeated = operands[0];
    while (term_width(terms, repeated) < width) repeated = term_concat(terms, repeated, operands[0]);
    return repeated;
  }
  default: return NO_TERM;
  }
}

static Term apply_to_float(Terms *terms, Z3_decl_kind kind, Term a) {
  const Term is_number = term_not(terms, float_is_nan(terms, a));
  const Term is_tiny = term_with(terms, OP_EQ, float_exponent(terms, a), 0);
  switch (kind) {
  case Z3_OP_FPA_NEG: return float_negate(terms, a);
  case Z3_OP_FPA_ABS: return float_absolute(terms, a);
  case Z3_OP_FPA_IS_NAN: return float_is_nan(terms, a);
  case Z3_OP_FPA_IS_INF: return float_is_infinite(terms, a);
  case Z3_OP_FPA_IS_ZERO: return float_is_zero(terms, a);
  case Z3_OP_FPA_IS_NORMAL: return term_and(terms, float_is_finite(terms, a), term_not(terms, is_tiny));
  case Z3_OP_FPA_IS_SUBNORMAL: return term_and(terms, is_tiny, term_not(terms, float_is_zero(terms, a)));
  case Z3_OP_FPA_IS_NEGATIVE: return term_and(terms, is_number, float_sign(terms, a));
  case Z3_OP_FPA_IS_POSITIVE: return term_and(terms, is_number, term_not(terms, float_sign(terms, a)));
  case Z3_OP_FPA_TO_IEEE_BV: return a;
  default: return NO_TERM;
  }
}

static Term apply(const Converter *converter, const Application *application) {
  for (size_t i = 0; i < G_N_ELEMENTS(DIRECT); i++)
    if (DIRECT[i].kind == application->kind) return apply_direct(converter->terms, &DIRECT[i], application);
  for (size_t i = 0; i < G_N_ELEMENTS(ROUNDED); i++)
    if (ROUNDED[i].kind == application->kind)
      return apply_rounded(converter, ROUNDED[i].operation, application);
  for (size_t i = 0; i < G_N_ELEMENTS(ROUNDINGS); i++)
    if (ROUNDINGS[i] == application->kind) return term_constant(converter->terms, ROUNDING_WIDTH, i);
  if (application->count == 1 && operand_sort(converter, application->app, 0) == Z3_FLOATING_POINT_SORT)
    return apply_to_float(converter->terms, application->kind, application->operands[0]);
  return apply_to_bits(converter, application);
}

static Term convert_numeral(const Converter *converter, Z3_ast numeral, unsigned width) {
  mpz_t value;
  mpz_init_set_str(value, Z3_get_numeral_string(converter->z3, numeral), 10);
  const Term term = term_big_constant(converter->terms, width, value);
  mpz_clear(value);
  return term;
}

/* A float written as a special value, or rounded from a decimal. Z3 works out its bits. */
static Term convert_float_literal(const Converter *converter, Z3_ast literal, unsigned width) {
  Z3_context z3 = converter->z3;
  literal = Z3_simplify(z3, literal);
  if (!Z3_is_numeral_ast(z3, literal)) return NO_TERM;
  if (Z3_fpa_is_numeral_nan(z3, literal))
    return term_not(converter->terms, term_constant(converter->terms, width, 0));
  return convert_numeral(converter, Z3_simplify(z3, Z3_mk_fpa_to_ieee_bv(z3, literal)), width);
}

static bool is_float_literal(const Converter *converter, const Application *application) {
  if (application->kind >= Z3_OP_FPA_NUM && application->kind <= Z3_OP_FPA_MINUS_ZERO) return true;
  if (application->kind != Z3_OP_FPA_TO_FP) return false;
  const Z3_sort_kind sort = operand_sort(converter, application->app, application->count - 1);
  return sort == Z3_REAL_SORT || sort == Z3_INT_SORT;
}

static Term convert(Converter *converter, Z3_ast ast);

static Term convert_application(Converter *converter, Z3_ast ast, unsigned width) {
  Z3_context z3 = converter->z3;
  Application application = {.app = Z3_to_app(z3, ast), .width = width};
  application.declaration = Z3_get_app_decl(z3, application.app);
  application.kind = Z3_get_decl_kind(z3, application.declaration);
  application.count = Z3_get_app_num_args(z3, application.app);
  if (application.kind == Z3_OP_BNUM) return convert_numeral(converter, ast, width);
  const bool is_literal = is_float_literal(converter, &application);
  g_autofree Term *operands = g_new0(Term, application.count + 1);
  for (unsigned i = 0; i < application.count && !is_literal; i++)
    if (!(operands[i] = convert(converter, Z3_get_app_arg(z3, application.app, i))).id) return NO_TERM;
  application.operands = operands;
  const Term term =
      is_literal ? convert_float_literal(converter, ast, width) : apply(converter, &application);
  if (term.id) return term;
  return lack(converter, "the operator",
              Z3_get_symbol_string(z3, Z3_get_decl_name(z3, application.declaration)));
}

static Term convert(Converter *converter, Z3_ast ast) {
  Z3_context z3 = converter->z3;
  if (ast == converter->last) converter->converted.mentions_last = true;
  Term term = {GPOINTER_TO_UINT(g_hash_table_lookup(converter->done, ast))};
  if (term.id) return term;
  const unsigned width = sort_width(z3, Z3_get_sort(z3, ast));
  if (!width) return lack(converter, "the sort", Z3_sort_to_string(z3, Z3_get_sort(z3, ast)));
  if (!Z3_is_app(z3, ast)) return lack(converter, "a", "quantifier");
  if (++converter->depth > DEPTH_LIMIT) return lack(converter, "a term", "this deep");
  term = convert_application(converter, ast, width);
  converter->depth--;
  g_hash_table_insert(converter->done, ast, GUINT_TO_POINTER(term.id));
  return term;
}

Converted script_convert(Arena *arena, Terms *terms, const Script *script, const Term *values, Z3_ast ast) {
  g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
  Converter converter = {.arena = arena, .terms = terms, .z3 = script->z3, .done = done};
  for (size_t i = 0; i < script->constants->len; i++) {
    converter.last = g_array_index(script->constants, Statement, i).ast;
    g_hash_table_insert(done, converter.last, GUINT_TO_POINTER(values[i].id));
  }
  const Term term = convert(&converter, ast);
  converter.converted.term = term;
  return converter.converted;
}
