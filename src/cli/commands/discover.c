#include "analysis/discover/discover.h"
#include "analysis/check/batch.h"
#include "base/file.h"
#include "cli/store_options.h"
#include "cli/subject_options.h"
#include "report/text_discover.h"

enum { DISCOVERY_SECONDS = 10 };

static const Option header = {.name = "header",
                              .kind = OPTION_TEXT,
                              .argument = "FILE.h",
                              .help = "the prototypes; without it, those in the binary's DWARF"};
static const Option output = {.name = "output",
                              .letter = 'o',
                              .kind = OPTION_OUTPUT,
                              .argument = "FOUND.h",
                              .help = "write the contracts as a C header"};
static const Option given = {.name = "given",
                             .kind = OPTION_TEXT,
                             .argument = "EXPR",
                             .help = "consider only the inputs that meet this ACSL predicate"};
static const Option such_that = {.name = "such-that",
                                 .kind = OPTION_TEXT,
                                 .argument = "EXPR",
                                 .help = "find the inputs on which this guarantee holds"};
static const Option error_against = {.name = "error-against",
                                     .kind = OPTION_TEXT,
                                     .argument = "EXPR",
                                     .help = "bound the result's distance from this formula"};

static json_t *analyse(void *context, Subject *subject, const Function *function, Budget *budget,
                       GError **error) {
  return discover_function(subject, function, context, budget, error);
}

static bool write_header(const Invocation *invocation, const Subject *subject, Preamble preamble,
                         GError **error) {
  g_autofree char *text = discovered_header(invocation->results, subject->name, preamble);
  return file_write(option_text(invocation, &output), text, -1, error);
}

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  Store store;
  if (!invocation_store(invocation, arena, &store, error)) return false;
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  const SubjectOptions options = invocation_subject_options(invocation, arena);
  g_autoptr(Subject) subject = subject_open(invocation->operands[0], NULL, terms, solver, &options, error);
  Preamble preamble;
  if (!subject || !prototypes_read(subject, option_text(invocation, &header), invocation->operands + 1,
                                   option_text(invocation, &output), &preamble, error))
    return false;
  DiscoverRequest request = {option_text(invocation, &given), option_text(invocation, &such_that),
                             option_text(invocation, &error_against)};
  const Budget budget = invocation_budget(invocation, DISCOVERY_SECONDS);
  const Batch batch = {.selectors = invocation->operands[1] ? invocation->operands + 1
                                                            : discover_candidates(subject, &request, error),
                       .jobs = invocation_jobs(invocation),
                       .seconds = budget.deadline ? budget_seconds_left(&budget) : 0,
                       .units = budget.limit,
                       .store = store,
                       .analyse = analyse,
                       .context = &request};
  return batch.selectors && check_batch(subject, &batch, invocation->results, error) &&
         (!option_given(invocation, &output) || write_header(invocation, subject, preamble, error));
}

const Command command_discover = {.name = "discover",
                                  .operands = "BINARY [FUNCTION...]",
                                  .summary = "Write contracts for functions that have none",
                                  .example = "proviso discover libsensor.so --header sensor.h -o found.h",
                                  .least_operands = 1,
                                  .most_operands = SIZE_MAX,
                                  .options = (const Option *const[]){&header, &output, &given, &such_that,
                                                                     &error_against, SUBJECT_OPTIONS,
                                                                     STORE_OPTIONS, NULL},
                                  .run = run,
                                  .write = text_discover};
