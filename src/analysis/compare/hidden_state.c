/* Proofs that rest on the first value of a global which some function changes. */
#include "analysis/check/footprints.h"
#include "analysis/compare/compare_private.h"

/* The name of a function that writes the global, or NULL. `side` is what the comparison says of its own call.
 */
static const char *find_writer(Writers *writers, const Side *own, const json_t *side, Extent read) {
  if (footprint_writes(side, read)) return own->function.name;
  if (!writers->footprints) writers->footprints = footprints_survey(own->subject, writers->names, NULL);
  const char *name;
  const json_t *footprint;
  json_object_foreach (writers->footprints, name, footprint)
    if (footprint_writes(footprint, read)) return name;
  return NULL;
}

typedef struct {
  GPtrArray *names; /* interned */
  char *reason;
  bool is_unmatched;
} Conflicts;

static void find_conflicts(Conflicts *conflicts, Writers *writers, const json_t *side, const Side *own,
                           const Side *foreign) {
  const json_t *read = globals_in(side, "read");
  for (size_t i = 0; i < json_array_size(read); i++) {
    const Extent extent = global_extent(json_array_get(read, i));
    const char *writer = find_writer(writers, own, side, extent);
    if (!writer) continue;
    if (!conflicts->reason)
      conflicts->reason = g_strdup_printf("compared only for the first value of %s, which %s writes",
                                          result_string(json_array_get(read, i), "name"), writer);
    Symbol ours, theirs;
    if (!global_match(own->subject, foreign->subject, extent.start, &ours, &theirs) ||
        ours.address + ours.size < extent.end)
      conflicts->is_unmatched = true;
    else if (!g_ptr_array_find(conflicts->names, g_intern_string(ours.name), NULL))
      g_ptr_array_add(conflicts->names, (char *)g_intern_string(ours.name));
  }
}

/* Arbitrary values can lead to reads of other globals, so this repeats until nothing new is read. */
void equivalence_qualify(const Comparison *comparison, json_t *result, Writers *old, Writers *new,
                         Budget *budget) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  Conflicts conflicts = {.names = names};
  const Comparison quick = {comparison->reference, comparison->other, .is_quick = true};
  json_auto_t *latest = json_incref(result);
  while (latest && result_verdict(latest) == VERDICT_PROVED) {
    const size_t known = names->len;
    const gint64 survey_start = g_get_monotonic_time();
    find_conflicts(&conflicts, old, json_object_get(latest, "reference"), &quick.reference, &quick.other);
    find_conflicts(&conflicts, new, json_object_get(latest, "other"), &quick.other, &quick.reference);
    /* The other functions had budgets of their own. */
    if (budget->deadline) budget->deadline += g_get_monotonic_time() - survey_start;
    if (names->len == known && !conflicts.is_unmatched) g_clear_pointer(&conflicts.reason, g_free);
    json_decref(latest);
    latest = conflicts.reason && !conflicts.is_unmatched ? equivalence_loosened(&quick, names, budget, NULL)
                                                         : NULL;
  }
  if (conflicts.reason) result_weaken(result, VERDICT_BOUNDED, conflicts.reason);
  g_free(conflicts.reason);
}
