/* Random prototypes, compiled for each target: the callee must find its arguments where the layout puts them.
 */
#include "base/file.h"
#include "base/tool.h"
#include "binary/image/image.h"
#include "binary/machine/executor.h"
#include "support/unit.h"
#include <string.h>

enum { FUNCTIONS = 150, MOST_PARAMETERS = 12, MOST_MEMBERS = 5, VALUE_BYTES = 64 };
enum { STACK_TOP = 0x70010000, COPIES = 0x70020000, RETURN_ADDRESS = 0x70030000 };

typedef struct {
  Shape result, parameters[MOST_PARAMETERS];
  size_t count;
} Prototype;

typedef struct {
  const Arch *arch;
  GRand *random;
  Arena *arena;
  GString *source;
  Image *image;
  Machine *machine;
} Bench;

static const struct {
  const char *name;
  unsigned size;
  bool is_float;
} basic_types[] = {{"unsigned char", 1, false},      {"unsigned short", 2, false}, {"unsigned", 4, false},
                   {"unsigned long long", 8, false}, {"float", 4, true},           {"double", 8, true}};

static unsigned below(const Bench *bench, unsigned count) {
  return g_rand_int_range(bench->random, 0, count);
}

/* Declares the type tFUNCTION_POSITION. */
static Shape random_type(const Bench *bench, unsigned function, unsigned position) {
  const bool is_aggregate = !below(bench, 3), is_union = is_aggregate && !below(bench, 5),
             is_uniform = below(bench, 2);
  Scalar *scalars = ARENA_NEW(bench->arena, Scalar, MOST_MEMBERS);
  Shape shape = {.is_aggregate = is_aggregate,
                 .scalars = scalars,
                 .scalar_count = is_aggregate ? 1 + below(bench, MOST_MEMBERS) : 1};
  g_string_append(bench->source, is_union       ? "typedef union {"
                                 : is_aggregate ? "typedef struct {"
                                                : "typedef ");
  unsigned kind = below(bench, G_N_ELEMENTS(basic_types));
  for (unsigned i = 0; i < shape.scalar_count; i++) {
    if (!is_uniform) kind = below(bench, G_N_ELEMENTS(basic_types));
    const unsigned size = basic_types[kind].size;
    scalars[i] = (Scalar){.offset = is_union ? 0 : (shape.size + size - 1) / size * size,
                          .size = size,
                          .is_float = basic_types[kind].is_float};
    shape.size = MAX(shape.size, scalars[i].offset + size);
    shape.alignment = MAX(shape.alignment, size);
    g_string_append(bench->source, basic_types[kind].name);
    if (is_aggregate) g_string_append_printf(bench->source, " m%u;", i);
  }
  shape.size = (shape.size + shape.alignment - 1) & -(uint64_t)shape.alignment;
  g_string_append_printf(bench->source, "%s t%u_%u;\n", is_aggregate ? "}" : "", function, position);
  return shape;
}

/* The function copies its parameters to the rows of `values`, and returns the last row. */
static Prototype random_function(const Bench *bench, unsigned number) {
  Prototype prototype = {.result = random_type(bench, number, MOST_PARAMETERS),
                         .count = 1 + below(bench, MOST_PARAMETERS)};
  for (unsigned i = 0; i < prototype.count; i++) prototype.parameters[i] = random_type(bench, number, i);
  g_string_append_printf(bench->source, "t%u_%u f%u(", number, MOST_PARAMETERS, number);
  for (unsigned i = 0; i < prototype.count; i++)
    g_string_append_printf(bench->source, "%st%u_%u p%u", i ? ", " : "", number, i, i);
  g_string_append(bench->source, ") {\n");
  for (unsigned i = 0; i < prototype.count; i++)
    g_string_append_printf(bench->source, "*(t%u_%u *)values[%u] = p%u;\n", number, i, i, i);
  g_string_append_printf(bench->source, "return *(t%u_%u *)values[%u];\n}\n", number, MOST_PARAMETERS,
                         MOST_PARAMETERS);
  return prototype;
}

static Image *compile(const char *compiler, const char *source) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Scratch) scratch = scratch_new(NULL);
  const char *input = scratch_path(scratch, "calls.c"), *output = scratch_path(scratch, "calls");
  const char *command[] = {compiler, "-O1", "-static", "-nostdlib", "-Wl,-e,f0",
                           input,    "-lc", "-o",      output,      NULL};
  if (!file_write(input, source, -1, &error) || !tool_run(command, compiler, NULL, &error))
    fail_msg("%s", error->message);
  return image_open(output, NULL);
}

static Machine *load(const Bench *bench) {
  const Image *image = bench->image;
  Machine *machine = machine_new(bench->arch, NULL);
  memory_map(machine->memory, &(Mapping){.start = image->start,
                                         .end = image->end,
                                         .permissions = MAY_READ | MAY_WRITE | MAY_EXECUTE});
  memory_map(
      machine->memory,
      &(Mapping){.start = STACK_TOP - 0x10000, .end = RETURN_ADDRESS, .permissions = MAY_READ | MAY_WRITE});
  for (size_t i = 0; i < image->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
    memory_write(machine->memory, segment->p_vaddr,
                 (const char *)g_bytes_get_data(image->bytes, NULL) + segment->p_offset, segment->p_filesz);
  }
  return machine;
}

static void place(Machine *machine, const Passing *passing, const void *bytes) {
  for (const Piece *piece = passing->pieces; piece < passing->pieces + passing->piece_count; piece++) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + piece->offset, piece->size);
    if (piece->slot != NO_SLOT)
      machine->words[piece->slot] = word;
    else
      memory_write(machine->memory, machine->words[machine->arch->stack_pointer] + piece->stack_offset, &word,
                   piece->extended_size);
  }
}

static void assert_same_value(const Shape *shape, const uint8_t *a, const uint8_t *b) {
  for (const Scalar *scalar = shape->scalars; scalar < shape->scalars + shape->scalar_count; scalar++)
    assert_memory_equal(a + scalar->offset, b + scalar->offset, scalar->size);
}

static void run_function(const Bench *bench, unsigned number) {
  Machine *machine = bench->machine;
  const Arch *arch = bench->arch;
  g_autofree char *name = g_strdup_printf("f%u", number);
  machine->pc = image_find(bench->image, name, NULL)->value;
  if (arch->link == NO_SLOT)
    memory_store(machine->memory, machine->words[arch->stack_pointer], arch->word_size,
                 value_word(RETURN_ADDRESS));
  else
    machine->words[arch->link] = RETURN_ADDRESS;
  Executor *executor = executor_new(arch);
  executor_hook(executor, RETURN_ADDRESS);
  assert_int_equal(executor_run(executor, machine, NULL, 10000).kind, STOP_HOOK);
  executor_free(executor);
}

static void check_function(const Bench *bench, unsigned number, const Prototype *prototype) {
  Machine *machine = bench->machine;
  CallLayout layout;
  assert_true(bench->arch->lay_out_call(bench->arch, &prototype->result, prototype->parameters,
                                        prototype->count, false, bench->arena, &layout));
  uint8_t sent[MOST_PARAMETERS + 1][VALUE_BYTES], seen[MOST_PARAMETERS + 1][VALUE_BYTES];
  for (size_t i = 0; i < sizeof sent; i++) sent[i / VALUE_BYTES][i % VALUE_BYTES] = below(bench, 256);
  const uint64_t values = image_find(bench->image, "values", NULL)->value, buffer = COPIES + sizeof sent;
  memory_write(machine->memory, COPIES, sent, sizeof sent);
  memory_write(machine->memory, values + sizeof sent - VALUE_BYTES, sent[MOST_PARAMETERS], VALUE_BYTES);

  machine->words[bench->arch->stack_pointer] = STACK_TOP - (bench->arch->link == NO_SLOT ? 8 : 0);
  if (layout.result.by_address) place(machine, &layout.result, &buffer);
  for (size_t i = 0; i < prototype->count; i++)
    place(machine, &layout.arguments[i],
          layout.arguments[i].by_address ? (void *)&(uint64_t){COPIES + i * VALUE_BYTES} : sent[i]);
  run_function(bench, number);

  memory_read(machine->memory, values, seen, sizeof seen);
  for (size_t i = 0; i < prototype->count; i++)
    assert_same_value(&prototype->parameters[i], sent[i], seen[i]);
  memory_read(machine->memory, buffer, seen[0], VALUE_BYTES);
  for (const Piece *piece = layout.result.pieces;
       !layout.result.by_address && piece < layout.result.pieces + layout.result.piece_count; piece++)
    memcpy(seen[0] + piece->offset, &machine->words[piece->slot], piece->size);
  assert_same_value(&prototype->result, sent[MOST_PARAMETERS], seen[0]);
}

static void check_convention(const Arch *arch, const char *compiler) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(GString) source = g_string_new(NULL);
  g_string_printf(source, "_Alignas(16) char values[%d][%d];\n", MOST_PARAMETERS + 1, VALUE_BYTES);
  Bench bench = {.arch = arch, .random = random, .arena = arena, .source = source};
  Prototype *prototypes = ARENA_NEW(arena, Prototype, FUNCTIONS);
  for (unsigned i = 0; i < FUNCTIONS; i++) prototypes[i] = random_function(&bench, i);
  g_autoptr(Image) image = bench.image = compile(compiler, source->str);
  assert_non_null(image);
  g_autoptr(Machine) machine = load(&bench);
  bench.machine = machine;
  for (unsigned i = 0; i < FUNCTIONS; i++) check_function(&bench, i, &prototypes[i]);
}

TEST(system_v) { check_convention(&arch_x86_64, "gcc"); }
TEST(aarch64) { check_convention(&arch_aarch64, "aarch64-linux-gnu-gcc"); }
TEST(arm_with_hard_floats) { check_convention(&arch_arm_hard, "arm-linux-gnueabihf-gcc"); }
TEST(arm_with_soft_floats) { check_convention(&arch_arm_soft, "arm-linux-gnueabi-gcc"); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(system_v), cmocka_unit_test(aarch64),
                                     cmocka_unit_test(arm_with_hard_floats),
                                     cmocka_unit_test(arm_with_soft_floats)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
