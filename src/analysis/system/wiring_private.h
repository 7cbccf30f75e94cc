#pragma once
#include "analysis/system/private.h"

typedef struct {
  Session *session;
  System *system;
  GArray *variables; /* Parameter: the inputs, each component as a struct of its outputs, and the outputs */
  GHashTable *names;
  const Contract *scope; /* NULL after a variable is added */
  GError **error;
} Wiring;

/* scope.c */
bool can_travel(const Type *type);
bool expect_value_type(const Wiring *wiring, const Yaml *node, const char *name, const Type *type);
bool declare(Wiring *wiring, const Yaml *key, const Type *type, Term value);
const Contract *current_scope(Wiring *wiring);

/* Zeroed unless the node names an array that is already declared. */
Parameter array_named(const Wiring *wiring, const Yaml *node);

/* As a value of *type. If that is NULL, it receives the expression's own. */
Term lower_wire(Wiring *wiring, const Yaml *node, const Type **type, GError **error);

/* ports.c */
bool declare_ports(Wiring *wiring, Component *component);

/* It empties the array. */
bool declare_delays(Wiring *wiring, GPtrArray *delays);
const Parameter *output_named(const Component *component, const char *name);
bool expect_buffer(const Wiring *wiring, const Yaml *node, const Parameter *parameter, const Type *type);
bool is_null(const Yaml *source);
