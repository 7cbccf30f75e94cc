/* On which inputs two functions differ: exactly, or else as bounds on their integer parameters. */
#include "analysis/compare/bounds.h"
#include "analysis/compare/compare_private.h"
#include "analysis/infer/condition.h"

enum { EXACT_UNITS = 1000000 };
static const double EXACT_SHARE = 0.6;

static void add_region(json_t *result, const char *text, bool is_exact) {
  json_object_set_new(result, "differs",
                      json_pack("{s:o, s:b}", "where", result_text("%s", text), "exactly", is_exact));
}

static bool add_exact_region(json_t *result, const Call *call, Term matters, Term differs, Budget *budget) {
  Terms *terms = call->subject->terms;
  g_autoptr(Study) study = study_new(call->subject, &call->function, "", &call->options, budget, NULL);
  if (!study) return false;
  const Goal goal = {.wanted = term_and(terms, matters, differs),
                     .allowed = term_implies(terms, matters, differs)};
  const Phrase phrase = condition_exact(study, goal, budget);
  if (phrase.text) add_region(result, phrase.text, true);
  return phrase.text;
}

static void add_bounds(json_t *result, const Call *call, const Path *differing) {
  const World *world = call->world;
  g_autoptr(GString) all = g_string_new(NULL);
  for (size_t i = 0; i < call->function.contract->parameter_count; i++) {
    const Parameter *parameter = &call->function.contract->parameters[i];
    if (!type_is_integral(parameter->type) || parameter->type->size > sizeof(uint64_t)) continue;
    const Interval bounds =
        bounds_on(world->terms, world->solver, differing, call->arguments[i], parameter->type->is_signed);
    const char *text = bounds_text(call->arena, world->terms, parameter->name, parameter->type, bounds);
    if (text) g_string_append_printf(all, "%s%s", all->len ? " && " : "", text);
  }
  if (all->len) add_region(result, all->str, false);
}

void region_describe(json_t *result, const Pair *pair, Term differs, Budget *budget) {
  const Call *call = pair->reference->call;
  Solver *solver = call->world->solver;
  Terms *terms = call->world->terms;
  const Path *domain = path_and(solver, pair->domain, pair->reference->returns);
  Budget share = budget_share(budget, EXACT_SHARE), brief = budget_capped(&share, EXACT_UNITS);
  /* Where some byte or access differs is no condition on the inputs alone. */
  const bool is_of_inputs =
      !term_depends_on(terms, differs, pair->probe) && !term_depends_on(terms, differs, pair->position);
  if (is_of_inputs && add_exact_region(result, call, path_since(solver, domain, NULL), differs, &brief))
    return;
  Budget *const outer = solver_set_budget(solver, budget);
  add_bounds(result, call, path_and(solver, domain, differs));
  solver_set_budget(solver, outer);
}
