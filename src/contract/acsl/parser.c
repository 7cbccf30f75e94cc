#include "contract/acsl/parser_private.h"
#include <string.h>

void parser_fail(Parser *parser, const Token *token, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = arena_adopt(parser->arena, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  declarations_error(parser->declarations, parser->error, token->place, cause);
  longjmp(parser->failure, 1);
}

void parser_expected(Parser *parser, const char *what) {
  const Token *token = parser->token;
  if (token->kind == TOKEN_FAULT) parser_fail(parser, token, "%s", token->text);
  if (token->kind == TOKEN_END) parser_fail(parser, token, "expected %s before the end", what);
  parser_fail(parser, token, "expected %s, not '%s'", what, token->text);
}

bool parser_accept(Parser *parser, const char *text) {
  const bool found = parser_at(parser, text);
  parser->token += found;
  return found;
}

void parser_expect(Parser *parser, const char *text) {
  if (!parser_accept(parser, text)) parser_expected(parser, arena_printf(parser->arena, "'%s'", text));
}

const char *parser_name(Parser *parser) {
  if (parser->token->kind != TOKEN_NAME) parser_expected(parser, "a name");
  return parser->token++->text;
}

void parser_enter(Parser *parser) {
  if (++parser->depth > NESTING_LIMIT)
    parser_fail(parser, parser->token, "nested deeper than the limit of %d", NESTING_LIMIT);
}

void parser_skip(Parser *parser) {
  size_t depth = 0;
  do {
    const Token *token = parser->token;
    if (token->kind == TOKEN_END || token->kind == TOKEN_FAULT)
      parser_expected(parser, depth ? "a closing bracket" : "';'");
    if (token->kind == TOKEN_SYMBOL && strpbrk(token->text, "([{")) depth++;
    if (token->kind == TOKEN_SYMBOL && strpbrk(token->text, ")]}") && !depth--)
      parser_expected(parser, "';'");
    parser->token++;
  } while (depth);
}

const char *const *parse_labels(Parser *parser) {
  if (!parser_accept(parser, "{")) return NULL;
  GPtrArray *labels = arena_list(parser->arena);
  do g_ptr_array_add(labels, (char *)parser_name(parser));
  while (parser_accept(parser, ","));
  parser_expect(parser, "}");
  return (const char *const *)labels->pdata;
}

static void expect_end(Parser *parser) {
  parser_accept(parser, ";");
  if (parser->token->kind != TOKEN_END) parser_expected(parser, "nothing more");
}

const Node *acsl_parse_expression(Declarations *declarations, const Token *tokens, const Type *prototype,
                                  GError **error) {
  Parser parser = parser_start(declarations, tokens, prototype, error);
  if (setjmp(parser.failure)) return NULL;
  const Node *node = parse_expression(&parser);
  expect_end(&parser);
  return node;
}

bool acsl_parse_type(Declarations *declarations, const Token *tokens, LogicType *type, GError **error) {
  Parser parser = parser_start(declarations, tokens, NULL, error);
  if (setjmp(parser.failure)) return false;
  const Binder declared = parse_declaration(&parser);
  if (declared.name) parser_fail(&parser, parser.token - 1, "'%s' is no part of a type", declared.name);
  expect_end(&parser);
  *type = declared.type;
  return true;
}
