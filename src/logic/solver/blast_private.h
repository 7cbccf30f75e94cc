/* Turns formulas into circuits for the SAT solver, taking reads, binders and large tables to be variables. */
#pragma once
#include "logic/solver/solver.h"
#include "logic/term/node.h"

enum { SMALL_TABLE_BITS = 1 << 16 };

static inline bool is_opaque(const Terms *terms, const Node *node) {
  if (node->operation != OP_TABLE)
    return node->operation == OP_VARIABLE || node->operation == OP_READ || node->operation == OP_FIRST;
  const Range index = node_operand(terms, node, 0)->facts.as_unsigned;
  return MIN(index.most + 1, (Integer)node_table(terms, node).count) - index.least >
         SMALL_TABLE_BITS / node->width;
}

typedef struct Blaster Blaster;

Blaster *blaster_new(Terms *terms);
void blaster_free(Blaster *blaster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blaster, blaster_free)
void blaster_require(Blaster *blaster, Term formula);

/* Can `assumption` hold with all that is required? If so, it sets the opaque terms that they use in `values`.
 */
Answer blaster_solve(Blaster *blaster, Term assumption, Budget *budget, Model *values);
