#include "analysis/conform/conform.h"
#include "analysis/conform/history.h"
#include "analysis/interface/interface.h"
#include "cli/protocol_options.h"
#include "report/text_interface.h"

static const Option assumption = {.name = "assumption",
                                  .kind = OPTION_TEXT,
                                  .argument = "PROCESS",
                                  .help = "how the component may be called"};
static const Option property = {
    .name = "property", .kind = OPTION_TEXT, .argument = "PROCESS", .help = "what it must then keep"};
static const Option other = {.name = "other",
                             .kind = OPTION_TEXT,
                             .argument = "BINARY",
                             .help = "also check that this component keeps the assumption"};
static const Option tests = {.name = "tests",
                             .kind = OPTION_OUTPUT,
                             .argument = "FILE.c",
                             .help = "write calls that cover the assumption's transitions"};
static const Option trace = {.name = "trace",
                             .kind = OPTION_TEXT,
                             .argument = "FILE",
                             .help = "check these recorded calls against the model, with no binary"};
static const Option client = {.name = "client",
                              .kind = OPTION_TEXT,
                              .argument = "COMMAND",
                              .help = "check the calls of this program, run in the engine, with no binary"};

static Protocol *read_protocol(const Invocation *invocation, ContractFile *header, GError **error) {
  return protocol_read(&(ProtocolOptions){invocation->operands[invocation->operand_count - 1],
                                          option_text(invocation, &assumption),
                                          option_text(invocation, &property),
                                          option_list(invocation, &option_action)},
                       header, error);
}

static bool check_history(Invocation *invocation, Terms *terms, Budget *budget, GError **error) {
  const char *command = option_text(invocation, &client);
  const Option *const excluded[] = {&property, &other, &tests, &option_error, command ? &trace : &client};
  for (size_t i = 0; i < G_N_ELEMENTS(excluded); i++)
    if (option_given(invocation, excluded[i]))
      return error_set(error, "--%s cannot be used with --%s", excluded[i]->name,
                       command ? "client" : "trace");
  if (invocation->operand_count > 2)
    return error_set(error, "with --trace or --client, the operands are [HEADER] MODEL");
  g_autoptr(Arena) arena = arena_new();
  ContractFile *header = NULL;
  if (invocation->operand_count == 2 &&
      !(header = invocation_read_header(invocation, invocation->operands[0], terms, arena, error)))
    return false;
  g_autoptr(Protocol) protocol = read_protocol(invocation, header, error);
  g_auto(GStrv) words = NULL;
  if (!protocol) return false;
  if (command && !g_shell_parse_argv(command, NULL, &words, error)) {
    g_prefix_error(error, "--client: ");
    return false;
  }
  const Referee referee = {protocol, header, terms};
  json_t *result = command ? history_check_client(&referee, (const char *const *)words,
                                                  option_text(invocation, &option_sysroot), budget, error)
                           : history_check_trace(&referee, option_text(invocation, &trace), error);
  return result && !json_array_append_new(invocation->results, result);
}

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Terms) terms = terms_new();
  Budget budget = invocation_budget(invocation, DEFAULT_INTERFACE_SECONDS);
  if (option_given(invocation, &trace) || option_given(invocation, &client))
    return check_history(invocation, terms, &budget, error);
  if (invocation->operand_count != 3)
    return error_set(error, "without --trace or --client, the operands are BINARY HEADER MODEL");
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Solver) solver = solver_new(terms);
  const SubjectOptions options = invocation_protocol_options(invocation, arena);
  g_autoptr(Subject) subject =
      subject_open(invocation->operands[0], invocation->operands[1], terms, solver, &options, error);
  g_autoptr(Protocol) protocol = subject ? read_protocol(invocation, subject->contracts, error) : NULL;
  const ConformRequest request = {.other = option_text(invocation, &other),
                                  .object = option_text(invocation, &option_object),
                                  .errors = option_list(invocation, &option_error),
                                  .tests = option_text(invocation, &tests),
                                  .depth = (unsigned)option_integer(invocation, &option_depth)};
  return protocol && conform_check(subject, protocol, &request, &budget, invocation->results, error);
}

const Command command_conform = {
    .name = "conform",
    .operands = "[BINARY] [HEADER] MODEL",
    .summary = "Check code, or its calls, against an assumption and a property",
    .example = "proviso conform libtally.so tally.h tally.lts --assumption USE --property GUARDED",
    .least_operands = 1,
    .most_operands = 3,
    .options = (const Option *const[]){&assumption, &property, &option_action, &other, &tests, &trace,
                                       &client, PROTOCOL_OPTIONS, NULL},
    .run = run,
    .write = text_conform,
    .first_is_overall = true};
