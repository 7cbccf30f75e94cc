#include "analysis/compare/leaves.h"

enum { MOST_ELEMENTS = 16 };

static void collect(GArray *leaves, Leaf leaf, Arena *arena) {
  const Type *type = leaf.type;
  if (type->kind == TYPE_STRUCT) {
    for (const Field *field = type->fields; field < type->fields + type->count; field++) {
      if (!*field->name && !type_is_record(field->type)) continue;
      collect(leaves,
              (Leaf){*field->name ? arena_printf(arena, "%s.%s", leaf.path, field->name) : leaf.path,
                     field->type, leaf.offset + field->bit_offset,
                     field->bit_width ? field->bit_width : type_width(field->type)},
              arena);
    }
  } else if (type->kind == TYPE_ARRAY && (type->count <= MOST_ELEMENTS || !type_is_integral(type->target))) {
    const unsigned width = type_width(type->target);
    for (unsigned i = 0; i < type->count; i++)
      collect(
          leaves,
          (Leaf){arena_printf(arena, "%s[%u]", leaf.path, i), type->target, leaf.offset + i * width, width},
          arena);
  } else if (leaf.width) {
    g_array_append_val(leaves, leaf);
  }
}

const GArray *leaves_of(const Type *type, Arena *arena) {
  GArray *leaves = arena_array(arena, sizeof(Leaf));
  collect(leaves, (Leaf){"", type, 0, type_width(type)}, arena);
  return leaves;
}

static Term is_number(Terms *terms, Term a) {
  return term_float(terms, OP_FEQ, ROUND_NEAREST_EVEN, 1, a, a, NO_TERM);
}

Term values_differ(Terms *terms, const Type *type, Term a, Term b) {
  const Term differ = term_not(terms, term_equal(terms, a, b));
  if (type->kind != TYPE_FLOAT) return differ;
  return term_and(terms, differ, term_or(terms, is_number(terms, a), is_number(terms, b)));
}

const char *place_text(Arena *arena, const char *name, bool is_pointee, const Leaf *leaf) {
  if (!is_pointee) return arena_printf(arena, "%s%s", name, leaf->path);
  if (*leaf->path == '.') return arena_printf(arena, "%s->%s", name, leaf->path + 1);
  return *leaf->path ? arena_printf(arena, "(*%s)%s", name, leaf->path) : arena_printf(arena, "*%s", name);
}
