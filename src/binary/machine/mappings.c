/* What is mapped where. */
#include "binary/machine/memory_private.h"

static void mapping_clear(void *mapping) { g_clear_pointer(&((Mapping *)mapping)->file, g_bytes_unref); }

static void insert(GArray *mappings, size_t position, Mapping mapping) {
  if (mapping.file) g_bytes_ref(mapping.file);
  g_array_insert_val(mappings, position, mapping);
}

void layout_release(Layout *layout) {
  if (!layout || --layout->references) return;
  g_array_unref(layout->mappings);
  g_free(layout);
}

const Mapping *memory_mappings(const Memory *memory, size_t *count) {
  *count = memory->layout ? memory->layout->mappings->len : 0;
  return memory->layout ? (const Mapping *)memory->layout->mappings->data : NULL;
}

static GArray *own_mappings(Memory *memory) {
  memory_forget_translations(memory);
  if (memory->layout && memory->layout->references == 1) return memory->layout->mappings;
  size_t count;
  const Mapping *old = memory_mappings(memory, &count);
  GArray *mappings = g_array_new(false, false, sizeof(Mapping));
  g_array_set_clear_func(mappings, mapping_clear);
  for (size_t i = 0; i < count; i++) insert(mappings, i, old[i]);
  layout_release(memory->layout);
  memory->layout = g_memdup2(&(Layout){1, mappings}, sizeof(Layout));
  return mappings;
}

/* The position of the first mapping that ends above the address. */
static size_t position_of(const Mapping *mappings, size_t count, uint64_t address) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = (low + count) / 2;
    if (mappings[middle].end <= address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

const Mapping *memory_mapping(const Memory *memory, uint64_t address) {
  size_t count;
  const Mapping *mappings = memory_mappings(memory, &count);
  const size_t position = position_of(mappings, count, address);
  return position < count && mappings[position].start <= address ? &mappings[position] : NULL;
}

/* Makes the address a boundary, and returns the position of the first mapping above it. */
static size_t split(GArray *mappings, uint64_t address) {
  const size_t position = position_of((const Mapping *)mappings->data, mappings->len, address);
  if (position == mappings->len) return position;
  Mapping *lower = &g_array_index(mappings, Mapping, position);
  if (lower->start >= address) return position;
  Mapping upper = *lower;
  upper.offset += address - lower->start;
  upper.start = lower->end = address;
  insert(mappings, position + 1, upper);
  return position + 1;
}

void memory_unmap(Memory *memory, uint64_t start, uint64_t end) {
  if (start >= end) return;
  GArray *mappings = own_mappings(memory);
  const size_t first = split(mappings, start), last = split(mappings, end);
  if (first == last) return;
  for (size_t i = first; i < last; i++)
    if (g_array_index(mappings, Mapping, i).permissions & MAY_EXECUTE) memory_code_changed(memory);
  g_array_remove_range(mappings, first, last - first);
  memory_drop_pages(memory, start, end);
}

void memory_map(Memory *memory, const Mapping *mapping) {
  /* The caller's may be one of ours, which unmapping would move. */
  const Mapping added = *mapping;
  if (added.start >= added.end) return;
  if (added.file) g_bytes_ref(added.file);
  memory_unmap(memory, added.start, added.end);
  GArray *mappings = own_mappings(memory);
  g_array_insert_val(mappings, split(mappings, added.start), added);
  if (added.permissions & MAY_EXECUTE) memory_code_changed(memory);
}

bool memory_protect(Memory *memory, uint64_t start, uint64_t end, unsigned permissions) {
  if (!memory_allows(memory, start, end - start, 0)) return false;
  GArray *mappings = own_mappings(memory);
  const size_t first = split(mappings, start), last = split(mappings, end);
  for (size_t i = first; i < last; i++) {
    Mapping *mapping = &g_array_index(mappings, Mapping, i);
    if ((mapping->permissions ^ permissions) & MAY_EXECUTE) memory_code_changed(memory);
    mapping->permissions = permissions;
  }
  return true;
}

bool memory_allows(const Memory *memory, uint64_t address, uint64_t size, unsigned permissions) {
  while (size) {
    const Mapping *mapping = memory_mapping(memory, address);
    if (!mapping || (mapping->permissions & permissions) != permissions) return false;
    size -= MIN(size, mapping->end - address);
    address = mapping->end;
  }
  return true;
}

bool memory_same_layout(const Memory *a, const Memory *b) {
  if (a->layout == b->layout) return true;
  size_t count, other_count;
  const Mapping *ours = memory_mappings(a, &count), *theirs = memory_mappings(b, &other_count);
  if (count != other_count) return false;
  for (const Mapping *end = ours + count; ours < end; ours++, theirs++)
    if (ours->start != theirs->start || ours->end != theirs->end ||
        ours->permissions != theirs->permissions || ours->file != theirs->file ||
        ours->offset != theirs->offset || ours->arbitrary.id != theirs->arbitrary.id)
      return false;
  return true;
}
