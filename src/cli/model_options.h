/* The options of the commands that work on automata. */
#pragma once
#include "automata/fsp/model.h"
#include "cli/command.h"

extern const Option option_constant, option_component, option_state_memory;

/* The model that the first operand names, with the constants that -D sets. */
FspModel *invocation_model(const Invocation *invocation, Labels *labels, GError **error);

/* What --memory allows, in bytes, or 0. */
size_t invocation_memory(const Invocation *invocation);
