#include "automata/search/monitor_private.h"
#include "automata/search/tableau_private.h"

/* The label of a position at which nothing that the assertion names happens. */
#define LABEL_IDLE LABEL_NONE

typedef struct {
  uint32_t fluents; /* the set of those that hold */
  uint32_t term;    /* the obligations, without marks */
  uint32_t awaited; /* the promises are kept in turn, and this mark's is next */
  uint32_t accepts; /* the last step ended a round of them */
  uint32_t
      is_quiet; /* the monitor has guessed that only internal steps are left, and counts those as positions */
} Status;
enum { STATUS_WORDS = sizeof(Status) / sizeof(uint32_t) };

struct Monitor {
  const Labels *labels;
  bool has_gaps, is_spoilt;
  Tableau tableau;
  bool *truth;
  Alphabet *named;
  Interner *states, *fluent_sets;
  Interner *steps, *successor_sets;
  Numbers successors; /* for each of the steps, a pair of state and label, its set */
};

static LtsState state_of(Monitor *monitor, Status status) {
  uint32_t words[STATUS_WORDS];
  memcpy(words, &status, sizeof status);
  return interner_add(monitor->states, words, STATUS_WORDS);
}

static Status status_of(const Monitor *monitor, LtsState state) {
  Status status;
  memcpy(&status, interner_get(monitor->states, state).items, sizeof status);
  return status;
}

/* The set of the named fluents that hold now. */
static uint32_t save_fluents(Monitor *monitor) {
  g_auto(Numbers) holding = {0};
  for (uint32_t i = 0; i < formulas_fluent_count(monitor->tableau.formulas); i++)
    if (monitor->truth[i] && formulas_fluent(monitor->tableau.formulas, i)->ends) numbers_add(&holding, i);
  return interner_add(monitor->fluent_sets, holding.items, holding.count);
}

Monitor *monitor_new(const Question *question, const Labels *labels) {
  const Formulas *formulas = question->assertion.formulas;
  bool *truth = g_new(bool, formulas_fluent_count(formulas));
  Monitor *monitor = g_new(Monitor, 1);
  *monitor = (Monitor){.labels = labels,
                       .has_gaps = question->has_gaps,
                       .tableau = {formulas, interner_new(), truth, NULL},
                       .truth = truth,
                       .named = formulas_alphabet(formulas),
                       .states = interner_new(),
                       .fluent_sets = interner_new(),
                       .steps = interner_new(),
                       .successor_sets = interner_new()};
  for (uint32_t i = 0; i < formulas_fluent_count(formulas); i++)
    truth[i] = formulas_fluent(formulas, i)->initially;
  interner_add(monitor->tableau.terms, NULL, 0);
  const uint32_t violation = obligation_of(formula_not(question->assertion.formula));
  state_of(monitor, (Status){.fluents = save_fluents(monitor),
                             .term = interner_add(monitor->tableau.terms, &violation, 1)});
  return monitor;
}

void monitor_free(Monitor *monitor) {
  interner_free(monitor->tableau.terms);
  g_free(monitor->truth);
  alphabet_free(monitor->named);
  interner_free(monitor->states);
  interner_free(monitor->fluent_sets);
  interner_free(monitor->steps);
  interner_free(monitor->successor_sets);
  numbers_clear(&monitor->successors);
  g_free(monitor);
}

static uint32_t update_fluents(Monitor *monitor, uint32_t before, Label label) {
  const Numbers held = interner_get(monitor->fluent_sets, before);
  for (uint32_t i = 0, next = 0; i < formulas_fluent_count(monitor->tableau.formulas); i++) {
    const Fluent *fluent = formulas_fluent(monitor->tableau.formulas, i);
    const bool did_hold = next < held.count && held.items[next] == i;
    next += did_hold;
    monitor->truth[i] = fluent_after(fluent, did_hold, label);
  }
  return save_fluents(monitor);
}

/* Takes the marks out of a term, and moves on to the first promise that it puts off. */
static Status enter_term(Monitor *monitor, Status status, uint32_t term) {
  const Numbers obligations = interner_get(monitor->tableau.terms, term);
  g_auto(Numbers) unmarked = {0};
  uint32_t awaited = 0;
  for (size_t i = 0; i < obligations.count; i++) {
    if (!obligation_is_mark(obligations.items[i]))
      numbers_add(&unmarked, obligations.items[i]);
    else if (!awaited && obligations.items[i] >= status.awaited)
      awaited = obligations.items[i];
  }
  return (Status){status.fluents, interner_add(monitor->tableau.terms, unmarked.items, unmarked.count),
                  awaited, status.accepts || !awaited, status.is_quiet};
}

static void add_position(Monitor *monitor, Status status, Label label, Numbers *successors) {
  status.fluents = update_fluents(monitor, status.fluents, label);
  g_auto(Numbers) terms = {0};
  tableau_expand(&monitor->tableau, status.term, &terms);
  for (size_t i = 0; i < terms.count; i++) {
    const bool is_certain = terms.items[i] == TERM_TRUE && !status.is_quiet;
    numbers_add(successors,
                is_certain ? STATE_ERROR : state_of(monitor, enter_term(monitor, status, terms.items[i])));
  }
}

/* Without X, a formula cannot tell one idle position from many. */
static void add_position_after_gap(Monitor *monitor, Status status, Label label, Numbers *successors) {
  g_auto(Numbers) middles = {0};
  add_position(monitor, status, LABEL_IDLE, &middles);
  for (size_t i = 0; i < middles.count; i++)
    if (middles.items[i] == STATE_ERROR)
      numbers_add(successors, STATE_ERROR);
    else
      add_position(monitor, status_of(monitor, middles.items[i]), label, successors);
}

static uint32_t find_successors(Monitor *monitor, Status status, Label label) {
  g_auto(Numbers) successors = {0};
  status.accepts = false;
  if (label == LABEL_TAU) {
    if (!status.is_quiet) numbers_add(&successors, state_of(monitor, status));
    status.is_quiet = true;
    add_position(monitor, status, LABEL_IDLE, &successors);
  } else if (!status.is_quiet) {
    add_position(monitor, status, label, &successors);
    if (monitor->has_gaps) add_position_after_gap(monitor, status, label, &successors);
  }
  numbers_make_set(&successors);
  return interner_add(monitor->successor_sets, successors.items, successors.count);
}

Numbers monitor_step(Monitor *monitor, LtsState state, Label label) {
  const Label kind = labels_is_internal(monitor->labels, label) ? LABEL_TAU
                     : alphabet_has(monitor->named, label)      ? label
                                                                : LABEL_IDLE;
  const uint32_t step = interner_add_pair(monitor->steps, state, kind);
  if (step == monitor->successors.count) {
    numbers_add(&monitor->successors, find_successors(monitor, status_of(monitor, state), kind));
    monitor->is_spoilt |= monitor->tableau.effort->stop != STOP_NONE;
  }
  return interner_get(monitor->successor_sets, monitor->successors.items[step]);
}

bool monitor_accepts(const Monitor *monitor, LtsState state) { return status_of(monitor, state).accepts; }

void monitor_set_effort(Monitor *monitor, Effort *effort) { monitor->tableau.effort = effort; }

bool monitor_is_spoilt(const Monitor *monitor) { return monitor->is_spoilt; }
