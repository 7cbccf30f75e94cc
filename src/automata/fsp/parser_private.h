/* Recursive descent. After the first error the parser sees only the end of the text, so its loops end and
 * its functions return nodes that nobody reads. */
#pragma once
#include "automata/fsp/syntax_private.h"

typedef struct {
  Arena *arena;
  const Token *token;
  unsigned depth;
  GError *error;
} Parser;

bool fsp_token_is(const Token *token, const char *text);

/* The token after the bracket that closes the one at `token`, or the end. */
const Token *fsp_token_after_group(const Token *token);

/* The token after the label that starts at `token`, if one does. */
const Token *fsp_token_after_label(const Token *token);

bool fsp_accept(Parser *parser, const char *text);
void fsp_expect(Parser *parser, const char *text);

/* Reports that `what` was expected. */
void fsp_fail_expected(Parser *parser, const char *what);

/* The text of the next token, which must be of this kind. */
const char *fsp_take(Parser *parser, TokenKind kind, const char *what);

/* A node at the next token. */
Node *fsp_node(Parser *parser, NodeKind kind);

typedef Node *Rule(Parser *parser);

/* Applies a rule one level deeper. */
Node *fsp_parse_nested(Parser *parser, Rule *rule);
Node *fsp_parse_list(Parser *parser, Rule *rule, const char *separator);

typedef struct {
  const char *symbol;
  unsigned strength;
  bool groups_right;
} Operator;

/* Operands joined by those of the operators, which end with a NULL symbol, that have at least this strength.
 */
Node *fsp_parse_operators(Parser *parser, const Operator *operators, unsigned strength, Rule *operand);

Rule fsp_parse_expression;
Rule fsp_parse_label;
Rule fsp_parse_set;      /* in braces, or a name */
Rule fsp_parse_indices;  /* brackets, as a label; NULL if there are none */
Rule fsp_parse_bindings; /* those of forall and exists */
Rule fsp_parse_call;
Rule fsp_parse_process;
Rule fsp_parse_relabelling;
Rule fsp_parse_composite;
Rule fsp_parse_formula;
