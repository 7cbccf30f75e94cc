/* Objects and archives become something loadable through clang and ld.lld. */
#include "base/file.h"
#include "binary/image/generate.h"
#include "binary/linux/process_private.h"
#include <inttypes.h>
#include <string.h>

#define OUTPUT "linked"

static void add_word(GPtrArray *command, const char *word) { g_ptr_array_add(command, (char *)word); }

static void add_words(GPtrArray *command, const char *const *words) {
  while (words && *words) add_word(command, *words++);
}

/* So that no file's name is taken for an option, or for a file of options. */
static const char *as_operand(Arena *arena, const char *path) {
  return g_ascii_isalnum(*path) || *path == '/' || *path == '.' ? path : arena_printf(arena, "./%s", path);
}

Image *compile_setup(const Loading *loading, const LoadOptions *options, GError **error) {
  const Process *process = loading->process;
  g_autoptr(GBytes) source = file_map(options->setup, error);
  if (!source) return NULL;
  const char *object = scratch_path(loading->scratch, "setup.o");
  g_autoptr(GPtrArray) command = g_ptr_array_new_null_terminated(1, NULL, true);
  add_words(command, (const char *[]){"clang", "-xc", "-c", "-g", "-O1", "-fno-builtin",
                                      "-Werror=implicit-function-declaration", "-o", object,
                                      as_operand(process->arena, options->setup), NULL});
  if (!process->file->arch->microcontroller) add_word(command, "-fPIC");
  add_words(command, process->target.compiler_flags);
  add_words(command, options->setup_flags);
  if (tool_run((const char *const *)command->pdata, "clang", NULL, error)) return image_open(object, error);
  g_prefix_error(error, "%s: the set-up does not compile\n", options->setup);
  return NULL;
}

static GPtrArray *linker_command(const Loading *loading, const Image *whole) {
  static const char *const emulations[] = {
      [PROCESSOR_X86_64] = "elf_x86_64", [PROCESSOR_AARCH64] = "aarch64linux", [PROCESSOR_ARM] = "armelf"};
  Arena *arena = loading->process->arena;
  GPtrArray *command = g_ptr_array_new_null_terminated(1, NULL, true);
  add_words(command, (const char *[]){"ld.lld", "-m", emulations[loading->process->file->arch->processor],
                                      "--threads=1", "--error-limit=5", "--no-dependent-libraries",
                                      "-zmax-page-size=4096", "-znoexecstack", "-znotext", "--eh-frame-hdr",
                                      "-o", scratch_path(loading->scratch, OUTPUT), NULL});
  if (whole)
    add_words(command, (const char *[]){"--whole-archive", as_operand(arena, whole->path),
                                        "--no-whole-archive", NULL});
  for (guint i = 0; i < loading->links->len; i++)
    add_word(command, as_operand(arena, ((const Image *)loading->links->pdata[i])->path));
  return command;
}

/* The output bears the file's name, under which its addresses are described. */
static Image *run_linker(const Loading *loading, const GPtrArray *command, GError **error) {
  const char *output = scratch_path(loading->scratch, OUTPUT), *name = loading->process->file->path;
  if (!tool_run((const char *const *)command->pdata, "lld", NULL, error)) {
    g_prefix_error(error, "%s: cannot be linked\n", name);
    return NULL;
  }
  g_autoptr(GBytes) bytes = file_map(output, error);
  return bytes ? image_from_bytes(name, bytes, error) : NULL;
}

Image *link_library(const Loading *loading, GError **error) {
  g_autoptr(GPtrArray) command = linker_command(loading, NULL);
  add_word(command, "-shared");
  size_t count;
  const ImageSymbol *symbols = image_symbols(loading->process->file, &count);
  for (size_t i = 0; i < count; i++)
    if (!symbols[i].is_defined)
      add_word(command, arena_printf(loading->process->arena, "--undefined=%s", symbols[i].name));
  return run_linker(loading, command, error);
}

static bool is_provided(const GPtrArray *providers, const char *name) {
  for (guint i = 0; i < providers->len; i++)
    if (image_exports(providers->pdata[i], name)) return true;
  return false;
}

void note_missing_imports(Process *process, Image *image, const GPtrArray *providers) {
  size_t count;
  const ImageSymbol *symbols = image_symbols(image, &count);
  for (const ImageSymbol *symbol = symbols; symbol < symbols + count; symbol++)
    if (!symbol->is_defined && !symbol->is_weak && !is_provided(providers, symbol->name) &&
        !g_ptr_array_find_with_equal_func(process->missing, symbol->name, g_str_equal, NULL))
      g_ptr_array_add(process->missing, arena_string(process->arena, symbol->name));
}

/* Adds the target's own libraries to the command, and all shared ones to `providers`. */
static bool add_system_libraries(const Loading *loading, GPtrArray *command, GPtrArray *providers,
                                 GError **error) {
  const Target *target = &loading->process->target;
  Arena *arena = loading->process->arena;
  if (!target_library(target, target->libc, arena))
    return error_at(error, (Place){.file = target->image->path},
                    "its C library, %s, is missing; name the root of the target's files with --sysroot",
                    target->libc);
  add_words(command, (const char *[]){"--dynamic-linker", target->loader, "--allow-shlib-undefined", NULL});
  const char *const names[] = {
      target->libc,       "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1", strrchr(target->loader, '/') + 1,
      "libc_nonshared.a", "libgcc.a"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *path = target_library(target, names[i], arena);
    if (!path) continue;
    add_words(command, (const char *[]){path, "--as-needed", NULL});
    if (g_str_has_suffix(path, ".a")) continue;
    Image *library = image_open(path, error);
    if (!library) return false;
    g_ptr_array_add(providers, arena_adopt(arena, library, (GDestroyNotify)image_free));
  }
  g_ptr_array_extend(providers, loading->links, NULL, NULL);
  return true;
}

static bool add_stand_ins(const Loading *loading, GPtrArray *command, GError **error) {
  const Process *process = loading->process;
  g_autoptr(GString) script = g_string_new(NULL);
  for (guint i = 0; i < process->missing->len; i++) {
    const char *name = process->missing->pdata[i];
    if (strchr(name, '"'))
      return error_at(error, (Place){.file = process->file->path}, "cannot link the import %s", name);
    g_string_append_printf(script, "\"%s\" = 0x%" PRIx64 ";\n", name,
                           process->stand_ins + (uint64_t)i * STAND_IN_BYTES);
  }
  const char *path = scratch_path(loading->scratch, "stand-ins");
  add_word(command, path);
  return file_write(path, script->str, -1, error);
}

Image *link_executable(const Loading *loading, uint64_t address, GError **error) {
  Process *process = loading->process;
  const bool is_linked = process->file->segments->len;
  g_autoptr(GPtrArray) command = linker_command(loading, is_linked ? NULL : process->file),
                       providers = g_ptr_array_new();
  if (is_linked) add_word(command, arena_printf(process->arena, "--just-symbols=%s", process->file->path));
  if (process->target.libc && !add_system_libraries(loading, command, providers, error)) return NULL;
  add_word(command, arena_printf(process->arena, "--image-base=0x%" PRIx64, address));
  add_word(command, arena_printf(process->arena, "--entry=0x%" PRIx64, address));
  Image *complete = run_linker(loading, command, NULL);
  if (complete) return complete;
  g_autoptr(GPtrArray) lenient = g_ptr_array_copy(command, NULL, NULL);
  add_words(lenient, (const char *[]){"--unresolved-symbols=ignore-all", "--noinhibit-exec", NULL});
  g_autoptr(Image) draft = run_linker(loading, lenient, error);
  if (!draft) return NULL;
  note_missing_imports(process, draft, providers);
  process->stand_ins = address - (uint64_t)process->missing->len * STAND_IN_BYTES;
  return add_stand_ins(loading, command, error) ? run_linker(loading, command, error) : NULL;
}

void map_stand_ins(const Process *process) {
  memory_map(process->program->machine->memory,
             &(Mapping){.start = process->stand_ins,
                        .end = process->stand_ins + (uint64_t)process->missing->len * STAND_IN_BYTES});
}
