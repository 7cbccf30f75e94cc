#pragma once
#include "binary/image/image.h"

/* C that declares those of the NULL-terminated names that the image's DWARF describes. The caller frees both
 * parts. */
typedef struct {
  char *context;    /* the variables among them, and the types that any of them reach */
  char *prototypes; /* of the functions */
} DebugHeader;

DebugHeader debug_header(Image *image, const char *const *names);
