/* The term that a model gives in one run must have the real function's value on every other input. */
#include "analysis/explore/fixtures/calls.h"
#include "analysis/explore/runner.h"
#include "base/tool.h"
#include "support/unit.h"

enum { STRING_BYTES = 6, TRACES = 3, TRIALS = 300 };

static Sample *random_sample(const SampleForm *form, GRand *random, size_t function, int64_t error) {
  char strings[2][STRING_BYTES + 1] = {0};
  Sample *sample = sample_new(form);
  for (unsigned i = 0; i < 2; i++) {
    for (int at = g_rand_int_range(random, 0, STRING_BYTES + 1); at--;)
      strings[i][at] = "aabAB\xe9"[g_rand_int_range(random, 0, 6)];
    sample_splice(sample, sample_part(sample, i), strings[i], strlen(strings[i]));
  }
  const int byte = g_rand_int_range(random, 0, UINT8_MAX + 1);
  const int64_t input[] = {(int64_t)function, byte,
                           library_calls[function].call(strings[0], strings[1], byte) + error};
  sample_splice(sample, sample_part(sample, 2), input, sizeof input);
  return sample;
}

static bool holds_on(const Tracer *tracer, Term term, const Sample *sample) {
  g_autoptr(Model) model = model_new(tracer->terms);
  for (guint i = 0; i < sample->bytes->len; i++)
    model_set(model, tracer->variables[i], sample->bytes->data[i]);
  return model_word(model, term);
}

static void check_function(Runner *runner, const SampleForm *form, GRand *random, size_t function) {
  g_autoptr(Sample) traced = random_sample(form, random, function, 0);
  assert_int_equal(runner_run(runner, traced, &(RunRequest){.instructions = 100000, .traced = true}).ending,
                   ENDING_NORMAL);
  const Tracer *tracer = runner_tracer(runner);
  const Term agrees = g_array_index(tracer->decisions, Decision, tracer->decisions->len - 1).held;
  for (int trial = 0; trial < TRIALS; trial++) {
    g_autoptr(Sample) other = random_sample(form, random, function, trial % 2);
    if (holds_on(tracer, agrees, other) == trial % 2)
      fail_msg("%s differs from its model", library_calls[function].name);
  }
}

TEST(models_agree_with_the_c_library) {
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  const char *program = scratch_path(scratch, "calls"), *const none[] = {NULL};
  assert_true(tool_run((const char *[]){"gcc", "-O2", "-fno-builtin", "-D_GNU_SOURCE",
                                        "analysis/explore/fixtures/calls.c", "-o", program, NULL},
                       "gcc", NULL, NULL));
  const ProgramUnderTest subject = {.command = (const char *[]){program, ARGUMENT_MARK, ARGUMENT_MARK, NULL},
                                    .environment = none,
                                    .cover = none,
                                    .standard_input = true,
                                    .string_bytes = STRING_BYTES,
                                    .data_bytes = 64};
  Rig rig;
  rig_init(&rig, &subject);
  Runner *runner = runner_new(&rig, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < TRACES * G_N_ELEMENTS(library_calls); i++)
    check_function(runner, &rig.form, random, i / TRACES);
  runner_free(runner);
  rig_clear(&rig);
}

TEST(scripts_of_gestures_read_back) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GArray) areas = g_array_new(false, false, sizeof(Area));
  g_autoptr(GArray) written = g_array_new(false, false, sizeof(Gesture)), read = g_array_copy(written);
  g_array_append_vals(areas, &((Area){10, 20, 300, 200}), 1);
  while (written->len < GESTURE_LIMIT) {
    const Gesture gesture = gesture_invent(random, areas);
    g_array_append_val(written, gesture);
  }
  g_autofree char *script = gestures_to_script(written);
  gestures_from_script(read, script);
  assert_int_equal(read->len, written->len);
  assert_memory_equal(read->data, written->data, written->len * sizeof(Gesture));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(models_agree_with_the_c_library),
                                     cmocka_unit_test(scripts_of_gestures_read_back)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
