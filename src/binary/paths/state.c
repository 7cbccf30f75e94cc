#include "binary/paths/paths_private.h"

State *state_new(World *world) {
  State *state = g_new(State, 1);
  *state = (State){.world = world,
                   .machine = machine_fork(process_machine(world->process)),
                   .allocations = g_array_new(false, false, sizeof(Allocation)),
                   .marks = g_array_new(false, false, sizeof(Mark)),
                   .drawn = world_address(world, 0)};
  memory_map(state->machine->memory, &(Mapping){.start = world->heap.start,
                                                .end = world->heap.end,
                                                .permissions = MAY_READ | MAY_WRITE,
                                                .arbitrary = world->heap_contents});
  state->heap_peak = world_address(world, 0);
  state->uncounted = term_constant(world->terms, 64, 0);
  return state;
}

State *state_fork(const State *state) {
  State *fork = g_memdup2(state, sizeof *state);
  fork->machine = machine_fork(state->machine);
  fork->allocations = g_array_copy(state->allocations);
  fork->marks = g_array_copy(state->marks);
  return fork;
}

void state_free(State *state) {
  if (!state) return;
  machine_free(state->machine);
  g_array_unref(state->allocations);
  g_array_unref(state->marks);
  g_free(state);
}

void state_assume(State *state, Term condition) {
  if (!term_is_true(state->world->terms, condition))
    state->path = path_and(state->world->solver, state->path, condition);
}

Term state_word_argument(const State *state, size_t position) {
  return value_term(state->world->terms, machine_argument(state->machine, position), state->world->width);
}

Term state_draw(State *state, unsigned size) {
  Terms *terms = state->world->terms;
  Term value = NO_TERM;
  for (unsigned i = 0; i < size; i++) {
    const Term byte = term_read(terms, state->world->fresh, term_with(terms, OP_ADD, state->drawn, i));
    value = i ? term_concat(terms, byte, value) : byte;
  }
  state->drawn = term_with(terms, OP_ADD, state->drawn, size);
  return value;
}

void state_fill(State *state, Term base, Term size, Term offset, Term byte) {
  state->writes = log_add(state->world, state->writes,
                          (Write){.kind = WRITE_RANGE,
                                  .region = NO_REGION,
                                  .guard = term_truth(state->world->terms, true),
                                  .address = base,
                                  .size = size,
                                  .offset = offset,
                                  .value = byte});
}

void state_share(State *state, Extent global) {
  enum { FEW_BYTES = 256 };
  World *world = state->world;
  Terms *terms = world->terms;
  const Window whole = {global.start, global.end - 1, 1};
  if (global.end - global.start > FEW_BYTES) {
    const Term offset = term_variable(terms, world->width, "offset");
    state_fill(state, world_address(world, global.start), world_address(world, global.end - global.start),
               offset, window_read(state, whole, term_with(terms, OP_ADD, offset, global.start), 1));
  } else {
    for (uint64_t at = global.start; at < global.end; at++)
      state_assume(state, term_equal(terms, term_read(terms, world->memory, world_address(world, at)),
                                     window_read(state, (Window){at, at, 1}, NO_TERM, 1)));
  }
  g_array_append_val(world->shared, global);
}

Term state_instructions(const State *state) {
  return term_with(state->world->terms, OP_ADD, state->uncounted, state->machine->instructions);
}
