#include "base/result.h"

static const char *const verdict_names[VERDICT_COUNT] = {"proved", "bounded", "unknown", "none", "violated"};

const char *verdict_name(Verdict verdict) { return verdict_names[verdict]; }

Verdict verdict_weakest(Verdict a, Verdict b) { return MAX(a, b); }

json_t *result_text(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *bytes = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *text = g_utf8_make_valid(bytes, -1);
  return json_string(text);
}

static void release_json(void *value) { json_decref(value); }

json_t *arena_json(Arena *arena, json_t *value) { return arena_adopt(arena, value, release_json); }

json_t *result_new(const char *name, Verdict verdict) {
  return json_pack("{s:o, s:s}", "name", result_text("%s", name), "verdict", verdict_name(verdict));
}

Verdict result_verdict(const json_t *result) {
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    if (!g_strcmp0(result_string(result, "verdict"), verdict_names[verdict])) return verdict;
  return VERDICT_UNKNOWN;
}

void result_set_verdict(json_t *result, Verdict verdict) {
  json_object_set_new(result, "verdict", json_string(verdict_name(verdict)));
}

json_t *result_from_worker(const char *name, json_t *answer, const char *failure, GError **error) {
  if (json_is_string(answer)) {
    error_set(error, "%s", json_string_value(answer));
    json_decref(answer);
    return NULL;
  }
  if (answer) return answer;
  json_t *result = result_new(name, VERDICT_UNKNOWN);
  json_object_set_new(result, "reason", json_string(failure));
  return result;
}

const char *result_string(const json_t *result, const char *member) {
  return json_string_value(json_object_get(result, member));
}

void result_append(json_t *result, const char *member, json_t *value) {
  if (!json_object_get(result, member)) json_object_set_new(result, member, json_array());
  json_t *array = json_object_get(result, member);
  size_t i = 0;
  while (i < json_array_size(array) && !json_equal(json_array_get(array, i), value)) i++;
  if (i == json_array_size(array)) json_array_append(array, value);
  json_decref(value);
}

json_t *result_add_finding(json_t *result, Place place, const char *message) {
  json_t *finding = json_pack("{s:o}", "message", result_text("%s", message));
  if (place.file) json_object_set_new(finding, "file", result_text("%s", place.file));
  if (place.line) json_object_set_new(finding, "line", json_integer(place.line));
  if (place.column) json_object_set_new(finding, "column", json_integer(place.column));
  if (!json_object_get(result, "findings")) json_object_set_new(result, "findings", json_array());
  json_array_append_new(json_object_get(result, "findings"), finding);
  return finding;
}

void result_weaken(json_t *result, Verdict verdict, const char *reason) {
  if (verdict <= result_verdict(result)) return;
  result_set_verdict(result, verdict);
  json_object_set_new(result, "reason", result_text("%s", reason));
}
