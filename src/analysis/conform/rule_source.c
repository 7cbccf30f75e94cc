#include "analysis/conform/rule_source.h"
#include <string.h>

void source_add_table(GString *source, const Protocol *protocol, const Rule *rule, const char *name) {
  g_string_append_printf(source, "static const int %s[%u][%u] = {\n", name, rule->lts->states,
                         MAX(protocol->actions->len, 1));
  for (LtsState state = 0; state < rule->lts->states; state++) {
    const char *separator = "";
    g_string_append(source, protocol->actions->len ? "  {" : "  {0");
    FOR_EACH_ACTION (action, protocol) {
      const LtsState target = rule_step(rule, state, action->label);
      g_string_append_printf(source, "%s%d", separator, target == STATE_NONE ? -1 : (int)target);
      separator = ", ";
    }
    g_string_append(source, "},\n");
  }
  g_string_append(source, "};\n");
}

const char *source_string(Arena *arena, const char *text) {
  g_autofree char *escaped = g_strescape(text, NULL);
  g_autoptr(GString) literal = g_string_new(escaped);
  g_string_replace(literal, "??", "?\\?", 0);
  return arena_printf(arena, "\"%s\"", literal->str);
}

bool source_add_include(GString *source, const char *path, GError **error) {
  g_autofree char *name = g_path_get_basename(path);
  g_string_append_printf(source, "#include \"%s\"\n", name);
  return !strpbrk(name, "\"\\\n\r") || error_set(error, "%s: C cannot include a file of this name", path);
}
