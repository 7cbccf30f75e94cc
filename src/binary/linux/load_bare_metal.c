/* Firmware is mapped as it stands after its start-up code: .data copied, and .bss zeroed. */
#include "binary/linux/process_private.h"

/* No usual part has memory at LINK_ADDRESS, so a fixed address in the code does not hit ours by chance. */
enum { LINK_ADDRESS = 0x18000000, PERIPHERALS = 0x40000000, STACK_BYTES = 1 << 20, GAP = 1 << 20 };

/* Segments may share a page, which then has the permissions of both. */
static void place(Machine *machine, const Image *image, const GElf_Phdr *segment, uint64_t address,
                  uint64_t size, unsigned permissions) {
  Memory *memory = machine->memory;
  const uint64_t end = page_end(address + size);
  for (uint64_t page = page_start(address), next; page < end; page = next) {
    const Mapping *mapping = memory_mapping(memory, page);
    next = mapping ? MIN(mapping->end, end) : page + PAGE_BYTES;
    while (!mapping && next < end && !memory_mapping(memory, next)) next += PAGE_BYTES;
    if (mapping)
      memory_protect(memory, page, next, mapping->permissions | permissions);
    else
      memory_map(memory, &(Mapping){.start = page,
                                    .end = next,
                                    .permissions = permissions,
                                    .name = g_intern_string(image->path)});
  }
  if (segment->p_filesz)
    memory_write(memory, address, (const char *)g_bytes_get_data(image->bytes, NULL) + segment->p_offset,
                 segment->p_filesz);
}

static Module *map_firmware(Program *program, Image *image) {
  for (guint i = 0; i < image->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
    const bool is_copied =
        segment->p_paddr != segment->p_vaddr && segment->p_filesz && segment->p_paddr < PERIPHERALS;
    if (is_copied) place(program->machine, image, segment, segment->p_paddr, segment->p_filesz, MAY_READ);
    place(program->machine, image, segment, segment->p_vaddr, segment->p_memsz,
          MAY_READ | image_permissions(segment));
  }
  return modules_add(program->modules, image, 0);
}

/* The first place after the mappings below the peripherals, or else after any, with this much room. */
static uint64_t room_after_mappings(const Machine *machine, uint64_t size) {
  size_t count;
  const Mapping *mappings = memory_mappings(machine->memory, &count);
  uint64_t address = LINK_ADDRESS;
  for (size_t i = 0; i < count; i++) {
    const uint64_t after = mappings[i].end + GAP, next = i + 1 < count ? mappings[i + 1].start : PERIPHERALS;
    if (after + size <= MIN(next, PERIPHERALS)) address = after;
  }
  return address;
}

bool load_bare_metal(const Loading *loading, GError **error) {
  enum { STACK_AND_ROOM = STACK_BYTES + KERNEL_ROOM_AFTER_STACK, STAND_IN_ROOM = 4 << 20 };
  Process *process = loading->process;
  const Image *file = process->file;
  Program *program = process->program = program_new(file->arch, process->terms, &(KernelOptions){0});
  Machine *machine = program->machine;
  if (file->kind == IMAGE_LIBRARY)
    return error_at(error, (Place){.file = file->path}, "firmware cannot be a shared library");
  if (file->segments->len)
    process->binary = map_firmware(program, image_from_bytes(file->path, file->bytes, error));
  if (!process->binary || loading->links->len) {
    const uint64_t address = process->binary
                                 ? room_after_mappings(machine, 2 * (uint64_t)STACK_AND_ROOM) + STAND_IN_ROOM
                                 : LINK_ADDRESS;
    Image *linked = link_executable(loading, address, error);
    if (!linked) return false;
    Module *module = map_firmware(program, linked);
    if (!process->binary) process->binary = module;
    map_stand_ins(process);
  }
  const uint64_t stack = room_after_mappings(machine, STACK_AND_ROOM);
  memory_map(machine->memory, &(Mapping){.start = stack,
                                         .end = stack + STACK_BYTES,
                                         .permissions = MAY_READ | MAY_WRITE,
                                         .name = g_intern_static_string("[stack]")});
  machine_set(machine, machine->arch->stack_pointer, value_word(stack + STACK_BYTES - PAGE_BYTES));
  return true;
}
