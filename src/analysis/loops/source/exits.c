/* The ways out of a loop that a summary repeats as they stand. */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"

bool loop_is_exit(const Loop *loop, const Syntax *node) {
  for (size_t i = 0; i < loop->exit_count; i++)
    if (loop->exits[i] == node) return true;
  return false;
}

/* The loop or `switch` that a `break`, `continue` or `case` belongs to. */
static const Syntax *owner_of(const Syntax *node) {
  const enum CXCursorKind kind = node->kind;
  do node = node->parent;
  while (!(syntax_is_loop(node) && kind != CXCursor_CaseStmt && kind != CXCursor_DefaultStmt) &&
         !(node->kind == CXCursor_SwitchStmt && kind != CXCursor_ContinueStmt));
  return node;
}

static bool ends_process(const Source *source, const Syntax *statement) {
  static const char *const names[] = {"abort", "exit", "_exit", "_Exit", NULL};
  const Syntax *callee = statement->kind == CXCursor_CallExpr ? syntax_bare(statement->first) : NULL;
  return callee && !names_variable(callee) && callee->declaration &&
         !CLANG(isCursorDefinition)(callee->declaration->cursor) &&
         g_strv_contains(names, syntax_name(source, callee));
}

static bool leaves_function(const Source *source, const Syntax *node) {
  const Syntax *holder = node->parent;
  const bool is_statement = holder->kind == CXCursor_IfStmt
                                ? node != holder->first
                                : holder->kind == CXCursor_CompoundStmt || syntax_is_label(holder);
  return node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_GotoStmt ||
         (is_statement && ends_process(source, node));
}

/* Whether it does what no summary can: calls a function, or writes a character or through a moving pointer.
 */
static bool has_effect(const Source *source, const Syntax *statement) {
  SYNTAX_EACH (node, statement) {
    if (node->kind == CXCursor_CallExpr && !calls_string_scan(source, node)) return true;
    if ((accessed_pointer(node) || node->kind == CXCursor_MemberRefExpr) && use_writes(node)) return true;
    if (syntax_is_loop(node) || node->kind == CXCursor_StringLiteral) return true;
  }
  return false;
}

static bool is_leaving_block(const Loop *loop, const Syntax *block) {
  if (block->kind != CXCursor_CompoundStmt || block->parent->kind != CXCursor_IfStmt || !block->last)
    return false;
  const Syntax *jump = block->last;
  if (jump->kind == CXCursor_BreakStmt ? owner_of(jump) != loop->statement
                                       : !leaves_function(loop->source, jump))
    return false;
  bool is_needed = false;
  for (const Syntax *statement = block->first; statement != jump; statement = statement->next) {
    is_needed |= has_effect(loop->source, statement);
    SYNTAX_EACH (node, statement) {
      const bool has_owner =
          syntax_is_label(node) || node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt;
      if (node->kind == CXCursor_LabelStmt || (has_owner && !syntax_within(owner_of(node), block)))
        return false;
    }
  }
  return is_needed;
}

void loop_find_exits(Loop *loop, bool takes_blocks) {
  const Syntax *breaking = NULL;
  loop->exit_count = 0;
  SYNTAX_EACH (node, loop->statement) {
    if (node == loop->statement || !loop_runs(loop, node) || syntax_within(node, breaking) ||
        loop->exit_count + !!breaking == MOST_EXITS)
      continue;
    const bool is_block = takes_blocks && is_leaving_block(loop, node);
    if (is_block && node->last->kind == CXCursor_BreakStmt)
      breaking = breaking ? breaking : node;
    else if (is_block || leaves_function(loop->source, node))
      loop->exits[loop->exit_count++] = node;
  }
  if (breaking) loop->exits[loop->exit_count++] = breaking;
}
