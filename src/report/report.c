#include "report/report.h"
#include <stdlib.h>

Verdict report_verdict(const Report *report) {
  Verdict weakest = VERDICT_PROVED;
  const size_t count = report->first_is_overall ? 1 : json_array_size(report->results);
  for (size_t i = 0; i < count; i++)
    weakest = verdict_weakest(weakest, result_verdict(json_array_get(report->results, i)));
  return weakest;
}

char *report_text(const Report *report, const json_t *result) {
  char *text = NULL;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  report->write(&(Text){.stream = stream, .verbose = true}, result);
  fclose(stream);
  return text;
}

void markup_append(GString *markup, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *escaped = g_markup_vprintf_escaped(format, arguments);
  va_end(arguments);
  g_autofree char *valid = g_utf8_make_valid(escaped, -1);
  /* GLib writes control characters as references, which XML 1.0 forbids just the same. */
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    const gunichar character = g_utf8_get_char(at);
    if (g_str_has_prefix(at, "&#x"))
      g_string_append(markup, "&amp;");
    else
      g_string_append_unichar(markup, character == 0xfffe || character == 0xffff ? 0xfffd : character);
  }
}

void visit_holders(json_t *value, const char *member, void visit(json_t *holder, void *context),
                   void *context) {
  if (json_object_get(value, member)) visit(value, context);
  const char *key;
  size_t i;
  json_t *inner;
  json_object_foreach (value, key, inner) visit_holders(inner, member, visit, context);
  json_array_foreach (value, i, inner) visit_holders(inner, member, visit, context);
}
