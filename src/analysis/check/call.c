/* Builds the world and the first state of a call, and explores from there. */
#include "analysis/check/call.h"
#include "analysis/check/check_private.h"
#include "analysis/check/footprints.h"
#include "analysis/check/signature.h"
#include "base/containers.h"

enum { OPAQUE_ALIGNMENT = 8, LARGEST_TYPED_OBJECT = 256 };

static void bind_globals(Call *call) {
  const Contract *contract = call->function.contract;
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++) {
    Symbol symbol;
    Extent extent;
    if (!process_symbol(call->subject->process, global->name, &symbol)) {
      call->obstacle = arena_printf(call->arena, "the contract names the global %s, which %s does not have",
                                    global->name, call->subject->name);
      return;
    }
    call_bind(call, global->address, world_address(call->world, symbol.address));
    if (global_is_writable(call, global, &extent)) g_array_append_val(call->world->shared, extent);
  }
}

static void loosen(Call *call) {
  const GArray *extents = call->options.loosened;
  for (size_t i = 0; extents && i < extents->len; i++) {
    const Extent extent = g_array_index(extents, Extent, i);
    for (uint64_t at = extent.start, size; at < extent.end; at += size) {
      size = MIN(extent.end - at, sizeof(uint64_t));
      memory_store(call->start->machine->memory, at, size,
                   (Value){.term = term_variable(call->subject->terms, size * 8, LOOSENED_VALUE)});
    }
  }
}

/* A _Bool holds 0 or 1. */
static void assume_booleans(const Call *call, const Type *type, Term value, Term condition) {
  Terms *terms = call->subject->terms;
  if (type->kind == TYPE_BOOL)
    state_assume(call->start, term_implies(terms, condition, term_with(terms, OP_ULE, value, 1)));
  for (size_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++) {
    const Field *field = &type->fields[i];
    if (!field->bit_width && field->type->size)
      assume_booleans(call, field->type, term_extract(terms, value, field->bit_offset, field->type->size * 8),
                      condition);
  }
}

static void assume_booleans_at(const Call *call, const Type *type, Term address, Term condition) {
  if ((type->kind == TYPE_BOOL || type->kind == TYPE_STRUCT) && type->size &&
      type->size <= LARGEST_TYPED_OBJECT)
    assume_booleans(call, type, call_read_before(call, address, type->size), condition);
}

static void assume_boolean_globals(const Call *call) {
  const Contract *contract = call->function.contract;
  Extent extent;
  for (const Global *global = contract->globals; global < contract->globals + contract->global_count;
       global++)
    if (global_is_writable(call, global, &extent))
      assume_booleans_at(call, global->type, world_address(call->world, extent.start),
                         term_truth(call->subject->terms, true));
}

static void bind_parameters(Call *call) {
  const Contract *contract = call->function.contract;
  Term *arguments = ARENA_NEW(call->arena, Term, contract->parameter_count);
  for (size_t i = 0; i < contract->parameter_count; i++) {
    const Parameter *parameter = &contract->parameters[i];
    const Term supplied =
        call->options.arguments ? call->options.arguments[i] : setup_argument(call, parameter);
    arguments[i] = supplied.id ? supplied : parameter->value;
    if (!term_same(arguments[i], parameter->value)) call_bind(call, parameter->value, arguments[i]);
    assume_booleans(call, parameter->type, arguments[i], term_truth(call->subject->terms, true));
  }
  call->arguments = arguments;
}

static Term precondition(const Call *call) {
  const Contract *contract = call->function.contract;
  Terms *terms = call->subject->terms;
  Term all = call->options.given.id ? call->options.given : term_truth(terms, true);
  for (size_t i = 0; i < contract->requires_count; i++)
    all = term_and(terms, all, contract->requires[i].holds);
  return call_before(call, all);
}

static bool mentions_pointer(const Contract *contract, const Terms *terms, Term term) {
  bool mentions = false;
  for (size_t i = 0; i < contract->parameter_count; i++)
    mentions |= contract->parameters[i].type->kind != TYPE_INTEGER &&
                term_depends_on(terms, term, contract->parameters[i].value);
  for (size_t i = 0; i < contract->global_count; i++)
    mentions |= term_depends_on(terms, term, contract->globals[i].address);
  return mentions;
}

/* Whether the span is computed from a fixed address of the program's own, as a handle or a table is, or of a
 * device. */
static bool is_programs_own(const Call *call, const Validity *validity) {
  Terms *terms = call->subject->terms;
  uint64_t anchor, written;
  const Term rest = term_split_offset(terms, call_before(call, validity->span.base), &anchor);
  term_split_offset(terms, validity->span.base, &written);
  /* Where flash starts at 0, an offset from the caller's pointer can look like an address. */
  const bool is_offset =
      anchor < PAGE_BYTES ||
      (anchor == written && mentions_pointer(call->function.contract, terms, validity->span.base));
  if (rest.id && (is_offset || extents_find(call->world->shared, anchor))) return false;
  return memory_mapping(call->start->machine->memory, anchor) || extents_find(call->world->devices, anchor);
}

/* A validity that the precondition forces is no variable any more. */
static void bind_validities(Call *call) {
  const Contract *contract = call->function.contract;
  Terms *terms = call->subject->terms;
  const Term required = precondition(call);
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++) {
    if (!validity->is_granted) continue;
    const Term base = call_before(call, validity->span.base), size = call_before(call, validity->span.size);
    if (is_programs_own(call, validity)) {
      call_bind(call, validity->holds, validity_in(call->start, validity, base, size));
    } else if (solver_may_hold(call->world->solver, NULL,
                               term_and(terms, required, term_not(terms, validity->holds)),
                               NULL) == ANSWER_NO) {
      call_bind(call, validity->holds, term_truth(terms, true));
    }
  }
  call_refresh_before(call);
}

static Term is_aligned(const Call *call, const Validity *validity) {
  return span_is_aligned(call->subject->terms, call_before(call, validity->span.base),
                         call_before(call, validity->span.size),
                         validity->span.is_opaque ? OPAQUE_ALIGNMENT : validity->pointee->alignment);
}

static void grant(Call *call, const Validity *validity) {
  World *world = call->world;
  Terms *terms = world->terms;
  const Term holds = call_before(call, validity->holds), base = call_before(call, validity->span.base);
  if (validity->kind == VALID_FUNCTION) {
    state_assume(call->start,
                 term_implies(terms, holds, world_can_place(world, base, world_address(world, 1))));
    stubs_add_callback(call, validity, holds, base);
    return;
  }
  const Region region = {holds, base, span_size(call, &validity->span), validity->kind == VALID_WRITE};
  const Term present = term_and(terms, holds, term_not(terms, term_with(terms, OP_EQ, region.size, 0)));
  state_assume(call->start, term_implies(terms, holds, is_aligned(call, validity)));
  state_assume(call->start, term_implies(terms, present, world_can_place(world, base, region.size)));
  g_array_append_val(world->regions, region);
  const Type *pointee = validity->pointee;
  if (type_holds_volatile(pointee)) {
    world->has_volatile_region = true;
    g_ptr_array_add(
        call->assumptions,
        arena_printf(call->arena, "nothing else changes the volatile memory at %s", validity->text));
  }
  assume_booleans_at(call, pointee, base, present);
}

static void grant_validities(Call *call) {
  const Contract *contract = call->function.contract;
  Terms *terms = call->subject->terms;
  const Validity *end = contract->validities + contract->validity_count;
  for (const Validity *validity = contract->validities; validity < end; validity++)
    if (validity->is_granted && !is_programs_own(call, validity)) grant(call, validity);
  /* What one grant makes valid, another cannot call invalid. */
  for (const Validity *validity = contract->validities; validity < end; validity++) {
    if (!validity->is_granted || !term_same(call_before(call, validity->holds), validity->holds) ||
        validity->kind == VALID_FUNCTION)
      continue;
    const Term size = call_before(call, validity->span.size);
    const Term covered = term_and(terms, is_aligned(call, validity),
                                  world_regions_hold(call->world, call_before(call, validity->span.base),
                                                     size, validity->kind == VALID_WRITE));
    state_assume(call->start, term_implies(terms, term_or(terms, covered, term_with(terms, OP_EQ, size, 0)),
                                           validity->holds));
  }
}

static void build(Call *call) {
  const Subject *subject = call->subject;
  const Contract *contract = call->function.contract;
  World *world = call->world =
      arena_adopt(call->arena, world_new(subject->process, subject->solver, contract->before),
                  (GDestroyNotify)world_free);
  call->start = arena_adopt(call->arena, state_new(world), (GDestroyNotify)state_free);
  world->trusts_pointers = call->options.trusts_pointers;
  g_array_append_vals(world->devices, subject->devices->data, subject->devices->len);
  g_array_set_size(call->bindings, 0);
  g_ptr_array_set_size(call->assumptions, 0);
  bind_globals(call);
  if (call->obstacle) return;
  loosen(call);
  aliases_install(call);
  assume_boolean_globals(call);
  bind_parameters(call);
  call_refresh_before(call);
  bind_validities(call);
  state_assume(call->start, precondition(call));
  grant_validities(call);
  stubs_install(call);
  devices_install(call);
  const Signature signature = signature_of(contract->type, call->arena);
  if (!state_enter(call->start, call->function.symbol.address, &signature, call->arguments))
    call->obstacle = "it has a calling convention that we lack, or a type that we cannot pass, such as a "
                     "vector or __float128";
}

Call *call_new(Subject *subject, const Function *function, const CallOptions *options) {
  Arena *arena = arena_new();
  Call *call = ARENA_NEW(arena, Call, 1);
  *call = (Call){.subject = subject,
                 .function = *function,
                 .options = options ? *options : (CallOptions){.given = NO_TERM},
                 .arena = arena,
                 .obstacle = function->contract->unsupported,
                 .aliased = arena_array(arena, sizeof(Extent)),
                 .overwritten = arena_array(arena, sizeof(Extent)),
                 .bindings = arena_array(arena, sizeof(Binding)),
                 .assumptions = arena_list(arena)};
  if (!call->obstacle) build(call);
  return call;
}

void call_free(Call *call) {
  if (!call) return;
  if (call->before) substitution_free(call->before);
  arena_free(call->arena);
}

static Term buffers_fit(const World *world, uint64_t max_bytes) {
  Terms *terms = world->terms;
  Term fit = term_truth(terms, true);
  for (size_t i = 0; max_bytes && i < world->regions->len; i++) {
    const Region *region = &g_array_index(world->regions, Region, i);
    if (!term_is_constant(terms, region->size, NULL))
      fit = term_and(
          terms, fit,
          term_implies(terms, region->active,
                       term_with(terms, OP_ULE, region->size, MIN(max_bytes, word_mask(world->width)))));
  }
  return fit;
}

/* Each buffer starts a page of its own, where the precondition allows that. */
static Term buffers_placed(const Call *call, Term scope) {
  enum { FIRST_PLACE = 0x30000000, PLACE_STEP = 0x100000 };
  const World *world = call->world;
  for (size_t i = 0; i < world->regions->len; i++) {
    const Term base = g_array_index(world->regions, Region, i).base;
    const Term placed =
        term_and(world->terms, scope, term_with(world->terms, OP_EQ, base, FIRST_PLACE + i * PLACE_STEP));
    if (solver_may_hold(world->solver, call->start->path, placed, NULL) == ANSWER_YES) scope = placed;
  }
  return scope;
}

static Exploration *explore_once(const Call *call, Bounds bounds, Budget *budget) {
  const World *world = call->world;
  g_autofree char *excess =
      g_strdup_printf("is given a buffer of more than %" G_GUINT64_FORMAT " bytes%s", bounds.max_bytes,
                      bounds.placed ? ", or one at another address than we tried" : "");
  const Term fit = buffers_fit(world, bounds.max_bytes);
  return search_paths(call->start, &(SearchOptions){.unwind = bounds.unwind,
                                                    .induction = bounds.induction,
                                                    .summaries = bounds.summaries,
                                                    .all_or_nothing = bounds.summaries,
                                                    .singly = bounds.singly,
                                                    .models_library = !call->subject->options.no_summaries &&
                                                                      !call->options.is_measured,
                                                    .budget = budget,
                                                    .scope = bounds.placed ? buffers_placed(call, fit) : fit,
                                                    .beyond_scope = excess});
}

Exploration *call_explore(Call *call, Bounds bounds, Budget *budget) {
  for (;;) {
    /* Single paths take all that they are given, and may have to be followed again. */
    Budget half = budget_share(budget, 0.5);
    GArray *journal =
        call->subject->options.certify && bounds.induction ? g_array_new(false, false, sizeof(Term)) : NULL;
    solver_set_journal(call->subject->solver, journal);
    g_autoptr(Exploration) found =
        explore_once(call, bounds, bounds.singly && call->world->regions->len ? &half : budget);
    solver_set_journal(call->subject->solver, NULL);
    found->refuted = journal;
    if (!aliases_find(call, found)) return g_steal_pointer(&found);
    build(call);
  }
}

Exploration *call_replay(const Call *call, const Model *model, Budget *budget) {
  return search_paths(call->start, &(SearchOptions){.unwind = UINT_MAX, .model = model, .budget = budget});
}
