/* Finds the parameter, member or element that a term reads. */
#include "contract/print/private.h"

static const Phrase NOTHING = {0};

static Phrase typed(Phrase object, const Type *type) {
  object.type = type;
  return object;
}

static bool is_scalar(const Type *type) {
  return type_is_integral(type) || type->kind == TYPE_FLOAT || type->kind == TYPE_POINTER;
}

static Phrase member(Printer *printer, Phrase record, const Field *field) {
  if (!*field->name) return typed(record, field->type);
  const bool is_pointed_to =
      record.level == LEVEL_PREFIX && record.text[0] == '*' && record.text[1] != '*' && record.text[1] != '(';
  return typed(is_pointed_to
                   ? phrase(printer, LEVEL_ATOM, "%s->%s", record.text + 1, field->name)
                   : phrase(printer, LEVEL_ATOM, "%s.%s", enclosed(printer, record, LEVEL_ATOM), field->name),
               field->type);
}

static Phrase element(Printer *printer, Phrase base, const Type *type, Phrase index) {
  return typed(phrase(printer, LEVEL_ATOM, "%s[%s]", enclosed(printer, base, LEVEL_ATOM), index.text), type);
}

/* The scalar that holds `width` bits from *offset, which becomes their offset within it. */
static Phrase descend(Printer *printer, Phrase object, uint64_t *offset, unsigned width) {
  const Type *type = object.type;
  if (*offset + width > type->size * 8) return NOTHING;
  if (is_scalar(type)) return object;
  if (type->kind == TYPE_ARRAY) {
    const uint64_t index = *offset / (type->target->size * 8);
    *offset %= type->target->size * 8;
    return descend(printer, element(printer, object, type->target, say_number(printer, index)), offset,
                   width);
  }
  for (const Field *field = type->fields; field < type->fields + type->count; field++) {
    uint64_t inner = *offset - field->bit_offset;
    const Phrase found = field->bit_offset <= *offset && !field->bit_width
                             ? descend(printer, member(printer, object, field), &inner, width)
                             : NOTHING;
    if (!found.text) continue;
    *offset = inner;
    return found;
  }
  return NOTHING;
}

static Phrase whole_scalar(Printer *printer, Phrase object, uint64_t offset, unsigned width) {
  const Phrase found = object.text ? descend(printer, object, &offset, width) : NOTHING;
  return found.text && type_width(found.type) == width ? found : NOTHING;
}

static Phrase name_variable(Printer *printer, Term variable) {
  const Contract *contract = printer->contract;
  if (term_same(variable, contract->result))
    return typed(phrase(printer, LEVEL_ATOM, "\\result"), contract->type->target);
  for (size_t i = 0; i < contract->parameter_count; i++)
    if (term_same(variable, contract->parameters[i].value))
      return typed(phrase(printer, LEVEL_ATOM, "%s", contract->parameters[i].name),
                   contract->parameters[i].type);
  return NOTHING;
}

Term load_from(Printer *printer, Term first_byte, unsigned size) {
  Terms *terms = printer->terms;
  Term bits = first_byte;
  for (unsigned i = 1; i < size; i++)
    bits = term_concat(terms,
                       term_read(terms, term_array(terms, first_byte),
                                 term_with(terms, OP_ADD, operand(printer, first_byte, 0), i)),
                       bits);
  return bits;
}

/* An address as a named pointer, or a global's, plus some bytes. */
typedef struct {
  Phrase base; /* the pointer, or the global itself */
  bool is_global;
  Term distance;
} Anchor;

static bool find_base(Printer *printer, Term address, Term summand, Anchor *anchor) {
  if (is_operation(printer, summand, OP_ADD) || is_operation(printer, summand, OP_SUB))
    return find_base(printer, address, operand(printer, summand, 0), anchor) ||
           (is_operation(printer, summand, OP_ADD) &&
            find_base(printer, address, operand(printer, summand, 1), anchor));
  *anchor = (Anchor){.distance = term_sub(printer->terms, address, summand)};
  for (const Global *global = printer->contract->globals;
       global < printer->contract->globals + printer->contract->global_count; global++) {
    if (!term_same(summand, global->address)) continue;
    anchor->base = typed(phrase(printer, LEVEL_ATOM, "%s", global->name), global->type);
    return anchor->is_global = true;
  }
  anchor->base = name_object(printer, summand);
  return anchor->base.text && anchor->base.type->kind == TYPE_POINTER;
}

/* The term divided by `size` modulo 2^width, if it is plainly a multiple; otherwise NO_TERM. */
static Term quotient(Printer *printer, Term term, uint64_t size) {
  Terms *terms = printer->terms;
  const unsigned width = term_width(terms, term);
  uint64_t value;
  if (size == 1) return term;
  if (term_is_constant(terms, term, &value))
    return word_signed(value, width) % (int64_t)size
               ? NO_TERM
               : term_constant(terms, width, (uint64_t)(word_signed(value, width) / (int64_t)size));
  const Operation operation = term_operation(terms, term);
  if (operation != OP_ADD && operation != OP_SUB && operation != OP_MUL) return NO_TERM;
  const Term left = operation == OP_MUL ? operand(printer, term, 0)
                                        : quotient(printer, operand(printer, term, 0), size),
             right = quotient(printer, operand(printer, term, 1), size);
  return left.id && right.id ? term_binary(terms, operation, left, right) : NO_TERM;
}

/* Which element the distance falls in, with the bytes that are left over. */
static Term split_distance(Printer *printer, Term distance, const Type *type, uint64_t *rest) {
  Terms *terms = printer->terms;
  if (!type->size) return NO_TERM;
  term_split_offset(terms, distance, rest);
  const int64_t size = (int64_t)type->size;
  *rest = (uint64_t)((word_signed(*rest, term_width(terms, distance)) % size + size) % size);
  return quotient(printer, term_with(terms, OP_SUB, distance, *rest), type->size);
}

static Phrase as_pointer(Printer *printer, Anchor anchor) {
  const Type *type = anchor.base.type;
  return !anchor.is_global || type->kind == TYPE_ARRAY
             ? typed(anchor.base, type->target)
             : typed(phrase(printer, LEVEL_PREFIX, "&%s", anchor.base.text), type);
}

static Phrase offset_pointer(Printer *printer, Phrase pointer, Term index) {
  if (term_is_false(printer->terms, index)) return pointer;
  return typed(phrase_infix(printer, pointer, "+", say_congruent(printer, index), LEVEL_SUM), pointer.type);
}

static Phrase byte_pointer(Printer *printer, Anchor anchor) {
  const Phrase base = as_pointer(printer, anchor);
  const Phrase bytes =
      base.type->size == 1
          ? base
          : typed(phrase(printer, LEVEL_PREFIX, "(char *)%s", enclosed(printer, base, LEVEL_PREFIX)),
                  type_integer(1, true));
  return offset_pointer(printer, bytes, anchor.distance);
}

Phrase name_pointer(Printer *printer, Term address) {
  if (term_is_false(printer->terms, address)) return phrase(printer, LEVEL_ATOM, "\\null");
  Anchor anchor;
  if (!find_base(printer, address, address, &anchor)) return NOTHING;
  const Phrase base = as_pointer(printer, anchor);
  if (term_is_false(printer->terms, anchor.distance)) return base;
  const Term index = base.type->size ? quotient(printer, anchor.distance, base.type->size) : NO_TERM;
  return index.id ? offset_pointer(printer, base, index) : byte_pointer(printer, anchor);
}

static Phrase object_at(Printer *printer, Anchor anchor, unsigned width) {
  const Phrase base = as_pointer(printer, anchor);
  uint64_t rest;
  const Term index = split_distance(printer, anchor.distance, base.type, &rest);
  if (!index.id) return NOTHING;
  const bool is_first = term_is_false(printer->terms, index),
             is_array = anchor.is_global && anchor.base.type->kind == TYPE_ARRAY;
  const Phrase object =
      !is_first || is_array ? element(printer, base, base.type, say_congruent(printer, index))
      : anchor.is_global
          ? anchor.base
          : typed(phrase(printer, LEVEL_PREFIX, "*%s", enclosed(printer, base, LEVEL_PREFIX)), base.type);
  return whole_scalar(printer, object, rest * 8, width);
}

static Phrase read_at(Printer *printer, Term address, unsigned width, bool may_cast) {
  Anchor anchor;
  const bool is_anchored = find_base(printer, address, address, &anchor);
  const Phrase object = is_anchored ? object_at(printer, anchor, width) : NOTHING;
  if (object.text || !may_cast) return object;
  const Type *type = type_integer(width / 8, false);
  const Phrase pointer = is_anchored ? byte_pointer(printer, anchor) : say_congruent(printer, address);
  return typed(
      phrase(printer, LEVEL_PREFIX, "*(%s *)%s", type->spelling, enclosed(printer, pointer, LEVEL_PREFIX)),
      type);
}

static Phrase name_load(Printer *printer, Term term, bool may_cast) {
  Terms *terms = printer->terms;
  const unsigned width = term_width(terms, term);
  if (width % 8 || !type_integer(width / 8, false) ||
      !(is_operation(printer, term, OP_READ) || is_operation(printer, term, OP_CONCAT)))
    return NOTHING;
  const Term first = term_extract(terms, term, 0, 8);
  if (!is_operation(printer, first, OP_READ) || !term_same(load_from(printer, first, width / 8), term))
    return NOTHING;
  const bool is_after = term_array(terms, first).id == printer->contract->after.id, outer = printer->is_after;
  if (!is_after && term_array(terms, first).id != printer->contract->before.id) return NOTHING;
  printer->is_after = is_after;
  const Phrase object = read_at(printer, operand(printer, first, 0), width, may_cast);
  printer->is_after = outer;
  if (!object.text || is_after == outer) return object;
  return typed(is_after ? phrase(printer, LEVEL_ATOM, "\\at(%s, Post)", object.text)
                        : phrase(printer, LEVEL_ATOM, "\\old(%s)", object.text),
               object.type);
}

Phrase name_object(Printer *printer, Term term) {
  if (!printer_step(printer)) return NOTHING;
  const bool is_part = is_operation(printer, term, OP_EXTRACT);
  const Phrase variable = name_variable(printer, is_part ? operand(printer, term, 0) : term);
  if (!variable.text) return name_load(printer, term, false);
  return whole_scalar(printer, variable, is_part ? term_lowest_bit(printer->terms, term) : 0,
                      term_width(printer->terms, term));
}

Phrase name_bits(Printer *printer, Term term) {
  Phrase object = name_object(printer, term);
  if (object.text) return object;
  if (!is_operation(printer, term, OP_EXTRACT)) return name_load(printer, term, true);
  const Phrase variable = name_variable(printer, operand(printer, term, 0));
  uint64_t offset = term_lowest_bit(printer->terms, term);
  object = variable.text && type_is_record(variable.type)
               ? descend(printer, variable, &offset, term_width(printer->terms, term))
               : NOTHING;
  if (!object.text || !type_is_integral(object.type)) return NOTHING;
  return offset ? typed(phrase_infix(printer, object, ">>", say_number(printer, offset), LEVEL_SHIFT),
                        object.type)
                : object;
}
