/* The file after preprocessing, in which every node has a text of its own whatever macros wrote it. */
#include "analysis/loops/source/syntax.h"
#include "base/file.h"
#include "base/tool.h"
#include <string.h>

typedef struct {
  Syntax *next; /* the node that the next cursor must be */
  bool differs;
} Pairing;

static unsigned offset_of(CXSourceLocation location) {
  unsigned offset;
  CLANG(getFileLocation)(location, NULL, NULL, NULL, &offset);
  return offset;
}

static Span span_of(CXCursor cursor) {
  const CXSourceRange range = CLANG(getCursorExtent)(cursor);
  return (Span){offset_of(CLANG(getRangeStart)(range)), offset_of(CLANG(getRangeEnd)(range))};
}

/* Attributes come first, and are all that is needed of a declaration that is no function's. */
static enum CXChildVisitResult pair_attribute(CXCursor cursor, G_GNUC_UNUSED CXCursor holder,
                                              CXClientData context) {
  Syntax **next = context;
  if (!*next || (*next)->kind != cursor.kind || !CLANG(isAttribute)(cursor.kind)) return CXChildVisit_Break;
  (*next)->expanded = span_of(cursor);
  *next = (*next)->next;
  return CXChildVisit_Continue;
}

static enum CXChildVisitResult pair_node(CXCursor cursor, CXCursor holder, CXClientData context) {
  Pairing *pairing = context;
  Syntax *node = pairing->next;
  if ((pairing->differs = !node || node->kind != cursor.kind)) return CXChildVisit_Break;
  pairing->next = node->next;
  if (holder.kind == CXCursor_TranslationUnit && node->kind != CXCursor_FunctionDecl) {
    CLANG(visitChildren)(cursor, pair_attribute, &(Syntax *){node->first});
    return CXChildVisit_Continue;
  }
  node->expanded = span_of(cursor);
  Pairing children = {.next = node->first};
  CLANG(visitChildren)(cursor, pair_node, &children);
  pairing->differs = children.differs || children.next;
  return pairing->differs ? CXChildVisit_Break : CXChildVisit_Continue;
}

const char *const *source_dialect(const Source *source) {
  g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
  g_strv_builder_add_many(kept, "-undef", "-w", NULL);
  for (const char *const *flag = source->flags; *flag; flag++)
    if (g_str_has_prefix(*flag, "-f") || g_str_has_prefix(*flag, "-std=") || g_str_equal(*flag, "-ansi"))
      g_strv_builder_add(kept, *flag);
  return arena_adopt(source->arena, g_strv_builder_end(kept), (GDestroyNotify)g_strfreev);
}

static bool preprocess(const Source *source, const char *output, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "clang", "-E", "-P", "-w", "-xc", source->path, "-o", output, NULL);
  g_strv_builder_addv(builder, (const char **)source->flags);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  return tool_run((const char *const *)command, "clang", NULL, error);
}

bool source_expand(Source *source, Scratch *scratch, GError **error) {
  const char *path = scratch_path(scratch, "expansion.c");
  g_autoptr(GBytes) bytes = preprocess(source, path, error) ? file_map(path, error) : NULL;
  if (!bytes) return false;
  g_autoptr(Arena) arena = arena_new();
  CXTranslationUnit unit =
      libclang_parse(arena, &(ClangInput){.path = path, .flags = source_dialect(source)}, error);
  if (!unit) return false;
  Pairing pairing = {.next = source->root->first};
  CLANG(visitChildren)(CLANG(getTranslationUnitCursor)(unit), pair_node, &pairing);
  if (pairing.differs || pairing.next)
    return error_set(error, "the file reads differently once it is preprocessed");
  source->expansion =
      arena_adopt(source->arena, g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)), g_free);
  return true;
}

char *source_expanded_text(const Source *source, Span expanded) {
  return arena_printf(source->arena, "%.*s", (int)(expanded.end - expanded.start),
                      source->expansion + expanded.start);
}

Span syntax_expanded_statement(const Source *source, const Syntax *statement) {
  Span span = statement->expanded;
  if (!syntax_is_closed(statement)) span.end += (unsigned)strcspn(source->expansion + span.end, ";") + 1;
  return span;
}

bool syntax_operator_is(const Source *source, const Syntax *node, const char *spellings) {
  if (node->kind != CXCursor_BinaryOperator) return false;
  g_auto(GStrv) choices = g_strsplit(spellings, " ", -1);
  const Span gap = {node->first->expanded.end, node->last->expanded.start};
  return g_strv_contains((const char *const *)choices, g_strstrip(source_expanded_text(source, gap)));
}

static bool has_same_span(const Source *source, const Syntax *a, const Syntax *b) {
  const Span one = syntax_span(source, a), other = syntax_span(source, b);
  return one.start == other.start && one.end == other.end;
}

static bool overlaps(const Source *source, const Syntax *sibling, Span span) {
  return sibling && sibling->kind != CXCursor_NullStmt && sibling->kind != CXCursor_VarDecl &&
         syntax_span(source, sibling).start < span.end && span.start < syntax_span(source, sibling).end;
}

bool syntax_owns_text(const Source *source, const Syntax *node) {
  while (syntax_bare(node->parent) == syntax_bare(node) && has_same_span(source, node, node->parent))
    node = node->parent;
  const Span span = syntax_span(source, node);
  for (const Syntax *part = node; part->parent->parent; part = part->parent) {
    const Span whole = syntax_span(source, part->parent), expanded = part->parent->expanded;
    if (overlaps(source, part->previous, span) || overlaps(source, part->next, span) ||
        (whole.start == span.start && expanded.start != node->expanded.start) ||
        (whole.end == span.end && expanded.end != node->expanded.end))
      return false;
  }
  return true;
}
