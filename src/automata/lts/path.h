/* Shortest paths in an explicit automaton. */
#pragma once
#include "automata/lts/lts.h"

/* A zeroed path is empty. */
typedef struct {
  Trace labels;
  Numbers states; /* one more than the labels */
} LtsPath;

void lts_path_clear(LtsPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LtsPath, lts_path_clear)

typedef struct {
  const Trace *word; /* what the path must spell, apart from labels outside `visible` */
  const Alphabet *visible;
  const bool *goal;  /* the states where it may end; NULL for all, and for ERROR */
  bool prefer_error; /* a path to ERROR, even one that spells only the start of the word, comes before all
                        others */
} PathRequest;

/* False if there is no such path, or if the effort stops. */
bool lts_find_path(const Lts *lts, const PathRequest *request, LtsPath *path, Effort *effort);

/* Sets `cycle` to the labels of a shortest cycle through `start`, which stays in its component, or empties
 * it. */
void lts_find_cycle(const Lts *lts, const LtsState *component, LtsState start, Trace *cycle);
