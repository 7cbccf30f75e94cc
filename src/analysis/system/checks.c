/* Checks binaries against their contracts, in workers that each load one binary. */
#include "analysis/check/footprints.h"
#include "analysis/discover/discover.h"
#include "analysis/recommend/recommend.h"
#include "analysis/system/private.h"
#include "base/inputs.h"
#include "base/progress.h"
#include "base/workers.h"

enum { PARTS_PER_WORKER = 16, BUDGETS_PER_PART = 4, GRACE_SECONDS = 10 };

typedef struct {
  Session *session;
  GPtrArray *batches; /* each an array of Parts of one unit */
  size_t finished;
  GError **error;
} Checks;

static json_t *discover_part(const Session *session, const Part *part, Subject *subject, GError **error) {
  Function function;
  Term adapted;
  Budget budget = session_budget(session);
  if (!part_function(part, subject, "", &function, &adapted, error)) return NULL;
  return discover_function(subject, &function, &(DiscoverRequest){.given = *part->given ? part->given : NULL},
                           &budget, error);
}

static json_t *check_part(const Session *session, const Part *part, Subject *subject, GError **error) {
  json_auto_t *found = part->is_discovered ? discover_part(session, part, subject, error) : NULL;
  if (part->is_discovered && !result_string(found, "acsl")) return json_incref(found);
  const char *clauses = found ? result_string(found, "acsl") : part->clauses;
  Function function;
  CheckRequest request = {0};
  Budget budget = session_budget(session);
  json_t *result = part_function(part, subject, clauses, &function, &request.adapted, error)
                       ? check_function(subject, &function, &request, &budget, error)
                       : NULL;
  if (!result) return NULL;
  if (found) json_object_set_new(result, "discovered", json_string(clauses));
  check_hidden_state(subject, &function, &request, result, NULL, &budget);
  json_object_set_new(result, "usages", usages_describe(part->unit, subject, function.contract, result));
  budget = session_budget(session);
  if (result_verdict(result) == VERDICT_VIOLATED && session->options->recommends && !part->adaptor)
    recommend(subject, &function, &(RecommendRequest){.clauses = *clauses ? clauses : NULL}, result, &budget);
  return result;
}

static void add_paths(json_t *paths, const char *const *list) {
  for (; list && *list; list++)
    json_array_append_new(paths, g_utf8_validate(*list, -1, NULL) ? json_string(*list) : json_null());
}

/* Every path on which the results depend, with those where the loader or the code looked in vain. `inherited`
 * of the inputs were read before this worker began. */
static json_t *files_read(const Unit *unit, Subject *subject, size_t inherited) {
  json_t *paths = json_array();
  add_paths(paths, (const char *[]){unit->binary, NULL});
  add_paths(paths, unit->options.links);
  for (size_t i = inherited; i < inputs_count(); i++)
    add_paths(paths, (const char *[]){inputs_path(i), NULL});
  g_autoptr(GList) sought = kernel_host_paths();
  for (const GList *path = sought; path; path = path->next)
    add_paths(paths, (const char *[]){path->data, NULL});
  add_paths(paths, contract_file_paths(subject->contracts) + !unit->header);
  if (subject->setup) add_paths(paths, contract_file_paths(subject->setup));
  return paths;
}

/* An error is answered as the position of its part, and a message. */
static json_t *check_batch_of_parts(void *context, size_t job) {
  const Checks *checks = context;
  const GPtrArray *batch = checks->batches->pdata[job];
  const Unit *unit = ((const Part *)batch->pdata[0])->unit;
  const size_t inherited = inputs_count();
  g_autoptr(GError) error = NULL;
  g_autoptr(Subject) subject = unit_open(checks->session, unit, &error);
  json_auto_t *results = json_array();
  for (size_t i = 0; i < batch->len && !error; i++)
    json_array_append_new(results, check_part(checks->session, batch->pdata[i], subject, &error));
  if (error)
    return json_pack("{s:I, s:o}", "part", (json_int_t)json_array_size(results), "error",
                     result_text("%s", error->message));
  return json_pack("{s:O, s:o}", "results", results, "files", files_read(unit, subject, inherited));
}

static void set_result(Session *session, Part *part, json_t *result) {
  part->result = arena_json(session->arena, result);
  part->rechecks = arena_json(session->arena, json_object());
  if (json_object_get(result, "usages"))
    part->usages = usages_read(session->arena, part->unit, json_object_get(result, "usages"));
  const char *discovered = result_string(result, "discovered");
  const Contract *contract = discovered ? contract_file_lower_with(part->unit->file, part->contract->function,
                                                                   discovered, "discovered", NULL)
                                        : part->contract;
  if (contract)
    part->contract = contract;
  else
    result_weaken(result, VERDICT_UNKNOWN, "the contract that was discovered could not be read again");
}

/* What the clock cut short might go better next time. */
static bool is_repeatable(const Session *session, const json_t *result) {
  return result_verdict(result) == VERDICT_PROVED || result_verdict(result) == VERDICT_VIOLATED ||
         !session->options->seconds;
}

static bool take_results(void *context, size_t job, json_t *answer, const char *failure) {
  Checks *checks = context;
  json_auto_t *owned = answer;
  const GPtrArray *batch = checks->batches->pdata[job];
  const json_t *files = json_object_get(answer, "files");
  if (result_string(answer, "error")) {
    const Part *part = batch->pdata[json_integer_value(json_object_get(answer, "part"))];
    return yaml_error(checks->error, part->node, "%s", result_string(answer, "error"));
  }
  /* Reading them puts them in the audit. */
  for (size_t i = 0; i < json_array_size(files); i++)
    if (json_is_string(json_array_get(files, i)))
      file_digest(checks->session, json_string_value(json_array_get(files, i)));
  for (size_t i = 0; i < batch->len; i++) {
    Part *part = batch->pdata[i];
    json_t *result = answer ? json_incref(json_array_get(json_object_get(owned, "results"), i))
                            : result_new(part->function, VERDICT_UNKNOWN);
    if (!answer) json_object_set_new(result, "reason", result_text("%s", failure));
    if (answer && is_repeatable(checks->session, result))
      cache_store(checks->session, part->identity, result, files);
    set_result(checks->session, part, result);
  }
  progress_show("checked %zu of %u binaries", ++checks->finished, checks->batches->len);
  return true;
}

/* Digests are taken before the check, so that a file that changes meanwhile is not vouched for. */
static void note_digests(Session *session, const Unit *unit) {
  if (!session->options->cache) return;
  file_digest(session, unit->binary);
  for (const char *const *path = contract_file_paths(unit->file); *path; path++) file_digest(session, *path);
}

bool check_parts(Session *session, const GPtrArray *parts, GError **error) {
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GHashTable) open_batches = g_hash_table_new(NULL, NULL), seen = g_hash_table_new(NULL, NULL);
  Checks checks = {session, arena_list(arena), 0, error};
  for (size_t i = 0; i < parts->len; i++) {
    Part *part = parts->pdata[i];
    if (part->result || !g_hash_table_add(seen, part)) continue;
    json_t *cached = cache_find(session, part->identity);
    if ((part->was_cached = cached)) {
      set_result(session, part, cached);
      continue;
    }
    note_digests(session, part->unit);
    GPtrArray *batch = g_hash_table_lookup(open_batches, part->unit);
    if (!batch || batch->len == PARTS_PER_WORKER) {
      g_ptr_array_add(checks.batches, batch = arena_list(arena));
      g_hash_table_insert(open_batches, part->unit, batch);
    }
    g_ptr_array_add(batch, part);
  }
  const double seconds = session->options->seconds;
  workers_run(&(Jobs){.count = checks.batches->len,
                      .parallel = session->options->jobs,
                      .context = &checks,
                      .work = check_batch_of_parts,
                      .done = take_results,
                      .kill_after = seconds ? seconds * BUDGETS_PER_PART * MIN(parts->len, PARTS_PER_WORKER) +
                                                  GRACE_SECONDS
                                            : 0});
  return checks.finished == checks.batches->len;
}

static bool check_again(Session *session, Part *part, json_t *globals) {
  Function function;
  CheckRequest request = {0};
  if (result_verdict(part->result) != VERDICT_PROVED ||
      !part_load(session, part, &function, &request.adapted))
    return false;
  json_auto_t *result = json_deep_copy(part->result),
              *others = json_pack("{s:{s:{s:O, s:b}}}", "another component", "globals", "written", globals,
                                  "complete", true);
  Budget budget = session_budget(session);
  check_hidden_state(part->unit->subject, &function, &request, result, others, &budget);
  footprint_merge(part->result, result);
  json_auto_t *usages = usages_describe(part->unit, part->unit->subject, function.contract, part->result);
  part->usages = usages_read(session->arena, part->unit, usages);
  return result_verdict(result) == VERDICT_PROVED;
}

bool part_holds_despite(Session *session, Part *part, json_t *globals) {
  g_autofree char *key = json_dumps(globals, JSON_COMPACT);
  if (!json_object_get(part->rechecks, key))
    json_object_set_new(part->rechecks, key, json_boolean(check_again(session, part, globals)));
  return json_is_true(json_object_get(part->rechecks, key));
}
