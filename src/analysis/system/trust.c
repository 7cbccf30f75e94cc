/* Contracts that have no binary yet. One that nothing could keep would prove anything downstream. */
#include "analysis/system/private.h"
#include "contract/print.h"
#include "logic/synthesis/samples.h"

enum { SAMPLES = 48, MOST_AXES = 3 };

static GPtrArray *draw_arguments(Session *session, const Path *context, const Component *component) {
  g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(SampledInput)),
                    constants = g_array_new(false, false, sizeof(int64_t));
  for (size_t i = 0; i < component->parameter_count; i++) {
    if (!component->wires[i].id) continue;
    g_autoptr(GArray) sources = free_variables(session->terms, component->wires[i]);
    FOR_EACH (const Term, source, sources) {
      const SampledInput input = {*source, component->parameters[i].type->kind == TYPE_FLOAT};
      if (term_width(session->terms, *source) <= 64) g_array_append_val(inputs, input);
    }
  }
  constants_collect(session->terms, component->promise, constants);
  return samples_draw(&(Sampling){session->terms, session->solver, context,
                                  (const SampledInput *)inputs->data, inputs->len, constants, SAMPLES});
}

/* Overflow shows where arguments are at their ends: the first as far as it goes, and then each other. */
static void add_corner(Session *session, const Path *context, const Component *component, unsigned highest,
                       GPtrArray *samples) {
  for (size_t i = 0; i < component->parameter_count; i++, highest >>= 1) {
    const Type *type = component->parameters[i].type;
    if (type->kind != TYPE_INTEGER || type->size > sizeof(uint64_t)) continue;
    const Interval range = extremes_on(session, context, component->wires[i], type->is_signed);
    context = path_and(
        session->solver, context,
        term_with(session->terms, OP_EQ, component->wires[i], highest & 1 ? range.most : range.least));
  }
  const Model *model;
  if (solver_may_hold(session->solver, context, term_truth(session->terms, true), &model) == ANSWER_YES)
    g_ptr_array_insert(samples, 0, model_copy(model));
}

/* NULL if some outcome keeps the promise on the sample's arguments; otherwise those, in words. */
static const char *unmet_on(Session *session, const Component *component, const Model *sample) {
  Terms *terms = session->terms;
  g_autoptr(GString) words = g_string_new("");
  Term kept = component->promise;
  for (size_t i = 0; i < component->parameter_count; i++) {
    const Parameter *parameter = &component->parameters[i];
    const Term value = component->wires[i].id ? model_evaluate(sample, component->wires[i]) : NO_TERM;
    if (!value.id) continue;
    kept = term_and(terms, kept, term_equal(terms, component->wires[i], value));
    g_autofree char *text =
        parameter->type->kind == TYPE_POINTER ? NULL : print_value(terms, parameter->type, value);
    if (text)
      g_string_append_printf(words, "%s%s = %s", words->len ? ", " : ", as on ", parameter->name, text);
  }
  return solver_may_hold(session->solver, NULL, kept, NULL) == ANSWER_NO
             ? arena_string(session->arena, words->str)
             : NULL;
}

static const char *unmet_within(Session *session, const Path *context, const Component *component) {
  FOR_EACH (const Condition, demand, component->demands)
    context = path_and(session->solver, context, demand->sure);
  g_autoptr(GPtrArray) samples = draw_arguments(session, context, component);
  for (unsigned corner = 0; corner < 1U << MIN(component->parameter_count, MOST_AXES); corner++)
    add_corner(session, context, component, corner, samples);
  const char *unmet = NULL;
  for (size_t i = 0; i < samples->len && !unmet; i++) unmet = unmet_on(session, component, samples->pdata[i]);
  return unmet;
}

/* Whether its arguments are distinct variables, so that what holds of it holds of all that share its part. */
static bool is_wired_plainly(const Terms *terms, const Component *component) {
  for (size_t i = 0; i < component->parameter_count; i++) {
    if (!component->wires[i].id || term_operation(terms, component->wires[i]) != OP_VARIABLE) return false;
    for (size_t j = 0; j < i; j++)
      if (term_same(component->wires[i], component->wires[j])) return false;
  }
  return !component->windows->len;
}

void trust_contract(Session *session, const Path *context, const Component *component,
                    Obligation *obligation) {
  Part *part = component->part;
  json_object_set_new(obligation->result, "trusted", json_true());
  result_append(obligation->result, "assumptions",
                result_text("a contract that has no binary yet will be kept"));
  if (part->contract->unsupported) {
    obligation_doubt(obligation, "its contract uses %s", part->contract->unsupported);
    return;
  }
  if (!part->is_feasible && is_wired_plainly(session->terms, component))
    part->is_feasible = !unmet_within(session, NULL, component);
  const char *unmet = part->is_feasible ? NULL : unmet_within(session, context, component);
  if (unmet)
    obligation_doubt(obligation, "no function could meet its contract on all the values that reach it%s",
                     unmet);
}
