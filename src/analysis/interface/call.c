/* One move from one store, by symbolic execution. */
#include "analysis/interface/component_private.h"

/* How many bytes a call may draw from its environment before it meets those of the next position. */
enum { DRAWN_PER_POSITION = 1 << 20 };

/* What it costs to restore a cell and to capture it again. */
enum { UNITS_PER_CELL = 2 };

typedef struct {
  Component *component;
  const ComponentMove *move;
  const Occasion *occasion;
  State *start;
  Term *arguments;
  GArray *endings;
} Calling;

static Term read_memory(void *context, Array array, Term address) {
  const Frame *frame = context;
  if (array.id == frame->contract->before.id) return state_peek(frame->before, address);
  return array.id == frame->contract->after.id && frame->fate ? state_peek(frame->fate->state, address)
                                                              : NO_TERM;
}

Term component_interpret(const Component *component, const Frame *frame, Term term) {
  if (term_is_constant(component->terms, term, NULL)) return term;
  const Contract *contract = frame->contract;
  g_autoptr(Substitution) substitution = substitution_new(component->terms, read_memory, (void *)frame);
  for (size_t i = 0; i < contract->parameter_count; i++)
    substitution_add(substitution, contract->parameters[i].value, frame->arguments[i]);
  for (size_t i = 0; i < contract->validity_count; i++)
    substitution_add(substitution, contract->validities[i].holds, term_truth(component->terms, true));
  Symbol symbol;
  for (size_t i = 0; i < contract->global_count; i++)
    if (process_symbol(component->subject->process, contract->globals[i].name, &symbol))
      substitution_add(substitution, contract->globals[i].address,
                       world_address(component->world, symbol.address));
  if (frame->fate && contract->result.id)
    substitution_add(substitution, contract->result, frame->fate->result);
  return substitution_apply(substitution, term);
}

static Term interpret(const Calling *calling, const Contract *contract, const Fate *fate, Term term) {
  const Term meaning = component_interpret(
      calling->component, &(Frame){contract, calling->arguments, calling->start, fate}, term);
  return calling->occasion->model ? model_evaluate(calling->occasion->model, meaning) : meaning;
}

static bool may_hold(const Calling *calling, const Path *path, Term condition) {
  const Component *component = calling->component;
  if (term_is_constant(component->terms, condition, NULL)) return term_is_true(component->terms, condition);
  return solver_may_hold(component->solver, path, condition, NULL) != ANSWER_NO;
}

static void add_ending(const Calling *calling, const Path *path, Ending ending) {
  ending.condition = path_since(calling->component->solver, path, calling->occasion->path);
  g_array_append_val(calling->endings, ending);
}

/* These narrow the state, and return whether anything is left of it. */

static bool narrow(const Calling *calling, State *state, Term condition) {
  const bool remains = may_hold(calling, state->path, condition);
  if (remains) state_assume(state, condition);
  return remains;
}

static bool end_if(const Calling *calling, State *state, Term condition, Ending ending) {
  const Component *component = calling->component;
  if (!may_hold(calling, state->path, condition)) return true;
  add_ending(calling, path_and(component->solver, state->path, condition), ending);
  return narrow(calling, state, term_not(component->terms, condition));
}

static bool forbid(const Calling *calling, State *state, Term condition, const char *what) {
  return end_if(calling, state, condition, (Ending){.kind = ENDING_ILLEGAL, .what = what});
}

/* Where a clause is neither surely true nor surely false, nobody can say whether the call is legal. */
static bool avoid_doubt(const Calling *calling, const Contract *contract, const Fate *fate,
                        const Clause *clause) {
  if (!clause->doubt.id) return true;
  g_autofree char *what = g_strdup_printf("meets %s in `%s`", clause->doubt_cause, clause->text);
  return end_if(calling, fate ? fate->state : calling->start,
                interpret(calling, contract, fate, clause->doubt),
                (Ending){.kind = ENDING_UNEXPLORED, .what = g_intern_string(what), .is_stuck = true});
}

static bool speaks_of_state(const Calling *calling, Term clause) {
  const Method *method = calling->move->method;
  const Terms *terms = calling->component->terms;
  for (size_t i = 0; i < method->contract->global_count; i++)
    if (term_depends_on(terms, clause, method->contract->globals[i].address)) return true;
  for (size_t i = 0; i < method->parameter_count; i++) {
    const SourceKind kind = method->sources[i].kind;
    if (kind != SOURCE_FREE && kind != SOURCE_BUFFER &&
        term_depends_on(terms, clause, method->contract->parameters[i].value))
      return true;
  }
  return false;
}

/* The part of the precondition that speaks of the state, or the rest. */
static Term required(const Calling *calling, bool of_state) {
  const Contract *contract = calling->move->method->contract;
  Terms *terms = calling->component->terms;
  Term all = term_truth(terms, true);
  for (size_t i = 0; i < contract->requires_count; i++)
    if (speaks_of_state(calling, contract->requires[i].holds) == of_state)
      all = term_and(terms, all, contract->requires[i].holds);
  return all;
}

/* A client chooses arguments that meet the guard and the precondition. */
static bool choose_arguments(const Calling *calling) {
  const Method *method = calling->move->method;
  if (!method || !method->contract) return true;
  Terms *terms = calling->component->terms;
  const Term chosen =
      term_and(terms, term_and(terms, method->domain, calling->move->guard), required(calling, false));
  const Recall *recall = &calling->move->recall;
  if (recall->is_equal &&
      term_depends_on(terms, method->domain, method->contract->parameters[recall->parameter].value) &&
      !forbid(calling, calling->start,
              term_not(terms, interpret(calling, method->contract, NULL, method->domain)),
              "is called outside its precondition"))
    return false;
  if (narrow(
          calling, calling->start,
          term_and(terms, interpret(calling, method->contract, NULL, chosen),
                   component_meets_recall(calling->component, calling->start, recall, calling->arguments))))
    return true;
  if (!calling->occasion->model)
    add_ending(calling, calling->start->path,
               (Ending){.kind = ENDING_UNEXPLORED,
                        .what = "has a precondition that our arguments cannot meet",
                        .is_stuck = true});
  return false;
}

/* It cannot choose the state. */
static bool meet_precondition(const Calling *calling) {
  const Method *method = calling->move->method;
  const Contract *contract = method ? method->contract : NULL;
  if (!contract) return true;
  if (!forbid(
          calling, calling->start,
          term_not(calling->component->terms, interpret(calling, contract, NULL, required(calling, true))),
          "is called outside its precondition"))
    return false;
  for (const Clause *clause = contract->requires; clause < contract->requires + contract->requires_count;
       clause++)
    if (speaks_of_state(calling, clause->holds) && !avoid_doubt(calling, contract, NULL, clause))
      return false;
  return true;
}

static bool consult_overseer(const Calling *calling) {
  const Overseer *overseer = &calling->component->overseer;
  if (!overseer->begin) return true;
  const Offer offer = overseer->begin(overseer->context, calling->start, calling->move, calling->arguments,
                                      calling->occasion->model);
  return narrow(calling, calling->start, offer.is_made) &&
         forbid(calling, calling->start, offer.is_wrong, offer.what);
}

static bool avoids_errors(const Calling *calling, const Fate *fate) {
  const GPtrArray *errors = calling->move->method->errors;
  for (size_t i = 0; i < errors->len; i++) {
    const Contract *contract = errors->pdata[i];
    g_autofree char *what = g_strdup_printf("returns with %s", contract->ensures->text);
    if (!forbid(calling, fate->state, interpret(calling, contract, fate, contract->ensures->holds),
                g_intern_string(what)))
      return false;
  }
  for (size_t i = 0; i < errors->len; i++) {
    const Contract *contract = errors->pdata[i];
    if (!avoid_doubt(calling, contract, fate, contract->ensures)) return false;
  }
  return true;
}

static void add_failure(const Calling *calling, const Fate *fate) {
  Ending ending = {.kind = fate->kind == FATE_FAULTED ? ENDING_ILLEGAL : ENDING_UNEXPLORED,
                   .what = fate->what,
                   .instruction = fate->instruction,
                   .is_stuck = fate->kind == FATE_STUCK};
  if (fate->kind == FATE_FAULTED && !calling->occasion->model &&
      arguments_may_cause(calling->component, calling->move->method, fate)) {
    ending.kind = ENDING_UNEXPLORED;
    ending.what = "reaches beyond the memory that it was given";
  }
  add_ending(calling, fate->path, ending);
}

static void add_returns(const Calling *calling, const GPtrArray *fates) {
  bool is_illegal = false;
  for (size_t i = 0; i < calling->endings->len; i++)
    is_illegal |= g_array_index(calling->endings, Ending, i).kind == ENDING_ILLEGAL;
  for (size_t i = 0; i < fates->len; i++) {
    const Fate *fate = fates->pdata[i];
    State *state = fate->state;
    const Store *store = is_illegal ? NULL : store_capture(calling->component->stores, state);
    add_ending(calling, state->path,
               store || is_illegal ? (Ending){.kind = ENDING_RETURNS, .store = store, .result = fate->result}
                                   : (Ending){.kind = ENDING_UNEXPLORED,
                                              .what = "keeps more memory than we follow",
                                              .is_stuck = true});
  }
}

static void explore(const Calling *calling) {
  Component *component = calling->component;
  const Occasion *occasion = calling->occasion;
  g_autoptr(Exploration) found = search_paths(
      calling->start, &(SearchOptions){.unwind = occasion->unwind,
                                       .model = occasion->model,
                                       .budget = occasion->budget ? occasion->budget : component->budget});
  g_autoptr(GPtrArray) returned = g_ptr_array_new();
  for (size_t i = 0; i < found->assumptions->len; i++)
    component_assume(component, "%s", (const char *)found->assumptions->pdata[i]);
  for (size_t i = 0; i < found->fates->len; i++) {
    const Fate *fate = &g_array_index(found->fates, Fate, i);
    if (fate->kind != FATE_RETURNED) {
      add_failure(calling, fate);
    } else if (avoids_errors(calling, fate)) {
      if (calling->move->method->makes_object)
        memory_store(fate->state->machine->memory, component->handle, component->world->width / 8,
                     value_of(component->terms, fate->result));
      component_remember(component, fate->state, calling->move->method->name, NULL, fate->result);
      g_ptr_array_add(returned, (Fate *)fate);
    }
  }
  add_returns(calling, returned);
}

/* The abstraction finds its predicates in the value itself. An exact run also ties it to the input that a
 * witness shows. */
static void fix_argument(const Calling *calling) {
  const Recall *recall = &calling->move->recall;
  const Term value = component_recall(calling->component, calling->start, recall);
  if (calling->occasion->position && !calling->occasion->model)
    state_assume(calling->start,
                 term_equal(calling->component->terms, calling->arguments[recall->parameter], value));
  calling->arguments[recall->parameter] = value;
}

GArray *component_call(Component *component, const ComponentMove *move, const Occasion *occasion) {
  Method *method = move->method;
  g_autoptr(State) start = store_restore(component->stores, occasion->store);
  g_autofree Term *arguments = g_new0(Term, method ? method->parameter_count : 0);
  const Calling calling = {component, move,      occasion,
                           start,     arguments, g_array_new(false, false, sizeof(Ending))};
  start->path = occasion->path;
  start->drawn = world_address(component->world, (uint64_t)occasion->position * DRAWN_PER_POSITION);
  if (method) arguments_supply(component, method, occasion->position, start, arguments);
  if (method && move->recall.is_equal) fix_argument(&calling);
  for (size_t i = 0; occasion->model && method && i < method->parameter_count; i++)
    arguments[i] = model_evaluate(occasion->model, arguments[i]);
  if (!choose_arguments(&calling) || !consult_overseer(&calling) || !meet_precondition(&calling))
    return calling.endings;
  if (method) component_remember(component, start, method->name, arguments, NO_TERM);
  component->calls++;
  budget_spend(component->budget,
               UNITS_PER_CELL * (occasion->store->cell_count + occasion->store->block_count));
  if (!method) {
    g_autoptr(GPtrArray) unchanged = g_ptr_array_new();
    g_ptr_array_add(unchanged, &(Fate){.state = start});
    add_returns(&calling, unchanged);
  } else if (state_enter(start, method->address, &method->signature, arguments)) {
    explore(&calling);
  } else {
    add_ending(
        &calling, start->path,
        (Ending){.kind = ENDING_UNEXPLORED, .what = "has a type that we cannot pass", .is_stuck = true});
  }
  return calling.endings;
}
