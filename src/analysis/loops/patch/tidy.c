/* Removes the variables, tables and helpers that only the replaced loops had a use for. */
#include "analysis/loops/patch/edits_private.h"
#include "analysis/loops/source/effects.h"

/* The statement that does nothing but write through this reference, or NULL. */
static const Syntax *idle_write(const Source *source, const Syntax *use) {
  if (!names_variable(use) || !use_writes(use)) return NULL;
  const Syntax *statement = use->parent;
  const bool stands_alone = statement->parent->kind == CXCursor_CompoundStmt &&
                            statement->parent->parent->kind != CXCursor_StmtExpr;
  const unsigned first = source_token_at(source, syntax_span(source, statement).start);
  const bool is_from_macro =
      !source_token_is(source,
                       first + (statement->kind == CXCursor_UnaryOperator &&
                                source_token(source, first)->kind == CXToken_Punctuation),
                       syntax_name(source, use));
  return stands_alone && !is_from_macro && (statement->last == use || is_pure(source, statement->last))
             ? statement
             : NULL;
}

static bool is_needed(const Source *source, const Syntax *declaration) {
  for (const Syntax *use = declaration->first_use; use; use = use->next_use)
    if (!idle_write(source, use)) return true;
  return false;
}

static const Syntax *top_of(const Source *source, const Syntax *node) {
  while (node->parent != source->root) node = node->parent;
  return node;
}

/* The same in both versions of the file. NULL for what other files may use. */
static const char *identify(const Source *source, const Syntax *node) {
  if ((node->kind != CXCursor_VarDecl && node->kind != CXCursor_FunctionDecl) ||
      CLANG(getCursorLinkage)(node->cursor) == CXLinkage_External)
    return NULL;
  return node->declaration == node
             ? arena_printf(source->arena, "%s %s", syntax_name(source, top_of(source, node)),
                            syntax_name(source, node))
             : NULL;
}

static Span declaration_span(const Source *source, const Syntax *declaration) {
  const Syntax *statement =
      declaration->parent->kind == CXCursor_DeclStmt ? declaration->parent : declaration;
  Span span = syntax_statement_span(source, statement);
  if (statement == declaration) span.start = source_comment_start(source, span.start);
  const Token *next = source_token(source, source_token_at(source, span.end));
  if (next->kind == CXToken_Comment && source_line_start(source, next->span.start) <= span.end)
    span.end = next->span.end;
  return span;
}

static bool shares_statement(const Source *source, const Syntax *declaration, const Syntax *other) {
  return other && other->kind == CXCursor_VarDecl &&
         syntax_span(source, other).start == syntax_span(source, declaration).start;
}

static void remove_declaration(Edits *edits, const Syntax *declaration) {
  const Source *source = edits->source;
  const Span span = syntax_span(source, declaration);
  const bool is_local = declaration->parent->kind == CXCursor_DeclStmt;
  const Syntax *previous = declaration->previous, *next = declaration->next;
  if (previous && previous->kind == CXCursor_VarDecl &&
      (is_local || shares_statement(source, declaration, previous))) {
    edits_replace(edits, (Span){syntax_span(source, previous).end, span.end}, "");
  } else if (next && (is_local || shares_statement(source, declaration, next))) {
    unsigned offset;
    CLANG(getExpansionLocation)(CLANG(getCursorLocation)(declaration->cursor), NULL, NULL, NULL, &offset);
    unsigned first = source_token_at(source, offset);
    while (source_token_is(source, first - 1, "*") ||
           (source_token_is(source, first - 1, "const") && source_token_is(source, first - 2, "*")))
      first--;
    edits_replace(edits,
                  (Span){source_token(source, first)->span.start,
                         source_token(source, source_token_at(source, span.end) + 1)->span.start},
                  "");
  } else {
    edits_remove(edits, declaration_span(source, declaration));
  }
}

static bool is_within(Span span, unsigned offset) { return span.start <= offset && offset < span.end; }

/* Removes all that names it, or nothing if the name also stands where the compiler did not look, as under
 * another `#if`. */
static bool remove_everywhere(Edits *edits, const Syntax *declaration) {
  const Source *source = edits->source;
  const Span file = {0, source->size};
  const Span scope = declaration->parent == source->root
                         ? file
                         : (Span){syntax_span(source, declaration->parent).start,
                                  syntax_span(source, declaration->parent->parent).end};
  const char *name = syntax_name(source, declaration);
  Edits removal = edits_new(source);
  unsigned accounted = 1;
  remove_declaration(&removal, declaration);
  for (const Syntax *use = declaration->first_use; use; use = use->next_use, accounted++)
    edits_remove(&removal, syntax_statement_span(source, idle_write(source, use)));
  for (const Syntax *other = source->root->first; other; other = other->next) {
    if (other == declaration || other->declaration != declaration || !syntax_in_main_file(other)) continue;
    remove_declaration(&removal, other);
    accounted++;
  }
  for (unsigned i = source_token_at(source, scope.start); i < source_token_at(source, scope.end); i++) {
    if (!source_token_is(source, i, name) ||
        is_within(syntax_span(source, declaration), source_token(source, i)->span.start))
      continue;
    const Span directive = source_directive_at(source, source_token(source, i)->span.start);
    const unsigned hash = source_token_at(source, directive.start);
    const bool is_idle_macro =
        directive.end && source_token_is(source, hash + 1, "define") &&
        source_count_tokens(source, file, source_text(source, source_token(source, hash + 2)->span)) == 1;
    if (is_idle_macro) edits_replace(&removal, directive, "");
    accounted += is_idle_macro || source_token_is(source, i - 1, "->") || source_token_is(source, i - 1, ".");
  }
  if (accounted != source_count_tokens(source, scope, name)) return false;
  g_array_append_vals(edits->changes, removal.changes->data, removal.changes->len);
  return true;
}

static bool can_go(const Source *source, const Syntax *declaration) {
  const Syntax *value = variable_initialiser(declaration);
  const bool is_in_block =
      declaration->parent == source->root || declaration->parent->parent->kind == CXCursor_CompoundStmt;
  return is_in_block && !is_needed(source, declaration) && (!value || is_pure(source, value)) &&
         !CLANG(Cursor_hasAttrs)(declaration->cursor);
}

void edits_remove_unused(Edits *edits, const Source *original) {
  g_autoptr(GHashTable) was_needed = g_hash_table_new(g_str_hash, g_str_equal);
  for (const Syntax *top = original->root->first; top; top = top->next) {
    if (!syntax_in_main_file(top)) continue;
    SYNTAX_EACH (node, top)
      if (identify(original, node) && is_needed(original, node))
        g_hash_table_add(was_needed, (void *)identify(original, node));
  }
  const Source *source = edits->source;
  for (const Syntax *top = source->root->first; top; top = top->next) {
    if (!syntax_in_main_file(top)) continue;
    /* Two removals from one declaration would overlap, so the second waits for the next round. */
    const Syntax *changed = NULL;
    SYNTAX_EACH (node, top)
      if (identify(source, node) && node->parent != changed &&
          g_hash_table_contains(was_needed, identify(source, node)) && can_go(source, node) &&
          remove_everywhere(edits, node))
        changed = node->parent;
  }
}
