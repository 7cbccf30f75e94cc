/* The globals that either call writes, matched by name. */
#include "analysis/compare/survey_private.h"

static bool find_variable(const Subject *subject, uint64_t address, Symbol *variable) {
  if (process_symbol(subject->process, "errno", variable) && address - variable->address < variable->size)
    return true;
  Symbol first;
  /* A very small symbol is also found for the address after it, and static variables of two source files can
   * have one name. */
  return process_symbol_at(subject->process, address, variable) && !variable->is_function &&
         address - variable->address < variable->size &&
         process_symbol(subject->process, variable->name, &first) && first.address == variable->address;
}

bool global_match(const Subject *own, const Subject *foreign, uint64_t address, Symbol *ours,
                  Symbol *theirs) {
  return find_variable(own, address, ours) && process_symbol(foreign->process, ours->name, theirs) &&
         theirs->size == ours->size && ours->size <= LARGEST_GLOBAL;
}

enum { IS_WRITTEN = 1, STARTS_POINTER = 2 };

static bool writes_a_global(const Touch *touch) {
  return touch->is_write && touch->kind != TOUCH_DEVICE && touch->extent.end;
}

/* A pointer that is written at an address which depends on the inputs may be in any word. */
static void mark_writes(const Behaviour *writer, const Symbol *global, uint8_t *marks) {
  const World *world = writer->call->world;
  FOR_EACH (const Touch, touch, writer->found->touches)
    for (uint64_t at = MAX(touch->extent.start, global->address);
         writes_a_global(touch) && at < MIN(touch->extent.end, global->address + global->size); at++)
      marks[at - global->address] |= IS_WRITTEN;
  g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(Term));
  add_pointer_writes(writer, TOUCH_GLOBAL, addresses);
  add_pointer_writes(writer, TOUCH_CALLER, addresses);
  FOR_EACH (const Term, address, addresses) {
    const Interval reach = term_interval(world->terms, *address);
    for (uint64_t at = 0; at + world->width / 8 <= global->size; at++)
      if (reach.least <= global->address + at && global->address + at <= reach.most &&
          (reach.least == reach.most || at % (world->width / 8) == 0))
        marks[at] |= STARTS_POINTER;
  }
}

/* A look at a global counts as a read, of all of it rather than of each byte. */
static Term value_after(const Behaviour *behaviour, const Symbol *global) {
  const World *world = behaviour->call->world;
  const Term value = behaviour_read(behaviour, world_address(world, global->address), global->size);
  bool is_peeked = false;
  for (size_t i = world->peeked->len; i--;) {
    const Extent *extent = &g_array_index(world->peeked, Extent, i);
    if (extent->start < global->address || extent->end > global->address + global->size) continue;
    g_array_remove_index(world->peeked, i);
    is_peeked = true;
  }
  if (is_peeked)
    g_array_append_vals(world->peeked, (&(Extent){global->address, global->address + global->size}), 1);
  return value;
}

const Type *global_type(const Call *call, const char *name, size_t size) {
  size_t count;
  const Global *globals = contract_file_globals(call->subject->contracts, &count);
  for (const Global *global = globals; global < globals + count; global++)
    if (g_str_equal(global->name, name) && global->type->size == size) return global->type;
  return NULL;
}

/* Bytes that neither writes may have differed all along. */
static void observe_global(Survey *survey, const Symbol *old, const Symbol *new) {
  const Pair *pair = survey->pair;
  Terms *terms = survey->terms;
  FOR_EACH (const Observed, observed, survey->seen.items)
    if (observed->kind == OBSERVED_GLOBAL && g_str_equal(observed->name, old->name)) return;
  g_autofree uint8_t *marks = g_malloc0(old->size);
  mark_writes(pair->reference, old, marks);
  mark_writes(pair->other, new, marks);
  const Term first = value_after(pair->reference, old), second = value_after(pair->other, new);
  Term differs = term_truth(terms, false);
  for (unsigned bit = 0, width; bit < old->size * 8; bit += width) {
    const uint8_t mark = marks[bit / 8];
    width = mark == (IS_WRITTEN | STARTS_POINTER) ? pair->reference->call->world->width : 8;
    if (!(mark & IS_WRITTEN)) continue;
    const Term a = term_extract(terms, first, bit, width), b = term_extract(terms, second, bit, width);
    differs =
        term_or(terms, differs,
                mark & STARTS_POINTER
                    ? pointers_differ(survey, global_type(pair->reference->call, old->name, old->size), a, b)
                    : unequal(terms, a, carried(survey, b)));
  }
  survey_add(survey, (Observed){OBSERVED_GLOBAL, old->name, first, carried(survey, second), differs});
}

static void observe_writes(Survey *survey, const Behaviour *writer, const Behaviour *counterpart) {
  const Subject *subject = writer->call->subject;
  const bool is_old = writer == survey->pair->reference;
  FOR_EACH (const Touch, touch, writer->found->touches) {
    Symbol ours = {0}, theirs;
    uint64_t at = touch->extent.start;
    for (; writes_a_global(touch) && at < touch->extent.end &&
           global_match(subject, counterpart->call->subject, at, &ours, &theirs);
         at = ours.address + ours.size)
      observe_global(survey, is_old ? &ours : &theirs, is_old ? &theirs : &ours);
    if (!writes_a_global(touch) || at >= touch->extent.end) continue;
    g_autofree char *place = process_describe(subject->process, at);
    note_blind_spot(survey,
                    arena_printf(survey->pair->arena,
                                 "the global at %s is written, and cannot be matched in the other binary",
                                 place));
  }
}

void observe_globals(Survey *survey) {
  observe_writes(survey, survey->pair->reference, survey->pair->other);
  observe_writes(survey, survey->pair->other, survey->pair->reference);
}
