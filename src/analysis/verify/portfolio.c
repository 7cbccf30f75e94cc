/* The automatic method. The others take turns, each turn twice as long as the last. If the first turns decide
 * nothing, the methods are dealt out to worker processes, of which the whole search has one to itself. */
#include "analysis/verify/verify_private.h"
#include "base/workers.h"

enum { FIRST_TURN = 1 << 17, MOST_ENTRANTS = 4 };

typedef struct {
  Verification *verification;
  Inquiry *inquiry;
  Attempt attempts[MOST_ENTRANTS]; /* the whole search is first */
  size_t count, lanes;
  json_t *failure;
} Race;

/* The length of a method's turn, beside the others'. */
static uint64_t share_of(VerifyMethod method) {
  return method == VERIFY_MONOLITHIC ? 16 : method == VERIFY_MINIMISE ? 8 : 1;
}

static size_t lane_of(const Race *race, size_t entrant) { return MIN(entrant, race->lanes - 1); }

/* Runs the turns of one lane until one decides the inquiry, all have given up, or a turn is longer than
 * `last`. */
static json_t *take_turns(Race *race, size_t lane, uint64_t first, uint64_t last) {
  for (uint64_t turn = first; turn <= last; turn *= 2) {
    size_t running = 0;
    for (size_t i = 0; i < race->count; i++)
      running += lane_of(race, i) == lane && !race->attempts[i].failure;
    if (!running) break;
    for (size_t i = 0; i < race->count; i++) {
      Attempt *attempt = &race->attempts[i];
      if (lane_of(race, i) != lane || attempt->failure) continue;
      json_t *result = attempt_run(attempt, running == 1 ? 0 : turn * share_of(attempt->method));
      if (result) return result;
    }
  }
  return NULL;
}

/* Answers the open inquiries that the whole search has settled on its way, by their names. */
static void add_known_results(Verification *verification, json_t *results) {
  for (Inquiry *inquiry = verification->inquiries; inquiry < verification->inquiries + verification->count;
       inquiry++) {
    if (inquiry->result || !verification->explorer ||
        !explorer_knows(verification->explorer, &inquiry->question))
      continue;
    Attempt attempt = {verification, inquiry, .method = VERIFY_MONOLITHIC};
    json_t *result = attempt_run(&attempt, 0);
    if (result) json_object_set_new(results, inquiry->name, result);
    attempt_clear(&attempt);
  }
}

static json_t *run_lane(void *context, size_t lane) {
  Race *race = context;
  Verification *verification = race->verification;
  if (lane) verification->effort.memory /= 2 * (race->lanes - 1);
  json_t *result = take_turns(race, lane, 2 * FIRST_TURN, UINT64_MAX), *results = json_object();
  if (result) json_object_set_new(results, race->inquiry->name, result);
  if (result && !lane) add_known_results(verification, results);
  return json_pack("{s:o, s:O*}", "results", results, "failure", lane ? NULL : race->attempts[0].failure);
}

static bool finish_lane(void *context, size_t lane, json_t *answer, const char *failure) {
  Race *race = context;
  const Verification *verification = race->verification;
  for (Inquiry *inquiry = verification->inquiries; inquiry < verification->inquiries + verification->count;
       inquiry++)
    if (!inquiry->result)
      inquiry->result = json_incref(json_object_get(json_object_get(answer, "results"), inquiry->name));
  if (!lane && answer) race->failure = json_incref(json_object_get(answer, "failure"));
  if (!lane && failure) {
    race->failure = result_new(race->inquiry->name, VERDICT_UNKNOWN);
    json_object_set_new(race->failure, "reason", result_text("%s", failure));
  }
  json_decref(answer);
  return !race->inquiry->result;
}

static void enter(Race *race, VerifyMethod method) {
  race->attempts[race->count++] = (Attempt){race->verification, race->inquiry, .method = method};
}

static void run_automatic(Race *race) {
  const Verification *verification = race->verification;
  const Question *question = &race->inquiry->question;
  enter(race, VERIFY_MONOLITHIC);
  if (reduction_applies(verification->network, question) && verification->network->count > 1)
    enter(race, VERIFY_MINIMISE);
  if (race->count > 1 && question->kind == QUESTION_SAFETY) {
    enter(race, VERIFY_ASYM);
    enter(race, VERIFY_AGAR);
  }
  /* A budget of work must give the same answer on every run, which a race would not. */
  const Budget *budget = verification->options->budget;
  const size_t lanes = budget && budget->limit ? 1 : MIN(verification->options->jobs, race->count);
  race->inquiry->result = take_turns(race, 0, FIRST_TURN, lanes > 1 ? FIRST_TURN : UINT64_MAX);
  if (race->inquiry->result || lanes < 2 || verification->effort.stop) return;
  race->lanes = lanes;
  workers_run(&(Jobs){.count = lanes,
                      .parallel = lanes,
                      .context = race,
                      .work = run_lane,
                      .done = finish_lane,
                      .first_shows_progress = true});
}

/* The rules of assume-guarantee reasoning are about safety alone, and leave the rest to the automatic method.
 */
static VerifyMethod method_for(const Verification *verification, const Question *question) {
  const VerifyOptions *options = verification->options;
  if (options->method == VERIFY_MINIMISE)
    return reduction_applies(verification->network, question) ? VERIFY_MINIMISE : VERIFY_MONOLITHIC;
  if (options->method >= VERIFY_ASYM && question->kind == QUESTION_SAFETY) return options->method;
  if (options->method == VERIFY_MONOLITHIC || options->exhaustive) return VERIFY_MONOLITHIC;
  return question->kind == QUESTION_SAFETY && (options->explain || verification->in_first) ? VERIFY_ASYM
                                                                                           : VERIFY_AUTO;
}

static void run_chosen(Race *race, VerifyMethod method) {
  enter(race, method);
  race->inquiry->result = attempt_run(&race->attempts[0], 0);
  const bool is_inconclusive = !race->inquiry->result && race->attempts[0].is_inconclusive;
  if (!is_inconclusive || method == VERIFY_MONOLITHIC) return;
  attempt_clear(&race->attempts[--race->count]);
  run_chosen(race, VERIFY_MONOLITHIC);
}

void decide_inquiry(Verification *verification, Inquiry *inquiry) {
  Race race = {verification, inquiry, .lanes = 1};
  const VerifyMethod method = method_for(verification, &inquiry->question);
  if (method == VERIFY_AUTO)
    run_automatic(&race);
  else
    run_chosen(&race, method);
  if (!inquiry->result) inquiry->result = json_incref(race.failure ? race.failure : race.attempts[0].failure);
  json_decref(race.failure);
  for (size_t i = 0; i < race.count; i++) attempt_clear(&race.attempts[i]);
}
