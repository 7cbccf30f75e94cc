/* The values of earlier calls that guards recall. They lie in the component's memory, so they are abstracted
 * with it. */
#include "analysis/interface/component.h"

enum { MOST_RECALLS = PAGE_BYTES / sizeof(uint64_t) / 2 };

static size_t position_of(const Component *component, const Recall *recall) {
  size_t position = 0;
  for (; position < component->recalls->len; position++) {
    const Recall *kept = &g_array_index(component->recalls, Recall, position);
    if (kept->source == recall->source && recall_is_of(kept, recall->earlier->function)) break;
  }
  return position;
}

static uint64_t address_of(const Component *component, size_t position) {
  return component->ghost + (position + 1) * sizeof(uint64_t);
}

bool component_keep(Component *component, const Recall *recall) {
  if (!recall->earlier || position_of(component, recall) < component->recalls->len) return true;
  if (component->recalls->len == MOST_RECALLS) return false;
  g_array_append_vals(component->recalls, recall, 1);
  return true;
}

uint64_t component_kept_at(const Component *component, const Recall *recall) {
  return address_of(component, position_of(component, recall));
}

Term component_recall(const Component *component, const State *state, const Recall *recall) {
  return state_peek_value(state, world_address(component->world, component_kept_at(component, recall)),
                          recall_type(recall)->size);
}

Term component_meets_recall(const Component *component, const State *state, const Recall *recall,
                            const Term *arguments) {
  if (!recall->earlier) return term_truth(component->terms, true);
  const Term is_equal =
      term_equal(component->terms, arguments[recall->parameter], component_recall(component, state, recall));
  return recall->is_equal ? is_equal : term_not(component->terms, is_equal);
}

void component_remember(const Component *component, State *state, const char *function, const Term *arguments,
                        Term result) {
  for (size_t i = 0; i < component->recalls->len; i++) {
    const Recall *recall = &g_array_index(component->recalls, Recall, i);
    if (!recall_is_of(recall, function)) continue;
    const Term value = recall->source == RECALL_RESULT ? result
                       : arguments                     ? arguments[recall->source]
                                                       : NO_TERM;
    if (!value.id) continue;
    const Type *type = recall_type(recall);
    memory_store(state->machine->memory, address_of(component, i), type->size,
                 value_of(component->terms, term_resize(component->terms, value, type_width(type), false)));
  }
}
