#include "analysis/explore/findings.h"
#include <string.h>

enum { NAME_DIGITS = 12, MINIMISING_RUNS = 400, MINIMISING_INSTRUCTIONS = 200000000, HANG_RUNS = 40 };

static char *describe(const Runner *runner, uint64_t address) {
  const Program *program = runner_program(runner);
  return modules_describe(program->modules, program->machine, address);
}

char *finding_name(const Runner *runner, const RunResult *result) {
  g_autofree char *place = describe(runner, result->place),
                  *text = g_strconcat(result->cause, " at ", place, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
  return g_strdup_printf("%s-%.*s", result->ending == ENDING_HANG ? "hang" : "crash", NAME_DIGITS, digest);
}

typedef struct {
  Runner *runner;
  Sample *sample;
  RunResult *result;
  RunRequest request;
  uint64_t instructions;
  unsigned runs;
} Minimiser;

static bool has_effort_left(const Minimiser *minimiser) {
  return minimiser->runs < (minimiser->result->ending == ENDING_HANG ? HANG_RUNS : MINIMISING_RUNS) &&
         minimiser->instructions < MINIMISING_INSTRUCTIONS;
}

/* The gestures are the part after the last. */
static size_t length_of(const Sample *sample, unsigned part) {
  return part < sample_part_count(sample->form) ? sample_part(sample, part).length : sample->gestures->len;
}

static bool try_without(Minimiser *minimiser, unsigned part, Span span) {
  g_autoptr(Sample) shorter = sample_copy(minimiser->sample);
  if (part < sample_part_count(shorter->form))
    sample_splice(shorter, (Span){sample_part(shorter, part).start + span.start, span.length}, "", 0);
  else
    g_array_remove_range(shorter->gestures, (guint)span.start, (guint)span.length);
  const RunResult result = runner_run(minimiser->runner, shorter, &minimiser->request);
  minimiser->runs = result.ending == ENDING_CUT ? MINIMISING_RUNS : minimiser->runs + 1;
  minimiser->instructions += result.instructions;
  if (result.place != minimiser->result->place || !g_str_equal(result.cause, minimiser->result->cause))
    return false;
  const Sample longer = *minimiser->sample;
  *minimiser->sample = *shorter;
  *shorter = longer;
  *minimiser->result = result;
  return true;
}

/* Pieces of halving sizes, from the end, where removing one moves nothing else. */
static void minimise_part(Minimiser *minimiser, unsigned part) {
  for (size_t size = (size_t)1 << g_bit_storage(length_of(minimiser->sample, part)); size; size /= 2)
    for (size_t end = length_of(minimiser->sample, part); end >= size && has_effort_left(minimiser);
         end -= size)
      try_without(minimiser, part, (Span){end - size, size});
}

void finding_minimise(Runner *runner, Sample *sample, RunResult *result, uint64_t instructions) {
  Minimiser minimiser = {.runner = runner,
                         .sample = sample,
                         .result = result,
                         .request = {.instructions = instructions, .soils_stack = true}};
  /* A shorter input may leave a buffer's end as it was, which natively is not what it is here. */
  minimiser.request.soils_stack = try_without(&minimiser, sample_part_count(sample->form), (Span){0});
  for (unsigned part = sample_part_count(sample->form) + 1; part--;) minimise_part(&minimiser, part);
}

static json_t *describe_frame(const Runner *runner, uint64_t address) {
  const Program *program = runner_program(runner);
  g_autofree char *place = describe(runner, address);
  const Place source = modules_source(program->modules, program->machine, address);
  json_t *frame = json_pack("{so}", "place", result_text("%s", place));
  if (source.file)
    json_object_update_new(frame,
                           json_pack("{so si}", "file", result_text("%s", source.file), "line", source.line));
  return frame;
}

json_t *finding_describe(const Runner *runner, const RunResult *result) {
  const bool found_at_exit = result->place == kernel_entry(runner_program(runner)->kernel);
  json_t *finding = found_at_exit ? json_pack("{ss}", "place", "the end of the run")
                                  : describe_frame(runner, result->place);
  json_t *frames = json_array();
  for (size_t i = 0; i < result->frame_count; i++)
    json_array_append_new(frames, describe_frame(runner, result->frames[i]));
  json_object_set_new(finding, "cause", result_text("%s", result->cause));
  json_object_set_new(finding, "message",
                      result_text("%s at %s", result->cause, result_string(finding, "place")));
  json_object_set_new(finding, "signal",
                      result->signal ? result_text("SIG%s", sigabbrev_np(result->signal)) : json_null());
  json_object_set_new(finding, "backtrace", frames);
  const NetworkUse *network = &result->network;
  if (network->is_used)
    json_object_set_new(finding, "network",
                        json_pack("{ss ss ss si}", "role", network->is_client ? "client" : "server",
                                  "protocol", network->is_datagram ? "udp" : "tcp", "address",
                                  network->is_ipv6 ? "::1" : "127.0.0.1", "port", network->port));
  return finding;
}

void finding_add_to(json_t *result, const json_t *finding) {
  const Place place = {.file = result_string(finding, "file"),
                       .line = (unsigned)json_integer_value(json_object_get(finding, "line"))};
  result_add_finding(result, place, result_string(finding, "message"));
}
