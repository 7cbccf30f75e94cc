#include "logic/rewrite/rewrite.h"
#include "logic/term/apply.h"

Term term_constant(Terms *terms, unsigned width, uint64_t value) {
  Node node = node_shape(OP_CONSTANT, width, NO_TERM, NO_TERM, NO_TERM, 0);
  node.facts.ones = value & facts_mask(width);
  const Term known = node_find(terms, &node);
  if (known.id) return known;
  node.facts = facts_of_integer(width, node.facts.ones);
  return node_add(terms, &node);
}

static Facts facts_of_number(unsigned width, const mpz_t value) {
  g_auto(Number) reading;
  mpz_init_set(reading.value, value);
  number_make_signed(reading.value, width);
  if (mpz_sizeinbase(reading.value, 2) <= RANGE_BITS)
    return facts_of_integer(width, number_integer(reading.value));
  Facts facts = facts_unknown(width);
  facts.ones = mpz_getlimbn(value, 0);
  facts.zeros = ~facts.ones;
  return facts;
}

Term term_big_constant(Terms *terms, unsigned width, const mpz_t value) {
  g_auto(Number) reduced;
  mpz_init(reduced.value);
  mpz_fdiv_r_2exp(reduced.value, value, width);
  const size_t limbs = mpz_size(reduced.value);
  if (limbs <= 1) return term_constant(terms, width, mpz_get_ui(reduced.value));
  const uint32_t blob = terms_intern(terms, mpz_limbs_read(reduced.value), limbs * sizeof(mp_limb_t));
  Node node = node_shape(OP_CONSTANT, width, NO_TERM, NO_TERM, NO_TERM, blob + 1);
  node.facts = facts_of_number(width, reduced.value);
  const Term known = node_find(terms, &node);
  return known.id ? known : node_add(terms, &node);
}

Term term_integer(Terms *terms, unsigned width, Integer value) {
  if (width <= 64 || !(value >> 64)) return term_constant(terms, width, (uint64_t)value);
  g_auto(Number) number;
  mpz_init(number.value);
  number_set_integer(number.value, value);
  return term_big_constant(terms, width, number.value);
}

Term term_variable(Terms *terms, unsigned width, const char *name) {
  g_ptr_array_add(terms->names, arena_string(terms->arena, name));
  return node_keep(terms, node_shape(OP_VARIABLE, width, NO_TERM, NO_TERM, NO_TERM, terms->names->len - 1));
}

Array array_new(Terms *terms, unsigned address_width, const char *name) {
  const ArrayDeclaration declaration = {arena_string(terms->arena, name), address_width};
  g_array_append_val(terms->arrays, declaration);
  return (Array){terms->arrays->len - 1};
}

/* A term of mismatched widths has no meaning, so nothing that rested on it could be trusted. */
static unsigned common_width(const Terms *terms, Term a, Term b) {
  const unsigned first = term_width(terms, a), second = term_width(terms, b);
  if (first != second || !first) g_error("operands of %u and %u bits", first, second);
  return first;
}

Term term_unary(Terms *terms, Operation operation, Term a) {
  return rewrite(terms, node_shape(operation, common_width(terms, a, a), a, NO_TERM, NO_TERM, 0));
}

Term term_binary(Terms *terms, Operation operation, Term a, Term b) {
  const unsigned width = common_width(terms, a, b);
  return rewrite(terms, node_shape(operation, operation >= OP_EQ ? 1 : width, a, b, NO_TERM, 0));
}

Term term_ite(Terms *terms, Term condition, Term then, Term otherwise) {
  if (term_width(terms, condition) != 1) g_error("a condition of %u bits", term_width(terms, condition));
  const unsigned width = common_width(terms, then, otherwise);
  if (term_is_true(terms, condition) || term_same(then, otherwise)) return then;
  if (term_is_false(terms, condition)) return otherwise;
  return rewrite(terms, node_shape(OP_ITE, width, condition, then, otherwise, 0));
}

Term term_extract(Terms *terms, Term a, unsigned lowest_bit, unsigned width) {
  const unsigned whole = term_width(terms, a);
  if (!width || lowest_bit + width > whole) g_error("%u bits from bit %u of %u", width, lowest_bit, whole);
  return width == whole ? a : rewrite(terms, node_shape(OP_EXTRACT, width, a, NO_TERM, NO_TERM, lowest_bit));
}

Term term_concat(Terms *terms, Term high, Term low) {
  const unsigned width = common_width(terms, high, high) + common_width(terms, low, low);
  return rewrite(terms, node_shape(OP_CONCAT, width, high, low, NO_TERM, 0));
}

Term term_resize(Terms *terms, Term a, unsigned width, bool is_signed) {
  if (width <= common_width(terms, a, a)) return term_extract(terms, a, 0, width);
  return rewrite(terms, node_shape(is_signed ? OP_SEXT : OP_ZEXT, width, a, NO_TERM, NO_TERM, 0));
}

Term term_float(Terms *terms, Operation operation, Rounding rounding, unsigned width, Term a, Term b,
                Term c) {
  const bool compares = operation >= OP_FEQ && operation <= OP_FLE;
  return rewrite(terms, node_shape(operation, width, a, b, c, compares ? 0 : rounding));
}

Term term_read(Terms *terms, Array array, Term address) {
  const unsigned width = array_declaration(terms, array)->address_width;
  if (term_width(terms, address) != width) g_error("an address of %u bits", term_width(terms, address));
  return rewrite(terms, node_shape(OP_READ, 8, address, NO_TERM, NO_TERM, array.id));
}

Term term_table(Terms *terms, const uint64_t *entries, size_t count, unsigned width, Term index) {
  const Integer last = node_of(terms, index)->facts.as_unsigned.most;
  if (last < (Integer)count) count = (size_t)last + 1;
  g_autofree uint64_t *reduced = g_new(uint64_t, count + 1);
  for (size_t i = 0; i < count; i++) reduced[i] = entries[i] & word_mask(width);
  const uint32_t table = terms_intern(terms, reduced, count * sizeof *reduced);
  return rewrite(terms, node_shape(OP_TABLE, width, index, NO_TERM, NO_TERM, table));
}

Term node_rebuild(Terms *terms, const Node *node, const Term *operands) {
  if (node->operation == OP_FIRST) return term_first(terms, operands[0], operands[1], operands[2]);
  if (node->operation == OP_ITE) return term_ite(terms, operands[0], operands[1], operands[2]);
  Node shape = *node;
  memcpy(shape.operands, operands, node->arity * sizeof *operands);
  return rewrite(terms, shape);
}

Operation term_operation(const Terms *terms, Term term) { return node_of(terms, term)->operation; }
unsigned term_width(const Terms *terms, Term term) { return node_of(terms, term)->width; }
unsigned term_arity(const Terms *terms, Term term) { return node_of(terms, term)->arity; }
unsigned term_lowest_bit(const Terms *terms, Term extract) { return node_of(terms, extract)->detail; }
Array term_array(const Terms *terms, Term read) { return (Array){node_of(terms, read)->detail}; }
Rounding term_rounding(const Terms *terms, Term term) { return node_of(terms, term)->detail; }

Term term_operand(const Terms *terms, Term term, unsigned position) {
  return node_of(terms, term)->operands[position];
}

const char *term_name(const Terms *terms, Term variable) {
  return terms->names->pdata[node_of(terms, variable)->detail];
}

bool term_is_constant(const Terms *terms, Term term, uint64_t *value) {
  const Node *node = node_of(terms, term);
  if (!term.id || node->operation != OP_CONSTANT || node->detail) return false;
  if (value) *value = node->facts.ones;
  return true;
}

void term_big_value(const Terms *terms, Term constant, mpz_t value) {
  mpz_t view;
  mpz_set(value, node_number(terms, node_of(terms, constant), view));
}

bool term_has_floats(const Terms *terms, Term term) { return node_of(terms, term)->contents & HAS_FLOAT; }

bool term_is_true(const Terms *terms, Term term) {
  uint64_t value;
  return term_is_constant(terms, term, &value) && value == 1;
}

bool term_is_false(const Terms *terms, Term term) {
  uint64_t value;
  return term_is_constant(terms, term, &value) && !value;
}

Interval term_interval(const Terms *terms, Term term) {
  const Range range = node_of(terms, term)->facts.as_unsigned;
  return (Interval){(uint64_t)range.least, (uint64_t)range.most};
}

uint64_t term_known_zeros(const Terms *terms, Term term) { return node_of(terms, term)->facts.zeros; }
uint64_t term_known_ones(const Terms *terms, Term term) { return node_of(terms, term)->facts.ones; }

Term term_split_offset(Terms *terms, Term term, uint64_t *offset) {
  const Node *node = node_of(terms, term);
  if (term_is_constant(terms, term, offset)) return NO_TERM;
  if (node->operation == OP_ADD && term_is_constant(terms, node->operands[1], offset))
    return node->operands[0];
  *offset = 0;
  return term;
}
