/* One test case for each result. It fails just if it would make the exit status other than 0. */
#include "report/report.h"

typedef enum { CASE_PASSED, CASE_FAILED, CASE_ERRED, CASE_SKIPPED, CASE_ENDINGS } CaseEnding;

static CaseEnding ending_of(const Report *report, const json_t *result) {
  const Verdict verdict = result_verdict(result);
  if (json_object_get(result, "regressions")) return CASE_FAILED;
  if (verdict == VERDICT_PROVED || (verdict == VERDICT_BOUNDED && !report->strict)) return CASE_PASSED;
  if (report->baseline) return CASE_SKIPPED;
  return verdict >= VERDICT_NONE ? CASE_FAILED : CASE_ERRED;
}

static const char *message_of(const json_t *result) {
  const json_t *finding = json_array_get(json_object_get(result, "findings"), 0);
  const char *const candidates[] = {
      json_string_value(json_array_get(json_object_get(result, "regressions"), 0)),
      result_string(finding, "accepted"), result_string(result, "accepted"),
      result_string(finding, "message"), result_string(result, "reason")};
  for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
    if (candidates[i]) return candidates[i];
  return verdict_name(result_verdict(result));
}

static void append_case(GString *xml, const Report *report, const char *name, CaseEnding ending,
                        const char *message, const char *text) {
  static const char *const elements[CASE_ENDINGS] = {NULL, "failure", "error", "skipped"};
  markup_append(xml, "    <testcase classname=\"proviso.%s\" name=\"%s\">\n", report->command, name);
  if (ending == CASE_FAILED || ending == CASE_ERRED)
    markup_append(xml, "      <%s message=\"%s\">%s</%s>\n", elements[ending], message, text,
                  elements[ending]);
  if (ending == CASE_SKIPPED) markup_append(xml, "      <%s message=\"%s\"/>\n", elements[ending], message);
  if (ending == CASE_PASSED || ending == CASE_SKIPPED)
    markup_append(xml, "      <system-out>%s</system-out>\n", text);
  g_string_append(xml, "    </testcase>\n");
}

char *report_junit(const Report *report) {
  g_autoptr(GString) cases = g_string_new(NULL);
  size_t counts[CASE_ENDINGS] = {0}, i;
  const json_t *item, *vanished = json_object_get(report->baseline, "vanished");
  json_array_foreach (report->results, i, item) {
    g_autofree char *text = report_text(report, item);
    append_case(cases, report, result_string(item, "name"), ending_of(report, item), message_of(item), text);
    counts[ending_of(report, item)]++;
  }
  json_array_foreach (vanished, i, item)
    append_case(cases, report, json_string_value(item), CASE_FAILED, "it has vanished", "");
  GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  markup_append(
      xml,
      "  <testsuite name=\"proviso %s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
      report->command, json_array_size(report->results) + json_array_size(vanished),
      counts[CASE_FAILED] + json_array_size(vanished), counts[CASE_ERRED], counts[CASE_SKIPPED]);
  g_string_append_printf(xml, "%s  </testsuite>\n</testsuites>\n", cases->str);
  return g_string_free(xml, false);
}
