/* The output folder. Each file is written whole or not at all, and is named for its content or its cause, so
 * that jobs can share the folder and a later command can go on from it.
 *
 *   queue/ crashes/ hangs/   raw inputs
 *   details/NAME.*           the other parts of an input, and what is known of a finding
 *   subject.json             what is being explored */
#pragma once
#include "analysis/explore/sample.h"
#include "base/arena.h"

#define CORPUS_QUEUE "queue"
#define CORPUS_CRASHES "crashes"
#define CORPUS_HANGS "hangs"

/* Makes the folder, or checks that it is about the same subject. */
bool corpus_open(const char *folder, const ProgramUnderTest *subject, GError **error);

/* What corpus_open recorded. *directory receives the working directory of that command. */
bool corpus_read_subject(const char *folder, Arena *arena, ProgramUnderTest *subject, const char **directory,
                         GError **error);

/* The names on a shelf, such as CORPUS_QUEUE, in ascending order. */
GPtrArray *corpus_list(const char *folder, const char *shelf);

/* A name that depends on all of the sample. */
char *corpus_name(const Sample *sample);

bool corpus_save(const char *folder, const char *shelf, const char *name, const Sample *sample,
                 GError **error);
Sample *corpus_load(const char *folder, const char *shelf, const char *name, const SampleForm *form,
                    GError **error);

char *corpus_detail_path(const char *folder, const char *name, const char *extension);

/* Sets the members `input`, `args`, `environment`, `actions` and `screenshot` to the paths of those that
 * exist. */
void corpus_add_paths(json_t *finding, const char *folder, const char *shelf, const char *name,
                      const SampleForm *form);

/* The files that a list of files and folders names. */
GPtrArray *corpus_read_seeds(const char *const *paths, GError **error);
