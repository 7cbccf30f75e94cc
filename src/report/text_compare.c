#include "report/text_compare.h"
#include "report/text_check.h"

static json_int_t stack_of(const json_t *side) { return json_integer_value(json_object_get(side, "stack")); }
static bool is_complete(const json_t *side) { return json_is_true(json_object_get(side, "complete")); }

static void write_stack(const Text *text, const json_t *result) {
  const json_t *old = json_object_get(result, "reference"), *new = json_object_get(result, "other");
  const char *caveat = is_complete(old) && is_complete(new) ? "" : ", on the paths explored";
  if (stack_of(old) != stack_of(new))
    text_line(text, 1, "stack depth %s from %lld to %lld bytes%s",
              stack_of(new) > stack_of(old) ? "grows" : "shrinks", stack_of(old), stack_of(new), caveat);
  else if (old && text->verbose)
    text_line(text, 1, "stack depth stays at %lld bytes%s", stack_of(old), caveat);
}

void text_compare(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  const json_t *findings = json_object_get(result, "findings"), *differs = json_object_get(result, "differs");
  for (size_t i = 0; i < json_array_size(findings); i++) text_finding(text, 1, json_array_get(findings, i));
  if (!g_strcmp0(result_string(differs, "where"), "\\true"))
    text_line(text, 1, "they differ on every input");
  else if (differs)
    text_line(text, 1, "they differ %s where %s",
              json_is_true(json_object_get(differs, "exactly")) ? "exactly" : "only",
              result_string(differs, "where"));
  write_stack(text, result);
  if (result_verdict(result) != VERDICT_VIOLATED || text->verbose) text_caveats(text, result);
}
