/* Simplifies terms as they are built, by named rules. */
#pragma once
#include "logic/term/node.h"

#define ON(operation) (UINT64_C(1) << (operation))

typedef struct {
  const char *name;
  uint64_t operations; /* a union of ON(...) */

  /* A term equal to the node, or NO_TERM. The node has its facts, not all its operands are constants, and a
   * constant operand of a commutative operation is the second. */
  Term (*apply)(Terms *terms, const Node *node);
} Rule;

Rewriter *rewriter_new(Arena *arena);

/* A term equal to the shape. */
Term rewrite(Terms *terms, Node shape);

/* The rules in the order in which they are tried; NULL past the last. */
const Rule *rewrite_rule(size_t index);

/* Calls `observe` whenever a rule fires. */
typedef void RuleObserver(void *context, const Rule *rule, const Node *before, Term after);
void rewrite_observe(Terms *terms, RuleObserver *observe, void *context);
