/* The system, flattened and unrolled over time as far as it is asked for, with what its binaries really do.
 */
#include "analysis/system/private.h"
#include "contract/print.h"

enum { LARGEST_SHOWN_WHOLE = 64 };

/* One use of a system. */
typedef struct Instance Instance;
struct Instance {
  const System *system;
  Instance *parent;
  const Component *role; /* in the parent */
  const char *prefix;
  GHashTable *children; /* by name */
  GHashTable *signals;  /* by step and variable */
};

typedef struct {
  const Component *component;
  const Behaviour *behaviour;
  Renamer *renamer;
  Term works;
} Use;

struct Circuit {
  Session *session;
  Budget *budget;
  Instance *root;
  GArray *uses;
  const char *gap;
  bool trusts_contracts, remembers;
};

static Instance *instance_new(Arena *arena, const System *system, Instance *parent, const Component *role) {
  const Instance instance = {system,
                             parent,
                             role,
                             parent ? arena_printf(arena, "%s%s/", parent->prefix, role->name) : "",
                             arena_table(arena),
                             arena_table(arena)};
  return arena_copy(arena, &instance, sizeof instance);
}

Circuit *circuit_new(Session *session, System *system, Budget *budget) {
  const Circuit circuit = {session, budget, instance_new(session->arena, system, NULL, NULL),
                           .uses = arena_array(session->arena, sizeof(Use))};
  return arena_copy(session->arena, &circuit, sizeof circuit);
}

static char *signal_key(unsigned step, Term variable) { return g_strdup_printf("%u %u", step, variable.id); }

static Signal signal_of(Circuit *circuit, Instance *instance, unsigned step, Term variable);

static Signal trace(Circuit *circuit, Instance *instance, unsigned step, Term term) {
  Terms *terms = circuit->session->terms;
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GArray) variables = free_variables(terms, term);
  Renamer *renamer = renamer_new(arena, terms);
  Term works = term_truth(terms, true);
  FOR_EACH (const Term, variable, variables) {
    const Signal signal = signal_of(circuit, instance, step, *variable);
    renamer_set(renamer, *variable, signal.value);
    works = term_and(terms, works, signal.works);
  }
  return (Signal){renamer_apply(renamer, term), works};
}

static Term holds(const Circuit *circuit, Signal condition) {
  return term_and(circuit->session->terms, condition.value, condition.works);
}

static Term demands_met(Circuit *circuit, Instance *instance, unsigned step, const Component *component) {
  Term met = term_truth(circuit->session->terms, true);
  for (size_t i = 0; i < component->demands->len; i++)
    met = term_and(
        circuit->session->terms, met,
        holds(circuit, trace(circuit, instance, step, g_array_index(component->demands, Condition, i).sure)));
  return met;
}

/* Where the signal is kept, zeroed until it is known. */
static Signal *slot_of(Circuit *circuit, Instance *instance, unsigned step, Term variable) {
  Arena *arena = circuit->session->arena;
  g_autofree char *key = signal_key(step, variable);
  Signal *slot = g_hash_table_lookup(instance->signals, key);
  if (!slot)
    g_hash_table_insert(instance->signals, arena_string(arena, key), slot = ARENA_NEW(arena, Signal, 1));
  return slot;
}

static GArray *products_of(const Component *component) {
  GArray *products = g_array_new(false, false, sizeof(Term));
  if (component->result.id) g_array_append_val(products, component->result);
  FOR_EACH (const Window, window, component->windows)
    if (!term_same(window->before, window->after)) g_array_append_val(products, window->after);
  return products;
}

/* All that the function produces is whatever its contract allows. */
static void stand_in(Circuit *circuit, Instance *instance, unsigned step, const Component *component) {
  Terms *terms = circuit->session->terms;
  g_autoptr(GArray) products = products_of(component);
  circuit->trusts_contracts = true;
  circuit->gap = component->name;
  FOR_EACH (const Term, product, products)
    *slot_of(circuit, instance, step, *product) =
        (Signal){term_variable(terms, term_width(terms, *product), term_name(terms, *product)),
                 term_truth(terms, true)};
  const Term works = term_and(terms, demands_met(circuit, instance, step, component),
                              holds(circuit, trace(circuit, instance, step, component->promise)));
  FOR_EACH (const Term, product, products) slot_of(circuit, instance, step, *product)->works = works;
}

/* A run is faithful only if each global that it reads is in a cell, or still as it was loaded. */
static bool can_run(Circuit *circuit, Component *component, unsigned step) {
  circuit->remembers |= component->keeps_state;
  return !budget_exhausted(circuit->budget) && !component->shares_state &&
         !(step && component->keeps_state) &&
         behaviour_of(circuit->session, component, circuit->budget)->call;
}

static Use bind_use(Circuit *circuit, Instance *instance, unsigned step, Component *component) {
  Terms *terms = circuit->session->terms;
  Use use = {.component = component,
             .behaviour = behaviour_of(circuit->session, component, circuit->budget),
             .works = component->windows->len ? demands_met(circuit, instance, step, component)
                                              : term_truth(terms, true)};
  g_autofree Term *arguments = g_new0(Term, component->parameter_count);
  for (size_t i = 0; i < component->parameter_count; i++) {
    if (!component->arguments[i].id) continue;
    const Signal argument = trace(circuit, instance, step, component->arguments[i]);
    arguments[i] = argument.value;
    use.works = term_and(terms, use.works, argument.works);
  }
  use.renamer = bind_arguments(circuit->session, use.behaviour, arguments);
  use.works = term_and(terms, use.works, renamer_apply(use.renamer, use.behaviour->works));
  for (size_t i = 0; i < component->windows->len; i++) {
    const Term before = g_array_index(component->windows, Window, i).before;
    if (!before.id) continue;
    Signal is_passed = trace(circuit, instance, step, before);
    is_passed.value =
        term_equal(terms, is_passed.value, renamer_apply(use.renamer, use.behaviour->before[i]));
    use.works = term_and(terms, use.works, holds(circuit, is_passed));
  }
  return use;
}

static void run(Circuit *circuit, Instance *instance, unsigned step, Component *component) {
  const Use use = bind_use(circuit, instance, step, component);
  g_array_append_val(circuit->uses, use);
  if (!use.behaviour->is_complete) circuit->gap = component->name;
  if (component->result.id)
    *slot_of(circuit, instance, step, component->result) =
        (Signal){renamer_apply(use.renamer, use.behaviour->result), use.works};
  for (size_t i = 0; i < component->windows->len; i++) {
    const Window *window = &g_array_index(component->windows, Window, i);
    if (!term_same(window->before, window->after))
      *slot_of(circuit, instance, step, window->after) =
          (Signal){renamer_apply(use.renamer, use.behaviour->after[i]), use.works};
  }
}

static Instance *child_of(Circuit *circuit, Instance *instance, const Component *component) {
  Instance *child = g_hash_table_lookup(instance->children, component->name);
  if (!child)
    g_hash_table_insert(instance->children, (char *)component->name,
                        child =
                            instance_new(circuit->session->arena, component->subsystem, instance, component));
  return child;
}

static size_t position_among(const GArray *ports, Term variable) {
  size_t position = 0;
  while (position < ports->len && !term_same(port_at(ports, position)->value, variable)) position++;
  return position;
}

/* A variable that is neither an input nor an output is something that a contract leaves open. */
static Signal compute(Circuit *circuit, Instance *instance, unsigned step, Term variable) {
  Terms *terms = circuit->session->terms;
  Component *producer = producer_of(instance->system, variable);
  if (!producer) {
    const size_t input = position_among(instance->system->inputs, variable);
    if (instance->parent && input < instance->system->inputs->len)
      return trace(circuit, instance->parent, step, instance->role->arguments[input]);
    return (Signal){step || instance->parent
                        ? term_variable(terms, term_width(terms, variable), term_name(terms, variable))
                        : variable,
                    term_truth(terms, true)};
  }
  circuit->remembers |= producer->kind == COMPONENT_DELAY;
  if (producer->kind == COMPONENT_DELAY)
    return step ? trace(circuit, instance, step - 1, *producer->arguments)
                : (Signal){producer->initial, term_truth(terms, true)};
  if (producer->kind == COMPONENT_FUNCTION) {
    if (can_run(circuit, producer, step))
      run(circuit, instance, step, producer);
    else
      stand_in(circuit, instance, step, producer);
    return *slot_of(circuit, instance, step, variable);
  }
  const Signal inner =
      trace(circuit, child_of(circuit, instance, producer), step,
            port_at(producer->subsystem->outputs, position_among(producer->outputs, variable))->value);
  return (Signal){inner.value, term_and(terms, inner.works, demands_met(circuit, instance, step, producer))};
}

static Signal signal_of(Circuit *circuit, Instance *instance, unsigned step, Term variable) {
  Signal *slot = slot_of(circuit, instance, step, variable);
  if (!slot->value.id) *slot = compute(circuit, instance, step, variable);
  return *slot;
}

Signal circuit_signal(Circuit *circuit, unsigned step, Term term) {
  return trace(circuit, circuit->root, step, term);
}
const char *circuit_gap(const Circuit *circuit) { return circuit->gap; }
bool circuit_trusts_contracts(const Circuit *circuit) { return circuit->trusts_contracts; }

bool circuit_remembers(const Circuit *circuit) { return circuit->remembers; }

static bool replay_agrees(const Circuit *circuit, const Use *use, const Model *model) {
  const Behaviour *behaviour = use->behaviour;
  g_autoptr(Model) inputs = renamer_pull_back(use->renamer, model);
  Budget budget = session_budget(circuit->session);
  g_autoptr(Exploration) replay = call_replay(behaviour->call, inputs, &budget);
  const Fate *fate = (const Fate *)replay->fates->data;
  if (replay->fates->len != 1 || fate->kind != FATE_RETURNED) return false;
  for (size_t i = 0; i < use->component->windows->len; i++) {
    const Window *window = &g_array_index(use->component->windows, Window, i);
    const Term left =
        state_peek_value(fate->state, world_address(behaviour->call->world, window->address), window->size);
    if (!term_same(model_evaluate(inputs, left), model_evaluate(inputs, behaviour->after[i]))) return false;
  }
  return !behaviour->returned.id ||
         term_same(model_evaluate(inputs, fate->result),
                   model_evaluate(model, renamer_apply(use->renamer, behaviour->returned)));
}

bool circuit_replay(Circuit *circuit, const Model *model) {
  FOR_EACH (const Use, use, circuit->uses)
    if (model_satisfies(model, use->works) && !replay_agrees(circuit, use, model)) return false;
  return true;
}

typedef struct {
  Circuit *circuit;
  const Path *path; /* the failure, and the values that have been shown */
  Model **model;
  unsigned step;
  json_t *wires;
} Probe;

/* The model says nothing of the calls that the failure does not rest on, so it is extended to them. */
static bool can_reach(Probe *probe, Term works) {
  const Model *extended;
  if (model_satisfies(*probe->model, works)) return true;
  if (solver_may_hold(probe->circuit->session->solver, probe->path, works, &extended) != ANSWER_YES)
    return false;
  model_free(*probe->model);
  *probe->model = model_copy(extended);
  return true;
}

/* A small system shows all its wires, and a large one those that were traced. */
static void add_wire(Probe *probe, Instance *instance, const Parameter *port) {
  Circuit *circuit = probe->circuit;
  Terms *terms = circuit->session->terms;
  if (circuit->root->system->size > LARGEST_SHOWN_WHOLE &&
      !slot_of(circuit, instance, probe->step, port->value)->value.id)
    return;
  Signal signal = signal_of(circuit, instance, probe->step, port->value);
  const Term constant =
      can_reach(probe, signal.works) ? model_evaluate(*probe->model, signal.value) : NO_TERM;
  g_autofree char *value = constant.id ? print_value(terms, port->type, constant) : NULL,
                  *name = g_strconcat(instance->prefix, term_name(terms, port->value), NULL);
  if (!value) return;
  json_object_set_new(probe->wires, name, result_text("%s", value));
  signal.value = term_equal(terms, signal.value, constant);
  probe->path = path_and(circuit->session->solver, probe->path, holds(circuit, signal));
}

static void add_wires(Probe *probe, Instance *instance) {
  FOR_EACH (const Parameter, input, instance->system->inputs) add_wire(probe, instance, input);
  FOR_EACH (const Component *, component, instance->system->components) {
    if ((*component)->subsystem && (probe->circuit->root->system->size <= LARGEST_SHOWN_WHOLE ||
                                    g_hash_table_contains(instance->children, (*component)->name)))
      add_wires(probe, child_of(probe->circuit, instance, *component));
    FOR_EACH (const Parameter, output, (*component)->outputs) add_wire(probe, instance, output);
  }
}

json_t *circuit_wires(Circuit *circuit, unsigned last, const Path *path, Model **model) {
  json_t *steps = json_array();
  for (Probe probe = {circuit, path, model, 0, NULL}; probe.step <= last; probe.step++) {
    json_array_append_new(steps, probe.wires = json_object());
    add_wires(&probe, circuit->root);
  }
  return steps;
}
