#include "analysis/system/system.h"
#include "base/file.h"
#include "cli/subject_options.h"
#include "report/text_system.h"

static const Option no_recommend = {.name = "no-recommend",
                                    .help = "do not look for changes that would make the system hold"};
static const Option patch = {.name = "patch",
                             .kind = OPTION_OUTPUT,
                             .argument = "OUT.diff",
                             .help = "write the first recommendation here, for patch -p1"};
static const Option steps = {.name = "steps",
                             .kind = OPTION_INTEGER,
                             .argument = "N",
                             .initial = "64",
                             .least = 1,
                             .most = 1e4,
                             .help = "search this many steps of feedback for a violation"};
static const Option cache = {.name = "cache",
                             .kind = OPTION_TEXT,
                             .argument = "DIR",
                             .help = "keep the results of checks here, and not in the user's cache folder"};
static const Option no_cache = {.name = "no-cache", .help = "check every binary again, and keep nothing"};

static const char *first_diff(const json_t *results) {
  for (size_t i = 0; i < json_array_size(results); i++) {
    const char *diff = result_string(
        json_array_get(json_object_get(json_array_get(results, i), "recommendations"), 0), "diff");
    if (diff) return diff;
  }
  return "";
}

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autofree char *users_cache = g_build_filename(g_get_user_cache_dir(), "proviso", NULL);
  const Budget budget = invocation_budget(invocation, DEFAULT_SECONDS);
  const SystemOptions options = {.subject = invocation_subject_options(invocation, arena),
                                 .cache = option_given(invocation, &no_cache) ? NULL
                                          : option_given(invocation, &cache) ? option_text(invocation, &cache)
                                                                             : users_cache,
                                 .jobs = invocation_jobs(invocation),
                                 .steps = (unsigned)option_integer(invocation, &steps),
                                 .seconds = budget.deadline ? budget_seconds_left(&budget) : 0,
                                 .units = budget.limit,
                                 .recommends = !option_given(invocation, &no_recommend)};
  return system_verify(invocation->operands[0], &options, invocation->results, error) &&
         (!option_given(invocation, &patch) ||
          file_write(option_text(invocation, &patch), first_diff(invocation->results), -1, error));
}

const Command command_system = {
    .name = "system",
    .operands = "ARCHITECTURE.yaml",
    .summary = "Verify an architecture from its components' contracts and binaries",
    .example = "proviso system station.yaml",
    .least_operands = 1,
    .most_operands = 1,
    .options = (const Option *const[]){&option_sysroot, &option_include, &option_define, &option_unwind,
                                       &no_recommend, &patch, &steps, &cache, &no_cache, NULL},
    .run = run,
    .write = text_system,
    .first_is_overall = true};
