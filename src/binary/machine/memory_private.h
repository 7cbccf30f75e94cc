/* The inside of a memory, for the executor's fast path. */
#pragma once
#include "binary/machine/memory.h"

/* A shadow cell says that its byte is concrete, still its mapping's arbitrary one, or (id << 3 | n) byte n of
 * a term. */
typedef uint32_t Cell;
enum { CELL_CONCRETE = 0, CELL_ARBITRARY = 1 };

typedef struct {
  unsigned references;
  Cell *shadow; /* NULL if every byte is concrete */
  uint8_t bytes[PAGE_BYTES];
} Page;

typedef struct {
  uint64_t address;
  Page *page; /* NULL in an empty entry */
} PageEntry;

/* Shared between forks until one changes it. */
typedef struct {
  unsigned references;
  GArray *mappings;
} Layout;

/* A page that can be accessed directly. A tag of 0 is empty, so the tag is the page's last address. */
typedef struct {
  uint64_t tag;
  uint8_t *bytes;
} Translation;
enum { TRANSLATIONS = 128 };

struct Memory {
  Terms *terms;
  unsigned address_width;
  Layout *layout;
  PageEntry *pages; /* those that were written, by open addressing */
  size_t page_capacity, page_count;
  uint64_t code_version; /* memories with the same one hold the same code */
  Translation readable[TRANSLATIONS], writable[TRANSLATIONS];
};

static inline uint64_t page_of(uint64_t address) { return address & ~(uint64_t)(PAGE_BYTES - 1); }
static inline uint64_t translation_tag(uint64_t address) { return address | (PAGE_BYTES - 1); }
static inline size_t translation_index(uint64_t address) { return address / PAGE_BYTES % TRANSLATIONS; }

void layout_release(Layout *layout);
void memory_code_changed(Memory *memory);
void memory_forget_translations(Memory *memory);
void memory_drop_pages(Memory *memory, uint64_t start, uint64_t end);

/* NULL if the page is as its mapping made it. */
const Page *memory_find_page(const Memory *memory, uint64_t address);

/* The page, unshared and ready to be written; NULL if it is not mapped. */
Page *memory_own_page(Memory *memory, uint64_t address);

/* Copies what an unwritten mapping holds. */
void mapping_read(const Mapping *mapping, uint64_t address, uint8_t *bytes, size_t size);

/* Enters the page in a translation table, and returns true, if it permits the access, is not watched and has
 * no shadow. */
bool memory_translate(Memory *memory, uint64_t address, bool for_writing);
