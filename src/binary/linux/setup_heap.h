/* The blocks that a set-up allocates. They lie apart in a mapping of their own, so that a later access can be
 * checked against them. */
#pragma once
#include "binary/linux/process.h"

/* A block owns the addresses from this far before it up to the next block's. */
enum { SETUP_BLOCK_MARGIN = 256 };

typedef struct {
  uint64_t address, size;
} SetupBlock;

typedef struct {
  uint64_t start, end; /* equal if the set-up allocated nothing */
  GArray *blocks;      /* SetupBlock, ascending, the freed ones too */
} SetupHeap;

const SetupHeap *process_setup_heap(const Process *process);

/* The block that owns the address, or NULL if that is outside the heap. */
const SetupBlock *setup_heap_block(const SetupHeap *heap, uint64_t address);

/* The byte that is 1 once the block is freed. Being in memory, it is forked, merged and stored with a state.
 */
static inline uint64_t setup_block_flag(const SetupBlock *block) {
  return block->address - SETUP_BLOCK_MARGIN;
}

/* "setup_block_2+0x8", or NULL if the address is outside the heap. */
char *setup_heap_describe(const SetupHeap *heap, uint64_t address);
