#pragma once
#include "analysis/loops/patch/patch.h"

/* edits.c: changes to one source. Where two overlap, the earlier in the file stands alone. */
typedef struct {
  const Source *source;
  GArray *changes;
} Edits;

Edits edits_new(const Source *source);
void edits_replace(Edits *edits, Span span, const char *text);

/* With its lines if it has them to itself, and a blank line that would be left over. */
void edits_remove(Edits *edits, Span span);
GString *edits_apply(Edits *edits);

/* The width of the blanks with which a line begins. */
unsigned columns_of(const char *indentation);

/* replace.c */
void edits_replace_loop(Edits *edits, const Loop *loop, const LoopSummary *summary);

/* tidy.c: removes what `original` reads and the edits' source does not. */
void edits_remove_unused(Edits *edits, const Source *original);
