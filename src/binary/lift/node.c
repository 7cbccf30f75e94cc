/* Storing and sharing nodes. */
#include "binary/lift/node_private.h"
#include <string.h>

void builder_reset(Builder *builder) {
  builder->count = 1;
  builder->offset = 0;
  memset(builder->buckets, 0, sizeof builder->buckets);
}

_Noreturn void builder_give_up(Builder *builder) { longjmp(builder->give_up, 1); }

static uint64_t possible_bits(const NodeData *node) {
  const Node a = node->a, b = node->b;
  switch (node->code) {
  case OP_CONSTANT: return node->value;
  case OP_AND: return a->possible & b->possible;
  case OP_OR:
  case OP_XOR: return a->possible | b->possible;
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    return is_constant(b) ? word_apply(node->code, node->width, a->possible, b->value) : UINT64_MAX;
  case OP_CLZ:
  case OP_CTZ:
  case OP_POPCOUNT: return 127;
  case OP_ITE: return b->possible | node->c->possible;
  case OP_EXTRACT: return a->possible >> node->detail;
  case OP_CONCAT: return a->possible << b->width | b->possible;
  case OP_ZEXT: return a->possible;
  case OP_SEXT: return (uint64_t)word_signed(a->possible, a->width);
  default: return UINT64_MAX;
  }
}

static NodeData *append(Builder *builder, const NodeData *data, uint64_t possible) {
  if (builder->count == MAX_NODES) builder_give_up(builder);
  NodeData *node = &builder->nodes[builder->count++];
  *node = *data;
  node->builder = builder;
  node->offset = builder->offset;
  node->possible = possible;
  return node;
}

Node builder_effect(Builder *builder, NodeData data) {
  return append(builder, &data, data.width ? word_mask(data.width) : 0);
}

Node builder_share(Builder *builder, NodeData data) {
  const uint64_t possible = possible_bits(&data) & word_mask(data.width);
  if (!possible && data.code != OP_CONSTANT) return node_constant(builder, data.width, 0);

  const uint64_t key = (uintptr_t)data.a + 31 * (uintptr_t)data.b + 961 * (uintptr_t)data.c + data.value +
                       ((uint64_t)data.code << 40 | (uint64_t)data.width << 32 | (uint64_t)data.detail << 24);
  uint16_t *bucket = &builder->buckets[(key * UINT64_C(0x9e3779b97f4a7c15) >> 55) % NODE_BUCKETS];
  for (unsigned index = *bucket; index; index = builder->nodes[index].next_in_bucket) {
    const Node known = &builder->nodes[index];
    if (known->value == data.value && known->a == data.a && known->b == data.b && known->c == data.c &&
        known->code == data.code && known->width == data.width && known->detail == data.detail)
      return known;
  }
  NodeData *node = append(builder, &data, possible);
  node->next_in_bucket = *bucket;
  *bucket = builder->count - 1;
  return node;
}

Node node_constant(Builder *builder, unsigned width, uint64_t value) {
  return builder_share(builder,
                       (NodeData){.code = OP_CONSTANT, .width = width, .value = value & word_mask(width)});
}

Node node_multiply_high(Node a, Node b, bool is_signed) {
  const unsigned width = a->width;
  if (width < 64)
    return node_extract(multiply(node_resize(a, 2 * width, is_signed), node_resize(b, 2 * width, is_signed)),
                        width, width);
  if (is_value(a, 0) || is_value(b, 0)) return like(a, 0);
  return builder_share(
      a->builder,
      (NodeData){.code = STEP_MUL_HIGH, .width = 64, .from = 64, .detail = is_signed, .a = a, .b = b});
}

Node node_float(Operation operation, Rounding rounding, unsigned width, Node a, Node b, Node c) {
  if (is_constant(a) && (!b || is_constant(b)) && (!c || is_constant(c)))
    return node_constant(
        a->builder, width,
        word_apply_float(operation, rounding, a->width, width, a->value, b ? b->value : 0, c ? c->value : 0));
  return builder_share(
      a->builder,
      (NodeData){
          .code = operation, .width = width, .from = a->width, .detail = rounding, .a = a, .b = b, .c = c});
}

static Node concat_all(const Node *lanes, unsigned count) {
  if (count == 1) return lanes[0];
  const Node low = concat_all(lanes, count / 2);
  return node_concat(concat_all(lanes + count / 2, count - count / 2), low);
}

Vector vector_join(const Node *lanes, unsigned count) {
  Vector vector = {.width = lanes[0]->width * count};
  const unsigned parts = vector_parts(vector.width), each = count / parts;
  for (unsigned part = 0; part < parts; part++) vector.parts[part] = concat_all(lanes + part * each, each);
  return vector;
}
