#include "logic/solver/outline_private.h"
#include "logic/term/float_facts.h"

enum { PROPAGATION_ROUNDS = 6 };

static void add_line(void *context, Term term) {
  Outline *outline = context;
  if (outline->count == outline->capacity) {
    outline->capacity = MAX(16, 2 * outline->capacity);
    outline->lines = g_renew(Line, outline->lines, outline->capacity);
  }
  const Node *node = node_of(outline->terms, term);
  Line line = {.term = term, .node = node, .facts = node->facts};
  line.is_leaf = !node->arity || node->operation == OP_READ || node->operation == OP_FIRST;
  for (unsigned i = 0; i < node->arity && !line.is_leaf; i++) {
    line.operands[i] = (uint32_t)id_map_get(&outline->indices, node->operands[i].id);
    outline->lines[line.operands[i]].uses++;
  }
  id_map_put(&outline->indices, term.id, outline->count);
  outline->lines[outline->count++] = line;
}

static bool enter(void *context, Term term) {
  Outline *outline = context;
  if (id_map_find(&outline->indices, term.id)) return false;
  const Operation operation = term_operation(outline->terms, term);
  if (operation != OP_READ && operation != OP_FIRST) return true;
  add_line(outline, term);
  return false;
}

static uint32_t add_root(Outline *outline, Term term) {
  term_walk(outline->terms, term, enter, add_line, outline);
  const uint32_t index = (uint32_t)id_map_get(&outline->indices, term.id);
  outline->lines[index].uses++;
  return index;
}

Outline outline_new(Terms *terms, Term formula, Term subject) {
  Outline outline = {.terms = terms};
  outline.formula = add_root(&outline, formula);
  outline.subject = add_root(&outline, subject);
  return outline;
}

void outline_clear(Outline *outline) {
  g_free(outline->lines);
  id_map_clear(&outline->indices);
  *outline = (Outline){0};
}

Model *outline_model(const Outline *outline, const Model *values, const Model *base) {
  Model *model = model_copy(base);
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++)
    if (line->node->operation == OP_VARIABLE) model_copy_variable(model, values, line->term);
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++)
    if (line->node->operation == OP_READ)
      model_set_byte(model, (Array){line->node->detail}, model_word(model, line->node->operands[0]),
                     (uint8_t)model_word(values, line->term));
  return model;
}

typedef struct {
  Outline *outline;
  uint32_t clock;
  bool contradicted;
} Propagation;

static void learn(Propagation *propagation, Line *line, Facts facts) {
  facts.zeros &= facts_mask(line->node->width);
  facts.ones &= facts_mask(line->node->width);
  const Facts both = facts_meet(line->node->width, &line->facts, &facts);
  if (facts_are_contradictory(&both)) {
    propagation->contradicted = true;
  } else if (memcmp(&both, &line->facts, sizeof both) != 0) {
    line->facts = both;
    line->changed = ++propagation->clock;
  }
}

static void learn_bits(Propagation *propagation, Line *line, uint64_t zeros, uint64_t ones) {
  if (!((zeros & ~line->facts.zeros) | (ones & ~line->facts.ones))) return;
  learn(propagation, line, (Facts){zeros, ones, line->facts.as_unsigned, line->facts.as_signed});
}

static void learn_congruent(Propagation *propagation, Line *line, Range first, Range second) {
  Facts facts = line->facts;
  facts_confine(&facts, line->node->width, first);
  facts_confine(&facts, line->node->width, second);
  learn(propagation, line, facts);
}

static void learn_range(Propagation *propagation, Line *line, bool is_signed, Range range) {
  Facts facts = line->facts;
  *(is_signed ? &facts.as_signed : &facts.as_unsigned) = range;
  /* No fact can say that a value is beyond all bounds. */
  if (range.least < RANGE_INFINITY && range.most > -RANGE_INFINITY) learn(propagation, line, facts);
}

static void learn_order(Propagation *propagation, Line *less, Line *more, bool is_signed, int gap) {
  const Range low = facts_range(&less->facts, is_signed), high = facts_range(&more->facts, is_signed);
  if (high.most < RANGE_INFINITY)
    learn_range(propagation, less, is_signed, (Range){low.least, high.most - gap});
  if (low.least > -RANGE_INFINITY)
    learn_range(propagation, more, is_signed, (Range){low.least + gap, high.most});
}

static void learn_unequal(Propagation *propagation, Line *line, const Facts *other) {
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Range range = facts_range(&line->facts, is_signed), point = facts_range(other, is_signed);
    if (point.least != point.most || (range.least != point.least && range.most != point.least)) continue;
    learn_range(
        propagation, line, is_signed,
        (Range){range.least + (range.least == point.least), range.most - (range.most == point.least)});
  }
}

/* That `line` is x + y, or x - y. */
static void learn_sum(Propagation *propagation, Line *line, const Facts *x, const Facts *y, bool subtract) {
  learn_congruent(propagation, line,
                  range_add(x->as_unsigned, subtract ? range_negate(y->as_unsigned) : y->as_unsigned),
                  range_add(x->as_signed, subtract ? range_negate(y->as_signed) : y->as_signed));
}

static void push_product(Propagation *propagation, const Facts *product, Line *a, const Line *b) {
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Range factor = facts_range(&b->facts, is_signed), result = facts_range(product, is_signed);
    if (factor.least != factor.most || factor.least <= 0 || !range_is_bounded(result)) continue;
    if (range_fits(range_multiply(facts_range(&a->facts, is_signed), factor), a->node->width, is_signed))
      learn_range(propagation, a, is_signed,
                  (Range){result.least / factor.least, result.most / factor.least});
  }
}

static void push_binary(Propagation *propagation, const Line *line, Line *a, Line *b) {
  const Facts *result = &line->facts, *other = &b->facts;
  switch (line->node->operation) {
  case OP_AND: learn_bits(propagation, a, result->zeros & other->ones, result->ones); break;
  case OP_OR: learn_bits(propagation, a, result->zeros, result->ones & other->zeros); break;
  case OP_XOR:
    learn_bits(propagation, a, (result->zeros & other->zeros) | (result->ones & other->ones),
               (result->zeros & other->ones) | (result->ones & other->zeros));
    break;
  case OP_ADD: learn_sum(propagation, a, result, other, true); break;
  case OP_MUL: push_product(propagation, result, a, b); break;
  default: result->ones ? learn(propagation, a, *other) : learn_unequal(propagation, a, other); break;
  }
}

static void push_choice(Propagation *propagation, const Line *line, Line *condition, Line *arms[2]) {
  for (unsigned i = 0; i < 2; i++) {
    const Facts both = facts_meet(line->node->width, &line->facts, &arms[i]->facts);
    if (facts_are_contradictory(&both)) learn_bits(propagation, condition, !i, i);
  }
  if (facts_are_exact(&condition->facts)) learn(propagation, arms[condition->facts.zeros], line->facts);
}

/* That `whole` has the facts of `part` from the given bit up. */
static void learn_part(Propagation *propagation, Line *whole, const Line *part, unsigned lowest_bit) {
  if (lowest_bit >= 64) return;
  learn_bits(propagation, whole, part->facts.zeros << lowest_bit, part->facts.ones << lowest_bit);
  const Range scale = {integer_power(lowest_bit), integer_power(lowest_bit)};
  for (unsigned is_signed = 0; is_signed < 2; is_signed++)
    if (range_fits(facts_range(&whole->facts, is_signed), lowest_bit + part->node->width, is_signed))
      learn_congruent(
          propagation, whole, RANGE_ALL,
          range_add(range_multiply(facts_range(&part->facts, is_signed), scale), (Range){0, scale.most - 1}));
}

/* That `part` is the bits of `whole` from the given one up. */
static void learn_slice(Propagation *propagation, Line *part, const Facts *whole, unsigned lowest_bit) {
  if (lowest_bit < 64) learn_bits(propagation, part, whole->zeros >> lowest_bit, whole->ones >> lowest_bit);
  learn_congruent(propagation, part, range_shift(whole->as_unsigned, lowest_bit),
                  range_shift(whole->as_signed, lowest_bit));
}

static void push_float_order(Propagation *propagation, const Line *line, Line *a, Line *b) {
  const unsigned width = a->node->width;
  if (width > 64) return;
  const FloatSpan x = float_span(&a->facts, width), y = float_span(&b->facts, width);
  const Operation operation = line->node->operation;
  const bool holds = line->facts.ones, or_equal = holds != (operation == OP_FLT);
  if (!x.may_be_number || !y.may_be_number ||
      (!holds && (x.may_be_nan || y.may_be_nan || operation == OP_FEQ)))
    return;
  for (unsigned both_ways = 0; both_ways <= (operation == OP_FEQ); both_ways++) {
    learn(propagation, a, float_facts_beyond(y, width, holds != both_ways, or_equal));
    learn(propagation, b, float_facts_beyond(x, width, holds == both_ways, or_equal));
  }
}

/* A float that was widened converts back exactly. */
static void push_conversion(Propagation *propagation, const Line *line, Line *a) {
  const Node back = node_shape(OP_FCONVERT, a->node->width, line->term, NO_TERM, NO_TERM, ROUND_NEAREST_EVEN);
  if (a->node->width < line->node->width)
    learn(propagation, a,
          node_infer(propagation->outline->terms, &back, (const Facts *[]){&line->facts, NULL}));
}

static void push_to_operands(Propagation *propagation, const Line *line) {
  Line *lines = propagation->outline->lines;
  Line *a = &lines[line->operands[0]], *b = &lines[line->operands[1]];
  const Facts *result = &line->facts;
  const Operation operation = line->node->operation;
  switch (operation) {
  case OP_NOT:
  case OP_NEG:
    learn(propagation, a,
          node_infer(propagation->outline->terms, line->node, (const Facts *[]){result, NULL}));
    break;
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_ADD:
  case OP_MUL:
  case OP_EQ:
    push_binary(propagation, line, a, b);
    push_binary(propagation, line, b, a);
    break;
  case OP_SUB:
    learn_sum(propagation, a, result, &b->facts, false);
    learn_sum(propagation, b, &a->facts, result, true);
    break;
  case OP_ULT:
  case OP_SLT:
    learn_order(propagation, result->ones ? a : b, result->ones ? b : a, operation == OP_SLT,
                (int)result->ones);
    break;
  case OP_FEQ:
  case OP_FLT:
  case OP_FLE: push_float_order(propagation, line, a, b); break;
  case OP_FCONVERT: push_conversion(propagation, line, a); break;
  case OP_ITE: push_choice(propagation, line, a, (Line *[]){b, &lines[line->operands[2]]}); break;
  case OP_EXTRACT: learn_part(propagation, a, line, line->node->detail); break;
  case OP_CONCAT:
    learn_slice(propagation, a, result, b->node->width);
    learn_slice(propagation, b, result, 0);
    break;
  case OP_ZEXT:
  case OP_SEXT: learn_slice(propagation, a, result, 0); break;
  default: break;
  }
}

static uint32_t latest_operand_change(const Outline *outline, const Line *line) {
  uint32_t latest = 0;
  for (unsigned i = 0; i < line->node->arity; i++)
    latest = MAX(latest, outline->lines[line->operands[i]].changed);
  return latest;
}

static void pass_down(Propagation *propagation) {
  const Outline *outline = propagation->outline;
  for (uint32_t i = outline->count; i-- && !propagation->contradicted;) {
    Line *line = &outline->lines[i];
    if (line->is_leaf || !line->changed ||
        MAX(line->changed, latest_operand_change(outline, line)) <= line->pushed)
      continue;
    push_to_operands(propagation, line);
    line->pushed = propagation->clock;
  }
}

static void pass_up(Propagation *propagation, uint32_t since) {
  const Outline *outline = propagation->outline;
  for (uint32_t i = 0; i < outline->count && !propagation->contradicted; i++) {
    Line *line = &outline->lines[i];
    if (line->is_leaf || latest_operand_change(outline, line) <= since) continue;
    const Facts *operands[3];
    for (unsigned j = 0; j < 3; j++) operands[j] = &outline->lines[line->operands[j]].facts;
    learn(propagation, line, node_infer(outline->terms, line->node, operands));
  }
}

bool outline_propagate(Outline *outline) {
  Propagation propagation = {.outline = outline};
  learn_bits(&propagation, &outline->lines[outline->formula], 0, 1);
  for (unsigned round = 0; round < PROPAGATION_ROUNDS; round++) {
    const uint32_t start = propagation.clock;
    pass_down(&propagation);
    pass_up(&propagation, round ? start : 0);
    if (propagation.clock == start) break;
  }
  return !propagation.contradicted;
}
