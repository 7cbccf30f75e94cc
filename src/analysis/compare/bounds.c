#include "analysis/compare/bounds.h"
#include "contract/print.h"

static uint64_t least_on(Terms *terms, Solver *solver, const Path *path, Term value) {
  uint64_t low = 0, high = word_mask(term_width(terms, value));
  while (low < high) {
    const uint64_t middle = low + (high - low) / 2;
    if (solver_may_hold(solver, path, term_with(terms, OP_ULE, value, middle), NULL) == ANSWER_NO)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Interval bounds_on(Terms *terms, Solver *solver, const Path *path, Term value, bool is_signed) {
  const unsigned width = term_width(terms, value);
  const uint64_t bias = (uint64_t)is_signed << (width - 1);
  const Term ordered = term_with(terms, OP_XOR, value, bias);
  return (Interval){least_on(terms, solver, path, ordered) ^ bias,
                    (~least_on(terms, solver, path, term_not(terms, ordered)) & word_mask(width)) ^ bias};
}

const char *bound_text(Arena *arena, Terms *terms, const Type *type, uint64_t bits) {
  return arena_adopt(arena, print_value(terms, type, term_constant(terms, type_width(type), bits)), g_free);
}

const char *bounds_text(Arena *arena, Terms *terms, const char *subject, const Type *type, Interval bounds) {
  const uint64_t lowest = (uint64_t)type->is_signed << (type_width(type) - 1),
                 highest = type->kind == TYPE_BOOL ? 1 : ~lowest & word_mask(type_width(type));
  const char *least = bound_text(arena, terms, type, bounds.least),
             *most = bound_text(arena, terms, type, bounds.most);
  if (bounds.least == bounds.most) return arena_printf(arena, "%s == %s", subject, least);
  if (bounds.least == lowest)
    return bounds.most == highest ? NULL : arena_printf(arena, "%s <= %s", subject, most);
  return bounds.most == highest ? arena_printf(arena, "%s >= %s", subject, least)
                                : arena_printf(arena, "%s <= %s <= %s", least, subject, most);
}
