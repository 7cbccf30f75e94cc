/* Coverage: which blocks have run, which followed which and about how often, and the calls that are open. */
#pragma once
#include "binary/linux/modules.h"
#include <jansson.h>

enum { EDGE_SLOTS = 1 << 18, CALL_DEPTH = 256 };

/* The code of one module whose coverage counts. */
typedef struct {
  uint64_t start, size;
  uint16_t *block_sizes; /* at each offset where a block that has run begins */
} Territory;

/* For each slot, a bit for each class of counts that its edge has had in one run. */
typedef struct {
  uint8_t classes[EDGE_SLOTS];
} KnownEdges;

typedef struct {
  GArray *territories;
  size_t block_count;

  /* The present run. */
  uint8_t counts[EDGE_SLOTS];
  uint32_t touched[EDGE_SLOTS];
  size_t touched_count;
  uint64_t previous;            /* the latest counted block */
  const Block *block;           /* the latest of any module */
  uint64_t returns[CALL_DEPTH]; /* a ring of the innermost return addresses */
  size_t depth;

  /* Of the counted blocks since `outer_depth` was set to SIZE_MAX, the lowest in the outermost call. */
  uint64_t outer_block;
  size_t outer_depth;
} Edges;

Edges *edges_new(void);
void edges_free(Edges *edges);
void edges_cover(Edges *edges, const Module *module);
bool edges_covers(const Edges *edges, uint64_t address);

void edges_begin_run(Edges *edges);
void edges_enter(Edges *edges, const Block *block);

/* Brings the open calls up to date at an address whose block is not going to run. */
void edges_arrive(Edges *edges, uint64_t address);

/* A return address of the present run, counted from the innermost; 0 past the last. */
uint64_t edges_caller(const Edges *edges, size_t position);

/* What the present run has that is not known. Unless `learn` is false, it becomes known. */
typedef enum { NOVELTY_NONE, NOVELTY_COUNT, NOVELTY_EDGE } Novelty;
Novelty edges_novelty(const Edges *edges, KnownEdges *known, bool learn);

size_t edges_count_unknown(const Edges *edges, const KnownEdges *known);

/* Whether any known run went from the present block to this address. */
bool edges_lead_to(const Edges *edges, const KnownEdges *known, uint64_t address);

/* The blocks that have run, as pairs of an address and a size; and their addition to another's. */
json_t *edges_blocks(const Edges *edges);
void edges_add_blocks(Edges *edges, const json_t *blocks);

/* Line coverage in lcov's format; NULL if no covered module has DWARF. */
char *edges_lcov(const Edges *edges, const GPtrArray *modules);
