#include "contract/acsl/token.h"
#include "contract/declarations_private.h"
#include <stdlib.h>
#include <string.h>

enum { TOKEN_LIMIT = 500000 };

/* Longer ones come before their prefixes. */
static const char *const SYMBOLS[] = {"<==>", "<-->", "==>", "-->", "...", "..", "->", "<<", ">>", "<=",
                                      ">=",   "==",   "!=",  "&&",  "||",  "^^", "[|", "|]", "*^", "::"};
static const char SINGLE_SYMBOLS[] = "()[]{}<>=!&|^~+-*/%?:;,.";

static const struct {
  const char *unicode, *ascii;
} UNICODE_FORMS[] = {{"∀", "\\forall"}, {"∃", "\\exists"}, {"∈", "\\in"}, {"π", "\\pi"}, {"ℤ", "integer"},
                     {"ℝ", "real"},     {"𝔹", "boolean"},  {"≡", "=="},   {"≢", "!="},   {"≠", "!="},
                     {"≤", "<="},       {"≥", ">="},       {"⇒", "==>"},  {"⟹", "==>"},  {"⇔", "<==>"},
                     {"⟺", "<==>"},     {"∧", "&&"},       {"∨", "||"},   {"⊻", "^^"},   {"¬", "!"},
                     {"−", "-"}};

/* A mark is followed by the index of a written token, and says that this token comes next. With COPY_MARK
 * between them it stands for the token, to keep that from the preprocessor. */
static const char PLACE_MARK = '`', COPY_MARK = '?';

typedef struct {
  Arena *arena;
  const char *at, *end;
  Place place;
  bool in_line_comments;
} Lexer;

static bool looking_at(const Lexer *lexer, const char *text) {
  return (size_t)(lexer->end - lexer->at) >= strlen(text) && !memcmp(lexer->at, text, strlen(text));
}

static void advance(Lexer *lexer, size_t length) {
  lexer->place = place_after(lexer->place, lexer->at, length);
  lexer->at += length;
}

static void skip_blanks(Lexer *lexer) {
  bool starts_line = false;
  while (lexer->at < lexer->end) {
    if (starts_line && lexer->in_line_comments && looking_at(lexer, "//@")) {
      advance(lexer, 2);
      starts_line = false;
    } else if (looking_at(lexer, "//")) {
      while (lexer->at < lexer->end && *lexer->at != '\n') advance(lexer, 1);
    } else if (looking_at(lexer, "\\\n") || looking_at(lexer, "\u00a0")) {
      advance(lexer, 2);
    } else if (g_ascii_isspace(*lexer->at) || *lexer->at == '@') {
      starts_line |= *lexer->at == '\n';
      advance(lexer, 1);
    } else {
      return;
    }
  }
}

static bool is_name_part(char c) { return g_ascii_isalnum(c) || c == '_' || c == '$'; }

static const char *number_end(const Lexer *lexer, TokenKind *kind) {
  const char exponent = looking_at(lexer, "0x") || looking_at(lexer, "0X") ? 'p' : 'e';
  const char *at = lexer->at;
  *kind = TOKEN_INTEGER;
  for (; at < lexer->end && (is_name_part(*at) || (*at == '.' && at[1] != '.')); at++) {
    const bool is_exponent = g_ascii_tolower(*at) == exponent;
    if (is_exponent || *at == '.') *kind = TOKEN_REAL;
    if (is_exponent && (at[1] == '+' || at[1] == '-')) at++;
  }
  return at;
}

/* NULL if the quote is not closed on its line. */
static const char *quoted_end(const char *quote, const char *end) {
  for (const char *at = quote + 1; at < end && *at != '\n'; at++) {
    if (*at == *quote) return at + 1;
    if (*at == '\\') at++;
  }
  return NULL;
}

/* Returns the token's end, and gives it a text if that differs from its source. */
static const char *classify(const Lexer *lexer, Token *token) {
  const char *at = lexer->at, *quote = at + (strchr("LuU", *at) != NULL);
  if (quote < lexer->end && (*quote == '\'' || *quote == '"')) {
    const char *end = quoted_end(quote, lexer->end);
    token->kind = !end ? TOKEN_FAULT : *quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    if (!end) token->text = "this quote is never closed";
    return end ? end : quote + 1;
  }
  if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) return number_end(lexer, &token->kind);
  if (is_name_part(*at) || (*at == '\\' && is_name_part(at[1]))) {
    token->kind = TOKEN_NAME;
    for (at++; at < lexer->end && is_name_part(*at);) at++;
    return at;
  }
  if (looking_at(lexer, "#if") || looking_at(lexer, "#el") || looking_at(lexer, "#endif")) {
    token->kind = TOKEN_CONDITION;
    return MIN(at + strcspn(at, "\n"), lexer->end);
  }
  token->kind = TOKEN_SYMBOL;
  for (size_t i = 0; i < G_N_ELEMENTS(SYMBOLS); i++)
    if (*at == *SYMBOLS[i] && looking_at(lexer, SYMBOLS[i])) return at + strlen(SYMBOLS[i]);
  if (strchr(SINGLE_SYMBOLS, *at)) return at + 1;
  for (size_t i = 0; i < G_N_ELEMENTS(UNICODE_FORMS); i++) {
    if (!looking_at(lexer, UNICODE_FORMS[i].unicode)) continue;
    token->text = UNICODE_FORMS[i].ascii;
    if (*token->text == '\\' || is_name_part(*token->text)) token->kind = TOKEN_NAME;
    return at + strlen(UNICODE_FORMS[i].unicode);
  }
  const char *end = g_utf8_find_next_char(at, NULL);
  token->kind = TOKEN_FAULT;
  token->text = arena_printf(lexer->arena, "unexpected character '%.*s'", (int)(end - at), at);
  return MIN(end, lexer->end);
}

static Token next_token(Lexer *lexer) {
  skip_blanks(lexer);
  Token token = {.kind = TOKEN_END, .place = lexer->place, .source = lexer->at};
  if (lexer->at < lexer->end) token.length = (unsigned)(classify(lexer, &token) - lexer->at);
  if (!token.text)
    token.text = memcpy(arena_allocate(lexer->arena, token.length + 1), token.source, token.length);
  advance(lexer, token.length);
  return token;
}

static int depth_change(const Token *token) {
  return g_str_equal(token->text, "(") - g_str_equal(token->text, ")");
}

const Token *acsl_tokens(Arena *arena, const char *text, size_t length, Place place, bool in_line_comments) {
  Lexer lexer = {arena, text, text + length, place, in_line_comments};
  GArray *tokens = arena_array(arena, sizeof(Token));
  Token token;
  int depth = 0;
  do {
    token = next_token(&lexer);
    const bool is_deep = (depth += depth_change(&token)) > NESTING_LIMIT;
    if ((is_deep || tokens->len == TOKEN_LIMIT) && token.kind != TOKEN_END) {
      token.kind = TOKEN_FAULT;
      token.text = is_deep ? arena_printf(arena, "nested deeper than the limit of %d", NESTING_LIMIT)
                           : arena_printf(arena, "an annotation has at most %d tokens", TOKEN_LIMIT);
      lexer.at = lexer.end;
    }
    g_array_append_val(tokens, token);
  } while (token.kind != TOKEN_END);
  for (Token *each = (Token *)tokens->data; each < (Token *)tokens->data + tokens->len; each++)
    each->origin = each;
  return (const Token *)tokens->data;
}

/* A mark must not part a macro from its arguments, nor be pasted in place of an argument's first token. */
static bool takes_place_mark(const Token *token, const Token *previous) {
  if (previous->kind == TOKEN_NAME && g_str_equal(token->text, "(")) return false;
  return !g_str_equal(previous->text, "(") && !g_str_equal(previous->text, ",") &&
         !g_str_equal(token->text, ",") && !g_str_equal(token->text, ")");
}

char *acsl_mark(const Token *tokens, GHashTable *expansions) {
  g_autoptr(GString) marked = g_string_new("");
  int depth = 0;
  for (const Token *token = tokens; token->kind != TOKEN_END; token++) {
    if (token->kind == TOKEN_FAULT || (depth += depth_change(token)) < 0) return NULL;
    if (token->kind == TOKEN_CONDITION) {
      if (depth) return NULL;
      g_string_append_printf(marked, "\n%s\n", token->text);
      continue;
    }
    if (*token->text == '\\' || g_str_equal(token->text, "errno")) {
      g_string_append_printf(marked, " %c%c%td", PLACE_MARK, COPY_MARK, token - tokens);
      continue;
    }
    if (token > tokens && takes_place_mark(token, token - 1))
      g_string_append_printf(marked, " %c%td", PLACE_MARK, token - tokens);
    const char *expansion = expansions ? g_hash_table_lookup(expansions, token->text) : NULL;
    g_string_append_printf(marked, " %s", expansion ? expansion : token->text);
  }
  return depth ? NULL : g_string_free(g_steal_pointer(&marked), false);
}

const Token *acsl_unmark(Arena *arena, const char *expanded, const Token *written) {
  const Token *last = written, *next = written, *origin = written;
  while (last->kind != TOKEN_END) last++;
  Lexer lexer = {arena, expanded, expanded + strlen(expanded), written->place, false};
  GArray *tokens = arena_array(arena, sizeof(Token));
  for (skip_blanks(&lexer); lexer.at < lexer.end; skip_blanks(&lexer)) {
    if (*lexer.at == PLACE_MARK) {
      const bool copies = lexer.at[1] == COPY_MARK;
      char *end;
      const size_t index = strtoul(lexer.at + 1 + copies, &end, 10);
      lexer.at = end;
      origin = next = written + MIN(index, (size_t)(last - written));
      if (copies) g_array_append_vals(tokens, next, 1);
      if (copies && next < last) next++;
      continue;
    }
    Token token = next_token(&lexer);
    const bool is_written = next < last && g_str_equal(token.text, next->text);
    token.origin = origin = is_written || next == origin + 1 ? next : origin;
    token.place = origin->place;
    next += is_written;
    g_array_append_val(tokens, token);
  }
  g_array_append_vals(tokens, last, 1);
  return (const Token *)tokens->data;
}

char *acsl_written(Arena *arena, const Token *first, const Token *end) {
  const bool is_within_macro = end->origin <= first->origin;
  if (!is_within_macro) {
    first = first->origin;
    end = end->origin;
  }
  g_autoptr(GString) text = g_string_new("");
  for (const Token *token = first; token < end; token++) {
    if (token > first && token[-1].source + token[-1].length != token->source) g_string_append_c(text, ' ');
    g_string_append_len(text, token->source, token->length);
  }
  return arena_string(arena, text->str);
}
