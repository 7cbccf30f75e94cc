/* The values and effects of a block under construction. Constructors fold constants, simplify, and return the
 * same node for the same computation. */
#pragma once
#include "binary/lift/block.h"
#include <setjmp.h>

/* A node's code is an Operation, a StepCode or one of these. */
enum {
  NODE_REGISTER = STEP_EXIT + 1, /* slot `value`, as it was at the block's entry */
  NODE_PUT,                      /* a goes to slot `value` */
  NODE_ASSUMING, /* a, which answers query `value` about `detail` only for the present kind of flags */
};

typedef struct Builder Builder;
typedef const struct NodeData *Node;

typedef struct NodeData {
  Builder *builder;
  Node a, b, c;
  uint64_t value;
  uint64_t possible; /* the bits that may be set */
  uint8_t code, width, from, detail;
  uint16_t offset, next_in_bucket;
} NodeData;

enum { MAX_NODES = 8000, NODE_BUCKETS = 512 };

struct Builder {
  jmp_buf give_up;
  uint16_t offset; /* of the instruction being lifted */
  uint16_t count;
  uint16_t buckets[NODE_BUCKETS];
  NodeData nodes[MAX_NODES]; /* operands come first, and the first node is unused */
};

void builder_reset(Builder *builder);
_Noreturn void builder_give_up(Builder *builder);

/* These add a node as it is. An effect is never shared. */
Node builder_share(Builder *builder, NodeData data);
Node builder_effect(Builder *builder, NodeData data);

Node node_constant(Builder *builder, unsigned width, uint64_t value);
Node node_unary(Operation operation, Node a);
Node node_binary(Operation operation, Node a, Node b);
Node node_choose(Node condition, Node yes, Node no);
Node node_extract(Node a, unsigned low, unsigned width);
Node node_concat(Node high, Node low);

/* Extends or truncates. */
Node node_resize(Node a, unsigned width, bool is_signed);

/* The upper half of a product. */
Node node_multiply_high(Node a, Node b, bool is_signed);

/* Operands that the operation lacks are NULL. */
Node node_float(Operation operation, Rounding rounding, unsigned width, Node a, Node b, Node c);

static inline bool is_constant(Node a) { return a->code == OP_CONSTANT; }
static inline bool is_value(Node a, uint64_t value) { return is_constant(a) && a->value == value; }

/* A constant as wide as `model`. */
static inline Node like(Node model, uint64_t value) {
  return node_constant(model->builder, model->width, value);
}

static inline Node add(Node a, Node b) { return node_binary(OP_ADD, a, b); }
static inline Node subtract(Node a, Node b) { return node_binary(OP_SUB, a, b); }
static inline Node multiply(Node a, Node b) { return node_binary(OP_MUL, a, b); }
static inline Node bit_and(Node a, Node b) { return node_binary(OP_AND, a, b); }
static inline Node bit_or(Node a, Node b) { return node_binary(OP_OR, a, b); }
static inline Node bit_xor(Node a, Node b) { return node_binary(OP_XOR, a, b); }
static inline Node bit_not(Node a) { return node_unary(OP_NOT, a); }
static inline Node equal(Node a, Node b) { return node_binary(OP_EQ, a, b); }
static inline Node below(Node a, Node b) { return node_binary(OP_ULT, a, b); }
static inline Node less(Node a, Node b, bool is_signed) {
  return node_binary(is_signed ? OP_SLT : OP_ULT, a, b);
}
static inline Node choose(Node condition, Node yes, Node no) { return node_choose(condition, yes, no); }

static inline Node plus(Node a, uint64_t value) { return add(a, like(a, value)); }
static inline Node masked(Node a, uint64_t mask) { return bit_and(a, like(a, mask)); }
static inline Node equals(Node a, uint64_t value) { return equal(a, like(a, value)); }
static inline Node nonzero(Node a) { return bit_not(equals(a, 0)); }
static inline Node shift_left(Node a, unsigned count) { return node_binary(OP_SHL, a, like(a, count)); }
static inline Node shift_right(Node a, unsigned count) { return node_binary(OP_LSHR, a, like(a, count)); }
static inline Node sign_fill(Node a) { return node_binary(OP_ASHR, a, like(a, a->width - 1)); }
static inline Node bit_at(Node a, unsigned position) { return node_extract(a, position, 1); }
static inline Node top_bit(Node a) { return bit_at(a, a->width - 1); }
static inline Node low_bits(Node a, unsigned width) { return node_extract(a, 0, width); }
static inline Node zero_extend(Node a, unsigned width) { return node_resize(a, width, false); }
static inline Node sign_extend(Node a, unsigned width) { return node_resize(a, width, true); }
static inline uint64_t sign_mask(unsigned width) { return UINT64_C(1) << (width - 1); }

/* Any value of VEX's, in parts of 64 bits, lowest first. */
typedef struct {
  Node parts[4];
  unsigned width;
} Vector;

enum { MAX_LANES = 32 };

static inline Vector vector_of(Node a) { return (Vector){{a}, a->width}; }
static inline Vector vector_pair(Node high, Node low) { return (Vector){{low, high}, 128}; }
static inline unsigned vector_parts(unsigned width) { return (width + 63) / 64; }

static inline Node vector_lane(const Vector *vector, unsigned width, unsigned index) {
  if ((index + 1) * width > vector->width) builder_give_up(vector->parts[0]->builder);
  return node_extract(vector->parts[index * width / 64], index * width % 64, width);
}

/* From lanes of one width, lowest first. */
Vector vector_join(const Node *lanes, unsigned count);
