/* How terms are stored. This is for the rewriter and the solver; everything else uses term.h. */
#pragma once
#include "base/arena.h"
#include "logic/term/facts.h"
#include "logic/term/id_map.h"
#include "logic/term/term.h"

/* What occurs somewhere in a term. */
enum { HAS_READ = 1, HAS_TABLE = 2, HAS_BINDER = 4, HAS_FLOAT = 8, HAS_WIDE = 16 };

/* The operands of OP_FIRST are its bound variable, count and body. */
typedef struct {
  uint8_t operation, arity, contents;
  uint32_t width;
  Term operands[3];
  uint32_t detail; /* the lowest bit, the rounding, or the number of the name, array, table or big constant */
  uint64_t support; /* a bit for each variable and array in it; several share a bit */
  Facts facts;
} Node;

typedef struct {
  const uint64_t *entries;
  size_t count;
} Table;

typedef struct {
  const char *name;
  unsigned address_width;
} ArrayDeclaration;

typedef struct Rewriter Rewriter;
enum { CHUNK_BITS = 12, TERM_ID_BITS = 28 };

struct Terms {
  Node **chunks; /* nodes never move */
  uint32_t count;
  uint64_t *slots; /* open-addressed: a node's hash above its id */
  size_t slot_count;
  Arena *arena;
  GPtrArray *names, *blobs; /* blobs are GBytes: the entries of tables and the limbs of big constants */
  GHashTable *blob_numbers;
  GArray *arrays;
  IdMap placeholders, binders; /* see binder.c */
  unsigned binder_depth;
  Rewriter *rewriter;
};

static inline const Node *node_of(const Terms *terms, Term term) {
  return &terms->chunks[term.id >> CHUNK_BITS][term.id & ((1 << CHUNK_BITS) - 1)];
}

static inline const Node *node_operand(const Terms *terms, const Node *node, unsigned position) {
  return node_of(terms, node->operands[position]);
}

/* A shape is a node of which only the operation, width, operands and detail are filled in. */
static inline Node node_shape(Operation operation, unsigned width, Term a, Term b, Term c, uint32_t detail) {
  Node shape;
  shape.operation = (uint8_t)operation;
  shape.arity = (uint8_t)(!!a.id + !!b.id + !!c.id);
  shape.width = width;
  shape.operands[0] = a;
  shape.operands[1] = b;
  shape.operands[2] = c;
  shape.detail = detail;
  return shape;
}

static inline bool operation_is_division(Operation operation) {
  return operation >= OP_UDIV && operation <= OP_SREM;
}

static inline bool operation_is_float(Operation operation) {
  return operation >= OP_FADD && operation <= OP_TO_UNSIGNED;
}

uint32_t node_hash(const Node *shape);

/* The term of this shape if there is one already, or else NO_TERM. */
Term node_find(const Terms *terms, const Node *shape);

/* Stores a shape that is new and has its facts. */
Term node_add(Terms *terms, const Node *node);

/* The term of exactly this shape, with nothing rewritten. */
Term node_keep(Terms *terms, Node shape);

/* The same operation on other operands, folded and rewritten. */
Term node_rebuild(Terms *terms, const Node *node, const Term *operands);

/* What follows for a shape that is no constant from facts about its operands. */
Facts node_infer(const Terms *terms, const Node *shape, const Facts *const *operands);
Facts node_facts(const Terms *terms, const Node *shape);

/* A number that stands for these bytes, the same each time. */
uint32_t terms_intern(Terms *terms, const void *data, size_t size);
Table node_table(const Terms *terms, const Node *table);

/* A read-only view of a constant, which needs no clearing. */
mpz_srcptr node_number(const Terms *terms, const Node *constant, mpz_t view);

Term term_integer(Terms *terms, unsigned width, Integer value);

Term binder_body_at(Terms *terms, Term binder, Term index);

static inline const ArrayDeclaration *array_declaration(const Terms *terms, Array array) {
  return &g_array_index(terms->arrays, ArrayDeclaration, array.id);
}

/* Walks a term from the leaves up, without recursion. Where `enter` returns false it skips the subterm and
 * does not call `leave`; `enter` must do so for subterms that were already left. */
void term_walk(const Terms *terms, Term term, bool (*enter)(void *context, Term subterm),
               void (*leave)(void *context, Term subterm), void *context);
