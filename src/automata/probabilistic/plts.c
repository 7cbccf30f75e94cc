#include "automata/probabilistic/plts.h"
#include <stdlib.h>

Plts *plts_new(Fractions *fractions, unsigned width) {
  Plts *plts = g_new(Plts, 1);
  *plts = (Plts){.fractions = fractions, .distributions = interner_new(), .width = width};
  return plts;
}

void plts_free(Plts *plts) {
  if (!plts) return;
  interner_free(plts->distributions);
  lts_unref(plts->steps);
  numbers_clear(&plts->origins);
  lts_builder_clear(&plts->builder);
  numbers_clear(&plts->pending);
  g_free(plts);
}

LtsState plts_add_state(Plts *plts, const LtsState *origin) {
  numbers_add_all(&plts->origins, origin, plts->width);
  return plts->states++;
}

void plts_add_chance(Plts *plts, LtsState state, Fraction probability) {
  numbers_add(&plts->pending, state);
  numbers_add(&plts->pending, probability);
}

static int by_state(const void *a, const void *b) {
  const Chance *x = a, *y = b;
  return (x->state > y->state) - (x->state < y->state);
}

uint32_t plts_end_distribution(Plts *plts) {
  Chance *chances = (Chance *)plts->pending.items;
  const size_t count = plts->pending.count / 2;
  if (count > 1) qsort(chances, count, sizeof *chances, by_state);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (kept && chances[kept - 1].state == chances[i].state)
      chances[kept - 1].probability =
          fraction_sum(plts->fractions, chances[kept - 1].probability, chances[i].probability);
    else
      chances[kept++] = chances[i];
  plts->pending.count = 0;
  return interner_add(plts->distributions, plts->pending.items, 2 * kept);
}

void plts_add_step(Plts *plts, LtsState source, Label label, uint32_t distribution) {
  lts_add_edge(&plts->builder, source, label, distribution);
}

Plts *plts_finish(Plts *plts, uint32_t initial, const Alphabet *extension) {
  plts->initial = initial;
  plts->builder.states = plts->states;
  plts->steps = lts_build(&plts->builder, 0, extension);
  return plts;
}

Distribution plts_distribution(const Plts *plts, uint32_t number) {
  const Numbers pairs = interner_get(plts->distributions, number);
  return (Distribution){(const Chance *)pairs.items, pairs.count / 2};
}

uint32_t plts_add_image(Plts *plts, const Plts *from, uint32_t distribution, const LtsState *image) {
  const Distribution original = plts_distribution(from, distribution);
  FOR_EACH_CHANCE(chance, original) plts_add_chance(plts, image[chance->state], chance->probability);
  return plts_end_distribution(plts);
}

Plts *plts_quotient(const Plts *plts, const LtsState *block, uint32_t blocks) {
  Plts *quotient = plts_new(plts->fractions, 1);
  for (LtsState state = 0; state < blocks; state++) plts_add_state(quotient, &state);
  for (LtsState state = 0; state < plts->states; state++)
    FOR_EACH_EDGE (edge, plts->steps, state) {
      plts_add_step(quotient, block[state], edge->label, plts_add_image(quotient, plts, edge->target, block));
    }
  return plts_finish(quotient, plts_add_image(quotient, plts, plts->initial, block), plts->steps->alphabet);
}
