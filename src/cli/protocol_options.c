#include "cli/protocol_options.h"
#include "analysis/interface/prover.h"

const Option option_object = {.name = "object",
                              .kind = OPTION_TEXT,
                              .argument = "TYPE",
                              .help = "the calls share one object of this type"};
const Option option_error = {.name = "error",
                             .kind = OPTION_TEXT,
                             .argument = "[FUNCTION:]EXPR",
                             .help = "a call is also illegal if it returns with this ACSL true"};
const Option option_depth = {.name = "depth",
                             .kind = OPTION_INTEGER,
                             .argument = "N",
                             .initial = G_STRINGIFY(DEFAULT_DEPTH),
                             .least = 1,
                             .most = 1000,
                             .help = "where there is no proof, cover sequences of this many calls"};
const Option option_call_unwind = {.name = "unwind",
                                   .kind = OPTION_INTEGER,
                                   .argument = "N",
                                   .initial = "32",
                                   .least = 1,
                                   .most = 1e7,
                                   .help = "follow a loop whose end depends on the inputs this often"};

SubjectOptions invocation_protocol_options(const Invocation *invocation, Arena *arena) {
  SubjectOptions options = invocation_subject_options(invocation, arena);
  options.unwind = (unsigned)option_integer(invocation, &option_call_unwind);
  return options;
}

const Option option_action = {
    .name = "action",
    .kind = OPTION_TEXT,
    .argument = "ACTION=MEANING",
    .help = "what an action stands for: FUNCTION, FUNCTION[GUARD], GLOBAL.read or GLOBAL.write"};

ContractFile *invocation_read_header(const Invocation *invocation, const char *path, Terms *terms,
                                     Arena *arena, GError **error) {
  const ContractOptions options = {.compiler_flags = invocation_compiler_flags(invocation, arena),
                                   .pointer_width = sizeof(void *) * 8};
  ContractFile *file = contract_file_read(path, terms, &options, error);
  return file ? arena_adopt(arena, file, (GDestroyNotify)contract_file_free) : NULL;
}
