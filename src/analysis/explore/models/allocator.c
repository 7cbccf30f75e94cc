#include "analysis/explore/models/models_private.h"

static uint64_t size_argument(const LibraryCall *call, size_t position) {
  if (call->tracer) tracer_pin(call->tracer, call->site, call->arguments[position]);
  return call->arguments[position].word;
}

static bool allocate(LibraryCall *call, uint64_t size) {
  call->result = value_word(fence_allocate(call->fence, call->machine->memory, size, false));
  return call->result.word;
}

bool replace_malloc(LibraryCall *call) { return allocate(call, size_argument(call, 0)); }

bool replace_calloc(LibraryCall *call) {
  uint64_t size;
  return !__builtin_mul_overflow(size_argument(call, 0), size_argument(call, 1), &size) &&
         allocate(call, size);
}

bool replace_free(LibraryCall *call) {
  const uint64_t block = call->arguments[0].word;
  if (!fence_owns(call->fence, block)) return !block;
  call->misuse = fence_release(call->fence, call->machine->memory, block);
  return true;
}

static void copy(Memory *memory, uint64_t to, uint64_t from, uint64_t size) {
  if (memory_is_concrete(memory, from, size)) {
    g_autofree void *bytes = g_malloc(size);
    memory_read(memory, from, bytes, size);
    memory_write(memory, to, bytes, size);
    return;
  }
  Value byte;
  for (uint64_t i = 0; i < size && memory_load(memory, from + i, 1, &byte); i++)
    memory_store(memory, to + i, 1, byte);
}

bool replace_realloc(LibraryCall *call) {
  Memory *memory = call->machine->memory;
  const uint64_t block = call->arguments[0].word, size = size_argument(call, 1);
  if (!fence_owns(call->fence, block)) return !block && allocate(call, size);
  uint64_t before;
  call->misuse = fence_measure(call->fence, memory, block, &before);
  if (call->misuse) return true;
  if (size) call->result = value_word(fence_allocate(call->fence, memory, size, true));
  /* The real function would refuse an absurd size too. */
  call->lacks_room = size && !call->result.word && size <= word_mask(machine_width(call->machine)) / 2;
  if (size && !call->result.word) return true;
  copy(memory, call->result.word, block, MIN(size, before));
  return replace_free(call);
}

bool replace_usable_size(LibraryCall *call) {
  const uint64_t block = call->arguments[0].word;
  if (!fence_owns(call->fence, block)) return false;
  call->misuse = fence_measure(call->fence, call->machine->memory, block, &call->result.word);
  return true;
}
