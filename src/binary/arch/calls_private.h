/* What the calling conventions share. */
#pragma once
#include "binary/arch/arch.h"

/* The stack and the two kinds of register, as far as arguments have used them. */
typedef struct {
  const Arch *arch;
  Arena *arena;
  unsigned integers, floats, stack;
  bool is_in_doubt; /* the place of some argument is not known */
} Allocator;

Shape pointer_shape(const Arch *arch);

/* How many floats of one size, at most four, make up the whole value; or 0. */
unsigned shape_uniform_floats(const Shape *shape);

/* One piece for each `unit` bytes of the value, as yet without a place. */
Piece *split_value(const Allocator *allocator, const Shape *shape, unsigned unit, Passing *passing);

/* Puts pieces on the stack, one word each. */
void push_pieces(Allocator *allocator, Piece *pieces, size_t count, unsigned alignment);

/* For ARM and AArch64, before an argument takes a place: moves *position to a multiple of `step`. They go by
 * the alignment of a struct's members, which an attribute on the whole hides from us. */
void skip_for_alignment(Allocator *allocator, const Shape *shape, unsigned *position, unsigned step);

/* Has the caller extend a small integer to 32 bits. */
void extend_small_integer(const Shape *shape, Piece *piece);

/* No value above this size is laid out. */
enum { LARGEST_VALUE = 1 << 20 };
bool shapes_are_passable(const Shape *result, const Shape *arguments, size_t count, unsigned largest_float);
