/* A Boolean circuit in which each gate is built once, over the SAT solver CaDiCaL. */
#pragma once
#include "logic/solver/solver.h"

typedef struct Gates Gates;

/* A gate's output, or when negative its complement. */
typedef int32_t Wire;
enum { HIGH = 1, LOW = -1 };

Gates *gates_new(void);
void gates_free(Gates *gates);
size_t gates_count(const Gates *gates);

Wire gate_input(Gates *gates);
Wire gate_and(Gates *gates, Wire a, Wire b);
Wire gate_xor(Gates *gates, Wire a, Wire b);
Wire gate_choose(Gates *gates, Wire condition, Wire then, Wire otherwise);
Wire gate_majority(Gates *gates, Wire a, Wire b, Wire c);
static inline Wire gate_or(Gates *gates, Wire a, Wire b) { return -gate_and(gates, -a, -b); }

void gates_require(Gates *gates, Wire wire);

/* Can `assumption` be high together with all that is required? */
Answer gates_solve(Gates *gates, Wire assumption, Budget *budget);

/* An input's value in the last solution; low if nothing depended on it. */
bool gates_value(const Gates *gates, Wire input);
