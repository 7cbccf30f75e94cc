/* The table of written pages, and its sharing between forks. */
#include "binary/machine/memory_private.h"
#include <string.h>

enum { FIRST_CAPACITY = 64 };

static PageEntry *entry_for(const Memory *memory, uint64_t address) {
  const size_t mask = memory->page_capacity - 1;
  size_t at = (address * 0x9e3779b97f4a7c15U >> 36) & mask;
  while (memory->pages[at].page && memory->pages[at].address != address) at = (at + 1) & mask;
  return &memory->pages[at];
}

static void page_release(Page *page) {
  if (!page || --page->references) return;
  g_free(page->shadow);
  g_free(page);
}

/* Moves the pages into a new table, less those from `start` to `end`. */
static void rebuild(Memory *memory, size_t capacity, uint64_t start, uint64_t end) {
  g_autofree const PageEntry *old = memory->pages;
  const size_t old_capacity = memory->page_capacity;
  memory->pages = g_new0(PageEntry, capacity);
  memory->page_capacity = capacity;
  for (const PageEntry *entry = old; entry < old + old_capacity; entry++) {
    if (!entry->page) continue;
    if (entry->address < start || entry->address >= end) {
      *entry_for(memory, entry->address) = *entry;
    } else {
      page_release(entry->page);
      memory->page_count--;
    }
  }
}

/* Closes the gap, so that every later entry can still be found. */
static void remove_entry(Memory *memory, PageEntry *entry) {
  if (!entry->page) return;
  g_clear_pointer(&entry->page, page_release);
  memory->page_count--;
  const size_t mask = memory->page_capacity - 1;
  for (size_t at = (size_t)(entry - memory->pages + 1) & mask; memory->pages[at].page; at = (at + 1) & mask) {
    const PageEntry moved = memory->pages[at];
    memory->pages[at].page = NULL;
    *entry_for(memory, moved.address) = moved;
  }
}

void memory_drop_pages(Memory *memory, uint64_t start, uint64_t end) {
  if ((end - start) / PAGE_BYTES > memory->page_capacity)
    rebuild(memory, memory->page_capacity, start, end);
  else
    for (uint64_t address = start; address < end; address += PAGE_BYTES)
      remove_entry(memory, entry_for(memory, address));
}

Memory *memory_new(Terms *terms, unsigned address_width) {
  Memory *memory = g_new0(Memory, 1);
  memory->terms = terms;
  memory->address_width = address_width;
  memory->pages = g_new0(PageEntry, FIRST_CAPACITY);
  memory->page_capacity = FIRST_CAPACITY;
  return memory;
}

Memory *memory_fork(Memory *memory) {
  memset(memory->writable, 0, sizeof memory->writable);
  Memory *fork = g_memdup2(memory, sizeof *memory);
  fork->pages = g_memdup2(memory->pages, memory->page_capacity * sizeof *memory->pages);
  for (size_t i = 0; i < fork->page_capacity; i++)
    if (fork->pages[i].page) fork->pages[i].page->references++;
  if (fork->layout) fork->layout->references++;
  return fork;
}

void memory_free(Memory *memory) {
  if (!memory) return;
  for (size_t i = 0; i < memory->page_capacity; i++) page_release(memory->pages[i].page);
  layout_release(memory->layout);
  g_free(memory->pages);
  g_free(memory);
}

void memory_code_changed(Memory *memory) {
  /* Process-wide, because an executor may meet memories that share no ancestor. */
  static uint64_t last_version;
  memory->code_version = ++last_version;
}

void memory_forget_translations(Memory *memory) {
  memset(memory->readable, 0, sizeof memory->readable);
  memset(memory->writable, 0, sizeof memory->writable);
}

const Page *memory_find_page(const Memory *memory, uint64_t address) {
  return entry_for(memory, page_of(address))->page;
}

/* How many of the file's bytes lie at and after the address. */
static size_t file_bytes(const Mapping *mapping, uint64_t address, const uint8_t **bytes) {
  gsize size = 0;
  const uint8_t *data = mapping->file ? g_bytes_get_data(mapping->file, &size) : NULL;
  const uint64_t offset = mapping->offset + (address - mapping->start);
  if (offset >= size) return 0;
  *bytes = data + offset;
  return size - offset;
}

void mapping_read(const Mapping *mapping, uint64_t address, uint8_t *bytes, size_t size) {
  const uint8_t *data = NULL;
  const size_t available = file_bytes(mapping, address, &data), copied = MIN(available, size);
  if (copied) memcpy(bytes, data, copied);
  memset(bytes + copied, 0, size - copied);
}

static Page *page_new(const Mapping *mapping, uint64_t address) {
  Page *page = g_new(Page, 1);
  page->references = 1;
  page->shadow = mapping->arbitrary.id ? g_new(Cell, PAGE_BYTES) : NULL;
  for (size_t i = 0; page->shadow && i < PAGE_BYTES; i++) page->shadow[i] = CELL_ARBITRARY;
  mapping_read(mapping, address, page->bytes, PAGE_BYTES);
  return page;
}

Page *memory_own_page(Memory *memory, uint64_t address) {
  address = page_of(address);
  const Mapping *mapping = memory_mapping(memory, address);
  if (!mapping) return NULL;
  if (mapping->permissions & MAY_EXECUTE) memory_code_changed(memory);
  if (memory->page_count * 2 >= memory->page_capacity) rebuild(memory, memory->page_capacity * 2, 0, 0);
  PageEntry *entry = entry_for(memory, address);
  if (entry->page && entry->page->references == 1) return entry->page;
  if (entry->page) {
    entry->page->references--;
    entry->page = g_memdup2(entry->page, sizeof(Page));
    entry->page->references = 1;
    entry->page->shadow = g_memdup2(entry->page->shadow, PAGE_BYTES * sizeof(Cell));
  } else {
    *entry = (PageEntry){address, page_new(mapping, address)};
    memory->page_count++;
  }
  memory->readable[translation_index(address)].tag = 0;
  return entry->page;
}

bool memory_translate(Memory *memory, uint64_t address, bool for_writing) {
  static const uint8_t zeros[PAGE_BYTES];
  const Mapping *mapping = memory_mapping(memory, address);
  const unsigned needed = for_writing ? MAY_WRITE : MAY_READ,
                 barred = WATCHED | (for_writing ? MAY_EXECUTE : 0);
  if (!mapping || (mapping->permissions & (needed | barred)) != needed) return false;
  const Page *page = memory_find_page(memory, address);
  if (page ? page->shadow != NULL : mapping->arbitrary.id != 0) return false;
  const uint8_t *bytes = page ? page->bytes : zeros;
  const size_t available = page ? 0 : file_bytes(mapping, page_of(address), &bytes);
  if (for_writing || (available && available < PAGE_BYTES)) bytes = memory_own_page(memory, address)->bytes;
  Translation *table = for_writing ? memory->writable : memory->readable;
  table[translation_index(address)] = (Translation){translation_tag(address), (uint8_t *)bytes};
  return true;
}
