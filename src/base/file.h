/* Whole files, with errors that name them. */
#pragma once
#include "base/error.h"
#include <jansson.h>

enum { TEXT_FILE_LIMIT = 256 << 20 };

/* A regular file, mapped read-only. */
GBytes *file_map(const char *path, GError **error);

/* A text file as UTF-8 without a byte-order mark, with LF line ends. Bytes that are not UTF-8 become U+FFFD.
 */
char *file_read_text(const char *path, GError **error);

/* A text file that holds a JSON object or array, in which no key may be repeated. */
json_t *file_read_json(const char *path, GError **error);

/* The path from the current folder if the file is below that, and otherwise from the root. */
char *file_name_from_here(const char *path);

/* With its parents, if it is not there yet. */
bool file_make_folder(const char *path, GError **error);

/* Writes all of the file or none of it, and refuses if this run has read it. It follows a symbolic link, and
 * writes a pipe or a device in place. A negative size means that `data` is a string. */
bool file_write(const char *path, const char *data, gssize size, GError **error);

/* Likewise, for a record of proviso's own, which a run may read and then replace. */
bool file_update(const char *path, const char *data, gssize size, GError **error);
