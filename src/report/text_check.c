#include "report/text_check.h"

static json_int_t integer(const json_t *object, const char *member) {
  return json_integer_value(json_object_get(object, member));
}

static void write_witness(const Text *text, unsigned depth, const json_t *witness) {
  enum { MOST_ACCESSES = 12 };
  size_t i;
  const json_t *item;
  const json_t *memory = json_object_get(witness, "memory"), *globals = json_object_get(witness, "globals");
  json_array_foreach (memory, i, item) {
    text_line(text, depth, "%s, at %s, points to %s%s%s", result_string(item, "name"),
              result_string(item, "address"), result_string(item, "value"),
              result_string(item, "after") ? ", and then to " : "",
              result_string(item, "after") ? result_string(item, "after") : "");
  }
  json_array_foreach (globals, i, item) {
    text_line(text, depth, "%s starts as %s%s%s", result_string(item, "name"), result_string(item, "value"),
              result_string(item, "after") ? ", and ends as " : "",
              result_string(item, "after") ? result_string(item, "after") : "");
  }
  json_array_foreach (json_object_get(witness, "calls"), i, item)
    if (result_string(item, "result") && (i < MOST_ACCESSES || text->verbose))
      text_line(text, depth, "%s returns %s", result_string(item, "name"), result_string(item, "result"));
  const json_t *devices = json_object_get(witness, "devices");
  json_array_foreach (devices, i, item) {
    if (i == MOST_ACCESSES && !text->verbose) {
      text_line(text, depth, "and %zu more device accesses", json_array_size(devices) - i);
      break;
    }
    const bool is_read = g_str_equal(result_string(item, "access"), "read");
    text_line(text, depth, "%s %s %s %s", is_read ? "reads" : "writes", result_string(item, "value"),
              is_read ? "from" : "to", result_string(item, "address"));
  }
  if (result_string(witness, "depends_on"))
    text_line(text, depth, "this depends on %s", result_string(witness, "depends_on"));
}

void text_finding(const Text *text, unsigned depth, const json_t *finding) {
  text_line(text, depth, "%s", result_string(finding, "message"));
  write_witness(text, depth + 1, json_object_get(finding, "witness"));
  const json_t *clause = json_object_get(finding, "clause"),
               *instruction = json_object_get(finding, "instruction");
  const bool is_smt =
      g_str_has_suffix(result_string(finding, "file") ? result_string(finding, "file") : "", ".smt2");
  if (clause && (text->verbose || !is_smt))
    text_line(text, depth + 1, "%s:%lld: %s %s;", result_string(clause, "file"), integer(clause, "line"),
              result_string(clause, "kind"), result_string(clause, "text"));
  if (result_string(instruction, "file"))
    text_line(text, depth + 1, "%s:%lld: %s", result_string(instruction, "file"),
              integer(instruction, "line"), result_string(instruction, "text"));
  else if (instruction && (text->verbose || !is_smt))
    text_line(text, depth + 1, "%s: %s", result_string(instruction, "place"),
              result_string(instruction, "text"));
}

static void write_resources(const Text *text, const json_t *resources) {
  static const struct {
    const char *member, *unit;
  } rows[] = {{"stack", "bytes of stack"}, {"heap", "bytes of heap"}, {"instructions", "instructions"}};
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    const json_t *resource = json_object_get(resources, rows[i].member);
    if (!integer(resource, "value") && !json_is_true(json_object_get(resource, "proved"))) continue;
    const char *call = result_string(json_object_get(resource, "witness"), "call");
    text_line(text, 1, "%s %lld %s%s%s",
              json_is_true(json_object_get(resource, "proved")) ? "at most" : "largest seen:",
              integer(resource, "value"), rows[i].unit, call ? ", in " : "", call ? call : "");
  }
}

static void write_words(const Text *text, const json_t *result, const char *member, const char *label) {
  g_autoptr(GString) words = g_string_new(NULL);
  const json_t *items = json_object_get(result, member);
  for (size_t i = 0; i < json_array_size(items); i++)
    g_string_append_printf(words, "%s%s", i ? ", " : "", json_string_value(json_array_get(items, i)));
  if (words->len) text_line(text, 1, "%s%s", label, words->str);
}

void text_check(const Text *text, const json_t *result) {
  text_headline(text, result, "%s in %s", result_string(result, "name"), result_string(result, "binary"));
  const json_t *findings = json_object_get(result, "findings");
  for (size_t i = 0; i < json_array_size(findings); i++) text_finding(text, 1, json_array_get(findings, i));
  text_list(text, result, "hints", "");
  if (result_string(result, "reproducer"))
    text_line(text, 1, "reproducer: %s", result_string(result, "reproducer"));
  if (result_string(result, "tests")) text_line(text, 1, "tests: %s", result_string(result, "tests"));
  if (result_verdict(result) == VERDICT_VIOLATED && !text->verbose) return;
  text_caveats(text, result);
  const char *unexplored = result_string(json_object_get(result, "unexplored"), "acsl");
  if (unexplored && !g_str_equal(unexplored, "\\true"))
    text_line(text, 1, "inputs left over: %s", unexplored);
  if (result_string(result, "variant"))
    text_line(text, 1, "checked the variant %s", result_string(result, "variant"));
  write_words(text, result, "not_checked", "not checked: ");
  if (!text->verbose) return;
  write_words(text, result, "built_ins", "with built-in meanings for ");
  write_words(text, result, "unreached", "never reached: ");
  write_resources(text, json_object_get(result, "resources"));
}
