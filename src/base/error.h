/* Failures travel as GErrors whose message is ready to show. A command that fails exits with status 2. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Lines and columns count from 1; 0 means that it is not known. */
typedef struct {
  const char *file;
  unsigned line, column;
} Place;

/* Where the text ends, if it starts at `place`. */
static inline Place place_after(Place place, const char *text, size_t length) {
  for (const char *at = text; at < text + length; at++) {
    place.line += *at == '\n';
    place.column = *at == '\n' ? 1 : place.column + 1;
  }
  return place;
}

/* These set *error and return false. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_at(GError **error, Place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Appends the line of `source` that `place` names, with a caret under its column. Returns false. */
bool error_quote(GError **error, Place place, const char *source);

/* If the error stands at the file `from`, it now stands at `to`. */
void error_rename_file(GError **error, const char *from, const char *to);

/* "; did you mean NAME?" for the candidate nearest to a misspelt name, or "" if none is near. */
char *error_suggestion(const char *misspelt, const char *const *candidates, size_t count);
