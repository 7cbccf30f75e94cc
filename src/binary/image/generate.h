/* An ELF file without code, which only tells the loader what to load and what stands in for missing imports.
 */
#pragma once
#include "binary/image/image.h"

/* Each stand-in is this many bytes that nobody may read, write or execute. */
enum { STAND_IN_BYTES = PAGE_BYTES };

typedef struct {
  const Arch *arch;
  const char *interpreter;             /* NULL for a library. An executable's entry is its first byte */
  const GPtrArray *needed, *stand_ins; /* names */
} Blueprint;

/* The stand-ins follow each other in order, and end where the image does. */
GBytes *image_generate(const Blueprint *blueprint);
