/* A block runs on words alone until it meets a term or anything unusual, and then goes on with both. */
#include "binary/machine/executor_private.h"
#include "binary/machine/step_private.h"
#include <string.h>

typedef struct {
  Executor *executor;
  Machine *machine;
  const Observer *observer;
  const Block *block;
  Stop stop;
} Run;

static void take_registers(Executor *executor, const Machine *machine) {
  memcpy(executor->words, machine->words, sizeof machine->words);
  memcpy(executor->symbols, machine->symbols, sizeof machine->symbols);
  memset(executor->symbolic, 0, sizeof executor->symbolic);
  for (unsigned slot = 0; slot < REGISTER_SLOTS; slot++)
    if (machine->symbols[slot].id) executor->symbolic[slot / 64] |= (uint64_t)1 << slot % 64;
}

static void give_registers(const Executor *executor, Machine *machine) {
  memcpy(machine->words, executor->words, sizeof machine->words);
  memcpy(machine->symbols, executor->symbols, sizeof machine->symbols);
}

static Value get(const Run *run, Slot slot) {
  return (Value){run->executor->words[slot], run->executor->symbols[slot]};
}

/* A slot holds its value with zeros above it, so the term may be of any width. */
static Value get_at_width(const Run *run, Slot slot, unsigned width) {
  Value value = get(run, slot);
  if (value.term.id) value.term = term_resize(run->machine->terms, value.term, width, false);
  uint64_t word;
  return value.term.id && term_is_constant(run->machine->terms, value.term, &word) ? value_word(word) : value;
}

static void set(const Run *run, Slot slot, Value value) {
  Executor *executor = run->executor;
  uint64_t word;
  if (value.term.id && term_is_constant(run->machine->terms, value.term, &word)) value = value_word(word);
  if (slot < REGISTER_SLOTS) {
    if (value.term.id)
      value.term = term_resize(run->machine->terms, value.term, machine_width(run->machine), false);
    executor->symbolic[slot / 64] &= ~((uint64_t)1 << slot % 64);
    executor->symbolic[slot / 64] |= (uint64_t)value_is_symbolic(value) << slot % 64;
  }
  executor->words[slot] = value.word;
  executor->symbols[slot] = value.term;
}

static uint64_t instruction_of(const Run *run, const Step *step) {
  return run->block->address + step->offset;
}

/* The steps below return whether the block goes on. */
static inline bool stop(Run *run, const Step *step, Stop how) {
  run->stop = how;
  run->stop.instruction = instruction_of(run, step);
  return false;
}

static bool is_watched(const Memory *memory, uint64_t address) {
  const Mapping *mapping = memory_mapping(memory, address);
  return mapping && mapping->permissions & WATCHED;
}

static bool access_memory(Run *run, const Step *step) {
  Machine *machine = run->machine;
  const Observer *observer = run->observer;
  const bool is_load = step->code == STEP_LOAD;
  const Value guard = get_at_width(run, step->c, 1);
  const Access access = {.instruction = instruction_of(run, step),
                         .address = get_at_width(run, step->a, machine_width(machine)),
                         .size = step->width / 8,
                         .guard = guard.term,
                         .guard_word = guard.word,
                         .whole_size = step->detail};
  const uint64_t address = access.address.word;
  Value value = is_load ? value_word(0) : get_at_width(run, step->b, step->width);
  const bool observed =
      (is_load ? observer->load != NULL : observer->store != NULL) && (guard.term.id || guard.word) &&
      (observer->every_access || guard.term.id || access.address.term.id ||
       is_watched(machine->memory, address) || is_watched(machine->memory, address + access.size - 1));
  if (observed) {
    if (!(is_load ? observer->load(observer->context, machine, &access, &value)
                  : observer->store(observer->context, machine, &access, value)))
      return stop(run, step, (Stop){.kind = STOP_OBSERVER});
  } else if (guard.word) {
    if (!memory_allows(machine->memory, address, access.size, is_load ? MAY_READ : MAY_WRITE))
      return stop(
          run, step,
          (Stop){.kind = STOP_FAULT, .fault = is_load ? FAULT_READ : FAULT_WRITE, .address = address});
    if (is_load)
      memory_load(machine->memory, address, access.size, &value);
    else
      memory_store(machine->memory, address, access.size, value);
  }
  if (is_load) set(run, step->target, value);
  return true;
}

static bool maybe_fault(Run *run, const Step *step) {
  const Observer *observer = run->observer;
  const Value condition = get_at_width(run, step->a, 1);
  const bool faults = condition.term.id && observer->fault
                          ? observer->fault(observer->context, run->machine, instruction_of(run, step),
                                            step->detail, condition)
                          : condition.word;
  return !faults ||
         stop(run, step,
              (Stop){.kind = STOP_FAULT, .fault = step->detail, .address = instruction_of(run, step)});
}

static inline bool jump(Run *run, const Step *step, Value target) {
  run->machine->pc = target.word;
  const StopKind kind = target.term.id                 ? STOP_SYMBOLIC_TARGET
                        : step->detail == JUMP_SYSCALL ? STOP_SYSCALL
                                                       : STOP_JUMPED;
  return stop(run, step, (Stop){.kind = kind, .jump = step->detail, .target = target.term});
}

static bool maybe_exit(Run *run, const Step *step) {
  const Observer *observer = run->observer;
  const Branch branch = {instruction_of(run, step), get_at_width(run, step->a, 1),
                         get_at_width(run, step->b, machine_width(run->machine)), step->detail};
  bool taken = branch.condition.word;
  if (branch.condition.term.id && observer->branch) {
    give_registers(run->executor, run->machine);
    taken = observer->branch(observer->context, run->machine, &branch);
  }
  return !taken || jump(run, step, branch.target);
}

static bool run_step(Run *run, const Step *step) {
  const Executor *executor = run->executor;
  const Observer *observer = run->observer;
  const Term *symbols = executor->symbols;
  Value value = {0};
  if (step->code < STEP_ARBITRARY) {
    value.word =
        step_word(step, executor->words[step->a], executor->words[step->b], executor->words[step->c]);
    if (symbols[step->a].id || symbols[step->b].id || symbols[step->c].id)
      value.term = step_term(run->machine->terms, step, executor->words, symbols);
  } else if (step->code == STEP_ARBITRARY) {
    value = observer->arbitrary
                ? observer->arbitrary(observer->context, run->machine, instruction_of(run, step), step->width)
                : value_word(step->detail ? run->machine->instructions & word_mask(step->width) : 0);
  } else {
    return step->code == STEP_EXIT    ? maybe_exit(run, step)
           : step->code == STEP_FAULT ? maybe_fault(run, step)
                                      : access_memory(run, step);
  }
  set(run, step->target, value);
  return true;
}

static void run_on_values(Run *run, const Step *step) {
  memcpy(run->executor->words + REGISTER_SLOTS, run->block->constants,
         run->block->constant_count * sizeof(uint64_t));
  if (run->block->slot_count > REGISTER_SLOTS)
    memset(run->executor->symbols + REGISTER_SLOTS, 0,
           (run->block->slot_count - REGISTER_SLOTS) * sizeof(Term));
  while (run_step(run, step)) step++;
}

static bool has_symbolic_context(Run *run) {
  const Block *block = run->block;
  for (unsigned i = 0; i < block->context_count; i++) {
    if (!run->executor->symbols[block->context_slots[i]].id) continue;
    run->stop =
        (Stop){.kind = STOP_SYMBOLIC_CONTEXT, .instruction = block->address, .slot = block->context_slots[i]};
    return true;
  }
  return false;
}

__attribute__((always_inline)) static inline void run_block(Run *run, const Lifted *lifted) {
  const Executor *executor = run->executor;
  const Block *block = run->block = &lifted->block;
  const bool symbolic =
      (lifted->touched[0] & executor->symbolic[0]) | (lifted->touched[1] & executor->symbolic[1]);
  if (symbolic && has_symbolic_context(run)) return;
  if (run->observer->block) run->observer->block(run->observer->context, block);
  run->machine->instructions += block->instruction_count;
  if (symbolic || run->observer->every_access) {
    run_on_values(run, block->steps);
    return;
  }
  const Thread *last = lifted->threads->run(lifted->threads, run->machine->memory);
  if (last->step->code == STEP_EXIT)
    jump(run, last->step, value_word(*last->b));
  else
    run_on_values(run, last->step);
}

static Run begin(Executor *executor, Machine *machine, const Observer *observer) {
  static const Observer nobody = {0};
  take_registers(executor, machine);
  return (Run){executor,
               machine,
               observer ? observer : &nobody,
               NULL,
               {.kind = STOP_JUMPED, .instruction = machine->pc}};
}

static const Lifted *find_or_fault(Run *run, size_t limit) {
  const uint64_t pc = run->machine->pc;
  const Lifted *lifted = executor_find(run->executor, run->machine, run->executor->words, pc, limit);
  if (!lifted)
    run->stop =
        (Stop){.kind = STOP_FAULT, .instruction = run->stop.instruction, .fault = FAULT_FETCH, .address = pc};
  return lifted;
}

static inline const Lifted *next_block(Run *run) {
  const uint64_t pc = run->machine->pc;
  const Lifted *lifted = *recent_block(run->executor, pc);
  if (G_LIKELY(lifted && lifted->block.address == pc &&
               lifted->code_version == run->machine->memory->code_version &&
               block_fits_context(&lifted->block, run->executor->words)))
    return lifted;
  if (!g_hash_table_contains(run->executor->hooks, GSIZE_TO_POINTER(pc))) return find_or_fault(run, SIZE_MAX);
  run->stop.kind = STOP_HOOK;
  return NULL;
}

Stop executor_run(Executor *executor, Machine *machine, const Observer *observer, uint64_t instructions) {
  Run run = begin(executor, machine, observer);
  const uint64_t start = machine->instructions;
  while (run.stop.kind == STOP_JUMPED && machine->instructions - start < instructions) {
    const Lifted *lifted = next_block(&run);
    if (lifted) run_block(&run, lifted);
  }
  give_registers(executor, machine);
  return run.stop;
}

Stop executor_step(Executor *executor, Machine *machine, const Observer *observer, size_t limit) {
  Run run = begin(executor, machine, observer);
  const Lifted *lifted = find_or_fault(&run, limit);
  if (lifted) run_block(&run, lifted);
  give_registers(executor, machine);
  return run.stop;
}
