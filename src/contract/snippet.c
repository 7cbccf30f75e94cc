#include "contract/snippet.h"
#include "contract/file_private.h"
#include "contract/lower/lower.h"
#include <string.h>

const Contract *snippet_scope(ContractFile *file, const Parameter *variables, size_t count) {
  Field *fields = ARENA_NEW(file->arena, Field, count);
  for (size_t i = 0; i < count; i++)
    fields[i] = (Field){.name = variables[i].name, .type = variables[i].type};
  const Type type = {
      .kind = TYPE_FUNCTION, .spelling = "void ()", .target = type_void(), .fields = fields, .count = count};
  const Contract scope = {.function = "this",
                          .type = arena_copy(file->arena, &type, sizeof type),
                          .parameters =
                              count ? arena_copy(file->arena, variables, count * sizeof *variables) : NULL,
                          .parameter_count = count,
                          .before = file->declarations->before,
                          .after = file->declarations->after};
  return arena_copy(file->arena, &scope, sizeof scope);
}

static bool refuse(const ContractFile *file, Snippet snippet, const char *what, const char *why,
                   GError **error) {
  return declarations_error(file->declarations, error, snippet.place,
                            arena_printf(file->arena, "%s %s", what, why));
}

const Type *snippet_type(ContractFile *file, Snippet snippet, GError **error) {
  const Token *tokens = contract_file_tokens(file, snippet.text, snippet.place, snippet.source, error);
  LogicType type;
  if (!tokens || !acsl_parse_type(file->declarations, tokens, &type, error)) return NULL;
  if (type.sort == SORT_C) return type.type;
  static const char *const BASIC[] = {"char", "short", "int", "long", "unsigned", "float", "double"};
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autoptr(GList) declared = g_hash_table_get_keys(file->declarations->types);
  for (size_t i = 0; i < G_N_ELEMENTS(BASIC); i++) g_ptr_array_add(names, (char *)BASIC[i]);
  for (const GList *name = declared; name; name = name->next) g_ptr_array_add(names, name->data);
  g_autofree char *suggestion = error_suggestion(type.name, (const char *const *)names->pdata, names->len);
  refuse(file, snippet, type.name, arena_printf(file->arena, "is not a C type that we know%s", suggestion),
         error);
  return NULL;
}

static const ClauseSyntax *parse(ContractFile *file, const Contract *scope, const char *keyword,
                                 Snippet snippet, GError **error) {
  const Token *tokens = contract_file_tokens(file, snippet.text, snippet.place, snippet.source, error);
  const Node *node = tokens ? acsl_parse_expression(file->declarations, tokens, scope->type, error) : NULL;
  if (!node) return NULL;
  const ClauseSyntax clause = {.keyword = keyword,
                               .text = arena_one_line(file->arena, snippet.text, strlen(snippet.text)),
                               .place = snippet.place,
                               .prototype = scope->type,
                               .items = arena_list(file->arena)};
  g_ptr_array_add(clause.items, (Node *)node);
  return arena_copy(file->arena, &clause, sizeof clause);
}

static bool is_self_contained(const ContractFile *file, Snippet snippet, const Contract *lowered,
                              GError **error) {
  if (lowered->unsupported) return refuse(file, snippet, lowered->unsupported, "is not supported", error);
  if (lowered->global_count || lowered->validity_count || lowered->choice_count)
    return refuse(file, snippet, "this", "speaks of memory, which has no meaning here", error);
  return true;
}

const Clause *snippet_predicate(ContractFile *file, const Contract *scope, Snippet snippet, GError **error) {
  const ClauseSyntax *clause = parse(file, scope, "requires", snippet, error);
  if (!clause) return NULL;
  g_autoptr(GPtrArray) clauses = g_ptr_array_new();
  g_ptr_array_add(clauses, (ClauseSyntax *)clause);
  const Contract *lowered = lower_contract(file->declarations, scope, clauses, error);
  return lowered && is_self_contained(file, snippet, lowered, error)
             ? &lowered->requires[lowered->requires_count - 1]
             : NULL;
}

Term snippet_value(ContractFile *file, const Contract *scope, Snippet snippet, const Type **type,
                   GError **error) {
  const ClauseSyntax *clause = parse(file, scope, "ensures", snippet, error);
  TypedValue value = {.type = *type};
  const Contract *lowered = clause ? lower_value(file->declarations, scope, clause, &value, error) : NULL;
  if (!lowered || !is_self_contained(file, snippet, lowered, error)) return NO_TERM;
  *type = value.type;
  return value.bits;
}
