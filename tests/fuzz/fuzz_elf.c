#include "binary/image/debug.h"
#include "binary/image/debug_header.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(Image) image = image_from_bytes("input", bytes, &error);
  g_assert_true(image || error);
  size_t count = 0;
  const ImageSymbol *symbols = image && image->kind != IMAGE_ARCHIVE ? image_symbols(image, &count) : NULL;
  for (size_t i = 0; i < count; i++) {
    image_find(image, symbols[i].name, symbols[i].version);
    image_symbol_at(image, symbols[i].value);
    debug_source(image, symbols[i].value);
    debug_prototype(image, symbols[i].name);
    const DebugHeader header = debug_header(image, (const char *const[]){symbols[i].name, NULL});
    g_free(header.context);
    g_free(header.prototypes);
  }
  TypeLayout layout;
  if (count) debug_layout(image, "struct probe", &layout);
  return 0;
}
