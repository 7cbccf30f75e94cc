/* The normal form of the stable failures model: a deterministic automaton whose states each list the least
 * sets of labels that the process may be left offering there. While it is made, such an offer is an edge with
 * a label of its own, to one sink. */
#include "automata/lts/failures_private.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"

typedef struct {
  Interner *sets; /* an offer's labels, and then LABEL_NONE if the process has ended */
  Label first;    /* the label of offer 0 */
} Offers;

static Numbers offer_of(const Offers *offers, Label marker) {
  return interner_get(offers->sets, marker - offers->first);
}

static Lts *mark_offers(const Lts *lts, const Offers *offers) {
  LtsBuilder builder = {.states = lts->states + 1};
  g_auto(Numbers) offer = {0};
  for (LtsState state = 0; state < lts->states; state++, offer.count = 0) {
    FOR_EACH_EDGE (edge, lts, state) {
      lts_add_edge(&builder, state, edge->label, edge->target);
      numbers_add(&offer, edge->label);
    }
    if (lts_find_edge(lts, state, LABEL_TAU)) continue;
    if (lts_has_ended(lts, state)) numbers_add(&offer, LABEL_NONE);
    numbers_make_set(&offer);
    lts_add_edge(&builder, state, offers->first + interner_add(offers->sets, offer.items, offer.count),
                 lts->states);
  }
  return lts_build(&builder, lts->initial, NULL);
}

static Lts *keep_least_offers(const Lts *lts, const Offers *offers, Effort *effort) {
  LtsBuilder builder = {.states = lts->states};
  for (LtsState state = 0; state < lts->states && !effort->stop; state++)
    FOR_EACH_EDGE (edge, lts, state) {
      bool is_needed = true;
      for (const Edge *other = lts->edges + lts->first[state + 1] - 1;
           edge->label >= offers->first && is_needed; other--) {
        if (other != edge)
          is_needed = !numbers_within(offer_of(offers, other->label), offer_of(offers, edge->label));
        if (!effort_spend(effort, 1) || other == lts->edges + lts->first[state] ||
            other[-1].label < offers->first)
          break;
      }
      if (is_needed) lts_add_edge(&builder, state, edge->label, edge->target);
    }
  return lts_build(&builder, lts->initial, NULL);
}

/* Gives `source` the edges of `state` that are on offer. */
static void add_offer(LtsBuilder *builder, const Lts *lts, LtsState state, Numbers offer, LtsState source) {
  for (size_t i = 0; i < offer.count; i++)
    if (offer.items[i] == LABEL_NONE)
      lts_add_end(builder, source);
    else
      lts_add_edge(builder, source, offer.items[i], lts_step(lts, state, offer.items[i]));
}

/* Each offer becomes a silent step to a state that makes just that offer. A state without any never comes to
 * rest. */
static Lts *realise_offers(const Lts *lts, const Offers *offers, const Lts *original) {
  LtsBuilder builder = {.states = lts->states};
  for (LtsState state = 0; state < lts->states; state++) {
    const Edge *start = lts->edges + lts->first[state], *end = lts->edges + lts->first[state + 1],
               *marker = start;
    for (; marker < end && marker->label < offers->first; marker++)
      lts_add_edge(&builder, state, marker->label, marker->target);
    if (marker == end) lts_add_edge(&builder, state, LABEL_TAU, state);
    for (const Edge *edge = marker; edge < end; edge++) {
      const LtsState resting = lts_add_state(&builder);
      lts_add_edge(&builder, state, LABEL_TAU, resting);
      add_offer(&builder, lts, state, offer_of(offers, edge->label), resting);
    }
  }
  builder.can_end = original->ended;
  return lts_build(&builder, lts->initial, original->alphabet);
}

Lts *normalise_failures(const Lts *original, Effort *effort) {
  g_autoptr(Interner) sets = interner_new();
  const Offers offers = {sets, original->alphabet->words * 64 + 1};
  g_autoptr(Lts) lts = mark_offers(original, &offers);
  lts_replace(&lts, lts_determinise(lts, effort));
  if (lts) lts_replace(&lts, keep_least_offers(lts, &offers, effort));
  if (lts) lts_replace(&lts, lts_minimise(lts, EQUIVALENCE_BRANCHING, effort));
  if (lts) lts_replace(&lts, realise_offers(lts, &offers, original));
  return lts ? lts_minimise(lts, EQUIVALENCE_DIVERGENCE, effort) : NULL;
}
