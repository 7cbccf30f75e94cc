#include "automata/lts/numbers.h"
#include <stdlib.h>
#include <string.h>

/* Up to this length, insertion beats qsort. */
enum { SHORT_LIST = 24 };

void numbers_clear(Numbers *numbers) {
  g_free(numbers->items);
  *numbers = (Numbers){0};
}

void numbers_reserve(Numbers *numbers, size_t more) {
  if (numbers->count + more <= numbers->capacity) return;
  numbers->capacity = MAX(16, 2 * (numbers->count + more));
  numbers->items = g_renew(uint32_t, numbers->items, numbers->capacity);
}

void numbers_add_all(Numbers *numbers, const uint32_t *items, size_t count) {
  if (!count) return;
  numbers_reserve(numbers, count);
  memcpy(numbers->items + numbers->count, items, count * sizeof *items);
  numbers->count += count;
}

void numbers_assign(Numbers *numbers, const Numbers *other) {
  numbers->count = 0;
  numbers_add_all(numbers, other->items, other->count);
}

void numbers_reverse(Numbers *numbers) {
  for (size_t low = 0, high = numbers->count; low + 1 < high; low++, high--) {
    const uint32_t item = numbers->items[low];
    numbers->items[low] = numbers->items[high - 1];
    numbers->items[high - 1] = item;
  }
}

static int compare_items(const void *a, const void *b) {
  const uint32_t *x = a, *y = b;
  return (*x > *y) - (*x < *y);
}

static int compare_pairs(const void *a, const void *b) {
  const uint32_t *x = a, *y = b;
  return *x != *y ? compare_items(x, y) : compare_items(x + 1, y + 1);
}

static inline void make_set(Numbers *numbers, size_t width, GCompareFunc compare) {
  uint32_t *items = numbers->items;
  const size_t bytes = width * sizeof *items;
  if (numbers->count > SHORT_LIST * width) qsort(items, numbers->count / width, bytes, compare);
  size_t kept = 0;
  for (size_t i = 0; i < numbers->count; i += width) {
    uint32_t item[2];
    memcpy(item, items + i, bytes);
    size_t place = kept;
    while (place && compare(items + place - width, item) > 0) place -= width;
    if (place && !compare(items + place - width, item)) continue;
    if (place < kept) memmove(items + place + width, items + place, (kept - place) * sizeof *items);
    memcpy(items + place, item, bytes);
    kept += width;
  }
  numbers->count = kept;
}

void numbers_make_set(Numbers *numbers) { make_set(numbers, 1, compare_items); }

void numbers_make_pair_set(Numbers *numbers) { make_set(numbers, 2, compare_pairs); }

bool numbers_within(Numbers part, Numbers whole) {
  size_t found = 0;
  for (size_t i = 0; i < whole.count && found < part.count; i++) found += whole.items[i] == part.items[found];
  return found == part.count;
}

typedef struct {
  uint32_t hash, occupant; /* the list's number plus one, or 0 */
} Slot;

struct Interner {
  Numbers items;
  GArray *ends; /* of size_t: list n lies between ends n and n + 1 */
  Slot *slots;
  size_t size;
};

Interner *interner_new(void) {
  enum { FIRST_SIZE = 32 };
  Interner *interner = g_new(Interner, 1);
  *interner = (Interner){{0}, g_array_new(false, true, sizeof(size_t)), g_new0(Slot, FIRST_SIZE), FIRST_SIZE};
  g_array_set_size(interner->ends, 1);
  numbers_reserve(&interner->items, 1);
  return interner;
}

void interner_free(Interner *interner) {
  numbers_clear(&interner->items);
  g_array_unref(interner->ends);
  g_free(interner->slots);
  g_free(interner);
}

uint32_t interner_count(const Interner *interner) { return interner->ends->len - 1; }

size_t interner_next_growth(const Interner *interner) {
  return interner_count(interner) > interner->size / 16 * 7 ? 2 * interner->size * sizeof(Slot) : 0;
}

Numbers interner_get(const Interner *interner, uint32_t number) {
  const size_t *ends = &g_array_index(interner->ends, size_t, number);
  return (Numbers){.items = interner->items.items + ends[0], .count = ends[1] - ends[0]};
}

static void grow(Interner *interner) {
  g_autofree Slot *old = interner->slots;
  interner->size *= 2;
  interner->slots = g_new0(Slot, interner->size);
  for (size_t i = 0; i < interner->size / 2; i++) {
    if (!old[i].occupant) continue;
    size_t at = old[i].hash & (interner->size - 1);
    while (interner->slots[at].occupant) at = (at + 1) & (interner->size - 1);
    interner->slots[at] = old[i];
  }
}

uint32_t interner_add(Interner *interner, const uint32_t *items, size_t count) {
  uint64_t mixed = count;
  for (size_t i = 0; i < count; i++) mixed = ((mixed << 23 | mixed >> 41) ^ items[i]) * 0x9e3779b97f4a7c15;
  const uint32_t hash = mixed >> 32;
  size_t at = hash & (interner->size - 1);
  for (; interner->slots[at].occupant; at = (at + 1) & (interner->size - 1)) {
    if (interner->slots[at].hash != hash) continue;
    const Numbers known = interner_get(interner, interner->slots[at].occupant - 1);
    if (known.count == count && (!count || !memcmp(known.items, items, count * sizeof *items)))
      return interner->slots[at].occupant - 1;
  }
  numbers_add_all(&interner->items, items, count);
  g_array_append_val(interner->ends, interner->items.count);
  interner->slots[at] = (Slot){hash, interner_count(interner)};
  if (interner_count(interner) > interner->size / 2) grow(interner);
  return interner_count(interner) - 1;
}

uint32_t interner_add_pair(Interner *interner, uint32_t first, uint32_t second) {
  return interner_add(interner, (const uint32_t[]){first, second}, 2);
}
