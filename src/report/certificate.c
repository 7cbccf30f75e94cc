#include "report/certificate.h"
#include "base/file.h"
#include "report/report.h"

enum { LONGEST_STEM = 80 };

typedef struct {
  const char *folder, *result;
  size_t count;
  GError *error;
} Writer;

static void write_obligation(Writer *writer, json_t *obligation) {
  g_autofree char *stem =
      g_strcanon(g_strndup(writer->result, LONGEST_STEM), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  g_autofree char *name = g_strdup_printf("%04zu-%s.smt2", ++writer->count, stem),
                  *path = g_build_filename(writer->folder, name, NULL);
  g_autofree char *title =
      g_strdelimit(g_strdup_printf("%s: %s", writer->result, result_string(obligation, "name")), "\r\n", ' ');
  g_autofree char *script = g_strdup_printf("; %s\n; This holds if the answer is unsat.\n(set-logic ALL)\n%s",
                                            title, result_string(obligation, "smt"));
  file_write(path, script, -1, &writer->error);
  json_object_del(obligation, "smt");
  json_object_set_new(obligation, "script", result_text("%s", path));
}

static void write_held(json_t *holder, void *context) {
  Writer *writer = context;
  size_t i;
  json_t *obligation;
  json_array_foreach (json_object_get(holder, "certificate"), i, obligation)
    if (!writer->error && result_string(obligation, "smt")) write_obligation(writer, obligation);
}

bool certificates_write(json_t *results, const char *folder, size_t *count, GError **error) {
  Writer writer = {.folder = folder};
  size_t i;
  json_t *result;
  json_array_foreach (results, i, result) {
    writer.result = result_string(result, "name");
    visit_holders(result, "certificate", write_held, &writer);
  }
  *count = writer.count;
  if (writer.error) g_propagate_error(error, writer.error);
  return !writer.error;
}
