/* The header that `discover` writes. */
#include "analysis/discover/discover.h"

/* Text from a binary or a user must not end its comment, or continue it past its line. */
static void append_remark(GString *text, const char *label, const char *remark) {
  g_autofree char *line = g_strdelimit(g_strdup(remark), "\n\r", ' ');
  g_strchomp(line);
  g_string_append_printf(text, "// %s%s%s\n", label, line, g_str_has_suffix(line, "\\") ? "." : "");
}

static void append_remarks(GString *text, const json_t *result, const char *member, const char *label) {
  const json_t *remarks = json_object_get(result, member);
  for (size_t i = 0; i < json_array_size(remarks); i++)
    append_remark(text, label, json_string_value(json_array_get(remarks, i)));
}

static void append_contract(GString *text, const json_t *result, bool may_be_macro) {
  g_string_append_c(text, '\n');
  if (!result_string(result, "acsl")) {
    g_autofree char *remark =
        g_strdup_printf("%s: %s", result_string(result, "name"), result_string(result, "reason"));
    append_remark(text, "No contract for ", remark);
    return;
  }
  if (result_verdict(result) == VERDICT_BOUNDED)
    append_remark(text, "Bounded: ", result_string(result, "reason"));
  append_remarks(text, result, "assumptions", "Assumes: ");
  append_remarks(text, result, "warnings", "Warning: ");
  g_autoptr(GString) clauses = g_string_new(result_string(result, "acsl"));
  g_string_truncate(clauses, clauses->len - 1);
  g_string_replace(clauses, "*/", "* /", 0);
  g_string_replace(clauses, "\n", "\n    ", 0);
  g_autofree char *name =
      g_strndup(result_string(result, "name"), strcspn(result_string(result, "name"), "@"));
  if (may_be_macro) g_string_append_printf(text, "#undef %s\n", name);
  g_string_append_printf(text, "/*@ %s */\n%s;\n", clauses->str, result_string(result, "prototype"));
}

static bool any_contract_matches(const json_t *results, const char *pattern) {
  for (size_t i = 0; i < json_array_size(results); i++) {
    const char *acsl = result_string(json_array_get(results, i), "acsl");
    if (acsl && g_regex_match_simple(pattern, acsl, 0, 0)) return true;
  }
  return false;
}

char *discovered_header(const json_t *results, const char *binary_name, Preamble preamble) {
  GString *text = g_string_new(NULL);
  append_remark(text, "Contracts that proviso discovered and checked in ", binary_name);
  bool needs_header = false;
  for (size_t i = 0; i < json_array_size(results); i++)
    needs_header |= json_is_true(json_object_get(json_array_get(results, i), "needs_header"));
  if (any_contract_matches(results, "\\b(valid(_read)?_w?string|(str|wcs)(len|chr))\\("))
    g_string_append(text, "#ifdef __FRAMAC__\n#include <__fc_string_axiomatic.h>\n#endif\n");
  if (any_contract_matches(results, "\\berrno\\b")) g_string_append(text, "#include <errno.h>\n");
  if (needs_header) g_string_append(text, preamble.text);
  for (size_t i = 0; i < json_array_size(results); i++)
    append_contract(text, json_array_get(results, i), needs_header && preamble.has_macros);
  return g_string_free(text, false);
}
