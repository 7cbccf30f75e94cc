#include "automata/fsp/parser_private.h"
#include <string.h>

enum { NESTING_LIMIT = 2000 };

bool fsp_token_is(const Token *token, const char *text) {
  return token->kind != TOKEN_STRING && token->text[0] == text[0] && g_str_equal(token->text, text);
}

const Token *fsp_token_after_group(const Token *token) {
  size_t open = 0;
  do {
    if (token->kind == TOKEN_END) return token;
    if (token->kind == TOKEN_SYMBOL) open += !!strchr("([{", *token->text) - !!strchr(")]}", *token->text);
    token++;
  } while (open);
  return token;
}

const Token *fsp_token_after_label(const Token *token) {
  for (;;) {
    if (token->kind != TOKEN_SYMBOL || fsp_token_is(token, "[") || fsp_token_is(token, "{"))
      token = fsp_token_after_group(token);
    if (fsp_token_is(token, ".") || fsp_token_is(token, "\\"))
      token++;
    else if (!fsp_token_is(token, "["))
      return token;
  }
}

bool fsp_accept(Parser *parser, const char *text) {
  if (!fsp_token_is(parser->token, text)) return false;
  parser->token++;
  return true;
}

static void give_up(Parser *parser) {
  while (parser->token->kind != TOKEN_END) parser->token++;
}

void fsp_fail_expected(Parser *parser, const char *what) {
  if (parser->error) return;
  if (parser->token->kind == TOKEN_END)
    error_at(&parser->error, parser->token->place, "expected %s, but the text ends", what);
  else
    error_at(&parser->error, parser->token->place, "expected %s, not '%.60s'", what, parser->token->text);
  give_up(parser);
}

void fsp_expect(Parser *parser, const char *text) {
  if (!fsp_accept(parser, text)) fsp_fail_expected(parser, arena_printf(parser->arena, "'%s'", text));
}

const char *fsp_take(Parser *parser, TokenKind kind, const char *what) {
  if (parser->token->kind == kind) return parser->token++->text;
  fsp_fail_expected(parser, what);
  return "";
}

Node *fsp_node(Parser *parser, NodeKind kind) {
  Node *node = ARENA_NEW(parser->arena, Node, 1);
  *node = (Node){.kind = kind, .place = parser->token->place};
  return node;
}

/* Goes one level deeper, within the limit on nesting. The caller restores the depth. */
static void fsp_nest(Parser *parser) {
  if (++parser->depth <= NESTING_LIMIT || parser->error) return;
  error_at(&parser->error, parser->token->place, "this is nested more than %d deep", NESTING_LIMIT);
  give_up(parser);
}

Node *fsp_parse_nested(Parser *parser, Rule *rule) {
  const unsigned depth = parser->depth;
  fsp_nest(parser);
  Node *node = parser->error ? fsp_node(parser, NODE_NUMBER) : rule(parser);
  parser->depth = depth;
  return node;
}

Node *fsp_parse_list(Parser *parser, Rule *rule, const char *separator) {
  Node *first = fsp_parse_nested(parser, rule);
  for (Node *last = first; fsp_accept(parser, separator); last = last->next)
    last->next = fsp_parse_nested(parser, rule);
  return first;
}

/* Definitions need no terminator, so a `||` may be the start of the next one. */
static bool starts_composite(const Token *token) {
  if (!fsp_token_is(token, "||") || token[1].kind != TOKEN_UPPER) return false;
  return fsp_token_is(fsp_token_is(token + 2, "(") ? fsp_token_after_group(token + 2) : token + 2, "=");
}

Node *fsp_parse_operators(Parser *parser, const Operator *operators, unsigned strength, Rule *operand) {
  const unsigned depth = parser->depth;
  Node *left = fsp_parse_nested(parser, operand);
  for (;;) {
    const Operator *found = operators;
    while (found->symbol && !fsp_token_is(parser->token, found->symbol)) found++;
    if (!found->symbol || found->strength < strength || starts_composite(parser->token)) break;
    Node *node = fsp_node(parser, NODE_BINARY);
    node->text = parser->token++->text;
    node->left = left;
    fsp_nest(parser);
    node->right = fsp_parse_operators(parser, operators, found->strength + !found->groups_right, operand);
    left = node;
  }
  parser->depth = depth;
  return left;
}
