/* The outputs of each component, with their types. */
#include "analysis/system/wiring_private.h"

static Term add_output(Wiring *wiring, Component *component, const char *name, const Type *type) {
  const char *wire = arena_printf(wiring->session->arena, "%s.%s", component->name, name);
  const Parameter output = {name, type, term_variable(wiring->session->terms, type_width(type), wire)};
  g_array_append_val(component->outputs, output);
  g_hash_table_insert(wiring->system->producers, GUINT_TO_POINTER(output.value.id), component);
  return output.value;
}

static bool declare_component(Wiring *wiring, const Component *component) {
  Arena *arena = wiring->session->arena;
  Terms *terms = wiring->session->terms;
  Field *fields = ARENA_NEW(arena, Field, component->outputs->len + 1);
  Type record = {.kind = TYPE_STRUCT,
                 .spelling = arena_printf(arena, "the component %s", component->name),
                 .fields = fields,
                 .count = component->outputs->len};
  Term value = term_constant(terms, CHAR_BIT, 0);
  for (size_t i = 0; i < record.count; i++) {
    const Parameter *output = port_at(component->outputs, i);
    fields[i] = (Field){.name = output->name, .type = output->type, .bit_offset = record.size * CHAR_BIT};
    value = i ? term_concat(terms, output->value, value) : output->value;
    record.size += output->type->size;
  }
  return declare(wiring, component->key, arena_copy(arena, &record, sizeof record), value);
}

/* The type of what a pointer parameter leads to: as `buffers` says, or else one object. */
static const Type *buffer_type(const Wiring *wiring, const Component *component, const Parameter *parameter) {
  const Yaml *written = yaml_get(yaml_get(component->node, "buffers"), parameter->name);
  if (!written) return parameter->type->target;
  return yaml_expect(written, YAML_TEXT, wiring->error)
             ? snippet_type(component->part->unit->file, yaml_snippet(written), wiring->error)
             : NULL;
}

bool is_null(const Yaml *source) {
  return source && source->kind == YAML_TEXT && g_str_equal(source->text, "NULL");
}

/* Bytes may be passed for bytes of either sign, and anything for void. */
static bool can_point_to(const Type *target, const Type *type) {
  return target->kind == TYPE_VOID || type_same(target, type) ||
         (target->kind == TYPE_INTEGER && type->kind == TYPE_INTEGER && target->size == 1 &&
          type->size == 1) ||
         (type->kind == TYPE_ARRAY && can_point_to(target, type->target));
}

bool expect_buffer(const Wiring *wiring, const Yaml *node, const Parameter *parameter, const Type *type) {
  if (!can_travel(type) || type->size > LARGEST_WINDOW)
    return yaml_error(wiring->error, node, "%s leads to %s, but a buffer holds numbers, and at most %d bytes",
                      parameter->name, type->spelling, LARGEST_WINDOW);
  return can_point_to(parameter->type->target, type) ||
         yaml_error(wiring->error, node, "%s has type %s, so it cannot lead to %s", parameter->name,
                    parameter->type->spelling, type->spelling);
}

/* A buffer that the function can write is an output, under the parameter's name. */
static bool declare_buffer(Wiring *wiring, Component *component, const Parameter *parameter) {
  const Yaml *source = yaml_get(yaml_get(component->node, "with"), parameter->name),
             *written = yaml_get(yaml_get(component->node, "buffers"), parameter->name);
  if (parameter->type->target->is_const || (!written && (!source || is_null(source)))) return true;
  const Parameter array = source && !written ? array_named(wiring, source) : (Parameter){0};
  const Type *type = array.type ? array.type : buffer_type(wiring, component, parameter);
  if (!type || !expect_buffer(wiring, written ? written : source, parameter, type)) return false;
  add_output(wiring, component, parameter->name, type);
  return true;
}

const Parameter *output_named(const Component *component, const char *name) {
  FOR_EACH (const Parameter, output, component->outputs)
    if (g_str_equal(output->name, name)) return output;
  return NULL;
}

/* A global that the contract names is an output too, with the value that the call leaves in it. */
static void declare_global(Wiring *wiring, Component *component, const Global *global) {
  if (!can_travel(global->type) || global->type->size > LARGEST_WINDOW || type_holds_volatile(global->type) ||
      output_named(component, global->name))
    return;
  const Window window = {WINDOW_GLOBAL, global->name, .size = global->type->size,
                         .after = add_output(wiring, component, global->name, global->type)};
  g_array_append_val(component->windows, window);
}

static const Parameter *parameter_named(const Wiring *wiring, const Component *component, const Yaml *key) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
  for (size_t i = 0; i < component->parameter_count; i++) {
    if (g_str_equal(component->parameters[i].name, key->text)) return &component->parameters[i];
    g_ptr_array_add(names, (char *)component->parameters[i].name);
  }
  g_autofree char *suggestion = error_suggestion(key->text, (const char *const *)names->pdata, names->len),
                  *all = g_strjoinv(", ", (char **)names->pdata);
  yaml_error(wiring->error, key, "%s has no parameter %s%s%s", component->name, key->text,
             *suggestion || !*all ? suggestion : "; it takes ", *suggestion ? "" : all);
  return NULL;
}

static bool expect_parameters(const Wiring *wiring, const Component *component) {
  const Yaml *with = yaml_get(component->node, "with"), *buffers = yaml_get(component->node, "buffers");
  for (size_t i = 0; i < yaml_size(with); i++)
    if (!parameter_named(wiring, component, yaml_key(with, i))) return false;
  for (size_t i = 0; i < yaml_size(buffers); i++) {
    const Parameter *parameter = parameter_named(wiring, component, yaml_key(buffers, i));
    if (!parameter) return false;
    if (parameter->type->kind != TYPE_POINTER || parameter->type->target->is_const)
      return yaml_error(wiring->error, yaml_key(buffers, i), "%s is no pointer through which %s can write",
                        parameter->name, component->name);
  }
  return true;
}

bool declare_ports(Wiring *wiring, Component *component) {
  const System *subsystem = component->subsystem;
  const Contract *contract = subsystem ? subsystem->input_scope : component->part->contract;
  component->parameters = contract->parameters;
  component->parameter_count = contract->parameter_count;
  for (size_t i = 0; subsystem && i < subsystem->outputs->len; i++)
    add_output(wiring, component, port_at(subsystem->outputs, i)->name, port_at(subsystem->outputs, i)->type);
  if (contract->result.id && can_travel(contract->type->target))
    component->result = add_output(wiring, component, "result", contract->type->target);
  if (!expect_parameters(wiring, component)) return false;
  for (const Parameter *parameter = contract->parameters;
       parameter < contract->parameters + contract->parameter_count; parameter++)
    if (parameter->type->kind == TYPE_POINTER && !declare_buffer(wiring, component, parameter)) return false;
  for (size_t i = 0; !subsystem && component->part->unit->binary && i < contract->global_count; i++)
    declare_global(wiring, component, &contract->globals[i]);
  return declare_component(wiring, component);
}

/* A delay has its source's type, which may be another delay's. */
bool declare_delays(Wiring *wiring, GPtrArray *delays) {
  for (size_t failures = 0; delays->len;) {
    Component *delay = g_ptr_array_steal_index(delays, 0);
    const Yaml *written = yaml_get(delay->node, "type"), *source = yaml_get(delay->node, "delay");
    const Type *type =
        written ? snippet_type(wiring->system->file, yaml_snippet(written), wiring->error) : NULL;
    if (written && !type) return false;
    if (!type && !lower_wire(wiring, source, &type, failures == delays->len + 1 ? wiring->error : NULL).id) {
      if (failures++ > delays->len) {
        g_prefix_error(wiring->error, "the delay %s has no `type`, and its source gives none:\n",
                       delay->name);
        return false;
      }
      g_ptr_array_add(delays, delay);
      continue;
    }
    failures = 0;
    if (!expect_value_type(wiring, source, delay->name, type)) return false;
    add_output(wiring, delay, "result", type);
    if (!declare_component(wiring, delay)) return false;
  }
  return true;
}
