#include "report/drawing.h"
#include "report/html_private.h"
#include "report/text_check.h"
#include <string.h>

enum { MOST_DRAWINGS = 24 };

static void write_finding(const Text *text, const json_t *finding) { text_finding(text, 0, finding); }

static void append_witness(json_t *finding, void *context) {
  const Page *page = context;
  const json_t *listing = json_object_get(finding, "listing"), *line;
  if (!json_array_size(listing) || !result_string(finding, "message")) return;
  g_autofree char *witness = report_text(&(Report){.write = write_finding}, finding);
  markup_append(
      page->html,
      "<div class=beside><section><h3>Witness</h3><pre>%s</pre></section><section><h3>Code</h3><pre>",
      witness);
  size_t i, width = 0;
  json_array_foreach (listing, i, line) width = MAX(width, strlen(result_string(line, "place")));
  json_array_foreach (listing, i, line) {
    const char *element = json_is_true(json_object_get(line, "culprit")) ? "mark" : "span";
    g_autofree char *place = g_strdup_printf("%-*s", (int)width, result_string(line, "place"));
    markup_append(page->html, "<%s>%s  %s</%s>\n", element, place, result_string(line, "text"), element);
  }
  g_string_append(page->html, "</pre></section></div>\n");
}

static void draw_held(json_t *holder, void *context) {
  Page *page = context;
  if (page->drawn++ == MOST_DRAWINGS)
    g_string_append(page->html, "<p class=note>No more automata are drawn.</p>\n");
  if (page->drawn > MOST_DRAWINGS) return;
  const char *component = result_string(holder, "component"), *message = result_string(holder, "message");
  g_autofree char *caption = component ? g_strdup_printf("What %s assumes", component)
                                       : g_strdup(message ? message : "The automaton");
  append_automaton(page->html, json_object_get(holder, "automaton"), caption);
}

void append_evidence(Page *page, json_t *result) {
  g_autofree char *text = report_text(page->report, result);
  /* A first line that ends in the verdict repeats the summary. */
  const char *name = result_string(result, "name"), *verdict = verdict_name(result_verdict(result)),
             *claim = result_string(result, "claim");
  g_autofree char *plain = g_strdup_printf("%s: %s\n", name, verdict),
                  *full = g_strdup_printf("%s (%s): %s\n", name, claim ? claim : "", verdict);
  const char *body = text + (g_str_has_prefix(text, plain)  ? strlen(plain)
                             : g_str_has_prefix(text, full) ? strlen(full)
                                                            : 0);
  if (*body) markup_append(page->html, "<pre>%s</pre>\n", body);
  visit_holders(result, "listing", append_witness, page);
  visit_holders(result, "automaton", draw_held, page);
}
