/* Where a state is, in calls and loop iterations. Running the earliest state first makes paths meet. */
#include "binary/paths/paths_private.h"

static Flow *flow_at(const State *state, uint64_t entry) {
  const World *world = state->world;
  Flow *flow = g_hash_table_lookup(world->flows, GSIZE_TO_POINTER(entry));
  if (flow) return flow;
  flow = flow_new(process_executor(world->process), state->machine, entry);
  g_hash_table_insert(world->flows, GSIZE_TO_POINTER(entry), flow);
  return flow;
}

/* The position of the first loop mark of the latest call. */
static size_t first_loop(const State *state) {
  size_t position = state->marks->len - 1;
  while (position && state_mark(state, position - 1)->is_loop) position--;
  return position;
}

/* Makes the marks from `position` those of the head and the loops around it, and returns the position after
 * them. */
static size_t enter_loops(State *state, size_t position, Flow *flow, Node *head) {
  if (!head) return position;
  position = enter_loops(state, position, flow, head->outer);
  if (position < state->marks->len && state_mark(state, position)->node == head) return position + 1;
  g_array_set_size(state->marks, position);
  const Mark loop = {.flow = flow, .node = head, .is_loop = true, .forks = state->forks};
  g_array_append_val(state->marks, loop);
  return position + 1;
}

static bool move_to(State *state, Node *node) {
  Mark site = *state_site(state);
  const size_t first = first_loop(state);
  g_array_set_size(state->marks, state->marks->len - 1);
  bool comes_round = false;
  for (size_t i = first; i < state->marks->len; i++)
    comes_round |= state_mark(state, i)->node == node && node->loop == node;
  g_array_set_size(state->marks, enter_loops(state, first, site.flow, node->loop));
  site.node = node;
  g_array_append_val(state->marks, site);
  if (!comes_round) return false;
  Mark *loop = state_site(state) - 1;
  loop->iteration++;
  loop->unwindings += loop->may_end;
  loop->forked_iterations += loop->forks != state->forks;
  loop->may_end = false;
  loop->forks = state->forks;
  return true;
}

void position_call(State *state, uint64_t return_address) {
  const Machine *machine = state->machine;
  Flow *flow = flow_at(state, machine->pc);
  const Mark site = {.flow = flow,
                     .node = flow->entry,
                     .return_address = return_address,
                     .forks = state->forks,
                     .stack_pointer = machine->words[machine->arch->stack_pointer]};
  g_array_append_val(state->marks, site);
  move_to(state, flow->entry);
}

bool position_jump(State *state, Jump jump) {
  const Machine *machine = state->machine;
  const uint64_t stack_pointer = machine->words[machine->arch->stack_pointer];
  while (first_loop(state)) {
    const Mark *site = state_site(state);
    const bool returns = machine->pc == site->return_address &&
                         (jump == JUMP_RETURN || !node_successor(site->node, machine->pc));
    const bool abandons = stack_pointer > site->stack_pointer + machine->arch->word_size;
    if (!returns && !abandons) break;
    g_array_set_size(state->marks, first_loop(state));
    if (returns) break;
  }
  const Mark *site = state_site(state);
  return move_to(state, flow_follow(site->flow, machine, site->node, machine->pc));
}

void position_leave(State *state) { g_array_set_size(state->marks, 0); }

void position_fork(State *state, uint64_t one, uint64_t other) {
  state->forks++;
  const Node *here = state_site(state)->node,
             *targets[] = {node_successor(here, one), node_successor(here, other)};
  for (size_t i = first_loop(state); i + 1 < state->marks->len; i++) {
    Mark *loop = state_mark(state, i);
    for (size_t side = 0; side < G_N_ELEMENTS(targets); side++)
      loop->may_end |= !targets[side] || !node_in_loop(targets[side], loop->node);
  }
}

unsigned position_recursions(const State *state) {
  const Mark *site = state_site(state);
  unsigned count = 0, forks = site->forks;
  for (size_t i = state->marks->len - 1; i--;) {
    const Mark *mark = state_mark(state, i);
    if (mark->is_loop || mark->flow != site->flow) continue;
    count += mark->forks != forks;
    forks = mark->forks;
  }
  return count;
}

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

int position_compare(const State *a, const State *b) {
  if (!a->marks->len || !b->marks->len) return compare(!a->marks->len, !b->marks->len);
  for (size_t i = 0; i < a->marks->len && i < b->marks->len; i++) {
    const Mark *ours = state_mark(a, i), *theirs = state_mark(b, i);
    int order = compare(ours->flow->entry->address, theirs->flow->entry->address);
    if (!order) order = compare(ours->node->rank, theirs->node->rank);
    if (!order) order = compare(ours->node->address, theirs->node->address);
    if (!order) order = compare(theirs->is_loop, ours->is_loop);
    if (!order) order = compare(ours->iteration, theirs->iteration);
    if (order) return order;
  }
  return compare(a->marks->len, b->marks->len);
}
