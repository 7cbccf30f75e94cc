#include "logic/solver/gates_private.h"
#include <ccadical.h>

typedef enum { GATE_INPUT, GATE_AND, GATE_XOR, GATE_CHOOSE, GATE_MAJORITY } GateKind;

typedef struct {
  GateKind kind;
  Wire inputs[3];
  int variable; /* in the solver, which hears of a gate only once something required depends on it */
  unsigned uses;
} Gate;

struct Gates {
  Gate *all;
  Wire *slots; /* twice as many as there is room for gates */
  size_t count, capacity;
  CCaDiCaL *solver;
  int variables, variables_paid;
  Budget *budget;
  GArray *leaves; /* of Wire: the inputs of the gate being encoded */
};

static Wire *slot_of(const Gates *gates, const Gate *gate) {
  uint64_t hash = gate->kind;
  for (unsigned i = 0; i < 3; i++) hash = (hash + (uint32_t)gate->inputs[i]) * UINT64_C(0x9e3779b97f4a7c15);
  for (size_t i = hash >> 32;; i++) {
    Wire *slot = &gates->slots[i & (2 * gates->capacity - 1)];
    if (!*slot || !memcmp(&gates->all[*slot], gate, offsetof(Gate, variable))) return slot;
  }
}

static void grow(Gates *gates) {
  gates->capacity = MAX(256, 2 * gates->capacity);
  gates->all = g_renew(Gate, gates->all, gates->capacity);
  g_free(gates->slots);
  gates->slots = g_new0(Wire, 2 * gates->capacity);
  for (size_t i = 0; i < gates->count; i++)
    if (gates->all[i].kind != GATE_INPUT) *slot_of(gates, &gates->all[i]) = (Wire)i;
}

static Wire make(Gates *gates, GateKind kind, Wire a, Wire b, Wire c) {
  if (gates->count == gates->capacity) grow(gates);
  const Gate gate = {kind, {a, b, c}, 0, 0};
  if (kind != GATE_INPUT) {
    Wire *slot = slot_of(gates, &gate);
    if (*slot) return *slot;
    *slot = (Wire)gates->count;
  }
  gates->all[gates->count] = gate;
  for (unsigned i = 0; i < 3; i++) gates->all[abs(gate.inputs[i])].uses++;
  return (Wire)gates->count++;
}

Wire gate_input(Gates *gates) { return make(gates, GATE_INPUT, 0, 0, 0); }

Gates *gates_new(void) {
  Gates *gates = g_new0(Gates, 1);
  gates->leaves = g_array_new(false, false, sizeof(Wire));
  while (gates->count <= HIGH) gate_input(gates);
  return gates;
}

void gates_free(Gates *gates) {
  if (gates->solver) ccadical_release(gates->solver);
  g_array_unref(gates->leaves);
  g_free(gates->all);
  g_free(gates->slots);
  g_free(gates);
}

size_t gates_count(const Gates *gates) { return gates->count; }

Wire gate_and(Gates *gates, Wire a, Wire b) {
  if (abs(a) > abs(b)) return gate_and(gates, b, a);
  if (a == LOW || a == -b) return LOW;
  return a == HIGH || a == b ? b : make(gates, GATE_AND, a, b, 0);
}

Wire gate_xor(Gates *gates, Wire a, Wire b) {
  const Wire first = MIN(abs(a), abs(b)), second = MAX(abs(a), abs(b));
  const Wire plain = first == second ? LOW
                     : first == HIGH ? -second
                                     : make(gates, GATE_XOR, first, second, 0);
  return (a < 0) == (b < 0) ? plain : -plain;
}

Wire gate_choose(Gates *gates, Wire condition, Wire then, Wire otherwise) {
  if (condition < 0) return gate_choose(gates, -condition, otherwise, then);
  if (condition == HIGH || then == otherwise) return then;
  if (then < 0) return -gate_choose(gates, condition, -then, -otherwise);
  if (then == HIGH || then == condition) return gate_or(gates, condition, otherwise);
  if (otherwise == LOW || otherwise == condition) return gate_and(gates, condition, then);
  if (otherwise == HIGH || otherwise == -condition) return gate_or(gates, -condition, then);
  return then == -otherwise ? gate_xor(gates, condition, otherwise)
                            : make(gates, GATE_CHOOSE, condition, then, otherwise);
}

Wire gate_majority(Gates *gates, Wire a, Wire b, Wire c) {
  if (abs(a) > abs(b)) return gate_majority(gates, b, a, c);
  if (abs(b) > abs(c)) return gate_majority(gates, a, c, b);
  if (a < 0) return -gate_majority(gates, -a, -b, -c);
  if (a == b || b == c) return b;
  if (a == -b || b == -c) return a == -b ? c : a;
  return a == HIGH ? gate_or(gates, b, c) : make(gates, GATE_MAJORITY, a, b, c);
}

static int literal(const Gates *gates, Wire wire) {
  return wire < 0 ? -gates->all[-wire].variable : gates->all[wire].variable;
}

/* Literals that are 0 are left out. */
static void add_clause(const Gates *gates, int a, int b, int c) {
  ccadical_add(gates->solver, a);
  if (b) ccadical_add(gates->solver, b);
  if (c) ccadical_add(gates->solver, c);
  ccadical_add(gates->solver, 0);
}

/* A tree of conjunctions whose inner gates have no other use is encoded as one gate. */
static void find_leaves(const Gates *gates, const Gate *gate) {
  GArray *leaves = g_array_set_size(gates->leaves, 0);
  g_array_append_vals(leaves, gate->inputs, gate->kind == GATE_INPUT ? 0 : gate->kind <= GATE_XOR ? 2 : 3);
  for (size_t i = 0; gate->kind == GATE_AND && i < leaves->len;) {
    Wire *leaf = &g_array_index(leaves, Wire, i);
    const Gate *inner = &gates->all[abs(*leaf)];
    if (*leaf < 0 || inner->kind != GATE_AND || inner->uses > 1 || inner->variable) {
      i++;
      continue;
    }
    *leaf = inner->inputs[0];
    g_array_append_val(leaves, inner->inputs[1]);
  }
}

static void encode_conjunction(const Gates *gates, int out) {
  const Wire *leaves = &g_array_index(gates->leaves, Wire, 0);
  for (size_t i = 0; i < gates->leaves->len; i++) add_clause(gates, -out, literal(gates, leaves[i]), 0);
  for (size_t i = 0; i < gates->leaves->len; i++) ccadical_add(gates->solver, -literal(gates, leaves[i]));
  add_clause(gates, out, 0, 0);
}

static void encode(Gates *gates, Gate *gate) {
  const int out = gate->variable = ++gates->variables;
  const int a = literal(gates, gate->inputs[0]), b = literal(gates, gate->inputs[1]),
            c = literal(gates, gate->inputs[2]);
  if (gate->kind == GATE_AND) {
    encode_conjunction(gates, out);
    return;
  }
  for (int sign = -1; sign <= 1; sign += 2) {
    if (gate->kind == GATE_XOR) {
      add_clause(gates, -out, sign * a, sign * b);
      add_clause(gates, out, sign * a, -sign * b);
    } else if (gate->kind == GATE_CHOOSE) {
      add_clause(gates, -sign * out, -a, sign * b);
      add_clause(gates, -sign * out, a, sign * c);
    } else if (gate->kind == GATE_MAJORITY) {
      add_clause(gates, -sign * out, sign * a, sign * b);
      add_clause(gates, -sign * out, sign * a, sign * c);
      add_clause(gates, -sign * out, sign * b, sign * c);
    }
  }
}

/* CaDiCaL asks this about once in ten decisions. */
static int should_stop(void *context) {
  const Gates *gates = context;
  budget_spend(gates->budget, 3 + (uint64_t)gates->variables / 2000);
  return budget_exhausted(gates->budget);
}

/* A conflict costs more in a larger problem. */
static void charge_conflict(void *context,
                            G_GNUC_UNUSED int *clause) { // NOLINT(readability-non-const-parameter)
  const Gates *gates = context;
  budget_spend(gates->budget, 20 + (uint64_t)gates->variables / 200);
}

static void start_solver(Gates *gates) {
  gates->solver = ccadical_init();
  ccadical_set_option(gates->solver, "quiet", 1);
  ccadical_set_option(gates->solver, "phase", 0);
  ccadical_set_option(gates->solver, "lucky", 0);
  ccadical_set_terminate(gates->solver, gates, should_stop);
  ccadical_set_learn(gates->solver, gates, INT_MAX, charge_conflict);
  encode(gates, &gates->all[HIGH]);
  add_clause(gates, literal(gates, HIGH), 0, 0);
}

/* Tells the solver of the gates on which the wire depends. */
static int encoded(Gates *gates, Wire wire) {
  if (!gates->solver) start_solver(gates);
  if (literal(gates, wire)) return literal(gates, wire);
  g_autoptr(GArray) pending = g_array_new(false, false, sizeof(Wire));
  for (g_array_append_val(pending, wire); pending->len;) {
    Gate *gate = &gates->all[abs(g_array_index(pending, Wire, pending->len - 1))];
    const size_t depth = pending->len;
    if (!gate->variable) find_leaves(gates, gate);
    for (size_t i = gate->variable ? 0 : gates->leaves->len; i--;)
      if (!literal(gates, g_array_index(gates->leaves, Wire, i)))
        g_array_append_val(pending, g_array_index(gates->leaves, Wire, i));
    if (pending->len > depth) continue;
    if (!gate->variable) encode(gates, gate);
    g_array_set_size(pending, depth - 1);
  }
  return literal(gates, wire);
}

void gates_require(Gates *gates, Wire wire) { add_clause(gates, encoded(gates, wire), 0, 0); }

Answer gates_solve(Gates *gates, Wire assumption, Budget *budget) {
  enum { SATISFIABLE = 10, UNSATISFIABLE = 20 };
  const int assumed = encoded(gates, assumption);
  budget_spend(budget, 50 + (uint64_t)(gates->variables - gates->variables_paid + gates->variables / 8));
  gates->variables_paid = gates->variables;
  if (budget_exhausted(budget)) return ANSWER_UNKNOWN;
  gates->budget = budget;
  ccadical_assume(gates->solver, assumed);
  const int status = ccadical_solve(gates->solver);
  return status == SATISFIABLE ? ANSWER_YES : status == UNSATISFIABLE ? ANSWER_NO : ANSWER_UNKNOWN;
}

bool gates_value(const Gates *gates, Wire input) {
  const int variable = gates->all[abs(input)].variable;
  return (variable && ccadical_val(gates->solver, variable) > 0) != (input < 0);
}
