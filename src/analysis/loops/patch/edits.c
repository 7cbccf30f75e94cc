#include "analysis/loops/patch/edits_private.h"
#include "base/containers.h"
#include <string.h>

typedef struct {
  Span span;
  const char *text;
} Change;

Edits edits_new(const Source *source) { return (Edits){source, arena_array(source->arena, sizeof(Change))}; }

void edits_replace(Edits *edits, Span span, const char *text) {
  g_array_append_vals(edits->changes, &(Change){span, arena_string(edits->source->arena, text)}, 1);
}

void edits_remove(Edits *edits, Span span) {
  const Source *source = edits->source;
  const Span lines = {source_line_start(source, span.start), source_next_line(source, span.end)};
  if (!source_is_blank(source, (Span){lines.start, span.start}) ||
      !source_is_blank(source, (Span){span.end, lines.end})) {
    edits_replace(edits, (Span){span.start, span.end + (unsigned)strspn(source->text + span.end, " \t")}, "");
    return;
  }
  const unsigned previous = source_token_at(source, lines.start);
  const bool follows_gap =
      !previous || source_token_is(source, previous - 1, "{") ||
      source_is_blank(source, (Span){source_line_start(source, lines.start - 1), lines.start});
  const Span following = {lines.end, source_next_line(source, lines.end)};
  edits_replace(
      edits,
      (Span){lines.start, follows_gap && source_is_blank(source, following) ? following.end : lines.end}, "");
}

static int compare_changes(const void *a, const void *b) {
  const unsigned first = ((const Change *)a)->span.start, second = ((const Change *)b)->span.start;
  return (first > second) - (first < second);
}

GString *edits_apply(Edits *edits) {
  const Source *source = edits->source;
  g_array_sort(edits->changes, compare_changes);
  GString *text = g_string_new(NULL);
  unsigned at = 0;
  for (size_t i = 0; i < edits->changes->len; i++) {
    const Change *change = &g_array_index(edits->changes, Change, i);
    if (change->span.start < at) continue;
    g_string_append_len(text, source->text + at, change->span.start - at);
    g_string_append(text, change->text);
    at = change->span.end;
  }
  return g_string_append_len(text, source->text + at, source->size - at);
}

unsigned columns_of(const char *indentation) {
  enum { TAB_STOP = 8 };
  unsigned columns = 0;
  for (; *indentation == ' ' || *indentation == '\t'; indentation++)
    columns += *indentation == '\t' ? TAB_STOP - columns % TAB_STOP : 1;
  return columns;
}
