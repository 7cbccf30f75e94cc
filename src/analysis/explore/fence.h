/* A heap that exposes misuse. Each block ends at an unmapped page, but for its alignment, and is unmapped
 * when freed. The bytes around it hold a pattern that is checked when it is freed and when the program ends.
 */
#pragma once
#include "binary/machine/machine.h"

typedef struct Fence Fence;

Fence *fence_new(const Arch *arch);
void fence_free(Fence *fence);
void fence_begin_run(Fence *fence);

/* Zeroed; or 0 if the block is too large, or the blocks too many, and is better left to the program's own
 * allocator. The limits are wider for one that `must` be ours. */
uint64_t fence_allocate(Fence *fence, Memory *memory, uint64_t size, bool must);

bool fence_owns(const Fence *fence, uint64_t address);

/* Each of these returns NULL, or the misuse that it finds, as a predicate: "frees a block twice". */
const char *fence_measure(const Fence *fence, const Memory *memory, uint64_t address, uint64_t *size);
const char *fence_release(Fence *fence, Memory *memory, uint64_t address);
const char *fence_check_all(const Fence *fence, const Memory *memory);
const char *fence_explain_fault(const Fence *fence, uint64_t address, bool is_write);
