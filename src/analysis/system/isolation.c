/* Components share the globals of their binaries and libraries, of which their contracts may say nothing. */
#include "analysis/system/private.h"
#include <string.h>

/* What became of a component's proof, given what others write. */
typedef struct {
  json_t *foreign;    /* the globals that it was checked again for */
  const char *reason; /* NULL, or why it does not stand */
} Standing;

typedef struct {
  Argument *argument;
  Arena *arena;
  GHashTable *standings; /* by Component */
  bool has_grown;        /* a part may use more globals than were known */
} Survey;

static const char *setup_of(const Component *component) { return component->part->unit->options.setup; }

static bool overlap(const Usage *a, const Usage *b) {
  return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

/* Addresses differ from load to load, so they say nothing. */
static bool set_up_differently(const Tenancy *reader, const Tenancy *other) {
  const Usage *a = &reader->usage, *b = &other->usage;
  if (!setup_of(other->component) || !g_strcmp0(setup_of(reader->component), setup_of(other->component)) ||
      !a->value || !b->value || a->holds_address || b->holds_address)
    return false;
  const uint64_t start = MAX(a->offset, b->offset), end = MIN(a->offset + a->size, b->offset + b->size);
  return memcmp(a->value + (start - a->offset), b->value + (start - b->offset), end - start) != 0;
}

static Standing *standing_of(const Survey *survey, const Component *component) {
  Standing *standing = g_hash_table_lookup(survey->standings, component);
  if (standing) return standing;
  standing = ARENA_NEW(survey->arena, Standing, 1);
  standing->foreign = arena_json(survey->arena, json_array());
  g_hash_table_insert(survey->standings, (Component *)component, standing);
  return standing;
}

/* Whether the reader's proof holds for every value of the global, and of those that were tried before. */
static bool holds_for_any_value(Survey *survey, const Tenancy *reader, Standing *standing) {
  json_auto_t *global = json_pack("{s:I, s:I}", "address", (json_int_t)reader->usage.address, "size",
                                  (json_int_t)reader->usage.size);
  for (size_t i = 0; i < json_array_size(standing->foreign); i++)
    if (json_equal(json_array_get(standing->foreign, i), global)) return true;
  json_array_append(standing->foreign, global);
  survey->has_grown = true;
  return part_holds_despite(survey->argument->session, reader->component->part, standing->foreign);
}

/* A global that the contract names is an input of its proof, which matters only where a cell gave it a value.
 */
static void note_conflict(Survey *survey, const Tenancy *reader, const Tenancy *writer) {
  Component *component = reader->component;
  const Window *written = writer->usage.is_write ? cell_holding(writer->component, &writer->usage) : NULL;
  const bool has_cell = cell_holding(component, &reader->usage),
             is_passed = has_cell && written && !term_same(written->before, written->after),
             is_misled = reader->usage.global && has_cell && !is_passed,
             is_own = component == writer->component;
  if (is_own && reader->system->instances == 1 && !is_misled) {
    component->keeps_state |= !is_passed;
    return;
  }
  component->shares_state |= !is_passed;
  Standing *standing = standing_of(survey, component);
  if (standing->reason ||
      (reader->usage.global ? !is_misled : is_own || holds_for_any_value(survey, reader, standing)))
    return;
  component->rests_on_state = true;
  standing->reason = arena_printf(
      survey->arena, "%s%s%s writes %s, and %s%s was checked only for the value that it starts with",
      writer->usage.is_write ? "" : "the set-up of ", writer->system->prefix, writer->component->name,
      reader->usage.name, reader->system->prefix, component->name);
}

static void survey_stretch(Survey *survey, const Tenancy *first, const Tenancy *end) {
  for (const Tenancy *writer = first; writer < end; writer++) {
    if (!writer->usage.is_write && !setup_of(writer->component)) continue;
    for (const Tenancy *reader = first; reader < end; reader++)
      if (!reader->usage.is_write && overlap(&reader->usage, &writer->usage) &&
          (writer->usage.is_write || set_up_differently(reader, writer)))
        note_conflict(survey, reader, writer);
  }
}

static bool have_common_file(const Survey *survey, const Part *a, const Part *b) {
  FOR_EACH (const Usage, ours, a->usages)
    FOR_EACH (const Usage, theirs, b->usages)
      if (g_str_equal(ours->home, theirs->home)) return true;
  return g_str_equal(file_identity(survey->arena, a->unit->binary),
                     file_identity(survey->arena, b->unit->binary));
}

/* Any two blocks of the heap may be one, if two loads that have a file in common made them. */
static void survey_heap(Survey *survey, const GArray *tenancies) {
  FOR_EACH (const Tenancy, writer, tenancies) {
    if (writer->usage.is_placed || !writer->usage.is_write) continue;
    FOR_EACH (const Tenancy, reader, tenancies)
      if (!reader->usage.is_placed && !reader->usage.is_write &&
          !g_str_equal(reader->usage.home, writer->usage.home) &&
          have_common_file(survey, reader->component->part, writer->component->part))
        note_conflict(survey, reader, writer);
  }
}

/* With other values a part can reach other globals, so this repeats until it checks nothing again. */
static void survey_tenancies(Survey *survey) {
  do {
    survey->has_grown = false;
    g_autoptr(GArray) tenancies = tenancies_of(survey->argument);
    const Tenancy *end = (const Tenancy *)tenancies->data + tenancies->len;
    uint64_t size;
    for (const Tenancy *first = (const Tenancy *)tenancies->data, *next; first < end; first = next)
      survey_stretch(survey, first, next = end_of_overlap(first, end, &size));
    survey_heap(survey, tenancies);
  } while (survey->has_grown);
}

static void argue_binary(const Survey *survey, const GPtrArray *tenants) {
  Argument *argument = survey->argument;
  const Component *first = tenants->pdata[0];
  if (tenants->len == 1 && !g_hash_table_contains(survey->standings, first)) return;
  const char *binary = first->part->unit->binary;
  Obligation *obligation = add_obligation(
      argument, OBLIGATION_ISOLATION, argument->systems->pdata[argument->systems->len - 1], NULL,
      arena_printf(survey->arena, "isolation in %s", binary),
      arena_printf(survey->arena, "no component writes a global that another's proof in %s rests on",
                   binary));
  FOR_EACH (const Component *, tenant, tenants) {
    const Standing *standing = g_hash_table_lookup(survey->standings, *tenant);
    if (standing && standing->reason) result_weaken(obligation->result, VERDICT_UNKNOWN, standing->reason);
    if (g_strcmp0(setup_of(*tenant), setup_of(first)))
      result_append(
          obligation->result, "assumptions",
          result_text("no set-up for %s changes what a component without that set-up reads", binary));
  }
}

void argue_isolation(Argument *argument) {
  g_autoptr(Arena) arena = arena_new();
  Survey survey = {argument, arena, arena_pointer_table(arena), false};
  survey_tenancies(&survey);
  GHashTable *by_binary = arena_table(arena);
  GPtrArray *groups = arena_list(arena);
  FOR_EACH (const System *, system, argument->systems)
    FOR_EACH (Component *, component, (*system)->components) {
      const Part *part = (*component)->part;
      if (!part || !part->result) continue;
      const char *binary = file_identity(arena, part->unit->binary);
      GPtrArray *tenants = g_hash_table_lookup(by_binary, binary);
      if (!tenants) {
        g_ptr_array_add(groups, tenants = arena_list(arena));
        g_hash_table_insert(by_binary, (char *)binary, tenants);
      }
      g_ptr_array_add(tenants, *component);
    }
  FOR_EACH (const GPtrArray *, tenants, groups) argue_binary(&survey, *tenants);
}
