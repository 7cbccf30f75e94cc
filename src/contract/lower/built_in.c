/* ACSL's own names. */
#include "contract/floats.h"
#include "contract/lower/private.h"

enum { ANY_COUNT = -1, LONGEST_SUM = 256 };
enum { CLASS_FINITE, CLASS_NAN, CLASS_INFINITE, CLASS_PLUS_INFINITY, CLASS_MINUS_INFINITY };

typedef const Value *Meaning(Lowering *lowering, const Node *node, int variant);

static const char *const ROUNDING_NAMES[] = {[ROUND_NEAREST_EVEN] = "\\NearestEven",
                                             [ROUND_DOWN] = "\\Down",
                                             [ROUND_UP] = "\\Up",
                                             [ROUND_TO_ZERO] = "\\ToZero",
                                             [ROUND_NEAREST_AWAY] = "\\NearestAway"};

static const Value *argument(Lowering *lowering, const Node *call, size_t position) {
  return value_load(lowering, lower_expression(lowering, call->operands[position]));
}

static const Real *real_argument(Lowering *lowering, const Node *call, size_t position) {
  return as_real(lowering, argument(lowering, call, position));
}

static const Value *truth(Lowering *lowering, const Node *node G_GNUC_UNUSED, int value) {
  return truth_value(lowering, truth_constant(lowering, value));
}

static const Value *null(Lowering *lowering, const Node *node G_GNUC_UNUSED, int variant G_GNUC_UNUSED) {
  return as_pointer(lowering, integer_value(lowering, integer_small(lowering, 0)));
}

static const Value *result(Lowering *lowering, const Node *node G_GNUC_UNUSED, int variant G_GNUC_UNUSED) {
  if (!lowering->scope.prototype) lower_fail(lowering, "\\result has no meaning in a definition");
  if (!in_ensures(lowering) && !g_str_equal(lowering->clause->keyword, "assigns"))
    lower_fail(lowering, "\\result has no meaning in '%s'", lowering->clause->keyword);
  if (!lowering->base->result.id)
    lower_fail(lowering, "%s returns void, so it has no \\result", lowering->base->function);
  return passed_value(lowering, lowering->base->type->target, lowering->base->result);
}

static const Value *at_label(Lowering *lowering, const Node *node, int is_old) {
  if (is_old && !in_ensures(lowering) && !g_str_equal(lowering->clause->keyword, "assigns"))
    lower_fail(lowering, "\\old has no meaning in '%s'", lowering->clause->keyword);
  if (!is_old && node->operands[1]->kind != NODE_NAME)
    lower_fail(lowering, "\\at takes a label, such as Pre or Post");
  const bool outer = lowering->scope.is_after;
  lowering->scope.is_after = !is_old && resolve_label(lowering, node->operands[1]->text);
  const Value *value = lower_expression(lowering, node->operands[0]);
  lowering->scope.is_after = outer;
  return value;
}

static const Value *valid(Lowering *lowering, const Node *node, int kind) {
  const Value *pointers = lower_expression(lowering, node->operands[0]);
  const bool outer = lowering->scope.is_after;
  lowering->scope.is_after = call_state(lowering, node, 0);
  const Value *value = lower_valid(lowering, (ValidityKind)kind, pointers);
  lowering->scope.is_after = outer;
  return value;
}

static const Value *initialized(Lowering *lowering, const Node *node, int variant G_GNUC_UNUSED) {
  note_once(lowering->not_checked, "\\initialized");
  lowering->unchecked_uses++;
  return truth(lowering, node, true);
}

static const Value *separated(Lowering *lowering, const Node *node, int variant G_GNUC_UNUSED) {
  if (node->count < 2) lower_fail(lowering, "\\separated takes two arguments or more");
  const Value **sets = ARENA_NEW(lowering->scratch, const Value *, node->count);
  Truth all = truth_constant(lowering, true);
  for (size_t i = 0; i < node->count; i++) {
    sets[i] = lower_expression(lowering, node->operands[i]);
    for (size_t j = 0; j < i; j++) all = truth_and(lowering, all, are_separated(lowering, sets[j], sets[i]));
  }
  return truth_value(lowering, all);
}

static const Value *base_address(Lowering *lowering, const Node *node, int gives_offset) {
  const Term address = as_pointer(lowering, argument(lowering, node, 0))->pointer,
             start = block_start(lowering, address);
  if (gives_offset)
    return integer_value(lowering,
                         integer_of_bits(lowering, term_sub(lowering->terms, address, start), false));
  return pointer_value(lowering, pointer_to(lowering->declarations, plain_char(lowering->declarations)),
                       start);
}

static const Value *set_union(Lowering *lowering, const Node *node, int variant G_GNUC_UNUSED) {
  return lower_set(lowering, node);
}

static const Value *subset(Lowering *lowering, const Node *node, int variant G_GNUC_UNUSED) {
  const Value *part = lower_expression(lowering, node->operands[0]);
  return truth_value(lowering, set_includes(lowering, lower_expression(lowering, node->operands[1]), part));
}

static const Value *absolute(Lowering *lowering, const Node *node, int variant G_GNUC_UNUSED) {
  const Value *value = argument(lowering, node, 0);
  if (value->kind == VALUE_REAL)
    return whole_value(lowering, real_absolute(lowering, value->real), value->is_whole);
  const Integer *integer = as_integer(lowering, value), *zero = integer_small(lowering, 0);
  const Integer *magnitude = integer_choose(lowering, integer_compare(lowering, RELATION_LESS, integer, zero),
                                            integer_negate(lowering, integer), integer);
  return integer_value(lowering, integer_is_signed(magnitude)
                                     ? integer_within(lowering, magnitude->term, zero->least, magnitude->most)
                                     : magnitude);
}

static const Value *extreme(Lowering *lowering, const Node *node, int is_maximum) {
  if (node->count != 2) lower_lack(lowering, "%s over a range or set", node->text);
  const Value *a = argument(lowering, node, 0), *b = argument(lowering, node, 1);
  if (a->kind != VALUE_REAL && b->kind != VALUE_REAL)
    return integer_value(
        lowering, integer_extreme(lowering, as_integer(lowering, a), as_integer(lowering, b), is_maximum));
  return value_choose(lowering, truth_decide(lowering, value_compare(lowering, RELATION_LESS, a, b)),
                      is_maximum ? b : a, is_maximum ? a : b);
}

/* \sum and \numof, where the types of the bounds keep them short. */
static const Value *sum(Lowering *lowering, const Node *node, int counts) {
  const Node *lambda = node->operands[2];
  if (!node_is(lambda, NODE_BINDER, "\\lambda") || lambda->binder_count != 1)
    lower_lack(lowering, "%s without a \\lambda", node->text);
  const Integer *low = as_integer(lowering, argument(lowering, node, 0)), *zero = integer_small(lowering, 0),
                *total = zero;
  const Integer *count = range_count(
      lowering, (Range){low, integer_plus(lowering, as_integer(lowering, argument(lowering, node, 1)), 1)});
  if (mpz_cmp_ui(count->most, LONGEST_SUM) > 0)
    lower_lack(lowering, "%s over a range that may be longer than %d", node->text, LONGEST_SUM);
  const Scope outer = lowering->scope;
  for (long i = 0; i < mpz_get_si(count->most); i++) {
    bind_value(lowering, lambda->binders->name, integer_value(lowering, integer_plus(lowering, low, i)),
               term_truth(lowering->terms, false));
    const Value *item = counts ? truth_value(lowering, lower_truth(lowering, lambda->operands[0]))
                               : argument(lowering, lambda, 0);
    if (has_real_type(item)) lower_lack(lowering, "a \\sum of real numbers");
    const Term is_counted = integer_compare(lowering, RELATION_LESS, integer_small(lowering, i), count);
    total = integer_apply(lowering, OP_ADD, total,
                          integer_choose(lowering, is_counted, as_integer(lowering, item), zero));
    lowering->scope = outer;
  }
  return integer_value(lowering, total);
}

static const Value *classify(Lowering *lowering, const Node *node, int class) {
  Terms *terms = lowering->terms;
  const Real *real = real_argument(lowering, node, 0);
  if (real->constant) return truth(lowering, node, class == CLASS_FINITE);
  if (!real->is_exact)
    lower_fail(lowering, "%s takes a float or double; cast the real number to one", node->text);
  const Term bits = real->low, is_infinite = float_is_infinite(terms, bits),
             is_negative = float_sign(terms, bits);
  const Term answers[] = {[CLASS_FINITE] = float_is_finite(terms, bits),
                          [CLASS_NAN] = float_is_nan(terms, bits),
                          [CLASS_INFINITE] = is_infinite,
                          [CLASS_PLUS_INFINITY] = term_and(terms, is_infinite, term_not(terms, is_negative)),
                          [CLASS_MINUS_INFINITY] = term_and(terms, is_infinite, is_negative)};
  return truth_value(lowering, truth_of(answers[class]));
}

static const Value *special_float(Lowering *lowering, const Node *node G_GNUC_UNUSED, int class) {
  const uint64_t bits = class == CLASS_NAN             ? 0x7fc00000
                        : class == CLASS_PLUS_INFINITY ? 0x7f800000
                                                       : 0xff800000;
  return real_value(lowering, real_of_float(lowering, term_constant(lowering->terms, 32, bits)));
}

static const Value *round_to_format(Lowering *lowering, const Node *node, int width) {
  for (size_t mode = 0; mode < G_N_ELEMENTS(ROUNDING_NAMES); mode++)
    if (node_is(node->operands[0], NODE_NAME, ROUNDING_NAMES[mode]))
      return real_value(
          lowering, real_round(lowering, real_argument(lowering, node, 1), (unsigned)width, (Rounding)mode));
  lower_fail(lowering, "%s takes a rounding mode first, such as \\NearestEven", node->text);
}

static const Value *whole(Lowering *lowering, const Node *node, int rounding) {
  return whole_value(lowering, real_to_whole(lowering, real_argument(lowering, node, 0), (Rounding)rounding),
                     true);
}

/* Rounded to `width`, unless that is 0. */
static const Value *square_root(Lowering *lowering, const Node *node, int width) {
  const Real *root = real_apply(lowering, OP_FSQRT, real_argument(lowering, node, 0), NULL);
  return real_value(lowering, width ? real_round(lowering, root, (unsigned)width, ROUND_NEAREST_EVEN) : root);
}

static const Type *operand_type(Lowering *lowering, const Node *operand) {
  Term undefined;
  if (operand->kind == NODE_TYPE) require_known_type(lowering, operand->type);
  const Type *type =
      operand->kind == NODE_TYPE ? operand->type.type : lower_apart(lowering, operand, &undefined)->type;
  if (!type) lower_fail(lowering, "%s takes a C type, or a value of one", lowering->node->text);
  return type;
}

static const Value *size_of(Lowering *lowering, const Node *node, int gives_alignment) {
  const Type *type = operand_type(lowering, node->operands[0]);
  return integer_value(lowering, gives_alignment ? integer_small(lowering, type->alignment)
                                                 : stride_of(lowering, type));
}

static const Value *designate(Lowering *lowering, const Value *record, const Node *designator) {
  if (designator->kind == NODE_NAME) return value_member(lowering, record, designator->text);
  if (designator->kind != NODE_MEMBER && designator->kind != NODE_INDEX)
    lower_fail(lowering, "offsetof takes a member");
  const Value *outer = designate(lowering, record, designator->operands[0]);
  return designator->kind == NODE_MEMBER ? value_member(lowering, outer, designator->text)
                                         : value_index(lowering, outer, argument(lowering, designator, 1));
}

static const Value *offset_of(Lowering *lowering, const Node *node, int variant G_GNUC_UNUSED) {
  const Value record = {VALUE_LVALUE, operand_type(lowering, node->operands[0]),
                        .lvalue = {.address = address_constant(lowering, 0)}};
  const Value *address =
      as_pointer(lowering, value_address(lowering, designate(lowering, &record, node->operands[1])));
  return integer_value(lowering, integer_of_bits(lowering, address->pointer, false));
}

static const struct {
  const char *name;
  Meaning *meaning;
  int count, variant;
} BUILT_INS[] = {{"\\true", truth, 0, true},
                 {"\\false", truth, 0, false},
                 {"\\null", null, 0, 0},
                 {"\\result", result, 0, 0},
                 {"\\old", at_label, 1, true},
                 {"\\at", at_label, 2, false},
                 {"\\valid", valid, 1, VALID_WRITE},
                 {"\\valid_read", valid, 1, VALID_READ},
                 {"\\valid_function", valid, 1, VALID_FUNCTION},
                 {"\\initialized", initialized, 1, 0},
                 {"\\separated", separated, ANY_COUNT, 0},
                 {"\\base_addr", base_address, 1, false},
                 {"\\offset", base_address, 1, true},
                 {"\\union", set_union, ANY_COUNT, 0},
                 {"\\empty", set_union, 0, 0},
                 {"\\nothing", set_union, 0, 0},
                 {"\\subset", subset, 2, 0},
                 {"\\abs", absolute, 1, 0},
                 {"\\min", extreme, ANY_COUNT, false},
                 {"\\max", extreme, ANY_COUNT, true},
                 {"\\sum", sum, 3, false},
                 {"\\numof", sum, 3, true},
                 {"\\is_finite", classify, 1, CLASS_FINITE},
                 {"\\is_NaN", classify, 1, CLASS_NAN},
                 {"\\is_infinite", classify, 1, CLASS_INFINITE},
                 {"\\is_plus_infinity", classify, 1, CLASS_PLUS_INFINITY},
                 {"\\is_minus_infinity", classify, 1, CLASS_MINUS_INFINITY},
                 {"\\plus_infinity", special_float, 0, CLASS_PLUS_INFINITY},
                 {"\\minus_infinity", special_float, 0, CLASS_MINUS_INFINITY},
                 {"\\NaN", special_float, 0, CLASS_NAN},
                 {"__builtin_inff", special_float, 0, CLASS_PLUS_INFINITY},
                 {"__builtin_huge_val", special_float, 0, CLASS_PLUS_INFINITY},
                 {"__builtin_huge_valf", special_float, 0, CLASS_PLUS_INFINITY},
                 {"__builtin_nanf", special_float, 1, CLASS_NAN},
                 {"\\round_float", round_to_format, 2, 32},
                 {"\\round_double", round_to_format, 2, 64},
                 {"\\floor", whole, 1, ROUND_DOWN},
                 {"\\ceil", whole, 1, ROUND_UP},
                 {"\\truncate", whole, 1, ROUND_TO_ZERO},
                 {"\\sqrt", square_root, 1, 0},
                 {"sqrt", square_root, 1, 64},
                 {"sqrtf", square_root, 1, 32},
                 {"sizeof", size_of, 1, false},
                 {"alignof", size_of, 1, true},
                 {"_Alignof", size_of, 1, true},
                 {"__alignof__", size_of, 1, true},
                 {"__builtin_offsetof", offset_of, 2, 0}};

/* The rest of ACSL, without their backslashes. */
static const char *const LACKING[] = {"allocable",
                                      "allocation",
                                      "automatic",
                                      "dynamic",
                                      "register",
                                      "static",
                                      "unallocated",
                                      "block_length",
                                      "dangling",
                                      "freeable",
                                      "fresh",
                                      "object_pointer",
                                      "aligned",
                                      "valid_index",
                                      "valid_range",
                                      "exit_status",
                                      "inter",
                                      "product",
                                      "type",
                                      "typeof",
                                      "tainted",
                                      "pi",
                                      "e",
                                      "exp",
                                      "log",
                                      "log10",
                                      "pow",
                                      "cos",
                                      "sin",
                                      "tan",
                                      "cosh",
                                      "sinh",
                                      "tanh",
                                      "acos",
                                      "asin",
                                      "atan",
                                      "atan2",
                                      "acosh",
                                      "asinh",
                                      "atanh",
                                      "hypot",
                                      "fmod",
                                      "sign",
                                      "Positive",
                                      "Negative",
                                      "exact",
                                      "model",
                                      "round_error",
                                      "total_error",
                                      "relative_error",
                                      "no_overflow_single",
                                      "no_overflow_double",
                                      "Nil",
                                      "Cons",
                                      "nth",
                                      "length",
                                      "concat",
                                      "repeat",
                                      "match",
                                      NULL};
static const char *const LACKING_SUFFIXES[] = {"_float", "_double"};

static bool is_lacking(const char *name) {
  for (size_t i = 0; i < G_N_ELEMENTS(LACKING_SUFFIXES); i++)
    if (g_str_has_suffix(name, LACKING_SUFFIXES[i])) return true;
  return g_strv_contains(LACKING, name + 1);
}

const Value *lower_built_in(Lowering *lowering, const Node *node) {
  if (g_hash_table_contains(lowering->declarations->definitions, node->text)) return NULL;
  const char *names[G_N_ELEMENTS(BUILT_INS)];
  for (size_t i = 0; i < G_N_ELEMENTS(BUILT_INS); i++) {
    names[i] = BUILT_INS[i].name;
    if (!g_str_equal(node->text, names[i])) continue;
    const int count = BUILT_INS[i].count;
    if (count != ANY_COUNT && (size_t)count != node->count)
      lower_fail(lowering, "%s takes %d argument%s, not %zu", node->text, count, count == 1 ? "" : "s",
                 node->count);
    return BUILT_INS[i].meaning(lowering, node, BUILT_INS[i].variant);
  }
  if (*node->text != '\\') return NULL;
  if (is_lacking(node->text)) lower_lack(lowering, "%s", node->text);
  char *suggestion =
      arena_adopt(lowering->scratch, error_suggestion(node->text, names, G_N_ELEMENTS(names)), g_free);
  lower_fail(lowering, "%s is not part of ACSL%s", node->text, suggestion);
}
