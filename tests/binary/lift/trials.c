#include "trials.h"
#include "base/file.h"
#include "base/tool.h"
#include "binary/arch/aarch64.h"
#include "binary/arch/arm.h"
#include "binary/arch/x86_64.h"
#include "binary/lift/lift.h"
#include "logic/term/model.h"
#include "support/unit.h"
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#define READ_FLAGS(code) .read_flags = (code), .read_flags_size = sizeof(code) - 1

const Target target_x86_64 = {.arch = &arch_x86_64,
                              .compiler = "gcc",
                              .libraries = "/lib/x86_64-linux-gnu",
                              .first_general = X86_SLOT(RAX),
                              .first_vector = X86_SLOT(YMM0),
                              .flags = X86_SLOT(CC_DEP1),
                              .float_controls = X86_SLOT(SSEROUND),
                              .general_count = 16,
                              .trap = 0x06060606,
                              READ_FLAGS("\xbc\x08\x00\x00\x20\x9c\x58"),
                              .flag_mask = 0xcd5};

const Target target_aarch64 = {.arch = &arch_aarch64,
                               .compiler = "aarch64-linux-gnu-gcc",
                               .emulator = "qemu-aarch64",
                               .model = "neoverse-n1",
                               .libraries = "/usr/aarch64-linux-gnu/lib",
                               .first_general = AARCH64_SLOT(X0),
                               .first_vector = AARCH64_SLOT(Q0),
                               .flags = AARCH64_SLOT(CC_DEP1),
                               .float_controls = AARCH64_SLOT(FPCR),
                               .general_count = 32,
                               READ_FLAGS("\x00\x42\x3b\xd5"),
                               .flag_mask = 0xf0000000};

#define ARM_TARGET                                                                                           \
  .arch = &arch_arm_hard, .compiler = "arm-linux-gnueabihf-gcc", .emulator = "qemu-arm", .model = "max",     \
  .first_general = ARM_SLOT(R0), .first_vector = ARM_SLOT(D0), .flags = ARM_SLOT(CC_DEP1),                   \
  .float_controls = ARM_FLOAT_CONTROLS, .general_count = 15, READ_FLAGS("\x00\x00\x0f\xe1"),                 \
  .flag_mask = 0xf80f0000

const Target target_arm = {ARM_TARGET, .libraries = "/usr/arm-linux-gnueabi/lib", .trap = 0xe7f000f0};
const Target target_thumb = {ARM_TARGET, .is_thumb = true, .libraries = "/usr/arm-linux-gnueabihf/lib",
                             .trap = 0xbe00be00};

enum { FLAG_READER = 0x50000000, MAX_BLOCKS = 40 };

typedef struct {
  const Target *target;
  Executor *executor;
  Machine *machine;
  Model *model; /* NULL on words */
  uint64_t block_end;
  bool is_unsuitable;
} Run;

static void set_input(Run *run, Slot slot, uint64_t word) {
  Value value = value_word(word);
  if (run->model) {
    value.term = term_variable(run->machine->terms, machine_width(run->machine), "input");
    model_set(run->model, value.term, word);
  }
  machine_set(run->machine, slot, value);
}

static uint64_t output(const Run *run, Slot slot) {
  const Value value = machine_get(run->machine, slot);
  return value_is_symbolic(value) ? model_word(run->model, value.term) : value.word;
}

static void map_page(Machine *machine, uint64_t start, unsigned permissions, const void *bytes, size_t size) {
  memory_map(machine->memory,
             &(Mapping){.start = start, .end = start + TRIAL_PAGE, .permissions = permissions});
  memory_write(machine->memory, start, bytes, size);
}

static void load_trial(Run *run, const Trial *trial) {
  const Target *target = run->target;
  Machine *machine = run->machine;
  uint64_t page[TRIAL_PAGE / 8];
  fill_data(page, trial->memory);
  map_page(machine, DATA_PAGE, MAY_READ | MAY_WRITE, page, sizeof page);
  fill_code((uint8_t *)page, trial, target->trap);
  map_page(machine, CODE_PAGE, MAY_READ | MAY_EXECUTE, page, sizeof page);
  map_page(machine, FLAG_READER, MAY_EXECUTE, target->read_flags, target->read_flags_size);

  const unsigned word_size = target->arch->word_size;
  for (unsigned i = 0; i < target->general_count; i++)
    set_input(run, target->first_general + i, trial->general[i]);
  for (unsigned i = 0; i < 64; i++) {
    uint64_t word = 0;
    memcpy(&word, (const uint8_t *)trial->vectors + i * word_size, word_size);
    set_input(run, target->first_vector + i, word);
  }
  set_input(run, target->flags, trial->flags);
  machine->words[target->float_controls] =
      target == &target_x86_64 ? trial->float_controls >> 13 & 3 : trial->float_controls;
  machine->pc = trial->pc;
}

static void store_trial(Run *run, Trial *trial) {
  const Target *target = run->target;
  Machine *machine = run->machine;
  const unsigned word_size = target->arch->word_size;
  for (unsigned i = 0; i < target->general_count; i++)
    trial->general[i] = output(run, target->first_general + i);
  for (unsigned i = 0; i < 64; i++)
    memcpy((uint8_t *)trial->vectors + i * word_size, &(uint64_t){output(run, target->first_vector + i)},
           word_size);
  uint64_t page[TRIAL_PAGE / 8];
  memory_read(machine->memory, DATA_PAGE, page, sizeof page);
  trial->memory = hash_data(page);
  trial->pc = machine->pc;

  machine->pc = FLAG_READER;
  if (target->arch->processor == PROCESSOR_ARM) machine->words[ARM_SLOT(ITSTATE)] = 0;
  machine->symbols[target->flags - 1] = NO_TERM; /* the kind of the pending flags */
  for (const uint64_t end = machine->pc + target->read_flags_size; machine->pc < end;)
    assert_int_equal(executor_step(run->executor, machine, NULL, end - machine->pc).kind, STOP_JUMPED);
  trial->flags = output(run, target->first_general);
}

static Value on_arbitrary(void *context, G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED uint64_t instruction,
                          G_GNUC_UNUSED unsigned width) {
  ((Run *)context)->is_unsuitable = true;
  return value_word(0);
}

static void on_block(void *context, const Block *block) {
  Run *run = context;
  run->block_end = block->address + block->size;
  run->is_unsuitable |= block->approximates_x87;
}

/* QEMU omits some checks of alignment. */
static bool oracle_faults_too(const Target *target, Stop stop) {
  if (stop.fault == FAULT_ALIGNMENT) return !target->emulator;
  return (stop.fault == FAULT_READ || stop.fault == FAULT_WRITE) && stop.address - DATA_PAGE < 2 * TRIAL_PAGE;
}

static Suitability run_trial(Run *run, Trial *trial, size_t limit) {
  const Observer observer = {.context = run, .arbitrary = on_arbitrary, .block = on_block};
  Machine *machine = run->machine;
  const uint64_t start = trial->pc, end = start + trial->code_size;
  for (unsigned blocks = 0; machine->pc >= start && machine->pc < end && machine->pc % 2 >= start % 2;
       blocks++) {
    const Stop stop = executor_step(run->executor, machine, &observer, MIN(limit, end - machine->pc));
    if (stop.kind == STOP_SYMBOLIC_CONTEXT) machine->symbols[stop.slot] = NO_TERM;
    if (stop.kind == STOP_SYSCALL || blocks == MAX_BLOCKS || run->is_unsuitable) return TRIAL_UNSUITABLE;
    const bool jumps_within = machine->pc != run->block_end && machine->pc != stop.instruction &&
                              machine->pc - start < trial->code_size;
    if (stop.kind == STOP_JUMPED && jumps_within) return TRIAL_UNSUITABLE;
    if (stop.kind != STOP_FAULT) continue;
    if (stop.fault == FAULT_UNSUPPORTED) return TRIAL_UNSUPPORTED;
    const bool divides = stop.fault == FAULT_DIVISION;
    if (!divides && !oracle_faults_too(run->target, stop)) return TRIAL_UNSUITABLE;
    trial->signal = divides ? SIGFPE : SIGSEGV;
    trial->pc = stop.instruction;
    return divides ? TRIAL_COMPARABLE : TRIAL_FAULTS;
  }
  const bool keeps_mode =
      run->target == &target_x86_64 || (run->target->is_thumb ? machine->pc % 2 : machine->pc % 4 == 0);
  if (!keeps_mode || (machine->pc / TRIAL_PAGE != CODE_PAGE / TRIAL_PAGE &&
                      machine->pc / TRIAL_PAGE != DATA_PAGE / TRIAL_PAGE))
    return TRIAL_UNSUITABLE;
  store_trial(run, trial);
  return TRIAL_COMPARABLE;
}

Suitability trial_in_engine(const Target *target, Executor *executor, Trial *trial, bool on_terms,
                            size_t limit) {
  g_autoptr(Terms) terms = on_terms ? terms_new() : NULL;
  g_autoptr(Model) model = on_terms ? model_new(terms) : NULL;
  g_autoptr(Machine) machine = machine_new(target->arch, terms);
  Run run = {.target = target, .executor = executor, .machine = machine, .model = model};
  load_trial(&run, trial);
  return run_trial(&run, trial, limit);
}

void trials_on_processor(const Target *target, Trial *trials, size_t count) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  g_autofree char *folder = g_path_get_dirname(__FILE__);
  g_autofree char *source = g_build_filename(folder, "fixtures", "oracle.c", NULL);
  g_autofree char *trap = g_strdup_printf("%#x", target->trap);
  const char *oracle = scratch_path(scratch, "oracle"), *file = scratch_path(scratch, "trials");
  const char *compile[] = {target->compiler, "-O2", "-static", source, "-o", oracle, NULL};
  const char *run[] = {target->emulator, "-cpu", target->model, oracle, file, trap, NULL};
  if (!file_write(file, (const char *)trials, count * sizeof *trials, &error) ||
      !tool_run(compile, target->compiler, NULL, &error) ||
      !tool_run(run + (target->emulator ? 0 : 3), "qemu-user", NULL, &error))
    fail_msg("%s", error->message);
  g_autoptr(GBytes) outcomes = file_map(file, NULL);
  memcpy(trials, g_bytes_get_data(outcomes, NULL), count * sizeof *trials);
}

static char *differs(const char *name, unsigned index, uint64_t ours, uint64_t theirs) {
  return ours == theirs ? NULL
                        : g_strdup_printf("%s %u is %#" PRIx64 ", not %#" PRIx64, name, index, ours, theirs);
}

char *trial_difference(const Target *target, const Trial *ours, const Trial *theirs, uint64_t flag_mask) {
  char *difference = differs("pc, after signal", theirs->signal, ours->pc, theirs->pc);
  if (!difference) difference = differs("division trap", 0, ours->signal == SIGFPE, theirs->signal == SIGFPE);
  if (ours->signal) return difference;
  for (unsigned i = 0; !difference && i < target->general_count; i++)
    difference = differs("register", i, ours->general[i], theirs->general[i]);
  for (unsigned i = 0; !difference && i < 64; i++)
    difference = differs("vector word", i, ours->vectors[i], theirs->vectors[i]);
  if (!difference) difference = differs("flags", 0, ours->flags & flag_mask, theirs->flags & flag_mask);
  return difference ? difference : differs("memory hash", 0, ours->memory, theirs->memory);
}

char *trial_text(const Target *target, const Trial *trial) {
  GString *text = g_string_new(NULL);
  for (size_t offset = 0, length; offset < trial->code_size; offset += length) {
    g_autofree char *line = lift_disassemble(target->arch, CODE_START + target->is_thumb + offset,
                                             trial->code + offset, trial->code_size - offset, &length);
    g_string_append_printf(text, "%s; ", line);
  }
  return g_string_free(text, false);
}
