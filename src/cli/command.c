#include "cli/command.h"

const Command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "commands.inc"
#undef COMMAND
    NULL};

const Option option_json = {.name = "json", .help = "write the results as JSON"};
const Option option_verbose = {.name = "verbose", .letter = 'v', .help = "show all of the evidence"};
const Option option_strict = {.name = "strict", .help = "exit with 3, not 0, on a bounded verdict"};
const Option option_timeout = {
    .name = "timeout",
    .kind = OPTION_REAL,
    .argument = "SECONDS",
    .least = 0.001,
    .most = 1e9,
    .help = "stop with what is known after this time (for each function, if there are several)"};
const Option option_budget = {.name = "budget",
                              .kind = OPTION_INTEGER,
                              .argument = "N",
                              .least = 1,
                              .most = 1e15,
                              .help = "count work in place of time; a million is about a second"};
const Option option_jobs = {.name = "jobs",
                            .letter = 'j',
                            .kind = OPTION_INTEGER,
                            .argument = "N",
                            .least = 1,
                            .most = 1024,
                            .help =
                                "work in this many processes (default: one per processor; for explore, one)"};

const Option option_html = {
    .name = "html", .kind = OPTION_OUTPUT, .argument = "FILE", .help = "also write a report as one web page"};
const Option option_sarif = {.name = "sarif",
                             .kind = OPTION_OUTPUT,
                             .argument = "FILE",
                             .help = "also write SARIF 2.1.0, for code scanning"};
const Option option_junit = {
    .name = "junit", .kind = OPTION_OUTPUT, .argument = "FILE", .help = "also write JUnit XML, for CI"};
const Option option_certificate = {.name = "certificate",
                                   .kind = OPTION_TEXT,
                                   .argument = "DIR",
                                   .help = "write the proof obligations as SMT-LIB, for another solver"};
const Option option_baseline = {.name = "baseline",
                                .kind = OPTION_TEXT,
                                .argument = "RESULTS.json",
                                .help = "fail only on what is worse than in these results"};

GPtrArray *command_options(const Command *command) {
  static const Option *const shared[] = {
      &option_json, &option_verbose, &option_strict, &option_timeout,     &option_budget,  &option_jobs,
      &option_html, &option_sarif,   &option_junit,  &option_certificate, &option_baseline};
  GPtrArray *options = g_ptr_array_new();
  for (const Option *const *option = command->options; option && *option; option++)
    g_ptr_array_add(options, (void *)*option);
  for (size_t i = 0; command->write && i < G_N_ELEMENTS(shared); i++)
    g_ptr_array_add(options, (void *)shared[i]);
  return options;
}

Budget invocation_budget(const Invocation *invocation, double seconds) {
  const uint64_t units = (uint64_t)option_integer(invocation, &option_budget);
  if (units || option_given(invocation, &option_timeout)) seconds = option_real(invocation, &option_timeout);
  return budget_start(seconds, units);
}

unsigned invocation_jobs(const Invocation *invocation) {
  return option_given(invocation, &option_jobs) ? (unsigned)option_integer(invocation, &option_jobs)
                                                : g_get_num_processors();
}
