/* Loads and stores: finds every place that an address can reach, and the faults on the way. */
#include "binary/paths/paths_private.h"

/* In entries each side of a centre. Reading concrete bytes makes one table; anything else costs a term an
 * entry. */
enum { TABLE_RADIUS = 32767, CHOICE_RADIUS = 1024, MOST_WINDOWS = 24 };
enum { WRITES_PER_UNIT = 32, REPLAY_UNITS_PER_BYTE = 2 };

static Term size_of(const State *state, const Transfer *transfer) {
  return world_address(state->world, transfer->size);
}

static bool end_if(Search *search, State *state, const Transfer *transfer, Term condition, FateKind kind,
                   const char *what) {
  return search_end_access_if(search, state, term_and(state->world->terms, transfer->guard, condition), kind,
                              what, transfer->address);
}

static void touch(Search *search, const State *state, const Transfer *transfer, TouchKind kind, Extent extent,
                  int region) {
  search_touch(search, state, transfer->guard,
               (Touch){.kind = kind,
                       .is_write = transfer->is_write,
                       .address = transfer->address,
                       .size = size_of(state, transfer),
                       .extent = extent,
                       .region = region,
                       .value = transfer->value});
}

static bool keeps_log_short(Search *search, State *state) {
  const bool too_long = state->writes && state->writes->length > LOG_LIMIT;
  return !too_long || search_end_if(search, state, term_truth(state->world->terms, true), FATE_CUT,
                                    "makes too many writes to follow");
}

static bool transfer_logged(Search *search, State *state, Transfer *transfer, int region, Extent extent) {
  if (transfer->is_write)
    state->writes = log_add(state->world, state->writes,
                            (Write){.region = region,
                                    .guard = transfer->guard,
                                    .address = transfer->address,
                                    .value = transfer->value});
  else
    transfer->value =
        search_settle(search, log_read(state, state->writes, transfer->address, transfer->size, region));
  touch(search, state, transfer, TOUCH_CALLER, extent, region);
  const unsigned length = state->writes ? state->writes->length : 0;
  if (!transfer->is_write) budget_spend(&search->loops, length / WRITES_PER_UNIT);
  if (search->options.model) budget_spend(&search->loops, REPLAY_UNITS_PER_BYTE * transfer->size);
  return keeps_log_short(search, state);
}

static bool tell_watcher(Search *search, State *state, const Transfer *transfer) {
  const World *world = state->world;
  return !world->watch || world->watch(world->watch_context, search, state, transfer->guard,
                                       transfer->address, size_of(state, transfer), transfer->is_write);
}

static bool transfer_device(Search *search, State *state, Transfer *transfer, Window window) {
  if (!(transfer->is_write ? device_write(search, state, transfer, window)
                           : device_read(search, state, transfer, window)))
    return false;
  touch(search, state, transfer, TOUCH_DEVICE, (Extent){window.first, window.last + transfer->size},
        NO_REGION);
  return keeps_log_short(search, state) && tell_watcher(search, state, transfer);
}

static Term lies_outside(const State *state, const Transfer *transfer, Extent extent) {
  return term_not(state->world->terms,
                  world_within_extent(state->world, transfer->address, size_of(state, transfer), extent));
}

static bool check_frame(Search *search, State *state, const Transfer *transfer) {
  const World *world = state->world;
  Terms *terms = world->terms;
  const Entry *entry = state->entry;
  Term foreign =
      term_and(terms, lies_outside(state, transfer, (Extent){world->stack.start, entry->stack_pointer}),
               lies_outside(state, transfer, entry->arguments));
  for (size_t i = 0; i < entry->copy_count; i++)
    foreign = term_and(terms, foreign, lies_outside(state, transfer, entry->copies[i]));
  const Term below_arguments = term_with(terms, OP_ULT, transfer->address, entry->arguments.start);
  const bool pushed = entry->stack_pointer != entry->arguments.start;
  return (!pushed || end_if(search, state, transfer, term_and(terms, foreign, below_arguments), FATE_FAULTED,
                            "overwrites its return address")) &&
         end_if(search, state, transfer, foreign, FATE_FAULTED, "writes to its caller's frame");
}

/* A store below the stack pointer may be all that shows how deep the stack goes. */
static void note_deepest_store(Search *search, const State *state, const Transfer *transfer, Window window) {
  Terms *terms = state->world->terms;
  const uint64_t known = state->entry->arguments.start - search->found->stack_depth;
  const Path *deepest = NULL;
  uint64_t low = window.first, high = MIN(known, window.last + 1);
  /* The first question is about all that lie deeper, which mostly settles it. */
  for (uint64_t at = high - 1; low < high; at = low + (high - low) / 2) {
    const Term reaches = term_and(terms, transfer->guard, term_with(terms, OP_ULE, transfer->address, at));
    if (search_may_hold(search, state, reaches)) {
      deepest = path_and(state->world->solver, state->path, reaches);
      high = at;
    } else {
      low = at + 1;
    }
  }
  if (!deepest) return;
  search->found->stack_depth = state->entry->arguments.start - high;
  search->found->deepest = deepest;
}

static void store_window(Search *search, State *state, const Transfer *transfer, Window window) {
  Terms *terms = state->world->terms;
  for (uint64_t at = window.first; at <= window.last; at += window.stride) {
    const Term hit = term_and(terms, transfer->guard, term_with(terms, OP_EQ, transfer->address, at));
    Term value = transfer->value;
    if (!term_is_true(terms, hit))
      value = term_ite(terms, hit, value, window_read(state, (Window){at, at, 1}, NO_TERM, transfer->size));
    search_note_store(search, at, transfer->size);
    memory_store(state->machine->memory, at, transfer->size, value_of(terms, value));
  }
}

/* For an access that straddles two areas. */
static bool transfer_bytes(Search *search, State *state, Transfer *transfer, uint64_t address) {
  Terms *terms = state->world->terms;
  Term whole = NO_TERM;
  for (unsigned i = 0; i < transfer->size; i++) {
    Transfer byte = *transfer;
    byte.address = world_address(state->world, address + i);
    byte.size = 1;
    if (transfer->is_write) byte.value = term_extract(terms, transfer->value, i * 8, 8);
    if (!access_transfer(search, state, &byte)) return false;
    whole = i ? term_concat(terms, byte.value, whole) : byte.value;
  }
  transfer->value = whole;
  return true;
}

/* Where the guard holds, the address is in the window. */
static bool transfer_area(Search *search, State *state, Transfer *transfer, Area area, Window window) {
  if (window.last + transfer->size > area.extent.end)
    return transfer_bytes(search, state, transfer, window.first);
  if (area.kind == AREA_SHARED) return transfer_logged(search, state, transfer, NO_REGION, area.extent);
  if (area.kind == AREA_DEVICE) return transfer_device(search, state, transfer, window);
  const Term always = term_truth(state->world->terms, true);
  const char *import = process_missing_import(state->world->process, window.first);
  if (import) {
    g_autofree char *what = g_strdup_printf("uses %s, which no library provides", import);
    return end_if(search, state, transfer, always, FATE_STUCK, what);
  }
  if (!(area.permissions & (transfer->is_write ? MAY_WRITE : MAY_READ)))
    return end_if(search, state, transfer, always, FATE_FAULTED,
                  transfer->is_write ? "writes to read-only memory" : "reads unmapped memory");
  bool reads_ahead = false;
  if (area.is_block && !heap_check(search, state, transfer, window.first, &reads_ahead)) return false;
  if (area.kind == AREA_STACK && transfer->is_write) {
    if (!check_frame(search, state, transfer)) return false;
    note_deepest_store(search, state, transfer, window);
  }
  if (transfer->is_write)
    store_window(search, state, transfer, window);
  else
    transfer->value = search_settle(search, window_read(state, window, transfer->address, transfer->size));
  if (reads_ahead) transfer->value = search_settle(search, heap_read_ahead(state, transfer, window.first));
  if (area.kind != AREA_IMAGE) return true;
  if (area.permissions & MAY_WRITE)
    touch(search, state, transfer, TOUCH_GLOBAL, (Extent){window.first, window.last + transfer->size},
          NO_REGION);
  return tell_watcher(search, state, transfer);
}

/* A transfer in parts: `rest` is where the address has not been accounted for. */
typedef struct {
  Search *search;
  State *state;
  Transfer *whole;
  Term rest;
} Parts;

static Transfer take_part(Parts *parts, Term condition) {
  Terms *terms = parts->state->world->terms;
  Transfer part = *parts->whole;
  part.guard = term_and(terms, parts->rest, condition);
  parts->rest = term_and(terms, parts->rest, term_not(terms, condition));
  return part;
}

static void add_part(const Parts *parts, const Transfer *part) {
  if (!part->is_write)
    parts->whole->value = term_ite(parts->state->world->terms, part->guard, part->value, parts->whole->value);
}

static const char *describe_stray(const Parts *parts) {
  const World *world = parts->state->world;
  const bool is_write = parts->whole->is_write;
  if (world->regions->len && !term_is_constant(world->terms, parts->whole->address, NULL) &&
      !parts->search->options.model)
    return is_write ? "writes outside valid memory" : "reads outside valid memory";
  return is_write ? "writes to unmapped memory" : "reads unmapped memory";
}

/* Deals with the addresses that lie in no area, and says whether some of them were invalid. */
static bool transfer_outside(Parts *parts, bool *is_wild) {
  Search *search = parts->search;
  State *state = parts->state;
  const World *world = state->world;
  Terms *terms = world->terms;
  const Transfer *whole = parts->whole;
  Transfer part = take_part(parts, term_not(terms, areas_hold(state, whole->address)));
  const Term unreserved = term_not(terms, world_reserves(world, whole->address));
  const Term valid =
      world->trusts_pointers
          ? world_can_place(world, whole->address, size_of(state, whole))
          : term_and(terms, unreserved,
                     regions_permit(world, whole->address, size_of(state, whole), whole->is_write));
  const size_t fates = search->found->fates->len;
  if (!end_if(search, state, &part, term_not(terms, valid), FATE_FAULTED, describe_stray(parts)))
    return false;
  *is_wild = search->found->fates->len != fates;
  if ((!world->trusts_pointers && !world->regions->len) || !search_may_hold(search, state, part.guard))
    return true;
  if (!search_may_hold(search, state, parts->rest)) {
    part.guard = whole->guard;
    parts->rest = term_truth(terms, false);
  }
  if (!transfer_logged(search, state, &part, NO_REGION, (Extent){0})) return false;
  add_part(parts, &part);
  return true;
}

static uint64_t widest_radius(const State *state, const Transfer *transfer, Area area) {
  return transfer->is_write || area.kind != AREA_IMAGE ||
                 !memory_is_concrete(state->machine->memory, area.extent.start,
                                     area.extent.end - area.extent.start)
             ? CHOICE_RADIUS
             : TABLE_RADIUS;
}

/* The narrowest of a few windows that leaves out nothing of the area. */
static Window fit_window(const Parts *parts, Area area, uint64_t centre, bool is_wild) {
  const World *world = parts->state->world;
  Terms *terms = world->terms;
  const Transfer *whole = parts->whole;
  const uint64_t widest = widest_radius(parts->state, whole, area);
  const Term in_area =
      term_and(terms, parts->rest,
               world_within_extent(world, whole->address, size_of(parts->state, whole), area.extent));
  const Window nearby = window_around(world, whole->address, whole->size, centre, widest, area.extent);
  if (centre + whole->size > area.extent.end) return (Window){centre, centre, 1};
  for (uint64_t radius = 0; radius < widest && !is_wild; radius = radius ? radius * 4 : 16) {
    const Window window = window_around(world, whole->address, whole->size, centre, radius, area.extent);
    const Term beyond = term_and(terms, window_holds(world, nearby, whole->address),
                                 term_not(terms, window_holds(world, window, whole->address)));
    if (!search_may_hold(parts->search, parts->state, term_and(terms, in_area, beyond))) return window;
  }
  return nearby;
}

static bool transfer_window(Parts *parts, uint64_t centre, bool is_wild) {
  const Area area = area_at(parts->state, centre);
  const Window window = fit_window(parts, area, centre, is_wild);
  Transfer part = take_part(parts, window_holds(parts->state->world, window, parts->whole->address));
  if (!transfer_area(parts->search, parts->state, &part, area, window)) return false;
  add_part(parts, &part);
  return true;
}

/* A wild address can reach all of memory, so it is followed only near the constant that it is computed from.
 */
static bool transfer_anywhere(Search *search, State *state, Transfer *transfer, const GArray *anchors) {
  const World *world = state->world;
  Parts parts = {search, state, transfer, transfer->guard};
  bool is_wild = false;
  if (!transfer_outside(&parts, &is_wild)) return false;
  for (size_t i = 0; is_wild && i < anchors->len; i++)
    if (!transfer_window(&parts, g_array_index(anchors, uint64_t, i), true)) return false;
  for (size_t i = 0; is_wild && i < world->shared->len; i++)
    if (!transfer_window(&parts, g_array_index(world->shared, Extent, i).start, true)) return false;
  const Model *model;
  for (size_t i = 0; !is_wild && i < MOST_WINDOWS &&
                     solver_may_hold(world->solver, state->path, parts.rest, &model) == ANSWER_YES;
       i++)
    if (!transfer_window(&parts, model_word(model, transfer->address), false)) return false;
  return search_end_access_if(search, state, parts.rest, FATE_CUT,
                              "uses an address that ranges too far to follow", transfer->address);
}

/* Whether the address is known to stay in one area, within a window that is small enough. */
static bool is_confined(const State *state, const Transfer *transfer, Area *area, Window *window) {
  const World *world = state->world;
  Interval range;
  if (term_is_constant(world->terms, transfer->address, &range.least))
    range.most = range.least;
  else
    range = solver_estimate(world->solver, state->path, transfer->address);
  *area = area_at(state, range.least);
  *window = (Window){range.least, range.least, 1};
  if (area->kind == AREA_NONE || range.least == range.most) return area->kind != AREA_NONE;
  if (range.most < range.least || range.most >= area->extent.end ||
      area->extent.end - range.most < transfer->size)
    return false;
  const uint64_t radius = 2 * widest_radius(state, transfer, *area);
  *window = window_around(world, transfer->address, transfer->size, range.least, radius,
                          (Extent){range.least, range.most + transfer->size});
  return range.most - window->last < window->stride;
}

/* What such a read finds beyond its region is arbitrary, wherever that lies. */
static bool is_surely_permitted(const Search *search, const State *state, const Transfer *transfer) {
  Terms *terms = state->world->terms;
  const Term permitted =
      regions_permit(state->world, transfer->address, size_of(state, transfer), transfer->is_write);
  return !search_may_hold(search, state, term_and(terms, transfer->guard, term_not(terms, permitted)));
}

bool access_transfer(Search *search, State *state, Transfer *transfer) {
  Terms *terms = state->world->terms;
  state->changes += transfer->is_write;
  if (!transfer->is_write) transfer->value = term_constant(terms, transfer->size * 8, 0);
  if (!term_is_constant(terms, transfer->address, NULL) && budget_exhausted(search->options.budget)) {
    search_end_if(search, state, term_truth(terms, true), FATE_CUT, "outlasts the budget");
    search_latest(search)->lacks_budget = true;
    return false;
  }
  Area area;
  Window window;
  if (is_confined(state, transfer, &area, &window))
    return transfer_area(search, state, transfer, area, window);
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  const bool is_callers = address_anchors(state, transfer->address, anchors) && !anchors->len;
  if (search->is_probe && anchors->len) {
    if (!transfer->is_write) transfer->value = term_variable(terms, transfer->size * 8, "unread");
    return true;
  }
  if (search->is_probe)
    return transfer_logged(search, state, transfer, regions_guess(state->world, transfer->address),
                           (Extent){0});
  if (is_callers && state->world->trusts_pointers)
    return transfer_logged(search, state, transfer, NO_REGION, (Extent){0});
  const int region = anchors->len ? NO_REGION
                                  : regions_find(search, state, transfer->guard, transfer->address,
                                                 size_of(state, transfer), transfer->is_write);
  if (region != NO_REGION || (is_callers && is_surely_permitted(search, state, transfer)))
    return transfer_logged(search, state, transfer, region, (Extent){0});
  return transfer_anywhere(search, state, transfer, anchors);
}

bool search_load(Search *search, State *state, Term guard, Term address, unsigned size, Term *value) {
  Transfer transfer = {.guard = search_settle(search, guard),
                       .address = search_settle(search, address),
                       .size = size,
                       .whole_size = size};
  *value = term_constant(state->world->terms, size * 8, 0);
  if (term_is_false(state->world->terms, transfer.guard)) return true;
  if (!access_transfer(search, state, &transfer)) return false;
  *value = transfer.value;
  return true;
}

bool search_store(Search *search, State *state, Term guard, Term address, Term value) {
  const unsigned size = term_width(state->world->terms, value) / 8;
  Transfer transfer = {search_settle(search, guard), search_settle(search, address), size, size, true,
                       search_settle(search, value)};
  return term_is_false(state->world->terms, transfer.guard) || access_transfer(search, state, &transfer);
}

bool search_spoil(Search *search, State *state, Term base, Term size) {
  enum { MOST_BYTES = 4096, FEW_BYTES = 16 };
  const World *world = state->world;
  Terms *terms = world->terms;
  base = search_settle(search, base);
  size = search_settle(search, size);
  const Term source = state->drawn, any = term_not(terms, term_with(terms, OP_EQ, size, 0));
  const uint64_t most = solver_estimate(world->solver, state->path, size).most;
  state->drawn = term_add(terms, source, size);
  const int region = most > FEW_BYTES ? regions_find(search, state, any, base, size, true) : NO_REGION;
  if (region != NO_REGION) {
    const Term offset = term_variable(terms, world->width, "offset");
    state_fill(state, base, size, offset, term_read(terms, world->fresh, term_add(terms, source, offset)));
    search_touch(
        search, state, any,
        (Touch){.kind = TOUCH_CALLER, .is_write = true, .address = base, .size = size, .region = region});
    return true;
  }
  if (!search_end_if(search, state, term_not(terms, term_with(terms, OP_ULE, size, MOST_BYTES)), FATE_CUT,
                     "has a stand-in write more bytes than we follow"))
    return false;
  for (uint64_t i = 0; i < MIN(most, MOST_BYTES); i++) {
    const Term reached = term_binary(terms, OP_ULT, world_address(world, i), size);
    if (!search_may_hold(search, state, reached)) break;
    if (!search_store(search, state, reached, term_with(terms, OP_ADD, base, i),
                      term_read(terms, world->fresh, term_with(terms, OP_ADD, source, i))))
      return false;
  }
  return true;
}
