#include "binary/linux/program_setup.h"
#include "binary/linux/process_private.h"
#include <string.h>

GBytes *setup_compile(const char *path, const char *program, const char *sysroot, GError **error) {
  g_autofree char *found = strchr(program, '/') ? NULL : g_find_program_in_path(program);
  g_autoptr(Image) file = image_open(found ? found : program, error);
  if (!file) return NULL;
  if (!file->interpreter) {
    error_at(error, (Place){.file = program}, "a static executable takes no --setup");
    return NULL;
  }
  g_autoptr(Arena) arena = arena_new();
  g_autoptr(Scratch) scratch = scratch_new(error);
  g_autoptr(GPtrArray) links = g_ptr_array_new();
  const Loading loading = {
      &(Process){.arena = arena, .file = file, .target = target_of(file, sysroot, arena)}, scratch, links};
  g_autoptr(Image) object = scratch ? compile_setup(&loading, &(LoadOptions){.setup = path}, error) : NULL;
  if (!object) return NULL;
  g_ptr_array_add(links, object);
  g_autoptr(Image) library = link_library(&loading, error);
  if (library && !image_exports(library, "setup")) {
    error_at(error, (Place){.file = path}, "defines no function `void setup(void)`");
    return NULL;
  }
  return library ? g_bytes_ref(library->bytes) : NULL;
}

Program *setup_start(GBytes *library, const char *const *command, const char *const *environment,
                     Terms *terms, const KernelOptions *options, GError **error) {
  if (!library) return program_start(command, environment, terms, options, error);
  const char *others = g_environ_getenv((char **)environment, "LD_PRELOAD");
  g_autofree char *preloaded = g_strjoin(":", SETUP_PATH, others, NULL);
  g_auto(GStrv) extended = g_environ_setenv(g_strdupv((char **)environment), "LD_PRELOAD", preloaded, true);
  Program *program = program_start(command, (const char *const *)extended, terms, options, error);
  if (program) kernel_add_file(program->kernel, SETUP_PATH, (Content){.bytes = library});
  return program;
}

bool setup_run(Program *program, GBytes *library, GError **error) {
  for (guint i = 0; i < program->modules->len; i++) {
    const Module *module = program->modules->pdata[i];
    if (!g_bytes_equal(module->image->bytes, library)) continue;
    const Machine before = *program->machine;
    if (!program_call(program, module->bias + image_find(module->image, "setup", NULL)->value, NULL, 0,
                      error)) {
      g_prefix_error(error, "the set-up ");
      return false;
    }
    *program->machine = before;
    return true;
  }
  return error_set(error, "the program's loader did not load the set-up");
}
