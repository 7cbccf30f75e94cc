/* A reader of `key = value` lines, with its scanning written out by hand. */
#include <stddef.h>

#define IS_BLANK(c) ((c) == ' ' || (c) == '\t')

const char *skip_blanks(const char *line) {
  const char *p;
  for (p = line; p && *p && IS_BLANK(*p); p++)
    ;
  return p;
}

size_t key_length(const char *key) {
  size_t length = 0;
  while (key[length] && key[length] != '=' && !IS_BLANK(key[length])) length++;
  return length;
}

const char *extension(const char *name) {
  const char *dot = NULL;
  for (; *name; name++)
    if (*name == '.') dot = name;
  return dot;
}

/* A backslash hides the next character, so no call of the C library does this. */
const char *closing_quote(const char *p) {
  while (*p && *p != '"') p += *p == '\\' && p[1] ? 2 : 1;
  return p;
}
