/* What the code just before a loop says of its variables, such as that a bound is the length of the string.
 */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"

enum { MOST_FACTS = 12 };

typedef struct {
  Loop *loop;
  GHashTable *stale; /* the names of variables that code which we passed over writes or declares */
} Walk;

static bool finds_terminator(const Source *source, const Syntax *call) {
  long long sought;
  const char *name = syntax_name(source, call);
  return calls_string_scan(source, call) &&
         (g_str_equal(name, "strlen") ||
          (g_str_equal(name, "strchr") && syntax_evaluate(call->last, &sought) && !sought));
}

/* Whether the expression can be compiled with the loop, and means there what it means here. */
static bool is_plain(const Walk *walk, const Syntax *expression, bool may_read) {
  const Source *source = walk->loop->source;
  SYNTAX_EACH (node, expression) {
    if (node->kind == CXCursor_CallExpr && !finds_terminator(source, node)) return false;
    if (is_volatile(node) || node->kind == CXCursor_StringLiteral || syntax_operator_is(source, node, "/ %"))
      return false;
    if (node->kind == CXCursor_MemberRefExpr || node->kind == CXCursor_UnaryExpr ||
        node->kind == CXCursor_StmtExpr || node->kind == CXCursor_InitListExpr)
      return false;
    if (accessed_pointer(node) && (!may_read || !type_is_byte(syntax_type(node)))) return false;
    if (!names_variable(node)) {
      if (node->declaration && syntax_within(node->declaration, walk->loop->function)) return false;
    } else if (g_hash_table_contains(walk->stale, syntax_name(source, node)) ||
               use_kind(node) == USE_ADDRESS || variable_is_constant(source, node->declaration)) {
      return false;
    }
  }
  return !may_write_memory(source, expression);
}

static bool add_fact(Walk *walk, Fact fact) {
  Loop *loop = walk->loop;
  const size_t known = loop->variable_count;
  SYNTAX_EACH (node, fact.node) {
    if (!names_variable(node) || loop_add_variable(loop, node) >= 0) continue;
    loop->variable_count = known;
    return false;
  }
  g_array_append_val(loop->facts, fact);
  return true;
}

/* The variable that the step declares or assigns, if that is all it does. */
static const Syntax *assigned_variable(const Source *source, const Syntax *step) {
  if (step->kind == CXCursor_VarDecl) {
    const Syntax *value = variable_initialiser(step);
    return value && is_pure(source, value) && !type_is_array(syntax_type(step)) && variable_is_automatic(step)
               ? step
               : NULL;
  }
  const bool is_operator = step->kind == CXCursor_BinaryOperator ||
                           step->kind == CXCursor_CompoundAssignOperator ||
                           step->kind == CXCursor_UnaryOperator;
  if (!is_operator || !names_variable(step->first) || !use_writes(step->first)) return NULL;
  return step->first == step->last || is_pure(source, step->last) ? step->first->declaration : NULL;
}

static void take_condition(Walk *walk, const Syntax *condition, bool holds) {
  if (!is_pure(walk->loop->source, condition) || !is_plain(walk, condition, true)) return;
  SYNTAX_EACH (node, condition)
    if (names_variable(node) && loop_find_variable(walk->loop, node->declaration) < 0) return;
  add_fact(walk, (Fact){.kind = holds ? FACT_HOLDS : FACT_FAILS, .node = condition});
}

/* False if nothing before it can be relied on. */
static bool pass_over(Walk *walk, const Syntax *code) {
  const Source *source = walk->loop->source;
  if (may_write_memory(source, code) || syntax_holds(code, syntax_is_label)) return false;
  SYNTAX_EACH (node, code)
    if (node->kind == CXCursor_VarDecl || (names_variable(node) && use_writes(node)))
      g_hash_table_add(walk->stale, syntax_name(source, node));
  return true;
}

static bool is_early_exit(const Syntax *statement) {
  if (statement->kind != CXCursor_IfStmt || statement->first->next != statement->last) return false;
  const Syntax *last =
      statement->last->kind == CXCursor_CompoundStmt ? statement->last->last : statement->last;
  return last && syntax_is_jump(last) && !syntax_holds(statement, syntax_is_label);
}

/* Another build may have other code between the node and the loop. */
static bool is_ahead_of_directive(const Loop *loop, const Syntax *node) {
  return source_count_tokens(loop->source, (Span){syntax_span(loop->source, node).start, loop->span.start},
                             "#");
}

static bool take_step(Walk *walk, const Syntax *step) {
  Loop *loop = walk->loop;
  if (loop->facts->len >= MOST_FACTS || is_ahead_of_directive(loop, step)) return false;
  if (step->kind == CXCursor_DeclStmt) {
    const Syntax *declaration = step->last;
    while (declaration && take_step(walk, declaration)) declaration = declaration->previous;
    return !declaration;
  }
  if (is_early_exit(step)) {
    take_condition(walk, step->first, false);
    return pass_over(walk, step->first);
  }
  const Syntax *variable = assigned_variable(loop->source, step);
  const int target = variable && !g_hash_table_contains(walk->stale, syntax_name(loop->source, variable))
                         ? loop_find_variable(loop, variable)
                         : -1;
  if (target < 0 ||
      !is_plain(walk, step == variable ? step->last : step, loop->variables[target].is_written) ||
      !add_fact(walk, (Fact){FACT_ASSIGNMENT, step, (size_t)target}))
    return pass_over(walk, step);
  loop->variables[target].is_initialised |= syntax_within(step, loop->statement);
  return true;
}

static void list_operands(const Source *source, const Syntax *node, GPtrArray *operands) {
  if (!syntax_operator_is(source, node, ",")) {
    g_ptr_array_add(operands, (void *)node);
    return;
  }
  list_operands(source, node->first, operands);
  list_operands(source, node->last, operands);
}

GPtrArray *loop_initialisers(const Loop *loop) {
  GPtrArray *steps = g_ptr_array_new();
  if (loop->head.initialiser) list_operands(loop->source, loop->head.initialiser, steps);
  return steps;
}

void loop_gather_facts(Loop *loop) {
  g_autoptr(GHashTable) stale = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) initialisers = loop_initialisers(loop);
  Walk walk = {loop, stale};
  for (size_t i = initialisers->len; i--;)
    if (!take_step(&walk, initialisers->pdata[i])) return;
  for (const Syntax *node = loop->statement;; node = node->parent) {
    const Syntax *parent = node->parent;
    if (parent->kind == CXCursor_IfStmt && node != parent->first) {
      if (is_ahead_of_directive(loop, parent)) return;
      take_condition(&walk, parent->first, node == parent->first->next);
      if (!pass_over(&walk, parent->first)) return;
      continue;
    }
    if (parent->kind == CXCursor_DoStmt && node == parent->first && !loop_repeats(parent)) continue;
    if (parent->kind != CXCursor_CompoundStmt) return;
    for (const Syntax *step = node->previous; step; step = step->previous)
      if (!take_step(&walk, step)) return;
  }
}
