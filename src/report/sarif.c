/* SARIF 2.1.0: one result for each finding, and one for each verdict short of `proved` that has none. */
#include "base/file.h"
#include "base/inputs.h"
#include "report/audit.h"
#include "report/baseline.h"
#include <string.h>

typedef struct {
  const char *id, *level, *description;
} SarifRule;

/* In the order of the verdicts, with regressions in the place of `proved`. */
static const SarifRule rules[VERDICT_COUNT] = {
    {"regression", "error", "The result is worse than in the baseline."},
    {"bounded", "note", "The property holds only within a bound."},
    {"unknown", "warning", "The property could be neither proved nor refuted."},
    {"none", "error", "There is no answer of the kind that was asked for."},
    {"violated", "error", "The property is violated."}};
enum { RULE_REGRESSION };

static const char BASE_ID[] = "SRCROOT";

typedef struct {
  const Report *report;
  json_t *entries;
  const json_t *first_input;
} Log;

/* Code scanning matches files by their path from where it runs. */
static json_t *artifact_location(const char *path) {
  g_autofree char *name = file_name_from_here(inputs_original_path(path));
  const bool is_outside = g_path_is_absolute(name);
  g_autofree char *uri =
      is_outside ? g_filename_to_uri(name, NULL, NULL) : g_uri_escape_string(name, "/", false);
  return json_pack("{s:s, s:s*}", "uri", uri, "uriBaseId", is_outside ? NULL : BASE_ID);
}

static json_t *describe_base(void) {
  g_autofree char *here = g_get_current_dir(), *folder = g_build_filename(here, "/", NULL),
                  *uri = g_filename_to_uri(folder, NULL, NULL);
  return json_pack("{s:{s:s}}", BASE_ID, "uri", uri);
}

/* NULL unless `place` has a file. */
static json_t *physical_location(const json_t *place) {
  if (!result_string(place, "file")) return NULL;
  json_t *line = json_object_get(place, "line");
  json_t *region = json_integer_value(line) > 0 ? json_pack("{s:O, s:O*}", "startLine", line, "startColumn",
                                                            json_object_get(place, "column"))
                                                : NULL;
  return json_pack("{s:o, s:o*}", "artifactLocation", artifact_location(result_string(place, "file")),
                   "region", region);
}

static json_t *best_location(const Log *log, const char *name, const json_t *result, const json_t *finding) {
  const json_t *const places[] = {finding, result, json_array_get(json_object_get(result, "clauses"), 0),
                                  log->first_input};
  json_t *physical = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(places) && !physical; i++) physical = physical_location(places[i]);
  return json_pack("{s:o*, s:[{s:s}]}", "physicalLocation", physical, "logicalLocations", "name", name);
}

/* In a message, square brackets make links and braces are placeholders. */
static json_t *message_of(const char *name, const char *message) {
  static const char *const escapes[][2] = {
      {"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}};
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%s: %s", name, message);
  const bool has_link = strstr(text->str, "](");
  for (size_t i = has_link ? 0 : 3; i < G_N_ELEMENTS(escapes); i++)
    g_string_replace(text, escapes[i][0], escapes[i][1], 0);
  return json_pack("{s:s}", "text", text->str);
}

static void add_entry(const Log *log, int rule, const char *name, const char *message, const json_t *result,
                      const json_t *finding) {
  g_autofree char *identity = finding ? finding_identity(finding) : NULL;
  g_autofree char *key = g_strjoin("\n", log->report->command, name, rules[rule].id, identity, NULL);
  g_autofree char *fingerprint = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  json_t *entry =
      json_pack("{s:s, s:i, s:s, s:o, s:[o], s:{s:s}}", "ruleId", rules[rule].id, "ruleIndex", rule, "level",
                rules[rule].level, "message", message_of(name, message), "locations",
                best_location(log, name, result, finding), "partialFingerprints", "proviso/v1", fingerprint);
  json_t *instruction = physical_location(json_object_get(finding, "instruction"));
  if (instruction)
    json_object_set_new(entry, "relatedLocations", json_pack("[{s:o}]", "physicalLocation", instruction));
  const char *accepted = result_string(finding ? finding : result, "accepted");
  if (log->report->baseline)
    json_object_set_new(entry, "suppressions",
                        accepted && rule != RULE_REGRESSION
                            ? json_pack("[{s:s, s:s, s:s}]", "kind", "external", "status", "accepted",
                                        "justification", accepted)
                            : json_array());
  json_array_append_new(log->entries, entry);
}

static void add_result(const Log *log, const json_t *result, bool is_summary) {
  const char *name = result_string(result, "name"), *reason = result_string(result, "reason");
  const Verdict verdict = result_verdict(result);
  const json_t *findings = json_object_get(result, "findings"), *item;
  size_t i;
  if (verdict != VERDICT_PROVED) {
    json_array_foreach (findings, i, item)
      add_entry(log, (int)verdict, name, result_string(item, "message"), result, item);
    if (!json_array_size(findings) && !is_summary)
      add_entry(log, (int)verdict, name, reason ? reason : verdict_name(verdict), result, NULL);
  }
  if (verdict >= VERDICT_NONE) return;
  json_array_foreach (json_object_get(result, "regressions"), i, item)
    add_entry(log, RULE_REGRESSION, name, json_string_value(item), result, NULL);
}

static json_t *describe_tool(void) {
  json_t *descriptions = json_array();
  for (const SarifRule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
    json_array_append_new(descriptions,
                          json_pack("{s:s, s:{s:s}, s:{s:s}}", "id", rule->id, "shortDescription", "text",
                                    rule->description, "defaultConfiguration", "level", rule->level));
  return json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "proviso", "version", PROVISO_VERSION, "rules",
                   descriptions);
}

/* Does a later result already say what the first does? */
static bool first_is_repeated(const Report *report) {
  for (size_t i = 1; report->first_is_overall && i < json_array_size(report->results); i++)
    if (result_verdict(json_array_get(report->results, i)) == report_verdict(report)) return true;
  return false;
}

char *report_sarif(const Report *report) {
  json_auto_t *audit = report_audit(report);
  const json_t *inputs = json_object_get(audit, "inputs"), *item;
  const Log log = {report, json_array(), json_array_get(inputs, 0)};
  size_t i;
  json_array_foreach (report->results, i, item) add_result(&log, item, !i && first_is_repeated(report));
  json_array_foreach (json_object_get(report->baseline, "vanished"), i, item)
    add_entry(&log, RULE_REGRESSION, json_string_value(item), "it has vanished", NULL, NULL);
  json_t *artifacts = json_array();
  json_array_foreach (inputs, i, item)
    json_array_append_new(artifacts, json_pack("{s:o, s:{s:O}}", "location",
                                               artifact_location(result_string(item, "file")), "hashes",
                                               "sha-256", json_object_get(item, "sha256")));
  json_auto_t *document =
      json_pack("{s:s, s:s, s:[{s:o, s:[{s:O, s:b}], s:o, s:s, s:o, s:o}]}", "$schema",
                "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                describe_tool(), "invocations", "commandLine", json_object_get(audit, "command_line"),
                "executionSuccessful", true, "originalUriBaseIds", describe_base(), "columnKind",
                "unicodeCodePoints", "artifacts", artifacts, "results", log.entries);
  return json_dumps(document, JSON_INDENT(2));
}
