#include "base/error.h"
#include <string.h>

enum { QUOTE_CONTEXT = 100, LONGEST_SUGGESTION = 127 };

static bool fail(GError **error, const char *prefix, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);
static bool fail(GError **error, const char *prefix, const char *format, va_list arguments) {
  g_autofree char *cause = g_strdup_vprintf(format, arguments);
  g_set_error(error, g_quark_from_static_string("proviso"), 0, "%s%s", prefix, cause);
  return false;
}

bool error_set(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail(error, "", format, arguments);
  va_end(arguments);
  return false;
}

bool error_at(GError **error, Place place, const char *format, ...) {
  g_autoptr(GString) prefix = g_string_new(place.file);
  if (place.line) g_string_append_printf(prefix, ":%u", place.line);
  if (place.line && place.column) g_string_append_printf(prefix, ":%u", place.column);
  g_string_append(prefix, ": ");
  va_list arguments;
  va_start(arguments, format);
  fail(error, prefix->str, format, arguments);
  va_end(arguments);
  return false;
}

bool error_quote(GError **error, Place place, const char *source) {
  if (!error || !*error || !place.line || !place.column) return false;
  for (unsigned line = 1; line < place.line && source; line++)
    if ((source = strchr(source, '\n'))) source++;
  if (!source) return false;
  const size_t length = strcspn(source, "\r\n"), column = MIN(place.column - 1, length);
  const size_t from = column - MIN(column, QUOTE_CONTEXT), to = MIN(length, column + QUOTE_CONTEXT);
  g_autofree char *shown = g_utf8_make_valid(source + from, (gssize)(to - from));
  GString *message = g_string_new((*error)->message);
  g_string_append_printf(message, "\n  %s\n  ", shown);
  for (size_t i = from; i < column; i++) {
    const bool continues_character = (source[i] & 0xc0) == 0x80;
    if (!continues_character) g_string_append_c(message, source[i] == '\t' ? '\t' : ' ');
  }
  g_free((*error)->message);
  (*error)->message = g_string_free(g_string_append_c(message, '^'), false);
  return false;
}

void error_rename_file(GError **error, const char *from, const char *to) {
  if (!error || !*error || !g_str_has_prefix((*error)->message, from)) return;
  g_autofree char *message = (*error)->message;
  (*error)->message = g_strconcat(to, message + strlen(from), NULL);
}

/* Counts insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  size_t rows[3][LONGEST_SUGGESTION + 1];
  for (size_t i = 0; i <= a_length; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    for (size_t j = 0; j <= b_length; j++) {
      if (!i || !j) {
        row[j] = i + j;
        continue;
      }
      const bool differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
      row[j] = MIN(above[j - 1] + differs, MIN(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = MIN(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

char *error_suggestion(const char *misspelt, const char *const *candidates, size_t count) {
  const size_t length = strlen(misspelt);
  const char *nearest = NULL;
  size_t least = length / 3 + 2;
  for (size_t i = 0; i < count && length <= LONGEST_SUGGESTION; i++) {
    const size_t other = strlen(candidates[i]);
    if (other > LONGEST_SUGGESTION) continue;
    const size_t distance = edit_distance(misspelt, length, candidates[i], other);
    if (distance < least) {
      least = distance;
      nearest = candidates[i];
    }
  }
  return nearest ? g_strdup_printf("; did you mean %s?", nearest) : g_strdup("");
}
