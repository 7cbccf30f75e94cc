/* What a function changes, and the state that it depends on. */
#include "analysis/discover/discover_private.h"
#include "base/containers.h"

enum { LARGEST_STATE = 8, MOST_MEMBERS = 16, ALIASED_SAMPLES = 10 };

static bool is_written(const Study *study, Extent extent) {
  return exploration_touches(study->summary->found, extent, true);
}

const char *effects_name_globals(const Study *study, Arena *arena) {
  size_t count;
  const Global *globals = contract_file_globals(study->subject.contracts, &count);
  const char *clauses = "";
  for (const Global *global = globals; global < globals + count; global++) {
    Extent extent;
    if (global->type->size && !global->type->is_volatile &&
        subject_global(&study->subject, global, &extent) &&
        (is_written(study, extent) || exploration_touches(study->summary->found, extent, false)))
      clauses = arena_printf(arena, "%srequires &%s == &%s; ", clauses, global->name, global->name);
  }
  return clauses;
}

static bool holds_address(const Study *study, Extent extent) {
  uint64_t value;
  return term_is_constant(study->terms,
                          call_read_before(study->call, world_address(study->call->world, extent.start),
                                           extent.end - extent.start),
                          &value) &&
         extent.end - extent.start == study->call->world->width / 8 &&
         memory_mapping(study->call->start->machine->memory, value);
}

GArray *effects_hidden_state(const Study *study, Arena *arena) {
  GArray *extents = arena_array(arena, sizeof(Extent));
  const GArray *touches = study->summary->found->touches;
  for (size_t i = 0; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    if (touch->kind != TOUCH_GLOBAL || touch->is_write ||
        touch->extent.end - touch->extent.start > LARGEST_STATE || extents_find(extents, touch->extent.start))
      continue;
    const bool is_settled = study->subject.setup && !is_written(study, touch->extent);
    if (!is_settled && !holds_address(study, touch->extent)) g_array_append_val(extents, touch->extent);
  }
  return extents;
}

bool effects_rest_on_first_call(const Study *study) {
  const GArray *touches = study->summary->found->touches, *loosened = study->call->options.loosened;
  for (size_t i = 0; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    const bool is_arbitrary = loosened && extents_find(loosened, touch->extent.start);
    if (touch->kind == TOUCH_GLOBAL && !touch->is_write && !is_arbitrary && is_written(study, touch->extent))
      return true;
  }
  return false;
}

/* Where the lowest byte of an input in memory lies. */
static Term address_of(const Study *study, const Quantity *input) {
  Term part = input->source;
  while (term_operation(study->terms, part) != OP_READ)
    part = term_operand(study->terms, part, term_arity(study->terms, part) - 1);
  return call_before(study->call, term_operand(study->terms, part, 0));
}

/* Only a store at a fixed distance counts, so that one through an alias is blamed on the alias. */
static bool is_stored_to(const Study *study, const Quantity *input) {
  const GArray *touches = study->summary->found->touches;
  const Term address = address_of(study, input);
  for (size_t i = 0; i < touches->len; i++) {
    const Touch *touch = &g_array_index(touches, Touch, i);
    uint64_t offset, size;
    if (touch->is_write &&
        term_is_constant(study->terms, term_sub(study->terms, address, touch->address), &offset) &&
        term_is_constant(study->terms, touch->size, &size) &&
        (offset < size || (-offset & word_mask(study->call->world->width)) < (input->width + 7) / 8))
      return true;
  }
  return false;
}

static bool errno_extent(const Study *study, Extent *extent) {
  return subject_global(&study->subject,
                        &(Global){.name = "errno", .type = type_integer(sizeof(int32_t), true)}, extent);
}

/* Apart from errno, which the study does not name. */
static bool assigns_suffice(const Study *study, const GPtrArray *locations, Budget *budget) {
  g_autoptr(GString) clause = g_string_new(locations->len ? "assigns " : "assigns \\nothing");
  for (size_t i = 0; i < locations->len; i++)
    g_string_append_printf(clause, "%s%s", i ? ", " : "", (const char *)locations->pdata[i]);
  g_string_append_c(clause, ';');
  Call call = *study->call;
  call.function.contract = contract_file_lower_only(study->subject.contracts, study->contract->function,
                                                    clause->str, "assigns", NULL);
  if (!call.function.contract || call.function.contract->unsupported) return false;
  g_autoptr(GArray) failures = obligations_failures(&call, study->summary->found, NO_TERM);
  Extent error_number = {0};
  errno_extent(study, &error_number);
  for (size_t i = 0; i < failures->len; i++) {
    const Failure *failure = &g_array_index(failures, Failure, i);
    if (failure->kind == FAILURE_ASSIGNS &&
        (failure->touch->kind == TOUCH_DEVICE || !extents_overlap(failure->touch->extent, error_number)) &&
        study_may_hold(
            study,
            term_and(study->terms, path_since(study->solver, failure->path, study->path), failure->condition),
            budget, NULL) == ANSWER_YES)
      return false;
  }
  return true;
}

/* "p + (0 .. n - 1)" as "p[0 .. n - 1]" */
static const char *elements_of(const char *location, Arena *arena) {
  const char *plus = strstr(location, " + ");
  if (!plus) return arena_printf(arena, "*%s", location);
  const char *index = plus + strlen(" + ");
  const int is_range = *index == '(';
  return arena_printf(arena, *location == '(' ? "(%.*s)[%.*s]" : "%.*s[%.*s]", (int)(plus - location),
                      location, (int)strlen(index) - 2 * is_range, index + is_range);
}

/* An array as its elements, and a struct as its members. */
static void add_object(GPtrArray *locations, const char *text, const Type *type, Arena *arena) {
  bool has_names = type->kind == TYPE_STRUCT && type->count <= MOST_MEMBERS;
  for (size_t i = 0; has_names && i < type->count; i++)
    has_names = *type->fields[i].name && !type->fields[i].bit_width && type->fields[i].type->size;
  for (size_t i = 0; has_names && i < type->count; i++)
    add_object(locations, member_text(arena, text, type->fields[i].name), type->fields[i].type, arena);
  if (!has_names)
    g_ptr_array_add(locations, type->kind == TYPE_ARRAY && *text != '*'
                                   ? arena_printf(arena, "%s[0 .. %zu]", text, type->count - 1)
                                   : arena_string(arena, text));
}

static void add_whole_objects(const Study *study, GPtrArray *locations, Arena *arena) {
  const Contract *contract = study->contract;
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++) {
    uint64_t size;
    if (validity->is_granted && validity->kind == VALID_WRITE &&
        term_is_constant(study->terms, validity->span.size, &size) && size == validity->pointee->size &&
        !strchr(validity->text, ' '))
      add_object(locations, arena_printf(arena, "*%s", validity->text), validity->pointee, arena);
  }
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++) {
    Extent extent;
    if (subject_global(&study->subject, global, &extent) && is_written(study, extent))
      add_object(locations, global->name, global->type, arena);
  }
}

static void remove_unwritten(const Study *study, GPtrArray *locations, Budget *budget) {
  for (guint i = locations->len; i--;) {
    void *location = g_ptr_array_remove_index(locations, i);
    if (!assigns_suffice(study, locations, budget) || budget_exhausted(budget))
      g_ptr_array_insert(locations, (gint)i, location);
  }
}

static GPtrArray *buffer_locations(const Buffers *buffers, Arena *arena) {
  GPtrArray *locations = texts_new(arena);
  for (size_t i = 0; i < buffers->written->len; i++)
    g_ptr_array_add(locations, (char *)elements_of(buffers->written->pdata[i], arena));
  return locations;
}

static bool is_in_buffer(const Buffers *buffers, const Quantity *input) {
  for (size_t i = 0; i < buffers->written->len && *input->text == '*'; i++) {
    const char *location = buffers->written->pdata[i];
    if (g_str_has_prefix(location, input->text + 1) && location[strlen(input->text + 1)] == ' ') return true;
  }
  return false;
}

/* Chance seldom makes two pointers equal, and that is when a write through one shows through the other. */
static void sample_aliases(const Study *study, Budget *budget) {
  Term any = term_truth(study->terms, false);
  for (size_t second = 0; second < study->inputs->len; second++)
    for (size_t first = 0; first < second; first++)
      if (quantity_is_pointer(study_input(study, first)) && quantity_is_pointer(study_input(study, second)))
        any = term_or(
            study->terms, any,
            term_equal(study->terms, study_input(study, first)->term, study_input(study, second)->term));
  study_sample(study, any, ALIASED_SAMPLES, budget);
}

static GArray *find_assigned(const Study *study, const Buffers *buffers, Draft *draft, Budget *budget) {
  GArray *outputs = study_array(study, sizeof(Quantity));
  draft->assigns = buffer_locations(buffers, draft->arena);
  draft->is_exact &= !draft->assigns->len;
  for (size_t i = 0; i < study->inputs->len; i++) {
    const Quantity *input = study_input(study, i);
    if (!input->after.id || is_in_buffer(buffers, input) || !is_stored_to(study, input)) continue;
    g_ptr_array_add(draft->assigns, arena_string(draft->arena, input->text));
    g_array_append_vals(
        outputs,
        &(Quantity){.text = input->text, .type = input->type, .width = input->width, .term = input->after},
        1);
  }
  if (outputs->len) sample_aliases(study, budget);
  if (assigns_suffice(study, draft->assigns, budget)) return outputs;
  draft->is_exact = false;
  draft->assigns = buffer_locations(buffers, draft->arena);
  add_whole_objects(study, draft->assigns, draft->arena);
  if (assigns_suffice(study, draft->assigns, budget))
    remove_unwritten(study, draft->assigns, budget);
  else
    draft->assigns = NULL;
  return outputs;
}

GArray *effects_find(const Study *study, const Buffers *buffers, Draft *draft, Budget *budget) {
  GArray *outputs = find_assigned(study, buffers, draft, budget);
  Extent extent;
  if (draft->assigns && errno_extent(study, &extent) && is_written(study, extent) &&
      !g_ptr_array_find_with_equal_func(draft->assigns, "errno", g_str_equal, NULL)) {
    g_ptr_array_add(draft->assigns, (char *)"errno");
    draft->is_exact = false;
  }
  return outputs;
}
