/* What a proof did not need: branches that no input reaches, and clauses that none triggers. */
#include "analysis/check/check_private.h"

static bool is_triggered(const Call *call, const Exploration *found, const Clause *clause) {
  for (size_t i = 0; i < found->fates->len; i++) {
    const Fate *fate = &g_array_index(found->fates, Fate, i);
    if (fate->kind == FATE_RETURNED &&
        solver_may_hold(call->world->solver, fate->path, call_after(call, fate, clause->trigger), NULL) !=
            ANSWER_NO)
      return true;
  }
  return false;
}

void coverage_describe(json_t *result, const Call *call, const Exploration *found, bool is_complete) {
  g_autoptr(GArray) unreached = search_branch_targets(call->start, found, false);
  json_t *places = json_array();
  for (size_t i = 0; i < unreached->len; i++) {
    const uint64_t address = g_array_index(unreached, uint64_t, i);
    g_autofree char *place = process_describe(call->subject->process, address);
    const Place source = process_source(call->subject->process, address);
    json_array_append_new(places, source.file ? result_text("%s (%s:%u)", place, source.file, source.line)
                                              : result_text("%s", place));
  }
  json_object_set_new(result, "unreached", places);

  const Contract *contract = call->function.contract;
  for (const Clause *clause = contract->ensures;
       is_complete && clause < contract->ensures + contract->ensures_count; clause++) {
    if (!clause->trigger.id || is_triggered(call, found, clause)) continue;
    result_append(result, "warnings",
                  result_text("no input triggers `%s`%s%s, at %s:%u", clause->text,
                              clause->behavior ? " of the behaviour " : "",
                              clause->behavior ? clause->behavior : "", clause->place.file,
                              clause->place.line));
  }
}
