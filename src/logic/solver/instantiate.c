/* Lemmas about binders. That the body is false below the binder's value is stated one index at a time. */
#include "logic/rewrite/sum.h"
#include "logic/solver/refine_private.h"

/* Instances hold new reads, which suggest new instances. Terms of this generation suggest none. */
enum { LAST_GENERATION = 3 };
enum { UNROLLED_COUNT = 32, CONSTANT_INSTANCES = 1024 };

static unsigned generation_of(const Refinement *refinement, Term term) {
  return (unsigned)id_map_get(&refinement->generations, term.id);
}

static bool instantiate(Refinement *refinement, Term binder, Term index, unsigned generation) {
  Terms *terms = refinement->terms;
  const Term is_below = term_binary(terms, OP_ULT, index, binder);
  const Term lemma = term_not(terms, term_and(terms, is_below, binder_body_at(terms, binder, index)));
  return refinement_add_lemma(refinement, lemma, generation);
}

static bool instantiate_below(Refinement *refinement, Term binder, uint64_t limit) {
  bool learnt = false;
  for (uint64_t i = 0; i < limit; i++)
    learnt |= instantiate(refinement, binder,
                          term_constant(refinement->terms, term_width(refinement->terms, binder), i),
                          LAST_GENERATION);
  return learnt;
}

static bool is_unrolled(const Terms *terms, Term binder) {
  return node_of(terms, binder)->facts.as_unsigned.most <= UNROLLED_COUNT;
}

void define_binders(Refinement *refinement) {
  Terms *terms = refinement->terms;
  while (refinement->binders_defined < refinement->binders->len) {
    const Term binder = g_array_index(refinement->binders, Term, refinement->binders_defined++);
    const Term count = term_operand(terms, binder, 1);
    const unsigned generation = generation_of(refinement, binder);
    if (is_unrolled(terms, binder)) instantiate_below(refinement, binder, term_interval(terms, binder).most);
    refinement_add_lemma(refinement, term_binary(terms, OP_ULE, binder, count), generation);
    refinement_add_lemma(
        refinement, term_or(terms, term_equal(terms, binder, count), binder_body_at(terms, binder, binder)),
        generation);
  }
}

bool instantiate_at_constants(Refinement *refinement, const Model *values) {
  bool learnt = false;
  for (size_t i = 0, count = refinement->binders_defined; i < count; i++) {
    const Term binder = g_array_index(refinement->binders, Term, i);
    const uint64_t limit = model_word(values, binder);
    if (!is_unrolled(refinement->terms, binder) && limit <= CONSTANT_INSTANCES)
      learnt |= instantiate_below(refinement, binder, limit);
  }
  return learnt;
}

typedef struct {
  Refinement *refinement;
  const Model *values;
  Model *filled;
  Term binder, bound;
  GArray *inner_bounds;
  size_t read_count, binder_count; /* those that `values` covers */
  bool learnt;
} Matching;

static void consider(Matching *matching, Term index, unsigned generation) {
  Refinement *refinement = matching->refinement;
  Terms *terms = refinement->terms;
  generation = MAX(generation, generation_of(refinement, matching->binder));
  if (generation >= LAST_GENERATION) return;
  index = term_resize(terms, index, term_width(terms, matching->binder), false);
  uint64_t constant;
  if ((term_is_constant(terms, index, &constant) && constant < CONSTANT_INSTANCES) ||
      model_satisfies(matching->values, term_binary(terms, OP_ULT, index, matching->binder)))
    matching->learnt |= instantiate(refinement, matching->binder, index, generation + 1);
}

static bool is_resized(const Terms *terms, Term term, Term variable) {
  for (const Node *node; !term_same(term, variable); term = node->operands[0]) {
    node = node_of(terms, term);
    if (node->operation != OP_ZEXT && node->operation != OP_SEXT &&
        (node->operation != OP_EXTRACT || node->detail))
      return false;
  }
  return true;
}

/* A term that is `stride` times the bound variable plus `start`. */
typedef struct {
  Term start;
  Integer stride;
} Pattern;

static bool find_pattern(const Matching *matching, Term term, Pattern *pattern) {
  Terms *terms = matching->refinement->terms;
  Sum sum = {.width = term_width(terms, term)};
  if (!sum_add(terms, &sum, term, 1)) return false;
  for (unsigned i = 0; i < sum.count; i++) {
    if (!term_depends_on(terms, sum.multiples[i].term, matching->bound)) continue;
    const Multiple varying = sum.multiples[i];
    const Node *node = node_of(terms, varying.term);
    /* An extended sum is taken not to wrap: any index is a sound one to instantiate. */
    Pattern inner = {term_constant(terms, sum.width, 0), 1};
    const bool is_extension = node->operation == OP_ZEXT || node->operation == OP_SEXT;
    if (!is_resized(terms, varying.term, matching->bound) &&
        !(is_extension && find_pattern(matching, node->operands[0], &inner)))
      return false;
    const Term inner_start = term_resize(terms, inner.start, sum.width, true);
    if (!sum_add(terms, &sum, varying.term, -varying.factor) ||
        !sum_add(terms, &sum, inner_start, varying.factor) ||
        __builtin_mul_overflow(varying.factor, inner.stride, &pattern->stride))
      return false;
    pattern->start = sum_build(terms, &sum);
    for (size_t j = 0; j < matching->inner_bounds->len; j++)
      if (term_depends_on(terms, pattern->start, g_array_index(matching->inner_bounds, Term, j)))
        return false;
    return !term_depends_on(terms, pattern->start, matching->bound);
  }
  return false;
}

/* Considers the index at which the pattern equals the target. */
static void match_pattern(Matching *matching, Pattern pattern, Term target, unsigned generation) {
  Terms *terms = matching->refinement->terms;
  if (generation >= LAST_GENERATION) return;
  const Term distance =
      pattern.stride > 0 ? term_sub(terms, target, pattern.start) : term_sub(terms, pattern.start, target);
  const Integer stride = integer_magnitude(pattern.stride);
  Sum sum = {.width = term_width(terms, distance)};
  bool divides = sum_add(terms, &sum, distance, 1);
  for (unsigned i = 0; i < sum.count && divides; i++) {
    divides = sum.multiples[i].factor % stride == 0;
    sum.multiples[i].factor /= stride;
  }
  if (!divides) {
    consider(matching, term_binary(terms, OP_UDIV, distance, term_integer(terms, sum.width, stride)),
             generation);
  } else if (sum.constant % stride == 0) {
    sum.constant /= stride;
    consider(matching, sum_build(terms, &sum), generation);
  }
}

static bool match_subterm(void *context, Term term) {
  Matching *matching = context;
  Refinement *refinement = matching->refinement;
  Terms *terms = refinement->terms;
  const Node *node = node_of(terms, term);
  if (!(node->support & node_of(terms, matching->bound)->support)) return false;
  Pattern pattern;
  if (node->operation == OP_FIRST) {
    g_array_append_val(matching->inner_bounds, node->operands[0]);
  } else if (node->operation == OP_READ && find_pattern(matching, node->operands[0], &pattern)) {
    for (size_t i = 0; i < matching->read_count; i++) {
      const Term read = g_array_index(refinement->reads, Term, i);
      if (term_array(terms, read).id == node->detail)
        match_pattern(matching, pattern, term_operand(terms, read, 0), generation_of(refinement, read));
    }
  } else if (node->operation == OP_EQ &&
             find_pattern(matching, term_sub(terms, node->operands[0], node->operands[1]), &pattern)) {
    match_pattern(matching, pattern, term_constant(terms, term_width(terms, pattern.start), 0), 0);
  }
  return true;
}

static void match_binder(Matching *matching) {
  Refinement *refinement = matching->refinement;
  Terms *terms = refinement->terms;
  const Term body = term_operand(terms, matching->binder, 2);
  term_visit(terms, body, match_subterm, matching);
  if (matching->learnt) return;
  for (size_t i = 0; i < matching->binder_count; i++) {
    const Term other = g_array_index(refinement->binders, Term, i);
    consider(matching, other, generation_of(refinement, other));
  }
  if (matching->learnt) return;
  consider(matching, term_constant(terms, 1, 0), LAST_GENERATION - 2);
  consider(matching, term_with(terms, OP_SUB, matching->binder, 1), LAST_GENERATION - 2);
  for (size_t i = 0; i < refinement->variables->len && !(node_of(terms, body)->contents & HAS_READ); i++)
    consider(matching, g_array_index(refinement->variables, Term, i), LAST_GENERATION - 1);
}

static bool fill_read(void *context, Term term) {
  const Matching *matching = context;
  Terms *terms = matching->refinement->terms;
  const Node *node = node_of(terms, term);
  Pattern pattern;
  if (node->operation == OP_READ && find_pattern(matching, node->operands[0], &pattern)) {
    const Term last =
        term_replace(terms, term, matching->bound, term_with(terms, OP_SUB, matching->binder, 1));
    const uint8_t byte = (uint8_t)model_word(matching->values, last);
    const uint64_t start = model_word(matching->values, pattern.start),
                   mask = facts_mask(term_width(terms, pattern.start));
    for (uint64_t i = model_word(matching->values, matching->binder); i--;)
      model_set_byte(matching->filled, (Array){node->detail}, (start + i * (uint64_t)pattern.stride) & mask,
                     byte);
  }
  return node->contents & HAS_READ && node->operation != OP_FIRST;
}

static bool for_each_binder(Matching matching, void (*visit)(Matching *matching)) {
  Refinement *refinement = matching.refinement;
  matching.read_count = refinement->reads->len;
  matching.binder_count = refinement->binders_defined;
  bool learnt = false;
  for (size_t i = 0; i < matching.binder_count; i++) {
    matching.binder = g_array_index(refinement->binders, Term, i);
    if (is_unrolled(refinement->terms, matching.binder)) continue;
    g_autoptr(GArray) inner_bounds = g_array_new(false, false, sizeof(Term));
    matching.inner_bounds = inner_bounds;
    matching.bound = term_operand(refinement->terms, matching.binder, 0);
    matching.learnt = false;
    visit(&matching);
    learnt |= matching.learnt;
  }
  return learnt;
}

static void fill_binder(Matching *matching) {
  const Terms *terms = matching->refinement->terms;
  term_visit(terms, term_operand(terms, matching->binder, 2), fill_read, matching);
}

void fill_below_binders(Refinement *refinement, const Model *values, Model *model) {
  for_each_binder((Matching){.refinement = refinement, .values = values, .filled = model}, fill_binder);
}

bool instantiate_by_matching(Refinement *refinement, const Model *values) {
  return for_each_binder((Matching){.refinement = refinement, .values = values}, match_binder);
}
