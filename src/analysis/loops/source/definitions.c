/* The helpers, tables and types on which a loop rests. */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"
#include <string.h>

static bool depends_on_locale(const char *name) {
  static const char *const classes[] = {"alnum", "alpha", "blank", "cntrl", "graph", "lower",
                                        "print", "punct", "space", "upper", NULL};
  if (g_str_has_prefix(name, "_IS")) return g_strv_contains(classes, name + strlen("_IS"));
  if (g_str_has_prefix(name, "is") || g_str_has_prefix(name, "to"))
    return g_strv_contains(classes, name + strlen("is"));
  return g_str_has_prefix(name, "__ctype_to");
}

/* C fixes the digits in every locale. */
static bool is_known_function(const char *name) {
  static const char *const known[] = {"isdigit",
                                      "isxdigit",
                                      "isascii",
                                      "toascii",
                                      "__ctype_b_loc",
                                      "__builtin_expect",
                                      "__builtin_constant_p",
                                      "strlen",
                                      "strchr",
                                      "memchr",
                                      "strrchr",
                                      "strspn",
                                      "strcspn",
                                      "strpbrk",
                                      "abort",
                                      "__assert_fail",
                                      NULL};
  return depends_on_locale(name) || g_strv_contains(known, name);
}

static bool is_weak(const Source *source, const Syntax *declaration) {
  for (const Syntax *part = declaration->first; part; part = part->next)
    if (part->kind == CXCursor_UnexposedAttr &&
        g_strv_contains((const char *const[]){"weak", "__weak__", NULL},
                        source_expanded_text(source, part->expanded)))
      return true;
  return false;
}

static bool follow_definition(Loop *loop, const Syntax *definition);

bool loop_follow_reference(Loop *loop, const Syntax *reference) {
  const Source *source = loop->source;
  const Syntax *declaration = reference->declaration;
  const char *name = syntax_name(source, reference);
  const bool is_library = !declaration || syntax_in_system_header(declaration);
  loop->needs_c_locale |= is_library && depends_on_locale(name);
  if (is_library && is_known_function(name)) return true;
  if (!declaration)
    return reference->kind == CXCursor_TypeRef ||
           loop_reject(loop, "it calls %s, which is not declared", name);
  if (!g_hash_table_add(loop->definitions, (void *)declaration)) return true;
  if (names_variable(reference) && !variable_is_constant(source, declaration))
    return loop_reject(loop, "it depends on %s, which may change", name);
  const bool is_defined = CLANG(isCursorDefinition)(declaration->cursor);
  if (!is_defined && declaration->kind == CXCursor_FunctionDecl)
    return loop_reject(loop, "it calls %s, which this file does not define", name);
  if (is_weak(source, declaration))
    return loop_reject(loop, "it depends on %s, which another file may replace", name);
  if (!is_defined && declaration->kind == CXCursor_VarDecl) g_ptr_array_add(loop->imports, (void *)name);
  if (!follow_definition(loop, declaration)) return false;
  const Syntax *statement = declaration;
  while (statement && statement->kind != CXCursor_DeclStmt) statement = statement->parent;
  if (statement && syntax_within(statement, loop->function) && !loop_declares(loop, statement) &&
      !g_ptr_array_find(loop->constants, statement, NULL))
    g_ptr_array_add(loop->constants, (void *)statement);
  return true;
}

static bool follow_definition(Loop *loop, const Syntax *definition) {
  SYNTAX_EACH (node, definition) {
    if (node->kind == CXCursor_GCCAsmStmt)
      return loop_reject(loop, "%s holds assembly", syntax_name(loop->source, definition));
    if (is_volatile(node))
      return loop_reject(loop, "%s reads what is volatile", syntax_name(loop->source, definition));
    const bool is_own = node->declaration && syntax_within(node->declaration, definition) &&
                        variable_is_automatic(node->declaration);
    if (is_reference(node) && !is_own && !loop_follow_reference(loop, node)) return false;
  }
  return true;
}
