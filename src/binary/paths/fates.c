/* What a search records. */
#include "binary/paths/paths_private.h"

Term search_settle(const Search *search, Term term) {
  if (!search->options.model) return term;
  const Term value = model_evaluate(search->options.model, term);
  return value.id ? value : term;
}

static Answer ask_on(const Search *search, const Path *path, Term condition) {
  Terms *terms = search->world->terms;
  condition = search_settle(search, condition);
  if (term_is_constant(terms, condition, NULL))
    return term_is_true(terms, condition) ? ANSWER_YES : ANSWER_NO;
  return solver_may_hold(search->world->solver, path, condition, NULL);
}

static Answer search_ask(const Search *search, const State *state, Term condition) {
  return ask_on(search, state->path, condition);
}

Answer search_ask_briefly(const Search *search, const Path *path, Term condition) {
  enum { FLOAT_PATIENCE = 2500, SINGLE_PATIENCE = 10000 };
  if (!(search->has_floats || search->options.singly) || search->options.induction)
    return ask_on(search, path, condition);
  const uint64_t patience =
      solver_set_patience(search->world->solver, search->has_floats ? FLOAT_PATIENCE : SINGLE_PATIENCE);
  const Answer answer = ask_on(search, path, condition);
  solver_set_patience(search->world->solver, patience);
  return answer;
}

bool search_may_hold(const Search *search, const State *state, Term condition) {
  return search_ask(search, state, condition) != ANSWER_NO;
}

bool search_end_access_if(Search *search, State *state, Term condition, FateKind kind, const char *what,
                          Term address) {
  const Answer ends = search_ask(search, state, condition);
  if (ends == ANSWER_NO) return true;
  const bool is_doubtful = state->is_doubtful || ends == ANSWER_UNKNOWN;
  if (search->options.singly && is_doubtful && kind != FATE_CUT) {
    state->is_doubtful = true;
    search_end_if(search, state, term_truth(state->world->terms, true), FATE_CUT, UNDECIDED);
    search_latest(search)->lacks_budget = true;
    return false;
  }
  const Term otherwise = term_not(state->world->terms, condition);
  const Answer goes_on = search_ask_briefly(search, state->path, otherwise);
  const bool survives = goes_on != ANSWER_NO;
  state->is_doubtful |= goes_on == ANSWER_UNKNOWN;
  const Fate fate = {.kind = kind,
                     .path = survives ? path_and(state->world->solver, state->path, condition) : state->path,
                     .what = g_intern_string(what),
                     .instruction = search->instruction,
                     .address = address,
                     .is_doubtful = is_doubtful};
  g_array_append_val(search->found->fates, fate);
  if (survives) state_assume(state, otherwise);
  return survives;
}

bool search_end_if(Search *search, State *state, Term condition, FateKind kind, const char *what) {
  return search_end_access_if(search, state, condition, kind, what, NO_TERM);
}

bool search_hang_if(Search *search, State *state, Term condition, const char *what) {
  const size_t fates = search->found->fates->len;
  const bool goes_on = search_end_if(search, state, condition, FATE_FAULTED, what);
  if (search->found->fates->len > fates) search_latest(search)->never_returns = true;
  return goes_on;
}

Fate *search_latest(const Search *search) {
  return &g_array_index(search->found->fates, Fate, search->found->fates->len - 1);
}

Fate *search_end(Search *search, State *state, FateKind kind, const char *what) {
  search_end_if(search, state, term_truth(state->world->terms, true), kind, what);
  state_free(state);
  return search_latest(search);
}

bool search_rely_on(Search *search, State *state, Term promise) {
  if (!search_may_hold(search, state, promise))
    return search_end_if(search, state, term_truth(state->world->terms, true), FATE_STUCK,
                         "relies on a promise that nothing satisfies");
  state_assume(state, search_settle(search, promise));
  return true;
}

void search_touch(Search *search, const State *state, Term guard, Touch touch) {
  const bool always = term_is_true(state->world->terms, guard);
  touch.path = always ? state->path : path_and(state->world->solver, state->path, guard);
  touch.instruction = search->instruction;
  GArray *touches = search->found->touches;
  /* A concrete loop repeats its few accesses to globals without end. */
  enum { RECENT = 16 };
  for (size_t i = touches->len; touch.kind == TOUCH_GLOBAL && i-- && i + RECENT >= touches->len;) {
    const Touch *other = &g_array_index(touches, Touch, i);
    if (other->instruction == touch.instruction && other->is_write == touch.is_write &&
        other->path == touch.path && term_same(other->address, touch.address))
      return;
  }
  g_array_append_val(touches, touch);
}

void search_note_stack(Search *search, const State *state, uint64_t address) {
  const uint64_t top = state->entry->arguments.start;
  if (address < state->world->stack.start || address >= top || top - address <= search->found->stack_depth)
    return;
  search->found->stack_depth = top - address;
  search->found->deepest = state->path;
}

void search_note_call(Search *search, const State *state, const char *callee, Term result, bool is_signed) {
  if (search->options.model)
    search_touch(search, state, term_truth(state->world->terms, true),
                 (Touch){.kind = TOUCH_CALL, .callee = callee, .value = result, .is_signed = is_signed});
}

void search_note_store(Search *search, uint64_t address, unsigned size) {
  if (search->stores) g_array_append_vals(search->stores, (&(Extent){address, address + size}), 1);
}

void search_note_assumption(Search *search, const char *sentence) {
  void *interned = (void *)g_intern_string(sentence);
  if (!g_ptr_array_find(search->found->assumptions, interned, NULL))
    g_ptr_array_add(search->found->assumptions, interned);
}
