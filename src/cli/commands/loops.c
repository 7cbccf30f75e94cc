#include "analysis/loops/loops.h"
#include "base/file.h"
#include "cli/store_options.h"
#include "cli/subject_options.h"
#include "report/text_loops.h"

enum { SECONDS_PER_LOOP = 10 };

static const Option project = {.name = "project",
                               .letter = 'p',
                               .kind = OPTION_TEXT,
                               .argument = "compile_commands.json",
                               .help = "read a project's files, each with its own options"};
static const Option patch = {.name = "patch",
                             .kind = OPTION_OUTPUT,
                             .argument = "OUT.diff",
                             .help = "write a diff, for `patch -p1`, that replaces the loops"};
static const Option c_locale = {.name = "c-locale",
                                .help = "also patch loops whose summary holds only in the C locale"};
static const Option vocabulary = {.name = "vocabulary",
                                  .kind = OPTION_TEXT,
                                  .argument = "WORD,...",
                                  .help = "use these words alone, such as strspn,strcspn,increment"};
static const Option tune = {.name = "tune",
                            .help = "search for the vocabulary that summarises most loops in the budget"};
static const Option measure = {
    .name = "measure",
    .help = "time each loop against its summary; this RUNS YOUR CODE natively, as no other option does"};

static bool run_on_function(Invocation *invocation, const char *colon, const LoopsOptions *options,
                            Arena *arena, GError **error) {
  static const Option *const for_source[] = {&project, &patch, &tune, &measure, STORE_OPTIONS};
  for (size_t i = 0; i < G_N_ELEMENTS(for_source); i++)
    if (option_given(invocation, for_source[i]))
      return error_set(error, "--%s needs C files, not BINARY:FUNCTION", for_source[i]->name);
  const char *binary =
      arena_printf(arena, "%.*s", (int)(colon - invocation->operands[0]), invocation->operands[0]);
  const LoadOptions load = {.sysroot = option_text(invocation, &option_sysroot),
                            .links = option_list(invocation, &option_link),
                            .setup = option_text(invocation, &option_setup),
                            .setup_flags = invocation_compiler_flags(invocation, arena)};
  json_t *result = loops_summarise_function(binary, colon + 1, &load, options, error);
  return result && !json_array_append_new(invocation->results, result);
}

static bool run_on_source(Invocation *invocation, LoopsOptions *options, Arena *arena, GError **error) {
  const char *database = option_text(invocation, &project), *output = option_text(invocation, &patch);
  const char *const *flags = invocation_compiler_flags(invocation, arena);
  if (!database && !invocation->operand_count)
    return error_set(error, "loops needs C files, -p compile_commands.json or BINARY:FUNCTION");
  if (option_given(invocation, &option_setup))
    return error_set(error, "--setup needs BINARY:FUNCTION, not C files");
  if (output && g_str_has_suffix(output, ".c"))
    return error_at(error, (Place){.file = output}, "--patch names the diff to write, and never a source");
  const GArray *units = loops_units(arena, database, invocation->operands, flags, error);
  if (!units || !(options->project =
                      database ? loops_units(arena, database, (const char *[]){NULL}, flags, error) : units))
    return false;
  g_autoptr(GString) diff = g_string_new(NULL);
  json_auto_t *results = loops_survey(units, options, diff, error);
  if (!results || (output && !file_write(output, diff->str, (gssize)diff->len, error))) return false;
  const bool is_whole = !store_is_partial(&options->store);
  options->store = (Store){0};
  if (is_whole && option_given(invocation, &tune)) loops_tune(units, options, results);
  return !json_array_extend(invocation->results, results);
}

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  const bool has_limit =
      option_given(invocation, &option_timeout) || option_given(invocation, &option_budget);
  LoopsOptions options = {.vocabulary = WHOLE_VOCABULARY,
                          .seconds = has_limit ? option_real(invocation, &option_timeout) : SECONDS_PER_LOOP,
                          .work = (uint64_t)option_integer(invocation, &option_budget),
                          .jobs = invocation_jobs(invocation),
                          .in_c_locale = option_given(invocation, &c_locale),
                          .measures = option_given(invocation, &measure)};
  if (option_given(invocation, &vocabulary) &&
      !vocabulary_parse(option_text(invocation, &vocabulary), &options.vocabulary, error))
    return false;
  if (!invocation_store(invocation, arena, &options.store, error)) return false;
  const char *first = invocation->operands[0];
  const char *colon =
      invocation->operand_count == 1 && !g_file_test(first, G_FILE_TEST_EXISTS) ? strrchr(first, ':') : NULL;
  return colon ? run_on_function(invocation, colon, &options, arena, error)
               : run_on_source(invocation, &options, arena, error);
}

const Command command_loops = {
    .name = "loops",
    .operands = "[FILE.c... | BINARY:FUNCTION]",
    .summary = "Summarise string loops as calls of the C library, and write the patch",
    .example = "proviso loops examples/loops/fields.c --patch fields.diff",
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){&project, &patch, &c_locale, &vocabulary, &tune, &measure,
                                       &option_include, &option_define, &option_sysroot, &option_link,
                                       &option_setup, STORE_OPTIONS, NULL},
    .run = run,
    .write = text_loops,
    .first_is_overall = true};
