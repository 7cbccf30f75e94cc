/* Growing lists of 32-bit numbers, and a table that gives each distinct list a number of its own. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A zeroed list is empty. Declare one as g_auto(Numbers) to have it freed. */
typedef struct {
  uint32_t *items;
  size_t count, capacity;
} Numbers;

void numbers_clear(Numbers *numbers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Numbers, numbers_clear)

void numbers_reserve(Numbers *numbers, size_t more);

static inline void numbers_add(Numbers *numbers, uint32_t item) {
  if (numbers->count == numbers->capacity) numbers_reserve(numbers, 1);
  numbers->items[numbers->count++] = item;
}

void numbers_add_all(Numbers *numbers, const uint32_t *items, size_t count);
void numbers_assign(Numbers *numbers, const Numbers *other);
void numbers_reverse(Numbers *numbers);

/* Sorts the list and drops repeats. */
void numbers_make_set(Numbers *numbers);

/* The same for a list that holds pairs, each as two items in a row. */
void numbers_make_pair_set(Numbers *numbers);

/* For two sorted sets. */
bool numbers_within(Numbers part, Numbers whole);

typedef struct Interner Interner;

Interner *interner_new(void);
void interner_free(Interner *interner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Interner, interner_free)

/* Lists are numbered from 0, in the order in which they are first seen. */
uint32_t interner_add(Interner *interner, const uint32_t *items, size_t count);
uint32_t interner_add_pair(Interner *interner, uint32_t first, uint32_t second);

/* The bytes that its index is soon to take more, while it grows. */
size_t interner_next_growth(const Interner *interner);

uint32_t interner_count(const Interner *interner);

/* A view that must not be changed or cleared. It lasts until the next addition. */
Numbers interner_get(const Interner *interner, uint32_t number);
