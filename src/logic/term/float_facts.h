/* Facts about floats of up to 64 bits. A bit pattern's signed range bounds it on the positive side and its
 * unsigned range on the negative side, so ordinary facts can hold an interval of floats. */
#pragma once
#include "logic/term/node.h"

/* The least and greatest number that a float can be, as bit patterns. */
typedef struct {
  bool may_be_number, may_be_nan;
  uint64_t least, most;
} FloatSpan;

FloatSpan float_span(const Facts *facts, unsigned width);

/* Facts about the numbers that are below one of the span, or else above. */
Facts float_facts_beyond(FloatSpan span, unsigned width, bool below, bool or_equal);

/* As node_infer, for a float operation. */
Facts float_facts_infer(const Terms *terms, const Node *shape, const Facts *const *operands);
