/* The order in which states run, and the bounds on loops and recursion. */
#include "binary/paths/paths_private.h"

enum {
  DEEPEST_CALLS = 4000,
  OVERTIME_BLOCKS = 200, /* after the budget, so that states which have left their loops can still return */
  MOST_STATES = 4000,    /* that wait at one place and cannot be merged */
  FORKED_ITERATIONS_PER_UNWINDING = 128, /* for a loop whose end we did not see the inputs decide */
};
static const double LOOPS_SHARE = 0.7;

static void fate_clear(void *fate) { state_free(((Fate *)fate)->state); }

static Exploration *exploration_new(void) {
  Exploration *found = g_new0(Exploration, 1);
  found->fates = g_array_new(false, false, sizeof(Fate));
  g_array_set_clear_func(found->fates, fate_clear);
  found->touches = g_array_new(false, false, sizeof(Touch));
  found->assumptions = g_ptr_array_new();
  found->reached = g_hash_table_new(NULL, NULL);
  return found;
}

void exploration_free(Exploration *exploration) {
  if (!exploration) return;
  g_array_unref(exploration->fates);
  g_array_unref(exploration->touches);
  g_ptr_array_unref(exploration->assumptions);
  g_hash_table_unref(exploration->reached);
  if (exploration->refuted) g_array_unref(exploration->refuted);
  g_free(exploration);
}

bool exploration_is_complete(const Exploration *exploration) {
  for (size_t i = 0; i < exploration->fates->len; i++)
    if (g_array_index(exploration->fates, Fate, i).kind >= FATE_CUT) return false;
  return true;
}

bool exploration_touches(const Exploration *exploration, Extent extent, bool is_write) {
  for (size_t i = 0; i < exploration->touches->len; i++) {
    const Touch *touch = &g_array_index(exploration->touches, Touch, i);
    if (touch->kind != TOUCH_DEVICE && touch->is_write == is_write && extents_overlap(touch->extent, extent))
      return true;
  }
  return false;
}

static const State *first_of(const Search *search, size_t group) {
  return ((GPtrArray *)search->groups->pdata[group])->pdata[0];
}

/* In a search of one iteration, sets aside a state that has finished it. */
static bool finishes_iteration(Search *search, State *state) {
  if (!search->came_round) return false;
  const Mark *loop =
      search->loop_position < state->marks->len ? state_mark(state, search->loop_position) : NULL;
  bool inside = loop && loop->is_loop && loop->node == search->loop.node;
  for (size_t i = 0; inside && i < search->loop_position; i++)
    inside = state_mark(state, i)->node == search->outer_marks[i].node &&
             state_mark(state, i)->iteration == search->outer_marks[i].iteration;
  if (inside && loop->iteration == search->loop.iteration) return false;
  g_ptr_array_add(inside ? search->came_round : search->left, state);
  return true;
}

void search_enqueue(Search *search, State *state) {
  if (search->options.singly) {
    singly_enqueue(search, state);
    return;
  }
  if (finishes_iteration(search, state)) return;
  size_t group = search->groups->len;
  while (group && position_compare(first_of(search, group - 1), state)) group--;
  if (!group) {
    g_ptr_array_add(search->groups, g_ptr_array_new());
    group = search->groups->len;
  }
  GPtrArray *states = search->groups->pdata[group - 1];
  if (states->len < MOST_STATES)
    g_ptr_array_add(states, state);
  else
    search_end(search, state, FATE_CUT, "has more paths than we follow");
}

void search_arrive(Search *search, State *state, Jump jump) {
  const Machine *machine = state->machine;
  search_note_stack(search, state, machine->words[machine->arch->stack_pointer]);
  /* An indirect jump is most often an import's stub, which tells a reader nothing. */
  const bool is_direct =
      search->block &&
      block_is_constant(search->block, search->block->steps[search->block->step_count - 1].b);
  if (jump == JUMP_CALL || (is_direct && jump == JUMP_PLAIN && state->marks->len == state->entry->mark_count))
    state->call_site = search->instruction;
  if (machine->pc == state->entry->return_address) {
    position_leave(state);
  } else if (jump != JUMP_CALL) {
    state->comes_round = position_jump(state, jump);
  } else {
    position_call(state, search->block->address + search->block->size);
    if (state->marks->len > DEEPEST_CALLS || position_recursions(state) > search->options.unwind) {
      search_end(search, state, FATE_CUT, "recurses deeper than we followed it")->is_bound = true;
      return;
    }
  }
  search_enqueue(search, state);
}

/* Equal in two iterations only if nothing has changed between them. */
static uint64_t fingerprint(const State *state) {
  const uint64_t multiplier = 0x9e3779b97f4a7c15U;
  const Machine *machine = state->machine;
  uint64_t hash = (state->changes * multiplier + state->drawn.id) * multiplier + state->allocations->len;
  for (size_t slot = 0; slot < REGISTER_SLOTS; slot++) {
    hash =
        (hash ^ (machine->symbols[slot].id ? machine->symbols[slot].id * multiplier : machine->words[slot])) *
        multiplier;
    hash ^= hash >> 29;
  }
  return hash;
}

/* For a state that begins another iteration. Takes it if the loop ends here for us. */
static bool bound_loop(Search *search, State *state) {
  Mark *loop = state_site(state) - 1;
  const unsigned unwind = search->options.unwind;
  state->comes_round = false;
  search->instruction = state->machine->pc;
  const uint64_t previous = loop->fingerprint;
  loop->fingerprint = fingerprint(state);
  if (loop->fingerprint == previous) {
    if (search->world->has_volatile_region)
      search_end(search, state, FATE_STUCK, "may wait for volatile memory that is no --device");
    else
      search_end(search, state, FATE_FAULTED, "loops for ever")->never_returns = true;
    return true;
  }

  if (search->options.induction && loop->unwindings == 1 && !loop->resists_induction &&
      induction_summarise(search, state))
    return true;
  if (loop->unwindings > unwind || loop->forked_iterations / FORKED_ITERATIONS_PER_UNWINDING > unwind) {
    g_autofree char *what = g_strdup_printf("goes round a loop more than %u times", loop->iteration);
    search_end(search, state, FATE_CUT, what)->is_bound = true;
    return true;
  }
  if (!budget_exhausted(&search->loops)) return false;
  search_end(search, state, FATE_CUT, "outlasts the budget in a loop")->lacks_budget = true;
  return true;
}

static GPtrArray *take_earliest(Search *search) {
  size_t earliest = 0;
  for (size_t group = 1; group < search->groups->len; group++)
    if (position_compare(first_of(search, group), first_of(search, earliest)) < 0) earliest = group;
  return g_ptr_array_steal_index(search->groups, earliest);
}

void search_run(Search *search, State *state) {
  search->instruction = state->call_site;
  if (!state->marks->len)
    entry_finish(search, state);
  else if (search->options.all_or_nothing && !search->came_round && !exploration_is_complete(search->found))
    search_end(search, state, FATE_CUT, "is not followed, since another path was not");
  else if (budget_exhausted(search->options.budget) && search->overtime++ >= OVERTIME_BLOCKS)
    search_end(search, state, FATE_CUT, "outlasts the budget")->lacks_budget = true;
  else if (!scan_summarise(search, state) && !induction_summarise_whole(search, state) &&
           (!state->comes_round || !bound_loop(search, state)))
    search_advance(search, state);
}

void search_from(Search *search, State *state) {
  g_autoptr(GPtrArray) groups = search->groups = g_ptr_array_new();
  search_enqueue(search, state);
  while (groups->len) {
    g_autoptr(GPtrArray) states = take_earliest(search);
    if (!budget_exhausted(search->options.budget)) states_merge(search, states);
    for (size_t i = 0; i < states->len; i++) search_run(search, states->pdata[i]);
  }
}

Exploration *search_paths(const State *start, const SearchOptions *options) {
  Search search = {.world = start->world,
                   .options = *options,
                   .found = exploration_new(),
                   .loops = budget_share(options->budget, LOOPS_SHARE)};
  State *state = state_fork(start);
  Machine *machine = state->machine;
  for (size_t slot = 0; options->model && slot < REGISTER_SLOTS; slot++)
    if (machine->symbols[slot].id)
      machine_set(machine, slot, value_of(machine->terms, search_settle(&search, machine->symbols[slot])));
  state->drawn = search_settle(&search, state->drawn);
  search.found->deepest = state->path;
  search_note_stack(&search, state, state->entry->stack_pointer);
  Budget *const outer = solver_set_budget(start->world->solver, options->budget);
  bool has_inputs =
      !options->scope.id || search_end_if(&search, state, term_not(machine->terms, options->scope), FATE_CUT,
                                          options->beyond_scope);
  if (search.found->fates->len) search_latest(&search)->is_bound = true;
  has_inputs = has_inputs && (options->model ||
                              search_end_if(&search, state, term_not(machine->terms, state->entry->is_exact),
                                            FATE_CUT, "is given a long double that no double equals"));
  if (has_inputs)
    (options->singly ? singly_search : search_from)(&search, state);
  else
    state_free(state);
  solver_set_budget(start->world->solver, outer);
  return search.found;
}
