/* One job's search: it runs samples, keeps those that reach something new, and makes more from them. */
#pragma once
#include "analysis/explore/runner.h"

/* In memory that all jobs and their parent share. */
typedef struct {
  _Atomic bool stop;
  _Atomic uint64_t runs, traced_runs, solved, blocks, queued, crashes, hangs;
} Tally;

/* Takes *runner, which it may replace. Answers with `blocks`, as edges_blocks gives them, `unsupported`, from
 * messages to counts of runs, and `error` if the job could not go on. */
json_t *campaign_run(const ExploreOptions *options, Rig *rig, Runner **runner, const GPtrArray *seeds,
                     Tally *tally, unsigned job);
