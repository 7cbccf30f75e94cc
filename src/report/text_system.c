#include "report/text_system.h"
#include "report/text_check.h"
#include "report/text_interface.h"
#include "report/text_verify.h"

enum { MOST_STEPS = 8, MOST_ASSUMPTIONS = 12 };

static void write_overview(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  g_autoptr(GString) tally = g_string_new("");
  json_int_t total = 0;
  for (Verdict verdict = VERDICT_PROVED; verdict < VERDICT_COUNT; verdict++) {
    const json_int_t count =
        json_integer_value(json_object_get(json_object_get(result, "obligations"), verdict_name(verdict)));
    if (count) g_string_append_printf(tally, "%s%lld %s", total ? ", " : "", count, verdict_name(verdict));
    total += count;
  }
  const json_int_t reused = json_integer_value(json_object_get(result, "reused"));
  if (reused && text->verbose) g_string_append_printf(tally, "; %lld from the cache", reused);
  text_line(text, 1, "%lld obligation%s: %s", total, total == 1 ? "" : "s", tally->str);
  const json_t *assumptions = json_object_get(result, "assumptions");
  const size_t count = json_array_size(assumptions),
               shown = text->verbose ? count : MIN(count, MOST_ASSUMPTIONS);
  for (size_t i = 0; i < shown; i++)
    text_line(text, 1, "assuming that %s", json_string_value(json_array_get(assumptions, i)));
  if (shown < count) text_line(text, 1, "and %zu more assumptions, which --verbose lists", count - shown);
}

static void write_steps(const Text *text, const json_t *steps) {
  const size_t count = json_array_size(steps),
               first = text->verbose || count <= MOST_STEPS ? 0 : count - MOST_STEPS;
  if (first) text_line(text, 2, "after %zu steps, which --verbose shows", first);
  for (size_t i = first; i < count; i++) {
    g_autoptr(GString) line = g_string_new("");
    const char *wire;
    const json_t *value;
    json_object_foreach (json_array_get(steps, i), wire, value)
      g_string_append_printf(line, "%s%s = %s", line->len ? ", " : "", wire, json_string_value(value));
    if (count > 1)
      text_line(text, 2, "step %zu: %s", i, line->str);
    else if (line->len)
      text_line(text, 2, "%s", line->str);
  }
}

static void write_findings(const Text *text, const json_t *findings) {
  for (size_t i = 0; i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i), *steps = json_object_get(finding, "steps");
    if (!steps) {
      text_finding(text, 1, finding);
      continue;
    }
    text_line(text, 1, "%s:%lld: %s", result_string(finding, "file"),
              json_integer_value(json_object_get(finding, "line")), result_string(finding, "message"));
    write_steps(text, steps);
  }
}

static void write_recommendations(const Text *text, const json_t *recommendations) {
  for (size_t i = 0; i < json_array_size(recommendations); i++) {
    const json_t *recommendation = json_array_get(recommendations, i),
                 *changes = json_object_get(recommendation, "changes");
    const bool settles_all =
        g_str_equal(result_string(recommendation, "verdict"), verdict_name(VERDICT_PROVED));
    text_line(text, 1, "%s %s if you",
              i             ? "Or"
              : settles_all ? "The system"
                            : "This",
              i             ? (settles_all ? "it is proved" : "this holds")
              : settles_all ? "is proved"
                            : "holds");
    for (size_t j = 0; j < json_array_size(changes); j++)
      text_line(text, 2, "%s", json_string_value(json_array_get(changes, j)));
    if (text->verbose) text_line(text, 3, "%s", result_string(recommendation, "diff"));
  }
}

static void write_grounds(const Text *text, const json_t *result) {
  const json_t *grounds = json_object_get(result, "rests_on"), *depth = json_object_get(result, "depth");
  if (!grounds || result_verdict(result) != VERDICT_PROVED || !json_object_get(result, "clauses")) return;
  g_autoptr(GString) line = g_string_new("it follows from the assumptions");
  for (size_t i = 0; i < json_array_size(grounds); i++)
    g_string_append_printf(line, "%s%s", i ? ", " : " and from what is known of ",
                           json_string_value(json_array_get(grounds, i)));
  if (depth)
    g_string_append_printf(line, ", by induction over %lld step%s", json_integer_value(depth),
                           json_integer_value(depth) == 1 ? "" : "s");
  text_line(text, 1, "%s", line->str);
}

void text_system(const Text *text, const json_t *result) {
  if (g_str_equal(result_string(result, "kind"), "system")) {
    write_overview(text, result);
    return;
  }
  const char *discovered = result_string(result, "discovered");
  const bool is_plain = g_str_equal(result_string(result, "kind"), "subsystem") ||
                        (result_verdict(result) == VERDICT_PROVED && !discovered);
  if (is_plain && !text->verbose) return;
  text_headline(text, result, "%s (%s)", result_string(result, "name"), result_string(result, "claim"));
  if (discovered) text_line(text, 1, "%s", discovered);
  write_grounds(text, result);
  write_findings(text, json_object_get(result, "findings"));
  if (result_string(result, "reason")) text_line(text, 1, "%s", result_string(result, "reason"));
  const json_t *questions = json_object_get(result, "questions");
  TextWriter *const write_question = result_string(result, "binary") ? text_conform : text_verify;
  for (size_t i = json_array_size(questions) > 1; i < json_array_size(questions); i++)
    if (text->verbose || result_verdict(json_array_get(questions, i)) != VERDICT_PROVED)
      write_question(text, json_array_get(questions, i));
  write_recommendations(text, json_object_get(result, "recommendations"));
}
