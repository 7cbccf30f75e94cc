#include "base/inputs.h"
#include <sys/stat.h>

/* What a run has read is a fact about its process. */
static struct {
  GPtrArray *paths, *listed;
  GHashTable *known, *known_listed;
} inputs;

static void prepare(void) {
  if (inputs.paths) return;
  inputs.paths = g_ptr_array_new();
  inputs.listed = g_ptr_array_new();
  inputs.known = g_hash_table_new(g_str_hash, g_str_equal);
  inputs.known_listed = g_hash_table_new(g_str_hash, g_str_equal);
}

void inputs_guard(const char *path) {
  prepare();
  if (g_hash_table_contains(inputs.known, path)) return;
  char *copy = g_strdup(path);
  g_hash_table_add(inputs.known, copy);
  g_ptr_array_add(inputs.paths, copy);
}

void inputs_add(const char *path) {
  inputs_guard(path);
  char *copy = g_hash_table_lookup(inputs.known, path);
  if (g_hash_table_add(inputs.known_listed, copy)) g_ptr_array_add(inputs.listed, copy);
}

GPtrArray *inputs_listed(void) {
  prepare();
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < inputs.listed->len; i++) g_ptr_array_add(paths, g_strdup(inputs.listed->pdata[i]));
  return paths;
}

size_t inputs_count(void) { return inputs.paths ? inputs.paths->len : 0; }

const char *inputs_path(size_t position) { return inputs.paths->pdata[position]; }

const char *inputs_original_path(const char *shown) {
  for (size_t i = 0; strstr(shown, "\ufffd") && i < inputs_count(); i++) {
    g_autofree char *valid = g_utf8_make_valid(inputs_path(i), -1);
    if (g_str_equal(valid, shown)) return inputs_path(i);
  }
  return shown;
}

static bool leads_to(const char *path, const struct stat *file) {
  struct stat status;
  return !stat(path, &status) && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

bool inputs_include(const char *path) {
  struct stat file;
  if (stat(path, &file)) return false;
  for (size_t i = 0; i < inputs_count(); i++)
    if (leads_to(inputs_path(i), &file)) return true;
  return false;
}

bool is_same_file(const char *one, const char *other) {
  struct stat file;
  return !stat(one, &file) && leads_to(other, &file);
}
