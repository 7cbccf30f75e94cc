/* The actions that a component's own code performs: calls, and accesses to globals. */
#include "analysis/check/signature.h"
#include "analysis/conform/stage_private.h"
#include "base/containers.h"

/* Stands at the start of a function whose calls are actions. */
typedef struct {
  Stage *stage;
  const char *function;
  Signature signature; /* with no parameters unless a guard needs them */
  GArray *triggers;
  bool is_confined; /* a call that triggers nothing is illegal */
  bool is_closed;
  const char *straying; /* how to say so */
  StandIn next;         /* what stood in before, if anything did */
} Interception;

static bool watch_access(void *context, Search *search, State *state, Term guard, Term address, Term size,
                         bool is_write) {
  const Stage *stage = context;
  Terms *terms = stage->component->terms;
  for (size_t i = 0; i < stage->watches->len; i++) {
    const Watch *watch = &g_array_index(stage->watches, Watch, i);
    if (is_write != (watch->action->kind == ACTION_WRITE)) continue;
    const Term one = world_address(state->world, 1);
    const Term overlaps = term_or(
        terms,
        world_within(state->world, world_address(state->world, watch->extent.start), one, address, size),
        term_and(terms, term_binary(terms, OP_ULE, one, size),
                 world_within_extent(state->world, address, one, watch->extent)));
    if (!stage_emit(stage, search, state, term_and(terms, guard, overlaps), watch->action->label))
      return false;
  }
  return true;
}

bool stage_same_file(const Machine *machine, uint64_t a, uint64_t b) {
  const Mapping *ours = memory_mapping(machine->memory, a), *theirs = memory_mapping(machine->memory, b);
  return ours && theirs && ours->name == theirs->name;
}

/* A jump from the function to another is no call, so the function is left as the latest site. */
static bool comes_from_within(State *state) {
  const Machine *machine = state->machine;
  const bool is_within = stage_same_file(machine, state->call_site, machine->pc);
  state->call_site = machine->pc;
  return is_within;
}

static StandInEnd go_on(const Interception *interception, Search *search, State *state) {
  const Component *component = interception->stage->component;
  const StandInEnd end = interception->next.run
                             ? interception->next.run(interception->next.context, search, state)
                             : STAND_IN_DECLINED;
  if (end == STAND_IN_ENDED ||
      !protocol_recalls_result(interception->stage->protocol, interception->function))
    return end;
  if (end == STAND_IN_DECLINED) {
    search_end_if(search, state, term_truth(component->terms, true), FATE_STUCK,
                  "calls real code whose result a guard recalls");
    return STAND_IN_ENDED;
  }
  component_remember(component, state, interception->function, NULL,
                     value_term(component->terms, machine_result(state->machine), component->world->width));
  return end;
}

static StandInEnd intercept(void *context, Search *search, State *state) {
  const Interception *interception = context;
  const Component *component = interception->stage->component;
  if (interception->is_closed && comes_from_within(state)) return STAND_IN_DECLINED;
  g_autofree Term *arguments = g_new(Term, interception->signature.count);
  if (arguments && !state_arguments(state, &interception->signature, arguments)) {
    search_end_if(search, state, term_truth(component->terms, true), FATE_STUCK,
                  "passes arguments that we cannot read");
    return STAND_IN_ENDED;
  }
  Term is_stray = term_truth(component->terms, interception->is_confined);
  for (size_t i = 0; i < interception->triggers->len; i++) {
    const Trigger *trigger = &g_array_index(interception->triggers, Trigger, i);
    const Term guard = trigger_holds(component, trigger, state, arguments);
    if (!stage_emit(interception->stage, search, state, guard, trigger->action->label)) return STAND_IN_ENDED;
    is_stray = term_and(component->terms, is_stray, term_not(component->terms, guard));
  }
  if (!search_end_if(search, state, is_stray, FATE_FAULTED, interception->straying)) return STAND_IN_ENDED;
  if (arguments) component_remember(component, state, interception->function, arguments, NO_TERM);
  return go_on(interception, search, state);
}

bool stage_find_global(const Component *component, const char *name, Extent *extent) {
  Process *process = component->subject->process;
  g_autoptr(GArray) own = process_list(process, LIST_WRITABLE_GLOBALS);
  Symbol symbol;
  size_t position = 0;
  while (position < own->len && !g_str_equal(g_array_index(own, Symbol, position).name, name)) position++;
  if (position < own->len)
    symbol = g_array_index(own, Symbol, position);
  else if (!process_symbol(process, name, &symbol) || symbol.is_function)
    return false;
  *extent = (Extent){symbol.address, symbol.address + MAX(symbol.size, 1)};
  return true;
}

static Interception *interception_at(Stage *stage, uint64_t function) {
  Component *component = stage->component;
  const StandIn *earlier =
      g_hash_table_lookup(component->world->stand_ins,
                          GSIZE_TO_POINTER(machine_code_address(component->snapshot->machine, function)));
  if (earlier && earlier->run == intercept) return earlier->context;
  Interception *interception = ARENA_NEW(component->arena, Interception, 1);
  *interception = (Interception){.stage = stage,
                                 .next = earlier ? *earlier : (StandIn){0},
                                 .triggers = arena_array(component->arena, sizeof(Trigger))};
  world_stand_in(component->world, function, (StandIn){intercept, interception});
  return interception;
}

static bool needs_arguments(const Protocol *protocol, const Action *action) {
  bool is_recalled = false;
  FOR_EACH_ACTION (other, protocol) is_recalled |= recall_is_of(&other->recall, action->name);
  return is_recalled || action->guard || action->recall.earlier;
}

bool stage_watch(Stage *stage, const Action *action, Callee callee, GError **error) {
  Component *component = stage->component;
  const Subject *subject = component->subject;
  if (action->kind != ACTION_CALL) {
    Watch watch = {.action = action};
    if (!stage_find_global(component, action->name, &watch.extent))
      return action_refuse(stage->protocol, action, subject->contracts, error);
    g_array_append_val(stage->watches, watch);
    component->world->watch = watch_access;
    component->world->watch_context = stage;
    return true;
  }
  Symbol symbol;
  const char *name = component_symbol(component, action->name);
  if (!process_function(subject->process, name, &symbol, NULL) &&
      !process_symbol(subject->process, name, &symbol))
    return action_refuse(stage->protocol, action, subject->contracts, error);
  if (callee.is_confined && !subject->setup && process_has_called(subject->process, symbol.address))
    stage_give_up(stage, arena_printf(component->arena, "a constructor calls %s before the check begins",
                                      action->name));
  if (component_defines(component, action->name) && !callee.is_confined)
    component_assume(component, "no call of %s was inlined", action->name);
  Trigger trigger = {.action = action};
  if (action->guard && !(trigger.guard = stage_guard(stage, action, error))) return false;
  Interception *interception = interception_at(stage, symbol.address);
  g_array_append_val(interception->triggers, trigger);
  interception->function = action->name;
  if (needs_arguments(stage->protocol, action))
    interception->signature =
        signature_of(contract_file_lower(subject->contracts, action->name, NULL)->type, component->arena);
  interception->is_closed = callee.is_closed;
  interception->is_confined |=
      callee.is_confined && alphabet_has(stage->assumption.lts->alphabet, action->label);
  interception->straying =
      arena_printf(component->arena, "calls %s with arguments that no action stands for", action->name);
  return true;
}
