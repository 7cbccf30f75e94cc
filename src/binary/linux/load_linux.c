/* The target's own loader loads the binary, with a generated file that names what else is needed. */
#include "binary/image/generate.h"
#include "binary/linux/process_private.h"

#define GENERATED "/proviso/generated"
#define LINKS "/proviso/links.so"

enum { LINK_ADDRESS = 0x10000000 };

typedef struct {
  const Loading *loading;
  const Image *executable; /* NULL for a library, which the generated file loads */
  GBytes *links;           /* or NULL */
  GPtrArray *needed;
  const char *search_path;
} Plan;

static char *absolute(Process *process, const char *path) {
  return arena_adopt(process->arena, g_canonicalize_filename(path, NULL), g_free);
}

/* Libraries that are delivered together find each other. */
static const char *search_path(const Loading *loading) {
  GString *text = g_string_new("LD_LIBRARY_PATH=");
  for (guint i = 0; i <= loading->links->len; i++) {
    const Image *image = i ? loading->links->pdata[i - 1] : loading->process->file;
    if (i && image->kind != IMAGE_LIBRARY) continue;
    g_autofree char *folder = g_path_get_dirname(absolute(loading->process, image->path));
    g_string_append_printf(text, "%s%s", i ? ":" : "", folder);
  }
  return arena_adopt(loading->process->arena, g_string_free(text, false), g_free);
}

static void new_program(Process *process) {
  program_free(process->program);
  process->program =
      program_new(process->file->arch, process->terms, &(KernelOptions){.sysroot = process->target.sysroot});
}

/* False if the program cannot start. Otherwise *failure says whether the loader finished. */
static bool run_loader(const Plan *plan, GError **failure, GError **error) {
  Process *process = plan->loading->process;
  new_program(process);
  Program *program = process->program;
  g_autoptr(GBytes) bytes = image_generate(&(Blueprint){
      process->file->arch, plan->executable ? NULL : process->target.loader, plan->needed, process->missing});
  g_autoptr(Image) generated = image_from_bytes(GENERATED, bytes, error);
  kernel_add_file(program->kernel, GENERATED, (Content){.bytes = bytes});
  if (plan->links) kernel_add_file(program->kernel, LINKS, (Content){.bytes = plan->links});
  const char *const arguments[] = {process->file->path, NULL};
  const char *const environment[] = {"LD_BIND_NOW=1", plan->search_path,
                                     plan->executable ? "LD_PRELOAD=" GENERATED : NULL, NULL};
  if (!kernel_execute(program->kernel, program->machine, plan->executable ? plan->executable : generated,
                      arguments, environment, error)) {
    error_rename_file(error, GENERATED, process->file->path);
    return false;
  }
  program_run_to(program, kernel_entry(program->kernel), failure);
  modules_scan(program->modules, program->kernel, program->machine);
  return true;
}

static Module *module_of(const Process *process, const char *path) {
  const GPtrArray *modules = process->program->modules;
  g_autoptr(GBytes) bytes = kernel_read_file(process->program->kernel, path);
  for (guint i = 0; bytes && i < modules->len; i++) {
    Module *module = modules->pdata[i];
    if (g_bytes_get_size(bytes) != g_bytes_get_size(module->image->bytes)) continue;
    if (bytes == module->image->bytes || g_bytes_equal(bytes, module->image->bytes)) return module;
  }
  return NULL;
}

/* Finds what the loaded files import in vain. The maths library is often left to the program to link. */
static void plan_for_missing_imports(const Plan *plan) {
  Process *process = plan->loading->process;
  const GPtrArray *modules = process->program->modules;
  g_autoptr(GPtrArray) images = g_ptr_array_new();
  for (guint i = 0; i < modules->len; i++) g_ptr_array_add(images, ((Module *)modules->pdata[i])->image);
  const char *path = target_library(&process->target, "libm.so.6", process->arena);
  g_autoptr(Image) maths = path ? image_open(path, NULL) : NULL;
  if (maths) {
    g_ptr_array_add(images, maths);
    g_ptr_array_add(plan->needed, (char *)"libm.so.6");
  }
  for (guint i = 0; i < modules->len; i++) note_missing_imports(process, images->pdata[i], images);
}

static bool blame(const Process *process, GError **error) {
  g_prefix_error(error, "%s: cannot be loaded: the loader, or a constructor, ", process->file->path);
  return false;
}

/* Runs the C library's start-up, which calls the constructors that are left, and then our `main`. */
static bool start_c_library(Process *process, GError **error) {
  Machine *machine = process->program->machine;
  Symbol start;
  if (!process_symbol(process, "__libc_start_main", &start)) return true;
  const uint64_t stack = machine->words[machine->arch->stack_pointer];
  const Value arguments[] = {value_word(program_return_address(machine->arch)),
                             value_word(1),
                             value_word(stack + machine->arch->word_size),
                             value_word(0),
                             value_word(0),
                             value_word(0),
                             value_word(stack)};
  return program_call(process->program, start.address, arguments, G_N_ELEMENTS(arguments), error) ||
         blame(process, error);
}

static bool load_linked(const Plan *plan, GError **error) {
  Process *process = plan->loading->process;
  g_autoptr(GError) failure = NULL;
  if (!run_loader(plan, &failure, error)) return false;
  if (failure) {
    plan_for_missing_imports(plan);
    g_clear_error(&failure);
    if (!run_loader(plan, &failure, error)) return false;
  }
  if (failure) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return blame(process, error);
  }
  const Module *generated = module_of(process, GENERATED);
  if (generated)
    process->stand_ins =
        generated->bias + generated->image->end - (uint64_t)process->missing->len * STAND_IN_BYTES;
  process->binary = plan->executable
                        ? modules_at(process->program->modules, kernel_entry(process->program->kernel))
                        : module_of(process, absolute(process, process->file->path));
  if (!process->binary)
    return error_at(error, (Place){.file = process->file->path}, "the loader did not map it");
  if (!plan->executable) return start_c_library(process, error);
  return program_run_to_main(process->program, error) || blame(process, error);
}

static bool load_objects(const Loading *loading, GError **error) {
  Process *process = loading->process;
  Image *linked = link_executable(loading, LINK_ADDRESS, error);
  if (!linked) return false;
  new_program(process);
  Program *program = process->program;
  process->binary = modules_add(program->modules, linked, 0);
  const char *const arguments[] = {process->file->path, NULL}, *const environment[] = {"LD_BIND_NOW=1",
                                                                                       search_path(loading),
                                                                                       NULL};
  if (!kernel_execute(program->kernel, program->machine, linked, arguments, environment, error)) return false;
  map_stand_ins(process);
  if (!program_run_to(program, LINK_ADDRESS, error)) return blame(process, error);
  modules_scan(program->modules, program->kernel, program->machine);
  return start_c_library(process, error);
}

bool load_for_linux(const Loading *loading, GError **error) {
  Process *process = loading->process;
  Image *file = process->file;
  if (!file->segments->len) return load_objects(loading, error);
  const bool is_library = file->kind == IMAGE_LIBRARY;
  if (!is_library && !file->interpreter && loading->links->len)
    return error_at(error, (Place){.file = file->path},
                    "a static executable takes neither --link nor --setup");
  g_autoptr(GPtrArray) needed = g_ptr_array_new();
  g_autoptr(Image) links = NULL;
  const char *path = absolute(process, file->path);
  if (is_library && !g_str_equal(path, process->target.loader)) g_ptr_array_add(needed, (char *)path);
  if (loading->links->len) {
    links = link_library(loading, error);
    if (!links) return false;
    g_ptr_array_add(needed, (char *)LINKS);
  }
  g_ptr_array_add(needed, (char *)process->target.libc);
  return load_linked(
      &(Plan){loading, is_library ? NULL : file, links ? links->bytes : NULL, needed, search_path(loading)},
      error);
}
