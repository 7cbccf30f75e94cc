/* SSE4.2's string comparisons: pcmpistri, pcmpistrm, pcmpestri and pcmpestrm. */
#include "binary/lift/x86/x86_private.h"

typedef enum { EQUAL_ANY, RANGES, EQUAL_EACH, EQUAL_ORDERED } Aggregation;
enum { WORDS = 1, SIGNED = 2, NEGATES = 0x10, ONLY_VALID = 0x20, HIGHEST_OR_LANES = 0x40 };
enum { GIVES_INDEX = 0x100, ENDS_AT_ZERO = 0x200 };

typedef struct {
  unsigned count;
  Node elements[16], valid[16];
} String;

static String read_string(Lifter *lifter, unsigned control, Node offset, Node length) {
  const unsigned width = control & WORDS ? 16 : 8;
  const Vector vector = lifter_read(lifter, known_value(offset), 128);
  length = lifter->quirks.has_wide_operands ? length : low_bits(length, 32);
  length = choose(top_bit(length), node_unary(OP_NEG, length), length);
  String string = {.count = 128 / width};
  Node valid = constant(lifter, 1, 1);
  for (unsigned i = 0; i < string.count; i++) {
    string.elements[i] = vector_lane(&vector, width, i);
    valid =
        control & ENDS_AT_ZERO ? bit_and(valid, nonzero(string.elements[i])) : below(like(length, i), length);
    string.valid[i] = valid;
  }
  return string;
}

static Node is_in_set(const String *set, Node element) {
  Node found = like(set->valid[0], 0);
  for (unsigned i = 0; i < set->count; i++)
    found = bit_or(found, bit_and(set->valid[i], equal(set->elements[i], element)));
  return found;
}

static Node is_in_ranges(const String *ranges, Node element, bool is_signed) {
  Node found = like(ranges->valid[0], 0);
  for (unsigned i = 0; i < ranges->count; i += 2) {
    const Node outside = bit_or(less(element, ranges->elements[i], is_signed),
                                less(ranges->elements[i + 1], element, is_signed));
    found = bit_or(found, bit_and(ranges->valid[i + 1], bit_not(outside)));
  }
  return found;
}

static Node agrees(const String *pattern, unsigned i, const String *text, unsigned j) {
  return bit_and(text->valid[j], equal(pattern->elements[i], text->elements[j]));
}

static Node matches_at(unsigned control, const String *pattern, const String *text, unsigned at) {
  switch ((Aggregation)bit_field(control, 2, 2)) {
  case EQUAL_ANY: return bit_and(text->valid[at], is_in_set(pattern, text->elements[at]));
  case RANGES: return bit_and(text->valid[at], is_in_ranges(pattern, text->elements[at], control & SIGNED));
  case EQUAL_EACH: return choose(pattern->valid[at], agrees(pattern, at, text, at), bit_not(text->valid[at]));
  default: {
    Node all = like(text->valid[0], 1);
    for (unsigned i = 0; at + i < text->count; i++)
      all = bit_and(all, bit_or(bit_not(pattern->valid[i]), agrees(pattern, i, text, at + i)));
    return all;
  }
  }
}

/* The result holds the index from bit 16, above the flags. */
Node x86_compare_strings(Lifter *lifter, const Node *arguments) {
  const unsigned control = known_value(arguments[1]);
  const String text = read_string(lifter, control, arguments[2], arguments[4]);
  const String pattern = read_string(lifter, control, arguments[3], arguments[5]);
  const unsigned count = text.count;
  Node bits[16], lanes[16];
  for (unsigned i = 0; i < count; i++) {
    bits[i] = matches_at(control, &pattern, &text, i);
    if (control & NEGATES)
      bits[i] = control & ONLY_VALID ? bit_xor(bits[i], text.valid[i]) : bit_not(bits[i]);
    lanes[i] = sign_extend(bits[i], 128 / count);
  }
  const Node mask = vector_join(bits, count).parts[0];
  if (!(control & GIVES_INDEX))
    lifter_write(lifter, X86_OFFSET(YMM0),
                 control & HIGHEST_OR_LANES ? vector_join(lanes, count)
                                            : vector_pair(constant(lifter, 64, 0), zero_extend(mask, 64)));
  const Node highest = subtract(like(mask, count - 1), node_unary(OP_CLZ, mask));
  const Node index = control & HIGHEST_OR_LANES ? choose(nonzero(mask), highest, like(mask, count))
                                                : node_unary(OP_CTZ, mask);

  Node flags = node_concat(bit_not(text.valid[count - 1]), zero_extend(nonzero(mask), FLAG_ZERO));
  flags = node_concat(bit_not(pattern.valid[count - 1]), flags);
  flags = node_concat(bits[0], zero_extend(flags, FLAG_OVERFLOW));
  return node_concat(index, zero_extend(flags, 16));
}
