/* Tells a loop that waits for a device from one that only uses it. */
#include "binary/paths/induction_private.h"

typedef struct {
  const World *world;
  const Model *inputs;
  Substitution *substitution;
} Fixing;

static Term fix_memory(void *context, Array array, Term address) {
  const Fixing *fixing = context;
  Terms *terms = fixing->world->terms;
  uint64_t at;
  return array.id != fixing->world->fresh.id && term_is_constant(terms, address, &at)
             ? term_constant(terms, 8, model_byte(fixing->inputs, array, at))
             : NO_TERM;
}

static bool fix_variable(void *context, Term term) {
  const Fixing *fixing = context;
  if (term_operation(fixing->world->terms, term) == OP_VARIABLE)
    substitution_add(fixing->substitution, term, model_evaluate(fixing->inputs, term));
  return true;
}

/* The condition on the model's inputs, with only what devices return left open. */
static Term on_inputs(const World *world, const Model *inputs, Term condition) {
  Fixing fixing = {world, inputs, NULL};
  g_autoptr(Substitution) substitution = fixing.substitution =
      substitution_new(world->terms, fix_memory, &fixing);
  term_visit(world->terms, condition, fix_variable, &fixing);
  return substitution_apply(substitution, condition);
}

typedef struct {
  const World *world;
  uint8_t byte;
} Pattern;

static Term read_pattern(void *context, Array array, G_GNUC_UNUSED Term address) {
  const Pattern *pattern = context;
  return array.id == pattern->world->fresh.id ? term_constant(pattern->world->terms, 8, pattern->byte)
                                              : NO_TERM;
}

/* The condition where devices return nothing but this byte. */
static Term on_pattern(const World *world, uint8_t byte, Term condition) {
  Pattern pattern = {world, byte};
  g_autoptr(Substitution) substitution = substitution_new(world->terms, read_pattern, &pattern);
  return substitution_apply(substitution, condition);
}

/* Whether there are inputs, such as an empty mask, on which nothing that a device returns ends the loop. They
 * are sought among those that neither zeros nor ones let out. */
static bool may_poll_in_vain(const Induction *induction, const Iteration *iteration, Term leaves) {
  const World *world = induction->start->world;
  Terms *terms = world->terms;
  const Term stays =
      term_not(terms, term_or(terms, on_pattern(world, 0, leaves), on_pattern(world, UINT8_MAX, leaves)));
  /* Its state moves on, so one iteration does not tell. */
  if (induction_is_local(induction, stays) || term_depends_on(terms, stays, induction->count)) return false;
  const Model *model;
  if (solver_may_hold(world->solver, iteration->after->path, stays, &model) != ANSWER_YES) return false;
  return solver_may_hold(world->solver, NULL, on_inputs(world, model, leaves), NULL) == ANSWER_NO;
}

/* An iteration from the same state, in which devices return other values. */
typedef struct {
  const Induction *induction;
  Array device;
  GHashTable *bound;
  Substitution *substitution;
} Rerun;

static Term read_anew(void *context, Array array, Term address) {
  const Rerun *rerun = context;
  const World *world = rerun->induction->start->world;
  return array.id == world->fresh.id ? term_read(world->terms, rerun->device, address) : NO_TERM;
}

/* The counts and values of inner loops follow from what the device returned. */
static bool renew_variable(void *context, Term term) {
  const Rerun *rerun = context;
  const Induction *induction = rerun->induction;
  Terms *terms = induction->terms;
  if (term.id <= induction->count.id) return false;
  if (term_operation(terms, term) == OP_FIRST)
    g_hash_table_add(rerun->bound, GUINT_TO_POINTER(term_operand(terms, term, 0).id));
  if (term_operation(terms, term) == OP_VARIABLE && !induction_is_unknown(induction, term) &&
      !g_hash_table_contains(rerun->bound, GUINT_TO_POINTER(term.id)))
    substitution_add(rerun->substitution, term, term_variable(terms, term_width(terms, term), "rerun"));
  return true;
}

/* Whether some state comes round on one answer of the device and leaves on another. It is not enough that the
 * way round mentions a device, as it does after an inner wait or under a promise. */
static bool device_decides(const Induction *induction, const Iteration *iteration, Term leaves) {
  const World *world = induction->start->world;
  g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
  Rerun rerun = {induction, array_new(world->terms, world->width, "rerun"), bound, NULL};
  g_autoptr(Substitution) substitution = rerun.substitution =
      substitution_new(world->terms, read_anew, &rerun);
  term_visit(world->terms, leaves, renew_variable, &rerun);
  return solver_may_hold(world->solver, iteration->after->path, substitution_apply(substitution, leaves),
                         NULL) != ANSWER_NO;
}

static Term ways_out(const World *world, const Iteration *iteration) {
  Term leaves = term_truth(world->terms, false);
  for (size_t i = 0; i < iteration->left->len; i++) {
    const State *left = iteration->left->pdata[i];
    leaves = term_or(world->terms, leaves, path_since(world->solver, left->path, iteration->path));
  }
  return leaves;
}

bool induction_polls(const Induction *induction, const Iteration *iteration, Term goes_on) {
  const GArray *touches = induction->search->found->touches;
  bool reads_device = false;
  for (size_t i = iteration->first_touch; i < touches->len; i++)
    reads_device |=
        g_array_index(touches, Touch, i).kind == TOUCH_DEVICE && !g_array_index(touches, Touch, i).is_write;
  if (!reads_device || !induction_sources(induction, goes_on).device) return false;
  const Term leaves = ways_out(induction->start->world, iteration);
  return device_decides(induction, iteration, leaves) && !may_poll_in_vain(induction, iteration, leaves);
}
