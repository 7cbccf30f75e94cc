/* Runs a program on one sample after another, each time from a snapshot at `main`. */
#pragma once
#include "analysis/explore/display.h"
#include "analysis/explore/tracer.h"
#include "binary/linux/program.h"

typedef struct Runner Runner;

enum { FRAME_LIMIT = 24, CAUSE_BYTES = 160 };

typedef enum {
  ENDING_NORMAL,
  ENDING_CRASH,
  ENDING_HANG,
  ENDING_UNSUPPORTED, /* ours, and not the program's */
  ENDING_CUT,         /* we lost interest */
} Ending;

typedef struct {
  Ending ending;
  char cause[CAUSE_BYTES]; /* a predicate: "aborts" */
  uint64_t place;          /* the innermost frame in covered code, or the head of a hang's loop */
  uint64_t frames[FRAME_LIMIT];
  size_t frame_count;
  int signal; /* that killed it, or 0 */
  uint64_t instructions;
  bool wants_more;  /* it read to the end of its data */
  bool met_library; /* functions that it called now have models, so tracing it again will differ */
  NetworkUse network;
} RunResult;

typedef struct {
  uint64_t instructions; /* after which it is a hang */
  bool traced;
  bool measures; /* with `traced`: over the length of the data, and not the bytes */
  bool is_wary;  /* with `traced`: it enters the functions that only their answers tell for the C library's */
  bool soils_stack; /* so that what depends on uninitialised variables turns out otherwise */

  /* Once the sample's gestures are used up, up to this many are invented and added to it. Those after the
   * last that reached something unknown are dropped again, unless the run ends badly. */
  unsigned new_gestures;
  GRand *random;
} RunRequest;

/* What outlives runners. */
typedef struct {
  const ProgramUnderTest *subject;
  SampleForm form;
  GBytes *setup; /* the subject's, once it is compiled */
  Edges *edges;
  KnownEdges *known;
  Display *display; /* NULL until a program with windows first runs */
  const Budget *budget;
  const _Atomic bool *stop; /* either of these cuts a run short */
} Rig;

void rig_init(Rig *rig, const ProgramUnderTest *subject);
void rig_clear(Rig *rig);
bool rig_open_display(Rig *rig, GError **error);

Runner *runner_new(Rig *rig, GError **error);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

RunResult runner_run(Runner *runner, Sample *sample, const RunRequest *request);

/* The record of the last traced run. */
Tracer *runner_tracer(Runner *runner);

/* Whether its terms have grown so many that a new runner should take its place. */
bool runner_is_bloated(const Runner *runner);

const Program *runner_program(const Runner *runner);

/* In the units of a Budget. */
static inline uint64_t run_cost(const RunResult *result, const Sample *sample) {
  enum { START_UNITS = 40, INSTRUCTIONS_PER_UNIT = 50, GESTURE_UNITS = 300 };
  return START_UNITS + result->instructions / INSTRUCTIONS_PER_UNIT +
         (uint64_t)sample->gestures->len * GESTURE_UNITS;
}
