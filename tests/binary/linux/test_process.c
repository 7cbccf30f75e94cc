#include "base/file.h"
#include "base/tool.h"
#include "binary/image/debug.h"
#include "binary/linux/process.h"
#include "support/unit.h"
#include <string.h>

#define COMPONENT " \"$0\"/binary/linux/fixtures/component.c "
#define CORTEX "clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -fshort-enums -O1 -g -c "

typedef struct {
  Scratch *scratch;
  Terms *terms;
} Bench;

static int set_up(void **state) {
  *state = g_memdup2(&(Bench){scratch_new(NULL), terms_new()}, sizeof(Bench));
  return 0;
}

static int tear_down(void **state) {
  Bench *bench = *state;
  scratch_free(bench->scratch);
  terms_free(bench->terms);
  g_free(bench);
  return 0;
}

/* Runs a script in the scratch folder, with the folder of the tests as $0, and returns the path of `product`.
 */
static const char *make(const Bench *bench, const char *product, const char *script) {
  g_autofree char *here = g_get_current_dir(), *whole = g_strconcat("cd \"$1\"; ", script, NULL);
  g_autoptr(GError) error = NULL;
  if (!tool_run((const char *[]){"sh", "-ec", whole, here, scratch_path(bench->scratch, ""), NULL}, "dash",
                NULL, &error))
    fail_msg("%s", error->message);
  return scratch_path(bench->scratch, product);
}

static const char *write_setup(const Bench *bench, const char *text) {
  const char *path = scratch_path(bench->scratch, "set up.c");
  assert_true(file_write(path, text, -1, NULL));
  return path;
}

static Process *load(const Bench *bench, const char *path, LoadOptions options) {
  g_autoptr(GError) error = NULL;
  Process *process = process_load(path, bench->terms, &options, &error);
  if (!process) fail_msg("%s", error->message);
  return process;
}

static void assert_holds(const char *text, const char *fragment) {
  if (!strstr(text, fragment)) fail_msg("'%s' lacks '%s'", text, fragment);
}

static void assert_refused(const Bench *bench, const char *path, LoadOptions options, const char *fragment) {
  g_autoptr(GError) error = NULL;
  assert_null(process_load(path, bench->terms, &options, &error));
  assert_holds(error->message, fragment);
}

static int call(Process *process, const char *selector, int argument, GError **error) {
  Symbol function;
  Value result = {0};
  assert_true(process_function(process, selector, &function, NULL));
  g_autoptr(Machine) machine = machine_fork(process_machine(process));
  const Value word = value_word((uint32_t)argument);
  assert_true(process_call(process, machine, function.address, &word, 1, &result, error) || error);
  return (int)result.word;
}

static int variable(Process *process, const char *name) {
  Symbol symbol;
  int value;
  assert_true(process_symbol(process, name, &symbol));
  assert_true(memory_read(process_machine(process)->memory, symbol.address, &value, sizeof value));
  return value;
}

static void c_libraries_have_their_real_tables(void **state) {
  static const struct {
    const char *path;
    int letter;
  } libraries[] = {{"/lib/x86_64-linux-gnu/libc.so.6", 1024},
                   {"/usr/lib/x86_64-linux-musl/libc.so", 1},
                   {"/usr/aarch64-linux-gnu/lib/libc.so.6", 1024},
                   {"/usr/arm-linux-gnueabihf/lib/libc.so.6", 1024},
                   {"/usr/arm-linux-gnueabi/lib/libc.so.6", 1024},
                   {"/usr/lib/arm-none-eabi/newlib/thumb/v7e-m+fp/hard/libc.a", 1}};
  for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
    g_autoptr(Process) process = load(*state, libraries[i].path, (LoadOptions){0});
    assert_int_equal(call(process, "isalpha", 'A', NULL), libraries[i].letter);
    assert_int_equal(call(process, "toupper", 'q', NULL), 'Q');
    assert_int_equal(variable(process, "errno"), 0);
  }
}

static void selectors_choose_versions_addresses_and_variants(void **state) {
  g_autoptr(Process) process = load(*state, "/lib/x86_64-linux-gnu/libc.so.6", (LoadOptions){0});
  Symbol current, old, error_number;
  assert_true(process_function(process, "memcpy", &current, NULL) &&
              process_function(process, "memcpy@GLIBC_2.2.5", &old, NULL));
  assert_true(current.variant && !old.variant && current.address != old.address);
  g_autofree char *by_address =
      g_strdup_printf("f@0x%" G_GINT64_MODIFIER "x", image_find(process_file(process), "abs", NULL)->value);
  assert_int_equal(call(process, by_address, -3, NULL), 3);
  assert_true(process_symbol(process, "errno", &error_number));
  g_autofree char *name = process_describe(process, error_number.address);
  assert_string_equal(name, "errno");
  static const char *const refusals[][2] = {{"isalpah", "did you mean isalpha?"},
                                            {"abs@V9", "no version"},
                                            {"f@0x10", "no code"},
                                            {"f@0xg", "not an address"},
                                            {"stdin", "not a function"}};
  for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
    g_autoptr(GError) error = NULL;
    assert_false(process_function(process, refusals[i][0], &old, &error));
    assert_holds(error->message, refusals[i][1]);
  }
}

static void every_form_of_delivery_loads(void **state) {
  static const char *const scripts[] = {
      "gcc -shared -fPIC -s" COMPONENT "-o binary",
      "musl-gcc -shared -fPIC" COMPONENT "-o binary",
      "gcc -c -fno-pic" COMPONENT "-o binary",
      "aarch64-linux-gnu-gcc -c -fPIC" COMPONENT "-o part.o; rm binary; ar rc binary part.o",
      "arm-linux-gnueabihf-gcc -shared -fPIC" COMPONENT "-o binary",
      "arm-linux-gnueabi-gcc -c" COMPONENT "-o binary",
      CORTEX COMPONENT "-o part.o; rm binary; ar rc binary part.o",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
    g_autoptr(Process) process = load(*state, make(*state, "binary", scripts[i]), (LoadOptions){0});
    assert_int_equal(call(process, "shift", 10, NULL), 17);
    assert_int_equal(variable(process, "own") + variable(process, "offset"), 7);
    g_autoptr(GError) error = NULL;
    call(process, "delegate", 1, &error);
    assert_holds(error->message, "calls absent");
    g_autoptr(GArray) missing = process_list(process, LIST_MISSING_IMPORTS);
    assert_int_equal(missing->len, 1);
  }
}

static void executables_stop_at_main(void **state) {
  static const char *const flags[] = {"gcc -pie",
                                      "gcc -no-pie",
                                      "gcc -static",
                                      "gcc -static-pie",
                                      "gcc -s -rdynamic -fvisibility=default",
                                      "aarch64-linux-gnu-gcc -static"};
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
    g_autofree char *script = g_strconcat(flags[i], " -DPROGRAM -Dabsent=abs" COMPONENT "-o binary", NULL);
    g_autoptr(Process) process = load(*state, make(*state, "binary", script), (LoadOptions){0});
    assert_int_equal(call(process, "shift", 10, NULL), 17);
  }
}

static void links_and_setup_join_the_binary(void **state) {
  const char *const links[] = {
      make(*state, "link.a",
           "echo 'int absent(int x) { return 2 * x; }' | gcc -xc -c - -o link.o; ar rc link.a link.o"),
      NULL};
  const LoadOptions options = {
      .links = links,
      .setup = write_setup(*state,
                           "int shift(int);\nextern int offset;\nvoid setup(void) { offset = shift(MORE); }"),
      .setup_flags = (const char *[]){"-DMORE=100", NULL}};
  static const char *const scripts[] = {"gcc -shared -fPIC" COMPONENT "-o binary",
                                        "gcc -c" COMPONENT "-o binary"};
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
    g_autoptr(Process) process = load(*state, make(*state, "binary", scripts[i]), options);
    assert_int_equal(call(process, "delegate", 4, NULL), 9);
    assert_int_equal(variable(process, "offset"), 107);
  }
}

static void firmware_at_zero_is_set_up_through_its_devices(void **state) {
  const char *image = make(*state, "image",
                           CORTEX "-Dabsent=shift" COMPONENT
                                  "-o part.o; ld.lld -e 0 -Ttext=0 -Tdata=0x20000000 part.o -o image");
  LoadOptions options = {.setup =
                             write_setup(*state, "extern int offset;\nvoid setup(void) { volatile int *port "
                                                 "= (void *)0x40001000; *port += 9; offset = *port; }")};
  assert_refused(*state, image, options, "reads unmapped memory (0x40001000)");
  options.devices = &(const DeviceRange){0x40001000, 8};
  options.device_count = 1;
  g_autoptr(Process) process = load(*state, image, options);
  assert_int_equal(call(process, "shift", 1, NULL), 17);
  assert_null(memory_mapping(process_machine(process)->memory, 0x40001000));
  assert_true(g_strv_contains(process_compiler_flags(process), "-fshort-enums"));
  assert_string_equal(debug_prototype(process_image(process), "delegate"), "int delegate(int x)");
  assert_int_equal(process_source(process, 1).line, 11);
}

static void bad_deliveries_are_refused(void **state) {
  static const char *const cases[][2] = {
      {CORTEX COMPONENT "-o a.o; cp a.o b.o; ar rc binary a.o b.o", "duplicate symbol"},
      {"echo 'float f(float x) { return x; }' | " CORTEX
       "-mfloat-abi=soft -xc - -o b.o; ar rc binary a.o b.o",
       "another float ABI"},
      {"echo 'int f;' | " CORTEX "-fno-short-enums -xc - -o b.o; ar rc binary a.o b.o", "size of enum"},
      {"gcc -c" COMPONENT "-o b.o; ar rc binary a.o b.o", "another processor"},
      {"gcc -shared -fPIC" COMPONENT
       "-o libgone.so; gcc -shared -Wl,--no-as-needed -L. -lgone -o binary; rm libgone.so",
       "libgone.so"},
      {"echo 'void abort(void); __attribute__((constructor)) void f(void) { abort(); }' | gcc -shared -fPIC "
       "-xc - -o binary",
       "aborts"},
      {"echo 'int f;' | clang --target=riscv64 -c -xc - -o binary", "RISC-V"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    make(*state, "", "rm -f binary");
    assert_refused(*state, make(*state, "binary", cases[i][0]), (LoadOptions){0}, cases[i][1]);
  }
  static const char *const setups[][2] = {{"void setup(void) { ; ", "does not compile"},
                                          {"int other;", "defines no function"},
                                          {"void setup(void) { for (;;); }", "never returns"}};
  for (size_t i = 0; i < G_N_ELEMENTS(setups); i++)
    assert_refused(*state, make(*state, "a.o", ":"),
                   (LoadOptions){.setup = write_setup(*state, setups[i][0])}, setups[i][1]);
}

/* Damage may go unnoticed, but truncation may not, and neither may crash us. */
static void damaged_files_are_survived(void **state) {
  static const char *const scripts[] = {"gcc -g -shared -fPIC" COMPONENT "-o binary",
                                        CORTEX COMPONENT "-o a.o; rm binary; ar rc binary a.o"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
    g_autoptr(GBytes) whole = file_map(make(*state, "binary", scripts[i]), NULL);
    const int size = (int)g_bytes_get_size(whole);
    for (int trial = 0; trial < 3000; trial++) {
      g_autoptr(GBytes) cut =
          g_bytes_new(g_bytes_get_data(whole, NULL), (gsize)g_rand_int_range(random, 0, size - 1));
      assert_null(image_from_bytes("cut", cut, NULL));
      uint8_t *bytes = g_memdup2(g_bytes_get_data(whole, NULL), (gsize)size);
      for (int flips = 0; flips < 8; flips++)
        bytes[g_rand_int_range(random, 0, flips % 2 ? size : 1500)] = (uint8_t)g_rand_int(random);
      g_autoptr(GBytes) damaged = g_bytes_new_take(bytes, (gsize)size);
      g_autoptr(Image) image = image_from_bytes("damaged", damaged, NULL);
      if (!image || image->kind == IMAGE_ARCHIVE) continue;
      const ImageSymbol *symbol = image_find(image, "shift", NULL);
      if (symbol) image_symbol_at(image, symbol->value);
      if (symbol) debug_source(image, symbol->value);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(c_libraries_have_their_real_tables),
                                     cmocka_unit_test(selectors_choose_versions_addresses_and_variants),
                                     cmocka_unit_test(every_form_of_delivery_loads),
                                     cmocka_unit_test(executables_stop_at_main),
                                     cmocka_unit_test(links_and_setup_join_the_binary),
                                     cmocka_unit_test(firmware_at_zero_is_set_up_through_its_devices),
                                     cmocka_unit_test(bad_deliveries_are_refused),
                                     cmocka_unit_test(damaged_files_are_survived)};
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
