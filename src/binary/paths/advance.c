/* Runs one block of one state, and forks where the inputs decide. */
#include "binary/paths/paths_private.h"

enum { MOST_TARGETS = 512, STEPS_PER_UNIT = 16 };

static const char *const fault_phrases[] = {
    [FAULT_READ] = "reads unmapped memory",
    [FAULT_WRITE] = "writes to unmapped memory",
    [FAULT_FETCH] = "jumps to memory that holds no code",
    [FAULT_ALIGNMENT] = "makes a misaligned access",
    [FAULT_DIVISION] = "traps in a division",
    [FAULT_ILLEGAL] = "executes a trap instruction",
    [FAULT_BREAKPOINT] = "executes a breakpoint",
};

/* Returns whether the state goes on. */
static bool fault_if(Search *search, State *state, Fault fault, Term condition) {
  if (fault != FAULT_UNSUPPORTED)
    return search_end_if(search, state, condition, FATE_FAULTED, fault_phrases[fault]);
  g_autofree char *instruction = machine_disassemble(state->machine, search->instruction, NULL);
  g_autofree char *what = g_strdup_printf("executes `%s`, which we cannot lift,", instruction);
  return search_end_if(search, state, condition, FATE_STUCK, what);
}

static bool is_own_frame(const State *state, const Access *access) {
  return !access->address.term.id && !access->guard.id && access->address.word >= state->world->stack.start &&
         access->address.word <= state->entry->stack_pointer - access->size;
}

static Transfer transfer_for(const State *state, const Access *access) {
  const World *world = state->world;
  return (Transfer){.guard = access->guard.id ? access->guard : term_truth(world->terms, true),
                    .address = value_term(world->terms, access->address, world->width),
                    .size = access->size,
                    .whole_size = access->whole_size};
}

static bool observe_load(void *context, Machine *machine, const Access *access, Value *value) {
  Search *search = context;
  search->instruction = access->instruction;
  if (is_own_frame(search->state, access)) {
    memory_load(machine->memory, access->address.word, access->size, value);
    if (value->term.id) *value = value_of(machine->terms, search_settle(search, value->term));
    return true;
  }
  Transfer transfer = transfer_for(search->state, access);
  if (!access_transfer(search, search->state, &transfer)) return false;
  *value = value_of(machine->terms, term_ite(machine->terms, transfer.guard, transfer.value,
                                             term_constant(machine->terms, access->size * 8, 0)));
  return true;
}

/* The rest of the running block is already lifted, so it would not see the store. */
static bool spares_block(Search *search, const Transfer *store) {
  State *state = search->state;
  Terms *terms = state->world->terms;
  const uint64_t start = machine_code_address(state->machine, search->instruction),
                 end = machine_code_address(state->machine, search->block->address) + search->block->size;
  if (search->is_probe || !memory_allows(state->machine->memory, start, 1, MAY_WRITE)) return true;
  const Term hits = world_within_extent(state->world, store->address, world_address(state->world, 1),
                                        (Extent){start - store->size + 1, end});
  return search_end_if(search, state, term_and(terms, store->guard, hits), FATE_STUCK,
                       "changes the code that it is running");
}

static bool observe_store(void *context, Machine *machine, const Access *access, Value value) {
  Search *search = context;
  search->instruction = access->instruction;
  if (!access->address.term.id) search_note_stack(search, search->state, access->address.word);
  if (is_own_frame(search->state, access)) {
    search_note_store(search, access->address.word, access->size);
    Value old;
    memory_load(machine->memory, access->address.word, access->size, &old);
    search->state->changes += !term_same(old.term, value.term) || (!value.term.id && old.word != value.word);
    return memory_store(machine->memory, access->address.word, access->size, value);
  }
  Transfer transfer = transfer_for(search->state, access);
  transfer.is_write = true;
  transfer.value = value_term(machine->terms, value, access->size * 8);
  return spares_block(search, &transfer) && access_transfer(search, search->state, &transfer);
}

static bool observe_fault(void *context, G_GNUC_UNUSED Machine *machine, uint64_t instruction, Fault fault,
                          Value condition) {
  Search *search = context;
  search->instruction = instruction;
  search->has_ended = !fault_if(search, search->state, fault, condition.term);
  return search->has_ended;
}

static Value observe_arbitrary(void *context, Machine *machine, G_GNUC_UNUSED uint64_t instruction,
                               unsigned width) {
  const Search *search = context;
  return value_of(machine->terms,
                  search_settle(search, term_extract(machine->terms,
                                                     state_draw(search->state, (width + 7) / 8), 0, width)));
}

static void observe_block(void *context, const Block *block) {
  Search *search = context;
  search->block = block;
  budget_spend(&search->loops, 1 + block->step_count / STEPS_PER_UNIT);
  if (!g_hash_table_contains(search->found->reached, GSIZE_TO_POINTER(block->address)) && !search->is_probe)
    g_hash_table_insert(search->found->reached, GSIZE_TO_POINTER(block->address),
                        (void *)search->state->path);
  if (block->approximates_x87)
    search_note_assumption(search, "x87 arithmetic, which we compute in 64 bits, gives the same in 80");
}

/* A fork of the state for each value that the term can take. NULL if the state has ended, because they are
 * unknown or `too_many`. */
static GPtrArray *split(Search *search, State *state, Term term, uint64_t *values, const char *too_many) {
  const World *world = state->world;
  size_t count;
  const Answer are_few = solver_values(world->solver, state->path, term, values, MOST_TARGETS, &count);
  if (are_few != ANSWER_YES) {
    search_end_if(search, state, term_truth(world->terms, true), are_few == ANSWER_NO ? FATE_STUCK : FATE_CUT,
                  are_few == ANSWER_NO ? too_many : UNDECIDED);
    search_latest(search)->lacks_budget |= are_few == ANSWER_UNKNOWN;
    return NULL;
  }
  GPtrArray *forks = g_ptr_array_new();
  state->forks += count > 1;
  for (size_t i = 0; i < count; i++) {
    State *fork = state_fork(state);
    if (count > 1) state_assume(fork, term_with(world->terms, OP_EQ, term, values[i]));
    g_ptr_array_add(forks, fork);
  }
  return forks;
}

bool search_pin(Search *search, State *state, Term term, const char *otherwise, uint64_t *value) {
  if (term_is_constant(state->world->terms, term, value)) return true;
  uint64_t values[MOST_TARGETS];
  g_autoptr(GPtrArray) forks = split(search, state, term, values, otherwise);
  if (!forks || !forks->len) return false;
  g_autoptr(State) first = forks->pdata[0];
  state->path = first->path;
  *value = values[0];
  for (size_t i = 1; i < forks->len; i++) search_advance(search, forks->pdata[i]);
  return true;
}

/* Takes the state, and gives a fork for each value of the register. */
static GPtrArray *split_register(Search *search, State *state, Slot slot) {
  uint64_t values[MOST_TARGETS];
  GPtrArray *forks = split(search, state, state->machine->symbols[slot], values,
                           slot == state->machine->arch->stack_pointer
                               ? "moves its stack pointer by too many different amounts"
                               : "runs in a processor mode that depends on its inputs");
  state_free(state);
  for (size_t i = 0; forks && i < forks->len; i++)
    machine_set(((State *)forks->pdata[i])->machine, slot, value_word(values[i]));
  return forks ? forks : g_ptr_array_new();
}

static void advance_in_each_context(Search *search, State *state, Slot slot) {
  g_autoptr(GPtrArray) forks = split_register(search, state, slot);
  for (size_t i = 0; i < forks->len; i++) search_advance(search, forks->pdata[i]);
}

static void jump_to(Search *search, State *state, Value target, Jump jump);

static void jump_with_each_stack(Search *search, State *state, Value target, Jump jump) {
  const Block *block = search->block;
  g_autoptr(GPtrArray) forks = split_register(search, state, state->machine->arch->stack_pointer);
  for (size_t i = 0; i < forks->len; i++) {
    search->block = block;
    jump_to(search, forks->pdata[i], target, jump);
  }
}

/* Where a stand-in has returned to. Its pc cannot hold a term. */
static Value return_target(const Machine *machine) {
  const Arch *arch = machine->arch;
  if (arch->link != NO_SLOT) return machine_get(machine, arch->link);
  Value popped = {0};
  memory_load(machine->memory, machine->words[arch->stack_pointer] - arch->word_size, arch->word_size,
              &popped);
  return popped;
}

/* Takes the state, unless the stand-in declines. */
static bool stand_in_for(Search *search, State *state, const StandIn *stand_in) {
  const StandInEnd end = stand_in->run(stand_in->context, search, state);
  if (end == STAND_IN_RETURNED) {
    const Value target = return_target(state->machine);
    scratch_forget_frames(state);
    jump_to(search, state, target, JUMP_RETURN);
  }
  if (end == STAND_IN_ENDED) state_free(state);
  return end != STAND_IN_DECLINED;
}

/* Sends forks to the callbacks that the target can be, and returns whether anything is left. */
static bool call_back(Search *search, State *state, Term target) {
  const World *world = state->world;
  Terms *terms = world->terms;
  for (size_t i = 0; i < world->callbacks->len; i++) {
    const Callback *callback = &g_array_index(world->callbacks, Callback, i);
    const Term chosen = term_and(terms, callback->condition, term_equal(terms, target, callback->address));
    if (!search_may_hold(search, state, chosen)) continue;
    const bool certain = !search_may_hold(search, state, term_not(terms, chosen));
    State *fork = state_fork(state);
    if (!certain) state_assume(fork, chosen);
    stand_in_for(search, fork, &callback->stand_in);
    if (certain) return false;
    state_assume(state, term_not(terms, chosen));
  }
  return true;
}

/* Takes the state. */
static void jump_to_term(Search *search, State *state, Term target, Jump jump) {
  const World *world = state->world;
  const Term returns = term_with(world->terms, OP_EQ, target, state->entry->return_address);
  const Term in_code = state_allows(state, target, world_address(world, 1), MAY_EXECUTE);
  const char *astray = jump == JUMP_RETURN ? "returns to an overwritten address" : fault_phrases[FAULT_FETCH];
  if (search_end_access_if(search, state, term_not(world->terms, term_or(world->terms, returns, in_code)),
                           FATE_FAULTED, astray, jump == JUMP_RETURN ? NO_TERM : target)) {
    uint64_t targets[MOST_TARGETS];
    g_autoptr(GPtrArray) forks = split(search, state, target, targets, "jumps to too many different places");
    const Block *block = search->block;
    for (size_t i = 0; forks && i < forks->len; i++) {
      search->block = block;
      jump_to(search, forks->pdata[i], value_word(targets[i]), jump);
    }
  }
  state_free(state);
}

static void jump_to(Search *search, State *state, Value target, Jump jump) {
  const World *world = state->world;
  Machine *machine = state->machine;
  const bool may_call_back = world->callbacks->len && jump != JUMP_RETURN &&
                             (target.term.id || !memory_mapping(machine->memory, target.word));
  if (machine->symbols[machine->arch->stack_pointer].id && (may_call_back || !target.term.id)) {
    jump_with_each_stack(search, state, target, jump);
  } else if (may_call_back && !call_back(search, state, value_term(world->terms, target, world->width))) {
    state_free(state);
  } else if (target.term.id) {
    jump_to_term(search, state, target.term, jump);
  } else {
    machine->pc = target.word;
    if (jump != JUMP_SYSCALL || environment_syscall(search, state))
      search_arrive(search, state, jump);
    else
      state_free(state);
  }
}

/* Where the block goes if it does not take the branch, as far as that is a constant. */
static uint64_t other_target(const Block *block, uint64_t taken) {
  const Slot slot = block->steps[block->step_count - 1].b;
  return block_is_constant(block, slot) ? block->constants[slot - REGISTER_SLOTS] : ~taken;
}

static bool observe_branch(void *context, Machine *machine, const Branch *branch) {
  Search *search = context;
  State *state = search->state;
  const Term taken = branch->condition.term, not_taken = term_not(machine->terms, taken);
  search->has_floats |= term_has_floats(machine->terms, taken);
  const Answer takes = search_ask_briefly(search, state->path, taken);
  if (takes == ANSWER_NO) return false;
  const Answer stays = search_ask_briefly(search, state->path, not_taken);
  if (stays == ANSWER_NO) return true;
  position_fork(state, branch->target.word, other_target(search->block, branch->target.word));
  const Departure departure = {state_fork(state), *branch};
  state_assume(departure.state, taken);
  state_assume(state, not_taken);
  departure.state->is_doubtful |= takes == ANSWER_UNKNOWN;
  state->is_doubtful |= stays == ANSWER_UNKNOWN;
  g_array_append_val(search->departures, departure);
  return false;
}

static void follow_stop(Search *search, State *state, const Stop *stop) {
  if (stop->kind != STOP_FAULT || stop->fault != FAULT_FETCH) search->instruction = stop->instruction;
  switch (stop->kind) {
  case STOP_JUMPED:
  case STOP_SYSCALL:
  case STOP_SYMBOLIC_TARGET:
    jump_to(search, state, (Value){state->machine->pc, stop->target}, stop->jump);
    break;
  case STOP_SYMBOLIC_CONTEXT: advance_in_each_context(search, state, stop->slot); break;
  default:
    if (stop->kind == STOP_FAULT && !search->has_ended)
      fault_if(search, state, stop->fault, term_truth(state->world->terms, true));
    state_free(state);
  }
}

static void run_block(Search *search, State *state) {
  const Observer observer = {.context = search,
                             .every_access = true,
                             .load = observe_load,
                             .store = observe_store,
                             .branch = observe_branch,
                             .fault = observe_fault,
                             .arbitrary = observe_arbitrary,
                             .block = observe_block};
  g_autoptr(GArray) departures = search->departures = g_array_new(false, false, sizeof(Departure));
  search->state = state;
  search->has_ended = false;
  const Stop stop = executor_step(process_executor(state->world->process), state->machine, &observer,
                                  state_site(state)->node->limit);
  const Block *block = search->block;
  follow_stop(search, state, &stop);
  for (size_t i = 0; i < departures->len; i++) {
    const Departure *departure = &g_array_index(departures, Departure, i);
    search->block = block;
    search->instruction = departure->branch.instruction;
    jump_to(search, departure->state, departure->branch.target, departure->branch.jump);
  }
}

static bool has_symbolic_code(const State *state) {
  const Machine *machine = state->machine;
  const uint64_t start = machine_code_address(machine, machine->pc);
  if (!memory_allows(machine->memory, start, 1, MAY_WRITE | MAY_EXECUTE)) return false;
  const Block *block = executor_block(process_executor(state->world->process), machine, machine->pc,
                                      state_site(state)->node->limit);
  return extents_find(state->world->shared, start) ||
         !memory_is_concrete(machine->memory, start, MAX(block->size, 1));
}

void search_advance(Search *search, State *state) {
  const World *world = state->world;
  const uint64_t pc = state->machine->pc;
  /* The function under check is run, also where a loop comes back to its first instruction. */
  const bool is_first = pc == state_function(state) && state->marks->len == state->entry->mark_count;
  search->instruction = state->call_site;
  const StandIn *stand_in =
      is_first
          ? NULL
          : g_hash_table_lookup(world->stand_ins, GSIZE_TO_POINTER(machine_code_address(state->machine, pc)));
  if (stand_in && stand_in_for(search, state, stand_in)) return;
  if (!is_first && stand_in_for(search, state, &(StandIn){division_stand_in, NULL})) return;
  const char *import = process_missing_import(world->process, machine_code_address(state->machine, pc));
  if (import) {
    g_autofree char *what = g_strdup_printf("calls %s, which no library provides,", import);
    search_end(search, state, FATE_STUCK, what);
  } else if (has_symbolic_code(state)) {
    search_end(search, state, FATE_STUCK, "runs code that depends on its inputs");
  } else {
    run_block(search, state);
  }
}
