/* GLib's containers, freed with an arena. */
#pragma once
#include "base/arena.h"

/* Its `pdata` is always NULL-terminated. */
static inline GPtrArray *arena_list(Arena *arena) {
  return arena_adopt(arena, g_ptr_array_new_null_terminated(1, NULL, true),
                     (GDestroyNotify)g_ptr_array_unref);
}

/* Its `data` is never NULL, so a loop may compute its end. */
static inline GArray *arena_array(Arena *arena, size_t element_size) {
  return arena_adopt(arena, g_array_sized_new(false, true, element_size, 1), (GDestroyNotify)g_array_unref);
}

/* Its keys are strings, which it does not copy. */
static inline GHashTable *arena_table(Arena *arena) {
  return arena_adopt(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
}

/* Its keys are compared as pointers. */
static inline GHashTable *arena_pointer_table(Arena *arena) {
  return arena_adopt(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
}

static inline void *array_items(const GArray *array) { return array->data; }
static inline void *list_items(const GPtrArray *list) { return list->pdata; }
#define ITEMS(array) _Generic(*(array), GArray : array_items, GPtrArray : list_items)(array)

/* Points `item` at each element of a GArray or GPtrArray, which must not grow meanwhile. */
#define FOR_EACH(Type, item, array)                                                                          \
  for (__typeof__(Type) *(item) = ITEMS(array); (item) - (__typeof__(item))ITEMS(array) < (array)->len;      \
       (item)++)
