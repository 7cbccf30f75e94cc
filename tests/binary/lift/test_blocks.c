/* The shape of lifted blocks, their faults, and what no emulator of Linux programs can confirm. */
#include "binary/arch/arm.h"
#include "binary/arch/x86_64.h"
#include "binary/lift/lift.h"
#include "binary/machine/executor.h"
#include "support/unit.h"
#include <string.h>

typedef struct {
  const char *bytes;
  size_t size;
} Code;

#define CODE(text) ((Code){text, sizeof(text) - 1})

static const Block *lift_in(Arena *arena, const Arch *arch, uint64_t address, Code code,
                            const uint64_t *registers) {
  uint8_t window[LIFT_WINDOW] = {0};
  memcpy(window, code.bytes, code.size);
  return lift_block(&(LiftRequest){arch, address, window, code.size, code.size, registers}, arena);
}

static const Block *lift(Arena *arena, const Arch *arch, uint64_t address, Code code) {
  uint64_t registers[REGISTER_SLOTS];
  arch->reset(registers);
  return lift_in(arena, arch, address, code, registers);
}

static unsigned count_steps(const Block *block, unsigned least_code, unsigned most_code) {
  unsigned count = 0;
  for (unsigned i = 0; i < block->step_count; i++)
    count += block->steps[i].code >= least_code && block->steps[i].code <= most_code;
  return count;
}

static const Step *find_step(const Block *block, unsigned code) {
  for (unsigned i = 0; i < block->step_count; i++)
    if (block->steps[i].code == code) return &block->steps[i];
  fail_msg("no step has code %u", code);
  return NULL;
}

TEST(a_condition_after_a_comparison_is_one_step) {
  g_autoptr(Arena) arena = arena_new();
  const Block *blocks[] = {
      lift(arena, &arch_x86_64, 0, CODE("\x39\xf7\x7f\x10")),                  /* cmp edi, esi; jg */
      lift(arena, &arch_aarch64, 0, CODE("\x1f\x00\x01\x6b\x8c\x00\x00\x54")), /* cmp w0, w1; b.gt */
      lift(arena, &arch_cortex_m_soft, 1, CODE("\x88\x42\x10\xdc"))};          /* cmp r0, r1; bgt */
  for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
    assert_int_equal(count_steps(blocks[i], OP_NOT, OP_ITE), 1);
    assert_int_equal(count_steps(blocks[i], OP_SLT, OP_SLE), 1);
  }
}

TEST(signed_division_is_as_narrow_as_its_source) {
  g_autoptr(Arena) arena = arena_new();
  const Block *narrow = lift(arena, &arch_x86_64, 0, CODE("\x99\xf7\xfe"));       /* cdq; idiv esi */
  const Block *wide = lift(arena, &arch_x86_64, 0, CODE("\x48\x99\x48\xf7\xfe")); /* cqo; idiv rsi */
  assert_int_equal(find_step(narrow, OP_SDIV)->from, 32);
  assert_int_equal(find_step(wide, OP_SDIV)->from, 64);
  assert_int_equal(count_steps(narrow, STEP_FAULT, STEP_FAULT), 2);
}

TEST(a_load_stays_when_its_value_is_dead) {
  g_autoptr(Arena) arena = arena_new();
  const Block *block =
      lift(arena, &arch_x86_64, 0, CODE("\x8b\x07\x31\xc0")); /* mov eax, [rdi]; xor eax, eax */
  assert_int_equal(count_steps(block, STEP_LOAD, STEP_LOAD), 1);
}

TEST(only_live_flags_become_context) {
  g_autoptr(Arena) arena = arena_new();
  assert_int_equal(lift(arena, &arch_x86_64, 0, CODE("\xff\xc0\x39\xf8"))->context_count, 0); /* inc; cmp */
  const Block *block = lift(arena, &arch_x86_64, 0, CODE("\x74\x10"));                        /* je */
  assert_int_equal(block->context_count, 1);
  assert_int_equal(block->context_slots[0], X86_SLOT(CC_OP));
}

TEST(a_conditional_arm_instruction_makes_no_path) {
  g_autoptr(Arena) arena = arena_new();
  const Block *block = lift(arena, &arch_arm_soft, 0,
                            CODE("\x00\x00\x50\xe3\x06\x00\x90\x18")); /* cmp r0, #0; ldmne r0, {r1, r2} */
  assert_int_equal(block->instruction_count, 2);
  assert_int_equal(count_steps(block, STEP_EXIT, STEP_EXIT), 1);
}

TEST(calls_and_returns_are_told_from_jumps) {
  const struct {
    const Arch *arch;
    uint64_t address;
    Code code;
    Jump jump;
  } rows[] = {
      {&arch_x86_64, 0, CODE("\xeb\xfe"), JUMP_PLAIN},
      {&arch_x86_64, 0, CODE("\xff\xe0"), JUMP_PLAIN},
      {&arch_x86_64, 0, CODE("\xff\xd0"), JUMP_CALL},
      {&arch_x86_64, 0, CODE("\xc3"), JUMP_RETURN},
      {&arch_aarch64, 0, CODE("\x00\x00\x00\x14"), JUMP_PLAIN}, /* b */
      {&arch_aarch64, 0, CODE("\x20\x02\x1f\xd6"), JUMP_PLAIN}, /* br x17 */
      {&arch_aarch64, 0, CODE("\x04\x00\x00\x94"), JUMP_CALL},  /* bl */
      {&arch_aarch64, 0, CODE("\x00\x00\x3f\xd6"), JUMP_CALL},  /* blr x0 */
      {&arch_aarch64, 0, CODE("\xc0\x03\x5f\xd6"), JUMP_RETURN},
      {&arch_arm_soft, 0, CODE("\xfe\xff\xff\xea"), JUMP_PLAIN},  /* b */
      {&arch_arm_soft, 0, CODE("\x13\xff\x2f\xe1"), JUMP_PLAIN},  /* bx r3 */
      {&arch_arm_soft, 0, CODE("\x04\x00\x00\xeb"), JUMP_CALL},   /* bl */
      {&arch_arm_soft, 0, CODE("\x33\xff\x2f\xe1"), JUMP_CALL},   /* blx r3 */
      {&arch_arm_soft, 0, CODE("\x1e\xff\x2f\xe1"), JUMP_RETURN}, /* bx lr */
      {&arch_arm_soft, 0, CODE("\x10\x80\xbd\xe8"), JUMP_RETURN}, /* pop {r4, pc} */
      {&arch_arm_soft, 0, CODE("\x04\xf0\x9d\xe4"), JUMP_RETURN}, /* ldr pc, [sp], #4 */
      {&arch_arm_hard, 1, CODE("\xfe\xe7"), JUMP_PLAIN},          /* b */
      {&arch_arm_hard, 1, CODE("\x00\xf0\x08\xb8"), JUMP_PLAIN},  /* b.w */
      {&arch_arm_hard, 1, CODE("\x18\x47"), JUMP_PLAIN},          /* bx r3 */
      {&arch_arm_hard, 1, CODE("\x00\xf0\x08\xf8"), JUMP_CALL},   /* bl */
      {&arch_arm_hard, 1, CODE("\x98\x47"), JUMP_CALL},           /* blx r3 */
      {&arch_arm_hard, 1, CODE("\x70\x47"), JUMP_RETURN},         /* bx lr */
      {&arch_arm_soft, 0, CODE("\x0e\xf0\xa0\xe1"), JUMP_RETURN}, /* mov pc, lr */
      {&arch_arm_hard, 1, CODE("\xf7\x46"), JUMP_RETURN},         /* mov pc, lr */
      {&arch_arm_hard, 1, CODE("\x10\xbd"), JUMP_RETURN},         /* pop {r4, pc} */
      {&arch_arm_hard, 1, CODE("\xbd\xe8\x10\x81"), JUMP_RETURN}, /* pop.w {r4, r8, pc} */
      {&arch_arm_hard, 1, CODE("\x5d\xf8\x04\xfb"), JUMP_RETURN}, /* ldr pc, [sp], #4 */
  };
  g_autoptr(Arena) arena = arena_new();
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    const Jump jump = find_step(lift(arena, rows[i].arch, rows[i].address, rows[i].code), STEP_EXIT)->detail;
    if (jump != rows[i].jump) fail_msg("row %zu is a jump of kind %d", i, jump);
  }
}

TEST(faults_are_told_apart) {
  const struct {
    const Arch *arch;
    uint64_t address;
    Code code;
    Fault fault;
  } rows[] = {
      {&arch_x86_64, 0, CODE("\x0f\x0b"), FAULT_ILLEGAL},
      {&arch_x86_64, 0, CODE("\xf4"), FAULT_ILLEGAL},
      {&arch_x86_64, 0, CODE("\xcc"), FAULT_BREAKPOINT},
      {&arch_x86_64, 0, CODE("\xb8\x01\x00"), FAULT_FETCH},
      {&arch_x86_64, 0, CODE("\x62\xe1\xfe\x28\x6f\x06"), FAULT_UNSUPPORTED}, /* AVX-512 */
      {&arch_x86_64, 0, CODE("\xd9\xfe"), FAULT_UNSUPPORTED},                 /* fsin */
      {&arch_aarch64, 0, CODE("\x00\x00\x00\x00"), FAULT_ILLEGAL},
      {&arch_aarch64, 0, CODE("\x00\x7d\x20\xd4"), FAULT_BREAKPOINT},
      {&arch_arm_soft, 0, CODE("\xf0\x00\xf0\xe7"), FAULT_ILLEGAL},
      {&arch_cortex_m_soft, 1, CODE("\xab\xbe"), FAULT_BREAKPOINT},
      {&arch_cortex_m_soft, 1, CODE("\xff\xde"), FAULT_ILLEGAL},
      {&arch_cortex_m_soft, 1, CODE("\x00\xdf"), FAULT_UNSUPPORTED}, /* svc */
      {&arch_cortex_m_soft, 1, CODE("\x00\xf0"), FAULT_FETCH},
      {&arch_cortex_m_soft, 0, CODE("\x00\x00\xa0\xe1"), FAULT_ILLEGAL}, /* it has no ARM state */
  };
  g_autoptr(Arena) arena = arena_new();
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
    assert_int_equal(find_step(lift(arena, rows[i].arch, rows[i].address, rows[i].code), STEP_FAULT)->detail,
                     rows[i].fault);
}

TEST(only_the_baseline_profile_faults_on_an_unaligned_word) {
  g_autoptr(Arena) arena = arena_new();
  const Code load = CODE("\x00\x68"); /* ldr r0, [r0] */
  assert_int_equal(find_step(lift(arena, &arch_cortex_m0, 1, load), STEP_FAULT)->detail, FAULT_ALIGNMENT);
  assert_int_equal(count_steps(lift(arena, &arch_cortex_m_soft, 1, load), STEP_FAULT, STEP_FAULT), 0);
}

TEST(what_cannot_be_lifted_starts_a_block_of_its_own) {
  g_autoptr(Arena) arena = arena_new();
  const Block *block = lift(arena, &arch_x86_64, 0, CODE("\x31\xc0\xd9\xfe"));
  assert_int_equal(block->size, 2);
  assert_int_equal(count_steps(block, STEP_FAULT, STEP_FAULT), 0);
}

TEST(unmodelled_float_modes_are_refused_in_their_context_only) {
  g_autoptr(Arena) arena = arena_new();
  uint64_t registers[REGISTER_SLOTS];
  arch_x86_64.reset(registers);
  registers[X86_SLOT(SSEROUND)] = 0x8000 << X86_CONTROL_SHIFT; /* flush to zero */
  const Block *block = lift_in(arena, &arch_x86_64, 0, CODE("\xf2\x0f\x58\xc1"), registers);
  assert_int_equal(find_step(block, STEP_FAULT)->detail, FAULT_UNSUPPORTED);
  assert_int_equal(block->context_count, 1);
}

TEST(random_bytes_always_give_a_block) {
  const Arch *const arches[] = {&arch_x86_64, &arch_aarch64, &arch_arm_hard, &arch_cortex_m_hard};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (unsigned round = 0; round < 100000; round++) {
    g_autoptr(Arena) arena = arena_new();
    const Arch *arch = arches[round % G_N_ELEMENTS(arches)];
    char bytes[24];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)g_rand_int(random);
    const Block *block = lift(arena, arch, 0x1000 + arch->microcontroller, (Code){bytes, sizeof bytes});
    assert_int_equal(block->steps[block->step_count - 1].code, STEP_EXIT);
  }
}

/* Runs Thumb code at address 0 up to its breakpoint, with r0 as given. */
static Machine *run_firmware(Code code, uint64_t r0) {
  Machine *machine = machine_new(&arch_cortex_m_hard, NULL);
  Executor *executor = executor_new(machine->arch);
  memory_map(machine->memory, &(Mapping){.end = PAGE_BYTES, .permissions = MAY_READ | MAY_EXECUTE});
  memory_write(machine->memory, 0, code.bytes, code.size);
  machine->pc = 1;
  machine->words[ARM_SLOT(R0)] = r0;
  while (code.bytes[machine->pc] != '\xbe')
    assert_int_equal(executor_step(executor, machine, NULL, 1).kind, STOP_JUMPED);
  executor_free(executor);
  return machine;
}

TEST(thumb_code_runs_at_address_zero) {
  /* ldr r1, [pc, #4]; adr r2, 8; mov r3, pc; bkpt; .word */
  g_autoptr(Machine) machine = run_firmware(CODE("\x01\x49\x01\xa2\x7b\x46\x00\xbe\x78\x56\x34\x12"), 0);
  assert_int_equal(machine->words[ARM_SLOT(R1)], 0x12345678);
  assert_int_equal(machine->words[ARM_SLOT(R2)], 8);
  assert_int_equal(machine->words[ARM_SLOT(R3)], 8);
}

TEST(interrupt_masks_hold_their_values) {
  /* cpsid i; mrs r1, primask; wfi; cpsie i; mrs r2, primask; msr basepri, r0; adds r0, #16; msr basepri_max,
   * r0; mrs r3, basepri; bkpt */
  g_autoptr(Machine) machine =
      run_firmware(CODE("\x72\xb6\xef\xf3\x10\x81\x30\xbf\x62\xb6\xef\xf3\x10\x82\x80\xf3\x11\x88"
                        "\x10\x30\x80\xf3\x12\x88\xef\xf3\x11\x83\x00\xbe"),
                   0x140);
  assert_int_equal(machine->words[ARM_SLOT(R1)], 1);
  assert_int_equal(machine->words[ARM_SLOT(R2)], 0);
  assert_int_equal(machine->words[ARM_SLOT(R3)], 0x40);
}

TEST(the_status_register_is_written_and_read) {
  /* msr apsr_nzcvqg, r0; mrs r1, apsr; bkpt */
  g_autoptr(Machine) machine = run_firmware(CODE("\x80\xf3\x00\x8c\xef\xf3\x00\x81\x00\xbe"), 0xa9f5ffff);
  assert_int_equal(machine->words[ARM_SLOT(R1)], 0xa8050000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_condition_after_a_comparison_is_one_step),
      cmocka_unit_test(signed_division_is_as_narrow_as_its_source),
      cmocka_unit_test(a_load_stays_when_its_value_is_dead),
      cmocka_unit_test(only_live_flags_become_context),
      cmocka_unit_test(a_conditional_arm_instruction_makes_no_path),
      cmocka_unit_test(calls_and_returns_are_told_from_jumps),
      cmocka_unit_test(faults_are_told_apart),
      cmocka_unit_test(only_the_baseline_profile_faults_on_an_unaligned_word),
      cmocka_unit_test(what_cannot_be_lifted_starts_a_block_of_its_own),
      cmocka_unit_test(unmodelled_float_modes_are_refused_in_their_context_only),
      cmocka_unit_test(random_bytes_always_give_a_block),
      cmocka_unit_test(thumb_code_runs_at_address_zero),
      cmocka_unit_test(interrupt_masks_hold_their_values),
      cmocka_unit_test(the_status_register_is_written_and_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
