/* The executor's cache of lifted blocks. */
#include "binary/lift/lift.h"
#include "binary/machine/executor_private.h"
#include <string.h>

Executor *executor_new(G_GNUC_UNUSED const Arch *arch) {
  Executor *executor = g_new0(Executor, 1);
  executor->arena = arena_new();
  executor->blocks = g_hash_table_new(NULL, NULL);
  executor->hooks = g_hash_table_new(NULL, NULL);
  return executor;
}

void executor_free(Executor *executor) {
  if (!executor) return;
  g_hash_table_unref(executor->blocks);
  g_hash_table_unref(executor->hooks);
  arena_free(executor->arena);
  g_free(executor);
}

void executor_hook(Executor *executor, uint64_t address) {
  g_hash_table_add(executor->hooks, GSIZE_TO_POINTER(address));
  *recent_block(executor, address) = NULL;
}

void executor_unhook(Executor *executor, uint64_t address) {
  g_hash_table_remove(executor->hooks, GSIZE_TO_POINTER(address));
}

bool executor_has_block(const Executor *executor, uint64_t address) {
  return g_hash_table_contains(executor->blocks, GSIZE_TO_POINTER(address));
}

/* Fills the window, and returns how many of its bytes are executable. */
static size_t fetch(const Machine *machine, uint64_t address, uint8_t window[LIFT_WINDOW]) {
  const uint64_t start = machine_code_address(machine, address);
  size_t size = LIFT_WINDOW;
  if (!memory_allows(machine->memory, start, size, MAY_EXECUTE))
    size = MIN(size, PAGE_BYTES - start % PAGE_BYTES);
  if (!memory_allows(machine->memory, start, size, MAY_EXECUTE)) return 0;
  memset(window + size, 0, LIFT_WINDOW - size);
  memory_read(machine->memory, start, window, size);
  return size;
}

static void note_register(Lifted *lifted, Slot slot) {
  if (slot < REGISTER_SLOTS) lifted->touched[slot / 64] |= (uint64_t)1 << slot % 64;
}

static Lifted *lift(Executor *executor, const LiftRequest *request) {
  Lifted *lifted = ARENA_NEW(executor->arena, Lifted, 1);
  const Block *block = lift_block(request, executor->arena);
  lifted->block = *block;
  lifted->threads = threads_new(executor, block);
  lifted->limit = request->limit;
  lifted->bytes = arena_copy(executor->arena, request->bytes, MIN(MAX(block->size, 1), LIFT_WINDOW));
  for (const Step *step = block->steps; step < block->steps + block->step_count; step++) {
    const Slot slots[] = {step->target, step->a, step->b, step->c};
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) note_register(lifted, slots[i]);
  }
  for (unsigned i = 0; i < block->context_count; i++) note_register(lifted, block->context_slots[i]);
  lifted->next = g_hash_table_lookup(executor->blocks, GSIZE_TO_POINTER(block->address));
  g_hash_table_insert(executor->blocks, GSIZE_TO_POINTER(block->address), lifted);
  return lifted;
}

static Lifted *find_or_lift(Executor *executor, const Machine *machine, const uint64_t *registers,
                            uint64_t address, size_t limit) {
  Lifted *const first = g_hash_table_lookup(executor->blocks, GSIZE_TO_POINTER(address));
  for (Lifted *lifted = first; lifted; lifted = lifted->next)
    if (lifted->limit == limit && lifted->code_version == machine->memory->code_version &&
        block_fits_context(&lifted->block, registers))
      return lifted;

  uint8_t window[LIFT_WINDOW];
  const size_t size = fetch(machine, address, window);
  if (!size) return NULL;
  for (Lifted *lifted = first; lifted; lifted = lifted->next)
    if (lifted->limit == limit && block_fits_context(&lifted->block, registers) &&
        lifted->block.size <= size && !memcmp(lifted->bytes, window, MAX(lifted->block.size, 1)))
      return lifted;
  return lift(executor, &(LiftRequest){.arch = machine->arch,
                                       .address = address,
                                       .bytes = window,
                                       .size = size,
                                       .limit = limit,
                                       .registers = registers});
}

const Lifted *executor_find(Executor *executor, const Machine *machine, const uint64_t *registers,
                            uint64_t address, size_t limit) {
  Lifted *lifted = find_or_lift(executor, machine, registers, address, MIN(limit, LIFT_WINDOW));
  if (!lifted) return NULL;
  lifted->code_version = machine->memory->code_version;
  if (limit >= LIFT_WINDOW && !g_hash_table_contains(executor->hooks, GSIZE_TO_POINTER(address)))
    *recent_block(executor, address) = lifted;
  return lifted;
}

const Block *executor_block(Executor *executor, const Machine *machine, uint64_t address, size_t limit) {
  const Lifted *lifted = executor_find(executor, machine, machine->words, address, limit);
  return lifted ? &lifted->block : NULL;
}
