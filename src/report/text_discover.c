#include "report/text_discover.h"

static void write_error(const Text *text, const json_t *error) {
  const json_t *worst = json_object_get(error, "worst");
  if (worst)
    text_line(text, 1, "the worst input found is %s, which returns %s and is off by more than %s",
              result_string(worst, "call"), result_string(worst, "result"), result_string(worst, "exceeds"));
}

void text_discover(const Text *text, const json_t *result) {
  text_headline(text, result, "%s in %s", result_string(result, "name"), result_string(result, "binary"));
  if (result_string(result, "acsl")) {
    g_autofree char *clauses = g_strchomp(g_strdup(result_string(result, "acsl")));
    text_line(text, 1, "%s", clauses);
    if (result_string(result, "excludes"))
      text_line(text, 1, "the precondition is not the weakest: %s is good too",
                result_string(result, "excludes"));
  }
  write_error(text, json_object_get(result, "error"));
  text_caveats(text, result);
}
