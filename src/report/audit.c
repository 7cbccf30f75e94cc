#include "report/audit.h"
#include "base/file.h"
#include "base/inputs.h"
#include <string.h>
#include <z3.h>

static json_t *command_line(char *const *words) {
  g_autoptr(GString) line = g_string_new("proviso");
  for (char *const *word = words + 1; *word; word++) {
    const bool is_plain =
        **word && !(*word)[strspn(*word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@")];
    g_autofree char *shown = is_plain ? g_strdup(*word) : g_shell_quote(*word);
    g_string_append_printf(line, " %s", shown);
  }
  return result_text("%s", line->str);
}

static void note_file(json_t *holder, void *paths) {
  if (result_string(holder, "file")) g_ptr_array_add(paths, g_strdup(result_string(holder, "file")));
}

static void note_clause_files(json_t *holder, void *paths) {
  visit_holders(json_object_get(holder, "clauses"), "file", note_file, paths);
}

/* The files that were read, or that clauses come from. */
static json_t *hash_inputs(const Report *report) {
  g_autoptr(GPtrArray) paths = inputs_listed();
  visit_holders((json_t *)report->results, "clauses", note_clause_files, paths);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  json_t *inputs = json_array();
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autoptr(GBytes) bytes =
        g_hash_table_add(seen, g_canonicalize_filename(path, NULL)) ? file_map(path, NULL) : NULL;
    if (!bytes) continue;
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    json_array_append_new(inputs, json_pack("{s:o, s:s}", "file", result_text("%s", path), "sha256", hash));
  }
  return inputs;
}

json_t *report_audit(const Report *report) {
  return json_pack("{s:o, s:{s:s, s:s, s:s}, s:o}", "command_line", command_line(report->words), "versions",
                   "proviso", PROVISO_VERSION, "VEX", VEX_VERSION, "Z3", Z3_get_full_version(), "inputs",
                   hash_inputs(report));
}
