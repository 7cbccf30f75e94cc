/* What an image's DWARF says. Strings live as long as the image. */
#pragma once
#include "binary/image/image.h"

/* Its file is NULL if no line covers the address. */
Place debug_source(Image *image, uint64_t address);

/* Calls `visit` on each stretch of code that belongs to one source line. */
typedef void LineVisitor(void *context, Place place, uint64_t start, uint64_t end);
void debug_lines(Image *image, LineVisitor *visit, void *context);

/* "int scale(const struct config *config, int raw)", or NULL. */
const char *debug_prototype(Image *image, const char *function);

typedef struct {
  const char *name; /* NULL for an anonymous member */
  uint64_t bit_offset, bit_size;
} MemberLayout;

typedef struct {
  uint64_t size;
  const MemberLayout *members; /* of a struct or union */
  size_t member_count;
} TypeLayout;

/* `name` is "struct config", "union word", "enum unit" or a typedef's name. False if none is defined. */
bool debug_layout(Image *image, const char *name, TypeLayout *layout);
