/* The live inputs, outputs and exits of a loop. */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"
#include "base/containers.h"

bool loop_reject(Loop *loop, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  loop->rejection = arena_adopt(loop->source->arena, g_strdup_vprintf(format, arguments), g_free);
  va_end(arguments);
  return false;
}

bool loop_runs(const Loop *loop, const Syntax *node) {
  for (; node != loop->statement; node = node->parent)
    if (node == loop->head.initialiser || loop_is_exit(loop, node->parent) ||
        node->parent->kind == CXCursor_UnaryExpr)
      return false;
  return true;
}

bool loop_writes(const Loop *loop, const Syntax *declaration) {
  for (const Syntax *use = declaration->first_use; use; use = use->next_use)
    if (syntax_within(use, loop->statement) && loop_runs(loop, use) && use_writes(use)) return true;
  return false;
}

bool loop_declares(const Loop *loop, const Syntax *declaration) {
  return declaration && syntax_within(declaration, loop->statement) && loop_runs(loop, declaration);
}

static bool is_in_address(const Loop *loop, const Syntax *node) {
  for (; node != loop->statement; node = node->parent) {
    if (accessed_pointer(node->parent)) return type_is_byte(syntax_type(node->parent));
    if (node->parent->kind == CXCursor_CallExpr && type_is_byte(type_element(syntax_type(node)))) return true;
  }
  return false;
}

static bool is_in_condition(const Loop *loop, const char *name) {
  const Syntax *statement = loop->statement;
  const Syntax *condition = statement->kind == CXCursor_WhileStmt ? statement->first
                            : statement->kind == CXCursor_DoStmt  ? statement->last
                                                                  : loop->head.condition;
  SYNTAX_EACH (node, condition)
    if ((names_variable(node) || loop_place_around(loop, node) == node) &&
        g_str_equal(place_name(loop->source, node), name))
      return true;
  return false;
}

static void add_rewrite(const Loop *loop, const Syntax *node, const char *text) {
  g_array_append_vals(loop->rewrites, &(Rewrite){node->expanded, text}, 1);
}

/* For a reference or a place. */
static bool take_variable(Loop *loop, const Syntax *node) {
  const char *name = place_name(loop->source, node);
  const int position = loop_add_variable(loop, node);
  if (position < 0)
    return loop->variable_count == MOST_VARIABLES
               ? loop_reject(loop, "it has more than %d variables", MOST_VARIABLES)
               : loop_reject(loop, "%s is neither an integer nor a string", name);
  if (use_kind(node) == USE_ADDRESS) return loop_reject(loop, "it takes the address of %s", name);
  if (!names_variable(node)) add_rewrite(loop, node, loop_variable_alias(loop, (size_t)position));
  Variable *variable = &loop->variables[position];
  const Syntax *user = syntax_user(node);
  const bool is_set = calls_string_scan(loop->source, user) &&
                      g_str_equal(syntax_name(loop->source, user), "strchr") &&
                      syntax_bare(user->first->next) == node;
  variable->is_set |= is_set;
  variable->is_cursor |= !is_set && is_in_address(loop, node);
  variable->is_counter |= use_kind(node) == USE_UPDATE && is_in_condition(loop, name);
  variable->is_written |= use_writes(node);
  return true;
}

static bool check_exit(Loop *loop, const Syntax *exit) {
  SYNTAX_EACH (node, exit)
    if (loop_declares(loop, node->declaration))
      return loop_reject(loop, "it leaves with %s, which it declares", syntax_name(loop->source, node));
  return true;
}

/* The copy has pointers for arrays, so sizes are worked out here. */
static bool take_size(Loop *loop, const Syntax *node) {
  long long size;
  if (!syntax_evaluate(node, &size))
    return loop_reject(loop, "it takes the size of an array of variable length");
  add_rewrite(loop, node, arena_printf(loop->source->arena, " %lldUL ", size));
  return true;
}

static bool take_node(Loop *loop, const Syntax *node) {
  if (loop_is_exit(loop, node)) return check_exit(loop, node);
  if (node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_GotoStmt)
    return loop_reject(loop, "it has more than %d exits", MOST_EXITS);
  if (node->kind == CXCursor_LabelStmt || node->kind == CXCursor_IndirectGotoStmt)
    return loop_reject(loop, "it holds a label or a computed jump");
  if (is_volatile(node)) return loop_reject(loop, "it reads what is volatile");
  if (node->kind == CXCursor_VarDecl && CLANG(Cursor_hasAttrs)(node->cursor))
    return loop_reject(loop, "it declares a variable with an attribute");
  const Syntax *place = loop_place_around(loop, node);
  if (place) return place != node || take_variable(loop, place);
  if (accessed_pointer(node) && use_writes(node)) return loop_reject(loop, "it writes through a pointer");
  if (node->kind == CXCursor_UnaryExpr) return take_size(loop, node);
  if (!is_reference(node) ||
      (loop_declares(loop, node->declaration) && variable_is_automatic(node->declaration)))
    return true;
  if (names_variable(node) && !variable_is_constant(loop->source, node->declaration))
    return loop_declares(loop, node->declaration) ? loop_reject(loop, "it declares a static variable")
                                                  : take_variable(loop, node);
  return loop_follow_reference(loop, node);
}

static void find_liveness(Loop *loop, size_t position) {
  Variable *variable = &loop->variables[position];
  const Syntax *declaration = loop->origins[position];
  variable->is_live = !loop_variable_is_plain(loop, position) ||
                      variable_is_live_after(loop->source, declaration, loop->statement);
  if (variable->is_live) return;
  variable->dead_at = UINT8_MAX;
  for (const Syntax *use = declaration->first_use; use; use = use->next_use) {
    for (size_t i = 0; i < loop->exit_count; i++) {
      if (!syntax_within(use, loop->exits[i])) continue;
      variable->is_live = true;
      variable->dead_at &= (uint8_t) ~(2U << i);
    }
  }
}

static bool has_result(const Loop *loop) {
  bool is_live = false;
  for (size_t i = 0; i < loop->variable_count; i++) is_live |= loop->variables[i].is_live;
  return is_live || loop->exit_count;
}

void loop_extract(Loop *loop) {
  Arena *arena = loop->source->arena;
  loop->constants = arena_list(arena);
  loop->imports = arena_list(arena);
  loop->facts = arena_array(arena, sizeof(Fact));
  loop->rewrites = arena_array(arena, sizeof(Rewrite));
  loop->definitions = arena_pointer_table(arena);
  SYNTAX_EACH (node, loop->statement)
    if (loop_runs(loop, node) && !take_node(loop, node)) return;
  if (!loop_check_aliases(loop)) return;
  for (size_t i = 0; i < loop->variable_count; i++)
    if (loop->variables[i].is_written) find_liveness(loop, i);
  if (!has_result(loop)) {
    loop_reject(loop, "nothing reads what it finds");
    return;
  }
  loop_gather_facts(loop);
  loop_add_expressions(loop);
}
