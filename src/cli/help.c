#include "cli/command.h"

void help_overview(FILE *stream) {
  fputs("usage: proviso COMMAND [OPTION...] OPERAND...\n\nCommands:\n", stream);
  for (const Command *const *command = commands; *command; command++)
    fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
  fputs("\n'proviso COMMAND --help' describes one, and 'proviso --version' names this release.\n"
        "Exit status: 0 holds or found, 1 violated or none, 2 bad input or usage, 3 unknown.\n",
        stream);
}

static void describe_option(FILE *stream, const Option *option) {
  enum { COLUMN = 28 };
  int width = option->letter ? fprintf(stream, "  -%c, ", option->letter) : fprintf(stream, "      ");
  width += fprintf(stream, "--%s %s", option->name, option->argument ? option->argument : "");
  if (width >= COLUMN) {
    fputc('\n', stream);
    width = 0;
  }
  fprintf(stream, "%*s%s", COLUMN - width, "", option->help);
  if (option->initial) fprintf(stream, " (default: %s)", option->initial);
  fputc('\n', stream);
}

void help_command(FILE *stream, const Command *command) {
  fprintf(stream, "usage: proviso %s [OPTION...] %s\n\n%s.\n\nOptions:\n", command->name, command->operands,
          command->summary);
  g_autoptr(GPtrArray) options = command_options(command);
  for (size_t i = 0; i < options->len; i++) describe_option(stream, options->pdata[i]);
  fprintf(stream, "\nExample:\n  %s\n", command->example);
}
