/* The statements that stand in place of one loop. */
#include "analysis/loops/patch/edits_private.h"
#include "analysis/loops/source/effects.h"
#include <string.h>

typedef struct {
  Edits *edits;
  const Source *source;
  const Loop *loop;
  LoopSummary summary; /* what is left to write */
  Layout layout;
  GPtrArray *lines;
  bool declares;
  bool keeps_assignment; /* from the head of a `for` */
  bool opens_block;      /* the declarations of an exit would stand bare */
} Replacement;

typedef enum { FIRST_NOTHING, FIRST_READS, FIRST_OVERWRITES } FirstUse;

static FirstUse first_use(const Replacement *replacement, const char *name) {
  const LoopSummary *summary = &replacement->summary;
  if (text_mentions(summary->guard, name)) return FIRST_READS;
  for (const Statement *statement = summary->statements; statement < summary->statements + summary->count;
       statement++) {
    if (text_mentions(statement->condition, name) ||
        text_mentions(statement->target ? statement->value : patch_exits(replacement->loop)[statement->exit],
                      name))
      return FIRST_READS;
    if (!g_strcmp0(statement->target, name))
      return summary->guard || statement->condition || statement->operation[0] != '=' ? FIRST_READS
                                                                                      : FIRST_OVERWRITES;
  }
  return FIRST_NOTHING;
}

/* Whether nothing between the assignment and the summary can see the value, and the summary has no use for
 * it. */
static bool is_dead(const Replacement *replacement, const Fact *fact) {
  const Loop *loop = replacement->loop;
  const Source *source = replacement->source;
  if (fact->kind != FACT_ASSIGNMENT ||
      !syntax_owns_text(source, fact->node->kind == CXCursor_VarDecl ? fact->node->last : fact->node))
    return false;
  const Variable *variable = &loop->variables[fact->target];
  const unsigned arrival = MAX(loop->span.start, loop->head.initialiser_span.end);
  const Span between = {syntax_span(source, fact->node).end, arrival};
  const Syntax *statement = fact->node->kind == CXCursor_VarDecl ? fact->node->parent : fact->node;
  if (!syntax_within(statement, loop->statement)) {
    if (statement->parent != loop->statement->parent) return false;
    for (statement = statement->next; statement != loop->statement; statement = statement->next)
      if (syntax_holds(statement, syntax_is_jump)) return false;
  }
  for (const Syntax *use = loop->origins[fact->target]->first_use; use; use = use->next_use)
    if (syntax_span(source, use).start >= between.start && syntax_span(source, use).start < between.end)
      return false;
  const FirstUse use = first_use(replacement, variable->name);
  return !variable_escapes(loop->origins[fact->target]) &&
         !variable_has_hidden_use(source, loop->origins[fact->target]) &&
         (use == FIRST_OVERWRITES || (use == FIRST_NOTHING && variable->is_written && !variable->is_live));
}

static const Fact *dead_fact_at(const Replacement *replacement, const Syntax *node) {
  const GArray *facts = replacement->loop->facts;
  for (const Fact *fact = &g_array_index(facts, Fact, 0); fact < &g_array_index(facts, Fact, facts->len);
       fact++)
    if (fact->node == node && is_dead(replacement, fact)) return fact;
  return NULL;
}

/* If the summary begins by assigning what the statement declares last, takes that statement's value from it.
 */
static const char *take_initial_value(Replacement *replacement, const Syntax *declaration) {
  const Fact *fact =
      declaration->kind == CXCursor_DeclStmt ? dead_fact_at(replacement, declaration->last) : NULL;
  LoopSummary *summary = &replacement->summary;
  if (!fact || g_strcmp0(summary->statements[0].target, replacement->loop->variables[fact->target].name))
    return NULL;
  const char *value = summary->statements[0].value;
  memmove(summary->statements, summary->statements + 1, --summary->count * sizeof *summary->statements);
  return value;
}

static void add_line(const Replacement *replacement, const char *line) {
  g_ptr_array_add(replacement->lines, (void *)line);
}

static bool is_kept_with_code(const Loop *loop, Span comment) {
  for (size_t i = 0; i < loop->exit_count; i++) {
    const Syntax *exit = loop->exits[i];
    const Span span = syntax_statement_span(loop->source, exit);
    const bool breaks = exit->kind == CXCursor_CompoundStmt && exit->last->kind == CXCursor_BreakStmt;
    if (span.start <= comment.start &&
        comment.end <= (breaks ? syntax_span(loop->source, exit->last).start : span.end))
      return true;
  }
  return false;
}

static void keep_comments(const Replacement *replacement) {
  const Source *source = replacement->source;
  const Span span = replacement->loop->span;
  for (unsigned i = source_token_at(source, span.start); i < source_token_at(source, span.end); i++) {
    if (source_token(source, i)->kind != CXToken_Comment) continue;
    const Span comment = source_token(source, i)->span;
    if (is_kept_with_code(replacement->loop, comment)) continue;
    g_autoptr(GString) text = g_string_new(g_strchomp(source_text(source, comment)));
    /* A note that the body is empty goes with the body. */
    if (g_regex_match_simple("^\\W*((do )?nothing|empty( body| loop)?|void)\\W*$", text->str,
                             G_REGEX_CASELESS | G_REGEX_RAW, 0))
      continue;
    g_string_replace(text,
                     arena_printf(source->arena, "%s%s", source_newline(source),
                                  source_indentation(source, comment.start)),
                     replacement->layout.newline, 0);
    add_line(replacement, arena_string(source->arena, text->str));
  }
}

static void keep_initialisers(Replacement *replacement) {
  const Source *source = replacement->source;
  g_autoptr(GPtrArray) steps = loop_initialisers(replacement->loop);
  for (size_t i = 0; i < steps->len; i++) {
    const Syntax *step = steps->pdata[i];
    Span span = syntax_span(source, step);
    const char *value = take_initial_value(replacement, step);
    replacement->declares |= step->kind == CXCursor_DeclStmt;
    if (step->kind == CXCursor_DeclStmt)
      span.end =
          value ? syntax_span(source, step->last->last).start : replacement->loop->head.initialiser_span.end;
    if (dead_fact_at(replacement, step)) continue;
    replacement->keeps_assignment |= step->kind != CXCursor_DeclStmt;
    add_line(replacement,
             arena_printf(source->arena, "%s%s;", source_text(source, span), value ? value : ""));
  }
}

/* A constant that initialises a variable does no harm, but an assignment or a call that is now idle goes. */
static void remove_dead_facts(Replacement *replacement) {
  const Loop *loop = replacement->loop;
  const Source *source = replacement->source;
  const Syntax *previous = loop->statement->previous, *merged = NULL;
  g_autoptr(GPtrArray) dead = g_ptr_array_new();
  for (size_t i = 0; i < loop->facts->len; i++) {
    const Syntax *node = g_array_index(loop->facts, Fact, i).node;
    if (!syntax_within(node, loop->statement) && dead_fact_at(replacement, node))
      g_ptr_array_add(dead, (void *)node);
  }
  if (previous && !replacement->lines->len &&
      source_is_blank(source, (Span){syntax_span(source, previous).end, loop->span.start})) {
    const char *value = take_initial_value(replacement, previous);
    if (value) edits_replace(replacement->edits, syntax_span(source, (merged = previous->last)->last), value);
  }
  for (size_t i = 0; i < dead->len; i++) {
    const Syntax *node = dead->pdata[i];
    if (node->kind != CXCursor_VarDecl) edits_remove(replacement->edits, syntax_statement_span(source, node));
    if (node->kind != CXCursor_VarDecl || node == merged) continue;
    const Span value = syntax_span(source, node->last);
    const unsigned equals = source_token_at(source, value.start) - 1;
    if (source_count_tokens(source, value, "strlen") && source_token_is(source, equals, "="))
      edits_replace(replacement->edits, (Span){source_token(source, equals - 1)->span.end, value.end}, "");
  }
}

/* The function's first statement shows the step of indentation, and its first block under a condition where
 * braces go. */
static Layout layout_of(const Loop *loop) {
  const Source *source = loop->source;
  const char *step = source_indentation(source, syntax_span(source, loop->function->last->first).start);
  Layout layout = {.newline = arena_printf(source->arena, "%s%s", source_newline(source),
                                           source_indentation(source, loop->span.start)),
                   .step = *step ? step : "  "};
  for (unsigned i = 1; i < source->tokens->len; i++) {
    const unsigned brace = source_token(source, i)->span.start,
                   before = source_token(source, i - 1)->span.start;
    if (!source_token_is(source, i, "{") || !source_token_is(source, i - 1, ")") ||
        !*source_indentation(source, brace))
      continue;
    if (source_line_start(source, brace) != source_line_start(source, before))
      layout.brace_break =
          columns_of(source_indentation(source, brace)) > columns_of(source_indentation(source, before))
              ? layout.step
              : "";
    break;
  }
  return layout;
}

/* Whether a declaration could not simply stand where the loop does. */
static bool needs_scope(const Replacement *replacement) {
  const Loop *loop = replacement->loop;
  const Source *source = replacement->source;
  const Syntax *initialiser = loop->head.initialiser, *previous = loop->statement->previous;
  if (loop->statement->parent->kind != CXCursor_CompoundStmt) return true;
  if (initialiser && initialiser->kind == CXCursor_DeclStmt) {
    for (const Syntax *variable = initialiser->first; variable; variable = variable->next) {
      const char *name = syntax_name(source, variable);
      if (source_count_tokens(source, syntax_span(source, loop->function), name) !=
          source_count_tokens(source, loop->span, name))
        return true;
    }
    return false;
  }
  /* Code that keeps its declarations ahead of its statements goes on doing so. */
  SYNTAX_EACH (node, loop->function)
    if (node->kind == CXCursor_DeclStmt && node->previous && node->previous->kind != CXCursor_DeclStmt)
      return false;
  return replacement->keeps_assignment || (previous && previous->kind != CXCursor_DeclStmt);
}

static bool needs_braces(const Replacement *replacement) {
  const LoopSummary *summary = &replacement->summary;
  const Syntax *holder = replacement->loop->statement->parent;
  while (syntax_is_label(holder)) holder = holder->parent;
  const bool is_single = !replacement->lines->len && summary->count == 1 && !summary->guard &&
                         !summary->statements[0].condition && summary->statements[0].target;
  return replacement->opens_block || (holder->kind != CXCursor_CompoundStmt && !is_single) ||
         (replacement->declares && needs_scope(replacement));
}

/* As the body of an `if`, an `else` or a loop, the block takes its place from the line of that keyword. */
static void replace_by_block(const Replacement *replacement, GString *body) {
  const Source *source = replacement->source;
  const Syntax *holder = replacement->loop->statement->parent;
  Span span = replacement->loop->span;
  Layout layout = replacement->layout;
  const unsigned previous = source_token_at(source, span.start) - 1;
  const bool is_else = source_token_is(source, previous, "else"),
             is_body =
                 holder->kind != CXCursor_CompoundStmt && (is_else || source_token_is(source, previous, ")"));
  if (is_body) {
    span.start = source_token(source, previous)->span.end;
    layout.newline =
        arena_printf(source->arena, "%s%s", source_newline(source),
                     source_indentation(source, is_else ? span.start : syntax_span(source, holder).start));
    g_string_replace(body, replacement->layout.newline, layout.newline, 0);
  }
  g_autoptr(GString) block = g_string_new(NULL);
  layout_block(&layout, body->str, is_body, block);
  edits_replace(replacement->edits, span, block->str);
}

static bool is_declaration(const Syntax *node) { return node->kind == CXCursor_DeclStmt; }

void edits_replace_loop(Edits *edits, const Loop *loop, const LoopSummary *summary) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  Replacement replacement = {edits, loop->source, loop,  *summary, layout_of(loop),
                             lines, false,        false, false};
  keep_comments(&replacement);
  keep_initialisers(&replacement);
  remove_dead_facts(&replacement);
  for (const Statement *statement = summary->statements;
       statement < summary->statements + summary->count && !summary->guard; statement++) {
    replacement.declares |= statement->type != NULL;
    replacement.opens_block |= !statement->target && !statement->condition &&
                               syntax_holds(loop->exits[statement->exit], is_declaration);
  }
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < lines->len; i++)
    g_string_append_printf(text, "%s%s", (const char *)lines->pdata[i],
                           i + 1 < lines->len || replacement.summary.count ? replacement.layout.newline : "");
  summary_write(&replacement.summary, &replacement.layout, patch_exits(loop), text);
  /* What follows on the loop's last line must not end up in a comment. */
  const char *last_line = strrchr(text->str, '\n') ? strrchr(text->str, '\n') : text->str;
  if (strstr(last_line, "//") && !needs_braces(&replacement) &&
      !source_is_blank(loop->source, (Span){loop->span.end, source_next_line(loop->source, loop->span.end)}))
    g_string_append(text, replacement.layout.newline);
  if (!text->len)
    edits_remove(edits, loop->span);
  else if (needs_braces(&replacement))
    replace_by_block(&replacement, text);
  else
    edits_replace(edits, loop->span, text->str);
}
