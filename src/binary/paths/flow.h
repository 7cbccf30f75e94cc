/* A function's control-flow graph, ordered so that each loop is contiguous and every other edge points
 * forward. It only guides the search: an edge that it lacks is added when some path takes it. */
#pragma once
#include "binary/machine/executor.h"

typedef struct Node {
  uint64_t address;
  size_t limit; /* bytes to the next node */
  unsigned rank;
  struct Node *loop;  /* the head of the innermost loop that holds it, itself if it is a head; or NULL */
  struct Node *outer; /* for a head: that of the enclosing loop */
  GPtrArray *successors;
  uint64_t end; /* of its code */
  unsigned visit;
} Node;

typedef struct {
  Executor *executor;
  Node *entry;
  GTree *nodes; /* by address */
} Flow;

Flow *flow_new(Executor *executor, const Machine *machine, uint64_t entry);
void flow_free(Flow *flow);

/* NULL unless that is a known successor. */
Node *node_successor(const Node *node, uint64_t address);
bool node_in_loop(const Node *node, const Node *head);

/* The successor at an address. Adding it may reorder the graph, but nodes stay valid. */
Node *flow_follow(Flow *flow, const Machine *machine, Node *from, uint64_t address);
