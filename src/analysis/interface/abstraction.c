/* The graph of abstract states, and its refinement. */
#include "analysis/interface/abstraction_private.h"
#include "analysis/interface/terms.h"
#include "base/containers.h"

/* Calls are cut early at first: over an ignored cell they may never end, and the cut says which cell to
 * track. */
enum {
  FIRST_ALLOWANCE = 50000,
  ALLOWANCE_GROWTH = 16,
  FIRST_UNWIND = 1,
  UNWIND_GROWTH = 4,
  MOST_CHOICES_TRIED = 8,
  MOST_ATOMS = 256
};

typedef struct {
  const Store *store;
  const Path *path;
} AbstractState;

static uint32_t state_of(Abstraction *abstraction, const Case *how) {
  const uint32_t number = interner_add_pair(abstraction->state_keys, how->store->number, how->cube.id);
  if (number == abstraction->states->len) {
    const Component *component = abstraction->component;
    const AbstractState state = {how->store, term_is_true(component->terms, how->cube)
                                                 ? NULL
                                                 : path_and(component->solver, NULL, how->cube)};
    g_array_append_val(abstraction->states, state);
  }
  return number;
}

static void start_graph(Abstraction *abstraction) {
  const Component *component = abstraction->component;
  Arena *arena = abstraction->arena = arena_new();
  abstraction->state_keys = arena_adopt(arena, interner_new(), (GDestroyNotify)interner_free);
  abstraction->fan_keys = arena_adopt(arena, interner_new(), (GDestroyNotify)interner_free);
  abstraction->states = arena_array(arena, sizeof(AbstractState));
  abstraction->fans = arena_list(arena);
  abstraction->trail = arena_list(arena);
  g_autoptr(GArray) cases = g_array_new(false, false, sizeof(Case));
  precision_split(abstraction->precision, stores_initial(component->stores), NULL,
                  term_truth(component->terms, true), cases);
  state_of(abstraction, &g_array_index(cases, Case, 0));
}

static void restart_graph(Abstraction *abstraction) {
  abstraction->was_exceeded = false;
  arena_free(abstraction->arena);
  start_graph(abstraction);
}

Abstraction *abstraction_new(Component *component) {
  Abstraction *abstraction = g_new(Abstraction, 1);
  *abstraction = (Abstraction){.component = component,
                               .precision = precision_new(component),
                               .unwind = FIRST_UNWIND,
                               .allowance = FIRST_ALLOWANCE,
                               .tolerated = g_hash_table_new(NULL, NULL)};
  start_graph(abstraction);
  return abstraction;
}

void abstraction_free(Abstraction *abstraction) {
  precision_free(abstraction->precision);
  g_hash_table_unref(abstraction->tolerated);
  arena_free(abstraction->arena);
  g_free(abstraction);
}

static void add_transitions(Abstraction *abstraction, Fan *fan, const Path *path, const GArray *endings) {
  g_autoptr(GArray) cases = g_array_new(false, false, sizeof(Case));
  for (size_t i = 0; i < endings->len && !fan->is_too_wide; i++) {
    const Ending *ending = &g_array_index(endings, Ending, i);
    if (ending->store)
      fan->is_too_wide =
          !precision_split(abstraction->precision, ending->store, path, ending->condition, cases);
  }
  fan->count = cases->len;
  fan->transitions = ARENA_NEW(abstraction->arena, Transition, fan->count);
  for (size_t i = 0; i < fan->count; i++) {
    const Case *how = &g_array_index(cases, Case, i);
    fan->transitions[i] =
        (Transition){*how, state_of(abstraction, how), fan->count == 1 ? ANSWER_YES : ANSWER_UNKNOWN};
  }
}

Fan *abstraction_fan(Abstraction *abstraction, uint32_t state, Label label) {
  const uint32_t number = interner_add_pair(abstraction->fan_keys, state, label);
  if (number < abstraction->fans->len) return abstraction->fans->pdata[number];
  Component *component = abstraction->component;
  Terms *terms = component->terms;
  Fan *fan = ARENA_NEW(abstraction->arena, Fan, 1);
  *fan = (Fan){component_move(component, label), state, term_truth(terms, false), term_truth(terms, false),
               .must_fail = ANSWER_UNKNOWN};
  g_ptr_array_add(abstraction->fans, fan);
  const AbstractState source = g_array_index(abstraction->states, AbstractState, state);
  const bool is_tolerated = g_hash_table_contains(abstraction->tolerated, fan->move->method);
  const unsigned unwind = is_tolerated ? component->subject->options.unwind : abstraction->unwind;
  Budget share = is_tolerated ? budget_share(component->budget, 1)
                              : budget_capped(component->budget, abstraction->allowance);
  g_autoptr(GArray) endings = component_call(
      component, fan->move, &(Occasion){source.store, source.path, .unwind = unwind, .budget = &share});
  abstraction->was_exceeded |= share.spent >= abstraction->allowance / 2;
  for (size_t i = 0; i < endings->len; i++) {
    const Ending *ending = &g_array_index(endings, Ending, i);
    fan->returns |= ending->kind == ENDING_RETURNS;
    if (ending->kind == ENDING_ILLEGAL) fan->fails = term_or(terms, fan->fails, ending->condition);
    if (ending->kind == ENDING_UNEXPLORED && !is_tolerated)
      fan->escapes = term_or(terms, fan->escapes, ending->condition);
  }
  if (term_is_false(terms, fan->escapes)) add_transitions(abstraction, fan, source.path, endings);
  fan->is_too_wide |= budget_exhausted(component->budget);
  return fan;
}

/* The condition with the model's values in place of its inputs, or else of all that is no input. */
static Term choose_inputs(const Component *component, const Method *method, const Model *model,
                          Term condition, bool inputs) {
  g_autoptr(Substitution) substitution = substitution_new(component->terms, NULL, NULL);
  g_autoptr(GArray) leaves = term_leaves(component->terms, condition);
  for (size_t i = 0; i < leaves->len; i++) {
    const Term leaf = g_array_index(leaves, Term, i);
    const bool is_fixed = term_operation(component->terms, leaf) != OP_READ ||
                          term_is_constant(component->terms, term_operand(component->terms, leaf, 0), NULL);
    if (is_fixed && component_chooses(component, method, leaf) == inputs)
      substitution_add(substitution, leaf, model_evaluate(model, leaf));
  }
  return substitution_apply(substitution, condition);
}

/* Whether every store of the fan's source has inputs that meet the condition. It seeks a store that the
 * inputs tried so far do not serve, and then inputs for that one. */
static bool can_always_meet(const Abstraction *abstraction, const Fan *fan, Term condition) {
  const Component *component = abstraction->component;
  const Path *unserved = g_array_index(abstraction->states, AbstractState, fan->source).path;
  const Model *model;
  for (unsigned tried = 0;; tried++) {
    const Answer remains =
        solver_may_hold(component->solver, unserved, term_truth(component->terms, true), &model);
    if (remains != ANSWER_YES || tried == MOST_CHOICES_TRIED) return remains == ANSWER_NO;
    if (solver_may_hold(component->solver, NULL,
                        choose_inputs(component, fan->move->method, model, condition, false),
                        &model) != ANSWER_YES)
      return false;
    const Term missed =
        term_not(component->terms, choose_inputs(component, fan->move->method, model, condition, true));
    if (solver_may_hold(component->solver, unserved, missed, NULL) == ANSWER_NO) return true;
    unserved = path_and(component->solver, unserved, missed);
  }
}

bool abstraction_must_fail(const Abstraction *abstraction, Fan *fan) {
  const Terms *terms = abstraction->component->terms;
  if (fan->must_fail == ANSWER_UNKNOWN)
    fan->must_fail =
        !term_is_false(terms, fan->fails) &&
                (term_is_true(terms, fan->fails) || (!fan->returns && term_is_false(terms, fan->escapes)) ||
                 can_always_meet(abstraction, fan, fan->fails))
            ? ANSWER_YES
            : ANSWER_NO;
  return fan->must_fail == ANSWER_YES;
}

bool abstraction_must_take(const Abstraction *abstraction, const Fan *fan, Transition *transition) {
  if (transition->is_must == ANSWER_UNKNOWN) {
    const Term taken =
        term_and(abstraction->component->terms, transition->how.condition, transition->how.reaches_cube);
    transition->is_must = can_always_meet(abstraction, fan, taken) ? ANSWER_YES : ANSWER_NO;
  }
  return transition->is_must == ANSWER_YES;
}

typedef bool Remedy(Precision *precision, const GArray *conditions);

/* Carries the alarm's atoms back along the trail, as weakest preconditions, until the remedy takes hold. On
 * the way it gathers those that decided which transition was taken. */
static bool apply_along_trail(const Abstraction *abstraction, Remedy *remedy) {
  Precision *precision = abstraction->precision;
  g_autoptr(GArray) atoms = g_array_new(false, false, sizeof(Term));
  precision_atoms(precision, abstraction->alarm, atoms);
  for (size_t i = 0; !remedy(precision, atoms); i++) {
    if (i == abstraction->trail->len) return false;
    const Case *how = &((const Transition *)abstraction->trail->pdata[i])->how;
    g_autoptr(GArray) later = g_steal_pointer(&atoms);
    atoms = g_array_new(false, false, sizeof(Term));
    for (size_t j = 0; j < MIN(later->len, MOST_ATOMS); j++)
      precision_atoms(precision, precision_apply(precision, how->exact, g_array_index(later, Term, j)),
                      atoms);
    precision_atoms(precision, how->condition, atoms);
    precision_atoms(precision, how->reaches_cube, atoms);
  }
  return true;
}

static bool track_for_alarm(const Abstraction *abstraction) {
  g_autoptr(GArray) alarm = g_array_append_val(g_array_new(false, false, sizeof(Term)), abstraction->alarm);
  return precision_track_ignored(abstraction->precision, alarm);
}

static bool unwind_further(Abstraction *abstraction) {
  const unsigned most = abstraction->component->subject->options.unwind;
  if (!abstraction->alarm_is_escape || abstraction->unwind >= most) return false;
  abstraction->unwind = MIN(most, abstraction->unwind * UNWIND_GROWTH);
  return true;
}

static bool allow_more(Abstraction *abstraction) {
  if (!abstraction->was_exceeded || abstraction->allowance > UINT64_MAX / ALLOWANCE_GROWTH) return false;
  if (!precision_track_all(abstraction->precision)) abstraction->allowance *= ALLOWANCE_GROWTH;
  return true;
}

static bool track_or_add_predicates(Precision *precision, const GArray *atoms) {
  return precision_track_ignored(precision, atoms) || precision_add_predicates(precision, atoms);
}

bool abstraction_refine(Abstraction *abstraction) {
  /* The states from before an overflow mix constants into the predicates, so those are learned afresh. */
  if (!precision_take_overflow(abstraction->precision) && !track_for_alarm(abstraction) &&
      !allow_more(abstraction) && !unwind_further(abstraction) &&
      !apply_along_trail(abstraction, track_or_add_predicates) &&
      !apply_along_trail(abstraction, precision_raise_limits))
    return false;
  abstraction->refinements++;
  restart_graph(abstraction);
  return true;
}

void abstraction_excuse(Abstraction *abstraction) { abstraction->suspect->is_excused = true; }

void abstraction_confirm(Abstraction *abstraction, bool is_illegal) {
  abstraction->suspect->is_confirmed = is_illegal;
  if (is_illegal) return;
  precision_pin_blocks(abstraction->precision);
  restart_graph(abstraction);
}

void abstraction_tolerate(Abstraction *abstraction, const ComponentMove *move) {
  if (!track_for_alarm(abstraction)) g_hash_table_add(abstraction->tolerated, move->method);
  restart_graph(abstraction);
}

void abstraction_describe(const Abstraction *abstraction, json_t *statistics) {
  if (precision_moves_blocks(abstraction->precision))
    component_assume(abstraction->component, "it does not depend on where its heap blocks lie");
  json_object_set_new(statistics, "refinements", json_integer(abstraction->refinements));
  json_object_set_new(statistics, "predicates",
                      json_integer((json_int_t)precision_predicate_count(abstraction->precision)));
  json_object_set_new(statistics, "abstract_states", json_integer(abstraction->states->len));
  json_object_set_new(statistics, "calls_executed", json_integer((json_int_t)abstraction->component->calls));
}
