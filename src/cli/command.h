/* A command is one row: its options, its help, the analysis that it calls and how its results read.
 * src/cli/commands/NAME.c defines `const Command command_NAME`, and the build enters it in the table. */
#pragma once
#include "base/budget.h"
#include "report/text.h"

/* An output names a file that the command writes. */
typedef enum {
  OPTION_FLAG,
  OPTION_TEXT,
  OPTION_OUTPUT,
  OPTION_INTEGER,
  OPTION_REAL,
  OPTION_CHOICE
} OptionKind;

typedef struct {
  const char *name; /* without dashes */
  char letter;      /* or 0 */
  OptionKind kind;
  const char *argument; /* its name in the help; for a choice, the words joined by | */
  const char *initial;  /* the default as a user would type it, or NULL */
  double least, most;   /* for numbers */
  const char *help;
} Option;

typedef struct Command Command;

typedef struct {
  const Command *command;
  char **words;                /* the whole command line */
  const char *const *operands; /* NULL-terminated */
  size_t operand_count;
  GHashTable *values; /* from Option to the GPtrArray of its arguments */
  json_t *results;    /* the command appends to this array */
  json_t *baseline;   /* the earlier results that --baseline names, until they are compared */
  int status;         /* the exit status, if the command sets it; otherwise the verdicts decide */
} Invocation;

struct Command {
  const char *name, *operands, *summary, *example;
  size_t least_operands, most_operands;
  const Option *const *options; /* NULL-terminated */

  /* False, with an error, for bad input. */
  bool (*run)(Invocation *invocation, GError **error);

  /* NULL for a command that has no results, and so none of the options that every analysis takes. */
  TextWriter *write;
  bool first_is_overall; /* the first result sums up the others, and alone decides the exit status */
};

#define COMMAND(name) extern const Command command_##name;
#include "commands.inc"
#undef COMMAND

/* NULL-terminated. */
extern const Command *const commands[];

/* Every analysis takes these without listing them. */
extern const Option option_json, option_verbose, option_strict, option_timeout, option_budget, option_jobs;
extern const Option option_html, option_sarif, option_junit, option_certificate, option_baseline;

/* The command's own options, then the shared ones. */
GPtrArray *command_options(const Command *command);

/* Fills in the operands and values. Sets *help instead of checking the operands if help was asked for. */
bool invocation_parse(Invocation *invocation, int count, char **words, bool *help, GError **error);
void invocation_clear(Invocation *invocation);

bool option_given(const Invocation *invocation, const Option *option);

/* The last value given, or else the default, or else NULL or 0. A choice's integer is its position. */
const char *option_text(const Invocation *invocation, const Option *option);
int64_t option_integer(const Invocation *invocation, const Option *option);
double option_real(const Invocation *invocation, const Option *option);

/* All values given, NULL-terminated. */
const char *const *option_list(const Invocation *invocation, const Option *option);

/* What --timeout or --budget allows, from now. `seconds` applies if neither is given; 0 is no limit. */
Budget invocation_budget(const Invocation *invocation, double seconds);

/* --jobs, or the number of processors. */
unsigned invocation_jobs(const Invocation *invocation);

void help_overview(FILE *stream);
void help_command(FILE *stream, const Command *command);
