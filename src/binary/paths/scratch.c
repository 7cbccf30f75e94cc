/* What a callee need not preserve. A stand-in that left it alone would prove code that counts on it. */
#include "binary/arch/aarch64.h"
#include "binary/arch/arm.h"
#include "binary/arch/x86_64.h"
#include "binary/paths/paths_private.h"

void scratch_loosen_flags(Machine *machine) {
  uint64_t before[REGISTER_SLOTS], loosened[REGISTER_SLOTS];
  for (size_t slot = 0; slot < REGISTER_SLOTS; slot++)
    before[slot] = loosened[slot] = machine->symbols[slot].id ? UINT64_MAX : machine->words[slot];
  machine->arch->loosen_flags(loosened);
  for (size_t slot = 0; slot < REGISTER_SLOTS; slot++)
    if (loosened[slot] != before[slot]) machine_set(machine, slot, value_word(loosened[slot]));
}

static bool is_system_register(const Arch *arch, Slot slot) {
  return arch->microcontroller && slot >= ARM_PRIMASK;
}

/* The entry's leftovers are as arbitrary as new values would be, and a loop has no need to follow them. */
static void spoil(const Search *search, const State *state, Slot slot) {
  machine_set(state->machine, slot,
              value_of(state->world->terms, search_settle(search, state->entry->leftovers[slot])));
}

void scratch_return(const Search *search, State *state, Term result) {
  Machine *machine = state->machine;
  const Arch *arch = machine->arch;
  scratch_loosen_flags(machine);
  for (const Register *row = arch->registers; row < arch->registers + arch->register_count; row++)
    if (row->role == REGISTER_SCRATCH && row->slot != arch->link && !is_system_register(arch, row->slot))
      spoil(search, state, row->slot);
  machine_return(machine, value_of(machine->terms, result));
}

void scratch_enter_kernel(const Search *search, State *state) {
  static const Slot spoilt[] = {[PROCESSOR_X86_64] = X86_SLOT(R11),
                                [PROCESSOR_AARCH64] = AARCH64_MONITOR,
                                [PROCESSOR_ARM] = ARM_MONITOR};
  spoil(search, state, spoilt[state->machine->arch->processor]);
}

void scratch_forget_frames(const State *state) {
  const Extent stack = state->world->stack;
  const uint64_t stack_pointer = state->machine->words[state->machine->arch->stack_pointer];
  if (stack.start <= stack_pointer && stack_pointer < stack.end)
    memory_forget(state->machine->memory, stack.start, stack_pointer);
}
