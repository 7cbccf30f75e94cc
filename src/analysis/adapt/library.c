/* Tries each function of a library as the one at hand. */
#include "analysis/adapt/adapt_private.h"
#include "base/progress.h"
#include "base/workers.h"

enum { CANDIDATE_SECONDS = 2, CANDIDATE_UNITS = 500000, MOST_CANDIDATES_TRIED = 3 };
static const double SURVEY_SHARE = 0.7;

typedef struct {
  Function function;
  unsigned cost; /* of its adaptor; UINT_MAX without one */
} Prospect;

typedef struct {
  const Adaptation *adaptation;
  GArray *prospects;
  Budget budget;
  size_t finished;
} Survey;

static Answer believe(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const Problem *problem,
                      G_GNUC_UNUSED Model **counterexample) {
  return ANSWER_YES;
}

static json_t *estimate(void *context, size_t job) {
  const Survey *survey = context;
  const Adaptation *adaptation = survey->adaptation;
  Budget budget = budget_start(CANDIDATE_SECONDS, CANDIDATE_UNITS), share = budget_share(&budget, 0.5);
  solver_set_budget(adaptation->at_hand->solver, &budget);
  Call *call =
      open_at_hand(adaptation, g_array_index(survey->prospects, Prospect, job).function, adaptation->arena);
  Problem *problem =
      call->obstacle ? NULL : problem_new(&adaptation->wanted, behaviour_explore(call, &share));
  if (!problem || adaptor_search(&(AdaptorSearch){problem, &budget, true, believe, NULL}) != ANSWER_YES)
    return json_null();
  unsigned cost = 0;
  FOR_EACH (const Hole, hole, problem->holes) cost += hole->chosen.cost;
  return json_integer(cost);
}

static bool take_estimate(void *context, size_t job, json_t *answer, G_GNUC_UNUSED const char *failure) {
  Survey *survey = context;
  Prospect *prospect = &g_array_index(survey->prospects, Prospect, job);
  if (json_is_integer(answer)) prospect->cost = json_integer_value(answer);
  json_decref(answer);
  progress_show("tried %zu of %u: %s", ++survey->finished, survey->prospects->len, prospect->function.name);
  return !budget_exhausted(&survey->budget);
}

/* Those whose prototypes are most like the wanted one's are tried first. */
static int compare_prototypes(const void *a, const void *b, void *wanted) {
  const Contract *contracts[] = {((const Prospect *)a)->function.contract,
                                 ((const Prospect *)b)->function.contract},
                 *model = wanted;
  int distances[2];
  for (size_t i = 0; i < 2; i++)
    distances[i] = ABS((int)contracts[i]->parameter_count - (int)model->parameter_count) +
                   2 * (contracts[i]->type->target->kind != model->type->target->kind);
  return distances[0] - distances[1];
}

/* Of equally simple adaptors, one from a function with a contract is the more useful. */
static int compare_costs(const void *a, const void *b) {
  const Prospect *left = a, *right = b;
  if (left->cost != right->cost) return left->cost < right->cost ? -1 : 1;
  return (right->function.contract->ensures_count > 0) - (left->function.contract->ensures_count > 0);
}

static GArray *list_prospects(const Adaptation *adaptation) {
  const Wanted *wanted = &adaptation->wanted;
  g_autoptr(GArray) symbols = process_list(adaptation->at_hand->process, LIST_FUNCTIONS);
  GArray *prospects = arena_array(adaptation->arena, sizeof(Prospect));
  FOR_EACH (const Symbol, symbol, symbols) {
    Prospect prospect = {.cost = UINT_MAX};
    if (!subject_function(adaptation->at_hand, symbol->name, &prospect.function, NULL)) continue;
    if (wanted->subject != adaptation->at_hand ||
        prospect.function.symbol.address != wanted->function.symbol.address)
      g_array_append_val(prospects, prospect);
  }
  g_array_sort_with_data(prospects, compare_prototypes, (void *)wanted->function.contract);
  return prospects;
}

json_t *adapt_from_any(const Adaptation *adaptation, GError **error) {
  Survey survey = {adaptation, list_prospects(adaptation), budget_share(adaptation->budget, SURVEY_SHARE), 0};
  if (!survey.prospects->len) {
    error_at(error, (Place){.file = adaptation->request->header}, "it declares no other function that %s has",
             adaptation->at_hand->name);
    return NULL;
  }
  workers_run(&(Jobs){.count = survey.prospects->len,
                      .parallel = adaptation->request->jobs,
                      .kill_after = 3 * CANDIDATE_SECONDS,
                      .context = &survey,
                      .work = estimate,
                      .done = take_estimate});
  g_array_sort(survey.prospects, compare_costs);
  json_t *result = NULL, *likely = json_array();
  FOR_EACH (const Prospect, prospect, survey.prospects) {
    if (prospect->cost == UINT_MAX) break;
    json_array_append_new(likely, result_text("%s", prospect->function.name));
    if ((result && result_verdict(result) <= VERDICT_BOUNDED) ||
        json_array_size(likely) > MOST_CANDIDATES_TRIED)
      continue;
    json_decref(result);
    result = adapt_from(adaptation, &prospect->function, adaptation->budget);
    json_object_set_new(result, "at_hand", result_text("%s", prospect->function.name));
  }
  if (!result)
    result = verdict_because(adaptation, VERDICT_UNKNOWN,
                             result_text("no simple wrapper was found for any of the %zu functions tried, of "
                                         "%u; name one to search the whole grammar",
                                         survey.finished, survey.prospects->len));
  json_object_set_new(result, "candidates", likely);
  return result;
}
