#include "analysis/verify/verify.h"
#include "cli/model_options.h"
#include "report/text_verify.h"

static const Option only = {.name = "only",
                            .kind = OPTION_CHOICE,
                            .argument = "safety|deadlock|progress|assertions",
                            .help = "check this kind of property alone; may be repeated"};
static const Option check = {.name = "check",
                             .kind = OPTION_TEXT,
                             .argument = "NAME",
                             .help = "check this progress property or assertion alone; may be repeated"};
static const Option method = {.name = "method",
                              .kind = OPTION_CHOICE,
                              .argument = "auto|monolithic|minimise|asym|sym|circ|agar",
                              .initial = "auto",
                              .help = "how to verify"};
static const Option exhaustive = {.name = "exhaustive",
                                  .help = "count the states of the whole product, past any violation"};
static const Option explain = {.name = "explain", .help = "show the conjectures and counterexamples in turn"};
static const Option full_alphabet = {.name = "no-alphabet-refinement",
                                     .help = "give assumptions their whole interface from the start"};
static const Option unfair = {.name = "no-fair-choice",
                              .help = "check assertions on all runs, not just the fair ones"};
static const Option assumption = {.name = "assumption",
                                  .kind = OPTION_TEXT,
                                  .argument = "PROCESS|FILE",
                                  .help = "check both premises of ASYM with this assumption"};

static unsigned wanted_kinds(const Invocation *invocation) {
  g_auto(GStrv) words = g_strsplit(only.argument, "|", -1);
  unsigned kinds = 0;
  for (QuestionKind kind = 0; kind < QUESTION_KINDS; kind++)
    if (g_strv_contains(option_list(invocation, &only), words[kind])) kinds |= 1U << kind;
  return kinds;
}

static bool run(Invocation *invocation, GError **error) {
  Budget budget = invocation_budget(invocation, 0);
  g_autoptr(Labels) labels = labels_new();
  g_autoptr(FspModel) model = invocation_model(invocation, labels, error);
  const VerifyOptions options = {.target = invocation->operands[1],
                                 .kinds = wanted_kinds(invocation),
                                 .names = option_list(invocation, &check),
                                 .method = (VerifyMethod)option_integer(invocation, &method),
                                 .exhaustive = option_given(invocation, &exhaustive),
                                 .explain = option_given(invocation, &explain),
                                 .unfair = option_given(invocation, &unfair),
                                 .full_alphabet = option_given(invocation, &full_alphabet),
                                 .components = option_list(invocation, &option_component),
                                 .assumption = option_text(invocation, &assumption),
                                 .jobs = invocation_jobs(invocation),
                                 .memory = invocation_memory(invocation),
                                 .budget = &budget};
  json_auto_t *results = model ? verify_model(model, &options, error) : NULL;
  return results && !json_array_extend(invocation->results, results);
}

const Command command_verify = {
    .name = "verify",
    .operands = "MODEL.lts [TARGET]",
    .summary = "Check an FSP model for safety, deadlock, progress and its assertions",
    .example = "proviso verify examples/models/order.lts SYSTEM --method asym --explain",
    .least_operands = 1,
    .most_operands = 2,
    .options =
        (const Option *const[]){&only, &check, &method, &exhaustive, &explain, &full_alphabet, &unfair,
                                &assumption, &option_component, &option_constant, &option_state_memory, NULL},
    .run = run,
    .write = text_verify,
    .first_is_overall = true};
