/* The final labels of a learned automaton. */
#include "analysis/interface/guard_text.h"
#include "analysis/interface/guards.h"

static bool are_alike(const Lts *automaton, Label a, Label b) {
  for (LtsState state = 0; state < automaton->states; state++)
    if (lts_step(automaton, state, a) != lts_step(automaton, state, b)) return false;
  return true;
}

static char *describe_guard(const Component *component, const ComponentMove *move, Term guard) {
  const Method *method = move->method;
  if (!move->recall.earlier) return guard_text(component, method, guard);
  const bool says_more =
      solver_may_hold(component->solver, NULL, term_not(component->terms, guard), NULL) != ANSWER_NO;
  g_autofree char *rest = says_more ? guard_text(component, method, guard) : NULL;
  return recall_write(&move->recall, method->contract, rest);
}

static Label name_label(Component *component, const ComponentMove *move, Term guard, bool is_whole,
                        json_t *described) {
  const Method *method = move->method;
  g_autofree char *text = is_whole ? NULL : describe_guard(component, move, guard);
  g_autofree char *name = text ? g_strdup_printf("%s[%s]", method->name, text) : g_strdup(method->name);
  json_array_append_new(
      described, json_pack("{s:s, s:s, s:s?}", "label", name, "function", method->name, "guard", text));
  return labels_intern(component->labels, name);
}

static void name_labels(Component *component, const Lts *automaton, const Method *method, Label *names,
                        json_t *described) {
  FOR_EACH_LABEL (label, automaton->alphabet) {
    if (component_move(component, label)->method != method || names[label]) continue;
    g_autoptr(Alphabet) alike = alphabet_new();
    Term guard = term_truth(component->terms, false);
    bool is_whole = true;
    FOR_EACH_LABEL (other, automaton->alphabet) {
      const ComponentMove *move = component_move(component, other);
      if (move->method != method) continue;
      const bool joins = are_alike(automaton, label, other);
      is_whole &= joins;
      if (!joins || move->recall.is_equal != component_move(component, label)->recall.is_equal) continue;
      alphabet_add(alike, other);
      guard = term_or(component->terms, guard, move->guard);
    }
    const Label name = name_label(component, component_move(component, label), guard, is_whole, described);
    FOR_EACH_LABEL (other, automaton->alphabet)
      if (is_whole ? component_move(component, other)->method == method : alphabet_has(alike, other))
        names[other] = name;
  }
}

Label *guards_name(Component *component, const Lts *automaton, json_t *described) {
  Label *names = g_new0(Label, labels_count(component->labels));
  for (size_t i = 0; i < component->methods->len; i++)
    name_labels(component, automaton, component->methods->pdata[i], names, described);
  return names;
}
