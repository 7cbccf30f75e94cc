/* A new process image: the program, its break, its mappings and its stack, close together in that order. */
#include "binary/linux/kernel_private.h"
#include <string.h>
#include <unistd.h>

enum { BREAK_BYTES = 16 << 20, MAPPING_BYTES = 224 << 20, ARGUMENT_BYTES = KERNEL_STACK_BYTES / 4 };

static bool map_image(Machine *machine, const Image *image, const char *name, uint64_t bias, GError **error) {
  for (guint i = 0; i < image->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
    const uint64_t address = bias + segment->p_vaddr, lead = address % PAGE_BYTES;
    if (segment->p_filesz && segment->p_offset % PAGE_BYTES != lead)
      return error_at(error, (Place){.file = image->path},
                      "damaged: a segment is not aligned as its pages are");
    /* Whole pages of the file are mapped, except where zeros must follow. */
    const uint64_t data_end = segment->p_offset + segment->p_filesz;
    const uint64_t file_end = segment->p_memsz > segment->p_filesz
                                  ? data_end
                                  : MIN(page_end(data_end), g_bytes_get_size(image->bytes));
    g_autoptr(GBytes) file = segment->p_filesz ? g_bytes_new_from_bytes(image->bytes, 0, file_end) : NULL;
    memory_map(machine->memory, &(Mapping){.start = address - lead,
                                           .end = page_end(address + segment->p_memsz),
                                           .permissions = image_permissions(segment),
                                           .name = g_intern_string(name),
                                           .file = file,
                                           .offset = file ? segment->p_offset - lead : 0});
  }
  return true;
}

/* Code that Linux offers at fixed addresses to ARM processors without atomics or a thread register. */
static void map_user_helpers(Machine *machine) {
  const uint32_t page = 0xffff0000, bx_lr = 0xe12fff1e;
  const struct {
    uint32_t offset, code[5];
  } helpers[] = {
      {0xfa0, {bx_lr}},                                                 /* memory barrier */
      {0xfc0, {0xe5923000, 0xe0533000, 0x05821000, 0xe2730000, bx_lr}}, /* ldr; subs; streq; rsbs: exchange */
      {0xfe0, {0xee1d0f70, bx_lr}},                                     /* mrc: the thread pointer */
      {0xfec, {[4] = 3}},                                               /* the number of helpers */
  };
  memory_map(machine->memory, &(Mapping){.start = page,
                                         .end = page + PAGE_BYTES,
                                         .permissions = MAY_READ | MAY_EXECUTE,
                                         .name = g_intern_static_string("[vectors]")});
  for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
    memory_write(machine->memory, page + helpers[i].offset, helpers[i].code, sizeof helpers[i].code);
}

uint64_t kernel_capabilities(const Arch *arch) {
  enum { X86_BASELINE = 0x078bfbff, AARCH64_FP_ASIMD = 3 };
  enum {
    HALF = 1 << 1,
    THUMB = 1 << 2,
    FAST_MULT = 1 << 4,
    VFP = 1 << 6,
    EDSP = 1 << 7,
    VFP_V3 = 1 << 13,
    TLS = 1 << 15
  };
  switch (arch->processor) {
  case PROCESSOR_X86_64: return X86_BASELINE;
  case PROCESSOR_AARCH64: return AARCH64_FP_ASIMD;
  default: return HALF | THUMB | FAST_MULT | VFP | EDSP | VFP_V3 | TLS;
  }
}

typedef struct {
  Machine *machine;
  uint64_t top;
  GArray *words; /* what the stack pointer will point at */
} Stack;

static uint64_t push_bytes(Stack *stack, const void *bytes, size_t size) {
  stack->top -= size;
  memory_write(stack->machine->memory, stack->top, bytes, size);
  return stack->top;
}

static uint64_t push_string(Stack *stack, const char *text) {
  return push_bytes(stack, text, strlen(text) + 1);
}
static void add_word(const Stack *stack, uint64_t word) { g_array_append_val(stack->words, word); }

static size_t total_size(const char *const *strings) {
  size_t size = 0;
  while (*strings) size += strlen(*strings++) + 1;
  return size;
}

static uint64_t add_strings(const Stack *stack, uint64_t address, const char *const *strings) {
  for (; *strings; address += strlen(*strings++) + 1) {
    memory_write(stack->machine->memory, address, *strings, strlen(*strings) + 1);
    add_word(stack, address);
  }
  add_word(stack, 0);
  return address;
}

static void add_auxiliary_vector(Stack *stack, Kernel *kernel, const Image *program, uint64_t loader,
                                 uint64_t name) {
  static const char *const platforms[] = {
      [PROCESSOR_X86_64] = "x86_64", [PROCESSOR_AARCH64] = "aarch64", [PROCESSOR_ARM] = "v7l"};
  uint8_t random[16];
  kernel_random(kernel, random, sizeof random);
  const uint64_t random_bytes = push_bytes(stack, random, sizeof random);
  const uint64_t platform = push_string(stack, platforms[program->arch->processor]);
  const GElf_Phdr *first = &g_array_index(program->segments, GElf_Phdr, 0);
  const uint64_t bias = kernel->space.entry - program->header.e_entry;
  const uint64_t vector[][2] = {{AT_PHDR, bias + first->p_vaddr - first->p_offset + program->header.e_phoff},
                                {AT_PHENT, program->header.e_phentsize},
                                {AT_PHNUM, program->header.e_phnum},
                                {AT_PAGESZ, PAGE_BYTES},
                                {AT_BASE, loader},
                                {AT_FLAGS, 0},
                                {AT_ENTRY, kernel->space.entry},
                                {AT_UID, getuid()},
                                {AT_EUID, getuid()},
                                {AT_GID, getgid()},
                                {AT_EGID, getgid()},
                                {AT_SECURE, 0},
                                {AT_CLKTCK, 100},
                                {AT_HWCAP, kernel_capabilities(program->arch)},
                                {AT_HWCAP2, 0},
                                {AT_RANDOM, random_bytes},
                                {AT_PLATFORM, platform},
                                {AT_EXECFN, name},
                                {AT_NULL, 0}};
  g_array_append_vals(stack->words, vector, 2 * G_N_ELEMENTS(vector));
}

static void build_stack(Kernel *kernel, Machine *machine, const Image *program, uint64_t loader,
                        const char *const *arguments, const char *const *environment) {
  const unsigned word = machine->arch->word_size;
  const uint64_t end = kernel->space.stack_end;
  memory_map(machine->memory, &(Mapping){.start = end - KERNEL_STACK_BYTES,
                                         .end = end,
                                         .permissions = MAY_READ | MAY_WRITE,
                                         .name = g_intern_static_string("[stack]")});
  g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint64_t));
  Stack stack = {machine, end - word, words};
  const uint64_t name = push_string(&stack, program->path);
  stack.top -= total_size(arguments) + total_size(environment);
  add_word(&stack, g_strv_length((char **)arguments));
  add_strings(&stack, add_strings(&stack, stack.top, arguments), environment);
  add_auxiliary_vector(&stack, kernel, program, loader, name);
  const uint64_t pointer = (stack.top - (uint64_t)words->len * word) & -UINT64_C(16);
  for (guint i = 0; i < words->len; i++)
    memory_write(machine->memory, pointer + (uint64_t)i * word, &g_array_index(words, uint64_t, i), word);
  machine_set(machine, machine->arch->stack_pointer, value_word(pointer));
}

static char *real_path(Kernel *kernel, const char *path) {
  Location location;
  const bool found =
      !files_locate(&kernel->files, kernel->files.current, path, true, &location) && location.node;
  return found ? files_path(&kernel->files, location.node) : g_strdup(path);
}

/* The Debian package that has it, or NULL. */
static const char *loader_package(const Image *program) {
  static const char *const packages[][2] = {{"/ld-linux-aarch64.so.1", "libc6-dev-arm64-cross"},
                                            {"/ld-linux-armhf.so.3", "libc6-dev-armhf-cross"},
                                            {"/ld-linux.so.3", "libc6-dev-armel-cross"},
                                            {"/ld-musl-x86_64.so.1", "musl"}};
  for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
    if (g_str_has_suffix(program->interpreter, packages[i][0])) return packages[i][1];
  return NULL;
}

/* Sets *bias to where it lies, and starts the machine there. */
static bool map_loader(Kernel *kernel, Machine *machine, const Image *program, uint64_t *bias,
                       GError **error) {
  g_autoptr(GBytes) bytes = kernel_read_file(kernel, program->interpreter);
  const char *package = loader_package(program);
  if (!bytes)
    return error_at(error, (Place){.file = program->path},
                    "its loader, %s, is missing; name the root of the target's files with --sysroot%s%s",
                    program->interpreter, package ? ", or install the Debian package " : "",
                    package ? package : "");
  g_autoptr(Image) loader = image_from_bytes(program->interpreter, bytes, error);
  if (!loader || !image_check_abi(program, loader, false, error)) return false;
  if (loader->header.e_type != ET_DYN || loader->end > MAPPING_BYTES)
    return error_at(error, (Place){.file = loader->path}, "not a dynamic loader");
  g_autofree char *name = real_path(kernel, loader->path);
  *bias = kernel->space.break_limit - loader->start;
  machine->pc = *bias + loader->header.e_entry;
  return map_image(machine, loader, name, *bias, error);
}

bool kernel_execute(Kernel *kernel, Machine *machine, const Image *program, const char *const *arguments,
                    const char *const *environment, GError **error) {
  const Place place = {.file = program->path};
  if (!program->segments->len || program->arch->microcontroller)
    return error_at(error, place, "not a Linux program");
  if (total_size(arguments) + total_size(environment) > ARGUMENT_BYTES)
    return error_at(error, place, "its arguments and environment exceed %d MiB", ARGUMENT_BYTES >> 20);
  const uint64_t base = machine->arch->word_size == 8 ? UINT64_C(0x555555400000) : 0x10000000;
  const uint64_t bias = program->header.e_type == ET_DYN ? base - program->start : 0,
                 end = bias + program->end;
  kernel->space = (AddressSpace){.entry = bias + program->header.e_entry,
                                 .break_start = end,
                                 .break_end = end,
                                 .break_limit = end + BREAK_BYTES,
                                 .stack_end = end + BREAK_BYTES + MAPPING_BYTES + KERNEL_STACK_BYTES};
  if (kernel->space.stack_end + KERNEL_ROOM_AFTER_STACK > space_ceiling(machine))
    return error_at(error, place, "its segments leave no room for a stack");
  g_autofree char *name = real_path(kernel, program->path);
  inode_set_text(files_create(&kernel->files, "/proc/self/exe", S_IFLNK | 0777), name);
  machine->pc = kernel->space.entry;
  uint64_t loader = 0;
  if (!map_image(machine, program, name, bias, error)) return false;
  if (program->interpreter && !map_loader(kernel, machine, program, &loader, error)) return false;
  if (machine->arch == &arch_arm_soft) map_user_helpers(machine);
  build_stack(kernel, machine, program, loader, arguments, environment);
  return true;
}

uint64_t kernel_entry(const Kernel *kernel) { return kernel->space.entry; }

GStrv script_command(GBytes *file, const char *path, const char *const *command) {
  enum { LINE_LIMIT = 256 };
  gsize size;
  const char *data = g_bytes_get_data(file, &size);
  if (size < 2 || memcmp(data, "#!", 2) != 0) return NULL;
  g_autofree char *line = g_strndup(data + 2, MIN(size - 2, LINE_LIMIT));
  line[strcspn(line, "\n")] = 0;
  g_auto(GStrv) words = g_strsplit_set(g_strstrip(line), " \t", 2);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char **word = words; *word; word++) g_strv_builder_add(builder, g_strchug(*word));
  g_strv_builder_add(builder, path);
  g_strv_builder_addv(builder, (const char **)command + 1);
  return g_strv_builder_end(builder);
}
