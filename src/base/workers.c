#include "base/workers.h"
#include "base/inputs.h"
#include "base/progress.h"
#include "base/scratch.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  pid_t process; /* 0 while idle */
  size_t job;
  gint64 deadline;
  GString *output;
} Worker;

typedef struct {
  const Jobs *jobs;
  Worker *workers;
  struct pollfd *pipes;
  size_t size, running;
  bool cancelled;
} Pool;

/* SIGUSR1 kills too, but unlike SIGKILL it waits for a file that is being written. */
static void die_with(pid_t parent) {
  sigset_t death;
  sigemptyset(&death);
  sigaddset(&death, SIGUSR1);
  signal(SIGUSR1, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &death, NULL);
  prctl(PR_SET_PDEATHSIG, SIGUSR1);
  if (getppid() != parent) _exit(1);
}

/* A worker writes the paths that it has read, each ended by a NUL, and then its answer. */
static json_t *read_answer(const GString *output) {
  const char *at = output->str, *const end = at + output->len;
  for (; at + strlen(at) < end; at += strlen(at) + 1) inputs_guard(at);
  return json_loads(at, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static _Noreturn void work(const Jobs *jobs, size_t job, int output, pid_t parent) {
  die_with(parent);
  const size_t inherited = inputs_count();
  if (job || !jobs->first_shows_progress) progress_disable();
  const json_t *answer = jobs->work(jobs->context, job);
  FILE *stream = fdopen(output, "w");
  for (size_t i = inherited; i < inputs_count(); i++)
    fwrite(inputs_path(i), strlen(inputs_path(i)) + 1, 1, stream);
  _exit(!answer || json_dumpf(answer, stream, JSON_COMPACT | JSON_ENCODE_ANY) || fclose(stream));
}

static void start(Pool *pool, size_t slot, size_t job) {
  const Jobs *jobs = pool->jobs;
  const pid_t parent = getpid();
  int ends[2] = {-1, -1};
  const pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
  if (!child) work(jobs, job, ends[1], parent);
  if (child < 0) {
    g_autofree char *failure = g_strdup_printf("no worker could be started: %s", g_strerror(errno));
    pool->cancelled = !jobs->done(jobs->context, job, NULL, failure);
    close(ends[0]);
  } else {
    const gint64 deadline = g_get_monotonic_time() + (gint64)(jobs->kill_after * 1e6);
    pool->workers[slot] =
        (Worker){child, job, jobs->kill_after > 0 ? deadline : G_MAXINT64, g_string_new(NULL)};
    pool->pipes[slot].fd = ends[0];
    pool->running++;
  }
  close(ends[1]);
}

static void finish(Pool *pool, size_t slot, bool killed) {
  Worker *worker = &pool->workers[slot];
  if (killed) kill(worker->process, SIGKILL);
  int status = 0;
  while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) continue;
  if (!pool->cancelled) {
    json_t *answer = status ? NULL : read_answer(worker->output);
    const bool is_late = killed || (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF);
    g_autofree char *failure = is_late ? g_strdup("the worker ran out of time")
                               : WIFSIGNALED(status)
                                   ? g_strdup_printf("the worker died: %s", g_strsignal(WTERMSIG(status)))
                                   : g_strdup("the worker gave no answer");
    pool->cancelled = !pool->jobs->done(pool->jobs->context, worker->job, answer, answer ? NULL : failure);
  }
  close(pool->pipes[slot].fd);
  pool->pipes[slot].fd = -1;
  g_string_free(worker->output, true);
  worker->process = 0;
  pool->running--;
}

static void attend(Pool *pool) {
  enum { PATIENCE_MILLISECONDS = 100 };
  const bool ready = poll(pool->pipes, pool->size, pool->cancelled ? 0 : PATIENCE_MILLISECONDS) > 0;
  for (size_t slot = 0; slot < pool->size; slot++) {
    Worker *worker = &pool->workers[slot];
    if (!worker->process) continue;
    if (ready && pool->pipes[slot].revents) {
      char buffer[1 << 16];
      const ssize_t size = read(pool->pipes[slot].fd, buffer, sizeof buffer);
      if (size > 0) g_string_append_len(worker->output, buffer, size);
      if (!size) finish(pool, slot, false);
    } else if (pool->cancelled || g_get_monotonic_time() > worker->deadline) {
      finish(pool, slot, true);
    }
  }
}

void workers_run(const Jobs *jobs) {
  const size_t size = MAX(1, MIN(jobs->parallel, jobs->count));
  g_autofree Worker *workers = g_new0(Worker, size);
  g_autofree struct pollfd *pipes = g_new(struct pollfd, size);
  for (size_t slot = 0; slot < size; slot++) pipes[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
  Pool pool = {.jobs = jobs, .workers = workers, .pipes = pipes, .size = size};
  fflush(NULL);
  scratch_root();
  for (size_t next = 0; pool.running || (next < jobs->count && !pool.cancelled);) {
    for (size_t slot = 0; slot < size && next < jobs->count && !pool.cancelled; slot++)
      if (!workers[slot].process) start(&pool, slot, next++);
    if (pool.running) attend(&pool);
    if (jobs->tick) jobs->tick(jobs->context);
  }
  if (jobs->first_shows_progress) progress_clear();
}
