#include "report/text_recommend.h"

static void write_recommendation(const Text *text, const json_t *recommendation, bool is_first) {
  const char *requires = result_string(recommendation, "requires"),
             *adaptor = result_string(recommendation, "adaptor");
  const char *excluded = result_string(recommendation, "excludes");
  text_line(text, 0, "%s", is_first ? "It fits with" : "Or with");
  if (!g_str_equal(requires, "\\true")) {
    if (json_is_true(json_object_get(recommendation, "weakest")))
      text_line(text, 1, "requires %s;  // the weakest precondition", requires);
    else if (excluded && (is_first || text->verbose))
      text_line(text, 1, "requires %s;  // not the weakest: %s is good too", requires, excluded);
    else
      text_line(text, 1, "requires %s;", requires);
  }
  if (adaptor) text_line(text, 1, "%s", adaptor);
  if (result_string(recommendation, "warning"))
    text_line(text, 1, "warning: %s", result_string(recommendation, "warning"));
  if (result_verdict(recommendation) == VERDICT_BOUNDED)
    text_line(text, 1, "bounded: %s", result_string(recommendation, "reason"));
}

static void write_weaker(const Text *text, const json_t *weaker, bool is_first) {
  text_line(text, 0, "%s the weaker postcondition%s", is_first ? "It keeps" : "Or accept",
            result_verdict(weaker) == VERDICT_BOUNDED ? ", which is bounded" : "");
  if (result_string(weaker, "requires"))
    text_line(text, 1, "requires %s;", result_string(weaker, "requires"));
  const json_t *clauses = json_object_get(weaker, "ensures");
  for (size_t i = 0; i < json_array_size(clauses); i++)
    text_line(text, 1, "ensures %s;", result_string(json_array_get(clauses, i), "text"));
}

void text_recommend(const Text *text, const json_t *result) {
  const json_t *recommendations = json_object_get(result, "recommendations"),
               *weaker = json_object_get(result, "weaker_postcondition");
  const size_t count = json_array_size(recommendations);
  for (size_t i = 0; i < count; i++) write_recommendation(text, json_array_get(recommendations, i), !i);
  if (weaker) write_weaker(text, weaker, !count);
  if (recommendations && !count && !weaker)
    text_line(text, 0, "No precondition or adaptor was found that makes it fit");
}
