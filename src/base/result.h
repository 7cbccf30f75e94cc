/* Verdicts, and the JSON object in which every analysis answers.
 *
 * Reports, caches and workers all carry results as JSON. These members mean the same for every command:
 *   name, verdict
 *   reason       why the verdict is bounded, unknown or none
 *   assumptions  sentences on which the verdict rests
 *   warnings     sentences
 *   unwritten    why files that were asked for are missing; the command then fails
 *   findings     what is wrong: objects with a `message`, and `file`, `line` and `column` where known */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include <jansson.h>

/* From strongest to weakest. */
typedef enum {
  VERDICT_PROVED,
  VERDICT_BOUNDED,
  VERDICT_UNKNOWN,
  VERDICT_NONE,
  VERDICT_VIOLATED,
  VERDICT_COUNT
} Verdict;

const char *verdict_name(Verdict verdict);
Verdict verdict_weakest(Verdict a, Verdict b);

/* A JSON string from any bytes, such as a name found in a binary. */
json_t *result_text(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Takes the value, which then lives as long as the arena. */
json_t *arena_json(Arena *arena, json_t *value);

json_t *result_new(const char *name, Verdict verdict);
Verdict result_verdict(const json_t *result);
void result_set_verdict(json_t *result, Verdict verdict);

/* Sets the verdict and its reason, unless the result is already that weak. */
void result_weaken(json_t *result, Verdict verdict, const char *reason);

/* Takes a worker's answer. None gives an unknown result, with `failure` as its reason. A string is an error,
 * and gives NULL. */
json_t *result_from_worker(const char *name, json_t *answer, const char *failure, GError **error);

/* A member that is a string, or NULL. */
const char *result_string(const json_t *result, const char *member);

/* Takes `value`, and adds it to the array `member` unless that holds its equal. */
void result_append(json_t *result, const char *member, json_t *value);

/* Adds to `findings`, and returns the finding so that the caller can add evidence. */
json_t *result_add_finding(json_t *result, Place place, const char *message);
