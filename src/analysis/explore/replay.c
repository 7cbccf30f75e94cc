#include "analysis/explore/corpus.h"
#include "analysis/explore/findings.h"
#include <errno.h>
#include <unistd.h>

/* Where a sample lies in an output folder. */
typedef struct {
  const char *folder, *shelf, *name;
} Shelving;

static json_t *judge(const Runner *runner, const Shelving *place, const ProgramUnderTest *subject,
                     const Sample *sample, const RunResult *run) {
  static const Verdict verdicts[] = {[ENDING_NORMAL] = VERDICT_BOUNDED,
                                     [ENDING_CRASH] = VERDICT_VIOLATED,
                                     [ENDING_HANG] = VERDICT_BOUNDED,
                                     [ENDING_UNSUPPORTED] = VERDICT_UNKNOWN,
                                     [ENDING_CUT] = VERDICT_UNKNOWN};
  json_t *result = result_new(place->name, verdicts[run->ending]);
  json_auto_t *finding = finding_describe(runner, run);
  corpus_add_paths(finding, place->folder, place->shelf, place->name, sample->form);
  finding_add_command(finding, subject, runner_program(runner)->machine->arch, sample);
  json_object_set(result, "command", json_object_get(finding, "command"));
  json_object_set_new(result, "crashes",
                      run->ending == ENDING_CRASH ? json_pack("[O]", finding) : json_array());
  json_object_set_new(result, "hangs", run->ending == ENDING_HANG ? json_pack("[O]", finding) : json_array());
  const char *message =
      run->ending == ENDING_NORMAL ? "ends without a crash" : result_string(finding, "message");
  if (run->ending == ENDING_CRASH)
    finding_add_to(result, finding);
  else
    json_object_set_new(result, "reason", result_text("on this input the program %s", message));
  return result;
}

static json_t *replay_in(Rig *rig, const Shelving *place, const char *directory, GError **error) {
  g_autoptr(Sample) sample = corpus_load(place->folder, place->shelf, place->name, &rig->form, error);
  if (!sample) return NULL;
  if (chdir(directory)) {
    error_at(error, (Place){.file = directory}, "the program was explored from this folder: %s",
             g_strerror(errno));
    return NULL;
  }
  g_autoptr(Runner) runner = runner_new(rig, error);
  if (!runner || !rig_open_display(rig, error)) return NULL;
  const RunResult run =
      runner_run(runner, sample, &(RunRequest){.instructions = rig->subject->hang_instructions});
  return judge(runner, place, rig->subject, sample, &run);
}

static const char *parent_of(const char *path, Arena *arena) {
  return arena_adopt(arena, g_path_get_dirname(path), g_free);
}
static const char *name_of(const char *path, Arena *arena) {
  return arena_adopt(arena, g_path_get_basename(path), g_free);
}

json_t *explore_replay(const char *path, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autofree char *whole = g_canonicalize_filename(path, NULL), *here = g_get_current_dir();
  const char *shelf = parent_of(whole, arena), *directory;
  const Shelving place = {parent_of(shelf, arena), name_of(shelf, arena), name_of(whole, arena)};
  ProgramUnderTest subject;
  if (!corpus_read_subject(place.folder, arena, &subject, &directory, error)) {
    g_prefix_error(error, "%s: not a file in the crashes, hangs or queue of an output folder\n", path);
    return NULL;
  }
  Rig rig;
  rig_init(&rig, &subject);
  json_t *result = replay_in(&rig, &place, directory, error);
  rig_clear(&rig);
  if (result && !g_str_equal(here, directory))
    json_object_set_new(result, "directory", result_text("%s", directory));
  if (chdir(here) && result) result_append(result, "warnings", result_text("cannot return to %s", here));
  return result;
}
