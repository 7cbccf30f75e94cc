/* Whole predicates, names, literals and \old. */
#include "analysis/monitor/translate_private.h"
#include <errno.h>

enum { DEEPEST = 400, MOST_NODES = 20000 };

static char *format_in(const Translator *translator, const char *format, va_list arguments)
    G_GNUC_PRINTF(2, 0);
static char *format_in(const Translator *translator, const char *format, va_list arguments) {
  return arena_adopt(translator->wrapper->arena, g_strdup_vprintf(format, arguments), g_free);
}

Expression translator_refuse(Translator *translator, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!translator->outcome.obstacle) translator->outcome.obstacle = format_in(translator, format, arguments);
  va_end(arguments);
  return (Expression){"0", SORT_INTEGER, NULL, 0};
}

Expression translator_make(const Translator *translator, Sort sort, const Type *type, const char *format,
                           ...) {
  va_list arguments;
  va_start(arguments, format);
  const Expression expression = {format_in(translator, format, arguments), sort, type, 0};
  va_end(arguments);
  return expression;
}

void translator_line(const Translator *translator, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append_printf(translator->code, "%*s%s\n", 2 * translator->indent, "",
                         format_in(translator, format, arguments));
  va_end(arguments);
}

void translator_exit_if(Translator *translator, const char *condition) {
  translator->is_exited = true;
  translator_line(translator, "if (%s) goto proviso_undefined_%u;", condition, translator->exit);
}

const char *translator_name(const Translator *translator, const char *stem) {
  return arena_printf(translator->wrapper->arena, "proviso_%s_%u", stem, ++translator->wrapper->names);
}

static Expression translate_digits(Translator *translator, const char *text) {
  const bool is_negative = *text == '-', is_binary = !g_ascii_strncasecmp(text, "0b", 2);
  errno = 0;
  const uint64_t magnitude =
      g_ascii_strtoull(text + is_negative + (is_binary ? 2 : 0), NULL, is_binary ? 2 : 0);
  if (errno) return translator_refuse(translator, "%s has more than 64 bits", text);
  const char *suffix = magnitude <= INT64_MAX ? "" : "u";
  const char *digits = arena_printf(translator->wrapper->arena, "%" G_GUINT64_FORMAT "%s", magnitude, suffix);
  if (magnitude > INT64_MAX)
    digits = integer_code(translator, (Expression){digits, SORT_C, type_integer(sizeof magnitude, false), 0});
  return (Expression){arena_printf(translator->wrapper->arena, is_negative ? "(-%s)" : "%s", digits),
                      SORT_INTEGER, NULL, g_bit_storage(magnitude ? magnitude - 1 : 0)};
}

static Expression translate_literal(Translator *translator, const Node *node) {
  const char *text = node->token->text;
  switch (node->token->kind) {
  case TOKEN_INTEGER: return translate_digits(translator, text);
  case TOKEN_CHARACTER: return translator_make(translator, SORT_INTEGER, NULL, "%s", text);
  case TOKEN_REAL: return translate_real_literal(translator, text);
  default: return translator_refuse(translator, "it holds a string literal");
  }
}

static Expression translate_global(Translator *translator, const Node *node) {
  Wrapper *wrapper = translator->wrapper;
  const char *digits = contract_file_constant(wrapper->header, node->text);
  if (digits) return translate_digits(translator, digits);
  if (contract_file_definition(wrapper->header, node->text)) return translate_call(translator, node);
  if (translator->is_pure) return translator_refuse(translator, "it reads memory");
  if (g_str_equal(node->text, "errno") || g_str_equal(node->text, "__fc_errno")) {
    wrapper->uses_errno = true;
    return (Expression){"errno", SORT_C, type_integer(sizeof(int), true), 0};
  }
  size_t count;
  const Global *globals = contract_file_globals(wrapper->header, &count);
  for (size_t i = 0; i < count; i++) {
    if (!g_str_equal(globals[i].name, node->text)) continue;
    return globals[i].type->is_volatile
               ? translator_refuse(translator, "reading the volatile %s may have effects", node->text)
               : (Expression){node->text, SORT_C, globals[i].type, 0};
  }
  return translator_refuse(translator, "%s has no value at run time", node->text);
}

/* The node is evaluated where its name is used, so before the call it must not read what it read after. */
static Expression translate_bound(Translator *translator, const Scope *scope) {
  const bool was_pure = translator->is_pure;
  translator->is_pure |= translator->is_old && !scope->is_old;
  const Expression value = translate_in(translator, scope->node, scope->home);
  translator->is_pure = was_pure;
  return scope->type ? translate_as(translator, value, *scope->type) : value;
}

static Expression translate_name(Translator *translator, const Node *node) {
  const char *name = node->text;
  const Contract *contract = translator->wrapper->contract;
  for (const Scope *scope = translator->scope; scope; scope = scope->outer) {
    if (!g_str_equal(scope->name, name)) continue;
    if (scope->node) return translate_bound(translator, scope);
    return translator->is_old && !scope->is_old
               ? translator_refuse(translator, "\\old under a quantifier needs a copy of the memory")
               : (Expression){scope->variable, SORT_INTEGER, NULL, 0};
  }
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (g_str_equal(translator->test->prototype->fields[i].name, name))
      return (Expression){contract->parameters[i].name, SORT_C, contract->parameters[i].type, 0};
  if (g_str_equal(name, "\\true") || g_str_equal(name, "\\false"))
    return (Expression){name[1] == 't' ? "1" : "0", SORT_BOOLEAN, NULL, 0};
  if (g_str_equal(name, "\\null")) return (Expression){"0", SORT_INTEGER, NULL, 0};
  if (!g_str_equal(name, "\\result")) return translate_global(translator, node);
  return translator->is_after ? (Expression){"proviso_result", SORT_C, contract->type->target, 0}
                              : translator_refuse(translator, "it needs \\result before the call");
}

static Expression translate_node(Translator *translator, const Node *node) {
  if (node->kind == NODE_INDEX || node->kind == NODE_MEMBER || node->kind == NODE_CAST)
    translator->favour = 0;
  switch (node->kind) {
  case NODE_NAME: return translate_name(translator, node);
  case NODE_LITERAL: return translate_literal(translator, node);
  case NODE_CALL: return translate_call(translator, node);
  case NODE_UNARY: return translate_unary(translator, node);
  case NODE_BINARY: return translate_binary(translator, node);
  case NODE_CONDITIONAL:
    return translate_choice(translator, node->operands[0], node->operands[1], node->operands[2], false);
  case NODE_INDEX:
  case NODE_MEMBER: return translate_access(translator, node);
  case NODE_CAST: return translate_cast(translator, node);
  case NODE_LET:
    return translate_in(translator, node->operands[1],
                        &(Scope){translator->scope, node->text, node->operands[0], translator->scope, NULL,
                                 translator->is_old, NULL});
  case NODE_BINDER: return translate_quantifier(translator, node);
  default:
    return translator_refuse(translator, "it holds %s",
                             node->kind == NODE_OTHER ? node->text : "a set where one value is needed");
  }
}

Expression translate(Translator *translator, const Node *node) {
  if (translator->outcome.obstacle || translator->depth == DEEPEST || ++translator->size > MOST_NODES)
    return translator_refuse(translator, "it is recursive, or too large");
  translator->depth++;
  const int favour = translator->favour;
  const Expression expression = translate_node(translator, node);
  translator->favour = favour;
  translator->depth--;
  return expression;
}

Expression translate_in(Translator *translator, const Node *node, const Scope *scope) {
  const Scope *outer = translator->scope;
  translator->scope = scope;
  const Expression expression = translate(translator, node);
  translator->scope = outer;
  return expression;
}

Translator translator_new(Wrapper *wrapper, const Test *test, GString *code) {
  return (Translator){.wrapper = wrapper,
                      .test = test,
                      .code = code,
                      .indent = 2,
                      .exit = ++wrapper->names,
                      .is_after = test->is_after};
}

void translator_add_block(const Translator *translator, GString *code) {
  const char *premise = translator->test->premise;
  g_string_append_printf(code, "  %s%s%s{\n    proviso_lost = 0;\n%s  }\n", premise ? "if (" : "",
                         premise ? premise : "", premise ? ") " : "", translator->code->str);
  if (translator->is_exited) g_string_append_printf(code, "proviso_undefined_%u:;\n", translator->exit);
}

/* A premise over the arguments alone is the same before the call, and may be what makes a read safe. */
static void require_premises(Translator *old, const Premise *premise) {
  if (!premise) return;
  require_premises(old, premise->outer);
  if (premise->holds && node_is(premise->node, NODE_BINARY, "&&")) {
    for (size_t i = 0; i < premise->node->count; i++)
      require_premises(old, &(Premise){NULL, premise->node->operands[i], premise->scope, true});
    return;
  }
  g_autoptr(GString) code = g_string_new(NULL);
  Translator trial = *old;
  trial.code = code;
  trial.is_pure = true;
  trial.favour = premise->holds ? -1 : 1;
  const char *truth = truth_code(&trial, translate_in(&trial, premise->node, premise->scope));
  if (trial.outcome.obstacle) return;
  g_string_append(old->code, code->str);
  translator_exit_if(old,
                     translator_make(old, SORT_BOOLEAN, NULL, premise->holds ? "!%s" : "%s", truth).code);
}

Expression translate_old(Translator *translator, const Node *node) {
  if (!translator->is_after) return translate(translator, node);
  g_autoptr(GString) code = g_string_new(NULL);
  Wrapper *wrapper = translator->wrapper;
  Translator old = translator_new(wrapper, translator->test, code);
  old.is_after = false;
  old.is_old = true;
  old.depth = translator->depth;
  require_premises(&old, translator->premises);
  Expression value = translate_in(&old, node, translator->scope);
  translator->size += old.size;
  if (old.outcome.gap) translator->outcome.gap = old.outcome.gap;
  if (old.outcome.obstacle) return translator_refuse(translator, "%s", old.outcome.obstacle);
  if (value.sort == SORT_C && value.type->kind != TYPE_POINTER && value.type->kind != TYPE_FLOAT &&
      !type_is_integral(value.type))
    return translator_refuse(translator, "\\old of an array or struct needs a copy of the memory");
  const bool is_real = expression_is_real(value);
  const char *saved = translator_name(translator, "old");
  g_string_append_printf(wrapper->before, "  %s %s = {0};\n  int %s_is_known = 0;\n",
                         expression_is_pointer(value) ? "const volatile void *"
                         : is_real                    ? "proviso_bounds"
                                                      : "proviso_int",
                         saved, saved);
  translator_line(&old, "%s = %s;", saved,
                  expression_is_pointer(value) ? value.code
                  : is_real                    ? real_code(&old, value)
                                               : integer_code(&old, value));
  translator_line(&old, "%s_is_known = !proviso_lost;", saved);
  translator_add_block(&old, wrapper->before);
  translator_exit_if(translator, translator_make(translator, SORT_BOOLEAN, NULL, "!%s_is_known", saved).code);
  if (expression_is_pointer(value))
    return translator_make(translator, SORT_C, value.type, "((%s)(uintptr_t)%s)", value.type->spelling,
                           saved);
  return (Expression){saved,
                      is_real                      ? SORT_REAL
                      : value.sort == SORT_BOOLEAN ? SORT_BOOLEAN
                                                   : SORT_INTEGER,
                      NULL, expression_bits(value)};
}

Translation translate_test(Wrapper *wrapper, const Test *test, GString *code) {
  g_autoptr(GString) statements = g_string_new(NULL);
  const size_t saved = wrapper->before->len;
  Translator translator = translator_new(wrapper, test, statements);
  translator.favour = test->expected ? -1 : 1;
  const char *truth = truth_code(&translator, translate(&translator, test->predicate));
  translator_line(&translator, "if (%s%s && !proviso_lost) %s", test->expected ? "" : "!", truth, test->then);
  if (translator.outcome.obstacle)
    g_string_truncate(wrapper->before, saved);
  else
    translator_add_block(&translator, code);
  return translator.outcome;
}
