/* Expands the macros in clauses that are added to a header which has been read. */
#include "contract/header/private.h"

static bool is_macro(const Header *header, const Token *token) {
  return g_hash_table_contains(header->declarations->macros, token->text) &&
         !g_str_equal(token->text, "errno");
}

/* A macro without arguments means the same everywhere, and synthesis names one, such as stdout, in thousands
 * of clauses. */
static bool learn_expansions(Header *header, const Token *tokens, GError **error) {
  static const char SEPARATOR[] = "__proviso_next";
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autoptr(GString) text = g_string_new("");
  for (const Token *token = tokens; token->kind != TOKEN_END; token++) {
    if (!is_macro(header, token) || g_hash_table_contains(header->expansions, token->text)) continue;
    g_ptr_array_add(names, arena_string(header->arena, token->text));
    g_string_append_printf(text, " %s %s", token->text, SEPARATOR);
  }
  const char *expanded = names->len ? header_preprocess(header, text->str, tokens->place, error) : "";
  if (!expanded) return false;
  g_auto(GStrv) parts = g_strsplit(expanded, SEPARATOR, 0);
  for (size_t i = 0; i < names->len && parts[i]; i++)
    g_hash_table_insert(header->expansions, names->pdata[i], arena_string(header->arena, parts[i]));
  return true;
}

const Token *header_expand(Header *header, const Token *tokens, GError **error) {
  bool has_macro = false, needs_context = false;
  for (const Token *token = tokens; token->kind != TOKEN_END; token++) {
    has_macro |= is_macro(header, token);
    needs_context |=
        token->kind == TOKEN_CONDITION || (is_macro(header, token) && g_str_equal(token[1].text, "("));
  }
  if (has_macro && !needs_context && !learn_expansions(header, tokens, error)) return NULL;
  g_autofree char *marked = has_macro ? acsl_mark(tokens, needs_context ? NULL : header->expansions) : NULL;
  if (!marked) return tokens;
  const char *expanded = needs_context ? header_preprocess(header, marked, tokens->place, error)
                                       : arena_string(header->arena, marked);
  return expanded ? acsl_unmark(header->arena, expanded, tokens) : NULL;
}
