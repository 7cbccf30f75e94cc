/* Accesses to a device, and what the environment promises of its values. */
#include "binary/paths/paths_private.h"

static Term reaches(const World *world, const Transfer *transfer, uint64_t at) {
  return term_and(world->terms, transfer->guard, term_with(world->terms, OP_EQ, transfer->address, at));
}

static Term promise_at(const State *state, const Transfer *transfer, uint64_t at) {
  const World *world = state->world;
  const Term promise = world->device_promise(world->device_context, at, transfer->value);
  if (!extents_find(world->breached, at)) return promise;
  const Term stored = log_read(state, state->writes, world_address(world, at), transfer->size, NO_REGION);
  return term_or(world->terms, promise, term_equal(world->terms, transfer->value, stored));
}

bool device_read(Search *search, State *state, Transfer *transfer, Window window) {
  const World *world = state->world;
  Terms *terms = world->terms;
  const Term undrawn = state->drawn;
  transfer->value = search_settle(search, state_draw(state, transfer->size));
  state->drawn = term_ite(terms, transfer->guard, state->drawn, undrawn);
  Term promise = term_truth(terms, true);
  for (uint64_t at = window.first; world->device_promise && at <= window.last; at += window.stride)
    promise = term_and(terms, promise,
                       term_implies(terms, reaches(world, transfer, at), promise_at(state, transfer, at)));
  return search_rely_on(search, state, promise);
}

/* Reads look at the log only after a breach, since induction knows less of the log than the promise says. */
static bool note_breach(Search *search, State *state, const Transfer *transfer, uint64_t at) {
  const World *world = state->world;
  if (extents_find(world->breached, at)) return true;
  const Term breach = term_and(world->terms, reaches(world, transfer, at),
                               world->device_breach(world->device_context, at, transfer->value));
  if (!search_may_hold(search, state, breach)) return true;
  g_array_append_vals(world->breached, extents_find(world->devices, at), 1);
  /* The reads of a general iteration stand for later ones too, and have already been made. */
  return !search->came_round || search->is_probe ||
         search_end_if(search, state, breach, FATE_CUT,
                       "stores a volatile value that its precondition rules out");
}

bool device_write(Search *search, State *state, const Transfer *transfer, Window window) {
  for (uint64_t at = window.first; state->world->device_breach && at <= window.last; at += window.stride)
    if (!note_breach(search, state, transfer, at)) return false;
  /* A postcondition sees this. */
  state->writes = log_add(state->world, state->writes,
                          (Write){.region = NO_REGION,
                                  .guard = transfer->guard,
                                  .address = transfer->address,
                                  .value = transfer->value});
  return true;
}
