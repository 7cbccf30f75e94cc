#include "analysis/check/summary.h"
#include "analysis/check/check_private.h"

static Term condition_of(const Summary *summary, const Path *path) {
  return path_since(summary->call->world->solver, path, summary->call->start->path);
}

static bool has_cut(const Exploration *found) {
  for (size_t i = 0; i < found->fates->len; i++)
    if (g_array_index(found->fates, Fate, i).kind == FATE_CUT &&
        g_array_index(found->fates, Fate, i).is_bound)
      return true;
  return false;
}

static Exploration *explore_deeply(Call *call, Budget *budget) {
  if (call->options.is_hard) return call_explore(call, single_paths(call), budget);
  Exploration *found = NULL;
  Deepening deepening = deepening_start(call, budget);
  do {
    exploration_free(found);
    found = call_explore(call, deepening.bounds, budget);
  } while (has_cut(found) && deepening_next(&deepening));
  return found;
}

Summary *summary_new(Call *call, Budget *budget) { return summary_of(call, explore_deeply(call, budget)); }

Summary *summary_of(const Call *call, Exploration *found) {
  Terms *terms = call->subject->terms;
  Summary *summary = g_new0(Summary, 1);
  summary->call = call;
  summary->found = found;
  summary->returns = summary->faults = summary->unexplored = term_truth(terms, false);
  for (size_t i = 0; i < summary->found->fates->len; i++) {
    const Fate *fate = &g_array_index(summary->found->fates, Fate, i);
    Term *where = fate->kind == FATE_RETURNED  ? &summary->returns
                  : fate->kind == FATE_FAULTED ? &summary->faults
                                               : &summary->unexplored;
    *where = term_or(terms, *where, condition_of(summary, fate->path));
    summary->lacks_budget |= fate->lacks_budget;
    summary->surely_returns |= fate->kind == FATE_RETURNED && !fate->is_doubtful;
    if (where != &summary->unexplored || summary->is_stuck) continue;
    summary->is_stuck = fate->kind == FATE_STUCK;
    summary->shortfall = arena_adopt(call->arena, fate_describe(call, fate), g_free);
  }
  const Term result = call->function.contract->result;
  if (result.id) summary->result = summary_after(summary, result);
  return summary;
}

void summary_free(Summary *summary) {
  if (summary) exploration_free(summary->found);
  g_free(summary);
}

Term summary_after(const Summary *summary, Term term) {
  Terms *terms = summary->call->subject->terms;
  Term value = NO_TERM;
  for (size_t i = summary->found->fates->len; i--;) {
    const Fate *fate = &g_array_index(summary->found->fates, Fate, i);
    if (fate->kind != FATE_RETURNED) continue;
    const Term here = call_after(summary->call, fate, term);
    value = value.id ? term_ite(terms, condition_of(summary, fate->path), here, value) : here;
  }
  return value.id ? value : term_constant(terms, term_width(terms, term), 0);
}

Term summary_conforms(const Summary *summary, Term adapted) {
  Terms *terms = summary->call->subject->terms;
  g_autoptr(GArray) failures = obligations_failures(summary->call, summary->found, adapted);
  Term conforms = summary->returns;
  for (size_t i = 0; i < failures->len; i++) {
    const Failure *failure = &g_array_index(failures, Failure, i);
    const Term fails = term_and(terms, condition_of(summary, failure->path),
                                term_or(terms, failure->condition, failure->doubt));
    if (failure->kind != FAILURE_FAULT) conforms = term_and(terms, conforms, term_not(terms, fails));
  }
  return conforms;
}
