/* The writable globals that a call used, and that its contract does not name. */
#include "analysis/check/check_private.h"

enum { MOST_NAMED = 4 };

json_t *global_describe(const Call *call, Extent extent) {
  g_autofree char *name = process_describe(call->subject->process, extent.start);
  return json_pack("{s:o, s:I, s:I}", "name", result_text("%s", name), "address", (json_int_t)extent.start,
                   "size", (json_int_t)(extent.end - extent.start));
}

static json_t *describe_touched(const Call *call, const Exploration *found, bool is_write) {
  g_autoptr(GArray) extents = g_array_new(false, false, sizeof(Extent));
  for (size_t i = 0; i < found->touches->len; i++) {
    const Touch *touch = &g_array_index(found->touches, Touch, i);
    if (touch->is_write != is_write) continue;
    if (touch->kind == TOUCH_GLOBAL && !process_is_linkage(call->subject->process, touch->extent.start))
      g_array_append_val(extents, touch->extent);
    if (touch->kind == TOUCH_CALLER && touch->extent.end && is_write)
      g_array_append_val(extents, touch->extent);
  }
  if (!is_write) {
    g_array_append_vals(extents, call->world->peeked->data, call->world->peeked->len);
    g_array_append_vals(extents, call->aliased->data, call->aliased->len);
  }
  g_array_sort(extents, extents_order);
  json_t *list = json_array();
  for (size_t i = 0; i < extents->len; i++) {
    Extent run = g_array_index(extents, Extent, i);
    for (; i + 1 < extents->len && g_array_index(extents, Extent, i + 1).start < run.end; i++)
      run.end = MAX(run.end, g_array_index(extents, Extent, i + 1).end);
    json_array_append_new(list, global_describe(call, run));
  }
  return list;
}

void globals_describe(json_t *result, const Call *call, const Exploration *found) {
  json_t *read = describe_touched(call, found, false);
  json_object_set_new(result, "globals",
                      json_pack("{s:o, s:o, s:b}", "read", read, "written",
                                describe_touched(call, found, true), "complete",
                                exploration_is_complete(found)));
  const size_t count = json_array_size(read);
  if (!count) return;
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < MIN(count, MOST_NAMED); i++)
    g_string_append_printf(names, "%s%s", i ? ", " : "", result_string(json_array_get(read, i), "name"));
  if (count > MOST_NAMED) g_string_append_printf(names, " and %zu more", count - MOST_NAMED);
  result_append(result, "assumptions",
                result_text("%s %s as %s left %s", names->str, count > 1 ? "are" : "is",
                            call->subject->setup ? "the set-up" : "the loader", count > 1 ? "them" : "it"));
}
