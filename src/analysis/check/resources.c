/* The most stack, heap and instructions that a call needs. */
#include "analysis/check/check_private.h"

enum { SEARCH_UNITS = 40000 };

void resources_add_failures(GArray *failures, const Call *call, const Exploration *found,
                            const CheckRequest *request) {
  Terms *terms = call->subject->terms;
  const Term never = term_truth(terms, false);
  if (request->max_stack && found->stack_depth > request->max_stack) {
    const Term always = term_truth(terms, true);
    /* If no input takes the deepest path, another may still go too deep. */
    const Failure both[] = {
        {.kind = FAILURE_STACK, .path = found->deepest, .condition = always, .doubt = never},
        {.kind = FAILURE_STACK, .path = call->start->path, .condition = never, .doubt = always}};
    g_array_append_vals(failures, both, G_N_ELEMENTS(both));
  }
  for (size_t i = 0; request->max_instructions && i < found->fates->len; i++) {
    const Fate *fate = &g_array_index(found->fates, Fate, i);
    if (fate->kind != FATE_RETURNED) continue;
    const Term exceeds =
        term_not(terms, term_with(terms, OP_ULE, state_instructions(fate->state), request->max_instructions));
    g_array_append_vals(failures,
                        (&(Failure){.kind = FAILURE_INSTRUCTIONS,
                                    .path = fate->path,
                                    .condition = exceeds,
                                    .doubt = never,
                                    .fate = fate}),
                        1);
  }
}

typedef struct {
  uint64_t seen, bound;
  Model *inputs; /* on which `seen` is reached */
  bool is_loose; /* the amount leaves code out, so any input will do */
} Worst;

/* Closes the gap from both sides, for as long as the budget lasts. The bound itself is the likeliest answer.
 */
static void maximise(const Call *call, const Path *path, Term amount, Worst *worst) {
  Solver *solver = call->world->solver;
  Terms *terms = call->subject->terms;
  uint64_t most = solver_estimate(solver, path, amount).most;
  for (bool is_first = true; most > worst->seen && !(worst->inputs && worst->is_loose); is_first = false) {
    const uint64_t wanted = !worst->inputs ? 1 : is_first ? most : most - (most - worst->seen) / 2;
    const Model *model;
    const Answer answer =
        solver_may_hold(solver, path, term_not(terms, term_with(terms, OP_ULT, amount, wanted)), &model);
    if (answer == ANSWER_UNKNOWN) break;
    if (answer == ANSWER_NO) {
      most = wanted - 1;
      continue;
    }
    if (worst->inputs) model_free(worst->inputs);
    worst->inputs = model_copy(model);
    worst->seen = model_word(worst->inputs, amount);
  }
  worst->bound = MAX(worst->bound, most);
}

/* Induction and summaries cover more than can happen, so only a replay shows what its inputs really cost. */
static void count_by_replay(const Call *call, Worst *worst, Budget *budget) {
  Budget share = budget_capped(budget, SEARCH_UNITS);
  g_autoptr(Exploration) replay = worst->inputs ? call_replay(call, worst->inputs, &share) : NULL;
  const Fate *fate = replay && replay->fates->len ? &g_array_index(replay->fates, Fate, 0) : NULL;
  worst->seen =
      fate && fate->kind == FATE_RETURNED ? model_word(worst->inputs, state_instructions(fate->state)) : 0;
  if (!worst->seen) g_clear_pointer(&worst->inputs, model_free);
}

static json_t *describe(const Call *call, Worst *worst, bool is_complete) {
  json_t *resource = json_pack("{s:I, s:b}", "value", (json_int_t)MIN(worst->seen, INT64_MAX), "proved",
                               is_complete && worst->bound <= worst->seen);
  if (is_complete && worst->bound <= INT64_MAX)
    json_object_set_new(resource, "bound", json_integer((json_int_t)MAX(worst->bound, worst->seen)));
  if (!worst->inputs) return resource;
  json_object_set_new(resource, "witness", witness_describe(call, worst->inputs, NULL));
  model_free(worst->inputs);
  return resource;
}

void resources_describe(json_t *result, const Call *call, const Exploration *found, bool is_complete,
                        Budget *budget) {
  Solver *solver = call->world->solver;
  Budget share = budget_capped(budget, SEARCH_UNITS);
  Budget *const outer = solver_set_budget(solver, &share);
  Worst stack = {.seen = found->stack_depth, .bound = found->stack_depth}, heap = {0},
        instructions = {.is_loose = found->skipped_code};
  const Model *model;
  if (solver_may_hold(solver, found->deepest, term_truth(call->subject->terms, true), &model) == ANSWER_YES)
    stack.inputs = model_copy(model);
  for (size_t i = 0; i < found->fates->len; i++) {
    const Fate *fate = &g_array_index(found->fates, Fate, i);
    if (fate->kind != FATE_RETURNED) continue;
    maximise(call, fate->path, fate->state->heap_peak, &heap);
    maximise(call, fate->path, state_instructions(fate->state), &instructions);
  }
  solver_set_budget(solver, outer);
  count_by_replay(call, &instructions, budget);
  const bool is_all_counted = is_complete && !found->skipped_code;
  json_object_set_new(result, "resources",
                      json_pack("{s:o, s:o, s:o}", "stack", describe(call, &stack, is_all_counted), "heap",
                                describe(call, &heap, is_complete), "instructions",
                                describe(call, &instructions, is_all_counted)));
}
