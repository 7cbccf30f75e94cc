#include "automata/search/replay.h"

/* Moves a sorted set of states over a label. */
static void advance(const Lts *lts, Numbers *states, Label label) {
  g_auto(Numbers) next = {0};
  for (size_t i = 0; i < states->count && states->items[i] != STATE_ERROR; i++)
    FOR_EACH_EDGE (edge, lts, states->items[i]) {
      if (edge->label == label) numbers_add(&next, edge->target);
    }
  numbers_make_set(&next);
  numbers_assign(states, &next);
}

Replay network_replay(const Network *network, const Trace *trace) {
  Replay replay = {trace->count, SIZE_MAX, 0, false};
  for (size_t part = 0; part < network->count; part++) {
    const Lts *lts = network->parts[part].lts;
    g_auto(Numbers) states = {0};
    numbers_add(&states, lts->initial);
    for (size_t taken = 0; taken <= replay.followed; taken++) {
      if (states.items[states.count - 1] == STATE_ERROR && taken < replay.to_error)
        replay.to_error = taken, replay.culprit = part;
      if (states.items[0] == STATE_ERROR) replay.followed = taken, replay.must_fail = true;
      if (taken < trace->count && alphabet_has(lts->alphabet, trace->items[taken]))
        advance(lts, &states, trace->items[taken]);
      if (!states.count) replay.followed = taken;
    }
  }
  if (replay.to_error > replay.followed) replay.to_error = SIZE_MAX;
  return replay;
}
