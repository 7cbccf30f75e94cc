/* Checks many functions, each in a worker of its own. */
#pragma once
#include "analysis/check/checker.h"
#include "base/store.h"

typedef struct {
  const char *const *selectors; /* NULL-terminated; with none, every annotated function that the binary has */
  CheckRequest request;
  unsigned jobs;
  double seconds; /* for each function; 0 for no limit */
  uint64_t units;
  Store store;

  /* NULL, or more work on a result, in its worker. */
  void (*follow_up)(void *context, Subject *subject, const Function *function, json_t *result,
                    Budget *budget);

  /* NULL, or what to do with each function in place of checking it. Then no selector means every function
   * that the file declares. */
  json_t *(*analyse)(void *context, Subject *subject, const Function *function, Budget *budget,
                     GError **error);
  void *context;
} Batch;

/* Appends a result for each function of the shard, in order. */
bool check_batch(Subject *subject, const Batch *batch, json_t *results, GError **error);

/* Adds the paths of the files on which the subject's results depend. */
void subject_list_inputs(const Subject *subject, GPtrArray *paths);

/* How long a worker may run, should it fail to keep to such a budget; 0 for ever. */
double worker_patience(double seconds, uint64_t units);
