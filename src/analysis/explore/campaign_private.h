#pragma once
#include "analysis/explore/campaign.h"

typedef struct {
  Sample *sample;
  uint64_t instructions;
  size_t new_blocks; /* that it was the first to reach */
  Novelty novelty;
  unsigned mutations; /* rounds of them */
  unsigned traces;
  bool wants_more;
} Entry;

typedef struct {
  const ExploreOptions *options;
  Rig *rig;
  Runner *runner;
  Tally *tally;
  Budget budget;
  GRand *random;
  GError *error;

  GPtrArray *queue;                         /* Entries */
  GHashTable *names;                        /* of what is in the queue's folder, and of findings */
  KnownEdges *slow;                         /* of runs that outlasted their patience */
  uint64_t longest_run, queue_instructions; /* of the queue's runs: the most, and the sum */
  uint64_t discoveries;                     /* entries with a new edge */
  json_t *unsupported;

  GQueue frontier;   /* Samples that took a new way through code that coverage does not tell apart */
  GQueue worded;     /* the same, where that came of a word that the program looks for */
  GHashTable *tried; /* keys of the ways that runs have taken or the solver was asked for */
  GPtrArray *words;  /* GBytes */
} Campaign;

bool campaign_is_over(const Campaign *campaign);

/* How long a run may take before it is suspected of hanging. */
uint64_t campaign_patience(const Campaign *campaign);

/* Runs the sample, and files it if it is of interest. Returns whether it ran to its end and is not. */
bool campaign_try(Campaign *campaign, Sample *sample, unsigned new_gestures);

Entry *campaign_random_entry(const Campaign *campaign);

/* Traces one sample and tries what it leads to. */
void campaign_solve(Campaign *campaign);
