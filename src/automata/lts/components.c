/* Tarjan's algorithm, with its own stack. */
#include "automata/lts/components.h"

typedef struct {
  const Lts *lts;
  LtsState *component;
  uint32_t *low; /* 0 until visited */
  uint32_t count;
  Numbers open;  /* visited states that have no component yet; a state's index is its place here, from 1 */
  Numbers calls; /* state, its index and its next edge in turn */
} Tarjan;

static void enter(Tarjan *tarjan, LtsState state) {
  numbers_add(&tarjan->open, state);
  tarjan->low[state] = tarjan->open.count;
  tarjan->component[state] = STATE_NONE;
  numbers_add_all(&tarjan->calls, (const uint32_t[]){state, tarjan->low[state], tarjan->lts->first[state]},
                  3);
}

static void leave(Tarjan *tarjan, LtsState state, uint32_t index) {
  tarjan->calls.count -= 3;
  if (tarjan->low[state] != index) return;
  while (tarjan->open.count >= index)
    tarjan->component[tarjan->open.items[--tarjan->open.count]] = tarjan->count;
  tarjan->count++;
}

uint32_t lts_components(const Lts *lts, Follow follow, LtsState *component) {
  g_autofree uint32_t *low = g_new0(uint32_t, lts->states);
  Tarjan tarjan = {.lts = lts, .low = low};
  tarjan.component = component;
  for (LtsState root = 0; root < lts->states; root++) {
    if (!low[root]) enter(&tarjan, root);
    while (tarjan.calls.count) {
      uint32_t *call = tarjan.calls.items + tarjan.calls.count - 3;
      const LtsState state = call[0];
      const Edge *edge = &lts->edges[call[2]];
      if (call[2] == lts->first[state + 1] || (follow == FOLLOW_SILENT_EDGES && edge->label != LABEL_TAU)) {
        leave(&tarjan, state, call[1]);
      } else if (edge->target != STATE_ERROR && !low[edge->target]) {
        enter(&tarjan, edge->target);
      } else {
        if (edge->target != STATE_ERROR && component[edge->target] == STATE_NONE)
          low[state] = MIN(low[state], low[edge->target]);
        call[2]++;
      }
    }
  }
  numbers_clear(&tarjan.open);
  numbers_clear(&tarjan.calls);
  return tarjan.count;
}
