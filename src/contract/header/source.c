/* Finds the annotations in a header's text. */
#include "contract/header/private.h"
#include <stdlib.h>
#include <string.h>

#define PRAGMA_TAG "proviso annotation "

/* Quoting twice keeps a backslash that a macro brings from being read as an escape. */
const char *const PRAGMA_FLAGS[] = {"-D__proviso_quote(...)=#__VA_ARGS__",
                                    "-D__proviso_text(...)=__proviso_quote(__VA_ARGS__)", NULL};

char *pragma_write(size_t number, const char *marked) {
  GString *pragmas = g_string_new("");
  g_auto(GStrv) lines = g_strsplit(*marked ? marked : " ", "\n", -1);
  for (char **line = lines; *line; line++) {
    if (**line == '#') {
      g_string_append_printf(pragmas, "\n%s\n", *line);
      continue;
    }
    g_string_append_printf(pragmas,
                           " _Pragma(\"GCC error \\\"" PRAGMA_TAG "%zu%c\\\" __proviso_text(__proviso_text(",
                           number, line == lines ? ':' : '+');
    for (const char *at = *line; *at; at++) {
      if (*at == '"' || *at == '\\') g_string_append_c(pragmas, '\\');
      g_string_append_c(pragmas, *at);
    }
    g_string_append(pragmas, "))\") ");
  }
  return g_string_free(pragmas, false);
}

Report pragma_read(Arena *arena, const char *diagnostic) {
  if (!g_str_has_prefix(diagnostic, PRAGMA_TAG)) return (Report){0};
  char *in;
  Report report = {.number = strtoul(diagnostic + strlen(PRAGMA_TAG), &in, 10)};
  report.continues = *in == '+';
  if (!*in++ || *in++ != '"') return (Report){0};
  char *out = arena_allocate(arena, strlen(in) + 1);
  for (report.text = out; *in && in[1]; *out++ = *in++)
    if (*in == '\\' && (in[1] == '\\' || in[1] == '"')) in++;
  return report;
}

typedef struct {
  Arena *arena;
  Source *source;
  GPtrArray *all;
  GString *rewritten;
  const char *copied;  /* the text before this is in `rewritten` */
  const char *counted; /* and `place` is that of this */
  Place place;
  unsigned added_lines;
  const char *directive; /* the # of the one that is being scanned, or NULL */
} Scanner;

static const char *line_end(const char *at) {
  for (; *at && *at != '\n'; at++)
    if (*at == '\\' && at[1] == '\n') at++;
  return at;
}

/* A run of //@ lines is one annotation. */
static const char *line_comments_end(const char *at) {
  for (at = line_end(at); *at && g_str_has_prefix(at + strspn(at, " \t\n"), "//@");) {
    const char *next = at + strspn(at, " \t\n");
    if (next[3] == '{' || next[3] == '}') break;
    at = line_end(next);
  }
  return at;
}

/* Doxygen's groups and Splint's hints also open with an @. They follow it at once, and hold no semicolon. */
static bool is_acsl(const char *body, const char *end, const Token *tokens) {
  if (tokens->kind == TOKEN_END || *body == '{' || *body == '}') return false;
  return tokens->source != body || memchr(body, ';', (size_t)(end - body)) || acsl_opens_clause(tokens->text);
}

static void add_annotation(Scanner *scanner, const char *comment, const char *end) {
  const char *body = comment + strlen("/*@");
  scanner->place = place_after(scanner->place, scanner->counted, (size_t)(body - scanner->counted));
  scanner->counted = body;
  const Token *tokens =
      acsl_tokens(scanner->arena, body, (size_t)(end - body), scanner->place, comment[1] == '/');
  if (!is_acsl(body, end, tokens)) return;
  /* A directive cannot hold a pragma. One on a line before it tells whether it is compiled. */
  const char *position = scanner->directive ? scanner->directive : comment;
  g_autofree char *marked = scanner->directive ? NULL : acsl_mark(tokens, NULL);
  g_autofree char *bare = pragma_write(scanner->all->len, marked ? marked : "");
  g_autofree char *pragma = g_strconcat(bare, scanner->directive ? "\n" : "", NULL);
  g_string_append_len(scanner->rewritten, scanner->copied, position - scanner->copied);
  scanner->copied = position;
  Annotation *annotation = ARENA_NEW(scanner->arena, Annotation, 1);
  *annotation = (Annotation){.source = scanner->source,
                             .offset = (unsigned)(position - scanner->source->text),
                             .copy_start = (unsigned)scanner->rewritten->len,
                             .line = scanner->place.line,
                             .written = tokens,
                             .is_in_directive = scanner->directive != NULL,
                             .is_copied = marked != NULL};
  annotation->copy_end = (unsigned)g_string_append(scanner->rewritten, pragma)->len;
  for (const char *at = pragma; *at; at++) scanner->added_lines += *at == '\n';
  annotation->added_lines = scanner->added_lines;
  g_ptr_array_add(scanner->source->annotations, annotation);
  g_ptr_array_add(scanner->all, annotation);
}

/* Returns the comment's end. */
static const char *scan_comment(Scanner *scanner, const char *comment) {
  const bool is_annotation = comment[2] == '@';
  if (comment[1] == '/') {
    const char *end = is_annotation && !scanner->directive && comment[3] != '{' && comment[3] != '}'
                          ? line_comments_end(comment)
                          : line_end(comment);
    if (is_annotation) add_annotation(scanner, comment, end);
    return end;
  }
  const char *end = strstr(comment + 2, "*/");
  if (end && is_annotation) add_annotation(scanner, comment, end);
  return end ? end + 2 : strchr(comment, 0);
}

static const char *literal_end(const char *quote) {
  const char *at = quote + 1;
  for (; *at && *at != '\n' && *at != *quote; at++)
    if (*at == '\\' && at[1]) at++;
  return at + (*at == *quote);
}

Source *source_new(Arena *arena, const char *path, const char *text, GPtrArray *all) {
  Source *source = ARENA_NEW(arena, Source, 1);
  *source = (Source){.path = path,
                     .text = text,
                     .line_starts = arena_array(arena, sizeof(unsigned)),
                     .annotations = arena_list(arena)};
  for (unsigned offset = 0; !offset || text[offset - 1]; offset++)
    if (!offset || text[offset - 1] == '\n') g_array_append_val(source->line_starts, offset);
  Scanner scanner = {arena, source, all, g_string_new(""), text, text, {path, 1, 1}, 0, NULL};
  for (const char *at = text; *at;) {
    if (*at == '#' && !scanner.directive) scanner.directive = at;
    if (*at == '\n') scanner.directive = NULL;
    if (*at == '/' && (at[1] == '*' || at[1] == '/'))
      at = scan_comment(&scanner, at);
    else if (*at == '"' || *at == '\'')
      at = literal_end(at);
    else
      at += *at == '\\' && at[1] ? 2 : 1;
  }
  source->rewritten =
      arena_adopt(arena, g_string_free(g_string_append(scanner.rewritten, scanner.copied), false), g_free);
  return source;
}

unsigned source_column(const Source *source, unsigned offset) {
  const unsigned *starts = (const unsigned *)source->line_starts->data;
  size_t low = 0, high = source->line_starts->len;
  while (low + 1 < high) {
    const size_t middle = (low + high) / 2;
    *(starts[middle] <= offset ? &low : &high) = middle;
  }
  return offset - starts[low] + 1;
}

unsigned source_offset(const Source *source, unsigned rewritten_offset, unsigned *line) {
  size_t low = 0, high = source->annotations->len;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (((const Annotation *)source->annotations->pdata[middle])->copy_start <= rewritten_offset)
      low = middle + 1;
    else
      high = middle;
  }
  if (!low) return rewritten_offset;
  const Annotation *before = source->annotations->pdata[low - 1];
  *line = MAX(*line - MIN(*line, before->added_lines), before->line);
  return before->offset + (MAX(rewritten_offset, before->copy_end) - before->copy_end);
}
