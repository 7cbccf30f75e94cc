#include "logic/synthesis/enumerate.h"
#include "base/arena.h"
#include "base/containers.h"
#include "logic/term/apply.h"
#include <string.h>

enum { MOST_KEPT_BYTES = 96 << 20, WORDS_PER_UNIT = 64, CANDIDATES_PER_PAYMENT = 256, BOOKKEEPING_WORDS = 8 };

/* A subterm of a production's body, with its value on each example. */
typedef struct {
  Term term;
  const uint64_t *values;
  uint64_t *computed; /* NULL for a hole, and for a term without holes */
  size_t operands[3];
} Column;

/* The holes come first, and operands come before their uses. */
typedef struct {
  const Production *production;
  GArray *columns;
  size_t result;
} Program;

typedef struct {
  Candidate candidate;
  guint hash;
  size_t value_count;
} Kept;

typedef struct {
  const Enumeration *request;
  Terms *terms;
  Arena *arena;
  size_t example_count, kept_bytes;
  GPtrArray **banks; /* of Candidate, for each nonterminal and cost */
  GHashTable *seen;
  unsigned unpaid;
  EnumerationEnd end;
} Enumerator;

static guint kept_hash(const void *kept) { return ((const Kept *)kept)->hash; }

static gboolean kept_equal(const void *first, const void *second) {
  const Kept *a = first, *b = second;
  return a->candidate.production->head.index == b->candidate.production->head.index &&
         !memcmp(a->candidate.values, b->candidate.values, a->value_count * sizeof(uint64_t));
}

static size_t compile(const Enumerator *enumerator, const Program *program, Term term) {
  for (size_t i = 0; i < program->columns->len; i++)
    if (term_same(g_array_index(program->columns, Column, i).term, term)) return i;
  uint64_t *values = ARENA_NEW(enumerator->arena, uint64_t, enumerator->example_count + 1);
  Column column = {.term = term, .values = values};
  if (production_reaches(enumerator->terms, program->production, term)) {
    column.computed = values;
    const unsigned arity = term_arity(enumerator->terms, term);
    for (unsigned i = 0; i < G_N_ELEMENTS(column.operands); i++)
      column.operands[i] =
          compile(enumerator, program, term_operand(enumerator->terms, term, MIN(i, arity - 1)));
  } else {
    for (size_t i = 0; i < enumerator->example_count; i++)
      values[i] = model_word(enumerator->request->examples->pdata[i], term);
  }
  g_array_append_val(program->columns, column);
  return program->columns->len - 1;
}

static Program program_for(const Enumerator *enumerator, const Production *production) {
  Program program = {.production = production, .columns = arena_array(enumerator->arena, sizeof(Column))};
  for (size_t i = 0; i < production->arity; i++)
    g_array_append_vals(program.columns, &(Column){.term = production->holes[i]}, 1);
  program.result = compile(enumerator, &program, production->body);
  return program;
}

static const uint64_t *run(const Enumerator *enumerator, const Program *program, const Candidate *candidate) {
  Column *columns = (Column *)program->columns->data;
  for (size_t i = 0; i < program->production->arity; i++) columns[i].values = candidate->operands[i]->values;
  for (const Column *column = columns; column < columns + program->columns->len; column++) {
    if (!column->computed) continue;
    const Node *node = node_of(enumerator->terms, column->term);
    const uint64_t *a = columns[column->operands[0]].values, *b = columns[column->operands[1]].values,
                   *c = columns[column->operands[2]].values;
    const unsigned width = node_operand(enumerator->terms, node, 0)->width;
    const Operation operation = node->operation;
    for (size_t i = 0; i < enumerator->example_count; i++)
      column->computed[i] = operation <= OP_SLE ? word_apply(operation, width, a[i], b[i])
                                                : node_apply_words(enumerator->terms, node, a[i], b[i], c[i]);
  }
  return columns[program->result].values;
}

static GPtrArray *bank(const Enumerator *enumerator, Nonterminal nonterminal, unsigned cost) {
  GPtrArray **slot = &enumerator->banks[nonterminal.index * (enumerator->request->most_cost + 1) + cost];
  if (!*slot) *slot = arena_list(enumerator->arena);
  return *slot;
}

static void pay(Enumerator *enumerator) {
  if (++enumerator->unpaid < CANDIDATES_PER_PAYMENT) return;
  budget_spend(enumerator->request->budget,
               enumerator->unpaid * (enumerator->example_count + BOOKKEEPING_WORDS) / WORDS_PER_UNIT);
  enumerator->unpaid = 0;
  if (budget_exhausted(enumerator->request->budget) || enumerator->kept_bytes > MOST_KEPT_BYTES)
    enumerator->end = ENUMERATION_CUT;
}

static void consider(Enumerator *enumerator, const Program *program, const Candidate *candidate) {
  pay(enumerator);
  Kept probe = {.candidate = *candidate, .value_count = enumerator->example_count};
  const uint64_t *values = probe.candidate.values = run(enumerator, program, candidate);
  uint64_t hash = candidate->production->head.index;
  for (size_t i = 0; i < probe.value_count; i++)
    hash = ((hash >> 29 | hash << 35) ^ values[i]) * UINT64_C(0x9e3779b97f4a7c15);
  probe.hash = (guint)(hash >> 32);
  if (g_hash_table_contains(enumerator->seen, &probe)) return;

  const size_t size = probe.value_count * sizeof(uint64_t);
  probe.candidate.values = arena_copy(enumerator->arena, values, size);
  Kept *kept = arena_copy(enumerator->arena, &probe, sizeof probe);
  enumerator->kept_bytes += sizeof probe + size;
  g_hash_table_add(enumerator->seen, kept);
  g_ptr_array_add(bank(enumerator, candidate->production->head, candidate->cost), &kept->candidate);
  if (enumerator->request->accept(enumerator->request->context, &kept->candidate))
    enumerator->end = ENUMERATION_ACCEPTED;
}

/* Tries all operands from `position` on whose costs add up to `left`. */
static void fill(Enumerator *enumerator, const Program *program, Candidate *candidate, size_t position,
                 unsigned left) {
  const Production *production = program->production;
  if (position == production->arity) {
    if (!left) consider(enumerator, program, candidate);
    return;
  }
  for (unsigned cost = position + 1 == production->arity ? left : 1; cost && cost <= left; cost++) {
    const GPtrArray *choices = bank(enumerator, production->operands[position], cost);
    for (size_t i = 0; i < choices->len && enumerator->end == ENUMERATION_COMPLETE; i++) {
      candidate->operands[position] = choices->pdata[i];
      fill(enumerator, program, candidate, position + 1, left - cost);
    }
  }
}

EnumerationEnd grammar_enumerate(const Enumeration *enumeration) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(kept_hash, kept_equal);
  const Grammar *grammar = enumeration->grammar;
  Enumerator enumerator = {
      .request = enumeration,
      .terms = grammar_terms(grammar),
      .arena = arena,
      .example_count = enumeration->examples->len,
      .banks =
          ARENA_NEW(arena, GPtrArray *, grammar_nonterminal_count(grammar) * (enumeration->most_cost + 1)),
      .seen = seen,
      .end = ENUMERATION_COMPLETE};
  size_t count;
  const Production *productions = grammar_productions(grammar, &count);
  Program *programs = ARENA_NEW(arena, Program, count);
  for (size_t i = 0; i < count; i++) programs[i] = program_for(&enumerator, &productions[i]);
  for (unsigned cost = 1; cost <= enumeration->most_cost; cost++)
    for (size_t i = 0; i < count && enumerator.end == ENUMERATION_COMPLETE; i++)
      if (productions[i].cost <= cost)
        fill(&enumerator, &programs[i], &(Candidate){.production = &productions[i], .cost = cost}, 0,
             cost - productions[i].cost);
  return enumerator.end;
}

Term candidate_term(Terms *terms, const Candidate *candidate) {
  const Production *production = candidate->production;
  if (!production->arity) return production->body;
  g_autoptr(Substitution) operands = substitution_new(terms, NULL, NULL);
  for (size_t i = 0; i < production->arity; i++)
    substitution_add(operands, production->holes[i], candidate_term(terms, candidate->operands[i]));
  return substitution_apply(operands, production->body);
}
