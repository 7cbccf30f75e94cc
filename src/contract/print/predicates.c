/* Negations are pushed inward, and comparisons with constants are gathered into ranges. */
#include "contract/floats.h"
#include "contract/print/private.h"

/* `subject` lies in `values`, or outside them. */
typedef struct {
  Term subject;
  Phrase said;
  Range values;
  bool is_inside;
} Bounds;

static Phrase compare(Printer *printer, Phrase a, const char *symbol, Phrase b) {
  return phrase_infix(printer, a, symbol, b, LEVEL_COMPARISON);
}

static bool constant_value(Printer *printer, Term term, Integer *value) {
  uint64_t word;
  if (term_width(printer->terms, term) > 64 || !term_is_constant(printer->terms, term, &word)) return false;
  *value = word;
  return true;
}

/* x + offset < limit holds on an arc of the circle of x's values, which is a range or the rest of one. */
static bool as_bounds(Printer *printer, Term term, bool holds, Bounds *bounds) {
  const bool is_signed = is_operation(printer, term, OP_SLT);
  Integer limit;
  if ((!is_signed && !is_operation(printer, term, OP_ULT)) ||
      !constant_value(printer, operand(printer, term, 1), &limit))
    return false;
  uint64_t offset;
  const Term subject = term_split_offset(printer->terms, operand(printer, term, 0), &offset);
  const unsigned width = term_width(printer->terms, subject);
  const bool reads_signed = offset ? reads_as_signed(printer, subject)
                                   : is_signed || (reads_as_signed(printer, subject) &&
                                                   is_operation(printer, subject, OP_VARIABLE));
  const Integer least = range_of_width(width, is_signed).least,
                length = integer_wrap(limit, width, is_signed) - least;
  const Integer start = integer_wrap(least - offset, width, reads_signed), end = start + length - 1;
  *bounds = (Bounds){subject, say_integer(printer, subject, reads_signed), {start, end}, holds};
  if (end > range_of_width(width, reads_signed).most)
    *bounds = (Bounds){subject, bounds->said, {end - integer_power(width) + 1, start - 1}, !holds};
  const Range all = bounds->said.range;
  bounds->values = range_meet(bounds->values, all);
  if (bounds->is_inside || range_is_empty(bounds->values)) return true;
  if (bounds->values.least == all.least)
    *bounds = (Bounds){subject, bounds->said, {bounds->values.most + 1, all.most}, true};
  else if (bounds->values.most == all.most)
    *bounds = (Bounds){subject, bounds->said, {all.least, bounds->values.least - 1}, true};
  return true;
}

static bool spans_characters(Range values) {
  static const char *const CLASSES[] = {"az", "af", "AZ", "AF", "09"};
  for (size_t i = 0; i < G_N_ELEMENTS(CLASSES); i++)
    if (values.least == CLASSES[i][0] && values.most == CLASSES[i][1]) return true;
  return false;
}

static Phrase say_bounds(Printer *printer, Bounds bounds) {
  const Range values = bounds.values;
  if (range_is_empty(values)) return phrase(printer, LEVEL_ATOM, "\\%s", bounds.is_inside ? "false" : "true");
  const bool are_characters = spans_characters(values);
  const Phrase least = are_characters ? phrase(printer, LEVEL_ATOM, "'%c'", (char)values.least)
                                      : say_number(printer, values.least);
  const Phrase most = are_characters ? phrase(printer, LEVEL_ATOM, "'%c'", (char)values.most)
                                     : say_number(printer, values.most);
  if (values.least == values.most)
    return compare(printer, bounds.said, bounds.is_inside ? "==" : "!=", least);
  if (!bounds.is_inside)
    return phrase_infix(printer, compare(printer, bounds.said, "<", least), "||",
                        compare(printer, bounds.said, ">", most), LEVEL_OR);
  if (values.most == bounds.said.range.most)
    return values.least == 1 ? compare(printer, bounds.said, ">", say_number(printer, 0))
                             : compare(printer, bounds.said, ">=", least);
  if (values.least == bounds.said.range.least)
    return values.most == -1 ? compare(printer, bounds.said, "<", say_number(printer, 0))
                             : compare(printer, bounds.said, "<=", most);
  return phrase(printer, LEVEL_COMPARISON, "%s <= %s", least.text,
                compare(printer, bounds.said, "<=", most).text);
}

static Phrase say_universal(Printer *printer, Term first, bool holds) {
  const Term variable = operand(printer, first, 0);
  const char *name = bound_name(printer, printer->bound->len),
             *count = enclosed(printer, say_integer(printer, operand(printer, first, 1), false), LEVEL_SHIFT);
  g_array_append_val(printer->bound, variable);
  const char *body = enclosed(printer, say_predicate(printer, operand(printer, first, 2), !holds),
                              holds ? LEVEL_OR : LEVEL_AND);
  g_array_set_size(printer->bound, printer->bound->len - 1);
  return phrase(printer, LEVEL_BINDER, "\\%s integer %s; 0 <= %s < %s %s %s", holds ? "forall" : "exists",
                name, name, count, holds ? "==>" : "&&", body);
}

static bool is_count_of(Printer *printer, Term count, Term first) {
  return is_operation(printer, first, OP_FIRST) && term_same(operand(printer, first, 1), count);
}

/* The result goes on the left of an equation, and after it any other plain variable. */
static int prominence(Printer *printer, Term term) {
  if (is_operation(printer, term, OP_ZEXT) || is_operation(printer, term, OP_SEXT))
    term = operand(printer, term, 0);
  return term_same(term, printer->contract->result) + is_operation(printer, term, OP_VARIABLE);
}

static Phrase say_equation(Printer *printer, Term a, Term b, bool holds) {
  if (is_count_of(printer, a, b)) return say_universal(printer, b, holds);
  if (is_count_of(printer, b, a) && !term_is_false(printer->terms, term_not(printer->terms, b)))
    return say_universal(printer, a, holds);
  if (prominence(printer, b) > prominence(printer, a)) return say_equation(printer, b, a, holds);
  const char *symbol = holds ? "==" : "!=";
  const Phrase left = name_pointer(printer, a), right = left.text ? name_pointer(printer, b) : left;
  if (right.text && (left.type || right.type)) return compare(printer, left, symbol, right);
  const bool is_signed =
      reads_as_signed(printer, a) || (!is_operation(printer, b, OP_CONSTANT) && reads_as_signed(printer, b));
  return compare(printer, say_integer(printer, a, is_signed), symbol, say_integer(printer, b, is_signed));
}

static Phrase say_order(Printer *printer, Term term, bool holds) {
  const Term a = operand(printer, term, 0), b = operand(printer, term, 1);
  const bool is_signed = is_operation(printer, term, OP_SLT);
  if (!is_signed && is_count_of(printer, b, a)) return say_universal(printer, a, !holds);
  Phrase left = is_signed ? (Phrase){0} : name_pointer(printer, a),
         right = left.text ? name_pointer(printer, b) : left;
  if (!right.text) {
    left = say_integer(printer, a, is_signed);
    right = say_integer(printer, b, is_signed);
  }
  return holds ? compare(printer, left, "<", right) : compare(printer, right, "<=", left);
}

static Phrase negated_unless(Printer *printer, Phrase said, bool holds) {
  return holds ? said : phrase(printer, LEVEL_PREFIX, "!%s", enclosed(printer, said, LEVEL_PREFIX));
}

static Phrase say_bit(Printer *printer, Term bit, bool holds) {
  const Term whole = operand(printer, bit, 0);
  const unsigned position = term_lowest_bit(printer->terms, bit);
  const Phrase object = name_object(printer, whole), zero = say_number(printer, 0);
  if (position + 1 == term_width(printer->terms, whole) && (!object.text || object.type->is_signed))
    return compare(printer, say_integer(printer, whole, true), holds ? "<" : ">=", zero);
  const bool is_masked = position < 64 && (object.text || !is_operation(printer, whole, OP_VARIABLE));
  const Phrase mask = say_number(printer, is_masked ? integer_power(position) : 1);
  return compare(
      printer,
      phrase_infix(printer, say_congruent(printer, is_masked ? whole : bit), "&", mask, LEVEL_BITWISE),
      holds ? "!=" : "==", zero);
}

static Phrase say_validity(Printer *printer, Term variable) {
  for (size_t i = 0; i < printer->contract->validity_count; i++) {
    const Validity *validity = &printer->contract->validities[i];
    const Phrase pointer =
        term_same(validity->holds, variable) ? name_pointer(printer, validity->span.base) : (Phrase){0};
    if (!pointer.text || !pointer.type || validity->is_after != printer->is_after) continue;
    const char *name = validity->kind == VALID_READ    ? "\\valid_read"
                       : validity->kind == VALID_WRITE ? "\\valid"
                                                       : "\\valid_function";
    uint64_t size;
    if (term_is_constant(printer->terms, validity->span.size, &size) && size == MAX(pointer.type->size, 1))
      return phrase(printer, LEVEL_ATOM, "%s(%s)", name, pointer.text);
    const Phrase last = phrase_infix(printer, say_integer(printer, validity->span.size, false), "-",
                                     say_number(printer, 1), LEVEL_SUM);
    return phrase(printer, LEVEL_ATOM, "%s(%s%s + (0 .. %s))", name,
                  pointer.type->size == 1 ? "" : "(char *)", enclosed(printer, pointer, LEVEL_PREFIX),
                  last.text);
  }
  return phrase_fail(printer);
}

/* A test of a float's bits that ACSL has a name for. */
static Phrase say_float_class(Printer *printer, Term term, bool holds) {
  static const struct {
    const char *name;
    Term (*test)(Terms *terms, Term bits);
  } CLASSES[] = {
      {"\\is_NaN", float_is_nan}, {"\\is_finite", float_is_finite}, {"\\is_infinite", float_is_infinite}};
  const Contract *contract = printer->contract;
  for (size_t i = 0; i <= contract->parameter_count; i++) {
    const Parameter subject = i < contract->parameter_count
                                  ? contract->parameters[i]
                                  : (Parameter){"\\result", contract->type->target, contract->result};
    for (size_t j = 0;
         j < G_N_ELEMENTS(CLASSES) && subject.type->kind == TYPE_FLOAT && type_float(subject.type->size);
         j++) {
      const Term test = CLASSES[j].test(printer->terms, subject.value);
      if (term_same(test, term) || term_same(term_not(printer->terms, test), term))
        return negated_unless(printer, phrase(printer, LEVEL_ATOM, "%s(%s)", CLASSES[j].name, subject.name),
                              term_same(test, term) == holds);
    }
  }
  return (Phrase){0};
}

typedef struct {
  Term term; /* NO_TERM once it is merged into another */
  bool holds;
  Term other; /* if not NO_TERM, the part is the equation of `term` and this */
} Part;

static void add_parts(Printer *printer, GArray *parts, Term term, bool holds, bool is_conjunction) {
  if (!printer_step(printer)) return;
  if (is_operation(printer, term, OP_NOT)) {
    add_parts(printer, parts, operand(printer, term, 0), !holds, is_conjunction);
  } else if (is_operation(printer, term, holds == is_conjunction ? OP_AND : OP_OR)) {
    add_parts(printer, parts, operand(printer, term, 0), holds, is_conjunction);
    add_parts(printer, parts, operand(printer, term, 1), holds, is_conjunction);
  } else {
    g_array_append_vals(parts, (&(Part){term, holds, NO_TERM}), 1);
  }
}

/* The part that equates the byte with something, which goes to *other. */
static Part *equation_of(Printer *printer, GArray *parts, Term byte, bool holds, Term *other) {
  for (Part *part = (Part *)parts->data; part < (Part *)parts->data + parts->len; part++) {
    if (!part->term.id || part->other.id || part->holds != holds || !is_operation(printer, part->term, OP_EQ))
      continue;
    const bool is_left = term_same(operand(printer, part->term, 0), byte);
    *other = operand(printer, part->term, is_left);
    if (is_left || term_same(operand(printer, part->term, 1), byte)) return part;
  }
  return NULL;
}

/* Terms compare an object in memory byte by byte. This joins the bytes again, from the first. */
static void join_bytes(Printer *printer, GArray *parts, Term first_byte, unsigned size, bool holds) {
  const Term object = load_from(printer, first_byte, size);
  Part *found[sizeof(uint64_t)];
  Term value = NO_TERM, other;
  for (unsigned i = 0; i < size; i++) {
    if (!(found[i] =
              equation_of(printer, parts, term_extract(printer->terms, object, 8 * i, 8), holds, &other)))
      return;
    value = i ? term_concat(printer->terms, other, value) : other;
  }
  if (!name_object(printer, object).text) return;
  for (unsigned i = 0; i < size; i++) found[i]->term = NO_TERM;
  *found[0] = (Part){object, holds, value};
}

static void join_objects(Printer *printer, GArray *parts, bool holds) {
  for (const Part *part = (Part *)parts->data; part < (Part *)parts->data + parts->len; part++)
    for (unsigned size = sizeof(uint64_t); size > 1; size /= 2)
      if (part->term.id && !part->other.id && is_operation(printer, part->term, OP_EQ) &&
          is_operation(printer, operand(printer, part->term, 0), OP_READ))
        join_bytes(printer, parts, operand(printer, part->term, 0), size, holds);
}

static bool bounds_subject(Printer *printer, const Part *part, Term subject) {
  uint64_t offset;
  return part->term.id && !part->other.id &&
         (is_operation(printer, part->term, OP_ULT) || is_operation(printer, part->term, OP_SLT)) &&
         term_width(printer->terms, operand(printer, part->term, 0)) <= 64 &&
         term_same(term_split_offset(printer->terms, operand(printer, part->term, 0), &offset), subject);
}

/* In a conjunction, a range takes in the later ones of the same subject. */
static Phrase say_part(Printer *printer, Part *part, const Part *end, bool is_conjunction) {
  if (part->other.id) return say_equation(printer, part->term, part->other, part->holds);
  Bounds bounds, later;
  if (!is_conjunction || say_float_class(printer, part->term, true).text ||
      !as_bounds(printer, part->term, part->holds, &bounds))
    return say_predicate(printer, part->term, part->holds);
  while (++part < end && bounds.is_inside) {
    if (!bounds_subject(printer, part, bounds.subject) ||
        !as_bounds(printer, part->term, part->holds, &later) || !later.is_inside ||
        !g_str_equal(later.said.text, bounds.said.text))
      continue;
    bounds.values = range_meet(bounds.values, later.values);
    part->term = NO_TERM;
  }
  return say_bounds(printer, bounds);
}

static Phrase say_junction(Printer *printer, Term term, bool holds) {
  const bool is_conjunction = is_operation(printer, term, OP_AND) == holds;
  g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
  add_parts(printer, parts, term, holds, is_conjunction);
  if (printer->has_failed) return phrase_fail(printer);
  join_objects(printer, parts, is_conjunction);
  Phrase all = {0};
  for (Part *part = (Part *)parts->data, *end = part + parts->len; part < end; part++) {
    if (!part->term.id) continue;
    const Phrase said = say_part(printer, part, end, is_conjunction);
    all = all.text ? phrase_infix(printer, all, is_conjunction ? "&&" : "||", said,
                                  is_conjunction ? LEVEL_AND : LEVEL_OR)
                   : said;
  }
  return all;
}

static Phrase say_float_comparison(Printer *printer, Term term, bool holds) {
  const Phrase a = say_float(printer, operand(printer, term, 0)),
               b = say_float(printer, operand(printer, term, 1));
  if (is_operation(printer, term, OP_FEQ)) return compare(printer, a, holds ? "==" : "!=", b);
  return negated_unless(printer, compare(printer, a, is_operation(printer, term, OP_FLT) ? "<" : "<=", b),
                        holds);
}

Phrase say_predicate(Printer *printer, Term term, bool holds) {
  if (!printer_step(printer)) return phrase_fail(printer);
  const Phrase class = say_float_class(printer, term, holds);
  if (class.text) return class;
  Bounds bounds;
  switch (term_operation(printer->terms, term)) {
  case OP_CONSTANT:
    return phrase(printer, LEVEL_ATOM, "\\%s",
                  term_is_true(printer->terms, term) == holds ? "true" : "false");
  case OP_VARIABLE: return negated_unless(printer, say_validity(printer, term), holds);
  case OP_NOT: return say_predicate(printer, operand(printer, term, 0), !holds);
  case OP_AND:
  case OP_OR: return say_junction(printer, term, holds);
  case OP_XOR:
    return compare(printer, say_predicate(printer, operand(printer, term, 0), true),
                   holds ? "!=" : "==", say_predicate(printer, operand(printer, term, 1), true));
  case OP_ITE:
    return phrase(printer, LEVEL_CHOICE, "%s ? %s : %s",
                  enclosed(printer, say_predicate(printer, operand(printer, term, 0), true), LEVEL_OR),
                  enclosed(printer, say_predicate(printer, operand(printer, term, 1), holds), LEVEL_OR),
                  enclosed(printer, say_predicate(printer, operand(printer, term, 2), holds), LEVEL_CHOICE));
  case OP_EQ: return say_equation(printer, operand(printer, term, 0), operand(printer, term, 1), holds);
  case OP_ULT:
  case OP_SLT:
    return !is_count_of(printer, operand(printer, term, 1), operand(printer, term, 0)) &&
                   as_bounds(printer, term, holds, &bounds)
               ? say_bounds(printer, bounds)
               : say_order(printer, term, holds);
  case OP_EXTRACT: return say_bit(printer, term, holds);
  case OP_FEQ:
  case OP_FLT:
  case OP_FLE: return say_float_comparison(printer, term, holds);
  default: return phrase_fail(printer);
  }
}
