/* Contracts in place of code: for callbacks, for imports that nobody provides, and for replaced functions. */
#include "analysis/check/stubs.h"
#include "analysis/check/check_private.h"
#include "analysis/check/signature.h"

typedef struct {
  Subject *subject;
  const char *name;
  const Type *type;         /* NULL until a named function is first called */
  const Contract *contract; /* NULL for a callback that has none */
  bool is_named;            /* it is no callback, so it stands at the function's own address */
} Stub;

/* One call of a stub. */
typedef struct {
  const Stub *stub;
  Search *search;
  State *state;
  const State *before;
  Term *arguments, *choices, result;
} Use;

static bool has_clauses(const Contract *contract) {
  return contract && (contract->unsupported || contract->requires_count || contract->ensures_count ||
                      contract->assigns_count);
}

static bool end_if(const Use *use, Term condition, FateKind kind, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
static bool end_if(const Use *use, Term condition, FateKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *what = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return search_end_if(use->search, use->state, condition, kind, what);
}

/* A contract sees a device as plain memory, so two calls would agree on what it holds. */
static void note_device(const Use *use, Term address) {
  const World *world = use->state->world;
  uint64_t anchor;
  term_split_offset(world->terms, address, &anchor);
  if (!extents_find(world->devices, anchor)) return;
  g_autofree char *sentence = g_strdup_printf(
      "the registers that the contract of %s reads change only when they are written", use->stub->name);
  search_note_assumption(use->search, sentence);
}

static Term read_memory(void *context, Array array, Term address) {
  const Use *use = context;
  const Contract *contract = use->stub->contract;
  note_device(use, address);
  return array.id == contract->before.id  ? state_peek(use->before, address)
         : array.id == contract->after.id ? state_peek(use->state, address)
                                          : NO_TERM;
}

static Substitution *substitution_for(const Use *use) {
  const Contract *contract = use->stub->contract;
  const World *world = use->state->world;
  Substitution *substitution = substitution_new(world->terms, read_memory, (void *)use);
  for (size_t i = 0; i < contract->parameter_count; i++)
    substitution_add(substitution, contract->parameters[i].value, use->arguments[i]);
  for (size_t i = 0; i < contract->choice_count; i++)
    substitution_add(substitution, contract->choices[i], use->choices[i]);
  if (contract->result.id) substitution_add(substitution, contract->result, use->result);
  Symbol symbol;
  for (size_t i = 0; i < contract->global_count; i++)
    if (process_symbol(world->process, contract->globals[i].name, &symbol))
      substitution_add(substitution, contract->globals[i].address, world_address(world, symbol.address));
  return substitution;
}

static Term meaning(const Use *use, Term term) {
  const Contract *contract = use->stub->contract;
  g_autoptr(Substitution) of_spans = substitution_for(use);
  g_autoptr(Substitution) substitution = substitution_for(use);
  for (const Validity *validity = contract->validities;
       validity < contract->validities + contract->validity_count; validity++)
    if (term_depends_on(use->state->world->terms, term, validity->holds))
      substitution_add(substitution, validity->holds,
                       validity_in(use->before, validity, substitution_apply(of_spans, validity->span.base),
                                   substitution_apply(of_spans, validity->span.size)));
  return substitution_apply(substitution, term);
}

/* NULL, or why the contract cannot stand in. */
static const char *obstacle_in(const Stub *stub) {
  const Contract *contract = stub->contract;
  if (contract->unsupported) return contract->unsupported;
  Symbol symbol;
  for (size_t i = 0; i < contract->global_count; i++)
    if (!process_symbol(stub->subject->process, contract->globals[i].name, &symbol))
      return "it names a global that the binary lacks";
  for (size_t i = 0; i < contract->validity_count; i++)
    if (!contract->validities[i].is_granted) return "it promises valid memory";
  for (size_t i = 0; i < contract->assigns_count; i++)
    if (contract->assigns[i].is_open) return "it assigns a range without an end";
  return NULL;
}

static bool check_requires(const Use *use) {
  const Contract *contract = use->stub->contract;
  Terms *terms = use->state->world->terms;
  for (const Clause *clause = contract->requires; clause < contract->requires + contract->requires_count;
       clause++) {
    if (!end_if(use, term_not(terms, meaning(use, clause->holds)), FATE_FAULTED,
                "calls %s against its `requires %s`", use->stub->name, clause->text))
      return false;
    if (clause->doubt.id && !end_if(use, meaning(use, clause->doubt), FATE_STUCK,
                                    "calls %s where its `requires` is undecided", use->stub->name))
      return false;
  }
  return true;
}

/* Where its contract lets it run for ever, it may. */
static bool check_terminates(const Use *use) {
  const Clause *clause = use->stub->contract->terminates;
  if (!clause) return true;
  Terms *terms = use->state->world->terms;
  const Term is_excused = term_not(terms, meaning(use, clause->holds)),
             hangs = term_and(terms, is_excused, term_extract(terms, state_draw(use->state, 1), 0, 1));
  if (clause->doubt.id && !end_if(use, meaning(use, clause->doubt), FATE_STUCK,
                                  "calls %s where its `terminates` is undecided", use->stub->name))
    return false;
  g_autofree char *what = g_strdup_printf("calls %s, which need not return outside its `terminates %s`,",
                                          use->stub->name, clause->text);
  return search_hang_if(use->search, use->state, hangs, what);
}

static bool spoil_where(const Use *use, Term condition, Term base, Term size) {
  const World *world = use->state->world;
  return search_spoil(use->search, use->state, base,
                      term_ite(world->terms, condition, size, world_address(world, 0)));
}

static bool is_writable_pointer(const Type *type) {
  return type->kind == TYPE_POINTER && !type->target->is_const && type->target->kind != TYPE_FUNCTION;
}

static bool spoil_rest(const Use *use, Term condition, Term pointer, Term base, Term size) {
  const World *world = use->state->world;
  Terms *terms = world->terms;
  const Term is_inside =
      term_and(terms, condition, world_within(world, pointer, world_address(world, 1), base, size));
  return !search_may_hold(use->search, use->state, is_inside) ||
         spoil_where(use, is_inside, pointer, term_sub(terms, term_add(terms, base, size), pointer));
}

/* A pointer to void, or to an incomplete type, reaches to the end of whatever it points into. */
static bool spoil_unsized(const Use *use, Term pointer) {
  const State *state = use->state;
  const World *world = state->world;
  Terms *terms = world->terms;
  for (size_t i = 0; i < world->regions->len; i++) {
    const Region *region = &g_array_index(world->regions, Region, i);
    if (region->writable && !spoil_rest(use, region->active, pointer, region->base, region->size))
      return false;
  }
  if (state_is_callers_address(state, pointer)) return true;
  g_autoptr(GArray) blocks = state_heap_blocks(state, pointer);
  for (size_t i = 0; i < blocks->len; i++) {
    const HeapBlock *block = &g_array_index(blocks, HeapBlock, i);
    if (!spoil_rest(use, term_not(terms, block->is_freed), pointer, world_address(world, block->address),
                    block->size))
      return false;
  }
  uint64_t address;
  Symbol symbol;
  if (term_is_constant(terms, pointer, &address) &&
      memory_allows(state->machine->memory, address, 1, MAY_WRITE) &&
      process_symbol_at(world->process, address, &symbol) && symbol.size)
    return spoil_rest(use, term_truth(terms, true), pointer, world_address(world, symbol.address),
                      world_address(world, symbol.size));
  const Term byte = world_address(world, 1);
  const Term is_variable = term_and(
      terms, term_and(terms, world_reserves(world, pointer), state_allows(state, pointer, byte, MAY_WRITE)),
      term_not(terms, term_or(terms, world_within_extent(world, pointer, byte, world->heap),
                              world_within_extent(world, pointer, byte, world->setup_heap))));
  return !search_may_hold(use->search, use->state, is_variable) ||
         end_if(use, term_and(terms, is_variable, term_extract(terms, state_draw(use->state, 1), 0, 1)),
                FATE_CUT, "calls %s, and that writes more than a byte of a variable of unknown size,",
                use->stub->name);
}

/* All that a function may write and still pass its own check: a member's padding, and an opaque object whole.
 */
static bool spoil_span(const Use *use, Term applies, const Span *span) {
  const World *world = use->state->world;
  Terms *terms = world->terms;
  const Term base = meaning(use, span->base), size = meaning(use, span->size);
  if (!spoil_where(use, applies, base, size) || (span->is_opaque && !spoil_unsized(use, base))) return false;
  const Term end = term_add(terms, base, size), padding = world_address(world, span->padding);
  return !span->padding ||
         spoil_where(use, term_and(terms, applies, state_allows(use->state, end, padding, MAY_WRITE)), end,
                     padding);
}

static bool spoil_assigned(const Use *use) {
  const Contract *contract = use->stub->contract;
  Terms *terms = use->state->world->terms;
  Term covered = term_truth(terms, false);
  for (const Assigns *assigns = contract->assigns; assigns < contract->assigns + contract->assigns_count;
       assigns++) {
    const Term applies = meaning(use, assigns->clause.trigger);
    covered = term_or(terms, covered, applies);
    for (const Span *span = assigns->spans; span < assigns->spans + assigns->span_count; span++)
      if (!spoil_span(use, applies, span)) return false;
  }
  return end_if(use, term_not(terms, covered), FATE_STUCK, "calls %s where its contract has no `assigns`",
                use->stub->name);
}

/* Without `assigns`, it may write what it requires to be writable, the globals that it names, and what its
 * other writable pointers point to. */
static bool spoil_pointees(const Use *use) {
  const Stub *stub = use->stub;
  const World *world = use->state->world;
  for (size_t i = 0; stub->contract && i < stub->contract->validity_count; i++) {
    const Validity *validity = &stub->contract->validities[i];
    if (validity->kind == VALID_WRITE &&
        !spoil_where(use, meaning(use, validity->holds), meaning(use, validity->span.base),
                     meaning(use, validity->span.size)))
      return false;
  }
  for (size_t i = 0; stub->contract && i < stub->contract->global_count; i++) {
    const Global *global = &stub->contract->globals[i];
    const Term address = meaning(use, global->address), size = world_address(world, global->type->size);
    if (!spoil_where(use, state_allows(use->state, address, size, MAY_WRITE), address, size)) return false;
  }
  for (size_t i = 0; i < stub->type->count; i++) {
    const Type *type = stub->type->fields[i].type;
    if (!is_writable_pointer(type)) continue;
    const Term pointer = use->arguments[i], size = world_address(world, MAX(type->target->size, 1));
    const Term is_writable = state_is_callers_address(use->state, pointer)
                                 ? world_regions_hold(world, pointer, size, true)
                                 : state_allows(use->state, pointer, size, MAY_WRITE);
    if ((!type->target->size && !spoil_unsized(use, pointer)) ||
        !spoil_where(use, is_writable, pointer, size))
      return false;
  }
  return true;
}

static bool assume_ensures(const Use *use) {
  const Contract *contract = use->stub->contract;
  Terms *terms = use->state->world->terms;
  Term promised = term_truth(terms, true);
  for (const Clause *clause = contract->ensures; clause < contract->ensures + contract->ensures_count;
       clause++)
    promised = term_and(terms, promised,
                        clause->doubt.id ? term_or(terms, clause->holds, clause->doubt) : clause->holds);
  return search_rely_on(use->search, use->state, meaning(use, promised));
}

static void note_assumption(const Use *use) {
  const Contract *contract = use->stub->contract;
  bool has_pointer = false;
  for (size_t i = 0; i < use->stub->type->count; i++)
    has_pointer |= is_writable_pointer(use->stub->type->fields[i].type);
  const char *writes =
      has_pointer ? ", and writes at most the object that each of its non-const pointer arguments points to"
      : contract  ? ", and writes nothing that the contract does not name"
                  : ", and writes nothing";
  g_autofree char *sentence =
      g_strdup_printf("%s %s%s", use->stub->name, contract ? "keeps its contract" : "returns",
                      contract && contract->assigns_count ? "" : writes);
  search_note_assumption(use->search, sentence);
}

static bool is_replaced(const Subject *subject, uint64_t function) {
  Symbol symbol;
  for (const char *const *name = subject->options.replaced; name && *name; name++)
    if (process_symbol(subject->process, *name, &symbol) && symbol.address == function) return true;
  return false;
}

/* Two replaced functions that call each other would each be proved to end on the other's contract. */
static void note_recursion(const Use *use) {
  const Stub *stub = use->stub;
  const uint64_t checked = state_function(use->state), callee = use->state->machine->pc;
  if (!stub->is_named ||
      (callee != checked && !(is_replaced(stub->subject, checked) && is_replaced(stub->subject, callee))))
    return;
  g_autofree char *ends = callee == checked ? g_strdup_printf("the recursion of %s ends", stub->name)
                                            : g_strdup_printf("any recursion through %s ends", stub->name);
  search_note_assumption(use->search, ends);
}

static Term draw_result(State *state, const Type *type) {
  if (type->kind == TYPE_VOID) return NO_TERM;
  const Term drawn = state_draw(state, type->size);
  return type->kind == TYPE_BOOL ? term_with(state->world->terms, OP_AND, drawn, 1) : drawn;
}

static bool stand_in(Use *use, Arena *arena) {
  const Stub *stub = use->stub;
  const Contract *contract = stub->contract;
  Terms *terms = use->state->world->terms;
  const Signature signature = signature_of(stub->type, arena);
  use->arguments = ARENA_NEW(arena, Term, signature.count);
  const char *obstacle = contract ? obstacle_in(stub) : NULL;
  if (!obstacle && !state_arguments(use->state, &signature, use->arguments))
    obstacle = "we cannot pass its arguments";
  if (obstacle)
    return end_if(use, term_truth(terms, true), FATE_STUCK, "calls %s, whose contract cannot stand in (%s),",
                  stub->name, obstacle);
  note_assumption(use);
  note_recursion(use);
  use->result = draw_result(use->state, stub->type->target);
  use->choices = ARENA_NEW(arena, Term, contract ? contract->choice_count : 0);
  for (size_t i = 0; contract && i < contract->choice_count; i++) {
    const unsigned width = term_width(terms, contract->choices[i]);
    use->choices[i] = term_extract(terms, state_draw(use->state, (width + 7) / 8), 0, width);
  }
  use->before = arena_adopt(arena, state_fork(use->state), (GDestroyNotify)state_free);
  if (contract && !(check_requires(use) && check_terminates(use))) return false;
  if (!(contract && contract->assigns_count ? spoil_assigned(use) : spoil_pointees(use))) return false;
  if (contract && !assume_ensures(use)) return false;
  search_note_call(use->search, use->state, stub->name, use->result, stub->type->target->is_signed);
  return state_return(use->search, use->state, &signature, use->result);
}

static StandInEnd run_stub(void *context, Search *search, State *state) {
  Stub *stub = context;
  if (!stub->type) {
    stub->contract = contract_file_lower(stub->subject->contracts, stub->name, NULL);
    if (!has_clauses(stub->contract)) return STAND_IN_DECLINED;
    stub->type = stub->contract->type;
  }
  g_autoptr(Arena) arena = arena_new();
  return stand_in(&(Use){.stub = stub, .search = search, .state = state}, arena) ? STAND_IN_RETURNED
                                                                                 : STAND_IN_ENDED;
}

StandIn stub_new(Subject *subject, Arena *arena, const char *name, const Type *type,
                 const Contract *contract) {
  const Stub stub = {subject, name, type, has_clauses(contract) ? contract : NULL, !type};
  return (StandIn){run_stub, arena_copy(arena, &stub, sizeof stub)};
}

void stubs_add_callback(Call *call, const Validity *validity, Term condition, Term address) {
  const Callback callback = {
      condition, address,
      stub_new(call->subject, call->arena, validity->text, validity->pointee, validity->callee)};
  g_array_append_val(call->world->callbacks, callback);
}

void stubs_install(Call *call) {
  const Subject *subject = call->subject;
  g_autoptr(GArray) missing = process_list(subject->process, LIST_MISSING_IMPORTS);
  for (size_t i = 0; i < missing->len; i++) {
    const Symbol *import = &g_array_index(missing, Symbol, i);
    if (!world_has_stand_in(call->world, import->address))
      world_stand_in(call->world, import->address,
                     stub_new(call->subject, call->arena, import->name, NULL, NULL));
  }
  Symbol symbol;
  for (const char *const *name = subject->options.replaced; name && *name; name++)
    if (process_symbol(subject->process, *name, &symbol))
      world_stand_in(call->world, symbol.address, stub_new(call->subject, call->arena, *name, NULL, NULL));
}

bool stubs_can_replace(Subject *subject, const char *name, GError **error) {
  const Contract *contract = contract_file_lower(subject->contracts, name, error);
  Symbol symbol;
  if (!contract || (!process_symbol(subject->process, name, &symbol) &&
                    !process_function(subject->process, name, &symbol, error)))
    return false;
  return has_clauses(contract) ||
         error_at(error, contract->place, "--replace %s: it has no contract to stand in for it", name);
}
