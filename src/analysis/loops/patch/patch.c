#include "analysis/loops/patch/edits_private.h"
#include <string.h>

enum { MOST_TIDYINGS = 8 };

static bool is_taken(const Loop *loop, const char *name) {
  const Source *source = loop->source;
  bool is_named = source_count_tokens(source, syntax_span(source, loop->function), name);
  SYNTAX_EACH (node, loop->function)
    is_named |= node->declaration && g_str_equal(syntax_name(source, node), name);
  for (const Syntax *node = loop->function; node; node = node->previous)
    is_named |= node->kind != CXCursor_FunctionDecl && node->declaration &&
                g_str_equal(syntax_name(source, node), name);
  return is_named;
}

static const char *free_name(const Loop *loop, const char *stem, unsigned earlier) {
  for (unsigned number = 1;; number++) {
    const char *name = number == 1 ? stem : arena_printf(loop->source->arena, "%s%u", stem, number);
    if (!is_taken(loop, name) && !earlier--) return name;
  }
}

static const char *outdented(Arena *arena, const char *text, const char *indentation) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_autoptr(GString) joined = g_string_new(lines[0]);
  for (size_t i = 1; lines[0] && lines[i]; i++) {
    const char *body = lines[i] + strspn(lines[i], " \t");
    const int deeper = (int)columns_of(lines[i]) - (int)columns_of(indentation);
    if (g_str_has_prefix(lines[i], indentation))
      g_string_append_printf(joined, "\n%s", lines[i] + strlen(indentation));
    else
      g_string_append_printf(joined, "\n%*s%s", MAX(deeper, 0), "", body);
  }
  return arena_string(arena, joined->str);
}

SummaryRequest patch_conventions(const Loop *loop, unsigned earlier) {
  const Source *source = loop->source;
  const Span function = syntax_span(source, loop->function);
  int spaced = 0;
  for (unsigned i = source_token_at(source, function.start); i < source_token_at(source, function.end); i++)
    if (source_token(source, i)->kind == CXToken_Identifier && source_token_is(source, i + 1, "("))
      spaced += source_token(source, i)->span.end == source_token(source, i + 1)->span.start ? -1 : 1;
  return (SummaryRequest){.gap = spaced > 0 ? " " : "",
                          .names_truths = source_count_tokens(source, function, "true") ||
                                          source_count_tokens(source, function, "false"),
                          .spare_pointer = free_name(loop, "match", earlier),
                          .spare_length = free_name(loop, "span", earlier)};
}

/* The lines of a statement, or of those within a block but for its `break`, with the first one's indentation
 * taken off. */
static const char *exit_text(const Source *source, const Syntax *exit) {
  if (!syntax_owns_text(source, exit))
    return source_expanded_text(source, syntax_expanded_statement(source, exit));
  Span span = syntax_statement_span(source, exit);
  if (exit->kind == CXCursor_CompoundStmt) {
    span.start = source_token(source, source_token_at(source, span.start) + 1)->span.start;
    span.end = exit->last->kind == CXCursor_BreakStmt ? syntax_span(source, exit->last).start : span.end - 1;
    span.end = MAX(span.start, span.end);
  }
  g_autoptr(GString) text = g_string_new(g_strchomp(source_text(source, span)));
  g_string_replace(text, "\r\n", "\n", 0);
  const Syntax *second = exit->kind == CXCursor_CompoundStmt ? exit->first->next : NULL;
  if (second && second->kind != CXCursor_BreakStmt && !strchr(text->str, '\n'))
    return arena_printf(source->arena, "{ %s }", text->str);
  return outdented(source->arena, text->str, source_indentation(source, span.start));
}

const char *const *patch_exits(const Loop *loop) {
  const char **exits = ARENA_NEW(loop->source->arena, const char *, MOST_EXITS);
  for (size_t i = 0; i < loop->exit_count; i++) exits[i] = exit_text(loop->source, loop->exits[i]);
  return exits;
}

static bool sees_string_header(const Loop *loop) {
  for (const Syntax *node = loop->function->previous; node; node = node->previous)
    if (node->kind == CXCursor_FunctionDecl && g_str_equal(syntax_name(loop->source, node), "strcspn"))
      return true;
  return false;
}

/* After the last unconditional #include ahead of the code, preferring one of a system header; or else just
 * ahead of the code. */
static void include_string_header(Edits *edits) {
  const Source *source = edits->source;
  const Syntax *first = source->root->first;
  while (!syntax_in_main_file(first)) first = first->next;
  const unsigned code = syntax_span(source, first).start;
  unsigned after_any = 0, after_system = 0, outermost = 0;
  int depth = 0;
  for (unsigned i = 0; i < source_token_at(source, code); i++) {
    const Span directive = source_token_is(source, i, "#")
                               ? source_directive_at(source, source_token(source, i)->span.start)
                               : (Span){0};
    if (!directive.end) continue;
    if (!depth) outermost = directive.start;
    depth += g_str_has_prefix(source->text + source_token(source, i + 1)->span.start, "if") -
             source_token_is(source, i + 1, "endif");
    if (depth || !source_token_is(source, i + 1, "include")) continue;
    after_any = source_line_start(
                    source, source_token(source, source_token_at(source, directive.end) - 1)->span.end) <
                        directive.end
                    ? directive.end
                    : after_any;
    if (source_token_is(source, i + 2, "<")) after_system = after_any;
  }
  const unsigned after = after_system ? after_system : after_any,
                 at = after   ? after
                      : depth ? outermost
                              : source_line_start(source, source_comment_start(source, code));
  const char *newline = source_newline(source);
  edits_replace(edits, (Span){at, at},
                arena_printf(source->arena, "#include <string.h>%s%s", newline, after ? "" : newline));
}

GString *patch_apply(const Source *source, const Extract *extracts, size_t count, GError **error) {
  Edits edits = edits_new(source);
  if (!sees_string_header(extracts->loop)) include_string_header(&edits);
  for (size_t i = 0; i < count; i++) edits_replace_loop(&edits, extracts[i].loop, extracts[i].summary);
  g_autoptr(GString) text = edits_apply(&edits);
  for (unsigned round = 0;; round++) {
    g_autoptr(Arena) arena = arena_new();
    const Source *patched = source_parse(arena, source->path, source->flags, text, error);
    if (!patched) return NULL;
    Edits tidying = edits_new(patched);
    edits_remove_unused(&tidying, source);
    if (!tidying.changes->len || round == MOST_TIDYINGS) return g_steal_pointer(&text);
    g_string_free(text, true);
    text = edits_apply(&tidying);
  }
}
