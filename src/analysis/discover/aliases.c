/* What an output is where the pointers do not overlap, when overlap makes its full description too long. */
#include "analysis/discover/discover_private.h"

/* "\separated(p, q)" for the parameters that point to one object each and bear on the output; NULL for fewer
 * than two. */
static const char *separation_for(const Study *study, const Quantity *output, Arena *arena) {
  const Contract *contract = study->contract;
  const char *names = NULL;
  size_t count = 0;
  for (const Parameter *parameter = contract->parameters;
       parameter < contract->parameters + contract->parameter_count; parameter++) {
    if (parameter->type->kind != TYPE_POINTER || !parameter->type->target->size ||
        !term_depends_on(study->terms, output->term, parameter->value))
      continue;
    names = count++ ? arena_printf(arena, "%s, %s", names, parameter->name) : parameter->name;
  }
  return count > 1 ? arena_printf(arena, "\\separated(%s)", names) : NULL;
}

bool aliases_add(const Study *study, const char *clauses, const Quantity *output, Draft *draft,
                 Budget *budget) {
  const char *separation = *output->text == '\\' ? NULL : separation_for(study, output, draft->arena);
  Subject subject = study->subject;
  g_autoptr(Study) apart = separation
                               ? study_new(&subject, &study->call->function,
                                           arena_printf(draft->arena, "%srequires %s;", clauses, separation),
                                           &study->call->options, budget, NULL)
                               : NULL;
  for (size_t i = 0; apart && i < apart->inputs->len; i++) {
    const Quantity *input = study_input(apart, i);
    if (!g_str_equal(input->text, output->text)) continue;
    Draft part = draft_new(draft->arena);
    if (!cases_add(apart,
                   &(Quantity){
                       .text = input->text, .type = input->type, .width = input->width, .term = input->after},
                   &part, budget))
      return false;
    for (size_t j = 0; j < part.behaviors->len; j++) {
      const Behavior *behavior = &g_array_index(part.behaviors, Behavior, j);
      g_ptr_array_add(part.ensures,
                      arena_printf(draft->arena, "\\old(%s) ==> %s", behavior->assumes, behavior->ensures));
    }
    for (size_t j = 0; j < part.ensures->len; j++)
      g_ptr_array_add(draft->ensures, arena_printf(draft->arena, "%s ==> %s", separation,
                                                   condition_operand(draft->arena, part.ensures->pdata[j])));
    return true;
  }
  return false;
}
