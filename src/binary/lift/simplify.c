/* The constructors of integer nodes. They undo the widening, masking and packing in which VEX wraps values.
 */
#include "binary/lift/node_private.h"

static bool is_extension(Node a) { return a->code == OP_ZEXT || a->code == OP_SEXT; }
static bool is_ones(Node a) { return is_value(a, word_mask(a->width)); }
static bool is_bitwise(unsigned code) { return code == OP_AND || code == OP_OR || code == OP_XOR; }

Node node_unary(Operation operation, Node a) {
  if (is_constant(a)) return like(a, word_apply(operation, a->width, a->value, 0));
  if (operation == OP_NOT) switch (a->code) {
    case OP_NOT: return a->a;
    case OP_ULT: return node_binary(OP_ULE, a->b, a->a);
    case OP_ULE: return node_binary(OP_ULT, a->b, a->a);
    case OP_SLT: return node_binary(OP_SLE, a->b, a->a);
    case OP_SLE: return node_binary(OP_SLT, a->b, a->a);
    case OP_SEXT: return sign_extend(bit_not(a->a), a->width);
    case OP_CONCAT: return node_concat(bit_not(a->a), bit_not(a->b));
    default: break;
    }
  return builder_share(a->builder,
                       (NodeData){.code = operation, .width = a->width, .from = a->width, .a = a});
}

/* Each simplify_ function gives NULL where it knows nothing better. */
static Node simplify_mask(Node a, uint64_t mask) {
  if (!(a->possible & ~mask)) return a;
  if (a->code == OP_AND && is_constant(a->b)) return masked(a->a, a->b->value & mask);
  if (a->code == OP_OR && !(a->a->possible & mask)) return masked(a->b, mask);
  if (a->code == OP_OR && !(a->b->possible & mask)) return masked(a->a, mask);
  if (a->code == OP_ZEXT) return zero_extend(masked(a->a, mask), a->width);
  return NULL;
}

static Node simplify_bitwise(Operation operation, Node a, Node b) {
  if (a == b) return operation == OP_XOR ? like(a, 0) : a;
  if (is_value(b, 0)) return operation == OP_AND ? b : a;
  if (is_ones(b)) return operation == OP_AND ? a : operation == OP_OR ? b : bit_not(a);
  if (operation == OP_AND && is_constant(b)) return simplify_mask(a, b->value);
  if (operation == OP_XOR && a->code == OP_XOR && a->b == b) return a->a;
  if (a->code == OP_ZEXT && is_constant(b) && b->value <= word_mask(a->from))
    return zero_extend(node_binary(operation, a->a, like(a->a, b->value)), a->width);
  if (a->code != b->code || a->from != b->from) return NULL;
  if (is_extension(a)) return node_resize(node_binary(operation, a->a, b->a), a->width, a->code == OP_SEXT);
  if (a->code == OP_CONCAT)
    return node_concat(node_binary(operation, a->a, b->a), node_binary(operation, a->b, b->b));
  return NULL;
}

static Node simplify_shift(Operation operation, Node a, Node count) {
  if (is_value(count, 0) || is_value(a, 0)) return a;
  if (operation == OP_SHL) return NULL;
  const bool is_signed = operation == OP_ASHR;
  if (a->code == (is_signed ? OP_SEXT : OP_ZEXT) && count->possible <= word_mask(a->from))
    return node_resize(node_binary(operation, a->a, low_bits(count, a->from)), a->width, is_signed);
  return NULL;
}

static Node simplify_equality(Node a, uint64_t value) {
  if (value & ~a->possible) return node_constant(a->builder, 1, 0);
  if (a->width == 1) return value ? a : bit_not(a);
  if (a->code == OP_ZEXT || (a->code == OP_SEXT && !value)) return equals(a->a, value);
  if (!value && (a->code == OP_SUB || a->code == OP_XOR)) return equal(a->a, a->b);
  if (a->code == OP_ITE && is_constant(a->b) && is_constant(a->c))
    return choose(a->a, equals(a->b, value), equals(a->c, value));
  return NULL;
}

static Node simplify_comparison(Operation operation, Node a, Node b) {
  if (a == b) return node_constant(a->builder, 1, operation != OP_ULT && operation != OP_SLT);
  if (operation == OP_EQ && is_constant(b)) return simplify_equality(a, b->value);
  if (operation == OP_ULT && is_constant(b) && (a->possible < b->value || !b->value))
    return node_constant(a->builder, 1, b->value != 0);
  const bool is_signed = operation == OP_SLT || operation == OP_SLE;
  if (a->code == b->code && a->from == b->from && (a->code == OP_SEXT || (a->code == OP_ZEXT && !is_signed)))
    return node_binary(operation, a->a, b->a);
  return NULL;
}

static Node simplify_binary(Operation operation, Node a, Node b) {
  switch (operation) {
  case OP_ADD:
    if (is_value(b, 0)) return a;
    return is_constant(b) && a->code == OP_ADD && is_constant(a->b) ? plus(a->a, a->b->value + b->value)
                                                                    : NULL;
  case OP_SUB: return a == b ? like(a, 0) : is_constant(b) ? plus(a, -b->value) : NULL;
  case OP_MUL: return is_value(b, 0) ? b : is_value(b, 1) ? a : NULL;
  case OP_AND:
  case OP_OR:
  case OP_XOR: return simplify_bitwise(operation, a, b);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: return simplify_shift(operation, a, b);
  default: return operation >= OP_EQ ? simplify_comparison(operation, a, b) : NULL;
  }
}

Node node_binary(Operation operation, Node a, Node b) {
  if (a->width != b->width) builder_give_up(a->builder);
  const unsigned width = operation >= OP_EQ ? 1 : a->width;
  if (is_constant(a) && is_constant(b))
    return node_constant(a->builder, width, word_apply(operation, a->width, a->value, b->value));
  const bool commutes =
      operation == OP_ADD || operation == OP_MUL || operation == OP_EQ || is_bitwise(operation);
  if (commutes && is_constant(a)) return node_binary(operation, b, a);
  const Node simpler = simplify_binary(operation, a, b);
  if (simpler) return simpler;
  return builder_share(a->builder,
                       (NodeData){.code = operation, .width = width, .from = a->width, .a = a, .b = b});
}

Node node_choose(Node condition, Node yes, Node no) {
  if (yes->width != no->width) builder_give_up(yes->builder);
  if (is_constant(condition)) return condition->value ? yes : no;
  if (yes == no) return yes;
  if (condition->code == OP_NOT) return choose(condition->a, no, yes);
  if (yes->code == OP_ITE && yes->a == condition) return choose(condition, yes->b, no);
  if (no->code == OP_ITE && no->a == condition) return choose(condition, yes, no->c);
  if (yes->width == 1 && is_constant(yes))
    return yes->value ? bit_or(condition, no) : bit_and(bit_not(condition), no);
  if (yes->width == 1 && is_constant(no))
    return no->value ? bit_or(bit_not(condition), yes) : bit_and(condition, yes);
  return builder_share(
      yes->builder,
      (NodeData){.code = OP_ITE, .width = yes->width, .from = yes->width, .a = condition, .b = yes, .c = no});
}

static bool narrows_freely(Node a, unsigned width) {
  return is_constant(a) || (is_extension(a) && a->from <= width);
}

static Node extract_from_concat(Node a, unsigned low, unsigned width) {
  const unsigned split = a->b->width;
  if (low + width <= split) return node_extract(a->b, low, width);
  if (low >= split) return node_extract(a->a, low - split, width);
  return node_concat(low_bits(a->a, low + width - split), node_extract(a->b, low, split - low));
}

static Node extract_from_bitwise(Node a, unsigned low, unsigned width) {
  const uint64_t field = word_mask(width) << low;
  const bool trivial = !(a->a->possible & field) || !(a->b->possible & field) ||
                       (is_constant(a->b) && (a->b->value & field) == field);
  if (!trivial && !(narrows_freely(a->a, width) && narrows_freely(a->b, width))) return NULL;
  return node_binary(a->code, node_extract(a->a, low, width), node_extract(a->b, low, width));
}

static Node simplify_extract(Node a, unsigned low, unsigned width) {
  switch (a->code) {
  case OP_EXTRACT: return node_extract(a->a, a->detail + low, width);
  case OP_CONCAT: return extract_from_concat(a, low, width);
  case OP_ZEXT:
  case OP_SEXT:
    if (low + width <= a->from) return node_extract(a->a, low, width);
    if (low < a->from) return node_resize(node_extract(a->a, low, a->from - low), width, a->code == OP_SEXT);
    return a->code == OP_SEXT && (width == 1 || a->from == 1) ? sign_extend(top_bit(a->a), width) : NULL;
  case OP_AND:
  case OP_OR:
  case OP_XOR: return extract_from_bitwise(a, low, width);
  case OP_LSHR:
  case OP_ASHR:
    return is_constant(a->b) && a->b->value <= a->width - low - width
               ? node_extract(a->a, low + a->b->value, width)
               : NULL;
  case OP_SHL:
    if (is_constant(a->b) && a->b->value <= low) return node_extract(a->a, low - a->b->value, width);
    if (low || !narrows_freely(a->a, width) || a->b->possible > word_mask(width)) return NULL;
    return node_binary(OP_SHL, low_bits(a->a, width), low_bits(a->b, width));
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
    if (low || !narrows_freely(a->a, width) || !narrows_freely(a->b, width)) return NULL;
    return node_binary(a->code, low_bits(a->a, width), low_bits(a->b, width));
  case OP_ITE:
    if (!narrows_freely(a->b, width) || !narrows_freely(a->c, width)) return NULL;
    return choose(a->a, node_extract(a->b, low, width), node_extract(a->c, low, width));
  default: return NULL;
  }
}

Node node_extract(Node a, unsigned low, unsigned width) {
  if (!width || low + width > a->width) builder_give_up(a->builder);
  if (width == a->width) return a;
  if (is_constant(a)) return node_constant(a->builder, width, a->value >> low);
  const Node simpler = simplify_extract(a, low, width);
  if (simpler) return simpler;
  return builder_share(
      a->builder, (NodeData){.code = OP_EXTRACT, .width = width, .from = a->width, .detail = low, .a = a});
}

Node node_concat(Node high, Node low) {
  const unsigned width = high->width + low->width;
  if (is_constant(high) && is_constant(low))
    return node_constant(high->builder, width, high->value << low->width | low->value);
  if (is_value(high, 0)) return zero_extend(low, width);
  if (high->code == OP_EXTRACT && low->code == OP_EXTRACT && high->a == low->a &&
      high->detail == low->detail + low->width)
    return node_extract(low->a, low->detail, width);
  if ((high->code == OP_ASHR || high->code == OP_SEXT) && high == sign_fill(low))
    return sign_extend(low, width);
  return builder_share(
      high->builder,
      (NodeData){
          .code = OP_CONCAT, .width = width, .from = high->width, .detail = low->width, .a = high, .b = low});
}

Node node_resize(Node a, unsigned width, bool is_signed) {
  if (width <= a->width) return low_bits(a, width);
  is_signed = is_signed && a->possible >> (a->width - 1);
  if (is_constant(a))
    return node_constant(a->builder, width, is_signed ? (uint64_t)word_signed(a->value, a->width) : a->value);
  if (a->code == (is_signed ? OP_SEXT : OP_ZEXT)) return node_resize(a->a, width, is_signed);
  if (!is_signed && a->code == OP_EXTRACT && !a->detail && a->from == width &&
      a->a->possible <= word_mask(a->width))
    return a->a;
  return builder_share(
      a->builder,
      (NodeData){.code = is_signed ? OP_SEXT : OP_ZEXT, .width = width, .from = a->width, .a = a});
}
