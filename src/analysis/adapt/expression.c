/* A choice as C, without undefined behaviour. */
#include "analysis/adapt/forms_private.h"
#include "contract/print.h"
#include <inttypes.h>
#include <string.h>

static const char *cast(Arena *arena, const Type *type, const char *text) {
  const bool is_one_operand =
      !strchr(text, ' ') || g_regex_match_simple("^(\\((?:[^()]++|(?1))*\\))$", text, 0, 0);
  return arena_printf(arena, is_one_operand ? "(%s)%s" : "(%s)(%s)", type->spelling, text);
}

/* The printer's INFINITY and NAN would need a header. */
static const char *float_text(const Problem *problem, uint64_t bits, const Type *type) {
  const char *text = arena_adopt(
      problem->arena,
      print_value(problem->terms, type, term_constant(problem->terms, type_width(type), bits)), g_free);
  return strstr(text, "NAN")         ? "(0.0 / 0.0)"
         : !strstr(text, "INFINITY") ? text
         : *text == '-'              ? "(-1.0 / 0.0)"
                                     : "(1.0 / 0.0)";
}

static const char *constant_text(const Problem *problem, uint64_t bits, const Type *type) {
  Arena *arena = problem->arena;
  const unsigned width = type_width(type);
  if (type->kind == TYPE_FLOAT) return float_text(problem, bits, type);
  bits &= type->kind == TYPE_BOOL ? 1 : word_mask(width);
  if (!type->is_signed) return arena_printf(arena, bits > INT32_MAX ? "0x%" PRIx64 "u" : "%" PRIu64, bits);
  if (width >= 32 && bits == (uint64_t)1 << (width - 1))
    return arena_printf(arena, "(-%" PRIu64 " - 1)", bits - 1);
  return arena_printf(arena, "%" PRId64, word_signed(bits, width));
}

static const char *unqualified(const Type *type) {
  return g_str_has_prefix(type->spelling, "const ") ? type->spelling + strlen("const ") : type->spelling;
}

static bool converts_silently(const Type *to, const Type *from) {
  const bool has_void = (to->kind == TYPE_VOID || from->kind == TYPE_VOID) && to->kind != TYPE_FUNCTION &&
                        from->kind != TYPE_FUNCTION;
  return to->is_const >= from->is_const && to->is_volatile >= from->is_volatile &&
         (has_void || g_str_equal(unqualified(to), unqualified(from)));
}

/* Any other name may be that of an enumeration. */
static bool is_plain_number(const Type *type) {
  return g_regex_match_simple(
      "^((un)?signed|char|short|int|long|float|double|_Bool|bool|u?int\\w+_t|s?size_t)\\b", unqualified(type),
      0, 0);
}

static bool holds_all_of(const Type *to, const Type *from) {
  if (g_str_equal(unqualified(to), unqualified(from)) && to->kind != TYPE_POINTER) return true;
  if (to->kind == TYPE_POINTER) return converts_silently(to->target, from->target);
  if ((to->kind == TYPE_FLOAT) != (from->kind == TYPE_FLOAT) || !is_plain_number(to)) return false;
  return type_includes(to, from);
}

static const char *converted(Arena *arena, const char *text, const Type *from, const Type *to) {
  return holds_all_of(to, from) ? text : cast(arena, to, text);
}

/* Whether the operation, done in signed arithmetic of that width, can overflow on the inputs that matter. */
static bool may_overflow(const Problem *problem, const Choice *choice, unsigned width) {
  Terms *terms = problem->terms;
  const Form *form = choice->form;
  if (form->operation == OP_SHL) return true;
  if (form->operation != OP_NEG && (form->operation < OP_ADD || form->operation > OP_MUL)) return false;
  const unsigned wide = form->operation == OP_MUL ? 2 * width : width + 1;
  const Term a = term_resize(terms, choice->a->term, wide, choice->a->type->is_signed);
  const Term b = choice->b
                     ? term_resize(terms, choice->b->term, wide, choice->b->type->is_signed)
                     : term_resize(terms, term_constant(terms, width, choice->constants[0]), wide, true);
  const Term exact = form->kind == FORM_UNARY  ? term_unary(terms, OP_NEG, a)
                     : form->kind == FORM_FROM ? term_sub(terms, b, a)
                                               : term_binary(terms, form->operation, a, b);
  const Term fits =
      term_equal(terms, exact, term_resize(terms, term_resize(terms, exact, width, true), wide, true));
  const bool is_known = !choice->a->definition.id || !problem->at_hand->summary->shortfall;
  return solver_may_hold(problem->solver, is_known ? problem->domain : NULL,
                         term_not(terms, is_known ? problem_fill_chosen(problem, fits) : fits),
                         NULL) != ANSWER_NO;
}

static const char *operand_text(Arena *arena, const Source *source, const Type *type) {
  const Type *own = source->type;
  /* An inner operation that was done in this type need not be cast there and back. */
  const char *cast_back = arena_printf(arena, "((%s)", own->spelling);
  if (own->size == type->size &&
      g_str_has_prefix(source->text, arena_printf(arena, "%s((%s)", cast_back, type->spelling)))
    return arena_printf(arena, "%.*s", (int)(strlen(source->text) - strlen(cast_back) - 1),
                        source->text + strlen(cast_back));
  const bool is_promoted = own->size < 4 && type->size == 4 && type->is_signed && type->kind != TYPE_FLOAT;
  return is_promoted || (own->size == type->size && own->is_signed == type->is_signed)
             ? source->text
             : cast(arena, type, source->text);
}

static const char *operation_text(const Problem *problem, const Choice *choice, const Type *type) {
  Arena *arena = problem->arena;
  const Form *form = choice->form;
  const unsigned width = type_width(type);
  const char *a = operand_text(arena, choice->a, type);
  const uint64_t bits = choice->constants[0] & (form->constants == SHIFT ? width - 1 : word_mask(width));
  if (form->kind == FORM_UNARY) return arena_printf(arena, "%s%s", form->symbol, a);
  if (choice->b)
    return arena_printf(arena, "%s %s %s", a, form->symbol, operand_text(arena, choice->b, type));
  if (form->constants == FLOAT_CONSTANT && form->kind == FORM_WITH) {
    const uint64_t sign = form->operation == OP_ADD ? bits & (uint64_t)1 << (width - 1) : 0;
    return arena_printf(arena, "%s %s %s", a, sign ? "-" : form->symbol,
                        constant_text(problem, bits ^ sign, type));
  }
  if (form->kind == FORM_FROM) return arena_printf(arena, "%s - %s", constant_text(problem, bits, type), a);
  if (form->operation >= OP_AND && form->operation <= OP_XOR)
    return arena_printf(arena, "%s %s 0x%" PRIx64, a, form->symbol, bits);
  const bool subtracts = form->operation == OP_ADD && word_signed(bits, width) < 0;
  return arena_printf(arena, "%s %s %s", a, subtracts ? "-" : form->symbol,
                      constant_text(problem, subtracts ? -bits : bits, type_integer(width / 8, false)));
}

static const char *arithmetic_text(const Problem *problem, const Hole *hole) {
  const Choice *choice = &hole->chosen;
  const Type *type = hole->leaf->type;
  if (type->kind == TYPE_FLOAT) return operation_text(problem, choice, type);
  const unsigned width = arithmetic_width(hole, choice);
  const bool fits_signed = choice->a->type->is_signed || type_width(choice->a->type) < width;
  const Type *working = type_integer(width / 8, fits_signed && !may_overflow(problem, choice, width));
  return converted(problem->arena, operation_text(problem, choice, working), working, type);
}

const char *choice_text(const Problem *problem, const Hole *hole) {
  Arena *arena = problem->arena;
  const Choice *choice = &hole->chosen;
  const Form *form = choice->form;
  const Type *type = hole->leaf->type;
  const char *first = constant_text(problem, choice->constants[0], type);
  if (form->kind == FORM_CONSTANT) return first;
  const char *a = choice->a->text;
  switch (form->kind) {
  case FORM_COPY: return converted(arena, a, choice->a->type, type);
  case FORM_CAST: {
    const Type *narrow = type_integer(form->size, form->is_signed);
    return converted(arena, cast(arena, narrow, a), narrow, type);
  }
  case FORM_COMPARE:
    return arena_printf(arena, "%s %s %s", a, form->symbol,
                        form->constants ? constant_text(problem, choice->constants[0], choice->a->type)
                                        : "0");
  case FORM_SELECT:
    return arena_printf(arena, "%s ? %s : %s",
                        form->operation == OP_EQ ? a : arena_printf(arena, "%s %s 0", a, form->symbol), first,
                        constant_text(problem, choice->constants[1], type));
  case FORM_REPLACE:
    return arena_printf(arena, "%s < 0 ? %s : %s", a, first, converted(arena, a, choice->a->type, type));
  case FORM_SIGN:
    return converted(arena, arena_printf(arena, "(%s > 0) - (%s < 0)", a, a), type_integer(4, true), type);
  default: return arithmetic_text(problem, hole);
  }
}
