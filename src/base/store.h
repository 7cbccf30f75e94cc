/* A folder of the answers to one command's jobs, which shards fill between them and a killed run resumes
 * from. It holds run.json, which says what was run, and N.json for each job that has ended. */
#pragma once
#include "base/error.h"
#include "base/workers.h"

/* A zeroed store keeps nothing, and runs every job. */
typedef struct {
  const char *folder;
  unsigned shard, shards;   /* from 1; both 0 for all the jobs */
  const char *const *words; /* NULL-terminated: the command, without what only changes its presentation */
} Store;

static inline bool store_is_partial(const Store *store) { return store->shards > 1; }

/* As workers_run, for this shard's jobs. `done` also gets the answers, which are objects, that the folder
 * already has. `inputs` are the paths of the files on which answers depend. False if the folder cannot be
 * written, or belongs to another command or other inputs. */
bool store_run(const Store *store, const Jobs *jobs, const GPtrArray *inputs, GError **error);

/* The command whose answers the folder holds; NULL, with an error, unless every job has ended. */
char **store_finished_command(const char *folder, GError **error);
