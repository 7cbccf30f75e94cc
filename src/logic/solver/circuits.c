#include "logic/solver/circuits_private.h"

static void fill(Wire *word, unsigned width, Wire value) {
  for (unsigned i = 0; i < width; i++) word[i] = value;
}

static Wire *zero_word(unsigned width) {
  Wire *word = g_new(Wire, width);
  fill(word, width, LOW);
  return word;
}

static bool is_fixed(unsigned width, const Wire *word) {
  for (unsigned i = 0; i < width; i++)
    if (abs(word[i]) != HIGH) return false;
  return true;
}

Wire circuit_equal(Gates *gates, unsigned width, const Wire *a, const Wire *b) {
  if (width == 1) return -gate_xor(gates, *a, *b);
  const unsigned half = width / 2;
  const Wire low = circuit_equal(gates, half, a, b);
  return gate_and(gates, low, circuit_equal(gates, width - half, a + half, b + half));
}

Wire circuit_less(Gates *gates, unsigned width, const Wire *a, const Wire *b, bool is_signed) {
  Wire less = LOW;
  for (unsigned i = 0; i < width; i++)
    less = is_signed && i == width - 1 ? gate_majority(gates, a[i], -b[i], less)
                                       : gate_majority(gates, -a[i], b[i], less);
  return less;
}

/* a + b, or a - b; `result` may be `a`. Returns the carry, which for a difference is that there is no borrow.
 */
static Wire add(Gates *gates, unsigned width, const Wire *a, const Wire *b, bool subtract, Wire *result) {
  Wire carry = subtract ? HIGH : LOW;
  for (unsigned i = 0; i < width; i++) {
    const Wire x = a[i], y = subtract ? -b[i] : b[i];
    result[i] = gate_xor(gates, gate_xor(gates, x, y), carry);
    carry = gate_majority(gates, x, y, carry);
  }
  return carry;
}

/* `result` may be `a`. */
static void negate_if(Gates *gates, unsigned width, Wire condition, const Wire *a, Wire *result) {
  Wire any_below = LOW;
  for (unsigned i = 0; i < width; i++) {
    const Wire bit = a[i];
    result[i] = gate_xor(gates, bit, gate_and(gates, condition, any_below));
    any_below = gate_or(gates, any_below, bit);
  }
}

/* A run of ones in the factor costs one subtraction and one addition. */
static void multiply_by_fixed(Gates *gates, unsigned width, const Wire *a, const Wire *factor, Wire *result) {
  bool carry = false;
  for (unsigned i = 0; i < width; i++) {
    if ((factor[i] == HIGH) == carry) continue;
    carry = i + 1 < width && factor[i + 1] == HIGH;
    add(gates, width - i, result + i, a, carry, result + i);
  }
}

static void multiply(Gates *gates, unsigned width, const Wire *a, const Wire *b, Wire *result) {
  fill(result, width, LOW);
  if (is_fixed(width, a) || is_fixed(width, b)) {
    const bool swap = !is_fixed(width, b);
    multiply_by_fixed(gates, width, swap ? b : a, swap ? a : b, result);
    return;
  }
  unsigned differing = 0;
  while (differing + 1 < width && a[differing] == b[differing]) differing++;
  const Wire *first = a[differing] < b[differing] ? a : b, *second = first == a ? b : a;
  g_autofree Wire *row = g_new(Wire, width);
  for (unsigned i = 0; i < width; i++) {
    for (unsigned j = 0; j < width - i; j++) row[j] = gate_and(gates, first[j], second[i]);
    add(gates, width - i, result + i, row, false, result + i);
  }
}

/* Long division. After n steps the remainder has n bits, and never more than a divisor that is not zero. */
static void divide(Gates *gates, unsigned width, const Wire *a, const Wire *b, Wire *quotient,
                   Wire *remainder) {
  unsigned divisor_bits = width;
  while (divisor_bits && b[divisor_bits - 1] == LOW) divisor_bits--;
  bool may_be_zero = true;
  g_autofree Wire *exceeds = zero_word(width + 1), *difference = g_new(Wire, width);
  for (unsigned i = width; i--;) {
    exceeds[i] = gate_or(gates, exceeds[i + 1], b[i]);
    may_be_zero &= b[i] != HIGH;
  }
  fill(remainder, width, LOW);
  for (unsigned bits = 1; bits <= width; bits++) {
    memmove(remainder + 1, remainder, (width - 1) * sizeof *remainder);
    remainder[0] = a[width - bits];
    const Wire fits = gate_and(gates, add(gates, bits, remainder, b, true, difference), -exceeds[bits]);
    quotient[width - bits] = fits;
    for (unsigned i = 0; i < bits; i++)
      remainder[i] =
          i >= divisor_bits && !may_be_zero ? LOW : gate_choose(gates, fits, difference[i], remainder[i]);
  }
}

static void apply_division(Gates *gates, Operation operation, unsigned width, const Wire *a, const Wire *b,
                           Wire *result) {
  const bool is_signed = operation == OP_SDIV || operation == OP_SREM;
  const Wire a_sign = is_signed ? a[width - 1] : LOW, b_sign = is_signed ? b[width - 1] : LOW;
  g_autofree Wire *x = g_new(Wire, width), *y = g_new(Wire, width), *unwanted = g_new(Wire, width);
  negate_if(gates, width, a_sign, a, x);
  negate_if(gates, width, b_sign, b, y);
  const bool wants_quotient = operation == OP_UDIV || operation == OP_SDIV;
  divide(gates, width, x, y, wants_quotient ? result : unwanted, wants_quotient ? unwanted : result);
  negate_if(gates, width, wants_quotient ? gate_xor(gates, a_sign, b_sign) : a_sign, result, result);
}

static void shift(Gates *gates, Operation operation, unsigned width, const Wire *a, const Wire *by,
                  Wire *result) {
  const Wire filler = operation == OP_ASHR ? a[width - 1] : LOW;
  Wire too_far = LOW;
  memcpy(result, a, width * sizeof *a);
  for (unsigned stage = 0; stage < width; stage++) {
    if (stage >= integer_bits(width - 1)) {
      too_far = gate_or(gates, too_far, by[stage]);
      continue;
    }
    const unsigned distance = 1U << stage;
    for (unsigned n = 0; n < width; n++) {
      const unsigned i = operation == OP_SHL ? width - 1 - n : n;
      const Wire moved =
          n + distance >= width ? filler : result[operation == OP_SHL ? i - distance : i + distance];
      result[i] = gate_choose(gates, by[stage], moved, result[i]);
    }
  }
  for (unsigned i = 0; i < width; i++) result[i] = gate_choose(gates, too_far, filler, result[i]);
}

static void count_zeros(Gates *gates, unsigned width, const Wire *a, bool from_top, Wire *result) {
  fill(result, width, LOW);
  for (unsigned bit = 0; bit < integer_bits(width); bit++) {
    result[bit] = width >> bit & 1 ? HIGH : LOW;
    for (unsigned i = width; i--;)
      result[bit] =
          gate_choose(gates, a[from_top ? width - 1 - i : i], i >> bit & 1 ? HIGH : LOW, result[bit]);
  }
}

/* Sets as many bits of `result` as the count can need, and leaves the rest. */
static void count_ones(Gates *gates, unsigned width, const Wire *a, Wire *result) {
  if (width == 1) {
    *result = *a;
    return;
  }
  g_autofree Wire *upper = zero_word(integer_bits(width));
  count_ones(gates, width / 2, a, result);
  count_ones(gates, width - width / 2, a + width / 2, upper);
  add(gates, integer_bits(width), result, upper, false, result);
}

void circuit_apply(Gates *gates, Operation operation, unsigned width, const Wire *a, const Wire *b,
                   Wire *result) {
  switch (operation) {
  case OP_NEG: negate_if(gates, width, HIGH, a, result); break;
  case OP_CLZ:
  case OP_CTZ: count_zeros(gates, width, a, operation == OP_CLZ, result); break;
  case OP_POPCOUNT:
    fill(result, width, LOW);
    count_ones(gates, width, a, result);
    break;
  case OP_ADD:
  case OP_SUB: add(gates, width, a, b, operation == OP_SUB, result); break;
  case OP_MUL: multiply(gates, width, a, b, result); break;
  case OP_UDIV:
  case OP_SDIV:
  case OP_UREM:
  case OP_SREM: apply_division(gates, operation, width, a, b, result); break;
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: shift(gates, operation, width, a, b, result); break;
  default:
    for (unsigned i = 0; i < width; i++)
      result[i] = operation == OP_NOT   ? -a[i]
                  : operation == OP_AND ? gate_and(gates, a[i], b[i])
                  : operation == OP_OR  ? gate_or(gates, a[i], b[i])
                                        : gate_xor(gates, a[i], b[i]);
  }
}

Wire circuit_look_up(Gates *gates, Table table, unsigned bit, unsigned index_width, const Wire *index) {
  if (!table.count) return LOW;
  if (!index_width) return *table.entries >> bit & 1 ? HIGH : LOW;
  const Wire top = index[index_width - 1];
  const size_t half = MIN(table.count, (size_t)1 << MIN(index_width - 1, 63));
  const Table lower = {table.entries, top == HIGH ? 0 : half};
  const Table upper = {table.entries + half, top == LOW ? 0 : table.count - half};
  const Wire if_set = circuit_look_up(gates, upper, bit, index_width - 1, index);
  return gate_choose(gates, top, if_set, circuit_look_up(gates, lower, bit, index_width - 1, index));
}
