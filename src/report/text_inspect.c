#include "report/text_inspect.h"

/* Without --verbose. */
enum { MOST_ENTRIES = 12, MOST_NAMES = 4 };

typedef struct {
  const char *member, *title, *advice;
  bool (*selects)(const json_t *entry); /* NULL for all */
  void (*describe)(const Text *text, const json_t *entry, GString *line);
} Section;

static bool has(const json_t *entry, const char *member) {
  return json_is_true(json_object_get(entry, member));
}
static long long number(const json_t *entry, const char *member) {
  return json_integer_value(json_object_get(entry, member));
}

static bool lacks_prototype(const json_t *entry) { return !has(entry, "has_prototype"); }
static bool lacks_contract(const json_t *entry) {
  return has(entry, "has_prototype") && !has(entry, "has_contract");
}
static bool has_obstacle(const json_t *entry) { return result_string(entry, "obstacle"); }

static void append_names(const Text *text, const json_t *entry, const char *member, const char *label,
                         GString *line) {
  const json_t *names = json_object_get(entry, member);
  const size_t count = json_array_size(names), shown = text->verbose ? count : MIN(count, MOST_NAMES);
  for (size_t i = 0; i < shown; i++)
    g_string_append_printf(line, "%s%s", i ? ", " : label, json_string_value(json_array_get(names, i)));
  if (shown < count) g_string_append_printf(line, " and %zu more", count - shown);
}

static void append_users(const Text *text, const json_t *entry, GString *line) {
  append_names(text, entry, "called_by", "; called by ", line);
  append_names(text, entry, "written_by", "; written by ", line);
  append_names(text, entry, "read_by", "; read by ", line);
}

static void describe_function(G_GNUC_UNUSED const Text *text, const json_t *entry, GString *line) {
  if (result_string(entry, "dwarf_prototype"))
    g_string_append_printf(line, "%s;", result_string(entry, "dwarf_prototype"));
  else
    g_string_append(line, result_string(entry, "name"));
  if (has_obstacle(entry)) g_string_append_printf(line, ": %s", result_string(entry, "obstacle"));
}

static void describe_import(const Text *text, const json_t *entry, GString *line) {
  g_string_append_printf(line, "%s%s", result_string(entry, "name"),
                         has(entry, "has_contract") ? " (its contract stands in)" : "");
  append_users(text, entry, line);
}

static void describe_global(const Text *text, const json_t *entry, GString *line) {
  g_string_append_printf(line, "%s, %lld byte%s", result_string(entry, "name"), number(entry, "size"),
                         number(entry, "size") == 1 ? "" : "s");
  append_users(text, entry, line);
}

static void describe_range(const Text *text, const json_t *entry, GString *line) {
  g_string_append(line, result_string(entry, "option"));
  append_names(text, entry, "accessed", " for ", line);
  append_users(text, entry, line);
}

static void describe_instruction(G_GNUC_UNUSED const Text *text, const json_t *entry, GString *line) {
  g_string_append_printf(line, "`%s` at %s", result_string(entry, "instruction"),
                         result_string(entry, "place"));
  if (result_string(entry, "option")) g_string_append_printf(line, "; %s", result_string(entry, "option"));
}

static const Section sections[] = {
    {"functions", "Functions without a prototype", "declare them in a header", lacks_prototype,
     describe_function},
    {"functions", "Functions without a contract", "annotate them, or try `proviso discover`", lacks_contract,
     describe_function},
    {"functions", "Contracts that cannot be checked", "rewrite them", has_obstacle, describe_function},
    {"unresolved_imports", "Unresolved imports", "add --link FILE or --sysroot DIR, or give them contracts",
     NULL, describe_import},
    {"writable_globals", "Writable globals", "initialise them with --setup FILE.c, or name them in contracts",
     NULL, describe_global},
    {"fixed_addresses", "Fixed addresses", "if they are registers, add these options", NULL, describe_range},
    {"unlifted_instructions", "Instructions that cannot be lifted",
     "give the function a contract, and --replace it", NULL, describe_instruction},
};

static void write_section(const Text *text, const json_t *result, const Section *section) {
  const json_t *all = json_object_get(result, section->member);
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  for (size_t i = 0; i < json_array_size(all); i++)
    if (!section->selects || section->selects(json_array_get(all, i)))
      g_ptr_array_add(entries, json_array_get(all, i));
  if (!entries->len) return;
  text_line(text, 0, "\n%s (%u): %s", section->title, entries->len, section->advice);
  const unsigned shown = text->verbose ? entries->len : MIN(entries->len, MOST_ENTRIES);
  for (unsigned i = 0; i < shown; i++) {
    g_autoptr(GString) line = g_string_new(NULL);
    section->describe(text, entries->pdata[i], line);
    text_line(text, 1, "%s", line->str);
  }
  if (shown < entries->len) text_line(text, 1, "and %u more, which --verbose lists", entries->len - shown);
}

void text_inspect(const Text *text, const json_t *result) {
  const json_t *target = json_object_get(result, "target"), *functions = json_object_get(result, "functions");
  g_autoptr(GString) line = g_string_new(NULL);
  g_string_printf(line, "%s: %s for %s", result_string(result, "name"), result_string(target, "kind"),
                  result_string(target, "processor"));
  if (number(target, "least_enum_size"))
    g_string_append(line, number(target, "least_enum_size") < 4 ? "; short enums" : "; 4-byte enums");
  if (number(target, "wchar_size"))
    g_string_append_printf(line, "; %lld-byte wchar_t", number(target, "wchar_size"));
  append_names(text, target, "needs", "; needs ", line);
  text_line(text, 0, "%s", line->str);
  size_t annotated = 0;
  for (size_t i = 0; i < json_array_size(functions); i++)
    annotated += has(json_array_get(functions, i), "has_contract");
  text_line(text, 1, "functions: %zu, of which %zu with a contract", json_array_size(functions), annotated);
  text_caveats(text, result);
  for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) write_section(text, result, &sections[i]);
}
