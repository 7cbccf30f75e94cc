/* Memory that is freed all at once. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Zeroed, and aligned for any type. */
void *arena_allocate(Arena *arena, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Calls `release(object)` when the arena is freed, newest first. Returns `object`. */
void *arena_adopt(Arena *arena, void *object, GDestroyNotify release);
