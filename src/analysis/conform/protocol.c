#include "analysis/conform/protocol.h"
#include "automata/lts/minimise.h"
#include "automata/lts/transform.h"
#include "base/containers.h"
#include <string.h>

enum { MOST_RULE_STATES = 60000 };

static bool read_rule(Protocol *protocol, FspModel *model, const char *path, const char *name, Rule *rule,
                      GError **error) {
  if (!name) {
    g_auto(LtsBuilder) builder = {0};
    rule->lts = arena_adopt(protocol->arena, lts_build(&builder, lts_add_state(&builder), NULL),
                            (GDestroyNotify)lts_unref);
    return true;
  }
  Effort effort = {.memory = effort_default_memory()};
  g_autoptr(Lts) written = fsp_process(model, name, &effort, error);
  if (!written) return false;
  g_autoptr(Lts) minimal = lts_minimise(written, EQUIVALENCE_TRACE, &effort);
  if (!minimal || minimal->states > MOST_RULE_STATES)
    return error_set(error, "%s: %s has more than the limit of %d states", path, name, MOST_RULE_STATES);
  if (minimal->initial == STATE_ERROR)
    return error_set(error, "%s: %s is in ERROR from the start", path, name);
  *rule = (Rule){arena_string(protocol->arena, name),
                 arena_adopt(protocol->arena, lts_without_error(minimal), (GDestroyNotify)lts_unref)};
  return true;
}

static const char *first_integer(ContractFile *header, const char *function) {
  const Contract *contract = header ? contract_file_lower(header, function, NULL) : NULL;
  for (size_t i = 0; contract && i < contract->parameter_count; i++)
    if (type_is_integral(contract->parameters[i].type)) return contract->parameters[i].name;
  return NULL;
}

/* FUNCTION, FUNCTION[GUARD], FUNCTION.N, GLOBAL.read or GLOBAL.write. Anything else is kept whole, as a name.
 */
static void add_action(Protocol *protocol, ContractFile *header, Label label, Place place,
                       const char *meaning) {
  Arena *arena = protocol->arena;
  const int length = (int)strcspn(meaning, ".[");
  const char *rest = meaning + length;
  Action action = {label, ACTION_CALL, arena_printf(arena, "%.*s", length, meaning), NULL, place, {0}};
  if (g_str_equal(rest, ".read"))
    action.kind = ACTION_READ;
  else if (g_str_equal(rest, ".write"))
    action.kind = ACTION_WRITE;
  else if (*rest == '[' && g_str_has_suffix(rest, "]"))
    action.guard = arena_printf(arena, "%.*s", (int)strlen(rest) - 2, rest + 1);
  else if (*rest == '.' && g_ascii_string_to_signed(rest + 1, 10, INT64_MIN, INT64_MAX, NULL, NULL) &&
           first_integer(header, action.name))
    action.guard = arena_printf(arena, "%s == %s", first_integer(header, action.name), rest + 1);
  else
    action.name = arena_string(arena, meaning);
  if (action.guard)
    action.guard = arena_adopt(arena, recall_read(header, action.name, action.guard, &action.recall), g_free);
  g_array_append_val(protocol->actions, action);
}

static bool add_actions(Protocol *protocol, const FspModel *model, const ProtocolOptions *options,
                        ContractFile *header, GError **error) {
  g_autoptr(Alphabet) all = alphabet_copy(protocol->assumption.lts->alphabet), explained = alphabet_new();
  alphabet_add_all(all, protocol->property.lts->alphabet);
  Place *places = ARENA_NEW(protocol->arena, Place, labels_count(protocol->labels));
  FOR_EACH_LABEL (label, all) {
    places[label] = fsp_label_place(model, label);
    places[label].file =
        arena_string(protocol->arena, places[label].file ? places[label].file : options->path);
  }
  for (const char *const *given = options->meanings; *given; given++) {
    g_auto(GStrv) sides = g_strsplit(*given, "=", 2);
    if (g_strv_length(sides) != 2)
      return error_set(error, "--action %s: expected ACTION=MEANING, such as acquire=mutex_lock", *given);
    const Label label = labels_intern(protocol->labels, g_strstrip(sides[0]));
    if (!alphabet_has(all, label))
      return error_set(error, "--action %s: the processes of %s that are used have no action %s", *given,
                       options->path, sides[0]);
    add_action(protocol, header, label, places[label], g_strstrip(sides[1]));
    alphabet_add(explained, label);
  }
  alphabet_remove_all(all, explained);
  FOR_EACH_LABEL (label, all)
    add_action(protocol, header, label, places[label], labels_name(protocol->labels, label));
  return true;
}

static bool check_recalls(const Protocol *protocol, GError **error) {
  FOR_EACH_ACTION (action, protocol) {
    bool is_seen = !action->recall.earlier;
    FOR_EACH_ACTION (other, protocol) is_seen |= recall_is_of(&action->recall, other->name);
    if (!is_seen)
      return error_at(error, action->place, "the action %s recalls %s, for which no action stands",
                      labels_name(protocol->labels, action->label), action->recall.earlier->function);
  }
  return true;
}

Protocol *protocol_read(const ProtocolOptions *options, ContractFile *header, GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Protocol) protocol = ARENA_NEW(arena, Protocol, 1);
  *protocol = (Protocol){.arena = arena,
                         .labels = arena_adopt(arena, labels_new(), (GDestroyNotify)labels_free),
                         .actions = arena_array(arena, sizeof(Action))};
  g_autoptr(FspModel) model = fsp_read(options->path, protocol->labels, NULL, error);
  if (!model) return NULL;
  const char *assumption =
      options->assumption || options->property ? options->assumption : fsp_default_target(model);
  if (!read_rule(protocol, model, options->path, assumption, &protocol->assumption, error) ||
      !read_rule(protocol, model, options->path, options->property, &protocol->property, error) ||
      !add_actions(protocol, model, options, header, error) || !check_recalls(protocol, error))
    return NULL;
  if (!options->assumption && !options->property)
    protocol->assumption.name = arena_adopt(arena, g_path_get_basename(options->path), g_free);
  return g_steal_pointer(&protocol);
}

void protocol_free(Protocol *protocol) {
  if (protocol) arena_free(protocol->arena);
}

bool protocol_recalls_result(const Protocol *protocol, const char *function) {
  FOR_EACH_ACTION (action, protocol)
    if (action_recalls_result(action, function)) return true;
  return false;
}

LtsState rule_step(const Rule *rule, LtsState state, Label label) {
  return alphabet_has(rule->lts->alphabet, label) ? lts_step(rule->lts, state, label) : state;
}

char *rule_offers(const Rule *rule, LtsState state, const Labels *labels) {
  GString *text = g_string_new(NULL);
  FOR_EACH_EDGE (edge, rule->lts, state)
    g_string_append_printf(text, "%s%s",
                           !text->len                                                   ? ""
                           : edge + 1 == rule->lts->edges + rule->lts->first[state + 1] ? " or "
                                                                                        : ", ",
                           labels_name(labels, edge->label));
  return g_string_free(text->len ? text : g_string_append(text, "nothing"), false);
}

const Contract *action_guard(const Protocol *protocol, const Action *action, ContractFile *header,
                             GError **error) {
  const char *label = labels_name(protocol->labels, action->label);
  g_autofree char *clause = g_strdup_printf("requires %s;", action->guard);
  g_autoptr(GError) cause = NULL;
  const Contract *contract =
      header ? contract_file_lower_only(header, action->name, clause, "guard", &cause) : NULL;
  if (contract && !contract->unsupported && contract->requires_count == 1) return contract;
  error_at(error, action->place, "the guard of the action %s cannot be used: %s", label,
           cause                   ? cause->message
           : !contract             ? "name the header that declares its function"
           : contract->unsupported ? contract->unsupported
                                   : "expected one condition");
  return NULL;
}

bool action_refuse(const Protocol *protocol, const Action *action, ContractFile *header, GError **error) {
  const char *label = labels_name(protocol->labels, action->label);
  if (action->kind != ACTION_CALL)
    return error_at(error, action->place, "the action %s names no global: there is no symbol %s", label,
                    action->name);
  const char *const *declared = header ? contract_file_functions(header, false) : NULL;
  g_autofree char *suggestion =
      error_suggestion(action->name, declared, declared ? g_strv_length((char **)declared) : 0);
  if (!g_str_equal(label, action->name))
    return error_at(error, action->place, "the action %s names no function: there is no %s%s", label,
                    action->name, suggestion);
  return error_at(error, action->place, "the action %s names no function%s", label,
                  *suggestion ? suggestion : "; say which with --action");
}
