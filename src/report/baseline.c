#include "report/baseline.h"
#include "base/file.h"

static const char no_reason[] = "it is in the baseline";

static bool is_result(const json_t *result) {
  return result_string(result, "name") &&
         !g_strcmp0(result_string(result, "verdict"), verdict_name(result_verdict(result)));
}

json_t *baseline_read(const char *path, const char *command, GError **error) {
  json_auto_t *document = file_read_json(path, error), *by_name = json_object();
  if (!document) return NULL;
  const json_t *results = json_object_get(document, "results");
  bool is_valid = json_is_array(results) && !g_strcmp0(result_string(document, "command"), command);
  for (size_t i = 0; i < json_array_size(results) && is_valid; i++) {
    json_t *result = json_array_get(results, i);
    is_valid = is_result(result) && !json_object_set(by_name, result_string(result, "name"), result);
  }
  if (!is_valid)
    error_at(error, (Place){.file = path},
             "expected the results of 'proviso %s --json', each with a name and a verdict", command);
  return is_valid ? json_incref(by_name) : NULL;
}

static const char *or_empty(const char *text) { return text ? text : ""; }

char *finding_identity(const json_t *finding) {
  const json_t *clause = json_object_get(finding, "clause");
  const char *kind = result_string(finding, "kind");
  if (!kind) return g_strdup(or_empty(result_string(finding, "message")));
  return g_strjoin(" ", kind, or_empty(result_string(clause, "behavior")),
                   or_empty(result_string(clause, "text")), NULL);
}

typedef struct {
  json_t *regressions, *accepted;
} Comparison;

/* Takes `cause`. */
static void add_regression(const Comparison *comparison, const char *name, json_t *result, json_t *cause) {
  json_array_append_new(comparison->regressions, json_pack("{s:s, s:O}", "name", name, "cause", cause));
  if (result) result_append(result, "regressions", json_incref(cause));
  json_decref(cause);
}

/* Removes and returns the first of `findings` that is the same as `finding`. */
static const json_t *take_match(GPtrArray *findings, const json_t *finding) {
  g_autofree char *wanted = finding_identity(finding);
  for (guint i = 0; i < findings->len; i++) {
    g_autofree char *identity = finding_identity(findings->pdata[i]);
    if (g_str_equal(identity, wanted)) return g_ptr_array_steal_index(findings, i);
  }
  return NULL;
}

/* Returns whether it found a new one. */
static bool compare_findings(const Comparison *comparison, const json_t *old, json_t *result) {
  const char *name = result_string(result, "name");
  g_autoptr(GPtrArray) known = g_ptr_array_new();
  size_t i;
  json_t *finding;
  json_array_foreach (json_object_get(old, "findings"), i, finding) g_ptr_array_add(known, finding);
  bool has_new = false;
  json_array_foreach (json_object_get(result, "findings"), i, finding) {
    const json_t *match = take_match(known, finding);
    const char *own = result_string(match, "accepted"), *shared = result_string(old, "accepted");
    const char *reason = own && !g_str_equal(own, no_reason) ? own : shared ? shared : no_reason;
    if (match) {
      json_object_set_new(finding, "accepted", json_string(reason));
      json_array_append_new(comparison->accepted,
                            json_pack("{s:s, s:s?, s:s}", "name", name, "message",
                                      result_string(finding, "message"), "reason", reason));
    } else if (result_verdict(result) >= VERDICT_NONE) {
      add_regression(comparison, name, result,
                     result_text("a new violation: %s", result_string(finding, "message")));
      has_new = true;
    }
  }
  return has_new;
}

static void compare_assumptions(const Comparison *comparison, const json_t *old, json_t *result) {
  const json_t *known = json_object_get(old, "assumptions"), *assumption;
  size_t i;
  json_array_foreach (json_object_get(result, "assumptions"), i, assumption) {
    size_t j = 0;
    while (j < json_array_size(known) && !json_equal(json_array_get(known, j), assumption)) j++;
    if (j == json_array_size(known))
      add_regression(comparison, result_string(result, "name"), result,
                     result_text("a new assumption: %s", json_string_value(assumption)));
  }
}

static void compare_result(const Comparison *comparison, const json_t *old, json_t *result) {
  const char *name = result_string(result, "name");
  const Verdict verdict = result_verdict(result);
  const bool has_new_finding = compare_findings(comparison, old, result);
  if (!old && verdict >= VERDICT_NONE && !has_new_finding)
    add_regression(comparison, name, result, json_string("a new violation"));
  /* A system's verdict may be violated by one accepted finding, while all else rests on its assumptions. */
  if (verdict != VERDICT_VIOLATED || json_object_get(result, "obligations"))
    compare_assumptions(comparison, old, result);
  if (!old) return;
  if (verdict > result_verdict(old) && !has_new_finding)
    add_regression(comparison, name, result,
                   result_text("a weaker verdict: %s, and no longer %s", verdict_name(verdict),
                               result_string(old, "verdict")));
  if (verdict != VERDICT_PROVED && result_string(old, "accepted"))
    json_object_set(result, "accepted", json_object_get(old, "accepted"));
}

json_t *baseline_compare(const json_t *baseline, const char *path, json_t *results) {
  const Comparison comparison = {json_array(), json_array()};
  json_auto_t *vanished = json_copy((json_t *)baseline);
  size_t i;
  json_t *result;
  json_array_foreach (results, i, result) {
    compare_result(&comparison, json_object_get(baseline, result_string(result, "name")), result);
    json_object_del(vanished, result_string(result, "name"));
  }
  const char *name;
  json_t *names = json_array();
  json_object_foreach (vanished, name, result) {
    add_regression(&comparison, name, NULL, json_string("it has vanished"));
    json_array_append_new(names, json_string(name));
  }
  return json_pack("{s:o, s:o, s:o, s:o}", "file", result_text("%s", path), "regressions",
                   comparison.regressions, "accepted", comparison.accepted, "vanished", names);
}

void text_baseline(const Text *text, const json_t *comparison) {
  const json_t *regressions = json_object_get(comparison, "regressions"), *item;
  const size_t count = json_array_size(regressions);
  if (count)
    text_line(text, 0, "\nagainst %s: %zu regression%s", result_string(comparison, "file"), count,
              count == 1 ? "" : "s");
  else
    text_line(text, 0, "\nagainst %s: nothing is worse", result_string(comparison, "file"));
  size_t i;
  json_array_foreach (regressions, i, item)
    text_line(text, 1, "%s: %s", result_string(item, "name"), result_string(item, "cause"));
  json_array_foreach (json_object_get(comparison, "accepted"), i, item)
    text_line(text, 1, "%s: accepted (%s): %s", result_string(item, "name"), result_string(item, "reason"),
              result_string(item, "message"));
}
