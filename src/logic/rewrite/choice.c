/* Rules for if-then-else and tables. */
#include "logic/rewrite/rules_private.h"
#include "logic/rewrite/sum.h"
#include "logic/term/apply.h"

static Term negated_condition(Terms *terms, const Node *node) {
  const Node *negation = match(terms, node->operands[0], ON(OP_NOT));
  return negation ? term_ite(terms, negation->operands[0], node->operands[2], node->operands[1]) : NO_TERM;
}

static Term choice_of_truths(Terms *terms, const Node *node) {
  if (node->width != 1) return NO_TERM;
  for (unsigned arm = 1; arm <= 2; arm++) {
    const Term condition = node->operands[0], value = node->operands[arm], other = node->operands[3 - arm];
    if (!is_constant(terms, value) && !term_same(value, condition)) continue;
    const bool holds = term_same(value, condition) ? arm == 1 : term_is_true(terms, value);
    const Term guard = holds == (arm == 1) ? condition : term_not(terms, condition);
    return term_binary(terms, holds ? OP_OR : OP_AND, guard, other);
  }
  return NO_TERM;
}

static Term repeated_condition(Terms *terms, const Node *node) {
  for (unsigned arm = 1; arm <= 2; arm++) {
    const Node *inner = match(terms, node->operands[arm], ON(OP_ITE));
    if (inner && term_same(inner->operands[0], node->operands[0]))
      return with_operand(terms, node, arm, inner->operands[arm]);
  }
  return NO_TERM;
}

static Term repeated_arm(Terms *terms, const Node *node) {
  for (unsigned i = 0; i < 4; i++) {
    const unsigned arm = 1 + i / 2, inner_arm = 1 + i % 2;
    const Node *inner = match(terms, node->operands[arm], ON(OP_ITE));
    if (!inner || !term_same(inner->operands[3 - inner_arm], node->operands[3 - arm])) continue;
    const Term outer_guard = arm == 1 ? node->operands[0] : term_not(terms, node->operands[0]);
    const Term inner_guard = inner_arm == 1 ? inner->operands[0] : term_not(terms, inner->operands[0]);
    return term_ite(terms, term_and(terms, outer_guard, inner_guard), inner->operands[inner_arm],
                    node->operands[3 - arm]);
  }
  return NO_TERM;
}

/* a == b ? a : b is b. */
static Term choice_of_equals(Terms *terms, const Node *node) {
  const Node *equality = match(terms, node->operands[0], ON(OP_EQ));
  for (unsigned i = 0; equality && i < 2; i++)
    if (term_same(equality->operands[i], node->operands[1]) &&
        term_same(equality->operands[!i], node->operands[2]))
      return node->operands[2];
  return NO_TERM;
}

static Term choice_as_extension(Terms *terms, const Node *node) {
  for (unsigned arm = 1; arm <= 2; arm++) {
    const bool is_mask = is_all_ones(terms, node->operands[arm]);
    if (!is_zero(terms, node->operands[3 - arm]) || !(is_mask || term_is_true(terms, node->operands[arm])))
      continue;
    return term_resize(terms, arm == 1 ? node->operands[0] : term_not(terms, node->operands[0]), node->width,
                       is_mask);
  }
  return NO_TERM;
}

static Term choice_of_extensions(Terms *terms, const Node *node) {
  const Term a = node->operands[1], b = node->operands[2];
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const uint64_t extension = is_signed ? ON(OP_SEXT) : ON(OP_ZEXT);
    if (!match(terms, a, extension) && !match(terms, b, extension)) continue;
    const unsigned needed = MAX(core_width(terms, a, is_signed), core_width(terms, b, is_signed));
    const unsigned width = (needed + 7) / 8 * 8;
    if (width >= node->width) continue;
    const Term narrow =
        term_ite(terms, node->operands[0], low_bits(terms, a, width), low_bits(terms, b, width));
    return term_resize(terms, narrow, node->width, is_signed);
  }
  return NO_TERM;
}

static bool has_multiple(const Sum *sum, const Multiple *wanted) {
  for (const Multiple *multiple = sum->multiples; multiple < sum->multiples + sum->count; multiple++)
    if (term_same(multiple->term, wanted->term)) return multiple->factor == wanted->factor;
  return false;
}

/* c ? p + i : p + 2 is p + (c ? i : 2), so that p can cancel. Small terms stay inside, to keep the sum short.
 */
static Term choice_of_offsets(Terms *terms, const Node *node) {
  if (!match(terms, node->operands[1], ON_SUMS) && !match(terms, node->operands[2], ON_SUMS)) return NO_TERM;
  Sum first = {.width = node->width}, second = first, shared = first;
  if (!sum_add(terms, &first, node->operands[1], 1) || !sum_add(terms, &second, node->operands[2], 1))
    return NO_TERM;
  for (const Multiple *multiple = first.multiples; multiple < first.multiples + first.count; multiple++)
    if (has_multiple(&second, multiple) &&
        !range_fits(range_of(terms, multiple->term, true), node->width / 2 + 1, true))
      shared.multiples[shared.count++] = *multiple;
  if (!shared.count) return NO_TERM;
  const Term base = sum_build(terms, &shared);
  if (!sum_add(terms, &first, base, -1) || !sum_add(terms, &second, base, -1)) return NO_TERM;
  return term_add(terms, base,
                  term_ite(terms, node->operands[0], sum_build(terms, &first), sum_build(terms, &second)));
}

/* The operand that is no constant, if there is just one; or else -1. */
static int sole_unknown(const Terms *terms, const Node *node) {
  int position = -1;
  for (int i = 0; i < node->arity; i++)
    if (!is_constant(terms, node->operands[i])) {
      if (position >= 0) return -1;
      position = i;
    }
  return position;
}

/* A constant, or a choice among at most `*leaves` of them. */
static bool chooses_constants(const Terms *terms, Term term, int *leaves) {
  const Node *choice = match(terms, term, ON(OP_ITE));
  if (!choice) return is_constant(terms, term);
  return --*leaves > 0 && chooses_constants(terms, choice->operands[1], leaves) &&
         chooses_constants(terms, choice->operands[2], leaves);
}

/* An operation whose only unknown is a choice among a few constants is done on each of them. */
static Term operation_on_choice(Terms *terms, const Node *node) {
  const int position = sole_unknown(terms, node);
  const Node *choice = position < 0 ? NULL : match(terms, node->operands[position], ON(OP_ITE));
  if (!choice || !chooses_constants(terms, node->operands[position], &(int){8})) return NO_TERM;
  return term_ite(terms, choice->operands[0], with_operand(terms, node, position, choice->operands[1]),
                  with_operand(terms, node, position, choice->operands[2]));
}

/* A choice that was stored byte by byte is loaded whole. */
static Term concatenated_choices(Terms *terms, const Node *node) {
  const Node *high = match(terms, node->operands[0], ON(OP_ITE)),
             *low = match(terms, node->operands[1], ON(OP_ITE));
  if (!high || !low || !term_same(high->operands[0], low->operands[0])) return NO_TERM;
  return term_ite(terms, high->operands[0], term_concat(terms, high->operands[1], low->operands[1]),
                  term_concat(terms, high->operands[2], low->operands[2]));
}

/* A comparison, or float arithmetic, with a constant enters a choice if that settles one arm. */
static Term half_settled_choice(Terms *terms, const Node *node) {
  for (unsigned i = 0; i < 2; i++) {
    const Node *choice = match(terms, node->operands[i], ON(OP_ITE));
    if (!choice || !is_constant(terms, node->operands[!i])) continue;
    if (!is_constant(terms, choice->operands[1]) && !is_constant(terms, choice->operands[2])) continue;
    return term_ite(terms, choice->operands[0], with_operand(terms, node, i, choice->operands[1]),
                    with_operand(terms, node, i, choice->operands[2]));
  }
  return NO_TERM;
}

enum { LONGEST_CHAIN = 6 };

static uint64_t apply_chain(const Terms *terms, const Node *const *chain, unsigned length, uint64_t value) {
  while (length--) {
    uint64_t words[3];
    for (unsigned i = 0; i < 3; i++)
      words[i] = is_constant(terms, chain[length]->operands[i])
                     ? node_operand(terms, chain[length], i)->facts.ones
                     : value;
    value = node_apply_words(terms, chain[length], words[0], words[1], words[2]);
  }
  return value;
}

/* A test of a table's entry is a table of truths, which makes a far smaller circuit. */
static Term test_of_table(Terms *terms, const Node *node) {
  const Node *chain[LONGEST_CHAIN];
  unsigned length = 0;
  if (node->width != 1) return NO_TERM;
  for (; node->operation != OP_TABLE; node = node_operand(terms, node, (unsigned)sole_unknown(terms, node))) {
    if (length == LONGEST_CHAIN || node->operation >= OP_READ || !node_is_narrow(terms, node) ||
        sole_unknown(terms, node) < 0)
      return NO_TERM;
    chain[length++] = node;
  }
  const Table table = node_table(terms, node);
  const uint64_t past_the_end = apply_chain(terms, chain, length, 0);
  g_autofree uint64_t *truths = g_new(uint64_t, table.count);
  for (size_t i = 0; i < table.count; i++)
    truths[i] = i && table.entries[i] == table.entries[i - 1]
                    ? truths[i - 1]
                    : apply_chain(terms, chain, length, table.entries[i]) ^ past_the_end;
  return term_with(terms, OP_XOR, term_table(terms, truths, table.count, 1, node->operands[0]), past_the_end);
}

const Rule choice_rules[] = {
    {"negated condition", ON(OP_ITE), negated_condition},
    {"choice of truths", ON(OP_ITE), choice_of_truths},
    {"repeated condition", ON(OP_ITE), repeated_condition},
    {"repeated arm", ON(OP_ITE), repeated_arm},
    {"choice of equals", ON(OP_ITE), choice_of_equals},
    {"choice as extension", ON(OP_ITE), choice_as_extension},
    {"choice of extensions", ON(OP_ITE), choice_of_extensions},
    {"choice of offsets", ON(OP_ITE), choice_of_offsets},
    {"operation on choice", (ON(OP_FIRST) - ON(OP_NOT)) & ~(ON(OP_ITE) | ON(OP_READ) | ON(OP_ZEXT)),
     operation_on_choice},
    {"concatenated choices", ON(OP_CONCAT), concatenated_choices},
    {"half-settled choice",
     ON(OP_EQ) | ON(OP_ULT) | ON(OP_SLT) | ON(OP_FADD) | ON(OP_FSUB) | ON(OP_FMUL) | ON(OP_FDIV),
     half_settled_choice},
    {"test of table", ON(OP_EQ) | ON(OP_ULT) | ON(OP_SLT) | ON(OP_EXTRACT), test_of_table},
    {0}};
