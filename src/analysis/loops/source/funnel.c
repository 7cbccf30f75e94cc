/* The filters of Kapus and others. A loop that fails one is still cut out if we can treat the cause. */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"
#include "base/containers.h"

const char *const stage_names[STAGE_COUNT] = {"all", "inner", "no_pointer_calls", "read_only", "one_pointer"};

bool loop_repeats(const Syntax *node) {
  if (node->kind != CXCursor_DoStmt) return syntax_is_loop(node);
  long long value;
  return !syntax_evaluate(node->last, &value) || value;
}

/* What is wrong with one node of the loop. A tolerable fault fails the filter, and yet rejects nothing. */
typedef struct {
  const char *what;
  bool is_tolerable;
} Fault;

static Fault check_nesting(const Loop *loop, const Syntax *node) {
  return (Fault){.what = node != loop->statement && loop_repeats(node) ? "it holds another loop" : NULL};
}

/* Whether it has no loop, and writes through no pointer. */
static bool only_tests(const Syntax *function) {
  SYNTAX_EACH (node, function)
    if (loop_repeats(node) || (accessed_pointer(node) && use_writes(node))) return false;
  return true;
}

static bool moves(const Loop *loop, const Syntax *expression) {
  SYNTAX_EACH (node, expression)
    if (names_variable(node) &&
        (loop_writes(loop, node->declaration) || loop_declares(loop, node->declaration)))
      return true;
  return false;
}

static Fault check_call(const Loop *loop, const Syntax *node) {
  if (node->kind != CXCursor_CallExpr) return (Fault){0};
  const Source *source = loop->source;
  const Syntax *callee = syntax_bare(node->first);
  const char *name = syntax_name(source, callee);
  if (callee->kind != CXCursor_DeclRefExpr || names_variable(callee))
    return (Fault){.what = "it calls through a function pointer"};
  bool has_pointer = syntax_type(node).kind == CXType_Pointer && !g_str_has_prefix(name, "__ctype_");
  bool is_text_helper = callee->declaration && CLANG(isCursorDefinition)(callee->declaration->cursor);
  for (const Syntax *argument = node->first->next; argument; argument = argument->next) {
    const CXType element = type_element(syntax_type(argument));
    has_pointer |= element.kind != CXType_Invalid;
    is_text_helper &= element.kind == CXType_Invalid || type_is_byte(element);
  }
  is_text_helper = is_text_helper && only_tests(callee->declaration);
  if (!has_pointer) return (Fault){0};
  return (Fault){arena_printf(source->arena, "it calls %s, which takes or returns a pointer", name),
                 is_text_helper || (calls_string_scan(source, node) && !moves(loop, node->first->next))};
}

/* Extraction decides, once the source is expanded. */
static bool may_be_place(const Loop *loop, const Syntax *access) {
  if (type_is_byte(syntax_type(access)) && access->kind != CXCursor_MemberRefExpr) return false;
  return !moves(loop, access);
}

static Fault check_write(const Loop *loop, const Syntax *node) {
  if (node->kind == CXCursor_GCCAsmStmt) return (Fault){.what = "it holds assembly"};
  if (!accessed_pointer(node) || !use_writes(node)) return (Fault){0};
  return (Fault){"it writes through a pointer", may_be_place(loop, node)};
}

/* The variable, place or call from which a pointer is computed. */
static const Syntax *pointer_origin(const Syntax *pointer) {
  const Syntax *node = syntax_bare(pointer);
  if (accessed_pointer(node) || node->kind == CXCursor_MemberRefExpr || node->kind == CXCursor_CallExpr)
    return node;
  for (const Syntax *operand = node->first; operand; operand = operand->next)
    if (operand->kind != CXCursor_TypeRef && type_element(syntax_type(operand)).kind != CXType_Invalid)
      return pointer_origin(operand);
  return node;
}

static bool is_table(const Loop *loop, const Syntax *origin) {
  if (origin->kind == CXCursor_StringLiteral) return true;
  if (origin->kind == CXCursor_CallExpr)
    return g_str_has_prefix(syntax_name(loop->source, origin), "__ctype_");
  if (accessed_pointer(origin)) return is_table(loop, pointer_origin(accessed_pointer(origin)));
  return names_variable(origin) && variable_is_constant(loop->source, origin->declaration);
}

static const Syntax *read_origin(const Loop *loop, const Syntax *node) {
  const Syntax *pointer = accessed_pointer(node);
  if (!pointer || !loop_runs(loop, node) || use_kind(node) == USE_ADDRESS || use_kind(node) == USE_OTHER)
    return NULL;
  const Syntax *origin = pointer_origin(pointer);
  return is_table(loop, origin) ? NULL : origin;
}

/* Whether the two name the same variables and members. */
static bool is_same_origin(const Source *source, const Syntax *one, const Syntax *other) {
  const Syntax *a = one, *b = other;
  while (a && b && a->kind == b->kind && g_str_equal(syntax_name(source, a), syntax_name(source, b))) {
    a = syntax_following(a, one);
    b = syntax_following(b, other);
  }
  return !a && !b;
}

static bool passes_string(const Syntax *node) {
  return node->parent->kind == CXCursor_CallExpr && type_is_byte(type_element(syntax_type(node))) &&
         names_variable(syntax_bare(node));
}

static Fault check_read(const Loop *loop, const Syntax *node) {
  const char *several = "it reads through more than one pointer";
  if (node == loop->statement) {
    const Syntax *first = NULL;
    SYNTAX_EACH (access, node) {
      const Syntax *origin = type_is_byte(syntax_type(access)) ? read_origin(loop, access) : NULL;
      if (origin && first && !is_same_origin(loop->source, origin, first)) return (Fault){.what = several};
      if (origin) first = origin;
    }
    return (Fault){first ? NULL : "it reads no characters", syntax_holds(node, passes_string)};
  }
  if (!read_origin(loop, node) || (type_is_byte(syntax_type(node)) && node->kind != CXCursor_MemberRefExpr))
    return (Fault){0};
  return (Fault){several, may_be_place(loop, node)};
}

static void filter(Loop *loop) {
  static Fault (*const checks[])(const Loop *, const Syntax *) = {check_nesting, check_call, check_write,
                                                                  check_read};
  loop->stage = STAGE_ONE_POINTER;
  for (Stage stage = STAGE_ALL; stage < G_N_ELEMENTS(checks); stage++) {
    SYNTAX_EACH (node, loop->statement) {
      const Fault fault = checks[stage](loop, node);
      if (!fault.what || !loop_runs(loop, node)) continue;
      loop->stage = MIN(loop->stage, stage);
      if (fault.is_tolerable) continue;
      loop->rejection = fault.what;
      return;
    }
  }
}

/* The funnel judges all but the jumps out of the loop. We can also do without the blocks that lead up to
 * them. */
static void judge(Loop *loop) {
  loop_find_exits(loop, false);
  filter(loop);
  const Stage stage = loop->stage;
  const char *rejection = loop->rejection;
  loop->rejection = NULL;
  loop_find_exits(loop, true);
  filter(loop);
  loop->stage = stage;
  if (loop->rejection && rejection) loop->rejection = rejection;
}

/* Most files have no loop that is worth the preprocessor's time. */
static void extract_all(Source *source, Scratch *scratch, const GPtrArray *loops) {
  g_autoptr(GError) error = NULL;
  for (size_t i = 0; i < loops->len; i++) {
    Loop *loop = loops->pdata[i];
    if (loop->rejection && loop->stage < STAGE_ONE_POINTER) continue;
    if (!source->expansion && !error) source_expand(source, scratch, &error);
    loop->head = syntax_for_head(source, loop->statement);
    if (loop->stage == STAGE_ONE_POINTER) loop_find_scope(loop);
    if (error)
      loop_reject(loop, "%s", error->message);
    else if (!loop->rejection)
      loop_extract(loop);
  }
}

GPtrArray *loops_find(Source *source, Scratch *scratch) {
  GPtrArray *loops = arena_list(source->arena);
  for (const Syntax *function = source->root->first; function; function = function->next) {
    if (function->kind != CXCursor_FunctionDecl || !syntax_in_main_file(function)) continue;
    SYNTAX_EACH (node, function) {
      if (!loop_repeats(node) || !syntax_in_main_file(node)) continue;
      Loop *loop = ARENA_NEW(source->arena, Loop, 1);
      *loop = (Loop){.source = source,
                     .statement = node,
                     .function = function,
                     .span = syntax_statement_span(source, node),
                     .head = syntax_for_head(source, node)};
      judge(loop);
      g_ptr_array_add(loops, loop);
    }
  }
  extract_all(source, scratch, loops);
  return loops;
}
