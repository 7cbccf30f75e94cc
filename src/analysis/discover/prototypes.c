#include "analysis/discover/prototypes.h"
#include "base/file.h"
#include "base/tool.h"
#include "binary/image/debug_header.h"

static void add_names(GPtrArray *names, const Subject *subject, SymbolList list) {
  g_autoptr(GArray) symbols = process_list(subject->process, list);
  for (size_t i = 0; i < symbols->len; i++)
    g_ptr_array_add(names, g_strdup(g_array_index(symbols, Symbol, i).name));
}

static bool read_dwarf(Subject *subject, const char *const *selectors, Preamble *preamble, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!*selectors) add_names(names, subject, LIST_FUNCTIONS);
  for (; *selectors; selectors++) g_ptr_array_add(names, g_strndup(*selectors, strcspn(*selectors, "@")));
  add_names(names, subject, LIST_WRITABLE_GLOBALS);
  g_ptr_array_add(names, NULL);
  const DebugHeader header = debug_header(process_image(subject->process), (const char *const *)names->pdata);
  *preamble = (Preamble){arena_adopt(subject->arena, header.context, g_free), false};
  g_autofree char *prototypes = header.prototypes, *text = g_strconcat(header.context, prototypes, NULL);
  if (!*prototypes)
    return error_at(error, (Place){.file = subject->path},
                    "it has no debugging information for the functions; give their prototypes with --header");
  g_autoptr(Scratch) scratch = scratch_new(error);
  const char *path = scratch ? scratch_path(scratch, "from-dwarf.h") : NULL;
  return path && file_write(path, text, -1, error) && subject_read_contracts(subject, path, error);
}

/* The path of `file` from the folder. Both are absolute. */
static char *relative_path(const char *folder, const char *file) {
  g_auto(GStrv) from = g_strsplit(g_str_equal(folder, "/") ? "" : folder + 1, "/", 0),
                to = g_strsplit(file + 1, "/", 0);
  size_t shared = 0;
  while (from[shared] && to[shared + 1] && g_str_equal(from[shared], to[shared])) shared++;
  if (!shared) return g_strdup(file);
  g_autofree char *rest = g_strjoinv("/", to + shared);
  GString *path = g_string_new(rest);
  for (size_t i = shared; from[i]; i++) g_string_prepend(path, "../");
  return g_string_free(path, false);
}

/* The file's name within the deepest of the target's system folders that holds it, or NULL. */
static const char *system_name(const Subject *subject, const char *file) {
  const char *name = NULL;
  for (const char *const *flag = process_compiler_flags(subject->process); *flag; flag++) {
    const char *folder = strchr(*flag, '/');
    if (folder && strstr(folder, "include") && g_str_has_prefix(file, folder) && file[strlen(folder)] == '/')
      name = MAX(name ? name : file, file + strlen(folder) + 1);
  }
  return name || !g_str_has_prefix(file, "/usr/include/") ? name : file + strlen("/usr/include/");
}

bool prototypes_read(Subject *subject, const char *header, const char *const *selectors, const char *output,
                     Preamble *preamble, GError **error) {
  if (!header) return read_dwarf(subject, selectors, preamble, error);
  g_autofree char *file = g_canonicalize_filename(header, NULL),
                  *written = g_canonicalize_filename(output ? output : "found.h", NULL);
  if (output && g_str_equal(file, written))
    return error_at(error, (Place){.file = output}, "the output would replace the header");
  g_autofree char *folder = g_path_get_dirname(written), *path = relative_path(folder, file);
  const char *known = system_name(subject, file);
  *preamble = (Preamble){
      arena_printf(subject->arena, known ? "#include <%s>\n" : "#include \"%s\"\n", known ? known : path),
      known != NULL};
  return subject_read_contracts(subject, header, error);
}
