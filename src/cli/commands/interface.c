#include "analysis/interface/interface.h"
#include "cli/protocol_options.h"
#include "report/text_interface.h"

static const Option output = {.name = "output",
                              .letter = 'o',
                              .kind = OPTION_OUTPUT,
                              .argument = "FILE",
                              .help = "write the automaton as .lts, .aut, .dot, .svg, .png or .pdf"};
static const Option name = {.name = "name",
                            .kind = OPTION_TEXT,
                            .argument = "PROCESS",
                            .initial = "INTERFACE",
                            .help = "what to call it in FSP"};
static const Option max_states = {.name = "max-states",
                                  .kind = OPTION_INTEGER,
                                  .argument = "N",
                                  .initial = G_STRINGIFY(DEFAULT_INTERFACE_STATES),
                                  .least = 1,
                                  .most = 1e5,
                                  .help = "give up the proof when the automaton has this many states"};

static bool run(Invocation *invocation, GError **error) {
  const InterfaceRequest request = {.functions = invocation->operands + 2,
                                    .errors = option_list(invocation, &option_error),
                                    .object = option_text(invocation, &option_object),
                                    .name = option_text(invocation, &name),
                                    .outputs = option_list(invocation, &output),
                                    .depth = (unsigned)option_integer(invocation, &option_depth),
                                    .max_states = (unsigned)option_integer(invocation, &max_states)};
  if (!g_regex_match_simple("^[A-Z]\\w*\\z", request.name, G_REGEX_RAW, 0))
    return error_set(error, "--name %s: a process is named by a word that starts with a capital",
                     request.name);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Terms) terms = terms_new();
  g_autoptr(Solver) solver = solver_new(terms);
  const SubjectOptions options = invocation_protocol_options(invocation, arena);
  g_autoptr(Subject) subject =
      subject_open(invocation->operands[0], invocation->operands[1], terms, solver, &options, error);
  Budget budget = invocation_budget(invocation, DEFAULT_INTERFACE_SECONDS);
  json_t *result = subject ? interface_learn(subject, &request, &budget, error) : NULL;
  return result && !json_array_append_new(invocation->results, result);
}

const Command command_interface = {
    .name = "interface",
    .operands = "BINARY HEADER [FUNCTION...]",
    .summary = "Learn which sequences of calls a component allows",
    .example = "proviso interface libvalve.so valve.h -o valve.lts",
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .options = (const Option *const[]){PROTOCOL_OPTIONS, &output, &name, &max_states, NULL},
    .run = run,
    .write = text_interface};
