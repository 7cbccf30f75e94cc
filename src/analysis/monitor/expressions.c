/* Operators. Arithmetic that leaves proviso_int, or is undefined, sets proviso_lost. */
#include "analysis/monitor/translate_private.h"
#include <string.h>

static const struct {
  const char *symbol, *helper;
} ARITHMETIC[] = {{"+", "add"},       {"-", "subtract"},    {"*", "multiply"},    {"/", "divide"},
                  {"%", "remainder"}, {"<<", "shift_left"}, {">>", "shift_right"}};

static const char *const RELATIONS[] = {"==", "!=", "<", "<=", ">", ">=", NULL};
static const char *const BITWISE[] = {"&", "|", "^", NULL};

bool expression_is_pointer(Expression expression) {
  return expression.sort == SORT_C &&
         (expression.type->kind == TYPE_POINTER || expression.type->kind == TYPE_ARRAY);
}
unsigned expression_bits(Expression expression) {
  enum { WIDEST_C_INTEGER = 64 };
  if (expression.sort == SORT_C) return type_width(expression.type) - expression.type->is_signed;
  return expression.sort == SORT_BOOLEAN ? 1 : expression.bits ? expression.bits : WIDEST_C_INTEGER;
}

const char *integer_code(Translator *translator, Expression expression) {
  if (expression.sort == SORT_INTEGER || expression.sort == SORT_BOOLEAN) return expression.code;
  if (expression_is_real(expression))
    return translator_refuse(translator, "it takes a real for an integer").code;
  if (!type_is_integral(expression.type) || expression.type->size > sizeof(uint64_t))
    return translator_refuse(translator, "it computes with a value of type %s", expression.type->spelling)
        .code;
  const bool may_not_fit = !expression.type->is_signed && expression.type->size == sizeof(uint64_t);
  return translator_make(translator, SORT_INTEGER, NULL,
                         may_not_fit ? "proviso_widen(&proviso_lost, %s)" : "(proviso_int)%s",
                         expression.code)
      .code;
}

static Expression integer_expression(Translator *translator, Expression expression) {
  return (Expression){integer_code(translator, expression), SORT_INTEGER, NULL, expression_bits(expression)};
}

const char *pointer_code(Translator *translator, Expression expression) {
  return translator_make(translator, SORT_INTEGER, NULL, "(uintptr_t)%s",
                         expression_is_pointer(expression) ? expression.code
                                                           : integer_code(translator, expression))
      .code;
}

static Expression translate_comparison(Translator *translator, Expression left, const char *relation,
                                       Expression right) {
  if (expression_is_real(left) || expression_is_real(right))
    return translate_real_comparison(translator, left, relation, right);
  const char *(*convert)(Translator *, Expression) =
      expression_is_pointer(left) || expression_is_pointer(right) ? pointer_code : integer_code;
  return translator_make(translator, SORT_BOOLEAN, NULL, "(%s %s %s)", convert(translator, left), relation,
                         convert(translator, right));
}

const char *truth_code(Translator *translator, Expression expression) {
  return expression.sort == SORT_BOOLEAN
             ? expression.code
             : translate_comparison(translator, expression, "!=", (Expression){"0", SORT_INTEGER, NULL, 0})
                   .code;
}

static unsigned result_bits(char operation, unsigned left, unsigned right) {
  enum { BEYOND_ALL = 1 << 10 };
  switch (operation) {
  case '*': return MIN(left + right, BEYOND_ALL);
  case '<': return right > 10 ? BEYOND_ALL : MIN(left + (1U << right), BEYOND_ALL);
  case '%': return MIN(left, right);
  case '/':
  case '>': return left;
  default: return MAX(left, right) + 1;
  }
}

static Expression compute(Translator *translator, const char *symbol, Expression left, Expression right) {
  enum { WIDEST = 126 };
  size_t i = 0;
  while (i < G_N_ELEMENTS(ARITHMETIC) && !g_str_equal(symbol, ARITHMETIC[i].symbol)) i++;
  if (i == G_N_ELEMENTS(ARITHMETIC)) return translator_refuse(translator, "it uses the operator %s", symbol);
  if ((expression_is_real(left) || expression_is_real(right)) && strchr("+-*/", *symbol))
    return translate_real_operation(translator, ARITHMETIC[i].helper, left, right);
  Expression result =
      translator_make(translator, SORT_INTEGER, NULL, "proviso_%s(&proviso_lost, %s, %s)",
                      ARITHMETIC[i].helper, integer_code(translator, left), integer_code(translator, right));
  result.bits = result_bits(*symbol, expression_bits(left), expression_bits(right));
  if (result.bits > WIDEST)
    translator->outcome.gap = "it passes where its arithmetic needs more than 128 bits";
  return result;
}

static Expression element(Translator *translator, Expression pointer, const char *index) {
  if (!expression_is_pointer(pointer) || !pointer.type->target->size)
    return translator_refuse(translator, "it reads through something that is no pointer to a complete type");
  if (translator->is_pure) return translator_refuse(translator, "it reads memory");
  if (pointer.type->target->is_volatile)
    return translator_refuse(translator, "reading volatile memory may have effects");
  const char *position = translator_name(translator, "index");
  if (index)
    translator_line(translator, "__attribute__((unused)) const ptrdiff_t %s = (ptrdiff_t)%s;", position,
                    index);
  const char *is_null =
      translator_make(translator, SORT_BOOLEAN, NULL, "!(uintptr_t)%s || proviso_lost", pointer.code).code;
  translator_exit_if(translator, pointer.type->kind == TYPE_POINTER ? is_null : "proviso_lost");
  return translator_make(translator, SORT_C, pointer.type->target, "%s[%s]", pointer.code,
                         index ? position : "0");
}

static const Type *find_field(const Type *record, const char *name) {
  const Type *found = NULL;
  for (size_t i = 0; type_is_record(record) && i < record->count && !found; i++)
    found = g_str_equal(record->fields[i].name, name) ? record->fields[i].type
            : *record->fields[i].name                 ? NULL
                                                      : find_field(record->fields[i].type, name);
  return found;
}

Expression translate_access(Translator *translator, const Node *node) {
  const Expression whole = translate(translator, node->operands[0]);
  if (node->kind == NODE_INDEX)
    return element(translator, whole, integer_code(translator, translate(translator, node->operands[1])));
  const Type *field = whole.sort == SORT_C ? find_field(whole.type, node->text) : NULL;
  if (!field || field->is_volatile)
    return translator_refuse(translator, "the member %s cannot be read", node->text);
  return translator_make(translator, SORT_C, field, "%s.%s", whole.code, node->text);
}

static const Type *pointer_to(const Translator *translator, const Type *target) {
  Arena *arena = translator->wrapper->arena;
  const Type pointer = {.kind = TYPE_POINTER,
                        .spelling = arena_printf(arena, "__typeof__(%s) *", target->spelling),
                        .target = target};
  return arena_copy(arena, &pointer, sizeof pointer);
}

Expression translate_unary(Translator *translator, const Node *node) {
  translator->favour *= *node->text == '!' ? -1 : 0;
  const Expression operand = translate(translator, node->operands[0]);
  if (g_str_equal(node->text, "->") || *node->text == '*') return element(translator, operand, NULL);
  switch (*node->text) {
  case '!': return translator_make(translator, SORT_BOOLEAN, NULL, "(!%s)", truth_code(translator, operand));
  case '~': return compute(translator, "-", (Expression){"-1", SORT_INTEGER, NULL, 1}, operand);
  case '-':
    if (expression_is_real(operand))
      return translator_make(translator, SORT_REAL, NULL, "proviso_opposite(%s)",
                             real_code(translator, operand));
    if (node->operands[0]->kind == NODE_LITERAL)
      return (Expression){arena_printf(translator->wrapper->arena, "(-%s)", operand.code), SORT_INTEGER, NULL,
                          operand.bits};
    return compute(translator, "-", (Expression){"0", SORT_INTEGER, NULL, 1}, operand);
  case '&':
    if (operand.sort != SORT_C) return translator_refuse(translator, "it takes the address of a value");
    return translator_make(translator, SORT_C, pointer_to(translator, operand.type), "(&%s)", operand.code);
  default: return operand;
  }
}

Expression translate_as(Translator *translator, Expression expression, LogicType type) {
  const TypeKind kind = type.sort == SORT_C ? type.type->kind : TYPE_VOID;
  if (type.sort == SORT_BOOLEAN)
    return (Expression){truth_code(translator, expression), SORT_BOOLEAN, NULL, 0};
  if (type.sort == SORT_REAL || kind == TYPE_FLOAT)
    return (Expression){real_code(translator, expression), SORT_REAL, NULL, 0};
  if (type.sort == SORT_INTEGER) return integer_expression(translator, expression);
  return kind == TYPE_POINTER ? translator_make(translator, SORT_C, type.type, "((%s)%s)",
                                                type.type->spelling, pointer_code(translator, expression))
                              : expression;
}

Expression translate_cast(Translator *translator, const Node *node) {
  const Expression operand = translate(translator, node->operands[0]);
  const Type *type = node->type.type;
  if (node->type.sort == SORT_INTEGER || node->type.sort == SORT_REAL || node->type.sort == SORT_BOOLEAN)
    return translate_as(translator, operand, node->type);
  if (node->type.sort != SORT_C ||
      (!type_is_integral(type) && type->kind != TYPE_POINTER && type->kind != TYPE_FLOAT))
    return translator_refuse(translator, "it casts to a type that C cannot cast to");
  if (type->kind == TYPE_FLOAT) return translate_rounding(translator, operand, type);
  const char *value = type->kind == TYPE_POINTER || expression_is_pointer(operand)
                          ? pointer_code(translator, operand)
                          : integer_code(translator, operand);
  return translator_make(translator, SORT_C, type, "((%s)%s)", type->spelling, value);
}

/* Translates a node that is evaluated only under a premise, with its statements set aside in `code`. */
static Expression translate_branch(Translator *translator, const Node *node, const Premise *premise,
                                   GString *code) {
  GString *outer = translator->code;
  translator->code = code;
  translator->premises = premise;
  translator->indent++;
  const Expression expression = translate(translator, node);
  translator->indent--;
  translator->premises = premise->outer;
  translator->code = outer;
  return expression;
}

Expression translate_choice(Translator *translator, const Node *condition, const Node *then,
                            const Node *otherwise, bool absent) {
  const int favour = translator->favour;
  translator->favour *= then && otherwise ? 0 : then && absent ? -1 : 1;
  const char *truth = truth_code(translator, translate(translator, condition));
  translator->favour = favour;
  const Node *const nodes[] = {then, otherwise};
  g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
  GString *const statements[] = {first, second};
  Expression sides[2];
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
    sides[i] = nodes[i]
                   ? translate_branch(translator, nodes[i],
                                      &(Premise){translator->premises, condition, translator->scope, i == 0},
                                      statements[i])
                   : (Expression){absent ? "1" : "0", SORT_BOOLEAN, NULL, 0};
    if (!then || !otherwise) sides[i] = (Expression){truth_code(translator, sides[i]), SORT_BOOLEAN, NULL, 0};
  }
  const bool reals = expression_is_real(sides[0]) || expression_is_real(sides[1]);
  const Sort sort = reals                                                            ? SORT_REAL
                    : sides[0].sort == SORT_BOOLEAN && sides[1].sort == SORT_BOOLEAN ? SORT_BOOLEAN
                                                                                     : SORT_INTEGER;
  const unsigned bits = MAX(expression_bits(sides[0]), expression_bits(sides[1]));
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
    sides[i].code = (reals                             ? real_code
                     : expression_is_pointer(sides[i]) ? pointer_code
                                                       : integer_code)(translator, sides[i]);
  if (!first->len && !second->len) {
    if (!otherwise)
      return translator_make(translator, sort, NULL, absent ? "(!%s || %s)" : "(%s && %s)", truth,
                             sides[0].code);
    if (!then) return translator_make(translator, sort, NULL, "(%s || %s)", truth, sides[1].code);
    return (Expression){arena_printf(translator->wrapper->arena,
                                     reals ? "(%s ? %s : %s)" : "(%s ? (proviso_int)%s : (proviso_int)%s)",
                                     truth, sides[0].code, sides[1].code),
                        sort, NULL, bits};
  }
  const char *chosen = translator_name(translator, "chosen");
  translator_line(translator, "%s %s;", reals ? "proviso_bounds" : "proviso_int", chosen);
  for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
    if (i)
      translator_line(translator, "} else {");
    else
      translator_line(translator, "if (%s) {", truth);
    g_string_append(translator->code, statements[i]->str);
    translator_line(translator, "  %s = %s;", chosen, sides[i].code);
  }
  translator_line(translator, "}");
  return (Expression){chosen, sort, NULL, bits};
}

static Expression translate_membership(Translator *translator, Expression member, const Node *set) {
  if (set->kind != NODE_SET && set->kind != NODE_RANGE)
    return translate_comparison(translator, member, "==", translate(translator, set));
  const bool is_range = set->kind == NODE_RANGE;
  Expression all = {is_range ? "1" : "0", SORT_BOOLEAN, NULL, 0};
  for (size_t i = 0; i < set->count; i++) {
    if (!set->operands[i]) continue;
    const Expression part =
        is_range ? translate_comparison(translator, member,
                                        i ? "<=" : ">=", translate(translator, set->operands[i]))
                 : translate_membership(translator, member, set->operands[i]);
    all = translator_make(translator, SORT_BOOLEAN, NULL, "(%s %s %s)", all.code, is_range ? "&&" : "||",
                          part.code);
  }
  return all;
}

static Expression move_pointer(Translator *translator, Expression pointer, const char *symbol,
                               Expression other) {
  if (expression_is_pointer(other))
    return translator_make(translator, SORT_INTEGER, NULL, "(proviso_int)(%s - %s)", pointer.code,
                           other.code);
  return translator_make(translator, SORT_C, pointer_to(translator, pointer.type->target),
                         "(%s %s (ptrdiff_t)%s)", pointer.code, symbol, integer_code(translator, other));
}

Expression translate_binary(Translator *translator, const Node *node) {
  const char *symbol = node->text;
  const Node *first = node->operands[0], *second = node->operands[1];
  if (g_str_equal(symbol, "&&") || g_str_equal(symbol, "==>"))
    return translate_choice(translator, first, second, NULL, *symbol == '=');
  if (g_str_equal(symbol, "||")) return translate_choice(translator, first, NULL, second, true);
  const int favour = translator->favour;
  translator->favour = 0;
  const Expression left = translate(translator, first);
  if (g_str_equal(symbol, "\\in")) return translate_membership(translator, left, second);
  const Expression right = translate(translator, second);
  if (g_strv_contains(RELATIONS, symbol)) translator->favour = favour;
  if (g_strv_contains(RELATIONS, symbol)) return translate_comparison(translator, left, symbol, right);
  if (g_str_equal(symbol, "<==>") || g_str_equal(symbol, "^^"))
    return translator_make(translator, SORT_BOOLEAN, NULL, "(%s %s %s)", truth_code(translator, left),
                           *symbol == '<' ? "==" : "!=", truth_code(translator, right));
  if (g_strv_contains(BITWISE, symbol))
    return (Expression){arena_printf(translator->wrapper->arena, "(%s %s %s)", integer_code(translator, left),
                                     symbol, integer_code(translator, right)),
                        SORT_INTEGER, NULL, MAX(expression_bits(left), expression_bits(right))};
  if (expression_is_pointer(left) && (g_str_equal(symbol, "+") || g_str_equal(symbol, "-")))
    return move_pointer(translator, left, symbol, right);
  if (expression_is_pointer(right) && g_str_equal(symbol, "+"))
    return move_pointer(translator, right, symbol, left);
  return compute(translator, symbol, left, right);
}
