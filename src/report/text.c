#include "report/text.h"

static void write_visibly(const Text *text, const char *line) {
  for (; *line; line++)
    if (g_ascii_iscntrl(*line) && *line != '\t')
      fprintf(text->stream, "\\x%02x", *line);
    else
      fputc(*line, text->stream);
}

void text_line(const Text *text, unsigned depth, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *whole = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_auto(GStrv) lines = g_strsplit(g_strchomp(whole), "\n", -1);
  for (char **line = lines; *line; line++) {
    fprintf(text->stream, "%*s", **line ? (int)depth * 2 : 0, "");
    write_visibly(text, *line);
    fputc('\n', text->stream);
  }
}

void text_headline(const Text *text, const json_t *result, const char *format, ...) {
  enum { RED = 31, GREEN, YELLOW };
  static const int colours[VERDICT_COUNT] = {[VERDICT_PROVED] = GREEN,
                                             [VERDICT_BOUNDED] = YELLOW,
                                             [VERDICT_UNKNOWN] = YELLOW,
                                             [VERDICT_NONE] = RED,
                                             [VERDICT_VIOLATED] = RED};
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *subject = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  write_visibly(text, subject);
  const Verdict verdict = result_verdict(result);
  if (text->colour)
    fprintf(text->stream, ": \033[1;%dm%s\033[0m\n", colours[verdict], verdict_name(verdict));
  else
    fprintf(text->stream, ": %s\n", verdict_name(verdict));
}

void text_list(const Text *text, const json_t *result, const char *member, const char *label) {
  const json_t *items = json_object_get(result, member);
  for (size_t i = 0; i < json_array_size(items); i++)
    text_line(text, 1, "%s%s", label, json_string_value(json_array_get(items, i)));
}

void text_caveats(const Text *text, const json_t *result) {
  if (result_string(result, "reason")) text_line(text, 1, "%s", result_string(result, "reason"));
  text_list(text, result, "warnings", "warning: ");
  text_list(text, result, "assumptions", "assuming that ");
}

void text_plain(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  const json_t *findings = json_object_get(result, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++)
    text_line(text, 1, "%s", result_string(json_array_get(findings, i), "message"));
  text_caveats(text, result);
}

void text_tally(const Text *text, const json_t *results) {
  size_t counts[VERDICT_COUNT] = {0};
  for (size_t i = 0; i < json_array_size(results); i++) counts[result_verdict(json_array_get(results, i))]++;
  fprintf(text->stream, "\n%zu results", json_array_size(results));
  const char *separator = ":";
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    if (!counts[verdict]) continue;
    fprintf(text->stream, "%s %zu %s", separator, counts[verdict], verdict_name(verdict));
    separator = ",";
  }
  fputc('\n', text->stream);
}
