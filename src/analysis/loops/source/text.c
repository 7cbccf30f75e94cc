/* The lines and tokens of a source. */
#include "analysis/loops/source/syntax.h"
#include <string.h>

char *source_text(const Source *source, Span span) {
  char *text = arena_allocate(source->arena, span.end - span.start + 1);
  return memcpy(text, source->text + span.start, span.end - span.start);
}

unsigned source_line_start(const Source *source, unsigned offset) {
  const char *newline = memrchr(source->text, '\n', offset);
  if (newline) return (unsigned)(newline + 1 - source->text);
  return g_str_has_prefix(source->text, "\xef\xbb\xbf") ? 3 : 0;
}

char *source_indentation(const Source *source, unsigned offset) {
  const unsigned start = source_line_start(source, offset);
  return source_text(source, (Span){start, start + (unsigned)strspn(source->text + start, " \t")});
}

unsigned source_token_at(const Source *source, unsigned offset) {
  unsigned low = 0, high = source->tokens->len;
  while (low < high) {
    const unsigned middle = (low + high) / 2;
    if (source_token(source, middle)->span.start < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool source_token_is(const Source *source, unsigned position, const char *spelling) {
  if (position >= source->tokens->len) return false;
  const Span span = source_token(source, position)->span;
  return span.end - span.start == strlen(spelling) && g_str_has_prefix(source->text + span.start, spelling);
}

unsigned source_count_tokens(const Source *source, Span span, const char *spelling) {
  unsigned count = 0;
  for (unsigned i = source_token_at(source, span.start), end = source_token_at(source, span.end); i < end;
       i++)
    count += source_token_is(source, i, spelling);
  return count;
}

bool source_is_blank(const Source *source, Span span) {
  return span.start + strspn(source->text + span.start, " \t\r\n") >= span.end;
}

const char *source_newline(const Source *source) {
  const char *first = strchr(source->text, '\n');
  return first && first > source->text && first[-1] == '\r' ? "\r\n" : "\n";
}

unsigned source_next_line(const Source *source, unsigned offset) {
  return MIN(source->size, offset + (unsigned)strcspn(source->text + offset, "\n") + 1);
}

static bool is_continued(const Source *source, unsigned next_line_start) {
  const unsigned length = (unsigned)strlen(source_newline(source)) + 1;
  return next_line_start >= length && source->text[next_line_start - length] == '\\';
}

Span source_directive_at(const Source *source, unsigned offset) {
  Span span = {source_line_start(source, offset), source_next_line(source, offset)};
  while (is_continued(source, span.start)) span.start = source_line_start(source, span.start - 1);
  while (span.end < source->size && is_continued(source, span.end))
    span.end = source_next_line(source, span.end);
  return source_token_is(source, source_token_at(source, span.start), "#") ? span : (Span){0};
}

unsigned source_comment_start(const Source *source, unsigned declaration) {
  for (unsigned position = source_token_at(source, declaration); position--;) {
    const Token *token = source_token(source, position);
    const bool stands_alone =
        source_is_blank(source, (Span){source_line_start(source, token->span.start), token->span.start});
    if (token->kind != CXToken_Comment || !position || !stands_alone ||
        source_next_line(source, token->span.end) < source_line_start(source, declaration))
      break;
    declaration = token->span.start;
  }
  return declaration;
}
