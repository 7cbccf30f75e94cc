#include "analysis/explore/gestures.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GArray) gestures = g_array_new(false, false, sizeof(Gesture));
  g_autofree char *script = g_utf8_make_valid((const char *)data, (gssize)size);
  gestures_from_script(gestures, script);
  g_free(gestures_to_script(gestures));
  return 0;
}
