#include "base/tool.h"
#include <signal.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

static void tie_to_parent(void *parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != *(const pid_t *)parent) _exit(1);
  scratch_hold_across_exec();
}

bool tool_ask(const char *const *command, const char *package, int highest_status, char **output,
              GError **error) {
  g_autoptr(Scratch) scratch = scratch_new(error);
  if (!scratch) return false;
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch_path(scratch, ""), true);
  g_autofree char *complaint = NULL;
  g_autoptr(GError) cause = NULL;
  pid_t parent = getpid();
  int status;
  const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
  if (!g_spawn_sync(NULL, (char **)command, environment, flags, tie_to_parent, &parent, output, &complaint,
                    &status, &cause))
    return error_set(error, "cannot run %s, from the Debian package %s: %s", command[0], package,
                     cause->message);
  if (WIFEXITED(status) && WEXITSTATUS(status) <= highest_status) return true;
  if (output) g_clear_pointer(output, g_free);
  /* Clang and lld take a full disk for a bug of their own. */
  struct statvfs disk;
  if (!statvfs(scratch_root(), &disk) && disk.f_blocks && !disk.f_bavail)
    return error_at(error, (Place){.file = g_get_tmp_dir()}, "no space is left for %s; set TMPDIR",
                    command[0]);
  if (*complaint) return error_set(error, "%s", g_strchomp(complaint));
  return WIFSIGNALED(status) ? error_set(error, "%s died: %s", command[0], g_strsignal(WTERMSIG(status)))
                             : error_set(error, "%s failed", command[0]);
}

bool tool_run(const char *const *command, const char *package, char **output, GError **error) {
  return tool_ask(command, package, 0, output, error);
}
