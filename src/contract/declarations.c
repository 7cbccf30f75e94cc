#include "contract/declarations_private.h"

enum { LARGEST_PASSED_VALUE = 4096 };

char *arena_one_line(Arena *arena, const char *text, size_t length) {
  char *line = arena_allocate(arena, length + 1), *end = line;
  for (size_t i = 0; i < length; i++) {
    if (!g_ascii_isspace(text[i]))
      *end++ = text[i];
    else if (end > line && end[-1] != ' ')
      *end++ = ' ';
  }
  return g_strchomp(line);
}

Declarations *declarations_new(Arena *arena, Terms *terms, unsigned pointer_width) {
  Declarations *declarations = ARENA_NEW(arena, Declarations, 1);
  *declarations = (Declarations){.arena = arena,
                                 .terms = terms,
                                 .pointer_width = pointer_width,
                                 .is_char_signed = true,
                                 .before = array_new(terms, pointer_width, "before"),
                                 .after = array_new(terms, pointer_width, "after"),
                                 .functions = arena_table(arena),
                                 .function_order = arena_list(arena),
                                 .callbacks = arena_table(arena),
                                 .globals = arena_table(arena),
                                 .global_order = arena_list(arena),
                                 .constants = arena_table(arena),
                                 .types = arena_table(arena),
                                 .macros = arena_table(arena),
                                 .definitions = arena_table(arena),
                                 .logic_types = arena_table(arena),
                                 .opaque_names = arena_table(arena),
                                 .sources = arena_table(arena),
                                 .paths = arena_list(arena),
                                 .not_checked = arena_list(arena)};
  return declarations;
}

Function *function_new(Declarations *declarations, const char *name, Place place) {
  Function *function = ARENA_NEW(declarations->arena, Function, 1);
  *function =
      (Function){.name = name, .symbol = name, .place = place, .clauses = arena_list(declarations->arena)};
  return function;
}

void declare_global(Declarations *declarations, const char *name, const Type *type) {
  Global *global = g_hash_table_lookup(declarations->globals, name);
  if (global) {
    if (!global->type->size) global->type = type;
    return;
  }
  global = ARENA_NEW(declarations->arena, Global, 1);
  const Term address = term_variable(declarations->terms, declarations->pointer_width,
                                     arena_printf(declarations->arena, "&%s", name));
  *global = (Global){name, type, address};
  g_hash_table_insert(declarations->globals, (char *)name, global);
  g_ptr_array_add(declarations->global_order, global);
}

/* A variable for a parameter or result. One that cannot be passed makes the contract unsupported. */
static Term passed_variable(Declarations *declarations, Contract *contract, const Type *type,
                            const char *name) {
  if (type->size && type->size <= LARGEST_PASSED_VALUE)
    return term_variable(declarations->terms, type_width(type), name);
  contract->unsupported =
      arena_printf(declarations->arena, "passing %s, which is incomplete or above %d bytes, at %s:%u",
                   type->spelling, LARGEST_PASSED_VALUE, contract->place.file, contract->place.line);
  return term_variable(declarations->terms, 8, name);
}

const Contract *function_prototype(Declarations *declarations, Function *function) {
  if (function->prototype) return function->prototype;
  static const char *const NO_NAMES[] = {NULL};
  const Type *type = function->type;
  Parameter *parameters = ARENA_NEW(declarations->arena, Parameter, type->count);
  Contract *contract = ARENA_NEW(declarations->arena, Contract, 1);
  *contract = (Contract){.function = function->name,
                         .symbol = function->symbol,
                         .place = function->place,
                         .type = type,
                         .parameters = parameters,
                         .parameter_count = type->count,
                         .before = declarations->before,
                         .after = declarations->after,
                         .built_ins = NO_NAMES,
                         .not_checked = NO_NAMES};
  for (size_t i = 0; i < type->count; i++) {
    const Field *field = &type->fields[i];
    parameters[i] = (Parameter){field->name, field->type,
                                passed_variable(declarations, contract, field->type, field->name)};
  }
  if (type->target->kind != TYPE_VOID)
    contract->result = passed_variable(declarations, contract, type->target, "ret");
  return function->prototype = contract;
}

const Type *plain_char(Declarations *declarations) {
  Type *type = arena_copy(declarations->arena, type_integer(1, declarations->is_char_signed), sizeof *type);
  type->spelling = "char";
  return type;
}

const Type *pointer_to(Declarations *declarations, const Type *target) {
  const bool binds_tighter = target->kind == TYPE_FUNCTION ||
                             (target->kind == TYPE_ARRAY && g_str_has_suffix(target->spelling, "]"));
  const unsigned size = declarations->pointer_width / 8;
  const Type pointer = {.kind = TYPE_POINTER,
                        .size = size,
                        .alignment = size,
                        .target = target,
                        .callback = target->callback,
                        .spelling = arena_adopt(declarations->arena,
                                                type_declare(target, binds_tighter ? "(*)" : "*"), g_free)};
  return arena_copy(declarations->arena, &pointer, sizeof pointer);
}

bool declarations_error(const Declarations *declarations, GError **error, Place place, const char *cause) {
  error_at(error, place, "%s", cause);
  return error_quote(error, place, g_hash_table_lookup(declarations->sources, place.file));
}
