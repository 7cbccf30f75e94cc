/* Tells the C library's functions by their answers, where a program has no names for them. */
#include "analysis/explore/models/models_private.h"
#include <string.h>

enum { TRIAL_INSTRUCTIONS = 20000, SLOT_BYTES = 64, MOST_OPERANDS = 4, MOST_TRIALS = 4 };

static const char STANDARD_INPUT[] = "12 ab\n";

/* What must come back: that int, an int of that sign, the first operand plus that many bytes, or that in the
 * second of two 32-bit registers. */
typedef enum { GIVES_NOTHING, GIVES_NUMBER, GIVES_SIGN, GIVES_PLACE, GIVES_HIGH_WORD } Expectation;

/* An operand is "#" and a number, "@" and the second word of a command, "%" for a table of the long option
 * "x", or a text, in which "|" stands for NUL. Those left out are null. */
typedef struct {
  const char *operands[MOST_OPERANDS];
  Expectation expectation;
  int32_t value;
} Trial;

#define NUMBER(value, ...)                                                                                   \
  { {__VA_ARGS__}, GIVES_NUMBER, value }
#define SIGN(value, ...)                                                                                     \
  { {__VA_ARGS__}, GIVES_SIGN, value }
#define HIGH(value, ...)                                                                                     \
  { {__VA_ARGS__}, GIVES_HIGH_WORD, value }
#define PLACE(value, ...)                                                                                    \
  { {__VA_ARGS__}, GIVES_PLACE, value }

static const struct {
  const char *name;
  Trial trials[MOST_TRIALS];
} PORTRAITS[] = {
    {"strlen", {NUMBER(7, "a b-1=c", "#2"), NUMBER(0, "", "#2"), NUMBER(12, "hello,\tworld", "#2")}},
    {"strnlen", {NUMBER(3, "hello", "#3"), NUMBER(2, "hi", "#9")}},
    {"strcmp", {SIGN(-1, "abc", "abd", "#1"), SIGN(0, "abc", "abc"), SIGN(1, "b", "B"), SIGN(1, "ab", "a")}},
    {"strncmp",
     {SIGN(-1, "abc", "abd", "#3"), SIGN(0, "abc", "abd", "#2"), SIGN(1, "b", "B", "#1"),
      SIGN(0, "a|x", "a|y", "#3")}},
    {"memcmp", {SIGN(-1, "a|x", "a|y", "#3"), SIGN(0, "abc", "abd", "#2"), SIGN(1, "b", "B", "#1")}},
    {"strcasecmp", {SIGN(-1, "abc", "ABD", "#1"), SIGN(0, "aB", "Ab"), SIGN(1, "B", "a")}},
    {"strncasecmp", {SIGN(-1, "abc", "ABD", "#3"), SIGN(0, "abc", "ABD", "#2"), SIGN(1, "B", "a", "#1")}},
    {"strchr", {PLACE(1, "abab", "#98"), NUMBER(0, "a|z", "#122", "#3")}},
    {"strchrnul", {PLACE(1, "abab", "#98"), PLACE(3, "abc", "#122")}},
    {"strrchr", {PLACE(3, "ababa", "#98"), NUMBER(0, "ab", "#122")}},
    {"memchr", {PLACE(2, "a|zz", "#122", "#4"), NUMBER(0, "ab", "#98", "#1")}},
    {"strspn", {NUMBER(3, "aabca", "ba"), NUMBER(0, "xa", "a")}},
    {"strcspn", {NUMBER(2, "xyab", "ba"), NUMBER(3, "xyz", "a")}},
    {"strpbrk", {PLACE(2, "xyab", "ba"), NUMBER(0, "xyz", "a")}},
    {"strstr", {PLACE(2, "abcab", "ca"), NUMBER(0, "abc", "ba"), NUMBER(0, "aBc", "b")}},
    {"strcasestr", {PLACE(2, "abCab", "cA"), NUMBER(0, "abc", "ba")}},
    {"strtoull", {HIGH(0x123, "12300000000", "#0", "#16"), HIGH(-1, "-99999999999999999999", "#0", "#10")}},
    {"strtoll", {HIGH(0x123, "12300000000", "#0", "#16"), HIGH(-1, "-12", "#0", "#10")}},
    {"strtoul",
     {NUMBER(255, "ff", "#0", "#16"), NUMBER(12, " 12x", "#0", "#10"),
      NUMBER(-1, "-99999999999999999999", "#0", "#10")}},
    {"strtol", {NUMBER(255, "ff", "#0", "#16"), NUMBER(-12, " -12x", "#0", "#10")}},
    {"atoi", {NUMBER(-12, " -12x", "#0", "#16"), NUMBER(77, "077")}},
    {"sscanf", {NUMBER(2, "12 ab", "%d %2s", "", ""), NUMBER(0, "x", "%d", ""), NUMBER(-1, "", "%d", "")}},
    {"scanf", {NUMBER(2, "%d %2s", "", ""), NUMBER(0, "x", "")}},
    {"getopt_long", {NUMBER('x', "#2", "@--x", "ab", "%")}},
    {"getopt", {NUMBER('b', "#2", "@-b", "ab"), NUMBER('a', "#2", "@-a", "ab")}},
};

static void put_words(Machine *machine, uint64_t address, const uint64_t *words, size_t count) {
  const unsigned size = machine->arch->word_size;
  for (size_t i = 0; i < count; i++) memory_write(machine->memory, address + i * size, &words[i], size);
}

/* It takes two slots of zeros: for a text, and for a table that points to it. */
static uint64_t put_operand(Machine *machine, uint64_t text, const char *operand) {
  if (!operand || *operand == '#') return operand ? g_ascii_strtoull(operand + 1, NULL, 10) : 0;
  const bool is_table = g_str_equal(operand, "%");
  g_autofree char *bytes = g_strdup(is_table ? "x" : operand + (*operand == '@'));
  const size_t length = strlen(bytes);
  memory_write(machine->memory, text, g_strdelimit(bytes, "|", 0), length);
  if (!is_table && *operand != '@') return text;
  put_words(machine, text + SLOT_BYTES,
            is_table ? (const uint64_t[]){text, 0, 0, 'x'} : (const uint64_t[]){text, text, 0, 0}, 4);
  return text + SLOT_BYTES;
}

static bool passes(const Program *program, Executor *executor, uint64_t function, const Trial *trial) {
  static const uint8_t zeros[MOST_OPERANDS][2 * SLOT_BYTES];
  g_autoptr(Kernel) kernel = kernel_fork(program->kernel);
  g_autoptr(Machine) machine = machine_fork(program->machine);
  g_autoptr(GBytes) input = g_bytes_new_static(STANDARD_INPUT, strlen(STANDARD_INPUT));
  kernel_set_input(kernel, (Content){.bytes = input});
  const uint64_t room = machine->words[machine->arch->stack_pointer] -= sizeof zeros;
  memory_write(machine->memory, room, zeros, sizeof zeros);
  Value arguments[MOST_OPERANDS + 1] = {0};
  for (size_t i = 0; i < MOST_OPERANDS; i++)
    arguments[i] = value_word(put_operand(machine, room + i * sizeof *zeros, trial->operands[i]));
  machine_call(machine, function, arguments, G_N_ELEMENTS(arguments), program_return_address(machine->arch));
  const Outcome outcome = kernel_run(kernel, executor, machine, NULL, TRIAL_INSTRUCTIONS);
  if (outcome.kind != OUTCOME_STOPPED || outcome.stop.kind != STOP_HOOK) return false;
  if (trial->expectation == GIVES_HIGH_WORD)
    return machine->arch->word_size == 4 && (int32_t)machine_argument(machine, 1).word == trial->value;
  const uint64_t result = machine_result(machine).word;
  const int32_t number = (int32_t)result;
  return trial->expectation == GIVES_PLACE  ? result == room + trial->value
         : trial->expectation == GIVES_SIGN ? (number > 0) - (number < 0) == trial->value
                                            : number == trial->value;
}

const char *recognise_function(const Program *program, Executor *executor, uint64_t function) {
  executor_hook(executor, program_return_address(program->machine->arch));
  for (size_t i = 0; i < G_N_ELEMENTS(PORTRAITS); i++) {
    const Trial *trial = PORTRAITS[i].trials, *end = trial + MOST_TRIALS;
    while (trial < end && trial->expectation && passes(program, executor, function, trial)) trial++;
    if (trial == end || !trial->expectation) return PORTRAITS[i].name;
  }
  return NULL;
}
