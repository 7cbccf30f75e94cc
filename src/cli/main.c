#include "base/progress.h"
#include "cli/output.h"
#include <errno.h>
#include <signal.h>
#include <unistd.h>

static const Command *find_command(const char *name) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (const Command *const *command = commands; *command; command++) {
    if (g_str_equal(name, (*command)->name)) return *command;
    g_ptr_array_add(names, (void *)(*command)->name);
  }
  g_autofree char *suggestion = error_suggestion(name, (const char *const *)names->pdata, names->len);
  fprintf(stderr, "proviso: unknown command '%s'%s\nTry 'proviso --help'.\n", name, suggestion);
  return NULL;
}

static int run(Invocation *invocation, int count, char **words) {
  const Command *command = invocation->command;
  g_autoptr(GError) error = NULL;
  bool help = false;
  if (!invocation_parse(invocation, count, words, &help, &error)) {
    fprintf(stderr, "proviso %s: %s\nTry 'proviso %s --help'.\n", command->name, error->message,
            command->name);
    return STATUS_BAD_INPUT;
  }
  if (help) {
    help_command(stdout, command);
    return STATUS_HOLDS;
  }
  const bool answered = output_prepare(invocation, &error) && command->run(invocation, &error);
  progress_clear();
  if (answered && output_results(invocation, &error)) return invocation->status;
  fflush(stdout);
  text_line(&(Text){.stream = stderr}, 0, "%s", error->message);
  return STATUS_BAD_INPUT;
}

static int show_help(const char *name) {
  const Command *command = name ? find_command(name) : NULL;
  if (command) help_command(stdout, command);
  if (!name) help_overview(stdout);
  return name && !command ? STATUS_BAD_INPUT : STATUS_HOLDS;
}

static int dispatch(int count, char **words) {
  if (count < 2) {
    help_overview(stderr);
    return STATUS_BAD_INPUT;
  }
  if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, words[1]))
    return show_help(words[2]);
  if (g_str_equal(words[1], "--version")) {
    puts("proviso " PROVISO_VERSION);
    return STATUS_HOLDS;
  }
  const Command *command = find_command(words[1]);
  if (!command) return STATUS_BAD_INPUT;
  Invocation invocation = {
      .command = command, .words = words, .results = json_array(), .status = STATUS_BY_VERDICTS};
  const int status = run(&invocation, count - 1, words + 1);
  invocation_clear(&invocation);
  return status;
}

/* GLib treats a failed allocation as a bug, and would end with a trap. */
static void report_fatal(const char *domain, GLogLevelFlags level, const char *message, void *context) {
  if (!strstr(message, "failed to allocate")) {
    g_log_default_handler(domain, level, message, context);
    return;
  }
  fputs("proviso: out of memory\n", stderr);
  _exit(STATUS_UNKNOWN);
}

int main(int count, char **words) {
  /* A file that grows past its limit is then an error like a full disk, after which we tidy up. */
  signal(SIGXFSZ, SIG_IGN);
  g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, report_fatal, NULL);
  const int status = dispatch(count, words);
  if (!fflush(stdout) && !ferror(stdout)) return status;
  fprintf(stderr, "standard output: cannot be written: %s\n", g_strerror(errno));
  return STATUS_BAD_INPUT;
}
