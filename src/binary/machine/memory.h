/* An address space of copy-on-write pages, each with a symbolic shadow that is made on demand. */
#pragma once
#include "binary/machine/value.h"

enum { PAGE_BYTES = 4096 };

typedef enum {
  MAY_READ = 1,
  MAY_WRITE = 2,
  MAY_EXECUTE = 4, /* as in mmap */
  WATCHED = 8,     /* the executor leaves every access to its observer */
} Permission;

typedef struct {
  uint64_t start, end; /* page-aligned */
  unsigned permissions;
  const char *name; /* interned, or NULL */

  /* What a page holds until it is written: the bytes of `file` from `offset`, and zeros after them;
   * or else, if `arbitrary` is set, that array's; or else zeros. */
  GBytes *file;
  uint64_t offset;
  Array arbitrary;
} Mapping;

typedef struct Memory Memory;

Memory *memory_new(Terms *terms, unsigned address_width);
Memory *memory_fork(Memory *memory);
void memory_free(Memory *memory);

/* Replaces whatever was there, and takes its own reference to the file. */
void memory_map(Memory *memory, const Mapping *mapping);
void memory_unmap(Memory *memory, uint64_t start, uint64_t end);

/* False, and no change, unless the whole range is mapped. */
bool memory_protect(Memory *memory, uint64_t start, uint64_t end, unsigned permissions);

/* These live until the mappings change. The list is in ascending order. */
const Mapping *memory_mapping(const Memory *memory, uint64_t address);
const Mapping *memory_mappings(const Memory *memory, size_t *count);

/* Whether every byte is mapped with all of these permissions. */
bool memory_allows(const Memory *memory, uint64_t address, uint64_t size, unsigned permissions);

/* The rest ignore permissions, and are false, with no effect, if a byte is not mapped.
 * memory_read gives the words of symbolic bytes, and memory_write makes bytes concrete. */
bool memory_read(const Memory *memory, uint64_t address, void *bytes, size_t size);
bool memory_write(Memory *memory, uint64_t address, const void *bytes, size_t size);

/* One to eight bytes, little-endian. */
bool memory_load(const Memory *memory, uint64_t address, unsigned size, Value *value);
bool memory_store(Memory *memory, uint64_t address, unsigned size, Value value);

/* Makes the bytes from the page-aligned `start` to `end`, in an arbitrary mapping, that array's again. */
void memory_forget(Memory *memory, uint64_t start, uint64_t end);

bool memory_is_concrete(const Memory *memory, uint64_t address, uint64_t size);

/* Whether two memories have the same mappings, as merging needs. */
bool memory_same_layout(const Memory *a, const Memory *b);

/* Calls `visit` on each run of at most eight bytes in which memories of one layout may differ, with
 * stored values kept whole where possible. `visit` may store to that run. */
void memory_differences(const Memory *a, const Memory *b,
                        void (*visit)(void *context, uint64_t address, unsigned size), void *context);
