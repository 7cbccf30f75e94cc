#include "binary/linux/modules.h"
#include "binary/image/debug.h"
#include <inttypes.h>

static void free_module(void *module) {
  image_free(((Module *)module)->image);
  g_free(module);
}

GPtrArray *modules_new(void) { return g_ptr_array_new_with_free_func(free_module); }

Module *modules_add(GPtrArray *modules, Image *image, uint64_t bias) {
  Module *module = g_memdup2(&(Module){.image = image, .bias = bias}, sizeof *module);
  g_ptr_array_add(modules, module);
  return module;
}

void modules_scan(GPtrArray *modules, Kernel *kernel, const Machine *machine) {
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  for (const Mapping *mapping = mappings; mapping < mappings + count; mapping++) {
    if (!mapping->file || !mapping->name || mapping->offset || modules_at(modules, mapping->start)) continue;
    g_autoptr(GBytes) bytes = kernel_read_file(kernel, mapping->name);
    g_autoptr(Image) image = bytes ? image_from_bytes(mapping->name, bytes, NULL) : NULL;
    if (!image || !image->segments->len) continue;
    const uint64_t bias = mapping->start - image->start;
    modules_add(modules, g_steal_pointer(&image), bias);
  }
}

Module *modules_at(const GPtrArray *modules, uint64_t address) {
  for (guint i = 0; i < modules->len; i++) {
    Module *module = modules->pdata[i];
    const GArray *segments = module->image->segments;
    for (guint j = 0; j < segments->len; j++) {
      const GElf_Phdr *segment = &g_array_index(segments, GElf_Phdr, j);
      const uint64_t start = page_start(segment->p_vaddr);
      if (address - module->bias - start < page_end(segment->p_vaddr + segment->p_memsz) - start)
        return module;
    }
  }
  return NULL;
}

/* An odd address of code on ARM is that of a Thumb instruction. */
static uint64_t byte_address(const Machine *machine, uint64_t address) {
  return memory_allows(machine->memory, address, 1, MAY_EXECUTE) ? machine_code_address(machine, address)
                                                                 : address;
}

char *modules_describe(const GPtrArray *modules, const Machine *machine, uint64_t address) {
  address = byte_address(machine, address);
  const Module *module = modules_at(modules, address);
  if (!module) return g_strdup_printf("0x%" PRIx64, address);
  const ImageSymbol *symbol = image_symbol_at(module->image, address - module->bias);
  g_autofree char *file = g_path_get_basename(module->image->path);
  if (!symbol) return g_strdup_printf("%s+0x%" PRIx64, file, address - module->bias);
  const uint64_t offset = address - module->bias - image_first_byte(module->image, symbol);
  return offset ? g_strdup_printf("%s+0x%" PRIx64, symbol->name, offset) : g_strdup(symbol->name);
}

Place modules_source(const GPtrArray *modules, const Machine *machine, uint64_t address) {
  const Module *module = modules_at(modules, address);
  return module ? debug_source(module->image, byte_address(machine, address) - module->bias) : (Place){0};
}
