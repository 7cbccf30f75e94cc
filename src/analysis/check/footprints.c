#include "analysis/check/footprints.h"
#include "analysis/check/check_private.h"

enum { FOOTPRINT_UNWIND = 2, FOOTPRINT_UNITS = 300000, FOOTPRINT_SECONDS = 2, MOST_WIDENINGS = 8 };

Extent global_extent(const json_t *global) {
  const uint64_t start = (uint64_t)json_integer_value(json_object_get(global, "address"));
  return (Extent){start, start + (uint64_t)json_integer_value(json_object_get(global, "size"))};
}

const json_t *globals_in(const json_t *footprint, const char *member) {
  return json_object_get(json_object_get(footprint, "globals"), member);
}

bool footprint_writes(const json_t *footprint, Extent extent) {
  const json_t *written = globals_in(footprint, "written");
  for (size_t i = 0; i < json_array_size(written); i++)
    if (extents_overlap(global_extent(json_array_get(written, i)), extent)) return true;
  return false;
}

bool extents_cover(const GArray *extents, Extent extent) {
  const Extent *holder = extents_find(extents, extent.start);
  return holder && holder->end >= extent.end;
}

bool extents_add(GArray *extents, Extent extent) {
  if (extents_cover(extents, extent)) return false;
  g_array_prepend_val(extents, extent);
  return true;
}

/* Enough of a result to say what a function writes. NULL if it is not in the binary. */
static json_t *trace_footprint(Subject *subject, const char *name, const GArray *loosened) {
  Function function;
  if (!subject_function(subject, name, &function, NULL)) return NULL;
  Budget budget = budget_start(FOOTPRINT_SECONDS, FOOTPRINT_UNITS);
  Budget *const outer = solver_set_budget(subject->solver, &budget);
  g_autoptr(Call) call =
      call_new(subject, &function, &(CallOptions){.loosened = loosened, .trusts_pointers = true});
  json_t *result = result_new(name, VERDICT_UNKNOWN);
  if (!call->obstacle) {
    g_autoptr(Exploration) found =
        call_explore(call, (Bounds){.unwind = FOOTPRINT_UNWIND, .induction = true}, &budget);
    globals_describe(result, call, found);
    cursors_describe(result, call, found);
  }
  solver_set_budget(subject->solver, outer);
  return result;
}

/* Adds what the function reads and any of them writes, and returns whether any of that is new. */
static bool find_changeable(json_t *footprints, const json_t *reader, GArray *loosened) {
  bool grew = false;
  const json_t *read = globals_in(reader, "read"), *writer;
  const char *name;
  for (size_t i = 0; i < json_array_size(read); i++) {
    const Extent extent = global_extent(json_array_get(read, i));
    json_object_foreach (footprints, name, writer)
      if (footprint_writes(writer, extent) && extent.end - extent.start <= LARGEST_LOOSENED)
        grew |= extents_add(loosened, extent);
  }
  return grew;
}

/* A write may happen only after earlier calls, so each function is followed again with arbitrary values in
 * the globals that those can change. Returns whether some footprint had to be worked out again. */
static bool widen(Subject *subject, json_t *footprints, GHashTable *loosened_by_name) {
  bool widened = false;
  const char *name;
  const json_t *known;
  json_object_foreach (footprints, name, known) {
    if (!g_hash_table_contains(loosened_by_name, name))
      g_hash_table_insert(loosened_by_name, (void *)name, g_array_new(false, false, sizeof(Extent)));
    GArray *loosened = g_hash_table_lookup(loosened_by_name, name);
    json_t *wider =
        find_changeable(footprints, known, loosened) ? trace_footprint(subject, name, loosened) : NULL;
    if (!wider) continue;
    json_array_extend((json_t *)globals_in(wider, "written"), (json_t *)globals_in(known, "written"));
    json_object_set_new(footprints, name, wider);
    widened = true;
  }
  return widened;
}

json_t *footprints_survey(Subject *subject, const char *const *names, json_t *known) {
  json_t *footprints = json_object(), *result;
  const char *name;
  json_object_foreach (known, name, result)
    if (json_object_get(result, "globals")) json_object_set(footprints, name, result);
  for (; names && *names; names++)
    if (!json_object_get(footprints, *names) && (result = trace_footprint(subject, *names, NULL)))
      json_object_set_new(footprints, *names, result);
  g_autoptr(GHashTable) loosened =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  for (unsigned round = 0; round < MOST_WIDENINGS && widen(subject, footprints, loosened);) round++;
  return footprints;
}

void footprint_merge(json_t *result, const json_t *other) {
  static const char *const uses[] = {"read", "written"};
  for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
    for (size_t j = 0; j < json_array_size(globals_in(other, uses[i])); j++)
      result_append(json_object_get(result, "globals"), uses[i],
                    json_incref(json_array_get(globals_in(other, uses[i]), j)));
}
