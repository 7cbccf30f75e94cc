/* Strongly connected components. */
#pragma once
#include "automata/lts/lts.h"

typedef enum { FOLLOW_ALL_EDGES, FOLLOW_SILENT_EDGES } Follow;

/* Numbers each state's component, so that no followed edge leads to a higher number. Returns their count. */
uint32_t lts_components(const Lts *lts, Follow follow, LtsState *component);
