#pragma once
#include "base/arena.h"
#include "base/error.h"

/* Keywords are lower-case words: the parser knows them by their place, so actions may have their names. */
typedef enum { TOKEN_END, TOKEN_UPPER, TOKEN_LOWER, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
  TokenKind kind;
  const char *text; /* of a string, without its quotes */
  Place place;
} Token;

/* The tokens, up to one of kind TOKEN_END. */
const Token *fsp_tokenise(Arena *arena, const char *file, const char *source, GError **error);
