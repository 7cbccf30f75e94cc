/* From nodes to steps: drops what is dead, and computes a register's last value in place where it can. */
#include "binary/lift/lifter_private.h"
#include <string.h>

typedef struct {
  uint16_t last_use; /* 0 if dead */
  Slot wish;         /* the register that takes it before the next exit */
  Slot location;
  uint16_t segment; /* how many exits follow it */
} Life;

typedef struct {
  Lifter *lifter;
  const NodeData *nodes;
  unsigned node_count;
  Slot next_slot;
  uint16_t holders[REGISTER_SLOTS]; /* the node that lives in each register */
  Life lives[MAX_NODES];
  Step steps[MAX_NODES + REGISTER_SLOTS];
} Emitter;

static bool is_effect(Node node) {
  return node->code == STEP_LOAD || node->code == STEP_STORE || node->code == STEP_FAULT ||
         node->code == STEP_EXIT || node->code == NODE_PUT;
}

static Life *life_of(Emitter *emitter, Node node) {
  while (node->code == NODE_ASSUMING) node = node->a;
  return &emitter->lives[node - emitter->nodes];
}

static void use(Emitter *emitter, Node node, unsigned user) {
  if (!node) return;
  Lifter *lifter = emitter->lifter;
  for (; node->code == NODE_ASSUMING; node = node->a)
    for (unsigned i = 0; i < lifter->block.context_count; i++)
      lifter->context_is_used[i] |= lifter->block.context_slots[i] == lifter->guest->flags;
  Life *life = life_of(emitter, node);
  if (!life->last_use) life->last_use = user;
}

/* Nothing after an exit that is always taken counts. */
static unsigned reachable_nodes(const Builder *builder) {
  unsigned count = 1;
  while (builder->nodes[count].code != STEP_EXIT || !is_constant(builder->nodes[count].a)) count++;
  return count + 1;
}

static void find_lives(Emitter *emitter) {
  unsigned segment = 0;
  for (unsigned i = emitter->node_count; --i;) {
    segment += emitter->nodes[i].code == STEP_EXIT;
    emitter->lives[i] = (Life){.wish = NO_SLOT, .segment = segment};
  }
  for (unsigned i = emitter->node_count; --i;) {
    const Node node = &emitter->nodes[i];
    if (!emitter->lives[i].last_use && !is_effect(node)) continue;
    use(emitter, node->a, i);
    use(emitter, node->b, i);
    use(emitter, node->c, i);
    if (node->code == NODE_PUT && life_of(emitter, node->a)->segment == emitter->lives[i].segment)
      life_of(emitter, node->a)->wish = node->value;
  }
}

static void place_inputs(Emitter *emitter, Arena *arena) {
  Block *block = &emitter->lifter->block;
  for (unsigned i = 1; i < emitter->node_count; i++)
    block->constant_count += emitter->lives[i].last_use && is_constant(&emitter->nodes[i]);
  uint64_t *constants = ARENA_NEW(arena, uint64_t, block->constant_count);
  block->constants = constants;
  for (unsigned i = 1; i < emitter->node_count; i++) {
    const Node node = &emitter->nodes[i];
    if (!emitter->lives[i].last_use) continue;
    if (is_constant(node)) {
      *constants++ = node->value;
      emitter->lives[i].location = emitter->next_slot++;
    } else if (node->code == NODE_REGISTER) {
      emitter->lives[i].location = node->value;
      emitter->holders[node->value] = i;
    }
  }
}

static Slot location_of(Emitter *emitter, Node node) { return node ? life_of(emitter, node)->location : 0; }

static void emit_step(Emitter *emitter, Step step) {
  Block *block = &emitter->lifter->block;
  if (block->step_count == G_N_ELEMENTS(emitter->steps)) unsupported(emitter->lifter);
  emitter->steps[block->step_count++] = step;
}

static void emit_move(Emitter *emitter, Slot target, Slot source, uint16_t offset) {
  const uint8_t width = emitter->lifter->word_width;
  emit_step(
      emitter,
      (Step){
          .code = STEP_MOVE, .width = width, .from = width, .target = target, .a = source, .offset = offset});
}

static bool is_free_after(const Emitter *emitter, Slot slot, unsigned index) {
  return !emitter->holders[slot] || emitter->lives[emitter->holders[slot]].last_use <= index;
}

static void emit_put(Emitter *emitter, unsigned index) {
  const Node node = &emitter->nodes[index];
  const Slot slot = node->value, source = location_of(emitter, node->a);
  if (source == slot) return;
  if (!is_free_after(emitter, slot, index)) {
    emitter->lives[emitter->holders[slot]].location = emitter->next_slot;
    emit_move(emitter, emitter->next_slot++, slot, node->offset);
  }
  emitter->holders[slot] = 0;
  emit_move(emitter, slot, source, node->offset);
}

static void emit_node(Emitter *emitter, unsigned index) {
  const Node node = &emitter->nodes[index];
  Life *life = &emitter->lives[index];
  Step step = {.code = node->code,
               .width = node->width,
               .from = node->from,
               .detail = node->detail,
               .a = location_of(emitter, node->a),
               .b = location_of(emitter, node->b),
               .c = location_of(emitter, node->c),
               .offset = node->offset};
  if (life->wish != NO_SLOT && is_free_after(emitter, life->wish, index)) {
    step.target = life->wish;
    emitter->holders[life->wish] = index;
  } else if (life->last_use || node->code == STEP_LOAD) {
    step.target = emitter->next_slot++;
  }
  life->location = step.target;
  emit_step(emitter, step);
}

static void drop_unused_context(Lifter *lifter) {
  Block *block = &lifter->block;
  unsigned kept = 0;
  for (unsigned i = 0; i < block->context_count; i++) {
    if (!lifter->context_is_used[i]) continue;
    block->context_slots[kept] = block->context_slots[i];
    block->context_values[kept++] = block->context_values[i];
  }
  block->context_count = kept;
}

const Block *lifter_emit(Lifter *lifter, Arena *arena) {
  Emitter emitter;
  emitter.lifter = lifter;
  emitter.nodes = lifter->builder.nodes;
  emitter.node_count = reachable_nodes(&lifter->builder);
  emitter.next_slot = REGISTER_SLOTS;
  memset(emitter.holders, 0, sizeof emitter.holders);

  find_lives(&emitter);
  place_inputs(&emitter, arena);
  for (unsigned i = 1; i < emitter.node_count; i++) {
    const Node node = &emitter.nodes[i];
    if (node->code == NODE_PUT)
      emit_put(&emitter, i);
    else if (is_effect(node) ||
             (emitter.lives[i].last_use && !is_constant(node) && node->code != NODE_REGISTER))
      emit_node(&emitter, i);
  }
  drop_unused_context(lifter);
  lifter->block.slot_count = emitter.next_slot;
  lifter->block.steps = arena_copy(arena, emitter.steps, lifter->block.step_count * sizeof(Step));
  return arena_copy(arena, &lifter->block, sizeof(Block));
}
