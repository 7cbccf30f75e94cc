/* One state of the processor and its memory. */
#pragma once
#include "binary/arch/arch.h"
#include "binary/machine/memory.h"

typedef struct {
  const Arch *arch;
  Terms *terms;
  Memory *memory;
  uint64_t pc;
  uint64_t instructions; /* executed so far */
  uint64_t words[REGISTER_SLOTS];
  Term symbols[REGISTER_SLOTS];
} Machine;

/* With registers as the architecture resets them, and nothing mapped. */
Machine *machine_new(const Arch *arch, Terms *terms);
Machine *machine_fork(const Machine *machine);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

static inline unsigned machine_width(const Machine *machine) { return machine->arch->word_size * 8; }
static inline Value machine_get(const Machine *machine, Slot slot) {
  return (Value){machine->words[slot], machine->symbols[slot]};
}

static inline void machine_set(Machine *machine, Slot slot, Value value) {
  machine->words[slot] = value.word & word_mask(machine_width(machine));
  machine->symbols[slot] = value.term;
}

/* For functions that take and return integers or pointers of at most a word. */
enum { MACHINE_ARGUMENTS = 12 };

/* Calls `function`, with a frame below the present one, so that it returns to `return_address`. */
void machine_call(Machine *machine, uint64_t function, const Value *arguments, size_t count,
                  uint64_t return_address);

/* At a function's first instruction: its argument, and a return from it. */
Value machine_argument(const Machine *machine, size_t position);
void machine_return(Machine *machine, Value result);

/* After a function has returned. */
Value machine_result(const Machine *machine);

/* The instruction at an address, as assembly text. */
char *machine_disassemble(const Machine *machine, uint64_t address, size_t *length);

/* Where the bytes of the instruction at a pc lie: without Thumb's bit. */
static inline uint64_t machine_code_address(const Machine *machine, uint64_t pc) {
  return machine->arch->processor == PROCESSOR_ARM ? pc & ~(uint64_t)1 : pc;
}
