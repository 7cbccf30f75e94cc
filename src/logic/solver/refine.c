#include "logic/solver/integers_private.h"
#include "logic/solver/path_private.h"
#include "logic/solver/refine_private.h"

enum { FIRST_REACH = 4, REACH_GROWTH = 4, LAST_REACH = 65536 };

/* Once two bases are seen to overlap, all their reads are related if they make no more pairs than this. */
enum { EAGER_PAIRS = 2048 };
enum { TABLE_BLOCK_BITS = 8 };

enum { INTEGER_LINES = 1000 };

/* What evaluating a solution may take for each index within reach, since binders nest. */
enum { STEPS_PER_BINDER = 16 };

/* After so many solutions that broke a deferred conjunct, all are stated. */
enum { DEFERRED_ROUNDS = 6 };

static GArray *term_array_new(void) { return g_array_new(false, false, sizeof(Term)); }

Refinement refinement_start(Terms *terms, const Model *start, Z3Session *integers) {
  return (Refinement){.terms = terms,
                      .blaster = integers ? NULL : blaster_new(terms),
                      .integers = integers,
                      .start = start,
                      .deferred = term_array_new(),
                      .stated = term_truth(terms, true),
                      .formula = term_truth(terms, true),
                      .variables = term_array_new(),
                      .reads = term_array_new(),
                      .tables = term_array_new(),
                      .binders = term_array_new(),
                      .reach = FIRST_REACH};
}

void refinement_clear(Refinement *refinement) {
  if (!refinement->terms) return;
  g_clear_pointer(&refinement->blaster, blaster_free);
  g_array_unref(refinement->deferred);
  g_array_unref(refinement->variables);
  g_array_unref(refinement->reads);
  g_array_unref(refinement->tables);
  g_array_unref(refinement->binders);
  id_map_clear(&refinement->generations);
  id_map_clear(&refinement->lemmas);
}

typedef struct {
  Refinement *refinement;
  unsigned generation;
} Discovery;

static bool discover(void *context, Term term) {
  const Discovery *discovery = context;
  Refinement *refinement = discovery->refinement;
  const Node *node = node_of(refinement->terms, term);
  const uint64_t *earlier = id_map_find(&refinement->generations, term.id);
  if (earlier && *earlier <= discovery->generation) return false;
  if (id_map_put(&refinement->generations, term.id, discovery->generation) &&
      is_opaque(refinement->terms, node))
    g_array_append_val(node->operation == OP_VARIABLE ? refinement->variables
                       : node->operation == OP_READ   ? refinement->reads
                       : node->operation == OP_TABLE  ? refinement->tables
                                                      : refinement->binders,
                       term);
  return node->operation != OP_FIRST;
}

bool refinement_add_lemma(Refinement *refinement, Term lemma, unsigned generation) {
  term_walk(refinement->terms, lemma, discover, NULL, &(Discovery){refinement, generation});
  if (term_is_true(refinement->terms, lemma) || !id_map_put(&refinement->lemmas, lemma.id, 0)) return false;
  if (refinement->blaster)
    blaster_require(refinement->blaster, lemma);
  else
    refinement->stated = term_and(refinement->terms, refinement->stated, lemma);
  return true;
}

void refinement_require(Refinement *refinement, Term formula) {
  refinement->formula = term_and(refinement->terms, refinement->formula, formula);
  term_walk(refinement->terms, formula, discover, NULL, &(Discovery){refinement, 0});
  if (refinement->blaster)
    list_conjuncts(refinement->terms, formula, refinement->deferred);
  else
    refinement_add_lemma(refinement, formula, 0);
}

/* States the deferred conjuncts that the values break, or with NULL all of them. */
static bool state_deferred(Refinement *refinement, const Model *values) {
  GArray *deferred = refinement->deferred;
  const size_t count = deferred->len;
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    const Term conjunct = g_array_index(deferred, Term, i);
    if (values && refinement->deferred_rounds < DEFERRED_ROUNDS && model_satisfies(values, conjunct))
      g_array_index(deferred, Term, kept++) = conjunct;
    else
      refinement_add_lemma(refinement, conjunct, 0);
  }
  g_array_set_size(deferred, kept);
  refinement->deferred_rounds += kept < count;
  return kept < count;
}

typedef struct {
  Array array;
  uint64_t address;
  Term read, base;
  uint8_t value;
} Access;

static int compare_accesses(const void *first, const void *second) {
  const Access *a = first, *b = second;
  if (a->array.id != b->array.id) return a->array.id < b->array.id ? -1 : 1;
  return a->address < b->address ? -1 : a->address > b->address;
}

/* Sorted by array and address. */
static GArray *accesses_under(const Refinement *refinement, const Model *values) {
  GArray *accesses = g_array_new(false, false, sizeof(Access));
  for (size_t i = 0; i < refinement->reads->len; i++) {
    const Term read = g_array_index(refinement->reads, Term, i),
               address = term_operand(refinement->terms, read, 0);
    if (!model_sets(values, read)) continue;
    uint64_t offset;
    const Access access = {term_array(refinement->terms, read), model_word(values, address), read,
                           term_split_offset(refinement->terms, address, &offset),
                           (uint8_t)model_word(values, read)};
    g_array_append_val(accesses, access);
  }
  g_array_sort(accesses, compare_accesses);
  return accesses;
}

static bool relate_reads(Refinement *refinement, Term a, Term b) {
  Terms *terms = refinement->terms;
  const Term same_address = term_equal(terms, term_operand(terms, a, 0), term_operand(terms, b, 0));
  return refinement_add_lemma(refinement, term_implies(terms, same_address, term_equal(terms, a, b)),
                              UINT_MAX);
}

static GArray *reads_like(const GArray *accesses, const Access *example) {
  GArray *reads = term_array_new();
  for (size_t i = 0; i < accesses->len; i++) {
    const Access *access = &g_array_index(accesses, Access, i);
    if (access->array.id == example->array.id && term_same(access->base, example->base))
      g_array_append_val(reads, access->read);
  }
  return reads;
}

static void relate_bases(Refinement *refinement, const GArray *accesses, const Access *a, const Access *b) {
  g_autoptr(GArray) first = reads_like(accesses, a), second = reads_like(accesses, b);
  if ((size_t)first->len * second->len > EAGER_PAIRS) return;
  for (size_t i = 0; i < first->len; i++)
    for (size_t j = 0; j < second->len; j++)
      relate_reads(refinement, g_array_index(first, Term, i), g_array_index(second, Term, j));
}

static bool refine_reads(Refinement *refinement, const GArray *accesses) {
  bool learnt = false;
  for (size_t i = 1; i < accesses->len; i++) {
    const Access *a = &g_array_index(accesses, Access, i - 1), *b = a + 1;
    if (compare_accesses(a, b) || a->value == b->value || !relate_reads(refinement, a->read, b->read))
      continue;
    relate_bases(refinement, accesses, a, b);
    learnt = true;
  }
  return learnt;
}

/* States the block of entries that the index lies in, or that there are none that far. */
static bool refine_table(Refinement *refinement, Term entry, const Model *values) {
  Terms *terms = refinement->terms;
  const Node *node = node_of(terms, entry);
  const Table table = node_table(terms, node);
  const Term index = node->operands[0];
  const Term last = term_constant(terms, term_width(terms, index), table.count - 1);
  Term applies = term_binary(terms, OP_ULT, last, index), value = term_constant(terms, node->width, 0);
  if (!model_satisfies(values, applies)) {
    const uint64_t block = model_word(values, index) >> TABLE_BLOCK_BITS, first = block << TABLE_BLOCK_BITS;
    applies = term_with(terms, OP_EQ, term_with(terms, OP_LSHR, index, TABLE_BLOCK_BITS), block);
    value = term_table(terms, table.entries + first, MIN(table.count - first, 1 << TABLE_BLOCK_BITS),
                       node->width, term_extract(terms, index, 0, TABLE_BLOCK_BITS));
  }
  return model_word(values, entry) != model_word(values, value) &&
         refinement_add_lemma(refinement, term_implies(terms, applies, term_equal(terms, entry, value)),
                              UINT_MAX);
}

static bool refine_tables(Refinement *refinement, const Model *values) {
  bool learnt = false;
  for (size_t i = 0, count = refinement->tables->len; i < count; i++)
    learnt |= refine_table(refinement, g_array_index(refinement->tables, Term, i), values);
  return learnt;
}

static Term binders_within(const Refinement *refinement, uint64_t reach) {
  Terms *terms = refinement->terms;
  Term all = term_truth(terms, true);
  for (size_t i = 0; i < refinement->binders->len; i++) {
    const Term binder = g_array_index(refinement->binders, Term, i);
    if (reach < facts_mask(term_width(terms, binder)))
      all = term_and(terms, all, term_with(terms, OP_ULE, binder, reach));
  }
  return all;
}

/* Values for the opaque terms that the solver has not met. Addresses are put far apart, so as not to overlap.
 */
static Model *default_values(const Refinement *refinement) {
  Model *values = model_copy(refinement->start);
  for (size_t i = 0; i < refinement->variables->len; i++) {
    const Term variable = g_array_index(refinement->variables, Term, i);
    if (!model_sets(values, variable)) model_set(values, variable, (i + 1) << 20);
  }
  for (size_t i = 0; i < refinement->binders->len; i++)
    model_set(values, g_array_index(refinement->binders, Term, i), 0);
  return values;
}

static void set_bytes(Model *model, const GArray *accesses) {
  for (size_t i = 0; i < accesses->len; i++) {
    const Access *access = &g_array_index(accesses, Access, i);
    model_set_byte(model, access->array, access->address, access->value);
  }
}

/* The model that the values stand for, or NULL if it does not satisfy the formula. */
static Model *confirm(Refinement *refinement, const Model *values, const GArray *accesses) {
  if (!model_satisfies(values, binders_within(refinement, refinement->reach))) return NULL;
  g_autoptr(Model) model = model_copy(refinement->start);
  for (size_t i = 0; i < refinement->variables->len; i++)
    model_copy_variable(model, values, g_array_index(refinement->variables, Term, i));
  fill_below_binders(refinement, values, model);
  set_bytes(model, accesses);
  const uint64_t steps = STEPS_PER_BINDER * (refinement->reach + STEPS_PER_BINDER) * refinement->binders->len;
  return model_satisfies_within(model, refinement->formula, steps) ? g_steal_pointer(&model) : NULL;
}

static Answer solve_stated(Refinement *refinement, Term assumption, Budget *budget, Model *values) {
  if (refinement->blaster) return blaster_solve(refinement->blaster, assumption, budget, values);
  const Term formula = term_and(refinement->terms, refinement->stated, assumption);
  g_auto(Outline) outline = outline_new(refinement->terms, formula, formula);
  if (!outline_propagate(&outline)) return ANSWER_NO;
  if (outline.count > INTEGER_LINES) return ANSWER_UNKNOWN;
  g_autofree char *script = outline_to_integers(&outline);
  return z3_decide(refinement->integers, script, outline_only_adds(&outline), budget, values);
}

Answer refinement_solve(Refinement *refinement, Budget *budget, Model **model) {
  /* Only solutions within reach can be evaluated, and only a refutation without that limit is a proof. */
  for (bool limited = refinement->blaster;;) {
    define_binders(refinement);
    const Term assumption =
        limited ? binders_within(refinement, refinement->reach) : term_truth(refinement->terms, true);
    g_autoptr(Model) values = default_values(refinement);
    const Answer answer = solve_stated(refinement, assumption, budget, values);
    if (answer == ANSWER_NO && !term_is_true(refinement->terms, assumption)) {
      limited = false;
      continue;
    }
    if (answer != ANSWER_YES) return answer;
    budget_spend(budget, refinement->generations.count / 4);
    g_autoptr(GArray) accesses = accesses_under(refinement, values);
    if ((*model = confirm(refinement, values, accesses))) return ANSWER_YES;
    set_bytes(values, accesses);
    bool learnt = state_deferred(refinement, values);
    learnt |= refine_tables(refinement, values);
    learnt |= refine_reads(refinement, accesses);
    learnt |= instantiate_by_matching(refinement, values);
    if (learnt ||
        (limited && (instantiate_at_constants(refinement, values) || state_deferred(refinement, NULL))))
      continue;
    if (limited || !refinement->binders->len || refinement->reach >= LAST_REACH) return ANSWER_UNKNOWN;
    refinement->reach *= REACH_GROWTH;
    limited = true;
  }
}
