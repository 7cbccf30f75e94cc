/* Which files to read, and with which options. */
#include "analysis/loops/loops_private.h"
#include "base/containers.h"
#include "base/file.h"
#include <string.h>

/* Only what decides the meaning of the source is kept, so that a database can name no plug-in or output file.
 */
static void keep_flags(const char *const *words_given, GStrvBuilder *kept) {
  static const char *const with_argument[] = {"-I",         "-D",       "-U",       "-isystem", "-iquote",
                                              "-idirafter", "-include", "-imacros", NULL};
  static const char *const plain[] = {"-ansi",          "-fsigned-char", "-funsigned-char",
                                      "-ffreestanding", "-fshort-enums", "-fms-extensions",
                                      "-nostdinc",      "-pthread",      NULL};
  for (const char *const *word = words_given; *word; word++) {
    bool is_kept = g_strv_contains(plain, *word) || g_str_has_prefix(*word, "-std=");
    for (const char *const *option = with_argument; *option; option++)
      is_kept |= g_str_has_prefix(*word, *option);
    if (is_kept) g_strv_builder_add(kept, *word);
    if (g_strv_contains(with_argument, *word) && word[1]) g_strv_builder_add(kept, *++word);
  }
}

/* As `patch -p1` will look for it here. */
static const char *name_from_here(Arena *arena, const char *path) {
  return arena_adopt(arena, file_name_from_here(path), g_free);
}

static const Unit *find_unit(const GArray *units, const char *name) {
  for (size_t i = 0; i < units->len; i++)
    if (g_str_equal(g_array_index(units, Unit, i).name, name)) return &g_array_index(units, Unit, i);
  return NULL;
}

static GStrv command_of(const json_t *entry) {
  const json_t *arguments = json_object_get(entry, "arguments");
  GStrv command = NULL;
  if (!json_is_array(arguments))
    return result_string(entry, "command") &&
                   g_shell_parse_argv(result_string(entry, "command"), NULL, &command, NULL)
               ? command
               : NULL;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (size_t i = 0; i < json_array_size(arguments); i++) {
    if (!json_is_string(json_array_get(arguments, i))) return NULL;
    g_strv_builder_add(builder, json_string_value(json_array_get(arguments, i)));
  }
  return g_strv_builder_end(builder);
}

static bool read_database(Arena *arena, const char *path, const char *const *flags, GArray *units,
                          GError **error) {
  json_auto_t *entries = file_read_json(path, error);
  if (!entries) return false;
  if (!json_is_array(entries))
    return error_at(error, (Place){.file = path}, "a compilation database is an array of entries");
  g_autofree char *absolute = g_canonicalize_filename(path, NULL), *folder = g_path_get_dirname(absolute);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    const char *file = result_string(entry, "file"), *directory = result_string(entry, "directory");
    g_auto(GStrv) command = command_of(entry);
    if (!file || !directory || !command)
      return error_at(error, (Place){.file = path},
                      "entry %zu needs a `file`, a `directory`, and a `command` or `arguments`", i + 1);
    Unit unit = {.directory = arena_adopt(arena, g_canonicalize_filename(directory, folder), g_free)};
    unit.path = arena_adopt(arena, g_canonicalize_filename(file, unit.directory), g_free);
    unit.name = name_from_here(arena, unit.path);
    if (!g_str_has_suffix(file, ".c") || !g_hash_table_add(seen, (void *)unit.name)) continue;
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    keep_flags((const char *const *)command, kept);
    for (const char *const *flag = flags; *flag; flag++)
      g_strv_builder_add(
          kept,
          g_str_has_prefix(*flag, "-I")
              ? arena_printf(arena, "-I%s",
                             (char *)arena_adopt(arena, g_canonicalize_filename(*flag + 2, NULL), g_free))
              : *flag);
    unit.flags = arena_adopt(arena, g_strv_builder_end(kept), (GDestroyNotify)g_strfreev);
    g_array_append_val(units, unit);
  }
  return units->len || error_at(error, (Place){.file = path}, "lists no C files");
}

GArray *loops_units(Arena *arena, const char *database, const char *const *files, const char *const *flags,
                    GError **error) {
  GArray *listed = arena_array(arena, sizeof(Unit)), *units = arena_array(arena, sizeof(Unit));
  if (database && g_file_test(database, G_FILE_TEST_IS_DIR))
    database = arena_printf(arena, "%s/compile_commands.json", database);
  if (database && !read_database(arena, database, flags, listed, error)) return NULL;
  if (!*files) return listed;
  for (; *files; files++) {
    const char *name = name_from_here(arena, *files);
    const Unit given = {
        .name = name, .path = name[0] == '-' ? arena_printf(arena, "./%s", name) : name, .flags = flags};
    const Unit *unit = database ? find_unit(listed, name) : &given;
    if (!unit) {
      error_at(error, (Place){.file = database}, "has no entry for %s", *files);
      return NULL;
    }
    if (!find_unit(units, name)) g_array_append_vals(units, unit, 1);
  }
  return units;
}

const Unit *project_find_table(const GArray *units, const char *name) {
  g_autofree char *escaped = g_regex_escape_string(name, -1),
                  *pattern = g_strdup_printf("\\b%s\\s*\\[[^];]*\\]\\s*=\\s*[{\"]", escaped);
  g_autoptr(GRegex) definition = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  const Unit *found = NULL;
  for (const Unit *unit = &g_array_index(units, Unit, 0); unit < &g_array_index(units, Unit, units->len);
       unit++) {
    g_autoptr(GBytes) bytes = file_map(unit->path, NULL);
    if (!bytes || !g_bytes_get_size(bytes) ||
        !g_regex_match_full(definition, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), 0, 0,
                            NULL, NULL))
      continue;
    if (found) return NULL;
    found = unit;
  }
  return found;
}
