/* Reads Aldebaran's .aut format: a header `des (INITIAL, TRANSITIONS, STATES)`, and a line
 * `(FROM, "LABEL", TO)` for each transition. */
#pragma once
#include "automata/lts/lts.h"
#include "base/arena.h"
#include "base/error.h"

/* Targets stay text here, because the probabilistic format has distributions in their place. */
typedef struct {
  Place place;
  LtsState source;
  Label label; /* tau is the silent step, and so is i without quotes */
  const char *target;
} AutLine;

typedef struct {
  AutLine header; /* its target is the initial state */
  const AutLine *lines;
  size_t count;
  uint32_t states;
} AutFile;

const AutFile *aut_file_read(Arena *arena, const char *path, Labels *labels, GError **error);

/* Reads a state's number, which must be in the file's range. */
bool aut_file_state(const AutFile *file, const char *text, Place place, LtsState *state, GError **error);

/* The reachable part. A state with a loop labelled ERROR is the error state. */
Lts *lts_read_aut(const char *path, Labels *labels, GError **error);
