/* The bodies of processes, composites and assertions. */
#include "automata/fsp/parser_private.h"

/* What follows `if`. */
static Node *parse_conditional(Parser *parser, Rule *arm) {
  Node *node = fsp_node(parser, NODE_CONDITIONAL);
  node->condition = fsp_parse_expression(parser);
  fsp_expect(parser, "then");
  node->left = fsp_parse_nested(parser, arm);
  if (fsp_accept(parser, "else")) node->right = fsp_parse_nested(parser, arm);
  return node;
}

Node *fsp_parse_call(Parser *parser) {
  Node *call = fsp_node(parser, NODE_CALL);
  call->text = fsp_take(parser, TOKEN_UPPER, "a process");
  if (fsp_accept(parser, "(")) {
    call->left = fsp_parse_list(parser, fsp_parse_expression, ",");
    fsp_expect(parser, ")");
  }
  return call;
}

static Node *parse_local(Parser *parser) {
  Node *local = fsp_node(parser, NODE_LOCAL);
  local->text = fsp_take(parser, TOKEN_UPPER, "a process");
  local->left = fsp_parse_indices(parser);
  return local;
}

/* A name after an arrow is a set of actions, and not a process, if another arrow follows. */
static bool starts_action(const Token *token) {
  if (token->kind == TOKEN_UPPER) return fsp_token_is(fsp_token_after_label(token), "->");
  if (token->kind == TOKEN_LOWER) return !fsp_token_is(token, "if");
  return token->kind == TOKEN_STRING || fsp_token_is(token, "[") || fsp_token_is(token, "{");
}

static Node *parse_branch(Parser *parser) {
  Node *branch = fsp_node(parser, NODE_BRANCH), **last = &branch->left;
  if (fsp_accept(parser, "when")) branch->condition = fsp_parse_expression(parser);
  do {
    *last = fsp_node(parser, NODE_PREFIX);
    (*last)->left = fsp_parse_label(parser);
    fsp_expect(parser, "->");
    last = &(*last)->right;
  } while (starts_action(parser->token));
  *last = fsp_parse_process(parser);
  return branch;
}

Node *fsp_parse_process(Parser *parser) {
  if (fsp_accept(parser, "if")) return parse_conditional(parser, fsp_parse_process);
  Node *node = fsp_node(parser, NODE_CHOICE);
  if (fsp_accept(parser, "(")) {
    const Token *inner = parser->token;
    if (inner->kind == TOKEN_END || starts_action(inner))
      node->left = fsp_parse_list(parser, parse_branch, "|");
    else
      node = fsp_parse_nested(parser, fsp_parse_process);
    fsp_expect(parser, ")");
    return node;
  }
  const bool is_call = parser->token->kind == TOKEN_UPPER &&
                       (fsp_token_is(parser->token + 1, "(") || fsp_token_is(parser->token + 1, ";"));
  if (!is_call) return parse_local(parser);
  node->kind = NODE_SEQUENCE;
  node->left = fsp_parse_call(parser);
  fsp_expect(parser, ";");
  node->right = fsp_parse_nested(parser, fsp_parse_process);
  return node;
}

/* What follows `forall` or `exists`. */
static Node *parse_quantified(Parser *parser, NodeKind kind, Rule *body) {
  Node *node = fsp_node(parser, kind);
  node->condition = fsp_parse_bindings(parser);
  node->left = fsp_parse_nested(parser, body);
  return node;
}

static Node *parse_renaming(Parser *parser) {
  if (fsp_accept(parser, "forall")) return parse_quantified(parser, NODE_FORALL, fsp_parse_relabelling);
  Node *pair = fsp_node(parser, NODE_PAIR);
  pair->left = fsp_parse_label(parser);
  fsp_expect(parser, "/");
  pair->right = fsp_parse_label(parser);
  return pair;
}

Node *fsp_parse_relabelling(Parser *parser) {
  fsp_expect(parser, "{");
  Node *pairs = fsp_parse_list(parser, parse_renaming, ",");
  fsp_expect(parser, "}");
  return pairs;
}

static Node *parse_labelled(Parser *parser) {
  const Token *after = fsp_token_after_label(parser->token);
  if (fsp_token_is(after, ":") || fsp_token_is(after, "::")) {
    Node *node = fsp_node(parser, fsp_token_is(after, ":") ? NODE_LABELLED : NODE_SHARED);
    node->left = fsp_parse_label(parser);
    fsp_expect(parser, after->text);
    node->right = fsp_parse_nested(parser, parse_labelled);
    return node;
  }
  Node *parallel = fsp_node(parser, NODE_PARALLEL);
  if (!fsp_accept(parser, "(")) return fsp_parse_call(parser);
  parallel->left = fsp_parse_list(parser, fsp_parse_composite, "||");
  fsp_expect(parser, ")");
  return parallel;
}

Node *fsp_parse_composite(Parser *parser) {
  if (fsp_accept(parser, "if")) return parse_conditional(parser, fsp_parse_composite);
  if (fsp_accept(parser, "forall")) return parse_quantified(parser, NODE_FORALL, fsp_parse_composite);
  Node *node = fsp_node(parser, NODE_RELABELLED);
  node->right = parse_labelled(parser);
  if (!fsp_accept(parser, "/")) return node->right;
  node->left = fsp_parse_relabelling(parser);
  return node;
}

static Node *parse_proposition(Parser *parser) {
  if (parser->token->kind != TOKEN_UPPER || fsp_token_is(parser->token + 1, "."))
    return fsp_parse_label(parser);
  return fsp_token_is(parser->token + 1, "(") ? fsp_parse_call(parser) : parse_local(parser);
}

static Node *parse_unary_formula(Parser *parser) {
  Node *node = fsp_node(parser, NODE_UNARY);
  node->text = parser->token->text;
  if (fsp_token_is(parser->token, "[") && fsp_token_is(parser->token + 1, "]")) {
    node->text = "[]";
    parser->token += 2;
    node->left = fsp_parse_nested(parser, parse_unary_formula);
  } else if (fsp_accept(parser, "!") || fsp_accept(parser, "<>") || fsp_accept(parser, "X")) {
    node->left = fsp_parse_nested(parser, parse_unary_formula);
  } else if (fsp_accept(parser, "forall") || fsp_accept(parser, "exists")) {
    node = parse_quantified(parser, g_str_equal(node->text, "forall") ? NODE_FORALL : NODE_EXISTS,
                            parse_unary_formula);
  } else if (fsp_accept(parser, "rigid") || fsp_accept(parser, "when")) {
    node->kind = NODE_RIGID;
    fsp_expect(parser, "(");
    node->left = fsp_parse_expression(parser);
    fsp_expect(parser, ")");
  } else if (fsp_accept(parser, "(")) {
    node = fsp_parse_formula(parser);
    fsp_expect(parser, ")");
  } else {
    node = parse_proposition(parser);
  }
  return node;
}

Node *fsp_parse_formula(Parser *parser) {
  static const Operator operators[] = {{"<->", 1, false},
                                       {"->", 2, true},
                                       {"||", 3, false},
                                       {"U", 4, true},
                                       {"W", 4, true},
                                       {"&&", 5, false},
                                       {0}};
  return fsp_parse_operators(parser, operators, 0, parse_unary_formula);
}
