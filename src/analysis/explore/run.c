/* One run, from the snapshot to its end. */
#include "analysis/explore/runner_private.h"
#include <string.h>

enum {
  SLICE = 1 << 20,
  LOOP_INSTRUCTIONS = 20000, /* for which a hang is watched, to find its loop */
  TIME_OUT_LIMIT = 100,      /* for a program that has nothing else to wait for */
  WINDOW_PATIENCE = 50,      /* milliseconds */
};

typedef struct {
  Runner *runner;
  Sample *sample;
  const RunRequest *request;
  Kernel *kernel;
  Machine *machine;
  Tracer *tracer; /* NULL unless it is traced */
  const Observer *observer;
  RunResult result;
  unsigned time_outs, gestures_done, gestures_kept, gestures_wanted;
  size_t unknown_edges;
  uint64_t woken_at; /* the count of instructions when the X server last had news */
} Run;

static void give_input(const Run *run) {
  const Rig *rig = run->runner->rig;
  const SampleForm *form = &rig->form;
  const GByteArray *bytes = run->sample->bytes;
  g_autoptr(GBytes) all = g_bytes_new_static(bytes->data, bytes->len);
  const Term *terms = run->tracer && !run->request->measures ? run->tracer->variables : NULL;
  for (unsigned i = 0; i < form->string_count; i++)
    content_store((Content){all, terms}, (uint64_t)i * form->string_bytes, run->machine->memory,
                  g_array_index(run->runner->strings, uint64_t, i), form->string_bytes);
  if (rig->display) kernel_set_display(run->kernel, display_connect(rig->display));
  if (!form->has_data) return;
  g_autoptr(GBytes) data = sample_raw(run->sample);
  const Content content = {data, terms ? terms + form->data_start : NULL};
  if (form->has_file)
    kernel_add_file(run->kernel, INPUT_PATH, content);
  else if (rig->subject->network)
    kernel_set_network(run->kernel, content);
  else
    kernel_set_input(run->kernel, content);
}

static void soil_stack(Machine *machine) {
  uint8_t dirt[4 * PAGE_BYTES];
  memset(dirt, 'Z', sizeof dirt);
  memory_write(machine->memory, machine->words[machine->arch->stack_pointer] - sizeof dirt, dirt,
               sizeof dirt);
}

/* The functions from here on return whether the run goes on. */
static bool end(Run *run, Ending ending, const char *cause, uint64_t instruction) {
  const Edges *edges = run->runner->rig->edges;
  RunResult *result = &run->result;
  result->ending = ending;
  if (ending == ENDING_NORMAL || ending == ENDING_CUT) return false;
  g_strlcpy(result->cause, cause, sizeof result->cause);
  result->frames[result->frame_count++] = instruction;
  /* Two bytes before a return address lie within the call, on every processor. */
  for (size_t i = 0; i + 1 < FRAME_LIMIT && edges_caller(edges, i); i++)
    result->frames[result->frame_count++] = edges_caller(edges, i) - 2;
  result->place = instruction;
  for (size_t i = CALL_DEPTH; i-- && !edges_covers(edges, instruction);)
    if (edges_caller(edges, i) && edges_covers(edges, edges_caller(edges, i) - 2))
      result->place = edges_caller(edges, i) - 2;
  return false;
}

static bool end_with(Run *run, Ending ending, const Outcome *outcome) {
  const Stop *stop = &outcome->stop;
  const bool is_access =
      stop->kind == STOP_FAULT && (stop->fault == FAULT_READ || stop->fault == FAULT_WRITE);
  const char *misuse =
      is_access ? fence_explain_fault(run->runner->fence, stop->address, stop->fault == FAULT_WRITE) : NULL;
  const uint64_t stack = run->machine->words[run->machine->arch->stack_pointer];
  const bool overflows = is_access && !misuse && run->runner->rig->edges->depth > CALL_DEPTH &&
                         stop->address - (stack - SLICE) < 2 * (uint64_t)SLICE;
  g_autofree char *cause = outcome_describe(outcome, run->machine);
  if (outcome->kind == OUTCOME_KILLED && !misuse) run->result.signal = outcome->status;
  return end(run, ending, misuse ? misuse : overflows ? "overflows its stack" : cause, stop->instruction);
}

static bool end_normally(Run *run, uint64_t instruction) {
  const char *misuse = fence_check_all(run->runner->fence, run->machine->memory);
  end(run, misuse ? ENDING_CRASH : ENDING_NORMAL, misuse, instruction);
  /* Where the program happens to end says nothing of the cause. */
  run->result.place = kernel_entry(run->kernel);
  return false;
}

static bool invent_gesture(const Run *run) {
  if (run->sample->gestures->len >= run->gestures_wanted) return false;
  Display *display = run->runner->rig->display;
  g_autoptr(GArray) areas = display_areas(display);
  if (!areas->len) return false;
  const Gesture gesture = gesture_invent(run->request->random, areas);
  g_array_append_val(run->sample->gestures, gesture);
  return true;
}

static void keep_useful_gestures(Run *run) {
  const Rig *rig = run->runner->rig;
  const size_t unknown = run->request->new_gestures ? edges_count_unknown(rig->edges, rig->known) : 0;
  if (unknown > run->unknown_edges) run->gestures_kept = MAX(run->gestures_kept, run->gestures_done);
  run->unknown_edges = unknown;
}

/* The program is idle when it waits, the server has nothing for it, and one timer has had its turn. */
static bool serve_display(Run *run, const Outcome *outcome) {
  Display *display = run->runner->rig->display;
  /* News does not wake a program that is sleeping. */
  const bool is_deaf = run->woken_at == run->machine->instructions;
  if (!is_deaf && display_settle(display, 0)) {
    run->woken_at = run->machine->instructions;
    return true;
  }
  if (is_deaf && (!outcome->may_time_out || run->time_outs > TIME_OUT_LIMIT))
    return end_normally(run, outcome->stop.instruction);
  if (outcome->may_time_out && (!run->time_outs++ || is_deaf)) {
    kernel_time_out(run->kernel);
    return true;
  }
  keep_useful_gestures(run);
  if (run->gestures_done == run->sample->gestures->len && !invent_gesture(run))
    return (!run->gestures_done && run->gestures_wanted && display_settle(display, WINDOW_PATIENCE)) ||
           end_normally(run, outcome->stop.instruction);
  display_perform(display, &g_array_index(run->sample->gestures, Gesture, run->gestures_done++));
  run->time_outs = 0;
  return true;
}

static bool serve_wait(Run *run, const Outcome *outcome) {
  const Rig *rig = run->runner->rig;
  if (rig->display && kernel_uses_display(run->kernel)) return serve_display(run, outcome);
  if (outcome->may_time_out && run->time_outs++ < TIME_OUT_LIMIT) {
    kernel_time_out(run->kernel);
    return true;
  }
  const bool is_expected =
      outcome->may_time_out || rig->subject->network || kernel_network_use(run->kernel).is_awaited;
  return is_expected ? end_normally(run, outcome->stop.instruction) : end_with(run, ENDING_HANG, outcome);
}

static Outcome advance(Run *run, uint64_t instructions) {
  return kernel_run(run->kernel, run->runner->program->executor, run->machine, run->observer, instructions);
}

static bool react(Run *run, const Outcome *outcome);

static bool serve_hook(Run *run) {
  const uint64_t address = run->machine->pc;
  Executor *executor = run->runner->program->executor;
  const char *misuse;
  switch (library_serve(run->runner->library, run->machine, &misuse)) {
  case SERVICE_DONE: return true;
  case SERVICE_NO_ROOM: return end(run, ENDING_UNSUPPORTED, "outgrows the checked heap", address);
  case SERVICE_MISUSE:
    edges_arrive(run->runner->rig->edges, address);
    return end(run, ENDING_CRASH, misuse, address);
  case SERVICE_PASS: break;
  }
  executor_unhook(executor, address);
  const Outcome outcome = advance(run, 1);
  executor_hook(executor, address);
  return react(run, &outcome);
}

static bool serve_stop(Run *run, const Stop *stop) {
  switch (stop->kind) {
  case STOP_HOOK: return serve_hook(run);
  case STOP_SYMBOLIC_TARGET:
    tracer_jump(run->tracer, stop->instruction, (Value){run->machine->pc, stop->target});
    return true;
  case STOP_SYMBOLIC_CONTEXT: run->machine->symbols[stop->slot] = NO_TERM; return true;
  default: return end(run, ENDING_CUT, NULL, 0);
  }
}

static bool react(Run *run, const Outcome *outcome) {
  switch (outcome->kind) {
  case OUTCOME_RUNNING: return true;
  case OUTCOME_STOPPED: return serve_stop(run, &outcome->stop);
  case OUTCOME_WAITING: return serve_wait(run, outcome);
  case OUTCOME_UNSUPPORTED: return end_with(run, ENDING_UNSUPPORTED, outcome);
  case OUTCOME_KILLED:
    if (outcome_is_crash(outcome)) return end_with(run, ENDING_CRASH, outcome);
    break;
  case OUTCOME_EXITED: break;
  }
  return end_normally(run, outcome->stop.instruction);
}

static bool run_until(Run *run, uint64_t instructions) {
  while (run->machine->instructions < instructions) {
    const Outcome outcome = advance(run, instructions - run->machine->instructions);
    if (!react(run, &outcome)) return false;
  }
  return true;
}

static bool is_worth_going_on(Run *run) {
  const Rig *rig = run->runner->rig;
  const bool is_full = run->tracer && run->tracer->decisions->len == DECISION_LIMIT;
  if (is_full || (rig->stop && *rig->stop) || (rig->budget && budget_exhausted(rig->budget)))
    return end(run, ENDING_CUT, NULL, 0);
  if (memory_in_use() < (run->tracer ? BLOATED_BYTES * 3 / 2 : MEMORY_LIMIT)) return true;
  return end(run, run->tracer ? ENDING_CUT : ENDING_UNSUPPORTED, "needs more memory than a run may have",
             run->machine->pc);
}

static void run_to_end(Run *run) {
  Edges *edges = run->runner->rig->edges;
  const uint64_t limit = run->machine->instructions + run->request->instructions;
  while (run->machine->instructions < limit)
    if (!run_until(run, MIN(limit, run->machine->instructions + SLICE)) || !is_worth_going_on(run)) return;
  edges->outer_depth = SIZE_MAX;
  if (!run_until(run, limit + LOOP_INSTRUCTIONS)) return;
  end(run, ENDING_HANG, "hangs", run->machine->pc);
  if (edges->outer_depth != SIZE_MAX) run->result.place = edges->outer_block;
}

static void on_block(void *edges, const Block *block) { edges_enter(edges, block); }

RunResult runner_run(Runner *runner, Sample *sample, const RunRequest *request) {
  const Program *program = runner->program;
  g_autoptr(Kernel) kernel = kernel_fork(program->kernel);
  g_autoptr(Machine) machine = machine_fork(program->machine);
  Run run = {.runner = runner,
             .sample = sample,
             .request = request,
             .kernel = kernel,
             .machine = machine,
             .tracer = request->traced ? runner_tracer(runner) : NULL,
             .gestures_kept = sample->gestures->len,
             .gestures_wanted = MIN(sample->gestures->len + request->new_gestures, GESTURE_LIMIT)};
  const Observer plain = {.context = runner->rig->edges, .block = on_block};
  run.observer = run.tracer ? &run.tracer->observer : &plain;
  if (run.tracer) tracer_begin_run(run.tracer, sample);
  edges_begin_run(runner->rig->edges);
  if (request->measures) tracer_measure(run.tracer);
  fence_begin_run(runner->fence);
  library_begin_run(runner->library, run.tracer, request->is_wary);
  give_input(&run);
  if (request->soils_stack) soil_stack(machine);
  run_to_end(&run);
  keep_useful_gestures(&run);
  g_array_set_size(sample->gestures, run.result.ending == ENDING_NORMAL
                                         ? run.gestures_kept
                                         : MAX(run.gestures_kept, run.gestures_done));
  run.result.instructions = machine->instructions - program->machine->instructions;
  run.result.wants_more = kernel_input_ran_out(kernel);
  run.result.met_library = run.tracer && library_recognise(runner->library);
  run.result.network = kernel_network_use(kernel);
  return run.result;
}
