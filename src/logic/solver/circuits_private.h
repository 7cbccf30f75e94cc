/* Circuits for operations on words, which are arrays of wires, lowest first. A result may not overlap an
 * operand, unless that is said. The low bits of a sum or product are the same gates at every width. */
#pragma once
#include "logic/solver/gates_private.h"
#include "logic/term/node.h"

Wire circuit_equal(Gates *gates, unsigned width, const Wire *a, const Wire *b);
Wire circuit_less(Gates *gates, unsigned width, const Wire *a, const Wire *b, bool is_signed);

/* OP_NOT to OP_ASHR. `b` is ignored by the unary ones. */
void circuit_apply(Gates *gates, Operation operation, unsigned width, const Wire *a, const Wire *b,
                   Wire *result);

/* One bit of the entry that the index selects. */
Wire circuit_look_up(Gates *gates, Table table, unsigned bit, unsigned index_width, const Wire *index);
