/* Whether a proof can rest on the first values of globals, given what the file's functions write. */
#include "analysis/check/check_private.h"
#include "analysis/check/footprints.h"

typedef struct {
  const json_t *read;
  GArray *extents;
  const char *writer, *global; /* of the first conflict */
  GPtrArray *unsure;           /* the functions that may write more than we saw */
} Conflicts;

static void find_conflicts(Conflicts *conflicts, const char *writer, const json_t *result) {
  for (size_t i = 0; i < json_array_size(conflicts->read); i++) {
    const Extent read = global_extent(json_array_get(conflicts->read, i));
    if (!footprint_writes(result, read)) continue;
    g_array_append_val(conflicts->extents, read);
    if (conflicts->writer) continue;
    conflicts->writer = writer;
    conflicts->global = result_string(json_array_get(conflicts->read, i), "name");
  }
}

static void survey_writers(const Function *function, const json_t *result, json_t *others,
                           Conflicts *conflicts) {
  find_conflicts(conflicts, function->name, result);
  const char *name;
  const json_t *other;
  json_object_foreach (others, name, other) {
    find_conflicts(conflicts, name, other);
    if (!json_is_true(globals_in(other, "complete"))) g_ptr_array_add(conflicts->unsure, (void *)name);
  }
}

/* Checks again with those globals arbitrary. That can reach reads of others, so it repeats until nothing new
 * is read. */
static bool holds_regardless(Subject *subject, const Function *function, const CheckRequest *request,
                             json_t *result, json_t *others, Conflicts *conflicts, Budget *budget) {
  CheckRequest loose = request ? *request : (CheckRequest){.adapted = NO_TERM};
  loose.is_quick = true;
  loose.witness = NULL;
  loose.reproducers = NULL;
  g_autoptr(GArray) loosened = g_array_new(false, false, sizeof(Extent));
  loose.call.loosened = loosened;
  for (;;) {
    const size_t known = loosened->len;
    for (size_t i = 0; i < conflicts->extents->len; i++) {
      const Extent extent = g_array_index(conflicts->extents, Extent, i);
      if (extent.end - extent.start > LARGEST_LOOSENED) return false;
      extents_add(loosened, extent);
    }
    if (loosened->len == known) return true;
    json_auto_t *again = check_function(subject, function, &loose, budget, NULL);
    if (!again) return false;
    footprint_merge(result, again);
    if (result_verdict(again) != VERDICT_PROVED) return false;
    survey_writers(function, result, others, conflicts);
  }
}

bool check_rests_on_globals(const json_t *result) {
  return result_verdict(result) == VERDICT_PROVED && json_array_size(globals_in(result, "read"));
}

void check_hidden_state(Subject *subject, const Function *function, const CheckRequest *request,
                        json_t *result, json_t *others, Budget *budget) {
  if (!check_rests_on_globals(result)) return;
  g_autoptr(GArray) extents = g_array_new(false, false, sizeof(Extent));
  g_autoptr(GPtrArray) unsure = g_ptr_array_new();
  Conflicts conflicts = {.read = globals_in(result, "read"), .extents = extents, .unsure = unsure};
  const gint64 survey_start = g_get_monotonic_time();
  json_auto_t *checked = json_pack("{s:O}", function->name, result);
  if (others) json_object_update_missing(checked, others);
  json_auto_t *known = footprints_survey(subject, contract_file_functions(subject->contracts, true), checked);
  footprint_merge(result, json_object_get(known, function->name));
  survey_writers(function, result, known, &conflicts);
  /* The other functions had budgets of their own. */
  if (budget->deadline) budget->deadline += g_get_monotonic_time() - survey_start;
  if (unsure->len)
    result_append(result, "assumptions",
                  result_text("%s%s write%s none of those on paths that we did not follow",
                              (const char *)unsure->pdata[0], unsure->len > 1 ? " and others" : "",
                              unsure->len > 1 ? "" : "s"));
  if (holds_regardless(subject, function, request, result, known, &conflicts, budget)) return;
  result_set_verdict(result, VERDICT_BOUNDED);
  json_object_set_new(result, "reason",
                      result_text("checked only for the first value of %s, which %s writes", conflicts.global,
                                  conflicts.writer));
  const json_t *clauses = json_object_get(result, "clauses");
  for (size_t i = 0; i < json_array_size(clauses); i++)
    result_set_verdict(json_array_get(clauses, i), VERDICT_BOUNDED);
}
