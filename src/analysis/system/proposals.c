/* Changes to the architecture that might settle an obligation. */
#include "analysis/system/private.h"
#include "contract/print.h"
#include <string.h>

enum { LONGEST_CLAUSE = 120, MOST_STRENGTHENED = 8 };

typedef struct {
  Session *session;
  Arena *arena;
  const Obligation *obligation;
  Budget *budget;
  GPtrArray *proposals;
} Proposer;

static Proposal *proposal_new(const Proposer *proposer, Remedy remedy) {
  const Proposal proposal = {remedy, arena_array(proposer->arena, sizeof(Edit)), arena_list(proposer->arena)};
  return arena_copy(proposer->arena, &proposal, sizeof proposal);
}

static void add_edit(Proposal *proposal, Edit edit, char *sentence) {
  g_array_append_val(proposal->edits, edit);
  g_ptr_array_add(proposal->sentences, sentence);
}

static void offer(const Proposer *proposer, Proposal *proposal) {
  if (proposal->edits->len) g_ptr_array_add(proposer->proposals, proposal);
}

static bool is_word(const Type *type) { return type->kind == TYPE_INTEGER && type->size <= sizeof(uint64_t); }
static bool is_possible(const Proposer *proposer, const Path *path, Term goal) {
  const Model *model;
  return solver_may_hold(proposer->session->solver, path, goal, &model) != ANSWER_NO;
}

static const char *if_short(const Proposer *proposer, char *text) {
  return text && strlen(arena_adopt(proposer->arena, text, g_free)) <= LONGEST_CLAUSE ? text : NULL;
}

static void propose_assumption(const Proposer *proposer, const char *predicate) {
  const System *system = proposer->obligation->system;
  Proposal *proposal = proposal_new(proposer, REMEDY_ASSUME);
  if (predicate)
    add_edit(proposal, yaml_prepend(proposer->arena, system->node, "assumptions", predicate),
             arena_printf(proposer->arena, "let %s take only inputs with %s", system->name, predicate));
  offer(proposer, proposal);
}

/* The range of one input, around its least good value, on which nothing fails whatever the others are. */
static const char *safe_range(const Proposer *proposer, const Parameter *input, const Path *good,
                              const Path *bad) {
  Session *session = proposer->session;
  Terms *terms = session->terms;
  const bool is_signed = input->type->is_signed;
  const Term seed =
      term_constant(terms, type_width(input->type), extremes_on(session, good, input->value, false).least);
  if (is_possible(proposer, bad, term_equal(terms, input->value, seed))) return NULL;
  const Term below = term_binary(terms, is_signed ? OP_SLT : OP_ULT, input->value, seed),
             above = term_not(terms, below);
  Interval range = extremes_on(session, NULL, input->value, is_signed);
  if (is_possible(proposer, bad, below))
    range.least =
        extremes_on(session, path_and(session->solver, bad, below), input->value, is_signed).most + 1;
  if (is_possible(proposer, bad, above))
    range.most =
        extremes_on(session, path_and(session->solver, bad, above), input->value, is_signed).least - 1;
  const uint64_t mask = word_mask(type_width(input->type));
  return range_text(session, input->name, input->type, (Interval){range.least & mask, range.most & mask});
}

/* Carries the goal upstream, through the binaries, to the system's inputs. */
static void propose_assumptions(const Proposer *proposer) {
  Session *session = proposer->session;
  System *system = proposer->obligation->system;
  const Signal goal =
      circuit_signal(circuit_new(session, system, proposer->budget), 0, proposer->obligation->goal);
  const Path *works = path_and(session->solver, path_and(session->solver, NULL, system->assumed), goal.works);
  const Term fails = term_not(session->terms, goal.value);
  if (!is_possible(proposer, works, goal.value) || !is_possible(proposer, works, fails)) return;
  for (size_t i = 0; i < system->inputs->len; i++) {
    const Parameter *input = port_at(system->inputs, i);
    if (is_word(input->type) && term_depends_on(session->terms, goal.value, input->value))
      propose_assumption(proposer, safe_range(proposer, input, path_and(session->solver, works, goal.value),
                                              path_and(session->solver, works, fails)));
  }
  propose_assumption(proposer,
                     if_short(proposer, print_predicate(session->terms, system->input_scope, goal.value)));
}

/* Turns a float's bits into a number of the same order. */
static Term float_rank(Terms *terms, Term bits) {
  const uint64_t sign = (uint64_t)1 << (term_width(terms, bits) - 1);
  return term_ite(terms, term_with(terms, OP_SLT, bits, 0), term_not(terms, bits),
                  term_with(terms, OP_XOR, bits, sign));
}

static const char *float_range(const Proposer *proposer, const Parameter *output, const Path *real) {
  const unsigned width = type_width(output->type);
  const Interval ranks =
      extremes_on(proposer->session, real, float_rank(proposer->session->terms, output->value), false);
  const uint64_t sign = (uint64_t)1 << (width - 1), ends[] = {ranks.least, ranks.most};
  const char *texts[G_N_ELEMENTS(ends)];
  for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
    texts[i] = bound_text(proposer->arena, proposer->session->terms, output->type,
                          ends[i] & sign ? ends[i] ^ sign : ~ends[i]);
  const char *text = arena_printf(proposer->arena, "%s <= \\result <= %s", texts[0], texts[1]);
  return strstr(text, "NAN") || strstr(text, "INFINITY") ? NULL : text;
}

/* The range of the result, for the ranges that the arguments really have. */
static const char *range_promise(const Proposer *proposer, Component *component, const Path *real) {
  Session *session = proposer->session;
  const Parameter *output = port_at(component->outputs, 0);
  if (output->type->kind == TYPE_FLOAT && output->type->size <= sizeof(double))
    return float_range(proposer, output,
                       path_and(session->solver, NULL, real_relation(session, component, proposer->budget)));
  if (!is_word(output->type)) return NULL;
  g_autoptr(GString) premise = g_string_new("");
  const Path *boxed = path_and(session->solver, NULL, real_relation(session, component, proposer->budget));
  const Interval anywhere = extremes_on(session, boxed, output->value, output->type->is_signed),
                 here = extremes_on(session, real, output->value, output->type->is_signed);
  for (size_t i = 0;
       i < component->parameter_count && (anywhere.least != here.least || anywhere.most != here.most); i++) {
    const Parameter *parameter = &component->parameters[i];
    const char *range =
        is_word(parameter->type)
            ? range_text(session, parameter->name, parameter->type,
                         extremes_on(session, real, component->arguments[i], parameter->type->is_signed))
            : NULL;
    if (range) g_string_append_printf(premise, "%s%s", premise->len ? " && " : "", range);
  }
  const char *range = range_text(session, "\\result", output->type, here);
  return range && premise->len ? arena_printf(proposer->arena, "%s ==> %s", premise->str, range) : range;
}

static const char *exact_promise(const Proposer *proposer, Component *component,
                                 const Path *real G_GNUC_UNUSED) {
  const Behaviour *behaviour = behaviour_of(proposer->session, component, proposer->budget);
  const Contract *contract = behaviour->call->function.contract;
  Terms *terms = proposer->session->terms;
  return if_short(
      proposer, print_postcondition(terms, contract, term_equal(terms, contract->result, behaviour->result)));
}

static Term promise_of(const Proposer *proposer, const Component *component, const char *text) {
  const Part *part = component->part;
  const Contract *contract =
      contract_file_lower_only(part->unit->file, part->contract->function,
                               arena_printf(proposer->arena, "ensures %s;", text), "proposal", NULL);
  if (!contract || contract->unsupported) return term_truth(proposer->session->terms, true);
  Renamer *renamer = renamer_new(proposer->arena, proposer->session->terms);
  for (size_t i = 0; i < component->parameter_count; i++)
    renamer_set(renamer, contract->parameters[i].value, component->arguments[i]);
  renamer_set(renamer, contract->result, component->result);
  return renamer_apply(renamer, contract->ensures->holds);
}

typedef struct {
  const Component *component;
  const char *text;
  Term holds;
} Addition;

static bool additions_suffice(const Proposer *proposer, const Path *path, const GArray *additions,
                              size_t except) {
  for (size_t i = 0; i < additions->len; i++)
    if (i != except)
      path = path_and(proposer->session->solver, path, g_array_index(additions, Addition, i).holds);
  return solver_may_hold(proposer->session->solver, path,
                         term_not(proposer->session->terms, proposer->obligation->goal), NULL) == ANSWER_NO;
}

/* Gives every binary upstream a further promise, and then takes back those that the goal does not need. */
static void propose_promises(const Proposer *proposer,
                             const char *(*promise)(const Proposer *, Component *, const Path *)) {
  Session *session = proposer->session;
  const System *system = proposer->obligation->system;
  g_autoptr(GPtrArray) cone = cone_of(session->terms, system, proposer->obligation->goal);
  const Path *known = with_promises(session->solver, path_and(session->solver, NULL, system->assumed), cone),
             *real = known;
  GPtrArray *binaries = arena_list(proposer->arena);
  for (size_t i = 0; i < cone->len && binaries->len < MOST_STRENGTHENED; i++) {
    Component *component = cone->pdata[i];
    const Term relation = real_relation(session, component, proposer->budget);
    if (relation.id) real = path_and(session->solver, real, relation);
    if (relation.id && !component->part->is_discovered) g_ptr_array_add(binaries, component);
  }
  GArray *additions = arena_array(proposer->arena, sizeof(Addition));
  for (size_t i = 0; i < binaries->len; i++) {
    const char *text = promise(proposer, binaries->pdata[i], real);
    if (text)
      g_array_append_vals(
          additions, (&(Addition){binaries->pdata[i], text, promise_of(proposer, binaries->pdata[i], text)}),
          1);
  }
  if (!system->has_delay && !additions_suffice(proposer, known, additions, SIZE_MAX)) return;
  for (size_t i = additions->len; i--;)
    if (additions_suffice(proposer, known, additions, i)) g_array_remove_index(additions, i);
  Proposal *proposal = proposal_new(proposer, REMEDY_STRENGTHEN);
  for (const Addition *addition = (const Addition *)additions->data;
       addition < (const Addition *)additions->data + additions->len; addition++)
    add_edit(proposal, yaml_prepend(proposer->arena, addition->component->node, "ensures", addition->text),
             arena_printf(proposer->arena, "add to the contract of %s what its binary does ensure: %s",
                          addition->component->name, addition->text));
  offer(proposer, proposal);
}

/* A subsystem may keep more than it says, if its own parts show it. */
static void propose_guarantees(const Proposer *proposer) {
  Session *session = proposer->session;
  const System *system = proposer->obligation->system;
  g_autoptr(GPtrArray) cone = cone_of(session->terms, system, proposer->obligation->goal);
  for (size_t i = 0; i < MIN(cone->len, MOST_STRENGTHENED); i++) {
    System *subsystem = ((const Component *)cone->pdata[i])->subsystem;
    Proposal *proposal = proposal_new(proposer, REMEDY_STRENGTHEN);
    for (size_t j = 0; subsystem && j < subsystem->outputs->len && !proposal->edits->len; j++) {
      const Parameter *output = port_at(subsystem->outputs, j);
      if (!is_word(output->type) ||
          !term_depends_on(session->terms, proposer->obligation->goal,
                           port_at(((const Component *)cone->pdata[i])->outputs, j)->value))
        continue;
      Circuit *circuit = circuit_new(session, subsystem, proposer->budget);
      const Signal real = circuit_signal(circuit, 0, output->value);
      if (circuit_remembers(circuit)) continue;
      const Path *path =
          path_and(session->solver, path_and(session->solver, NULL, subsystem->assumed), real.works);
      const char *range = range_text(session, output->name, output->type,
                                     extremes_on(session, path, real.value, output->type->is_signed));
      if (range)
        add_edit(proposal, yaml_prepend(proposer->arena, subsystem->node, "guarantees", range),
                 arena_printf(proposer->arena, "let %s guarantee %s", subsystem->name, range));
    }
    offer(proposer, proposal);
  }
}

/* Holds each argument to the range that the precondition leaves it. */
static void propose_clamps(const Proposer *proposer) {
  Session *session = proposer->session;
  const Component *component = proposer->obligation->component;
  const System *system = proposer->obligation->system;
  g_autoptr(GPtrArray) cone = cone_of(session->terms, system, proposer->obligation->goal);
  const Path *admitted = path_and(session->solver, NULL, proposer->obligation->goal),
             *known = with_promises(session->solver, path_and(session->solver, NULL, system->assumed), cone);
  Proposal *proposal = proposal_new(proposer, REMEDY_CLAMP);
  for (size_t i = 0; i < component->parameter_count; i++) {
    const Parameter *parameter = &component->parameters[i];
    if (!is_word(parameter->type)) continue;
    const Interval all = extremes_on(session, known, component->arguments[i], parameter->type->is_signed),
                   allowed =
                       extremes_on(session, admitted, component->arguments[i], parameter->type->is_signed);
    const Yaml *wire = yaml_get(yaml_get(component->node, "with"), parameter->name);
    const char *clamped = wire->text;
    const uint64_t bias = (uint64_t)parameter->type->is_signed << (type_width(parameter->type) - 1);
    if ((allowed.most ^ bias) < (all.most ^ bias))
      clamped = arena_printf(proposer->arena, "\\min(%s, %s)", clamped,
                             bound_text(session->arena, session->terms, parameter->type, allowed.most));
    if ((allowed.least ^ bias) > (all.least ^ bias))
      clamped = arena_printf(proposer->arena, "\\max(%s, %s)", clamped,
                             bound_text(session->arena, session->terms, parameter->type, allowed.least));
    if (clamped != wire->text)
      add_edit(proposal, yaml_replace(proposer->arena, wire, clamped),
               arena_printf(proposer->arena, "put an adaptor before %s that passes %s as %s", component->name,
                            clamped, parameter->name));
  }
  offer(proposer, proposal);
}

/* The checker's adaptor is a C function that returns an expression around one call. */
static const char *adaptor_expression(Arena *arena, const char *code, const Contract *contract) {
  g_autofree char *call = g_strdup_printf("\\b%s\\([^()]*\\)", contract->function);
  g_autoptr(GRegex) calls = g_regex_new(call, 0, 0, NULL),
                    body = g_regex_new("\\{\\s*return (.*);\\s*\\}", 0, 0, NULL);
  g_auto(GStrv) pieces = g_regex_split(body, code, 0);
  return g_strv_length(pieces) < 2
             ? NULL
             : arena_adopt(arena, g_regex_replace_literal(calls, pieces[1], -1, 0, "\\result", 0, NULL),
                           g_free);
}

static void propose_fits(const Proposer *proposer) {
  const Component *component = proposer->obligation->component;
  const json_t *advice = json_object_get(component->part->result, "recommendations");
  for (size_t i = 0; i < json_array_size(advice); i++) {
    const char *precondition = result_string(json_array_get(advice, i), "requires"),
               *code = result_string(json_array_get(advice, i), "adaptor");
    const char *adaptor = code ? adaptor_expression(proposer->arena, code, component->part->contract) : NULL;
    if (code && !adaptor) continue;
    Proposal *proposal = proposal_new(proposer, adaptor ? REMEDY_ADAPT : REMEDY_ASSUME);
    if (precondition && !g_str_equal(precondition, "\\true"))
      add_edit(proposal, yaml_prepend(proposer->arena, component->node, "requires", precondition),
               arena_printf(proposer->arena, "let %s require %s", component->name, precondition));
    if (adaptor)
      add_edit(proposal, yaml_set(proposer->arena, component->node, "adaptor", adaptor),
               arena_printf(proposer->arena, "put the adaptor %s after %s", adaptor, component->name));
    offer(proposer, proposal);
  }
}

GPtrArray *propose(Session *session, const Obligation *obligation, Budget *budget) {
  const Proposer proposer = {session, session->arena, obligation, budget, arena_list(session->arena)};
  solver_set_budget(session->solver, budget);
  if (obligation->kind == OBLIGATION_CONTRACT) propose_fits(&proposer);
  if (obligation->is_open) {
    propose_promises(&proposer, range_promise);
    propose_promises(&proposer, exact_promise);
    propose_guarantees(&proposer);
    propose_assumptions(&proposer);
    if (obligation->component) propose_clamps(&proposer);
  }
  solver_set_budget(session->solver, NULL);
  return proposer.proposals;
}
