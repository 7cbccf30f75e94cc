/* Runs a client program in the engine, and watches its calls. Calls made within a watched one are not the
 * client's. */
#include "analysis/conform/history_private.h"
#include "binary/linux/program.h"

enum { INSTRUCTIONS_AT_A_TIME = 10000000, INSTRUCTIONS_PER_UNIT = 100 };

typedef struct {
  History *history;
  Program *program;
  GHashTable *functions;   /* from an address to its name */
  uint64_t return_address; /* of the watched call in progress, or 0 */
  const char *callee;
} Client;

static void find_functions(Client *client) {
  Program *program = client->program;
  modules_scan(program->modules, program->kernel, program->machine);
  FOR_EACH_ACTION (action, client->history->referee->protocol)
    for (size_t i = 0; action->kind == ACTION_CALL && i < program->modules->len; i++) {
      const Module *module = program->modules->pdata[i];
      const ImageSymbol *symbol = image_find(module->image, action->name, NULL);
      if (symbol)
        g_hash_table_insert(client->functions, GSIZE_TO_POINTER(module->bias + symbol->value),
                            (char *)action->name);
    }
}

static bool check_found(const Client *client, GError **error) {
  const Referee *referee = client->history->referee;
  g_autoptr(GList) names = g_hash_table_get_values(client->functions);
  FOR_EACH_ACTION (action, referee->protocol) {
    if (action->kind != ACTION_CALL)
      return error_at(error, action->place, "--client watches calls, and not the global %s", action->name);
    if (action->guard && !action_guard(referee->protocol, action, referee->header, error)) return false;
    if (!referee->header && !g_list_find_custom(names, action->name, (GCompareFunc)g_strcmp0))
      return action_refuse(referee->protocol, action, NULL, error);
  }
  return names || error_set(error, "%s: none of the interface's functions is in it or its libraries",
                            result_string(client->history->result, "name"));
}

static void hook_functions(const Client *client, void (*change)(Executor *, uint64_t)) {
  GHashTableIter each;
  g_hash_table_iter_init(&each, client->functions);
  for (void *address; g_hash_table_iter_next(&each, &address, NULL);)
    change(client->program->executor, GPOINTER_TO_SIZE(address));
}

static char *show_call(const Referee *referee, const char *name, const uint64_t *arguments) {
  const Contract *contract = referee->header ? contract_file_lower(referee->header, name, NULL) : NULL;
  if (!contract) return g_strdup(name);
  GString *text = g_string_append_c(g_string_new(name), '(');
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const Type *type = contract->parameters[i].type;
    if (i) g_string_append(text, ", ");
    if (i == MACHINE_ARGUMENTS || type->size > sizeof *arguments ||
        (!type_is_integral(type) && type->kind != TYPE_POINTER)) {
      g_string_append(text, "...");
      break;
    }
    const uint64_t word = arguments[i] & word_mask(type_width(type));
    if (type->is_signed)
      g_string_append_printf(text, "%" G_GINT64_FORMAT, word_signed(word, type_width(type)));
    else
      g_string_append_printf(
          text, type->kind == TYPE_POINTER ? "%#" G_GINT64_MODIFIER "x" : "%" G_GUINT64_FORMAT, word);
  }
  return g_string_free(g_string_append_c(text, ')'), false);
}

/* How many of the first arguments lie in one register each. Those after a float or a wider value are shifted.
 */
static size_t count_plain_arguments(const Referee *referee, const Machine *machine, const char *name) {
  const Contract *contract = referee->header ? contract_file_lower(referee->header, name, NULL) : NULL;
  for (size_t i = 0; contract && i < MIN(contract->parameter_count, MACHINE_ARGUMENTS); i++) {
    const Type *type = contract->parameters[i].type;
    if (type_width(type) > machine_width(machine) || (!type_is_integral(type) && type->kind != TYPE_POINTER))
      return i;
  }
  return MACHINE_ARGUMENTS;
}

static Ruling enter_call(Client *client) {
  const Program *program = client->program;
  const Machine *machine = program->machine;
  g_autoptr(Machine) returned = machine_fork(machine);
  machine_return(returned, value_word(0));
  client->return_address = returned->pc;
  hook_functions(client, executor_unhook);
  executor_hook(program->executor, client->return_address);
  uint64_t arguments[MACHINE_ARGUMENTS];
  for (size_t i = 0; i < MACHINE_ARGUMENTS; i++) arguments[i] = machine_argument(machine, i).word;
  const char *name = g_hash_table_lookup(client->functions, GSIZE_TO_POINTER(machine->pc));
  client->callee = name;
  g_autofree char *text = show_call(client->history->referee, name, arguments),
                  *where = modules_describe(program->modules, machine, returned->pc);
  return history_add(client->history,
                     &(Sighting){name, arguments,
                                 count_plain_arguments(client->history->referee, machine, name), text, where,
                                 modules_source(program->modules, machine,
                                                machine_code_address(machine, returned->pc) - 1)});
}

static void leave_call(Client *client) {
  history_add_result(client->history, client->callee, machine_result(client->program->machine).word);
  executor_unhook(client->program->executor, client->return_address);
  client->return_address = 0;
  hook_functions(client, executor_hook);
}

static void settle(const Client *client, Verdict verdict, const char *reason) {
  result_set_verdict(client->history->result, verdict);
  json_object_set_new(client->history->result, "reason",
                      result_text("its %" G_GUINT64_FORMAT " calls were legal, in one run that %s",
                                  client->history->calls, reason));
}

static void watch(Client *client, Budget *budget) {
  Program *program = client->program;
  hook_functions(client, executor_hook);
  while (!budget_exhausted(budget)) {
    const uint64_t before = program->machine->instructions;
    const Outcome outcome =
        kernel_finish(program->kernel, program->executor, program->machine, NULL, INSTRUCTIONS_AT_A_TIME);
    budget_spend(budget, 1 + (program->machine->instructions - before) / INSTRUCTIONS_PER_UNIT);
    if (outcome.kind == OUTCOME_RUNNING) continue;
    if (outcome.kind != OUTCOME_STOPPED || outcome.stop.kind != STOP_HOOK) {
      g_autofree char *end = program_describe(program, &outcome);
      settle(client, outcome.kind == OUTCOME_EXITED ? VERDICT_BOUNDED : VERDICT_UNKNOWN, end);
      return;
    }
    if (client->return_address) {
      leave_call(client);
      continue;
    }
    const Ruling ruling = enter_call(client);
    if (ruling == SIGHTING_LACKS_ARGUMENTS)
      settle(client, VERDICT_UNKNOWN, "then met a guard on more than integer arguments");
    if (ruling != SIGHTING_ALLOWED) return;
  }
  settle(client, VERDICT_BOUNDED, "outlasts the budget");
}

json_t *history_check_client(const Referee *referee, const char *const *command, const char *sysroot,
                             Budget *budget, GError **error) {
  g_auto(History) history = {0};
  g_auto(GStrv) environment = g_get_environ();
  if (!history_start(&history, referee, command[0], error)) return NULL;
  g_autoptr(Program) program = program_start(command, (const char *const *)environment, referee->terms,
                                             &(KernelOptions){.sysroot = sysroot}, error);
  if (!program) return NULL;
  if (!program_run_to(program, kernel_entry(program->kernel), error)) {
    g_prefix_error(error, "%s: it ", command[0]);
    return NULL;
  }
  g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
  Client client = {&history, program, functions, 0, NULL};
  find_functions(&client);
  if (!check_found(&client, error)) return NULL;
  watch(&client, budget);
  return history_finish(&history);
}
