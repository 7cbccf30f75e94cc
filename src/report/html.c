/* One page that needs nothing else: no script, font or picture is loaded, and its policy forbids them. */
#include "report/audit.h"
#include "report/drawing.h"
#include "report/html_private.h"

enum { MOST_OPEN = 12 };

static const char *const meanings[VERDICT_COUNT] = {
    [VERDICT_PROVED] = "It holds for every input, under the assumptions that are listed.",
    [VERDICT_BOUNDED] = "It holds wherever it was checked, but a bound left some cases out.",
    [VERDICT_UNKNOWN] = "It could be neither proved nor refuted.",
    [VERDICT_NONE] = "There is no answer of the kind that was asked for.",
    [VERDICT_VIOLATED] = "It fails, as the evidence below shows."};

static void append_verdict(Page *page) {
  const Report *report = page->report;
  const Verdict verdict = report_verdict(report);
  const bool has_one_subject = report->first_is_overall || json_array_size(report->results) == 1;
  const char *subject =
      has_one_subject ? result_string(json_array_get(report->results, 0), "name") : report->command;
  markup_append(page->html, "<title>%s: %s</title>\n<header class=%s><h1>%s: %s</h1><p>%s</p><p>", subject,
                verdict_name(verdict), verdict_name(verdict), subject, verdict_name(verdict),
                meanings[verdict]);
  size_t counts[VERDICT_COUNT] = {0};
  for (size_t i = report->first_is_overall; i < json_array_size(report->results); i++)
    counts[result_verdict(json_array_get(report->results, i))]++;
  for (Verdict counted = 0; counted < VERDICT_COUNT; counted++)
    if (counts[counted])
      markup_append(page->html, "<span class=\"badge %s\">%zu %s</span> ", verdict_name(counted),
                    counts[counted], verdict_name(counted));
  g_string_append(page->html, "</p></header>\n");
}

static void append_baseline(GString *html, const json_t *baseline) {
  const json_t *regressions = json_object_get(baseline, "regressions"), *item;
  markup_append(html, "<h2>Against %s</h2>\n%s<ul>\n", result_string(baseline, "file"),
                json_array_size(regressions) ? "" : "Nothing is worse.");
  size_t i;
  json_array_foreach (regressions, i, item)
    markup_append(html, "<li><span class=\"badge violated\">worse</span> <b>%s</b>: %s\n",
                  result_string(item, "name"), result_string(item, "cause"));
  json_array_foreach (json_object_get(baseline, "accepted"), i, item)
    markup_append(html, "<li><span class=badge>accepted</span> <b>%s</b>: %s (%s)\n",
                  result_string(item, "name"), result_string(item, "message"), result_string(item, "reason"));
  g_string_append(html, "</ul>\n");
}

/* The results that name this one as their `parent`. With an overall result, those that name none hang under
 * it. */
static GHashTable *group_by_parent(const Report *report) {
  GHashTable *children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  size_t i;
  json_t *result;
  json_array_foreach (report->results, i, result)
    g_hash_table_insert(by_name, (void *)result_string(result, "name"), result);
  json_array_foreach (report->results, i, result) {
    json_t *parent = result_string(result, "parent")
                         ? g_hash_table_lookup(by_name, result_string(result, "parent"))
                         : NULL;
    if (!parent && i && report->first_is_overall) parent = json_array_get(report->results, 0);
    if (!g_hash_table_contains(children, parent)) g_hash_table_insert(children, parent, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(children, parent), result);
  }
  return children;
}

/* The first results that are not proved start open, and so does one that stands alone. */
static void append_results(Page *page, GHashTable *children, const json_t *parent) {
  const GPtrArray *results = g_hash_table_lookup(children, parent);
  for (guint i = 0; results && i < results->len; i++) {
    json_t *result = results->pdata[i];
    const char *verdict = verdict_name(result_verdict(result));
    const bool is_open = (!parent && results->len == 1) ||
                         (result_verdict(result) != VERDICT_PROVED && page->opened++ < MOST_OPEN);
    markup_append(page->html, "<details class=%s%s><summary><span class=\"badge %s\">%s</span> %s", verdict,
                  is_open ? " open" : "", verdict, verdict, result_string(result, "name"));
    if (result_string(result, "claim"))
      markup_append(page->html, " <span class=note>%s</span>", result_string(result, "claim"));
    g_string_append(page->html, "</summary>\n");
    append_evidence(page, result);
    append_results(page, children, result);
    g_string_append(page->html, "</details>\n");
  }
}

/* A table with a row for each member of each result's list, unless there are none. A system's own list sums
 * up those of its obligations. */
static void append_table(Page *page, const char *member, const char *title, const char *head,
                         void row(GString *, const json_t *)) {
  g_autoptr(GString) rows = g_string_new(NULL);
  size_t i, j;
  const json_t *result, *item;
  json_array_foreach (page->report->results, i, result) {
    json_array_foreach (json_object_get(result, member), j, item) {
      markup_append(rows, "<tr><td>%s", result_string(result, "name"));
      row(rows, item);
    }
    if (rows->len && json_object_get(result, "obligations")) break;
  }
  if (rows->len)
    g_string_append_printf(page->html, "<h2>%s</h2>\n<table><thead><tr><th>Of%s<tbody>\n%s</table>\n", title,
                           head, rows->str);
}

static const char *member_or_blank(const json_t *object, const char *member) {
  return result_string(object, member) ? result_string(object, member) : "";
}

static void clause_row(GString *html, const json_t *clause) {
  const char *verdict = verdict_name(result_verdict(clause));
  markup_append(html, "<td>%s<td><code>%s %s</code><td>%s:%lld<td><span class=\"badge %s\">%s</span>\n",
                member_or_blank(clause, "name"), member_or_blank(clause, "kind"),
                member_or_blank(clause, "text"), member_or_blank(clause, "file"),
                json_integer_value(json_object_get(clause, "line")), verdict, verdict);
}

static void assumption_row(GString *html, const json_t *assumption) {
  markup_append(html, "<td>%s\n", json_string_value(assumption));
}

/* The user's own files, with their relative paths, come before the system's. */
static void append_inputs(GString *html, const json_t *inputs, bool are_absolute) {
  size_t i;
  const json_t *input;
  json_array_foreach (inputs, i, input)
    if (g_path_is_absolute(result_string(input, "file")) == are_absolute)
      markup_append(html, "<tr><td>%s<td><code class=hash>%s</code>\n", result_string(input, "file"),
                    result_string(input, "sha256"));
}

static void append_audit(GString *html, const json_t *audit) {
  markup_append(html, "<h2>How this was run</h2>\n<pre>%s</pre>\n<p>", result_string(audit, "command_line"));
  const char *program, *separator = "";
  const json_t *item;
  json_object_foreach (json_object_get(audit, "versions"), program, item) {
    markup_append(html, "%s%s %s", separator, program, json_string_value(item));
    separator = ", ";
  }
  g_string_append(html, "</p>\n<table><thead><tr><th>Input<th>SHA-256<tbody>\n");
  append_inputs(html, json_object_get(audit, "inputs"), false);
  append_inputs(html, json_object_get(audit, "inputs"), true);
  g_string_append(html, "</table>\n");
}

char *report_html(const Report *report) {
  json_auto_t *audit = report_audit(report);
  Page page = {report,
               g_string_new("<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
                            "style-src 'unsafe-inline'\">\n"
                            "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"),
               0, 0};
  g_string_append_printf(page.html, "<style>\n%s</style>\n", page_style);
  append_verdict(&page);
  if (report->baseline) append_baseline(page.html, report->baseline);
  const json_t *diagram = json_object_get(json_array_get(report->results, 0), "diagram");
  if (diagram) append_diagram(page.html, diagram);
  g_autoptr(GHashTable) children = group_by_parent(report);
  g_string_append(page.html, report->first_is_overall ? "<h2>The argument</h2>\n" : "<h2>Results</h2>\n");
  append_results(&page, children, NULL);
  append_table(&page, "clauses", "Clauses", "<th>Name<th>Clause<th>Where<th>Verdict", clause_row);
  append_table(&page, "assumptions", "Taken on trust", "<th>Assumption", assumption_row);
  append_audit(page.html, audit);
  return g_string_free(g_string_append(page.html, "</html>\n"), false);
}
