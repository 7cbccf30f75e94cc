/* States a query in the arithmetic of integers, where products and quotients are far easier than as circuits.
 */
#pragma once
#include "logic/solver/outline_private.h"

/* Whether the outline has what integers are good for: products, quotients, floats, lengths, or orders between
 * unknowns. */
bool outline_is_arithmetic(const Outline *outline);

/* An SMT-LIB script that has every solution of the outline, with each leaf named `v` and its id. It may have
 * more, since operations on bits are left free and those on floats are rounded loosely. */
char *outline_to_integers(const Outline *outline);

/* Whether it has no float, no quotient, no product but by a power of two, and rounds nothing to a multiple.
 */
bool outline_only_adds(const Outline *outline);
