#include "analysis/check/batch.h"
#include "analysis/recommend/recommend.h"
#include "base/file.h"
#include "cli/store_options.h"
#include "cli/subject_options.h"
#include "report/text_check.h"
#include "report/text_recommend.h"

static const Option no_recommend = {.name = "no-recommend",
                                    .help = "do not look for what would make a violated contract hold"};
static const Option grammar = {.name = "grammar",
                               .kind = OPTION_TEXT,
                               .argument = "FILE.sy",
                               .help = "synthesise preconditions from this SyGuS grammar"};
static const Option patch = {.name = "patch",
                             .kind = OPTION_OUTPUT,
                             .argument = "OUT.diff",
                             .help = "write the recommended preconditions as a diff of the contract file"};
static const Option reproducer = {.name = "reproducer",
                                  .kind = OPTION_TEXT,
                                  .argument = "DIR",
                                  .help = "write a C program that shows each violation"};
static const Option tests = {.name = "tests",
                             .kind = OPTION_TEXT,
                             .argument = "DIR",
                             .help = "write C tests that take the reached branches"};
static const Option max_stack = {.name = "max-stack",
                                 .kind = OPTION_INTEGER,
                                 .argument = "N",
                                 .least = 1,
                                 .most = 1e9,
                                 .help = "using more bytes of stack is a violation"};
static const Option max_instructions = {.name = "max-instructions",
                                        .kind = OPTION_INTEGER,
                                        .argument = "N",
                                        .least = 1,
                                        .most = 1e15,
                                        .help = "executing more instructions is a violation"};

static void add_advice(void *context, Subject *subject, const Function *function, json_t *result,
                       Budget *budget) {
  recommend(subject, function, context, result, budget);
}

static bool write_patch(const Invocation *invocation, GError **error) {
  g_autofree char *diff = recommendations_patch(invocation->results, error);
  return diff && file_write(option_text(invocation, &patch), diff, -1, error);
}

static bool run(Invocation *invocation, GError **error) {
  const bool advises = !option_given(invocation, &no_recommend);
  if (!advises && option_given(invocation, &patch))
    return error_set(error, "--patch needs the recommendations that --no-recommend turns off");
  g_autoptr(Arena) arena = arena_new();
  Store store;
  if (!invocation_store(invocation, arena, &store, error)) return false;
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  g_autoptr(Sygus) sygus =
      option_given(invocation, &grammar) ? sygus_read(option_text(invocation, &grammar), terms, error) : NULL;
  if (option_given(invocation, &grammar) && !sygus) return false;
  const SubjectOptions options = invocation_subject_options(invocation, arena);
  g_autoptr(Subject) subject =
      subject_open(invocation->operands[0], invocation->operands[1], terms, solver, &options, error);
  const Budget budget = invocation_budget(invocation, DEFAULT_SECONDS);
  RecommendRequest advice = {
      .grammar = sygus,
      .check = {.max_stack = (uint64_t)option_integer(invocation, &max_stack),
                .max_instructions = (uint64_t)option_integer(invocation, &max_instructions)}};
  Batch batch = {.selectors = invocation->operands + 2,
                 .jobs = invocation_jobs(invocation),
                 .seconds = budget.deadline ? budget_seconds_left(&budget) : 0,
                 .units = budget.limit,
                 .store = store,
                 .request = advice.check,
                 .follow_up = advises ? add_advice : NULL,
                 .context = &advice};
  batch.request.reproducers = option_text(invocation, &reproducer);
  batch.request.tests = option_text(invocation, &tests);
  return subject && check_batch(subject, &batch, invocation->results, error) &&
         (!option_given(invocation, &patch) || write_patch(invocation, error));
}

static void write_with_advice(const Text *text, const json_t *result) {
  text_check(text, result);
  text_recommend(text, result);
}

const Command command_check = {
    .name = "check",
    .operands = "BINARY CONTRACT [FUNCTION...]",
    .summary = "Check a binary's functions against their contracts",
    .example = "proviso check libsensor.so sensor.h",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){SUBJECT_OPTIONS, STORE_OPTIONS, &no_recommend, &grammar, &patch,
                                       &reproducer, &tests, &max_stack, &max_instructions, NULL},
    .run = run,
    .write = write_with_advice};
