#include "cli/output.h"
#include "base/file.h"
#include "base/inputs.h"
#include "report/baseline.h"
#include "report/certificate.h"
#include "report/report.h"
#include <unistd.h>

enum { JSON_SCHEMA = 1 };

static const struct {
  const Option *option;
  char *(*make)(const Report *report);
} formats[] = {{&option_html, report_html}, {&option_sarif, report_sarif}, {&option_junit, report_junit}};

static int exit_status(const Report *report) {
  if (report->baseline)
    return json_array_size(json_object_get(report->baseline, "regressions")) ? STATUS_VIOLATED : STATUS_HOLDS;
  switch (report_verdict(report)) {
  case VERDICT_PROVED: return STATUS_HOLDS;
  case VERDICT_BOUNDED: return report->strict ? STATUS_UNKNOWN : STATUS_HOLDS;
  case VERDICT_UNKNOWN: return STATUS_UNKNOWN;
  default: return STATUS_VIOLATED;
  }
}

static void write_json(const Report *report) {
  json_auto_t *document =
      json_pack("{s:i, s:s, s:O, s:O*}", "schema", JSON_SCHEMA, "command", report->command, "results",
                report->results, "baseline", report->baseline);
  json_dumpf(document, stdout, JSON_INDENT(2));
  putchar('\n');
}

static void write_text(const Report *report, bool verbose) {
  const char *no_colour = g_getenv("NO_COLOR");
  const Text text = {stdout, isatty(STDOUT_FILENO) && !(no_colour && *no_colour), verbose};
  const size_t count = json_array_size(report->results);
  for (size_t i = 0; i < count; i++) report->write(&text, json_array_get(report->results, i));
  if (count > 1 && !report->first_is_overall) text_tally(&text, report->results);
  if (report->baseline) text_baseline(&text, report->baseline);
}

static bool write_certificate(const Invocation *invocation, GError **error) {
  const char *folder = option_text(invocation, &option_certificate);
  size_t count = 0;
  if (folder && !certificates_write(invocation->results, folder, &count, error)) return false;
  if (folder && !count)
    text_line(&(Text){.stream = stderr}, 0, "%s: these results have no obligations in SMT-LIB", folder);
  return true;
}

static bool write_reports(const Invocation *invocation, const Report *report, GError **error) {
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    const char *path = option_text(invocation, formats[i].option);
    g_autofree char *content = path ? formats[i].make(report) : NULL;
    if (path && !file_write(path, content, -1, error)) return false;
  }
  return true;
}

static bool lacks_no_file(const json_t *results, GError **error) {
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *failure = json_array_get(json_object_get(json_array_get(results, i), "unwritten"), 0);
    if (json_is_string(failure)) return error_set(error, "%s", json_string_value(failure));
  }
  return true;
}

/* `taken` holds the outputs so far, by their whole paths. file_write knows the inputs that are no operands.
 */
static bool prepare_file(const Invocation *invocation, const Option *option, const char *path,
                         GHashTable *taken, GError **error) {
  if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR))
    return error_set(error, "--%s needs the name of a file, not '%s'", option->name, path);
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) return true;
  for (const char *const *operand = invocation->operands; *operand; operand++)
    if (is_same_file(path, *operand))
      return error_at(error, (Place){.file = path}, "it is an input of this run, and --%s would overwrite it",
                      option->name);
  g_autofree char *whole = g_canonicalize_filename(path, NULL), *folder = g_path_get_dirname(path);
  const Option *rival = g_hash_table_lookup(taken, whole);
  if (rival && rival != option)
    return error_at(error, (Place){.file = path}, "both --%s and --%s would write it", rival->name,
                    option->name);
  g_hash_table_insert(taken, g_steal_pointer(&whole), (void *)option);
  return file_make_folder(folder, error);
}

static bool prepare_files(const Invocation *invocation, GError **error) {
  g_autoptr(GPtrArray) options = command_options(invocation->command);
  g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < options->len; i++) {
    const Option *option = options->pdata[i];
    for (const char *const *path = option_list(invocation, option); *path; path++)
      if (option->kind == OPTION_OUTPUT && !prepare_file(invocation, option, *path, taken, error))
        return false;
  }
  return true;
}

bool output_prepare(Invocation *invocation, GError **error) {
  if (!prepare_files(invocation, error)) return false;
  const char *folder = option_text(invocation, &option_certificate),
             *baseline = option_text(invocation, &option_baseline);
  if (folder && !file_make_folder(folder, error)) return false;
  if (baseline) invocation->baseline = baseline_read(baseline, invocation->command->name, error);
  return !baseline || invocation->baseline;
}

bool output_results(Invocation *invocation, GError **error) {
  const Command *command = invocation->command;
  json_auto_t *baseline = g_steal_pointer(&invocation->baseline);
  json_auto_t *comparison =
      baseline ? baseline_compare(baseline, option_text(invocation, &option_baseline), invocation->results)
               : NULL;
  const Report report = {command->name,
                         invocation->words,
                         invocation->results,
                         command->first_is_overall,
                         option_given(invocation, &option_strict),
                         command->write,
                         comparison};
  if (invocation->status == STATUS_BY_VERDICTS) invocation->status = exit_status(&report);
  if (!write_certificate(invocation, error)) return false;
  /* The files come first, because a pipe that closes ends the run. If they fail, the results are still shown.
   */
  const bool has_files = write_reports(invocation, &report, error) && lacks_no_file(report.results, error);
  if (option_given(invocation, &option_json))
    write_json(&report);
  else if (command->write)
    write_text(&report, option_given(invocation, &option_verbose));
  return has_files;
}
