#include "base/file.h"
#include "base/inputs.h"
#include "base/scratch.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* GLib's messages name a file in their own way, and end in the system's reason. */
static const char *reason_of(const GError *failure) {
  const char *last = g_strrstr(failure->message, ": ");
  return last ? last + strlen(": ") : failure->message;
}

GBytes *file_map(const char *path, GError **error) {
  if (!*path) {
    error_set(error, "the name of a file is empty");
    return NULL;
  }
  struct stat status;
  const char *cause = stat(path, &status)       ? g_strerror(errno)
                      : S_ISREG(status.st_mode) ? NULL
                      : S_ISDIR(status.st_mode) ? "a folder, not a regular file"
                                                : "not a regular file";
  if (cause) {
    error_at(error, (Place){.file = path}, "%s", cause);
    return NULL;
  }
  if (!scratch_holds(path)) inputs_add(path);
  g_autoptr(GError) failure = NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &failure);
  if (!file) error_at(error, (Place){.file = path}, "%s", reason_of(failure));
  return file ? g_mapped_file_get_bytes(file) : NULL;
}

char *file_read_text(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = file_map(path, error);
  if (!bytes) return NULL;
  gsize size;
  const char *data = g_bytes_get_data(bytes, &size);
  if (!size) return g_strdup("");
  if (size > TEXT_FILE_LIMIT) {
    error_at(error, (Place){.file = path}, "larger than the limit of %d MiB", TEXT_FILE_LIMIT >> 20);
    return NULL;
  }
  if (memchr(data, 0, size)) {
    error_at(error, (Place){.file = path}, "holds NUL bytes; expected text in UTF-8");
    return NULL;
  }
  char *text = g_utf8_make_valid(data, (gssize)size), *out = text;
  for (const char *in = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); *in; in++)
    if (*in != '\r' || in[1] != '\n') *out++ = *in == '\r' ? '\n' : *in;
  *out = 0;
  return text;
}

json_t *file_read_json(const char *path, GError **error) {
  g_autofree char *text = file_read_text(path, error);
  json_error_t fault;
  json_t *value = text ? json_loads(text, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault) : NULL;
  if (text && !value)
    error_at(error, (Place){path, MAX(fault.line, 0), MAX(fault.column, 0)}, "%s", fault.text);
  return value;
}

char *file_name_from_here(const char *path) {
  g_autofree char *here = g_get_current_dir(), *prefix = g_build_filename(here, "/", NULL),
                  *whole = g_canonicalize_filename(path, here);
  return g_strdup(whole + (g_str_has_prefix(whole, prefix) ? strlen(prefix) : 0));
}

bool file_make_folder(const char *path, GError **error) {
  if (!*path) return error_set(error, "the name of a folder is empty");
  return !g_mkdir_with_parents(path, 0777) || error_at(error, (Place){.file = path}, "%s", g_strerror(errno));
}

static bool refuse_write(const char *path, const char *cause, GError **error) {
  return error_at(error, (Place){.file = path}, "cannot be written: %s", cause);
}

/* A pipe or a device cannot be replaced, and nor can the file that standard output goes to. */
static bool write_in_place(const char *path, const char *data, size_t size, GError **error) {
  FILE *stream = is_same_file(path, "/dev/stdout") ? stdout : fopen(path, "we");
  if (!stream) return refuse_write(path, g_strerror(errno), error);
  const bool is_written = (!size || fwrite(data, size, 1, stream)) && !fflush(stream);
  const int cause = errno;
  if (stream != stdout) fclose(stream);
  return is_written || refuse_write(path, g_strerror(cause), error);
}

/* GLib writes beside the file and then renames. Signals wait, so that they leave no such copy behind. */
static bool replace(const char *path, const char *data, size_t size, int mode, GError **error) {
  g_autofree char *target = realpath(path, NULL);
  g_autoptr(GError) cause = NULL;
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  g_file_set_contents_full(target ? target : path, data, (gssize)size,
                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, &cause);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return !cause || refuse_write(path, reason_of(cause), error);
}

bool file_update(const char *path, const char *data, gssize size, GError **error) {
  const size_t length = size < 0 ? strlen(data) : (size_t)size;
  struct stat status;
  if (stat(path, &status)) return replace(path, data, length, 0666, error);
  return S_ISREG(status.st_mode) && !is_same_file(path, "/dev/stdout")
             ? replace(path, data, length, (int)(status.st_mode & 0777), error)
             : write_in_place(path, data, length, error);
}

bool file_write(const char *path, const char *data, gssize size, GError **error) {
  return inputs_include(path) ? refuse_write(path, "it is an input of this run; choose another name", error)
                              : file_update(path, data, size, error);
}
