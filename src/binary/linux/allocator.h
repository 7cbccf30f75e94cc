/* Where a process's allocator is entered. */
#pragma once
#include "binary/linux/process.h"

typedef enum {
  ALLOCATOR_MALLOC,
  ALLOCATOR_CALLOC,
  ALLOCATOR_REALLOC,
  ALLOCATOR_FREE,
  ALLOCATOR_ALIGNED_ALLOC,
  ALLOCATOR_POSIX_MEMALIGN,
  ALLOCATOR_USABLE_SIZE,
} AllocatorService;

typedef struct {
  AllocatorService service;
  uint64_t address;
  size_t skipped; /* how many arguments come before the standard ones */
} AllocatorEntry;

/* The caller frees the array. */
GArray *allocator_entries(Process *process);
