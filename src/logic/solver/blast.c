#include "logic/solver/blast_private.h"
#include "logic/solver/circuits_private.h"
#include "logic/solver/soft_float_private.h"
#include "logic/term/apply.h"

/* A problem of more gates than this is given up, for the memory that it would take. */
enum { GATE_LIMIT = 3000000 };

struct Blaster {
  Terms *terms;
  Gates *gates;
  Arena *arena;
  IdMap words; /* the address of each term's wires */
  GArray *opaque;
  SoftFloats floats;
};

static bool is_too_large(const Blaster *blaster) { return gates_count(blaster->gates) > GATE_LIMIT; }

static const Wire *wires_of(const Blaster *blaster, Term term) {
  return (const Wire *)(uintptr_t)id_map_get(&blaster->words, term.id);
}

static Wire *new_word(Blaster *blaster, unsigned width) { return ARENA_NEW(blaster->arena, Wire, width); }

static const Wire *fixed_word(Blaster *blaster, unsigned width, Integer value) {
  Wire *word = new_word(blaster, width);
  for (unsigned i = 0; i < width; i++) word[i] = value >> MIN(i, 127) & 1 ? HIGH : LOW;
  return word;
}

/* How many low bits determine the value; the others repeat the last of them. */
static unsigned significant_bits(const Node *node) {
  const Range range = node->facts.as_signed;
  return range_is_bounded(range) ? 1 + integer_bits(MAX(range.most, ~range.least)) : node->width;
}

static void apply_facts(const Node *node, Wire *word) {
  const unsigned significant = significant_bits(node);
  for (unsigned i = 0; i < MIN(significant, 64); i++)
    if ((node->facts.zeros | node->facts.ones) >> i & 1) word[i] = node->facts.ones >> i & 1 ? HIGH : LOW;
  if (node->facts.as_signed.least >= 0) word[significant - 1] = LOW;
  for (unsigned i = significant; i < node->width; i++) word[i] = word[significant - 1];
}

/* The rewriter relies on an opaque term's range, so no lemma could state it. */
static void blast_opaque(Blaster *blaster, Term term) {
  const Node *node = node_of(blaster->terms, term);
  Wire *word = new_word(blaster, node->width);
  for (unsigned i = 0; i < node->width; i++) word[i] = gate_input(blaster->gates);
  apply_facts(node, word);
  const Range range = node->facts.as_unsigned;
  if (node->operation > OP_READ && range_is_bounded(range)) {
    Gates *gates = blaster->gates;
    gates_require(
        gates, -circuit_less(gates, node->width, word, fixed_word(blaster, node->width, range.least), false));
    gates_require(
        gates, -circuit_less(gates, node->width, fixed_word(blaster, node->width, range.most), word, false));
  }
  id_map_put(&blaster->words, term.id, (uintptr_t)word);
  g_array_append_val(blaster->opaque, term);
}

static bool is_like_pointer(const Blaster *blaster, Term term) {
  const Node *node = node_of(blaster->terms, term);
  return term.id && node->width >= 32 && !range_fits(node->facts.as_signed, node->width / 2 + 1, true) &&
         (node->operation == OP_VARIABLE ||
          (node->operation == OP_CONCAT && term_is_false(blaster->terms, node->operands[1])));
}

/* p - q and q - p share one circuit. */
static void blast_distance(Blaster *blaster, Term p, Term q, Wire *word) {
  const unsigned width = term_width(blaster->terms, p);
  if (p.id <= q.id) {
    circuit_apply(blaster->gates, OP_SUB, width, wires_of(blaster, p), wires_of(blaster, q), word);
    return;
  }
  Wire *opposite = new_word(blaster, width);
  blast_distance(blaster, q, p, opposite);
  circuit_apply(blaster->gates, OP_NEG, width, opposite, NULL, word);
}

/* p == q + 3 and p == q + 4 are tests of p - q, and plainly exclude each other. */
static Wire blast_equality(Blaster *blaster, Term a, Term b) {
  const unsigned width = term_width(blaster->terms, a);
  uint64_t first = 0, second = 0;
  const Term x = width <= 64 ? term_split_offset(blaster->terms, a, &first) : NO_TERM;
  const Term y = width <= 64 ? term_split_offset(blaster->terms, b, &second) : NO_TERM;
  if (first == second || !is_like_pointer(blaster, x) || !is_like_pointer(blaster, y))
    return circuit_equal(blaster->gates, width, wires_of(blaster, a), wires_of(blaster, b));
  if (x.id > y.id) return blast_equality(blaster, b, a);
  Wire *difference = new_word(blaster, width);
  blast_distance(blaster, x, y, difference);
  return circuit_equal(blaster->gates, width, difference, fixed_word(blaster, width, second - first));
}

/* x + c < k says that x is in a range, which needs no adder. */
static Wire blast_below(Blaster *blaster, Term a, Term b) {
  Gates *gates = blaster->gates;
  const unsigned width = term_width(blaster->terms, a);
  uint64_t offset = 0, bound;
  const Term x = width <= 64 && term_is_constant(blaster->terms, b, &bound)
                     ? term_split_offset(blaster->terms, a, &offset)
                     : NO_TERM;
  if (!x.id || !offset) return circuit_less(gates, width, wires_of(blaster, a), wires_of(blaster, b), false);
  const uint64_t start = -offset & word_mask(width), end = (bound - offset) & word_mask(width);
  const Wire from_start =
      -circuit_less(gates, width, wires_of(blaster, x), fixed_word(blaster, width, start), false);
  const Wire before_end =
      circuit_less(gates, width, wires_of(blaster, x), fixed_word(blaster, width, end), false);
  return start <= end ? gate_and(gates, from_start, before_end) : gate_or(gates, from_start, before_end);
}

static void blast_operation(Blaster *blaster, const Node *node, Wire *word) {
  Gates *gates = blaster->gates;
  const Wire *a = wires_of(blaster, node->operands[0]),
             *b = wires_of(blaster, node->operands[node->arity > 1]);
  const unsigned width = node->width, from = node_operand(blaster->terms, node, 0)->width;
  const Operation operation = node->operation;
  if (operation == OP_SUB && is_like_pointer(blaster, node->operands[0]) &&
      is_like_pointer(blaster, node->operands[1])) {
    blast_distance(blaster, node->operands[0], node->operands[1], word);
    return;
  }
  switch (operation) {
  case OP_EQ: *word = blast_equality(blaster, node->operands[0], node->operands[1]); break;
  case OP_ULT: *word = blast_below(blaster, node->operands[0], node->operands[1]); break;
  case OP_SLT: *word = circuit_less(gates, from, a, b, true); break;
  case OP_ULE:
  case OP_SLE: *word = -circuit_less(gates, from, b, a, operation == OP_SLE); break;
  case OP_ITE: {
    const Wire *c = wires_of(blaster, node->operands[2]);
    for (unsigned i = 0; i < width; i++) word[i] = gate_choose(gates, *a, b[i], c[i]);
    break;
  }
  case OP_EXTRACT: memcpy(word, a + node->detail, width * sizeof *word); break;
  case OP_CONCAT:
    for (unsigned i = 0; i < width; i++) word[i] = i < width - from ? b[i] : a[i - (width - from)];
    break;
  case OP_ZEXT:
  case OP_SEXT:
    for (unsigned i = 0; i < width; i++)
      word[i] = i < from || operation == OP_SEXT ? a[MIN(i, from - 1)] : LOW;
    break;
  case OP_TABLE:
    for (unsigned i = 0; i < width; i++)
      word[i] = circuit_look_up(gates, node_table(blaster->terms, node), i, from, a);
    break;
  case OP_ADD:
  case OP_SUB:
  case OP_MUL: circuit_apply(gates, operation, significant_bits(node), a, b, word); break;
  default: circuit_apply(gates, operation, width, a, b, word); break;
  }
}

static bool enter(void *context, Term term) {
  Blaster *blaster = context;
  if (wires_of(blaster, term) || is_too_large(blaster)) return false;
  if (!is_opaque(blaster->terms, node_of(blaster->terms, term))) return true;
  blast_opaque(blaster, term);
  return false;
}

static const Wire *blast(Blaster *blaster, Term term);

static void leave(void *context, Term term) {
  Blaster *blaster = context;
  if (is_too_large(blaster)) return;
  const Node *node = node_of(blaster->terms, term);
  Wire *word = new_word(blaster, node->width);
  if (node->operation == OP_CONSTANT) {
    mpz_t view;
    mpz_srcptr value = node_number(blaster->terms, node, view);
    for (unsigned i = 0; i < node->width; i++) word[i] = mpz_tstbit(value, i) ? HIGH : LOW;
  } else if (operation_is_float(node->operation)) {
    const Wire *soft = blast(blaster, soft_float(&blaster->floats, term));
    if (!is_too_large(blaster)) memcpy(word, soft, node->width * sizeof *word);
  } else {
    blast_operation(blaster, node, word);
    apply_facts(node, word);
  }
  id_map_put(&blaster->words, term.id, (uintptr_t)word);
}

/* NULL if the problem has grown too large. */
static const Wire *blast(Blaster *blaster, Term term) {
  term_walk(blaster->terms, term, enter, leave, blaster);
  return is_too_large(blaster) ? NULL : wires_of(blaster, term);
}

void blaster_require(Blaster *blaster, Term formula) {
  const Wire *wire = blast(blaster, formula);
  if (wire) gates_require(blaster->gates, *wire);
}

Answer blaster_solve(Blaster *blaster, Term assumption, Budget *budget, Model *values) {
  const Wire *assumed = blast(blaster, assumption);
  const Answer answer = assumed ? gates_solve(blaster->gates, *assumed, budget) : ANSWER_UNKNOWN;
  g_auto(Number) value;
  mpz_init(value.value);
  for (size_t i = 0; answer == ANSWER_YES && i < blaster->opaque->len; i++) {
    const Term term = g_array_index(blaster->opaque, Term, i);
    const Wire *word = wires_of(blaster, term);
    mpz_set_ui(value.value, 0);
    for (unsigned bit = term_width(blaster->terms, term); bit--;)
      if (gates_value(blaster->gates, word[bit])) mpz_setbit(value.value, bit);
    model_set_number(values, term, value.value);
  }
  return answer;
}

void blaster_free(Blaster *blaster) {
  id_map_clear(&blaster->floats.unpacked);
  gates_free(blaster->gates);
  arena_free(blaster->arena);
  id_map_clear(&blaster->words);
  g_array_unref(blaster->opaque);
  g_free(blaster);
}

Blaster *blaster_new(Terms *terms) {
  Blaster *blaster = g_new(Blaster, 1);
  *blaster = (Blaster){.terms = terms,
                       .gates = gates_new(),
                       .arena = arena_new(),
                       .opaque = g_array_new(false, false, sizeof(Term))};
  blaster->floats = (SoftFloats){terms, blaster->arena, {0}};
  return blaster;
}
