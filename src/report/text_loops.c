#include "report/text_loops.h"

static long long count_of(const json_t *object, const char *member) {
  return json_integer_value(json_object_get(object, member));
}

static void write_funnel(const Text *text, const json_t *result) {
  static const struct {
    const char *member, *label;
  } stages[] = {{"all", "loops"},
                {"inner", "hold no other loop"},
                {"no_pointer_calls", "call nothing with a pointer"},
                {"read_only", "write through no pointer"},
                {"one_pointer", "read characters through one pointer"}};
  const json_t *funnel = json_object_get(result, "funnel"), *tuned = json_object_get(result, "tuned");
  for (size_t i = 0; i < G_N_ELEMENTS(stages); i++)
    text_line(text, 0, "%6lld %s", count_of(funnel, stages[i].member), stages[i].label);
  const long long past = count_of(result, "summarised_past_filters"),
                  others = count_of(result, "summarised") - past;
  text_line(text, 0,
            others ? "%6lld are summarised, and %lld more that fail a filter" : "%6lld are summarised", past,
            others);
  text_line(text, 0, "%6lld can be patched", count_of(result, "patched"));
  text_line(
      text, 0, "%6lld that pass the filters take one string to one pointer, and %lld of those are summarised",
      count_of(json_object_get(result, "scope"), "one_argument"), count_of(result, "summarised_in_scope"));
  if (count_of(result, "unread_files"))
    text_line(text, 0, "%lld of %lld files could not be read", count_of(result, "unread_files"),
              count_of(result, "files"));
  if (tuned)
    text_line(text, 0, "--vocabulary %s summarises %lld", result_string(tuned, "vocabulary"),
              count_of(tuned, "summarised"));
  fputc('\n', text->stream);
}

static void write_timings(const Text *text, const json_t *timings) {
  for (size_t i = 0; i < json_array_size(timings); i++) {
    const json_t *timing = json_array_get(timings, i);
    const double loop = json_real_value(json_object_get(timing, "loop_nanoseconds")),
                 summary = json_real_value(json_object_get(timing, "summary_nanoseconds"));
    text_line(text, 1, "over %lld characters: loop %.1f ns, summary %.1f ns, speed-up %.2f",
              count_of(timing, "characters"), loop, summary, loop / summary);
  }
}

void text_loops(const Text *text, const json_t *result) {
  const char *name = result_string(result, "name"), *function = result_string(result, "function"),
             *prototype = result_string(result, "prototype");
  if (json_object_get(result, "funnel")) {
    write_funnel(text, result);
    return;
  }
  if (json_is_false(json_object_get(result, "extracted"))) {
    text_line(text, 0, "%s in %s: rejected, as %s", name, function, result_string(result, "reason"));
    return;
  }
  text_headline(text, result, "%s%s%s", prototype ? prototype : name, function ? " in " : "",
                function ? function : "");
  if (result_string(result, "summary")) text_line(text, 2, "%s", result_string(result, "summary"));
  text_caveats(text, result);
  if (result_string(result, "not_patched_because"))
    text_line(text, 1, "not patched: %s", result_string(result, "not_patched_because"));
  write_timings(text, json_object_get(result, "native"));
}
