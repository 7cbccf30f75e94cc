#include "analysis/monitor/monitor.h"
#include "cli/protocol_options.h"
#include "report/text_interface.h"

static const Option output = {.name = "output",
                              .letter = 'o',
                              .kind = OPTION_OUTPUT,
                              .argument = "FILE.c",
                              .initial = "monitor.c",
                              .help = "where to write the monitor"};
static const Option interface = {.name = "interface",
                                 .kind = OPTION_TEXT,
                                 .argument = "MODEL",
                                 .help = "also check the order of calls against this FSP model"};
static const Option process = {.name = "process",
                               .kind = OPTION_TEXT,
                               .argument = "PROCESS",
                               .help = "which of the model's processes is the interface"};
static const Option preload = {.name = "preload",
                               .help = "write it for LD_PRELOAD, and not for the linker's --wrap"};

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Arena) arena = arena_new();
  const char *model = option_text(invocation, &interface);
  const Option *const dependents[] = {&process, &option_action, &option_object};
  for (size_t i = 0; i < G_N_ELEMENTS(dependents); i++)
    if (!model && option_given(invocation, dependents[i]))
      return error_set(error, "--%s needs --interface", dependents[i]->name);
  if (g_str_has_suffix(invocation->operands[0], ".smt2"))
    return error_set(error, "%s: a monitor needs a C header, for the function's name and types",
                     invocation->operands[0]);
  ContractFile *header = invocation_read_header(invocation, invocation->operands[0], terms, arena, error);
  if (!header) return false;
  g_autoptr(Protocol) protocol =
      model ? protocol_read(&(ProtocolOptions){model, option_text(invocation, &process), NULL,
                                               option_list(invocation, &option_action)},
                            header, error)
            : NULL;
  if (model && !protocol) return false;
  json_t *result = monitor_write(
      &(MonitorRequest){header, protocol, invocation->operands + 1, option_text(invocation, &option_object),
                        option_given(invocation, &preload), option_text(invocation, &output)},
      error);
  return result && !json_array_append_new(invocation->results, result);
}

const Command command_monitor = {.name = "monitor",
                                 .operands = "HEADER [FUNCTION...]",
                                 .summary = "Write C that checks contracts, or an interface, at run time",
                                 .example = "proviso monitor valve.h --interface valve.lts -o monitor.c",
                                 .least_operands = 1,
                                 .most_operands = SIZE_MAX,
                                 .options = (const Option *const[]){&output, &interface, &process,
                                                                    &option_action, &option_object, &preload,
                                                                    &option_include, &option_define, NULL},
                                 .run = run,
                                 .write = text_monitor};
