#include "automata/fsp/lexer_private.h"
#include "base/containers.h"
#include <string.h>

typedef struct {
  const char *at;
  Place place;
  GStringChunk *texts;
  GError **error;
} Lexer;

static void advance(Lexer *lexer, size_t length) {
  lexer->place = place_after(lexer->place, lexer->at, length);
  lexer->at += length;
}

static bool skip_blanks(Lexer *lexer) {
  for (;;) {
    if (*lexer->at && g_unichar_isspace(g_utf8_get_char(lexer->at))) {
      advance(lexer, g_utf8_next_char(lexer->at) - lexer->at);
    } else if (!strncmp(lexer->at, "//", 2)) {
      advance(lexer, strcspn(lexer->at, "\n"));
    } else if (!strncmp(lexer->at, "/*", 2)) {
      const char *end = strstr(lexer->at + 2, "*/");
      if (!end) return error_at(lexer->error, lexer->place, "this comment is never closed");
      advance(lexer, end + 2 - lexer->at);
    } else {
      return true;
    }
  }
}

static size_t symbol_length(const char *at) {
  static const char *const long_symbols[] = {
      "<->", "->", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "..", "::", "<>"};
  for (size_t i = 0; i < G_N_ELEMENTS(long_symbols); i++)
    if (!strncmp(at, long_symbols[i], strlen(long_symbols[i]))) return strlen(long_symbols[i]);
  return strchr("()[]{}.,;:=|&^+-*/\\%<>!@#'", *at) != NULL;
}

static bool read_string(Lexer *lexer, Token *token) {
  g_autoptr(GString) text = g_string_new(NULL);
  size_t length = 1;
  for (; lexer->at[length] != '"'; length++) {
    if (lexer->at[length] == '\\' && (lexer->at[length + 1] == '"' || lexer->at[length + 1] == '\\'))
      length++;
    if (!lexer->at[length] || lexer->at[length] == '\n')
      return error_at(lexer->error, lexer->place, "this string is never closed");
    g_string_append_c(text, lexer->at[length]);
  }
  if (!text->len) return error_at(lexer->error, lexer->place, "this string is empty");
  *token = (Token){TOKEN_STRING, g_string_chunk_insert(lexer->texts, text->str), lexer->place};
  advance(lexer, length + 1);
  return true;
}

static bool read_token(Lexer *lexer, Token *token) {
  const char *at = lexer->at;
  if (*at == '"') return read_string(lexer, token);
  size_t length = 0;
  *token = (Token){.kind = TOKEN_END, .place = lexer->place};
  if (g_ascii_isalpha(*at) || *at == '_') {
    token->kind = g_ascii_isupper(*at) ? TOKEN_UPPER : TOKEN_LOWER;
    while (g_ascii_isalnum(at[length]) || at[length] == '_') length++;
  } else if (g_ascii_isdigit(*at)) {
    token->kind = TOKEN_NUMBER;
    length = strspn(at, G_CSET_DIGITS);
  } else if (*at) {
    token->kind = TOKEN_SYMBOL;
    length = symbol_length(at);
    if (!length)
      return error_at(lexer->error, lexer->place, "FSP has no use for the character '%.*s'",
                      (int)(g_utf8_next_char(at) - at), at);
  }
  token->text = g_string_chunk_insert_len(lexer->texts, at, (gssize)length);
  advance(lexer, length);
  return true;
}

const Token *fsp_tokenise(Arena *arena, const char *file, const char *source, GError **error) {
  GStringChunk *texts = arena_adopt(arena, g_string_chunk_new(1 << 12), (GDestroyNotify)g_string_chunk_free);
  GArray *tokens = arena_array(arena, sizeof(Token));
  Lexer lexer = {source, {file, 1, 1}, texts, error};
  Token token;
  do {
    if (!skip_blanks(&lexer) || !read_token(&lexer, &token)) return NULL;
    g_array_append_val(tokens, token);
  } while (token.kind != TOKEN_END);
  return (const Token *)tokens->data;
}
