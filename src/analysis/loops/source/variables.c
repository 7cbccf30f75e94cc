/* What a loop uses as variables: those of C, places in memory, and the expressions that a summary may repeat.
 */
#include "analysis/loops/source/effects.h"
#include "analysis/loops/source/loop.h"
#include <string.h>

static bool is_steady_variable(const Loop *loop, const Syntax *node) {
  return names_variable(node) && !loop_writes(loop, node->declaration) &&
         !loop_declares(loop, node->declaration) && !variable_is_constant(loop->source, node->declaration);
}

static bool is_plain_index(const Loop *loop, const Syntax *index) {
  const Syntax *node = syntax_bare(index);
  if (syntax_operator_is(loop->source, node, "+ -"))
    return is_plain_index(loop, node->first) && is_plain_index(loop, node->last);
  return node->kind == CXCursor_IntegerLiteral || is_steady_variable(loop, node);
}

/* A loop that writes a pointer to anything but characters is rejected, so none on the way can change. */
static bool stays_put(const Loop *loop, const Syntax *node) {
  if (node->kind == CXCursor_MemberRefExpr) {
    if (!node->first || !*syntax_name(loop->source, node) ||
        CLANG(Cursor_isBitField)(CLANG(getCursorReferenced)(node->cursor)))
      return false;
  } else if (!accessed_pointer(node) || accessed_pointer(node) != node->first ||
             type_is_byte(syntax_type(node)) ||
             (node->kind == CXCursor_ArraySubscriptExpr && !is_plain_index(loop, node->last))) {
    return false;
  }
  const Syntax *base = syntax_bare(node->first);
  if (!names_variable(base)) return stays_put(loop, base);
  const bool is_member = !accessed_pointer(node);
  return is_member ? !loop_declares(loop, base->declaration) &&
                         !variable_is_constant(loop->source, base->declaration)
                   : is_steady_variable(loop, base);
}

const Syntax *loop_place_around(const Loop *loop, const Syntax *node) {
  const Syntax *place = NULL;
  for (; CLANG(isExpression)(node->kind); node = node->parent)
    if (stays_put(loop, node)) place = node;
  return place;
}

const char *place_name(const Source *source, const Syntax *node) {
  Arena *arena = source->arena;
  if (!node->first || node->kind == CXCursor_DeclRefExpr) return syntax_name(source, node);
  const char *base = place_name(source, syntax_bare(node->first));
  if (node->kind == CXCursor_UnaryOperator) return arena_printf(arena, "*%s", base);
  if (base[0] == '*') base = arena_printf(arena, "(%s)", base);
  if (node->kind == CXCursor_ArraySubscriptExpr)
    return arena_printf(arena, "%s[%s]", base, source_expanded_text(source, node->last->expanded));
  return arena_printf(arena, "%s%s%s", base, accessed_pointer(node) ? "->" : ".", syntax_name(source, node));
}

static bool type_is_signed(CXType type) {
  if (type.kind == CXType_Enum)
    type = CLANG(getCanonicalType)(CLANG(getEnumDeclIntegerType)(CLANG(getTypeDeclaration)(type)));
  return type.kind >= CXType_Char_S && type.kind <= CXType_Int128;
}

static Variable describe(Arena *arena, const char *name, CXType type) {
  if (type_is_integer(type))
    return (Variable){.name = name,
                      .type = libclang_string(arena, CLANG(getTypeSpelling)(type)),
                      .width = 8 * (unsigned)CLANG(Type_getSizeOf)(type),
                      .is_signed = type_is_signed(type)};
  const CXType element = type_element(type);
  Variable variable = {.name = name,
                       .width = 8 * sizeof(void *),
                       .is_pointer = true,
                       .element_is_signed = type_is_signed(element),
                       .element_is_const = CLANG(isConstQualifiedType)(element) ||
                                           (type_is_array(type) && CLANG(isConstQualifiedType)(type))};
  if (type_is_byte(element))
    variable.element = element.kind == CXType_UChar   ? "unsigned char"
                       : element.kind == CXType_SChar ? "signed char"
                                                      : "char";
  variable.type = arena_printf(arena, "%s%s *", variable.element_is_const ? "const " : "",
                               variable.element ? variable.element : "void");
  return variable;
}

/* The copy has `void *` for a pointer to anything but characters, which is right as long as it is only
 * tested. */
static bool is_supported(const Source *source, const Syntax *node, CXType type) {
  const CXType element = type_element(type);
  if (CLANG(isVolatileQualifiedType)(type) || CLANG(isVolatileQualifiedType)(element)) return false;
  if (type_is_integer(type) || type_is_byte(element) || element.kind == CXType_Void) return true;
  const Syntax *user = syntax_user(node);
  const bool is_negated =
      user->kind == CXCursor_UnaryOperator && source->expansion[user->expanded.start] == '!';
  return type.kind == CXType_Pointer && use_kind(node) == USE_READ &&
         (is_negated || CLANG(isStatement)(user->kind) || syntax_operator_is(source, user, "&& || == !="));
}

int loop_find_variable(const Loop *loop, const Syntax *declaration) {
  for (size_t i = 0; i < loop->variable_count; i++)
    if (loop->origins[i] == declaration) return (int)i;
  return -1;
}

static int find_name(const Loop *loop, const char *name) {
  for (size_t i = 0; i < loop->variable_count; i++)
    if (g_str_equal(loop->variables[i].name, name)) return (int)i;
  return -1;
}

int loop_add_variable(Loop *loop, const Syntax *node) {
  const char *name = place_name(loop->source, node);
  const Syntax *origin = names_variable(node) ? node->declaration : node;
  const CXType type = syntax_type(origin);
  if (!is_supported(loop->source, node, type)) return -1;
  const int known = find_name(loop, name);
  if (known >= 0) return origin == node || loop->origins[known] == origin ? known : -1;
  if (loop->variable_count == MOST_VARIABLES) return -1;
  loop->origins[loop->variable_count] = origin;
  loop->variables[loop->variable_count] = describe(loop->source->arena, name, type);
  return (int)loop->variable_count++;
}

const char *loop_variable_alias(const Loop *loop, size_t position) {
  return loop_variable_is_plain(loop, position) ? loop->variables[position].name
                                                : arena_printf(loop->source->arena, "proviso_%zu", position);
}

static bool is_union_member(const Syntax *node) {
  return node->kind == CXCursor_MemberRefExpr &&
         CLANG(getCursorSemanticParent)(CLANG(getCursorReferenced)(node->cursor)).kind == CXCursor_UnionDecl;
}

static bool names_escaping_number(const Syntax *node) {
  return names_variable(node) && type_is_integer(syntax_type(node)) && variable_escapes(node->declaration);
}

/* Whether a pointer can lead to it. */
static bool is_reachable(const Syntax *origin) {
  while (origin->kind == CXCursor_MemberRefExpr && !accessed_pointer(origin))
    origin = syntax_bare(origin->first);
  return !origin->declaration || variable_escapes(origin->declaration);
}

static bool may_overlap(const Loop *loop, size_t one, size_t other) {
  const Syntax *a = loop->origins[one], *b = loop->origins[other];
  const bool are_places = !loop_variable_is_plain(loop, one) && !loop_variable_is_plain(loop, other);
  if (are_places && syntax_holds(a, is_union_member) && syntax_holds(b, is_union_member)) return true;
  if (loop->variables[one].width != loop->variables[other].width || !is_reachable(a) || !is_reachable(b) ||
      type_is_array(syntax_type(a)) || type_is_array(syntax_type(b)))
    return false;
  if (a->kind == CXCursor_MemberRefExpr && b->kind == CXCursor_MemberRefExpr)
    return CLANG(equalCursors)(CLANG(getCursorReferenced)(a->cursor), CLANG(getCursorReferenced)(b->cursor));
  return (accessed_pointer(a) && a->kind != CXCursor_MemberRefExpr) ||
         (accessed_pointer(b) && b->kind != CXCursor_MemberRefExpr);
}

bool loop_check_aliases(Loop *loop) {
  for (size_t i = 0; i < loop->variable_count; i++) {
    const Variable *written = &loop->variables[i];
    for (size_t j = 0; written->is_written && j < loop->variable_count; j++) {
      const bool moves = !loop_variable_is_plain(loop, i) && !written->is_pointer &&
                         !loop_variable_is_plain(loop, j) &&
                         syntax_holds(loop->origins[j], names_escaping_number);
      if (moves || (i != j && may_overlap(loop, i, j)))
        return loop_reject(loop, "a write to %s may change %s", written->name, loop->variables[j].name);
    }
  }
  return true;
}

/* Whether it has one value throughout the loop, and can be worked out ahead of it without harm. */
static bool is_invariant(const Loop *loop, const Syntax *expression) {
  const Syntax *node = syntax_bare(expression);
  long long value;
  if (node->kind == CXCursor_UnaryExpr) return syntax_evaluate(node, &value);
  if (names_variable(node) || stays_put(loop, node)) {
    const int position = find_name(loop, place_name(loop->source, node));
    return position >= 0 && !loop->variables[position].is_written &&
           !(node->declaration && loop_declares(loop, node->declaration));
  }
  if (node->kind == CXCursor_CStyleCastExpr) return is_invariant(loop, node->last);
  if (syntax_operator_is(loop->source, node, "+ - *"))
    return is_invariant(loop, node->first) && is_invariant(loop, node->last);
  return !syntax_holds(node, names_variable) && is_pure(loop->source, node) && syntax_evaluate(node, &value);
}

static bool holds_stepped_variable(const Loop *loop, const Syntax *expression) {
  bool is_stepped = false;
  SYNTAX_EACH (node, expression) {
    if (node->kind == CXCursor_CallExpr || (accessed_pointer(node) && type_is_byte(syntax_type(node))))
      return false;
    const int position =
        names_variable(node) || stays_put(loop, node) ? find_name(loop, place_name(loop->source, node)) : -1;
    is_stepped |= position >= 0 && loop->variables[position].is_written &&
                  (loop->variables[position].is_cursor || loop->variables[position].is_counter);
  }
  return is_stepped;
}

/* The position of the variable that stands for it, or -1. */
static int add_expression(Loop *loop, const Syntax *expression, bool is_bound) {
  const Source *source = loop->source;
  const Syntax *node = expression;
  while (node->kind == CXCursor_UnexposedExpr && node->first) node = node->first;
  const CXType type = syntax_type(node);
  const char *text = source_text(source, syntax_span(source, node));
  if (!syntax_owns_text(source, node) || strpbrk(text, "\n/"))
    text = source_expanded_text(source, node->expanded);
  const bool is_compound =
      node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_ConditionalOperator;
  const char *name = is_compound ? arena_printf(source->arena, "(%s)", text) : text;
  if (names_variable(syntax_bare(node)) || stays_put(loop, syntax_bare(node)))
    return find_name(loop, place_name(source, syntax_bare(node)));
  if (find_name(loop, name) >= 0) return find_name(loop, name);
  if (g_strv_contains((const char *const[]){"0", "1", "-1", NULL}, name) ||
      loop->variable_count == MOST_VARIABLES ||
      !(type_is_integer(type) || (is_bound && type_is_byte(type_element(type)))))
    return -1;
  Variable *variable = &loop->variables[loop->variable_count];
  *variable = describe(source->arena, name, type);
  variable->role = is_bound ? ROLE_BOUND : ROLE_CONSTANT;
  variable->bare_name = is_compound ? text : NULL;
  loop->origins[loop->variable_count] = node;
  return (int)loop->variable_count++;
}

static void add_bound(Loop *loop, const Syntax *comparison, const Syntax *moving, const Syntax *fixed) {
  const int position = holds_stepped_variable(loop, moving) && is_invariant(loop, fixed)
                           ? add_expression(loop, fixed, true)
                           : -1;
  if (position >= 0)
    loop->variables[position].is_inclusive |=
        syntax_operator_is(loop->source, comparison, moving == comparison->first ? "<= >" : ">= <");
}

void loop_add_expressions(Loop *loop) {
  const Source *source = loop->source;
  SYNTAX_EACH (node, loop->statement) {
    if (node->kind != CXCursor_BinaryOperator || !loop_runs(loop, node)) continue;
    if (syntax_operator_is(source, node, "=") && is_invariant(loop, node->last))
      add_expression(loop, node->last, false);
    if (!syntax_operator_is(source, node, "< <= > >= == !=")) continue;
    add_bound(loop, node, node->first, node->last);
    add_bound(loop, node, node->last, node->first);
  }
}
