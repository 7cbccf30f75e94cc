#pragma once
#include "analysis/check/harness/harness.h"

/* source.c */

typedef struct {
  const Call *call;
  Arena *arena;
  GString *declarations, *body;
  GHashTable *records; /* from Type to its name in the program */
  unsigned names;
} Source;

Source source_begin(const Call *call);

/* Frees the source, and returns the comment, the headers, the declarations and the body as one text. */
char *source_finish(Source *source, const char *comment, const char *headers);

/* A declaration with a type that is passed as this one is. */
const char *source_declare(Source *source, const Type *type, const char *name);
const char *source_literal(Source *source, const char *text);

/* These declare the function that is checked, or a variable as an array of bytes, and return its name in the
 * program. */
const char *source_function(Source *source);
const char *source_variable(Source *source, const char *symbol);

/* scene.c: the memory, globals and callbacks of one call. */

/* Buffers that share pages. */
typedef struct {
  Extent extent;
  const char *name;
} Cluster;

typedef struct {
  Source *source;
  const Model *model;
  const Exploration *replay;
  GArray *buffers;  /* Extent */
  GArray *clusters; /* Cluster, the globals among them */
  const char *call; /* the expression that makes it */
} Scene;

/* Writes the statements that prepare the call. With `on_pages`, buffers keep their place within pages that
 * `pages(size)` gives; otherwise they are static. */
Scene scene_prepare(Source *source, const Model *model, const Exploration *replay, bool on_pages);

/* An expression for an address of the witness, or NULL if the program has no such place. */
const char *scene_address(const Scene *scene, uint64_t address);

/* Writes the call, and returns an expression that is true if it ends as the replay did. */
const char *scene_run(const Scene *scene);
