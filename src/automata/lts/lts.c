#include "automata/lts/lts.h"
#include <string.h>

static void release(void *object) {
  Lts *lts = object;
  g_free(lts->first);
  g_free(lts->edges);
  g_free(lts->ended);
  alphabet_free(lts->alphabet);
}

Lts *lts_ref(const Lts *lts) { return g_rc_box_acquire((Lts *)lts); }

void lts_unref(Lts *lts) {
  if (lts) g_rc_box_release_full(lts, release);
}

void lts_replace(Lts **place, Lts *value) {
  lts_unref(*place);
  *place = value;
}

void lts_builder_clear(LtsBuilder *builder) {
  numbers_clear(&builder->edges);
  numbers_clear(&builder->ended);
  *builder = (LtsBuilder){0};
}

static void mention(LtsBuilder *builder, LtsState state) {
  if (state != STATE_ERROR) builder->states = MAX(builder->states, state + 1);
}

LtsState lts_add_state(LtsBuilder *builder) { return builder->states++; }

void lts_add_edge(LtsBuilder *builder, LtsState source, Label label, LtsState target) {
  mention(builder, source);
  mention(builder, target);
  numbers_add(&builder->edges, source);
  numbers_add(&builder->edges, label);
  numbers_add(&builder->edges, target);
}

void lts_add_end(LtsBuilder *builder, LtsState state) {
  mention(builder, state);
  numbers_add(&builder->ended, state);
  builder->can_end = true;
}

static void group_by_source(Lts *lts, const Numbers *triples) {
  lts->first = g_new0(uint32_t, (size_t)lts->states + 1);
  lts->edges = g_new(Edge, triples->count / 3 + 1);
  for (size_t i = 0; i < triples->count; i += 3) lts->first[triples->items[i]]++;
  for (LtsState state = 0; state < lts->states; state++) lts->first[state + 1] += lts->first[state];
  for (size_t i = triples->count; i; i -= 3) {
    const uint32_t *triple = triples->items + i - 3;
    lts->edges[--lts->first[triple[0]]] = (Edge){triple[1], triple[2]};
    if (!alphabet_has(lts->alphabet, triple[1])) alphabet_add(lts->alphabet, triple[1]);
  }
}

static void sort_edges(Lts *lts) {
  uint32_t kept = 0;
  for (LtsState state = 0; state < lts->states; state++) {
    Numbers pairs = {.items = (uint32_t *)(lts->edges + lts->first[state]),
                     .count = 2 * (size_t)(lts->first[state + 1] - lts->first[state])};
    numbers_make_pair_set(&pairs);
    memmove(lts->edges + kept, pairs.items, pairs.count * sizeof(uint32_t));
    lts->first[state] = kept;
    kept += pairs.count / 2;
  }
  lts->first[lts->states] = kept;
  lts->edges = g_renew(Edge, lts->edges, (size_t)kept + 1);
}

Lts *lts_build(LtsBuilder *builder, LtsState initial, const Alphabet *extension) {
  mention(builder, initial);
  Lts *lts = g_rc_box_new0(Lts);
  lts->initial = initial;
  lts->states = builder->states;
  lts->alphabet = extension ? alphabet_copy(extension) : alphabet_new();
  group_by_source(lts, &builder->edges);
  sort_edges(lts);
  if (builder->can_end) lts->ended = g_new0(bool, (size_t)lts->states + 1);
  for (size_t i = 0; i < builder->ended.count; i++) lts->ended[builder->ended.items[i]] = true;
  lts_builder_clear(builder);
  return lts;
}

const Edge *lts_find_edge(const Lts *lts, LtsState state, Label label) {
  uint32_t low = lts->first[state], high = lts->first[state + 1];
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (lts->edges[middle].label < label)
      low = middle + 1;
    else
      high = middle;
  }
  return low < lts->first[state + 1] && lts->edges[low].label == label ? &lts->edges[low] : NULL;
}

LtsState lts_step(const Lts *lts, LtsState state, Label label) {
  const Edge *edge = state < lts->states ? lts_find_edge(lts, state, label) : NULL;
  return edge ? edge->target : STATE_NONE;
}

bool lts_is_deterministic(const Lts *lts) {
  for (LtsState state = 0; state < lts->states; state++) {
    Label previous = LABEL_TAU;
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->label == previous) return false;
      previous = edge->label;
    }
  }
  return true;
}

bool lts_has_error(const Lts *lts) {
  for (uint32_t i = 0; i < lts_edge_count(lts); i++)
    if (lts->edges[i].target == STATE_ERROR) return true;
  return lts->initial == STATE_ERROR;
}

bool lts_is_property(const Lts *lts) {
  return lts->states && lts_has_error(lts) && lts_is_deterministic(lts) &&
         lts_edge_count(lts) == lts->states * alphabet_size(lts->alphabet);
}

Lts *lts_from_trace(const Trace *trace, const Alphabet *alphabet) {
  g_auto(Trace) word = {0};
  trace_project(trace, alphabet, &word);
  LtsBuilder builder = {0};
  for (LtsState state = 0; state < word.count; state++)
    lts_add_edge(&builder, state, word.items[state], state + 1);
  return lts_build(&builder, 0, alphabet);
}

void trace_project(const Trace *trace, const Alphabet *alphabet, Trace *projection) {
  projection->count = 0;
  for (size_t i = 0; i < trace->count; i++)
    if (alphabet_has(alphabet, trace->items[i])) numbers_add(projection, trace->items[i]);
}
