#include "report/text_explore.h"

enum { BRIEF_FRAMES = 6, BRIEF_UNSUPPORTED = 5 };

static long long number(const json_t *object, const char *member) {
  return json_integer_value(json_object_get(object, member));
}

static void write_frame(const Text *text, const json_t *frame) {
  const char *place = result_string(frame, "place"), *file = result_string(frame, "file");
  if (file)
    text_line(text, 2, "in %s, %s:%lld", place, file, number(frame, "line"));
  else
    text_line(text, 2, "in %s", place);
}

static void write_findings(const Text *text, const json_t *result, const char *member, bool is_replay) {
  size_t position;
  const json_t *finding;
  json_array_foreach (json_object_get(result, member), position, finding) {
    text_line(text, 1, "%s", result_string(finding, "message"));
    const json_t *frames = json_object_get(finding, "backtrace");
    for (size_t i = 0; i < json_array_size(frames) && (i < BRIEF_FRAMES || text->verbose || is_replay); i++)
      write_frame(text, json_array_get(frames, i));
    if (result_string(finding, "screenshot"))
      text_line(text, 2, "screenshot: %s", result_string(finding, "screenshot"));
    if (!is_replay) text_line(text, 2, "proviso replay %s", result_string(finding, "path"));
  }
}

void text_explore(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  write_findings(text, result, "crashes", false);
  write_findings(text, result, "hangs", false);
  text_line(text, 1, "%lld runs in %.1f s covered %lld blocks; %s/queue holds %lld inputs",
            number(result, "runs"), json_number_value(json_object_get(result, "seconds")),
            number(result, "blocks"), result_string(result, "output"), number(result, "queue"));
  if (result_string(result, "lcov")) text_line(text, 1, "line coverage: %s", result_string(result, "lcov"));
  const json_t *unsupported = json_object_get(result, "unsupported");
  const size_t count = json_array_size(unsupported),
               shown = text->verbose ? count : MIN(count, BRIEF_UNSUPPORTED);
  for (size_t i = 0; i < shown; i++)
    text_line(text, 1, "%lld runs ended early: the program %s",
              number(json_array_get(unsupported, i), "runs"),
              result_string(json_array_get(unsupported, i), "message"));
  if (shown < count)
    text_line(text, 1, "runs ended early at %zu more places; --verbose lists them", count - shown);
  text_caveats(text, result);
}

void text_replay(const Text *text, const json_t *result) {
  text_headline(text, result, "%s", result_string(result, "name"));
  write_findings(text, result, "crashes", true);
  write_findings(text, result, "hangs", true);
  text_caveats(text, result);
  const char *directory = result_string(result, "directory");
  text_line(text, 0, "To run it natively, in bash%s%s:", directory ? " from " : "",
            directory ? directory : "");
  text_line(text, 1, "%s", result_string(result, "command"));
}
