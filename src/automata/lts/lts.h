/* An explicit labelled transition system. It is immutable and counts its references. */
#pragma once
#include "automata/lts/alphabet.h"
#include "automata/lts/effort.h"
#include "automata/lts/numbers.h"

typedef uint32_t LtsState;
#define STATE_ERROR UINT32_MAX /* not counted among the states, and never left */
#define STATE_NONE (UINT32_MAX - 1)

/* A sequence of labels. */
typedef Numbers Trace;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trace, numbers_clear)

typedef struct {
  Label label;
  LtsState target;
} Edge;

typedef struct {
  LtsState initial; /* may be STATE_ERROR */
  uint32_t states;
  uint32_t *first; /* a state's edges run from first[state] to first[state + 1] */
  Edge *edges;     /* for each state, sorted by label and then by target, without repeats */
  bool *ended;     /* which states are END; NULL for a process that cannot end */
  Alphabet *alphabet;
} Lts;

#define FOR_EACH_EDGE(edge, lts, state)                                                                      \
  for (const Edge *(edge) = (lts)->edges + (lts)->first[state];                                              \
       (edge) < (lts)->edges + (lts)->first[(state) + 1]; (edge)++)

Lts *lts_ref(const Lts *lts);
void lts_unref(Lts *lts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lts, lts_unref)

/* Unreferences *place, and stores `value` there. */
void lts_replace(Lts **place, Lts *value);

/* A zeroed builder is empty. The states are those up to the highest that it is told of. */
typedef struct {
  Numbers edges; /* source, label and target in turn */
  Numbers ended;
  uint32_t states;
  bool can_end;
} LtsBuilder;

void lts_builder_clear(LtsBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtsBuilder, lts_builder_clear)

LtsState lts_add_state(LtsBuilder *builder);
void lts_add_edge(LtsBuilder *builder, LtsState source, Label label, LtsState target);
void lts_add_end(LtsBuilder *builder, LtsState state);

/* Empties the builder. The alphabet is the labels of the edges, with `extension` unless that is NULL. */
Lts *lts_build(LtsBuilder *builder, LtsState initial, const Alphabet *extension);

static inline uint32_t lts_edge_count(const Lts *lts) { return lts->first[lts->states]; }
static inline bool lts_has_ended(const Lts *lts, LtsState state) { return lts->ended && lts->ended[state]; }

/* The first edge from `state` with this label, or NULL. */
const Edge *lts_find_edge(const Lts *lts, LtsState state, Label label);

/* In a deterministic automaton, where a label leads: STATE_NONE if it is refused, as it is from there on. */
LtsState lts_step(const Lts *lts, LtsState state, Label label);

bool lts_is_deterministic(const Lts *lts);
bool lts_has_error(const Lts *lts);

/* Can it fail, and yet never refuse a label? So it is with what FSP's `property` makes. */
bool lts_is_property(const Lts *lts);

/* The process that performs the trace's labels that are in `alphabet`, in order, and refuses all else in it.
 * LtsState n is reached after n of them. */
Lts *lts_from_trace(const Trace *trace, const Alphabet *alphabet);

/* Sets `projection` to the labels of `trace` that are in `alphabet`. */
void trace_project(const Trace *trace, const Alphabet *alphabet, Trace *projection);
