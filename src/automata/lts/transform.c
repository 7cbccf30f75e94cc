#include "automata/lts/transform.h"

/* A builder with the states and ends of `lts`, but no edges. */
static LtsBuilder same_states(const Lts *lts) {
  LtsBuilder builder = {.states = lts->states, .can_end = lts->ended};
  for (LtsState state = 0; state < lts->states; state++)
    if (lts_has_ended(lts, state)) lts_add_end(&builder, state);
  return builder;
}

static LtsState image(const LtsState *map, LtsState state) {
  return state == STATE_ERROR ? STATE_ERROR : map[state];
}

Lts *lts_reachable(const Lts *lts) {
  g_autofree LtsState *number = g_new(LtsState, lts->states);
  for (LtsState state = 0; state < lts->states; state++) number[state] = STATE_NONE;
  g_auto(Numbers) order = {0};
  if (lts->initial != STATE_ERROR) {
    number[lts->initial] = 0;
    numbers_add(&order, lts->initial);
  }
  LtsBuilder builder = {0};
  for (LtsState next = 0; next < order.count; next++) {
    const LtsState state = order.items[next];
    if (lts_has_ended(lts, state)) lts_add_end(&builder, next);
    FOR_EACH_EDGE (edge, lts, state) {
      if (image(number, edge->target) == STATE_NONE) {
        number[edge->target] = order.count;
        numbers_add(&order, edge->target);
      }
      lts_add_edge(&builder, next, edge->label, image(number, edge->target));
    }
  }
  return lts_build(&builder, image(number, lts->initial), lts->alphabet);
}

Lts *lts_rename(const Lts *lts, Renaming *renaming, const void *context) {
  g_autoptr(Alphabet) alphabet = alphabet_new();
  g_auto(Numbers) images = {0};
  /* The images of a label run from starts[label] to ends[label]. */
  g_autofree size_t *starts = g_new(size_t, lts->alphabet->words * 64 + 1);
  g_autofree size_t *ends = g_new(size_t, lts->alphabet->words * 64 + 1);
  for (Label label = LABEL_TAU; label != LABEL_NONE; label = alphabet_next(lts->alphabet, label + 1)) {
    starts[label] = images.count;
    renaming(context, label, &images);
    ends[label] = images.count;
  }
  for (size_t i = ends[LABEL_TAU]; i < images.count; i++) alphabet_add(alphabet, images.items[i]);
  LtsBuilder builder = same_states(lts);
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      for (size_t i = starts[edge->label]; i < ends[edge->label]; i++)
        lts_add_edge(&builder, state, images.items[i], edge->target);
    }
  return lts_build(&builder, lts->initial, alphabet);
}

static void keep_if_visible(const void *visible, Label label, Numbers *images) {
  numbers_add(images, alphabet_has(visible, label) ? label : LABEL_TAU);
}

Lts *lts_expose(const Lts *lts, const Alphabet *visible) {
  return alphabet_within(lts->alphabet, visible) ? lts_ref(lts) : lts_rename(lts, keep_if_visible, visible);
}

Lts *lts_complete(const Lts *lts, LtsState target) {
  LtsBuilder builder = {.states = lts->states};
  for (LtsState state = 0; state < lts->states; state++) {
    FOR_EACH_EDGE (edge, lts, state) lts_add_edge(&builder, state, edge->label, edge->target);
    FOR_EACH_LABEL (label, lts->alphabet) {
      if (!lts_find_edge(lts, state, label)) lts_add_edge(&builder, state, label, target);
    }
  }
  if (target != STATE_ERROR)
    FOR_EACH_LABEL (label, lts->alphabet) lts_add_edge(&builder, target, label, target);
  return lts_build(&builder, lts->initial, lts->alphabet);
}

Lts *lts_without_error(const Lts *lts) {
  LtsBuilder builder = same_states(lts);
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->target != STATE_ERROR) lts_add_edge(&builder, state, edge->label, edge->target);
    }
  return lts_build(&builder, lts->initial, lts->alphabet);
}

Lts *lts_error_as_loop(const Lts *lts, Label label) {
  const LtsState failed = lts->states;
  LtsBuilder builder = same_states(lts);
  for (LtsState state = 0; state < failed; state++)
    FOR_EACH_EDGE (edge, lts, state) lts_add_edge(&builder, state, edge->label, MIN(edge->target, failed));
  lts_add_edge(&builder, failed, label, failed);
  return lts_build(&builder, MIN(lts->initial, failed), lts->alphabet);
}

Lts *lts_quotient(const Lts *lts, const LtsState *block) {
  LtsBuilder builder = {.can_end = lts->ended};
  for (LtsState state = 0; state < lts->states; state++) {
    if (block[state] == STATE_ERROR) continue;
    builder.states = MAX(builder.states, block[state] + 1);
    if (lts_has_ended(lts, state)) lts_add_end(&builder, block[state]);
    FOR_EACH_EDGE (edge, lts, state) {
      const LtsState target = image(block, edge->target);
      if (edge->label != LABEL_TAU || target != block[state])
        lts_add_edge(&builder, block[state], edge->label, target);
    }
  }
  return lts_build(&builder, image(block, lts->initial), lts->alphabet);
}

Lts *lts_reverse(const Lts *lts) {
  LtsBuilder builder = {.states = lts->states};
  for (LtsState state = 0; state < lts->states; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->target != STATE_ERROR) lts_add_edge(&builder, edge->target, edge->label, state);
    }
  return lts_build(&builder, lts->initial, lts->alphabet);
}

Lts *lts_propagate_error(const Lts *lts) {
  g_autofree LtsState *block = g_new(LtsState, lts->states);
  g_auto(Numbers) doomed = {0};
  for (LtsState state = 0; state < lts->states; state++) {
    block[state] = state;
    FOR_EACH_EDGE (edge, lts, state) {
      if (edge->label == LABEL_TAU && edge->target == STATE_ERROR) block[state] = STATE_ERROR;
    }
    if (block[state] == STATE_ERROR) numbers_add(&doomed, state);
  }
  if (!doomed.count) return lts_ref(lts);
  g_autoptr(Lts) backward = lts_reverse(lts);
  while (doomed.count) {
    const LtsState state = doomed.items[--doomed.count];
    FOR_EACH_EDGE (edge, backward, state) {
      if (edge->label != LABEL_TAU || block[edge->target] == STATE_ERROR) continue;
      block[edge->target] = STATE_ERROR;
      numbers_add(&doomed, edge->target);
    }
  }
  g_autoptr(Lts) redirected = lts_quotient(lts, block);
  return lts_reachable(redirected);
}
