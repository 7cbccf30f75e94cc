/* What a function needs of each pointer, as a ladder of ever larger shapes of buffer, and its ACSL. */
#pragma once
#include "analysis/infer/precondition.h"

typedef struct Need Need;

/* One that a clause can name. */
typedef struct {
  const char *text;
  const Type *target;
  Term source;        /* in the study at hand, as for a Quantity */
  const Need *holder; /* NULL, or the buffer at whose `offset` it lies, where no declaration says so */
  uint64_t offset;
} Pointer;

struct Need {
  Pointer pointer;      /* without its source */
  const char *elements; /* the pointer, cast to characters if it points to nothing with a size */
  GArray *shapes;
  size_t position; /* of the pointer among the inputs */
  size_t shape;
  uint64_t fixed_count;
  bool is_function, is_written, may_be_null;
  bool is_opaque;   /* an object whose layout the header hides */
  bool is_hopeless; /* no shape is large enough, so it has the first */
};

/* Adds it to `needs`, after those that hold it. */
Need *need_add(GPtrArray *needs, const Study *study, const Pointer *pointer, Arena *arena);

/* `offset` is that of the byte that it lacks, where that is the same on all inputs, and otherwise 0. */
void need_enlarge(Need *need, uint64_t offset);

bool need_has_fixed_size(const Need *need);
bool need_holds_pointer(const GPtrArray *needs, const Need *need);
Buffers needs_describe(const GPtrArray *needs, Arena *arena);

/* blame.c */
typedef struct {
  Pointer pointer; /* its text is NULL if there is no fault to blame, and lives as long as the study */
  bool is_write;
  uint64_t offset; /* as for need_enlarge */
} Culprit;

Need *need_for(const GPtrArray *needs, const char *pointer);
Culprit blame_by_trials(const GPtrArray *needs, const Study *study, Budget *budget);
Culprit blame_by_search(const GPtrArray *needs, const Study *study);
