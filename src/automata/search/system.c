#include "automata/search/system.h"

void moves_clear(Moves *moves) {
  g_free(moves->moves);
  g_free(moves->targets);
  *moves = (Moves){.words = moves->words};
}

void moves_grow(Moves *moves) {
  moves->capacity = MAX(32, 2 * moves->capacity);
  moves->moves = g_renew(Move, moves->moves, moves->capacity);
  moves->targets = g_renew(uint64_t, moves->targets, moves->capacity * moves->words);
}

typedef struct {
  System system;
  System *inner;
  const Alphabet *low;
} Priority;

static void expand_with_priority(System *system, const uint64_t *state, Moves *moves) {
  const Priority *priority = (const Priority *)system;
  const size_t start = moves->count;
  priority->inner->expand(priority->inner, state, moves);
  size_t kept = start;
  for (size_t i = start; i < moves->count; i++) {
    if (alphabet_has(priority->low, moves->moves[i].label)) continue;
    moves->moves[kept] = moves->moves[i];
    state_copy(moves_target(moves, kept++), moves_target(moves, i), moves->words);
  }
  if (kept > start) moves->count = kept;
}

static bool inner_has_ended(const System *system, const uint64_t *state) {
  const System *inner = ((const Priority *)system)->inner;
  return inner->has_ended(inner, state);
}

System *system_with_priority(Arena *arena, System *inner, const Alphabet *low) {
  Priority *priority = ARENA_NEW(arena, Priority, 1);
  *priority = (Priority){*inner, inner, low};
  priority->system.expand = expand_with_priority;
  if (inner->has_ended) priority->system.has_ended = inner_has_ended;
  return &priority->system;
}
