#include "logic/solver/tape_private.h"
#include "logic/term/apply.h"

static size_t limbs_of(const Node *node) { return (node->width + 63) / 64; }

static uint64_t *limbs_at(const Tape *tape, uint32_t line, unsigned lane) {
  return tape_lanes(tape, line) + lane * limbs_of(tape->outline->lines[line].node);
}

static mpz_srcptr number_at(const Tape *tape, uint32_t line, unsigned lane, mpz_t view) {
  return mpz_roinit_n(view, limbs_at(tape, line, lane), (mp_size_t)limbs_of(tape->outline->lines[line].node));
}

static void store_number(const Tape *tape, uint32_t line, unsigned lane, const mpz_t value) {
  for (size_t i = 0; i < limbs_of(tape->outline->lines[line].node); i++)
    limbs_at(tape, line, lane)[i] = mpz_getlimbn(value, (mp_size_t)i);
}

static bool is_sole_slice(const Outline *outline, const Line *line) {
  const Line *whole = &outline->lines[line->operands[0]];
  return line->node->operation == OP_EXTRACT && whole->node->operation == OP_VARIABLE && whole->uses == 1;
}

static uint64_t cost_of(const Terms *terms, const Node *node) {
  const bool is_float = operation_is_float(node->operation);
  if (!node_is_narrow(terms, node)) return is_float ? 1000 : 120;
  return is_float ? 30 : operation_is_division(node->operation) ? 8 : 1;
}

Tape tape_new(const Outline *outline) {
  Tape tape = {.outline = outline,
               .offsets = g_new(size_t, outline->count),
               .inputs = g_array_new(false, false, sizeof(uint32_t)),
               .steps = g_array_new(false, false, sizeof(uint32_t))};
  size_t size = 0;
  g_autofree bool *is_hidden = g_new0(bool, outline->count);
  for (uint32_t i = 0; i < outline->count; i++) {
    tape.offsets[i] = size;
    size += LANES * limbs_of(outline->lines[i].node);
    if (is_sole_slice(outline, &outline->lines[i])) is_hidden[outline->lines[i].operands[0]] = true;
  }
  tape.words = g_new(uint64_t, size);
  for (uint32_t i = 0; i < outline->count; i++) {
    const Line *line = &outline->lines[i];
    if (line->node->operation == OP_CONSTANT) {
      mpz_t view;
      store_number(&tape, i, 0, node_number(outline->terms, line->node, view));
      const size_t limbs = limbs_of(line->node);
      for (size_t j = limbs; j < LANES * limbs; j++)
        tape_lanes(&tape, i)[j] = tape_lanes(&tape, i)[j - limbs];
    } else if (!line->is_leaf && !is_sole_slice(outline, line)) {
      g_array_append_val(tape.steps, i);
      tape.cost += LANES * cost_of(outline->terms, line->node);
    } else if (!is_hidden[i]) {
      g_array_append_val(tape.inputs, i);
      tape.cost += 4 * LANES;
    }
  }
  return tape;
}

void tape_clear(Tape *tape) {
  g_free(tape->words);
  g_free(tape->offsets);
  g_clear_pointer(&tape->inputs, g_array_unref);
  g_clear_pointer(&tape->steps, g_array_unref);
  *tape = (Tape){0};
}

void tape_set(const Tape *tape, size_t input, unsigned lane, Integer value) {
  const unsigned width = tape_input(tape, input)->node->width;
  uint64_t *limb = limbs_at(tape, g_array_index(tape->inputs, uint32_t, input), lane);
  for (unsigned done = 0; done < width; done += 64, value >>= 64)
    *limb++ = (uint64_t)value & facts_mask(width - done);
}

static void run_wide(const Tape *tape, uint32_t index) {
  const Line *line = &tape->outline->lines[index];
  g_auto(Number) result;
  mpz_init(result.value);
  for (unsigned lane = 0; lane < LANES; lane++) {
    mpz_t views[3];
    mpz_srcptr operands[3];
    for (unsigned i = 0; i < line->node->arity; i++)
      operands[i] = number_at(tape, line->operands[i], lane, views[i]);
    node_apply_numbers(tape->outline->terms, line->node, result.value, operands);
    store_number(tape, index, lane, result.value);
  }
}

/* With the operation a constant, the compiler makes a tight loop of each case. */
#define EACH_LANE(value)                                                                                     \
  for (unsigned i = 0; i < LANES; i++) result[i] = (value);                                                  \
  break
#define WORD_CASE(operation)                                                                                 \
  case operation: EACH_LANE(word_apply(operation, from, a[i], b[i]))

static void run_narrow(const Tape *tape, const Line *line, uint64_t *restrict result) {
  const uint64_t *a = tape_lanes(tape, line->operands[0]), *b = tape_lanes(tape, line->operands[1]),
                 *c = tape_lanes(tape, line->operands[2]);
  const unsigned from = tape->outline->lines[line->operands[0]].node->width, width = line->node->width;
  const unsigned lowest_bit = line->node->detail;
  switch (line->node->operation) {
    WORD_CASE(OP_NOT);
    WORD_CASE(OP_ADD);
    WORD_CASE(OP_SUB);
    WORD_CASE(OP_MUL);
    WORD_CASE(OP_AND);
    WORD_CASE(OP_OR);
    WORD_CASE(OP_XOR);
    WORD_CASE(OP_EQ);
    WORD_CASE(OP_ULT);
    WORD_CASE(OP_SLT);
  case OP_ITE: EACH_LANE((b[i] & -a[i]) | (c[i] & ~-a[i]));
  case OP_EXTRACT: EACH_LANE(a[i] >> lowest_bit & word_mask(width));
  case OP_CONCAT: EACH_LANE(a[i] << (width - from) | b[i]);
  case OP_ZEXT: EACH_LANE(a[i]);
  case OP_SEXT: EACH_LANE((uint64_t)word_signed(a[i], from) & word_mask(width));
  default: EACH_LANE(node_apply_words(tape->outline->terms, line->node, a[i], b[i], c[i]));
  }
}

void tape_run(const Tape *tape) {
  for (size_t i = 0; i < tape->steps->len; i++) {
    const uint32_t index = g_array_index(tape->steps, uint32_t, i);
    const Line *line = &tape->outline->lines[index];
    if (node_is_narrow(tape->outline->terms, line->node))
      run_narrow(tape, line, tape_lanes(tape, index));
    else
      run_wide(tape, index);
  }
}

Model *tape_model(const Tape *tape, unsigned lane, const Model *base) {
  g_autoptr(Model) values = model_new(tape->outline->terms);
  g_auto(Number) value;
  mpz_init(value.value);
  for (size_t i = 0; i < tape->inputs->len; i++) {
    const Line *line = tape_input(tape, i);
    mpz_t view;
    mpz_mul_2exp(value.value, number_at(tape, g_array_index(tape->inputs, uint32_t, i), lane, view),
                 line->is_leaf ? 0 : line->node->detail);
    model_set_number(values, line->is_leaf ? line->term : line->node->operands[0], value.value);
  }
  return outline_model(tape->outline, values, base);
}
