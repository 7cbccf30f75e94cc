/* Two components, each checked alone and, where that leaves something out, the two linked together. */
#include "analysis/conform/conform_private.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"

static Subject *open_other(const Conforming *conforming, bool with_first, GError **error) {
  const Subject *first = conforming->first->subject;
  SubjectOptions options = first->options;
  g_autoptr(GStrvBuilder) links = g_strv_builder_new();
  if (options.links) g_strv_builder_addv(links, (const char **)options.links);
  if (with_first) g_strv_builder_add(links, first->path);
  options.links = arena_adopt(conforming->arena, g_strv_builder_end(links), (GDestroyNotify)g_strfreev);
  if (!with_first) options.setup = NULL;
  Subject *subject = subject_open(conforming->request->other, contract_file_paths(first->contracts)[0],
                                  first->terms, first->solver, &options, error);
  return subject ? arena_adopt(conforming->arena, subject, (GDestroyNotify)subject_free) : NULL;
}

/* The other is entered through what the header declares of it; failing that through `main`, or else all it
 * exports. */
static bool add_entries(Component *other, GError **error) {
  if (!component_add_methods(other, NULL, error)) return false;
  if (other->methods->len) return true;
  if (component_defines(other, "main")) return component_add_method(other, "main", error);
  g_autoptr(GArray) exported = process_list(other->subject->process, LIST_FUNCTIONS);
  for (size_t i = 0; i < exported->len; i++)
    if (!component_add_method(other, g_array_index(exported, Symbol, i).name, error)) return false;
  return true;
}

bool pair_open(Conforming *conforming, GError **error) {
  conforming->other = conform_open(conforming, open_other(conforming, false, error), error);
  return conforming->other && add_entries(conforming->other, error);
}

bool pair_crosses(const Conforming *conforming, const Action *action) {
  return conforming->other && (component_method(conforming->first, action->name) ||
                               component_method(conforming->other, action->name));
}

/* What one component uses of the other. */
typedef struct {
  bool calls;
  bool calls_back; /* it may hand over a function */
  bool shares;     /* more than numbers pass, or the callee was not checked for all of them */
} Coupling;

/* Without `functions`, pointers to anything count. What is incomplete, or nested too deep, may hold anything.
 */
static bool holds_pointer(const Type *type, bool functions, unsigned depth) {
  enum { DEEPEST = 4 };
  if (type->kind == TYPE_FUNCTION || depth > DEEPEST || (type->kind == TYPE_POINTER && !functions))
    return true;
  if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)
    return holds_pointer(type->target, functions, depth + 1);
  for (size_t i = 0; type_is_record(type) && i < type->count; i++)
    if (holds_pointer(type->fields[i].type, functions, depth + 1)) return true;
  return false;
}

static void add_call(Coupling *coupling, const Contract *contract) {
  coupling->calls = true;
  coupling->calls_back |= !contract || contract->type->is_variadic;
  coupling->shares |= !contract || contract->type->is_variadic || contract->requires_count ||
                      contract->ensures_count || holds_pointer(contract->type->target, false, 0);
  for (size_t i = 0; contract && i < contract->parameter_count; i++) {
    coupling->calls_back |= holds_pointer(contract->parameters[i].type, true, 0);
    coupling->shares |= holds_pointer(contract->parameters[i].type, false, 0);
  }
}

static bool lists(const GArray *symbols, const char *name) {
  for (size_t i = 0; i < symbols->len; i++)
    if (g_str_equal(g_array_index(symbols, Symbol, i).name, name)) return true;
  return false;
}

/* A program defines its own copy of each variable that it imports, so there the header must tell. */
static bool uses_variables(const Component *user, const Component *provider) {
  g_autoptr(GArray) provided = process_list(provider->subject->process, LIST_WRITABLE_GLOBALS),
                    imports = process_list(user->subject->process, LIST_IMPORTS),
                    copies = process_list(user->subject->process, LIST_WRITABLE_GLOBALS);
  size_t count;
  const Global *declared = contract_file_globals(provider->subject->contracts, &count);
  for (size_t i = 0; i < count; i++)
    if (lists(provided, declared[i].name) && lists(copies, declared[i].name)) return true;
  for (size_t i = 0; i < imports->len; i++)
    if (lists(provided, g_array_index(imports, Symbol, i).name)) return true;
  return false;
}

static Coupling coupling_of(const Component *user, const Component *provider) {
  Coupling coupling = {0};
  g_autoptr(GArray) imports = process_list(user->subject->process, LIST_IMPORTS);
  for (size_t i = 0; i < imports->len; i++) {
    const char *name = g_array_index(imports, Symbol, i).name;
    const Method *method = component_method(provider, name);
    if (component_defines(provider, name)) add_call(&coupling, method ? method->contract : NULL);
  }
  if (uses_variables(user, provider)) coupling.shares = coupling.calls_back = true;
  return coupling;
}

/* The assumption as the other sees it, without the steps that the first takes by itself. */
static Rule assumption_for_other(const Conforming *conforming) {
  const Rule *assumption = &conforming->protocol->assumption;
  g_autoptr(Alphabet) visible = alphabet_new();
  FOR_EACH_ACTION (action, conforming->protocol)
    if (component_takes_part(conforming->other, action) || !component_performs(conforming->first, action))
      alphabet_add(visible, action->label);
  g_autoptr(Lts) exposed = lts_expose(assumption->lts, visible);
  return (Rule){assumption->name,
                arena_adopt(conforming->arena, lts_minimise(exposed, EQUIVALENCE_TRACE, &(Effort){0}),
                            (GDestroyNotify)lts_unref)};
}

static bool are_opposite(const Recall *a, const Recall *b) {
  return b->earlier && recall_is_of(a, b->earlier->function) && a->source == b->source &&
         a->parameter == b->parameter && a->is_equal != b->is_equal;
}

static Term guard_term(const Conforming *conforming, const Action *action) {
  const Contract *guard =
      action->guard ? action_guard(conforming->protocol, action, conforming->first->subject->contracts, NULL)
                    : NULL;
  return guard ? guard->requires->holds : term_truth(conforming->first->terms, true);
}

static bool is_assumed(const Conforming *conforming, const Action *action) {
  return alphabet_has(conforming->protocol->assumption.lts->alphabet, action->label);
}

/* Whether one call can be this action of the assumption and another. Its caller then performs both, where its
 * callee was checked with a call for each. */
static bool shares_calls(const Conforming *conforming, const Action *action) {
  const Component *first = conforming->first;
  FOR_EACH_ACTION (other, conforming->protocol)
    if (other != action && other->kind == ACTION_CALL && g_str_equal(other->name, action->name) &&
        is_assumed(conforming, other) && !are_opposite(&action->recall, &other->recall) &&
        solver_may_hold(first->solver, NULL,
                        term_and(first->terms, guard_term(conforming, action), guard_term(conforming, other)),
                        NULL) != ANSWER_NO)
      return true;
  return false;
}

/* Checked alone, each takes the other's actions to fall between its own calls, and numbers to be all that
 * they exchange. This says if that may be false. */
static bool are_entangled(const Conforming *conforming) {
  const Coupling first = coupling_of(conforming->first, conforming->other),
                 other = coupling_of(conforming->other, conforming->first);
  bool entangled = (first.calls && other.calls) || first.shares || other.shares;
  FOR_EACH_ACTION (action, conforming->protocol) {
    const bool by_first = component_performs(conforming->first, action),
               by_other = component_performs(conforming->other, action);
    entangled |= (by_other && (by_first || first.calls)) ||
                 (by_first && other.calls && is_assumed(conforming, action));
    entangled |= pair_crosses(conforming, action) && is_assumed(conforming, action) &&
                 shares_calls(conforming, action);
  }
  return entangled;
}

static bool adopt_entries(Component *pair, const Component *part, const Component *caller, GError **error) {
  g_autoptr(GArray) imports = process_list(part->subject->process, LIST_IMPORTS);
  for (size_t i = 0; i < imports->len; i++) component_stand_in(pair, g_array_index(imports, Symbol, i).name);
  for (size_t i = 0; i < part->methods->len; i++) {
    const char *name = ((const Method *)part->methods->pdata[i])->name;
    if (!component_imports(caller, name) && !component_add_method(pair, name, error)) return false;
  }
  return true;
}

static Callee callee_of(const Conforming *conforming, Component *pair, const Action *action) {
  if (!pair_crosses(conforming, action)) return (Callee){0};
  const bool is_firsts = component_method(conforming->first, action->name);
  const Component *provider = is_firsts ? conforming->first : conforming->other,
                  *client = is_firsts ? conforming->other : conforming->first;
  Symbol called, calling;
  const bool is_apart =
      process_symbol(pair->subject->process, component_symbol(pair, action->name), &called) &&
      client->methods->len &&
      (process_function(pair->subject->process, ((const Method *)client->methods->pdata[0])->name, &calling,
                        NULL) ||
       process_symbol(pair->subject->process, ((const Method *)client->methods->pdata[0])->name, &calling)) &&
      !stage_same_file(pair->snapshot->machine, called.address, calling.address);
  return (Callee){true, is_apart && !coupling_of(provider, client).calls &&
                            !coupling_of(client, provider).calls_back};
}

static bool check_linked(const Conforming *conforming, json_t *results, GError **error) {
  const Protocol *protocol = conforming->protocol;
  Component *pair = conform_open(conforming, open_other(conforming, true, error), error);
  if (!pair || !adopt_entries(pair, conforming->first, conforming->other, error) ||
      !adopt_entries(pair, conforming->other, conforming->first, error) || !component_settle(pair, error))
    return false;
  Stage *stage = stage_new(pair, protocol, protocol->assumption, protocol->property);
  FOR_EACH_ACTION (action, protocol) {
    const bool is_own =
        component_performs(conforming->first, action) || component_performs(conforming->other, action);
    if (is_own ? !stage_watch(stage, action, callee_of(conforming, pair, action), error)
               : !stage_offer(stage, action, error))
      return false;
  }
  return conform_judge(conforming, stage, "the two linked together", 1, results, error);
}

static Verdict weakest(const json_t *results) {
  Verdict verdict = VERDICT_PROVED;
  for (size_t i = 0; i < json_array_size(results); i++)
    verdict = verdict_weakest(verdict, result_verdict(json_array_get(results, i)));
  return verdict;
}

/* Keeps the callee's code out of the caller's check, even where the loader finds it or a namesake. */
static void isolate(Component *caller, const Component *callee) {
  for (size_t i = 0; i < callee->methods->len; i++) {
    const char *name = ((const Method *)callee->methods->pdata[i])->name;
    if (component_imports(caller, name)) component_replace(caller, name);
  }
}

bool pair_check(const Conforming *conforming, json_t *results, GError **error) {
  const Protocol *protocol = conforming->protocol;
  g_auto(LtsBuilder) builder = {0};
  g_autoptr(Lts) anything = lts_build(&builder, lts_add_state(&builder), NULL);
  isolate(conforming->first, conforming->other);
  isolate(conforming->other, conforming->first);
  if (!conform_alone(conforming, conforming->first, protocol->assumption, protocol->property, 1.0 / 3,
                     results, error) ||
      !conform_alone(conforming, conforming->other, assumption_for_other(conforming), (Rule){NULL, anything},
                     1.0 / 2, results, error))
    return false;
  if (weakest(results) != VERDICT_VIOLATED && are_entangled(conforming) &&
      !check_linked(conforming, results, error))
    return false;
  g_autofree char *name =
      g_strdup_printf("%s with %s", conforming->first->subject->name, conforming->other->subject->name);
  json_array_insert_new(results, 0, result_new(name, weakest(results)));
  return true;
}
