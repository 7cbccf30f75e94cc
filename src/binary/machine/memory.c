/* Reading, writing and comparing bytes and their shadows. */
#include "binary/machine/memory_private.h"
#include <string.h>

enum { WORD_BYTES = 8 };

static Cell cell_new(Term term, unsigned byte) { return term.id << 3 | byte; }
static Term cell_term(Cell cell) { return (Term){cell >> 3}; }
static unsigned cell_byte(Cell cell) { return cell & 7; }

static size_t rest_of_page(uint64_t address, size_t size) {
  return MIN(size, PAGE_BYTES - address % PAGE_BYTES);
}

static Cell cell_in(const Memory *memory, const Page *page, uint64_t address) {
  if (page) return page->shadow ? page->shadow[address % PAGE_BYTES] : CELL_CONCRETE;
  return memory_mapping(memory, address)->arbitrary.id ? CELL_ARBITRARY : CELL_CONCRETE;
}

/* `cells` may be NULL. */
static bool gather(const Memory *memory, uint64_t address, uint8_t *bytes, Cell *cells, size_t size) {
  if (!memory_allows(memory, address, size, 0)) return false;
  for (size_t done = 0, part; done < size; done += part, address += part) {
    part = rest_of_page(address, size - done);
    const Page *page = memory_find_page(memory, address);
    if (page)
      memcpy(bytes + done, page->bytes + address % PAGE_BYTES, part);
    else
      mapping_read(memory_mapping(memory, address), address, bytes + done, part);
    for (size_t i = 0; cells && i < part; i++) cells[done + i] = cell_in(memory, page, address + i);
  }
  return true;
}

static bool scatter(Memory *memory, uint64_t address, const uint8_t *bytes, Term term, size_t size) {
  if (!memory_allows(memory, address, size, 0)) return false;
  for (size_t done = 0, part; done < size; done += part, address += part) {
    part = rest_of_page(address, size - done);
    Page *page = memory_own_page(memory, address);
    memcpy(page->bytes + address % PAGE_BYTES, bytes + done, part);
    if (term.id && !page->shadow) {
      page->shadow = g_new0(Cell, PAGE_BYTES);
      memory->readable[translation_index(address)].tag = memory->writable[translation_index(address)].tag = 0;
    }
    for (size_t i = 0; page->shadow && i < part; i++)
      page->shadow[address % PAGE_BYTES + i] = term.id ? cell_new(term, done + i) : CELL_CONCRETE;
  }
  return true;
}

bool memory_read(const Memory *memory, uint64_t address, void *bytes, size_t size) {
  return gather(memory, address, bytes, NULL, size);
}

bool memory_write(Memory *memory, uint64_t address, const void *bytes, size_t size) {
  return scatter(memory, address, bytes, NO_TERM, size);
}

bool memory_store(Memory *memory, uint64_t address, unsigned size, Value value) {
  return scatter(memory, address, (const uint8_t *)&value.word, value.term, size);
}

void memory_forget(Memory *memory, uint64_t start, uint64_t end) {
  memory_drop_pages(memory, start, page_of(end));
  const Page *page = memory_find_page(memory, end);
  size_t at = 0;
  while (page && at < end % PAGE_BYTES && page->shadow[at] == CELL_ARBITRARY) at++;
  if (!page || at == end % PAGE_BYTES) return;
  for (Cell *shadow = memory_own_page(memory, end)->shadow; at < end % PAGE_BYTES; at++)
    shadow[at] = CELL_ARBITRARY;
}

/* How many cells from the first are concrete, or are consecutive bytes of one term. */
static unsigned run_length(const Cell *cells, unsigned limit) {
  unsigned length = 1;
  if (cells[0] == CELL_ARBITRARY) return length;
  if (cells[0] != CELL_CONCRETE) limit = MIN(limit, WORD_BYTES - cell_byte(cells[0]));
  while (length < limit && cells[length] == (cells[0] == CELL_CONCRETE ? CELL_CONCRETE : cells[0] + length))
    length++;
  return length;
}

static Term run_term(const Memory *memory, uint64_t address, Cell first, unsigned length, uint64_t word) {
  Terms *terms = memory->terms;
  if (first == CELL_CONCRETE) return term_constant(terms, length * 8, word);
  if (first != CELL_ARBITRARY) return term_extract(terms, cell_term(first), cell_byte(first) * 8, length * 8);
  return term_read(terms, memory_mapping(memory, address)->arbitrary,
                   term_constant(terms, memory->address_width, address));
}

bool memory_load(const Memory *memory, uint64_t address, unsigned size, Value *value) {
  uint64_t word = 0;
  Cell cells[WORD_BYTES] = {0};
  if (!gather(memory, address, (uint8_t *)&word, cells, size)) return false;
  *value = value_word(word);
  if (cells[0] == CELL_CONCRETE && run_length(cells, size) == size) return true;
  Term whole = NO_TERM;
  for (unsigned at = 0, length; at < size; at += length) {
    length = run_length(cells + at, size - at);
    const Term part = run_term(memory, address + at, cells[at], length, word >> at * 8);
    whole = at ? term_concat(memory->terms, part, whole) : part;
  }
  if (!term_is_constant(memory->terms, whole, &value->word)) *value = (Value){word, whole};
  return true;
}

bool memory_is_concrete(const Memory *memory, uint64_t address, uint64_t size) {
  if (!memory_allows(memory, address, size, 0)) return false;
  for (size_t part; size; size -= part, address += part) {
    part = rest_of_page(address, size);
    const Page *page = memory_find_page(memory, address);
    for (size_t i = 0; i < (page && page->shadow ? part : 1); i++)
      if (cell_in(memory, page, address + i) != CELL_CONCRETE) return false;
  }
  return true;
}

typedef struct {
  uint8_t bytes[PAGE_BYTES];
  Cell cells[PAGE_BYTES];
} Contents;

static void copy_contents(const Memory *memory, uint64_t address, Contents *contents) {
  const Page *page = memory_find_page(memory, address);
  const bool shadowed = page && page->shadow;
  gather(memory, address, contents->bytes, shadowed ? NULL : contents->cells, PAGE_BYTES);
  if (shadowed) memcpy(contents->cells, page->shadow, sizeof contents->cells);
}

static bool differs(const Contents *a, const Contents *b, size_t at) {
  return a->cells[at] != b->cells[at] || (a->cells[at] == CELL_CONCRETE && a->bytes[at] != b->bytes[at]);
}

/* The size of the value that starts here: a term's if either side has one, else a guess from the alignment.
 */
static unsigned value_size(const Contents *a, const Contents *b, size_t at) {
  enum { INT_BYTES = 4 };
  const unsigned limit = MIN(WORD_BYTES, PAGE_BYTES - at);
  const unsigned ours = run_length(a->cells + at, limit), theirs = run_length(b->cells + at, limit);
  const bool our_term = a->cells[at] > CELL_ARBITRARY, their_term = b->cells[at] > CELL_ARBITRARY;
  if (our_term || their_term) return MAX(our_term ? ours : 1, their_term ? theirs : 1);
  const unsigned concrete = a->cells[at] == b->cells[at] ? MIN(ours, theirs) : MAX(ours, theirs);
  return MIN(concrete, INT_BYTES - at % INT_BYTES);
}

static void page_differences(const Memory *a, const Memory *b, uint64_t address,
                             void (*visit)(void *, uint64_t, unsigned), void *context) {
  enum { STRIDE = 64 };
  Contents ours, theirs;
  copy_contents(a, address, &ours);
  copy_contents(b, address, &theirs);
  for (size_t at = 0, size; at < PAGE_BYTES; at += size) {
    size = STRIDE;
    if (at % STRIDE == 0 && !memcmp(ours.bytes + at, theirs.bytes + at, STRIDE) &&
        !memcmp(ours.cells + at, theirs.cells + at, STRIDE * sizeof(Cell)))
      continue;
    size = value_size(&ours, &theirs, at);
    bool changed = false;
    for (size_t i = at; i < at + size; i++) changed |= differs(&ours, &theirs, i);
    if (changed) visit(context, address + at, size);
  }
}

void memory_differences(const Memory *a, const Memory *b,
                        void (*visit)(void *context, uint64_t address, unsigned size), void *context) {
  g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
  for (const PageEntry *entry = a->pages; entry < a->pages + a->page_capacity; entry++)
    if (entry->page && entry->page != memory_find_page(b, entry->address))
      g_array_append_val(addresses, entry->address);
  for (const PageEntry *entry = b->pages; entry < b->pages + b->page_capacity; entry++)
    if (entry->page && !memory_find_page(a, entry->address)) g_array_append_val(addresses, entry->address);
  for (size_t i = 0; i < addresses->len; i++)
    page_differences(a, b, g_array_index(addresses, uint64_t, i), visit, context);
}
