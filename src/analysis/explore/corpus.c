#include "analysis/explore/corpus.h"
#include "analysis/explore/gestures.h"
#include "base/file.h"

#include <string.h>

#define DETAILS "details"
#define SUBJECT "subject.json"

enum { NAME_DIGITS = 16 };

/* As URIs escape them, since a command's words need not be UTF-8. */
static json_t *escaped(const char *text) {
  g_autofree char *safe =
      text ? g_uri_escape_string(text, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " ", true) : NULL;
  return safe ? json_string(safe) : json_null();
}

static json_t *escaped_list(const char *const *words) {
  json_t *list = json_array();
  while (*words) json_array_append_new(list, escaped(*words++));
  return list;
}

static const char *unescaped(const json_t *text, Arena *arena) {
  return arena_adopt(arena, g_uri_unescape_string(json_string_value(text), NULL), g_free);
}

static const char *const *unescaped_list(const json_t *list, Arena *arena) {
  const char **words = ARENA_NEW(arena, const char *, json_array_size(list) + 1);
  for (size_t i = 0; i < json_array_size(list); i++) words[i] = unescaped(json_array_get(list, i), arena);
  return words;
}

static json_t *describe_subject(const ProgramUnderTest *subject) {
  g_autofree char *directory = g_get_current_dir();
  return json_pack("{si so so so so so sb sb sb si si sI so*}", "schema", 1, "directory", escaped(directory),
                   "command", escaped_list(subject->command), "environment",
                   escaped_list(subject->environment), "cover", escaped_list(subject->cover), "sysroot",
                   escaped(subject->sysroot), "stdin", subject->standard_input, "net", subject->network,
                   "gui", subject->gui, "arg_bytes", subject->string_bytes, "input_bytes",
                   subject->data_bytes, "hang_instructions", (json_int_t)subject->hang_instructions, "setup",
                   subject->setup ? escaped(subject->setup) : NULL);
}

bool corpus_read_subject(const char *folder, Arena *arena, ProgramUnderTest *subject, const char **directory,
                         GError **error) {
  g_autofree char *path = g_build_filename(folder, SUBJECT, NULL);
  json_auto_t *record = file_read_json(path, error);
  if (!record) return false;
  json_error_t cause;
  json_t *place, *command, *environment, *cover, *sysroot;
  int standard_input, network, gui, string_bytes, data_bytes;
  json_int_t instructions;
  if (json_unpack_ex(record, &cause, 0, "{so so so so so sb sb sb si si sI}", "directory", &place, "command",
                     &command, "environment", &environment, "cover", &cover, "sysroot", &sysroot, "stdin",
                     &standard_input, "net", &network, "gui", &gui, "arg_bytes", &string_bytes, "input_bytes",
                     &data_bytes, "hang_instructions", &instructions))
    return error_at(error, (Place){.file = path}, "%s", cause.text);
  *directory = unescaped(place, arena);
  *subject = (ProgramUnderTest){unescaped_list(command, arena),
                                unescaped_list(environment, arena),
                                unescaped_list(cover, arena),
                                unescaped(sysroot, arena),
                                standard_input,
                                network,
                                gui,
                                (unsigned)CLAMP(string_bytes, 1, STRING_LIMIT),
                                (unsigned)CLAMP(data_bytes, 1, INPUT_LIMIT),
                                (uint64_t)instructions,
                                unescaped(json_object_get(record, "setup"), arena)};
  return (*subject->command && *directory) || error_at(error, (Place){.file = path}, "names no command");
}

static bool check_same_subject(const char *folder, const ProgramUnderTest *subject, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  ProgramUnderTest earlier;
  const char *directory;
  if (!corpus_read_subject(folder, arena, &earlier, &directory, error)) return false;
  if (g_strv_equal(earlier.command, subject->command) && earlier.standard_input == subject->standard_input &&
      earlier.network == subject->network && earlier.gui == subject->gui)
    return true;
  g_autofree char *command = g_strjoinv(" ", (char **)earlier.command);
  return error_at(error, (Place){.file = folder},
                  "holds the exploration of another command or kind of input (%s); choose another folder",
                  command);
}

bool corpus_open(const char *folder, const ProgramUnderTest *subject, GError **error) {
  static const char *const shelves[] = {CORPUS_QUEUE, CORPUS_CRASHES, CORPUS_HANGS, DETAILS};
  g_autofree char *path = g_build_filename(folder, SUBJECT, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS) && !check_same_subject(folder, subject, error)) return false;
  for (size_t i = 0; i < G_N_ELEMENTS(shelves); i++) {
    g_autofree char *shelf = g_build_filename(folder, shelves[i], NULL);
    if (!file_make_folder(shelf, error)) return false;
  }
  json_auto_t *record = describe_subject(subject);
  g_autofree char *text = json_dumps(record, JSON_INDENT(2));
  return file_update(path, text, -1, error);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_folder(const char *path, bool (*is_wanted)(const char *name)) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (is_wanted(name)) g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_names);
  return names;
}

/* A file has a dot in its name while it is being written. */
static bool is_complete(const char *name) { return !strchr(name, '.'); }
static bool is_visible(const char *name) { return *name != '.'; }

GPtrArray *corpus_list(const char *folder, const char *shelf) {
  g_autofree char *path = g_build_filename(folder, shelf, NULL);
  return list_folder(path, is_complete);
}

char *corpus_name(const Sample *sample) {
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
  g_autofree char *script = gestures_to_script(sample->gestures);
  g_checksum_update(checksum, sample->bytes->data, sample->bytes->len);
  g_checksum_update(checksum, (const guchar *)script, -1);
  return g_strndup(g_checksum_get_string(checksum), NAME_DIGITS);
}

char *corpus_detail_path(const char *folder, const char *name, const char *extension) {
  g_autofree char *file = g_strconcat(name, ".", extension, NULL);
  return g_build_filename(folder, DETAILS, file, NULL);
}

/* Takes the path and the bytes. */
static bool write_bytes(char *path, GBytes *bytes, GError **error) {
  const bool written =
      file_update(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
  g_free(path);
  g_bytes_unref(bytes);
  return written;
}

/* The raw input comes last, since it tells other jobs that the sample is there. */
bool corpus_save(const char *folder, const char *shelf, const char *name, const Sample *sample,
                 GError **error) {
  const SampleForm *form = sample->form;
  g_autofree char *script = gestures_to_script(sample->gestures);
  return (!form->argument_count || write_bytes(corpus_detail_path(folder, name, "args"),
                                               sample_strings(sample, 0, form->argument_count), error)) &&
         (form->string_count == form->argument_count ||
          write_bytes(corpus_detail_path(folder, name, "environment"),
                      sample_strings(sample, form->argument_count, form->string_count), error)) &&
         (!form->has_gestures || write_bytes(corpus_detail_path(folder, name, "actions"),
                                             g_bytes_new(script, strlen(script)), error)) &&
         write_bytes(g_build_filename(folder, shelf, name, NULL), sample_raw(sample), error);
}

static void load_strings(Sample *sample, char *path, unsigned first, unsigned end) {
  g_autoptr(GBytes) strings = first < end ? file_map(path, NULL) : NULL;
  if (strings) sample_set_strings(sample, first, end, strings);
  g_free(path);
}

Sample *corpus_load(const char *folder, const char *shelf, const char *name, const SampleForm *form,
                    GError **error) {
  g_autofree char *path = g_build_filename(folder, shelf, name, NULL),
                  *actions = corpus_detail_path(folder, name, "actions");
  g_autoptr(GBytes) raw = file_map(path, error);
  if (!raw) return NULL;
  Sample *sample = sample_new(form);
  sample_set_raw(sample, raw);
  load_strings(sample, corpus_detail_path(folder, name, "args"), 0, form->argument_count);
  load_strings(sample, corpus_detail_path(folder, name, "environment"), form->argument_count,
               form->string_count);
  g_autofree char *script = form->has_gestures ? file_read_text(actions, NULL) : NULL;
  if (script) gestures_from_script(sample->gestures, script);
  return sample;
}

void corpus_add_paths(json_t *finding, const char *folder, const char *shelf, const char *name,
                      const SampleForm *form) {
  static const char *const details[][2] = {
      {"args", "args"}, {"environment", "environment"}, {"actions", "actions"}, {"screenshot", "png"}};
  g_autofree char *raw = g_build_filename(folder, shelf, name, NULL);
  json_object_set_new(finding, "path", result_text("%s", raw));
  json_object_set_new(finding, "input", form->has_data ? result_text("%s", raw) : json_null());
  for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
    g_autofree char *path = corpus_detail_path(folder, name, details[i][1]);
    json_object_set_new(finding, details[i][0],
                        g_file_test(path, G_FILE_TEST_EXISTS) ? result_text("%s", path) : json_null());
  }
}

static bool add_seed(GPtrArray *seeds, const char *path, GError **error) {
  g_autoptr(GBytes) bytes = file_map(path, error);
  if (!bytes) return false;
  if (g_bytes_get_size(bytes) > INPUT_LIMIT)
    return error_at(error, (Place){.file = path}, "larger than the limit of %d MiB for a seed",
                    INPUT_LIMIT >> 20);
  g_ptr_array_add(seeds, g_bytes_new(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
  return true;
}

GPtrArray *corpus_read_seeds(const char *const *paths, GError **error) {
  g_autoptr(GPtrArray) seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (; *paths; paths++) {
    if (!g_file_test(*paths, G_FILE_TEST_IS_DIR) && !add_seed(seeds, *paths, error)) return NULL;
    g_autoptr(GPtrArray) names = list_folder(*paths, is_visible);
    for (guint i = 0; i < names->len; i++) {
      g_autofree char *path = g_build_filename(*paths, names->pdata[i], NULL);
      if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !add_seed(seeds, path, error)) return NULL;
    }
  }
  return g_steal_pointer(&seeds);
}
