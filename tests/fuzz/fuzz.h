/* Each fuzzer gives its input to one reader, which may refuse it but must not crash or hang. */
#pragma once
#include "base/file.h"
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the input to `path`, in the fuzzer's own folder, and returns that. */
static inline const char *fuzz_file(const char *path, const uint8_t *data, size_t size) {
  if (!g_file_set_contents_full(path, (const char *)data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    g_error("cannot write %s", path);
  return path;
}
