#include "analysis/refines/refines.h"
#include "automata/assume/order.h"
#include "automata/probabilistic/conformance.h"
#include <inttypes.h>

enum { PART_LIMIT = 1000, FIRST_TURN = 1 << 21 };

static const char *const method_names[] = {"auto", "monolithic", "agar", "learn"};

static json_t *distribution_to_json(const Plts *plts, uint32_t number) {
  const Distribution distribution = plts_distribution(plts, number);
  json_t *chances = json_array();
  FOR_EACH_CHANCE(chance, distribution) {
    json_array_append_new(chances, json_pack("[i, s]", (int)chance->state,
                                             fraction_text(plts->fractions, chance->probability)));
  }
  return chances;
}

static json_t *plts_to_json(const Plts *plts, const Labels *labels) {
  json_t *transitions = json_array();
  for (LtsState state = 0; state < plts->states; state++)
    FOR_EACH_EDGE (edge, plts->steps, state) {
      json_array_append_new(transitions, json_pack("[i, o, o]", (int)state,
                                                   result_text("%s", labels_name(labels, edge->label)),
                                                   distribution_to_json(plts, edge->target)));
    }
  return json_pack("{s:o, s:i, s:o}", "initial", distribution_to_json(plts, plts->initial), "states",
                   (int)plts->states, "transitions", transitions);
}

static json_t *tree_to_json(const Plts *tree, const Numbers *order, const Labels *labels) {
  json_t *object = plts_to_json(tree, labels), *origins = json_array();
  for (LtsState node = 0; node < tree->states; node++) {
    json_t *origin = json_array();
    for (size_t i = 0; i < order->count; i++) json_array_append_new(origin, json_null());
    for (size_t i = 0; i < order->count; i++)
      json_array_set_new(origin, order->items[i], json_integer(plts_origin(tree, node)[i]));
    json_array_append_new(origins, origin);
  }
  json_object_set_new(object, "part_states", origins);
  return object;
}

static void forget_proof(Conformance *conformance) {
  for (size_t part = 0; part < conformance->count; part++)
    g_clear_pointer(&conformance->assumptions[part], plts_free);
  g_clear_pointer(&conformance->tree, plts_free);
  conformance->conjectures = 0;
}

static CheckOutcome apply_method(Conformance *conformance, RefinesMethod method) {
  forget_proof(conformance);
  if (method == REFINES_AGAR) return conformance_by_abstraction(conformance);
  if (method == REFINES_LEARN) return conformance_by_learning(conformance);
  return plts_check_product(conformance->parts, conformance->count, conformance->specification,
                            conformance->effort, &conformance->tree);
}

/* The whole product and abstraction take turns that grow, until one decides or both have run out of memory.
 */
static CheckOutcome take_turns(Conformance *conformance, RefinesMethod *method) {
  Effort *whole = conformance->effort;
  CheckOutcome outcome = OUTCOME_UNKNOWN;
  bool is_alone = conformance->count == 1;
  *method = REFINES_MONOLITHIC;
  for (uint64_t turn = FIRST_TURN;; turn *= 2) {
    Effort trial = effort_trial(whole, is_alone ? 0 : turn);
    conformance->effort = &trial;
    outcome = apply_method(conformance, *method);
    conformance->effort = whole;
    if (outcome != OUTCOME_UNKNOWN || is_alone || whole->stop == STOP_BUDGET) return outcome;
    is_alone = trial.stop != STOP_ALLOWANCE;
    whole->stop = STOP_NONE;
    *method = *method == REFINES_AGAR ? REFINES_MONOLITHIC : REFINES_AGAR;
  }
}

/* A counterexample must be a tree of each part, which the specification does not simulate. */
static bool tree_replays(const Conformance *conformance) {
  for (size_t i = 0; i < conformance->count; i++) {
    const Plts *part = conformance->parts[i];
    g_autoptr(Plts) own = plts_project(conformance->tree, i, 1, part->steps->alphabet, conformance->effort);
    if (!own || plts_check_simulation(own, part, conformance->effort, NULL) != OUTCOME_HOLDS) return false;
  }
  return plts_check_simulation(conformance->tree, conformance->specification, conformance->effort, NULL) ==
         OUTCOME_VIOLATED;
}

static json_t *assumptions_to_json(const Conformance *conformance, const RefinesOptions *options,
                                   const Numbers *order, const Labels *labels) {
  json_t *all = json_array();
  for (size_t part = 0; conformance->assumptions[part]; part++)
    json_array_append_new(all, json_pack("{s:o, s:o}", "component",
                                         result_text("%s", options->parts[order->items[part]]), "system",
                                         plts_to_json(conformance->assumptions[part], labels)));
  return all;
}

static json_t *decide(Conformance *conformance, const RefinesOptions *options, const Numbers *order,
                      const Labels *labels) {
  RefinesMethod method = options->method;
  const CheckOutcome outcome =
      method == REFINES_AUTO ? take_turns(conformance, &method) : apply_method(conformance, method);
  const Effort *effort = conformance->effort;
  json_t *result = result_new(options->specification, VERDICT_UNKNOWN);
  if (outcome == OUTCOME_HOLDS) {
    result_set_verdict(result, VERDICT_PROVED);
    if (method != REFINES_MONOLITHIC)
      json_object_set_new(result, "learned_assumptions",
                          assumptions_to_json(conformance, options, order, labels));
  } else if (outcome == OUTCOME_VIOLATED && tree_replays(conformance)) {
    result_set_verdict(result, VERDICT_VIOLATED);
    result_add_finding(result, (Place){.file = options->specification},
                       "the specification cannot simulate this tree of the parts");
    json_object_set_new(result, "counterexample", tree_to_json(conformance->tree, order, labels));
  } else {
    json_object_set_new(
        result, "reason",
        effort->stop ? result_text("%s after %" PRIu64 " states", effort_reason(effort), effort->largest)
                     : json_string("a counterexample did not replay"));
  }
  json_object_update_new(result, json_pack("{s:s, s:I, s:I}", "method", method_names[method], "conjectures",
                                           (json_int_t)conformance->conjectures, "largest_state_space",
                                           (json_int_t)effort->largest));
  return result;
}

/* Each part's silent steps are its own, and a silent step of the specification matches any of them. */
static Plts *read_all(const RefinesOptions *options, Labels *labels, Fractions *fractions, GPtrArray *parts,
                      GError **error) {
  g_autoptr(Alphabet) all_silent = alphabet_new();
  for (const char *const *path = options->parts; *path; path++) {
    g_autoptr(Alphabet) silent = alphabet_new();
    alphabet_add(silent, labels_add_internal(labels, "tau"));
    alphabet_add_all(all_silent, silent);
    Plts *part = plts_read(*path, labels, silent, fractions, error);
    if (!part) return NULL;
    g_ptr_array_add(parts, part);
  }
  return plts_read(options->specification, labels, all_silent, fractions, error);
}

static void put_in_order(const Plts *const *parts, size_t count, const Plts *specification,
                         const Plts **ordered, Numbers *order) {
  g_autofree const Lts **steps = g_new(const Lts *, count);
  for (size_t i = 0; i < count; i++) steps[i] = parts[i]->steps;
  order_parts(steps, count, specification->steps, &(Effort){0}, order);
  for (size_t i = 0; i < count; i++) ordered[i] = parts[order->items[i]];
}

json_t *refines_check(const RefinesOptions *options, GError **error) {
  if (g_strv_length((char **)options->parts) > PART_LIMIT) {
    error_set(error, "there are more than %d parts", PART_LIMIT);
    return NULL;
  }
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(Fractions) fractions = fractions_new();
  g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)plts_free);
  g_autoptr(Plts) specification = read_all(options, labels, fractions, parts, error);
  if (!specification) return NULL;
  Effort effort = effort_start(options->budget, options->memory);
  g_autofree Plts **assumptions = g_new0(Plts *, parts->len);
  g_autofree const Plts **ordered = g_new(const Plts *, parts->len);
  g_auto(Numbers) order = {0};
  put_in_order((const Plts **)parts->pdata, parts->len, specification, ordered, &order);
  Conformance conformance = {specification, ordered, parts->len, &effort, .assumptions = assumptions};
  json_t *result = decide(&conformance, options, &order, labels);
  forget_proof(&conformance);
  return result;
}
