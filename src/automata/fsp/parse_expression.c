/* Expressions and labels. */
#include "automata/fsp/parser_private.h"

static Node *parse_number(Parser *parser) {
  Node *node = fsp_node(parser, NODE_NUMBER);
  gint64 value = 0;
  if (g_ascii_string_to_signed(parser->token->text, 10, 0, G_MAXINT32, &value, NULL))
    parser->token++;
  else
    fsp_fail_expected(parser, "a number of at most 2147483647");
  node->number = (int32_t)value;
  return node;
}

static Node *parse_operand(Parser *parser) {
  if (parser->token->kind == TOKEN_NUMBER) return parse_number(parser);
  Node *node = fsp_node(parser, NODE_UNARY);
  node->text = parser->token->text;
  if (parser->token->kind == TOKEN_UPPER || parser->token->kind == TOKEN_LOWER) {
    node->kind = parser->token++->kind == TOKEN_UPPER ? NODE_NAME : NODE_VARIABLE;
  } else if (fsp_accept(parser, "(")) {
    node = fsp_parse_expression(parser);
    fsp_expect(parser, ")");
  } else if (fsp_accept(parser, "-") || fsp_accept(parser, "+") || fsp_accept(parser, "!")) {
    node->left = fsp_parse_nested(parser, parse_operand);
  } else if (fsp_accept(parser, "'")) {
    node->kind = NODE_QUOTE;
    node->left = fsp_parse_label(parser);
  } else if (fsp_accept(parser, "#")) {
    node->kind = NODE_SIZE;
    node->left = fsp_parse_set(parser);
  } else if (fsp_accept(parser, "@")) {
    node->kind = NODE_ELEMENT;
    fsp_expect(parser, "(");
    node->left = fsp_parse_set(parser);
    fsp_expect(parser, ",");
    node->right = fsp_parse_expression(parser);
    fsp_expect(parser, ")");
  } else {
    fsp_fail_expected(parser, "an expression");
  }
  return node;
}

Node *fsp_parse_expression(Parser *parser) {
  static const Operator operators[] = {{"||", 1, false},
                                       {"&&", 2, false},
                                       {"|", 3, false},
                                       {"^", 4, false},
                                       {"&", 5, false},
                                       {"==", 6, false},
                                       {"!=", 6, false},
                                       {"<", 7, false},
                                       {"<=", 7, false},
                                       {">", 7, false},
                                       {">=", 7, false},
                                       {"<<", 8, false},
                                       {">>", 8, false},
                                       {"+", 9, false},
                                       {"-", 9, false},
                                       {"*", 10, false},
                                       {"/", 10, false},
                                       {"%", 10, false},
                                       {0}};
  return fsp_parse_operators(parser, operators, 0, parse_operand);
}

Node *fsp_parse_set(Parser *parser) {
  Node *node = fsp_node(parser, NODE_SET);
  if (!fsp_accept(parser, "{")) {
    node->kind = NODE_NAME;
    node->text = fsp_take(parser, TOKEN_UPPER, "a set");
    return node;
  }
  if (!fsp_token_is(parser->token, "}")) node->left = fsp_parse_list(parser, fsp_parse_label, ",");
  fsp_expect(parser, "}");
  return node;
}

static Node *parse_domain(Parser *parser) {
  const Token *start = parser->token;
  if (fsp_token_is(start, "{") ||
      (start->kind == TOKEN_UPPER && (fsp_token_is(start + 1, "\\") || fsp_token_is(start + 1, "."))))
    return fsp_parse_label(parser);
  Node *range = fsp_node(parser, NODE_RANGE);
  range->left = fsp_parse_expression(parser);
  if (!fsp_accept(parser, "..")) return range->left;
  range->right = fsp_parse_expression(parser);
  return range;
}

static bool starts_binding(const Token *token) {
  return token->kind == TOKEN_LOWER && fsp_token_is(token + 1, ":");
}

static Node *parse_index(Parser *parser) {
  fsp_expect(parser, "[");
  Node *node;
  if (starts_binding(parser->token)) {
    node = fsp_node(parser, NODE_BINDING);
    node->text = parser->token->text;
    parser->token += 2;
    node->left = parse_domain(parser);
  } else {
    node = parse_domain(parser);
  }
  fsp_expect(parser, "]");
  return node;
}

/* `[]` is the temporal operator. */
static bool starts_index(const Token *token) {
  return fsp_token_is(token, "[") && !fsp_token_is(token + 1, "]");
}

Node *fsp_parse_indices(Parser *parser) {
  if (!starts_index(parser->token)) return NULL;
  Node *label = fsp_node(parser, NODE_LABEL);
  for (Node **last = &label->left; starts_index(parser->token); last = &(*last)->next)
    *last = parse_index(parser);
  return label;
}

Node *fsp_parse_bindings(Parser *parser) {
  Node *label = fsp_node(parser, NODE_LABEL), **last = &label->left;
  do {
    *last = parse_index(parser);
    last = &(*last)->next;
  } while (fsp_token_is(parser->token, "[") && starts_binding(parser->token + 1));
  return label;
}

static Node *parse_segment(Parser *parser) {
  if (fsp_token_is(parser->token, "[")) return parse_index(parser);
  if (fsp_token_is(parser->token, "{") || parser->token->kind == TOKEN_UPPER) return fsp_parse_set(parser);
  Node *word = fsp_node(parser, NODE_WORD);
  word->text =
      fsp_take(parser, parser->token->kind == TOKEN_STRING ? TOKEN_STRING : TOKEN_LOWER, "an action");
  return word;
}

static Node *parse_segments(Parser *parser) {
  Node *label = fsp_node(parser, NODE_LABEL), **last = &label->left;
  do {
    *last = parse_segment(parser);
    last = &(*last)->next;
  } while (fsp_accept(parser, ".") || starts_index(parser->token));
  return label;
}

Node *fsp_parse_label(Parser *parser) {
  static const Operator difference[] = {{"\\", 1, false}, {0}};
  Node *label = fsp_parse_operators(parser, difference, 0, parse_segments);
  for (Node *node = label; node->kind == NODE_BINARY; node = node->left) node->kind = NODE_DIFFERENCE;
  return label;
}
