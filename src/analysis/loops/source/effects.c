#include "analysis/loops/source/effects.h"

/* libclang names no operators, and macros hide their tokens. But an lvalue that is read sits under an
 * implicit conversion, so the operator above any other one must write it or take its address. */
UseKind use_kind(const Syntax *lvalue) {
  const Syntax *operand = lvalue;
  while (operand->parent->kind == CXCursor_ParenExpr) operand = operand->parent;
  const Syntax *user = operand->parent;
  switch (user->kind) {
  case CXCursor_UnexposedExpr: return USE_READ;
  case CXCursor_BinaryOperator: return USE_ASSIGN;
  case CXCursor_CompoundAssignOperator: return USE_UPDATE;
  case CXCursor_UnaryOperator:
    return CLANG(equalTypes)(type_element(syntax_type(user)), syntax_type(lvalue)) ? USE_ADDRESS : USE_UPDATE;
  case CXCursor_MemberRefExpr: return use_kind(user);
  case CXCursor_UnaryExpr: return USE_OTHER;
  default: return USE_ADDRESS;
  }
}

bool use_writes(const Syntax *lvalue) {
  return use_kind(lvalue) == USE_ASSIGN || use_kind(lvalue) == USE_UPDATE;
}

bool type_is_byte(CXType type) {
  return type.kind == CXType_Char_U || type.kind == CXType_UChar || type.kind == CXType_Char_S ||
         type.kind == CXType_SChar;
}

bool type_is_integer(CXType type) {
  return type.kind == CXType_Enum ||
         (type.kind >= CXType_Bool && type.kind <= CXType_LongLong && type.kind != CXType_UInt128);
}

bool type_is_array(CXType type) { return CLANG(getArrayElementType)(type).kind != CXType_Invalid; }

CXType type_element(CXType type) {
  return CLANG(getCanonicalType)(type_is_array(type) ? CLANG(getArrayElementType)(type)
                                                     : CLANG(getPointeeType)(type));
}

bool names_variable(const Syntax *node) {
  return node->kind == CXCursor_DeclRefExpr && node->declaration &&
         (node->declaration->kind == CXCursor_VarDecl || node->declaration->kind == CXCursor_ParmDecl);
}

bool is_reference(const Syntax *node) {
  return node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_TypeRef;
}

bool is_volatile(const Syntax *node) {
  return CLANG(isExpression)(node->kind) && CLANG(isVolatileQualifiedType)(syntax_type(node));
}

bool variable_is_automatic(const Syntax *declaration) {
  return CLANG(Cursor_hasVarDeclGlobalStorage)(declaration->cursor) != 1;
}

static bool is_pointer(const Syntax *expression) {
  return type_element(syntax_type(expression)).kind != CXType_Invalid;
}

const Syntax *accessed_pointer(const Syntax *node) {
  if (!node->first) return NULL;
  if (node->kind == CXCursor_ArraySubscriptExpr) return is_pointer(node->first) ? node->first : node->last;
  if (node->kind == CXCursor_MemberRefExpr) return is_pointer(node->first) ? node->first : NULL;
  const bool dereferences = node->kind == CXCursor_UnaryOperator &&
                            CLANG(equalTypes)(type_element(syntax_type(node->first)), syntax_type(node));
  return dereferences ? node->first : NULL;
}

bool calls_string_scan(const Source *source, const Syntax *call) {
  static const char *const scans[] = {"strlen", "strchr",  "memchr",  "strrchr",
                                      "strspn", "strcspn", "strpbrk", NULL};
  if (call->kind != CXCursor_CallExpr || !g_strv_contains(scans, syntax_name(source, call))) return false;
  const Syntax *callee = syntax_bare(call->first)->declaration;
  return !callee || !CLANG(isCursorDefinition)(callee->cursor) || syntax_in_system_header(callee);
}

const Syntax *variable_initialiser(const Syntax *variable) {
  if (variable->kind != CXCursor_VarDecl) return NULL;
  return CLANG(Cursor_isNull)(CLANG(Cursor_getVarDeclInitializer)(variable->cursor)) ? NULL : variable->last;
}

bool variable_escapes(const Syntax *variable) {
  /* The attribute may be `cleanup`. */
  if (!variable_is_automatic(variable) || CLANG(Cursor_hasAttrs)(variable->cursor)) return true;
  for (const Syntax *use = variable->first_use; use; use = use->next_use)
    if (use_kind(use) == USE_ADDRESS) return true;
  return false;
}

static bool only_reads(const Source *source, const Syntax *use);

/* Whether nothing can be written through what the scan returns. */
static bool result_is_only_read(const Source *source, const Syntax *scan) {
  const Syntax *user = syntax_user(scan);
  if (!is_pointer(scan) || user->kind == CXCursor_IfStmt || syntax_is_loop(user)) return true;
  if (accessed_pointer(user)) return only_reads(source, user);
  if (user->kind == CXCursor_ConditionalOperator) return syntax_within(scan, user->first);
  return (user->kind == CXCursor_UnaryOperator || user->kind == CXCursor_BinaryOperator) && !is_pointer(user);
}

static bool only_reads(const Source *source, const Syntax *use) {
  if (use_kind(use) != USE_READ) return use_kind(use) == USE_OTHER;
  const Syntax *user = syntax_user(use);
  if (user->kind == CXCursor_MemberRefExpr && !accessed_pointer(user)) return only_reads(source, user);
  if (!type_is_array(syntax_type(use))) return true;
  if (calls_string_scan(source, user))
    return !syntax_within(use, user->first->next) || result_is_only_read(source, user);
  return accessed_pointer(user) && only_reads(source, user);
}

static bool type_is_constant(CXType type) {
  while (type_is_array(type) && !CLANG(isConstQualifiedType)(type)) type = type_element(type);
  return CLANG(isConstQualifiedType)(type);
}

static bool is_call(const Syntax *node) { return node->kind == CXCursor_CallExpr; }

static bool is_writable_literal(const Syntax *node) {
  return node->kind == CXCursor_CompoundLiteralExpr && !type_is_constant(syntax_type(node));
}

/* For a constant: whether it may point to something that has no name of its own here, and can be written. */
static bool leads_to_writable(const Syntax *variable) {
  const Syntax *value = variable_initialiser(variable);
  if (value) return syntax_holds(value, is_writable_literal);
  for (CXType type = syntax_type(variable); type_element(type).kind != CXType_Invalid;
       type = type_element(type))
    if (type.kind == CXType_Pointer && !type_is_constant(type_element(type))) return true;
  return false;
}

static unsigned written_at(const Syntax *node) {
  unsigned offset;
  CLANG(getFileLocation)(CLANG(getCursorLocation)(node->cursor), NULL, NULL, NULL, &offset);
  return offset;
}

static bool is_seen_at(const Syntax *scope, unsigned offset) {
  SYNTAX_EACH (node, scope)
    if ((node->declaration || node->kind == CXCursor_FieldDecl) && written_at(node) == offset) return true;
  return false;
}

bool variable_has_hidden_use(const Source *source, const Syntax *variable) {
  if (!syntax_in_main_file(variable)) return false;
  const Syntax *scope =
      variable->parent->kind == CXCursor_DeclStmt ? variable->parent->parent : variable->parent;
  const char *name = syntax_name(source, variable);
  const unsigned end =
      source_token_at(source, scope == source->root ? source->size : syntax_span(source, scope).end);
  for (unsigned i = source_token_at(source, syntax_span(source, variable).end); i < end; i++) {
    if (!source_token_is(source, i, name) || source_token_is(source, i - 1, ".") ||
        source_token_is(source, i - 1, "->"))
      continue;
    const unsigned offset = source_token(source, i)->span.start;
    const Syntax *use = variable->first_use;
    while (use && written_at(use) != offset) use = use->next_use;
    if (!use && !source_directive_at(source, offset).end && !is_seen_at(scope, offset)) return true;
  }
  return false;
}

bool variable_is_constant(const Source *source, const Syntax *variable) {
  if (variable->kind != CXCursor_VarDecl || CLANG(isVolatileQualifiedType)(syntax_type(variable)))
    return false;
  const bool is_global = variable->parent == source->root;
  const Syntax *value = variable_initialiser(variable);
  if (!is_global && (!value || syntax_holds(value, names_variable) || syntax_holds(value, is_call)))
    return false;
  if (!is_global && !type_is_array(syntax_type(variable)) && !variable_escapes(variable)) return false;
  if (leads_to_writable(variable)) return false;
  if (type_is_constant(syntax_type(variable))) return true;
  if (!value || CLANG(getCursorLinkage)(variable->cursor) == CXLinkage_External) return false;
  for (const Syntax *use = variable->first_use; use; use = use->next_use)
    if (!only_reads(source, use)) return false;
  return !variable_has_hidden_use(source, variable);
}

bool may_write_memory(const Source *source, const Syntax *root) {
  SYNTAX_EACH (node, root) {
    if (node->kind == CXCursor_GCCAsmStmt || (is_call(node) && !calls_string_scan(source, node))) return true;
    if ((accessed_pointer(node) || node->kind == CXCursor_MemberRefExpr) && use_writes(node)) return true;
    if (names_variable(node) && use_writes(node) && variable_escapes(node->declaration)) return true;
  }
  return false;
}

bool is_pure(const Source *source, const Syntax *root) {
  SYNTAX_EACH (node, root)
    if (names_variable(node) && use_writes(node)) return false;
  return !may_write_memory(source, root);
}

/* Liveness: walk back from each read, until an assignment hides the loop or the loop is met. */

typedef struct {
  const Source *source;
  const Syntax *variable, *loop;
} Liveness;

typedef enum { MEETS_NOTHING, MEETS_ASSIGNMENT, MEETS_LOOP } Meeting;

static bool surely_assigns(const Liveness *liveness, const Syntax *node) {
  if (!node) return false;
  if (node->declaration == liveness->variable)
    return node == liveness->variable ? variable_initialiser(node) != NULL : use_kind(node) == USE_ASSIGN;
  switch (node->kind) {
  case CXCursor_ForStmt: return surely_assigns(liveness, syntax_for_head(liveness->source, node).initialiser);
  case CXCursor_UnaryExpr:
  case CXCursor_GenericSelectionExpr: return false;
  default: return surely_assigns(liveness, node->first);
  }
}

static bool is_named_label(const Syntax *node) { return node->kind == CXCursor_LabelStmt; }

/* Whether control can enter it at a case of a `switch` that lies outside. */
static bool has_open_case(const Syntax *node) {
  if (syntax_is_label(node)) return true;
  for (const Syntax *child = node->first; child && node->kind != CXCursor_SwitchStmt; child = child->next)
    if (has_open_case(child)) return true;
  return false;
}

static Meeting meet(const Liveness *liveness, const Syntax *earlier, bool *may_be_skipped) {
  if (!earlier) return MEETS_NOTHING;
  if (syntax_within(liveness->loop, earlier) || syntax_holds(earlier, is_named_label)) return MEETS_LOOP;
  *may_be_skipped |= has_open_case(earlier);
  return !*may_be_skipped && surely_assigns(liveness, earlier) ? MEETS_ASSIGNMENT : MEETS_NOTHING;
}

static Meeting meet_in_loop(const Liveness *liveness, const Syntax *part, bool *may_be_skipped) {
  const Syntax *loop = part->parent;
  const ForHead head = syntax_for_head(liveness->source, loop);
  if (part == head.initialiser) return MEETS_NOTHING;
  const Syntax *condition = loop->kind == CXCursor_WhileStmt ? loop->first : head.condition;
  const bool reenters =
      loop != liveness->loop && (syntax_within(liveness->loop, loop) || syntax_holds(loop, is_named_label));
  const bool is_step = loop->kind == CXCursor_ForStmt && part != loop->last;
  if (reenters && is_step) return MEETS_LOOP;
  const Meeting meeting = meet(liveness, condition == part ? NULL : condition, may_be_skipped);
  return meeting ? meeting : reenters ? MEETS_LOOP : meet(liveness, head.initialiser, may_be_skipped);
}

static Meeting meet_before(const Liveness *liveness, const Syntax *node, bool *may_be_skipped) {
  const Syntax *parent = node->parent;
  if (is_named_label(parent)) return MEETS_LOOP;
  if (syntax_is_loop(parent)) return meet_in_loop(liveness, node, may_be_skipped);
  if (syntax_is_label(parent) || parent->kind == CXCursor_SwitchStmt)
    *may_be_skipped = syntax_is_label(parent);
  if (parent->kind == CXCursor_CompoundStmt) {
    Meeting meeting = MEETS_NOTHING;
    while (!meeting && (node = node->previous)) meeting = meet(liveness, node, may_be_skipped);
    return meeting;
  }
  /* An assignment takes effect after its right side is read. */
  const bool is_target = parent->kind == CXCursor_BinaryOperator &&
                         syntax_bare(parent->first)->declaration == liveness->variable;
  return node == parent->first || is_target || parent->kind == CXCursor_FunctionDecl
             ? MEETS_NOTHING
             : meet(liveness, parent->first, may_be_skipped);
}

bool variable_is_live_after(const Source *source, const Syntax *variable, const Syntax *loop) {
  if (variable_escapes(variable) || variable_has_hidden_use(source, variable)) return true;
  const Liveness liveness = {source, variable, loop};
  for (const Syntax *use = variable->first_use; use; use = use->next_use) {
    if (use_kind(use) == USE_ASSIGN || use_kind(use) == USE_OTHER) continue;
    Meeting meeting = MEETS_NOTHING;
    bool may_be_skipped = false;
    for (const Syntax *node = use;
         !meeting && node != variable->parent->parent && node->parent != source->root; node = node->parent)
      meeting = meet_before(&liveness, node, &may_be_skipped);
    if (meeting == MEETS_LOOP) return true;
  }
  return false;
}
