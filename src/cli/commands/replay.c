#include "analysis/explore/explore.h"
#include "cli/command.h"
#include "report/text_explore.h"

static bool run(Invocation *invocation, GError **error) {
  return !json_array_append_new(invocation->results, explore_replay(invocation->operands[0], error));
}

const Command command_replay = {
    .name = "replay",
    .operands = "FINDING",
    .summary = "Run an input that explore found again, and print the command that would run it natively",
    .example = "proviso replay found/crashes/crash-3f2a9c1e77b0",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const Option *const[]){NULL},
    .run = run,
    .write = text_replay,
};
