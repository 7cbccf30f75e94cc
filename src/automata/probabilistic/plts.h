/* A probabilistic labelled transition system: each step leads to a distribution over states.
 *
 * Each state stands for a list of states of the original parts, its origin. A stochastic tree is such a
 * system too: it has no cycles, each node stands for the state that it unfolds, and equal subtrees may be
 * shared. */
#pragma once
#include "automata/lts/lts.h"
#include "automata/probabilistic/fraction.h"
#include "base/error.h"

typedef struct {
  LtsState state;
  Fraction probability;
} Chance;

/* Sorted by state. */
typedef struct {
  const Chance *chances;
  size_t count;
} Distribution;

typedef struct {
  Fractions *fractions;
  uint32_t states;
  uint32_t initial; /* the number of a distribution, as is the target of each of the steps' edges */
  Interner *distributions;
  Lts *steps;     /* NULL until plts_finish() */
  unsigned width; /* of an origin */
  Numbers origins;

  LtsBuilder builder;
  Numbers pending; /* the distribution that is being written */
} Plts;

Plts *plts_new(Fractions *fractions, unsigned width);
void plts_free(Plts *plts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plts, plts_free)

LtsState plts_add_state(Plts *plts, const LtsState *origin);

/* A distribution is written a chance at a time. Those of one state add up. */
void plts_add_chance(Plts *plts, LtsState state, Fraction probability);
uint32_t plts_end_distribution(Plts *plts);

void plts_add_step(Plts *plts, LtsState source, Label label, uint32_t distribution);

/* The alphabet is the labels of the steps, with `extension` unless that is NULL. Returns `plts`. */
Plts *plts_finish(Plts *plts, uint32_t initial, const Alphabet *extension);

Distribution plts_distribution(const Plts *plts, uint32_t number);

#define FOR_EACH_CHANCE(chance, distribution)                                                                \
  for (const Chance *(chance) = (distribution).chances;                                                      \
       (chance) < (distribution).chances + (distribution).count; (chance)++)

static inline const LtsState *plts_origin(const Plts *plts, LtsState state) {
  return plts->origins.items + (size_t)state * plts->width;
}

/* Writes a distribution of `from` into `plts`, with each state replaced by its image. */
uint32_t plts_add_image(Plts *plts, const Plts *from, uint32_t distribution, const LtsState *image);

/* Merges the states that have the same number in `block`. The origin of a block is its number. */
Plts *plts_quotient(const Plts *plts, const LtsState *block, uint32_t blocks);

/* Reads mCRL2's probabilistic .aut format. Steps labelled tau get each of the labels in `silent`. */
Plts *plts_read(const char *path, Labels *labels, const Alphabet *silent, Fractions *fractions,
                GError **error);

/* The reachable product. Parts synchronise on the labels that they share. */
Plts *plts_compose(const Plts *const *parts, size_t count, Effort *effort);

/* What a tree of a product does in some of its parts: those whose states lie from `start` in an origin,
 * `width` of them, and whose labels are `alphabet`. */
Plts *plts_project(const Plts *tree, unsigned start, unsigned width, const Alphabet *alphabet,
                   Effort *effort);
