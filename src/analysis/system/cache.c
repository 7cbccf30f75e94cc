/* Results of checks, kept between runs. */
#include "analysis/system/private.h"
#include "base/file.h"
#include <sys/stat.h>

const char *file_digest(Session *session, const char *path) {
  const char *known = g_hash_table_lookup(session->digests, path);
  if (known) return known;
  g_autoptr(GBytes) bytes = file_map(path, NULL);
  const char *digest =
      bytes ? arena_adopt(session->arena, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes), g_free)
      : g_file_test(path, G_FILE_TEST_EXISTS) ? "no file"
                                              : "absent";
  g_hash_table_insert(session->digests, arena_string(session->arena, path), (char *)digest);
  return digest;
}

/* Paths are relative to the current folder, and two builds of one version may differ. */
static char *entry_key(const Session *session, const char *identity) {
  struct stat program = {0};
  stat("/proc/self/exe", &program);
  g_autofree char *folder = g_get_current_dir();
  g_autofree char *whole =
      g_strdup_printf("%s %jd %jd.%ld %d %" G_GUINT64_FORMAT " %s\n%s", PROVISO_VERSION,
                      (intmax_t)program.st_size, (intmax_t)program.st_mtim.tv_sec, program.st_mtim.tv_nsec,
                      session->options->recommends | session->options->subject.certify << 1 |
                          session->options->subject.list_code << 2,
                      session->options->units, folder, identity);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
}

/* An entry is a line with this seal, and then its JSON. */
static char *seal_of(const char *key, const char *json) {
  g_autofree char *both = g_strconcat(key, json, NULL);
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

json_t *cache_find(Session *session, const char *identity) {
  if (!session->options->cache) return NULL;
  g_autofree char *key = entry_key(session, identity),
                  *path = g_build_filename(session->options->cache, key, NULL),
                  *text = file_read_text(path, NULL);
  g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", 2);
  g_autofree char *seal = g_strv_length(lines) == 2 ? seal_of(key, lines[1]) : NULL;
  json_auto_t *entry = seal && g_str_equal(seal, lines[0]) ? json_loads(lines[1], 0, NULL) : NULL;
  const char *file;
  const json_t *digest;
  json_object_foreach (json_object_get(entry, "files"), file, digest) {
    if (g_strcmp0(json_string_value(digest), file_digest(session, file))) return NULL;
  }
  return json_incref(json_object_get(entry, "result"));
}

/* A cache that cannot be written only costs time. */
void cache_store(Session *session, const char *identity, const json_t *result, const json_t *paths) {
  if (!session->options->cache || !file_make_folder(session->options->cache, NULL)) return;
  json_auto_t *entry = json_pack("{s:O, s:{}}", "result", result, "files");
  for (size_t i = 0; i < json_array_size(paths); i++) {
    const char *file = json_string_value(json_array_get(paths, i));
    if (!file ||
        json_object_set_new(json_object_get(entry, "files"), file, json_string(file_digest(session, file))))
      return;
  }
  g_autofree char *json = json_dumps(entry, JSON_COMPACT), *key = entry_key(session, identity),
                  *seal = seal_of(key, json);
  g_autofree char *text = g_strconcat(seal, "\n", json, NULL),
                  *path = g_build_filename(session->options->cache, key, NULL);
  file_update(path, text, -1, NULL);
}
