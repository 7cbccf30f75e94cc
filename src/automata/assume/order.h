/* The order in which a recursive rule takes the parts of a system. */
#pragma once
#include "automata/lts/lts.h"

/* Starts at the property, and takes next the neighbour that keeps the interface to the rest smallest. Adds
 * the parts' numbers to `order`, which is incomplete if the effort stops. Only the alphabets matter. */
void order_parts(const Lts *const *parts, size_t count, const Lts *property, Effort *effort, Numbers *order);
