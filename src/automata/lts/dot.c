#include "automata/lts/dot.h"
#include "base/file.h"
#include "base/tool.h"

void append_quoted(GString *text, const char *name) {
  g_string_append_c(text, '"');
  for (; *name; name++) {
    if (*name == '"' || *name == '\\') g_string_append_c(text, '\\');
    g_string_append_c(text, g_ascii_iscntrl(*name) ? ' ' : *name);
  }
  g_string_append_c(text, '"');
}

void dot_append_label(GString *text, const char *label) {
  g_autoptr(GString) escaped = g_string_new(label);
  g_string_replace(escaped, "&", "&amp;", 0);
  append_quoted(text, escaped->str);
}

GBytes *dot_draw(const char *dot, const char *format, GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  if (!scratch) return NULL;
  const char *source = scratch_path(scratch, "graph.dot"), *picture = scratch_path(scratch, "picture");
  const char *const command[] = {"dot", "-T", format, "-o", picture, source, NULL};
  return file_write(source, dot, -1, error) && tool_run(command, "graphviz", NULL, error)
             ? file_map(picture, error)
             : NULL;
}
