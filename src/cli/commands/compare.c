#include "analysis/compare/compare.h"
#include "cli/store_options.h"
#include "cli/subject_options.h"
#include "report/text_compare.h"

static const Option header = {.name = "header",
                              .kind = OPTION_TEXT,
                              .argument = "H",
                              .help = "declares the functions, with any preconditions"};
static const Option given = {.name = "given",
                             .kind = OPTION_TEXT,
                             .argument = "EXPR",
                             .help = "compare only on the inputs that meet this ACSL predicate"};

static bool run(Invocation *invocation, GError **error) {
  const char *path = option_text(invocation, &header);
  if (!path) return error_set(error, "compare needs --header H, which declares the functions");
  g_autoptr(Arena) arena = arena_new();
  Store store;
  if (!invocation_store(invocation, arena, &store, error)) return false;
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  const SubjectOptions options = invocation_subject_options(invocation, arena);
  g_autoptr(Subject) old = subject_open(invocation->operands[0], path, terms, solver, &options, error);
  g_autoptr(Subject) new =
      old ? subject_open(invocation->operands[1], NULL, terms, solver, &options, error) : NULL;
  if (new) subject_share_contracts(new, old->contracts);
  const Budget budget = invocation_budget(invocation, DEFAULT_SECONDS);
  const Versions versions = {.old = old,
                             .new = new,
                             .selectors = invocation->operands + 2,
                             .given = option_text(invocation, &given),
                             .jobs = invocation_jobs(invocation),
                             .seconds = budget.deadline ? budget_seconds_left(&budget) : 0,
                             .units = budget.limit,
                             .store = store};
  return new &&compare_versions(&versions, invocation->results, error);
}

const Command command_compare = {
    .name = "compare",
    .operands = "OLD NEW [FUNCTION...]",
    .summary = "Find where a new version of a library behaves differently",
    .example = "proviso compare v1/libsensor.a v2/libsensor.a --header sensor.h",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){&header, &given, SUBJECT_OPTIONS, STORE_OPTIONS, NULL},
    .run = run,
    .write = text_compare};
