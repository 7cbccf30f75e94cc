/* Pointers and what they point to. The operators map over sets. */
#include "contract/lower/private.h"

Term read_memory(const Lowering *lowering, bool is_after, Term address, uint64_t size) {
  Terms *terms = lowering->terms;
  const Array memory = is_after ? lowering->base->after : lowering->base->before;
  Term bits = term_read(terms, memory, address);
  for (uint64_t i = 1; i < size; i++)
    bits = term_concat(terms, term_read(terms, memory, term_with(terms, OP_ADD, address, i)), bits);
  return bits;
}

static Term read_passed(Lowering *lowering, Lvalue lvalue, uint64_t size) {
  Terms *terms = lowering->terms;
  const unsigned width = term_width(terms, lvalue.bits);
  if (size > width / 8) lower_lack(lowering, "a member beyond the end of a struct that is passed by value");
  const Term is_inside = term_with(terms, OP_ULE, lvalue.address, width / 8 - size);
  undefined_where(lowering, term_not(terms, is_inside), "an index outside its array");
  uint64_t offset;
  if (term_is_constant(terms, lvalue.address, &offset))
    return term_extract(terms, lvalue.bits, term_is_true(terms, is_inside) ? offset * 8 : 0, size * 8);
  const Term distance = term_with(terms, OP_MUL, term_resize(terms, lvalue.address, width, false), 8);
  return term_extract(terms, term_binary(terms, OP_LSHR, lvalue.bits, distance), 0, size * 8);
}

Term lvalue_bits(Lowering *lowering, const Value *value) {
  const Lvalue lvalue = value->lvalue;
  const uint64_t size = lvalue.bit_width ? (lvalue.bit_offset + lvalue.bit_width + 7) / 8 : value->type->size;
  const Term bits = lvalue.bits.id ? read_passed(lowering, lvalue, size)
                                   : read_memory(lowering, lvalue.is_after, lvalue.address, size);
  return lvalue.bit_width ? term_extract(lowering->terms, bits, lvalue.bit_offset, lvalue.bit_width) : bits;
}

static Value *load_scalar(Lowering *lowering, const Value *value) {
  const Type *type = value->type;
  if (type->kind == TYPE_VOID) lower_fail(lowering, "a void pointer points to no value; cast it first");
  if (type->kind == TYPE_FLOAT && !type_float(type->size))
    lower_lack(lowering, "the type %s", type->spelling);
  const Term bits = lvalue_bits(lowering, value);
  if (type->kind == TYPE_POINTER) return pointer_value(lowering, type, bits);
  if (type->kind == TYPE_FLOAT) return real_value(lowering, real_of_float(lowering, bits));
  return integer_value(lowering, integer_of_bits(lowering, bits, type->is_signed));
}

static Value *address_as(Lowering *lowering, const Value *value, const Type *target) {
  if (value->lvalue.bits.id) lower_lack(lowering, "the address of a parameter or result");
  Value *pointer = pointer_value(lowering, pointer_to(lowering->declarations, target), value->lvalue.address);
  pointer->steps = value->steps;
  return pointer;
}

const Value *value_load(Lowering *lowering, const Value *value) {
  if (value->kind != VALUE_LVALUE || value->range || type_is_record(value->type)) return value;
  const Type *type = value->type;
  Value *loaded;
  if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
    loaded = address_as(lowering, value, type->kind == TYPE_ARRAY ? type->target : type);
  } else {
    loaded = load_scalar(lowering, value);
    loaded->type = type;
  }
  loaded->source = value->source;
  return loaded;
}

/* The address of \old(array) is that of the array now, so the call would read other bytes than were meant. */
void require_same_state(Lowering *lowering, const Value *argument, bool is_after) {
  if (argument->kind == VALUE_LVALUE && argument->type->kind == TYPE_ARRAY &&
      argument->lvalue.is_after != lowering->scope.is_after && argument->lvalue.is_after != is_after)
    lower_lack(lowering, "an array of another state in place of a pointer");
}

typedef const Value *Unary(Lowering *lowering, const Value *value);

static const Value *map(Lowering *lowering, const GPtrArray *values, Unary *operation) {
  GPtrArray *results = arena_list(lowering->scratch);
  for (size_t i = 0; i < values->len; i++)
    g_ptr_array_add(results, (Value *)operation(lowering, values->pdata[i]));
  return set_new(lowering, results);
}

const Value *value_dereference(Lowering *lowering, const Value *pointer) {
  if (pointer->kind == VALUE_SET) return map(lowering, pointer->members, value_dereference);
  if (pointer->kind == VALUE_LVALUE && pointer->range)
    return map(lowering, set_elements(lowering, pointer), value_dereference);
  if (pointer->kind == VALUE_LVALUE && pointer->type->kind == TYPE_ARRAY)
    return value_index(lowering, pointer, integer_value(lowering, integer_small(lowering, 0)));
  if (pointer->kind != VALUE_POINTER) pointer = as_pointer(lowering, pointer);
  return value_new(lowering,
                   (Value){VALUE_LVALUE, pointer->type->target, pointer->range,
                           pointer->range ? pointer->source : NULL, pointer->steps,
                           .lvalue = {.address = pointer->pointer, .is_after = lowering->scope.is_after}});
}

const Value *value_address(Lowering *lowering, const Value *lvalue) {
  if (lvalue->kind == VALUE_SET) return map(lowering, lvalue->members, value_address);
  if (lvalue->kind != VALUE_LVALUE || lvalue->lvalue.bit_width) lower_fail(lowering, "this has no address");
  Value *pointer = address_as(lowering, lvalue, lvalue->type);
  pointer->range = lvalue->range;
  pointer->source = lvalue->range ? lvalue->source : NULL;
  return pointer;
}

const Integer *stride_of(Lowering *lowering, const Type *target) {
  if (!target->size && target->kind != TYPE_VOID)
    lower_fail(lowering, "the size of %s is not known", target->spelling);
  return integer_small(lowering, (long)MAX(target->size, 1));
}

typedef const Value *Binary(Lowering *lowering, const Value *a, const Value *b);

/* NULL unless one of them is a set that the operation must go through member by member. */
static const Value *map_pairs(Lowering *lowering, const Value *base, const Value *index, Binary *operation) {
  const bool spreads_index = index->kind == VALUE_SET || (index->kind == VALUE_LVALUE && index->range);
  if (!is_set(base) && !spreads_index) return NULL;
  const GPtrArray *bases = set_elements(lowering, base),
                  *indices = (index->kind == VALUE_LVALUE ? set_elements : set_parts)(lowering, index);
  GPtrArray *results = arena_list(lowering->scratch);
  for (size_t i = 0; i < bases->len; i++)
    for (size_t j = 0; j < indices->len; j++)
      g_ptr_array_add(results, (Value *)operation(lowering, bases->pdata[i], indices->pdata[j]));
  return set_new(lowering, results);
}

const Value *pointer_add(Lowering *lowering, const Value *pointer, const Value *offset) {
  const bool shifts_range = pointer->kind == VALUE_POINTER && !is_set(offset);
  const Value *mapped = shifts_range ? NULL : map_pairs(lowering, pointer, offset, pointer_add);
  if (mapped) return mapped;
  Value *sum = value_new(lowering, shifts_range ? *pointer : *as_pointer(lowering, pointer));
  if (offset->kind == VALUE_RANGE) {
    sum->range = offset->range;
  } else {
    advance_address(lowering, sum, sum->type->target, as_integer(lowering, offset));
    sum->source = NULL;
  }
  return sum;
}

static bool is_input(const Lowering *lowering, Term pointer) {
  return term_operation(lowering->terms, pointer) == OP_VARIABLE &&
         !term_same(pointer, lowering->base->result);
}

const Integer *pointer_difference(Lowering *lowering, const Value *a, const Value *b) {
  const Integer *stride = stride_of(lowering, a->type->target);
  if (mpz_cmp(stride->least, stride_of(lowering, b->type->target)->least))
    lower_fail(lowering, "cannot subtract %s from %s", b->type->spelling, a->type->spelling);
  /* Two inputs can lie further apart than a signed word holds. One that derives from the other cannot, and
   * cancels. */
  const Integer *distance =
      is_input(lowering, a->pointer) && is_input(lowering, b->pointer)
          ? integer_apply(lowering, OP_SUB, integer_of_bits(lowering, a->pointer, false),
                          integer_of_bits(lowering, b->pointer, false))
          : integer_of_bits(lowering, term_sub(lowering->terms, a->pointer, b->pointer), true);
  return integer_apply(lowering, OP_SDIV, distance, stride);
}

/* An array keeps the state that it was named in, and closes open ranges. */
const Value *value_index(Lowering *lowering, const Value *base, const Value *index) {
  const bool is_array = base->kind == VALUE_LVALUE && base->type->kind == TYPE_ARRAY;
  if (!is_array && base->kind != VALUE_SET)
    return value_dereference(lowering, pointer_add(lowering, base, index));
  const Value *mapped = map_pairs(lowering, base, index, value_index);
  if (mapped) return mapped;
  Value *element = value_new(
      lowering, (Value){VALUE_LVALUE, base->type->target, .steps = base->steps, .lvalue = base->lvalue});
  element->lvalue.padding = 0;
  if (index->kind != VALUE_RANGE) {
    advance_address(lowering, element, element->type, as_integer(lowering, index));
    return element;
  }
  Range range = *index->range;
  if (!range.low) range.low = integer_small(lowering, 0);
  if (!range.end && base->type->count) range.end = integer_small(lowering, (long)base->type->count);
  element->range = arena_copy(lowering->scratch, &range, sizeof range);
  element->source = base->source;
  return element;
}

static uint64_t padding_after(const Type *record, const Field *field) {
  if (record->kind != TYPE_STRUCT || field->bit_width) return 0;
  const uint64_t end = field->bit_offset / 8 + field->type->size,
                 next = field + 1 < record->fields + record->count ? field[1].bit_offset / 8 : record->size;
  return next > end ? next - end : 0;
}

const Value *value_field(Lowering *lowering, const Value *record, const Field *field) {
  Lvalue lvalue = record->lvalue;
  lvalue.address = term_with(lowering->terms, OP_ADD, lvalue.address, field->bit_offset / 8);
  lvalue.bit_offset = field->bit_offset % 8;
  lvalue.bit_width = field->bit_width;
  const uint64_t here = field->bit_offset / 8;
  lvalue.run_before = here;
  lvalue.run_after = record->type->size - here;
  for (size_t i = 0; field->bit_width && record->type->kind == TYPE_STRUCT && i < record->type->count; i++) {
    const Field *other = &record->type->fields[i];
    const uint64_t start = other->bit_offset / 8, end = start + other->type->size;
    if (!other->bit_width && end <= here) lvalue.run_before = MIN(lvalue.run_before, here - end);
    if (!other->bit_width && start > here) lvalue.run_after = MIN(lvalue.run_after, start - here);
  }
  lvalue.padding = padding_after(record->type, field);
  return value_new(lowering, (Value){VALUE_LVALUE, field->type, .steps = record->steps, .lvalue = lvalue});
}

/* Looks into members without a name too. */
static const Value *find_member(Lowering *lowering, const Value *record, const char *name,
                                GPtrArray *others) {
  for (size_t i = 0; i < record->type->count; i++) {
    const Field *field = &record->type->fields[i];
    if (g_str_equal(field->name, name)) return value_field(lowering, record, field);
    if (*field->name) g_ptr_array_add(others, (char *)field->name);
    const Value *inner = !*field->name && type_is_record(field->type)
                             ? find_member(lowering, value_field(lowering, record, field), name, others)
                             : NULL;
    if (inner) return inner;
  }
  return NULL;
}

const Value *value_member(Lowering *lowering, const Value *record, const char *name) {
  GPtrArray *list = arena_list(lowering->scratch);
  if (is_set(record)) {
    const GPtrArray *records = set_elements(lowering, record);
    for (size_t i = 0; i < records->len; i++)
      g_ptr_array_add(list, (Value *)value_member(lowering, records->pdata[i], name));
    return set_new(lowering, list);
  }
  if (record->kind != VALUE_LVALUE || !type_is_record(record->type))
    lower_fail(lowering, "expected a struct or union before .%s, not %s", name,
               value_describe(lowering, record));
  const Value *member = find_member(lowering, record, name, list);
  if (member) return member;
  char *suggestion = arena_adopt(lowering->scratch,
                                 error_suggestion(name, (const char *const *)list->pdata, list->len), g_free);
  lower_fail(lowering, "%s has no member %s%s", record->type->spelling, name, suggestion);
}
