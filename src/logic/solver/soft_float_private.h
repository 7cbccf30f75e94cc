/* Float operations in terms of integer ones. */
#pragma once
#include "logic/term/node.h"

typedef struct {
  Terms *terms;
  Arena *arena;
  IdMap unpacked; /* the parts of each float met, which spares packing a result only to unpack it */
} SoftFloats;

/* A term equal to the float operation. It applies only integer operations, to terms that the operation has.
 */
Term soft_float(SoftFloats *floats, Term operation);
