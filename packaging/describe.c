/* Writes the man page and the completion for bash from the table of commands. */
#include "base/file.h"
#include "cli/command.h"

/* One line of a man page: a request, which may be empty, and text that roff must not interpret. */
static void add_roff(GString *page, const char *request, const char *text) {
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "\\", "\\e", 0);
  g_string_replace(escaped, "-", "\\-", 0);
  g_string_replace(escaped, "'", "\\(aq", 0);
  g_string_replace(escaped, "\"", "\\(dq", 0);
  g_string_replace(escaped, "\n", "\n\\&", 0);
  g_string_append_printf(page, "%s\\&%s\n", request, escaped->str);
}

static void add_option(GString *page, const Option *option) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (option->letter) g_string_printf(text, "-%c, ", option->letter);
  g_string_append_printf(text, "--%s %s", option->name, option->argument ? option->argument : "");
  add_roff(page, ".TP\n.B ", text->str);
  g_string_assign(text, option->help);
  if (option->initial) g_string_append_printf(text, " (default: %s)", option->initial);
  add_roff(page, "", text->str);
}

static void add_command(GString *page, const Command *command) {
  g_autofree char *usage = g_strdup_printf("proviso %s [OPTION...] %s", command->name, command->operands);
  add_roff(page, ".SS ", usage);
  add_roff(page, "", command->summary);
  if (!command->write) g_string_append(page, "(It takes none of the common options.)\n");
  for (const Option *const *option = command->options; option && *option; option++) add_option(page, *option);
  add_roff(page, ".PP\nExample:\n.IP\n", command->example);
}

static char *manual(void) {
  GString *page =
      g_string_new(".TH PROVISO 1 \"\" \"proviso " PROVISO_VERSION "\"\n.ad l\n.nh\n"
                   ".SH NAME\nproviso \\- check binaries against contracts, and systems from their parts\n"
                   ".SH SYNOPSIS\n.B proviso\nCOMMAND [OPTION...] OPERAND...\n.br\n"
                   ".B proviso\n\\-\\-help | \\-\\-version\n.SH COMMANDS\n");
  for (const Command *const *command = commands; *command; command++) add_command(page, *command);
  g_string_append(page, ".SH COMMON OPTIONS\n");
  g_autoptr(GPtrArray) common = command_options(&(Command){.write = text_plain});
  for (guint i = 0; i < common->len; i++) add_option(page, common->pdata[i]);
  g_string_append(
      page,
      ".SH EXIT STATUS\n.TP\n0\nIt holds, or was found.\n.TP\n1\nIt is violated, or there is none.\n"
      ".TP\n2\nBad input or usage.\n.TP\n3\nUnknown.\n"
      ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf it is not empty, results on a terminal have no colour.\n"
      ".TP\n.B TMPDIR\nWhere temporary files go.\n"
      ".TP\n.B XDG_CACHE_HOME\nWhere the system command keeps its cache.\n"
      ".SH FILES\nBelow the installation's prefix:\n.TP\n.I share/doc/proviso\nThe manual and the examples.\n"
      ".TP\n.I share/proviso/schemas\nThe JSON Schemas.\n");
  return g_string_free(page, false);
}

static void add_completion(GString *script, const Command *command) {
  g_autoptr(GPtrArray) options = command_options(command);
  g_string_append_printf(script, "    %s:-*) words='--help", command->name);
  for (guint i = 0; i < options->len; i++)
    g_string_append_printf(script, " --%s", ((const Option *)options->pdata[i])->name);
  g_string_append(script, "' ;;\n");
  for (guint i = 0; i < options->len; i++) {
    const Option *option = options->pdata[i];
    if (option->kind != OPTION_CHOICE) continue;
    g_autofree char *choices = g_strdelimit(g_strdup(option->argument), "|", ' ');
    g_string_append_printf(script, "    %s:*:--%s) words='%s' ;;\n", command->name, option->name, choices);
  }
}

/* Where it offers nothing, bash completes the names of files. */
static char *completion(void) {
  GString *script = g_string_new(
      "_proviso() {\n  local words= current=$2 previous=$3\n  case ${COMP_WORDS[1]}:$current:$previous in\n");
  for (const Command *const *command = commands; *command; command++) add_completion(script, *command);
  g_string_append(script, "  esac\n  ((COMP_CWORD == 1)) && words='--help --version");
  for (const Command *const *command = commands; *command; command++)
    g_string_append_printf(script, " %s", (*command)->name);
  g_string_append(script, "'\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\ncomplete "
                          "-o default -F _proviso proviso\n");
  return g_string_free(script, false);
}

int main(int count, char **words) {
  g_autoptr(GError) error = NULL;
  g_autofree char *page = manual(), *script = completion();
  if (count == 3 && file_write(words[1], page, -1, &error) && file_write(words[2], script, -1, &error))
    return 0;
  fprintf(stderr, "%s\n", error ? error->message : "usage: describe MAN_PAGE COMPLETION");
  return 1;
}
