#include "report/text_interface.h"

static void write_depth(const Text *text, const json_t *result) {
  const json_t *depth = json_object_get(result, "depth");
  if (depth)
    text_line(text, 1, "covers every sequence of up to %" JSON_INTEGER_FORMAT " calls",
              json_integer_value(depth));
}

static void write_statistics(const Text *text, const json_t *result) {
  const char *name;
  json_t *count, *statistics = json_object_get(result, "statistics");
  if (!text->verbose) return;
  json_object_foreach (statistics, name, count)
    text_line(text, 1, "%s: %" JSON_INTEGER_FORMAT, name, json_integer_value(count));
}

static void write_refusals(const Text *text, const json_t *result) {
  size_t i, j;
  const json_t *refusal, *call;
  json_array_foreach (json_object_get(result, "refusals"), i, refusal) {
    g_autoptr(GString) calls = g_string_new(NULL);
    json_array_foreach (json_object_get(refusal, "calls"), j, call)
      g_string_append_printf(calls, "%s%s", j ? "; " : "", json_string_value(call));
    text_line(text, 1, "%s, in: %s", result_string(refusal, "message"), calls->str);
  }
}

void text_interface(const Text *text, const json_t *result) {
  const json_t *automaton = json_object_get(result, "automaton");
  const json_int_t states = json_integer_value(json_object_get(automaton, "states"));
  if (automaton) {
    text_headline(text, result, "%s, %" JSON_INTEGER_FORMAT " state%s", result_string(result, "name"), states,
                  states == 1 ? "" : "s");
    g_autofree char *fsp = g_strchomp(g_strdup(result_string(result, "fsp")));
    text_line(text, 1, "%s", fsp);
  } else {
    text_headline(text, result, "%s", result_string(result, "name"));
  }
  write_refusals(text, result);
  write_depth(text, result);
  text_caveats(text, result);
  write_statistics(text, result);
  text_list(text, result, "files", "wrote ");
}

void text_conform(const Text *text, const json_t *result) {
  size_t i, j;
  const json_t *finding, *step;
  text_headline(text, result, "%s", result_string(result, "name"));
  if (result_string(result, "claim")) text_line(text, 1, "claim: %s", result_string(result, "claim"));
  json_array_foreach (json_object_get(result, "findings"), i, finding) {
    const json_t *line = json_object_get(finding, "line");
    if (line)
      text_line(text, 1, "%s:%" JSON_INTEGER_FORMAT ": %s", result_string(finding, "file"),
                json_integer_value(line), result_string(finding, "message"));
    else
      text_line(text, 1, "%s", result_string(finding, "message"));
    json_array_foreach (json_object_get(finding, "calls"), j, step) {
      text_line(text, 2, "%s", result_string(step, "call"));
      size_t k;
      const json_t *action;
      json_array_foreach (json_object_get(step, "actions"), k, action)
        text_line(text, 3, "%s", json_string_value(action));
    }
  }
  write_depth(text, result);
  const json_t *tests = json_object_get(result, "tests");
  if (json_integer_value(json_object_get(tests, "transitions")))
    text_line(text, 1,
              "%zu tests cover %" JSON_INTEGER_FORMAT " of the assumption's %" JSON_INTEGER_FORMAT
              " transitions",
              json_array_size(json_object_get(tests, "sequences")),
              json_integer_value(json_object_get(tests, "covered")),
              json_integer_value(json_object_get(tests, "transitions")));
  text_caveats(text, result);
  write_statistics(text, result);
  text_list(text, result, "files", "wrote ");
}

void text_monitor(const Text *text, const json_t *result) {
  const char *interface = result_string(result, "interface");
  const json_int_t checked = json_integer_value(json_object_get(result, "checked"));
  text_line(text, 0, "wrote %s, which checks %" JSON_INTEGER_FORMAT " clause%s%s%s",
            result_string(result, "name"), checked, checked == 1 ? "" : "s",
            interface ? " and the interface " : "", interface ? interface : "");
  size_t i;
  const json_t *item;
  json_array_foreach (json_object_get(result, "unchecked"), i, item) {
    text_line(text, 1, "%s:%" JSON_INTEGER_FORMAT ": %s in %s: %s", result_string(item, "file"),
              json_integer_value(json_object_get(item, "line")),
              json_is_true(json_object_get(item, "partly")) ? "partly checked" : "not checked",
              result_string(item, "function"), result_string(item, "clause"));
    text_line(text, 2, "%s", result_string(item, "reason"));
  }
  g_autoptr(GString) flags = g_string_new(NULL);
  json_array_foreach (json_object_get(result, "link"), i, item)
    g_string_append_printf(flags, " %s", json_string_value(item));
  if (flags->len) text_line(text, 1, "link with%s", flags->str);
}
