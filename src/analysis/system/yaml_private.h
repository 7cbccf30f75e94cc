/* YAML as a tree that remembers where each node was written. */
#pragma once
#include "base/containers.h"
#include "contract/snippet.h"

typedef enum { YAML_TEXT, YAML_LIST, YAML_MAP } YamlKind;

typedef struct {
  YamlKind kind;
  Place place;
  const char *source; /* the whole file */
  size_t start, end;  /* offsets in it; only text has an end */
  bool is_quoted, is_flow;
  const char *text;
  GPtrArray *keys, *values; /* a list has only values */
  GHashTable *by_key;
} Yaml;

/* Both strings must outlive the tree. */
const Yaml *yaml_read(Arena *arena, const char *path, const char *source, GError **error);

/* An error at the node, with its line and a caret. Returns false. */
bool yaml_error(GError **error, const Yaml *node, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These take NULL, and an empty value, as an empty map or list. */
const Yaml *yaml_get(const Yaml *map, const char *key);
static inline size_t yaml_size(const Yaml *node) { return node && node->values ? node->values->len : 0; }
static inline const Yaml *yaml_key(const Yaml *map, size_t position) { return map->keys->pdata[position]; }
static inline const Yaml *yaml_value(const Yaml *node, size_t position) {
  return node->values->pdata[position];
}
bool yaml_expect(const Yaml *node, YamlKind kind, GError **error);

typedef struct {
  const char *name;
  unsigned kinds; /* a bit for each YamlKind that it may have */
} YamlKey;

/* That it is a map with only such keys, which end at a NULL name. */
bool yaml_expect_keys(const Yaml *map, const YamlKey *keys, GError **error);

/* NULL if the key is absent. */
const char *yaml_text(const Yaml *map, const char *key);
Snippet yaml_snippet(const Yaml *text);

/* A change to a file's text. */
typedef struct {
  const char *path, *source;
  size_t start, end;
  const char *replacement;
} Edit;

Edit yaml_replace(Arena *arena, const Yaml *text, const char *value);

/* Gives the map, which must not be empty, this text under `key`; or puts it first in the list there. */
Edit yaml_set(Arena *arena, const Yaml *map, const char *key, const char *value);
Edit yaml_prepend(Arena *arena, const Yaml *map, const char *key, const char *item);
