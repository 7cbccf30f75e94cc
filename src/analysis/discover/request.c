/* Which functions a request is about, and what its expressions mean for each. */
#include "analysis/discover/discover_private.h"

static bool lowers(Subject *subject, const Function *function, const char *option, const char *opening,
                   const char *expression, GError **error) {
  g_autofree char *clause = g_strconcat(opening, expression, ";", NULL);
  const Contract *contract =
      contract_file_lower_only(subject->contracts, function->contract->function, clause, option, error);
  if (contract && contract->unsupported && !function->contract->unsupported)
    return error_set(error, "%s: %s", option, contract->unsupported);
  if (contract && contract->requires_count + contract->ensures_count + contract->assigns_count > 1)
    return error_set(error, "%s takes one expression", option);
  return contract;
}

/* A C library's header may leave its only parameter unnamed, or call it __c. Then any one word may stand for
 * it. */
static bool fit_expression(Subject *subject, const Function *function, const char *option,
                           const char *opening, const char **expression, GError **error) {
  if (!*expression || lowers(subject, function, option, opening, *expression, NULL)) return true;
  const char *own = function->contract->parameter_count == 1 ? function->contract->parameters[0].name : "";
  g_auto(GStrv) words = g_regex_split_simple("\\W+", *expression, 0, 0);
  for (char **word = words; *word && (g_str_equal(own, "arg1") || g_str_has_prefix(own, "__")); word++) {
    g_autoptr(GRegex) use =
        g_regex_new(arena_printf(subject->arena, "(?<![\\w'\\\\])%s\\b", *word), 0, 0, NULL);
    const char *renamed =
        arena_adopt(subject->arena, g_regex_replace_literal(use, *expression, -1, 0, own, 0, NULL), g_free);
    if (!g_ascii_islower(**word) || !lowers(subject, function, option, opening, renamed, NULL)) continue;
    *expression = renamed;
    return true;
  }
  return lowers(subject, function, option, opening, *expression, error);
}

bool request_fit(Subject *subject, const Function *function, DiscoverRequest *request, GError **error) {
  return fit_expression(subject, function, "--given", "requires ", &request->given, error) &&
         fit_expression(subject, function, "--such-that", "ensures ", &request->such_that, error) &&
         fit_expression(subject, function, "--error-against", "ensures \\result >= ", &request->error_against,
                        error);
}

const char *const *discover_candidates(Subject *subject, const DiscoverRequest *request, GError **error) {
  const bool has_question = request->given || request->such_that || request->error_against;
  const char *const *annotated = contract_file_functions(subject->contracts, true);
  GPtrArray *names = texts_new(subject->arena);
  g_autoptr(GError) misfit = NULL;
  for (const char *const *name = contract_file_functions(subject->contracts, false); name && *name; name++) {
    Function function;
    DiscoverRequest fitted = *request;
    const bool is_wanted = has_question || !annotated || !g_strv_contains(annotated, *name);
    if (is_wanted && subject_function(subject, *name, &function, NULL) &&
        request_fit(subject, &function, &fitted, misfit ? NULL : &misfit))
      g_ptr_array_add(names, (char *)*name);
  }
  g_ptr_array_add(names, NULL);
  if (names->len > 1) return (const char *const *)names->pdata;
  if (misfit)
    g_propagate_error(error, g_steal_pointer(&misfit));
  else
    error_at(error, (Place){.file = *contract_file_paths(subject->contracts)},
             "it declares no function of %s that lacks a contract", subject->name);
  return NULL;
}
