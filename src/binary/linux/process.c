#include "binary/linux/process_private.h"
#include <string.h>

static bool add_link(const Loading *loading, Image *link, GError **error) {
  if (!link) return false;
  g_ptr_array_add(loading->links, arena_adopt(loading->process->arena, link, (GDestroyNotify)image_free));
  if (link->kind == IMAGE_EXECUTABLE)
    return error_at(error, (Place){.file = link->path}, "an executable cannot be linked");
  /* A runtime archive serves code with any size of enum or wchar_t, since none crosses its interface. */
  return image_check_abi(loading->process->file, link, link->kind == IMAGE_OBJECT, error);
}

static bool run_setup(Process *process, const char *path, GError **error) {
  Symbol setup;
  if (!image_find(process->setup, "setup", NULL) || !process_symbol(process, "setup", &setup))
    return error_at(error, (Place){.file = path}, "defines no function `void setup(void)`");
  if (setup_heap_call(process, setup.address, error)) return true;
  g_prefix_error(error, "%s: setup ", path);
  return false;
}

static bool load(Process *process, const LoadOptions *options, GError **error) {
  const bool needs_tools =
      options->setup || (options->links && *options->links) || !process->file->segments->len;
  g_autoptr(Scratch) scratch = needs_tools ? scratch_new(error) : NULL;
  g_autoptr(GPtrArray) links = g_ptr_array_new();
  const Loading loading = {process, scratch, links};
  if (needs_tools && !scratch) return false;
  if (options->setup) {
    process->setup = compile_setup(&loading, options, error);
    if (!add_link(&loading, process->setup, error)) return false;
  }
  for (const char *const *path = options->links; path && *path; path++)
    if (!add_link(&loading, image_open(*path, error), error)) return false;
  if (!(process->file->arch->microcontroller ? load_bare_metal : load_for_linux)(&loading, error))
    return false;
  return !options->setup || run_setup(process, options->setup, error);
}

Process *process_load(const char *path, Terms *terms, const LoadOptions *options, GError **error) {
  if (options->sysroot && !g_file_test(options->sysroot, G_FILE_TEST_IS_DIR)) {
    error_at(error, (Place){.file = options->sysroot}, "the sysroot is not a folder");
    return NULL;
  }
  Image *file = image_open(path, error);
  if (!file) return NULL;
  Arena *arena = arena_new();
  g_autoptr(Process) process = ARENA_NEW(arena, Process, 1);
  *process = (Process){.arena = arena,
                       .terms = terms,
                       .file = file,
                       .target = target_of(file, options->sysroot, arena),
                       .executor = executor_new(file->arch),
                       .setup_heap.blocks = g_array_new(false, false, sizeof(SetupBlock)),
                       .devices = g_array_new(false, false, sizeof(DeviceRange)),
                       .missing = g_ptr_array_new()};
  g_array_append_vals(process->devices, options->devices, (guint)options->device_count);
  return load(process, options, error) ? g_steal_pointer(&process) : NULL;
}

void process_free(Process *process) {
  if (!process) return;
  program_free(process->program);
  executor_free(process->executor);
  image_free(process->file);
  g_array_unref(process->setup_heap.blocks);
  g_array_unref(process->devices);
  g_ptr_array_unref(process->missing);
  arena_free(process->arena);
}

Machine *process_machine(const Process *process) { return process->program->machine; }
Executor *process_executor(const Process *process) { return process->executor; }
const char *const *process_compiler_flags(const Process *process) { return process->target.compiler_flags; }
Image *process_file(const Process *process) { return process->file; }
Image *process_image(const Process *process) { return process->binary->image; }
Image *process_setup(const Process *process) { return process->setup; }

/* Maps the parts of the device ranges that are not mapped, and returns them. */
static GArray *map_devices(const Process *process, Memory *memory) {
  GArray *added = g_array_new(false, false, sizeof(Mapping));
  for (guint i = 0; i < process->devices->len; i++) {
    const DeviceRange *range = &g_array_index(process->devices, DeviceRange, i);
    const uint64_t end = page_end(range->address + range->size);
    for (uint64_t address = page_start(range->address); address < end;) {
      size_t count;
      const Mapping *next = memory_mappings(memory, &count), *last = next + count;
      while (next < last && next->end <= address) next++;
      const Mapping gap = {.start = address,
                           .end = next < last ? MIN(next->start, end) : end,
                           .permissions = MAY_READ | MAY_WRITE};
      address = next < last ? next->end : end;
      memory_map(memory, &gap);
      g_array_append_val(added, gap);
    }
  }
  return added;
}

bool process_call(Process *process, Machine *machine, uint64_t function, const Value *arguments, size_t count,
                  Value *result, GError **error) {
  Program program = *process->program;
  g_autoptr(Kernel) fork = machine == program.machine ? NULL : kernel_fork(program.kernel);
  if (fork) program.kernel = fork;
  program.machine = machine;
  const Machine before = *machine;
  g_autoptr(GArray) devices = map_devices(process, machine->memory);
  const bool returned = program_call(&program, function, arguments, count, error);
  const char *import = returned ? NULL : process_missing_import(process, machine->pc);
  if (import) {
    g_clear_error(error);
    error_set(error, "calls %s, which nobody provides; add its library with --link", import);
  }
  if (result) *result = machine_result(machine);
  for (guint i = 0; i < devices->len; i++)
    memory_unmap(machine->memory, g_array_index(devices, Mapping, i).start,
                 g_array_index(devices, Mapping, i).end);
  *machine = before;
  return returned;
}

bool process_has_called(const Process *process, uint64_t function) {
  return executor_has_block(process->program->executor, function);
}

Place process_source(Process *process, uint64_t address) {
  return modules_source(process->program->modules, process->program->machine, address);
}
