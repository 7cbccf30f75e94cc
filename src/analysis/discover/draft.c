/* A discovered contract: its text, and its JSON. */
#include "analysis/discover/discover_private.h"
#include "base/containers.h"

Draft draft_new(Arena *arena) {
  return (Draft){.arena = arena,
                 .requires = texts_new(arena),
                 .ensures = texts_new(arena),
                 .behaviors = arena_array(arena, sizeof(Behavior))};
}

static void append_clauses(GString *text, const char *keyword, const GPtrArray *predicates) {
  for (size_t i = 0; i < predicates->len; i++)
    g_string_append_printf(text, "%s %s;\n", keyword, (const char *)predicates->pdata[i]);
}

const char *draft_text(const Draft *draft) {
  GString *text = g_string_new(NULL);
  append_clauses(text, "requires", draft->requires);
  if (draft->assigns) {
    g_string_append(text, draft->assigns->len ? "assigns " : "assigns \\nothing");
    for (size_t i = 0; i < draft->assigns->len; i++)
      g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)draft->assigns->pdata[i]);
    g_string_append(text, ";\n");
  }
  append_clauses(text, "ensures", draft->ensures);
  for (size_t i = 0; i < draft->behaviors->len; i++) {
    const Behavior *behavior = &g_array_index(draft->behaviors, Behavior, i);
    g_string_append_printf(text, "behavior %s:\n  assumes %s;\n  ensures %s;\n", behavior->name,
                           behavior->assumes, behavior->ensures);
  }
  if (draft->behaviors->len) g_string_append(text, "complete behaviors;\ndisjoint behaviors;\n");
  if (!text->len) g_string_append(text, "ensures \\true;\n");
  return arena_adopt(draft->arena, g_string_free(text, false), g_free);
}

static json_t *texts_to_json(const GPtrArray *texts) {
  json_t *array = texts ? json_array() : json_null();
  for (size_t i = 0; texts && i < texts->len; i++)
    json_array_append_new(array, result_text("%s", (const char *)texts->pdata[i]));
  return array;
}

static bool is_built_in(const Type *type) {
  static const char *const words[] = {"",     "*",     "const",    "volatile", "signed", "unsigned",
                                      "char", "short", "int",      "long",     "float",  "double",
                                      "void", "_Bool", "restrict", NULL};
  g_auto(GStrv) parts = g_strsplit_set(type->spelling, " *", 0);
  for (char **part = parts; *part; part++)
    if (!g_strv_contains(words, *part)) return false;
  return true;
}

static void describe_prototype(const Contract *contract, json_t *result) {
  g_autoptr(GString) parameters = g_string_new(NULL);
  bool stands_alone = is_built_in(contract->type->target) && !contract->global_count &&
                      !contract->requires_count && g_str_equal(contract->function, contract->symbol);
  for (size_t i = 0; i < contract->parameter_count; i++) {
    g_autofree char *declaration = type_declare(contract->parameters[i].type, contract->parameters[i].name);
    g_string_append_printf(parameters, "%s%s", i ? ", " : "", declaration);
    stands_alone &= is_built_in(contract->parameters[i].type);
  }
  g_autofree char *declarator =
      g_strdup_printf("%s(%s%s)", contract->function, parameters->len ? parameters->str : "void",
                      contract->type->is_variadic && parameters->len ? ", ..." : "");
  g_autofree char *prototype = type_declare(contract->type->target, declarator);
  json_object_update_new(result, json_pack("{s:o, s:b}", "prototype", result_text("%s", prototype),
                                           "needs_header", !stands_alone));
}

void draft_describe(const Draft *draft, const Contract *prototype, json_t *result) {
  json_t *behaviors = json_array();
  for (size_t i = 0; i < draft->behaviors->len; i++) {
    const Behavior *behavior = &g_array_index(draft->behaviors, Behavior, i);
    json_array_append_new(behaviors, json_pack("{s:s, s:o, s:o}", "name", behavior->name, "assumes",
                                               result_text("%s", behavior->assumes), "ensures",
                                               result_text("%s", behavior->ensures)));
  }
  json_object_update_new(result,
                         json_pack("{s:o, s:o, s:o, s:o, s:b, s:o}", "requires",
                                   texts_to_json(draft->requires), "assigns", texts_to_json(draft->assigns),
                                   "ensures", texts_to_json(draft->ensures), "behaviors", behaviors, "exact",
                                   draft->is_exact, "acsl", result_text("%s", draft_text(draft))));
  describe_prototype(prototype, result);
}
