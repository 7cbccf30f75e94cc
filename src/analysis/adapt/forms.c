/* The grammar of adaptors, and what its expressions mean. */
#include "analysis/adapt/forms_private.h"
#include <math.h>
#include <string.h>

// clang-format off
#define COMPARISONS(kind, cost, use) \
  {(kind), (cost), ON_ALL, "!=", OP_EQ, (use), .negates = true}, \
  {(kind), (cost) + 1, ON_NUMBERS, "<", OP_ULT, .constants = (use)}, \
  {(kind), (cost) + 1, ON_NUMBERS, ">", OP_ULT, (use), .swaps = true}
// clang-format on

static const Form forms[] = {
    {FORM_COPY, 0, .domains = ON_ALL},
    {FORM_CONSTANT, 1, ON_ALL, .constants = ANY_CONSTANT},
    {FORM_CAST, 2, ON_INTEGERS, .size = 4},
    {FORM_CAST, 2, ON_INTEGERS, .size = 4, .is_signed = true},
    {FORM_CAST, 3, ON_INTEGERS, .size = 2},
    {FORM_CAST, 3, ON_INTEGERS, .size = 2, .is_signed = true},
    {FORM_CAST, 3, ON_INTEGERS, .size = 1},
    {FORM_CAST, 3, ON_INTEGERS, .size = 1, .is_signed = true},
    COMPARISONS(FORM_COMPARE, 1, NO_CONSTANT),
    {FORM_COMPARE, 2, ON_ALL, "==", .operation = OP_EQ},
    {FORM_COMPARE, 2, ON_NUMBERS, ">=", OP_ULT, .negates = true},
    {FORM_COMPARE, 2, ON_NUMBERS, "<=", OP_ULT, .swaps = true, .negates = true},
    {FORM_COMPARE, 3, ON_INTEGERS, "==", OP_EQ, .constants = ANY_CONSTANT},
    {FORM_SIGN, 3, .domains = ON_INTEGERS},
    {FORM_UNARY, 2, ON_NUMBERS, "-", .operation = OP_NEG},
    {FORM_UNARY, 3, ON_INTEGERS, "~", .operation = OP_NOT},
    {FORM_WITH, 2, ON_INTEGERS, "+", OP_ADD, .constants = ANY_CONSTANT},
    {FORM_FROM, 3, ON_INTEGERS, "-", OP_SUB, .constants = ANY_CONSTANT},
    {FORM_WITH, 3, ON_INTEGERS, "&", OP_AND, .constants = ANY_CONSTANT},
    {FORM_WITH, 3, ON_INTEGERS, "^", OP_XOR, .constants = ANY_CONSTANT},
    {FORM_WITH, 3, ON_INTEGERS, "|", OP_OR, .constants = ANY_CONSTANT},
    {FORM_WITH, 3, ON_NUMBERS, "*", OP_MUL, .constants = SCALE},
    {FORM_WITH, 3, ON_NUMBERS, "/", OP_UDIV, .constants = SCALE},
    {FORM_WITH, 3, ON_FLOATS, "+", OP_ADD, .constants = FLOAT_CONSTANT},
    {FORM_FROM, 3, ON_FLOATS, "-", OP_SUB, .constants = FLOAT_CONSTANT},
    {FORM_WITH, 3, ON_FLOATS, "*", OP_MUL, .constants = FLOAT_CONSTANT},
    {FORM_WITH, 3, ON_FLOATS, "/", OP_UDIV, .constants = FLOAT_CONSTANT},
    {FORM_WITH, 3, ON_INTEGERS, ">>", OP_LSHR, .constants = SHIFT},
    {FORM_WITH, 3, ON_INTEGERS, "<<", OP_SHL, .constants = SHIFT},
    {FORM_BINARY, 2, ON_NUMBERS, "+", .operation = OP_ADD},
    {FORM_BINARY, 2, ON_NUMBERS, "-", .operation = OP_SUB},
    {FORM_BINARY, 3, ON_NUMBERS, "*", .operation = OP_MUL},
    COMPARISONS(FORM_SELECT, 2, TWO_CONSTANTS),
    {FORM_REPLACE, 3, ON_INTEGERS, "<", OP_ULT, .constants = ANY_CONSTANT},
};

static const int64_t scales[] = {2, 3, 4, 5, 8, 9, 10, 60, 100, 1000};

static uint64_t float_bits(double value, unsigned width) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return width == 64 ? bits : word_apply_float(OP_FCONVERT, ROUND_NEAREST_EVEN, 64, width, bits, 0, 0);
}

static Domain domain_of(const Type *type) {
  return type->kind == TYPE_FLOAT ? ON_FLOATS : type->kind == TYPE_POINTER ? ON_POINTERS : ON_INTEGERS;
}

static Term float_relation(Terms *terms, Operation operation, Term a, Term b) {
  return term_float(terms, operation, ROUND_NEAREST_EVEN, 1, a, b, NO_TERM);
}

/* Where the integer cannot hold it, C gives the conversion no meaning, so its value may be any. */
static Term truncated(Terms *terms, Term value, const Type *to) {
  const unsigned width = type_width(to), from = term_width(terms, value);
  const Term end = term_constant(terms, from, float_bits(ldexp(1, (int)width - to->is_signed), from)),
             start =
                 term_constant(terms, from, float_bits(to->is_signed ? -ldexp(1, (int)width - 1) : -1, from));
  const Term fits = term_and(terms, float_relation(terms, to->is_signed ? OP_FLE : OP_FLT, start, value),
                             float_relation(terms, OP_FLT, value, end));
  const Term wide = term_float(terms, to->is_signed ? OP_TO_SIGNED : OP_TO_UNSIGNED, ROUND_TO_ZERO,
                               MAX(width, 32), value, NO_TERM, NO_TERM);
  return term_ite(terms, fits, term_resize(terms, wide, width, false),
                  term_variable(terms, width, "undefined"));
}

static Term convert_value(Terms *terms, Term value, const Type *from, const Type *to) {
  const unsigned width = type_width(to);
  const bool from_float = from->kind == TYPE_FLOAT, to_float = to->kind == TYPE_FLOAT;
  if (to->kind == TYPE_BOOL)
    return term_resize(terms, term_not(terms, term_with(terms, OP_EQ, value, 0)), width, false);
  if (from_float == to_float && (!to_float || from->size == to->size))
    return term_resize(terms, value, width, from->is_signed);
  if (!to_float) return truncated(terms, value, to);
  return term_float(terms,
                    from_float        ? OP_FCONVERT
                    : from->is_signed ? OP_FROM_SIGNED
                                      : OP_FROM_UNSIGNED,
                    ROUND_NEAREST_EVEN, width, value, NO_TERM, NO_TERM);
}

unsigned arithmetic_width(const Hole *hole, const Choice *choice) {
  const Type *types[] = {hole->leaf->type, choice->a->type, choice->b ? choice->b->type : choice->a->type};
  return types[0]->size > 4 || types[1]->size > 4 || types[2]->size > 4 ? 64 : 32;
}

static Term compared(Terms *terms, const Form *form, const Source *source, Term constant) {
  const Operation operation = form->operation == OP_ULT && source->type->is_signed ? OP_SLT : form->operation;
  const Term other = term_resize(terms, constant, type_width(source->type), false);
  const Term left = form->swaps ? other : source->term, right = form->swaps ? source->term : other;
  if (source->type->kind == TYPE_FLOAT && form->operation == OP_ULT)
    return form->negates ? float_relation(terms, OP_FLE, right, left)
                         : float_relation(terms, OP_FLT, left, right);
  const Term holds = source->type->kind == TYPE_FLOAT ? float_relation(terms, OP_FEQ, left, right)
                                                      : term_binary(terms, operation, left, right);
  return form->negates ? term_not(terms, holds) : holds;
}

static Term float_arithmetic(Terms *terms, const Hole *hole, const Choice *choice, Term constant) {
  const Type *type = hole->leaf->type;
  const Operation operation = choice->form->operation;
  const Term a = convert_value(terms, choice->a->term, choice->a->type, type);
  if (operation == OP_NEG) return term_with(terms, OP_XOR, a, (uint64_t)1 << (type_width(type) - 1));
  const Term b = choice->b ? convert_value(terms, choice->b->term, choice->b->type, type)
                 : choice->form->constants == FLOAT_CONSTANT
                     ? term_resize(terms, constant, type_width(type), false)
                     : convert_value(terms, constant, type_integer(8, true), type);
  const bool is_from = choice->form->kind == FORM_FROM;
  return term_float(terms,
                    operation == OP_ADD   ? OP_FADD
                    : operation == OP_SUB ? OP_FSUB
                    : operation == OP_MUL ? OP_FMUL
                                          : OP_FDIV,
                    ROUND_NEAREST_EVEN, type_width(type), is_from ? b : a, is_from ? a : b, NO_TERM);
}

static Term integer_arithmetic(Terms *terms, const Hole *hole, const Choice *choice, Term constant) {
  const Form *form = choice->form;
  const bool is_signed = choice->a->type->is_signed;
  const unsigned width = arithmetic_width(hole, choice);
  const Term a = term_resize(terms, choice->a->term, width, is_signed);
  Term b = choice->b ? term_resize(terms, choice->b->term, width, choice->b->type->is_signed)
                     : term_resize(terms, constant, width, false);
  if (form->constants == SHIFT) b = term_with(terms, OP_AND, b, width - 1);
  const Operation operation = is_signed && form->operation == OP_UDIV   ? OP_SDIV
                              : is_signed && form->operation == OP_LSHR ? OP_ASHR
                                                                        : form->operation;
  const Term value = form->kind == FORM_UNARY  ? term_unary(terms, operation, a)
                     : form->kind == FORM_FROM ? term_binary(terms, operation, b, a)
                                               : term_binary(terms, operation, a, b);
  return term_resize(terms, value, type_width(hole->leaf->type), false);
}

/* The constants have 64 bits. That of a float is its bits, and that of a scale an integer. */
static Term meaning(Terms *terms, const Hole *hole, const Choice *choice, const Term *constants) {
  const Form *form = choice->form;
  const Source *a = choice->a;
  const Type *type = hole->leaf->type;
  const unsigned width = type_width(type);
  const Term zero = term_constant(terms, 64, 0), first = term_resize(terms, constants[0], width, false);
  switch (form->kind) {
  case FORM_COPY: return convert_value(terms, a->term, a->type, type);
  case FORM_CONSTANT: return type->kind == TYPE_BOOL ? term_with(terms, OP_AND, first, 1) : first;
  case FORM_CAST:
    return term_resize(terms, term_resize(terms, a->term, 8 * form->size, a->type->is_signed), width,
                       form->is_signed);
  case FORM_COMPARE:
    return term_resize(terms, compared(terms, form, a, form->constants ? constants[0] : zero), width, false);
  case FORM_SELECT:
    return term_ite(terms, compared(terms, form, a, zero), first,
                    term_resize(terms, constants[1], width, false));
  case FORM_REPLACE:
    return term_ite(terms, compared(terms, form, a, zero), first,
                    convert_value(terms, a->term, a->type, type));
  case FORM_SIGN:
    return term_ite(terms, term_with(terms, OP_SLT, a->term, 0), term_constant(terms, width, UINT64_MAX),
                    term_resize(terms, term_not(terms, term_with(terms, OP_EQ, a->term, 0)), width, false));
  default:
    return (type->kind == TYPE_FLOAT ? float_arithmetic : integer_arithmetic)(terms, hole, choice,
                                                                              constants[0]);
  }
}

static bool applies(const Form *form, const Hole *hole, const Source *source) {
  const Type *from = source->type, *to = hole->leaf->type;
  const bool tests = form->kind == FORM_COMPARE || form->kind == FORM_SELECT;
  if (form->kind == FORM_COPY)
    return (from->kind == TYPE_POINTER) == (to->kind == TYPE_POINTER) &&
           (to->kind != TYPE_BOOL || from->kind == TYPE_BOOL);
  if (!(form->domains & domain_of(from)) || (to->kind == TYPE_BOOL && form->kind != FORM_COMPARE))
    return false;
  if (form->kind == FORM_CAST && (form->size >= to->size || form->size > from->size)) return false;
  if ((form->kind == FORM_SIGN || form->operation == OP_ULT) && !from->is_signed && from->kind != TYPE_FLOAT)
    return false;
  if (from->kind == TYPE_BOOL && form->kind == FORM_COMPARE && form->constants) return false;
  return domain_of(to) == (tests ? ON_INTEGERS : domain_of(from));
}

/* Collects a hole's choices. */
typedef struct {
  const Problem *problem;
  const Hole *hole;
  const GArray *pool; /* NULL for generic choices */
  const Term *unknowns;
  GArray *choices;
  const GArray *sources; /* NULL for the hole's own */
} Collector;

static void add_choice(const Collector *collector, Choice choice, bool is_generic) {
  Terms *terms = collector->problem->terms;
  const Term fixed[] = {term_constant(terms, 64, choice.constants[0]),
                        term_constant(terms, 64, choice.constants[1])};
  choice.term = meaning(terms, collector->hole, &choice, is_generic ? collector->unknowns : fixed);
  g_array_append_val(collector->choices, choice);
}

static void add_with(const Collector *collector, Choice choice, int64_t first, int64_t second,
                     unsigned extra_cost) {
  const Type *type = collector->hole->leaf->type;
  const bool is_float = type->kind == TYPE_FLOAT && choice.form->kind == FORM_CONSTANT;
  choice.constants[0] =
      is_float ? word_apply_float(OP_FROM_SIGNED, ROUND_NEAREST_EVEN, 64, type_width(type), first, 0, 0)
               : (uint64_t)first;
  choice.constants[1] = second;
  choice.cost += extra_cost;
  add_choice(collector, choice, false);
}

static unsigned constant_cost(int64_t constant) {
  return (constant < 0 || constant > 1) + (constant < INT16_MIN || constant > UINT16_MAX);
}

static void add_from_pool(const Collector *collector, Choice choice) {
  const Form *form = choice.form;
  FOR_EACH (const int64_t, constant, collector->pool) {
    const unsigned cost = constant_cost(*constant);
    if (form->constants == SHIFT &&
        (*constant < 1 || *constant >= arithmetic_width(collector->hole, &choice)))
      continue;
    add_with(collector, choice, *constant, 0, cost);
    if (form->constants == TWO_CONSTANTS) add_with(collector, choice, 0, *constant, cost);
  }
}

/* Those that the wanted function computes with, of either sign. */
static void add_floats(const Collector *collector, Choice choice) {
  const unsigned width = type_width(collector->hole->leaf->type);
  FOR_EACH (const Term, constant, collector->problem->floats) {
    if (term_width(collector->problem->terms, *constant) != width) continue;
    term_is_constant(collector->problem->terms, *constant, &choice.constants[0]);
    add_choice(collector, choice, false);
    choice.constants[0] ^= (uint64_t)1 << (width - 1);
    add_choice(collector, choice, false);
  }
}

static bool is_always_zero(const Hole *hole, const Choice *choice) {
  return !choice->a && (hole->leaf->type->kind == TYPE_POINTER || hole->is_ignored);
}

static void add_constants(const Collector *collector, Choice choice) {
  const ConstantUse use = choice.form->constants;
  if (!use || is_always_zero(collector->hole, &choice))
    add_choice(collector, choice, false);
  else if (use == FLOAT_CONSTANT)
    add_floats(collector, choice);
  else if (use == SCALE)
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) add_with(collector, choice, scales[i], 0, 0);
  else if (collector->pool)
    add_from_pool(collector, choice);
  else
    add_choice(collector, choice, true);
}

/* A source is the natural one for a hole that has its name or, failing any such, its position. */
static unsigned source_cost(const Collector *collector, const GArray *sources, const Source *source) {
  const Problem *problem = collector->problem;
  FOR_EACH (const Source, other, sources)
    if (g_str_equal(other->name, collector->hole->name)) return other != source;
  const size_t position =
      collector->hole - hole_at(problem, sources == problem->inputs ? 0 : problem->input_holes);
  return sources->len > 1 && position != (size_t)(source - (const Source *)sources->data);
}

static void add_form(const Collector *collector, const Form *form, const GArray *sources) {
  FOR_EACH (const Source, a, sources) {
    if (!applies(form, collector->hole, a)) continue;
    const Choice choice = {form, a, .cost = form->cost + source_cost(collector, sources, a)};
    if (form->kind != FORM_BINARY) add_constants(collector, choice);
    FOR_EACH (const Source, b, sources)
      if (form->kind == FORM_BINARY &&
          (form->operation == OP_SUB ? a != b : a < b || (a == b && form->operation == OP_ADD)) &&
          applies(form, collector->hole, b))
        add_choice(collector, (Choice){form, a, b, .cost = form->cost + 1}, false);
  }
}

static int compare_costs(const void *a, const void *b) {
  return (int)((const Choice *)a)->cost - (int)((const Choice *)b)->cost;
}

/* The others make it very slow to show that no adaptor exists, so they are only tried with likely constants.
 */
static bool is_solved_for(const Form *form) {
  const Operation operation = form->operation;
  return form->constants != FLOAT_CONSTANT && ((form->kind != FORM_WITH && form->kind != FORM_BINARY) ||
                                               operation == OP_ADD || operation == OP_SUB);
}

/* The cheapest of each meaning. */
static GArray *collect(const Collector *collector, unsigned most_cost) {
  const Problem *problem = collector->problem;
  const Hole *hole = collector->hole;
  const bool is_input = hole < hole_at(problem, problem->input_holes);
  if (hole->initial) add_choice(collector, (Choice){&forms[0], .a = hole->initial}, false);
  for (const Form *form = forms; form < forms + G_N_ELEMENTS(forms); form++)
    if (form->kind == FORM_CONSTANT)
      add_constants(collector, (Choice){form, .cost = hole->is_ignored ? 0 : form->cost});
    else if (form->cost <= most_cost && !hole->is_ignored && (collector->pool || is_solved_for(form)))
      add_form(collector, form,
               collector->sources ? collector->sources
               : is_input         ? problem->inputs
                                  : problem->products);
  g_array_sort(collector->choices, compare_costs);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  size_t kept = 0;
  FOR_EACH (const Choice, choice, collector->choices)
    if (g_hash_table_add(seen, GUINT_TO_POINTER(choice->term.id)))
      g_array_index(collector->choices, Choice, kept++) = *choice;
  return g_array_set_size(collector->choices, kept);
}

GArray *choices_enumerate(const Problem *problem, const Hole *hole, const GArray *pool) {
  return collect(&(Collector){problem, hole, pool, .choices = arena_array(problem->arena, sizeof(Choice))},
                 UINT_MAX);
}

GArray *choices_generic(const Problem *problem, const Hole *hole, const Term *unknowns, unsigned most_cost) {
  return collect(
      &(Collector){problem, hole, NULL, unknowns, .choices = arena_array(problem->arena, sizeof(Choice))},
      most_cost);
}

GArray *choices_around(const Problem *problem, const Hole *hole, const GArray *pool, Term value) {
  GArray *sources = arena_array(problem->arena, sizeof(Source));
  g_array_append_vals(sources, (&(Source){"", hole->name, hole->leaf->type, value, NO_TERM}), 1);
  return collect(
      &(Collector){problem, hole, pool, NULL, arena_array(problem->arena, sizeof(Choice)), sources},
      UINT_MAX);
}

Choice choice_settle(const Problem *problem, const Hole *hole, Choice choice, const uint64_t *values) {
  Terms *terms = problem->terms;
  if (is_always_zero(hole, &choice)) return choice;
  choice.constants[0] = values[0];
  choice.constants[1] = values[1];
  if (choice.form->constants) choice.cost += constant_cost((int64_t)values[0]);
  choice.term = meaning(terms, hole, &choice,
                        (Term[]){term_constant(terms, 64, values[0]), term_constant(terms, 64, values[1])});
  return choice;
}
