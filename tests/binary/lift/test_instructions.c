/* Random instructions on random operands: the engine against this processor, and against QEMU for ARM.
 * LIFT_TRIALS and LIFT_SEED in the environment ask for a longer or another run. */
#include "base/file.h"
#include "binary/lift/lift.h"
#include "support/unit.h"
#include "trials.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  uint32_t mask, bits;
} Template;

typedef struct {
  const Target *target;
  const Template *templates; /* for ARM: a random instruction has these bits */
  size_t template_count;
  const char *unsuitable; /* a regular expression for instructions that the trials leave out */
} Plan;

typedef struct {
  const Plan *plan;
  GRand *random;
  GBytes *samples[2];
  GRegex *unsuitable;
  Executor *executor;
  bool is_at_edge; /* the present trial's pointers are near the end of the data page, and it may fault */
} Generator;

static unsigned below(Generator *generator, unsigned count) {
  return g_rand_int_range(generator->random, 0, count);
}
static uint64_t random_word(Generator *generator) {
  return (uint64_t)g_rand_int(generator->random) << 32 | g_rand_int(generator->random);
}
#define PICK(generator, choices) (choices)[below(generator, G_N_ELEMENTS(choices))]

static uint64_t random_integer(Generator *generator, unsigned width) {
  const unsigned choice = 8u << below(generator, 4), bits = MIN(width, choice);
  switch (below(generator, 4)) {
  case 0: return (below(generator, 70) - (uint64_t)3) & word_mask(width);
  case 1:
    return (((uint64_t)1 << (bits - 1)) * (below(generator, 4) - (uint64_t)1) + below(generator, 3) - 1) &
           word_mask(width);
  default: return random_word(generator) & word_mask(bits);
  }
}

static uint64_t random_float(Generator *generator, unsigned width) {
  const unsigned fraction_width = width == 64 ? 52 : 23;
  const uint64_t special = word_mask(width - fraction_width - 1), bias = special / 2;
  const uint64_t exponents[] = {0,    1,        special,   special - 1, bias - 1,
                                bias, bias + 1, bias + 31, bias + 63,   bias + below(generator, 66)};
  const uint64_t fractions[] = {
      0, 0, 1, (uint64_t)below(generator, 8) << (fraction_width - 3), UINT64_MAX, random_word(generator)};
  const uint64_t exponent = PICK(generator, exponents),
                 fraction = PICK(generator, fractions) & word_mask(fraction_width);
  return (uint64_t)below(generator, 2) << (width - 1) | exponent << fraction_width | fraction;
}

static uint64_t random_lanes(Generator *generator, unsigned style) {
  static const uint8_t widths[] = {8, 16, 32, 64, 32, 64, 32, 64};
  uint64_t word = 0;
  for (unsigned low = 0; low < 64; low += widths[style])
    word |= (style < 4 ? random_integer : random_float)(generator, widths[style]) << low;
  return word;
}

static uint64_t random_pointer(Generator *generator) {
  if (generator->is_at_edge)
    return DATA_PAGE + TRIAL_PAGE -
           (1u << below(generator, 6)) * (1 + below(generator, 2) * below(generator, 3));
  return DATA_PAGE + 1024 + (below(generator, 2048) & -(1u << below(generator, 9)));
}

static void randomise_state(Generator *generator, Trial *trial) {
  const Target *target = generator->plan->target;
  const unsigned width = 8 * target->arch->word_size, style = below(generator, 8),
                 pointers = generator->is_at_edge ? 4 : below(generator, 5);
  for (unsigned i = 0; i < target->general_count; i++)
    trial->general[i] =
        below(generator, 4) < pointers ? random_pointer(generator) : random_integer(generator, width);
  trial->general[target->arch->stack_pointer - target->first_general] =
      DATA_PAGE + 1024 + 32 * below(generator, 32);
  for (unsigned i = 0; i < 8 * target->arch->word_size; i++)
    trial->vectors[i] = random_lanes(generator, style);
  const bool is_x86 = target == &target_x86_64;
  trial->flags = g_rand_int(generator->random) & (is_x86 ? 0x8d5 : 0xf0000000);
  trial->float_controls = is_x86 ? 0x1f80 : 0;
  if (!below(generator, 3))
    trial->float_controls |= is_x86 ? below(generator, 4) << 13 : below(generator, 16) << 22;
  trial->memory = random_word(generator);
  trial->pc = CODE_START + target->is_thumb;
}

static void random_x86(Generator *generator, uint8_t *bytes) {
  static const uint8_t prefixes[] = {0x66, 0x66, 0x66, 0xf2, 0xf3};
  const unsigned kind = below(generator, 8);
  if (kind >= 5) {
    *bytes++ = 0xc4;
    *bytes++ = below(generator, 8) << 5 | (1 + below(generator, 3));
    *bytes |= below(generator, 3) ? 0 : 0x78;
    if (below(generator, 2)) *bytes = (*bytes & ~3) | 1;
    bytes++;
  } else {
    if (below(generator, 4) <= kind / 2 + kind / 3) *bytes++ = PICK(generator, prefixes);
    if (below(generator, 2)) *bytes++ = 0x40 + below(generator, 16);
    if (kind >= 2) *bytes++ = 0x0f;
    if (kind == 4) *bytes++ = below(generator, 2) ? 0x38 : 0x3a;
    if (kind == 4) *bytes &= 0x7f;
  }
  bytes[1] = generator->is_at_edge ? bytes[1] & 0x3b
             : below(generator, 3) ? bytes[1] | 0xc0
                                   : bytes[1] & 0x7f;
}

static void random_instruction(Generator *generator, uint8_t bytes[32]) {
  const Plan *plan = generator->plan;
  for (unsigned i = 0; i < 32; i++) bytes[i] = g_rand_int(generator->random);
  if (!below(generator, 4)) {
    size_t size;
    const uint8_t *library = g_bytes_get_data(PICK(generator, generator->samples), &size);
    const unsigned alignment = plan->target == &target_x86_64 ? 1 : plan->target->is_thumb ? 2 : 4;
    memcpy(bytes, library + below(generator, size - 32) / alignment * alignment, 32);
  } else if (plan->template_count) {
    const Template template = plan->templates[below(generator, plan->template_count)];
    uint32_t word = (g_rand_int(generator->random) & ~template.mask) | template.bits;
    if (plan->target->is_thumb) word = word << 16 | word >> 16;
    memcpy(bytes, &word, 4);
  } else {
    random_x86(generator, bytes);
  }
}

/* Those that x86's manual leaves undefined, at least for some operands. */
static uint64_t undefined_flags(const char *text) {
  static const struct {
    const char *instructions;
    uint64_t flags;
  } rows[] = {{"and or xor test", 0x10},
              {"shl sal shr sar shld shrd", 0x811},
              {"rol ror rcl rcr", 0x800},
              {"mul imul", 0xd4},
              {"div idiv", 0x8d5},
              {"bsf bsr", 0x895},
              {"bt bts btr btc tzcnt lzcnt", 0x894},
              {"andn blsi blsr blsmsk bzhi", 0x14},
              {"bextr", 0x94}};
  g_auto(GStrv) words = g_strsplit(text, " ", 3);
  for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
    g_auto(GStrv) names = g_strsplit(rows[i].instructions, " ", 0);
    if (g_strv_contains((const char *const *)names, words[g_str_has_prefix(text, "lock ")]))
      return rows[i].flags;
  }
  return 0;
}

/* Adds an instruction with which the trial can still be compared, and returns the flags left undefined. */
static uint64_t extend(Generator *generator, Trial *trial) {
  const Target *target = generator->plan->target;
  for (unsigned attempt = 0; attempt < 200; attempt++) {
    uint8_t bytes[32];
    size_t length;
    random_instruction(generator, bytes);
    g_autofree char *text = lift_disassemble(target->arch, trial->pc, bytes, sizeof bytes, &length);
    if (*text == '.' || g_regex_match(generator->unsuitable, text, 0, NULL)) continue;
    Trial longer = *trial;
    memcpy(longer.code + longer.code_size, bytes, length);
    longer.code_size += length;
    Trial outcome = longer;
    const Suitability suitability = trial_in_engine(target, generator->executor, &outcome, false, SIZE_MAX);
    if (suitability != TRIAL_COMPARABLE && !(suitability == TRIAL_FAULTS && generator->is_at_edge)) continue;
    *trial = longer;
    return target == &target_x86_64 ? undefined_flags(text) : 0;
  }
  return 0;
}

/* Returns the flags that must agree. */
static uint64_t generate(Generator *generator, Trial *trial) {
  generator->is_at_edge = !below(generator, 4);
  randomise_state(generator, trial);
  uint64_t undefined = 0;
  for (unsigned count = generator->is_at_edge || below(generator, 2) ? 1 : 3; count && !undefined; count--)
    undefined = extend(generator, trial);
  return generator->plan->target->flag_mask & ~undefined;
}

static unsigned setting(const char *name, unsigned usual) {
  return getenv(name) ? strtoul(getenv(name), NULL, 0) : usual;
}

static GBytes *library(const Target *target, const char *name) {
  g_autofree char *path = g_build_filename(target->libraries, name, NULL);
  GBytes *bytes = file_map(path, NULL);
  assert_non_null(bytes);
  return bytes;
}

/* VEX lets some reserved encodings pass for their valid neighbours. */
static bool is_rejected(const Trial *trial, const Trial *outcome) {
  return outcome->signal == SIGILL && outcome->pc - trial->pc < trial->code_size;
}

static bool agrees(Generator *generator, const Trial *trial, const Trial *expected, uint64_t flag_mask) {
  const Target *target = generator->plan->target;
  const bool on_terms = !below(generator, 3);
  Trial ours = *trial;
  const Suitability suitability =
      trial_in_engine(target, generator->executor, &ours, on_terms, below(generator, 3) ? SIZE_MAX : 1);
  g_autofree char *difference = suitability <= TRIAL_FAULTS
                                    ? trial_difference(target, &ours, expected, flag_mask)
                                    : g_strdup("it stops");
  if (!difference) return true;
  g_autofree char *text = trial_text(target, trial);
  print_message("%son %s, %s (%02x%02x%02x%02x, float controls %#x)\n", text, on_terms ? "terms" : "words",
                difference, trial->code[0], trial->code[1], trial->code[2], trial->code[3],
                (unsigned)trial->float_controls);
  return false;
}

/* An executor keeps every block, and here they all have one address. */
static void renew_executor(Generator *generator, size_t trial) {
  if (trial % 32) return;
  executor_free(generator->executor);
  generator->executor = executor_new(generator->plan->target->arch);
}

static void check_plan(const Plan *plan) {
  const Target *target = plan->target;
  g_autoptr(GRand) random = g_rand_new_with_seed(setting("LIFT_SEED", 1));
  g_autoptr(GRegex) unsuitable = g_regex_new(plan->unsuitable, G_REGEX_OPTIMIZE, 0, NULL);
  g_autoptr(GBytes) libc = library(target, "libc.so.6");
  g_autoptr(GBytes) libm = library(target, "libm.so.6");
  Generator generator = {plan, random, {libc, libm}, unsuitable, NULL, false};

  const size_t count = setting("LIFT_TRIALS", 8000);
  g_autofree Trial *trials = g_new0(Trial, count);
  g_autofree uint64_t *flag_masks = g_new(uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    renew_executor(&generator, i);
    flag_masks[i] = generate(&generator, &trials[i]);
  }
  g_autofree Trial *expected = g_memdup2(trials, count * sizeof *trials);
  trials_on_processor(target, expected, count);
  size_t failures = 0, rejections = 0;
  for (size_t i = 0; i < count; i++) {
    renew_executor(&generator, i);
    if (is_rejected(&trials[i], &expected[i]))
      rejections++;
    else
      failures += !agrees(&generator, &trials[i], &expected[i], flag_masks[i]);
  }
  executor_free(generator.executor);
  assert_int_equal(failures, 0);
  assert_in_range(rejections, 0, count / 10);
}

TEST(x86_64_agrees_with_this_processor) {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    skip();
  check_plan(&(Plan){&target_x86_64,
                     .unsuitable =
                         "\\b[c-gs]s\\b|^(cpuid|xgetbv|f?x(save|rstor)|popf|pushf|v?"
                         "ldmxcsr|xbegin|xtest|f|v?dpp|clflush|enter|sh[lr]d (word|[a-ds][xip]|bp|r\\d+w))"});
}

#define TEMPLATES(table) .templates = (table), .template_count = G_N_ELEMENTS(table)

TEST(aarch64_agrees_with_qemu) {
  static const Template templates[] = {
      {0x1c000000, 0x10000000}, {0x0e000000, 0x0a000000}, {0x1fe00000, 0x1a000000}, {0x1f000000, 0x1a000000},
      {0x3fe0c000, 0x1ac00000}, {0x7fffe000, 0x5ac00000}, {0x3fe00410, 0x3a400000}, {0x0a000000, 0x08000000},
      {0xff000010, 0x54000000}, {0x7c07f000, 0x34000000}, {0x9f200400, 0x0e200400}, {0x9f3e0c00, 0x0e200800},
      {0x9f3e0c00, 0x0e300800}, {0x8e000000, 0x0e000000}, {0xde000000, 0x5e000000}, {0xff200000, 0x1e200000},
      {0xff3c7c00, 0x1e244000}, {0x7f20fc00, 0x1e200000}, {0xff800000, 0x1f000000}, {0xbe000000, 0x0c000000},
  };
  check_plan(&(Plan){&target_aarch64, TEMPLATES(templates),
                     .unsuitable = "^(mrs|msr|stl?x[rp]|dc|ic|hint|sys|fm(in|ax)(nm)?v|ld\\w* [wx]zr)"});
}

/* Among them are forms that the manual calls unpredictable. */
#define UNSUITABLE_ON_ARM "^(mrs|mrc|mcr|stl?r?ex|hint|ldrb?t|v(uzp|zip|trn)\\S* (\\w+), \\3$)|\\[pc:"

TEST(arm_agrees_with_qemu) {
  static const Template templates[] = {
      {0x0c000000, 0x00000000}, {0xfc000000, 0xe0000000}, {0xff0000f0, 0xe0000090}, {0x0c000000, 0x04000000},
      {0xfe000f10, 0xe6000f10}, {0xfe000010, 0xe6000010}, {0xff900090, 0xe1000080}, {0x0e400000, 0x08000000},
      {0x0f000e00, 0x0e000a00}, {0xffb00e50, 0xeeb00a40}, {0xff000e10, 0xfe000a00}, {0x0e000e00, 0x0c000a00},
      {0xfe000000, 0xf2000000}, {0xfe800000, 0xf2000000}, {0xffb00810, 0xf3b00000}, {0xff100000, 0xf4000000},
  };
  check_plan(&(Plan){&target_arm, TEMPLATES(templates), .unsuitable = UNSUITABLE_ON_ARM});
}

TEST(thumb_agrees_with_qemu) {
  static const Template templates[] = {
      {0x00000000, 0x00000000}, {0x80000000, 0x00000000}, {0xfc000000, 0x40000000}, {0xff000000, 0xbf000000},
      {0xfe008000, 0xea000000}, {0xf8008000, 0xf0000000}, {0xff00f000, 0xfa00f000}, {0xff000080, 0xfb000000},
      {0xfe000000, 0xf8000000}, {0xfe000000, 0xe8000000}, {0xef000e00, 0xee000a00}, {0xffb00e50, 0xeeb00a40},
      {0xef000000, 0xef000000}, {0xff100000, 0xf9000000},
  };
  check_plan(&(Plan){&target_thumb, TEMPLATES(templates), .unsuitable = UNSUITABLE_ON_ARM});
}

int main(int count, char **arguments) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(x86_64_agrees_with_this_processor),
      cmocka_unit_test(aarch64_agrees_with_qemu),
      cmocka_unit_test(arm_agrees_with_qemu),
      cmocka_unit_test(thumb_agrees_with_qemu),
  };
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}
