#include "analysis/check/signature.h"

enum { LARGEST_IN_REGISTERS = 64 };

typedef struct {
  GArray *scalars;
  bool has_float, is_foreign;
  /* A bit for each eight bytes. A filler is an unnamed bit-field, or an array without elements. */
  unsigned fillers, integers;
} Contents;

static unsigned word_bit(uint64_t offset) { return 1u << offset / 8; }

static void add_contents(Contents *contents, const Type *type, uint64_t offset);

static void add_field(Contents *contents, const Field *field, uint64_t offset) {
  const uint64_t start = offset + field->bit_offset / 8,
                 end_bit = offset * 8 + field->bit_offset + field->bit_width;
  if (!*field->name && !type_is_record(field->type))
    contents->fillers |= word_bit(start);
  else if (field->bit_width)
    contents->integers |= word_bit(start);
  if (!field->bit_width) add_contents(contents, field->type, start);
  for (uint64_t at = start; field->bit_width && at * 8 < end_bit; at++)
    g_array_append_vals(contents->scalars, &(Scalar){.offset = at, .size = 1}, 1);
}

static void add_contents(Contents *contents, const Type *type, uint64_t offset) {
  contents->is_foreign |= type->is_foreign;
  if (type->kind == TYPE_ARRAY) {
    if (!type->count) contents->fillers |= word_bit(offset);
    for (size_t i = 0; i < type->count && type->target->size; i++)
      add_contents(contents, type->target, offset + i * type->target->size);
  } else if (type_is_record(type)) {
    for (size_t i = 0; i < type->count; i++) add_field(contents, &type->fields[i], offset);
  } else if (type->size) {
    contents->has_float |= type->kind == TYPE_FLOAT;
    if (type->kind != TYPE_FLOAT) contents->integers |= word_bit(offset);
    g_array_append_vals(contents->scalars,
                        (&(Scalar){offset, type->size, type->kind == TYPE_FLOAT, type->is_extended}), 1);
  }
}

/* Compilers, and their versions, disagree on whether a filler keeps floats out of their registers. */
static Shape shape_of(const Type *type, Arena *arena) {
  if (type->kind == TYPE_VOID) return (Shape){0};
  g_autoptr(GArray) scalars = g_array_new(false, false, sizeof(Scalar));
  Contents contents = {.scalars = scalars, .is_foreign = type->is_foreign};
  if (type->size <= LARGEST_IN_REGISTERS) add_contents(&contents, type, 0);
  return (Shape){.size = type->size,
                 .alignment = type->passing_alignment ? type->passing_alignment : type->alignment,
                 .states_alignment = type->states_alignment,
                 .is_foreign =
                     contents.is_foreign || (contents.has_float && contents.fillers & ~contents.integers),
                 .is_aggregate = type_is_record(type),
                 .is_signed = type->kind == TYPE_INTEGER && type->is_signed,
                 .is_complex = type->is_complex,
                 .scalars = arena_copy(arena, scalars->data, scalars->len * sizeof(Scalar)),
                 .scalar_count = scalars->len};
}

Signature signature_of(const Type *function, Arena *arena) {
  Shape *parameters = ARENA_NEW(arena, Shape, function->count);
  for (size_t i = 0; i < function->count; i++) parameters[i] = shape_of(function->fields[i].type, arena);
  Shape result = shape_of(function->target, arena);
  result.is_foreign |= function->convention == CONVENTION_FOREIGN;
  /* ARM's base standard is the one that variadic functions follow. */
  return (Signature){parameters, function->count, result,
                     function->is_variadic || function->convention == CONVENTION_SOFT_FLOAT,
                     function->target->kind == TYPE_POINTER};
}
