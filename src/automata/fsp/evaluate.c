/* The values of expressions. Integers have 32 bits, as in LTSA, but an overflow is an error. */
#include "automata/fsp/compiler_private.h"

const Scope *fsp_scope_bind(FspModel *model, const Scope *outer, const char *name, Value value) {
  return arena_copy(model->scratch, &(Scope){name, value, outer}, sizeof(Scope));
}

const Value *fsp_scope_find(const Scope *scope, const char *name) {
  while (scope && !g_str_equal(scope->name, name)) scope = scope->outer;
  return scope ? &scope->value : NULL;
}

Value fsp_value_of_label(const char *text) {
  gint64 number;
  if (g_ascii_isalpha(*text) || !g_ascii_string_to_signed(text, 10, G_MININT32, G_MAXINT32, &number, NULL))
    return (Value){.label = text};
  return (Value){.number = (int32_t)number};
}

const char *fsp_value_text(FspModel *model, Value value) {
  if (value.label) return value.label;
  char digits[16];
  g_snprintf(digits, sizeof digits, "%d", value.number);
  return arena_string(model->scratch, digits);
}

int32_t fsp_evaluate_integer(FspModel *model, const Node *expression, const Scope *scope) {
  const Value value = fsp_evaluate(model, expression, scope);
  if (value.label)
    fsp_fail(model, expression->place, "expected a number, but this is the label '%s", value.label);
  return value.number;
}

void fsp_evaluate_range(FspModel *model, const Node *range, const Scope *scope, int32_t *low, int32_t *high) {
  *low = fsp_evaluate_integer(model, range->left, scope);
  *high = fsp_evaluate_integer(model, range->right, scope);
  if (*low > *high) fsp_fail(model, range->place, "the range %d..%d is empty", *low, *high);
  if ((int64_t)*high - *low >= SET_LIMIT)
    fsp_fail(model, range->place, "the range %d..%d has more than %d values", *low, *high, SET_LIMIT);
}

static Value look_up(FspModel *model, const Node *name, const Scope *scope) {
  const Value *bound = fsp_scope_find(scope, name->text);
  if (bound) return *bound;
  const Declared *declared = g_hash_table_lookup(model->declared, name->text);
  if (declared && declared->kind == DEFINITION_CONSTANT) return declared->value;
  if (declared)
    fsp_fail(model, name->place, "%s is a range or set, but a single value is needed here", name->text);
  else if (name->kind == NODE_VARIABLE)
    fsp_fail(model, name->place, "the variable %s is not defined", name->text);
  else
    fsp_fail_undefined(model, name, "constant, range or set", model->declared);
  return (Value){0};
}

/* An operator's one or two characters as one number. */
#define SYMBOL(first, second) ((first) << 8 | (second))

static int64_t calculate(FspModel *model, const Node *node, int64_t left, int64_t right) {
  enum { SHIFT_MASK = 31 };
  if (!right && (*node->text == '/' || *node->text == '%')) {
    fsp_fail(model, node->place, "division by zero");
    return 0;
  }
  switch (SYMBOL(node->text[0], node->text[1])) {
  case SYMBOL('+', 0): return left + right;
  case SYMBOL('-', 0): return left - right;
  case SYMBOL('*', 0): return left * right;
  case SYMBOL('/', 0): return left / right;
  case SYMBOL('%', 0): return left % right;
  case SYMBOL('&', 0): return left & right;
  case SYMBOL('|', 0): return left | right;
  case SYMBOL('^', 0): return left ^ right;
  case SYMBOL('!', 0): return !right;
  case SYMBOL('<', 0): return left < right;
  case SYMBOL('>', 0): return left > right;
  case SYMBOL('<', '='): return left <= right;
  case SYMBOL('>', '='): return left >= right;
  case SYMBOL('<', '<'): return left * (INT64_C(1) << (right & SHIFT_MASK));
  default: return left >> (right & SHIFT_MASK);
  }
}

static int32_t apply(FspModel *model, const Node *node, int32_t left, int32_t right) {
  const int64_t result = calculate(model, node, left, right);
  if (result != (int32_t)result) fsp_fail(model, node->place, "the result does not fit in 32 bits");
  return (int32_t)result;
}

static int32_t evaluate_binary(FspModel *model, const Node *node, const Scope *scope) {
  const int symbol = SYMBOL(node->text[0], node->text[1]);
  if (symbol == SYMBOL('=', '=') || symbol == SYMBOL('!', '=')) {
    const Value left = fsp_evaluate(model, node->left, scope),
                right = fsp_evaluate(model, node->right, scope);
    return (left.number == right.number && !g_strcmp0(left.label, right.label)) == (*node->text == '=');
  }
  const int32_t left = fsp_evaluate_integer(model, node->left, scope);
  if (symbol == SYMBOL('&', '&')) return left && fsp_evaluate_integer(model, node->right, scope);
  if (symbol == SYMBOL('|', '|')) return left || fsp_evaluate_integer(model, node->right, scope);
  return apply(model, node, left, fsp_evaluate_integer(model, node->right, scope));
}

static Value evaluate_set(FspModel *model, const Node *node, const Scope *scope) {
  g_autoptr(GArray) members = fsp_expand(model, node->left, scope);
  if (node->kind == NODE_SIZE) return (Value){.number = (int32_t)members->len};
  const int32_t position = node->kind == NODE_ELEMENT ? fsp_evaluate_integer(model, node->right, scope) : 0;
  if (node->kind == NODE_QUOTE && members->len != 1)
    fsp_fail(model, node->place, "a quoted label must stand for one label, not %u", members->len);
  if ((uint32_t)position >= members->len)
    fsp_fail(model, node->place, "a set of %u has no member at position %d", members->len, position);
  return model->error ? (Value){0} : fsp_value_of_label(g_array_index(members, Expansion, position).text);
}

Value fsp_evaluate(FspModel *model, const Node *expression, const Scope *scope) {
  switch (expression->kind) {
  case NODE_NUMBER: return (Value){.number = expression->number};
  case NODE_VARIABLE:
  case NODE_NAME: return look_up(model, expression, scope);
  case NODE_UNARY:
    return (Value){.number =
                       apply(model, expression, 0, fsp_evaluate_integer(model, expression->left, scope))};
  case NODE_BINARY: return (Value){.number = evaluate_binary(model, expression, scope)};
  default: return evaluate_set(model, expression, scope);
  }
}

const Scope *fsp_bind_arguments(FspModel *model, const Definition *definition, const Node *call,
                                const Scope *scope, const char **title) {
  g_autoptr(GString) text = g_string_new(definition->name);
  const Scope *bound = NULL;
  const Node *parameter = definition->parameters, *argument = call->left;
  for (; parameter && (argument || !call->left); parameter = parameter->next) {
    const Value value =
        argument ? fsp_evaluate(model, argument, scope) : fsp_evaluate(model, parameter->left, bound);
    g_string_append_printf(text, "%c%s", bound ? ',' : '(', fsp_value_text(model, value));
    bound = fsp_scope_bind(model, bound, parameter->text, value);
    if (argument) argument = argument->next;
  }
  if (parameter || argument)
    fsp_fail(model, call->place, "%s is given too %s arguments", definition->name, argument ? "many" : "few");
  if (bound) g_string_append_c(text, ')');
  *title = arena_string(model->scratch, text->str);
  return bound;
}
