#include "base/arena.h"
#include <stdalign.h>
#include <string.h>

enum { CHUNK_BYTES = 32 << 10 };

/* A sanitizer sees an overflow only at the end of an allocation, so its builds share no chunks. */
#ifdef SANITIZED
enum { LARGEST_SHARED = 0 };
#else
enum { LARGEST_SHARED = CHUNK_BYTES / 4 };
#endif

typedef struct {
  void *object;
  GDestroyNotify release;
} Owned;

struct Arena {
  GArray *owned;
  char *free;
  size_t left;
};

Arena *arena_new(void) {
  Arena *arena = g_new0(Arena, 1);
  arena->owned = g_array_new(false, false, sizeof(Owned));
  return arena;
}

void arena_free(Arena *arena) {
  if (!arena) return;
  for (size_t i = arena->owned->len; i--;) {
    const Owned *owned = &g_array_index(arena->owned, Owned, i);
    owned->release(owned->object);
  }
  g_array_unref(arena->owned);
  g_free(arena);
}

void *arena_adopt(Arena *arena, void *object, GDestroyNotify release) {
  const Owned owned = {object, release};
  g_array_append_val(arena->owned, owned);
  return object;
}

void *arena_allocate(Arena *arena, size_t size) {
  size = MAX(size, 1);
  if (size > LARGEST_SHARED) return arena_adopt(arena, g_malloc0(size), g_free);
  size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  if (size > arena->left) {
    arena->free = arena_adopt(arena, g_malloc0(CHUNK_BYTES), g_free);
    arena->left = CHUNK_BYTES;
  }
  arena->left -= size;
  arena->free += size;
  return arena->free - size;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_allocate(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text) { return arena_copy(arena, text, strlen(text) + 1); }

char *arena_printf(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return arena_adopt(arena, text, g_free);
}
