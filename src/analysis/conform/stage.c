/* Steps the two automata, and offers the environment's moves. */
#include "analysis/conform/stage_private.h"
#include "base/containers.h"

/* The ghost cell holds the assumption's state, and above it the property's. */
enum { STATE_BITS = 16, REFUSED = 0xffff };

typedef struct {
  const Method *method;
  Trigger trigger;
} Echo;

static Term advance(Terms *terms, const Rule *rule, Term state, Label label) {
  if (!alphabet_has(rule->lts->alphabet, label)) return state;
  uint64_t known;
  if (term_is_constant(terms, state, &known))
    return term_constant(terms, STATE_BITS, MIN(lts_step(rule->lts, known, label), REFUSED));
  g_autofree uint64_t *targets = g_new(uint64_t, rule->lts->states);
  for (LtsState source = 0; source < rule->lts->states; source++)
    targets[source] = MIN(lts_step(rule->lts, source, label), REFUSED);
  return term_table(terms, targets, rule->lts->states, STATE_BITS, state);
}

typedef struct {
  Term by_assumption, by_property;
} Refusals;

/* Performs the action where the guard holds. The caller must end the state where it is refused. */
static Refusals perform(const Stage *stage, State *state, Term guard, Label label, bool is_asked) {
  const Component *component = stage->component;
  Terms *terms = component->terms;
  Value ghost;
  memory_load(state->machine->memory, component->ghost, CELL_BYTES, &ghost);
  const Term before = value_term(terms, ghost, 2 * STATE_BITS),
             source = term_extract(terms, before, 0, STATE_BITS);
  const Term assumed = advance(terms, &stage->assumption, source, label);
  const Term promised =
      advance(terms, &stage->property, term_extract(terms, before, STATE_BITS, STATE_BITS), label);
  memory_store(state->machine->memory, component->ghost, CELL_BYTES,
               value_of(terms, term_ite(terms, guard, term_concat(terms, promised, assumed), before)));
  const Event event = {label, term_and(terms, guard, path_since(component->solver, state->path, NULL)),
                       source, is_asked};
  g_array_append_val(stage->events, event);
  return (Refusals){term_and(terms, guard, term_with(terms, OP_EQ, assumed, REFUSED)),
                    term_and(terms, guard, term_with(terms, OP_EQ, promised, REFUSED))};
}

static const char *phrase(const Stage *stage, const Rule *rule, Label label) {
  if (!rule->name) return NULL;
  g_autofree char *text =
      g_strdup_printf("breaks %s with %s", rule->name, labels_name(stage->protocol->labels, label));
  return g_intern_string(text);
}

bool stage_emit(const Stage *stage, Search *search, State *state, Term guard, Label label) {
  guard = search_settle(search, guard);
  if (!search_may_hold(search, state, guard)) return true;
  const Refusals refusals = perform(stage, state, guard, label, false);
  return search_end_if(search, state, refusals.by_property, FATE_FAULTED,
                       phrase(stage, &stage->property, label)) &&
         search_end_if(search, state, refusals.by_assumption, FATE_FAULTED,
                       phrase(stage, &stage->assumption, label));
}

Term trigger_holds(const Component *component, const Trigger *trigger, const State *state,
                   const Term *arguments) {
  const Term recalled = component_meets_recall(component, state, &trigger->action->recall, arguments);
  const Contract *guard = trigger->guard;
  return guard ? term_and(component->terms, recalled,
                          component_interpret(component, &(Frame){guard, arguments, state, NULL},
                                              guard->requires->holds))
               : recalled;
}

static void ask(const Stage *stage, State *state, Term guard, Label label, Offer *offer) {
  Terms *terms = stage->component->terms;
  guard = term_and(terms, guard, term_not(terms, offer->is_wrong));
  if (term_is_false(terms, guard)) return;
  const Refusals refusals = perform(stage, state, guard, label, true);
  offer->is_made = term_and(terms, offer->is_made, term_not(terms, refusals.by_assumption));
  offer->is_wrong = term_or(terms, offer->is_wrong, refusals.by_property);
  if (!term_is_false(terms, refusals.by_property)) offer->what = phrase(stage, &stage->property, label);
}

static Offer begin_move(void *context, State *state, const ComponentMove *move, const Term *arguments,
                        const Model *model) {
  const Stage *stage = context;
  Terms *terms = stage->component->terms;
  const Label label = GPOINTER_TO_UINT(g_hash_table_lookup(stage->acts, GUINT_TO_POINTER(move->label)));
  g_array_set_size(stage->events, 0);
  Offer offer = {term_truth(terms, true), term_truth(terms, false), NULL};
  ask(stage, state, term_truth(terms, label != LABEL_TAU), label, &offer);
  for (size_t i = 0; i < stage->echoes->len; i++) {
    const Echo *echo = &g_array_index(stage->echoes, Echo, i);
    if (echo->method != move->method) continue;
    const Term guard = trigger_holds(stage->component, &echo->trigger, state, arguments);
    ask(stage, state, model ? model_evaluate(model, guard) : guard, echo->trigger.action->label, &offer);
  }
  return offer;
}

static StandInEnd end_quietly(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Search *search,
                              G_GNUC_UNUSED State *state) {
  return STAND_IN_ENDED;
}

static StandInEnd decline(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Search *search,
                          G_GNUC_UNUSED State *state) {
  return STAND_IN_DECLINED;
}

/* A whole program is free to end, but what it does on the way out still counts. */
static void allow_exit(Component *component) {
  Symbol leaving, left;
  if (!component_method(component, "main") ||
      !process_symbol(component->subject->process, "exit", &leaving) ||
      !process_symbol(component->subject->process, "_exit", &left))
    return;
  world_stand_in(component->world, leaving.address, (StandIn){decline, NULL});
  world_stand_in(component->world, left.address, (StandIn){end_quietly, NULL});
  component_add_method(component, "exit", NULL);
}

void stage_give_up(const Stage *stage, const char *reason) {
  stage->component->shortfall = reason;
  stage->component->is_stuck = true;
}

const Contract *stage_guard(const Stage *stage, const Action *action, GError **error) {
  const Component *component = stage->component;
  const Contract *guard = action_guard(stage->protocol, action, component->subject->contracts, error);
  const Method *method = component_method(component, action->name);
  const Term doubt = guard ? guard->requires->doubt : NO_TERM;
  if (doubt.id &&
      solver_may_hold(component->solver, NULL,
                      method ? term_and(component->terms, doubt, method->domain) : doubt, NULL) != ANSWER_NO)
    stage_give_up(stage,
                  arena_printf(component->arena, "the guard of the action %s can meet %s",
                               labels_name(component->labels, action->label), guard->requires->doubt_cause));
  return guard;
}

Stage *stage_new(Component *component, const Protocol *protocol, Rule assumption, Rule property) {
  Arena *arena = component->arena;
  Stage *stage = ARENA_NEW(arena, Stage, 1);
  *stage = (Stage){component,
                   protocol,
                   assumption,
                   property,
                   .events = arena_array(arena, sizeof(Event)),
                   .watches = arena_array(arena, sizeof(Watch)),
                   .echoes = arena_array(arena, sizeof(Echo)),
                   .acts = arena_pointer_table(arena),
                   .moves = arena_adopt(arena, alphabet_new(), (GDestroyNotify)alphabet_free)};
  allow_exit(component);
  FOR_EACH_ACTION (action, protocol)
    if (!component_keep(component, &action->recall))
      stage_give_up(stage, "the guards recall more values than we keep");
  component->overseer = (Overseer){begin_move, stage};
  memory_store(component->snapshot->machine->memory, component->ghost, CELL_BYTES,
               value_word(property.lts->initial << STATE_BITS | assumption.lts->initial));
  return stage;
}

static void add_move(Stage *stage, Label action, Method *method, Term guard, Recall recall) {
  Labels *labels = stage->component->labels;
  g_autofree char *name = g_strdup(action == LABEL_TAU ? method->name : labels_name(labels, action));
  const Label label = labels_add_internal(labels, name);
  component_add_move(stage->component, label, method, guard, recall);
  g_hash_table_insert(stage->acts, GUINT_TO_POINTER(label), GUINT_TO_POINTER(action));
  alphabet_add(stage->moves, label);
}

static bool can_be_called(const Component *component, const Method *method, Term guard) {
  return solver_may_hold(component->solver, NULL, term_and(component->terms, guard, method->domain), NULL) !=
         ANSWER_NO;
}

bool stage_offer(Stage *stage, const Action *action, GError **error) {
  Component *component = stage->component;
  Method *method = action->kind == ACTION_CALL ? component_method(component, action->name) : NULL;
  const Contract *contract = NULL;
  if (method && action->guard && !(contract = stage_guard(stage, action, error))) return false;
  if (method && !alphabet_has(stage->assumption.lts->alphabet, action->label)) {
    g_array_append_vals(stage->echoes, (&(Echo){method, {action, contract}}), 1);
    return true;
  }
  Term guard = term_truth(component->terms, true);
  if (contract) {
    guard = contract->requires->holds;
    if (!method_can_guard(component, method, guard))
      return error_at(error, action->place,
                      "the guard of the action %s may speak only of arguments that are not pointers",
                      labels_name(component->labels, action->label));
    if (!can_be_called(component, method, guard)) return true;
  }
  add_move(stage, action->label, method, guard, method ? action->recall : (Recall){0});
  return true;
}

void stage_offer_rest(Stage *stage) {
  const Component *component = stage->component;
  for (size_t i = 0; i < component->methods->len; i++) {
    Method *method = component->methods->pdata[i];
    bool is_assumed = false;
    FOR_EACH_ACTION (action, stage->protocol)
      is_assumed |= action->kind == ACTION_CALL && g_str_equal(action->name, method->name) &&
                    alphabet_has(stage->assumption.lts->alphabet, action->label);
    if (!is_assumed) add_move(stage, LABEL_TAU, method, term_truth(component->terms, true), (Recall){0});
  }
}

Lts *stage_driver(const Stage *stage) {
  enum { RUNNING, RETURNED, ENDED };
  g_auto(LtsBuilder) builder = {0};
  lts_add_state(&builder);
  FOR_EACH_LABEL (label, stage->moves) {
    const Method *method = component_move(stage->component, label)->method;
    const char *name = method && component_method(stage->component, "main") ? method->name : "";
    if (g_str_equal(name, "exit"))
      lts_add_edge(&builder, RETURNED, label, ENDED);
    else
      lts_add_edge(&builder, RUNNING, label, g_str_equal(name, "main") ? RETURNED : RUNNING);
  }
  return lts_build(&builder, RUNNING, NULL);
}
