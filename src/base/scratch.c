#include "base/scratch.h"
#include "base/arena.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A killed process cannot tidy up, so a janitor does. It reads from a pipe that every process of the run
 * holds open, and so wakes when the last of them has ended. */
static struct {
  char *root;
  pid_t owner, janitor;
  int lifeline;
} run = {.lifeline = -1};

struct Scratch {
  Arena *arena;
  const char *folder;
};

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk) {
  remove(path);
  return 0;
}

static void remove_tree(const char *folder) {
  enum { OPEN_FOLDERS = 8 };
  nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* It leaves the process group, which a terminal or `timeout` signals as a whole. */
static _Noreturn void wait_and_tidy(int lifeline) {
  setsid();
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDOUT_FILENO);
  for (char byte; read(STDIN_FILENO, &byte, 1) > 0;) continue;
  remove_tree(run.root);
  _exit(0);
}

static void tidy_at_exit(void) {
  if (getpid() != run.owner) return;
  remove_tree(run.root);
  if (run.janitor > 0 && !kill(run.janitor, SIGKILL)) waitpid(run.janitor, NULL, 0);
}

static void start_janitor(void) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) return;
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  if (!(run.janitor = fork())) wait_and_tidy(ends[0]);
  sigprocmask(SIG_SETMASK, &before, NULL);
  close(ends[0]);
  run.lifeline = ends[1];
}

const char *scratch_root(void) {
  if (run.root) return run.root;
  g_autoptr(GRand) random = g_rand_new();
  g_autofree char *name = g_strdup_printf("proviso-%08x%08x", g_rand_int(random), g_rand_int(random)),
                  *folder = g_canonicalize_filename(g_get_tmp_dir(), NULL);
  run.root = g_build_filename(folder, name, NULL);
  run.owner = getpid();
  start_janitor();
  atexit(tidy_at_exit);
  return run.root;
}

bool scratch_holds(const char *path) { return run.root && g_str_has_prefix(path, run.root); }

void scratch_hold_across_exec(void) { fcntl(run.lifeline, F_SETFD, 0); }

Scratch *scratch_new(GError **error) {
  g_autofree char *folder = g_build_filename(scratch_root(), "XXXXXX", NULL);
  if ((mkdir(run.root, 0700) && errno != EEXIST) || !g_mkdtemp(folder)) {
    error_at(error, (Place){.file = g_get_tmp_dir()}, "no temporary folder can be made here: %s; set TMPDIR",
             g_strerror(errno));
    return NULL;
  }
  Arena *arena = arena_new();
  return arena_copy(arena, &(Scratch){arena, arena_string(arena, folder)}, sizeof(Scratch));
}

void scratch_free(Scratch *scratch) {
  if (!scratch) return;
  remove_tree(scratch->folder);
  arena_free(scratch->arena);
}

const char *scratch_path(Scratch *scratch, const char *name) {
  return arena_printf(scratch->arena, "%s/%s", scratch->folder, name);
}
