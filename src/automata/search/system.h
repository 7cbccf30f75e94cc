/* The next-state interface, through which every search sees a system. A state is a vector of 64-bit words. */
#pragma once
#include "automata/lts/lts.h"
#include "base/arena.h"
#include <string.h>

typedef struct {
  Label label;
  bool fails; /* it leads to ERROR, and its target means nothing */
} Move;

/* A zeroed list with `words` set is empty. */
typedef struct {
  unsigned words;
  size_t count, capacity;
  Move *moves;
  uint64_t *targets;
  bool overflowed; /* one state had too many moves to hold, so some are missing */
} Moves;

void moves_clear(Moves *moves);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Moves, moves_clear)

void moves_grow(Moves *moves);

static inline uint64_t *moves_target(const Moves *moves, size_t i) {
  return moves->targets + i * moves->words;
}

static inline void state_copy(uint64_t *to, const uint64_t *from, unsigned words) {
  if (words == 1)
    *to = *from;
  else
    memmove(to, from, words * sizeof *to);
}

/* Returns the new move's target, for the caller to fill in. */
static inline uint64_t *moves_add(Moves *moves, Label label, bool fails) {
  if (moves->count == moves->capacity) moves_grow(moves);
  moves->moves[moves->count] = (Move){label, fails};
  return moves_target(moves, moves->count++);
}

/* An implementation has this as its first member, and lives in an arena. */
typedef struct System System;
struct System {
  unsigned words;
  const uint64_t *initial; /* NULL if it starts in ERROR */
  const Alphabet *alphabet;
  unsigned cost; /* the steps of effort that expanding a state takes, apart from its moves */

  /* Appends the moves from `state`. */
  void (*expand)(System *system, const uint64_t *state, Moves *moves);

  /* NULL if the system cannot end. */
  bool (*has_ended)(const System *system, const uint64_t *state);
};

/* Where `inner` has moves outside `low`, drops those in it. */
System *system_with_priority(Arena *arena, System *inner, const Alphabet *low);
