/* The parallel composition of a network's parts, explored on the fly. It ignores priorities and hiding. */
#pragma once
#include "automata/search/network.h"

typedef struct Product Product;

/* The parts must outlive the product. It can end if each of them can. */
Product *product_new(Arena *arena, const Network *network);

System *product_system(Product *product);

/* Sets `parts` to where each part is in a state of the product. */
void product_part_states(const Product *product, const uint64_t *state, Numbers *parts);
