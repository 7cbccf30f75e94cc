#include "automata/assume/abstraction.h"
#include "automata/search/product.h"
#include "automata/search/search.h"

void abstraction_clear(Abstraction *abstraction) {
  lts_unref(abstraction->concrete);
  g_free(abstraction->block);
  g_clear_pointer(&abstraction->states, interner_free);
  *abstraction = (Abstraction){0};
}

static LtsState former_block(Abstraction *old, Numbers *parts, Split split) {
  if (!old->concrete) return 0;
  if (parts->items[parts->count - 1] == split.fresh) parts->items[parts->count - 1] = split.old;
  const LtsState state = interner_add(old->states, parts->items, parts->count);
  return state < old->concrete->states ? old->block[state] : 0;
}

bool abstraction_compose(Abstraction *abstraction, const Network *network, Split split, Effort *effort) {
  g_autoptr(Arena) arena = arena_new();
  Product *product = product_new(arena, network);
  g_autoptr(LtsSearch) search = lts_search_new(product_system(product), KEEP_GRAPH);
  if (!lts_search_run(search, UNTIL_COMPLETE, effort)) return false;
  Lts *concrete = lts_search_take_graph(search);
  Abstraction fresh = {concrete, g_new(LtsState, concrete->states), abstraction->splits, interner_new()};
  g_auto(Numbers) parts = {0};
  for (LtsState state = 0; state < concrete->states; state++) {
    product_part_states(product, state_table_get(lts_search_states(search), state), &parts);
    interner_add(fresh.states, parts.items, parts.count);
    fresh.block[state] = former_block(abstraction, &parts, split);
  }
  abstraction_clear(abstraction);
  *abstraction = fresh;
  return effort_spend(effort, 4 * (uint64_t)lts_edge_count(concrete) + 32);
}

Split abstraction_split(Abstraction *abstraction, const bool *marked) {
  Split split = {.fresh = ++abstraction->splits};
  for (LtsState state = 0; state < abstraction->concrete->states; state++) {
    if (!marked[state]) continue;
    split.old = abstraction->block[state];
    abstraction->block[state] = split.fresh;
  }
  return split;
}
