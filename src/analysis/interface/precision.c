#include "analysis/interface/precision.h"
#include "analysis/interface/terms.h"
#include "base/containers.h"

enum {
  FIRST_LIMIT = 16,
  LIMIT_GROWTH = 4,
  LAST_LIMIT = 1024,
  PREDICATES_PER_LIMIT = 6,
  MOST_PREDICATES = 48,
  MOST_CHOICES = 64, /* of values that one call leaves in one cell */
  MOST_CASES = 4096,
  MOST_PINNED_BLOCKS = 16,
};

typedef enum {
  CELL_IGNORED,
  CELL_TRACKED,
  CELL_OVERFLOWED,
  CELL_WIDE,     /* one call can leave too many values in it */
  CELL_DEFERRED, /* the same, but for want of another cell; it is tracked again when the graph starts afresh
                  */
} Treatment;

typedef struct {
  uint64_t address;
  Term variable;
  Treatment treatment;
  bool holds_pointers;        /* no predicate may speak of it, since blocks move */
  unsigned limit, predicates; /* the latter since the limit was set */
  GHashTable *values;         /* ids of the constants seen */
} Tracking;

struct Precision {
  Component *component;
  Terms *terms;
  GPtrArray *trackings;
  GHashTable *by_address, *by_variable;
  GArray *predicates;
  bool has_overflowed, has_moved_blocks, pins_blocks;
};

static void tracking_free(void *tracking) {
  g_hash_table_unref(((Tracking *)tracking)->values);
  g_free(tracking);
}

static Tracking *tracking_at(Precision *precision, uint64_t address) {
  Tracking *tracking = g_hash_table_lookup(precision->by_address, GSIZE_TO_POINTER(address));
  if (tracking) return tracking;
  tracking = g_new(Tracking, 1);
  *tracking = (Tracking){address, term_variable(precision->terms, CELL_BYTES * 8, "cell"),
                         .values = g_hash_table_new(NULL, NULL)};
  g_ptr_array_add(precision->trackings, tracking);
  g_hash_table_insert(precision->by_address, GSIZE_TO_POINTER(address), tracking);
  g_hash_table_insert(precision->by_variable, GUINT_TO_POINTER(tracking->variable.id), tracking);
  return tracking;
}

static Tracking *tracking_of(const Precision *precision, Term variable) {
  return g_hash_table_lookup(precision->by_variable, GUINT_TO_POINTER(variable.id));
}

static void track(Tracking *tracking, unsigned limit) {
  tracking->treatment = CELL_TRACKED;
  tracking->limit = limit;
  tracking->predicates = 0;
  g_hash_table_remove_all(tracking->values);
}

Precision *precision_new(Component *component) {
  Precision *precision = g_new(Precision, 1);
  *precision = (Precision){.component = component,
                           .terms = component->terms,
                           .trackings = g_ptr_array_new_with_free_func(tracking_free),
                           .by_address = g_hash_table_new(NULL, NULL),
                           .by_variable = g_hash_table_new(NULL, NULL),
                           .predicates = g_array_new(false, false, sizeof(Term))};
  track(tracking_at(precision, component->ghost), UINT_MAX);
  return precision;
}

void precision_free(Precision *precision) {
  g_ptr_array_unref(precision->trackings);
  g_hash_table_unref(precision->by_address);
  g_hash_table_unref(precision->by_variable);
  g_array_unref(precision->predicates);
  g_free(precision);
}

size_t precision_predicate_count(const Precision *precision) { return precision->predicates->len; }

bool precision_moves_blocks(const Precision *precision) { return precision->has_moved_blocks; }

void precision_pin_blocks(Precision *precision) {
  precision->pins_blocks = true;
  precision->has_moved_blocks = false;
}

static void track_again(Precision *precision, Treatment treatment) {
  for (size_t i = 0; i < precision->trackings->len; i++) {
    Tracking *tracking = precision->trackings->pdata[i];
    if (tracking->treatment == treatment) tracking->treatment = CELL_TRACKED;
  }
}

bool precision_take_overflow(Precision *precision) {
  const bool had = precision->has_overflowed;
  precision->has_overflowed = false;
  track_again(precision, CELL_DEFERRED);
  return had;
}

/* Counters that advance together overflow together, so that predicates can relate them. */
static void note_value(Precision *precision, Tracking *tracking, Term value) {
  g_hash_table_add(tracking->values, GUINT_TO_POINTER(value.id));
  if (g_hash_table_size(tracking->values) <= tracking->limit) return;
  precision->has_overflowed = true;
  for (size_t i = 0; i < precision->trackings->len; i++) {
    Tracking *other = precision->trackings->pdata[i];
    if (other->treatment == CELL_TRACKED && g_hash_table_size(other->values) > other->limit / 2)
      other->treatment = CELL_OVERFLOWED;
  }
}

static const Store *forget(Precision *precision, const Store *store) {
  Stores *stores = precision->component->stores;
  g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Cell));
  for (const Cell *cell = store->cells; cell < store->cells + store->cell_count; cell++) {
    Tracking *tracking = tracking_at(precision, cell->address);
    tracking->holds_pointers |= store_holds_pointer(stores, store, cell->address);
    if (tracking->treatment == CELL_IGNORED &&
        (tracking->holds_pointers || store_holds_size(stores, store, cell)))
      track(tracking, FIRST_LIMIT);
    if (tracking->treatment == CELL_TRACKED) note_value(precision, tracking, cell->value);
  }
  for (size_t i = 0; i < precision->trackings->len; i++) {
    const Tracking *tracking = precision->trackings->pdata[i];
    const Cell *known = store_find(store, tracking->address);
    if (tracking->treatment == CELL_TRACKED) {
      if (known) g_array_append_val(cells, *known);
    } else if (known || store_value(stores, store, tracking->address).id) {
      g_array_append_vals(cells, (&(Cell){tracking->address, tracking->variable}), 1);
    }
  }
  return store_with_cells(stores, store, cells);
}

Term precision_apply(const Precision *precision, const Store *store, Term term) {
  g_autoptr(Substitution) substitution = substitution_new(precision->terms, NULL, NULL);
  g_autoptr(GArray) leaves = term_leaves(precision->terms, term);
  for (size_t i = 0; i < leaves->len; i++) {
    const Tracking *tracking = tracking_of(precision, g_array_index(leaves, Term, i));
    const Term value =
        tracking ? store_value(precision->component->stores, store, tracking->address) : NO_TERM;
    if (tracking)
      substitution_add(substitution, tracking->variable,
                       value.id ? value : term_constant(precision->terms, CELL_BYTES * 8, 0));
  }
  return substitution_apply(substitution, term);
}

typedef struct {
  Precision *precision;
  GArray *cases;
} Splitting;

static bool may_go_on(const Splitting *splitting) {
  return splitting->cases->len <= MOST_CASES && !budget_exhausted(splitting->precision->component->budget);
}

static bool split_predicates(const Splitting *splitting, Case partial, const Path *path, size_t next) {
  const Precision *precision = splitting->precision;
  Terms *terms = precision->terms;
  Solver *solver = precision->component->solver;
  for (; next < precision->predicates->len; next++) {
    const Term predicate = g_array_index(precision->predicates, Term, next),
               kept = precision_apply(precision, partial.store, predicate);
    if (term_is_constant(terms, kept, NULL)) continue;
    const Term holds = precision_apply(precision, partial.exact, predicate), fails = term_not(terms, holds);
    const bool may_hold = solver_may_hold(solver, path, holds, NULL) != ANSWER_NO;
    if (may_hold && solver_may_hold(solver, path, fails, NULL) != ANSWER_NO) {
      Case other = partial;
      other.cube = term_and(terms, partial.cube, term_not(terms, kept));
      other.reaches_cube = term_and(terms, partial.reaches_cube, fails);
      if (!split_predicates(splitting, other, path_and(solver, path, fails), next + 1)) return false;
      partial.reaches_cube = term_and(terms, partial.reaches_cube, holds);
      path = path_and(solver, path, holds);
    }
    partial.cube = term_and(terms, partial.cube, may_hold ? kept : term_not(terms, kept));
  }
  g_array_append_val(splitting->cases, partial);
  return may_go_on(splitting);
}

/* The position of a tracked cell that holds a symbol, or the count of cells. */
static size_t find_unsettled(const Precision *precision, const Store *store) {
  size_t position = 0;
  for (; position < store->cell_count; position++) {
    const Tracking *tracking =
        g_hash_table_lookup(precision->by_address, GSIZE_TO_POINTER(store->cells[position].address));
    if (tracking && tracking->treatment == CELL_TRACKED &&
        !term_is_constant(precision->terms, store->cells[position].value, NULL))
      break;
  }
  return position;
}

static bool split_values(const Splitting *splitting, const Store *store, const Path *path, Term condition) {
  Precision *precision = splitting->precision;
  Component *component = precision->component;
  Terms *terms = precision->terms;
  if (precision->pins_blocks && store->block_count > MOST_PINNED_BLOCKS) return false;
  budget_spend(component->budget, precision->trackings->len);
  if (store->block_count && !precision->pins_blocks &&
      find_unsettled(precision, store) == store->cell_count) {
    precision->has_moved_blocks = true;
    store = store_compact(component->stores, store);
  }
  const size_t position = find_unsettled(precision, store);
  if (position == store->cell_count) {
    const Term always = term_truth(terms, true);
    return split_predicates(splitting, (Case){condition, store, forget(precision, store), always, always},
                            path, 0);
  }
  const Cell cell = store->cells[position];
  uint64_t values[MOST_CHOICES];
  size_t count;
  if (solver_values(component->solver, path, cell.value, values, MOST_CHOICES, &count) != ANSWER_YES) {
    g_autoptr(GArray) source = g_array_append_val(g_array_new(false, false, sizeof(Term)), cell.value);
    precision->has_overflowed |= precision_track_ignored(precision, source);
    Tracking *tracking = tracking_at(precision, cell.address);
    tracking->treatment = precision->has_overflowed ? CELL_DEFERRED : CELL_WIDE;
    return may_go_on(splitting) && split_values(splitting, store, path, condition);
  }
  for (size_t i = 0; i < count; i++) {
    g_autoptr(GArray) cells = store_copy_cells(store);
    const Term value = g_array_index(cells, Cell, position).value =
        term_constant(terms, CELL_BYTES * 8, values[i]);
    const Term chosen = term_equal(terms, cell.value, value);
    if (!split_values(splitting, store_with_cells(component->stores, store, cells),
                      path_and(component->solver, path, chosen), term_and(terms, condition, chosen)))
      return false;
  }
  return true;
}

bool precision_split(Precision *precision, const Store *store, const Path *path, Term condition,
                     GArray *cases) {
  if (!term_is_true(precision->terms, condition))
    path = path_and(precision->component->solver, path, condition);
  return split_values(&(Splitting){precision, cases}, store, path, condition);
}

static GPtrArray *trackings_in(const Precision *precision, const Term *conditions, size_t count) {
  GPtrArray *trackings = g_ptr_array_new();
  for (size_t i = 0; i < count; i++) {
    g_autoptr(GArray) leaves = term_leaves(precision->terms, conditions[i]);
    for (size_t j = 0; j < leaves->len; j++) {
      Tracking *tracking = tracking_of(precision, g_array_index(leaves, Term, j));
      if (tracking) g_ptr_array_add(trackings, tracking);
    }
  }
  return trackings;
}

/* Tracks, with the next limit, the cells that are treated as given and have that many predicates. */
static bool track_more(Precision *precision, const GArray *conditions, Treatment treatment,
                       unsigned predicates) {
  g_autoptr(GPtrArray) trackings = trackings_in(precision, (const Term *)conditions->data, conditions->len);
  bool changed = false;
  for (size_t i = 0; i < trackings->len; i++) {
    Tracking *tracking = trackings->pdata[i];
    if (tracking->treatment != treatment || tracking->limit >= LAST_LIMIT ||
        (tracking->predicates < predicates && !tracking->holds_pointers))
      continue;
    track(tracking, MAX(FIRST_LIMIT, tracking->limit * LIMIT_GROWTH));
    if (tracking->holds_pointers) track_again(precision, CELL_WIDE);
    changed = true;
  }
  return changed;
}

bool precision_track_ignored(Precision *precision, const GArray *conditions) {
  return track_more(precision, conditions, CELL_IGNORED, 0);
}
bool precision_raise_limits(Precision *precision, const GArray *conditions) {
  return track_more(precision, conditions, CELL_OVERFLOWED, 0);
}

bool precision_track_all(Precision *precision) {
  g_autoptr(GArray) variables = g_array_new(false, false, sizeof(Term));
  for (size_t i = 0; i < precision->trackings->len; i++)
    g_array_append_val(variables, ((const Tracking *)precision->trackings->pdata[i])->variable);
  return precision_track_ignored(precision, variables);
}

static bool is_known(const Precision *precision, Term atom) {
  for (size_t i = 0; i < precision->predicates->len; i++) {
    const Term predicate = g_array_index(precision->predicates, Term, i);
    if (term_same(predicate, atom) || term_same(predicate, term_not(precision->terms, atom))) return true;
  }
  return false;
}

static bool include_pointers(const GPtrArray *trackings) {
  for (size_t i = 0; i < trackings->len; i++)
    if (((const Tracking *)trackings->pdata[i])->holds_pointers) return true;
  return false;
}

bool precision_add_predicates(Precision *precision, const GArray *conditions) {
  if (track_more(precision, conditions, CELL_OVERFLOWED, PREDICATES_PER_LIMIT)) return true;
  const size_t before = precision->predicates->len;
  for (size_t i = 0; i < conditions->len && precision->predicates->len < MOST_PREDICATES; i++) {
    const Term atom = g_array_index(conditions, Term, i);
    g_autoptr(GPtrArray) trackings = trackings_in(precision, &atom, 1);
    if (is_known(precision, atom) || include_pointers(trackings)) continue;
    g_array_append_val(precision->predicates, atom);
    for (size_t j = 0; j < trackings->len; j++) ((Tracking *)trackings->pdata[j])->predicates++;
  }
  return precision->predicates->len > before;
}

/* What a guard compares the input with, if one does, and otherwise zero. */
static Term stand_in_for(Precision *precision, Term input) {
  const Component *component = precision->component;
  const unsigned width = term_width(precision->terms, input);
  FOR_EACH (const ComponentMove *, each, component->moves) {
    const ComponentMove *move = *each;
    if (!move || !move->recall.earlier ||
        !term_same(move->method->contract->parameters[move->recall.parameter].value, input))
      continue;
    const uint64_t address = component_kept_at(component, &move->recall);
    const Term low = tracking_at(precision, address)->variable;
    return width > CELL_BYTES * 8
               ? term_concat(precision->terms, tracking_at(precision, address + CELL_BYTES)->variable, low)
               : term_resize(precision->terms, low, width, false);
  }
  return term_constant(precision->terms, width, 0);
}

static Term without_inputs(Precision *precision, Term atom) {
  Terms *terms = precision->terms;
  g_autoptr(Substitution) substitution = substitution_new(terms, NULL, NULL);
  g_autoptr(GArray) leaves = term_leaves(terms, atom);
  for (size_t i = 0; i < leaves->len; i++) {
    const Term leaf = g_array_index(leaves, Term, i);
    if (!tracking_of(precision, leaf)) substitution_add(substitution, leaf, stand_in_for(precision, leaf));
  }
  return substitution_apply(substitution, atom);
}

void precision_atoms(Precision *precision, Term condition, GArray *atoms) {
  g_autoptr(GArray) conditions = term_conditions(precision->terms, condition);
  for (size_t i = 0; i < conditions->len; i++) {
    if (!term_is_atom(precision->terms, g_array_index(conditions, Term, i))) continue;
    const Term atom = without_inputs(precision, g_array_index(conditions, Term, i));
    if (!term_is_constant(precision->terms, atom, NULL)) g_array_append_val(atoms, atom);
  }
}
