/* The criteria by which Kapus and others chose among the loops that pass their filters: those that are a
 * function from one string to one pointer. They are judged by syntax alone, whether or not we can cut the
 * loop out. */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"

const char *const scope_names[SCOPE_COUNT] = {"candidates", "no_goto",        "no_io",       "no_return",
                                              "one_result", "pointer_result", "one_argument"};

typedef struct {
  const Loop *loop;
  GPtrArray *results, *arguments; /* references, one for each variable or member */
} Interface;

static bool is_goto(const Syntax *node) {
  return node->kind == CXCursor_GotoStmt || node->kind == CXCursor_IndirectGotoStmt;
}
static bool is_return(const Syntax *node) { return node->kind == CXCursor_ReturnStmt; }

/* Those that take a pointer fail a filter. */
static const char *io_function(const Loop *loop) {
  static const char *const names[] = {"getchar",  "getchar_unlocked", "putchar", "putchar_unlocked",
                                      "getwchar", "putwchar",         NULL};
  SYNTAX_EACH (node, loop->statement)
    if (node->kind == CXCursor_CallExpr && g_strv_contains(names, syntax_name(loop->source, node)))
      return syntax_name(loop->source, node);
  return NULL;
}

/* For `a.m`, the member; otherwise the reference itself. */
static const Syntax *whole_name(const Syntax *reference) {
  while (syntax_user(reference)->kind == CXCursor_MemberRefExpr) reference = syntax_user(reference);
  return reference;
}

static bool lists(const Source *source, const GPtrArray *references, const Syntax *reference) {
  for (size_t i = 0; i < references->len; i++)
    if (g_str_equal(place_name(source, whole_name(references->pdata[i])),
                    place_name(source, whole_name(reference))))
      return true;
  return false;
}

static bool reads_itself(const Syntax *reference) {
  for (const Syntax *use = reference->declaration->first_use; use; use = use->next_use)
    if (use != reference && syntax_within(use, syntax_user(whole_name(reference)))) return true;
  return false;
}

/* A variable is an argument unless the first thing that the text does with it is to assign it. */
static void find_interface(const Interface *interface) {
  const Loop *loop = interface->loop;
  const Source *source = loop->source;
  g_autoptr(GPtrArray) seen = g_ptr_array_new();
  SYNTAX_EACH (node, loop->statement) {
    if (!names_variable(node) || !loop_runs(loop, node) || loop_declares(loop, node->declaration) ||
        variable_is_constant(source, node->declaration))
      continue;
    if (use_writes(node) && !lists(source, interface->results, node) &&
        (whole_name(node) != node || variable_is_live_after(source, node->declaration, loop->statement)))
      g_ptr_array_add(interface->results, (void *)node);
    if (lists(source, seen, node)) continue;
    g_ptr_array_add(seen, (void *)node);
    if (use_kind(node) != USE_ASSIGN || reads_itself(node))
      g_ptr_array_add(interface->arguments, (void *)node);
  }
}

static const char *list_names(const Source *source, const GPtrArray *references) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < references->len; i++)
    g_string_append_printf(text, "%s%s",
                           !i                         ? ""
                           : i + 1 == references->len ? " and "
                                                      : ", ",
                           place_name(source, whole_name(references->pdata[i])));
  return arena_string(source->arena, text->str);
}

/* NULL if the loop meets the criterion. */
static const char *check(const Interface *interface, Scope criterion) {
  const Loop *loop = interface->loop;
  const Source *source = loop->source;
  const GPtrArray *results = interface->results, *arguments = interface->arguments;
  switch (criterion) {
  case SCOPE_NO_GOTO: return syntax_holds(loop->statement, is_goto) ? "it has a goto" : NULL;
  case SCOPE_NO_IO:
    return io_function(loop) ? arena_printf(source->arena, "it calls %s", io_function(loop)) : NULL;
  case SCOPE_NO_RETURN: return syntax_holds(loop->statement, is_return) ? "it has a return" : NULL;
  case SCOPE_ONE_RESULT:
    return results->len > 1 ? arena_printf(source->arena, "its results are %s", list_names(source, results))
                            : NULL;
  case SCOPE_POINTER_RESULT:
    if (!results->len) return "it has no result";
    return syntax_type(whole_name(results->pdata[0])).kind == CXType_Pointer
               ? NULL
               : arena_printf(source->arena, "its result, %s, is no pointer", list_names(source, results));
  default:
    return arguments->len > 1
               ? arena_printf(source->arena, "its arguments are %s", list_names(source, arguments))
               : NULL;
  }
}

void loop_find_scope(Loop *loop) {
  Loop written = *loop;
  loop_find_exits(&written, false);
  g_autoptr(GPtrArray) results = g_ptr_array_new(), arguments = g_ptr_array_new();
  const Interface interface = {&written, results, arguments};
  find_interface(&interface);
  while (loop->scope + 1 < SCOPE_COUNT && !(loop->exclusion = check(&interface, loop->scope + 1)))
    loop->scope++;
}
