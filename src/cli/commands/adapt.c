#include "analysis/adapt/adapt.h"
#include "base/file.h"
#include "cli/subject_options.h"
#include "report/text_adapt.h"
#include <string.h>

enum { DEFAULT_ADAPT_SECONDS = 60 };

static const Option header = {
    .name = "header",
    .kind = OPTION_TEXT,
    .argument = "H",
    .help = "declares both functions; given twice, first the wanted one and then the one at hand"};
static const Option given = {.name = "given",
                             .kind = OPTION_TEXT,
                             .argument = "EXPR",
                             .help = "adapt only for the inputs that meet this ACSL predicate"};
static const Option search = {.name = "search",
                              .kind = OPTION_TEXT,
                              .argument = "BINARY",
                              .help = "try each of its functions as the one at hand"};
static const Option output = {.name = "output",
                              .letter = 'o',
                              .kind = OPTION_OUTPUT,
                              .argument = "WRAPPER.c",
                              .help = "write the wrapper there"};

static bool split_operand(const char *operand, Arena *arena, const char **file, const char **function,
                          GError **error) {
  const char *colon = strrchr(operand, ':');
  if (!colon || colon == operand || !colon[1])
    return error_set(error, "%s: expected FILE:FUNCTION, such as libc.so.6:abs", operand);
  *file = arena_printf(arena, "%.*s", (int)(colon - operand), operand);
  *function = colon + 1;
  return true;
}

static bool read_request(const Invocation *invocation, Arena *arena, AdaptRequest *request, GError **error) {
  *request = (AdaptRequest){.binary = option_text(invocation, &search),
                            .given = option_text(invocation, &given),
                            .wanted_header = *option_list(invocation, &header),
                            .header = option_text(invocation, &header),
                            .options = invocation_subject_options(invocation, arena),
                            .jobs = invocation_jobs(invocation)};
  if (!request->binary == (invocation->operand_count == 1))
    return error_set(error, "adapt needs either BINARY:AT_HAND or --search BINARY");
  if (!split_operand(invocation->operands[0], arena, &request->wanted_file, &request->wanted, error) ||
      (!request->binary &&
       !split_operand(invocation->operands[1], arena, &request->binary, &request->at_hand, error)))
    return false;
  if (!request->header && g_str_has_suffix(request->wanted_file, ".h"))
    request->header = request->wanted_file;
  return request->header || error_set(error, "adapt needs --header H, which declares the functions");
}

static bool run(Invocation *invocation, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  AdaptRequest request;
  if (!read_request(invocation, arena, &request, error)) return false;
  Budget budget = invocation_budget(invocation, DEFAULT_ADAPT_SECONDS);
  json_t *result = adapt_function(&request, &budget, error);
  if (!result) return false;
  json_array_append_new(invocation->results, result);
  const char *path = option_text(invocation, &output), *source = result_string(result, "source");
  if (!path || !source) return true;
  json_object_set_new(result, "output", result_text("%s", path));
  return file_write(path, source, -1, error);
}

const Command command_adapt = {
    .name = "adapt",
    .operands = "BINARY:WANTED [BINARY:AT_HAND]",
    .summary = "Find a wrapper that makes one function replace another",
    .example = "proviso adapt libc.so.6:abs libc.so.6:labs --header /usr/include/stdlib.h -o abs.c",
    .least_operands = 1,
    .most_operands = 2,
    .options = (const Option *const[]){&header, &output, &given, &search, SUBJECT_OPTIONS, NULL},
    .run = run,
    .write = text_adapt};
