#include "automata/reduce/reduction.h"
#include "automata/lts/transform.h"
#include "automata/reduce/forest_private.h"
#include "automata/search/product.h"
#include "base/progress.h"

enum { FIRST_SEARCH_STEPS = 1 << 17 };

struct Reduction {
  Question question;
  const Labels *labels;
  Alphabet *kept;
  Equivalence equivalence;
  Forest *forest;
  Network *simplified, *current;

  /* What remains is searched each time that the work on merging has doubled, for as long again. */
  uint64_t merging_steps, next_search;
};

bool reduction_applies(const Network *network, const Question *question) {
  if (question->kind == QUESTION_SAFETY || question->kind == QUESTION_DEADLOCK) return true;
  return !network->low &&
         (question->kind == QUESTION_PROGRESS || !formulas_use_next(question->assertion.formulas));
}

static Alphabet *labels_of(const Question *question) {
  if (question->kind == QUESTION_ASSERTION) return formulas_alphabet(question->assertion.formulas);
  Alphabet *alphabet = alphabet_new();
  if (question->kind != QUESTION_PROGRESS) return alphabet;
  alphabet_add_all(alphabet, question->progress.actions);
  if (question->progress.condition) alphabet_add_all(alphabet, question->progress.condition);
  return alphabet;
}

/* Is every violation one of a finite start of the run? */
static bool is_finitely_refuted(const Formulas *formulas, Formula formula) {
  g_autofree bool *occurs = g_new0(bool, formulas_count(formulas));
  occurs[formula_not(formula)] = true;
  for (Formula part = formulas_count(formulas); part--;) {
    const FormulaShape shape = formula_shape(formulas, part);
    if (occurs[part] && shape.kind == FORMULA_RELEASE) return false;
    if (occurs[part] && shape.kind >= FORMULA_AND) occurs[shape.left] = occurs[shape.right] = true;
  }
  return true;
}

/* The coarsest that keeps the answer. */
static Equivalence equivalence_for(const Question *question) {
  switch (question->kind) {
  case QUESTION_SAFETY: return EQUIVALENCE_TRACE;
  case QUESTION_DEADLOCK: return EQUIVALENCE_FAILURES;
  case QUESTION_PROGRESS: return EQUIVALENCE_BRANCHING;
  default:
    return is_finitely_refuted(question->assertion.formulas, question->assertion.formula)
               ? EQUIVALENCE_TRACE
               : EQUIVALENCE_DIVERGENCE;
  }
}

/* A process that takes each of the labels at any time. */
static Lts *indifferent(const Alphabet *alphabet, bool has_ended) {
  LtsBuilder builder = {0};
  FOR_EACH_LABEL (label, alphabet) lts_add_edge(&builder, 0, label, 0);
  if (has_ended) lts_add_end(&builder, 0);
  return lts_build(&builder, 0, NULL);
}

/* A property ties together all that it watches, though it holds nothing back. So it is reduced to the labels
 * that only it has, if it never fails or if more behaviour can only add violations. In the second case, ERROR
 * becomes a silent loop too, since the coarse equivalences would let it swallow other runs with the same
 * trace. */
static Network *simplify(const Network *network, const Question *question, Equivalence equivalence,
                         CheckOutcome safety) {
  const bool is_monotone = question->kind != QUESTION_SAFETY && equivalence < EQUIVALENCE_BRANCHING;
  const bool drops_properties = question->kind != QUESTION_SAFETY &&
                                (safety == OUTCOME_HOLDS || (is_monotone && safety == OUTCOME_UNKNOWN));
  g_autoptr(Alphabet) constrained = alphabet_new();
  for (const Part *part = network->parts; part < network->parts + network->count; part++)
    if (!lts_is_property(part->lts)) alphabet_add_all(constrained, part->lts->alphabet);
  Network *simpler = network_new();
  for (const Part *part = network->parts; part < network->parts + network->count; part++) {
    g_autoptr(Alphabet) own = alphabet_copy(part->lts->alphabet);
    alphabet_remove_all(own, constrained);
    g_autoptr(Lts) lts = drops_properties && lts_is_property(part->lts) ? indifferent(own, part->lts->ended)
                         : is_monotone && lts_has_error(part->lts) ? lts_error_as_loop(part->lts, LABEL_TAU)
                                                                   : lts_ref(part->lts);
    network_add(simpler, part->name, lts);
  }
  return simpler;
}

Reduction *reduction_new(const Network *network, const Question *question, CheckOutcome safety,
                         const Labels *labels) {
  const Equivalence equivalence = equivalence_for(question);
  Reduction *reduction = g_new(Reduction, 1);
  *reduction = (Reduction){*question, labels, labels_of(question), equivalence,
                           .simplified = simplify(network, question, equivalence, safety)};
  reduction->question.has_gaps = true;
  reduction->question.fair_choice &= equivalence != EQUIVALENCE_TRACE;
  reduction->forest = forest_new(reduction->simplified, reduction->kept, equivalence, labels);
  return reduction;
}

void reduction_free(Reduction *reduction) {
  forest_free(reduction->forest);
  alphabet_free(reduction->kept);
  network_free(reduction->simplified);
  network_free(reduction->current);
  g_free(reduction);
}

const Network *reduction_minimise_parts(Reduction *reduction, Effort *effort) {
  if (!forest_minimise_parts(reduction->forest, effort)) return NULL;
  network_free(reduction->current);
  return reduction->current = forest_network(reduction->forest);
}

void reduction_merge(Reduction *reduction, Effort *effort) {
  const uint64_t before = effort->steps;
  if (forest_roots(reduction->forest)->len > 1) forest_merge(reduction->forest, effort);
  reduction->merging_steps += effort->steps - before;
}

static bool expand(Reduction *reduction, const LtsState *ends, Trace *trace, Effort *effort) {
  const GPtrArray *roots = forest_roots(reduction->forest);
  const Expansion expansion = {reduction->equivalence, effort};
  return clusters_expand_trace(&expansion, (Cluster **)roots->pdata, roots->len, ends, trace);
}

bool reduction_expand_trace(Reduction *reduction, Trace *trace, Effort *effort) {
  return expand(reduction, NULL, trace, effort);
}

/* An assertion's monitor has guessed where hidden actions come, so its verdict needs a second look at the
 * real trace. This keeps as much of it as violates the assertion whatever follows. */
static bool confirm_assertion(const Reduction *reduction, Witness *witness, Effort *effort) {
  g_autoptr(Alphabet) alphabet = alphabet_new();
  for (size_t i = 0; i < witness->trace.count; i++) alphabet_add(alphabet, witness->trace.items[i]);
  g_autoptr(Lts) script = lts_from_trace(&witness->trace, alphabet);
  g_autoptr(Network) network = network_new();
  network_add(network, "", script);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Explorer) explorer = explorer_new(network_system(arena, network), reduction->labels);
  const Question exact = {.kind = QUESTION_ASSERTION, .assertion = reduction->question.assertion};
  return explorer_decide(explorer, &exact, effort, witness) == OUTCOME_VIOLATED && !witness->is_lasso;
}

static bool expand_witness(Reduction *reduction, const Product *product, Witness *witness, Effort *effort) {
  const bool is_assertion = reduction->question.kind == QUESTION_ASSERTION;
  if (is_assertion && witness->is_lasso) return false;
  g_auto(Numbers) ends = {0};
  if (witness->state) product_part_states(product, witness->state, &ends);
  Witness expanded = {0};
  numbers_assign(&expanded.trace, &witness->trace);
  witness_clear(witness);
  *witness = expanded;
  return expand(reduction, ends.items, &witness->trace, effort) &&
         (!is_assertion || confirm_assertion(reduction, witness, effort));
}

/* False if the search ran out of its allowance. */
static bool search_remainder(Reduction *reduction, uint64_t allowance, Effort *effort, Witness *witness,
                             CheckOutcome *outcome) {
  g_autoptr(Network) network = forest_network(reduction->forest);
  if (reduction->question.kind == QUESTION_ASSERTION && reduction->equivalence == EQUIVALENCE_TRACE) {
    /* Traces do not tell where a run can stop, so it may anywhere. */
    LtsBuilder builder = {0};
    lts_add_edge(&builder, 0, LABEL_TAU, 0);
    g_autoptr(Lts) idler = lts_build(&builder, 0, NULL);
    network_add(network, "", idler);
  }
  g_autoptr(Arena) arena = arena_new();
  Product *product = product_new(arena, network);
  g_autoptr(Explorer) explorer = explorer_new(product_system(product), reduction->labels);
  Effort trial = effort_trial(effort, allowance);
  *outcome = explorer_decide(explorer, &reduction->question, &trial, witness);
  if (*outcome == OUTCOME_UNKNOWN) return effort->stop;
  if (*outcome == OUTCOME_VIOLATED && !expand_witness(reduction, product, witness, effort))
    *outcome = OUTCOME_UNKNOWN;
  return true;
}

CheckOutcome reduction_decide(Reduction *reduction, Effort *effort, Witness *witness) {
  CheckOutcome outcome = OUTCOME_UNKNOWN;
  if (!forest_minimise_parts(reduction->forest, effort)) return outcome;
  while (!effort->stop) {
    const guint remaining = forest_roots(reduction->forest)->len;
    progress_show("minimising: %u parts left", remaining);
    if (remaining <= 2 || reduction->merging_steps >= reduction->next_search) {
      const uint64_t allowance = MAX(FIRST_SEARCH_STEPS, reduction->merging_steps);
      if (search_remainder(reduction, remaining <= 2 ? 0 : allowance, effort, witness, &outcome)) break;
      reduction->next_search = 2 * allowance;
    }
    reduction_merge(reduction, effort);
  }
  return outcome;
}
