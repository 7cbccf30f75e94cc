#include "analysis/explore/fence.h"
#include "binary/image/image.h"
#include <string.h>

enum { ALIGNMENT = 16, PATTERN = 0xa5, LARGEST_BLOCK = 4 << 20, LIVE_LIMIT = 2048, REGION_BYTES = 1 << 29 };

typedef struct {
  uint64_t address, size;
  bool is_freed;
} Allocation;

struct Fence {
  uint64_t start, next;
  GArray *blocks; /* ascending, since no address is used twice */
  size_t live;
};

Fence *fence_new(const Arch *arch) {
  const uint64_t start = arch->word_size == 8 ? UINT64_C(0x600000000000) : 0x90000000;
  return g_memdup2(&(Fence){start, start, g_array_new(false, false, sizeof(Allocation)), 0}, sizeof(Fence));
}

void fence_free(Fence *fence) {
  if (fence) g_array_unref(fence->blocks);
  g_free(fence);
}

void fence_begin_run(Fence *fence) {
  fence->next = fence->start;
  fence->live = 0;
  g_array_set_size(fence->blocks, 0);
}

static uint64_t aligned(uint64_t size) { return align_up(size, ALIGNMENT); }
static uint64_t start_of(const Allocation *block) { return page_start(block->address - ALIGNMENT); }
static uint64_t end_of(const Allocation *block) { return block->address + aligned(block->size); }

uint64_t fence_allocate(Fence *fence, Memory *memory, uint64_t size, bool must) {
  if (size > (must ? REGION_BYTES : LARGEST_BLOCK) || (!must && fence->live >= LIVE_LIMIT)) return 0;
  const uint64_t end = page_end(fence->next + ALIGNMENT + aligned(size));
  if (end - fence->start > (must ? REGION_BYTES : REGION_BYTES / 2)) return 0;
  const Allocation block = {end - aligned(size), size, false};
  memory_map(memory, &(Mapping){.start = fence->next, .end = end, .permissions = MAY_READ | MAY_WRITE});
  uint8_t pattern[ALIGNMENT];
  memset(pattern, PATTERN, sizeof pattern);
  memory_write(memory, block.address - ALIGNMENT, pattern, ALIGNMENT);
  memory_write(memory, block.address + size, pattern, aligned(size) - size);
  g_array_append_val(fence->blocks, block);
  fence->next = end + PAGE_BYTES;
  fence->live++;
  return block.address;
}

bool fence_owns(const Fence *fence, uint64_t address) {
  return address - fence->start < fence->next - fence->start;
}

static int compare_with_block(const void *address, const void *block) {
  const uint64_t wanted = *(const uint64_t *)address;
  return wanted < start_of(block) ? -1 : wanted >= end_of(block) + PAGE_BYTES;
}

/* The block in whose pages, or in the page after which, an address of ours lies. */
static Allocation *block_at(const Fence *fence, uint64_t address) {
  return bsearch(&address, fence->blocks->data, fence->blocks->len, sizeof(Allocation), compare_with_block);
}

static bool holds_pattern(const Memory *memory, uint64_t address, size_t size) {
  uint8_t bytes[ALIGNMENT];
  if (!memory_read(memory, address, bytes, size)) return true;
  while (size && bytes[size - 1] == PATTERN) size--;
  return !size;
}

static const char *check_block(const Allocation *block, const Memory *memory) {
  if (!holds_pattern(memory, block->address - ALIGNMENT, ALIGNMENT))
    return "has written before the start of a heap block";
  return holds_pattern(memory, block->address + block->size, aligned(block->size) - block->size)
             ? NULL
             : "has written past the end of a heap block";
}

const char *fence_measure(const Fence *fence, const Memory *memory, uint64_t address, uint64_t *size) {
  const Allocation *block = block_at(fence, address);
  *size = block->size;
  if (block->address != address) return "frees an address within a heap block";
  return block->is_freed ? "frees a heap block twice" : check_block(block, memory);
}

const char *fence_release(Fence *fence, Memory *memory, uint64_t address) {
  uint64_t size;
  const char *misuse = fence_measure(fence, memory, address, &size);
  if (misuse) return misuse;
  Allocation *block = block_at(fence, address);
  memory_unmap(memory, start_of(block), end_of(block));
  block->is_freed = true;
  fence->live--;
  return NULL;
}

const char *fence_check_all(const Fence *fence, const Memory *memory) {
  const char *misuse = NULL;
  for (guint i = 0; i < fence->blocks->len && !misuse; i++) {
    const Allocation *block = &g_array_index(fence->blocks, Allocation, i);
    if (!block->is_freed) misuse = check_block(block, memory);
  }
  return misuse;
}

const char *fence_explain_fault(const Fence *fence, uint64_t address, bool is_write) {
  if (!fence_owns(fence, address)) return NULL;
  if (block_at(fence, address)->is_freed)
    return is_write ? "writes a freed heap block" : "reads a freed heap block";
  return is_write ? "writes past the end of a heap block" : "reads past the end of a heap block";
}
