/* Entering and leaving a function by its calling convention. */
#include "binary/paths/paths_private.h"

enum {
  CALLER_FRAME_BYTES = 1024,
  LARGEST_VALUE = 1 << 16,
  FRAME_ALIGNMENT = 64,
  COPY_GAP = 64,
  FEW_POINTERS = 256,
  DRAWN_BYTES_PER_UNIT = 2
};

static void store_bytes(Machine *machine, uint64_t address, Term value) {
  const unsigned size = term_width(machine->terms, value) / 8;
  for (unsigned done = 0, part; done < size; done += part) {
    part = MIN(size - done, machine->arch->word_size);
    memory_store(machine->memory, address + done, part,
                 value_of(machine->terms, term_extract(machine->terms, value, done * 8, part * 8)));
  }
}

static Term load_bytes(const Machine *machine, uint64_t address, uint64_t size) {
  Term whole = NO_TERM;
  for (unsigned done = 0, part; done < size; done += part) {
    part = MIN(size - done, machine->arch->word_size);
    Value value = {0};
    memory_load(machine->memory, address + done, part, &value);
    const Term term = value_term(machine->terms, value, part * 8);
    whole = done ? term_concat(machine->terms, term, whole) : term;
  }
  return whole;
}

static Term register_term(const Machine *machine, Slot slot) {
  return value_term(machine->terms, machine_get(machine, slot), machine_width(machine));
}

/* The rest of a register keeps what it held. */
static void place(Machine *machine, const Passing *passing, Term value, bool is_signed) {
  Terms *terms = machine->terms;
  for (const Piece *piece = passing->pieces; piece < passing->pieces + passing->piece_count; piece++) {
    const unsigned width = MAX(piece->size, piece->extended_size) * 8, spare = machine_width(machine) - width;
    Term part =
        term_resize(terms, term_extract(terms, value, piece->offset * 8, piece->size * 8), width, is_signed);
    if (piece->slot == NO_SLOT) {
      store_bytes(machine, machine->words[machine->arch->stack_pointer] + piece->stack_offset, part);
      continue;
    }
    if (spare)
      part = term_concat(terms, term_extract(terms, register_term(machine, piece->slot), width, spare), part);
    machine_set(machine, piece->slot, value_of(terms, part));
  }
}

/* Bytes that no piece carries are padding, and are taken from beyond the end of the stack. */
static Term collect(const State *state, const Passing *passing, uint64_t size) {
  const Machine *machine = state->machine;
  Terms *terms = machine->terms;
  Term whole = NO_TERM;
  for (uint64_t at = 0; at < size;) {
    const Piece *piece = passing->pieces, *end = piece + passing->piece_count;
    while (piece < end && piece->offset != at) piece++;
    const Term part =
        piece == end ? load_bytes(machine, state->world->stack.start + at, 1)
        : piece->slot == NO_SLOT
            ? load_bytes(machine, machine->words[machine->arch->stack_pointer] + piece->stack_offset,
                         piece->size)
            : term_extract(terms, register_term(machine, piece->slot), 0, piece->size * 8);
    whole = at ? term_concat(terms, part, whole) : part;
    at += term_width(terms, part) / 8;
  }
  return whole;
}

static bool lay_out(const State *state, const Signature *signature, CallLayout *layout) {
  const Arch *arch = state->machine->arch;
  uint64_t total = signature->result.size;
  for (size_t i = 0; i < signature->count; i++) total += signature->parameters[i].size;
  return total <= LARGEST_VALUE &&
         arch->lay_out_call(arch, &signature->result, signature->parameters, signature->count,
                            signature->is_variadic, state->world->arena, layout);
}

static Extent copy_below(uint64_t top, const Shape *shape) {
  const uint64_t alignment = MAX(shape->alignment, 1),
                 start = ((top - COPY_GAP - shape->size - alignment) & -(2 * alignment)) + alignment;
  return (Extent){start, start + shape->size};
}

/* The result's comes first. Returns the lowest address that they use. */
static uint64_t plan_copies(const World *world, const Signature *signature, const CallLayout *layout,
                            Entry *entry) {
  Extent *copies = ARENA_NEW(world->arena, Extent, signature->count + 1);
  uint64_t top = world->stack.end - CALLER_FRAME_BYTES;
  for (size_t i = 0; i <= signature->count; i++) {
    if (!(i ? layout->arguments[i - 1] : layout->result).by_address) continue;
    copies[entry->copy_count] = copy_below(top, i ? &signature->parameters[i - 1] : &signature->result);
    top = copies[entry->copy_count++].start;
  }
  entry->copies = copies;
  return top;
}

/* From the top: the copies that are passed by address, the caller's frame, the arguments. Neither a copy nor
 * the stack pointer is more aligned than it must be. */
static void plan_frame(const State *state, const Signature *signature, const CallLayout *layout,
                       Entry *entry) {
  const Arch *arch = state->machine->arch;
  const uint64_t top = plan_copies(state->world, signature, layout, entry),
                 pushed = arch->link == NO_SLOT ? arch->word_size : 0;
  const uint64_t aligned =
      ((top - CALLER_FRAME_BYTES - layout->stack_size) & -(uint64_t)FRAME_ALIGNMENT) - arch->stack_alignment;
  entry->stack_pointer = aligned - pushed;
  entry->arguments = (Extent){aligned, MAX(aligned, entry->stack_pointer + layout->stack_size)};
  entry->return_address = state->world->stack.end + PAGE_BYTES + (arch->microcontroller ? 1 : 0);
  entry->result = layout->result;
  entry->returns_pointer = signature->returns_pointer;
  entry->result_size = signature->result.size;
}

static void make_arbitrary(State *state, Entry *entry) {
  Machine *machine = state->machine;
  const World *world = state->world;
  Leftovers unused = {0}, *leftovers = world->leftovers ? world->leftovers : &unused;
  if (!leftovers->stack.id) leftovers->stack = array_new(world->terms, world->width, "stack");
  memory_map(machine->memory, &(Mapping){.start = world->stack.start,
                                         .end = world->stack.end,
                                         .permissions = MAY_READ | MAY_WRITE,
                                         .arbitrary = leftovers->stack});
  const Arch *arch = machine->arch;
  scratch_loosen_flags(machine);
  for (const Register *row = arch->registers; row < arch->registers + arch->register_count; row++) {
    if (row->role == REGISTER_CONTROL) continue;
    Term *leftover = &leftovers->registers[row->slot];
    if (!leftover->id) *leftover = term_variable(world->terms, world->width, row->name);
    machine_set(machine, row->slot, (Value){.term = *leftover});
    entry->leftovers[row->slot] = *leftover;
  }
}

bool state_enter(State *state, uint64_t function, const Signature *signature, const Term *arguments) {
  CallLayout layout;
  if (!lay_out(state, signature, &layout)) return false;
  Machine *machine = state->machine;
  const Arch *arch = machine->arch;
  Entry *entry = ARENA_NEW(state->world->arena, Entry, 1);
  plan_frame(state, signature, &layout, entry);
  make_arbitrary(state, entry);
  machine_set(machine, arch->stack_pointer, value_word(entry->stack_pointer));
  if (arch->link == NO_SLOT)
    memory_store(machine->memory, entry->stack_pointer, arch->word_size, value_word(entry->return_address));
  else
    machine_set(machine, arch->link, value_word(entry->return_address));

  const Extent *copy = entry->copies;
  if (layout.result.by_address)
    place(machine, &layout.result, world_address(state->world, copy++->start), false);
  for (size_t i = 0; i < signature->count; i++) {
    const Passing *passing = &layout.arguments[i];
    if (passing->by_address) store_bytes(machine, copy->start, arguments[i]);
    place(machine, passing, passing->by_address ? world_address(state->world, copy++->start) : arguments[i],
          signature->parameters[i].is_signed);
  }

  for (size_t slot = 0; slot < REGISTER_SLOTS; slot++) entry->registers[slot] = machine_get(machine, slot);
  machine->pc = function;
  machine->instructions = 0;
  state->uncounted = term_constant(machine->terms, 64, 0);
  entry->path = state->path;
  entry->is_exact = extended_are_doubles(state->world, signature, arguments);
  state->entry = entry;
  g_array_set_size(state->marks, 0);
  position_call(state, entry->return_address);
  entry->function = state->call_site = function;
  entry->mark_count = state->marks->len;
  return true;
}

uint64_t state_function(const State *state) { return state->entry->function; }

static bool check_restored(Search *search, State *state, Slot slot, Term expected, const char *name) {
  Terms *terms = state->world->terms;
  const Term changed = term_not(terms, term_equal(terms, register_term(state->machine, slot), expected));
  if (term_is_false(terms, changed)) return true;
  g_autofree char *what = g_strdup_printf("returns without restoring %s", name);
  return search_end_if(search, state, changed, FATE_FAULTED, what);
}

/* Only System V has the callee hand back the address of its result. */
static bool returns_buffer(const Arch *arch, const Passing *result) {
  return result->by_address && arch->processor == PROCESSOR_X86_64;
}

static bool check_buffer_returned(Search *search, State *state) {
  const World *world = state->world;
  const Term returned = value_term(world->terms, machine_result(state->machine), world->width);
  return search_end_if(
      search, state,
      term_not(world->terms, term_with(world->terms, OP_EQ, returned, state->entry->copies->start)),
      FATE_FAULTED, "returns without the address of its result in rax");
}

static void record_return(Search *search, State *state, Term result) {
  const Fate fate = {.kind = FATE_RETURNED,
                     .path = state->path,
                     .instruction = search->instruction,
                     .is_doubtful = state->is_doubtful,
                     .state = state,
                     .result = result};
  g_array_append_val(search->found->fates, fate);
}

/* A pointer that is chosen among the program's own gets a fate for each, so that a contract can read through
 * it. */
static bool split_pointer(Search *search, const State *state, Term result) {
  const World *world = state->world;
  uint64_t addresses[FEW_POINTERS];
  size_t count;
  g_autoptr(GArray) anchors = g_array_new(false, false, sizeof(uint64_t));
  if (!state->entry->returns_pointer || term_is_constant(world->terms, result, NULL) ||
      address_anchors(state, result, anchors) ||
      solver_values(world->solver, state->path, result, addresses, FEW_POINTERS, &count) != ANSWER_YES)
    return false;
  for (size_t i = 0; i < count; i++) {
    State *fork = state_fork(state);
    state_assume(fork, term_with(world->terms, OP_EQ, result, addresses[i]));
    record_return(search, fork, world_address(world, addresses[i]));
  }
  return true;
}

void entry_finish(Search *search, State *state) {
  const Entry *entry = state->entry;
  Machine *machine = state->machine;
  const Arch *arch = machine->arch;
  const Term popped = entry->result.x87_count ? extended_pop(machine, entry->result.x87_count) : NO_TERM;
  bool alive = check_restored(search, state, arch->stack_pointer,
                              world_address(state->world, entry->arguments.start), "the stack pointer");
  for (const Register *row = arch->registers; alive && row < arch->registers + arch->register_count; row++)
    if (row->role != REGISTER_SCRATCH)
      alive = check_restored(search, state, row->slot,
                             value_term(machine->terms, entry->registers[row->slot], machine_width(machine)),
                             row->name);
  if (!alive || (returns_buffer(arch, &entry->result) && !check_buffer_returned(search, state))) {
    state_free(state);
    return;
  }
  const Term result = popped.id ? popped
                      : entry->result.by_address
                          ? load_bytes(machine, entry->copies->start, entry->result_size)
                          : collect(state, &entry->result, entry->result_size);
  const Term settled = result.id ? search_settle(search, result) : NO_TERM;
  if (split_pointer(search, state, settled))
    state_free(state);
  else
    record_return(search, state, settled);
}

static bool fixed_address(const State *state, const Passing *passing, uint64_t size, uint64_t *address) {
  return term_is_constant(state->world->terms, collect(state, passing, state->machine->arch->word_size),
                          address) &&
         memory_allows(state->machine->memory, *address, size, MAY_READ | MAY_WRITE);
}

bool state_arguments(const State *state, const Signature *signature, Term *arguments) {
  CallLayout layout;
  if (!lay_out(state, signature, &layout)) return false;
  for (size_t i = 0; i < signature->count; i++) {
    const Passing *passing = &layout.arguments[i];
    const uint64_t size = signature->parameters[i].size;
    uint64_t copy = 0;
    if (passing->by_address && !fixed_address(state, passing, size, &copy)) return false;
    arguments[i] =
        passing->by_address ? load_bytes(state->machine, copy, size) : collect(state, passing, size);
  }
  return true;
}

static bool store_result(Search *search, State *state, Term buffer, Term result) {
  Terms *terms = state->world->terms;
  const unsigned size = term_width(terms, result) / 8;
  for (unsigned done = 0, part; done < size; done += part) {
    part = MIN(size - done, state->machine->arch->word_size);
    if (!search_store(search, state, term_truth(terms, true), term_with(terms, OP_ADD, buffer, done),
                      term_extract(terms, result, done * 8, part * 8)))
      return false;
  }
  return true;
}

bool state_return(Search *search, State *state, const Signature *signature, Term result) {
  Machine *machine = state->machine;
  const Arch *arch = machine->arch;
  CallLayout layout;
  if (!lay_out(state, signature, &layout) || layout.result.x87_count)
    return search_end_if(search, state, term_truth(machine->terms, true), FATE_STUCK,
                         "calls a stand-in whose result we cannot pass");
  const Term buffer = layout.result.by_address ? collect(state, &layout.result, arch->word_size) : NO_TERM;
  if (buffer.id && !store_result(search, state, buffer, result)) return false;
  scratch_loosen_flags(machine);
  for (const Register *row = arch->registers; row < arch->registers + arch->register_count; row++) {
    if (row->role != REGISTER_SCRATCH || row->slot == arch->link) continue;
    machine_set(machine, row->slot,
                value_of(machine->terms, search_settle(search, state_draw(state, arch->word_size))));
    budget_spend(&search->loops, arch->word_size / DRAWN_BYTES_PER_UNIT);
  }
  machine_return(machine, returns_buffer(arch, &layout.result) ? value_of(machine->terms, buffer)
                                                               : machine_result(machine));
  if (result.id && !buffer.id)
    place(machine, &layout.result, search_settle(search, result), signature->result.is_signed);
  return true;
}
