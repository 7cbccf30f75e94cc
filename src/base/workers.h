/* Jobs in forked processes, so that each starts from the parent's state and a crash costs only that job. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

typedef struct {
  size_t count;
  unsigned parallel;
  double kill_after;         /* seconds for each job; 0 for never */
  bool first_shows_progress; /* job 0 has the status line; otherwise the parent has */
  void *context;

  /* Runs in the child. */
  json_t *(*work)(void *context, size_t job);

  /* Runs in the parent as each job ends, and takes `answer`. If that is NULL, `failure` says what happened.
   * Returning false kills the jobs that are running and skips the rest. */
  bool (*done)(void *context, size_t job, json_t *answer, const char *failure);

  /* NULL, or runs in the parent about ten times a second. */
  void (*tick)(void *context);
} Jobs;

void workers_run(const Jobs *jobs);
