#include "cli/model_options.h"

const Option option_constant = {.name = "define",
                                .letter = 'D',
                                .kind = OPTION_TEXT,
                                .argument = "NAME=VALUE",
                                .help = "give a constant of the model another value"};
const Option option_component = {
    .name = "component",
    .kind = OPTION_TEXT,
    .argument = "NAME",
    .help = "a part that makes the assumption; the parts not named are its environment"};
const Option option_state_memory = {.name = "memory",
                                    .kind = OPTION_INTEGER,
                                    .argument = "MB",
                                    .least = 1,
                                    .most = 1e9,
                                    .help =
                                        "stop a search at this size (default: half of the machine's memory)"};

FspModel *invocation_model(const Invocation *invocation, Labels *labels, GError **error) {
  return fsp_read(invocation->operands[0], labels, option_list(invocation, &option_constant), error);
}

size_t invocation_memory(const Invocation *invocation) {
  return (size_t)option_integer(invocation, &option_state_memory) << 20;
}
