#include "analysis/loops/source/syntax.h"
#include <string.h>

/* Walks over the tree recurse. */
enum { DEEPEST = 2000 };

typedef struct {
  Arena *arena;
  Syntax *latest;
  GHashTable *declarations; /* from a canonical cursor to its node */
  unsigned depth;
  bool is_too_deep;
  Syntax *spare; /* nodes that were dropped, linked by `next` */
} Builder;

static guint cursor_hash(const void *cursor) { return CLANG(hashCursor)(*(const CXCursor *)cursor); }
static gboolean cursor_equal(const void *a, const void *b) {
  return CLANG(equalCursors)(*(const CXCursor *)a, *(const CXCursor *)b);
}

static bool is_declaration(const Syntax *node) {
  return node->kind == CXCursor_VarDecl || node->kind == CXCursor_ParmDecl ||
         node->kind == CXCursor_FunctionDecl || node->kind == CXCursor_EnumConstantDecl ||
         node->kind == CXCursor_TypedefDecl;
}

static bool bears_on_others(const Syntax *node) {
  return node->kind == CXCursor_CompoundLiteralExpr || is_declaration(node) ||
         (node->kind == CXCursor_DeclRefExpr &&
          CLANG(getCursorReferenced)(node->cursor).kind != CXCursor_EnumConstantDecl);
}

/* Tables of plain numbers make up most of some files. */
static bool is_plain_entry(const Syntax *node) {
  if (node->parent->kind != CXCursor_InitListExpr) return false;
  const Syntax *top = node;
  while (top->parent->parent) top = top->parent;
  return top->kind == CXCursor_VarDecl && !syntax_holds(node, bears_on_others);
}

static void recycle(Builder *builder, Syntax *node) {
  for (Syntax *child = node->first, *next; child; child = next) {
    next = child->next;
    recycle(builder, child);
  }
  node->next = builder->spare;
  builder->spare = node;
}

static enum CXChildVisitResult add_node(CXCursor cursor, G_GNUC_UNUSED CXCursor holder,
                                        CXClientData context) {
  Builder *builder = context;
  Syntax *parent = builder->latest,
         *node = builder->spare ? builder->spare : ARENA_NEW(builder->arena, Syntax, 1);
  builder->spare = node->next;
  *node = (Syntax){.cursor = cursor, .kind = cursor.kind, .parent = parent, .previous = parent->last};
  *(parent->last ? &parent->last->next : &parent->first) = node;
  parent->last = node;
  if (is_declaration(node)) {
    const CXCursor canonical = CLANG(getCanonicalCursor)(cursor);
    if (CLANG(isCursorDefinition)(cursor) || !g_hash_table_contains(builder->declarations, &canonical))
      g_hash_table_insert(builder->declarations, arena_copy(builder->arena, &canonical, sizeof canonical),
                          node);
  }
  builder->latest = node;
  builder->is_too_deep |= ++builder->depth > DEEPEST;
  if (!builder->is_too_deep) CLANG(visitChildren)(cursor, add_node, builder);
  builder->depth--;
  builder->latest = parent;
  if (is_plain_entry(node)) {
    parent->last = node->previous;
    *(parent->last ? &parent->last->next : &parent->first) = NULL;
    recycle(builder, node);
  }
  return CXChildVisit_Continue;
}

static Syntax *build_tree(const Source *source) {
  g_autoptr(GHashTable) declarations = g_hash_table_new(cursor_hash, cursor_equal);
  Syntax *root = ARENA_NEW(source->arena, Syntax, 1);
  root->cursor = CLANG(getTranslationUnitCursor)(source->unit);
  root->kind = root->cursor.kind;
  Builder builder = {.arena = source->arena, .latest = root, .declarations = declarations};
  CLANG(visitChildren)(root->cursor, add_node, &builder);
  if (builder.is_too_deep) return NULL;
  for (Syntax *node = root; node; node = syntax_following(node, root)) {
    const bool is_use = node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_TypeRef;
    if (!is_use && !is_declaration(node)) continue;
    const CXCursor canonical = CLANG(getCanonicalCursor)(CLANG(getCursorReferenced)(node->cursor));
    node->declaration = g_hash_table_lookup(declarations, &canonical);
    if (!is_use || !node->declaration) continue;
    node->next_use = node->declaration->first_use;
    node->declaration->first_use = node;
  }
  return root;
}

static unsigned offset_of(CXSourceLocation location) {
  unsigned offset;
  CLANG(getExpansionLocation)(location, NULL, NULL, NULL, &offset);
  return offset;
}

static Span span_of(CXSourceRange range) {
  return (Span){offset_of(CLANG(getRangeStart)(range)), offset_of(CLANG(getRangeEnd)(range))};
}

static GArray *list_tokens(const Source *source) {
  CXFile file = CLANG(getFile)(source->unit, source->path);
  const CXSourceRange all = CLANG(getRange)(CLANG(getLocationForOffset)(source->unit, file, 0),
                                            CLANG(getLocationForOffset)(source->unit, file, source->size));
  CXToken *tokens;
  unsigned count;
  CLANG(tokenize)(source->unit, all, &tokens, &count);
  GArray *list = g_array_new(true, true, sizeof(Token));
  for (unsigned i = 0; i < count; i++) {
    const Token token = {span_of(CLANG(getTokenExtent)(source->unit, tokens[i])),
                         CLANG(getTokenKind)(tokens[i])};
    g_array_append_val(list, token);
  }
  CLANG(disposeTokens)(source->unit, tokens, count);
  return arena_adopt(source->arena, list, (GDestroyNotify)g_array_unref);
}

static bool check_diagnostics(const Source *source, GError **error) {
  for (unsigned i = 0; i < CLANG(getNumDiagnostics)(source->unit); i++) {
    CXDiagnostic diagnostic = CLANG(getDiagnostic)(source->unit, i);
    if (CLANG(getDiagnosticSeverity)(diagnostic) < CXDiagnostic_Error) continue;
    const unsigned parts = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
    return error_set(error, "%s", libclang_string(source->arena, CLANG(formatDiagnostic)(diagnostic, parts)));
  }
  return true;
}

Source *source_parse(Arena *arena, const char *path, const char *const *flags, const GString *text,
                     GError **error) {
  Source *source = ARENA_NEW(arena, Source, 1);
  *source = (Source){.arena = arena,
                     .path = path,
                     .flags = flags,
                     .text = arena_copy(arena, text->str, text->len + 1),
                     .size = (unsigned)text->len};
  struct CXUnsavedFile contents = {path, source->text, source->size};
  source->unit = libclang_parse(arena, &(ClangInput){path, flags, &contents, 1, 0}, error);
  if (!source->unit || !check_diagnostics(source, error)) return NULL;
  if (!(source->root = build_tree(source))) {
    error_at(error, (Place){.file = path}, "its code nests more than %d deep", DEEPEST);
    return NULL;
  }
  source->tokens = list_tokens(source);
  return source;
}

/* The token after the parenthesis that closes the one at `position`. */
static unsigned skip_parentheses(const Source *source, unsigned position) {
  int depth = 0;
  do depth += source_token_is(source, position, "(") - source_token_is(source, position, ")");
  while (++position < source->tokens->len && depth > 0);
  return position;
}

Span syntax_span(const Source *source, const Syntax *node) {
  const CXSourceRange range = CLANG(getCursorExtent)(node->cursor);
  Span span = span_of(range);
  unsigned written_end;
  CLANG(getFileLocation)(CLANG(getRangeEnd)(range), NULL, NULL, NULL, &written_end);
  /* An end within a macro's argument maps to the macro's name. */
  if (written_end != span.end && span.end < source->size)
    span.end =
        source_token(source, skip_parentheses(source, source_token_at(source, span.end) + 1) - 1)->span.end;
  span.end = MIN(span.end, source->size);
  span.start = MIN(span.start, span.end);
  return span;
}

bool syntax_is_closed(const Syntax *statement) {
  const Syntax *last = statement;
  while (syntax_is_label(last) || last->kind == CXCursor_IfStmt || last->kind == CXCursor_SwitchStmt ||
         last->kind == CXCursor_ForStmt || last->kind == CXCursor_WhileStmt)
    last = last->last;
  return last->kind == CXCursor_CompoundStmt || last->kind == CXCursor_NullStmt ||
         last->kind == CXCursor_DeclStmt;
}

Span syntax_statement_span(const Source *source, const Syntax *statement) {
  Span span = syntax_span(source, statement);
  if (syntax_is_closed(statement)) return span;
  unsigned position = source_token_at(source, span.end);
  while (source_token(source, position)->kind == CXToken_Comment) position++;
  if (source_token_is(source, position, ";")) span.end = source_token(source, position)->span.end;
  return span;
}

bool syntax_in_main_file(const Syntax *node) {
  CXFile file;
  unsigned offset;
  CLANG(getExpansionLocation)(CLANG(getCursorLocation)(node->cursor), &file, NULL, NULL, &offset);
  return file && CLANG(Location_isFromMainFile)(CLANG(getLocationForOffset)(
                     CLANG(Cursor_getTranslationUnit)(node->cursor), file, offset));
}

bool syntax_in_system_header(const Syntax *node) {
  return CLANG(Location_isInSystemHeader)(CLANG(getCursorLocation)(node->cursor));
}

bool syntax_evaluate(const Syntax *expression, long long *value) {
  CXEvalResult result = CLANG(Cursor_Evaluate)(expression->cursor);
  if (!result) return false;
  const bool is_integer = CLANG(EvalResult_getKind)(result) == CXEval_Int;
  if (is_integer) *value = CLANG(EvalResult_getAsLongLong)(result);
  CLANG(EvalResult_dispose)(result);
  return is_integer;
}

char *syntax_name(const Source *source, const Syntax *node) {
  return libclang_string(source->arena, CLANG(getCursorSpelling)(node->cursor));
}

CXType syntax_type(const Syntax *node) { return CLANG(getCanonicalType)(CLANG(getCursorType)(node->cursor)); }

Syntax *syntax_following(const Syntax *node, const Syntax *root) {
  if (node->first) return node->first;
  while (node != root && !node->next) node = node->parent;
  return node == root ? NULL : node->next;
}

bool syntax_within(const Syntax *node, const Syntax *ancestor) {
  while (node && node != ancestor) node = node->parent;
  return node;
}

bool syntax_holds(const Syntax *root, bool (*test)(const Syntax *node)) {
  SYNTAX_EACH (node, root)
    if (test(node)) return true;
  return false;
}

static bool is_transparent(const Syntax *node) {
  return (node->kind == CXCursor_ParenExpr || node->kind == CXCursor_UnexposedExpr) && node->first &&
         node->first == node->last;
}

const Syntax *syntax_bare(const Syntax *expression) {
  while (is_transparent(expression)) expression = expression->first;
  return expression;
}

const Syntax *syntax_user(const Syntax *expression) {
  do expression = expression->parent;
  while (is_transparent(expression));
  return expression;
}

bool syntax_is_loop(const Syntax *node) {
  return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt;
}

bool syntax_is_jump(const Syntax *node) {
  return node->kind >= CXCursor_GotoStmt && node->kind <= CXCursor_ReturnStmt;
}

bool syntax_is_label(const Syntax *node) {
  return node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
         node->kind == CXCursor_DefaultStmt;
}

/* Empty unless the file itself has the keyword, the parenthesis and the semicolon. */
static Span initialiser_span(const Source *source, const Syntax *loop) {
  const unsigned keyword = source_token_at(source, syntax_span(source, loop).start);
  if (!source_token_is(source, keyword, "for") || !source_token_is(source, keyword + 1, "("))
    return (Span){0};
  const unsigned end = skip_parentheses(source, keyword + 1);
  unsigned position = keyword + 2;
  while (position < end && !source_token_is(source, position, ";"))
    position = skip_parentheses(source, position);
  return position < end
             ? (Span){source_token(source, keyword + 1)->span.end, source_token(source, position)->span.start}
             : (Span){0};
}

/* Between the parts of the head, the expansion has punctuation alone. */
static void find_expanded_parts(const Source *source, const Syntax *loop, ForHead *head) {
  unsigned semicolons = 0, at = loop->expanded.start;
  for (const Syntax *part = loop->first; part != loop->last; part = part->next) {
    for (; at < part->expanded.start; at++) semicolons += source->expansion[at] == ';';
    if (semicolons < 2) *(semicolons ? &head->condition : &head->initialiser) = part;
    semicolons += part->kind == CXCursor_DeclStmt;
    at = part->expanded.end;
  }
}

ForHead syntax_for_head(const Source *source, const Syntax *loop) {
  if (loop->kind != CXCursor_ForStmt) return (ForHead){0};
  ForHead head = {.initialiser_span = initialiser_span(source, loop)};
  if (source->expansion)
    find_expanded_parts(source, loop, &head);
  else if (syntax_span(source, loop->first).start < head.initialiser_span.end)
    head.initialiser = loop->first;
  return head;
}
