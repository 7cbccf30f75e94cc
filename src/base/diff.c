#include "base/diff.h"
#include "base/file.h"
#include "base/tool.h"

enum { FILES_DIFFER = 1 };

/* `patch` reads a name in C's quotes, which is how one with spaces or stranger bytes must be written. */
static char *label(const char *side, const char *name) {
  g_autofree char *path = g_strconcat(side, name, NULL), *escaped = g_strescape(path, NULL);
  return g_str_equal(path, escaped) && !strchr(path, ' ') ? g_steal_pointer(&path)
                                                          : g_strdup_printf("\"%s\"", escaped);
}

bool diff_append(GString *diff, const char *path, const GString *changed, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  const char *copy = scratch ? scratch_path(scratch, "changed") : NULL;
  if (!copy || !file_write(copy, changed->str, (gssize)changed->len, error)) return false;
  g_autofree char *whole = g_canonicalize_filename(path, NULL), *nearest = file_name_from_here(path);
  const char *name = g_path_is_absolute(nearest) ? path : nearest;
  g_autofree char *before = label("a/", name), *after = label("b/", name), *output = NULL;
  const char *const command[] = {"diff",    "--unified", "--text", "--label", before,
                                 "--label", after,       whole,    copy,      NULL};
  if (!tool_ask(command, "diffutils", FILES_DIFFER, &output, error)) return false;
  g_string_append(diff, output);
  return true;
}
