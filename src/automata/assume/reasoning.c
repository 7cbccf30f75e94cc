/* Splits a network into properties and the sides that must keep them. */
#include "automata/assume/order.h"
#include "automata/assume/rules_private.h"
#include "automata/lts/transform.h"
#include "automata/lts/write.h"
#include "base/result.h"

/* The recursive rules take stack for each side, so parts beyond this many join the last. */
enum { SIDE_LIMIT = 1000 };

enum { FIRST_TURN = 1 << 22 };

typedef struct {
  Network *properties;
  Network *groups[2]; /* the parts of M1, if it is given, and the other parts */
} Roles;

static Network *new_network(Arena *arena) {
  return arena_adopt(arena, network_new(), (GDestroyNotify)network_free);
}

static Alphabet *own_alphabet(Arena *arena, Alphabet *alphabet) {
  return arena_adopt(arena, alphabet, (GDestroyNotify)alphabet_free);
}

/* A part that both constrains the others and can fail becomes one that announces its failure, and a property
 * that forbids the announcement. */
static void add_fallible(Roles *roles, Network *group, const Part *part, Labels *labels) {
  const Label announcement = labels_add_internal(labels, "ERROR");
  g_autoptr(Lts) behaviour = lts_error_as_loop(part->lts, announcement);
  LtsBuilder builder = {0};
  lts_add_edge(&builder, 0, announcement, STATE_ERROR);
  g_autoptr(Lts) property = lts_build(&builder, 0, NULL);
  network_add(group, part->name, behaviour);
  network_add(roles->properties, part->name, property);
}

static Roles assign_roles(Arena *arena, const Reasoning *reasoning, const Network *network) {
  Roles roles = {new_network(arena), {new_network(arena), new_network(arena)}};
  for (size_t i = 0; i < network->count; i++) {
    const Part *part = &network->parts[i];
    Network *group = roles.groups[!reasoning->in_first || !reasoning->in_first[i]];
    if (lts_is_property(part->lts))
      network_add(roles.properties, part->name, part->lts);
    else if (lts_has_error(part->lts))
      add_fallible(&roles, group, part, reasoning->labels);
    else
      network_add(group, part->name, part->lts);
  }
  return roles;
}

static void add_side(Arena *arena, Goal *goal, Network *network) {

  GString *name = g_string_new(network->parts[0].name);
  for (size_t i = 1; i < network->count; i++) g_string_append_printf(name, " || %s", network->parts[i].name);
  goal->sides[goal->count++] = (Side){network, arena_adopt(arena, g_string_free(name, false), g_free),
                                      .alphabet = own_alphabet(arena, network_alphabet(network)),
                                      .gained = own_alphabet(arena, alphabet_new())};
}

static Network *put_in_order(const Network *parts, const Lts *property, Effort *effort) {
  g_autofree const Lts **automata = g_new(const Lts *, parts->count);
  for (size_t i = 0; i < parts->count; i++) automata[i] = parts->parts[i].lts;
  g_auto(Numbers) order = {0};
  order_parts(automata, parts->count, property, effort, &order);
  Network *ordered = network_new();
  for (size_t i = 0; i < order.count; i++)
    network_add(ordered, parts->parts[order.items[i]].name, automata[order.items[i]]);
  return ordered;
}

/* CIRC is ASYM with the first side once more at the end. That copy keeps to itself what the first side does.
 */
static void repeat_first_side(Arena *arena, Goal *goal) {
  g_autoptr(Alphabet) private = alphabet_copy(goal->sides[0].alphabet);
  alphabet_remove_all(private, goal->property->lts->alphabet);
  for (size_t i = 1; i < goal->count; i++) alphabet_remove_all(private, goal->sides[i].alphabet);
  Network *copy = new_network(arena);
  network_add_all(copy, goal->sides[0].network);
  network_internalise(copy, private, goal->reasoning->labels);
  add_side(arena, goal, copy);
}

/* The first `head` parts are one side. The others are one too, or else one each. */
typedef struct {
  size_t head;
  bool splits_tail;
} Decomposition;

static Goal make_goal(Arena *arena, Reasoning *reasoning, const Network *parts, Decomposition decomposition,
                      const Part *property) {
  Goal goal = {reasoning, ARENA_NEW(arena, Side, parts->count + 1), 0, property};
  Network *side = new_network(arena);
  for (size_t taken = 1; taken <= parts->count; taken++) {
    network_add(side, parts->parts[taken - 1].name, parts->parts[taken - 1].lts);
    const bool is_alone = decomposition.splits_tail && goal.count < SIDE_LIMIT;
    if (taken != decomposition.head && taken != parts->count && !is_alone) continue;
    add_side(arena, &goal, side);
    side = new_network(arena);
  }
  if (reasoning->rule == RULE_CIRC && goal.count > 1) repeat_first_side(arena, &goal);
  g_autoptr(Alphabet) later = alphabet_new();
  for (size_t i = goal.count; i--;) {
    goal.sides[i].later = own_alphabet(arena, alphabet_copy(later));
    alphabet_add_all(later, goal.sides[i].alphabet);
  }
  return goal;
}

static void record_assumption(const Goal *goal, const Side *side) {
  g_autoptr(Lts) assumption = lts_reachable(side->assumption);
  json_array_append_new(goal->reasoning->assumptions,
                        json_pack("{s:o, s:o, s:o}", "component", result_text("%s", side->name), "property",
                                  result_text("%s", goal->property->name), "automaton",
                                  lts_to_json(assumption, goal->reasoning->labels)));
}

static CheckOutcome apply_rule(Reasoning *reasoning, const Network *parts, Decomposition decomposition,
                               const Part *property, Trace *counterexample) {
  static CheckOutcome (*const provers[])(const Goal *, Trace *) = {[RULE_ASYM] = prove_asymmetric,
                                                                   [RULE_SYM] = prove_symmetric,
                                                                   [RULE_CIRC] = prove_asymmetric,
                                                                   [RULE_AGAR] = prove_by_abstraction};
  g_autoptr(Arena) arena = arena_new();
  const Goal goal = make_goal(arena, reasoning, parts, decomposition, property);
  if (goal.count < 2) return find_error_with(parts, property->lts, reasoning->effort, counterexample);
  explain_step(&goal, 0, NULL, NULL,
               "to show, with %zu components, that %s does not reach ERROR:", goal.count, property->name);
  const CheckOutcome outcome = provers[reasoning->rule](&goal, counterexample);
  for (size_t i = 0; i < goal.count; i++) {
    if (outcome == OUTCOME_HOLDS && reasoning->assumptions && goal.sides[i].assumption)
      record_assumption(&goal, &goal.sides[i]);
    lts_unref(goal.sides[i].assumption);
  }
  return outcome;
}

/* No decomposition suits all systems, so three take turns: the parts one by one, the first against the rest,
 * and two halves. */
static CheckOutcome try_decompositions(Reasoning *reasoning, const Network *parts, const Part *property,
                                       Trace *counterexample) {
  const Decomposition decompositions[] = {{1, true}, {1, false}, {(parts->count + 1) / 2, false}};
  Effort *whole = reasoning->effort;
  for (uint64_t turn = FIRST_TURN; !whole->stop; turn *= 4)
    for (size_t i = 0; i < G_N_ELEMENTS(decompositions); i++) {
      Effort trial = effort_trial(whole, i ? turn / 4 : turn);
      reasoning->effort = &trial;
      const CheckOutcome outcome = apply_rule(reasoning, parts, decompositions[i], property, counterexample);
      reasoning->effort = whole;
      if (outcome != OUTCOME_UNKNOWN || trial.stop != STOP_ALLOWANCE) return outcome;
    }
  return OUTCOME_UNKNOWN;
}

static CheckOutcome prove_property(Reasoning *reasoning, const Roles *roles, const Part *property,
                                   Trace *counterexample) {
  g_autoptr(Network) parts =
      reasoning->in_first ? network_new() : put_in_order(roles->groups[1], property->lts, reasoning->effort);
  if (reasoning->effort->stop) return OUTCOME_UNKNOWN;
  if (!reasoning->in_first && parts->count > 2)
    return try_decompositions(reasoning, parts, property, counterexample);
  for (size_t i = 0; reasoning->in_first && i < G_N_ELEMENTS(roles->groups); i++)
    network_add_all(parts, roles->groups[i]);
  return apply_rule(reasoning, parts,
                    (Decomposition){reasoning->in_first ? roles->groups[0]->count : 1, false}, property,
                    counterexample);
}

/* Drops the labels that the reasoning has made up. */
static void keep_real_labels(Trace *trace, const Network *network) {
  g_autoptr(Alphabet) real = network_alphabet(network);
  g_auto(Trace) kept = {0};
  trace_project(trace, real, &kept);
  numbers_assign(trace, &kept);
}

CheckOutcome reasoning_prove(Reasoning *reasoning, const Network *network, Trace *counterexample) {
  g_autoptr(Arena) arena = arena_new();
  const Roles roles = assign_roles(arena, reasoning, network);
  CheckOutcome outcome = OUTCOME_HOLDS;
  for (size_t i = 0; i < roles.properties->count && outcome == OUTCOME_HOLDS; i++)
    outcome = prove_property(reasoning, &roles, &roles.properties->parts[i], counterexample);
  keep_real_labels(counterexample, network);
  return outcome;
}

void reasoning_check_premises(Reasoning *reasoning, const Network *network, const Lts *assumption,
                              CheckOutcome outcomes[2], Trace traces[2]) {
  g_autoptr(Network) first = network_new(), second = network_new();
  for (size_t i = 0; i < network->count; i++) {
    const Part *part = &network->parts[i];
    network_add(reasoning->in_first[i] || lts_is_property(part->lts) ? first : second, part->name, part->lts);
  }
  g_autoptr(Lts) allowed = lts_without_error(assumption), obligation = lts_complete(assumption, STATE_ERROR);
  outcomes[0] = assumption->initial == STATE_ERROR
                    ? OUTCOME_HOLDS
                    : find_error_with(first, allowed, reasoning->effort, &traces[0]);
  outcomes[1] = find_error_with(second, obligation, reasoning->effort, &traces[1]);
}
