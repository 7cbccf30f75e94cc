#include "automata/search/question.h"
#include "automata/search/ltl_private.h"
#include "automata/search/terminal_private.h"

struct Explorer {
  System *system;
  const Labels *labels;
  LtsSearch *search;
  Keep keep;
  TerminalSets *terminal_sets; /* once the graph is complete */
  LtlCheck *ltl;               /* for the last question, if that was `ltl_question` */
  const Question *ltl_question;
};

void witness_clear(Witness *witness) {
  numbers_clear(&witness->trace);
  numbers_clear(&witness->cycle);
  alphabet_free(witness->terminal);
  g_free(witness->state);
  *witness = (Witness){0};
}

Explorer *explorer_new(System *system, const Labels *labels) {
  Explorer *explorer = g_new(Explorer, 1);
  *explorer = (Explorer){system, labels, lts_search_new(system, KEEP_STATES), .keep = KEEP_STATES};
  return explorer;
}

void explorer_free(Explorer *explorer) {
  lts_search_free(explorer->search);
  g_clear_pointer(&explorer->terminal_sets, terminal_sets_free);
  g_clear_pointer(&explorer->ltl, ltl_check_free);
  g_free(explorer);
}

static CheckOutcome violated_at(Explorer *explorer, LtsState state, Witness *witness) {
  lts_search_trace_to(explorer->search, state, &witness->trace);
  witness->state = g_memdup2(state_table_get(lts_search_states(explorer->search), state),
                             explorer->system->words * sizeof(uint64_t));
  return OUTCOME_VIOLATED;
}

static CheckOutcome decide_safety(Explorer *explorer, Effort *effort, Witness *witness) {
  if (!lts_search_run(explorer->search, UNTIL_ERROR, effort)) return OUTCOME_UNKNOWN;
  if (!lts_search_tally(explorer->search).error) return OUTCOME_HOLDS;
  lts_search_trace_to_error(explorer->search, &witness->trace);
  return OUTCOME_VIOLATED;
}

static CheckOutcome decide_deadlock(Explorer *explorer, Effort *effort, Witness *witness) {
  if (!lts_search_run(explorer->search, UNTIL_DEADLOCK, effort)) return OUTCOME_UNKNOWN;
  const LtsState deadlock = lts_search_tally(explorer->search).deadlock;
  return deadlock == STATE_NONE ? OUTCOME_HOLDS : violated_at(explorer, deadlock, witness);
}

static CheckOutcome decide_progress(Explorer *explorer, const ProgressProperty *progress, Effort *effort,
                                    Witness *witness) {
  if (explorer->keep != KEEP_GRAPH) {
    lts_search_free(explorer->search);
    explorer->keep = KEEP_GRAPH;
    explorer->search = lts_search_new(explorer->system, KEEP_GRAPH);
  }
  if (!lts_search_run(explorer->search, UNTIL_COMPLETE, effort)) return OUTCOME_UNKNOWN;
  if (!explorer->terminal_sets)
    explorer->terminal_sets = terminal_sets_new(lts_search_take_graph(explorer->search));
  const LtsState starving = terminal_sets_find_starving(explorer->terminal_sets, progress, witness);
  return starving == STATE_NONE ? OUTCOME_HOLDS : violated_at(explorer, starving, witness);
}

CheckOutcome explorer_decide(Explorer *explorer, const Question *question, Effort *effort, Witness *witness) {
  witness_clear(witness);
  if (question != explorer->ltl_question) g_clear_pointer(&explorer->ltl, ltl_check_free);
  explorer->ltl_question = question;
  switch (question->kind) {
  case QUESTION_SAFETY: return decide_safety(explorer, effort, witness);
  case QUESTION_DEADLOCK: return decide_deadlock(explorer, effort, witness);
  case QUESTION_PROGRESS: return decide_progress(explorer, &question->progress, effort, witness);
  default:
    if (!explorer->ltl) explorer->ltl = ltl_check_new(explorer->system, explorer->labels, question);
    return ltl_check_run(explorer->ltl, effort, witness);
  }
}

bool explorer_knows(const Explorer *explorer, const Question *question) {
  const SearchTally tally = lts_search_tally(explorer->search);
  switch (question->kind) {
  case QUESTION_SAFETY: return tally.complete || tally.error;
  case QUESTION_DEADLOCK: return tally.complete || tally.deadlock != STATE_NONE;
  case QUESTION_PROGRESS: return explorer->terminal_sets;
  default: return false;
  }
}

bool explorer_exhaust(Explorer *explorer, Effort *effort) {
  g_clear_pointer(&explorer->ltl, ltl_check_free);
  return lts_search_run(explorer->search, UNTIL_COMPLETE, effort);
}

SearchTally explorer_tally(const Explorer *explorer) {
  return explorer->ltl ? ltl_check_tally(explorer->ltl) : lts_search_tally(explorer->search);
}
