/* The control words of SSE and x87, and x87's formats in memory. Exception flags read as arbitrary. */
#include "binary/lift/ieee_private.h"
#include "binary/lift/x86/x86_private.h"

enum {
  EXCEPTION_FLAGS = 6,
  MXCSR_ROUNDING = 13,
  X87_ROUNDING = 10,
  X87_TOP = 11,
  X87_CONDITION_MASK = 0x4700
};
enum { EXTENDED_BIAS = 16383, DOUBLE_BIAS = 1023, EXTENDED_SPECIAL = 0x7fff, DOUBLE_SPECIAL = 0x7ff };

/* Offsets in the area of fxsave. */
enum { SAVED_STATUS = 2, SAVED_TAGS = 4, SAVED_MXCSR = 24, SAVED_STACK = 32 };

static Node load(Lifter *lifter, Node address, unsigned offset, unsigned width) {
  return lifter_load(lifter, plus(address, offset), width).parts[0];
}

static void store(Lifter *lifter, Node address, unsigned offset, Node value) {
  lifter_store(lifter, plus(address, offset), vector_of(value));
}

static Node control_to_slot(Node word, unsigned rounding, uint16_t usual) {
  const Node others = masked(bit_xor(word, like(word, usual)), ~(3u << rounding));
  return node_concat(others, zero_extend(node_extract(word, rounding, 2), X86_CONTROL_SHIFT));
}

static Node control_from_slot(Node slot, unsigned rounding, uint16_t usual) {
  const Node others = node_extract(slot, X86_CONTROL_SHIFT, 16);
  return bit_or(bit_xor(others, like(others, usual)),
                shift_left(zero_extend(low_bits(slot, 2), 16), rounding));
}

static Node mxcsr_to_slot(Node mxcsr) {
  const Node controls = node_extract(mxcsr, EXCEPTION_FLAGS, 16 - EXCEPTION_FLAGS);
  return control_to_slot(shift_left(zero_extend(controls, 16), EXCEPTION_FLAGS), MXCSR_ROUNDING,
                         X86_DEFAULT_MXCSR);
}

Node x86_check_mxcsr(Lifter *lifter, const Node *arguments) {
  lifter_fault(lifter, nonzero(node_extract(arguments[0], 16, 16)), FAULT_ILLEGAL);
  return mxcsr_to_slot(arguments[0]);
}

Node x86_create_mxcsr(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  const Node word =
      control_from_slot(lifter_get(lifter, X86_SLOT(SSEROUND)), MXCSR_ROUNDING, X86_DEFAULT_MXCSR);
  return node_concat(node_extract(word, EXCEPTION_FLAGS, 16 - EXCEPTION_FLAGS),
                     lifter_arbitrary(lifter, EXCEPTION_FLAGS));
}

Node x86_save_mxcsr(Lifter *lifter, const Node *arguments) {
  store(lifter, arguments[1], SAVED_MXCSR, zero_extend(x86_create_mxcsr(lifter, NULL), 32));
  store(lifter, arguments[1], SAVED_MXCSR + 4, constant(lifter, 32, 0xffff));
  return NULL;
}

Node x86_restore_mxcsr(Lifter *lifter, const Node *arguments) {
  lifter_set(lifter, X86_SLOT(SSEROUND), mxcsr_to_slot(load(lifter, arguments[1], SAVED_MXCSR, 32)));
  return constant(lifter, 64, 0);
}

Node x87_check_control(G_GNUC_UNUSED Lifter *lifter, const Node *arguments) {
  const Node word = masked(low_bits(arguments[0], 16), 0x1f3f);
  return control_to_slot(bit_or(word, like(word, 0x40)), X87_ROUNDING, X86_DEFAULT_X87_CONTROL);
}

Node x87_create_control(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  return control_from_slot(lifter_get(lifter, X86_SLOT(FPROUND)), X87_ROUNDING, X86_DEFAULT_X87_CONTROL);
}

static Node status_word(Lifter *lifter) {
  const Node top = zero_extend(low_bits(lifter_get(lifter, X86_SLOT(FTOP)), 3), 16);
  const Node conditions = masked(low_bits(lifter_get(lifter, X86_SLOT(FC3210)), 16), X87_CONDITION_MASK);
  const Node word = bit_or(shift_left(top, X87_TOP), conditions);
  return node_concat(node_extract(word, EXCEPTION_FLAGS, 16 - EXCEPTION_FLAGS),
                     lifter_arbitrary(lifter, EXCEPTION_FLAGS));
}

static void set_words(Lifter *lifter, Node control, Node status) {
  lifter_set(lifter, X86_SLOT(FPROUND), x87_check_control(lifter, &control));
  lifter_set(lifter, X86_SLOT(FTOP), node_extract(status, X87_TOP, 3));
  lifter_set(lifter, X86_SLOT(FC3210), masked(status, X87_CONDITION_MASK));
}

Node x87_initialise(Lifter *lifter, G_GNUC_UNUSED const Node *arguments) {
  set_words(lifter, constant(lifter, 16, X86_DEFAULT_X87_CONTROL), constant(lifter, 16, 0));
  lifter_set(lifter, X86_SLOT(FPTAG), constant(lifter, 64, 0));
  return NULL;
}

/* Rounds to nearest, but keeps a number finite and above zero, so that tests against LDBL_MAX and LDBL_MIN
 * work. */
static Node load_extended(Lifter *lifter, Node address) {
  const Node significand = load(lifter, address, 0, 64), head = load(lifter, address, 8, 16);
  const Node exponent = plus(zero_extend(low_bits(head, 15), 64), DOUBLE_BIAS - EXTENDED_BIAS);
  const Node is_normal = less(like(exponent, 0), exponent, true);
  const Node dropped = choose(is_normal, like(exponent, 11), subtract(like(exponent, 12), exponent));
  const Node kept = node_binary(OP_LSHR, significand, dropped);
  const Node rest = node_binary(OP_SHL, significand, subtract(like(dropped, 64), dropped));
  const Node rounds_up = below(like(rest, sign_mask(64)), bit_or(rest, masked(kept, 1)));
  const Node base = choose(is_normal, shift_left(plus(exponent, -1), 52), like(exponent, 0));
  const Node finite = add(add(base, kept), zero_extend(rounds_up, 64));

  const Node infinity = like(finite, (uint64_t)DOUBLE_SPECIAL << 52);
  const Node payload = zero_extend(node_extract(significand, 11, 52), 64);
  const Node nan = bit_or(infinity, choose(nonzero(payload), payload, like(payload, sign_mask(52))));
  const Node special = choose(nonzero(low_bits(significand, 63)), nan, infinity);
  const Node fits = bit_and(less(exponent, like(exponent, DOUBLE_SPECIAL), true), below(finite, infinity));
  const Node small = choose(nonzero(finite), finite, zero_extend(nonzero(significand), 64));
  const Node large = choose(equals(low_bits(head, 15), EXTENDED_SPECIAL), special, plus(infinity, -1));
  return node_concat(top_bit(head), low_bits(choose(fits, small, large), 63));
}

static void store_extended(Lifter *lifter, Node address, Node value) {
  const Node exponent = zero_extend(node_extract(value, 52, 11), 15);
  const Node fraction = shift_left(zero_extend(low_bits(value, 52), 64), 11);
  const Node is_tiny = equals(exponent, 0), gap = node_unary(OP_CLZ, fraction);
  const Node tiny =
      choose(nonzero(fraction), subtract(like(exponent, EXTENDED_BIAS - DOUBLE_BIAS + 1), low_bits(gap, 15)),
             exponent);
  const Node normal = choose(equals(exponent, DOUBLE_SPECIAL), like(exponent, EXTENDED_SPECIAL),
                             plus(exponent, EXTENDED_BIAS - DOUBLE_BIAS));
  store(lifter, address, 0,
        choose(is_tiny, node_binary(OP_SHL, fraction, gap), bit_or(fraction, like(fraction, sign_mask(64)))));
  store(lifter, address, 8, node_concat(top_bit(value), choose(is_tiny, tiny, normal)));
}

Node x87_load_extended(Lifter *lifter, const Node *arguments) { return load_extended(lifter, arguments[0]); }

Node x87_store_extended(Lifter *lifter, const Node *arguments) {
  store_extended(lifter, arguments[0], arguments[1]);
  return NULL;
}

static Node is_in_use(Lifter *lifter, unsigned index) {
  return nonzero(lifter_read(lifter, X86_OFFSET(FPTAG) + index, 8).parts[0]);
}

static void set_in_use(Lifter *lifter, unsigned index, Node in_use) {
  lifter_write(lifter, X86_OFFSET(FPTAG) + index, vector_of(zero_extend(in_use, 8)));
}

Node x87_save(Lifter *lifter, const Node *arguments) {
  const Node area = arguments[1];
  const uint64_t top = known_value(lifter_get(lifter, X86_SLOT(FTOP)));
  Node tags[8];
  for (unsigned i = 0; i < 8; i++) {
    tags[i] = is_in_use(lifter, i);
    store(lifter, area, SAVED_STACK + 16 * i + 8, constant(lifter, 64, 0));
    store_extended(lifter, plus(area, SAVED_STACK + 16 * i),
                   lifter_get(lifter, X86_SLOT(FPREG) + (top + i) % 8));
  }
  store(lifter, area, 0, x87_create_control(lifter, NULL));
  store(lifter, area, SAVED_STATUS, status_word(lifter));
  store(lifter, area, SAVED_TAGS, zero_extend(vector_join(tags, 8).parts[0], 32));
  for (unsigned offset = 8; offset < SAVED_MXCSR; offset += 8)
    store(lifter, area, offset, constant(lifter, 64, 0));
  return NULL;
}

Node x87_restore(Lifter *lifter, const Node *arguments) {
  const Node area = arguments[1], status = load(lifter, area, SAVED_STATUS, 16),
             tags = load(lifter, area, SAVED_TAGS, 8);
  set_words(lifter, load(lifter, area, 0, 16), status);
  for (unsigned i = 0; i < 8; i++) {
    const Node depth = zero_extend(plus(node_unary(OP_NEG, node_extract(status, X87_TOP, 3)), i), 64);
    lifter_set(lifter, X86_SLOT(FPREG) + i,
               load_extended(lifter, add(plus(area, SAVED_STACK), shift_left(depth, 4))));
    set_in_use(lifter, i, bit_at(tags, i));
  }
  return constant(lifter, 64, 0);
}

/* fnstenv, which also masks all exceptions. */
Node x87_save_environment(Lifter *lifter, const Node *arguments) {
  const Node control = x87_create_control(lifter, NULL);
  Node tags[8];
  for (unsigned i = 0; i < 8; i++) tags[i] = sign_extend(bit_not(is_in_use(lifter, i)), 2);
  const Node words[] = {control, status_word(lifter), vector_join(tags, 8).parts[0]};
  for (unsigned i = 0; i < 7; i++)
    store(lifter, arguments[1], 4 * i,
          i < 3 ? node_concat(like(control, 0xffff), words[i]) : constant(lifter, 32, 0));
  lifter_set(lifter, X86_SLOT(FPROUND),
             x87_check_control(lifter, (Node[]){bit_or(control, like(control, 0x3f))}));
  return NULL;
}

Node x87_restore_environment(Lifter *lifter, const Node *arguments) {
  const Node control = load(lifter, arguments[1], 0, 16), status = load(lifter, arguments[1], 4, 16);
  const Node tags = load(lifter, arguments[1], 8, 16);
  set_words(lifter, control, status);
  for (unsigned i = 0; i < 8; i++) set_in_use(lifter, i, bit_not(equals(node_extract(tags, 2 * i, 2), 3)));
  return constant(lifter, 64, 0);
}

/* fxam, from a tag and a value. A subnormal double is normal in the extended format. */
Node x87_examine(G_GNUC_UNUSED Lifter *lifter, const Node *arguments) {
  enum { NOT_A_NUMBER = 0x100, NORMAL = 0x400, INFINITE = 0x500, ZERO = 0x4000, EMPTY = 0x4100, SIGN = 9 };
  const Node value = arguments[1], size = float_absolute(value);
  Node kind =
      choose(equals(size, (uint64_t)DOUBLE_SPECIAL << 52), like(value, INFINITE), like(value, NORMAL));
  kind =
      choose(float_is_nan(value), like(value, NOT_A_NUMBER), choose(nonzero(size), kind, like(value, ZERO)));
  return bit_or(choose(nonzero(arguments[0]), kind, like(value, EMPTY)),
                shift_left(zero_extend(top_bit(value), 64), SIGN));
}
