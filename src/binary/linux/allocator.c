#include "binary/linux/allocator.h"

/* The stand-in for a missing import has no Thumb bit, but a Cortex-M arrives there with one. */
static void add_entry(GArray *entries, const Process *process, AllocatorEntry entry) {
  entry.address |= process_machine(process)->arch->microcontroller;
  g_array_append_val(entries, entry);
}

GArray *allocator_entries(Process *process) {
  static const struct {
    const char *name;
    AllocatorService service;
  } functions[] = {{"malloc", ALLOCATOR_MALLOC},
                   {"calloc", ALLOCATOR_CALLOC},
                   {"realloc", ALLOCATOR_REALLOC},
                   {"free", ALLOCATOR_FREE},
                   {"aligned_alloc", ALLOCATOR_ALIGNED_ALLOC},
                   {"memalign", ALLOCATOR_ALIGNED_ALLOC},
                   {"posix_memalign", ALLOCATOR_POSIX_MEMALIGN},
                   {"malloc_usable_size", ALLOCATOR_USABLE_SIZE}};
  GArray *entries = g_array_new(false, false, sizeof(AllocatorEntry));
  Symbol symbol;
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
    if (process_standard_symbol(process, functions[i].name, &symbol))
      add_entry(entries, process, (AllocatorEntry){functions[i].service, symbol.address, 0});
    /* newlib's own code calls these forms, which take its per-thread state first. */
    g_autofree char *reentrant = g_strdup_printf("_%s_r", functions[i].name);
    if (process_symbol(process, reentrant, &symbol))
      add_entry(entries, process, (AllocatorEntry){functions[i].service, symbol.address, 1});
  }
  return entries;
}
