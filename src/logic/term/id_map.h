/* A map from the ids of terms to words, for the inner loops. A zeroed one is empty. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint32_t id;
  uint64_t value;
} IdEntry;

typedef struct {
  IdEntry *entries; /* those with id 0 are free */
  uint32_t capacity, count;
} IdMap;

void id_map_clear(IdMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IdMap, id_map_clear)
IdMap id_map_copy(const IdMap *map);

/* Returns whether the id is new. */
bool id_map_put(IdMap *map, uint32_t id, uint64_t value);

static inline IdEntry *id_map_entry(const IdMap *map, uint32_t id) {
  uint32_t slot = (uint32_t)(id * UINT64_C(0x9e3779b97f4a7c15) >> 32);
  for (;; slot++) {
    IdEntry *entry = &map->entries[slot & (map->capacity - 1)];
    if (entry->id == id || !entry->id) return entry;
  }
}

/* NULL if it is absent. The pointer lasts until the next put. */
static inline uint64_t *id_map_find(const IdMap *map, uint32_t id) {
  if (!map->count) return NULL;
  IdEntry *entry = id_map_entry(map, id);
  return entry->id ? &entry->value : NULL;
}

/* 0 if it is absent. */
static inline uint64_t id_map_get(const IdMap *map, uint32_t id) {
  const uint64_t *value = id_map_find(map, id);
  return value ? *value : 0;
}
