/* Operators. */
#include "contract/lower/private.h"

enum { DEPTH_LIMIT = 6000 };

static const struct {
  const char *symbol;
  Operation on_integers, on_reals; /* OP_CONSTANT where it takes no reals */
} ARITHMETIC[] = {{"+", OP_ADD, OP_FADD},      {"-", OP_SUB, OP_FSUB},      {"*", OP_MUL, OP_FMUL},
                  {"/", OP_SDIV, OP_FDIV},     {"%", OP_SREM, OP_CONSTANT}, {"&", OP_AND, OP_CONSTANT},
                  {"|", OP_OR, OP_CONSTANT},   {"^", OP_XOR, OP_CONSTANT},  {"<<", OP_SHL, OP_CONSTANT},
                  {">>", OP_ASHR, OP_CONSTANT}};

static const struct {
  const char *symbol;
  Relation relation;
  bool swaps, negates;
} COMPARISONS[] = {{"==", RELATION_EQUAL, false, false},   {"!=", RELATION_EQUAL, false, true},
                   {"<", RELATION_LESS, false, false},     {">", RELATION_LESS, true, false},
                   {"<=", RELATION_AT_MOST, false, false}, {">=", RELATION_AT_MOST, true, false}};

static const char *const CONNECTIVES[] = {"&&", "||", "==>", "<==>", "^^", NULL};

static const Integer *complement(Lowering *lowering, const Integer *a) {
  return integer_apply(lowering, OP_XOR, a, integer_small(lowering, -1));
}

/* What is not checked counts as true, which is safe only where it is not negated. */
static void refuse_unchecked(Lowering *lowering, size_t earlier_uses) {
  if (lowering->unchecked_uses != earlier_uses) lower_lack(lowering, "an \\initialized that may be negated");
}

static Truth lower_negatable(Lowering *lowering, const Node *node) {
  const size_t earlier = lowering->unchecked_uses;
  const Truth truth = lower_truth(lowering, node);
  refuse_unchecked(lowering, earlier);
  return truth;
}

const Value *lower_bound_value(Lowering *lowering, const Node *node, Term *undefined) {
  const size_t earlier = lowering->unchecked_uses;
  const Value *value = lower_apart(lowering, node, undefined);
  refuse_unchecked(lowering, earlier);
  return value;
}

/* A premise that counts as true asks more of the function in `ensures`, but grants it more in `requires` or
 * within another premise. */
Truth lower_premise(Lowering *lowering, const Node *node) {
  const bool was_in_premise = lowering->is_in_premise, grants = was_in_premise || !in_ensures(lowering);
  lowering->is_in_premise = true;
  const Truth truth = (grants ? lower_negatable : lower_truth)(lowering, node);
  lowering->is_in_premise = was_in_premise;
  return truth;
}

static const Value *lower_unary(Lowering *lowering, const Node *node) {
  const char symbol = g_str_equal(node->text, "->") ? '*' : *node->text;
  if (symbol == '!')
    return truth_value(lowering, truth_not(lowering, lower_negatable(lowering, node->operands[0])));
  const Value *operand = lower_expression(lowering, node->operands[0]);
  if (symbol == '*') return value_dereference(lowering, operand);
  if (symbol == '&') return value_address(lowering, operand);
  if (symbol == '~') return integer_value(lowering, complement(lowering, as_integer(lowering, operand)));
  operand = value_load(lowering, operand);
  if (operand->kind == VALUE_REAL)
    return symbol == '+' ? operand
                         : whole_value(lowering, real_negate(lowering, operand->real), operand->is_whole);
  const Integer *integer = as_integer(lowering, operand);
  return integer_value(lowering, symbol == '+' ? integer : integer_negate(lowering, integer));
}

static Truth lower_connective(Lowering *lowering, const Node *node) {
  const bool is_monotone =
      g_str_equal(node->text, "&&") || g_str_equal(node->text, "||") || g_str_equal(node->text, "==>");
  Truth (*const lower_operand)(Lowering *, const Node *) = is_monotone ? lower_truth : lower_negatable;
  const Truth a = (*node->text == '=' ? lower_premise : lower_operand)(lowering, node->operands[0]),
              b = lower_operand(lowering, node->operands[1]);
  switch (*node->text) {
  case '&': return truth_and(lowering, a, b);
  case '|': return truth_or(lowering, a, b);
  case '=': return truth_implies(lowering, a, b);
  case '<': return truth_iff(lowering, a, b);
  default: return truth_not(lowering, truth_iff(lowering, a, b));
  }
}

static bool holds_pointers(const Value *value) {
  if (value->kind == VALUE_SET) return value->members->len && holds_pointers(value->members->pdata[0]);
  return value->kind == VALUE_POINTER || (value->kind == VALUE_LVALUE && (value->type->kind == TYPE_POINTER ||
                                                                          value->type->kind == TYPE_ARRAY));
}

/* NULL unless it is arithmetic on a pointer. */
static const Value *apply_to_pointers(Lowering *lowering, Operation operation, const Value *a,
                                      const Value *b) {
  if (operation == OP_ADD && holds_pointers(a)) return pointer_add(lowering, a, b);
  if (operation == OP_ADD && holds_pointers(b)) return pointer_add(lowering, b, a);
  if (operation != OP_SUB || !holds_pointers(a)) return NULL;
  if (holds_pointers(b))
    return integer_value(lowering,
                         pointer_difference(lowering, as_pointer(lowering, a), as_pointer(lowering, b)));
  return pointer_add(lowering, a, integer_value(lowering, integer_negate(lowering, as_integer(lowering, b))));
}

/* NULL unless it is arithmetic on a real. A quotient of two integers is none, however they are held. */
static const Value *apply_to_reals(Lowering *lowering, Operation operation, const Value *a, const Value *b) {
  const bool is_whole = !has_real_type(a) && !has_real_type(b);
  if (a->kind != VALUE_REAL && b->kind != VALUE_REAL) return NULL;
  if (operation == OP_CONSTANT || (operation == OP_FDIV && is_whole)) return NULL;
  return whole_value(lowering, real_apply(lowering, operation, as_real(lowering, a), as_real(lowering, b)),
                     is_whole);
}

static const Value *apply_arithmetic(Lowering *lowering, const char *symbol, const Value *a, const Value *b) {
  for (size_t i = 0; i < G_N_ELEMENTS(ARITHMETIC); i++) {
    if (!g_str_equal(symbol, ARITHMETIC[i].symbol)) continue;
    const Value *pointer = apply_to_pointers(lowering, ARITHMETIC[i].on_integers, a, b);
    if (pointer) return pointer;
    const Value *real = apply_to_reals(lowering, ARITHMETIC[i].on_reals, a, b);
    if (real) return real;
    return integer_value(lowering, integer_apply(lowering, ARITHMETIC[i].on_integers, as_integer(lowering, a),
                                                 as_integer(lowering, b)));
  }
  if (!g_str_has_suffix(symbol, "-->")) lower_lack(lowering, "the operator %s", symbol);
  return integer_value(lowering,
                       integer_apply(lowering, *symbol == '<' ? OP_XOR : OP_OR,
                                     complement(lowering, as_integer(lowering, a)), as_integer(lowering, b)));
}

static const Value *lower_binary(Lowering *lowering, const Node *node) {
  if (g_strv_contains(CONNECTIVES, node->text))
    return truth_value(lowering, lower_connective(lowering, node));
  if (g_ptr_array_find(lowering->guards, node, NULL))
    return truth_value(lowering, truth_constant(lowering, true));
  const size_t earlier = lowering->unchecked_uses;
  const Value *a = lower_expression(lowering, node->operands[0]),
              *b = lower_expression(lowering, node->operands[1]);
  refuse_unchecked(lowering, earlier);
  if (g_str_equal(node->text, "\\in")) return truth_value(lowering, set_includes(lowering, b, a));
  for (size_t i = 0; i < G_N_ELEMENTS(COMPARISONS); i++) {
    if (!g_str_equal(node->text, COMPARISONS[i].symbol)) continue;
    const Truth truth = value_compare(lowering, COMPARISONS[i].relation, COMPARISONS[i].swaps ? b : a,
                                      COMPARISONS[i].swaps ? a : b);
    return truth_value(lowering, COMPARISONS[i].negates ? truth_not(lowering, truth) : truth);
  }
  return apply_arithmetic(lowering, node->text, value_load(lowering, a), value_load(lowering, b));
}

static const Value *lower_conditional(Lowering *lowering, const Node *node) {
  Terms *terms = lowering->terms;
  const Truth condition = lower_negatable(lowering, node->operands[0]);
  Term then_undefined, otherwise_undefined;
  const Value *then = lower_apart(lowering, node->operands[1], &then_undefined),
              *otherwise = lower_apart(lowering, node->operands[2], &otherwise_undefined);
  const Term decided = truth_decide(lowering, condition);
  undefined_where(lowering, term_ite(terms, decided, then_undefined, otherwise_undefined), NULL);
  if (then->kind != VALUE_TRUTH || otherwise->kind != VALUE_TRUTH)
    return value_choose(lowering, decided, then, otherwise);
  return truth_value(lowering, (Truth){term_ite(terms, decided, then->truth.sure, otherwise->truth.sure),
                                       term_ite(terms, decided, then->truth.maybe, otherwise->truth.maybe)});
}

static const Value *lower_range(Lowering *lowering, const Node *node) {
  Range *range = ARENA_NEW(lowering->scratch, Range, 1);
  if (node->operands[0]) range->low = as_integer(lowering, lower_expression(lowering, node->operands[0]));
  if (node->operands[1])
    range->end =
        integer_plus(lowering, as_integer(lowering, lower_expression(lowering, node->operands[1])), 1);
  return value_new(lowering, (Value){VALUE_RANGE, .range = range});
}

const Value *lower_set(Lowering *lowering, const Node *node) {
  GPtrArray *members = arena_list(lowering->scratch);
  for (size_t i = 0; i < node->count; i++)
    g_ptr_array_add(members, (Value *)lower_expression(lowering, node->operands[i]));
  return set_new(lowering, members);
}

static const Value *lower_let(Lowering *lowering, const Node *node) {
  const Scope outer = lowering->scope;
  Term undefined;
  const Value *value = lower_bound_value(lowering, node->operands[0], &undefined);
  bind_value(lowering, node->text, value, undefined);
  const Value *body = lower_expression(lowering, node->operands[1]);
  lowering->scope = outer;
  return body;
}

static const Value *lower_node(Lowering *lowering, const Node *node) {
  switch (node->kind) {
  case NODE_NAME: return lower_name(lowering, node);
  case NODE_LITERAL: return lower_literal(lowering, node->token);
  case NODE_CALL: return lower_call(lowering, node);
  case NODE_UNARY: return lower_unary(lowering, node);
  case NODE_BINARY: return lower_binary(lowering, node);
  case NODE_CONDITIONAL: return lower_conditional(lowering, node);
  case NODE_INDEX: {
    const Value *base = lower_expression(lowering, node->operands[0]);
    return value_index(lowering, base, lower_expression(lowering, node->operands[1]));
  }
  case NODE_MEMBER: return value_member(lowering, lower_expression(lowering, node->operands[0]), node->text);
  case NODE_CAST: return value_cast(lowering, lower_expression(lowering, node->operands[0]), node->type);
  case NODE_RANGE: return lower_range(lowering, node);
  case NODE_SET: return lower_set(lowering, node);
  case NODE_LET: return lower_let(lowering, node);
  case NODE_BINDER: return lower_quantifier(lowering, node);
  default: lower_lack(lowering, "%s", node->text);
  }
}

/* With `as_predicate`, a number or pointer is compared with zero. */
static const Value *lower_with_undefined(Lowering *lowering, const Node *node, bool as_predicate,
                                         Term *undefined) {
  const Node *outer_node = lowering->node;
  const Term outer_undefined = lowering->undefined, nowhere = term_truth(lowering->terms, false);
  lowering->node = node;
  lowering->undefined = nowhere;
  if (++lowering->depth > DEPTH_LIMIT)
    lower_lack(lowering, "definitions that nest deeper than %d", DEPTH_LIMIT);
  const Value *lowered = lower_node(lowering, node);
  Value *value =
      as_predicate ? truth_value(lowering, as_truth(lowering, lowered)) : value_new(lowering, *lowered);
  if (!value->source) value->source = node;
  *undefined = value->kind == VALUE_TRUTH ? nowhere : lowering->undefined;
  if (value->kind == VALUE_TRUTH) value->truth = truth_unless(lowering, value->truth, lowering->undefined);
  lowering->depth--;
  lowering->node = outer_node;
  lowering->undefined = outer_undefined;
  return value;
}

const Value *lower_apart(Lowering *lowering, const Node *node, Term *undefined) {
  return lower_with_undefined(lowering, node, false, undefined);
}

const Value *lower_expression(Lowering *lowering, const Node *node) {
  Term undefined;
  const Value *value = lower_with_undefined(lowering, node, false, &undefined);
  undefined_where(lowering, undefined, NULL);
  return value;
}

Truth lower_truth(Lowering *lowering, const Node *node) {
  Term undefined;
  return lower_with_undefined(lowering, node, true, &undefined)->truth;
}
