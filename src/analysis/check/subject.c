#include "analysis/check/subject.h"
#include "analysis/check/check_private.h"
#include "base/containers.h"
#include <string.h>

static bool read_number(const char *text, uint64_t *number) {
  const bool is_hexadecimal = !g_ascii_strncasecmp(text, "0x", 2);
  return g_ascii_string_to_unsigned(text + (is_hexadecimal ? 2 : 0), is_hexadecimal ? 16 : 10, 0, UINT64_MAX,
                                    number, NULL);
}

static bool add_device(GArray *devices, const char *text, GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, ":", -1);
  uint64_t start, size;
  if (g_strv_length(parts) != 2 || !read_number(parts[0], &start) || !read_number(parts[1], &size) || !size ||
      start + size < start)
    return error_set(error, "--device %s: expected ADDRESS:SIZE, such as 0x40012000:1024", text);
  const Extent device = {start, start + size};
  for (size_t i = 0; i < devices->len; i++) {
    const Extent *other = &g_array_index(devices, Extent, i);
    if (extents_overlap(device, *other))
      return error_set(error, "--device %s overlaps the device at 0x%" G_GINT64_MODIFIER "x", text,
                       other->start);
  }
  g_array_append_val(devices, device);
  return true;
}

static bool devices_avoid_program(const Subject *subject, GError **error) {
  const Machine *machine = process_machine(subject->process);
  const uint64_t stack = machine->words[machine->arch->stack_pointer];
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  for (size_t i = 0; i < subject->devices->len; i++) {
    const Extent *device = &g_array_index(subject->devices, Extent, i);
    for (const Mapping *mapping = mappings; mapping < mappings + count; mapping++) {
      const bool is_code = mapping->permissions & MAY_EXECUTE;
      if (extents_overlap(*device, (Extent){mapping->start, mapping->end}) &&
          (is_code || (device->start < stack && stack <= device->end)))
        return error_set(error, "--device %s covers the %s at 0x%" G_GINT64_MODIFIER "x",
                         subject->options.devices[i], is_code ? "code" : "stack",
                         MAX(mapping->start, device->start));
    }
  }
  return true;
}

static ContractFile *read_c(Subject *subject, const char *path, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  if (subject->options.flags) g_strv_builder_addv(builder, (const char **)subject->options.flags);
  g_strv_builder_addv(builder, (const char **)process_compiler_flags(subject->process));
  const ContractOptions options = {
      .compiler_flags = arena_adopt(subject->arena, g_strv_builder_end(builder), (GDestroyNotify)g_strfreev),
      .pointer_width = machine_width(process_machine(subject->process))};
  ContractFile *file = contract_file_read(path, subject->terms, &options, error);
  return file ? arena_adopt(subject->arena, file, (GDestroyNotify)contract_file_free) : NULL;
}

void subject_share_contracts(Subject *subject, ContractFile *file) {
  subject->contracts = file;
  devices_add_volatile(subject);
}

bool subject_read_contracts(Subject *subject, const char *path, GError **error) {
  ContractFile *file = read_c(subject, path, error);
  if (!file) return false;
  subject_share_contracts(subject, file);
  return true;
}

static bool load(Subject *subject, GError **error) {
  const SubjectOptions *options = &subject->options;
  for (const char *const *device = options->devices; device && *device; device++)
    if (!add_device(subject->devices, *device, error)) return false;
  DeviceRange *ranges = ARENA_NEW(subject->arena, DeviceRange, subject->devices->len);
  for (size_t i = 0; i < subject->devices->len; i++) {
    const Extent *device = &g_array_index(subject->devices, Extent, i);
    ranges[i] = (DeviceRange){device->start, device->end - device->start};
  }
  const LoadOptions load_options = {.sysroot = options->sysroot,
                                    .links = options->links,
                                    .setup = options->setup,
                                    .setup_flags = options->flags,
                                    .devices = ranges,
                                    .device_count = subject->devices->len};
  subject->process = process_load(subject->path, subject->terms, &load_options, error);
  if (!subject->process) return false;
  arena_adopt(subject->arena, subject->process, (GDestroyNotify)process_free);
  if (!devices_avoid_program(subject, error)) return false;
  return !options->setup || (subject->setup = read_c(subject, options->setup, error));
}

Subject *subject_open(const char *binary, const char *contract_path, Terms *terms, Solver *solver,
                      const SubjectOptions *options, GError **error) {
  Arena *arena = arena_new();
  g_autoptr(Subject) subject = ARENA_NEW(arena, Subject, 1);
  *subject = (Subject){.path = arena_string(arena, binary),
                       .name = arena_adopt(arena, g_path_get_basename(binary), g_free),
                       .terms = terms,
                       .solver = solver,
                       .options = *options,
                       .arena = arena,
                       .devices = arena_array(arena, sizeof(Extent))};
  if (!options->unwind) subject->options.unwind = DEFAULT_UNWIND;
  if (!options->max_bytes) subject->options.max_bytes = DEFAULT_MAX_BYTES;
  if (!load(subject, error) || (contract_path && !subject_read_contracts(subject, contract_path, error)))
    return NULL;
  return g_steal_pointer(&subject);
}

void subject_free(Subject *subject) {
  if (subject) arena_free(subject->arena);
}

bool subject_global(const Subject *subject, const Global *global, Extent *extent) {
  Symbol symbol;
  if (!process_symbol(subject->process, global->name, &symbol)) return false;
  *extent =
      (Extent){symbol.address, symbol.address + (global->type->size ? global->type->size : symbol.size)};
  return true;
}

bool subject_function(Subject *subject, const char *selector, Function *function, GError **error) {
  const size_t length = strcspn(selector, "@");
  g_autofree char *name = g_strndup(selector, length);
  function->name = arena_string(subject->arena, selector);
  function->contract = contract_file_lower(subject->contracts, name, error);
  if (!function->contract || !layouts_agree(subject, function->contract, error)) return false;
  g_autofree char *linked = g_strconcat(function->contract->symbol, selector + length, NULL);
  return process_function(subject->process, linked, &function->symbol, error);
}
