/* Makes one state of several that stand at the same place. */
#include "binary/paths/paths_private.h"

static bool same_heap(const GArray *ours, const GArray *theirs) {
  if (ours->len != theirs->len) return false;
  for (size_t i = 0; i < ours->len; i++) {
    const Allocation *a = &g_array_index(ours, Allocation, i), *b = &g_array_index(theirs, Allocation, i);
    if (a->address != b->address || a->reserved != b->reserved || a->is_freed != b->is_freed) return false;
  }
  return true;
}

bool states_are_alike(const State *a, const State *b) {
  const Slot stack = a->machine->arch->stack_pointer;
  return a->machine->pc == b->machine->pc && a->machine->words[stack] == b->machine->words[stack] &&
         same_heap(a->allocations, b->allocations) &&
         memory_same_layout(a->machine->memory, b->machine->memory);
}

typedef struct {
  Machine *into;
  const Machine *from;
  Term keep; /* where `into` has the right values */
} Blend;

static Value blend_values(const Blend *blend, Value ours, Value theirs, unsigned width) {
  if (term_same(ours.term, theirs.term) && (ours.term.id || ours.word == theirs.word)) return ours;
  Terms *terms = blend->into->terms;
  const Value value = value_of(
      terms, term_ite(terms, blend->keep, value_term(terms, ours, width), value_term(terms, theirs, width)));
  return value.term.id ? (Value){ours.word, value.term} : value;
}

static void blend_bytes(void *context, uint64_t address, unsigned size) {
  const Blend *blend = context;
  Value ours, theirs;
  memory_load(blend->into->memory, address, size, &ours);
  memory_load(blend->from->memory, address, size, &theirs);
  memory_store(blend->into->memory, address, size, blend_values(blend, ours, theirs, size * 8));
}

static void blend_marks(State *into, const State *from) {
  into->changes = MAX(into->changes, from->changes) + 1;
  into->forks = MAX(into->forks, from->forks);
  for (size_t i = 0; i < into->marks->len; i++) {
    Mark *ours = state_mark(into, i);
    const Mark *theirs = state_mark(from, i);
    ours->may_end |= theirs->may_end;
    ours->unwindings = MAX(ours->unwindings, theirs->unwindings);
    ours->forked_iterations = MAX(ours->forked_iterations, theirs->forked_iterations);
  }
}

static void blend_states(State *into, const State *from, Term keep) {
  World *world = into->world;
  Terms *terms = world->terms;
  Blend blend = {into->machine, from->machine, keep};
  for (size_t slot = 0; slot < REGISTER_SLOTS; slot++)
    machine_set(into->machine, slot,
                blend_values(&blend, machine_get(into->machine, slot), machine_get(from->machine, slot),
                             world->width));
  memory_differences(into->machine->memory, from->machine->memory, blend_bytes, &blend);
  if (into->writes != from->writes)
    into->writes =
        log_add(world, into->writes, (Write){.kind = WRITE_CHOICE, .guard = keep, .otherwise = from->writes});
  for (size_t i = 0; i < into->allocations->len; i++) {
    Term *size = &g_array_index(into->allocations, Allocation, i).size;
    *size = term_ite(terms, keep, *size, g_array_index(from->allocations, Allocation, i).size);
  }
  into->drawn = term_ite(terms, keep, into->drawn, from->drawn);
  into->heap_peak = term_ite(terms, keep, into->heap_peak, from->heap_peak);
  into->uncounted = term_ite(terms, keep, state_instructions(into), state_instructions(from));
  into->machine->instructions = 0;
  blend_marks(into, from);
}

static void merge(const Search *search, State *into, const State *from) {
  Solver *solver = into->world->solver;
  Terms *terms = into->world->terms;
  const Path *common = path_common(into->path, from->path);
  const Term ours = path_since(solver, into->path, common), theirs = path_since(solver, from->path, common);
  const bool theirs_is_simpler = path_length(from->path) < path_length(into->path);
  blend_states(into, from, theirs_is_simpler ? term_not(terms, theirs) : ours);
  into->path = common;
  into->is_doubtful &= from->is_doubtful;
  const Term either = term_or(terms, ours, theirs);
  if (search_ask_briefly(search, NULL, term_not(terms, either)) != ANSWER_NO) state_assume(into, either);
}

/* The two that parted last, among neighbours in the order of arrival or, in a small group, among all. */
static bool closest_pair(const GPtrArray *states, size_t *first, size_t *second) {
  enum { NEIGHBOURS = 8 };
  size_t longest = 0;
  bool found = false;
  for (size_t j = states->len; j-- && !(found && j + NEIGHBOURS < states->len);) {
    for (size_t i = j; i-- && !(found && i + NEIGHBOURS < j);) {
      const State *a = states->pdata[i], *b = states->pdata[j];
      if (!states_are_alike(a, b)) continue;
      const size_t shared = path_length(path_common(a->path, b->path));
      if (found && shared <= longest) continue;
      found = true;
      longest = shared;
      *first = i;
      *second = j;
    }
  }
  return found;
}

/* Undoing the forks from the innermost lets their conditions cancel. */
void states_merge(const Search *search, GPtrArray *states) {
  for (size_t first, second; closest_pair(states, &first, &second);) {
    g_autoptr(State) absorbed = g_ptr_array_steal_index(states, second);
    merge(search, states->pdata[first], absorbed);
  }
}
