/* Arithmetic that the helpers of several processors share. */
#include "binary/lift/lifter_private.h"

static Node sum(Node a, Node b, Node carry) { return add(add(a, b), zero_extend(carry, a->width)); }

Node sum_carries(Node a, Node b, Node carry) {
  const Node result = sum(a, b, carry);
  return choose(carry, node_binary(OP_ULE, result, a), below(result, a));
}

Node sum_overflows(Node a, Node b, Node carry) {
  const Node result = sum(a, b, carry);
  return top_bit(bit_and(bit_xor(result, a), bit_xor(result, b)));
}

Node difference_borrows(Node a, Node b, Node carry) {
  return choose(carry, node_binary(OP_ULE, a, b), below(a, b));
}

Node difference_overflows(Node a, Node b, Node carry) {
  const Node result = subtract(subtract(a, b), zero_extend(carry, a->width));
  return top_bit(bit_and(bit_xor(a, b), bit_xor(a, result)));
}

Node crc_update(Node crc, Node data, uint32_t polynomial) {
  Node state = bit_xor(zero_extend(low_bits(crc, 32), 64), zero_extend(data, 64));
  for (unsigned i = 0; i < data->width; i++)
    state = bit_xor(shift_right(state, 1), choose(bit_at(state, 0), like(state, polynomial), like(state, 0)));
  return state;
}
