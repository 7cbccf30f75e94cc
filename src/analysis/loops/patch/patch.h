/* Summaries in place of their loops, as a diff in the file's own style. */
#pragma once
#include "analysis/loops/source/harness.h"

/* How the code around the loop writes a call, and which names it leaves free, once `earlier` summaries in the
 * same block have taken theirs. */
SummaryRequest patch_conventions(const Loop *loop, unsigned earlier);

/* The text of each exit. It lives as long as the source. */
const char *const *patch_exits(const Loop *loop);

/* obstacles.c: NULL, or why the loop must stay although its summary is right. */
const char *patch_obstacle(const Loop *loop, const LoopSummary *summary);

/* The file's text with these loops, which are in order, replaced. It fails if that does not compile. */
GString *patch_apply(const Source *source, const Extract *extracts, size_t count, GError **error);
