/* The allocator that serves a set-up. No address is used twice. */
#include "base/containers.h"
#include "binary/linux/allocator.h"
#include "binary/linux/process_private.h"
#include <inttypes.h>

enum { GUARD_BYTES = 1 << 20, HEAP_BYTES = 32 << 20 };

typedef struct {
  SetupHeap *heap;
  Machine *machine;
  GArray *entries; /* AllocatorEntry */
  uint64_t used;   /* the end of the last block's margin */
} Serving;

const SetupHeap *process_setup_heap(const Process *process) { return &process->setup_heap; }

const SetupBlock *setup_heap_block(const SetupHeap *heap, uint64_t address) {
  if (address < heap->start || address >= heap->end || !heap->blocks->len) return NULL;
  const SetupBlock *blocks = (const SetupBlock *)heap->blocks->data;
  size_t low = 0, high = heap->blocks->len;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    *(blocks[middle].address - SETUP_BLOCK_MARGIN <= address ? &low : &high) = middle;
  }
  return &blocks[low];
}

char *setup_heap_describe(const SetupHeap *heap, uint64_t address) {
  const SetupBlock *block = setup_heap_block(heap, address);
  if (!block) return NULL;
  const size_t number = (size_t)(block - (const SetupBlock *)heap->blocks->data) + 1;
  if (address == setup_block_flag(block)) return g_strdup_printf("the allocation of setup_block_%zu", number);
  if (address == block->address) return g_strdup_printf("setup_block_%zu", number);
  const bool is_before = address < block->address;
  return g_strdup_printf("setup_block_%zu%c0x%" PRIx64, number, is_before ? '-' : '+',
                         is_before ? block->address - address : address - block->address);
}

/* 0 if there is no room, or the alignment is no power of two. */
static uint64_t allocate(Serving *serving, uint64_t size, uint64_t alignment) {
  if (size > HEAP_BYTES || alignment > HEAP_BYTES || alignment & (alignment - 1)) return 0;
  alignment = MAX(alignment, 2 * (uint64_t)serving->machine->arch->word_size);
  const SetupBlock block = {align_up(serving->used + SETUP_BLOCK_MARGIN, alignment), size};
  if (block.address + size + SETUP_BLOCK_MARGIN > serving->heap->end) return 0;
  serving->used = block.address + size + SETUP_BLOCK_MARGIN;
  g_array_append_val(serving->heap->blocks, block);
  return block.address;
}

static Interception give(const Serving *serving, uint64_t result) {
  machine_return(serving->machine, value_word(result));
  return INTERCEPTION_RETURNED;
}

static Interception give_new(Serving *serving, uint64_t size, uint64_t alignment) {
  const uint64_t address = allocate(serving, size, alignment);
  return address ? give(serving, address) : INTERCEPTION_DECLINED;
}

static Interception serve_posix_memalign(Serving *serving, const uint64_t *arguments) {
  const unsigned word = serving->machine->arch->word_size;
  Memory *memory = serving->machine->memory;
  const bool is_valid = arguments[1] >= word && memory_allows(memory, arguments[0], word, MAY_WRITE);
  const uint64_t address = is_valid ? allocate(serving, arguments[2], arguments[1]) : 0;
  if (!address) return INTERCEPTION_DECLINED;
  memory_store(memory, arguments[0], word, value_word(address));
  return give(serving, 0);
}

static void release(const Serving *serving, SetupBlock block) {
  memory_store(serving->machine->memory, setup_block_flag(&block), 1, value_word(1));
}

static Interception serve_realloc(Serving *serving, SetupBlock old, uint64_t size, GError **error) {
  if (!size) {
    error_set(error, "reallocates to size 0, on which C libraries differ");
    return INTERCEPTION_FAILED;
  }
  const uint64_t address = allocate(serving, size, 1), kept = MIN(size, old.size);
  if (!address) {
    error_set(error, "reallocates a block past the limit of %d MiB in all", HEAP_BYTES >> 20);
    return INTERCEPTION_FAILED;
  }
  g_autofree void *bytes = g_malloc(kept);
  memory_read(serving->machine->memory, old.address, bytes, kept);
  memory_write(serving->machine->memory, address, bytes, kept);
  release(serving, old);
  return give(serving, address);
}

/* Blocks that lie elsewhere are the real allocator's. */
static Interception serve_block(Serving *serving, AllocatorService service, const uint64_t *arguments,
                                GError **error) {
  if (!arguments[0])
    return service == ALLOCATOR_REALLOC ? give_new(serving, arguments[1], 1) : give(serving, 0);
  const SetupBlock *block = setup_heap_block(serving->heap, arguments[0]);
  if (!block) return INTERCEPTION_DECLINED;
  Value is_freed;
  memory_load(serving->machine->memory, setup_block_flag(block), 1, &is_freed);
  if (block->address != arguments[0] || is_freed.word) {
    error_set(error, "gives the allocator %s",
              is_freed.word ? "a block that it has freed" : "a pointer that was not allocated");
    return INTERCEPTION_FAILED;
  }
  if (service == ALLOCATOR_REALLOC) return serve_realloc(serving, *block, arguments[1], error);
  if (service == ALLOCATOR_FREE) release(serving, *block);
  return give(serving, block->size);
}

static Interception serve(void *context, GError **error) {
  Serving *serving = context;
  const AllocatorEntry *entry = (const AllocatorEntry *)serving->entries->data;
  while (entry->address != serving->machine->pc) entry++;
  uint64_t arguments[3], size;
  for (size_t i = 0; i < G_N_ELEMENTS(arguments); i++)
    arguments[i] = machine_argument(serving->machine, entry->skipped + i).word;
  switch (entry->service) {
  case ALLOCATOR_MALLOC: return give_new(serving, arguments[0], 1);
  case ALLOCATOR_CALLOC:
    return __builtin_mul_overflow(arguments[0], arguments[1], &size) ? INTERCEPTION_DECLINED
                                                                     : give_new(serving, size, 1);
  case ALLOCATOR_ALIGNED_ALLOC: return give_new(serving, arguments[1], arguments[0]);
  case ALLOCATOR_POSIX_MEMALIGN: return serve_posix_memalign(serving, arguments);
  default: return serve_block(serving, entry->service, arguments, error);
  }
}

bool setup_heap_call(Process *process, uint64_t function, GError **error) {
  Program *program = process->program;
  Machine *machine = program->machine;
  SetupHeap *heap = &process->setup_heap;
  heap->start =
      memory_mapping(machine->memory, machine->words[machine->arch->stack_pointer])->end + GUARD_BYTES;
  heap->end = heap->start + HEAP_BYTES;
  memory_map(machine->memory,
             &(Mapping){.start = heap->start, .end = heap->end, .permissions = MAY_READ | MAY_WRITE});

  g_autoptr(GArray) entries = allocator_entries(process);
  Serving serving = {heap, machine, entries, heap->start};
  FOR_EACH (const AllocatorEntry, entry, entries) executor_hook(program->executor, entry->address);
  program->interceptor = (Interceptor){serve, &serving};
  const bool returned = process_call(process, machine, function, NULL, 0, NULL, error);
  program->interceptor = (Interceptor){0};
  FOR_EACH (const AllocatorEntry, entry, entries) executor_unhook(program->executor, entry->address);

  memory_unmap(machine->memory, page_end(serving.used), heap->end);
  heap->end = page_end(serving.used);
  return returned;
}
