#include "analysis/assume/assume.h"
#include "cli/model_options.h"
#include "report/text_verify.h"

static const Option interface = {.name = "interface",
                                 .kind = OPTION_TEXT,
                                 .argument = "ACTIONS",
                                 .help = "the actions that the environment takes part in, as an FSP set"};
static const Option method = {.name = "method",
                              .kind = OPTION_CHOICE,
                              .argument = "direct|learn",
                              .initial = "direct",
                              .help = "determinise the component, or learn with L*"};
static const Option name = {.name = "name",
                            .kind = OPTION_TEXT,
                            .argument = "NAME",
                            .initial = "ASSUMPTION",
                            .help = "what the assumption's process is called"};
static const Option output = {.name = "output",
                              .letter = 'o',
                              .kind = OPTION_OUTPUT,
                              .argument = "FILE",
                              .help = "write it as .lts, .aut or .dot, or draw it as .svg, .png or .pdf"};

static bool run(Invocation *invocation, GError **error) {
  Budget budget = invocation_budget(invocation, 0);
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(FspModel) model = invocation_model(invocation, labels, error);
  const AssumeOptions options = {.target = invocation->operands[1],
                                 .components = option_list(invocation, &option_component),
                                 .interface = option_text(invocation, &interface),
                                 .learn = g_str_equal(option_text(invocation, &method), "learn"),
                                 .name = option_text(invocation, &name),
                                 .output = option_text(invocation, &output),
                                 .memory = invocation_memory(invocation),
                                 .budget = &budget};
  json_t *result = model ? assume_model(model, &options, error) : NULL;
  return result && !json_array_append_new(invocation->results, result);
}

const Command command_assume = {
    .name = "assume",
    .operands = "MODEL.lts [TARGET]",
    .summary = "Find the weakest assumption under which a component keeps its properties",
    .example = "proviso assume examples/models/order.lts SYSTEM --component INPUT -o assumption.lts",
    .least_operands = 1,
    .most_operands = 2,
    .options = (const Option *const[]){&option_component, &interface, &method, &name, &output,
                                       &option_constant, &option_state_memory, NULL},
    .run = run,
    .write = text_assume};
