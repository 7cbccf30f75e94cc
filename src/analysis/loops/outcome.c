/* What a result says of a summary, for source and object code alike. */
#include "analysis/loops/loops_private.h"

void outcome_give_up(json_t *result, Verdict verdict, const char *reason) {
  result_set_verdict(result, verdict);
  json_object_set_new(result, "reason", result_text("%s", reason));
}

void outcome_record(json_t *result, const Behaviour *behaviour, Answer answer, const LoopSummary *summary,
                    const char *const *exits) {
  if (answer == ANSWER_NO)
    outcome_give_up(result, VERDICT_NONE, "no program in the vocabulary does what it does");
  if (answer == ANSWER_UNKNOWN)
    outcome_give_up(result, VERDICT_UNKNOWN, "no summary was proved within the budget");
  if (answer != ANSWER_YES) return;
  result_set_verdict(result, VERDICT_PROVED);
  g_autoptr(GString) text = g_string_new(NULL);
  summary_write(summary, &(Layout){.newline = "\n", .step = "  "}, exits, text);
  json_object_set_new(result, "summary", result_text("%s", text->str));
  json_object_set_new(result, "length", json_integer(summary->length));
  json_object_set_new(result, "in_libc", json_boolean(!summary->lacks_libc_call));
  for (const Word *word = words; word < words + WORD_COUNT; word++)
    if (summary->vocabulary & word_bit(word)) result_append(result, "words", json_string(word->name));
  for (size_t i = 0; i < behaviour->assumptions->len; i++)
    result_append(result, "assumptions", result_text("%s", (const char *)behaviour->assumptions->pdata[i]));
}
