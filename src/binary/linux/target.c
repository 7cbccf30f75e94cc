#include "binary/linux/target.h"
#include "base/containers.h"
#include <glob.h>
#include <string.h>

#define GLIBC "libc.so.6"
#define MUSL "libc.so"

typedef struct {
  const char *triple, *cross_root, *glibc_loader, *musl_loader, *musl_headers;
} System;

static const System *system_of(const Arch *arch) {
  static const System systems[] = {
      {"x86_64-linux-gnu", NULL, "/lib64/ld-linux-x86-64.so.2", "/lib/ld-musl-x86_64.so.1",
       "/usr/include/x86_64-linux-musl"},
      {"aarch64-linux-gnu", "/usr/aarch64-linux-gnu", "/lib/ld-linux-aarch64.so.1",
       "/lib/ld-musl-aarch64.so.1", "/usr/include/aarch64-linux-musl"},
      {"arm-linux-gnueabi", "/usr/arm-linux-gnueabi", "/lib/ld-linux.so.3", "/lib/ld-musl-arm.so.1",
       "/usr/include/arm-linux-musleabi"},
      {"arm-linux-gnueabihf", "/usr/arm-linux-gnueabihf", "/lib/ld-linux-armhf.so.3",
       "/lib/ld-musl-armhf.so.1", "/usr/include/arm-linux-musleabihf"},
  };
  return &systems[arch->processor + (arch->processor == PROCESSOR_ARM && arch->hard_float)];
}

/* The path, if there is such a file. */
static const char *existing(Arena *arena, const char *folder, const char *name) {
  const char *path = arena_adopt(arena, g_build_filename(folder ? folder : "/", name, NULL), g_free);
  return g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL;
}

const char *target_sysroot(const Arch *arch, const char *given) {
  return given || arch->microcontroller ? given : system_of(arch)->cross_root;
}

static const char *compiler_runtime(const System *system, Arena *arena) {
  glob_t found;
  if (glob(arena_printf(arena, "/usr/lib/gcc*/%s/*/libgcc.a", system->triple), 0, NULL, &found)) return NULL;
  const char *path = arena_string(arena, found.gl_pathv[found.gl_pathc - 1]);
  globfree(&found);
  return path;
}

const char *target_library(const Target *target, const char *name, Arena *arena) {
  const System *system = system_of(target->image->arch);
  if (!strcmp(name, "libgcc.a")) return compiler_runtime(system, arena);
  if (!strcmp(target->libc, MUSL))
    return strcmp(name, MUSL) ? NULL : existing(arena, target->sysroot, target->loader);
  const char *const folders[] = {arena_printf(arena, "lib/%s", system->triple),
                                 arena_printf(arena, "usr/lib/%s", system->triple),
                                 "lib64",
                                 "usr/lib64",
                                 "lib",
                                 "usr/lib"};
  const char *path = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(folders) && !path; i++)
    path = existing(arena, target->sysroot, arena_printf(arena, "%s/%s", folders[i], name));
  return path;
}

static void choose_c_library(Target *target, Image *image, Arena *arena) {
  const System *system = system_of(image->arch);
  const char *path = arena_adopt(arena, g_canonicalize_filename(image->path, NULL), g_free);
  const bool is_musl =
      image->kind == IMAGE_LIBRARY && !image->needed->len && image_exports(image, "__libc_start_main");
  const bool wants_glibc = image_needs(image, GLIBC) || !g_strcmp0(image->soname, GLIBC);
  const bool wants_musl = image_needs(image, MUSL) || image_needs(image, "libc.musl") ||
                          (!existing(arena, target->sysroot, system->glibc_loader) &&
                           existing(arena, target->sysroot, system->musl_loader));
  const bool musl = is_musl || (wants_musl && !wants_glibc);
  target->libc = musl ? MUSL : GLIBC;
  target->loader = is_musl ? path : musl ? system->musl_loader : system->glibc_loader;
  /* glibc works only with the loader of its own release. */
  const char *folder = arena_adopt(arena, g_path_get_dirname(path), g_free);
  const char *beside = existing(arena, folder, strrchr(system->glibc_loader, '/') + 1);
  if (!musl && beside && (!g_strcmp0(image->soname, GLIBC) || existing(arena, folder, GLIBC)))
    target->loader = beside;
}

static const char *m_profile_name(unsigned cpu) {
  switch (cpu) {
  case CPU_V7: return "thumbv7m";
  case CPU_V6_M:
  case CPU_V6S_M: return "thumbv6m";
  case CPU_V8_M_BASELINE: return "thumbv8m.base";
  case CPU_V8_M_MAINLINE: return "thumbv8m.main";
  case CPU_V8_1_M_MAINLINE: return "thumbv8.1m.main";
  default: return "thumbv7em";
  }
}

static const char *m_profile_fpu(const Attributes *attributes) {
  enum { ARMV8_FPU = 7 };
  return attributes->fpu < ARMV8_FPU    ? "fpv4-sp-d16"
         : attributes->single_precision ? "fpv5-sp-d16"
                                        : "fpv5-d16";
}

static void add_flag(GPtrArray *flags, const char *flag) { g_ptr_array_add(flags, (char *)flag); }

/* These come after clang's own headers, and instead of the host's. */
static void add_headers(GPtrArray *flags, const char *folder, Arena *arena) {
  add_flag(flags, "-nostdlibinc");
  if (folder) add_flag(flags, arena_printf(arena, "-idirafter%s", folder));
}

static void add_bare_metal_flags(GPtrArray *flags, const Target *target, Arena *arena) {
  const Attributes *attributes = &target->image->attributes;
  const bool hard = target->image->arch->hard_float;
  add_flag(flags,
           arena_printf(arena, "--target=%s-none-eabi%s", m_profile_name(attributes->cpu), hard ? "hf" : ""));
  add_flag(flags, hard ? "-mfloat-abi=hard" : "-mfloat-abi=soft");
  if (hard) add_flag(flags, arena_printf(arena, "-mfpu=%s", m_profile_fpu(attributes)));
  const char *headers = target->sysroot ? existing(arena, target->sysroot, "include")
                                        : existing(arena, NULL, "usr/include/newlib");
  add_headers(flags, headers, arena);
  if (!headers) add_flag(flags, "-ffreestanding");
}

static void add_linux_flags(GPtrArray *flags, const Target *target, Arena *arena) {
  const System *system = system_of(target->image->arch);
  add_flag(flags, arena_printf(arena, "--target=%s", system->triple));
  const char *musl_headers =
      strcmp(target->libc, MUSL) ? NULL : existing(arena, target->sysroot, system->musl_headers);
  if (musl_headers)
    add_headers(flags, musl_headers, arena);
  else if (target->sysroot && existing(arena, target->sysroot, "usr/include"))
    add_flag(flags, arena_printf(arena, "--sysroot=%s", target->sysroot));
  else if (target->sysroot)
    add_headers(flags, existing(arena, target->sysroot, "include"), arena);
}

Target target_of(Image *image, const char *sysroot, Arena *arena) {
  Target target = {.image = image, .sysroot = target_sysroot(image->arch, sysroot)};
  GPtrArray *flags = arena_list(arena);
  if (image->arch->microcontroller) {
    add_bare_metal_flags(flags, &target, arena);
  } else {
    choose_c_library(&target, image, arena);
    add_linux_flags(flags, &target, arena);
  }
  if (image->attributes.enum_size == 1) add_flag(flags, "-fshort-enums");
  if (image->attributes.wchar_size == 2) add_flag(flags, "-fshort-wchar");
  target.compiler_flags = (const char *const *)flags->pdata;
  return target;
}
