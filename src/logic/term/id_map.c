#include "logic/term/id_map.h"

void id_map_clear(IdMap *map) {
  g_free(map->entries);
  *map = (IdMap){0};
}

IdMap id_map_copy(const IdMap *map) {
  return (IdMap){g_memdup2(map->entries, map->capacity * sizeof(IdEntry)), map->capacity, map->count};
}

static void grow(IdMap *map) {
  IdMap larger = {.capacity = MAX(32, 2 * map->capacity), .count = map->count};
  larger.entries = g_new0(IdEntry, larger.capacity);
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->entries[i].id) *id_map_entry(&larger, map->entries[i].id) = map->entries[i];
  g_free(map->entries);
  *map = larger;
}

bool id_map_put(IdMap *map, uint32_t id, uint64_t value) {
  if (2 * map->count >= map->capacity) grow(map);
  IdEntry *entry = id_map_entry(map, id);
  const bool is_new = !entry->id;
  map->count += is_new;
  *entry = (IdEntry){id, value};
  return is_new;
}
