/* A recursive-descent parser. All that it allocates is the arena's, so a failure simply unwinds. */
#pragma once
#include "contract/acsl/parse.h"
#include <setjmp.h>

typedef struct {
  Declarations *declarations;
  Arena *arena;
  const Token *token;
  const Type *prototype;
  unsigned depth;
  bool awaits_colon; /* between ? and :, where a name before a colon is no label */
  GError **error;
  jmp_buf failure;
} Parser;

static inline Parser parser_start(Declarations *declarations, const Token *tokens, const Type *prototype,
                                  GError **error) {
  return (Parser){.declarations = declarations,
                  .arena = declarations->arena,
                  .token = tokens,
                  .prototype = prototype,
                  .error = error};
}

_Noreturn void parser_fail(Parser *parser, const Token *token, const char *format, ...) G_GNUC_PRINTF(3, 4);
_Noreturn void parser_expected(Parser *parser, const char *what);

static inline bool token_is(const Token *token, const char *text) { return g_str_equal(token->text, text); }
static inline bool parser_at(const Parser *parser, const char *text) { return token_is(parser->token, text); }
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
const char *parser_name(Parser *parser);

/* Call these in pairs around a recursion. */
void parser_enter(Parser *parser);
static inline void parser_leave(Parser *parser) { parser->depth--; }

/* Moves past one token, or past all up to the matching bracket if it opens one. */
void parser_skip(Parser *parser);

/* NULL unless braces follow. */
const char *const *parse_labels(Parser *parser);

const Node *parse_expression(Parser *parser);

/* An expression, or a range without parentheses. */
const Node *parse_range(Parser *parser);

bool starts_type(const Parser *parser, const Token *token);

/* A type and its declarator, whose name may be missing. */
Binder parse_declaration(Parser *parser);

/* Named declarations between commas, as in `char *p, *q, integer n`. */
const Binder *parse_binders(Parser *parser, size_t *count);
