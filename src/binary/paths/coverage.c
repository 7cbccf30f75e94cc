#include "binary/paths/paths_private.h"

static int ascending(const void *a, const void *b) {
  const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
  return (x > y) - (x < y);
}

static bool was_reached(const Exploration *found, const Node *node) {
  return g_hash_table_contains(found->reached, GSIZE_TO_POINTER(node->address));
}

GArray *search_branch_targets(const State *start, const Exploration *found, bool reached) {
  GArray *targets = g_array_new(false, false, sizeof(uint64_t));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  const Mapping *home = memory_mapping(start->machine->memory, start->machine->pc);
  GHashTableIter flows;
  g_hash_table_iter_init(&flows, start->world->flows);
  for (void *flow; g_hash_table_iter_next(&flows, NULL, &flow);) {
    for (GTreeNode *at = g_tree_node_first(((Flow *)flow)->nodes); at; at = g_tree_node_next(at)) {
      const Node *node = g_tree_node_value(at);
      if (node->successors->len < 2 || !was_reached(found, node) ||
          memory_mapping(start->machine->memory, node->address) != home)
        continue;
      for (size_t i = 0; i < node->successors->len; i++) {
        const Node *target = node->successors->pdata[i];
        if (was_reached(found, target) == reached &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(target->address)))
          g_array_append_val(targets, target->address);
      }
    }
  }
  g_array_sort(targets, ascending);
  return targets;
}
