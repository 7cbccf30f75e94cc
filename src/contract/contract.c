#include "base/file.h"
#include "contract/file_private.h"
#include "contract/lower/lower.h"
#include "contract/snippet.h"
#include <string.h>

/* No C file starts with a parenthesis or a semicolon. */
static bool is_smt(const char *path, const char *text) {
  const char first = text[strspn(text, " \t\n")];
  return g_str_has_suffix(path, ".smt2") || first == '(' || first == ';';
}

ContractFile *contract_file_read(const char *path, Terms *terms, const ContractOptions *options,
                                 GError **error) {
  g_autofree char *text = file_read_text(path, error);
  return text ? contract_file_from_text(path, text, terms, options, error) : NULL;
}

ContractFile *contract_file_from_text(const char *path, const char *text, Terms *terms,
                                      const ContractOptions *options, GError **error) {
  g_autoptr(ContractFile) file = g_new0(ContractFile, 1);
  file->arena = arena_new();
  file->declarations = declarations_new(file->arena, terms, options->pointer_width);
  char *own_path = arena_string(file->arena, path);
  text = arena_string(file->arena, text);
  g_hash_table_insert(file->declarations->sources, own_path, (char *)text);
  g_ptr_array_add(file->declarations->paths, own_path);
  if (is_smt(path, text))
    file->anonymous = smt_read_contract(file->declarations, own_path, text, &file->asserted, error);
  else
    file->header = header_read(file->declarations, own_path, text, options->compiler_flags, error);
  return file->anonymous || file->header ? g_steal_pointer(&file) : NULL;
}

void contract_file_free(ContractFile *file) {
  if (!file) return;
  arena_free(file->arena);
  g_free(file);
}

const char *const *contract_file_functions(ContractFile *file, bool annotated_only) {
  GPtrArray *names = arena_list(file->arena);
  const GPtrArray *functions = file->declarations->function_order;
  for (size_t i = 0; i < functions->len; i++) {
    const Function *function = functions->pdata[i];
    if (function->is_own && (function->clauses->len || !annotated_only))
      g_ptr_array_add(names, (char *)function->name);
  }
  return (const char *const *)names->pdata;
}

const Global *contract_file_globals(ContractFile *file, size_t *count) {
  const GPtrArray *declared = file->declarations->global_order;
  Global *globals = ARENA_NEW(file->arena, Global, declared->len);
  for (size_t i = 0; i < declared->len; i++) globals[i] = *(const Global *)declared->pdata[i];
  *count = declared->len;
  return globals;
}

const Type *contract_file_type(ContractFile *file, const char *name) {
  return g_hash_table_lookup(file->declarations->types, name);
}

const char *const *contract_file_paths(ContractFile *file) {
  return (const char *const *)file->declarations->paths->pdata;
}

static Function *find_function(ContractFile *file, const char *name, GError **error) {
  Function *function =
      file->anonymous ? file->anonymous : g_hash_table_lookup(file->declarations->functions, name);
  if (function) return function;
  unsigned count;
  g_autofree const char **names =
      (const char **)g_hash_table_get_keys_as_array(file->declarations->functions, &count);
  g_autofree char *suggestion = error_suggestion(name, names, count);
  error_at(error, (Place){.file = file->declarations->paths->pdata[0]}, "declares no function %s%s", name,
           suggestion);
  return NULL;
}

const Token *contract_file_tokens(ContractFile *file, const char *text, Place place, const char *source,
                                  GError **error) {
  g_hash_table_insert(file->declarations->sources, (char *)place.file, (char *)source);
  const Token *tokens = acsl_tokens(file->arena, text, strlen(text), place, false);
  return file->header ? header_expand(file->header, tokens, error) : tokens;
}

static bool parse_clauses(ContractFile *file, const Function *function, const char *text, const char *origin,
                          GPtrArray *clauses, GError **error) {
  char *own_text = arena_string(file->arena, text), *own_origin = arena_string(file->arena, origin);
  const Token *tokens = contract_file_tokens(file, own_text, (Place){own_origin, 1, 1}, own_text, error);
  return tokens && acsl_parse(file->declarations, tokens, function->type, clauses, error);
}

bool contract_file_defines(ContractFile *file, const char *function) {
  const Function *found = g_hash_table_lookup(file->declarations->functions, function);
  return found && found->is_defined;
}

const GPtrArray *contract_file_clauses(ContractFile *file, const char *function) {
  const Function *found = find_function(file, function, NULL);
  return found ? found->clauses : NULL;
}

const GPtrArray *contract_file_parse(ContractFile *file, const char *function, const char *clauses,
                                     const char *origin, GError **error) {
  const Function *found = find_function(file, function, error);
  GPtrArray *parsed = arena_list(file->arena);
  return found && parse_clauses(file, found, clauses, origin, parsed, error) ? parsed : NULL;
}

const Definition *contract_file_definition(ContractFile *file, const char *name) {
  return g_hash_table_lookup(file->declarations->definitions, name);
}

const char *contract_file_constant(ContractFile *file, const char *name) {
  return g_hash_table_lookup(file->declarations->constants, name);
}

/* `more` may be NULL. */
static const Contract *lower(ContractFile *file, const char *name, bool keeps_own, const char *more,
                             const char *origin, GError **error) {
  Function *function = find_function(file, name, error);
  if (!function) return NULL;
  g_autoptr(GPtrArray) clauses = g_ptr_array_new();
  if (keeps_own) g_ptr_array_extend(clauses, function->clauses, NULL, NULL);
  if (more && !parse_clauses(file, function, more, origin, clauses, error)) return NULL;
  const Contract *base =
      keeps_own && file->asserted ? file->asserted : function_prototype(file->declarations, function);
  if (file->anonymous) {
    Contract *named = arena_copy(file->arena, base, sizeof *base);
    named->function = named->symbol = arena_string(file->arena, name);
    base = named;
  }
  return lower_contract(file->declarations, base, clauses, error);
}

const Contract *contract_file_lower(ContractFile *file, const char *function, GError **error) {
  return lower(file, function, true, NULL, NULL, error);
}

const Contract *contract_file_lower_with(ContractFile *file, const char *function, const char *clauses,
                                         const char *origin, GError **error) {
  return lower(file, function, true, clauses, origin, error);
}

const Contract *contract_file_lower_only(ContractFile *file, const char *function, const char *clauses,
                                         const char *origin, GError **error) {
  return lower(file, function, false, clauses, origin, error);
}
