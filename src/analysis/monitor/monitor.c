#include "analysis/conform/rule_source.h"
#include "analysis/interface/object.h"
#include "analysis/monitor/monitor_private.h"
#include "analysis/monitor/runtime.h"
#include "base/file.h"

static const char *spell_place(const Monitor *monitor, Place place) {
  g_autofree char *file = g_path_get_basename(place.file);
  return arena_printf(monitor->arena, "%s:%u", file, place.line);
}

static void note_unchecked(const Monitor *monitor, const Contract *contract, Place place, const char *clause,
                           const char *reason, bool is_partial) {
  result_append(monitor->result, "unchecked",
                json_pack("{s:s, s:o, s:o, s:b, s:o, s:i}", "function", contract->function, "clause",
                          result_text("%s", clause), "reason", result_text("%s", reason), "partly",
                          is_partial, "file", result_text("%s", place.file), "line", (int)place.line));
}

static bool is_keyword(const ClauseSyntax *clause, const char *keyword) {
  return g_str_equal(clause->keyword, keyword);
}

static bool is_premise_of(const ClauseSyntax *clause, const char *behavior) {
  return is_keyword(clause, "assumes") && !g_strcmp0(clause->behavior, behavior);
}

/* Whose `assumes` a clause's behaviour has: its own declaration's, or else the latest earlier one's. */
static const Type *assuming_declaration(const GPtrArray *clauses, const ClauseSyntax *member) {
  const Type *found = NULL;
  bool is_earlier = true;
  for (size_t i = 0; i < clauses->len; i++) {
    const ClauseSyntax *clause = clauses->pdata[i];
    is_earlier &= clause != member;
    if (is_premise_of(clause, member->behavior) && (is_earlier || clause->prototype == member->prototype))
      found = clause->prototype;
  }
  return found;
}

/* A variable that says, before the call, whether a behaviour applies. NULL, with *obstacle, if it cannot be
 * known. */
static const char *add_behavior(Wrapper *wrapper, const GPtrArray *clauses, const ClauseSyntax *member,
                                const char **obstacle) {
  const Type *declaration = assuming_declaration(clauses, member);
  const char *count = arena_printf(wrapper->arena, "proviso_assumed_%u", ++wrapper->names);
  g_autoptr(GString) code = g_string_new(NULL);
  unsigned needed = 0;
  for (size_t i = 0; i < clauses->len && !*obstacle; i++) {
    const ClauseSyntax *clause = clauses->pdata[i];
    if (!is_premise_of(clause, member->behavior) || clause->prototype != declaration) continue;
    *obstacle =
        translate_test(wrapper,
                       &(Test){clause->items->pdata[0], clause->prototype, "proviso_is_admitted",
                               .expected = true, .then = arena_printf(wrapper->arena, "%s++;", count)},
                       code)
            .obstacle;
    needed++;
  }
  if (*obstacle || !needed) return NULL;
  g_string_append_printf(wrapper->before, "  int %s = 0;\n%s", count, code->str);
  return arena_printf(wrapper->arena, " && %s == %u", count, needed);
}

/* Nothing more is tested once a precondition has failed, since it may be what makes the rest safe to read. */
static void add_clause(Monitor *monitor, Wrapper *wrapper, const GPtrArray *clauses,
                       const ClauseSyntax *clause, GString *after) {
  Arena *arena = monitor->arena;
  const bool is_after = is_keyword(clause, "ensures"), is_frame = is_keyword(clause, "assigns");
  Translation translation = {.obstacle = is_after || is_frame || is_keyword(clause, "requires")
                                             ? NULL
                                             : "it is not about one state at the call or the return"};
  const char *applies =
      clause->behavior ? add_behavior(wrapper, clauses, clause, &translation.obstacle) : NULL;
  const char *report = arena_printf(
      arena, "proviso_violation(\"%s\", \"%s\", %s, %s)", wrapper->contract->function, clause->keyword,
      source_string(arena, clause->text), source_string(arena, spell_place(monitor, clause->place)));
  const Test test = {
      translation.obstacle || is_frame ? NULL : clause->items->pdata[0],
      clause->prototype,
      arena_printf(arena, "proviso_is_admitted%s", applies ? applies : ""),
      is_after,
      false,
      arena_printf(arena, is_after || is_frame ? "%s;" : "proviso_is_admitted = 0, %s;", report)};
  if (!translation.obstacle)
    translation = is_frame ? translate_assigns(wrapper, &test, clauses, clause->behavior, after)
                           : translate_test(wrapper, &test, is_after ? after : wrapper->before);
  monitor->checked += !translation.obstacle;
  if (translation.obstacle || translation.gap)
    note_unchecked(monitor, wrapper->contract, clause->place,
                   arena_printf(arena, "%s %s", clause->keyword, clause->text),
                   translation.obstacle ? translation.obstacle : translation.gap, !translation.obstacle);
}

static void add_clauses(Monitor *monitor, Wrapper *wrapper, GString *after) {
  const GPtrArray *clauses = contract_file_clauses(wrapper->header, wrapper->contract->function);
  for (size_t i = 0; i < clauses->len; i++)
    if (is_keyword(clauses->pdata[i], "requires"))
      add_clause(monitor, wrapper, clauses, clauses->pdata[i], after);
  for (size_t i = 0; i < clauses->len; i++) {
    const ClauseSyntax *clause = clauses->pdata[i];
    if (!is_keyword(clause, "requires") && !is_keyword(clause, "assumes") && !is_keyword(clause, "behavior"))
      add_clause(monitor, wrapper, clauses, clause, after);
  }
}

static const char *declare(const Monitor *monitor, const Type *type, const char *prefix, const char *name) {
  return arena_adopt(monitor->arena, type_declare(type, arena_printf(monitor->arena, "%s%s", prefix, name)),
                     g_free);
}

static void add_definition(const Monitor *monitor, const Contract *contract, const char *before,
                           const char *after) {
  GString *code = monitor->wrappers;
  const Type *type = contract->type;
  const bool preloads = monitor->request->preloads, has_result = type->target->kind != TYPE_VOID;
  if (preloads) {
    g_string_append_printf(
        code,
        "\n%s {\n  static %s;\n  if (!proviso_real) *(void **)&proviso_real = dlsym(RTLD_NEXT, \"%s\");\n",
        declare(monitor, type, "", arena_printf(monitor->arena, "(%s)", contract->function)),
        declare(monitor, type, "", "(*proviso_real)"), contract->symbol);
  } else {
    const char *head = declare(monitor, type, "__wrap_", contract->symbol);
    g_string_append_printf(code, "\n%s;\n%s;\n%s {\n", declare(monitor, type, "__real_", contract->symbol),
                           head, head);
    result_append(monitor->result, "link", result_text("-Wl,--wrap=%s", contract->symbol));
  }
  g_string_append_printf(
      code, "  __attribute__((unused)) int proviso_lost = 0, proviso_is_admitted = 1;\n%s  ", before);
  if (has_result) g_string_append_printf(code, "%s = ", declare(monitor, type->target, "", "proviso_result"));
  g_string_append_printf(code, "%s%s(", preloads ? "proviso_real" : "__real_",
                         preloads ? "" : contract->symbol);
  for (size_t i = 0; i < contract->parameter_count; i++)
    g_string_append_printf(code, "%s%s", i ? ", " : "", contract->parameters[i].name);
  g_string_append_printf(code, ");\n%s%s}\n", after, has_result ? "  return proviso_result;\n" : "");
  result_append(monitor->result, "functions", json_string(contract->function));
}

/* NULL, or why no wrapper can stand between the function and its callers. */
static const char *wrapping_obstacle(ContractFile *header, const Contract *contract) {
  if (contract->type->is_variadic) return "C cannot pass on a variable number of arguments";
  if (contract_file_defines(header, contract->function))
    return "the header defines it, so its calls pass no linker";
  return g_regex_match_simple("^\\w+\\z", contract->symbol, G_REGEX_RAW, 0) ? NULL
                                                                            : "its symbol is not a name in C";
}

static bool add_wrapper(Monitor *monitor, const char *function, bool with_contract, GError **error) {
  const MonitorRequest *request = monitor->request;
  const Contract *contract = contract_file_lower(request->header, function, error);
  if (!contract) return false;
  const Action *action = protocol_find_action(request->protocol, function);
  const char *reason = wrapping_obstacle(request->header, contract);
  if (reason) {
    note_unchecked(monitor, contract, contract->place, "all clauses", reason, false);
    return !action || error_at(error, action->place, "%s cannot be monitored: %s", function, reason);
  }
  g_autoptr(GString) before = g_string_new(NULL), after = g_string_new(NULL);
  Wrapper wrapper = {
      .arena = monitor->arena, .header = request->header, .contract = contract, .before = before};
  if (with_contract) add_clauses(monitor, &wrapper, after);
  if (action && !monitor_add_step(monitor, &wrapper, after, error)) return false;
  monitor->uses_errno |= wrapper.uses_errno;
  monitor->uses_reals |= wrapper.uses_reals;
  add_definition(monitor, contract, before->str, after->str);
  return true;
}

static bool add_wrappers(Monitor *monitor, GError **error) {
  const MonitorRequest *request = monitor->request;
  const char *const *functions =
      *request->functions ? request->functions : contract_file_functions(request->header, true);
  g_autoptr(GHashTable) wrapped = g_hash_table_new(g_str_hash, g_str_equal);
  for (const char *const *name = functions; *name; name++)
    if (g_hash_table_add(wrapped, (char *)*name) && !add_wrapper(monitor, *name, true, error)) return false;
  if (request->protocol)
    FOR_EACH_ACTION (action, request->protocol) {
      if (action->kind != ACTION_CALL)
        return error_at(error, action->place, "a monitor sees calls, and not the global %s", action->name);
      if (action->recall.earlier && monitor->object)
        return error_at(error, action->place, "a monitor cannot recall earlier calls for each %s",
                        monitor->object->spelling);
      if (!contract_file_clauses(request->header, action->name))
        return action_refuse(request->protocol, action, request->header, error);
      if (g_hash_table_add(wrapped, (char *)action->name) &&
          !add_wrapper(monitor, action->name, false, error))
        return false;
    }
  return g_hash_table_size(wrapped) ||
         error_set(error, "%s: no function has a contract, and there is no --interface",
                   contract_file_paths(request->header)[0]);
}

static bool write_source(const Monitor *monitor, GError **error) {
  const MonitorRequest *request = monitor->request;
  g_autoptr(GString) source = g_string_new("/* Written by proviso monitor. */\n");
  if (request->preloads)
    g_string_append(source, "#ifndef _GNU_SOURCE\n#define _GNU_SOURCE\n#endif\n#include <dlfcn.h>\n");
  if (!source_add_include(source, contract_file_paths(request->header)[0], error)) return false;
  g_string_append_printf(source,
                         "%s#include <stddef.h>\n#include <stdint.h>\n#if __STDC_HOSTED__\n#include "
                         "<stdio.h>\n#include <stdlib.h>\n#endif\n%s%s%s",
                         monitor->uses_errno ? "#include <errno.h>\n" : "", RUNTIME_HANDLER,
                         RUNTIME_ARITHMETIC, RUNTIME_MEMORY);
  if (monitor->uses_reals) g_string_append(source, RUNTIME_REALS);
  if (request->protocol && request->protocol->actions->len) monitor_add_automaton(monitor, source);
  return file_write(request->output, g_string_append(source, monitor->wrappers->str)->str, -1, error);
}

json_t *monitor_write(const MonitorRequest *request, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) wrappers = g_string_new(NULL);
  Monitor monitor = {.request = request,
                     .arena = arena,
                     .wrappers = wrappers,
                     .result = result_new(request->output, VERDICT_PROVED)};
  if (!object_find(request->header, request->object, NULL, &monitor.object, error) ||
      !add_wrappers(&monitor, error) || !write_source(&monitor, error)) {
    json_decref(monitor.result);
    return NULL;
  }
  json_object_set_new(monitor.result, "checked", json_integer((json_int_t)monitor.checked));
  if (request->protocol)
    json_object_set_new(monitor.result, "interface", result_text("%s", request->protocol->assumption.name));
  if (json_object_get(monitor.result, "unchecked")) {
    result_set_verdict(monitor.result, VERDICT_BOUNDED);
    json_object_set_new(monitor.result, "reason",
                        json_string("the monitor checks less than the contracts say"));
  }
  return monitor.result;
}
