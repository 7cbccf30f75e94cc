/* Times a loop against its summary on the processor itself. This is the one place that runs the user's code
 * natively. */
#include "analysis/loops/loops_private.h"
#include "base/workers.h"
#include <dlfcn.h>
#include <time.h>

enum { CANDIDATES = 48, MARGIN = 64, BUFFER_BYTES = 4096, CALLS = 2000, REPEATS = 15, PATIENCE_SECONDS = 20 };

/* A summary costs a call, so it wins only on strings that are long enough. */
static const unsigned longest_runs[] = {4, 32, 256};

typedef struct {
  const char *library;
  const Extract *extract;
  const Behaviour *behaviour;
  json_t *timings;
  const char *failure;
} Trial;

typedef void Harnessed(void);

static double nanoseconds_per_call(void *library, const char *name) {
  const union {
    void *address;
    Harnessed *function;
  } symbol = {dlsym(library, name)};
  double best = G_MAXDOUBLE;
  for (unsigned repeat = 0; repeat < REPEATS; repeat++) {
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (unsigned call = 0; call < CALLS; call++) symbol.function();
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    best = MIN(best,
               ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / CALLS);
  }
  return best;
}

/* The one on which the loop goes furthest, among those with no null pointer. */
static const Model *choose_example(const Behaviour *behaviour, const GPtrArray *examples) {
  const Model *chosen = NULL;
  for (size_t i = 0; i < examples->len; i++) {
    const Model *example = examples->pdata[i];
    bool is_usable = example_reach(behaviour, example) < BUFFER_BYTES / 2;
    for (size_t j = 0; j < behaviour->count; j++)
      is_usable &= !behaviour->variables[j].is_pointer || model_word(example, behaviour->inputs[j]);
    if (is_usable && (!chosen || example_reach(behaviour, example) > example_reach(behaviour, chosen)))
      chosen = example;
  }
  return chosen;
}

static json_t *time_both(void *context, G_GNUC_UNUSED size_t job) {
  const Trial *trial = context;
  const Behaviour *behaviour = trial->behaviour;
  void *library = dlopen(trial->library, RTLD_LAZY | RTLD_LOCAL);
  if (!library) return result_text("%s", dlerror());
  uint64_t *values = dlsym(library, HARNESS_VALUES);
  const Alphabet alphabet = alphabet_of(behaviour, "");
  json_t *timings = json_array();
  for (size_t i = 0; i < G_N_ELEMENTS(longest_runs); i++) {
    g_autoptr(GPtrArray) examples = examples_draw(behaviour, &alphabet, CANDIDATES, longest_runs[i]);
    const Model *example = choose_example(behaviour, examples);
    if (!example) continue;
    uint8_t buffer[BUFFER_BYTES];
    for (size_t at = 0; at < BUFFER_BYTES; at++)
      buffer[at] = model_byte(example, behaviour->memory, EXAMPLE_ADDRESS - MARGIN + at);
    for (size_t j = 0; j < behaviour->count; j++)
      values[HARNESS_INPUTS + j] =
          model_word(example, behaviour->inputs[j]) +
          (behaviour->variables[j].is_pointer ? (uintptr_t)buffer + MARGIN - EXAMPLE_ADDRESS : 0);
    const double loop = nanoseconds_per_call(library, harness_function(trial->extract->loop, false)),
                 summary = nanoseconds_per_call(library, harness_function(trial->extract->loop, true));
    json_array_append_new(timings, json_pack("{s:I, s:f, s:f}", "characters",
                                             (json_int_t)example_reach(behaviour, example),
                                             "loop_nanoseconds", loop, "summary_nanoseconds", summary));
  }
  return timings;
}

static bool take_timings(void *context, G_GNUC_UNUSED size_t job, json_t *answer, const char *failure) {
  Trial *trial = context;
  if (json_is_array(answer)) {
    trial->timings = answer;
    return true;
  }
  trial->failure = arena_string(trial->behaviour->arena, answer ? json_string_value(answer) : failure);
  json_decref(answer);
  return true;
}

json_t *measure_natively(const char *library, const Extract *extract, const Behaviour *behaviour,
                         const char **failure) {
  Trial trial = {.library = library, .extract = extract, .behaviour = behaviour};
  workers_run(&(Jobs){.count = 1,
                      .parallel = 1,
                      .kill_after = PATIENCE_SECONDS,
                      .context = &trial,
                      .work = time_both,
                      .done = take_timings});
  *failure = trial.failure;
  return trial.timings;
}
