/* The files that this run has read. An audit lists them, and no output may replace one. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* file_map does this for every file that it reads. */
void inputs_add(const char *path);

/* For a file that clang or a worker has read: it is guarded, but not listed. */
void inputs_guard(const char *path);

/* Those that were added, in order, each once. */
GPtrArray *inputs_listed(void);

/* How many are known, listed or not, and the path of each. New ones come last. */
size_t inputs_count(void);
const char *inputs_path(size_t position);

/* JSON holds only UTF-8, and a path need not be. This gives back the path that `shown` was made from. */
const char *inputs_original_path(const char *shown);

/* Is this one of them, by whatever name or link? */
bool inputs_include(const char *path);

/* Do both paths lead to one file, which exists? */
bool is_same_file(const char *one, const char *other);
