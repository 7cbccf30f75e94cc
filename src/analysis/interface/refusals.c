#include "analysis/interface/refusals.h"

typedef struct {
  LtsState state;
  Trace word;
} Arrival;

static void arrival_clear(void *arrival) { numbers_clear(&((Arrival *)arrival)->word); }

static json_t *describe(const Component *component, const char *message, const Trace *word,
                        const Label *names) {
  json_t *calls = json_array();
  for (size_t i = 0; i < word->count; i++)
    json_array_append_new(calls, result_text("%s", labels_name(component->labels, names[word->items[i]])));
  return json_pack("{s:o, s:o}", "message", result_text("%s", message), "calls", calls);
}

json_t *refusals_explain(Follower *follower, Component *component, const Lts *automaton, const Label *names) {
  json_t *refusals = json_array();
  g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree bool *is_reached = g_new0(bool, automaton->states);
  g_autoptr(GArray) arrivals = g_array_new(false, false, sizeof(Arrival));
  g_array_set_clear_func(arrivals, arrival_clear);
  g_array_append_vals(arrivals, &(Arrival){.state = automaton->initial}, 1);
  is_reached[automaton->initial] = true;
  for (size_t i = 0; i < arrivals->len; i++)
    FOR_EACH_LABEL (label, automaton->alphabet) {
      const Arrival *from = &g_array_index(arrivals, Arrival, i);
      const LtsState target = lts_step(automaton, from->state, label);
      g_auto(Trace) word = {0};
      numbers_assign(&word, &from->word);
      numbers_add(&word, label);
      if (target == STATE_NONE) {
        const Reach *reach = follower_follow(follower, &word);
        if (!reach) return refusals;
        if (!reach_is_illegal(reach) || reach->length < word.count) continue;
        const char *message = component_describe(component, component_move(component, label), &reach->fault);
        if (g_hash_table_add(told, (char *)message))
          json_array_append_new(refusals, describe(component, message, &word, names));
      } else if (!is_reached[target]) {
        is_reached[target] = true;
        g_array_append_vals(arrivals, (&(Arrival){target, word}), 1);
        word = (Trace){0};
      }
    }
  return refusals;
}
