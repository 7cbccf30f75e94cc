#include "analysis/interface/runs.h"

enum { MOST_SURVEYED_CALLS = 30000 };
static const Ending TOO_HARD = {.what = "asks more than the solver can decide", .is_stuck = true};

static Reach *reach_new(const Component *component, unsigned length) {
  const Reach reach = {.length = length,
                       .runs = g_array_new(false, false, sizeof(Run)),
                       .illegal = term_truth(component->terms, false),
                       .reached = term_truth(component->terms, false),
                       .results = g_new0(Term, component->methods->len)};
  return g_memdup2(&reach, sizeof reach);
}

static Reach *reach_start(Component *component) {
  Reach *reach = reach_new(component, 0);
  g_array_append_vals(reach->runs, &(Run){.store = stores_initial(component->stores)}, 1);
  return reach;
}

static void reach_free(Reach *reach) {
  if (!reach) return;
  g_array_unref(reach->runs);
  g_free(reach->results);
  g_free(reach);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

static void note_shortfall(Component *component, Reach *reach, const ComponentMove *move,
                           const Ending *ending) {
  reach->is_shortened = true;
  if (budget_exhausted(component->budget) ||
      (component->shortfall && component->is_stuck >= ending->is_stuck))
    return;
  component->shortfall = component_describe(component, move, ending);
  component->is_stuck = ending->is_stuck;
}

static void add_fault(Component *component, Reach *reach, const ComponentMove *move, const Path *path,
                      const Ending *ending) {
  const Term condition = path_since(component->solver, path, NULL);
  const Model *model;
  const Answer answer = solver_may_hold(component->solver, NULL, condition, &model);
  if (answer == ANSWER_UNKNOWN) note_shortfall(component, reach, move, &TOO_HARD);
  if (answer != ANSWER_YES) return;
  reach->illegal = term_or(component->terms, reach->illegal, condition);
  reach->fault = *ending;
  reach->fault.condition = condition;
}

static Reach *reach_step(Component *component, const Reach *from, const ComponentMove *move) {
  Reach *reach = reach_new(component, from->length + 1);
  Term result = NO_TERM;
  bool lacks_store = false;
  for (size_t i = 0; i < from->runs->len; i++) {
    const Run *run = &g_array_index(from->runs, Run, i);
    g_autoptr(GArray) endings = component_call(
        component, move,
        &(Occasion){run->store, run->path, reach->length, .unwind = component->subject->options.unwind});
    for (size_t j = 0; j < endings->len; j++) {
      const Ending *ending = &g_array_index(endings, Ending, j);
      const Run next = {ending->store, term_is_true(component->terms, ending->condition)
                                           ? run->path
                                           : path_and(component->solver, run->path, ending->condition)};
      if (component->recalls->len)
        reach->reached =
            term_or(component->terms, reach->reached, path_since(component->solver, next.path, NULL));
      reach->returns |= ending->kind == ENDING_RETURNS;
      lacks_store |= ending->kind == ENDING_RETURNS && !ending->store;
      if (ending->kind == ENDING_ILLEGAL) add_fault(component, reach, move, next.path, ending);
      if (ending->kind == ENDING_UNEXPLORED) note_shortfall(component, reach, move, ending);
      if (next.store) g_array_append_val(reach->runs, next);
      if (next.store && ending->result.id)
        result = result.id ? term_ite(component->terms, path_since(component->solver, next.path, NULL),
                                      ending->result, result)
                           : ending->result;
    }
  }
  if (reach_is_illegal(reach)) g_array_set_size(reach->runs, 0);
  /* No store is kept beside a failure, which may have been ruled out only now. */
  if (lacks_store && !reach_is_illegal(reach)) note_shortfall(component, reach, move, &TOO_HARD);
  for (size_t i = 0; i < component->methods->len; i++)
    reach->results[i] =
        component->methods->pdata[i] == move->method && !reach_is_illegal(reach) ? result : from->results[i];
  return reach;
}

struct Follower {
  Component *component;
  Trace word;
  GPtrArray *reaches; /* after each prefix of the word */
};

Follower *follower_new(Component *component) {
  Follower *follower = g_new0(Follower, 1);
  follower->component = component;
  follower->reaches = g_ptr_array_new_with_free_func((GDestroyNotify)reach_free);
  g_ptr_array_add(follower->reaches, reach_start(component));
  return follower;
}

void follower_free(Follower *follower) {
  numbers_clear(&follower->word);
  g_ptr_array_unref(follower->reaches);
  g_free(follower);
}

const Reach *follower_follow(Follower *follower, const Trace *word) {
  Component *component = follower->component;
  size_t shared = 0;
  while (shared < MIN(word->count, follower->word.count) &&
         word->items[shared] == follower->word.items[shared])
    shared++;
  follower->word.count = shared;
  g_ptr_array_set_size(follower->reaches, (int)shared + 1);
  const Reach *reach = follower->reaches->pdata[shared];
  while (reach->length < word->count && !reach_is_illegal(reach)) {
    const Label label = word->items[reach->length];
    g_autoptr(Reach) next = reach_step(component, reach, component_move(component, label));
    if (budget_exhausted(component->budget)) return NULL;
    reach = next;
    numbers_add(&follower->word, label);
    g_ptr_array_add(follower->reaches, g_steal_pointer(&next));
  }
  return reach;
}

typedef struct {
  Reach *reach;
  LtsState state;
  size_t parent;
  Label label;
} Visit;

static void visit_clear(void *visit) { reach_free(((Visit *)visit)->reach); }

/* Stores without symbols have the same future however they were reached. */
static bool was_seen(const Component *component, Interner *seen, const Visit *visit) {
  g_auto(Numbers) key = {0};
  for (size_t i = 0; i < visit->reach->runs->len; i++) {
    const Store *store = g_array_index(visit->reach->runs, Run, i).store;
    for (size_t j = 0; j < store->cell_count; j++)
      if (!term_is_constant(component->terms, store->cells[j].value, NULL)) return false;
    numbers_add(&key, store->number);
  }
  numbers_make_set(&key);
  numbers_add(&key, visit->state);
  const uint32_t known = interner_count(seen);
  return interner_add(seen, key.items, key.count) < known;
}

static void spell(const GArray *visits, const Visit *last, Trace *word) {
  for (const Visit *visit = last; visit->label != LABEL_NONE;
       visit = &g_array_index(visits, Visit, visit->parent))
    numbers_add(word, visit->label);
  numbers_reverse(word);
}

Survey runs_survey(Component *component, const Lts *automaton, bool permissive, unsigned depth,
                   Trace *counterexample) {
  const uint64_t most_calls = component->calls + MOST_SURVEYED_CALLS;
  g_autoptr(Interner) seen = interner_new();
  g_autoptr(GArray) visits = g_array_new(false, false, sizeof(Visit));
  g_array_set_clear_func(visits, visit_clear);
  g_array_append_vals(visits, (&(Visit){reach_start(component), automaton->initial, 0, LABEL_NONE}), 1);
  for (size_t i = 0; i < visits->len; i++) {
    const Visit from = g_array_index(visits, Visit, i);
    const unsigned length = from.reach->length;
    if (length == depth || component->calls > most_calls) return (Survey){SURVEY_BOUNDED, length};
    FOR_EACH_LABEL (label, automaton->alphabet) {
      Visit next = {NULL, lts_step(automaton, from.state, label), i, label};
      const bool is_allowed = next.state != STATE_NONE;
      if (!is_allowed && !permissive) continue;
      g_autoptr(Reach) reach = next.reach =
          reach_step(component, from.reach, component_move(component, label));
      if (budget_exhausted(component->budget)) return (Survey){SURVEY_BOUNDED, length};
      if (reach_is_illegal(reach) == is_allowed) {
        spell(visits, &next, counterexample);
        return (Survey){SURVEY_REFUTED, length};
      }
      if (!reach->runs->len || was_seen(component, seen, &next)) continue;
      next.reach = g_steal_pointer(&reach);
      g_array_append_val(visits, next);
    }
  }
  return (Survey){SURVEY_COMPLETE, depth};
}
