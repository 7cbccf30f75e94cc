/* Connects the wires, orders the components, and lowers the assumptions and guarantees. */
#include "analysis/system/wiring_private.h"

/* While we reason, each parameter's buffer has a place of its own, at a multiple of 16 and of no more. */
enum { FIRST_BUFFER = 0x30000010, BUFFER_SPACING = 0x10000 };

Condition condition_of_clause(Terms *terms, const Clause *clause, bool is_premise) {
  Condition condition = {clause->name,  clause->text,  clause->place,
                         clause->holds, clause->holds, clause->doubt.id ? clause->doubt_cause : NULL};
  if (clause->doubt.id && is_premise)
    condition.sure = term_and(terms, clause->holds, term_not(terms, clause->doubt));
  if (clause->doubt.id && !is_premise) condition.maybe = term_or(terms, clause->holds, clause->doubt);
  return condition;
}

static bool declare_inputs(Wiring *wiring) {
  System *system = wiring->system;
  Terms *terms = wiring->session->terms;
  const Yaml *inputs = yaml_get(system->node, "inputs");
  system->assumed = term_truth(terms, true);
  for (size_t i = 0; i < yaml_size(inputs); i++) {
    const Yaml *key = yaml_key(inputs, i), *node = yaml_value(inputs, i);
    const Type *type = yaml_expect(node, YAML_TEXT, wiring->error)
                           ? snippet_type(system->file, yaml_snippet(node), wiring->error)
                           : NULL;
    if (!type || !expect_value_type(wiring, node, key->text, type)) return false;
    const Parameter input = {key->text, type, term_variable(terms, type_width(type), key->text)};
    if (!declare(wiring, key, type, input.value)) return false;
    g_array_append_val(system->inputs, input);
    if (type->kind == TYPE_BOOL)
      system->assumed = term_and(terms, system->assumed, term_with(terms, OP_ULE, input.value, 1));
  }
  system->input_scope = current_scope(wiring);
  return true;
}

/* Each is an expression, or a map from one name to an expression. */
static bool lower_conditions(Wiring *wiring, const char *key, GArray *conditions) {
  const Yaml *list = yaml_get(wiring->system->node, key);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < yaml_size(list); i++) {
    const Yaml *item = yaml_value(list, i),
               *name = item->kind == YAML_MAP && yaml_size(item) == 1 ? yaml_key(item, 0) : NULL;
    const Yaml *text = name ? yaml_value(item, 0) : item;
    if ((name && !expect_name(name, wiring->error)) || !yaml_expect(text, YAML_TEXT, wiring->error))
      return false;
    if (name && !g_hash_table_add(names, (char *)name->text))
      return yaml_error(wiring->error, name, "%s is given twice", name->text);
    const Clause *clause =
        snippet_predicate(wiring->system->file, current_scope(wiring), yaml_snippet(text), wiring->error);
    if (!clause) return false;
    Condition condition = condition_of_clause(wiring->session->terms, clause, true);
    condition.name = name ? name->text : NULL;
    g_array_append_val(conditions, condition);
  }
  return true;
}

static bool connect_delay(Wiring *wiring, Component *delay) {
  const Type *type = port_at(delay->outputs, 0)->type;
  const Yaml *initial = yaml_get(delay->node, "initial");
  if (!initial)
    return yaml_error(wiring->error, delay->key, "the delay %s needs an `initial` value", delay->name);
  delay->arguments = ARENA_NEW(wiring->session->arena, Term, 1);
  if (!(*delay->arguments = lower_wire(wiring, yaml_get(delay->node, "delay"), &type, wiring->error)).id)
    return false;
  const bool is_zeroed =
      (type_is_record(type) || type->kind == TYPE_ARRAY) && g_str_equal(initial->text, "0");
  delay->initial = is_zeroed ? term_constant(wiring->session->terms, type_width(type), 0)
                             : lower_wire(wiring, initial, &type, wiring->error);
  return delay->initial.id && (term_operation(wiring->session->terms, delay->initial) == OP_CONSTANT ||
                               yaml_error(wiring->error, initial, "an initial value must be constant"));
}

/* The function gets a copy of what the wire carries. Without a wire, the buffer starts with any bytes. */
static bool connect_buffer(Wiring *wiring, Component *component, size_t position, const Yaml *source) {
  Terms *terms = wiring->session->terms;
  const Parameter *parameter = &component->parameters[position];
  const Parameter *output =
      parameter->type->target->is_const ? NULL : output_named(component, parameter->name);
  const Type *type = output ? output->type : array_named(wiring, source).type;
  if (!type && parameter->type->target->size) type = parameter->type->target;
  if (output && source && array_named(wiring, source).type &&
      !yaml_get(yaml_get(component->node, "buffers"), parameter->name) && type->kind != TYPE_ARRAY)
    return yaml_error(wiring->error, source,
                      "give the type of %s under `buffers`, or put its source before %s", parameter->name,
                      component->name);
  const Term before = source ? lower_wire(wiring, source, &type, wiring->error)
                             : term_variable(terms, type_width(type), parameter->name);
  if (!before.id || (!output && !expect_buffer(wiring, source, parameter, type))) return false;
  const Window window = {WINDOW_BUFFER, parameter->name, FIRST_BUFFER + position * BUFFER_SPACING,
                         type->size,    before,          output ? output->value : before};
  g_array_append_val(component->windows, window);
  component->wires[position] = source ? before : NO_TERM;
  component->arguments[position] = term_constant(terms, type_width(parameter->type), window.address);
  return true;
}

static bool connect_parameter(Wiring *wiring, Component *component, size_t position) {
  const Parameter *parameter = &component->parameters[position];
  const Yaml *with = yaml_get(component->node, "with"), *source = yaml_get(with, parameter->name);
  const Type *type = parameter->type;
  if (type->kind == TYPE_POINTER && is_null(source)) {
    component->arguments[position] = term_constant(wiring->session->terms, type_width(type), 0);
    return true;
  }
  if (type->kind == TYPE_POINTER &&
      (source || yaml_get(yaml_get(component->node, "buffers"), parameter->name)))
    return connect_buffer(wiring, component, position, source);
  if (!source)
    return (type->kind == TYPE_POINTER && component->part->unit->options.setup) ||
           yaml_error(wiring->error, with ? with : component->key, "nothing drives the parameter %s of %s%s",
                      parameter->name, component->name,
                      type->kind == TYPE_POINTER
                          ? "; give it a wire, a type under `buffers`, NULL or a `setup`"
                          : "");
  return expect_value_type(wiring, source, parameter->name, type) &&
         (component->arguments[position] = component->wires[position] =
              lower_wire(wiring, source, &type, wiring->error))
             .id;
}

void add_upstream(Terms *terms, const System *system, Component *component, Term term) {
  g_autoptr(GArray) sources = free_variables(terms, term);
  FOR_EACH (const Term, source, sources) {
    Component *producer = producer_of(system, *source);
    if (producer && !g_ptr_array_find(component->upstream, producer, NULL))
      g_ptr_array_add(component->upstream, producer);
  }
}

static bool connect(Wiring *wiring, Component *component) {
  component->arguments = ARENA_NEW(wiring->session->arena, Term, component->parameter_count);
  component->wires = ARENA_NEW(wiring->session->arena, Term, component->parameter_count);
  for (size_t i = 0; i < component->parameter_count; i++) {
    if (!connect_parameter(wiring, component, i)) return false;
    if (component->wires[i].id)
      add_upstream(wiring->session->terms, wiring->system, component, component->wires[i]);
  }
  return true;
}

static bool declare_outputs(Wiring *wiring) {
  const Yaml *outputs = yaml_get(wiring->system->node, "outputs");
  for (size_t i = 0; i < yaml_size(outputs); i++) {
    Parameter output = {.name = yaml_key(outputs, i)->text};
    if (!(output.value = lower_wire(wiring, yaml_value(outputs, i), &output.type, wiring->error)).id)
      return false;
    g_array_append_val(wiring->system->outputs, output);
  }
  for (size_t i = 0; i < yaml_size(outputs); i++)
    if (!declare(wiring, yaml_key(outputs, i), port_at(wiring->system->outputs, i)->type,
                 port_at(wiring->system->outputs, i)->value))
      return false;
  return true;
}

/* `trail` holds the components that wait for this one. */
static bool place_in_order(const Wiring *wiring, Component *component, GHashTable *is_placed,
                           GPtrArray *trail, GPtrArray *order) {
  void *placed;
  if (g_hash_table_lookup_extended(is_placed, component, NULL, &placed)) {
    if (placed) return true;
    g_autoptr(GString) cycle = g_string_new(component->name);
    for (size_t i = trail->len; i-- && trail->pdata[i] != component;)
      g_string_append_printf(cycle, " -> %s", ((Component *)trail->pdata[i])->name);
    return yaml_error(
        wiring->error, component->key,
        "%s -> %s is a cycle without a delay, on which reasoning from contracts would be circular",
        cycle->str, component->name);
  }
  g_hash_table_insert(is_placed, component, NULL);
  g_ptr_array_add(trail, component);
  for (size_t i = 0; i < component->upstream->len; i++)
    if (!place_in_order(wiring, component->upstream->pdata[i], is_placed, trail, order)) return false;
  g_ptr_array_remove_index(trail, trail->len - 1);
  g_hash_table_insert(is_placed, component, component);
  g_ptr_array_add(order, component);
  return true;
}

static bool wire_components(Wiring *wiring) {
  const GPtrArray *components = wiring->system->components;
  g_autoptr(GPtrArray) delays = g_ptr_array_new(), trail = g_ptr_array_new();
  g_autoptr(GHashTable) is_placed = g_hash_table_new(NULL, NULL);
  for (size_t i = 0; i < components->len; i++) {
    Component *component = components->pdata[i];
    if (component->kind == COMPONENT_DELAY)
      g_ptr_array_add(delays, component);
    else if (!declare_ports(wiring, component))
      return false;
  }
  if (!declare_delays(wiring, delays)) return false;
  for (size_t i = 0; i < components->len; i++)
    if (!(((Component *)components->pdata[i])->kind == COMPONENT_DELAY ? connect_delay : connect)(
            wiring, components->pdata[i]))
      return false;
  wiring->system->components = arena_list(wiring->session->arena);
  for (size_t i = 0; i < components->len; i++)
    if (!place_in_order(wiring, components->pdata[i], is_placed, trail, wiring->system->components))
      return false;
  return true;
}

bool wire_system(Session *session, System *system, GError **error) {
  Arena *arena = session->arena;
  system->inputs = arena_array(arena, sizeof(Parameter));
  system->outputs = arena_array(arena, sizeof(Parameter));
  system->assumptions = arena_array(arena, sizeof(Condition));
  system->guarantees = arena_array(arena, sizeof(Condition));
  system->producers = arena_pointer_table(arena);
  Wiring wiring = {session, system, arena_array(arena, sizeof(Parameter)), arena_table(arena), NULL, error};
  return declare_inputs(&wiring) && lower_conditions(&wiring, "assumptions", system->assumptions) &&
         wire_components(&wiring) && declare_outputs(&wiring) &&
         lower_conditions(&wiring, "guarantees", system->guarantees);
}
