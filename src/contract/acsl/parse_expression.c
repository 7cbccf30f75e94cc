#include "contract/acsl/parser_private.h"

enum { COMPARISON_LEVEL = 12, DEPTH_LIMIT = 5000 };

typedef struct {
  const char *symbol;
  unsigned level;
  bool groups_right;
} Infix;

static const Infix INFIXES[] = {{"<==>", 1, false},
                                {"==>", 2, true},
                                {"||", 3, false},
                                {"^^", 4, false},
                                {"&&", 5, false},
                                {"<-->", 6, false},
                                {"-->", 7, true},
                                {"|", 8, false},
                                {"^", 9, false},
                                {"&", 10, false},
                                {"\\in", 11, false},
                                {"==", COMPARISON_LEVEL, false},
                                {"!=", COMPARISON_LEVEL, false},
                                {"<", COMPARISON_LEVEL, false},
                                {"<=", COMPARISON_LEVEL, false},
                                {">", COMPARISON_LEVEL, false},
                                {">=", COMPARISON_LEVEL, false},
                                {"<<", 13, false},
                                {">>", 13, false},
                                {"::", 13, true},
                                {"*^", 13, false},
                                {"+", 14, false},
                                {"-", 14, false},
                                {"*", 15, false},
                                {"/", 15, false},
                                {"%", 15, false}};

static const char *const PREFIXES[] = {"-", "+", "!", "~", "*", "&", NULL};
static const char *const BINDERS[] = {"\\forall", "\\exists", "\\lambda", NULL};
static const char *const TYPE_OPERATORS[] = {
    "sizeof", "alignof", "_Alignof", "__alignof__", "\\type", "__builtin_offsetof", NULL};

/* A node that began at `first`, and ends before the parser's token. */
static Node *make(Parser *parser, NodeKind kind, const Token *first, const Token *token,
                  const Node *const *operands, size_t count) {
  Node *node = ARENA_NEW(parser->arena, Node, 1);
  *node = (Node){.kind = kind,
                 .text = token->text,
                 .token = token,
                 .first = first,
                 .end = parser->token,
                 .count = count,
                 .operands = count ? arena_copy(parser->arena, operands, count * sizeof *operands) : NULL};
  for (size_t i = 0; i < count; i++)
    if (operands[i]) node->depth = MAX(node->depth, operands[i]->depth + 1);
  if (node->depth > DEPTH_LIMIT)
    parser_fail(parser, token, "more than the limit of %d operators in a row", DEPTH_LIMIT);
  return node;
}

static Node *make_pair(Parser *parser, NodeKind kind, const Token *token, const Node *left,
                       const Node *right) {
  return make(parser, kind, left->first, token, (const Node *[]){left, right}, 2);
}

static Node *make_other(Parser *parser, const Token *first, const char *description) {
  Node *node = make(parser, NODE_OTHER, first, first, NULL, 0);
  node->text = description;
  return node;
}

const Node *parse_range(Parser *parser) {
  const Token *first = parser->token;
  const bool awaited_colon = parser->awaits_colon;
  parser->awaits_colon = false;
  const Node *node = parser_at(parser, "..") ? NULL : parse_expression(parser);
  const Token *dots = parser->token;
  if (parser_accept(parser, "..")) {
    const Node *high = parser_at(parser, ")") || parser_at(parser, "]") ? NULL : parse_expression(parser);
    node = make(parser, NODE_RANGE, first, dots, (const Node *[]){node, high}, 2);
  }
  parser->awaits_colon = awaited_colon;
  return node;
}

static const Node *parse_type_operand(Parser *parser) {
  const Token *first = parser->token;
  const Binder declared = parse_declaration(parser);
  if (declared.name) parser_fail(parser, parser->token - 1, "expected ')', not '%s'", declared.name);
  Node *node = make(parser, NODE_TYPE, first, first, NULL, 0);
  node->type = declared.type;
  return node;
}

static Node *parse_list(Parser *parser, NodeKind kind, const Token *first, const char *closing) {
  GPtrArray *items = arena_list(parser->arena);
  while (!parser_accept(parser, closing)) {
    if (items->len && !parser_accept(parser, ","))
      parser_expected(parser, arena_printf(parser->arena, "',' or '%s'", closing));
    const bool is_type =
        !items->len && g_strv_contains(TYPE_OPERATORS, first->text) && starts_type(parser, parser->token);
    g_ptr_array_add(items, (Node *)(is_type ? parse_type_operand(parser) : parse_range(parser)));
  }
  return make(parser, kind, first, first, (const Node *const *)items->pdata, items->len);
}

/* Whether the braces that open here hold an initialiser, an update or a comprehension, and not a list. */
static bool braces_hold_more(Parser *parser) {
  const Token *opening = parser->token++;
  bool found = parser_at(parser, ".") || parser_at(parser, "[");
  for (; !parser_at(parser, "}") && !found; parser_skip(parser))
    found = parser_at(parser, "\\with") || (parser_at(parser, "|") && starts_type(parser, parser->token + 1));
  parser->token = opening;
  return found;
}

static const Node *parse_binder(Parser *parser) {
  const Token *first = parser->token++;
  size_t count;
  const Binder *binders = parse_binders(parser, &count);
  parser_expect(parser, ";");
  const Node *body = parse_expression(parser);
  Node *node = make(parser, NODE_BINDER, first, first, &body, 1);
  node->binders = binders;
  node->binder_count = count;
  return node;
}

static const Node *parse_let(Parser *parser) {
  const Token *first = parser->token++, *name = parser->token;
  parser_name(parser);
  parser_expect(parser, "=");
  const Node *value = parse_range(parser);
  parser_expect(parser, ";");
  const Node *body = parse_expression(parser);
  return make(parser, NODE_LET, first, name, (const Node *[]){value, body}, 2);
}

static const Node *parse_name(Parser *parser) {
  const Token *name = parser->token++;
  const char *const *labels = parse_labels(parser);
  Node *node = parser_accept(parser, "(") ? parse_list(parser, NODE_CALL, name, ")")
                                          : make(parser, NODE_NAME, name, name, NULL, 0);
  node->labels = labels;
  return node;
}

static const Node *parse_primary(Parser *parser) {
  const Token *first = parser->token;
  if (g_strv_contains(BINDERS, first->text)) return parse_binder(parser);
  if (parser_at(parser, "\\let")) return parse_let(parser);
  if (first->kind == TOKEN_NAME) return parse_name(parser);
  if (first->kind >= TOKEN_INTEGER && first->kind <= TOKEN_STRING) {
    do parser->token++;
    while (first->kind == TOKEN_STRING && parser->token->kind == TOKEN_STRING);
    return make(parser, NODE_LITERAL, first, first, NULL, 0);
  }
  if (parser_accept(parser, "(")) {
    Node *inner = arena_copy(parser->arena, parse_range(parser), sizeof(Node));
    parser_expect(parser, ")");
    inner->first = first;
    inner->end = parser->token;
    return inner;
  }
  if (parser_at(parser, "[|") || (parser_at(parser, "{") && braces_hold_more(parser))) {
    parser_skip(parser);
    return make_other(parser, first,
                      token_is(first, "{") ? "a set comprehension, initialiser or update" : "a list");
  }
  if (!parser_accept(parser, "{")) parser_expected(parser, "an expression");
  return parse_list(parser, NODE_SET, first, "}");
}

static const Node *parse_postfix(Parser *parser) {
  const Node *node = parse_primary(parser);
  for (const Token *token = parser->token;; token = parser->token) {
    if (parser_accept(parser, "[")) {
      const Node *index = parse_range(parser);
      parser_expect(parser, "]");
      node = make_pair(parser, NODE_INDEX, token, node, index);
    } else if (parser_accept(parser, ".") || parser_accept(parser, "->")) {
      if (token_is(token, "->")) node = make(parser, NODE_UNARY, node->first, token, &node, 1);
      parser_name(parser);
      node = make(parser, NODE_MEMBER, node->first, token + 1, &node, 1);
    } else {
      return node;
    }
  }
}

static const Node *parse_unary(Parser *parser) {
  parser_accept(parser, "__extension__");
  const Token *first = parser->token;
  const bool is_cast = parser_at(parser, "(") && starts_type(parser, first + 1);
  const bool is_bare_sizeof = parser_at(parser, "sizeof") && !token_is(first + 1, "(");
  const bool is_label = !parser->awaits_colon && (first->kind == TOKEN_NAME || first->kind == TOKEN_STRING) &&
                        token_is(first + 1, ":");
  const Node *node;
  parser_enter(parser);
  if (is_label) {
    parser->token += 2;
    node = parse_expression(parser);
  } else if (is_cast || is_bare_sizeof || g_strv_contains(PREFIXES, first->text)) {
    parser->token++;
    const LogicType type = is_cast ? parse_type_operand(parser)->type : (LogicType){0};
    if (is_cast) parser_expect(parser, ")");
    const Node *operand = parse_unary(parser);
    Node *applied = make(parser,
                         is_cast          ? NODE_CAST
                         : is_bare_sizeof ? NODE_CALL
                                          : NODE_UNARY,
                         first, first, &operand, 1);
    applied->type = type;
    node = applied;
  } else {
    node = parse_postfix(parser);
  }
  parser_leave(parser);
  return node;
}

static const Infix *infix_at(const Parser *parser) {
  for (size_t i = 0; i < G_N_ELEMENTS(INFIXES); i++)
    if (parser_at(parser, INFIXES[i].symbol)) return &INFIXES[i];
  return NULL;
}

static const Node *parse_infix(Parser *parser, unsigned lowest_level);

static const Node *parse_comparisons(Parser *parser, const Node *left) {
  const Node *chain = NULL;
  bool rises = false, falls = false, differs = false;
  for (const Infix *infix = infix_at(parser); infix && infix->level == COMPARISON_LEVEL;
       infix = infix_at(parser)) {
    const Token *token = parser->token++;
    rises |= *token->text == '<';
    falls |= *token->text == '>';
    differs |= *token->text == '!';
    if (chain && ((rises && falls) || differs))
      parser_fail(parser, token,
                  "a chain of comparisons must run one way, without '!='; add parentheses or '&&'");
    const Node *right = parse_infix(parser, COMPARISON_LEVEL + 1);
    Node *link = make_pair(parser, NODE_BINARY, token, left, right);
    if (chain) {
      link = make_pair(parser, NODE_BINARY, token, chain, link);
      link->text = "&&";
    }
    chain = link;
    left = right;
  }
  return chain;
}

static const Node *parse_infix(Parser *parser, unsigned lowest_level) {
  const Node *left = parse_unary(parser);
  for (const Infix *infix = infix_at(parser); infix && infix->level >= lowest_level;
       infix = infix_at(parser)) {
    if (infix->level == COMPARISON_LEVEL) {
      left = parse_comparisons(parser, left);
      continue;
    }
    const Token *token = parser->token++;
    parser_enter(parser);
    const Node *right = parse_infix(parser, infix->level + !infix->groups_right);
    parser_leave(parser);
    left = make_pair(parser, NODE_BINARY, token, left, right);
  }
  return left;
}

const Node *parse_expression(Parser *parser) {
  const Node *condition = parse_infix(parser, 0);
  const Token *token = parser->token;
  if (!parser_accept(parser, "?")) return condition;
  const bool awaited_colon = parser->awaits_colon;
  parser_enter(parser);
  parser->awaits_colon = true;
  const Node *then = parse_expression(parser);
  parser->awaits_colon = awaited_colon;
  parser_expect(parser, ":");
  const Node *otherwise = parse_expression(parser);
  parser_leave(parser);
  return make(parser, NODE_CONDITIONAL, condition->first, token, (const Node *[]){condition, then, otherwise},
              3);
}
