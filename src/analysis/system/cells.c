/* Globals as wires. A cell is a stretch of them that components share, or that one keeps between steps. It
 * passes from each call to the next, in the order of the components, and through a delay to the next step. */
#include "analysis/system/private.h"
#include <string.h>

typedef struct {
  const Tenancy *first, *end;
  uint64_t size;
  const char *name;
  bool is_named, is_read, is_written;
  bool is_local; /* to one level, which the architecture uses once */
} Cell;

static Cell cell_from(const Tenancy *first, const Tenancy *end) {
  Cell cell = {.first = first, .name = first->usage.name, .is_local = first->system->instances == 1};
  cell.end = end_of_overlap(first, end, &cell.size);
  for (const Tenancy *tenancy = first; tenancy < cell.end; tenancy++) {
    if (tenancy->usage.global) cell.name = tenancy->usage.global;
    cell.is_named |= tenancy->usage.global != NULL;
    cell.is_read |= !tenancy->usage.is_write;
    cell.is_written |= tenancy->usage.is_write;
    cell.is_local &= tenancy->system == first->system;
  }
  return cell;
}

/* NO_TERM unless all its users start with the same bytes. */
static Term initial_value(Terms *terms, const Cell *cell) {
  uint8_t bytes[LARGEST_WINDOW] = {0};
  uint64_t known = 0;
  for (const Tenancy *tenancy = cell->first; tenancy < cell->end; tenancy++) {
    const Usage *usage = &tenancy->usage;
    const uint64_t start = usage->offset - cell->first->usage.offset;
    if (!usage->value || memcmp(bytes + start, usage->value, MIN(known - start, usage->size)) != 0)
      return NO_TERM;
    memcpy(bytes + start, usage->value, usage->size);
    known = MAX(known, start + usage->size);
  }
  Term value = term_constant(terms, CHAR_BIT, bytes[0]);
  for (uint64_t i = 1; i < known; i++)
    value = term_concat(terms, term_constant(terms, CHAR_BIT, bytes[i]), value);
  return value;
}

static const Type *type_of(Arena *arena, const Cell *cell) {
  for (const Tenancy *tenancy = cell->first; tenancy < cell->end; tenancy++) {
    const Global *global = global_named(tenancy->component->part->contract, tenancy->usage.global);
    if (global && global->type->size == cell->size) return global->type;
  }
  if (type_integer(cell->size, true)) return type_integer(cell->size, true);
  const Type bytes = {.kind = TYPE_ARRAY,
                      .spelling = "bytes",
                      .size = cell->size,
                      .alignment = 1,
                      .target = type_integer(1, false),
                      .count = cell->size};
  return arena_copy(arena, &bytes, sizeof bytes);
}

/* Gives the component its window if it uses the cell. Returns what the cell holds after its call. */
static Term pass_through(Session *session, const Cell *cell, System *system, Component *component,
                         Term before) {
  Window window = {.kind = WINDOW_CELL, .name = cell->name, .before = before, .after = before};
  bool writes = false;
  for (const Tenancy *tenancy = cell->first; tenancy < cell->end; tenancy++) {
    if (tenancy->component != component) continue;
    window.address = tenancy->usage.address - (tenancy->usage.offset - cell->first->usage.offset);
    window.size = cell->size;
    writes |= tenancy->usage.is_write;
  }
  if (!window.size) return before;
  if (writes) {
    window.after = term_variable(session->terms, cell->size * CHAR_BIT, cell->name);
    g_hash_table_insert(system->producers, GUINT_TO_POINTER(window.after.id), component);
  }
  if (cell->is_named) add_upstream(session->terms, system, component, before);
  g_array_append_val(component->windows, window);
  return window.after;
}

static void thread(Session *session, const Cell *cell, Term initial) {
  Arena *arena = session->arena;
  System *system = cell->first->system;
  Component *delay = blank_component(arena, COMPONENT_DELAY, cell->name);
  const Parameter start = {
      cell->name, type_of(arena, cell),
      term_variable(session->terms, cell->size * CHAR_BIT, arena_printf(arena, "\\old(%s)", cell->name))};
  g_array_append_val(delay->outputs, start);
  g_hash_table_insert(system->producers, GUINT_TO_POINTER(start.value.id), delay);
  Term value = start.value;
  FOR_EACH (Component *, component, system->components)
    value = pass_through(session, cell, system, *component, value);
  delay->initial = initial;
  delay->arguments = arena_copy(arena, &value, sizeof value);
  g_ptr_array_insert(system->components, 0, delay);
  system->has_delay |= cell->is_named;
}

static void place_cell(Session *session, const Cell *cell) {
  const bool is_needed = cell->is_written ? cell->is_read && cell->is_local : cell->is_named;
  const Term initial =
      is_needed && cell->size <= LARGEST_WINDOW ? initial_value(session->terms, cell) : NO_TERM;
  if (initial.id && cell->is_written) thread(session, cell, initial);
  for (const Tenancy *tenancy = cell->first; initial.id && !cell->is_written && tenancy < cell->end;
       tenancy++)
    if (!cell_holding(tenancy->component, &tenancy->usage))
      pass_through(session, cell, tenancy->system, tenancy->component, initial);
}

const Window *cell_holding(const Component *component, const Usage *usage) {
  FOR_EACH (const Window, window, component->windows)
    if (window->kind == WINDOW_CELL && window->address <= usage->address &&
        usage->address + usage->size <= window->address + window->size)
      return window;
  return NULL;
}

/* Two stands for any more than one. */
static void count_instances(const GPtrArray *systems) {
  ((System *)systems->pdata[systems->len - 1])->instances = 1;
  for (size_t i = systems->len; i--;) {
    const System *system = systems->pdata[i];
    FOR_EACH (Component *, component, system->components)
      if ((*component)->subsystem)
        (*component)->subsystem->instances = MIN((*component)->subsystem->instances + system->instances, 2);
  }
}

void place_cells(Argument *argument) {
  count_instances(argument->systems);
  g_autoptr(GArray) tenancies = tenancies_of(argument);
  const Tenancy *end = (const Tenancy *)tenancies->data + tenancies->len;
  for (const Tenancy *first = (const Tenancy *)tenancies->data; first < end;) {
    const Cell cell = cell_from(first, end);
    place_cell(argument->session, &cell);
    first = cell.end;
  }
}
