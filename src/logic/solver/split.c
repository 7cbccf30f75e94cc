#include "logic/solver/path_private.h"
#include "logic/solver/split_private.h"

enum { ALIGNMENT_BITS = 6 };

/* The low bits of a variable, if the line rounds it or a sum with it to a multiple. */
static Split alignment_of(const Outline *outline, const Line *line) {
  const Operation operation = line->node->operation;
  const Line *mask = &outline->lines[line->operands[1]], *address = &outline->lines[line->operands[0]];
  if ((operation != OP_AND && operation != OP_OR) || mask->node->operation != OP_CONSTANT) return (Split){0};
  const Integer low = operation == OP_OR ? mask->facts.as_signed.least : ~mask->facts.as_signed.least;
  if (address->node->operation == OP_ADD) address = &outline->lines[address->operands[0]];
  if (low <= 0 || low & (low + 1) || low >> ALIGNMENT_BITS || address->node->operation != OP_VARIABLE ||
      !(low & ~(address->facts.zeros | address->facts.ones)))
    return (Split){0};
  return (Split){term_extract(outline->terms, address->term, 0, integer_bits(low)), {0, low}};
}

static bool is_small_input(const Outline *outline, const Line *line) {
  const Range range = line->facts.as_signed;
  const Node *whole =
      line->node->operation == OP_EXTRACT ? outline->lines[line->operands[0]].node : line->node;
  return (whole->operation == OP_VARIABLE || whole->operation == OP_FIRST) && range.least < range.most &&
         MIN(range.most - range.least, line->facts.as_unsigned.most - line->facts.as_unsigned.least) <
             MOST_CASES &&
         line->node->width > 1;
}

static Split split_on(const Line *line) {
  return (Split){line->term, facts_range(&line->facts, facts_are_tighter_signed(&line->facts))};
}

/* An outline does not show the addresses of reads. */
static Split hidden_alignment(const Outline *outline) {
  Split split = {0};
  g_auto(IdMap) seen = {0};
  for (const Line *line = outline->lines; line < outline->lines + outline->count && !split.term.id; line++) {
    uint64_t offset;
    const Term base = line->node->operation == OP_READ
                          ? term_split_offset(outline->terms, line->node->operands[0], &offset)
                          : NO_TERM;
    if (!base.id || !id_map_put(&seen, base.id, 0)) continue;
    g_auto(Outline) address = outline_new(outline->terms, base, base);
    split = alignment_of(&address, &address.lines[address.subject]);
  }
  return split;
}

Split choose_split(const Outline *outline) {
  const Line *best = NULL;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const Split alignment = alignment_of(outline, line);
    if (alignment.term.id) return alignment;
    if (is_small_input(outline, line) && (!best || line->uses > best->uses)) best = line;
  }
  const Split alignment = hidden_alignment(outline);
  return alignment.term.id || !best ? alignment : split_on(best);
}

static const Line *without_negation(const Outline *outline, uint32_t index) {
  const Line *line = &outline->lines[index];
  return line->node->operation == OP_NOT ? &outline->lines[line->operands[0]] : line;
}

Term choose_alternative(const Outline *outline) {
  enum { MOST_LINES = 400 };
  if (outline->count > MOST_LINES || !(outline->lines[outline->formula].node->contents & HAS_BINDER))
    return NO_TERM;
  const Line *best = NULL;
  for (const Line *line = outline->lines; line < outline->lines + outline->count; line++) {
    const bool leaves_choice =
        line->node->width == 1 &&
        (line->node->operation == OP_OR ? line->facts.ones
                                        : line->node->operation == OP_AND && line->facts.zeros);
    if (!leaves_choice) continue;
    const Line *sides[] = {without_negation(outline, line->operands[0]),
                           without_negation(outline, line->operands[1])};
    if (facts_are_exact(&sides[0]->facts) || facts_are_exact(&sides[1]->facts)) continue;
    for (unsigned i = 0; i < 2; i++)
      if (sides[i]->node->operation == OP_EQ && (!best || sides[i]->term.id < best->term.id)) best = sides[i];
  }
  return best ? best->term : NO_TERM;
}

Term choose_divisor(const Outline *outline, Term *constraints) {
  Terms *terms = outline->terms;
  const Line *divisor = NULL;
  for (const Line *line = outline->lines; line < outline->lines + outline->count && !divisor; line++) {
    const Line *second = &outline->lines[line->operands[1]];
    if (operation_is_division(line->node->operation) && line->node->width <= 64 &&
        !facts_are_exact(&second->facts))
      divisor = second;
  }
  if (!divisor) return NO_TERM;
  g_autoptr(GArray) conjuncts = g_array_new(false, false, sizeof(Term));
  list_conjuncts(terms, outline->lines[outline->formula].term, conjuncts);
  *constraints = term_truth(terms, true);
  for (size_t i = 0; i < conjuncts->len; i++) {
    const Term conjunct = g_array_index(conjuncts, Term, i);
    if (!(node_of(terms, conjunct)->support & ~divisor->node->support))
      *constraints = term_and(terms, *constraints, conjunct);
  }
  return divisor->term;
}
