#include "binary/arch/calls_private.h"

Shape pointer_shape(const Arch *arch) {
  static const Scalar words[] = {{.size = 4}, {.size = 8}};
  return (Shape){.size = arch->word_size,
                 .alignment = arch->word_size,
                 .scalars = &words[arch->word_size / 8],
                 .scalar_count = 1};
}

static bool shape_is_float(const Shape *shape) { return shape->scalar_count && shape->scalars[0].is_float; }

unsigned shape_uniform_floats(const Shape *shape) {
  if (!shape_is_float(shape)) return 0;
  const uint32_t size = shape->scalars[0].size;
  if (shape->size > 4 * size) return 0;
  unsigned covered = 0;
  for (size_t i = 0; i < shape->scalar_count; i++) {
    const Scalar *scalar = &shape->scalars[i];
    if (!scalar->is_float || scalar->size != size || scalar->offset % size) return 0;
    covered |= 1u << scalar->offset / size;
  }
  const unsigned count = shape->size / size;
  return covered == (1u << count) - 1 ? count : 0;
}

Piece *split_value(const Allocator *allocator, const Shape *shape, unsigned unit, Passing *passing) {
  passing->piece_count = align_up(shape->size, unit) / unit;
  Piece *pieces = ARENA_NEW(allocator->arena, Piece, passing->piece_count);
  for (size_t i = 0; i < passing->piece_count; i++) {
    const uint32_t size = MIN(unit, shape->size - i * unit);
    pieces[i] = (Piece){.offset = i * unit, .size = size, .slot = NO_SLOT, .extended_size = size};
  }
  passing->pieces = pieces;
  return pieces;
}

void push_pieces(Allocator *allocator, Piece *pieces, size_t count, unsigned alignment) {
  const Arch *arch = allocator->arch;
  const unsigned return_address = arch->link == NO_SLOT ? arch->word_size : 0;
  if (count)
    allocator->stack = align_up(allocator->stack - return_address, MAX(alignment, 1)) + return_address;
  for (size_t i = 0; i < count; i++) {
    pieces[i].stack_offset = allocator->stack;
    allocator->stack += arch->word_size;
  }
}

void skip_for_alignment(Allocator *allocator, const Shape *shape, unsigned *position, unsigned step) {
  if (!shape->size || !(*position % step)) return;
  allocator->is_in_doubt |= shape->states_alignment;
  *position = align_up(*position, step);
}

void extend_small_integer(const Shape *shape, Piece *piece) {
  if (shape->size && shape->size < 4 && !shape->is_aggregate && !shape_is_float(shape))
    piece->extended_size = 4;
}

static bool is_passable(const Shape *shape, unsigned largest_float) {
  /* How a union of x86's long double with anything else is passed depends on the order of its members. */
  for (const Scalar *scalar = shape->scalars; scalar < shape->scalars + shape->scalar_count; scalar++)
    if (scalar->is_float && scalar->size > largest_float &&
        (!scalar->is_extended || (shape->size == scalar->size && shape->scalar_count > 1)))
      return false;
  return !shape->is_foreign && shape->size <= LARGEST_VALUE;
}

bool shapes_are_passable(const Shape *result, const Shape *arguments, size_t count, unsigned largest_float) {
  for (size_t i = 0; i < count; i++)
    if (!is_passable(&arguments[i], largest_float)) return false;
  return is_passable(result, largest_float);
}
