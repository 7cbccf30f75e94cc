/* Two functions that are the same code, wherever each was placed, are equal however long they loop.
 *
 * Both are walked in step. Their code is independent of its position, so each address of the program's own
 * starts as a constant in a block. Those may only be jumped to, be loaded from where both hold the same
 * constant bytes, or point into read-only data that is the same throughout. */
#include "analysis/compare/compare_private.h"
#include <string.h>

enum { MOST_BLOCKS = 4096, SIDES = 2 };

typedef struct {
  const World *worlds[SIDES];
  Machine *machines[SIDES]; /* with flags of no known kind, so that no branch is folded away */
  GHashTable *partners;     /* from the address of each of the first's blocks to the second's */
  GQueue pending;
  bool has_data_pointer, jumps_indirectly; /* together they could be a table of jumps */
} Walk;

static bool pair_up(Walk *walk, const uint64_t addresses[SIDES]) {
  void *key = GSIZE_TO_POINTER(addresses[0]), *known;
  if (g_hash_table_lookup_extended(walk->partners, key, NULL, &known))
    return GPOINTER_TO_SIZE(known) == addresses[1];
  g_hash_table_insert(walk->partners, key, GSIZE_TO_POINTER(addresses[1]));
  g_queue_push_tail(&walk->pending, key);
  return g_hash_table_size(walk->partners) <= MOST_BLOCKS;
}

static bool hold_the_same(const Walk *walk, const uint64_t addresses[SIDES], size_t size) {
  g_autofree uint8_t *bytes = g_malloc(SIDES * size);
  for (size_t side = 0; side < SIDES; side++) {
    Memory *memory = walk->machines[side]->memory;
    if (memory_allows(memory, addresses[side], 1, MAY_WRITE) ||
        !memory_read(memory, addresses[side], bytes + side * size, size))
      return false;
  }
  return !memcmp(bytes, bytes + size, size);
}

/* The loader puts no address into .rodata, and a pointer into it stays there. */
static bool point_into_the_same_data(const Walk *walk, const uint64_t addresses[SIDES]) {
  uint64_t starts[SIDES], sizes[SIDES];
  for (size_t side = 0; side < SIDES; side++) {
    uint64_t own;
    GElf_Shdr section;
    const Image *image = process_image_at(walk->worlds[side]->process, addresses[side], &own);
    if (!image || !image_section(image, ".rodata", &section) || own - section.sh_addr >= section.sh_size)
      return false;
    starts[side] = addresses[side] - (own - section.sh_addr);
    sizes[side] = section.sh_size;
  }
  return addresses[0] - starts[0] == addresses[1] - starts[1] && sizes[0] == sizes[1] &&
         hold_the_same(walk, starts, sizes[0]);
}

static bool is_own(const Walk *walk, const uint64_t values[SIDES]) {
  return extents_find(walk->worlds[0]->reserved, values[0]) ||
         extents_find(walk->worlds[1]->reserved, values[1]);
}

static bool load_the_same(const Walk *walk, const uint64_t addresses[SIDES], size_t size) {
  uint64_t value = 0;
  return hold_the_same(walk, addresses, size) &&
         memory_read(walk->machines[0]->memory, addresses[0], &value, size) &&
         !is_own(walk, (uint64_t[]){value, value});
}

static bool ends_in_call(const Block *block) {
  for (size_t i = 0; i < block->step_count; i++)
    if (block->steps[i].code == STEP_EXIT && block->steps[i].detail == JUMP_CALL) return true;
  return false;
}

typedef enum { OPERAND_A, OPERAND_B, OPERAND_C } Operand;

static Slot operand_of(const Step *step, Operand operand) {
  return (Slot[]){step->a, step->b, step->c}[operand];
}

static bool operands_agree(Walk *walk, const Block *const blocks[SIDES], size_t position, Operand operand) {
  const Step *step = &blocks[0]->steps[position];
  const Slot slot = operand_of(step, operand);
  const bool is_target = step->code == STEP_EXIT && operand == OPERAND_B;
  if (slot != operand_of(&blocks[1]->steps[position], operand) ||
      slot == walk->machines[0]->arch->thread_pointer)
    return false;
  if (!block_is_constant(blocks[0], slot)) {
    walk->jumps_indirectly |= is_target && step->detail != JUMP_RETURN;
    return true;
  }
  const uint64_t values[SIDES] = {blocks[0]->constants[slot - REGISTER_SLOTS],
                                  blocks[1]->constants[slot - REGISTER_SLOTS]};
  if (is_target) return step->detail != JUMP_SYSCALL && pair_up(walk, values);
  if (!is_own(walk, values)) return values[0] == values[1];
  if (step->code == STEP_LOAD && operand == OPERAND_A) return load_the_same(walk, values, step->width / 8);
  if (ends_in_call(blocks[0]) && values[0] == blocks[0]->address + blocks[0]->size)
    return values[1] == blocks[1]->address + blocks[1]->size;
  walk->has_data_pointer = true;
  return point_into_the_same_data(walk, values);
}

static bool steps_agree(Walk *walk, const Block *const blocks[SIDES], size_t position) {
  const Step *a = &blocks[0]->steps[position], *b = &blocks[1]->steps[position];
  return a->code == b->code && a->width == b->width && a->from == b->from && a->detail == b->detail &&
         a->target == b->target && a->offset == b->offset &&
         (a->code != STEP_FAULT || a->detail != FAULT_UNSUPPORTED) &&
         operands_agree(walk, blocks, position, OPERAND_A) &&
         operands_agree(walk, blocks, position, OPERAND_B) &&
         operands_agree(walk, blocks, position, OPERAND_C);
}

/* The next block could start under a Thumb IT instruction, and would be lifted without its condition. */
static bool may_leave_context(const Walk *walk, const Block *block) {
  size_t exits = 0;
  for (size_t i = 0; i < block->step_count; i++) exits += block->steps[i].code == STEP_EXIT;
  const Slot next = block->steps[block->step_count - 1].b;
  return walk->machines[0]->arch->processor == PROCESSOR_ARM && exits == 1 &&
         block_is_constant(block, next) &&
         block->constants[next - REGISTER_SLOTS] == block->address + block->size;
}

static bool blocks_agree(Walk *walk, void *first) {
  const uint64_t addresses[SIDES] = {GPOINTER_TO_SIZE(first),
                                     GPOINTER_TO_SIZE(g_hash_table_lookup(walk->partners, first))};
  const Block *blocks[SIDES];
  for (size_t side = 0; side < SIDES; side++) {
    const World *world = walk->worlds[side];
    blocks[side] =
        executor_block(process_executor(world->process), walk->machines[side], addresses[side], SIZE_MAX);
    if (!blocks[side] || world_has_stand_in(world, addresses[side]) ||
        memory_allows(walk->machines[side]->memory, addresses[side], 1, MAY_WRITE))
      return false;
  }
  if (blocks[0]->size != blocks[1]->size || blocks[0]->step_count != blocks[1]->step_count ||
      blocks[0]->constant_count != blocks[1]->constant_count || may_leave_context(walk, blocks[0]))
    return false;
  for (size_t i = 0; i < blocks[0]->step_count; i++)
    if (!steps_agree(walk, blocks, i)) return false;
  return !ends_in_call(blocks[0]) ||
         pair_up(walk, (uint64_t[]){addresses[0] + blocks[0]->size, addresses[1] + blocks[1]->size});
}

/* A set-up's handle is an address of the program's own that no block shows. */
static bool is_self_contained(const Call *call) {
  const Contract *contract = call->function.contract;
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (!term_same(call->arguments[i], contract->parameters[i].value)) return false;
  return !contract->global_count &&
         (process_file(call->subject->process)->kind == IMAGE_LIBRARY || call->function.symbol.address >> 32);
}

bool calls_are_identical(const Call *reference, const Call *other) {
  g_autoptr(Machine) first = machine_fork(reference->start->machine),
                     second = machine_fork(other->start->machine);
  if (first->arch != second->arch || !is_self_contained(reference) || !is_self_contained(other)) return false;
  first->arch->loosen_flags(first->words);
  second->arch->loosen_flags(second->words);
  g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
  Walk walk = {{reference->world, other->world}, {first, second}, partners, G_QUEUE_INIT, false, false};
  bool agrees =
      pair_up(&walk, (uint64_t[]){reference->function.symbol.address, other->function.symbol.address});
  while (agrees && walk.pending.length) agrees = blocks_agree(&walk, g_queue_pop_head(&walk.pending));
  g_queue_clear(&walk.pending);
  return agrees && !(walk.has_data_pointer && walk.jumps_indirectly);
}
