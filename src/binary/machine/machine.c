#include "binary/machine/machine.h"
#include "binary/lift/lift.h"

Machine *machine_new(const Arch *arch, Terms *terms) {
  Machine *machine = g_new(Machine, 1);
  *machine = (Machine){.arch = arch, .terms = terms, .memory = memory_new(terms, arch->word_size * 8)};
  arch->reset(machine->words);
  return machine;
}

Machine *machine_fork(const Machine *machine) {
  Machine *fork = g_memdup2(machine, sizeof *machine);
  fork->memory = memory_fork(machine->memory);
  return fork;
}

void machine_free(Machine *machine) {
  if (machine) memory_free(machine->memory);
  g_free(machine);
}

typedef struct {
  Piece arguments[MACHINE_ARGUMENTS], result;
  uint32_t stack_size;
} WordCall;

/* Where words go. That is fixed for a processor, so it is worked out once. */
static const WordCall *word_call(const Arch *arch) {
  static WordCall calls[PROCESSOR_ARM + 1];
  WordCall *call = &calls[arch->processor];
  if (call->result.size) return call;
  const Shape word = {.size = arch->word_size,
                      .alignment = arch->word_size,
                      .scalars = &(Scalar){.size = arch->word_size},
                      .scalar_count = 1};
  Shape shapes[MACHINE_ARGUMENTS];
  for (size_t i = 0; i < MACHINE_ARGUMENTS; i++) shapes[i] = word;
  g_autoptr(Arena) arena = arena_new();
  CallLayout layout;
  arch->lay_out_call(arch, &word, shapes, MACHINE_ARGUMENTS, false, arena, &layout);
  for (size_t i = 0; i < MACHINE_ARGUMENTS; i++) call->arguments[i] = layout.arguments[i].pieces[0];
  call->result = layout.result.pieces[0];
  call->stack_size = layout.stack_size;
  return call;
}

void machine_call(Machine *machine, uint64_t function, const Value *arguments, size_t count,
                  uint64_t return_address) {
  const Arch *arch = machine->arch;
  const WordCall *call = word_call(arch);
  uint64_t stack = (machine->words[arch->stack_pointer] - arch->red_zone - call->stack_size) &
                   -(uint64_t)arch->stack_alignment;
  if (arch->link == NO_SLOT) {
    stack -= arch->word_size;
    memory_store(machine->memory, stack, arch->word_size, value_word(return_address));
  } else {
    machine_set(machine, arch->link, value_word(return_address));
  }
  for (size_t i = 0; i < count; i++) {
    const Piece *piece = &call->arguments[i];
    if (piece->slot == NO_SLOT)
      memory_store(machine->memory, stack + piece->stack_offset, arch->word_size, arguments[i]);
    else
      machine_set(machine, piece->slot, arguments[i]);
  }
  machine_set(machine, arch->stack_pointer, value_word(stack));
  machine->pc = function;
}

static Value stack_word(const Machine *machine, uint64_t offset) {
  Value value = {0};
  memory_load(machine->memory, machine->words[machine->arch->stack_pointer] + offset,
              machine->arch->word_size, &value);
  return value;
}

Value machine_argument(const Machine *machine, size_t position) {
  const Piece *piece = &word_call(machine->arch)->arguments[position];
  return piece->slot == NO_SLOT ? stack_word(machine, piece->stack_offset)
                                : machine_get(machine, piece->slot);
}

void machine_return(Machine *machine, Value result) {
  const Arch *arch = machine->arch;
  machine->pc = arch->link == NO_SLOT ? stack_word(machine, 0).word : machine->words[arch->link];
  if (arch->link == NO_SLOT) machine->words[arch->stack_pointer] += arch->word_size;
  machine_set(machine, word_call(arch)->result.slot, result);
}

Value machine_result(const Machine *machine) {
  return machine_get(machine, word_call(machine->arch)->result.slot);
}

char *machine_disassemble(const Machine *machine, uint64_t address, size_t *length) {
  enum { LONGEST_INSTRUCTION = 15 };
  uint8_t bytes[LONGEST_INSTRUCTION + 1] = {0};
  const uint64_t start = machine_code_address(machine, address);
  size_t size = 0;
  while (size < LONGEST_INSTRUCTION && memory_read(machine->memory, start + size, bytes + size, 1)) size++;
  return lift_disassemble(machine->arch, address, bytes, size, length);
}
