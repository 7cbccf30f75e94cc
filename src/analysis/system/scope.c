/* The names that a system's expressions can use. */
#include "analysis/system/wiring_private.h"

enum { LARGEST_VALUE = 4096 };

bool can_travel(const Type *type) {
  for (size_t i = 0; type_is_record(type) && i < type->count; i++)
    if (type->fields[i].type->size && !can_travel(type->fields[i].type)) return false;
  return type->size && type->size <= LARGEST_VALUE && type->kind != TYPE_POINTER &&
         (type->kind != TYPE_ARRAY || can_travel(type->target));
}

bool expect_value_type(const Wiring *wiring, const Yaml *node, const char *name, const Type *type) {
  return can_travel(type) || yaml_error(wiring->error, node,
                                        "%s has type %s, but a wire carries a number, or a struct or array "
                                        "of numbers of at most %d bytes",
                                        name, type->spelling, LARGEST_VALUE);
}

bool declare(Wiring *wiring, const Yaml *key, const Type *type, Term value) {
  if (!expect_name(key, wiring->error)) return false;
  if (!g_hash_table_add(wiring->names, (char *)key->text))
    return yaml_error(wiring->error, key, "%s is already the name of an input, component or output",
                      key->text);
  g_array_append_vals(wiring->variables, (&(Parameter){key->text, type, value}), 1);
  wiring->scope = NULL;
  return true;
}

const Contract *current_scope(Wiring *wiring) {
  if (!wiring->scope)
    wiring->scope = snippet_scope(wiring->system->file, (const Parameter *)wiring->variables->data,
                                  wiring->variables->len);
  return wiring->scope;
}

/* In ACSL an array stands for its address, so a wire that carries one is found by its name alone. */
Parameter array_named(const Wiring *wiring, const Yaml *node) {
  g_auto(GStrv) names = g_strsplit(node->kind == YAML_TEXT ? node->text : "", ".", 2);
  FOR_EACH (const Parameter, variable, wiring->variables) {
    if (g_strcmp0(variable->name, names[0])) continue;
    if (!names[1] && variable->type->kind == TYPE_ARRAY) return *variable;
    for (size_t i = 0; names[1] && variable->type->kind == TYPE_STRUCT && i < variable->type->count; i++) {
      const Field *field = &variable->type->fields[i];
      if (field->type->kind == TYPE_ARRAY && field->type->size && g_str_equal(field->name, names[1]))
        return (Parameter){field->name, field->type,
                           term_extract(wiring->session->terms, variable->value, field->bit_offset,
                                        type_width(field->type))};
    }
  }
  return (Parameter){0};
}

Term lower_wire(Wiring *wiring, const Yaml *node, const Type **type, GError **error) {
  const Parameter array = array_named(wiring, node);
  if (array.type && *type && !type_same(array.type, *type)) {
    yaml_error(error, node, "passing %s as %s would silently change it", array.type->spelling,
               (*type)->spelling);
    return NO_TERM;
  }
  if (array.type) {
    *type = array.type;
    return array.value;
  }
  return yaml_expect(node, YAML_TEXT, error)
             ? snippet_value(wiring->system->file, current_scope(wiring), yaml_snippet(node), type, error)
             : NO_TERM;
}
