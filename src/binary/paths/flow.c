#include "binary/paths/flow.h"

/* Code after a call that never returns can lead through a whole library. */
enum { LOOK_AHEAD_NODES = 4000 };

static int by_address(const void *a, const void *b, G_GNUC_UNUSED void *unused) { return (a > b) - (a < b); }

static void node_free(void *node) {
  g_ptr_array_unref(((Node *)node)->successors);
  g_free(node);
}

Node *node_successor(const Node *node, uint64_t address) {
  for (size_t i = 0; i < node->successors->len; i++)
    if (((Node *)node->successors->pdata[i])->address == address) return node->successors->pdata[i];
  return NULL;
}

bool node_in_loop(const Node *node, const Node *head) {
  const Node *loop = node->loop;
  while (loop && loop != head) loop = loop->outer;
  return loop;
}

static Node *node_at(Flow *flow, uint64_t address, GQueue *unread) {
  Node *node = g_tree_lookup(flow->nodes, GSIZE_TO_POINTER(address));
  if (node) return node;
  node =
      g_memdup2(&(Node){.address = address, .end = address, .successors = g_ptr_array_new()}, sizeof *node);
  g_tree_insert(flow->nodes, GSIZE_TO_POINTER(address), node);
  g_queue_push_tail(unread, node);
  return node;
}

static void add_edge(Flow *flow, Node *from, uint64_t address, GQueue *unread) {
  if (!node_successor(from, address)) g_ptr_array_add(from->successors, node_at(flow, address, unread));
}

static void read_nodes(Flow *flow, const Machine *machine, GQueue *unread) {
  for (unsigned count = 0; count < LOOK_AHEAD_NODES && unread->length; count++) {
    Node *node = g_queue_pop_head(unread);
    const Block *block = executor_block(flow->executor, machine, node->address, SIZE_MAX);
    if (!block) continue;
    node->end = node->address + block->size;
    for (const Step *step = block->steps; step < block->steps + block->step_count; step++) {

      if (step->code == STEP_FAULT && block_is_constant(block, step->a) &&
          block->constants[step->a - REGISTER_SLOTS])
        break;
      if (step->code != STEP_EXIT) continue;
      if (step->detail == JUMP_CALL)
        add_edge(flow, node, node->end, unread);
      else if (block_is_constant(block, step->b))
        add_edge(flow, node, block->constants[step->b - REGISTER_SLOTS], unread);
    }
  }
  g_queue_clear(unread);
}

/* A node that runs into another ends there, and the other takes over its edges. */
static void split_overlaps(Flow *flow) {
  for (GTreeNode *at = g_tree_node_first(flow->nodes); at; at = g_tree_node_next(at)) {
    Node *node = g_tree_node_value(at);
    Node *next = g_tree_node_next(at) ? g_tree_node_value(g_tree_node_next(at)) : NULL;
    *node = (Node){.address = node->address,
                   .end = node->end,
                   .successors = node->successors,
                   .limit = node->limit ? node->limit : SIZE_MAX};
    if (!next || next->address >= node->end) continue;
    node->end = next->address;
    node->limit = next->address - node->address;
    g_ptr_array_set_size(node->successors, 0);
    g_ptr_array_add(node->successors, next);
  }
}

/* Bourdoncle's weak topological order. Ranks are given from the last node down. */
typedef struct {
  GPtrArray *stack;
  unsigned visits, next_rank;
} Order;

enum { UNVISITED = 0, PLACED = INT_MAX };

static unsigned visit(Order *order, Node *node, Node *loop);

static void place_loop(Order *order, Node *head) {
  for (Node *member; (member = g_ptr_array_steal_index(order->stack, order->stack->len - 1)) != head;)
    member->visit = UNVISITED;
  for (size_t i = 0; i < head->successors->len; i++) {
    Node *successor = head->successors->pdata[i];
    if (successor->visit == UNVISITED) visit(order, successor, head);
  }
}

static unsigned visit(Order *order, Node *node, Node *loop) {
  g_ptr_array_add(order->stack, node);
  unsigned earliest = node->visit = ++order->visits;
  bool in_cycle = false;
  for (size_t i = 0; i < node->successors->len; i++) {
    Node *successor = node->successors->pdata[i];
    const unsigned reach = successor->visit == UNVISITED ? visit(order, successor, loop) : successor->visit;
    in_cycle |= reach <= earliest;
    earliest = MIN(earliest, reach);
  }
  if (earliest != node->visit) return earliest;
  node->visit = PLACED;
  node->loop = in_cycle ? node : loop;
  node->outer = in_cycle ? loop : NULL;
  place_loop(order, node);
  node->rank = order->next_rank--;
  return earliest;
}

static void extend(Flow *flow, const Machine *machine, GQueue *unread) {
  read_nodes(flow, machine, unread);
  split_overlaps(flow);
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  visit(&(Order){.stack = stack, .next_rank = (unsigned)g_tree_nnodes(flow->nodes)}, flow->entry, NULL);
}

Flow *flow_new(Executor *executor, const Machine *machine, uint64_t entry) {
  Flow *flow = g_new(Flow, 1);
  *flow = (Flow){.executor = executor, .nodes = g_tree_new_full(by_address, NULL, NULL, node_free)};
  GQueue unread = G_QUEUE_INIT;
  flow->entry = node_at(flow, entry, &unread);
  extend(flow, machine, &unread);
  return flow;
}

void flow_free(Flow *flow) {
  g_tree_unref(flow->nodes);
  g_free(flow);
}

Node *flow_follow(Flow *flow, const Machine *machine, Node *from, uint64_t address) {
  Node *node = node_successor(from, address);
  if (node) return node;
  GQueue unread = G_QUEUE_INIT;
  add_edge(flow, from, address, &unread);
  extend(flow, machine, &unread);
  return g_tree_lookup(flow->nodes, GSIZE_TO_POINTER(address));
}
