/* What the tables of vector operations share. */
#pragma once
#include "binary/lift/lifter_private.h"

/* VEX names a vector operation by its lanes, as in Max16Sx8. These expand RULE(name, lane width, ...), which
 * each table defines, for the lanes of vectors of 64 (D), 128 (Q) and 256 bits (Y), from and to the widths
 * given. */
// clang-format off
#define D16_32(name, sign, ...) RULE(name##16##sign##x4, 16, __VA_ARGS__), RULE(name##32##sign##x2, 32, __VA_ARGS__)
#define D8_16(name, sign, ...) RULE(name##8##sign##x8, 8, __VA_ARGS__), RULE(name##16##sign##x4, 16, __VA_ARGS__)
#define D8_32(name, sign, ...) RULE(name##8##sign##x8, 8, __VA_ARGS__), D16_32(name, sign, __VA_ARGS__)
#define D8_64(name, sign, ...) D8_32(name, sign, __VA_ARGS__), RULE(name##64##sign##x1, 64, __VA_ARGS__)
#define Q16_32(name, sign, ...) RULE(name##16##sign##x8, 16, __VA_ARGS__), RULE(name##32##sign##x4, 32, __VA_ARGS__)
#define Q8_32(name, sign, ...) RULE(name##8##sign##x16, 8, __VA_ARGS__), Q16_32(name, sign, __VA_ARGS__)
#define Q8_64(name, sign, ...) Q8_32(name, sign, __VA_ARGS__), RULE(name##64##sign##x2, 64, __VA_ARGS__)
#define Y8_16(name, sign, ...) RULE(name##8##sign##x32, 8, __VA_ARGS__), RULE(name##16##sign##x16, 16, __VA_ARGS__)
#define Y16_32(name, sign, ...) RULE(name##16##sign##x16, 16, __VA_ARGS__), RULE(name##32##sign##x8, 32, __VA_ARGS__)
#define Y8_32(name, sign, ...) RULE(name##8##sign##x32, 8, __VA_ARGS__), Y16_32(name, sign, __VA_ARGS__)
#define Y8_64(name, sign, ...) Y8_32(name, sign, __VA_ARGS__), RULE(name##64##sign##x4, 64, __VA_ARGS__)

/* Both the signed and the unsigned operation, with that as the rule's last member. */
#define SIGNS(sizes, name, ...) sizes(name, S, __VA_ARGS__, true), sizes(name, U, __VA_ARGS__, false)
// clang-format on

/* The nearest value that `width` bits can hold. */
Node lane_saturate(Node value, bool is_signed, unsigned width, bool to_signed);

/* Over the unsigned bytes of a and b, in `width` bits. */
Node lane_sum_of_distances(Node a, Node b, unsigned width);

/* Reverses the order of the pieces of `unit` bits. */
Node lane_reverse(Node a, unsigned unit);

/* The low half of a product without carries. */
Node lane_polynomial(Node a, Node b);
