/* A suite as a C program. */
#include "analysis/conform/rule_source.h"
#include "analysis/conform/tests.h"

static const char INCLUDES[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>\n\n";

static const char PERFORM[] = "\n/* A test ends early if the environment may not take its next step. */\n"
                              "static inline void perform(int action, int by_environment) {\n"
                              "  assumption_state = assumption_table[assumption_state][action];\n"
                              "  property_state = property_table[property_state][action];\n"
                              "  if (assumption_state < 0 && by_environment) exit(0);\n"
                              "  if (assumption_state >= 0 && property_state >= 0) return;\n"
                              "  printf(\"%s breaks the %s\\n\", action_names[action], property_state < 0 ? "
                              "\"property\" : \"assumption\");\n"
                              "  exit(1);\n"
                              "}\n";

static const char MAIN[] = "\nint main(void) {\n"
                           "  int count = 0, failures = 0;\n"
                           "  for (; tests[count]; count++) {\n"
                           "    int status = 1;\n"
                           "    fflush(stdout);\n"
                           "    if (fork() == 0) {\n"
                           "      tests[count]();\n"
                           "      exit(0);\n"
                           "    }\n"
                           "    wait(&status);\n"
                           "    if (status) printf(\"test_%d failed\\n\", count + 1);\n"
                           "    failures += status != 0;\n"
                           "  }\n"
                           "  printf(\"%d tests, %d failed\\n\", count, failures);\n"
                           "  return failures != 0;\n"
                           "}\n";

static size_t column_of(const Protocol *protocol, const Action *action) {
  return action - (const Action *)protocol->actions->data;
}

static bool is_missing(const Component *component, const char *function) {
  Symbol symbol;
  Process *process = component->subject->process;
  return process_symbol(process, function, &symbol) &&
         process_missing_import(process, machine_code_address(process_machine(process), symbol.address));
}

/* The test sees its own calls, and those of the imports that it defines. */
static bool sees(const Stage *stage, const Rule *rule) {
  const Component *component = stage->component;
  FOR_EACH_ACTION (action, stage->protocol) {
    if (!alphabet_has(rule->lts->alphabet, action->label) || component_method(component, action->name))
      continue;
    if (action->kind != ACTION_CALL || component_defines(component, action->name)) return false;
    if (component_imports(component, action->name) &&
        (action->guard || action->recall.earlier || !is_missing(component, action->name)))
      return false;
  }
  return true;
}

static void add_rule(GString *source, const Stage *stage, const Rule *rule, const char *role) {
  g_autofree char *table = g_strconcat(role, "_table", NULL);
  if (sees(stage, rule))
    source_add_table(source, stage->protocol, rule, table);
  else
    g_string_append_printf(source,
                           "/* The %s has actions that this program cannot see, so it is not checked here. "
                           "*/\nstatic const int %s[1][%u] = {{0}};\n",
                           role, table, stage->protocol->actions->len);
  g_string_append_printf(source, "static int %s_state = %u;\n", role,
                         sees(stage, rule) ? rule->lts->initial : 0);
}

static void add_stub(GString *source, const Stage *stage, const char *name) {
  const Contract *contract = contract_file_lower(stage->component->subject->contracts, name, NULL);
  if (!g_regex_match_simple("^\\w+\\z", name, G_REGEX_RAW, 0)) return;
  g_autofree char *head =
      contract ? type_declare(contract->type, name) : g_strdup_printf("long %s(void)", name);
  g_string_append_printf(source, "\n%s {\n", head);
  for (size_t i = 0; contract && i < contract->parameter_count; i++)
    g_string_append_printf(source, "  (void)%s;\n", contract->parameters[i].name);
  FOR_EACH_ACTION (action, stage->protocol)
    if (!action->guard && !action->recall.earlier && g_str_equal(action->name, name))
      g_string_append_printf(source, "  perform(%zu, 0);\n", column_of(stage->protocol, action));
  if (!contract || contract->type->target->kind != TYPE_VOID)
    g_string_append_printf(source, "  return (%s){0};\n",
                           contract ? contract->type->target->spelling : "long");
  g_string_append(source, "}\n");
}

static void add_surroundings(GString *source, const Stage *stage) {
  const Component *component = stage->component;
  g_string_append(source, "static const char *const action_names[] = {");
  FOR_EACH_ACTION (action, stage->protocol)
    g_string_append_printf(source, "%s, ",
                           source_string(component->arena, labels_name(component->labels, action->label)));
  g_string_append(source, "0};\n");
  add_rule(source, stage, &stage->assumption, "assumption");
  add_rule(source, stage, &stage->property, "property");
  g_string_append(source, PERFORM);
  if (component->buffer_count)
    g_string_append_printf(source,
                           "\nstatic inline void *buffer(int index) {\n  static _Alignas(64) char "
                           "bytes[%u][%d];\n  return bytes[index];\n}\n",
                           component->buffer_count, BUFFER_BYTES);
  if (component->world->callbacks->len) g_string_append(source, "\nlong callback(void) { return 0; }\n");
  Value handle = {0};
  memory_load(component->snapshot->machine->memory, component->handle, component->world->width / 8, &handle);
  if (component->object)
    g_string_append_printf(source, handle.word ? "\n%s storage, *object = &storage;\n" : "\n%s *object;\n",
                           component->object->spelling);
  g_autoptr(GArray) missing = process_list(component->subject->process, LIST_MISSING_IMPORTS);
  for (size_t i = 0; i < missing->len; i++) add_stub(source, stage, g_array_index(missing, Symbol, i).name);
}

static void add_test(GString *source, const Stage *stage, const Scenario *scenario, size_t number) {
  g_string_append_printf(source, "\nstatic void test_%zu(void) {\n%s", number,
                         stage->component->subject->setup ? "  setup();\n" : "");
  for (const Act *act = scenario->acts; act < scenario->acts + scenario->count; act++) {
    for (size_t i = 0; i < act->asked_count; i++)
      FOR_EACH_ACTION (action, stage->protocol) {
        if (action->label != act->actions[i]) continue;
        g_string_append_printf(source, "  perform(%zu, 1);\n", column_of(stage->protocol, action));
        break;
      }
    g_autofree char *call = act->move->method ? act_to_c(act) : NULL;
    if (call) g_string_append_printf(source, "  %s;\n", call);
  }
  g_string_append(source, "}\n");
}

char *suite_to_c(const Stage *stage, const Suite *suite, GError **error) {
  const Subject *subject = stage->component->subject;
  g_autoptr(GString) source = g_string_new("/* Written by proviso conform: calls that cover an assumption's "
                                           "transitions. Link it with the component. */\n");
  if (!source_add_include(source, contract_file_paths(subject->contracts)[0], error)) return NULL;
  if (subject->setup && !source_add_include(source, subject->options.setup, error)) return NULL;
  g_string_append(source, INCLUDES);
  add_surroundings(source, stage);
  for (size_t i = 0; i < suite->scenarios->len; i++)
    add_test(source, stage, suite->scenarios->pdata[i], i + 1);
  g_string_append(source, "\nstatic void (*const tests[])(void) = {");
  for (size_t i = 0; i < suite->scenarios->len; i++) g_string_append_printf(source, "test_%zu, ", i + 1);
  g_string_append(g_string_append(source, "0};\n"), MAIN);
  return g_string_free(g_steal_pointer(&source), false);
}
