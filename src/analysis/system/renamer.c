#include "analysis/system/private.h"

typedef struct {
  Array original;
  Term address, byte; /* as renamed */
} Read;

typedef struct {
  Array array;
  uint64_t address;
  Term bytes;
} Overlay;

struct Renamer {
  Terms *terms;
  GHashTable *variables, *arrays; /* from id to id */
  GArray *reads, *overlays;
};

typedef struct {
  Terms *terms;
  GArray *variables;
  GHashTable *bound;
} Collector;

/* A binder is met before its variable. */
static bool collect(void *context, Term term) {
  Collector *collector = context;
  const Operation operation = term_operation(collector->terms, term);
  if (operation == OP_FIRST)
    g_hash_table_add(collector->bound, GUINT_TO_POINTER(term_operand(collector->terms, term, 0).id));
  if (operation == OP_VARIABLE && !g_hash_table_contains(collector->bound, GUINT_TO_POINTER(term.id)))
    g_array_append_val(collector->variables, term);
  return true;
}

GArray *free_variables(Terms *terms, Term term) {
  g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
  Collector collector = {terms, g_array_new(false, false, sizeof(Term)), bound};
  term_visit(terms, term, collect, &collector);
  return collector.variables;
}

Renamer *renamer_new(Arena *arena, Terms *terms) {
  const Renamer renamer = {terms, arena_pointer_table(arena), arena_pointer_table(arena),
                           arena_array(arena, sizeof(Read)), arena_array(arena, sizeof(Overlay))};
  return arena_copy(arena, &renamer, sizeof renamer);
}

void renamer_set(Renamer *renamer, Term variable, Term value) {
  if (variable.id && value.id)
    g_hash_table_insert(renamer->variables, GUINT_TO_POINTER(variable.id), GUINT_TO_POINTER(value.id));
}

void renamer_overlay(Renamer *renamer, Array array, uint64_t address, Term bytes) {
  g_array_append_vals(renamer->overlays, (&(Overlay){array, address, bytes}), 1);
}

static Term overlaid(const Renamer *renamer, Array array, Term address, Term byte) {
  Terms *terms = renamer->terms;
  const Interval reach = term_interval(terms, address);
  FOR_EACH (const Overlay, overlay, renamer->overlays) {
    const uint64_t end = overlay->address + term_width(terms, overlay->bytes) / CHAR_BIT;
    for (uint64_t at = MAX(overlay->address, reach.least);
         overlay->array.id == array.id && at < end && at <= reach.most; at++)
      byte =
          term_ite(terms, term_with(terms, OP_EQ, address, at),
                   term_extract(terms, overlay->bytes, (at - overlay->address) * CHAR_BIT, CHAR_BIT), byte);
  }
  return byte;
}

static Term rename_read(void *context, Array array, Term address) {
  Renamer *renamer = context;
  Array copy;
  void *known;
  if (g_hash_table_lookup_extended(renamer->arrays, GUINT_TO_POINTER(array.id), NULL, &known)) {
    copy.id = GPOINTER_TO_UINT(known);
  } else {
    copy = array_new(renamer->terms, term_width(renamer->terms, address), "memory");
    g_hash_table_insert(renamer->arrays, GUINT_TO_POINTER(array.id), GUINT_TO_POINTER(copy.id));
  }
  const Read read = {array, address, term_read(renamer->terms, copy, address)};
  g_array_append_val(renamer->reads, read);
  return overlaid(renamer, array, address, read.byte);
}

Term renamer_apply(Renamer *renamer, Term term) {
  Terms *terms = renamer->terms;
  g_autoptr(GArray) variables = free_variables(terms, term);
  g_autoptr(Substitution) substitution = substitution_new(terms, rename_read, renamer);
  for (size_t i = 0; i < variables->len; i++) {
    const Term variable = g_array_index(variables, Term, i);
    Term value = {GPOINTER_TO_UINT(g_hash_table_lookup(renamer->variables, GUINT_TO_POINTER(variable.id)))};
    if (!value.id)
      renamer_set(renamer, variable,
                  value = term_variable(terms, term_width(terms, variable), term_name(terms, variable)));
    substitution_add(substitution, variable, value);
  }
  return substitution_apply(substitution, term);
}

Model *renamer_pull_back(const Renamer *renamer, const Model *model) {
  Model *original = model_new(renamer->terms);
  GHashTableIter pairs;
  void *variable, *value;
  for (g_hash_table_iter_init(&pairs, renamer->variables);
       g_hash_table_iter_next(&pairs, &variable, &value);) {
    const Term constant = model_evaluate(model, (Term){GPOINTER_TO_UINT(value)});
    if (constant.id) model_set_constant(original, (Term){GPOINTER_TO_UINT(variable)}, constant);
  }
  for (size_t i = 0; i < renamer->reads->len; i++) {
    const Read read = g_array_index(renamer->reads, Read, i);
    model_set_byte(original, read.original, model_word(model, read.address),
                   (uint8_t)model_word(model, read.byte));
  }
  return original;
}
