#include "automata/lts/path.h"

void lts_path_clear(LtsPath *path) {
  numbers_clear(&path->labels);
  numbers_clear(&path->states);
}

/* The tree of a breadth-first search, whose nodes are pairs of a state and a position in a word. */
typedef struct {
  Interner *nodes;
  Numbers parents, labels;
} Tree;

static void tree_clear(Tree *tree) {
  interner_free(tree->nodes);
  numbers_clear(&tree->parents);
  numbers_clear(&tree->labels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tree, tree_clear)

static void visit(Tree *tree, uint32_t parent, Label label, LtsState state, uint32_t position) {
  if (interner_add_pair(tree->nodes, state, position) < tree->parents.count) return;
  numbers_add(&tree->parents, parent);
  numbers_add(&tree->labels, label);
}

static void read_path(const Tree *tree, uint32_t node, LtsPath *path) {
  path->labels.count = path->states.count = 0;
  for (;; node = tree->parents.items[node]) {
    numbers_add(&path->states, interner_get(tree->nodes, node).items[0]);
    if (!node) break;
    numbers_add(&path->labels, tree->labels.items[node]);
  }
  numbers_reverse(&path->labels);
  numbers_reverse(&path->states);
}

bool lts_find_path(const Lts *lts, const PathRequest *request, LtsPath *path, Effort *effort) {
  g_auto(Tree) tree = {.nodes = interner_new()};
  visit(&tree, 0, LABEL_TAU, lts->initial, 0);
  const Trace *word = request->word;
  uint32_t found = STATE_NONE;
  for (uint32_t node = 0; node < tree.parents.count && (found == STATE_NONE || request->prefer_error);
       node++) {
    const LtsState state = interner_get(tree.nodes, node).items[0];
    const uint32_t position = interner_get(tree.nodes, node).items[1];
    const bool may_end = !request->goal || (state != STATE_ERROR && request->goal[state]);
    if (found == STATE_NONE && position == word->count && may_end) found = node;
    if (state == STATE_ERROR && request->prefer_error) {
      found = node;
      break;
    }
    if (state == STATE_ERROR) continue;
    if (!effort_spend(effort, 2 + lts->first[state + 1] - lts->first[state])) return false;
    FOR_EACH_EDGE (edge, lts, state) {
      if (!alphabet_has(request->visible, edge->label))
        visit(&tree, node, edge->label, edge->target, position);
      else if (position < word->count && edge->label == word->items[position])
        visit(&tree, node, edge->label, edge->target, position + 1);
    }
  }
  if (found != STATE_NONE) read_path(&tree, found, path);
  return found != STATE_NONE;
}

void lts_find_cycle(const Lts *lts, const LtsState *component, LtsState start, Trace *cycle) {
  g_auto(Tree) tree = {.nodes = interner_new()};
  visit(&tree, 0, LABEL_TAU, start, 0);
  cycle->count = 0;
  for (uint32_t node = 0; node < tree.parents.count; node++) {
    const LtsState state = interner_get(tree.nodes, node).items[0];
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->target == start) {
        g_auto(LtsPath) path = {0};
        read_path(&tree, node, &path);
        numbers_assign(cycle, &path.labels);
        numbers_add(cycle, edge->label);
        return;
      }
      if (edge->target != STATE_ERROR && component[edge->target] == component[start])
        visit(&tree, node, edge->label, edge->target, 0);
    }
  }
}
