/* The words of ACSL. */
#pragma once
#include "base/arena.h"
#include "base/error.h"

enum { NESTING_LIMIT = 1000 };

typedef enum {
  TOKEN_END,
  TOKEN_NAME, /* with its backslash, if it has one */
  TOKEN_INTEGER,
  TOKEN_REAL,
  TOKEN_CHARACTER,
  TOKEN_STRING,
  TOKEN_SYMBOL,
  TOKEN_CONDITION, /* a whole line that is #if, #else or their like */
  TOKEN_FAULT      /* its text says what is wrong */
} TokenKind;

typedef struct Token Token;
struct Token {
  TokenKind kind;
  const char *text; /* in ASCII, where ACSL also has a Unicode form */
  Place place;
  const char *source; /* as it was written, for `length` bytes */
  unsigned length;
  const Token *origin; /* the token that the author wrote here, which is another one if that was a macro */
};

/* The tokens of `length` bytes that start at `place`, up to and with a TOKEN_END.
 * With `in_line_comments`, the text is that of consecutive line comments, whose openings are skipped. */
const Token *acsl_tokens(Arena *arena, const char *text, size_t length, Place place, bool in_line_comments);

/* The tokens as the argument of a C macro, with marks by which acsl_unmark finds their places again.
 * A conditional directive stands on a line of its own, between such arguments. NULL if they cannot be one, or
 * if they are faulty. Names in `expansions`, which may be NULL, are replaced by their text there. */
char *acsl_mark(const Token *tokens, GHashTable *expansions);

/* The tokens of marked text after its macros were expanded, placed where `written` has them. */
const Token *acsl_unmark(Arena *arena, const char *expanded, const Token *written);

/* What the author wrote from `first` up to `end`, on one line and without comments. */
char *acsl_written(Arena *arena, const Token *first, const Token *end);
