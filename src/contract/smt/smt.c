#include "contract/smt/smt.h"
#include "contract/floats.h"
#include "contract/readers_private.h"
#include "contract/smt/private.h"

/* The C type that a constant of this sort is passed as, or NULL. */
static const Type *type_of_sort(Z3_context z3, Z3_sort sort) {
  switch (Z3_get_sort_kind(z3, sort)) {
  case Z3_BOOL_SORT: return type_bool();
  case Z3_BV_SORT: {
    const unsigned width = Z3_get_bv_sort_size(z3, sort);
    return width % 8 ? NULL : type_integer(width / 8, width >= 32);
  }
  case Z3_FLOATING_POINT_SORT: {
    const unsigned precision = Z3_fpa_get_sbits(z3, sort), width = precision + Z3_fpa_get_ebits(z3, sort);
    return float_precision(width) == precision ? type_float(width / 8) : NULL;
  }
  default: return NULL;
  }
}

static Term value_in_script(Terms *terms, const Type *type, Term value) {
  return type && type->kind == TYPE_BOOL ? term_not(terms, term_with(terms, OP_EQ, value, 0)) : value;
}

static const char *constant_name(Arena *arena, Z3_context z3, Z3_ast constant) {
  return arena_string(
      arena, Z3_get_symbol_string(z3, Z3_get_decl_name(z3, Z3_get_app_decl(z3, Z3_to_app(z3, constant)))));
}

/* Also moves `ret`, if it is declared, to the end of the script's constants. */
static const Type *function_type(Declarations *declarations, Script *script, GError **error) {
  Arena *arena = declarations->arena;
  Type *type = ARENA_NEW(arena, Type, 1);
  Field *fields = ARENA_NEW(arena, Field, script->constants->len);
  *type = (Type){.kind = TYPE_FUNCTION, .target = type_void(), .fields = fields};
  Statement *constants = (Statement *)script->constants->data, result = {0};
  for (size_t i = 0; i < script->constants->len; i++) {
    const char *name = constant_name(arena, script->z3, constants[i].ast);
    const Type *declared = type_of_sort(script->z3, Z3_get_sort(script->z3, constants[i].ast));
    if (!declared) {
      declarations_error(
          declarations, error, constants[i].place,
          arena_printf(arena,
                       "%s has no C type; use a BitVec of 8, 16, 32 or 64 bits, Bool, Float32 or Float64",
                       name));
      return NULL;
    }
    if (g_str_equal(name, "ret")) {
      type->target = declared;
      result = constants[i];
    } else {
      constants[type->count] = constants[i];
      fields[type->count++] = (Field){.name = name, .type = declared};
    }
  }
  if (result.ast) constants[type->count] = result;
  type->spelling = arena_adopt(arena, type_declare(type, ""), g_free);
  return type;
}

static const Contract *convert_assertions(Declarations *declarations, const Script *script,
                                          const Contract *prototype) {
  Arena *arena = declarations->arena;
  Terms *terms = declarations->terms;
  Term *values = ARENA_NEW(arena, Term, prototype->parameter_count + 1);
  for (size_t i = 0; i < prototype->parameter_count; i++)
    values[i] = value_in_script(terms, prototype->parameters[i].type, prototype->parameters[i].value);
  values[prototype->parameter_count] = value_in_script(terms, prototype->type->target, prototype->result);

  Contract *contract = arena_copy(arena, prototype, sizeof *prototype);
  Clause *preconditions = ARENA_NEW(arena, Clause, script->assertions->len);
  Clause *postconditions = ARENA_NEW(arena, Clause, script->assertions->len);
  for (size_t i = 0; i < script->assertions->len; i++) {
    const Statement *assertion = &g_array_index(script->assertions, Statement, i);
    const Converted converted = script_convert(arena, terms, script, values, assertion->ast);
    if (converted.lacking) {
      *contract = *prototype;
      contract->unsupported =
          arena_printf(arena, "%s at %s:%u", converted.lacking, assertion->place.file, assertion->place.line);
      return contract;
    }
    const bool is_after = prototype->result.id && converted.mentions_last;
    *(is_after ? &postconditions[contract->ensures_count++] : &preconditions[contract->requires_count++]) =
        (Clause){.kind = is_after ? "ensures" : "requires",
                 .text = assertion->text,
                 .place = assertion->place,
                 .holds = converted.term,
                 .trigger = term_truth(terms, true)};
  }
  contract->requires = preconditions;
  contract->ensures = postconditions;
  return contract;
}

Function *smt_read_contract(Declarations *declarations, const char *path, const char *text,
                            const Contract **contract, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  Script *script = script_parse(arena, path, text, error);
  if (!script) return NULL;
  if (!script->assertions->len && !script->constants->len) {
    error_at(error, (Place){.file = path}, "declares and asserts nothing");
    return NULL;
  }
  for (size_t i = 0; i < script->assertions->len; i++) {
    Statement *assertion = &g_array_index(script->assertions, Statement, i);
    assertion->text = arena_string(declarations->arena, assertion->text);
  }
  Function *function = function_new(declarations, "", (Place){path, 1, 1});
  if (!(function->type = function_type(declarations, script, error))) return NULL;
  *contract = convert_assertions(declarations, script, function_prototype(declarations, function));
  return function;
}

static void declare_variable(GString *script, Terms *terms, const Parameter *variable) {
  const TypeKind kind = variable->type ? variable->type->kind : TYPE_INTEGER;
  const unsigned width = term_width(terms, variable->value);
  g_string_append_printf(script, "(declare-const |%s| ", variable->name);
  if (kind == TYPE_BOOL)
    g_string_append(script, "Bool)");
  else
    g_string_append_printf(script, kind == TYPE_FLOAT ? "Float%u)" : "(_ BitVec %u))", width);
}

Term smt_read_term(Terms *terms, const char *text, const Parameter *variables, size_t count,
                   const char *origin, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) input = g_string_new("");
  Term *values = ARENA_NEW(arena, Term, count);
  for (size_t i = 0; i < count; i++) {
    declare_variable(input, terms, &variables[i]);
    values[i] = value_in_script(terms, variables[i].type, variables[i].value);
  }
  g_string_append_printf(input, "(assert (let ((term %s\n)) (= term term)))", text);
  const Script *script = script_parse(arena, origin, input->str, error);
  if (!script) return NO_TERM;
  Z3_app equation = Z3_to_app(script->z3, g_array_index(script->assertions, Statement, 0).ast);
  if (script->assertions->len != 1 || script->constants->len != count ||
      Z3_get_app_num_args(script->z3, equation) != 2) {
    error_at(error, (Place){.file = origin}, "expected a single term");
    return NO_TERM;
  }
  const Converted converted =
      script_convert(arena, terms, script, values, Z3_get_app_arg(script->z3, equation, 0));
  if (converted.lacking) error_at(error, (Place){.file = origin}, "%s is not supported", converted.lacking);
  return converted.term;
}
