#include "cli/store_options.h"
#include <errno.h>
#include <unistd.h>

static const Option *const presentation[] = {
    &option_json, &option_verbose, &option_strict, &option_html, &option_sarif, &option_junit, NULL};

/* The command itself, resumed with nothing left to do, takes the steps that need all results and writes the
 * reports. */
static bool run(Invocation *invocation, GError **error) {
  g_auto(GStrv) original = store_finished_command(invocation->operands[0], error);
  if (!original) return false;
  const Command *const *command = commands;
  while (*command && !g_str_equal((*command)->name, original[0])) command++;
  if (!*command || *command == invocation->command)
    return error_at(error, (Place){.file = invocation->operands[0]}, "its run.json names no analysis");

  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, invocation->words[0], original[0], "--results", invocation->operands[0],
                          NULL);
  for (const Option *const *option = presentation; *option; option++)
    option_repeat(invocation, *option, builder);
  g_strv_builder_addv(builder, (const char **)original + 1);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  execv("/proc/self/exe", words);
  return error_set(error, "cannot run %s again: %s", original[0], g_strerror(errno));
}

const Command command_merge = {.name = "merge",
                               .operands = "DIR",
                               .summary = "Give the report of a run that was split into shards",
                               .example = "proviso merge results --html report.html",
                               .least_operands = 1,
                               .most_operands = 1,
                               .options = presentation,
                               .run = run};
