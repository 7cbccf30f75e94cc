#include "analysis/refines/refines.h"
#include "cli/model_options.h"
#include "report/text_refines.h"

enum { LEARNING_SECONDS = 60 };

static const Option method = {.name = "method",
                              .kind = OPTION_CHOICE,
                              .argument = "auto|monolithic|agar|learn",
                              .initial = "auto",
                              .help = "how to check; learn stops after a minute unless it is given more"};

static bool run(Invocation *invocation, GError **error) {
  const RefinesMethod chosen = (RefinesMethod)option_integer(invocation, &method);
  Budget budget = invocation_budget(invocation, chosen == REFINES_LEARN ? LEARNING_SECONDS : 0);
  const RefinesOptions options = {invocation->operands[0], invocation->operands + 1, chosen,
                                  invocation_memory(invocation), &budget};
  json_t *result = refines_check(&options, error);
  return result && !json_array_append_new(invocation->results, result);
}

const Command command_refines = {
    .name = "refines",
    .operands = "SPEC.aut PART.aut...",
    .summary = "Check that a probabilistic specification simulates a product of parts",
    .example =
        "proviso refines examples/probabilistic/service.aut examples/probabilistic/{client,server}.aut",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){&method, &option_state_memory, NULL},
    .run = run,
    .write = text_refines,
    .first_is_overall = true};
