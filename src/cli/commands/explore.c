#include "analysis/explore/explore.h"
#include "cli/subject_options.h"
#include "report/text_explore.h"
#include <string.h>

enum { EXPLORE_SECONDS = 60 };

static const Option output = {"output", 'o', OPTION_TEXT, "DIR",
                              .help =
                                  "where inputs and findings are kept; an earlier exploration there goes on"};
static const Option seeds = {"seeds", 'i', OPTION_TEXT, "PATH",
                             .help = "start from this input, or from each in this folder"};
static const Option standard_input = {
    "stdin", .help = "explore standard input, as is done when nothing else is to be explored"};
static const Option network = {"net", .help = "explore what a TCP or UDP peer sends"};
static const Option gui = {"gui", .help = "click and type in the program's windows, on a private X server"};
static const Option variable = {"env", .kind = OPTION_TEXT, .argument = "NAME[=VALUE]",
                                .help = "explore an environment variable, or set it"};
static const Option string_bytes = {
    "arg-bytes", 0, OPTION_INTEGER, "N", "64", 1, STRING_LIMIT, "the longest " ARGUMENT_MARK " or variable"};
static const Option data_bytes = {
    "input-bytes", 0, OPTION_INTEGER, "N",
    "4096",        1, INPUT_LIMIT,    "the size to which a file, standard input or a connection may grow"};
static const Option cover = {"cover", .kind = OPTION_TEXT, .argument = "LIBRARY",
                             .help = "count the coverage of this library too"};
static const Option hang = {"hang-instructions", 0,    OPTION_INTEGER, "N",
                            "100000000",         1000, 1e13,           "a longer run is a hang"};
static const Option seed = {"seed", 0, OPTION_INTEGER, "N", "1", 0, UINT32_MAX, "for the random choices"};
static const Option stop_on_crash = {"stop-on-crash", .help = "end at the first new crash"};
static const Option no_solver = {"no-solver", .help = "only mutate inputs"};

/* Those that were given, and ours for finding libraries. */
static GPtrArray *environment_of(const Invocation *invocation) {
  GPtrArray *variables = g_ptr_array_new_null_terminated(1, g_free, true);
  for (const char *const *given = option_list(invocation, &variable); *given; given++)
    g_ptr_array_add(variables, g_strdup(*given));
  const char *libraries = g_getenv("LD_LIBRARY_PATH");
  if (libraries) g_ptr_array_add(variables, g_strconcat("LD_LIBRARY_PATH=", libraries, NULL));
  return variables;
}

static bool run(Invocation *invocation, GError **error) {
  if (!option_given(invocation, &output))
    return error_set(error, "explore needs a folder for its output: -o DIR");
  g_autoptr(GPtrArray) environment = environment_of(invocation);
  const ExploreOptions options = {
      .subject = {.command = invocation->operands,
                  .environment = (const char *const *)environment->pdata,
                  .cover = option_list(invocation, &cover),
                  .sysroot = option_text(invocation, &option_sysroot),
                  .standard_input = option_given(invocation, &standard_input),
                  .network = option_given(invocation, &network),
                  .gui = option_given(invocation, &gui),
                  .string_bytes = (unsigned)option_integer(invocation, &string_bytes),
                  .data_bytes = (unsigned)option_integer(invocation, &data_bytes),
                  .hang_instructions = (uint64_t)option_integer(invocation, &hang),
                  .setup = option_text(invocation, &option_setup)},
      .output = option_text(invocation, &output),
      .seeds = option_list(invocation, &seeds),
      .seed = (uint32_t)option_integer(invocation, &seed),
      .jobs = option_given(invocation, &option_jobs) ? invocation_jobs(invocation) : 1,
      .use_solver = !option_given(invocation, &no_solver),
      .stop_on_crash = option_given(invocation, &stop_on_crash),
      .budget = invocation_budget(invocation, EXPLORE_SECONDS),
  };
  return !json_array_append_new(invocation->results, explore(&options, error));
}

const Command command_explore = {
    .name = "explore",
    .operands = "-- PROGRAM [" FILE_MARK "] [" ARGUMENT_MARK "]...",
    .summary = "Generate tests for a whole program, and find its crashes and hangs",
    .example = "proviso explore -o found -- ./convert --scale @arg @@",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){&output, &seeds, &standard_input, &network, &gui, &variable,
                                       &string_bytes, &data_bytes, &cover, &hang, &seed, &stop_on_crash,
                                       &no_solver, &option_sysroot, &option_setup, NULL},
    .run = run,
    .write = text_explore,
    .first_is_overall = true,
};
