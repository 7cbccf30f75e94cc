/* Looks for inputs on which an observation differs, and confirms them on both binaries. */
#include "analysis/check/witness.h"
#include "analysis/compare/compare_private.h"

static const double REPLAY_SHARE = 0.3, SIMPLIFY_SHARE = 0.1;

/* Runs both on the model's inputs, and reports the difference if it shows. */
static bool confirm(const Check *check, const Observed *expected, const Model *model) {
  Budget budget = budget_share(check->budget, REPLAY_SHARE);
  g_autoptr(Model) carried = pair_carry_model(check, model);
  Pair replays = check->pair;
  replays.model = model;
  replays.reference = behaviour_replay(check->reference, model, &budget);
  replays.other = behaviour_replay(check->other, carried, &budget);
  const GArray *items = pair_observe(&replays).items;
  for (const Observed *seen = (const Observed *)items->data;
       seen < (const Observed *)items->data + items->len; seen++) {
    const bool is_expected = seen->kind == OBSERVED_FAULT ||
                             (seen->kind == expected->kind && !g_strcmp0(seen->name, expected->name));
    if (!is_expected || !model_word(model, seen->differs)) continue;
    if (check->comparison->witness && result_verdict(check->result) != VERDICT_VIOLATED)
      *check->comparison->witness = model_copy(model);
    difference_describe(check->result, check->comparison, &replays, seen, model);
    result_set_verdict(check->result, VERDICT_VIOLATED);
    json_object_del(check->result, "reason");
    return true;
  }
  return false;
}

static Term stays_in_callers_memory(const Behaviour *behaviour) {
  const World *world = behaviour->call->world;
  Term all = term_truth(world->terms, true);
  for (size_t i = 0; i < behaviour->found->touches->len; i++) {
    const Touch *touch = &g_array_index(behaviour->found->touches, Touch, i);
    if (touch->kind == TOUCH_CALLER)
      all = term_and(world->terms, all,
                     term_implies(world->terms, behaviour_condition(behaviour, touch->path),
                                  world_can_place(world, touch->address, touch->size)));
  }
  return all;
}

static void prefer(const Check *check, Term wish, Term *condition, Model **model) {
  const World *world = check->reference->world;
  const Model *found;
  wish = term_and(world->terms, *condition, wish);
  if (solver_may_hold(world->solver, check->pair.domain, wish, &found) != ANSWER_YES) return;
  *condition = wish;
  model_free(*model);
  *model = model_copy(found);
}

/* Where the difference allows, trusted pointers lead to memory that a caller can have, on pages of their own.
 */
static Model *simplest_witness(const Check *check, Term differs, const Model *found) {
  enum { FIRST_ADDRESS = 0x30000000, SPACING = 0x100000 };
  const Pair *pair = &check->pair;
  g_autoptr(Model) model = model_copy(found);
  if (check->reference->world->trusts_pointers) {
    prefer(check, stays_in_callers_memory(pair->reference), &differs, &model);
    prefer(check, substitution_apply(pair->carry, stays_in_callers_memory(pair->other)), &differs, &model);
    const GArray *pointers = behaviour_pointers(check->reference);
    for (size_t i = 0; i < pointers->len; i++)
      prefer(check,
             term_with(check->reference->world->terms, OP_EQ, g_array_index(pointers, Term, i),
                       FIRST_ADDRESS + i * SPACING),
             &differs, &model);
  }
  Budget budget = budget_share(check->budget, SIMPLIFY_SHARE);
  return witness_simplify(check->reference,
                          &(Failure){.kind = FAILURE_ENSURES, .path = pair->domain, .condition = differs},
                          model, &budget);
}

void difference_decide(const Check *check, const Observed *observed) {
  const Model *found;
  const Answer answer =
      solver_may_hold(check->reference->world->solver, check->pair.domain, observed->differs, &found);
  if (answer == ANSWER_UNKNOWN)
    result_weaken(check->result, VERDICT_UNKNOWN,
                  "the solver could not tell, within the budget, whether they differ");
  if (answer == ANSWER_YES && check->general) result_set_verdict(check->result, VERDICT_UNKNOWN);
  if (answer != ANSWER_YES || check->general) return;
  g_autoptr(Model) first = model_copy(found);
  g_autoptr(Model) simple = simplest_witness(check, observed->differs, first);
  if (!confirm(check, observed, simple) && !confirm(check, observed, first))
    result_weaken(check->result, VERDICT_UNKNOWN,
                  "the solver found inputs on which they differ, but their replay did not confirm it");
}
