/* The header's globals, where a pointer of the caller's may be their address. */
#include "analysis/check/check_private.h"
#include "analysis/check/footprints.h"

static bool is_constant(const Type *type) {
  return type->is_const || (type->kind == TYPE_ARRAY && is_constant(type->target));
}

bool global_is_writable(const Call *call, const Global *global, Extent *extent) {
  return subject_global(call->subject, global, extent) && extent->end > extent->start &&
         !is_constant(global->type) && !extents_cover(call->subject->devices, *extent) &&
         memory_allows(call->start->machine->memory, extent->start, extent->end - extent->start, MAY_WRITE);
}

/* A pointer may be the address of one of the binary's declared globals, even if the function never touches
 * that. */
static void note_declared(const Call *call) {
  size_t count;
  const Global *globals = contract_file_globals(call->subject->contracts, &count);
  g_autoptr(GArray) own = count && call->function.contract->validity_count
                              ? process_list(call->subject->process, LIST_WRITABLE_GLOBALS)
                              : NULL;
  for (size_t i = 0; own && i < own->len; i++) {
    for (size_t j = 0; j < count; j++) {
      Extent extent;
      if (g_str_equal(globals[j].name, g_array_index(own, Symbol, i).name) &&
          global_is_writable(call, &globals[j], &extent) && !extents_find(call->world->shared, extent.start))
        g_array_append_val(call->world->declared, extent);
    }
  }
}

void aliases_install(const Call *call) {
  for (size_t i = 0; i < call->aliased->len; i++)
    state_share(call->start, g_array_index(call->aliased, Extent, i));
  for (size_t i = 0; i < call->overwritten->len; i++) {
    const Extent extent = g_array_index(call->overwritten, Extent, i);
    if (!extents_find(call->aliased, extent.start)) g_array_append_val(call->world->shared, extent);
  }
  note_declared(call);
}

static bool is_peeked(const World *world, Extent extent) {
  for (size_t i = 0; i < world->peeked->len; i++)
    if (extents_overlap(g_array_index(world->peeked, Extent, i), extent)) return true;
  return false;
}

static bool add_if_used(const Call *call, const Exploration *found, Extent extent) {
  const bool is_shared = extents_find(call->world->shared, extent.start);
  if (extents_find(call->aliased, extent.start) ||
      (is_shared && !extents_find(call->overwritten, extent.start)))
    return false;
  const bool is_read = exploration_touches(found, extent, false) || is_peeked(call->world, extent);
  if (!is_read && (is_shared || !exploration_touches(found, extent, true))) return false;
  g_array_append_val(is_read ? call->aliased : call->overwritten, extent);
  return true;
}

bool aliases_find(const Call *call, const Exploration *found) {
  if (!call->world->regions->len) return false;
  size_t count;
  const Global *globals = contract_file_globals(call->subject->contracts, &count);
  bool grew = false;
  Extent extent;
  for (const Global *global = globals; global < globals + count; global++)
    grew |= global_is_writable(call, global, &extent) && add_if_used(call, found, extent);
  return grew;
}
